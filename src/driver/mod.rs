//! The command-line tool, as a function that any compiler can call with its own dialects.
//!
//! The input is a list of files, each of which may be split into pieces. Every piece is a *job*:
//! parse, verify, run passes, print. Jobs run in parallel on one context. Their output and
//! diagnostics come in the order of the input, so a run gives the same bytes at any thread count.

mod draft;
mod expectations;
#[cfg(feature = "tablegen")]
mod import;
#[cfg(feature = "irdl")]
mod irdl;
mod job;
mod options;
mod output;
mod passes;
#[cfg(feature = "plugins")]
mod plugins;
mod signals;
mod split;
mod timing;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use clap::ArgMatches;

#[cfg(feature = "tablegen")]
pub use self::import::import_main;
use self::options::Options;
use self::output::Output;
use crate::ir::Allowance;
use crate::parser::{read_file, read_input};
use crate::pass::Times;
use crate::{Context, Diagnostic, DialectRegistry, Parallelism, PassManager, PassRegistry, Source};

/// How many jobs hold their output in memory while they wait for their turn.
const BATCH: usize = 512;

/// Runs `dialect-opt` on the process's arguments, with the dialects of `registry` and `passes`.
///
/// ```no_run
/// use dialect_registry::{DialectRegistry, PassRegistry, driver};
///
/// fn main() -> std::process::ExitCode {
///     let (registry, passes) = (DialectRegistry::new(), PassRegistry::new());
///     // Add your dialects and passes here.
///     driver::main(&registry, &passes)
/// }
/// ```
pub fn main(registry: &DialectRegistry, passes: &PassRegistry) -> ExitCode {
    let arguments = options::with_two_dashes(std::env::args_os());
    let command = options::command();
    #[cfg(feature = "plugins")]
    let command = match plugins::load(&arguments, registry, passes) {
        Ok(()) => command.arg(plugins::flag()),
        Err(error) => {
            let _ = writeln!(io::stderr(), "{error}");
            return ExitCode::FAILURE;
        }
    };
    let succeeded = match passes::with_flags(command, passes).try_get_matches_from(arguments) {
        Ok(matches) => match Session::new(registry, passes, &matches) {
            Ok(session) => session.run(),
            Err(error) => {
                let _ = writeln!(io::stderr(), "{error}");
                false
            }
        },
        // `--help` and `--version` arrive here too.
        Err(error) => {
            let _ = error.print();
            !error.use_stderr()
        }
    };
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// What all the jobs of one run share.
struct Session {
    context: Context,
    options: Options,
    passes: Option<PassManager>,
    start: Instant,
    times: Times,
    failed: AtomicBool,
}

impl Session {
    fn new(
        registry: &DialectRegistry,
        passes: &PassRegistry,
        matches: &ArgMatches,
    ) -> Result<Self, Diagnostic> {
        let options = Options::new(matches);
        if options.inputs.iter().filter(|&path| path == "-").count() > 1 {
            return Err(Diagnostic::error(
                "standard input can be read only once; name '-' once among the inputs",
            ));
        }
        let start = Instant::now();
        let times = if options.timing { Times::enabled() } else { Times::default() };
        #[cfg(feature = "tablegen")]
        import::register_folders(registry, matches)?;
        let context = Context::with_registry(registry)?;
        context.allow_unregistered_dialects(options.allow_unregistered);
        if !options.threading {
            context.set_parallelism(Parallelism::Off);
        }
        #[cfg(feature = "irdl")]
        irdl::register_files(&context, matches)?;
        let passes = passes::manager(matches, &options, passes, &context)?;
        Ok(Session { context, options, passes, start, times, failed: AtomicBool::new(false) })
    }

    /// Returns whether everything succeeded.
    fn run(&self) -> bool {
        let path = &self.options.output;
        match self.write_output(path) {
            // The reader has all that it wants, as `head` does. A pipe named by `-o` was to get
            // everything.
            Err(error) if path == "-" && error.kind() == io::ErrorKind::BrokenPipe => {}
            Err(error) if path == "-" => {
                self.fail(Diagnostic::error(format_args!("cannot write the output: {error}")))
            }
            Err(error) => self.fail(file_error("cannot write output file", path, &error)),
            Ok(()) => {}
        }
        if let Some(report) = self.passes.as_ref().and_then(PassManager::statistics) {
            let _ = io::stderr().write_all(report.as_bytes());
        }
        if self.options.timing {
            let _ = self.write_times(&mut io::stderr());
        }
        !self.failed.load(Ordering::Relaxed)
    }

    fn fail(&self, error: Diagnostic) {
        self.failed.store(true, Ordering::Relaxed);
        self.context.emit(error);
    }

    fn write_output(&self, path: &Path) -> io::Result<()> {
        if self.options.show_dialects {
            return writeln!(
                io::stdout(),
                "Available Dialects: {}",
                self.context.available_dialects().join(",")
            );
        }
        let mut output = Output::open(path)?;
        self.in_order(&self.options.inputs, output.writer(), |path: &PathBuf, out| {
            self.file(path, out)
        })?;
        output.finish(!self.failed.load(Ordering::Relaxed))
    }

    fn file(&self, path: &Path, out: &mut dyn Write) -> io::Result<()> {
        let (name, text) = match self.times.time("Input", || read(path)) {
            Ok(input) => input,
            Err(error) => {
                self.fail(file_error("cannot open input file", path, &error));
                return Ok(());
            }
        };
        let source = Source::new(name, &text);
        let Some(marker) = &self.options.input_marker else {
            return self.job(&source, Allowance::default(), out);
        };
        let pieces = split::split(&source, marker);
        let allowance = Allowance::default().divided_among(pieces.len());
        self.in_order(&pieces, out, |piece, out| self.job(piece, allowance, out))
    }

    /// Runs `work` on the items in parallel, and writes their outputs in order with a marker
    /// between them. A lone item writes straight to `out`, so a large module is never held as text.
    fn in_order<T: Sync>(
        &self,
        items: &[T],
        out: &mut dyn Write,
        work: impl Fn(&T, &mut dyn Write) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        if let [only] = items {
            return work(only, out);
        }
        let marker = &self.options.output_marker;
        let mut is_first = true;
        for batch in items.chunks(BATCH) {
            let outputs = self.context.map_in_order(batch.iter().collect(), |item| {
                let mut text = Vec::new();
                work(item, &mut text).map(|()| text)
            });
            for text in outputs {
                if !std::mem::take(&mut is_first) {
                    writeln!(out, "{marker}")?;
                }
                out.write_all(&text?)?;
            }
        }
        Ok(())
    }
}

/// The name that messages give a file, and its contents.
fn read(path: &Path) -> io::Result<(String, Vec<u8>)> {
    if path == "-" {
        let size = std::fs::metadata("/dev/stdin").map_or(0, |redirected| redirected.len());
        return Ok(("<stdin>".to_owned(), read_input(io::stdin(), size)?));
    }
    Ok((path.to_string_lossy().into_owned(), read_file(path)?))
}

fn file_error(action: &str, path: &Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::error(format_args!("{action} '{}': {cause}", path.display()))
}
