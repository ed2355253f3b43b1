//! The command line, which follows `mlir-opt`'s.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::expectations::Strictness;
use super::split::DEFAULT_MARKER;
use crate::PrintOptions;

/// The flags of the driver itself. Other files add theirs to [`command`] and read the same matches.
pub(super) struct Options {
    pub(super) inputs: Vec<PathBuf>,
    pub(super) output: PathBuf,
    pub(super) allow_unregistered: bool,
    /// How to print IR that is known to verify.
    pub(super) printing: PrintOptions,
    pub(super) implicit_module: bool,
    pub(super) input_marker: Option<String>,
    pub(super) output_marker: String,
    pub(super) verify_diagnostics: Option<Strictness>,
    pub(super) show_dialects: bool,
    pub(super) threading: bool,
    pub(super) timing: bool,
    pub(super) verify_each: bool,
    pub(super) verify_roundtrip: bool,
    pub(super) to_llvm: bool,
}

/// A flag that is on when named, and also takes `=true` or `=false` as LLVM's flags do.
pub(super) fn switch(name: &'static str, help: &'static str) -> Arg {
    with_optional_value(name, "BOOL", "true")
        .value_parser(BoolishValueParser::new())
        .hide_possible_values(true)
        .help(help)
}

/// Whether the [`switch`] called `name` is on.
pub(super) fn is_on(matches: &ArgMatches, name: &str) -> bool {
    matches.get_one(name).copied().unwrap_or(false)
}

fn limit(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name("COUNT").value_parser(value_parser!(u64)).help(help)
}

fn with_optional_value(name: &'static str, value: &'static str, default: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .value_name(value)
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value(default)
}

pub(super) fn command() -> Command {
    let command = Command::new("dialect-opt")
        .version(env!("CARGO_PKG_VERSION"))
        .about(
            "Reads MLIR text, verifies it, runs passes and prints it. Flags take one dash or two.",
        )
        .args_override_self(true)
        .args([
            Arg::new("inputs")
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .action(ArgAction::Append)
                .default_value("-")
                .help("Input files, handled in parallel and printed in order; - is standard input"),
            Arg::new("output")
                .short('o')
                .alias("o")
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .default_value("-")
                .help("Output file, replaced only if everything succeeds; - is standard output"),
            switch("allow-unregistered-dialect", "Keep whatever belongs to unknown dialects"),
            switch("mlir-print-op-generic", "Print every operation in the generic form"),
            switch("mlir-print-debuginfo", "Print locations"),
            switch("mlir-pretty-debuginfo", "Print locations for people, and not to be read back"),
            switch("mlir-use-nameloc-as-prefix", "Call values by the names in their locations"),
            limit("mlir-elide-elementsattrs-if-larger", "Leave out constants of more elements"),
            limit(
                "mlir-elide-resource-strings-if-larger",
                "Leave out resources of more characters",
            ),
            switch("mlir-print-local-scope", "Print without aliases"),
            switch("mlir-to-llvmir", "Print LLVM IR instead of MLIR"),
            switch("no-implicit-module", "Read one operation, and do not wrap it in a module"),
            with_optional_value("split-input-file", "MARKER", DEFAULT_MARKER)
                .help("Handle the pieces between `// -----` lines as separate inputs"),
            Arg::new("output-split-marker")
                .long("output-split-marker")
                .value_name("MARKER")
                .default_value(DEFAULT_MARKER)
                .help("The line between the outputs of pieces and of files"),
            with_optional_value("verify-diagnostics", "WHICH", "all")
                .value_parser(["all", "only-expected"])
                .help("Succeed if the diagnostics match the input's expected-* comments"),
            switch("verify-roundtrip", "Fail unless the input, once printed, reads back the same"),
            switch("show-dialects", "List the registered dialects and exit"),
            switch("mlir-disable-threading", "Do all work on one thread"),
            switch("mlir-timing", "Report the time of each phase on standard error"),
        ]);
    #[cfg(feature = "irdl")]
    let command = command.args(super::irdl::flags());
    #[cfg(feature = "tablegen")]
    let command = command.arg(super::import::flag());
    command
}

/// Rewrites `-flag` as `--flag`, since LLVM's tools take either.
pub(super) fn with_two_dashes(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut only_files = false;
    let rewrite = |argument: OsString| {
        only_files |= argument == "--";
        let is_long_flag = match argument.as_encoded_bytes() {
            [b'-', first, second, ..] => first.is_ascii_alphabetic() && *second != b'=',
            _ => false,
        };
        let mut rewritten = OsString::from(if is_long_flag && !only_files { "-" } else { "" });
        rewritten.push(argument);
        rewritten
    };
    arguments.map(rewrite).collect()
}

fn printing(matches: &ArgMatches) -> PrintOptions {
    PrintOptions {
        generic: is_on(matches, "mlir-print-op-generic"),
        debug_info: is_on(matches, "mlir-print-debuginfo"),
        assume_verified: true,
        local_scope: is_on(matches, "mlir-print-local-scope"),
        skip_regions: false,
        pretty_debug_info: is_on(matches, "mlir-pretty-debuginfo"),
        names_from_locations: is_on(matches, "mlir-use-nameloc-as-prefix"),
        elide_elements_over: matches.get_one("mlir-elide-elementsattrs-if-larger").copied(),
        elide_resources_over: matches.get_one("mlir-elide-resource-strings-if-larger").copied(),
    }
}

impl Options {
    pub(super) fn new(matches: &ArgMatches) -> Self {
        let text = |name| matches.get_one::<String>(name).cloned();
        Options {
            inputs: matches.get_many("inputs").unwrap_or_default().cloned().collect(),
            output: matches.get_one("output").cloned().unwrap_or_default(),
            allow_unregistered: is_on(matches, "allow-unregistered-dialect"),
            printing: printing(matches),
            implicit_module: !is_on(matches, "no-implicit-module"),
            input_marker: text("split-input-file").filter(|marker| !marker.is_empty()),
            output_marker: text("output-split-marker").unwrap_or_default(),
            verify_diagnostics: text("verify-diagnostics").map(|which| match which.as_str() {
                "only-expected" => Strictness::OnlyExpected,
                _ => Strictness::All,
            }),
            show_dialects: is_on(matches, "show-dialects"),
            threading: !is_on(matches, "mlir-disable-threading"),
            timing: is_on(matches, "mlir-timing"),
            verify_roundtrip: is_on(matches, "verify-roundtrip"),
            to_llvm: is_on(matches, "mlir-to-llvmir"),
            verify_each: matches.get_one("verify-each").copied().unwrap_or(true),
        }
    }
}
