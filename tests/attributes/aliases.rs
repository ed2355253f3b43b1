use dialect_registry::ir::{Blob, Mention, Resource};
use dialect_registry::*;

use crate::lenient_context;

/// The file of a module at `location`, if one is given, with all but each of `attributes` left out
/// of its body.
fn file<'c>(
    context: &'c Context,
    attributes: &[Attribute<'c>],
    location: Option<Location<'c>>,
) -> String {
    context.allow_unregistered_dialects(true);
    let at = location.unwrap_or_else(|| Location::unknown(context));
    let mut module = Module::with_location(context, at).unwrap();
    let mut builder = module.builder(InsertPoint::End(module.body().unwrap()), at);
    for &attribute in attributes {
        builder.add(&builder.state("t.a").with_attribute("a", attribute).unwrap()).unwrap();
    }
    let text = module
        .root()
        .to_text(&PrintOptions { debug_info: location.is_some(), ..PrintOptions::default() });
    let frame = ["module {\n", "  \"t.a\"() {a = ", "} : () -> ()"];
    frame.iter().fold(text, |text, part| text.replace(part, "")).replacen("\n}\n", "\n", 1)
}

fn map(context: &Context, value: i64) -> Attribute<'_> {
    Attribute::affine_map(context, 0, 0, &[AffineExpr::constant(context, value)]).unwrap()
}

#[test]
fn aliases_are_ordered_by_depth_kind_name_and_first_use() -> Result<()> {
    let context = &Context::new();
    let tuple = Attribute::from_type(Type::tuple(context, &[Type::i1(context); 17])?)?;
    let attributes = [
        Attribute::distinct(map(context, 2))?,
        Attribute::integer_set(context, 0, 0, &[])?,
        map(context, 1),
        tuple,
    ];
    let expected = [
        &format!("!tuple = tuple<{}>", ["i1"; 17].join(", ")),
        "#map = affine_map<() -> (2)>",
        "#map1 = affine_map<() -> (1)>",
        "#set = affine_set<() : (0 == 0)>",
        "#distinct = distinct[0]<#map>",
        "#distinct",
        "#set",
        "#map1",
        "!tuple",
    ];
    assert_eq!(file(context, &attributes, None).lines().collect::<Vec<_>>(), expected);
    Ok(())
}

#[test]
fn a_location_is_defined_last_unless_an_attribute_needs_it() -> Result<()> {
    let context = &Context::new();
    let [first, second] = [1, 2].map(|line| Location::file(StringAttr::new(context, "f"), line, 1));
    let expected = "#loc1 = loc(\"f\":2:1)\n#loc1 loc(#loc2)\n} loc(#loc2)\n#loc = loc(\"f\":1:1)\n#loc2 = loc(callsite(#loc at #loc1))\n";
    assert_eq!(
        file(context, &[second.to_attribute()], Some(Location::call_site(first, second)?)),
        expected
    );
    Ok(())
}

#[test]
fn what_an_opaque_body_mentions_is_defined_and_renamed() -> Result<()> {
    let context = &lenient_context();
    let values = [map(context, 1), Attribute::from_type(Type::i32(context))?];
    let mentions = [
        Mention { start: 2, end: 4, value: values[0] },
        Mention { start: 6, end: 10, value: values[1] },
    ];
    let opaque = Attribute::opaque(StringAttr::new(context, "x"), b"a<#m, !ty7>", &mentions, None)?;
    assert_eq!(
        file(context, &[opaque], None),
        "!ty = i32\n#map = affine_map<() -> (1)>\n#x.a<#map, !ty>\n"
    );
    assert_eq!(opaque.to_string(), "#x.a<affine_map<() -> (1)>, i32>");
    Ok(())
}

struct NamedByFirst;

impl Parametric for NamedByFirst {
    fn alias(&self, parameters: &[Attribute<'_>]) -> Option<String> {
        parameters[0].as_string().map(|name| name.to_string())
    }
}

#[test]
fn names_that_a_dialect_chooses_are_made_valid_and_never_clash() -> Result<()> {
    let registry = DialectRegistry::new();
    registry.insert_dynamic("d", |dialect| {
        dialect.attribute("d.a").attach::<dyn Parametric>(NamedByFirst);
        Ok(())
    })?;
    let context = &Context::with_registry(&registry)?;
    let make = |(number, name)| {
        let parameters =
            [Attribute::string(context, name), Attribute::integer(Type::i64(context), number)?];
        Attribute::dialect(context.attribute_name("d.a"), &parameters, None)
    };
    let attributes: Result<Vec<_>> =
        (0..).zip(["a", "a", "a1", "a1", "a1_", "a1_", "", "1 x.y"]).map(make).collect();
    let text = file(context, &attributes?, None);
    assert_eq!(
        text.lines().skip(8).collect::<Vec<_>>(),
        ["#a", "#a2", "#a1", "#a1_01", "#a1_", "#a1_1", "#_", "#_1_x2Ey"]
    );
    Ok(())
}

#[test]
fn resources_of_one_name_are_told_apart() -> Result<()> {
    let context = &Context::new();
    let ty = Type::tensor(&[1], Type::integer(context, 8)?)?;
    let [first, second] = [1, 2].map(|byte| {
        let resource = Resource::new(context, "blob");
        resource.set_blob(Blob { alignment: 1, bytes: vec![byte] }).unwrap();
        Attribute::dense_resource(ty, resource).unwrap()
    });
    let expected = r#"dense_resource<blob> : tensor<1xi8>
dense_resource<blob_1> : tensor<1xi8>

{-#
  dialect_resources: {
    builtin: {
      blob: "0x0100000001",
      blob_1: "0x0100000002"
    }
  }
#-}
"#;
    assert_eq!(file(context, &[first, second], None), expected);
    Ok(())
}

#[test]
fn sharing_does_not_expand_without_bound() -> Result<()> {
    let context = &Context::new();
    let doubled = (0..200).try_fold(Attribute::string(context, [b'x'; 500]), |inner, _| {
        Attribute::array(context, &[inner; 2])
    })?;
    let text = file(context, &[doubled], None);
    assert!(text.len() < 20_000 && text.contains("#attr2 = [#attr1, #attr1]\n"), "{}", text.len());
    let inline = doubled.to_string();
    assert!(inline.len() < 20 << 20 && inline.ends_with(", ...]"));

    let calls = (0..200)
        .try_fold(Location::unknown(context), |inner, _| Location::call_site(inner, inner))?;
    assert_eq!((file(context, &[], Some(calls)).lines().count(), calls.position()), (202, None));
    Ok(())
}
