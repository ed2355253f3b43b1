//! `--irdl-file`: dialects that the command line defines.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};

use super::options::{is_on, switch};
use super::{file_error, read};
use crate::irdl::{self, DialectSpec, Reader};
use crate::{Context, Diagnostic, DialectRegistry, Source};

pub(super) fn flags() -> [Arg; 2] {
    [
        Arg::new("irdl-file")
            .long("irdl-file")
            .value_name("FILE")
            .value_parser(value_parser!(PathBuf))
            .action(ArgAction::Append)
            .help("Register the dialects that an IRDL file defines; may be repeated"),
        switch("irdl-skip-predicates", "Let the C++ predicates in IRDL files accept anything"),
    ]
}

/// Registers the dialects of all the files as one batch, so they may name each other in any order.
pub(super) fn register_files(context: &Context, matches: &ArgMatches) -> Result<(), Diagnostic> {
    let Some(paths) = matches.get_many::<PathBuf>("irdl-file") else { return Ok(()) };
    let files = paths
        .map(|path| read(path).map_err(|error| file_error("cannot open input file", path, &error)));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let sources: Vec<_> =
        files.iter().map(|(name, text)| Source::new(name.clone(), text)).collect();

    let register = || {
        let (mut reader, mut dialects) = (Reader::new(), Vec::new());
        reader.skip_predicates(is_on(matches, "irdl-skip-predicates"));
        let so_far = context.fork();
        so_far.allow_unregistered_dialects(false);
        let mut last_file = 0;
        for source in &sources {
            dialects[last_file..].iter().for_each(|dialect| preview(&so_far, dialect));
            last_file = dialects.len();
            dialects.extend(reader.parse(&so_far, source.clone())?);
        }
        irdl::append(context, dialects)
    };
    register().map_err(|error| sources.iter().fold(error, Diagnostic::with_source))
}

/// Lets `irdl.is` in later files spell what `dialect` defines, although those files may hold its
/// dependencies. A failure here recurs when the batch is registered, and is reported then.
fn preview(context: &Context, dialect: &DialectSpec) {
    let registry = DialectRegistry::new();
    if registry.insert_definition(dialect.definition(Vec::new())).is_ok() {
        let _ = context.append_registry(&registry);
    }
}
