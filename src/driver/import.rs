//! `dialect-import`, and `--dialect-path`, which uses what it wrote.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::options::{is_on, switch};
use super::output::Output;
use crate::tablegen::import::{self, Batch};
use crate::tablegen::register_folder;
use crate::{Context, DialectRegistry, Error, Result, register_all_dialects};

/// How many names a line of the report has, unless all are asked for.
const NAMES_SHOWN: usize = 4;

fn path(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(value).value_parser(value_parser!(PathBuf)).help(help)
}

fn paths(matches: &ArgMatches, name: &str) -> Vec<PathBuf> {
    matches.get_many::<PathBuf>(name).into_iter().flatten().cloned().collect()
}

pub(super) fn flag() -> Arg {
    let help = "Register the dialects that dialect-import put in a folder; may be repeated";
    path("dialect-path", "FOLDER", help).long("dialect-path").action(ArgAction::Append)
}

/// Adds the folders of `--dialect-path` to `registry`.
pub(super) fn register_folders(registry: &DialectRegistry, matches: &ArgMatches) -> Result<()> {
    paths(matches, "dialect-path")
        .iter()
        .try_for_each(|folder| register_folder(registry, folder).map(drop))
}

/// Runs `dialect-import` on the process's arguments.
pub fn import_main() -> ExitCode {
    let command = Command::new("dialect-import")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Import dialects from TableGen into a folder, for dialect-opt --dialect-path")
        .args([
            path("files", "FILE", "The .td files; without any, all under the include folders")
                .num_args(0..),
            path("include", "FOLDER", "A folder to find included files in; may be repeated")
                .short('I')
                .action(ArgAction::Append),
            path("output", "FOLDER", "The folder to make, or to add to").short('o').required(true),
            path("tblgen", "PROGRAM", "The llvm-tblgen to run, if not the one on the path")
                .long("tblgen"),
            switch("verbose", "Name everything that could not be taken"),
        ]);
    match run(&command.get_matches()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(matches: &ArgMatches) -> Result<()> {
    let folder = &paths(matches, "output")[0];
    let outputs = read_all(matches)?.finish(folder)?;
    if outputs.is_empty() {
        return Err(Error::new(
            "found no operation, type or attribute; name the .td file that has them, or give -I \
             the folder that holds mlir/IR/OpBase.td (llvm-config --includedir)",
        ));
    }
    for output in &outputs {
        let write = || {
            std::fs::create_dir_all(folder)?;
            let mut file = Output::open(&output.path)?;
            file.writer().write_all(output.text.as_bytes())?;
            file.finish(true)
        };
        write().map_err(|cause| {
            Error::new(format_args!("cannot write '{}': {cause}", output.path.display()))
        })?;
    }

    let (bundled, registry) = (DialectRegistry::new(), DialectRegistry::new());
    register_all_dialects(&bundled)?;
    register_folder(&registry, folder)?;
    let context = Context::with_registry(&registry)?;
    for output in outputs {
        let is_bundled = bundled.get(&output.namespace).is_some();
        let text = report(&context, output, is_bundled, is_on(matches, "verbose"))?;
        // The work is done, whether or not anybody reads on.
        let _ = io::stdout().write_all(text.as_bytes());
    }
    Ok(())
}

/// Runs TableGen on each file. Only a file that was asked for by name has to succeed.
fn read_all(matches: &ArgMatches) -> Result<Batch> {
    let (folders, named) = (paths(matches, "include"), paths(matches, "files"));
    if let Some(missing) = folders.iter().chain(&named).find(|path| !path.exists()) {
        return Err(Error::new(format_args!("'{}' does not exist", missing.display())));
    }
    let tblgen = paths(matches, "tblgen").pop().map_or_else(import::find_tblgen, Ok)?;
    let files = if named.is_empty() { import::find_roots(&folders) } else { named.clone() };
    let (done, total) = (AtomicUsize::new(0), files.len());
    let batches = Context::new().map_in_order(files, |file| {
        let batch = Batch::read(&tblgen, &folders, &file);
        show_progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
        batch
    });
    let (mut all, must_succeed) =
        (Batch::default(), !named.is_empty() || batches.iter().all(Result::is_err));
    for batch in batches {
        match batch {
            Ok(batch) => all.join(batch),
            Err(error) if must_succeed => return Err(error),
            Err(error) => _ = writeln!(io::stderr(), "warning: {error}"),
        }
    }
    Ok(all)
}

/// On a terminal one line counts up. A log gets a line for each fifth of the work.
fn show_progress(done: usize, total: usize) {
    let end = if io::stderr().is_terminal() && done < total { "\r" } else { "\n" };
    if end == "\r" || done * 5 / total != (done - 1) * 5 / total {
        let _ = write!(io::stderr(), "read {done} of {total} files{end}");
    }
}

fn report(
    context: &Context,
    output: import::Output,
    is_bundled: bool,
    is_verbose: bool,
) -> Result<String> {
    let import::Output { namespace, counts: [operations, types, attributes], opaque, .. } = output;
    let mut text =
        format!("{namespace}: {operations} operations, {types} types, {attributes} attributes\n");
    if is_bundled {
        return Ok(text + "  the bundled dialect is used in its place\n");
    }
    let mut lines = BTreeMap::<String, Vec<String>>::new();
    for (name, why) in opaque {
        let is_added_by_hook = match name.split_at_checked(1) {
            Some(("#", name)) => context.attribute_name(name).is_registered()?,
            Some(("!", name)) => context.type_name(name).is_registered()?,
            _ => false,
        };
        if !is_added_by_hook {
            lines.entry(format!("kept as text, for {why}")).or_default().push(name);
        }
    }
    for (name, why) in import::missing_hooks(context, &namespace)? {
        lines.entry(format!("in generic form only, for {why}")).or_default().push(name);
    }
    for (heading, mut names) in lines {
        if !is_verbose && names.len() > NAMES_SHOWN + 1 {
            let more = names.split_off(NAMES_SHOWN).len();
            names.push(format!("and {more} more"));
        }
        text += &format!("  {heading}: {}\n", names.join(", "));
    }
    Ok(text)
}
