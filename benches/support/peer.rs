//! Building and running MLIR's side, and printing a row beside it.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

/// Values by the name of a row and its number, which counts threads or operations.
pub(crate) type Figures = HashMap<(String, usize), f64>;

/// The last column of each line that starts with a name and a number.
pub(crate) fn figures(text: &str) -> Figures {
    let figure = |line: &str| {
        let mut columns = line.split_whitespace();
        Some((
            (columns.next()?.to_owned(), columns.next()?.parse().ok()?),
            columns.last()?.parse().ok()?,
        ))
    };
    text.lines().filter_map(figure).collect()
}

/// What programs in `benches/peer` measured. Nothing, if MLIR is not installed.
pub(crate) struct Peer {
    figures: Figures,
    filters: Vec<String>,
}

impl Peer {
    /// Runs `programs`, and prints the head of a table whose second column is `counted`.
    pub(crate) fn run(programs: &[&str], counted: &str) -> Self {
        let text: Result<String, _> = programs.iter().map(|program| measure(program)).collect();
        let text = text.inspect_err(|reason| println!("# timing our side only: {reason}"));
        println!("{:<24} {counted:>7} {:>12} {:>12} {:>8}", "row", "ours_ns", "mlir_ns", "ratio");
        let filters =
            std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
        Peer { figures: figures(&text.unwrap_or_default()), filters }
    }

    /// Arguments that are not flags choose the rows whose names contain them.
    pub(crate) fn is_chosen(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    pub(crate) fn figure(&self, row: &str, number: usize) -> Option<f64> {
        self.figures.get(&(row.to_owned(), number)).copied()
    }

    /// Prints our time beside that of `mlir_row`, and gives the ratio.
    pub(crate) fn compare(
        &self,
        name: &str,
        mlir_row: &str,
        number: usize,
        ours: f64,
    ) -> Option<f64> {
        let mlir = self.figure(mlir_row, number);
        let [time, ratio] = [mlir, mlir.map(|mlir| mlir / ours)]
            .map(|it| it.map_or("-".into(), |it| format!("{it:.2}")));
        println!("{name:<24} {number:>7} {ours:>12.2} {time:>12} {ratio:>8}");
        mlir.map(|mlir| mlir / ours)
    }
}

/// What `name` prints, or why it could not run.
fn measure(name: &str) -> Result<String, String> {
    let prefix = output(Command::new("llvm-config-22").arg("--prefix"))
        .map_err(|_| "MLIR 22 is not installed (no llvm-config-22)")?;
    let prefix = prefix.trim();
    if !Path::new(prefix).join("include/mlir").is_dir() {
        return Err(format!("MLIR 22 is not installed (no headers under {prefix})"));
    }
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/peer/{name}.cpp"));
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    if modified(&program) < modified(&source) {
        let mut compile = Command::new("g++");
        compile
            .args(["-O2", "-DNDEBUG", "-std=c++17", &format!("-I{prefix}/include")])
            .arg(&source);
        compile.args([
            &format!("-L{prefix}/lib"),
            "-lMLIR",
            "-lLLVM",
            &format!("-Wl,-rpath,{prefix}/lib"),
            "-o",
        ]);
        output(compile.arg(&program))?;
    }
    output(&mut Command::new(program))
}

fn output(command: &mut Command) -> Result<String, String> {
    let output = command
        .output()
        .map_err(|error| format!("could not run {:?}: {error}", command.get_program()))?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!(
            "{:?} failed: {}",
            command.get_program(),
            String::from_utf8_lossy(&output.stderr)
        )),
    }
}
