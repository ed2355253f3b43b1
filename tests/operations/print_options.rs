//! Eliding, names from locations, pretty locations, and names that are kept.

use dialect_registry::ir::PrintState;
use dialect_registry::*;

use crate::toy::{self, find, parse};

fn printed(text: &str, options: PrintOptions) -> String {
    parse(&toy::context(), text).root().to_text(&options)
}

#[test]
fn constants_are_elided_by_the_elements_that_they_store() {
    let options = PrintOptions { elide_elements_over: Some(2), ..PrintOptions::default() };
    for (constant, ty, is_elided) in [
        ("dense<[1, 2, 3]>", "tensor<3xi8>", true),
        ("dense<[1, 2]>", "tensor<2xi8>", false),
        ("dense<7>", "tensor<9xi8>", false),
        (r#"dense<["a", "b", "c"]>"#, "tensor<3x!x.s>", true),
        (r#"dense<"a">"#, "tensor<3x!x.s>", false),
        ("sparse<[[0, 1], [1, 0]], [5, 6]>", "tensor<2x2xi8>", true),
        ("sparse<[[0], [1]], [5, 6]>", "tensor<9xi8>", false),
    ] {
        let text = printed(&format!(r#""x.a"() {{a = [{constant} : {ty}]}} : () -> ()"#), options);
        let shown = if is_elided { "dense_resource<__elided__>" } else { constant };
        assert!(text.contains(&format!("[{shown} : {ty}]")), "{text}");
        assert_eq!(printed(&text, options), text);
    }
}

#[test]
fn resources_are_elided_by_the_length_of_their_text() {
    let text = r#""x.a"() {a = dense_resource<data> : tensor<2xi8>} : () -> ()
        {-# dialect_resources: {builtin: {data: "0x010000000708"}},
            external_resources: {tool: {flag: true, note: "a\0Ab"}} #-}"#;
    let kept = |most| {
        let options = PrintOptions { elide_resources_over: Some(most), ..PrintOptions::default() };
        ["data:", "note:", "flag:", "{-#"].map(|part| printed(text, options).contains(part))
    };
    assert_eq!(kept(16), [true; 4]);
    assert_eq!([kept(15), kept(7)], [[false, true, true, true]; 2]);
    assert_eq!(kept(6), [false, false, true, true]);
    assert_eq!(kept(3), [false; 4]);
}

const NAMED: &str = r#"
    "x.f"() ({
    ^a(%x: i1 loc("in put"), %y: i1):
      %a = "x.a"(%x) : (i1) -> i1 loc(fused["f":1:1, callsite("sum" at "caller")])
      %b:2 = "x.b"(%a, %y) : (i1, i1) -> (i1, i1) loc("sum")
      %c = "x.c"(%b#1) : (i1) -> i1
    }) : () -> ()
    "x.g"() ({ %a = "x.a"() : () -> i1 loc("sum")  %b = "x.b"() : () -> i1 }) : () -> ()"#;

#[test]
fn values_take_the_first_name_in_their_location() {
    for (generic, last) in [(false, "%0 = \"x.c\"(%sum_0#1)"), (true, "%1 = \"x.c\"(%sum_0#1)")] {
        let options = PrintOptions { names_from_locations: true, generic, ..Default::default() };
        let text = printed(NAMED, options);
        for part in ["(%in_put: i1, %arg1: i1)", "%sum_0:2 = \"x.b\"(%sum, %arg1)", last] {
            assert!(text.contains(part), "{part} is not in {text}");
        }
        assert_eq!(text.matches("%sum = ").count(), 2);
        assert_eq!(printed(&text, PrintOptions::GENERIC), printed(NAMED, PrintOptions::GENERIC));
    }
}

#[test]
fn pretty_locations_have_no_syntax_and_are_still_escaped() {
    let text = r#""x.a"() : () -> () loc(callsite(callsite("f" at "a\1B.c":1:2) at unknown))"#;
    let (debug_info, pretty_debug_info, local_scope) = (true, true, true);
    let options = PrintOptions { debug_info, pretty_debug_info, local_scope, ..Default::default() };
    assert!(printed(text, options).contains("() -> () \"f\" at a\\1B.c:1:2\n at [unknown]\n"));
}

#[test]
fn a_state_prints_each_part_as_it_prints_in_the_whole() {
    let context = toy::context();
    let module = parse(&context, NAMED);
    for (generic, names_from_locations) in [(false, false), (true, false), (false, true)] {
        let options = PrintOptions { generic, names_from_locations, ..PrintOptions::default() };
        let state = PrintState::new(module.root(), &options);
        for op in module.root().walk() {
            let mut text = Vec::new();
            state.write_op(op, &mut text).unwrap();
            assert_eq!(String::from_utf8(text).unwrap(), op.to_text(&options));
            for value in op.operands().chain(op.results()) {
                assert_eq!(state.value_name(value), value.name(&options));
            }
        }
    }
}

#[test]
fn a_new_value_never_gets_the_name_of_an_erased_one() {
    let context = toy::context();
    let mut module = parse(&context, NAMED);
    let state = PrintState::new(module.root(), &PrintOptions::default());
    module.erase(find(&module, "x.c")).unwrap();
    let before = find(&module, "x.b");
    let new = module.builder_before(before).unwrap().build("x.n", &[], &[Type::i1(&context)]);
    let value = module.value(new.unwrap().result(0)).unwrap();
    assert_eq!(state.value_name(value), "<<UNKNOWN SSA VALUE>>");
}
