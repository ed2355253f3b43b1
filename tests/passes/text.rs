//! Pipelines as text, and the registry behind them.

use dialect_registry::pass::MAX_PIPELINE_DEPTH;
use dialect_registry::*;

use crate::support::*;

#[derive(Default)]
struct Tunable {
    label: String,
    sizes: Vec<i64>,
}

impl Pass for Tunable {
    fn name(&self) -> &str {
        "tune"
    }

    fn options(&mut self, options: &mut PassOptions<'_>) {
        options.add("label", "", &mut self.label).add("sizes", "", &mut self.sizes);
    }

    fn run<'c>(&self, module: &mut Module<'c>, _: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        let label = Attribute::string(module.context(), &self.label);
        Ok(module.set_attribute(module.root().id(), "my.label", label)?)
    }
}

fn passes() -> PassRegistry {
    let passes = bundled();
    passes.register(Tunable::default).unwrap();
    passes.register(|| pass_fn("local", |_, _| Ok(())).on("func.func")).unwrap();
    passes
        .register_pipeline("twice", "", |it| {
            it.add(transforms::Cse)?.add(transforms::Cse).map(drop)
        })
        .unwrap();
    passes
}

#[test]
fn pipelines_print_back_as_they_parse() {
    let passes = passes();
    for (text, printed) in [
        ("any()", "any()"),
        ("\u{FEFF} a.b (\r\n\tcse ,\r\n c.d( ) )\r\n", "a.b(cse,c.d())"),
        ("any(func.func(local),twice)", "any(func.func(local),cse,cse)"),
        (
            "any(print-op-stats, print-op-stats{json})",
            "any(print-op-stats{json=false},print-op-stats{json=true})",
        ),
        ("any(tune{sizes=1,-2 label=größe})", "any(tune{label=größe sizes=1,-2})"),
        ("any(tune{label= sizes={3,4}})", "any(tune{label= sizes=3,4})"),
        ("any(tune{label='a \"b\" }'})", r#"any(tune{label="a ""b"" }" sizes=})"#),
        ("any(tune{label=f(g{x=1 y=2})})", r#"any(tune{label="f(g{x=1 y=2})" sizes=})"#),
    ] {
        assert_eq!(Pipeline::parse(text, &passes).unwrap().to_string(), printed);
        assert_eq!(Pipeline::parse(printed, &passes).unwrap().to_string(), printed);
    }
}

#[test]
fn an_error_points_into_the_text() {
    let passes = passes();
    for (text, column, message) in [
        ("", 1, "wrapped with the anchor operation type"),
        ("cse", 1, "wrapped with the anchor operation type"),
        (
            "any(cse,canonicalise)",
            9,
            "does not refer to a registered pass or pass pipeline (did you mean 'canonicalize'?)",
        ),
        ("any(cse,)", 9, "'' does not refer"),
        ("any(cse))", 9, "extra closing ')'"),
        ("any(f(cse)", 4, "unbalanced parentheses"),
        ("any(f() cse)", 9, "expected ','"),
        ("any(),any()", 6, "the end of the pipeline"),
        ("any(tune{label=1)", 9, "missing closing '}'"),
        ("any(tune{label='x})", 16, "missing closing '"),
        ("any(tune{label=1 size=2})", 18, "no such option size (its options: label, sizes)"),
        ("any(tune{label, sizes})", 15, "separated by spaces"),
        ("any(tune{sizes=1,x})", 16, "bad value for option sizes: expected i64"),
        ("any(print-op-stats{json=2})", 25, "expected true or false"),
        ("any(twice{a=1})", 10, "takes no options"),
        ("builtin.module(cse,local)", 20, "did you intend to nest? Write func.func(local)"),
    ] {
        let error = Pipeline::parse(text, &passes).unwrap_err();
        assert_has(
            &error,
            &[&format!("<pipeline>:1:{column}: error: "), message, &format!("\n{text}\n")],
        );
    }
    assert_has(
        Pipeline::parse("any(cse)", &PassRegistry::new()).unwrap_err(),
        &["register_all_passes"],
    );
}

#[test]
fn nesting_is_limited() {
    let nested =
        |depth: usize| Pipeline::parse(&("any(".repeat(depth) + &")".repeat(depth)), &bundled());
    nested(MAX_PIPELINE_DEPTH).unwrap();
    for depth in [MAX_PIPELINE_DEPTH + 1, 1_000_000] {
        assert_has(nested(depth).unwrap_err(), &["<pipeline>:1:129", "limit of 32"]);
    }
}

#[test]
fn text_that_fails_adds_nothing() {
    let mut pipeline = Pipeline::new("any");
    pipeline
        .add_text("cse", &passes())
        .unwrap()
        .add_text("twice,f(cse),nope", &passes())
        .unwrap_err();
    assert_eq!(pipeline.to_string(), "any(cse)");
}

#[test]
fn a_name_belongs_to_one_pass() {
    let passes = bundled();
    transforms::register_all_passes(&passes).unwrap();
    assert_has(
        passes.register(|| pass_fn("cse", |_, _| Ok(()))).unwrap_err(),
        &["two passes are called 'cse'"],
    );
    assert_has(
        passes.register(|| pass_fn("a b", |_, _| Ok(()))).unwrap_err(),
        &["cannot name a pass"],
    );
    assert_eq!(passes.list(), bundled().list());
}

const PIECES: &[&str] = &[
    "any(", "cse", "tune{", "label=", "sizes=", "(", ")", "{", "}", "[", "]", ",", " ", "\n", "\"",
    "'", "=", "1", "é", "\\", "\u{A0}", "\u{FEFF}",
];

fn random_text(random: &mut fastrand::Rng) -> String {
    (0..random.usize(..8)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

#[test]
fn any_option_value_survives_printing() {
    let (mut random, passes, context) = (fastrand::Rng::with_seed(1), passes(), Context::new());
    for _ in 0..2000 {
        let label = random_text(&mut random);
        let text = Pipeline::new("any")
            .add(Tunable { label: label.clone(), sizes: vec![] })
            .unwrap()
            .to_string();
        let mut module = Module::new(&context).unwrap();
        PassManager::parse(&text, &passes).unwrap().run(&mut module).unwrap();
        assert_eq!(
            module.root().attribute("my.label"),
            Some(Attribute::string(&context, label)),
            "{text}"
        );
    }
}

#[test]
fn random_text_is_refused_with_a_place_or_prints_back() {
    let (mut random, passes, mut accepted) = (fastrand::Rng::with_seed(2), passes(), 0);
    for round in 0..10_000 {
        let (start, end) = [("", ""), ("any(", ")"), ("any(tune{label=", "})")][round % 3];
        match Pipeline::parse(&format!("{start}{}{end}", random_text(&mut random)), &passes) {
            Ok(pipeline) => {
                accepted += 1;
                assert_eq!(
                    Pipeline::parse(&pipeline.to_string(), &passes).unwrap().to_string(),
                    pipeline.to_string()
                );
            }
            Err(error) => assert!(error.position().is_some(), "{error}"),
        }
    }
    assert!(accepted > 1000);
}
