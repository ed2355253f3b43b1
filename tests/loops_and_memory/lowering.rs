use std::fmt::Write;

use dialect_registry::dialects::func::Func;
use dialect_registry::dialects::scf::Scf;
use dialect_registry::transforms::ConvertScfToCf;
use dialect_registry::{Context, DialectRegistry, PassManager, parse_module};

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
fn the_pass_registers_cf_which_loads_only_when_a_branch_is_built() {
    let registry = DialectRegistry::new();
    registry.insert::<(Func, Scf)>().unwrap();
    let context = Context::with_registry(&registry).unwrap();
    after(ConvertScfToCf::default(), &context, &function("", ""));
    assert!(context.loaded_by_name("cf").is_none());
    after(ConvertScfToCf::default(), &context, &function("%c: i1", "scf.if %c {}"));
    assert!(context.loaded_by_name("cf").is_some());
}

/// The error of lowering `text`, which must then be as it was.
#[track_caller]
fn refusal(context: &Context, text: &str) -> String {
    let mut module = parse_module(context, text).unwrap();
    let (before, mut manager) = (module.root().to_string(), PassManager::new("builtin.module"));
    manager.add(ConvertScfToCf::default()).unwrap();
    let error = manager.run(&mut module).unwrap_err();
    assert_eq!(module.root().to_string(), before);
    error.to_string()
}

#[test]
fn a_region_that_must_keep_its_blocks_is_refused_before_any_change() {
    let (context, branch) = (context(), "\nscf.if %c {}\n");
    for (owner, body) in [
        ("memref.alloca_scope", format!("memref.alloca_scope {{ {branch} }}")),
        (
            "memref.alloca_scope",
            format!("scf.if %c {{ memref.alloca_scope {{ scf.forall () in () {{ {branch} }} }} }}"),
        ),
        (
            "builtin.module",
            format!("builtin.module {{ %d = arith.constant true {} }}", branch.replace("%c", "%d")),
        ),
        (
            "x.graph",
            format!(r#""x.graph"() ({{ {branch} %v = "x.loop"(%v) : (i1) -> i1 }}) : () -> ()"#),
        ),
        ("x.unended", format!(r#""x.unended"() ({{ {branch} }}) : () -> ()"#)),
    ] {
        let error = refusal(
            &context,
            &function("%c: i1", &format!("scf.if %c {{}} {body} scf.if %c {{}}")),
        );
        let wanted =
            format!(":3:1: error: 'scf.if' op cannot be lowered to branches inside '{owner}'");
        assert!(error.contains(&wanted), "{error}");
    }
    for body in [
        "memref.alloca_scope { scf.forall () in () {} }",
        r#""x.ended"() ({ scf.if %c {} "x.end"() : () -> () }) : () -> ()"#,
    ] {
        after(ConvertScfToCf::default(), &context, &function("%c: i1", body));
    }
}

#[test]
#[cfg(feature = "irdl")]
fn a_definition_that_fixes_the_number_of_blocks_is_respected() {
    use dialect_registry::irdl;

    let context = context();
    let text = "irdl.dialect @d { irdl.operation @o { %0 = irdl.region with size 1  irdl.regions(body: %0) } }";
    irdl::append(&context, irdl::Reader::new().parse(&context, text).unwrap()).unwrap();
    let body = r#""d.o"() ({ scf.if %c {} "x.end"() : () -> () }) : () -> ()"#;
    assert!(refusal(&context, &function("%c: i1", body)).contains("inside 'd.o'"));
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
fn a_switch_compares_the_whole_index() {
    let body = "scf.index_switch %n case 4294967299 { scf.yield } case -3 { scf.yield } default {}";
    let lowered =
        body_of(&after(ConvertScfToCf::default(), &context(), &function("%n: index", body)))
            .join(" ");
    assert!(
        lowered.contains("cf.switch %0 : i64, [ default: ^bb3, 4294967299: ^bb1, -3: ^bb2 ]"),
        "{lowered}"
    );
}

#[test]
fn a_step_that_might_wrap_stops_at_the_bound() {
    lowers_to(
        "%a: i8, %b: i8",
        "scf.for %i = %a to %b step %a : i8 {}",
        "cf.br ^bb1(%arg0 : i8)
         ^bb1(%0: i8):
         %1 = arith.cmpi slt, %0, %arg1 : i8
         cf.cond_br %1, ^bb2, ^bb3
         ^bb2:
         %2 = arith.subi %arg1, %0 : i8
         %3 = arith.minui %arg0, %2 : i8
         %4 = arith.addi %0, %3 : i8
         cf.br ^bb1(%4 : i8)
         ^bb3:",
    );
}

/// Whether the lowering guards the step of a loop, whose bounds and step are constants or unknown.
fn is_guarded(context: &Context, keyword: &str, ty: &str, numbers: [Option<i64>; 3]) -> bool {
    let mut body = String::new();
    for (name, number) in ["lower", "upper", "step"].into_iter().zip(numbers) {
        match number {
            Some(number) => writeln!(body, "%{name} = arith.constant {number} : {ty}").unwrap(),
            None => writeln!(body, "%{name} = builtin.unrealized_conversion_cast to {ty}").unwrap(),
        }
    }
    write!(body, "scf.for {keyword} %i = %lower to %upper step %step : {ty} {{}}").unwrap();
    after(ConvertScfToCf::default(), context, &function("", &body)).to_string().contains("minui")
}

#[test]
fn a_step_is_guarded_if_some_run_of_the_loop_would_wrap() {
    let context = &context();
    for (keyword, least, largest) in [("", -4, 3), ("unsigned", 0, 7)] {
        let choices = |from: i64| (from..=largest).map(Some).chain([None]);
        let values =
            |choice: Option<i64>, from| choice.map_or(from..=largest, |known| known..=known);
        for (lower, upper) in
            choices(least).flat_map(|lower| choices(least).map(move |upper| (lower, upper)))
        {
            for step in choices(1) {
                let wraps = |(first, end): (i64, i64)| {
                    values(step, 1).any(|step| {
                        (first..end).step_by(step as usize).any(|at| at + step > largest)
                    })
                };
                let mut runs = values(lower, least)
                    .flat_map(|first| values(upper, least).map(move |end| (first, end)));
                let (numbers, can_wrap) = ([lower, upper, step], runs.any(wraps));
                // With an unknown step, a guard may be there for nothing.
                if can_wrap || step.is_some() {
                    assert_eq!(
                        is_guarded(context, keyword, "i3", numbers),
                        can_wrap,
                        "{keyword} {numbers:?}"
                    );
                }
            }
        }
    }
    assert!(!is_guarded(context, "", "index", [None; 3]));
    assert!(is_guarded(context, "", "index", [Some(0), Some(i64::MAX), Some(1 << 62)]));
}

#[test]
fn a_loop_whose_length_is_a_multiple_of_its_step_needs_no_guard() {
    for (length, is_guarded) in [(12, false), (13, true), (-6, true), (-4, false)] {
        let body = format!(
            "%step = arith.constant 6 : i8  %length = arith.constant {length} : i8  %end = arith.addi %n, %length : i8
             scf.for %i = %n to %end step %step : i8 {{}}"
        );
        let text =
            after(ConvertScfToCf::default(), &context(), &function("%n: i8", &body)).to_string();
        assert_eq!(text.contains("minui"), is_guarded, "{text}");
    }
}

#[test]
fn a_parallel_loop_that_would_grow_quadratically_is_refused() {
    let lower = |rank: usize, count: usize| {
        let (bounds, list) = (vec!["%n"; rank].join(","), |item| vec![item; count].join(","));
        let counters = (0..rank).map(|dim| format!("%i{dim}")).collect::<Vec<_>>().join(",");
        let (values, types) = (list("%n"), list("index"));
        let regions = list("{ ^bb0(%a: index, %b: index): scf.reduce.return %a : index }");
        let body = format!(
            "scf.parallel ({counters}) = ({bounds}) to ({bounds}) step ({bounds}) init ({values}) -> ({types}) {{
               scf.reduce({values} : {types}) {regions}
             }}"
        );
        let (context, mut manager) = (context(), PassManager::new("builtin.module"));
        manager.add(ConvertScfToCf::default()).unwrap();
        manager.run(&mut parse_module(&context, function("%n: index", &body).as_str()).unwrap())
    };
    assert!(lower(32, 100).is_ok() && lower(100, 32).is_ok());
    assert!(
        lower(33, 33)
            .unwrap_err()
            .message()
            .contains("more than 32 of both dimensions and reductions")
    );
}

#[test]
fn shared_outputs_are_refused_before_anything_changes() {
    let context = context();
    let body = "scf.if %c {}  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<2xi8> {}  scf.if %c {}";
    let mut module =
        parse_module(&context, function("%c: i1, %t: tensor<2xi8>", body).as_str()).unwrap();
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
        writeln!(
            body,
            "%v{link} = scf.while : () -> i8 {{ scf.condition(%c) %v{previous} : i8 }} do {after}"
        )
        .unwrap();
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
    for opening in [
        "scf.for %i# = %n to %n step %n {",
        "scf.forall (%i#) in (2) {",
        "scf.index_switch %n default {",
    ] {
        let openings: String =
            (0..depth).map(|level| opening.replace('#', &level.to_string())).collect();
        let text = function("%n: index", &(openings + &"}".repeat(depth)));
        assert_eq!(
            parse_module(&context, text.as_str())
                .unwrap()
                .root()
                .to_string()
                .matches("scf.")
                .count(),
            depth
        );
        assert!(
            !after(ConvertScfToCf::default(), &context, &text).root().to_string().contains("scf.")
        );
    }
}
