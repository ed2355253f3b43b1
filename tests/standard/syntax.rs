//! Custom forms. `operations.mlir` is written as MLIR prints it.

use dialect_registry::define::OpDefinition;
use dialect_registry::{PrintOptions, parse_module};

use crate::context;

const OPERATIONS: &str = include_str!("operations.mlir");

#[test]
fn custom_forms_print_back_directly_and_through_the_generic_form() {
    let context = context();
    let module = parse_module(&context, OPERATIONS).unwrap();
    assert_eq!(module.root().to_string().trim_end(), OPERATIONS.trim_end());
    let generic = module.root().to_text(&PrintOptions { generic: true, ..Default::default() });
    assert!(
        generic.contains(r#""arith.addi"(%arg"#)
            && generic.contains("overflowFlags = #arith.overflow<none>")
    );
    assert_eq!(
        parse_module(&context, generic.as_str()).unwrap().root().to_string().trim_end(),
        OPERATIONS.trim_end()
    );
}

#[test]
fn the_sample_has_every_operation() {
    let context = context();
    let module = parse_module(&context, OPERATIONS).unwrap();
    for (namespace, count) in [("arith", 51), ("cf", 4), ("func", 5)] {
        let names = context.load_by_name(namespace).unwrap().operations().unwrap();
        assert_eq!(names.len(), count);
        for name in names {
            assert!(module.root().walk().any(|op| op.name() == name), "{}", name.as_str());
        }
    }
}

#[test]
fn every_bundled_declaration_is_well_formed() {
    let context = context();
    for namespace in context.available_dialects().iter().filter(|namespace| *namespace != "builtin")
    {
        for name in context.load_by_name(namespace).unwrap().operations().unwrap() {
            name.interface::<OpDefinition>().unwrap().unwrap().check().unwrap();
        }
    }
}

#[test]
fn other_spellings_print_in_the_usual_one() {
    let context = context();
    for (written, printed) in [
        ("arith.addi %a, %a overflow<none> : i8", "arith.addi %arg0, %arg0 : i8"),
        ("arith.addi %a, %a overflow #arith.overflow<nuw,nsw> {} : i8", "overflow<nsw, nuw> : i8"),
        ("arith.addi %a, %a {overflowFlags = #arith.overflow<nsw>} : i8", "overflow<nsw> : i8"),
        (r#"arith.cmpi "slt", %a, %a : i8"#, "arith.cmpi slt, %arg0"),
        ("cf.switch %a : i8, [default: ^b, -1: ^b] ^b:", "255: ^bb1"),
    ] {
        let text = format!("func.func @f(%a: i8) {{ {written} return }}");
        let module = parse_module(&context, text.as_str()).unwrap();
        assert!(module.root().to_string().contains(printed), "{}", module.root());
    }
}

#[test]
fn damaged_text_is_refused_or_prints_stably() {
    let (context, mut random) = (context(), fastrand::Rng::with_seed(4));
    let words: Vec<_> =
        OPERATIONS.split_inclusive([' ', '(', ')', '<', '>', '[', ']', ',']).collect();
    let mut accepted = 0;
    for _ in 0..400 {
        let mut damaged = words.clone();
        damaged[random.usize(..words.len())] =
            if random.bool() { "" } else { words[random.usize(..words.len())] };
        let Ok(module) = parse_module(&context, damaged.concat().as_str()) else { continue };
        let printed = module.root().to_string();
        assert_eq!(parse_module(&context, printed.as_str()).unwrap().root().to_string(), printed);
        accepted += 1;
    }
    assert!((1..400).contains(&accepted));
}

#[test]
fn attributes_of_named_arguments_use_aliases_but_gain_none() {
    let context = context();
    context.allow_unregistered_dialects(true);
    let text = "#kept = [7]
        func.func @f(%a: i1 {t.a = affine_map<(i) -> (i)>, t.b = affine_map<(i) -> (0)>, t.c = #t.x<#kept>})
            attributes {b = affine_map<(i) -> (0)>} { return }";
    let printed = dialect_registry::parse_module(&context, text).unwrap().to_string();
    assert!(
        printed.contains("{t.a = affine_map<(d0) -> (d0)>, t.b = #map, t.c = #t.x<#kept>}"),
        "{printed}"
    );
    assert!(printed.contains("#kept = [7]"), "{printed}");
}

#[test]
fn the_cases_of_a_switch_fit_the_flag_and_print_so_that_they_read_back() {
    let context = context();
    let switch = |ty, case| {
        let text = format!(
            "func.func @f(%a: {ty}) {{ cf.switch %a : {ty}, [default: ^a, {case}: ^a] ^a: return }}"
        );
        parse_module(&context, text.as_str()).map(|module| module.to_string())
    };
    for (ty, case, printed) in [
        ("i32", "-7", "4294967289"),
        ("i64", "-7", "-7"),
        ("i64", "18446744073709551609", "-7"),
        ("i128", "-7", "-7"),
        ("si8", "-7", "-7"),
        ("ui8", "200", "200"),
    ] {
        let text = switch(ty, case).unwrap();
        assert!(text.contains(&format!(" {printed}: ^bb1")), "{text}");
        assert_eq!(switch(ty, printed).unwrap(), text);
    }
    for (ty, case) in [("i8", "256"), ("si8", "200"), ("ui8", "-1")] {
        assert!(switch(ty, case).is_err(), "{case} : {ty}");
    }
}

#[test]
fn a_switch_refuses_cases_of_absurd_width() {
    let text = "func.func @f(%a: i16777215) { cf.switch %a : i16777215, [default: ^a, -1: ^a] ^a: return }";
    assert!(
        dialect_registry::parse_module(&context(), text)
            .unwrap_err()
            .message()
            .contains("limited to 65536 bits")
    );
}

#[test]
fn the_dictionary_overrides_the_rest_of_the_syntax() {
    let context = context();
    let module =
        dialect_registry::parse_module(&context, "arith.constant {value = 2 : i8} 1 : i8").unwrap();
    assert!(module.to_string().contains("arith.constant 2 : i8"));
}

#[test]
fn the_cases_of_wide_switches_are_bounded_in_total() {
    let cases: String = (0..9000).map(|case| format!(", {case}: ^a")).collect();
    let text = format!(
        "func.func @f(%a: i65536) {{ cf.switch %a : i65536, [default: ^a{cases}] ^a: return }}"
    );
    assert!(
        parse_module(&context(), text.as_str())
            .unwrap_err()
            .message()
            .contains("very wide switches")
    );
}
