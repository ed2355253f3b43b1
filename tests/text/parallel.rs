//! A large file is parsed in parallel, and nothing but the time shows it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use dialect_registry::parser::{OpParser, ParseOperation, ParsedOperation};
use dialect_registry::*;

use crate::lenient;

const FUNCTIONS: usize = 800;

/// Notes the threads that it runs on, and warns.
struct Witness(Arc<Mutex<HashSet<std::thread::ThreadId>>>);

impl ParseOperation for Witness {
    fn parse<'c>(
        &self,
        parser: &mut OpParser<'c, '_>,
        op: &mut ParsedOperation<'c>,
    ) -> Result<(), Diagnostic> {
        self.0.lock().unwrap().insert(std::thread::current().id());
        parser.context().emit(Diagnostic::warning("seen").at(op.location.position()));
        Ok(())
    }
}

/// Everything that parsing `text` shows, and how many threads took part.
fn outcome(text: &str, parallelism: Parallelism) -> (String, usize) {
    let (context, threads) = (lenient(), Arc::<Mutex<HashSet<_>>>::default());
    let seen = threads.clone();
    let witness = DialectDefinition::dynamic("w", move |dialect| {
        dialect.operation("w.see").attach::<dyn ParseOperation>(Witness(seen.clone()));
        Ok(())
    });
    context.load_definition(&witness).unwrap();
    context.set_parallelism(parallelism);
    let options = PrintOptions { debug_info: true, ..PrintOptions::default() };
    let shown = context.capture_diagnostics(|| {
        parse_module(&context, text).map(|module| module.root().to_text(&options))
    });
    let count = threads.lock().unwrap().len();
    (format!("{shown:?}"), count)
}

/// Half a megabyte of functions, with each of `inserts` ahead of the function of its number.
fn file(inserts: &[(usize, &str)]) -> String {
    let mut text = String::from("#m = affine_map<(i) -> (i)>\nmodule {\n");
    for number in 0..FUNCTIONS {
        text.extend(inserts.iter().filter(|insert| insert.0 == number).map(|insert| insert.1));
        text += &format!(
            "\n\"t.func\"() ({{\n^a(%x: i1 loc(#end)): // {:600}\nw.see\n}}) {{m = #m}} : () -> \
             ()\n",
            ""
        );
    }
    text + "}\n#end = loc(\"end\")\n"
}

fn three_threads() -> Parallelism {
    Parallelism::Pool(Arc::new(rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap()))
}

#[test]
fn a_large_module_is_shared_between_threads() {
    let (serial, parallel) =
        (outcome(&file(&[]), Parallelism::Off), outcome(&file(&[]), three_threads()));
    assert!(serial.0.starts_with("(Ok(") && parallel.0 == serial.0);
    assert!(serial.1 == 1 && parallel.1 > 1);
}

#[test]
fn whatever_ties_the_parts_of_a_file_together_reads_as_on_one_thread() {
    let (define, use_it) = (r#"%v = "t.v"() : () -> i1"#, r#""t.u"(%v) : (i1) -> ()"#);
    let distinct = r#""t.d"() {a = distinct[0]<>} : () -> ()"#;
    let resource = r#""t.r"() {a = dense_resource<r> : tensor<1xi8>} : () -> ()"#;
    let cases: &[&[(usize, &str)]] = &[
        &[(300, define), (700, use_it)],
        &[(300, use_it), (700, define)],
        &[(300, r#"%x = "t.v"() : () -> i1"#)],
        &[(700, use_it)],
        &[(0, distinct), (300, distinct), (700, distinct)],
        &[(0, resource), (700, resource)],
        &[(300, "oops"), (700, "worse")],
        &[(100, "module {"), (600, "}")],
        &[(300, "} #late = 1 module {"), (700, r#""t.a"() {a = #late} : () -> ()"#)],
        &[(100, r#""t.a"() {a = #t.text<"#), (600, ">} : () -> ()")],
        &[
            (0, r#""t.f"() ({"#),
            (300, r#""t.br"()[^b] : () -> () ^c:"#),
            (700, "^b:"),
            (799, "}) : () -> ()"),
        ],
    ];
    for inserts in cases {
        let text = file(inserts);
        assert!(
            outcome(&text, three_threads()).0 == outcome(&text, Parallelism::Off).0,
            "{inserts:?}"
        );
    }
}

#[test]
fn lines_are_counted_once_after_chunks_are_thrown_away() {
    let line =
        |number| format!("\"t.op\"() {{a = distinct[{number}]<>}} : () -> () // {:200}\n", "");
    let (context, text) = (lenient(), (0..60_000).map(line).collect::<String>());
    context.set_parallelism(three_threads());
    let module = parse_module(&context, &text).unwrap();
    assert!(
        module.root().children().map(|op| op.location().position().unwrap().line).eq(1..=60_000)
    );
}
