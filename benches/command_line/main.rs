//! `dialect-opt` against `mlir-opt` on whole files: wall time and peak memory, in one run.
//!
//! `cargo bench --bench command_line [-- WORD...]` runs the rows whose names contain a word.
//! `MLIR_OPT` names the reference tool. Without one, only our own figures are printed.

mod inputs;
mod irdl;
mod kernels;
mod rows;

use std::collections::hash_map::DefaultHasher;
use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

const OURS: &str = env!("CARGO_BIN_EXE_dialect-opt");

/// Each tool runs at least this often, and then until it has had this much time.
const MIN_RUNS: usize = 3;
const MIN_TIME: Duration = Duration::from_millis(600);

/// A scratch folder and the reference tool, if there is one.
struct Workshop {
    folder: PathBuf,
    reference: Option<OsString>,
}

/// The arguments that make each tool do the same job.
struct Job {
    ours: Vec<OsString>,
    reference: Vec<OsString>,
}

#[derive(Default)]
struct Samples {
    times: Vec<Duration>,
    peak_bytes: u64,
}

impl Samples {
    fn wants_more(&self) -> bool {
        self.times.len() < MIN_RUNS || self.times.iter().sum::<Duration>() < MIN_TIME
    }

    /// A child's peak memory starts from its parent's, so this program streams and stays small.
    fn take(&mut self, tool: &Path, arguments: &[OsString], output: &Path) -> io::Result<()> {
        let mut command = Command::new(tool);
        command.args(arguments).stdout(File::create(output)?);
        let start = Instant::now();
        let ended = command.spawn()?.wait4()?;
        self.times.push(start.elapsed());
        self.peak_bytes = self.peak_bytes.max(ended.rusage.maxrss);
        match ended.status.success() {
            true => Ok(()),
            false => Err(io::Error::other(format!("{}: {}", tool.display(), ended.status))),
        }
    }

    fn median_ms(&mut self) -> f64 {
        self.times.sort();
        self.times[self.times.len() / 2].as_secs_f64() * 1e3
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

fn measure(workshop: &Workshop, job: &Job, target: f64) -> io::Result<String> {
    let outputs = ["ours.out", "reference.out"].map(|name| workshop.folder.join(name));
    let (mut ours, mut theirs) = (Samples::default(), Samples::default());
    // Taking turns spreads the machine's changes of pace over both tools.
    while ours.wants_more() || workshop.reference.is_some() && theirs.wants_more() {
        ours.take(OURS.as_ref(), &job.ours, &outputs[0])?;
        if let Some(reference) = workshop.reference.as_ref().filter(|_| theirs.wants_more()) {
            theirs.take(reference.as_ref(), &job.reference, &outputs[1])?;
        }
    }
    let own = format!("{:9.1} {:7.1}", ours.median_ms(), ours.peak_mb());
    if workshop.reference.is_none() {
        return Ok(own);
    }
    let same = fingerprint(&outputs[0])? == fingerprint(&outputs[1])?;
    Ok(format!(
        "{own} {:9.1} {:7.1} {:7.1}x {target:6}x {:7.2}  {}",
        theirs.median_ms(),
        theirs.peak_mb(),
        theirs.median_ms() / ours.median_ms(),
        ours.peak_mb() / theirs.peak_mb(),
        if same { "same" } else { "differs" },
    ))
}

fn main() -> io::Result<()> {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let reference = std::env::var_os("MLIR_OPT").unwrap_or("mlir-opt-22".into());
    let found = Command::new(&reference).arg("--version").stdout(Stdio::null()).status().is_ok();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("command_line");
    fs::create_dir_all(&folder)?;
    let workshop = Workshop { folder, reference: found.then_some(reference) };

    println!(
        "{:24} {:>9} {:>7} {:>9} {:>7} {:>8} {:>7} {:>7}  output",
        "row", "ours ms", "MB", "MLIR ms", "MB", "speed", "target", "memory"
    );
    let mut failed = false;
    for row in rows::ROWS {
        if !words.is_empty() && !words.iter().any(|word| row.name.contains(word)) {
            continue;
        }
        let figures = match (row.prepare)(&workshop) {
            Ok(None) => Ok("skipped: its input is not here".to_owned()),
            Ok(Some(job)) => measure(&workshop, &job, row.target),
            Err(error) => Err(error),
        };
        failed |= figures.is_err();
        println!("{:24} {}", row.name, figures.unwrap_or_else(|error| format!("failed: {error}")));
    }
    match failed {
        true => Err(io::Error::other("some rows failed")),
        false => Ok(()),
    }
}
