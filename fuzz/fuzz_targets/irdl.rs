//! IRDL, then `// -----`, then uses of it. Definitions that are refused leave nothing behind. Those
//! that are accepted load, can be registered again, and accept their valid uses once more in print.
//!
//! `cat tests/irdl/files/shapes.irdl <(echo '// -----') tests/irdl/files/uses.mlir` makes a seed.

#![no_main]

use dialect_registry::irdl::{self, Reader};
use dialect_registry::{Context, Parallelism, Source, parse_module};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let context = Context::new();
    context.set_parallelism(Parallelism::Off);
    context.attach_diagnostic_handler(|_| true);
    let mut pieces = text.split("// -----");
    let definitions = Source::new("definitions", pieces.next().unwrap_or_default().as_bytes());
    let Ok(dialects) =
        Reader::new().skip_predicates(text.len() % 2 == 0).parse(&context, definitions)
    else {
        return;
    };
    if irdl::append(&context, dialects.clone()).is_err() {
        return assert_eq!(context.available_dialects(), ["builtin"]);
    }
    for dialect in &dialects {
        context.load_by_name(dialect.namespace()).unwrap();
    }
    irdl::append(&context, dialects).unwrap();

    context.allow_unregistered_dialects(true);
    for module in pieces.filter_map(|piece| parse_module(&context, piece).ok()) {
        let mut printed = Vec::new();
        module.root().write_to(&mut printed, &Default::default()).unwrap();
        parse_module(&context, Source::new("printed", &printed)).unwrap();
    }
});
