//! Uses of symbols, renaming, `symbol-dce` and `strip-debuginfo`.

use dialect_registry::interfaces::Visibility;
use dialect_registry::*;

use crate::support::*;
use crate::toy::*;

fn symbol<'a, 'c>(module: &'a Module<'c>, name: &str) -> Op<'a, 'c> {
    module.root().walk().find(|op| op.symbol_name().is_some_and(|own| own == name)).unwrap()
}

/// The names of the symbols that `pipeline` leaves.
fn left(pipeline: &str, text: &str) -> String {
    let context = with_toy(0);
    let mut module = parse_module(&context, text).unwrap();
    let manager = PassManager::parse(&format!("builtin.module({pipeline})"), &bundled()).unwrap();
    manager.run(&mut module).unwrap();
    let names = module.root().walk().filter_map(Op::symbol_name).map(|name| name.to_string());
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn symbols_that_only_dead_ones_use_are_dead() {
    let text = r#"func.func private @a() { call @b() : () -> ()  return }
        func.func private @b() { call @a() : () -> ()  return }
        memref.global "private" @unused : memref<i8>
        memref.global "private" @used : memref<i8>
        func.func private @c() { %m = memref.get_global @used : memref<i8>  return }
        func.func @main() { call @c() : () -> ()  return }"#;
    assert_eq!(left("symbol-dce", text), "used c main");
}

#[test]
fn a_reference_counts_wherever_it_is() {
    for user in [
        r#""my.op"() {a = [{b = @f}]} : () -> ()"#,
        r#""my.op"() <{a = tensor<1xi8, @f>}> : () -> ()"#,
        r#""my.op"() {a = #my.link<to = @f>} : () -> ()"#,
        r#""my.op"() {a = !my.link<@"f">} : () -> ()"#,
        r#""my.op"() ({ "my.op"() {a = @f} : () -> () }) : () -> ()"#,
    ] {
        let text = format!("func.func private @f()  func.func private @g()  {user}");
        assert_eq!(left("symbol-dce", &text), "f", "{user}");
    }
    let own = "module attributes {my.entry = @f} { func.func private @f() }";
    assert_eq!(left("symbol-dce", own), "f");
}

#[test]
fn a_nested_symbol_dies_only_if_all_that_can_see_it_is_in_sight() {
    let text = r#"module @lib { func.func nested @used()  func.func nested @unused()
          func.func private @hidden() }
        "my.op"() {a = @lib::@used} : () -> ()"#;
    assert_eq!(left("symbol-dce", text), "lib used");
    assert_eq!(left("builtin.module(symbol-dce)", text), "lib used unused");
}

#[test]
fn passes_on_symbols_need_a_table() {
    let context = with_toy(0);
    for pass in ["symbol-dce", "inline"] {
        let manager = PassManager::parse(&format!("any(func.func({pass}))"), &bundled()).unwrap();
        let error = manager.run(&mut functions(&context, 1)).unwrap_err();
        assert_has(error, &["does not define a symbol table", "run that pass on the module"]);
    }
}

#[test]
fn renaming_changes_the_references_that_mean_the_symbol() {
    let context = with_toy(0);
    let text = r#"module @lib { func.func nested @f()
          func.func @g() { call @f() : () -> ()  return } }
        "my.op"() {inner = [@lib::@f], other = @f} : () -> ()"#;
    let mut module = parse_module(&context, text).unwrap();
    assert_eq!(symbol(&module, "f").symbol_uses().len(), 2);
    let f = symbol(&module, "f").id();
    module.rename_symbol(f, StringAttr::new(&context, "new")).unwrap();
    module.set_visibility(f, Visibility::Private).unwrap();
    module.verify().unwrap();
    assert_has(module, &["private @new()", "call @new()", "inner = [@lib::@new], other = @f"]);
}

#[test]
fn a_renaming_that_cannot_be_complete_changes_nothing() {
    let context = with_toy(0);
    for (other, cause) in [
        ("func.func private @new()", "that name is taken"),
        (r#""my.op"() {a = #my.link<@f>} : () -> ()"#, "cannot be rewritten"),
        (r#""my.op"() ({ "my.op"() {a = @f} : () -> () }) : () -> ()"#, "might be a symbol table"),
    ] {
        let text = format!(r#"func.func private @f()  "my.op"() {{a = @f}} : () -> ()  {other}"#);
        let mut module = parse_module(&context, &text).unwrap();
        let (before, f) = (module.to_string(), symbol(&module, "f").id());
        assert_has(
            module.rename_symbol(f, StringAttr::new(&context, "new")).unwrap_err(),
            &[cause],
        );
        assert_eq!(module.to_string(), before);
    }
}

#[test]
fn shared_parts_of_an_attribute_are_searched_once() {
    let context = with_toy(0);
    let mut module = parse_module(&context, "func.func private @f()").unwrap();
    let mut tree = parse_attribute(&context, "@f").unwrap();
    for _ in 0..100 {
        tree = Attribute::array(&context, &[tree, tree]).unwrap();
    }
    module.set_attribute(module.root().id(), "my.tree", tree).unwrap();
    module.rename_symbol(symbol(&module, "f").id(), StringAttr::new(&context, "g")).unwrap();
    assert_eq!(symbol(&module, "g").symbol_uses().len(), 1);
}

#[test]
fn stripping_reaches_all_of_its_operation_and_nothing_else() {
    let context = with_toy(0);
    let mut module = parse_module(&context, "func.func @f(%x: i32) { return } module {}").unwrap();
    let manager = PassManager::parse("any(func.func(strip-debuginfo))", &bundled()).unwrap();
    manager.run(&mut module).unwrap();
    let is_unknown: Vec<_> = module.root().walk().map(|op| op.location().is_unknown()).collect();
    assert_eq!(is_unknown, [false, true, true, false]);
    assert!(symbol(&module, "f").body().unwrap().argument(0).unwrap().location().is_unknown());
}
