//! Dialects load when the text names them, and bring their own syntax.

use dialect_registry::parser::{
    Argument, Delimiter, OpParser, ParseAttribute, ParseOperation, ParsedOperation, Parser,
};
use dialect_registry::*;

use crate::holding;

/// `toy.loop (%x = %start, …) : type { … }`
fn toy_loop<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Result<(), Diagnostic> {
    let (mut names, mut starts) = (Vec::new(), Vec::new());
    parser.assignment_list(&mut names, &mut starts)?;
    let ty = parser.colon_type()?;
    parser.resolve_all(&starts, &vec![ty; starts.len()], &mut op.operands)?;
    let arguments: Vec<_> = names.into_iter().map(|name| Argument::new(name, ty)).collect();
    op.regions.push(parser.region(&arguments)?);
    op.result_types.resize(parser.result_count(), ty);
    Ok(())
}

/// `toy.jump ^block(%x : type)`
fn toy_jump<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Result<(), Diagnostic> {
    op.successors.push(parser.successor_and_operands(&mut op.operands)?);
    Ok(())
}

/// `#toy.sizes<[1, 2]>`
fn toy_sizes<'c>(
    parser: &mut Parser<'c, '_>,
    name: AttributeName<'c>,
    ty: Option<Type<'c>>,
) -> Result<Attribute<'c>, Diagnostic> {
    let mut sizes = Vec::new();
    parser.in_angles(|parser| {
        parser.list(Delimiter::Square, |parser| parser.integer().map(|size| sizes.push(size)))
    })?;
    Ok(Attribute::dialect(name, &[Attribute::i32_array(parser.context(), &sizes)], ty)?)
}

struct InToy;

impl OpHooks for InToy {
    fn default_dialect(&self) -> &str {
        "toy"
    }
}

fn context() -> Context {
    let registry = DialectRegistry::new();
    let toy = DialectDefinition::dynamic("toy", |toy| {
        toy.operation("toy.loop")
            .attach::<dyn ParseOperation>(toy_loop)
            .attach::<dyn OpHooks>(InToy);
        toy.operation("toy.jump").attach::<dyn ParseOperation>(toy_jump);
        toy.operation("toy.plain");
        toy.ty("toy.pair");
        toy.attribute("toy.sizes").attach::<dyn ParseAttribute>(toy_sizes);
        Ok(())
    });
    let broken = DialectDefinition::dynamic("broken", |_| Err(Error::new("no licence")));
    registry.insert_all([toy, broken]).unwrap();
    Context::with_registry(&registry).unwrap()
}

#[test]
fn a_dialect_loads_when_the_text_first_names_it() {
    for (text, loads) in [
        (r#""toy.plain"() : () -> ()"#, true),
        ("toy.loop () : i1 {}", true),
        ("unrealized_conversion_cast to !toy.pair", true),
        ("#unused = #toy.sizes<[]>", true),
        ("module attributes {toy.flag} {}", true),
        ("module @toy.name attributes {x.y = \"toy.plain\"} {} // toy.plain", false),
    ] {
        let context = context();
        parse_module(&context, text).unwrap();
        assert_eq!(context.loaded_by_name("toy").is_some(), loads, "{text}");
    }
}

#[test]
fn hooks_read_regions_successors_and_the_default_dialect() {
    let text = "
        %a = unrealized_conversion_cast to i8
        %r:2 = toy.loop (%x = %a) : i8 {
          jump ^next(%x : i8)
        ^next(%y: i8):
          jump ^next(%y : i8)
        }";
    let printed = parse_module(&context(), text).unwrap().to_string();
    assert!(printed.contains(r#"%1:2 = "toy.loop"(%0) ({"#), "{printed}");
    assert!(printed.contains(r#""toy.jump"(%arg0)[^bb1] : (i8) -> ()"#), "{printed}");
}

#[test]
fn declared_types_and_attributes_read_in_both_spellings() {
    let context = context();
    let pair = parse_type(&context, "!toy.pair<i1, 4>").unwrap();
    assert_eq!(pair.parameters_of("toy.pair").unwrap().len(), 2);
    assert_eq!(parse_type(&context, "!toy<pair<i1, 4>>").unwrap(), pair);
    let sizes = parse_attribute(&context, "#toy<sizes<[1, 2]>> : i8").unwrap();
    assert_eq!(sizes.to_string(), "#toy.sizes<array<i32: 1, 2>> : i8");
}

#[test]
fn unknown_names_get_the_cause_and_a_near_name() {
    for (text, phrases) in [
        (
            r#""tpy.plain"() : () -> ()"#,
            ["being parsed with an unregistered dialect", "did you mean 'toy'"],
        ),
        (
            r#""toy.plane"() : () -> ()"#,
            ["unregistered operation 'toy.plane' found in dialect", "'toy.plain'"],
        ),
        (
            "tpy.loop",
            [
                "Dialect `tpy' not found for custom op 'tpy.loop'",
                "Available dialects: broken, builtin, toy",
            ],
        ),
        ("toy.lop", ["custom op 'toy.lop' is unknown", "did you mean 'toy.loop'"]),
        ("nope", ["custom op 'nope' is unknown", "(tried 'builtin.nope' as well)"]),
        ("toy.plain", ["has no custom assembly form", "generic form"]),
        (
            "!t = !tpy.pair",
            ["type created with unregistered dialect", "-allow-unregistered-dialect"],
        ),
        ("!t = !toy.pain<?>", ["`pain` in dialect `toy`", "toy.pair"]),
        (
            "#a = #toy<sizes<[]> more>",
            ["expected the end of the type or attribute", "found 'more'"],
        ),
        ("!t = !broken.t", ["-:1:6: error", "no licence"]),
    ] {
        let shown = parse_module(&context(), text).unwrap_err().to_string();
        assert!(phrases.iter().all(|phrase| shown.contains(phrase)), "{shown}");
    }
}

#[test]
fn allowing_unregistered_dialects_does_not_excuse_a_registered_one() {
    let context = context();
    context.allow_unregistered_dialects(true);
    assert!(parse_module(&context, &holding("#other.x")).is_ok());
    assert!(parse_module(&context, &holding("#toy.x")).is_err());
}
