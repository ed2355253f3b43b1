//! The rows of the benchmark, and how each one's files are made.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{
    Job, OURS, Workshop, calls, imported, inputs, irdl, kernels, shapes, tensors, translation,
};

pub(crate) struct Row {
    pub(crate) name: &'static str,
    /// How many times faster than `mlir-opt` we mean to be.
    pub(crate) target: f64,
    /// How many of its main thing the input has, or [`FIXED`].
    pub(crate) size: usize,
    /// Writes an input of a size. `None` means that it cannot be had here.
    pub(crate) prepare: fn(&Workshop, usize) -> Prepared,
}

type Prepared = io::Result<Option<Job>>;
type Generator = fn(&mut dyn Write, usize) -> io::Result<()>;

/// The size of an input that comes in only one.
pub(crate) const FIXED: usize = 0;

const GENERIC: &[&str] = &["--allow-unregistered-dialect", "--mlir-print-op-generic"];
const CUSTOM: &[&str] = &["--allow-unregistered-dialect"];
const LOCATIONS: &[&str] = &["--allow-unregistered-dialect", "--mlir-print-debuginfo"];
const NAMES: &[&str] = &["--mlir-use-nameloc-as-prefix"];
const ELIDING: &[&str] =
    &["--allow-unregistered-dialect", "--mlir-elide-elementsattrs-if-larger=8"];
const CANONICALIZE: &[&str] = &["--allow-unregistered-dialect", "--canonicalize"];
const MIDDLE: &str = "--pass-pipeline=builtin.module(inline,func.func(sccp,canonicalize,\
                      loop-invariant-code-motion,cse,convert-scf-to-cf),symbol-dce)";
// The flag of a pass, and its title in the timings of both tools.
const INLINE: [&str; 2] = ["--inline", "Inliner"];
const CANONICAL: [&str; 2] = ["--canonicalize", "Canonicalizer"];
const SCCP: [&str; 2] = ["--sccp", "SCCP"];
const LICM: [&str; 2] = ["--loop-invariant-code-motion", "LoopInvariantCodeMotion"];
const DCE: [&str; 2] = ["--symbol-dce", "SymbolDCE"];
const STRIP: [&str; 2] = ["--strip-debuginfo", "StripDebugInfo"];
const MARKER: &[u8] = b"// -----\n";

const fn row(
    name: &'static str,
    target: f64,
    size: usize,
    prepare: fn(&Workshop, usize) -> Prepared,
) -> Row {
    Row { name, target, size, prepare }
}

pub(crate) const ROWS: &[Row] = &[
    row("generic_10000_functions", 4.0, 10_000, generic_kernels),
    row("generic_3_functions", 10.0, FIXED, |w, _| generic_kernels(w, 3)),
    row("custom_10000_functions", 4.0, 10_000, |w, n| print(w, &[], kernels::write, n)),
    row("locations_of_functions", 2.0, 4_000, |w, n| print(w, LOCATIONS, kernels::write, n)),
    row("names_from_locations", 2.0, 4_000, |w, n| print(w, NAMES, kernels::write, n)),
    row("dense_elided", 2.0, 16, |w, n| print(w, ELIDING, inputs::hex_constants, n)),
    row("round_trip", 2.0, 2_000, |w, n| print(w, &["--verify-roundtrip"], kernels::write, n)),
    row("dense_decimal", 2.0, 16, |w, n| print(w, GENERIC, inputs::decimal_constants, n)),
    row("dense_hex", 2.0, 16, |w, n| print(w, GENERIC, inputs::hex_constants, n)),
    row("dense_strings", 2.0, 1_000_000, |w, n| print(w, CUSTOM, shapes::dense_strings, n)),
    row("long_binary_string", 2.0, 10_000_000, |w, n| print(w, CUSTOM, shapes::binary_string, n)),
    row("long_opaque_attribute", 2.0, 1_000_000, |w, n| {
        print(w, CUSTOM, shapes::opaque_attribute, n)
    }),
    row("corpus", 2.0, FIXED, |w, _| corpus(w)),
    row("one_huge_function", 2.0, 400_000, |w, n| print(w, GENERIC, inputs::huge_function, n)),
    row("huge_local_function", 2.0, 400_000, |w, n| {
        print(w, GENERIC, inputs::huge_local_function, n)
    }),
    row("many_blocks", 2.0, 200_000, |w, n| print(w, GENERIC, inputs::many_blocks, n)),
    row("many_calls", 2.0, 200_000, |w, n| print(w, GENERIC, inputs::many_calls, n)),
    row("many_types_and_maps", 2.0, 200_000, |w, n| {
        print(w, GENERIC, inputs::many_types_and_maps, n)
    }),
    row("many_results", 2.0, 500_000, |w, n| print(w, CUSTOM, shapes::many_results, n)),
    row("many_location_aliases", 2.0, 30_000, |w, n| {
        print(w, LOCATIONS, shapes::location_aliases, n)
    }),
    row("many_distinct", 2.0, 100_000, |w, n| print(w, CUSTOM, shapes::distinct_attributes, n)),
    row("deep_regions", 2.0, 200, |w, n| print(w, GENERIC, inputs::deep_regions, n)),
    row("tiny_files", 2.0, 3_000, tiny_files),
    row("passes_10000_functions", 4.0, 10_000, |w, n| {
        passes(w, "cse,convert-scf-to-cf", kernels::write, n)
    }),
    row("long_pipeline", 2.0, 4_000, |w, n| passes(w, &["cse"; 20].join(","), kernels::write, n)),
    row("cse_one_huge_function", 2.0, 400_000, |w, n| passes(w, "cse", inputs::huge_function, n)),
    row("cse_many_blocks", 2.0, 200_000, |w, n| passes(w, "cse", inputs::many_blocks, n)),
    row("cse_irreducible", 2.0, 50_000, |w, n| passes(w, "cse", shapes::irreducible, n)),
    row("cse_tiny_functions", 2.0, 50_000, |w, n| passes(w, "cse", shapes::tiny_functions, n)),
    row("canonicalize_deep_loops", 2.0, 200, |w, n| {
        passes(w, "canonicalize", shapes::deep_loops, n)
    }),
    row("canonicalize_tensors", 2.0, 1_000, |w, n| {
        passes(w, "canonicalize", shapes::tensor_arithmetic, n)
    }),
    row("canonicalize_backwards", 2.0, 100_000, |w, n| {
        print(w, CANONICALIZE, shapes::backward_chain, n)
    }),
    row("middle_kernels", 4.0, 10_000, |w, n| print(w, &[MIDDLE], kernels::write, n)),
    row("middle_calls", 4.0, 30_000, |w, n| print(w, &[MIDDLE], calls::many_callers, n)),
    row("middle_chain", 2.0, 5_000, |w, n| print(w, &[MIDDLE], calls::chain, n)),
    row("own_canonicalize_kernels", 2.0, 10_000, |w, n| own(w, CANONICAL, kernels::write, n)),
    row("own_canonicalize_calls", 2.0, 30_000, |w, n| own(w, CANONICAL, calls::many_callers, n)),
    row("own_canonicalize_huge", 2.0, 20_000, |w, n| own(w, CANONICAL, calls::one_caller, n)),
    row("own_canonicalize_deep", 2.0, 40, |w, n| own(w, CANONICAL, calls::deep_callers, n)),
    row("own_inline_kernels", 2.0, 10_000, |w, n| own(w, INLINE, kernels::write, n)),
    row("own_inline_calls", 2.0, 30_000, |w, n| own(w, INLINE, calls::many_callers, n)),
    row("own_inline_huge", 2.0, 20_000, |w, n| own(w, INLINE, calls::one_caller, n)),
    row("own_inline_deep", 2.0, 40, |w, n| own(w, INLINE, calls::deep_callers, n)),
    row("own_sccp_kernels", 2.0, 10_000, |w, n| own(w, SCCP, kernels::write, n)),
    row("own_sccp_calls", 2.0, 30_000, |w, n| own(w, SCCP, calls::many_callers, n)),
    row("own_sccp_huge", 2.0, 20_000, |w, n| own(w, SCCP, calls::one_caller, n)),
    row("own_sccp_deep", 2.0, 40, |w, n| own(w, SCCP, calls::deep_callers, n)),
    row("own_licm_kernels", 2.0, 10_000, |w, n| own(w, LICM, kernels::write, n)),
    row("own_licm_calls", 2.0, 30_000, |w, n| own(w, LICM, calls::many_callers, n)),
    row("own_licm_huge", 2.0, 20_000, |w, n| own(w, LICM, calls::one_caller, n)),
    row("own_licm_deep", 2.0, 40, |w, n| own(w, LICM, calls::deep_callers, n)),
    row("own_symbol_dce_kernels", 2.0, 10_000, |w, n| own(w, DCE, kernels::write, n)),
    row("own_symbol_dce_calls", 2.0, 30_000, |w, n| own(w, DCE, calls::many_callers, n)),
    row("own_symbol_dce_huge", 2.0, 20_000, |w, n| own(w, DCE, calls::one_caller, n)),
    row("own_symbol_dce_deep", 2.0, 40, |w, n| own(w, DCE, calls::deep_callers, n)),
    row("own_strip_kernels", 2.0, 10_000, |w, n| own(w, STRIP, kernels::write, n)),
    row("own_strip_calls", 2.0, 30_000, |w, n| own(w, STRIP, calls::many_callers, n)),
    row("own_strip_huge", 2.0, 20_000, |w, n| own(w, STRIP, calls::one_caller, n)),
    row("own_strip_deep", 2.0, 40, |w, n| own(w, STRIP, calls::deep_callers, n)),
    row("llvm_3_functions", 2.0, FIXED, |w, _| to_llvm(w, translation::functions, 3)),
    row("llvm_10000_functions", 2.0, 10_000, |w, n| to_llvm(w, translation::functions, n)),
    // MLIR takes most of a minute on this row, and on `llvm_many_calls`, at the sizes of the rows
    // above.
    row("llvm_one_huge_function", 2.0, 100_000, |w, n| to_llvm(w, inputs::huge_function, n)),
    row("llvm_many_blocks", 2.0, 200_000, |w, n| to_llvm(w, inputs::many_blocks, n)),
    row("llvm_many_calls", 2.0, 20_000, |w, n| to_llvm(w, inputs::many_calls, n)),
    row("irdl_200000_operations", 4.0, 200_000, |w, n| irdl_job(w, 0, irdl::operations, n)),
    row("irdl_in_2000_functions", 4.0, 200_000, |w, n| irdl_job(w, 0, irdl::in_functions, n)),
    row("irdl_10000_definitions", 2.0, 10_000, |w, n| irdl_job(w, n, irdl::operations, 4)),
    row("imported_small_linalg", 3.0, FIXED, |w, n| with_imported(w, tensors::one_layer, n)),
    // This one also aims at half of MLIR's memory.
    row("imported_20_mb", 4.0, 8_000, |w, n| with_imported(w, tensors::layers_and_tiles, n)),
];

impl Workshop {
    fn write(
        &self,
        name: &str,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<PathBuf> {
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
    Ok(Some(Job {
        ours: arguments.clone(),
        reference: arguments,
        reference_filter: Vec::new(),
        timed_pass: None,
    }))
}

fn print(workshop: &Workshop, flags: &[&str], contents: Generator, size: usize) -> Prepared {
    same_job(flags, workshop.write("input.mlir", |out| contents(out, size))?)
}

fn passes(workshop: &Workshop, passes: &str, contents: Generator, size: usize) -> Prepared {
    print(
        workshop,
        &[&format!("--pass-pipeline=builtin.module(func.func({passes}))")],
        contents,
        size,
    )
}

/// One pass alone. MLIR would count the verifier as part of it, so neither tool runs that.
fn own(
    workshop: &Workshop,
    [flag, title]: [&'static str; 2],
    contents: Generator,
    size: usize,
) -> Prepared {
    let job = print(workshop, &[flag, "--verify-each=false"], contents, size)?;
    Ok(job.map(|job| Job { timed_pass: Some(title), ..job }))
}

/// MLIR takes two tools for this. Bytecode is its fastest way from one to the other.
fn to_llvm(workshop: &Workshop, contents: Generator, size: usize) -> Prepared {
    let input = [workshop.write("input.mlir", |out| contents(out, size))?];
    let translate = std::env::var_os("MLIR_TRANSLATE").unwrap_or("mlir-translate-22".into());
    Ok(Some(Job {
        ours: arguments(&["--mlir-to-llvmir"], &input),
        reference: arguments(
            &["--convert-to-llvm", "--reconcile-unrealized-casts", "--emit-bytecode"],
            &input,
        ),
        timed_pass: None,
        reference_filter: vec![translate, "--mlir-to-llvmir".into()],
    }))
}

/// Our tool has all of MLIR's dialects on its path.
fn with_imported(workshop: &Workshop, contents: Generator, size: usize) -> Prepared {
    let Some(folder) = imported::folder() else { return Ok(None) };
    let mut job = print(workshop, &[], contents, size)?;
    if let Some(job) = &mut job {
        job.ours.extend(["--dialect-path".into(), folder.into()]);
    }
    Ok(job)
}

fn irdl_job(workshop: &Workshop, spare: usize, uses: Generator, size: usize) -> Prepared {
    let dialect = workshop.write("cmath.irdl", |out| irdl::dialect(out, spare))?;
    print(workshop, &[&format!("--irdl-file={}", dialect.display())], uses, size)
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
    Ok(Some(Job {
        ours: arguments(&flags, files),
        reference: arguments(&flags, &[joined]),
        reference_filter: Vec::new(),
        timed_pass: None,
    }))
}

fn corpus(workshop: &Workshop) -> Prepared {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus/generic");
    let Ok(entries) = fs::read_dir(folder) else { return Ok(None) };
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    many_files(workshop, &files)
}

fn tiny_files(workshop: &Workshop, count: usize) -> Prepared {
    let write = |n| workshop.write(&format!("tiny{n}.mlir"), |out| inputs::tiny_function(out, n));
    many_files(workshop, &(0..count).map(write).collect::<io::Result<Vec<_>>>()?)
}
