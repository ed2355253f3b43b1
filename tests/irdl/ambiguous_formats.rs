//! Whatever the format, what is printed reads back as the same operation.

use dialect_registry::irdl::Variadicity::{Optional, Single, Variadic};
use dialect_registry::irdl::{self, Constraint, DialectSpec, OperationSpec, RegionSpec};
use dialect_registry::{Context, Module, PrintOptions};
use fastrand::Rng;

/// `toy.op`, with parts of many kinds. `None` if the format is malformed.
fn context_with(format: &str) -> Option<Context> {
    let mut op = OperationSpec::new("op");
    let number = op.constraint(Constraint::Is("i32".into()));
    let text = op.constraint(Constraint::Base("#builtin.string".into()));
    let [any, other, ty] = [(); 3].map(|()| op.constraint(Constraint::Any));
    op.operand("one", number, Single).operand("maybe", number, Optional);
    op.operand("many", number, Variadic).result("out", ty, Variadic);
    op.property("text", text, Optional).property("any", any, Optional);
    op.property("other", other, Optional).region("body", RegionSpec::default()).format(format);
    let (context, mut toy) = (Context::new(), DialectSpec::new("toy"));
    toy.add_operation(op);
    context.allow_unregistered_dialects(true);
    irdl::append(&context, [toy]).ok().map(|()| context)
}

fn random_format(rng: &mut Rng) -> String {
    const LITERALS: [&str; 8] = ["`,`", "`:`", "`[`", "`(`", "`{`", "`to`", "`by`", "`=`"];
    let mut pieces = ["$one", "$maybe", "$many", "type($out)", "$text", "$any", "$other", "$body"]
        .map(str::to_owned)
        .to_vec();
    rng.shuffle(&mut pieces);
    let mut steps = Vec::new();
    while let Some(piece) = pieces.pop() {
        let literal = if rng.u8(..4) == 0 { "" } else { LITERALS[rng.usize(..LITERALS.len())] };
        steps.push(match rng.u8(..8) {
            _ if piece == "$one" => format!("{literal} {piece}"),
            0..3 => format!("({literal} {piece}^)?"),
            3 => format!("({literal} {} {piece}^)?", pieces.pop().unwrap_or_default()),
            4 => format!("oilist(`with` {piece} | `and` {})", pieces.pop().unwrap_or_default()),
            _ => format!("{literal} {piece}"),
        });
    }
    let dictionary = rng.choice(["attr-dict", "attr-dict-with-keyword", "prop-dict attr-dict"]);
    steps.insert(rng.usize(..=steps.len()), dictionary.unwrap().to_owned());
    steps.join(" ")
}

fn random_use(rng: &mut Rng) -> String {
    const VALUES: [&str; 8] = ["1", "\"a\"", "[2]", "{b}", "@f", "i8", "() -> ()", "#other.thing"];
    let (maybe, many, results) = (rng.usize(..2), rng.usize(..3), rng.usize(..3));
    let mut properties = vec![format!("operandSegmentSizes = array<i32: 1, {maybe}, {many}>")];
    for (name, values) in [("text", &VALUES[1..2]), ("any", &VALUES), ("other", &VALUES)] {
        properties.extend(rng.bool().then(|| format!("{name} = {}", rng.choice(values).unwrap())));
    }
    let list = |item, count| vec![item; count].join(", ");
    format!(
        r#"%x = "other.value"() : () -> i32
        "toy.op"({}) <{{{}}}> ({{{}}}) {} : ({}) -> ({})
        {}"#,
        list("%x", 1 + maybe + many),
        properties.join(", "),
        rng.choice(["", r#""other.end"() : () -> ()"#]).unwrap(),
        rng.choice(["", "", "{note}"]).unwrap(),
        list("i32", 1 + maybe + many),
        list(rng.choice(["f32", "() -> ()"]).unwrap(), results),
        rng.choice(["", r#""other.end"() : () -> ()"#, r#"%y = "other.value"() : () -> i1"#])
            .unwrap(),
    )
}

#[test]
fn random_formats_never_lose_or_change_anything() {
    let generic = PrintOptions { generic: true, ..PrintOptions::default() };
    let (mut uses, mut custom) = (0, 0);
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let format = random_format(rng);
        let Some(context) = context_with(&format) else { continue };
        for _ in 0..25 {
            let module = Module::parse(&context, &random_use(rng)).unwrap();
            let options = PrintOptions { debug_info: rng.bool(), ..PrintOptions::default() };
            let printed = module.root().to_text(&options);
            let again = Module::parse(&context, &printed)
                .map_or_else(|error| error.to_string(), |it| it.root().to_text(&generic));
            assert_eq!(again, module.root().to_text(&generic), "{format}\n{printed}");
            uses += 1;
            custom += usize::from(!printed.contains("\"toy.op\""));
        }
    }
    assert!(uses > 2500 && custom > uses / 5, "{custom} of {uses} had their custom form");
}

#[test]
fn a_missing_string_at_the_end_is_no_reason_for_the_generic_form_before_a_bare_name() {
    let context = Context::new();
    context.load::<irdl::Irdl>().unwrap();
    let text = "irdl.dialect @d { irdl.type @t { %0 = irdl.base @d::@t  irdl.parameters(a: %0) } }";
    let printed = Module::parse(&context, text).unwrap().root().to_string();
    assert!(printed.contains("%0 = irdl.base @d::@t"), "{printed}");
}

#[test]
fn a_missing_string_does_not_take_the_name_of_an_operation_that_falls_back_to_the_generic_form() {
    let mut op = OperationSpec::new("op");
    let text = op.constraint(Constraint::Base("#builtin.string".into()));
    op.property("text", text, Optional).format("attr-dict ($text^)?");
    let (context, mut toy) = (Context::new(), DialectSpec::new("toy"));
    toy.add_operation(op);
    context.allow_unregistered_dialects(true);
    irdl::append(&context, [toy]).unwrap();
    let generic = |module: &Module| module.root().to_text(&PrintOptions::GENERIC);
    for count in [1, 2, 3, 20_000] {
        let text = r#""toy.op"() : () -> () "#.repeat(count) + r#""other.end"() : () -> ()"#;
        let module = Module::parse(&context, &text).unwrap();
        let again = Module::parse(&context, &module.to_string()).unwrap();
        assert_eq!(generic(&again), generic(&module));
    }
}
