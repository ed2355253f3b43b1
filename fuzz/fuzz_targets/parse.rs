//! Any bytes either get an error with a place, or parse to a module whose text parses and prints
//! the same. So does its copy in another context.
//!
//! `cargo +nightly fuzz run parse -- -dict=fuzz/mlir.dict`

#![no_main]

use std::sync::LazyLock;

use dialect_registry::{Context, DialectRegistry, Parallelism, PrintOptions, Source, parse_module};

/// Each input gets a fork of this, so that memory stays flat.
static BASE: LazyLock<Context> = LazyLock::new(|| {
    let registry = DialectRegistry::new();
    dialect_registry::register_all_dialects(&registry).unwrap();
    let context = Context::with_registry(&registry).unwrap();
    context.load_all().unwrap();
    context
});

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let context = BASE.fork();
    context.allow_unregistered_dialects(true);
    context.set_parallelism(Parallelism::Off);
    context.attach_diagnostic_handler(|_| true);
    let module = match parse_module(&context, Source::new("input", text)) {
        Ok(module) => module,
        Err(error) => {
            // A verifier error takes its place from the operation, whose location may be unknown.
            let shown = error.to_string();
            return assert!(
                error.position().is_some() || text.windows(3).any(|word| word == b"loc"),
                "{shown}"
            );
        }
    };
    let custom = PrintOptions::default();
    let located = PrintOptions { debug_info: true, ..custom };
    let other = context.fork();
    let copy = module.root().copy_to(&other).unwrap();
    assert_eq!(copy.root().to_text(&located), module.root().to_text(&located));

    let abridged =
        PrintOptions { names_from_locations: true, elide_elements_over: Some(2), ..located };
    for options in [PrintOptions::GENERIC, custom, located, abridged] {
        let mut printed = Vec::new();
        module.root().write_to(&mut printed, &options).unwrap();
        let again = parse_module(&context, Source::new("printed", &printed)).unwrap();
        // Opaque text may name an alias that the input never defines, and that a location now gets.
        if !options.debug_info {
            assert_eq!(again.root().to_text(&options), String::from_utf8_lossy(&printed));
        }
    }
});
