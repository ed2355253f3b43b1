//! `dialect-import`, with a script in place of TableGen that prints the records in its input file.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::compose::context_of;
use crate::files::{assert_has_the_old_dialect, kept_folder};
use crate::{assert_kept, assert_mentions, assert_refused};

fn def(name: &str) -> Value {
    json!({"def": name})
}

fn dag(arguments: &[(&str, &str)]) -> Value {
    let pairs = arguments.iter().map(|(record, name)| json!([def(record), name]));
    json!({"args": pairs.collect::<Vec<_>>()})
}

/// What `--dump-json` writes for the dialect `t` with one operation, which `fields` complete.
fn records(operation: &str, fields: Value) -> String {
    let mut all = json!({
        "!instanceof": {"Op": ["T_Op"], "AttrOrTypeDef": ["T_Box", "T_Odd"]},
        "T": {"name": "t", "cppNamespace": "::t"},
        "IsFloat": {"!superclasses": ["CPred"], "predExpr": "::llvm::isa<FloatType>($_self)"},
        "IsNice": {"!superclasses": ["CPred"], "predExpr": "::t::isNice($_self)"},
        "Float": {
            "!superclasses": ["TypeConstraint"], "summary": "float", "predicate": def("IsFloat"),
        },
        "Nice": {
            "!superclasses": ["TypeConstraint"], "summary": "nice", "predicate": def("IsNice"),
        },
        "Same": {"trait": "SameOperandsAndResultType", "cppNamespace": "::mlir::OpTrait"},
        "T_Box": {
            "!superclasses": ["TypeDef"], "dialect": def("T"), "mnemonic": "box",
            "parameters": {"args": [["::mlir::Type", "element"]]},
            "assemblyFormat": "`<` $element `>`",
        },
        "T_Odd": {
            "!superclasses": ["TypeDef"], "dialect": def("T"), "mnemonic": "odd",
            "hasCustomAssemblyFormat": 1,
        },
        "T_Op": fields,
    });
    all["T_Op"]["!superclasses"] = json!(["Op"]);
    all["T_Op"]["opDialect"] = def("T");
    all["T_Op"]["opName"] = json!(operation);
    for (name, record) in all.as_object_mut().unwrap() {
        record["!name"] = json!(name);
    }
    all.to_string()
}

fn unary(operation: &str, constraint: &str) -> String {
    let fields = json!({
        "arguments": dag(&[(constraint, "x")]),
        "results": dag(&[(constraint, "y")]),
        "traits": [def("Same")],
        "assemblyFormat": "$x attr-dict\n  `:` type($x)",
    });
    records(operation, fields)
}

struct Workshop(TempDir);

impl Workshop {
    fn new() -> Self {
        Workshop(TempDir::new().unwrap())
    }

    fn output(&self) -> PathBuf {
        self.0.path().join("out")
    }

    fn command(&self, inputs: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dialect-import"));
        command.current_dir(&self.0).args(["-o", "out"]);
        for (index, text) in inputs.iter().enumerate() {
            let name = format!("input{index}.td");
            fs::write(self.0.path().join(&name), text).unwrap();
            command.arg(name);
        }
        command
    }

    fn import(&self, inputs: &[&str]) -> Output {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tablegen/files/tblgen");
        self.command(inputs).args(["--tblgen", script]).output().unwrap()
    }

    fn contents(&self) -> Vec<Vec<u8>> {
        let entries = fs::read_dir(self.output()).unwrap();
        entries.map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect()
    }
}

#[track_caller]
fn report_of(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_fails(output: Output, parts: &[&str]) {
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(String::from_utf8_lossy(&output.stderr), parts);
}

#[test]
fn records_become_a_dialect_and_the_report_says_what_it_lacks() {
    let (workshop, in_cpp) =
        (Workshop::new(), records("cpp", json!({"hasCustomAssemblyFormat": 1})));
    assert_eq!(
        report_of(workshop.import(&[&unary("sin", "Float"), &unary("nice", "Nice"), &in_cpp])),
        "t: 3 operations, 1 types, 0 attributes\n  \
         in generic form only, for a parser in C++: t.cpp\n  \
         kept as text, for a parser in C++: !t.odd\n"
    );
    let context = context_of(&workshop.output());
    assert_kept(&context, &["%0 = t.sin %arg2 : f32", "%0 = t.nice %arg0 : i32"]);
    assert_refused(&context, "%0 = t.sin %arg0 : i32", &["operand #0 must be float"]);
}

#[test]
fn dialect_opt_uses_the_folder() {
    let workshop = Workshop::new();
    report_of(workshop.import(&[&unary("sin", "Float")]));
    let input = "func.func @f(%x: f32) { %y = \"t.sin\"(%x) : (f32) -> f32 return }";
    fs::write(workshop.0.path().join("in.mlir"), input).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dialect-opt"));
    command.current_dir(&workshop.0).args(["in.mlir", "--dialect-path=out"]);
    assert_mentions(report_of(command.output().unwrap()), &["%0 = t.sin %arg0 : f32"]);
    assert_fails(command.arg("--dialect-path=gone").output().unwrap(), &["'gone'"]);
}

#[test]
fn a_later_import_adds_and_replaces() {
    let (twice, once) = (Workshop::new(), Workshop::new());
    report_of(twice.import(&[&unary("sin", "Float"), &unary("cos", "Float")]));
    let later = [unary("abs", "Nice"), unary("cos", "Nice")];
    assert_mentions(report_of(twice.import(&[&later[0], &later[1]])), &["t: 3 operations"]);
    let context = context_of(&twice.output());
    assert_kept(&context, &["%0 = t.abs %arg0 : i32", "%0 = t.cos %arg0 : i32"]);
    assert_refused(&context, "%0 = t.sin %arg0 : i32", &["must be float"]);

    report_of(once.import(&[&later[1], &later[0], &unary("sin", "Float")]));
    assert_eq!(once.contents(), twice.contents());
}

#[test]
fn an_import_keeps_what_a_file_of_an_earlier_version_held() {
    let added = unary("sin", "Float").replace(r#""name":"t""#, r#""name":"old""#);
    let added = added.replace(r#""mnemonic":"box""#, r#""mnemonic":"bag""#);
    let [first, second] = [1, 2].map(|version| {
        let workshop = Workshop::new();
        fs::create_dir(workshop.output()).unwrap();
        let [from, to] = [kept_folder(version), workshop.output()].map(|it| it.join("old.dialect"));
        fs::copy(from, to).unwrap();
        report_of(workshop.import(&[&added]));
        assert_has_the_old_dialect(&workshop.output());
        workshop.contents()
    });
    assert_eq!(first, second);
}

#[test]
fn a_failure_of_tablegen_changes_no_file() {
    let (workshop, fault) = (Workshop::new(), "error: could not find include file 'Base.td'");
    let inputs = [&*unary("cos", "Float"), fault];
    assert_fails(workshop.import(&inputs), &["input1.td'", fault, "add its folder with -I"]);
    assert!(!workshop.output().exists());

    report_of(workshop.import(&[&unary("sin", "Float")]));
    let before = workshop.contents();
    assert_fails(workshop.import(&inputs), &[fault]);
    assert_fails(workshop.import(&["{"]), &["wrote no records"]);
    assert_fails(workshop.import(&["{}"]), &["found no operation, type or attribute"]);
    assert_eq!(workshop.contents(), before);
}

#[test]
fn a_damaged_file_is_not_added_to() {
    let workshop = Workshop::new();
    fs::create_dir(workshop.output()).unwrap();
    fs::write(workshop.output().join("t.dialect"), "mine").unwrap();
    assert_fails(workshop.import(&[&unary("sin", "Float")]), &["t.dialect'", "delete it"]);
    assert_eq!(workshop.contents(), [b"mine"]);
}

#[test]
fn a_missing_tablegen_comes_with_the_way_to_get_it() {
    let workshop = Workshop::new();
    let output = workshop.command(&["{}"]).env("PATH", workshop.0.path()).output().unwrap();
    assert_fails(output, &["llvm-tblgen is not on the path", "apt install", "--tblgen"]);
    let output = workshop.command(&["{}"]).args(["--tblgen", "./gone"]).output().unwrap();
    assert_fails(output, &["cannot run './gone'", "apt install"]);
}
