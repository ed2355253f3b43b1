//! Loading at any time, and what a plugin's callbacks can do with IR that Rust owns.

use std::sync::Barrier;

use dialect_registry::pass_fn;

use super::*;

const SUM: &str = r#"
func.func @f(%x: i8) -> i8 {
  %zero = "toy.constant"() {value = 0 : i8} : () -> i8
  %a = "toy.constant"() {value = 20 : i8} : () -> i8
  %b = "toy.add"(%a, %a) : (i8, i8) -> i8
  %c = "toy.add"(%zero, %x) : (i8, i8) -> i8
  %d = arith.divsi %c, %b : i8
  return %d : i8
}"#;

const FOLDED: &str = r#"module {
  func.func @f(%arg0: i8) -> i8 attributes {toy.cost = 20 : i64} {
    %0 = "toy.constant"() {value = 40 : i8} : () -> i8
    %1 = arith.divsi %arg0, %0 : i8
    return %1 : i8
  }
}
"#;

const PIPELINE: &str = "builtin.module(func.func(canonicalize,toy-cost))";

#[test]
fn a_plugin_is_usable_at_once_and_only_where_it_was_appended() {
    let (host, other) = (Host::new(), Host::new());
    host.context.load_all().unwrap();
    host.load(&toy("usable")).unwrap();
    assert_eq!(host.run(PIPELINE, SUM).unwrap(), FOLDED);
    assert_fails(other.run("builtin.module()", SUM), &["toy"]);
    let wrong = r#""toy.constant"() {value = 1 : i4} : () -> i8"#;
    assert_fails(
        host.run("builtin.module()", wrong),
        &["-:1:1: error: the value of a constant must have the type"],
    );
}

#[test]
fn loading_again_from_any_file_and_thread_changes_nothing() {
    let (host, files, start) = (Host::new(), [toy("again_a"), toy("again_b")], Barrier::new(4));
    std::thread::scope(|scope| {
        for file in files.iter().cycle().take(4) {
            scope.spawn(|| {
                start.wait();
                host.load(file).unwrap();
                assert_eq!(host.run(PIPELINE, SUM).unwrap(), FOLDED);
            });
        }
    });
    let plugin = open(&files[1]).unwrap();
    assert_eq!(plugin.key(), "toy example 1");
    assert!(plugin.dialect_names().eq(["toy"]) && plugin.pass_names().eq(["toy-cost"]));
}

#[test]
fn a_plugin_loads_while_a_pipeline_runs_and_its_code_outlives_its_file() {
    let (host, file) =
        (Host::new(), probe("during", &["OPERATION=\"op\"", "WEIGHT=\"light\"", "REPORT_PASS"]));
    let meeting = std::sync::Arc::new(Barrier::new(2));
    let in_pass = meeting.clone();
    let mut manager = PassManager::new("builtin.module");
    let wait_for_plugin = pass_fn("wait", move |module, _| {
        in_pass.wait();
        in_pass.wait();
        Module::parse(module.context(), r#""probe.op"() : () -> ()"#).map(drop)
    });
    manager.add(wait_for_plugin).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| manager.run(&mut Module::new(&host.context).unwrap()).unwrap());
        meeting.wait();
        let loaded = host.load(&file);
        meeting.wait();
        loaded.unwrap();
    });
    std::fs::remove_file(file).unwrap();
    assert!(
        host.run("builtin.module(report)", r#""probe.op"() : () -> ()"#).unwrap().contains("light")
    );
}

#[test]
fn each_reason_for_refusing_a_file_has_its_own_error() {
    assert_fails(open(Path::new("libmissing.so")), &["'libmissing.so'", "No such file"]);
    assert_fails(open(Path::new("Cargo.toml")), &["'Cargo.toml'", "not a shared library"]);
    assert_fails(
        open(&probe("silent", &["NO_ENTRY"])),
        &["libsilent.so", "no entry point 'drGetPluginInfo'"],
    );
    assert_fails(
        open(&probe("old", &["VERSION=77"])),
        &["libold.so", "ABI version 77", "has version 1"],
    );
    assert_fails(open(&probe("new", &["NEWER_HOST"])), &["libnew.so", "newer than this host"]);
    assert_fails(open(&probe("quits", &["GIVE_UP"])), &["libquits.so", "returned failure"]);
    assert_fails(open(&probe("misnamed", &["OPERATION=\"\""])), &["libmisnamed.so", "name"]);
}

#[test]
fn a_pass_builds_and_destroys_ir_in_parallel() {
    let host = Host::new();
    host.load(&probe("builds", &["BUILD_PASS"])).unwrap();
    let output = host
        .run("builtin.module(builtin.module(build))", &"module { module @old {} }".repeat(50))
        .unwrap();
    let each = "  module {\n    module @parsed {\n    }\n    module {\n    }\n  }\n";
    assert_eq!(output, format!("module {{\n{}}}\n", each.repeat(50)));
}

#[test]
fn a_verifier_cannot_change_what_rust_has_only_shown_it() {
    let host = Host::new();
    host.load(&probe("meddles", &["OPERATION=\"op\"", "MEDDLE"])).unwrap();
    assert_fails(
        host.run("builtin.module()", r#""probe.op"() : () -> ()"#),
        &["must not change the IR"],
    );
}

#[cfg(feature = "cli")]
#[test]
fn the_tool_loads_a_plugin_and_takes_its_passes_as_flags() {
    let (plugin, input) = (toy("tool"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("sum.mlir"));
    std::fs::write(&input, SUM).unwrap();
    let tool = |arguments: &[&str]| {
        Command::new(env!("CARGO_BIN_EXE_dialect-opt")).arg(&input).args(arguments).output()
    };
    let (path, joined) =
        (plugin.to_str().unwrap(), format!("-load-pass-plugin={}", plugin.display()));
    for load in [&["--load-dialect-plugin", path][..], &[&joined, &joined]] {
        let output = tool(&[&["--canonicalize", "--toy-cost"], load].concat()).unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim_end(), FOLDED.trim_end());
    }
    let output = tool(&["--load-dialect-plugin=libmissing.so"]).unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("cannot load plugin")
    );
}
