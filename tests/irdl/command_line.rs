//! `dialect-opt --irdl-file`.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::assert_mentions;

pub(crate) const OURS: &str = env!("CARGO_BIN_EXE_dialect-opt");
pub(crate) const USES: &[&str] =
    &["--irdl-file=shapes.irdl", "--allow-unregistered-dialect", "--split-input-file", "uses.mlir"];
pub(crate) const DEFINITIONS: &[&str] = &["--split-input-file", "definitions.mlir"];

/// Runs a tool in the folder of the test files.
pub(crate) fn run(tool: &str, arguments: &[&str]) -> Output {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/irdl/files");
    Command::new(tool)
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap_or_else(|error| panic!("{tool}: {error}"))
}

/// Writes a scratch file, and gives its path.
pub(crate) fn write(name: &str, text: impl AsRef<[u8]>) -> String {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("irdl-{name}"));
    std::fs::write(&path, text).unwrap();
    path.to_str().unwrap().to_owned()
}

pub(crate) fn errors(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn the_files_get_the_errors_that_they_expect() {
    for arguments in [USES, DEFINITIONS] {
        let output = run(OURS, &[arguments, &["--verify-diagnostics"]].concat());
        assert!(output.status.success(), "{}", errors(&output));
    }
}

#[test]
fn irdl_survives_the_generic_form() {
    let generic =
        write("generic.mlir", run(OURS, &["--mlir-print-op-generic", "shapes.irdl"]).stdout);
    let custom = run(OURS, &["shapes.irdl"]);
    assert!(custom.status.success(), "{}", errors(&custom));
    assert_eq!(run(OURS, &[&generic]).stdout, custom.stdout);
    // Both forms at once, so they are the same definition.
    assert!(
        run(OURS, &[USES, &["--verify-diagnostics", "--irdl-file", &generic]].concat())
            .status
            .success()
    );
}

#[test]
fn files_may_name_each_other() {
    let first = write(
        "first.irdl",
        r#"irdl.dialect @a { irdl.type @t irdl.type @u { %0 = irdl.base "!b.t" } }"#,
    );
    let second = "\u{feff}irdl.dialect @b {\r\n\tirdl.type @t { %0 = irdl.is !a.t irdl.parameters(p: %0) }\r\n}\r\n";
    let (second, input) = (
        write("second.irdl", second),
        write("both.mlir", "module attributes {x.y = !b.t<!a.t>} {}"),
    );
    let output = run(OURS, &["--irdl-file", &first, "--irdl-file", &second, &input]);
    assert_mentions(String::from_utf8_lossy(&output.stdout), &["!b.t<!a.t>"]);

    let alone = run(OURS, &["--irdl-file", &first, &input]);
    assert!(!alone.status.success() && alone.stdout.is_empty());
    assert_mentions(
        errors(&alone),
        &["first.irdl:1:52: error: no registered type with name !b.t", "irdl.dialect @a"],
    );
}

#[test]
fn a_missing_file_and_cpp_are_errors() {
    assert_mentions(
        errors(&run(OURS, &["--irdl-file=absent.irdl", "uses.mlir"])),
        &["cannot open", "absent.irdl"],
    );
    let cpp = write("cpp.irdl", r#"irdl.dialect @a { irdl.type @t { %0 = irdl.c_pred "true" } }"#);
    assert_mentions(
        errors(&run(OURS, &["--irdl-file", &cpp, "--show-dialects"])),
        &["--irdl-skip-predicates"],
    );
    let skipped = run(OURS, &["--irdl-file", &cpp, "--irdl-skip-predicates", "--show-dialects"]);
    assert_mentions(String::from_utf8_lossy(&skipped.stdout), &["Dialects: a,"]);
}
