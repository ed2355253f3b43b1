//! The rows of the benchmark, and how each one's files are made.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Job, OURS, Workshop, inputs, irdl, kernels};

pub(crate) struct Row {
    pub(crate) name: &'static str,
    /// How many times faster than `mlir-opt` we mean to be.
    pub(crate) target: f64,
    /// Writes the input. `None` means that it cannot be had here.
    pub(crate) prepare: fn(&Workshop) -> Prepared,
}

type Prepared = io::Result<Option<Job>>;

const GENERIC: &[&str] = &["--allow-unregistered-dialect", "--mlir-print-op-generic"];
const MARKER: &[u8] = b"// -----\n";

const fn row(name: &'static str, target: f64, prepare: fn(&Workshop) -> Prepared) -> Row {
    Row { name, target, prepare }
}

pub(crate) const ROWS: &[Row] = &[
    row("generic_10000_functions", 4.0, |w| generic_kernels(w, 10_000)),
    row("generic_3_functions", 10.0, |w| generic_kernels(w, 3)),
    row("custom_10000_functions", 4.0, |w| same_job(&[], w.write("input.mlir", |out| kernels::write(out, 10_000))?)),
    row("dense_decimal", 2.0, |w| generic(w, inputs::decimal_constants)),
    row("dense_hex", 2.0, |w| generic(w, inputs::hex_constants)),
    row("corpus", 2.0, corpus),
    row("one_huge_function", 2.0, |w| generic(w, inputs::huge_function)),
    row("many_blocks", 2.0, |w| generic(w, inputs::many_blocks)),
    row("many_calls", 2.0, |w| generic(w, inputs::many_calls)),
    row("many_types_and_maps", 2.0, |w| generic(w, inputs::many_types_and_maps)),
    row("deep_regions", 2.0, |w| generic(w, inputs::deep_regions)),
    row("tiny_files", 2.0, tiny_files),
    row("passes_10000_functions", 4.0, |w| passes(w, "cse,convert-scf-to-cf", |out| kernels::write(out, 10_000))),
    row("cse_one_huge_function", 2.0, |w| passes(w, "cse", inputs::huge_function)),
    row("cse_many_blocks", 2.0, |w| passes(w, "cse", inputs::many_blocks)),
    row("irdl_200000_operations", 4.0, |w| irdl_job(w, 0, irdl::in_one_block)),
    row("irdl_in_2000_functions", 4.0, |w| irdl_job(w, 0, irdl::in_functions)),
    row("irdl_10000_definitions", 2.0, |w| irdl_job(w, 10_000, |out| irdl::operations(out, 4))),
];

impl Workshop {
    fn write(&self, name: &str, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<PathBuf> {
        let path = self.folder.join(name);
        let mut file = BufWriter::new(File::create(&path)?);
        contents(&mut file)?;
        file.flush()?;
        Ok(path)
    }
}

fn arguments(flags: &[&str], files: &[PathBuf]) -> Vec<OsString> {
    flags.iter().map(OsString::from).chain(files.iter().map(OsString::from)).collect()
}

/// Both tools get the same flags and file.
fn same_job(flags: &[&str], file: PathBuf) -> Prepared {
    let arguments = arguments(flags, &[file]);
    Ok(Some(Job { ours: arguments.clone(), reference: arguments }))
}

fn generic(workshop: &Workshop, contents: fn(&mut dyn Write) -> io::Result<()>) -> Prepared {
    same_job(GENERIC, workshop.write("input.mlir", contents)?)
}

fn passes(workshop: &Workshop, passes: &str, contents: fn(&mut dyn Write) -> io::Result<()>) -> Prepared {
    let pipeline = format!("--pass-pipeline=builtin.module(func.func({passes}))");
    same_job(&[&pipeline], workshop.write("input.mlir", contents)?)
}

fn irdl_job(workshop: &Workshop, spare: usize, uses: fn(&mut dyn Write) -> io::Result<()>) -> Prepared {
    let dialect = workshop.write("cmath.irdl", |out| irdl::dialect(out, spare))?;
    same_job(&[&format!("--irdl-file={}", dialect.display())], workshop.write("input.mlir", uses)?)
}

/// The generic form of the kernels, as the reference prints it if it is here.
fn generic_kernels(workshop: &Workshop, count: usize) -> Prepared {
    let custom = workshop.write("custom.mlir", |out| kernels::write(out, count))?;
    let generic = workshop.folder.join("input.mlir");
    let mut convert = Command::new(workshop.reference.as_deref().unwrap_or(OURS.as_ref()));
    if !convert.args(GENERIC).arg(custom).arg("-o").arg(&generic).status()?.success() {
        return Err(io::Error::other("could not convert the kernels to the generic form"));
    }
    same_job(GENERIC, generic)
}

/// We get the files. `mlir-opt` takes only one, so it gets them joined, which is its fastest way.
fn many_files(workshop: &Workshop, files: &[PathBuf]) -> Prepared {
    let joined = workshop.write("input.mlir", |out| {
        for (index, file) in files.iter().enumerate() {
            out.write_all(if index > 0 { MARKER } else { b"" })?;
            io::copy(&mut File::open(file)?, out)?;
        }
        Ok(())
    })?;
    let flags = [GENERIC, &["--split-input-file"]].concat();
    Ok(Some(Job { ours: arguments(&flags, files), reference: arguments(&flags, &[joined]) }))
}

fn corpus(workshop: &Workshop) -> Prepared {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus/generic");
    let Ok(entries) = fs::read_dir(folder) else { return Ok(None) };
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    many_files(workshop, &files)
}

fn tiny_files(workshop: &Workshop) -> Prepared {
    let write = |n| workshop.write(&format!("tiny{n}.mlir"), |out| inputs::tiny_function(out, n));
    many_files(workshop, &(0..3000).map(write).collect::<io::Result<Vec<_>>>()?)
}
