//! The rows about dialects and extensions that are made at run time, from data.

use dialect_registry::{Context, DialectRegistry, Extension, Parallelism};

use crate::Report;
use crate::timing::keep;

pub(crate) fn run(report: &Report) {
    let names: &[String] = &(0..10_000).map(|number| format!("name{number}")).collect::<Vec<_>>();
    report.row("fill_from_data", 1, 300, |_| {
        let registry = dialects(&names[..47]);
        names[..92].iter().for_each(|name| add_extension(&registry, name));
    });
    // What any registry of closures must do: the caller's two strings for each, and a box to keep
    // them.
    report.row_against("fill_from_data_floor", "fill_from_data", 1, 300, |_| {
        let entries = names[..47].iter().chain(&names[..92]);
        keep(entries.map(|name| Box::new((name.clone(), name.clone()))).collect::<Vec<_>>());
    });
    for names in [&names[..1_000], names] {
        let sized = |name: &str, call: &(dyn Fn() + Sync)| {
            report.row(&format!("{name}_{}", names.len()), 1, 1, |_| call())
        };
        sized("extensions", &|| {
            let registry = dialects(&[]);
            names.iter().for_each(|name| add_extension(&registry, name));
            keep(serial_context(&registry).load_by_name("host").unwrap());
        });
        sized("extensions_late", &|| {
            let context = serial_context(&dialects(&[]));
            context.load_by_name("host").unwrap();
            for name in names {
                let one = DialectRegistry::new();
                add_extension(&one, name);
                context.append_registry(&one).unwrap();
                assert!(context.is_registered_operation(&["host.", name].concat()).unwrap());
            }
        });
        sized("dialects", &|| serial_context(&dialects(names)).load_all().unwrap());
        sized("dialects_singly", &|| {
            let context = serial_context(&dialects(names));
            names.iter().for_each(|name| keep(context.load_by_name(name).unwrap()));
        });
    }
}

pub(crate) fn serial_context(registry: &DialectRegistry) -> Context {
    let context = Context::with_registry(registry).unwrap();
    context.set_parallelism(Parallelism::Off);
    context
}

/// The empty dialect `host`, and for each name a dialect with one operation.
fn dialects(names: &[String]) -> DialectRegistry {
    let registry = DialectRegistry::new();
    registry.insert_dynamic("host", |_| Ok(())).unwrap();
    for namespace in names {
        let name = namespace.clone();
        let inserted = registry.insert_dynamic(namespace.clone(), move |dialect| {
            dialect.operation([&name, ".", &name].concat());
            Ok(())
        });
        inserted.unwrap();
    }
    registry
}

/// Registers an extension that adds an operation to `host`.
fn add_extension(registry: &DialectRegistry, name: &str) {
    let name = name.to_owned();
    registry.add_extension(Extension::by_name(name.clone(), ["host"], move |stage| {
        stage.add_operation(["host.", &name].concat());
        Ok(())
    }));
}
