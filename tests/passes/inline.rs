//! `inline`.

use std::fmt::Write;

use dialect_registry::*;

use crate::support::*;
use crate::toy::*;

const BARE: &str = "inline{default-pipeline=}";
const DOUBLE: &str = "func.func private @double(%x: i32) -> i32 {
    %y = arith.addi %x, %x : i32  return %y : i32 }";
const PICK: &str = "func.func private @pick(%c: i1, %x: i32) -> i32 {
    cf.cond_br %c, ^yes, ^no
    ^yes: return %x : i32
    ^no: %y = arith.muli %x, %x : i32  return %y : i32 }";

fn inlined<'c>(context: &'c Context, pipeline: &str, text: &str) -> Module<'c> {
    let mut module = parse_module(context, text).unwrap();
    let manager = PassManager::parse(&format!("builtin.module({pipeline})"), &bundled()).unwrap();
    manager.run(&mut module).unwrap();
    module
}

fn calls_left(pipeline: &str, text: &str) -> usize {
    let context = with_toy(0);
    let module = inlined(&context, pipeline, text);
    count(&module, "func.call") + count(&module, "toy.call")
}

#[test]
fn callees_are_simplified_with_their_arguments_and_then_erased() {
    let main = "func.func @main() -> i32 { %c = arith.constant 3 : i32
        %f = constant @double : (i32) -> i32
        %x = call @double(%c) : (i32) -> i32
        %y = call_indirect %f(%x) : (i32) -> i32  return %y : i32 }";
    assert_eq!(
        toy_after("inline", &format!("{DOUBLE} {main}")),
        "module { | func.func @main() -> i32 { | %c12_i32 = arith.constant 12 : i32 | \
         return %c12_i32 : i32 | } | }"
    );
}

#[test]
fn a_function_stays_while_anything_else_may_use_it() {
    let main = |attributes| {
        format!(
            "func.func @main(%x: i32) -> i32 {attributes} {{
             %y = call @double(%x) : (i32) -> i32  return %y : i32 }}"
        )
    };
    for text in [
        format!("{} {}", DOUBLE.replace("private", ""), main("")),
        format!("{DOUBLE} {}", main("attributes {my.hook = [@double]}")),
        format!(r#"{DOUBLE} {} "my.table"() {{entry = #my.entry<@double>}} : () -> ()"#, main("")),
    ] {
        let output = toy_after(BARE, &text);
        assert!(output.contains("@double(%arg0: i32)") && !output.contains("call"), "{output}");
    }
}

#[test]
fn returns_become_branches_only_where_a_region_may_have_blocks() {
    let text = format!(
        "{PICK} func.func @main(%c: i1, %x: i32) -> i32 {{
         %a = call @pick(%c, %x) : (i1, i32) -> i32
         %b = call @pick(%c, %a) : (i1, i32) -> i32
         scf.if %c {{ %unused = func.call @pick(%c, %b) : (i1, i32) -> i32 }}
         return %b : i32 }}"
    );
    assert_has(
        toy_after(BARE, &text),
        &["cf.br ^bb3(%arg1 : i32)", "%2 = arith.muli %1, %1", "func.call @pick(%arg0, %3)"],
    );
}

#[test]
fn what_is_unknown_or_refuses_is_left_alone() {
    let calls = |callee: &str, body: &str, site: &str| {
        let main = format!("func.func @main() {{ {site}  return }}");
        calls_left(BARE, &format!("func.func @f() {callee} {{ {body}  return }} {main}"))
    };
    let call = "func.call @f() : () -> ()";
    assert_eq!(calls("", "", call), 0);
    assert_eq!(calls("attributes {no_inline}", "", call), 1);
    assert_eq!(calls("", "", "call @f() {no_inline} : () -> ()"), 1);
    assert_eq!(calls("", r#""my.op"() : () -> ()"#, call), 1);
    assert_eq!(calls("", r#""toy.pinned"() : () -> ()"#, call), 1);
    assert_eq!(calls("", "", &format!(r#""my.op"() ({{ {call} }}, {{}}) : () -> ()"#)), 1);
}

#[test]
fn stack_is_not_allocated_in_a_loop() {
    let calls = |body: &str| {
        let callee = "func.func @f() { %m = memref.alloca() : memref<f32>  return }";
        calls_left(BARE, &format!("{callee} func.func @main(%n: index, %c: i1) {{ {body} }}"))
    };
    assert_eq!(calls("cf.br ^next  ^next: call @f() : () -> ()  return"), 0);
    assert_eq!(calls("scf.for %i = %n to %n step %n { func.call @f() : () -> () }  return"), 1);
    assert_eq!(calls("cf.br ^a  ^a: call @f() : () -> ()  cf.cond_br %c, ^a, ^b  ^b: return"), 1);
}

#[test]
fn a_missing_extension_is_an_error_that_names_it() {
    let context = context_on(&standard(), 0);
    let text = "func.func @f() { return }\nfunc.func @main() { call @f() : () -> ()  return }";
    let manager = PassManager::parse("builtin.module(inline)", &bundled()).unwrap();
    let error = manager.run(&mut parse_module(&context, text).unwrap()).unwrap_err();
    assert_has(error, &["-:1:18", "Inlining", "'func'", "register_all_inlining"]);
}

#[test]
fn a_strangers_functions_are_inlined_with_its_casts() {
    let text = |ty: &str| {
        format!(
            r#"toy.func private @same(%x: {ty}) -> {ty} {{ "toy.return"(%x) : ({ty}) -> () }}
            func.func @main(%x: tensor<2xf64>) -> tensor<2xf64> {{
              %y = "toy.call"(%x) {{callee = @same}} : (tensor<2xf64>) -> tensor<2xf64>
              return %y : tensor<2xf64> }}"#
        )
    };
    assert_has(
        toy_after(BARE, &text("tensor<*xf64>")),
        &[r#"%0 = "toy.cast"(%arg0) : (tensor<2xf64>) -> tensor<*xf64> | %1 = "toy.cast"(%0)"#],
    );
    assert_eq!(calls_left(BARE, &text("f64")), 1);
}

#[test]
fn a_callable_value_is_inlined_with_what_it_captures() {
    let text = r#"func.func @main(%x: i32, %y: i32) -> i32 {
        %f = "toy.lambda"() ({ ^entry(%a: i32):
          %sum = arith.addi %a, %x : i32  "toy.return"(%sum) : (i32) -> () }) : () -> none
        %z = "toy.apply"(%f, %y) : (none, i32) -> i32  return %z : i32 }"#;
    assert_has(toy_after(BARE, text), &["%1 = arith.addi %arg1, %arg0 : i32 | return %1"]);
}

#[test]
fn a_symbol_that_captures_a_value_is_not_inlined() {
    let text = r#"%outside = arith.constant 1 : i32
        "toy.lambda"() ({ "toy.return"(%outside) : (i32) -> () }) {sym_name = "f"} : () -> ()
        func.func @main() { %x = "toy.call"() {callee = @f} : () -> i32  return }"#;
    assert_eq!(calls_left(BARE, text), 1);
}

#[test]
fn references_do_not_move_to_another_table() {
    let calls = |body: &str| {
        calls_left(
            BARE,
            &format!(
                r#"module @lib {{ func.func private @g()  func.func @f() {{ {body}  return }} }}
                func.func @main() {{ "toy.call"() {{callee = @lib::@f}} : () -> ()  return }}"#
            ),
        )
    };
    assert_eq!((calls(""), calls("call @g() : () -> ()")), (0, 2));
}

#[test]
fn a_call_that_is_given_its_own_result_leaves_valid_ir() {
    let text = "func.func private @same(%x: i32) -> i32 { return %x : i32 }
        func.func @main() { return  ^dead: %x = call @same(%x) : (i32) -> i32  return }";
    assert_eq!(calls_left(BARE, text), 0);
}

#[test]
fn a_constant_that_its_user_refuses_is_kept_from_it() {
    let text = "func.func private @f(%n: index) {
        scf.parallel (%i) = (%n) to (%n) step (%n) {}
        return }
        func.func @main() { %zero = arith.constant 0 : index
        call @f(%zero) : (index) -> ()  return }";
    assert_has(toy_after(BARE, text), &["unrealized_conversion_cast %c0"]);
}

#[test]
fn locations_list_the_calls_from_the_inside_out() {
    let context = with_toy(0);
    let text = r#"func.func private @inner() { %c = arith.constant 1 : i32 loc("c")  return }
        func.func private @outer() { call @inner() : () -> () loc("b")  return }
        func.func @main() { call @outer() : () -> () loc("a")  return }"#;
    let module = inlined(&context, BARE, text);
    let constant = module.root().walk().nth(2).unwrap();
    assert_eq!(constant.location().to_string(), r#"loc(callsite("c" at callsite("b" at "a")))"#);
}

#[test]
fn options_choose_the_pipelines_and_the_callees() {
    let main = "func.func @main(%x: i32) -> i32 { %y = call @double(%x) : (i32) -> i32
        %z = arith.addi %x, %x : i32  %w = arith.muli %y, %z : i32  return %w : i32 }";
    let text = format!("{DOUBLE} {main}");
    assert_eq!(calls_left("inline{inlining-threshold=49}", &text), 1);
    assert_eq!(calls_left("inline{inlining-threshold=50}", &text), 0);
    for (options, is_merged) in [
        ("default-pipeline=cse", true),
        ("default-pipeline=cse max-iterations=1", false),
        ("op-pipelines=toy.func(sccp),func.func(sccp,cse)", true),
        ("op-pipelines=toy.func(cse)", false),
    ] {
        let output = toy_after(&format!("inline{{{options}}}"), &text);
        assert_eq!(output.contains("arith.muli %0, %0"), is_merged, "{options}");
    }
}

#[test]
fn pipelines_in_options_print_read_back_and_are_checked() {
    let parse = |text: &str| Pipeline::parse(text, &bundled());
    let text =
        "any(inline{default-pipeline=cse,inline op-pipelines=func.func(print-op-stats{json})})";
    let printed = parse(text).unwrap().to_string();
    assert_eq!(parse(&printed).unwrap().to_string(), printed);
    let deep = format!("any({}cse{})", "inline{default-pipeline=".repeat(99), "}".repeat(99));
    for (text, cause) in [
        ("any(inline{default-pipeline=cze})", "did you mean 'cse'"),
        ("any(inline{op-pipelines=cse})", "such as 'func.func(cse)'"),
        (&deep, "nest deeper than the limit of 4"),
    ] {
        assert_has(parse(text).unwrap_err(), &[cause]);
    }
}

#[test]
fn what_a_pipeline_in_an_option_declares_is_registered() {
    let registry = DialectRegistry::new();
    registry.insert::<dialects::func::Func>().unwrap();
    registry.insert::<dialects::scf::Scf>().unwrap();
    let text = "func.func @f(%c: i1) { scf.if %c {}  return }";
    let pipeline = "inline{default-pipeline=convert-scf-to-cf}";
    assert_has(after_in(&context_on(&registry, 0), pipeline, text), &["cf.cond_br"]);
}

/// Functions `@f0` to `@f{last}`, of which only the last is public. `callees` says what each calls.
fn graph(last: usize, callees: impl Fn(usize) -> Vec<usize>) -> String {
    let mut text = String::new();
    for number in 0..=last {
        let (visibility, callees) = (if number == last { "" } else { "private" }, callees(number));
        writeln!(text, "func.func {visibility} @f{number}(%v0: i32) -> i32 {{").unwrap();
        for (index, callee) in callees.iter().enumerate() {
            writeln!(text, "%v{} = call @f{callee}(%v{index}) : (i32) -> i32", index + 1).unwrap();
        }
        match callees.len() {
            0 => text += "%square = arith.muli %v0, %v0 : i32  return %square : i32 }\n",
            count => writeln!(text, "return %v{count} : i32 }}").unwrap(),
        }
    }
    text
}

#[test]
fn recursion_ends() {
    assert_eq!(calls_left(BARE, &graph(1, |_| vec![0])), 2);
    let ring = graph(3, |number| vec![(number + 1) % 3]);
    assert!((1..=4).contains(&calls_left(BARE, &ring)));
}

#[test]
fn a_doubling_chain_stops_growing() {
    let context = with_toy(0);
    let text = graph(60, |number| number.checked_sub(1).map_or(vec![], |it| vec![it; 2]));
    let module = inlined(&context, BARE, &text);
    assert!((100_000..600_000).contains(&module.root().walk().count()));
}

#[test]
fn a_long_chain_of_calls_needs_no_stack() {
    let context = with_toy(0);
    let text = graph(20_000, |number| number.checked_sub(1).into_iter().collect());
    let run = || {
        let mut module = inlined(&context, "sccp,symbol-dce", &text);
        let inline = PassManager::parse(&format!("builtin.module({BARE})"), &bundled()).unwrap();
        inline.run(&mut module).unwrap();
        assert_eq!(module.root().walk().count(), 4);
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(512 << 10).spawn_scoped(scope, run).unwrap();
    });
}

#[test]
fn regions_never_nest_past_the_limit() {
    let nest = |body: &str| format!("{}{body}{}", "scf.if %c {".repeat(127), "}".repeat(127));
    let text = |wrap: &dyn Fn(String) -> String| {
        format!(
            "func.func private @f(%c: i1) {{ {}  return }}
             func.func @main(%c: i1) {{ {}  return }}",
            nest(""),
            wrap(nest("func.call @f(%c) : (i1) -> ()"))
        )
    };
    let check = move || {
        assert_eq!(calls_left(BARE, &text(&|body| body)), 0);
        assert_eq!(calls_left(BARE, &text(&|body| format!("scf.if %c {{ {body} }}"))), 1);
    };
    // The parser's frames are large in a debug build.
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(32 << 20).spawn_scoped(scope, check).unwrap();
    });
}

#[test]
fn threads_and_loaded_dialects_change_nothing() {
    let pipeline = "inline,sccp,loop-invariant-code-motion,func.func(cse),symbol-dce";
    for seed in 0..4 {
        let callees = |number: usize| {
            let mut random = fastrand::Rng::with_seed(seed * 1000 + number as u64);
            let reach = if random.usize(..40) == 0 { 100 } else { number.max(1) };
            (0..random.usize(..3)).map(|_| random.usize(..reach)).collect()
        };
        let text = graph(100, callees).replacen("private", "", 70);
        // Nothing loads `cf` until `@twice` is inlined.
        let text = format!(
            "{text} func.func private @twice(%x: i32) -> i32 {{
               return %x : i32  ^dead: return %x : i32 }}
             func.func @last(%x: i32) -> i32 {{
               %y = call @twice(%x) : (i32) -> i32  return %y : i32 }}"
        );
        let output = |threads, preloads: bool| {
            let context = with_toy(threads);
            if preloads {
                context.load_all().unwrap();
            }
            let options = PrintOptions { debug_info: true, ..PrintOptions::default() };
            let bare = inlined(&context, BARE, &text).root().to_text(&options);
            bare + &inlined(&context, pipeline, &text).root().to_text(&options)
        };
        let expected = output(1, false);
        assert!(expected.contains("cf.br"));
        for (threads, preloads) in [(1, true), (2, false), (16, false), (16, true)] {
            assert!(output(threads, preloads) == expected, "seed {seed}, {threads} threads");
        }
    }
}
