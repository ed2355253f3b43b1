//! What a run visits, reports and refuses.

use std::sync::{Arc, Mutex};

use dialect_registry::pass::FnPass;
use dialect_registry::*;

use crate::support::*;

/// Runs `manager`, and returns its reports, diagnostics and error as they came.
fn transcript(manager: &mut PassManager, module: &mut Module<'_>) -> String {
    let log = Arc::new(Mutex::new(String::new()));
    let (reports, diagnostics) = (Arc::clone(&log), Arc::clone(&log));
    manager.on_report(move |text| *reports.lock().unwrap() += text);
    let handler = module.context().attach_diagnostic_handler(move |diagnostic| {
        *diagnostics.lock().unwrap() += &format!("{diagnostic}\n");
        true
    });
    manager.run(module).unwrap_or_else(|error| module.context().emit(error));
    module.context().detach_diagnostic_handler(handler);
    log.lock().unwrap().clone()
}

fn naming() -> FnPass {
    pass_fn("name", |module, run| {
        run.report(&format!("{} ", module.root().symbol_name().unwrap()));
        Ok(())
    })
}

#[test]
fn a_nested_pipeline_runs_on_the_matching_operations_directly_inside() {
    let context = context_on(&standard(), 2);
    let text =
        "func.func private @a()  module @b { func.func private @c() }  %0 = arith.constant 1 : i32";
    let visited = |path: &[&str], pass: FnPass| {
        let mut manager = PassManager::new("any");
        path.iter()
            .fold(&mut *manager, |outer, &anchor| outer.nest(anchor).unwrap())
            .add(pass)
            .unwrap();
        transcript(&mut manager, &mut parse_module(&context, text).unwrap())
    };
    assert_eq!(visited(&["func.func"], naming()), "a ");
    assert_eq!(visited(&["any"], naming()), "a b ");
    assert_eq!(visited(&["any"], naming().on("builtin.module")), "b ");
    assert_eq!(visited(&["builtin.module", "func.func"], naming()), "c ");
    assert_eq!(visited(&["no.such"], naming()), "");
    assert_has(visited(&["arith.constant"], naming()), &["not marked as 'IsolatedFromAbove'"]);
    assert_has(
        visited(&[], naming().on("func.func")),
        &["unsupported operation", "func.func(name)"],
    );
}

#[test]
fn a_pipeline_needs_a_target_of_its_own_kind() {
    let context = context_on(&standard(), 0);
    context.allow_unregistered_dialects(true);
    let mut module = parse_module(&context, r#""my.op"() : () -> ()"#).unwrap();
    let mut error =
        |text| PassManager::parse(text, &bundled()).unwrap().run(&mut module).unwrap_err();
    assert_has(
        error("func.func(cse)"),
        &["can't run 'func.func' pass manager on 'builtin.module' op"],
    );
    assert_has(
        error("any(my.op(cse))"),
        &["trying to schedule a pass on an unregistered operation"],
    );
    assert_has(just(naming()).run(&mut Module::without_root(&context)).unwrap_err(), &["no root"]);
}

#[test]
fn a_pass_on_one_function_sees_the_symbols_of_the_others() {
    let context = context_on(&standard(), 2);
    let mut module = functions(&context, 3);
    let runs = Counter::default();
    let counter = runs.clone();
    let pass = pass_fn("look", move |module, run| {
        assert!(module.root().parent_op().is_none());
        let other = run.symbols().unwrap().get(StringAttr::new(module.context(), "f2")).unwrap();
        assert!(other.attribute("function_type").is_some());
        counter.bump();
        Ok(())
    });
    on_functions([pass.clone()]).run(&mut module).unwrap();
    let first = module.root().children().next().unwrap().id();
    just(pass).run_on(&mut module, first).unwrap();
    assert_eq!(runs.get(), 4);
}

#[test]
fn reports_and_diagnostics_are_the_same_at_any_thread_count() {
    let inner = just(naming());
    let noisy = pass_fn("noisy", move |module, _| {
        // Earlier functions take longer.
        std::thread::sleep(std::time::Duration::from_micros(50 * (40 - number(module) as u64)));
        inner.run(module)?;
        module.context().emit(Diagnostic::remark(number(module)));
        if number(module) % 10 == 3 { Err(module.root().error("is unlucky")) } else { Ok(()) }
    });
    let transcripts = [0, 1, 2, 8].map(|threads| {
        let mut manager = on_functions([noisy.clone(), naming()]);
        manager.print_ir(IrPrinting { after_failure: true, ..IrPrinting::default() });
        transcript(&mut manager, &mut functions(&context_on(&standard(), threads), 40))
    });
    assert!(transcripts[0].starts_with("f0 remark: 0\nf0 f1 remark: 1\nf1 "), "{}", transcripts[0]);
    assert_has(
        &transcripts[0],
        &["f3 remark: 3\n// -----// IR Dump After noisy Failed (noisy)", "\nf39 -:4:1: error"],
    );
    assert_eq!(transcripts[0].matches("is unlucky").count(), 4);
    assert!(transcripts.iter().all(|other| *other == transcripts[0]));
}

#[test]
fn a_panic_fails_the_run_and_leaves_everything_usable() {
    for threads in [0, 4] {
        let context = context_on(&standard(), threads);
        let mut module = functions(&context, 8);
        let text = module.to_string();
        let manager = on_functions([pass_fn("fragile", |module, _| {
            assert!(number(module) != 5, "five");
            Ok(())
        })]);
        let error = manager.run(&mut module).unwrap_err();
        assert_eq!(
            error.to_string(),
            "-:6:1: error: pass 'fragile' failed on 'func.func' @f5: panicked: five"
        );
        assert_eq!(module.to_string(), text);
        manager.run(&mut functions(&context, 5)).unwrap();
    }
}

#[test]
fn a_pass_that_replaces_its_module_is_an_error() {
    let context = context_on(&standard(), 0);
    let swap = pass_fn("swap", |module, _| {
        *module = Module::new(module.context())?;
        Ok(())
    });
    assert_has(
        just(swap.clone()).run(&mut functions(&context, 1)).unwrap_err(),
        &["pass 'swap' replaced"],
    );
    assert_has(on_functions([swap]).run(&mut functions(&context, 1)).unwrap_err(), &["replace"]);
}

#[test]
fn broken_ir_is_blamed_on_the_pass_that_broke_it() {
    let context = context_on(&standard(), 0);
    let mut manager = on_functions([building("func.return"), naming()]);
    let text = transcript(&mut manager, &mut functions(&context, 1));
    assert_has(&text, &["error: 'func.return' op", "note: after pass 'build-func.return'"]);
    assert!(!text.contains("f0 "));
    assert_eq!(transcript(manager.verify_each(false), &mut functions(&context, 1)), "f0 ");
}

#[test]
fn a_function_pass_that_breaks_a_call_elsewhere_is_caught() {
    let context = context_on(&standard(), 2);
    let mut module = parse_module(
        &context,
        "func.func @f0() { call @f1() : () -> ()\n return } func.func private @f1()",
    );
    let rename = pass_fn("rename", |module, _| {
        let name = Attribute::string(module.context(), format!("g{}", number(module)));
        Ok(module.set_attribute(module.root().id(), "sym_name", name)?)
    });
    let error = on_functions([rename]).run(module.as_mut().unwrap()).unwrap_err();
    assert_has(error, &["'f1' does not reference a valid function"]);

    let same_name = pass_fn("same-name", |module, _| {
        Ok(module.set_attribute(
            module.root().id(),
            "sym_name",
            Attribute::string(module.context(), "g"),
        )?)
    });
    assert_has(
        on_functions([same_name]).run(&mut functions(&context, 2)).unwrap_err(),
        &["redefinition"],
    );
}

#[test]
fn ir_is_printed_around_the_chosen_passes() {
    let context = context_on(&standard(), 0);
    let headers = |printing: IrPrinting| {
        let mut manager =
            PassManager::parse("any(func.func(cse,canonicalize))", &bundled()).unwrap();
        let mut module =
            parse_module(&context, "func.func @f() { %0 = arith.constant 1 : i8\n return }")
                .unwrap();
        let text = transcript(manager.print_ir(printing), &mut module);
        let header = |line: &str| {
            Some(line.strip_prefix("// -----// IR Dump ")?.split(" (").next()?.to_owned())
        };
        text.lines().filter_map(header).collect::<Vec<_>>()
    };
    let after_all = IrPrinting { after: PassSelection::All, ..IrPrinting::default() };
    let before = PassSelection::Named(vec!["canonicalize".to_owned()]);
    assert_eq!(
        headers(IrPrinting { before, ..after_all.clone() }),
        ["After CSE", "Before Canonicalizer", "After Canonicalizer"]
    );
    assert_eq!(headers(IrPrinting { only_after_change: true, ..after_all }), ["After CSE"]);
    assert!(headers(IrPrinting::default()).is_empty());
}

#[test]
fn times_are_kept_for_each_pass_when_asked() {
    let context = context_on(&standard(), 2);
    let mut manager =
        PassManager::parse("any(func.func(cse,canonicalize,cse))", &bundled()).unwrap();
    manager.run(&mut functions(&context, 4)).unwrap();
    assert!(manager.times().is_empty());
    manager.enable_timing().run(&mut functions(&context, 4)).unwrap();
    let titles: Vec<_> = manager.times().into_iter().map(|(title, _)| title).collect();
    assert_eq!(titles, ["CSE", "Canonicalizer", "Verifier"]);
}

#[test]
fn operation_counts_come_as_a_table_or_as_json() {
    let context = context_on(&standard(), 0);
    context.allow_unregistered_dialects(true);
    let report = |pipeline, text| {
        transcript(
            &mut PassManager::parse(pipeline, &bundled()).unwrap(),
            &mut parse_module(&context, text).unwrap(),
        )
    };
    assert_eq!(
        report("any(print-op-stats)", "func.func @f() { return } func.func private @g()"),
        "Operations encountered:\n-----------------------\n  builtin.module , 1\n     func.func   \
         , 2\n     func.return , 1\n"
    );
    let json = report("any(print-op-stats{json})", r#""a.\22\\\0Aé"() : () -> ()"#);
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json, serde_json::json!({"a.\"\\\né": 1, "builtin.module": 1}));
}

#[test]
fn only_a_pass_that_edits_is_verified_again() {
    let checks = Counter::default();
    let counter = checks.clone();
    struct Counting(Counter);
    impl OpHooks for Counting {
        fn verify(&self, _: Op<'_, '_>) -> Result<(), Diagnostic> {
            self.0.bump();
            Ok(())
        }
    }
    let context = context_on(&standard(), 0);
    let toy = DialectDefinition::dynamic("toy", move |toy| {
        toy.operation("toy.op").attach::<dyn OpHooks>(Counting(counter.clone()));
        Ok(())
    });
    context.load_definition(&toy).unwrap();
    let mut module = functions(&context, 1);
    let idle = || pass_fn("idle", |_, _| Ok(()));
    let relocate = pass_fn("relocate", |module, _| {
        Ok(module.set_location(module.root().id(), Location::unknown(module.context()))?)
    });
    on_functions([building("toy.op"), idle(), idle(), relocate, idle()]).run(&mut module).unwrap();
    assert_eq!(checks.get(), 2);

    // A pass that says it has edited nothing is believed only if it has not.
    let mut run = |edits: bool| {
        let pass = pass_fn("claims", move |module, run| {
            run.mark_unchanged();
            let location = Location::unknown(module.context());
            Ok(if edits { module.set_location(module.root().id(), location) } else { Ok(()) }?)
        });
        let mut manager = PassManager::new("builtin.module");
        manager.add(pass).unwrap();
        manager.run(&mut module).map(|()| checks.get()).unwrap()
    };
    assert_eq!([run(false), run(true)], [2, 3]);
}

#[test]
fn a_misspelt_anchor_is_an_error_and_not_a_pipeline_that_never_runs() {
    let context = context_on(&standard(), 0);
    let run = |anchor: &str| {
        let manager =
            PassManager::parse(&format!("builtin.module({anchor}(cse))"), &bundled()).unwrap();
        manager.run(&mut functions(&context, 1))
    };
    assert_has(run("func.fnuc").unwrap_err(), &["'func.fnuc'", "did you mean 'func.func'?"]);
    assert_has(run("func").unwrap_err(), &["no operation of the dialect 'func'"]);
    for absent in ["builtin.module", "gpu.module"] {
        run(absent).unwrap();
    }
}
