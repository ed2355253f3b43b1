use std::panic::{AssertUnwindSafe, catch_unwind};

use dialect_registry::*;

use crate::toy::{self, assert_refused, find, parse};

fn children(op: Op<'_, '_>) -> Vec<OpId> {
    op.children().map(Op::id).collect()
}

fn append(module: &mut Module<'_>, name: &str) -> OpId {
    let end = InsertPoint::End(module.body().unwrap());
    module.builder(end, Location::unknown(module.context())).build(name, &[], &[]).unwrap()
}

#[test]
fn edits_made_in_parallel_come_back_with_their_ids() {
    let context = toy::context();
    let mut module =
        parse(&context, &r#"module { module { "x.old"() : () -> () } module {} }"#.repeat(300));
    let outer = children(module.root());
    let made = module.for_each_isolated(&outer, |index, part| {
        assert!(part.root().id() == outer[index] && part.op(outer[(index + 1) % 300]).is_err());
        part.erase(find(part, "x.old")).unwrap();
        part.for_each_isolated(&children(part.root()), |_, inner| append(inner, "x.new")).unwrap()
    });
    for (made, &outer) in made.unwrap().iter().zip(&outer) {
        assert!(
            made.iter().all(|&op| module.op(op).unwrap().ancestors().nth(1).unwrap().id() == outer)
        );
    }
    let expected =
        r#"module { module { "x.new"() : () -> () } module { "x.new"() : () -> () } }"#.repeat(300);
    assert_eq!(module.to_string(), parse(&context, &expected).to_string());
}

#[test]
fn a_lent_operation_keeps_its_operands_and_its_users() {
    let context = toy::context();
    let text = r#"%a = "x.a"() : () -> i8
        %b = "toy.island"(%a) ({ ^b: }) : (i8) -> i1
        %c = "toy.island"(%b, %a) ({ ^b: }) : (i1, i8) -> i1
        "x.use"(%b, %c) : (i1, i1) -> ()"#;
    let mut module = parse(&context, text);
    let (before, islands) = (module.to_string(), children(module.root())[1..3].to_vec());
    let seen = module.for_each_isolated(&islands, |_, part| {
        part.verify().unwrap();
        assert_refused(part.erase(part.root().id()), "a pass cannot erase");
        assert_eq!(part.root().parent_name().unwrap().as_str(), "builtin.module");
        part.root().operand(0).unwrap().ty().to_string()
    });
    assert_eq!(seen.unwrap(), ["i8", "i1"]);
    assert_eq!(module.to_string(), before);
}

#[test]
fn what_is_not_isolated_is_not_lent() {
    let context = toy::context();
    let mut module = parse(
        &context,
        r#"%a = "x.a"() : () -> i8  "x.b"() ({ "x.c"(%a) : (i8) -> () }) : () -> ()"#,
    );
    let (before, b, c) = (module.to_string(), find(&module, "x.b"), find(&module, "x.c"));
    assert_refused(module.for_each_isolated(&[b], |_, _| ()), "'x.b' is not isolated");
    assert_refused(module.for_each_isolated(&[b, c], |_, _| ()), "none may hold another");
    assert_refused(module.for_each_isolated(&[c, c], |_, _| ()), "must differ");
    assert_eq!(module.to_string(), before);
}

#[test]
fn a_panic_leaves_every_operation_in_place() {
    let context = toy::context();
    let mut module = parse(&context, "module @a {} module @b {} module @c {}");
    let (before, ops) = (module.to_string(), children(module.root()));
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        module.for_each_isolated(&ops, |index, _| assert_ne!(index, 1))
    }));
    assert!(outcome.is_err());
    assert_eq!(module.to_string(), before);
}

#[test]
fn replacing_the_lent_module_is_an_error_and_leaves_the_rest_usable() {
    let context = toy::context();
    let mut module = parse(&context, "module @a {} module @b {} module @c {}");
    let outcome = module.for_each_isolated(&children(module.root()), |index, part| {
        if index == 1 {
            *part = Module::new(&context).unwrap();
        }
    });
    assert_refused(outcome, "must not replace");
    assert_eq!(module.to_string(), parse(&context, "module @a {} module @c {}").to_string());
}

#[test]
fn repeated_passes_reuse_their_slots() {
    let context = toy::context();
    let mut module = parse(&context, &r#"module { "x.op"() : () -> () }"#.repeat(8));
    let ops = children(module.root());
    for _ in 0..2000 {
        let rewrite = |_, part: &mut Module| {
            append(part, "x.op");
            part.erase(find(part, "x.op")).unwrap();
        };
        module.for_each_isolated(&ops, rewrite).unwrap();
    }
    assert!(module.capacity() <= 128 * 16, "{}", module.capacity());
}

#[test]
fn a_detached_operation_without_ties_can_be_given_to_an_annex() {
    let context = toy::context();
    let mut module = parse(
        &context,
        r#"%a = "x.source"() : () -> i1  "x.user"(%a) : (i1) -> ()  module @free {}"#,
    );
    let (mut annex, ops) =
        (module.annex(), module.root().children().map(Op::id).collect::<Vec<_>>());
    assert_refused(module.give_to(&mut annex, ops[2]), "detach it first");
    ops.iter().for_each(|&op| module.detach(op).unwrap());
    assert_eq!(module.detached_ops().count(), 3);
    assert_refused(module.give_to(&mut annex, ops[0]), "is not isolated");
    assert_refused(module.give_to(&mut annex, ops[1]), "is not isolated");
    assert_refused(module.give_to(&mut Module::without_root(&context), ops[2]), "no annex");

    module.give_to(&mut annex, ops[2]).unwrap();
    assert!(module.op(ops[2]).is_err());
    drop(module);
    assert_eq!(annex.op(ops[2]).unwrap().to_string(), "module @free {\n}\n");
}

#[test]
fn absorbing_annexes_and_erasing_what_they_bring_takes_no_more_room_each_time() {
    let context = Context::new();
    let mut module = Module::new(&context).unwrap();
    let name = context.operation_name("builtin.unrealized_conversion_cast");
    let state = OperationState::new(name, Location::unknown(&context));
    for _ in 0..2000 {
        let mut annex = module.annex();
        let op = annex.create(&state).unwrap();
        module.absorb(&mut annex).unwrap();
        module.erase(op).unwrap();
    }
    assert!(module.capacity() <= 512, "room for {} operations", module.capacity());
}
