//! Dumps of the whole module, and statistics.

use std::sync::{Arc, Mutex};

use dialect_registry::*;

use crate::support::*;

const TWO_LEVELS: &str = "
    func.func private @unused()
    module @inner {
      func.func private @one() -> i32 { %a = arith.constant 1 : i32  return %a : i32 }
      func.func @f() -> (i32, i32) {
        %a = arith.constant 2 : i32
        %b = arith.constant 2 : i32
        %dead = call @one() : () -> i32
        return %a, %b : i32, i32
      }
    }";

/// The dumps and the result of `pipeline` on [`TWO_LEVELS`].
fn dumped(pipeline: &str, printing: IrPrinting, threads: usize) -> (Vec<String>, String) {
    let registry = standard();
    dialects::register_all_inlining(&registry);
    let (context, dumps) = (context_on(&registry, threads), Arc::new(Mutex::new(Vec::new())));
    let mut manager = PassManager::parse(pipeline, &bundled()).unwrap();
    let sink = Arc::clone(&dumps);
    manager.print_ir(printing).on_report(move |dump| sink.lock().unwrap().push(dump.to_owned()));
    let mut module = parse_module(&context, TWO_LEVELS).unwrap();
    manager.run(&mut module).unwrap();
    (dumps.lock().unwrap().clone(), module.to_string())
}

fn whole_after_all() -> IrPrinting {
    IrPrinting { after: PassSelection::All, module_scope: true, ..IrPrinting::default() }
}

#[test]
fn module_scope_shows_the_whole_module_as_it_is_after_each_pass() {
    let pipeline = "builtin.module(builtin.module(func.func(cse)))";
    let (dumps, result) = dumped(pipeline, whole_after_all(), 2);
    assert_eq!(dumps.len(), 2);
    assert_has(&dumps[0], &["(cse) ('func.func' operation: @one) //", "@unused", "%c2_i32_0"]);
    let heading = "// -----// IR Dump After CSE (cse) ('func.func' operation: @f) //----- //";
    assert_eq!(dumps[1], format!("{heading}\n{result}\n\n"));
    assert!(!result.contains("%c2_i32_0"));
}

#[test]
fn module_scope_changes_no_result() {
    for inner in ["inline,func.func(canonicalize,cse),symbol-dce", "func.func(sccp),sccp,inline"] {
        let pipeline = format!("builtin.module(builtin.module({inner}),symbol-dce)");
        let (serial, result) = dumped(&pipeline, whole_after_all(), 0);
        assert_eq!(result, dumped(&pipeline, IrPrinting::default(), 2).1);
        assert_eq!(serial, dumped(&pipeline, whole_after_all(), 2).0);
    }
}

#[test]
fn module_scope_reaches_above_the_operation_that_the_manager_is_run_on() {
    let look = pass_fn("look", |module, run| {
        assert!(module.root().parent_op().is_none() && run.symbols().is_some());
        Ok(())
    });
    let (context, dump) = (context_on(&standard(), 0), Arc::new(Mutex::new(String::new())));
    let (mut module, mut manager, sink) = (functions(&context, 2), just(look), Arc::clone(&dump));
    manager.print_ir(whole_after_all()).on_report(move |text| *sink.lock().unwrap() += text);
    let first = module.root().children().next().unwrap().id();
    manager.run_on(&mut module, first).unwrap();
    assert_has(dump.lock().unwrap(), &["operation: @f0)", "@f1()"]);
}

#[test]
fn a_change_in_what_is_elided_is_still_a_change() {
    let set = |text: &'static str| {
        pass_fn("set", move |module, _| {
            let value = parse_attribute(module.context(), text)?;
            Ok(module.set_attribute(module.root().id(), "my.data", value)?)
        })
    };
    let (mut manager, dumps) = (just(set("dense<[1, 2]> : tensor<2xi8>")), Counter::default());
    manager.add(set("dense<[1, 3]> : tensor<2xi8>")).unwrap();
    manager.add(set("dense<[1, 3]> : tensor<2xi8>")).unwrap();
    let options = PrintOptions { elide_elements_over: Some(1), ..PrintOptions::default() };
    let counter = dumps.clone();
    manager.print_ir(IrPrinting { only_after_change: true, options, ..whole_after_all() });
    manager.on_report(move |dump| {
        assert_has(dump, &["dense_resource<__elided__>"]);
        counter.bump()
    });
    manager.run(&mut Module::new(&Context::new()).unwrap()).unwrap();
    assert_eq!(dumps.get(), 2);
}

#[test]
fn statistics_are_kept_for_each_place_in_the_pipeline_and_add_up_over_runs() {
    let pipeline = "builtin.module(builtin.module(func.func(cse,cse)),symbol-dce)";
    let mut manager = PassManager::parse(pipeline, &bundled()).unwrap();
    assert_eq!(manager.statistics(), None);
    manager.enable_statistics();
    for threads in [0, 2] {
        let context = context_on(&standard(), threads);
        manager.run(&mut parse_module(&context, TWO_LEVELS).unwrap()).unwrap();
    }
    let report = manager.statistics().unwrap();
    let lines: Vec<_> = report.lines().skip(3).map(|it| it.split(" - ").next().unwrap()).collect();
    let expected = [
        "'builtin.module' Pipeline",
        "  'func.func' Pipeline",
        "    CSE",
        "      (S) 2 num-cse'd",
        "      (S) 0 num-dce'd",
        "    CSE",
        "      (S) 0 num-cse'd",
        "      (S) 0 num-dce'd",
        "SymbolDCE",
        "  (S) 2 num-dce'd",
        "",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_new_pass_does_not_inherit_the_statistics_of_one_that_is_gone() {
    let counting = || {
        pass_fn("counting", |_, run| {
            run.count("runs", "How often it ran", 1);
            Ok(())
        })
    };
    let context = Context::new();
    let mut manager = PassManager::new("builtin.module");
    manager.enable_statistics();
    for _ in 0..20 {
        *manager = Pipeline::new("builtin.module");
        manager.add(counting()).unwrap();
        manager.run(&mut Module::new(&context).unwrap()).unwrap();
        assert!(manager.statistics().unwrap().contains("(S) 1 runs"));
    }
}
