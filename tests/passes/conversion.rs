//! Converting operations and types.

use dialect_registry::rewrite::*;
use dialect_registry::*;

use crate::support::*;

/// Flattens tuples, which `pair.make` builds and `pair.first` reads.
fn flattening() -> Conversion {
    let make = Pattern::on_name("pair.make", "flatten-make", |_, then| {
        then.edit(|rewriter| {
            let parts = rewriter.converted_operands()?;
            rewriter.replace_with_groups(rewriter.root(), &[&parts])
        })
    });
    let first = Pattern::on_name("pair.first", "flatten-first", |_, then| {
        then.edit(|rewriter| {
            let parts = rewriter.converted_operands()?;
            rewriter.replace(rewriter.root(), &parts[..1])
        })
    });
    let mut conversion = Conversion::new(PatternSet::from_iter([make, first]));
    conversion.illegal(&["pair"]).retype(&["func", "cf", "scf"]).legal(&["arith"]);
    conversion
        .types
        .add_rule(|ty, types| ty.as_tuple().map(|it| types.convert_all(it)).transpose());
    conversion
}

fn converted(conversion: &Conversion, is_full: bool, text: &str) -> Result<String, Diagnostic> {
    let context = context_on(&standard(), 0);
    context.allow_unregistered_dialects(true);
    let mut module = parse_module(&context, &format!("!p = tuple<i8, f32> {text}")).unwrap();
    let root = module.root().id();
    match is_full {
        true => conversion.apply_fully(&mut module, root)?,
        false => conversion.apply_partially(&mut module, root)?,
    }
    module.verify().unwrap();
    Ok(module.to_string().lines().map(str::trim).collect::<Vec<_>>().join(" | "))
}

#[test]
fn one_type_becomes_several_or_none_in_functions_and_calls() {
    let text = r#"func.func private @g(tuple<>, !p {my.hot}) -> !p
        func.func @f(%n: tuple<>, %a: i8, %b: f32) -> i8 {
            %p = "pair.make"(%a, %b) : (i8, f32) -> !p
            %q = call @g(%n, %p) : (tuple<>, !p) -> !p
            %r = "pair.first"(%q) : (!p) -> i8
            return %r : i8 }"#;
    assert_has(
        converted(&flattening(), true, text).unwrap(),
        &[
            "@g(i8 {my.hot}, f32 {my.hot}) -> (i8, f32)",
            "@f(%arg0: i8, %arg1: f32) -> i8 { | %0:2 = call @g(%arg0, %arg1)",
            "(i8, f32) | return %0#0 : i8",
        ],
    );
}

#[test]
fn blocks_and_branches_convert_in_any_order_of_the_text() {
    let text = r#"func.func @f(%p: !p, %c: i1, %n: i8) -> !p {
            cf.br ^start
        ^end(%r: !p): return %r : !p
        ^choose: cf.switch %n : i8, [default: ^end(%q : !p), 1: ^start, 2: ^end(%p : !p)]
        ^start:
            %b = arith.constant 1.0 : f32
            %q = "pair.make"(%n, %b) : (i8, f32) -> !p
            cf.cond_br %c, ^end(%p : !p), ^choose }"#;
    assert_has(
        converted(&flattening(), true, text).unwrap(),
        &[
            "^bb1(%0: i8, %1: f32):",
            "default: ^bb1(%arg3, %cst : i8, f32), | 1: ^bb3, | 2: ^bb1(%arg0, %arg1 : i8, f32)",
            "cf.cond_br %arg2, ^bb1(%arg0, %arg1 : i8, f32), ^bb2",
        ],
    );
}

#[test]
fn loops_and_conditionals_carry_the_new_types() {
    let text = "func.func @f(%p: !p, %c: i1, %n: index) -> !p {
        %q = scf.for %i = %n to %n step %n iter_args(%x = %p) -> !p {
            %y = scf.if %c -> !p { scf.yield %x : !p } else { scf.yield %p : !p }
            scf.yield %y : !p }
        %r = scf.while (%x = %q) : (!p) -> !p { scf.condition(%c) %x : !p }
             do { ^next(%y: !p): scf.yield %y : !p }
        return %r : !p }";
    let text = converted(&flattening(), true, text).unwrap();
    assert_has(&text, &["iter_args(%arg5 = %arg0, %arg6 = %arg1)", "return %1#0, %1#1"]);
    assert!(!text.contains("tuple"), "{text}");
}

const MIXED: &str = r#"func.func @f(%p: !p) {
    "other.use"(%p) : (!p) -> ()
    return }"#;

#[test]
fn a_partial_conversion_leaves_a_cast_for_what_it_does_not_know() {
    let text = converted(&flattening(), false, MIXED).unwrap();
    assert_has(text, &["unrealized_conversion_cast %arg0, %arg1 : i8, f32 to tuple<i8, f32>"]);
    let error = converted(&flattening(), true, MIXED).unwrap_err();
    assert_has(error.message(), &["failed to legalize operation 'other.use'"]);
    assert_eq!(error.position().unwrap().line, 2);
}

#[test]
fn a_full_conversion_needs_a_cast_of_the_users_where_the_two_sides_meet() {
    let mut conversion = flattening();
    conversion.legal(&["other"]);
    let error = converted(&conversion, true, MIXED).unwrap_err();
    assert_has(error.message(), &["from ('i8', 'f32') to ('tuple<i8, f32>') that 'other.use'"]);

    conversion.types.add_cast(|builder, values, types| {
        Ok(Some(vec![builder.build("other.pack", values, types)?.result(0)]))
    });
    assert_has(converted(&conversion, true, MIXED).unwrap(), &[r#""other.pack"(%arg0, %arg1)"#]);
}

#[test]
fn what_stays_illegal_is_an_error_and_the_most_specific_rule_decides() {
    let text = r#""pair.odd"() {fine} : () -> ()
                  "pair.odd"() : () -> ()"#;
    let mut conversion = flattening();
    assert_eq!(converted(&conversion, false, text).unwrap_err().position().unwrap().line, 1);
    conversion.legal(&["*"]).legal_if(&["pair.odd"], |op, _| Ok(op.attribute("fine").is_some()));
    assert_eq!(converted(&conversion, false, text).unwrap_err().position().unwrap().line, 2);
}

#[test]
fn what_a_pattern_builds_is_converted_too_and_a_cycle_is_an_error() {
    let step = |from: &'static str, to: &'static str| {
        Pattern::on_name(from, from, move |_, then| {
            then.replace_by(move |it| it.build(to, &[], &[]))
        })
    };
    let steps = [step("x.b", "y.c"), step("x.a", "x.b"), step("y.c", "x.b")];
    let (mut conversion, text) =
        (Conversion::new(steps.into_iter().collect()), r#""x.a"() : () -> ()"#);
    let error = converted(conversion.illegal(&["x"]), false, text).unwrap_err();
    assert_has(error, &["by pattern 'x.b', pattern 'y.c';"]);
    assert_has(converted(conversion.legal(&["y"]), true, text).unwrap(), &["y.c"]);
}

#[test]
fn chains_of_casts_that_lead_back_are_removed() {
    let cast = "builtin.unrealized_conversion_cast";
    let text = format!(
        "func.func @f(%a: i8) -> (i8, i7) {{
            %b:2 = {cast} %a : i8 to i1, i2
            %c = {cast} %b#0, %b#1 : i1, i2 to i3
            %d = {cast} %c : i3 to i8
            %e = {cast} %d : i8 to i7
            return %d, %e : i8, i7 }}
         %x = {cast} %y : i1 to i2  %y = {cast} %x : i2 to i1"
    );
    let text = after("reconcile-unrealized-casts", &text);
    assert_has(
        text,
        &["{ | %2 = builtin.unrealized_conversion_cast %arg0 : i8 to i7 | return %arg0, %2"],
    );
}
