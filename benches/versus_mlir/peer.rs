//! Building and running MLIR's side.

use std::path::Path;
use std::process::Command;

/// What `mlir_costs` prints, or why it could not run.
pub(crate) fn measure() -> Result<String, String> {
    let prefix = output(Command::new("llvm-config-22").arg("--prefix"))
        .map_err(|_| "MLIR 22 is not installed (no llvm-config-22)")?;
    let prefix = prefix.trim();
    if !Path::new(prefix).join("include/mlir").is_dir() {
        return Err(format!("MLIR 22 is not installed (no headers under {prefix})"));
    }
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peer/mlir_costs.cpp");
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mlir_costs");
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    if modified(&program) < modified(&source) {
        let mut compile = Command::new("g++");
        compile.args(["-O2", "-DNDEBUG", "-std=c++17", &format!("-I{prefix}/include")]).arg(&source);
        compile.args([&format!("-L{prefix}/lib"), "-lMLIR", "-lLLVM", &format!("-Wl,-rpath,{prefix}/lib"), "-o"]);
        output(compile.arg(&program))?;
    }
    output(&mut Command::new(program))
}

fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("could not run {:?}: {error}", command.get_program()))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("{:?} failed: {}", command.get_program(), String::from_utf8_lossy(&output.stderr))),
    }
}
