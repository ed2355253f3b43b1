//! Patterns, where they come from, and the drivers that apply them.

use dialect_registry::dialects::arith::{AddIOp, Arith, MulIOp, SubIOp};
use dialect_registry::rewrite::*;
use dialect_registry::*;

use crate::support::*;

const CHAIN: &str = r#"func.func @f(%a: i8) -> i8 {
    %b = "toy.a"(%a) : (i8) -> i8
    return %b : i8 }"#;

/// A context in which `toy` has the operations `a` to `d`, which have no effects.
fn toy(extensions: impl IntoIterator<Item = Extension>, threads: usize) -> Context {
    let registry = standard();
    let declare = |toy: &mut DialectBuilder| {
        for name in ["toy.a", "toy.b", "toy.c", "toy.d"] {
            toy.operation(name).attach::<dyn SideEffects>(Effects::NONE);
        }
        Ok(())
    };
    registry.insert_dynamic("toy", declare).unwrap();
    registry.insert_dynamic("other", |_| Ok(())).unwrap();
    extensions.into_iter().for_each(|extension| _ = registry.add_extension(extension));
    context_on(&registry, threads)
}

/// Replaces `from` by `to`, and is called `from>to`.
fn renaming(from: &'static str, to: &'static str) -> Pattern {
    Pattern::on_name(from, format!("{from}>{to}"), move |op, then| {
        let (operand, ty) = (op.operand(0)?.id(), op.result(0)?.ty());
        then.replace_by(move |rewriter| rewriter.build(to, &[operand], &[ty]))
    })
}

fn adding(pattern: Pattern, requires: &[&'static str]) -> Extension {
    Extension::by_name(format!("{pattern:?}"), requires.iter().copied(), move |stage| {
        stage.add_pattern(pattern.clone());
        Ok(())
    })
}

fn greedily(driver: Greedy, patterns: &[Pattern], text: &str) -> Result<String, Diagnostic> {
    let context = toy([], 0);
    let mut module = parse_module(&context, text)?;
    let root = module.root().id();
    driver.apply(&mut module, root, &patterns.iter().cloned().collect())?;
    module.verify()?;
    Ok(module.to_string())
}

#[test]
fn the_greedy_driver_follows_what_patterns_build_and_the_single_walk_does_not() {
    let patterns = [renaming("toy.b", "toy.c"), renaming("toy.a", "toy.b")];
    let one_sweep = Greedy { max_sweeps: 1, ..Greedy::default() };
    assert_has(greedily(one_sweep, &patterns, CHAIN).unwrap(), &["toy.c"]);

    let context = toy([], 0);
    let mut module = parse_module(&context, CHAIN).unwrap();
    let (root, patterns) = (module.root().id(), PatternSet::from_iter(patterns));
    for (has_changed, name) in [(true, "toy.b"), (true, "toy.c"), (false, "toy.c")] {
        assert_eq!(apply_once(&mut module, root, &patterns).unwrap(), has_changed);
        assert_eq!(count(&module, name), 1);
    }
}

#[test]
fn an_edit_through_the_module_is_followed_up_too() {
    // It makes the first operation dead, and gives the last a chance to fold.
    let bypass = Pattern::on::<SubIOp>("bypass", |difference, then| {
        let old = difference.rhs().defining_op().filter(|op| op.name().as_str() == "toy.a")?;
        let (old, new) = (old.result(0)?.id(), difference.lhs().id());
        then.edit(move |rewriter| Module::replace_all_uses(rewriter, old, new))
    });
    let text = r#"func.func @f(%a: i8) -> i8 {
        %b = "toy.a"(%a) : (i8) -> i8
        %c = arith.subi %a, %b : i8
        return %c : i8 }"#;
    let text = greedily(Greedy { max_sweeps: 1, ..Greedy::default() }, &[bypass], text).unwrap();
    assert!(text.contains("return %c0_i8") && !text.contains("toy."), "{text}");
}

#[test]
fn plugins_patterns_go_by_benefit_and_then_by_name_in_any_order_of_registration() {
    for (benefit, winner) in [(1, "toy.b"), (2, "toy.d")] {
        let mut extensions = [
            adding(renaming("toy.a", "toy.c"), &["toy"]),
            // It counts although nothing else loads `other`.
            adding(renaming("toy.a", "toy.b"), &["toy", "other"]),
            adding(renaming("toy.a", "toy.d").with_benefit(benefit), &["toy"]),
        ];
        for _ in 0..3 {
            extensions.rotate_left(1);
            assert_has(after_in(&toy(extensions.clone(), 2), "canonicalize", CHAIN), &[winner]);
        }
    }
}

#[test]
fn a_pattern_added_to_a_live_context_applies_from_then_on_and_only_in_its_group() {
    let context = toy([], 0);
    assert_has(after_in(&context, "canonicalize", CHAIN), &["toy.a"]);
    context.add_extension(adding(renaming("toy.a", "toy.b").in_group("mine"), &["toy"])).unwrap();
    context.add_extension(adding(renaming("toy.a", "toy.c"), &["toy"])).unwrap();
    assert_has(after_in(&context, "canonicalize", CHAIN), &["toy.c"]);
    assert_has(after_in(&context, "canonicalize{disable-patterns=toy.a>toy.c}", CHAIN), &["toy.a"]);
    assert_has(after_in(&context, "canonicalize{enable-patterns=x}", CHAIN), &["toy.a"]);

    let mut module = parse_module(&context, CHAIN).unwrap();
    let root = module.root().id();
    apply_once(&mut module, root, &PatternSet::registered("mine")).unwrap();
    assert_eq!(count(&module, "toy.b"), 1);
}

#[test]
fn two_different_patterns_cannot_share_a_name() {
    let context = toy([adding(renaming("toy.a", "toy.b"), &["toy"])], 0);
    let namesake = Extension::by_name("namesake", ["toy"], |stage| {
        stage.add_pattern(Pattern::on_name("toy.a", "toy.a>toy.b", |_, then| then.erase()));
        Ok(())
    });
    let error = context.add_extension(namesake).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ConflictingModels);
    assert_has(error, &["toy.a>toy.b", "`namesake`"]);
}

#[test]
fn a_pattern_for_a_whole_dialect_sees_only_that_dialect() {
    let forward = Pattern::on_any("forward", |op, then| then.replace(op.operands().take(1)));
    let text = CHAIN.replace("return %b", "%c = arith.muli %b, %b : i8  return %c");
    let text = after_in(&toy([adding(forward, &["toy"])], 0), "canonicalize", &text);
    assert_has(text, &["{ | %0 = arith.muli %arg0, %arg0"]);
}

#[test]
fn a_pattern_given_to_the_wrong_operation_is_an_error() {
    let misplaced = Extension::by_name("misplaced", ["toy"], |stage| {
        stage.operation("toy.a").add_pattern(renaming("toy.b", "toy.c"));
        Ok(())
    });
    let context = toy([misplaced], 0);
    let mut module = parse_module(&context, CHAIN).unwrap();
    let error = PassManager::parse("any(canonicalize)", &bundled()).unwrap().run(&mut module);
    assert_has(error.unwrap_err(), &["is for 'toy.b', but was given to 'toy.a'"]);
}

#[test]
fn patterns_that_never_settle_are_named() {
    let patterns =
        [renaming("toy.a", "toy.b"), renaming("toy.b", "toy.c"), renaming("toy.c", "toy.b")];
    let error = greedily(Greedy::default(), &patterns, CHAIN).unwrap_err();
    assert_has(error.message(), &["by pattern 'toy.b>toy.c', pattern 'toy.c>toy.b';"]);
    assert_eq!(error.position().unwrap().line, 2);
}

#[test]
fn running_out_of_sweeps_is_an_error_only_on_request() {
    let idle = Pattern::on_name("toy.a", "idle", |_, then| then.edit(|_| Ok(())));
    let context = toy([adding(idle, &["toy"])], 0);
    assert_has(after_in(&context, "canonicalize", CHAIN), &["toy.a"]);
    let manager = PassManager::parse("any(canonicalize{test-convergence})", &bundled()).unwrap();
    let error = manager.run(&mut parse_module(&context, CHAIN).unwrap()).unwrap_err();
    assert_has(error, &["after 10 sweeps, by pattern 'idle'"]);
}

#[test]
fn an_edit_that_fails_is_reported_at_its_operation() {
    let eraser = Pattern::on_name("toy.a", "eraser", |_, then| then.erase());
    let error = greedily(Greedy::default(), &[eraser], CHAIN).unwrap_err();
    assert_has(error.message(), &["pattern 'eraser' failed on 'toy.a'", "still uses it"]);
    assert_eq!(error.position().unwrap().line, 2);
}

#[test]
fn the_driver_stays_inside_the_operation_that_it_is_given() {
    let text = "func.func @f(%a: i8, %c: i1) {
        %outer = arith.muli %a, %a : i8
        scf.if %c { %inner = arith.addi %outer, %a : i8 }
        return }";
    let context = toy([], 0);
    let mut module = parse_module(&context, text).unwrap();
    let scope = module.root().walk().find(|op| op.name().as_str() == "scf.if").unwrap().id();
    let outcome = Greedy::default().apply(&mut module, scope, &PatternSet::default()).unwrap();
    assert!(outcome.has_changed && outcome.has_settled);
    assert_eq!([MulIOp::NAME, AddIOp::NAME, "scf.if"].map(|name| count(&module, name)), [1, 0, 1]);
}

#[test]
fn two_plugins_each_fold_one_operation_and_a_fold_may_update_in_place() {
    fn skips_a<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
        let inner = op.operand(0).and_then(Value::defining_op);
        let input = inner.filter(|it| it.name().as_str() == "toy.a").and_then(|it| it.operand(0));
        Ok(input.map(|input| Folded::SetOperand(0, input.id())).into_iter().collect())
    }
    fn marks<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
        Ok([Folded::SetAttribute("my.seen", Attribute::unit(op.context()))].into_iter().collect())
    }
    let first = Extension::new(|stage: &mut Stage, _: &Arith| {
        Ok(_ = stage.operation("arith.muli").contribute::<dyn Fold>("skip", skips_a))
    });
    let second = Extension::new(|stage: &mut Stage, _: &Arith| {
        Ok(_ = stage.dialect("arith").contribute::<dyn Fold>("mark", marks))
    });
    let text = CHAIN.replace("return %b", "%c = arith.muli %b, %a : i8  return %c");
    let text = after_in(&toy([first, second], 0), "canonicalize{test-convergence}", &text);
    assert_has(text, &["{ | %0 = arith.muli %arg0, %arg0 {my.seen}"]);
}

#[test]
fn a_constant_that_an_operation_refuses_reaches_it_through_a_cast() {
    let forward = Pattern::on_name("toy.a", "forward", |op, then| then.replace(op.operands()));
    let text = r#"func.func @f(%n: index, %m: memref<index>) {
        %zero = arith.constant 0 : index
        %step = "toy.a"(%zero) : (index) -> index
        scf.parallel (%i) = (%n) to (%n) step (%step) { memref.store %i, %m[] : memref<index> }
        return }"#;
    let text = greedily(Greedy::default(), &[forward], text).unwrap();
    assert_has(text, &["unrealized_conversion_cast %c0 : index to index"]);
}

/// The blocks of a function after the driver has run with no patterns.
fn simplified(regions: RegionSimplification, body: &str) -> String {
    let text = format!("func.func @f(%a: i8, %b: i8, %c: i1) -> i8 {{\n{body} }}");
    let text = greedily(Greedy { regions, ..Greedy::default() }, &[], &text).unwrap();
    text.lines().map(str::trim).collect::<Vec<_>>().join(" | ")
}

#[test]
fn a_counter_that_only_feeds_itself_goes() {
    let body = "cf.br ^loop(%a, %b : i8, i8)
        ^loop(%count: i8, %x: i8):
            %next = arith.muli %count, %x : i8
            cf.switch %x : i8, [default: ^end, 1: ^loop(%next, %a : i8, i8), 2: ^loop(%count, %b : i8, i8)]
        ^end: return %a : i8";
    assert_has(simplified(RegionSimplification::Disabled, body), &["arith.muli"]);
    let text = simplified(RegionSimplification::Normal, body);
    assert_has(text, &["^bb1(%0: i8):", "1: ^bb1(%arg0 : i8), | 2: ^bb1(%arg1 : i8)"]);
}

#[test]
fn blocks_that_differ_only_in_what_they_read_merge() {
    let body = "cf.cond_br %c, ^one, ^two
        ^one: %x = arith.muli %a, %a : i8  %y = arith.subi %x, %b : i8  return %y : i8
        ^two: %v = arith.muli %b, %b : i8  %w = arith.subi %v, %b : i8  return %w : i8";
    assert_has(simplified(RegionSimplification::Normal, body), &["^bb2"]);
    let text = simplified(RegionSimplification::Aggressive, body);
    assert_has(text, &["^bb1(%arg0 : i8), ^bb1(%arg1 : i8)", "arith.muli %0, %0", "%1, %arg1"]);
}

#[test]
fn an_argument_that_always_gets_one_value_goes() {
    let body = "cf.br ^first(%a : i8)
        ^second(%y: i8): return %y : i8
        ^first(%x: i8): cf.cond_br %c, ^second(%x : i8), ^second(%x : i8)";
    let text = simplified(RegionSimplification::Aggressive, body);
    assert!(text.contains("return %arg0") && !text.contains("%0"), "{text}");
}

#[test]
fn an_attempt_that_gives_up_leaves_the_operation_to_the_next_pattern_unless_it_has_edited() {
    let giving_up = |cleans_up: bool| {
        Pattern::on_name("toy.a", "shy", move |op, then| {
            let result = op.result(0)?.id();
            then.attempt(move |rewriter| {
                let user = rewriter.build("toy.d", &[result], &[])?;
                if cleans_up { rewriter.erase(user).map(|()| false) } else { Ok(false) }
            })
        })
    };
    assert_has(greedily(Greedy::default(), &[giving_up(true)], CHAIN).unwrap(), &["toy.a"]);
    let patterns = [giving_up(true), renaming("toy.a", "toy.b")];
    assert_has(greedily(Greedy::default(), &patterns, CHAIN).unwrap(), &["toy.b"]);
    let error = greedily(Greedy::default(), &[giving_up(false)], CHAIN).unwrap_err();
    assert_has(error.to_string(), &["pattern 'shy'", "reported no match"]);
}

#[test]
fn the_greedy_driver_can_leave_new_operations_alone() {
    let patterns = [renaming("toy.b", "toy.c"), renaming("toy.a", "toy.b")];
    let driver = Greedy { visits_new_ops: false, ..Greedy::default() };
    assert_has(greedily(driver, &patterns, CHAIN).unwrap(), &["toy.b"]);
}
