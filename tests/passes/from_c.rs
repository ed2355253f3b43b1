//! Safe passes on IR that C code owns.

use dialect_registry::ffi::*;
use dialect_registry::*;

use crate::support::*;

const TEXT: &str = "func.func @f0() { return } func.func @f1() { return }";

/// Runs `test` on a module that C code owns, in slots that are past their first generation.
fn with_module(test: impl FnOnce(MlirOperation)) {
    let context = context_on(&standard(), 2);
    // SAFETY: the context outlives the modules, and only this thread has their handles.
    unsafe {
        let parse = |text: &str| mlirModuleCreateParse((&context).into_c(), text.into_c());
        // A thread shares its freed slots only once it has thousands.
        mlirModuleDestroy(parse(&"module {}".repeat(6000)));
        let module = parse(TEXT);
        test(mlirModuleGetOperation(module));
        mlirModuleDestroy(module);
    }
}

#[test]
fn a_pass_can_reach_nothing_but_its_own_operation() {
    with_module(|module| {
        // SAFETY: the module is this thread's.
        let ids: Vec<OpId> = unsafe { module.optional() }.unwrap().walk().map(Op::id).collect();
        let look_around = pass_fn("look-around", move |module, _| {
            let root = module.root();
            assert!(root.next().is_none() && root.previous().is_none() && root.block().is_none());
            assert_eq!(ids.iter().filter(|&&id| module.op(id).is_ok()).count(), 2);
            Ok(())
        });
        // SAFETY: as above.
        unsafe {
            assert!(module.run_passes(&on_functions([look_around.clone()])).is_ok());

            let mut manager = PassManager::new("func.func");
            manager.add(look_around).unwrap();
            let first: MlirOperation = module.optional().unwrap().children().next().into_c();
            assert!(first.run_passes(&manager).is_ok());
            assert_eq!(module.optional().unwrap().children().count(), 2);
        }
    });
}

#[test]
fn an_annex_in_a_pass_can_use_any_slot() {
    let build_apart = pass_fn("build-apart", |module, _| {
        let mut annex = module.annex();
        for _ in 0..1000 {
            let block = annex.create_block();
            annex.erase_block(block)?;
        }
        let block = annex.create_block();
        module.absorb(&mut annex)?;
        Ok(module.erase_block(block)?)
    });
    with_module(|module| {
        // SAFETY: the module is this thread's.
        let outcome = unsafe { module.run_passes(&on_functions([build_apart])) };
        assert!(outcome.is_ok());
    });
}

#[test]
fn a_handle_into_a_module_of_rust_does_not_name_the_next_node() {
    let context = context_on(&standard(), 0);
    let mut module = functions(&context, 1);
    // SAFETY: the handles are used within the body, on its thread.
    let outcome = run_pass_body(&mut module, |root, _| unsafe {
        let function = mlirBlockGetFirstOperation(mlirModuleGetBody(mlirModuleFromOperation(root)));
        let stale = mlirOperationClone(function);
        mlirOperationDestroy(stale);
        let fresh = mlirOperationClone(function);
        assert!(stale.optional().is_none() && fresh.optional().is_some());
    });
    outcome.unwrap();
}
