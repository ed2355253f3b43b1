//! The flags that choose passes and watch them run.

use std::io::{self, Write};

use clap::{Arg, ArgAction, ArgMatches, Command};

use super::Session;
use super::options::{Options, is_on, switch};
use super::timing::PASSES;
use crate::core::suggest::did_you_mean;
use crate::ir::Allowance;
use crate::pass::{Nesting, Origin, PassInfo};
use crate::{Context, Diagnostic, IrPrinting, Module, PassManager, PassRegistry, PassSelection};

/// Sets the flags of passes apart from the others among the matches.
const PASS_FLAG: &str = "pass:";

/// Adds the flags about pipelines, and one for each pass whose name is still free.
pub(super) fn with_flags(command: Command, passes: &PassRegistry) -> Command {
    let names = |name: &'static str, help: &'static str| {
        Arg::new(name)
            .long(name)
            .value_name("PASSES")
            .value_delimiter(',')
            .action(ArgAction::Append)
            .help(help)
    };
    let command = command.next_help_heading("Pipeline").args([
        Arg::new("pass-pipeline")
            .long("pass-pipeline")
            .short('p')
            .value_name("PIPELINE")
            .help("The passes to run, such as 'builtin.module(func.func(cse))'"),
        switch("dump-pass-pipeline", "Print the pipeline on standard error"),
        switch("verify-each", "Verify after each pass; on by default"),
        names("mlir-print-ir-before", "Print the IR before these passes"),
        names("mlir-print-ir-after", "Print the IR after these passes"),
        switch("mlir-print-ir-before-all", "Print the IR before each pass"),
        switch("mlir-print-ir-after-all", "Print the IR after each pass"),
        switch(
            "mlir-print-ir-after-change",
            "Print the IR after a pass only if it changed something",
        ),
        switch("mlir-print-ir-after-failure", "Print the IR after a pass that fails"),
        switch("mlir-print-ir-module-scope", "Print the whole module, whatever a pass runs on"),
        switch("mlir-pass-statistics", "Report what the passes counted on standard error"),
    ]);
    let is_free = |info: &PassInfo| {
        let taken =
            command.get_arguments().filter_map(Arg::get_long).chain(["help", "version", "o"]);
        !taken.into_iter().any(|flag| flag == info.name)
    };
    let flags: Vec<_> = passes.list().into_iter().filter(is_free).map(pass_flag).collect();
    command.next_help_heading("Passes").args(flags)
}

fn pass_flag(info: PassInfo) -> Arg {
    let options = info
        .options
        .iter()
        .map(|option| format!("\n  {}={}  {}", option.name, option.value, option.description));
    Arg::new(format!("{PASS_FLAG}{}", info.name))
        .long(info.name)
        .value_name("OPTIONS")
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("")
        .action(ArgAction::Append)
        .help(info.description + &options.collect::<String>())
}

/// The pass manager that the command line asks for, if it asks for passes.
pub(super) fn manager(
    matches: &ArgMatches,
    options: &Options,
    passes: &PassRegistry,
    context: &Context,
) -> Result<Option<PassManager>, Diagnostic> {
    let flagged = flagged_passes(matches);
    let mut manager = match (matches.get_one::<String>("pass-pipeline"), flagged.is_empty()) {
        (None, true) => return Ok(None),
        (Some(text), true) => PassManager::parse(text, passes)?,
        (Some(_), false) => {
            return Err(Diagnostic::error(
                "'--pass-pipeline' option can't be used with individual pass options; put them all \
                 in the pipeline",
            ));
        }
        (None, false) => {
            let mut manager =
                PassManager::new(if options.implicit_module { "builtin.module" } else { "any" });
            for text in flagged {
                manager.add_text_with(&text, passes, Nesting::Implicit)?;
            }
            manager
        }
    };
    manager.verify_each(options.verify_each).print_ir(printing(matches, options, passes)?);
    if options.timing {
        manager.enable_timing();
    }
    if is_on(matches, "mlir-pass-statistics") {
        manager.enable_statistics();
    }
    if is_on(matches, "dump-pass-pipeline") {
        let _ = writeln!(io::stderr(), "{manager}");
    }
    // Reports stay among the diagnostics until here, which keeps those of parallel jobs in order.
    context.attach_diagnostic_handler(|diagnostic| {
        diagnostic.report_text().map(|text| io::stderr().write_all(text.as_bytes())).is_some()
    });
    Ok(Some(manager))
}

/// Each `--PASS=OPTIONS` as pipeline text, in the order of the command line.
fn flagged_passes(matches: &ArgMatches) -> Vec<String> {
    let mut flagged = Vec::new();
    for id in matches.ids().map(|id| id.as_str()) {
        let Some(name) = id.strip_prefix(PASS_FLAG) else { continue };
        let texts = matches.get_many::<String>(id).unwrap_or_default().map(|options| match options
            .as_str()
        {
            "" => name.to_owned(),
            _ => format!("{name}{{{options}}}"),
        });
        flagged.extend(matches.indices_of(id).unwrap_or_default().zip(texts));
    }
    flagged.sort_unstable();
    flagged.into_iter().map(|(_, text)| text).collect()
}

fn printing(
    matches: &ArgMatches,
    options: &Options,
    passes: &PassRegistry,
) -> Result<IrPrinting, Diagnostic> {
    let known: Vec<_> = passes.list().into_iter().map(|info| info.name).collect();
    let selection = |flag: &str| {
        let names: Vec<String> = matches.get_many(flag).unwrap_or_default().cloned().collect();
        match names.iter().find(|name| !known.contains(name)) {
            Some(name) => {
                let near = did_you_mean(name, &known);
                Err(Diagnostic::error(format_args!(
                    "--{flag}: '{name}' is not a registered pass{near}"
                )))
            }
            None if is_on(matches, &format!("{flag}-all")) => Ok(PassSelection::All),
            None => Ok(PassSelection::Named(names)),
        }
    };
    let only_after_change = is_on(matches, "mlir-print-ir-after-change");
    let after = match selection("mlir-print-ir-after")? {
        PassSelection::Named(names) if names.is_empty() && only_after_change => PassSelection::All,
        after => after,
    };
    Ok(IrPrinting {
        before: selection("mlir-print-ir-before")?,
        after,
        only_after_change,
        after_failure: is_on(matches, "mlir-print-ir-after-failure"),
        module_scope: is_on(matches, "mlir-print-ir-module-scope"),
        options: options.printing,
    })
}

impl Session {
    /// Runs the passes, if there are any, on a module that verifies. So does the result.
    pub(super) fn transform(
        &self,
        module: &mut Module<'_>,
        allowance: Allowance,
    ) -> Result<(), Diagnostic> {
        let Some(manager) = &self.passes else { return Ok(()) };
        let root = module.root().id();
        self.times.time(PASSES, || {
            manager.run_emitting_reports(module, root, Origin::default(), allowance)
        })?;
        if self.options.verify_each {
            Ok(())
        } else {
            self.times.time("Verifier", || module.verify())
        }
    }
}
