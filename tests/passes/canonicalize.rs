//! Folding and dead code, on the standard dialects and on one from downstream.

use dialect_registry::*;

use crate::support::*;

fn canonical(body: &str) -> String {
    after("canonicalize", &format!("func.func @f(%a: i8, %c: i1) -> i8 {{\n{body} }}"))
}

#[test]
fn constants_fold_with_wrapping_and_what_is_dead_goes() {
    let text = canonical(
        "%x = arith.constant 100 : i8\n %y = arith.addi %x, %x : i8\n %dead = arith.muli %a, %a : i8
         %z = arith.addi %y, %a : i8\n return %z : i8",
    );
    assert_has(
        text,
        &["{ | %c-56_i8 = arith.constant -56 : i8 | %0 = arith.addi %arg0, %c-56_i8 : i8 | return"],
    );
}

#[test]
fn undefined_results_are_never_folded_to_a_value() {
    let divisions = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"];
    let shifts = ["shli", "shrsi", "shrui"].into_iter().flat_map(|name| [(name, 8), (name, -1)]);
    for (name, right) in divisions.map(|name| (name, 0)).into_iter().chain(shifts) {
        for left in ["%a", "%seven", "%zero", "%right"] {
            let text = canonical(&format!(
                "%seven = arith.constant 7 : i8\n %zero = arith.constant 0 : i8\n %right = arith.constant {right} : i8
                 %x = arith.{name} {left}, %right : i8\n return %x : i8"
            ));
            assert_has(text, &[&format!("arith.{name} ")]);
        }
    }
}

#[test]
fn constants_gather_at_the_start_of_their_own_function() {
    let text = canonical(
        r#"%r = scf.if %c -> i8 { %x = arith.constant 3 : i8  %w = arith.subi %x, %a : i8
                                  scf.yield %w : i8 } else { scf.yield %a : i8 }
           "my.scope"() ({ %y = arith.constant 3 : i8  "my.use"(%y) : (i8) -> () }) : () -> ()
           %z = arith.constant 3 : i8
           %s = arith.subi %r, %z : i8
           return %s : i8"#,
    );
    assert_has(
        &text,
        &[
            "-> i8 { | %c3_i8 = arith.constant 3 : i8 | %0 = scf.if",
            "({ | %c3_i8_0 = arith.constant",
        ],
    );
    assert_eq!(text.matches("arith.constant").count(), 2);
}

#[test]
fn unreachable_blocks_go_and_so_does_what_only_they_used() {
    let text = canonical(
        "%x = arith.muli %a, %a : i8\n return %a : i8
         ^one: %y = arith.addi %y, %x : i8\n cf.br ^two\n ^two: cf.br ^one",
    );
    assert_has(text, &["-> i8 { | return %arg0 : i8 | }"]);
}

#[test]
fn a_graph_region_folds_through_forward_uses_and_survives_cycles() {
    let text = after(
        "canonicalize",
        r#""my.use"(%sum, %cycle) : (i8, i8) -> ()
           %sum = arith.addi %two, %two : i8
           %two = arith.addi %one, %one : i8
           %cycle = arith.addi %other, %zero : i8
           %other = arith.addi %cycle, %zero : i8
           %one = arith.constant 1 : i8
           %zero = arith.constant 0 : i8"#,
    );
    assert_has(text, &["\"my.use\"(%c4_i8, %0)", "%0 = arith.addi %0, %c0_i8"]);
}

/// `toy.negate` and `toy.same` have no folders of their own, and no custom code in any pass.
fn toy(hook: Option<Model>) -> Context {
    let registry = standard();
    let toy = DialectDefinition::dynamic("toy", |dialect| {
        dialect.operation("toy.negate").attach::<dyn SideEffects>(Effects::NONE);
        dialect.operation("toy.same");
        dialect.attach::<dyn MaterializeConstant>(dialects::arith::materialize_constant);
        Ok(())
    });
    registry.insert_definition(toy).unwrap();
    hook.into_iter().for_each(|hook| _ = registry.add_hook("toy", hook));
    context_on(&registry, 0)
}

fn fold_toy<'c>(op: Op<'_, 'c>, operands: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let operand = op.operand(0).unwrap();
    Ok(match (op.name().as_str(), operands[0].and_then(Attribute::as_i64)) {
        ("toy.same", _) => Some(operand.into()),
        (_, value) => value
            .map(|value| Attribute::integer(operand.ty(), -value))
            .transpose()?
            .map(Folded::from),
    }
    .into_iter()
    .collect())
}

const TOY: &str = r#"func.func @f(%a: i8) -> (i8, i8) {
    %five = arith.constant 5 : i8
    %x = "toy.negate"(%five) : (i8) -> i8
    %y = "toy.same"(%a) : (i8) -> i8
    %unused = "toy.negate"(%a) : (i8) -> i8
    return %x, %y : i8, i8 }"#;

#[test]
fn a_fold_hook_added_to_the_registry_folds_the_dialect() {
    let folded = after_in(&toy(Some(Model::new::<dyn Fold>(fold_toy))), "canonicalize", TOY);
    assert_has(
        folded,
        &["{ | %c-5_i8 = arith.constant -5 : i8 | return %c-5_i8, %arg0 : i8, i8 | }"],
    );
    assert_eq!(after_in(&toy(None), "canonicalize", TOY).matches("toy.").count(), 2);
}

#[test]
fn a_hook_that_folds_to_the_wrong_type_is_an_error() {
    let context = toy(Some(Model::new::<dyn Fold>(fold_toy)));
    let text = r#"func.func @f(%a: i8) -> i9 { %y = "toy.same"(%a) : (i8) -> i9  return %y : i9 }"#;
    let mut module = parse_module(&context, text).unwrap();
    let error =
        PassManager::parse("any(canonicalize)", &bundled()).unwrap().run(&mut module).unwrap_err();
    assert_has(error, &["'toy.same' op folded to a value of type i8, not i9"]);
    module.verify().unwrap();
}

#[test]
fn a_chain_that_a_graph_region_lists_backwards_folds_in_one_sweep() {
    const LINKS: usize = 5_000;
    let link = |index: usize| format!("%{} = arith.addi %{index}, %0 : i32\n", index + 1);
    let chain: String = (0..LINKS).rev().map(link).collect();
    let text = format!(
        r#""my.scope"() ({{ %x = arith.muli %{LINKS}, %{LINKS} : i32  "my.use"(%x) : (i32) -> () }}) : () -> ()
           {chain} %0 = arith.constant 1 : i32"#
    );
    let folded = after("canonicalize{max-iterations=1}", &text);
    assert_has(&folded, &[&format!("\"my.use\"(%c{}_i32)", (LINKS + 1).pow(2))]);
    assert_eq!(folded.matches("arith.").count(), 1);
}

#[test]
fn a_dead_chain_that_a_graph_region_lists_backwards_goes_whole() {
    let text = r#"%c = arith.muli %b, %b : i8  %b = arith.muli %a, %a : i8  %a = arith.muli %x, %x : i8
                  %x = "my.source"() : () -> i8"#;
    assert!(!after("canonicalize", text).contains("arith."));
}

#[test]
fn casts_between_type_systems_have_no_effects() {
    let cast = "builtin.unrealized_conversion_cast %a : i8 to";
    let text = format!(
        "func.func @f(%a: i8) -> (i9, i9) {{ %x = {cast} i9  %y = {cast} i9  %z = {cast} i7  \
         return %x, %y : i9, i9 }}"
    );
    assert_eq!(after("cse", &text).matches("_cast").count(), 1);
    assert_eq!(after("canonicalize", &text).matches("_cast").count(), 2);
}

#[test]
#[cfg(feature = "irdl")]
fn an_unreachable_block_stays_where_the_number_of_blocks_is_fixed() {
    let context = context_on(&standard(), 1);
    context.allow_unregistered_dialects(true);
    let text = "irdl.dialect @d { irdl.operation @o { %0 = irdl.region with size 2  irdl.regions(body: %0) } }";
    irdl::append(&context, irdl::Reader::new().parse(&context, text).unwrap()).unwrap();
    let text = r#"func.func @f() { "d.o"() ({ "x.end"() : () -> () ^b: "x.end"() : () -> () }) : () -> () return }"#;
    assert_has(after_in(&context, "canonicalize", text), &["^bb1"]);
}
