//! The format of an operation, that of a type, and then uses of both, with `// -----` between. If
//! the first piece starts with `{`, it is all the JSON of the file of the dialect `toy` instead:
//! of version 1 if it has one line, and else of version 2.
//!
//! The file gets a right checksum. Whatever it holds, loading, parsing and printing never panic.
//! A format's keyword may be a type, so what is printed need not read back.
//! `fuzz/seeds/tablegen` has seeds.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, process};

use dialect_registry::{Context, DialectRegistry, Parallelism, Source, parse_module, tablegen};
use serde_json::json;

/// These print by the formats even if no piece of the input can be read by them.
const USES: [&str; 3] = [
    r#"%x = "other.value"() : () -> i32
    %y = "toy.op"(%x) <{count = 1, operandSegmentSizes = array<i32: 1, 0, 0>}> ({}) : (i32) -> i32"#,
    r#"%x = "other.value"() : () -> i32
    %y:2 = "toy.op"(%x, %x, %x, %x) <{count = 2, flag, kind = 1 : i32, name = "a",
        sizes = array<i64: 3, 4>, operandSegmentSizes = array<i32: 1, 1, 2>}> ({
      "other.end"() : () -> ()
    }) {note} : (i32, i32, i32, i32) -> (i32, f32)"#,
    r#"%x = "other.value"() : () -> !toy.box<i32, 4, "a">"#,
];

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = env::temp_dir().join(format!("dialect-registry-fuzz-{}", process::id()));
    fs::create_dir_all(&folder).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut pieces = text.split("// -----");
    let json = match pieces.next().unwrap_or_default().trim() {
        json if json.starts_with('{') => json.to_owned(),
        format => dialect(format, pieces.next().unwrap_or_default()),
    };
    let version = if json.contains('\n') { 2 } else { 1 };
    let checksum = crc32fast::hash(json.lines().map(str::trim_ascii).collect::<String>().as_bytes());
    let file = format!(
        "dialect-registry imported dialect, version {version}, crc32 {checksum:08x}\n{json}"
    );
    fs::write(FOLDER.join("toy.dialect"), file).unwrap();

    let registry = DialectRegistry::new();
    tablegen::register_folder(&registry, &*FOLDER).unwrap();
    let context = Context::with_registry(&registry).unwrap();
    context.set_parallelism(Parallelism::Off);
    context.attach_diagnostic_handler(|_| true);
    context.allow_unregistered_dialects(true);
    if let Err(error) = context.load_by_name("toy") {
        // Such a fault would be in this file, and would keep every input from the formats.
        let is_ours = !text.trim_start().starts_with('{');
        return assert!(!(is_ours && error.to_string().starts_with("cannot read")), "{error}");
    }
    for piece in USES.into_iter().chain(pieces) {
        if let Some(printed) = reprint(&context, piece.as_bytes()) {
            reprint(&context, &printed);
        }
    }
});

fn reprint(context: &Context, text: &[u8]) -> Option<Vec<u8>> {
    let (module, mut printed) = (parse_module(context, Source::new("use", text)).ok()?, Vec::new());
    module.root().write_to(&mut printed, &Default::default()).unwrap();
    Some(printed)
}

/// A dialect whose operation and type have parts of many kinds, and the given formats.
fn dialect(operation_format: &str, type_format: &str) -> String {
    let constraint = |class, spelling| json!({"summary": "anything", "predicate": "Unknown", "class": class, "spelling": spelling});
    let cases = json!({"width": 32, "cases": [["low", 0], ["high", 1]], "flags": null});
    let body = json!({"Region": {"may_be_empty": true, "may_branch": true}});
    json!({
        "namespace": "toy",
        "constraints": [
            constraint("", json!("Type")),
            constraint("I64Attr", json!({"Number": "i64"})),
            constraint("UnitAttr", json!("Whole")),
            constraint("KindAttr", json!({"Case": cases})),
            constraint("StrAttr", json!("String")),
            constraint("DenseI64ArrayAttr", json!({"DenseArray": "i64"})),
        ],
        "operations": [{
            "name": "toy.op",
            "class": "Op",
            "parts": [
                {"name": "one", "role": {"Operand": 0}},
                {"name": "maybe", "role": {"Operand": 0}, "arity": "Optional"},
                {"name": "many", "role": {"Operand": 0}, "arity": "Variadic"},
                {"name": "count", "role": {"Attribute": 1}},
                {"name": "flag", "role": {"Attribute": 2}, "arity": "Optional"},
                {"name": "kind", "role": {"Attribute": 3}, "arity": "Optional",
                    "default": {"text": "0 : i32", "is_stored": true}},
                {"name": "name", "role": {"Attribute": 4}, "arity": "Optional"},
                {"name": "sizes", "role": {"Attribute": 5}, "arity": "Optional"},
                {"name": "first", "role": {"Result": 0}},
                {"name": "rest", "role": {"Result": 0}, "arity": "Variadic"},
                {"name": "body", "role": body},
                {"name": "next", "role": "Successor", "arity": "Variadic"},
            ],
            "traits": ["OperandSegments"],
            "rules": [{"tie": "Equal", "parts": [0, 8], "summary": "one is like first"}],
            "format": operation_format,
        }],
        "types": [{
            "name": "toy.box",
            "parameters": [
                {"name": "element", "spelling": "Type"},
                {"name": "size", "spelling": {"Number": "si64"}, "default": "0 : si64"},
                {"name": "tags", "spelling": "String", "arity": "Variadic", "default": "[]"},
            ],
            "format": type_format,
        }],
        "attributes": [],
    })
    .to_string()
}
