//! The same verdicts and bytes as `mlir-opt-22`, and the output of LLVM's `tblgen-to-irdl`.

use std::collections::BTreeSet;
use std::process::Output;

use crate::command_line::{DEFINITIONS, OURS, USES, errors, run, write};
use crate::random::sample;

const THEIRS: &str = "mlir-opt-22";

/// The `file:line` of each error. Within a line, MLIR blames the name of a type and we its start.
fn places(output: &Output) -> BTreeSet<String> {
    let errors = errors(output);
    // With `--split-input-file`, mlir-opt remarks on `expected-error` comments even when not asked
    // to.
    let lines = errors.lines().filter(|line| !line.ends_with("was not produced"));
    lines
        .filter_map(|line| Some(line.split_once(": error: ")?.0.rsplit_once(':')?.0.to_owned()))
        .collect()
}

/// Requires the same output and errors at the same places, and says how many errors.
#[track_caller]
fn compare(arguments: &[&str]) -> usize {
    let [ours, theirs] = [OURS, THEIRS].map(|tool| run(tool, arguments));
    assert_eq!(places(&ours), places(&theirs));
    assert_eq!(String::from_utf8_lossy(&ours.stdout), String::from_utf8_lossy(&theirs.stdout));
    assert_eq!(ours.status.code(), theirs.status.code());
    places(&ours).len()
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn the_files_give_the_same_bytes_and_errors() {
    for arguments in [USES, DEFINITIONS, &["shapes.irdl"]] {
        assert_eq!(compare(&[arguments, &["--verify-diagnostics"]].concat()), 0);
        compare(arguments);
        compare(&[arguments, &["--mlir-print-op-generic"]].concat());
    }
}

#[test]
#[ignore = "needs mlir-opt-22"]
fn random_constraints_give_the_same_verdicts_but_for_valid_uses_that_mlir_refuses() {
    let (mut all, mut wrongly_refused) = (0, 0);
    for seed in 0..20 {
        let sample = sample(seed, 15);
        let dialect = write("random.irdl", &sample.dialect);
        let file = |uses: &[(String, bool)]| {
            write(
                "random.mlir",
                uses.iter().map(|(text, _)| &**text).collect::<Vec<_>>().join("// -----\n"),
            )
        };
        let (mut uses, path) = (sample.uses.clone(), file(&sample.uses));
        let refused = places(&run(THEIRS, &["--irdl-file", &dialect, "--split-input-file", &path]));
        let mut is_refused =
            (1..).step_by(2).map(|line| refused.contains(&format!("{path}:{line}")));
        uses.retain(|&(_, is_valid)| !(is_refused.next().unwrap() && is_valid));
        (all, wrongly_refused) =
            (all + sample.uses.len(), wrongly_refused + sample.uses.len() - uses.len());

        let invalid = compare(&["--irdl-file", &dialect, "--split-input-file", &file(&uses)]);
        assert_eq!(invalid, uses.iter().filter(|(_, is_valid)| !is_valid).count());
        assert_eq!(compare(&[&dialect]), 0);

        for refused in sample.refused.iter().take(5) {
            let output =
                run(THEIRS, &["--irdl-file", &write("refused.irdl", refused), "/dev/null"]);
            assert!(
                errors(&output).contains("any_of constraints are not in the correct form"),
                "{refused}"
            );
        }
    }
    println!("MLIR refuses {wrongly_refused} valid uses among {all}");
    assert!(wrongly_refused < all / 20);
}

#[test]
#[ignore = "needs MLIR 22's tools and headers"]
fn real_dialects_load_from_tablegen() {
    let prefix = String::from_utf8(run("llvm-config-22", &["--prefix"]).stdout).unwrap();
    let (tool, include) =
        (format!("{}/bin/tblgen-to-irdl", prefix.trim()), format!("{}/include", prefix.trim()));
    let mut arguments =
        vec!["--irdl-skip-predicates".to_owned(), "--allow-unregistered-dialect".to_owned()];
    for (dialect, name) in [("math", "Math"), ("index", "Index"), ("complex", "Complex")] {
        let source = format!("{include}/mlir/Dialect/{name}/IR/{name}Ops.td");
        let output =
            run(&tool, &["--gen-dialect-irdl-defs", "--dialect", dialect, "-I", &include, &source]);
        assert!(output.status.success(), "{}", errors(&output));
        arguments.push(format!("--irdl-file={}", write(dialect, output.stdout)));
    }
    let check = |operations: &str| {
        let input = write(
            "real.mlir",
            format!("%x, %i, %z = \"x.values\"() : () -> (f32, index, complex<f32>)\n{operations}"),
        );
        errors(&run(
            OURS,
            &arguments.iter().chain([&input]).map(String::as_str).collect::<Vec<_>>(),
        ))
    };
    let valid = r#"
        %0 = "math.sqrt"(%x) {fastmath = #arith.fastmath<fast>} : (f32) -> f32
        %1 = "index.add"(%i, %i) : (index, index) -> index
        %2 = "index.bool.constant"() {value = true} : () -> i1
        %3 = "complex.abs"(%z) {fastmath = #arith.fastmath<none>} : (complex<f32>) -> f32"#;
    assert_eq!(check(valid), "");
    assert!(
        check(r#""index.add"(%i, %x) : (index, f32) -> index"#)
            .contains("expected 'index' but got 'f32'")
    );
    assert!(check(r#""math.sqrt"(%x) {fastmath = 1} : (f32) -> f32"#).contains("'arith.fastmath'"));
}
