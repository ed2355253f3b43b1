//! `dialect-opt`, run as a process.

use std::fs;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use tempfile::TempDir;

struct Outcome {
    code: i32,
    out: String,
    err: String,
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn command(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dialect-opt"));
    command.current_dir(folder).args(arguments.split_whitespace());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run_in(folder: &TempDir, arguments: &str, input: &str) -> Outcome {
    let mut child = command(folder, arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        code: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

fn run(arguments: &str, input: &str) -> Outcome {
    run_in(&folder(&[]), arguments, input)
}

#[test]
fn flags_take_one_dash_or_two() {
    let input = r#""t.a"() : () -> ()"#;
    let expected = "\"builtin.module\"() ({\n  \"t.a\"() : () -> ()\n}) : () -> ()\n\n";
    assert_eq!(run("-allow-unregistered-dialect --mlir-print-op-generic", input).out, expected);
    assert_eq!(
        run("--allow-unregistered-dialect=true -mlir-print-op-generic - -o=-", input).out,
        expected
    );
    assert_eq!(run("-allow-unregistered-dialect=false", input).code, 1);
    assert!(run("-mlir-print-debuginfo", "\n module {}").out.contains(r#"loc("<stdin>":2:2)"#));
}

#[test]
fn the_flags_of_printing_reach_the_output_and_the_dumps() {
    let input = r#"func.func @f(%x: i1 loc("flag")) attributes {
        a = dense<[1, 2]> : tensor<2xi8>, b = dense_resource<data> : tensor<1xi8> } { return }
        {-# dialect_resources: {builtin: {data: "0x0100000007"}} #-}"#;
    let flags = "--mlir-elide-elementsattrs-if-larger 1 -mlir-elide-resource-strings-if-larger=9 \
        --mlir-use-nameloc-as-prefix -p=builtin.module(func.func(cse)) --mlir-pass-statistics \
        --mlir-print-ir-after-all --mlir-print-ir-module-scope";
    let Outcome { code, out, err } = run(flags, input);
    assert!(code == 0 && !out.contains("{-#"), "{out}{err}");
    assert!(out.contains("(%flag: i1) attributes {a = dense_resource<__elided__>"), "{out}");
    assert!(err.contains(&out) && err.contains("(S) 0 num-cse'd"), "{err}");
    assert_eq!(run("--mlir-elide-elementsattrs-if-larger=many", "").code, 1);
}

#[test]
fn a_round_trip_changes_nothing_and_is_timed() {
    let input = "func.func @f() { return loc(\"here\") }";
    let checked = run("--verify-roundtrip --mlir-timing", input);
    assert_eq!((checked.code, checked.out), (0, run("", input).out));
    assert!(checked.err.contains("Round trip"), "{}", checked.err);
}

#[test]
fn a_wrong_flag_or_file_fails_and_is_named() {
    let flag = run("-split-input-fil", "");
    assert!(flag.code == 1 && flag.err.contains("--split-input-file"), "{}", flag.err);
    let file = run("gone.mlir", "");
    assert!(
        file.code == 1 && file.err.contains("cannot open input file 'gone.mlir'"),
        "{}",
        file.err
    );
    let output = run("-o gone/out.mlir", "");
    assert!(
        output.code == 1 && output.err.contains("cannot write output file 'gone/out.mlir'"),
        "{}",
        output.err
    );
}

#[test]
fn reports_go_where_they_belong() {
    assert!(run("--show-dialects", "").out.starts_with("Available Dialects: "));
    assert_eq!(run("-help", "").code, 0);
    let timed = run("--mlir-timing", "module {}");
    assert_eq!(timed.out, "module {\n}\n\n");
    assert!(
        ["Parser", "Verifier", "Output", "Total"].iter().all(|phase| timed.err.contains(phase))
    );
}

#[test]
fn pieces_are_independent_and_keep_their_lines() {
    let outcome = run(
        "-split-input-file",
        "module @a {}\r\n// -----\r\nbad\n// -----\n// ----------\nmodule @a {}",
    );
    assert_eq!(outcome.out, "module @a {\n}\n\n// -----\n// -----\nmodule @a {\n}\n\n");
    assert!(
        outcome.code == 1 && outcome.err.starts_with("<stdin>:3:1: error: "),
        "{}",
        outcome.err
    );
}

#[test]
fn the_implicit_module_of_a_piece_is_located_where_the_piece_starts() {
    let printed = run("-split-input-file -mlir-print-debuginfo", "\n\n// -----\n").out;
    assert!(
        printed.contains(r#""<stdin>":0:0"#) && printed.contains(r#""<stdin>":3:9"#),
        "{printed}"
    );
}

#[test]
fn many_files_come_out_in_order_at_any_thread_count() {
    let text = |n| if n % 7 == 0 { format!("bad{n}") } else { format!("module @m{n} {{}}") };
    let files: Vec<_> = (0..600).map(|n| (format!("{n}.mlir"), text(n))).collect();
    let folder = folder(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    let names = files.iter().map(|(name, _)| &**name).collect::<Vec<_>>().join(" ");
    let (parallel, serial) = (
        run_in(&folder, &names, ""),
        run_in(&folder, &format!("-mlir-disable-threading {names}"), ""),
    );
    let printed = |n| if n % 7 == 0 { String::new() } else { format!("module @m{n} {{\n}}\n\n") };
    assert_eq!(parallel.out, (0..600).map(printed).collect::<Vec<_>>().join("// -----\n"));
    let blamed =
        parallel.err.lines().filter_map(|line| line.split_once(".mlir:1:1")?.0.parse::<i32>().ok());
    assert!(blamed.eq((0..600).step_by(7)));
    assert_eq!((parallel.code, parallel.out, parallel.err), (1, serial.out, serial.err));
}

#[test]
fn an_error_leaves_the_output_file_untouched() {
    let folder = folder(&[("out.mlir", "precious")]);
    for output in ["out.mlir", "new.mlir"] {
        assert_eq!(
            run_in(&folder, &format!("-split-input-file -o {output}"), "module {}\n// -----\nbad")
                .code,
            1
        );
    }
    assert_eq!(fs::read_to_string(folder.path().join("out.mlir")).unwrap(), "precious");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_file_rewritten_in_place_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = folder(&[("a.mlir", "module   {}")]);
    let (file, link) = (folder.path().join("a.mlir"), folder.path().join("link"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("a.mlir", &link).unwrap();
    assert_eq!(run_in(&folder, "a.mlir -o link", "").code, 0);
    assert_eq!(fs::read_to_string(&file).unwrap(), "module {\n}\n\n");
    assert!(link.is_symlink());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_name_for_standard_output_does_not_replace_the_file_behind_it() {
    let folder = folder(&[("a.mlir", "module {}"), ("log", "before\n")]);
    let log = folder.path().join("log");
    for name in ["/dev/stdout", "/dev/fd/1"] {
        let appending = fs::File::options().append(true).open(&log).unwrap();
        assert!(
            command(&folder, &format!("a.mlir -o {name}"))
                .stdout(appending)
                .status()
                .unwrap()
                .success()
        );
    }
    assert_eq!(fs::read_to_string(&log).unwrap(), "before\nmodule {\n}\n\nmodule {\n}\n\n");
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = folder(&[("big.mlir", &"module {}\n".repeat(30_000))]);
    let mut child = command(&folder, "big.mlir").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 6]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_pipe_that_the_output_flag_names_is_an_error() {
    let folder = folder(&[("big.mlir", &"module {}\n".repeat(30_000))]);
    let mut child = command(&folder, "big.mlir -o /dev/stdout").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 6]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8(output.stderr)
            .unwrap()
            .contains("cannot write output file '/dev/stdout'")
    );
}

#[test]
fn standard_input_is_not_shared_between_two_inputs() {
    let outcome = run("- -", "");
    assert!(outcome.code == 1 && outcome.err.contains("read only once"), "{}", outcome.err);
}

#[test]
fn expected_diagnostics_pass() {
    let input = "\
        bad // expected-error {{'bad' is unknown}}\n\
        // -----\n\
        // expected-note @below {{previously defined}}\n\
        %x = unrealized_conversion_cast to i1\r\n\
        %x = unrealized_conversion_cast to i1\n\
        // expected-error-re@-1 {{redefinition of {{[A-Z]+}} value}}\r\n\
        // -----\n\
        bad\n\
        // expected-error @above {{unknown}}";
    let outcome = run("-split-input-file -verify-diagnostics", input);
    assert_eq!((outcome.code, &*outcome.err), (0, ""));
}

#[test]
fn missing_and_unexpected_diagnostics_fail() {
    let outcome = run("-verify-diagnostics", "// expected-error {{unknown}}\nbad");
    assert_eq!(outcome.code, 1);
    assert!(
        outcome.err.contains("<stdin>:2:1: error: unexpected error: custom op"),
        "{}",
        outcome.err
    );
    assert!(
        outcome.err.contains("<stdin>:1:4: error: expected error \"unknown\" was not produced"),
        "{}",
        outcome.err
    );
    assert_eq!(run("-verify-diagnostics=only-expected", "bad").code, 0);
    assert!(
        run("-verify-diagnostics", "// expected-error-re {{a {{(}}}}")
            .err
            .contains("invalid regex")
    );
}

#[test]
fn a_killed_run_leaves_no_file_behind() {
    let folder = folder(&[("out.mlir", "precious")]);
    let mut child = command(&folder, "-o out.mlir").spawn().unwrap();
    // More than a pipe holds, so the tool has opened its output and begun to read.
    child.stdin.as_mut().unwrap().write_all(&vec![b' '; 4 << 20]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("out.mlir")).unwrap(), "precious");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let folder = folder(&[]);
    // A sparse file, too large for any memory.
    fs::File::create(folder.path().join("huge.mlir")).unwrap().set_len(1 << 40).unwrap();
    for arguments in ["huge.mlir", "-split-input-file huge.mlir"] {
        let outcome = run_in(&folder, arguments, "");
        assert!(
            outcome.code == 1 && outcome.err.contains("'huge.mlir': the input is larger than"),
            "{}",
            outcome.err
        );
    }
}

#[test]
fn the_pieces_of_a_file_divide_one_allowance() {
    let doubling: String = (0..16).map(|n| format!("#a{} = [#a{n}, #a{n}]\n", n + 1)).collect();
    let piece = format!("#a0 = 1\n{doubling}module attributes {{t.a = #a16}} {{}}\n");
    let folder = folder(&[
        ("one.mlir", &piece),
        ("many.mlir", &vec![piece.clone(); 200].join("// -----\n")),
    ]);
    let size = |name: &str| run_in(&folder, &format!("-split-input-file {name}"), "").out.len();
    assert!(size("one.mlir") > 300_000 && (10_000..300_000).contains(&size("many.mlir")));
}
