//! `dialect-opt` against `mlir-opt` on whole files: wall time and peak memory, in one run.
//!
//! `cargo bench --bench command_line [-- WORD...]` runs the rows whose names contain a word.
//! `MLIR_OPT` names the reference tool. Without one, only our own figures are printed.
//! `MLIR_TRANSLATE` names the tool that follows it in the rows that end in LLVM IR, whose outputs
//! differ in their names.
//!
//! A row whose name starts with `own_` counts only the time that `--mlir-timing` gives for one
//! pass.
//!
//! - `--one-thread` turns threading off in both tools.
//! - `--growth` runs on a tenth of each input and on all of it, and prints what ten times the input
//!   costs. The start of the process is in both, so linear work shows as a little under 10.

mod calls;
#[path = "../support/imported.rs"]
mod imported;
mod inputs;
mod irdl;
mod kernels;
mod rows;
mod shapes;
mod tensors;
mod translation;

use std::collections::hash_map::DefaultHasher;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

use self::rows::Row;

const OURS: &str = env!("CARGO_BIN_EXE_dialect-opt");

/// Each tool runs at least this often, and then until it has had this much time.
const MIN_RUNS: usize = 3;
const MIN_TIME: Duration = Duration::from_millis(600);

/// A scratch folder, the reference tool if there is one, and how to run the tools.
struct Workshop {
    folder: PathBuf,
    reference: Option<OsString>,
    /// Flags for every run of either tool.
    flags: &'static [&'static str],
}

impl Workshop {
    /// Where our output goes, and the reference's.
    fn outputs(&self) -> [PathBuf; 2] {
        ["ours.out", "reference.out"].map(|name| self.folder.join(name))
    }

    fn command(&self, tool: impl AsRef<OsStr>, arguments: &[OsString]) -> Command {
        let mut command = Command::new(tool);
        command.args(self.flags).args(arguments);
        command
    }
}

/// The arguments that make each tool do the same job.
struct Job {
    ours: Vec<OsString>,
    reference: Vec<OsString>,
    /// A command that the reference's output is piped through, and that counts as part of it.
    reference_filter: Vec<OsString>,
    /// The title of the one pass whose time counts, if not the whole run's.
    timed_pass: Option<&'static str>,
}

#[derive(Default)]
struct Samples {
    times: Vec<Duration>,
    pass_times: Vec<Duration>,
    peak_bytes: u64,
}

impl Samples {
    fn wants_more(&self) -> bool {
        self.times.len() < MIN_RUNS || self.times.iter().sum::<Duration>() < MIN_TIME
    }

    /// A child's peak memory starts from its parent's, so this program streams and stays small.
    fn take(&mut self, mut command: Command, filter: &[OsString], output: &Path) -> io::Result<()> {
        let (output, start) = (File::create(output)?, Instant::now());
        let children = match filter {
            [] => vec![command.stdout(output).spawn()?],
            [tool, arguments @ ..] => {
                let (reader, writer) = io::pipe()?;
                let first = command.stdout(writer).spawn()?;
                // It holds the pipe open, which the filter must see closed.
                drop(command);
                vec![
                    first,
                    Command::new(tool).args(arguments).stdin(reader).stdout(output).spawn()?,
                ]
            }
        };
        for mut child in children {
            let ended = child.wait4()?;
            self.peak_bytes = self.peak_bytes.max(ended.rusage.maxrss);
            if !ended.status.success() {
                return Err(io::Error::other(format!("a tool ended with {}", ended.status)));
            }
        }
        self.times.push(start.elapsed());
        Ok(())
    }

    /// Like [`take`](Self::take), but the time is what the tool reports for the pass `title`.
    fn take_pass(&mut self, mut command: Command, title: &str, output: &Path) -> io::Result<()> {
        let report = output.with_extension("timing");
        command.arg("--mlir-timing").stderr(File::create(&report)?);
        self.take(command, &[], output)?;
        let report = fs::read_to_string(report)?;
        // The wall time is the last number in front of a share in parentheses.
        let line = report.lines().find(|line| line.split_whitespace().last() == Some(title));
        let seconds = line.and_then(|line| line.rsplit_once('(')?.0.split_whitespace().last());
        let seconds = seconds.and_then(|text| text.parse().ok());
        let seconds = seconds.ok_or_else(|| io::Error::other(format!("no time for {title}")))?;
        self.pass_times.push(Duration::from_secs_f64(seconds));
        Ok(())
    }

    fn median_ms(&mut self) -> f64 {
        let times = if self.pass_times.is_empty() { &mut self.times } else { &mut self.pass_times };
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e3
    }

    fn peak_mb(&self) -> f64 {
        self.peak_bytes as f64 / 1e6
    }
}

fn fingerprint(path: &Path) -> io::Result<u64> {
    let mut hasher = DefaultHasher::new();
    let mut reader = BufReader::new(File::open(path)?);
    while let length @ 1.. = reader.fill_buf()?.len() {
        hasher.write(reader.buffer());
        reader.consume(length);
    }
    Ok(hasher.finish())
}

/// Our samples and the reference's, unless the input cannot be had.
fn measure(workshop: &Workshop, row: &Row, size: usize) -> io::Result<Option<[Samples; 2]>> {
    let Some(job) = (row.prepare)(workshop, size)? else { return Ok(None) };
    let outputs = workshop.outputs();
    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    // Taking turns spreads the machine's changes of pace over both tools.
    while ours.wants_more() || workshop.reference.is_some() && theirs.wants_more() {
        let take = |samples: &mut Samples, command, filter, output| match job.timed_pass {
            Some(title) => samples.take_pass(command, title, output),
            None => samples.take(command, filter, output),
        };
        take(&mut ours, workshop.command(OURS, &job.ours), &[], &outputs[0])?;
        if let Some(reference) = workshop.reference.as_ref().filter(|_| theirs.wants_more()) {
            let command = workshop.command(reference, &job.reference);
            take(&mut theirs, command, &job.reference_filter, &outputs[1])?;
        }
    }
    Ok(Some([ours, theirs]))
}

/// Our figures beside the reference's.
fn compare(workshop: &Workshop, row: &Row) -> io::Result<Option<String>> {
    let Some([mut ours, mut theirs]) = measure(workshop, row, row.size)? else { return Ok(None) };
    let own = format!("{:9.1} {:7.1}", ours.median_ms(), ours.peak_mb());
    if workshop.reference.is_none() {
        return Ok(Some(own));
    }
    let outputs = workshop.outputs();
    let same = fingerprint(&outputs[0])? == fingerprint(&outputs[1])?;
    Ok(Some(format!(
        "{own} {:9.1} {:7.1} {:7.1}x {:6}x {:7.2}  {}",
        theirs.median_ms(),
        theirs.peak_mb(),
        theirs.median_ms() / ours.median_ms(),
        row.target,
        ours.peak_mb() / theirs.peak_mb(),
        if same { "same" } else { "differs" },
    )))
}

/// Our figures on a tenth of the input and on all of it, and how the reference's time grows.
fn growth(workshop: &Workshop, row: &Row) -> io::Result<Option<String>> {
    let tenth = row.size.div_ceil(10);
    let (Some([mut small, mut their_small]), Some([mut large, mut their_large])) =
        (measure(workshop, row, tenth)?, measure(workshop, row, 10 * tenth)?)
    else {
        return Ok(None);
    };
    let (small_ms, small_mb, large_ms, large_mb) =
        (small.median_ms(), small.peak_mb(), large.median_ms(), large.peak_mb());
    let (time, memory) = (large_ms / small_ms, large_mb / small_mb);
    let own = format!(
        "{small_ms:9.1} {small_mb:7.1} {large_ms:9.1} {large_mb:7.1} {time:7.1}x {memory:6.1}x"
    );
    Ok(Some(match workshop.reference {
        Some(_) => format!("{own} {:9.1}x", their_large.median_ms() / their_small.median_ms()),
        None => own,
    }))
}

fn main() -> io::Result<()> {
    let (options, words): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let [shows_growth, one_thread] =
        ["--growth", "--one-thread"].map(|name| options.iter().any(|given| given == name));
    let flags = if one_thread { &["--mlir-disable-threading"][..] } else { &[] };
    let reference = std::env::var_os("MLIR_OPT").unwrap_or("mlir-opt-22".into());
    let found = Command::new(&reference).arg("--version").stdout(Stdio::null()).status().is_ok();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("command_line");
    fs::create_dir_all(&folder)?;
    let workshop = Workshop { folder, reference: found.then_some(reference), flags };

    match shows_growth {
        true => {
            println!("{:24}  tenth ms      MB    all ms      MB     time  memory  MLIR time", "row")
        }
        false => println!(
            "{:24}   ours ms      MB   MLIR ms      MB    speed  target  memory  output",
            "row"
        ),
    }
    let mut failed = false;
    for row in rows::ROWS.iter().filter(|row| !shows_growth || row.size != rows::FIXED) {
        if !words.is_empty() && !words.iter().any(|word| row.name.contains(word)) {
            continue;
        }
        let figures = if shows_growth { growth(&workshop, row) } else { compare(&workshop, row) };
        let figures =
            figures.map(|figures| figures.unwrap_or("skipped: its input is not here".to_owned()));
        failed |= figures.is_err();
        println!("{:24} {}", row.name, figures.unwrap_or_else(|error| format!("failed: {error}")));
    }
    match failed {
        true => Err(io::Error::other("some rows failed")),
        false => Ok(()),
    }
}
