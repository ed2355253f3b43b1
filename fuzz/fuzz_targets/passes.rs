//! The bundled passes turn any valid module into a valid one, or refuse it. None panics.

#![no_main]

use std::sync::LazyLock;

use dialect_registry::*;

const PIPELINES: [&str; 4] = [
    "canonicalize{region-simplify=aggressive},cse",
    "inline,symbol-dce",
    "sccp,loop-invariant-code-motion",
    "convert-scf-to-cf,canonicalize,reconcile-unrealized-casts",
];

static BASE: LazyLock<(Context, [PassManager; 4])> = LazyLock::new(|| {
    let (registry, passes) = (DialectRegistry::new(), PassRegistry::new());
    register_all_dialects(&registry).unwrap();
    dialects::register_all_inlining(&registry);
    transforms::register_all_passes(&passes).unwrap();
    let context = Context::with_registry(&registry).unwrap();
    context.allow_unregistered_dialects(true);
    context.set_parallelism(Parallelism::Off);
    context.attach_diagnostic_handler(|_| true);
    let manager = |text| PassManager::parse(&format!("builtin.module({text})"), &passes).unwrap();
    (context, PIPELINES.map(manager))
});

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let context = BASE.0.fork();
    let Ok(module) = parse_module(&context, Source::new("input", text)) else { return };
    for manager in &BASE.1 {
        if let Err(error) = manager.run(&mut module.root().to_module().unwrap()) {
            let is_invalid = error.notes().iter().any(|it| it.message().starts_with("after pass"));
            assert!(!is_invalid, "{manager}: {error}");
        }
    }
});
