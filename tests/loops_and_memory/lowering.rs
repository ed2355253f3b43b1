use std::fmt::Write;

use dialect_registry::transforms::ConvertScfToCf;
use dialect_registry::{PassManager, parse_module};

use crate::{after, body_of, context, function, samples};

#[track_caller]
fn lowers_to(arguments: &str, body: &str, expected: &str) {
    let lines = body_of(&after(ConvertScfToCf::default(), &context(), &function(arguments, body)));
    assert_eq!(lines, expected.lines().map(str::trim).collect::<Vec<_>>());
}

#[test]
fn every_form_becomes_valid_branches() {
    let context = context();
    for sample in samples().filter(|sample| !sample.contains("shared_outs")) {
        let module = after(ConvertScfToCf::default(), &context, sample);
        assert!(module.root().walk().all(|op| op.name().namespace() != "scf"), "{}", module.root());
        module.verify().unwrap();
    }
}

#[test]
fn cf_loads_only_when_a_branch_is_built() {
    let context = context();
    after(ConvertScfToCf::default(), &context, &function("", ""));
    assert!(context.loaded_by_name("cf").is_none());
    after(ConvertScfToCf::default(), &context, &function("%c: i1", "scf.if %c {}"));
    assert!(context.loaded_by_name("cf").is_some());
}

#[test]
fn a_counted_loop_tests_first_and_keeps_llvm_annotations() {
    lowers_to(
        "%n: i8",
        "%r = scf.for unsigned %i = %n to %n step %n iter_args(%a = %n) -> i8 : i8 { scf.yield %i : i8 }
         {kept = #llvm.loop_annotation<mustProgress = true>, dropped}",
        "cf.br ^bb1(%arg0, %arg0 : i8, i8)
         ^bb1(%0: i8, %1: i8):
         %2 = arith.cmpi ult, %0, %arg0 : i8
         cf.cond_br %2, ^bb2, ^bb3
         ^bb2:
         %3 = arith.addi %0, %arg0 : i8
         cf.br ^bb1(%3, %0 : i8, i8) {kept = #llvm.loop_annotation<mustProgress = true>}
         ^bb3:",
    );
}

#[test]
fn a_negated_condition_swaps_the_arms() {
    lowers_to(
        "%c: i1",
        r#"%t = arith.constant true  %not = arith.xori %c, %t : i1
           scf.if %not { "t.then"() : () -> () } else { "t.else"() : () -> () }"#,
        r#"%true = arith.constant true
           %0 = arith.xori %arg0, %true : i1
           cf.cond_br %arg0, ^bb1, ^bb2
           ^bb1:
           "t.else"() : () -> ()
           cf.br ^bb3
           ^bb2:
           "t.then"() : () -> ()
           cf.br ^bb3
           ^bb3:"#,
    );
}

#[test]
fn a_while_loop_that_only_forwards_has_one_block() {
    lowers_to(
        "%c: i1, %n: i8",
        r#"%r = scf.while (%a = %n) : (i8) -> i8 { scf.condition(%c) %a : i8 } do { ^bb0(%b: i8): scf.yield %b : i8 }
           "t.use"(%r) : (i8) -> ()"#,
        r#"cf.br ^bb1(%arg1 : i8)
           ^bb1(%0: i8):
           cf.cond_br %arg0, ^bb1(%0 : i8), ^bb2
           ^bb2:
           "t.use"(%0) : (i8) -> ()"#,
    );
}

#[test]
fn a_reduction_is_carried_through_the_loop() {
    lowers_to(
        "%n: index",
        "%r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
           scf.reduce(%i : index) { ^bb0(%a: index, %b: index): %d = arith.subi %a, %b : index  scf.reduce.return %d : index }
         }",
        "cf.br ^bb1(%arg0, %arg0 : index, index)
         ^bb1(%0: index, %1: index):
         %2 = arith.cmpi slt, %0, %arg0 : index
         cf.cond_br %2, ^bb2, ^bb3
         ^bb2:
         %3 = arith.subi %1, %0 : index
         %4 = arith.addi %0, %arg0 : index
         cf.br ^bb1(%4, %3 : index, index)
         ^bb3:",
    );
}

#[test]
fn a_switch_compares_the_whole_index_unless_told_to_narrow() {
    let lower = |pass, index: &str, case: i64| {
        let body = format!(
            "%big = arith.constant 4294967299 : index  scf.index_switch {index} case {case} {{ scf.yield }} default {{}}"
        );
        body_of(&after(pass, &context(), &function("%n: index", &body))).join(" ")
    };
    assert!(lower(ConvertScfToCf::default(), "%n", 3).contains("cf.switch %0 : i64, [ default: ^bb2, 3: ^bb1 ]"));

    let narrow = ConvertScfToCf { narrow_switch: true };
    assert!(lower(narrow, "%n", 3).contains("cf.switch %0 : i32, [ default: ^bb2, 3: ^bb1 ]"));
    assert!(lower(narrow, "%big", 3).contains("cf.switch %0 : i64, [ default: ^bb2, 3: ^bb1 ]"));
    assert!(lower(narrow, "%n", (1 << 32) + 3).contains("cf.switch %0 : i64, [ default: ^bb2, 4294967299: ^bb1 ]"));
}

#[test]
fn shared_outputs_are_refused_before_anything_changes() {
    let context = context();
    let body = "scf.if %c {}  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi8> {}  scf.if %c {}";
    let mut module = parse_module(&context, function("%c: i1, %t: tensor<2xi8>", body).as_str()).unwrap();
    let before = module.root().to_string();
    let mut manager = PassManager::new("builtin.module");
    manager.add(ConvertScfToCf::default()).unwrap();
    assert!(manager.run(&mut module).unwrap_err().to_string().contains("bufferize it first"));
    assert_eq!(module.root().to_string(), before);
}

#[test]
fn a_chain_of_loops_hands_its_value_to_every_user() {
    let mut body = String::new();
    for link in 1..=300 {
        let previous = link - 1;
        let after = "{ ^bb0(%a: i8): scf.yield }";
        writeln!(body, "%v{link} = scf.while : () -> i8 {{ scf.condition(%c) %v{previous} : i8 }} do {after}").unwrap();
    }
    let context = context();
    let module = after(ConvertScfToCf::default(), &context, &function("%c: i1, %v0: i8", &body));
    let first = module.root().children().next().unwrap().body().unwrap().argument(1).unwrap();
    assert_eq!(first.uses().count(), 300);
}

#[test]
fn loops_nested_to_the_limit_are_read_printed_and_lowered() {
    let depth = dialect_registry::MAX_REGION_DEPTH - 3;
    let context = context();
    for opening in ["scf.for %i# = %n to %n step %n {", "scf.forall (%i#) in (2) {", "scf.index_switch %n default {"] {
        let openings: String = (0..depth).map(|level| opening.replace('#', &level.to_string())).collect();
        let text = function("%n: index", &(openings + &"}".repeat(depth)));
        assert_eq!(parse_module(&context, text.as_str()).unwrap().root().to_string().matches("scf.").count(), depth);
        assert!(!after(ConvertScfToCf::default(), &context, &text).root().to_string().contains("scf."));
    }
}
