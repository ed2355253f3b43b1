//! `--load-dialect-plugin`. Plugins load before the other flags are read, since their passes are
//! flags too.

use std::ffi::{OsStr, OsString};

use clap::{Arg, ArgAction, Command, value_parser};

use crate::{Diagnostic, DialectRegistry, PassRegistry, Plugin};

const FLAG: &str = "load-dialect-plugin";

/// A plugin here is one unit, so `mlir-opt`'s flag for passes means the same.
const ALIAS: &str = "load-pass-plugin";

pub(super) fn flag() -> Arg {
    Arg::new(FLAG)
        .long(FLAG)
        .visible_alias(ALIAS)
        .value_name("FILE")
        .value_parser(value_parser!(OsString))
        .action(ArgAction::Append)
        .help("Load the dialects, extensions and passes of a plugin; may be repeated")
}

pub(super) fn load(
    arguments: &[OsString],
    registry: &DialectRegistry,
    passes: &PassRegistry,
) -> Result<(), Diagnostic> {
    let is_flag = |name: &[u8]| {
        [FLAG, ALIAS].iter().any(|flag| name.strip_prefix(b"--") == Some(flag.as_bytes()))
    };
    let has_flag = |argument: &OsStr| {
        argument.as_encoded_bytes().split(|&byte| byte == b'=').next().is_some_and(is_flag)
    };
    let (mut ours, mut wants_value) = (Vec::new(), false);
    for argument in arguments.iter().take_while(|argument| *argument != "--") {
        ours.extend((wants_value || has_flag(argument)).then_some(argument));
        wants_value = is_flag(argument.as_encoded_bytes());
    }
    if ours.is_empty() {
        return Ok(());
    }
    // A mistake in them is reported when the whole command line is read.
    let matches = Command::new(FLAG).no_binary_name(true).arg(flag()).try_get_matches_from(ours);
    let mut paths = matches.iter().flat_map(|matches| matches.get_many::<OsString>(FLAG)).flatten();
    // SAFETY: whoever names a plugin on the command line trusts it.
    paths.try_for_each(|path| unsafe { Plugin::open(path) }?.add_to(registry, passes))
}
