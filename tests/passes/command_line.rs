//! The flags of `dialect-opt` that concern passes.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::assert_has;

const INPUT: &str = "func.func @f() -> i8 { %a = arith.constant 1 : i8\n %b = arith.addi %a, %a : i8\n return %b : i8 }\n";

/// Whether it succeeded, its output and its errors.
fn run(arguments: &[&str], input: &str) -> (bool, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dialect-opt"));
    let command =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // It reads nothing if it refuses the flags.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    (
        output.status.success(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn pass_flags_run_in_the_order_given_and_equal_their_pipeline() {
    let flags = [
        "--print-op-stats=json",
        "-canonicalize",
        "--print-op-stats",
        "--cse",
        "--dump-pass-pipeline",
    ];
    let pipeline = "builtin.module(print-op-stats{json=true},\
        canonicalize{top-down=true region-simplify=normal max-iterations=10 max-num-rewrites=-1 \
        test-convergence=false disable-patterns= enable-patterns=},print-op-stats{json=false},cse)";
    let (succeeded, output, errors) = run(&flags, INPUT);
    assert!(succeeded && errors.starts_with(pipeline), "{errors}");
    assert_has(&output, &["arith.constant 2"]);
    assert_has(&errors, &["\"arith.addi\" : 1", "Operations encountered"]);
    assert_eq!(
        run(&["--pass-pipeline", pipeline, "--dump-pass-pipeline"], INPUT),
        (true, output, errors)
    );
}

#[test]
fn bad_flags_fail_before_anything_is_printed() {
    for (flags, message) in [
        (&["--pass-pipeline=builtin.module(cze)"][..], "builtin.module(cze)\n               ^"),
        (&["--pass-pipeline=any()", "--cse"], "can't be used with individual pass options"),
        (&["--cse=x=1"], "no such option x"),
        (&["--cse", "--mlir-print-ir-after=cze"], "did you mean 'cse'"),
        (&["--pass-pipeline=func.func(cse)"], "can't run 'func.func' pass manager"),
    ] {
        let (succeeded, output, errors) = run(flags, INPUT);
        assert!(!succeeded && output.is_empty());
        assert_has(errors, &[message]);
    }
}

#[test]
fn dumps_of_many_inputs_come_in_order_and_are_not_diagnostics() {
    let pieces: Vec<_> = (0..50).map(|index| INPUT.replace("@f", &format!("@f{index}"))).collect();
    let flags =
        ["--split-input-file", "--pass-pipeline=any(func.func(cse))", "--mlir-print-ir-after-all"];
    let with = |more: &[&str]| run(&[&flags, more].concat(), &pieces.join("// -----\n"));
    let serial = with(&["--mlir-disable-threading"]);
    assert!(
        serial.0
            && serial
                .2
                .starts_with("// -----// IR Dump After CSE (cse) //----- //\nfunc.func @f0(")
    );
    assert_eq!(with(&[]), serial);
    assert_eq!(with(&["--verify-diagnostics"]), serial);
}

#[test]
fn timing_lists_the_passes_and_help_lists_their_options() {
    assert_has(run(&["--cse", "--mlir-timing"], INPUT).2, &["%)  Passes\n", "%)    CSE\n"]);
    assert_has(run(&["--help"], "").1, &["--print-op-stats", "json=false"]);
}

#[test]
fn llvm_ir_is_printed_after_the_passes() {
    assert_eq!(
        run(&["--canonicalize", "--mlir-to-llvmir"], INPUT).1,
        "define i8 @f() {\nb0:\n  ret i8 2\n}\n"
    );
}

#[test]
fn every_bundled_pass_has_a_flag() {
    let passes = dialect_registry::PassRegistry::new();
    dialect_registry::transforms::register_all_passes(&passes).unwrap();
    for pass in passes.list() {
        assert!(run(&[&format!("--{}", pass.name)], INPUT).0, "{}", pass.name);
    }
}

#[test]
fn a_switch_has_64_bits_in_either_output() {
    let input =
        "func.func @f(%n: index) { scf.index_switch %n case 1 { scf.yield } default {}\n return }";
    assert_has(run(&["--convert-scf-to-cf"], input).1, &["cf.switch %0 : i64"]);
    assert_has(run(&["--convert-scf-to-cf", "--mlir-to-llvmir"], input).1, &["switch i64"]);
}
