//! Loading dialects and appending registries while pipelines run.

use std::sync::{Arc, Barrier};

use dialect_registry::pass::FnPass;
use dialect_registry::*;

use crate::support::*;

fn declaring(pass: FnPass, dialect: &DialectDefinition) -> FnPass {
    let dialect = dialect.clone();
    pass.declaring(move |needs| needs.insert_definition(dialect.clone()))
}

fn bringing(extension: Extension) -> FnPass {
    pass_fn("bring", |_, _| Ok(())).declaring(move |needs| {
        needs.add_extension(extension.clone());
        Ok(())
    })
}

/// The ways in which a pass that declares nothing can start `inner`.
fn starters(inner: FnPass) -> [FnPass; 3] {
    let inner = Arc::new(just(inner));
    let (second, third) = (Arc::clone(&inner), Arc::clone(&inner));
    [
        pass_fn("through-the-run", move |module, run| {
            run.run_pipeline(&inner, module, module.root().id())
        }),
        pass_fn("with-a-manager", move |module, _| second.run(module)),
        pass_fn("on-other-workers", move |module, _| {
            let context = module.context();
            let outcomes =
                context.map_in_order(vec![(); 8], |()| third.run(&mut Module::new(context)?));
            assert!(outcomes.iter().all(|outcome| outcome.is_ok() == outcomes[0].is_ok()));
            third.run(module)
        }),
    ]
}

#[test]
fn an_inner_pipeline_gets_the_dialect_that_it_declares() {
    let (b, loads) = counted("b");
    for (round, outer) in starters(declaring(building("b.op"), &b)).into_iter().enumerate() {
        let context = context_on(&standard(), 8);
        let mut module = functions(&context, 8);
        on_functions([outer]).run(&mut module).unwrap();
        assert_eq!((count(&module, "b.op"), loads.get()), (8, round + 1));
    }
}

#[test]
fn an_inner_pipeline_may_bring_what_the_context_has() {
    let (registry, (extension, runs)) = (standard(), marking("mark", &["func"], "func.return"));
    registry.add_extension(extension.clone());
    for outer in starters(bringing(extension).declaring(register_all_dialects)) {
        let (context, before) = (context_on(&registry, 4), runs.get());
        let available = context.available_dialects();
        on_functions([outer]).run(&mut functions(&context, 8)).unwrap();
        assert_eq!((context.available_dialects(), runs.get()), (available, before + 1));
    }
}

#[test]
fn an_inner_pipeline_may_bring_a_new_dialect_with_its_extension() {
    for outer in starters(declaring(bringing(marking("mark", &["b"], "b.op").0), &counted("b").0)) {
        let context = context_on(&standard(), 4);
        on_functions([outer]).run(&mut functions(&context, 8)).unwrap();
        assert!(context.operation_name("b.op").has_interface::<Marked>().unwrap());
    }
}

#[test]
fn an_inner_pipeline_may_not_extend_a_dialect_in_use() {
    let (extension, runs) = marking("latecomer", &["func"], "func.return");
    for threads in [0, 4] {
        for outer in starters(bringing(extension.clone())) {
            let context = context_on(&standard(), threads);
            let mut module = functions(&context, 8);
            let (outcome, others) =
                context.capture_diagnostics(|| on_functions([outer]).run(&mut module));
            assert_has(
                outcome.unwrap_err(),
                &["`latecomer`", "dialect 'func'", "declare it in the outer pass"],
            );
            assert_eq!((others.len(), runs.get()), (7, 0));
        }
    }
}

#[test]
fn declaring_the_extension_in_the_outer_pass_is_the_cure() {
    let (extension, runs) = marking("latecomer", &["func"], "func.return");
    let [outer, ..] = starters(bringing(extension.clone()));
    let context = context_on(&standard(), 4);
    on_functions([outer, bringing(extension)]).run(&mut functions(&context, 8)).unwrap();
    assert_eq!(runs.get(), 1);
}

#[test]
fn a_run_after_another_or_on_another_context_is_not_inside_it() {
    let manager = Arc::new(just(bringing(marking("mark", &["builtin"], "builtin.module").0)));
    let inner = Arc::clone(&manager);
    let elsewhere = pass_fn("elsewhere", move |_, _| inner.run(&mut Module::new(&Context::new())?));
    let context = context_on(&standard(), 0);
    let mut module = functions(&context, 2);
    on_functions([elsewhere]).run(&mut module).unwrap();
    manager.run(&mut module).unwrap();
}

#[test]
fn appending_the_same_registry_in_mid_run_applies_it_once() {
    let (registry, (extension, runs)) =
        (Arc::new(standard()), marking("mark", &["func"], "func.return"));
    registry.add_extension(extension);
    let context = context_on(&registry, 4);
    let again =
        pass_fn("again", move |module, _| Ok(module.context().append_registry(&registry)?));
    on_functions([again]).run(&mut functions(&context, 1000)).unwrap();
    assert_eq!((runs.get(), context.pending_extensions().len()), (1, 0));
}

#[test]
fn running_a_pipeline_again_does_not_apply_its_closures_again() {
    let runs = [Counter::default(), Counter::default()];
    let passes = runs.clone().map(|runs| {
        pass_fn("extend", |_, _| Ok(())).declaring(move |needs| {
            let runs = runs.clone();
            needs.add_extension(Extension::new(move |_: &mut Stage, _: &Builtin| {
                runs.bump();
                Ok(())
            }));
            Ok(())
        })
    });
    let (manager, context) = (on_functions(passes), context_on(&standard(), 0));
    let mut module = functions(&context, 1);
    (0..1000).for_each(|_| manager.run(&mut module).unwrap());
    assert_eq!(runs.map(|runs| runs.get()), [1, 1]);
}

#[test]
fn host_threads_run_pipelines_on_one_context_without_preloading() {
    const NAMES: [&str; 4] = ["d0.op", "d1.op", "d2.op", "d3.op"];
    for _ in 0..20 {
        let dialects: Vec<_> = (0..4).map(|index| counted(&format!("d{index}"))).collect();
        let (context, start) = (Context::with_registry(&standard()).unwrap(), Barrier::new(8));
        std::thread::scope(|scope| {
            for thread in 0..8 {
                let (context, start, dialects) = (&context, &start, &dialects);
                scope.spawn(move || {
                    let used = [thread % 4, (thread + 1) % 4];
                    let manager = on_functions(
                        used.map(|index| declaring(building(NAMES[index]), &dialects[index].0)),
                    );
                    start.wait();
                    let mut module = functions(context, 4);
                    manager.run(&mut module).unwrap();
                    assert_eq!(used.map(|index| count(&module, NAMES[index])), [4, 4]);
                });
            }
        });
        assert!(dialects.iter().all(|(_, loads)| loads.get() == 1));
    }
}

/// Runs the passes that the function's attribute `my.script` names.
fn interpreter(passes: Arc<PassRegistry>) -> FnPass {
    pass_fn("interpret", move |module, run| {
        let script = module
            .root()
            .attribute("my.script")
            .and_then(Attribute::as_string)
            .unwrap()
            .to_str_lossy();
        run.run_pipeline(
            Pipeline::new("any").add_text(&script, &passes)?,
            module,
            module.root().id(),
        )
    })
}

fn scripted<'c>(context: &'c Context, script: &str) -> Module<'c> {
    parse_module(
        context,
        &format!(r#"func.func @f() attributes {{my.script = "{script}"}} {{ return }}"#),
    )
    .unwrap()
}

#[test]
fn a_pass_named_in_the_input_gets_its_dialect_and_no_other() {
    let passes = Arc::new(PassRegistry::new());
    let manager = on_functions([interpreter(Arc::clone(&passes))]);
    // These arrive late, as from a plugin.
    let (used, unused) = (counted("used"), counted("unused"));
    for pass in
        [declaring(building("used.op"), &used.0), declaring(building("unused.op"), &unused.0)]
    {
        passes.register(move || pass.clone()).unwrap();
    }
    let context = context_on(&standard(), 2);
    let mut module = scripted(&context, "build-used.op");
    manager.run(&mut module).unwrap();
    assert_eq!((count(&module, "used.op"), used.1.get(), unused.1.get()), (1, 1, 0));
    assert!(context.loaded_by_name("scf").is_none());
}

#[test]
fn an_undeclared_dialect_loads_if_registered_and_is_an_error_if_not() {
    let (registry, passes) = (standard(), Arc::new(PassRegistry::new()));
    registry.insert_definition(counted("known").0).unwrap();
    passes.register(|| building("known.op")).unwrap();
    passes.register(|| pass_fn("lower", |module, _| build(module, "absent.op"))).unwrap();
    let (manager, context) = (on_functions([interpreter(passes)]), context_on(&registry, 2));

    let error = manager.run(&mut scripted(&context, "lower")).unwrap_err();
    assert_has(&error, &["-:1:1", "pass 'lower'", "'absent.op'", "'absent' is not registered"]);
    assert!(!error.message().contains("loaded"));

    let mut module = scripted(&context, "build-known.op");
    manager.run(&mut module).unwrap();
    assert_eq!(count(&module, "known.op"), 1);
}

#[test]
fn a_script_that_runs_itself_is_stopped() {
    let passes = Arc::new(PassRegistry::new());
    let pass = interpreter(Arc::clone(&passes));
    let manager = on_functions([pass.clone()]);
    passes.register(move || pass.clone()).unwrap();
    let context = context_on(&standard(), 0);
    assert_has(
        manager.run(&mut scripted(&context, "interpret")).unwrap_err(),
        &["limit of 32", "start itself"],
    );
}

fn naming_x(runs: &Counter) -> FnPass {
    let runs = runs.clone();
    let pass = pass_fn("by-name", move |module, _| {
        assert!(module.context().loaded_by_name("x").is_some());
        runs.bump();
        Ok(())
    });
    pass.declaring(|needs| {
        needs.add_preload("x");
        Ok(())
    })
}

#[test]
fn a_dialect_named_by_one_pass_may_be_defined_by_another_in_either_order() {
    let runs = Counter::default();
    let (by_name, in_full) =
        (naming_x(&runs), declaring(pass_fn("in-full", |_, _| Ok(())), &counted("x").0));
    for passes in [[by_name.clone(), in_full.clone()], [in_full, by_name]] {
        on_functions(passes).run(&mut functions(&context_on(&standard(), 0), 1)).unwrap();
    }
    assert_eq!(runs.get(), 2);
}

#[test]
fn a_missing_name_fails_before_any_pass_runs() {
    let context = context_on(&standard(), 0);
    let mut module = functions(&context, 1);
    let first = declaring(building("b.op"), &counted("b").0);
    let error = on_functions([first, naming_x(&Counter::default())]).run(&mut module).unwrap_err();
    assert_has(error, &["pass 'by-name'", "'x' is not registered"]);
    assert_eq!(count(&module, "b.op"), 0);
}

#[test]
fn questions_in_a_parallel_pass_load_only_the_dialects_asked_about() {
    let registry = standard();
    let dialects: Vec<_> = (0..100).map(|index| counted(&format!("d{index}"))).collect();
    registry.insert_all(dialects.iter().map(|(definition, _)| definition.clone())).unwrap();
    registry.add_extension(marking("mark", &["d7"], "d7.op").0);
    let manager = on_functions([pass_fn("ask", |module, _| {
        let is_marked = |name| module.context().operation_name(name).has_interface::<Marked>();
        assert_eq!((is_marked("d7.op")?, is_marked("d42.op")?), (true, false));
        Ok(())
    })]);
    let context = context_on(&registry, 4);
    manager.run(&mut functions(&context, 16)).unwrap();
    assert_eq!((0..100).filter(|&index| dialects[index].1.get() > 0).collect::<Vec<_>>(), [7, 42]);

    context.load_all().unwrap();
    manager.run(&mut functions(&context, 16)).unwrap();
}
