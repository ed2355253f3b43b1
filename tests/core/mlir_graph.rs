//! MLIR's own dialect graph ends up as it does in MLIR.

use dialect_registry::{Context, Parallelism};

use crate::catalogue::{self, CATALOGUE};
use crate::support::on_threads;

#[test]
fn the_rust_types_have_the_recorded_dependencies() {
    let registry = catalogue::registry();
    assert_eq!((registry.dialect_names().len(), registry.extension_keys().len()), (48, 92 + 1));
    for record in &CATALOGUE.dialects {
        let definition = registry.get(&record.name).unwrap();
        assert!(
            definition
                .dependencies()
                .iter()
                .map(|dependency| dependency.namespace())
                .eq(&record.depends)
        );
    }
}

#[test]
fn each_dialect_loads_what_it_loads_in_mlir() {
    let registry = catalogue::registry();
    assert_eq!(CATALOGUE.after_loading.len(), 48);
    for (name, expected) in &CATALOGUE.after_loading {
        let context = Context::with_registry(&registry).unwrap();
        context.load_by_name(name).unwrap();
        assert_eq!(&catalogue::totals(&context).unwrap(), expected, "{name}");
    }
}

#[test]
fn all_dialects_load_from_any_number_of_threads_in_any_order() {
    let registry = catalogue::registry();
    for threads in 1..=32 {
        let context = Context::with_registry(&registry).unwrap();
        on_threads(threads, |thread| {
            let mut names = context.available_dialects();
            fastrand::Rng::with_seed((threads * 100 + thread) as u64).shuffle(&mut names);
            for name in names {
                context.load_by_name(&name).unwrap();
                let needed = &CATALOGUE.after_loading[&name].loaded;
                assert!(
                    needed.iter().all(|needed| context.loaded_by_name(needed).is_some()),
                    "{name} is visible too soon"
                );
            }
        });
        assert_eq!(
            catalogue::totals(&context).unwrap(),
            CATALOGUE.after_loading_all,
            "{threads} threads"
        );
    }
}

#[test]
fn load_all_and_late_extensions_reach_the_same_totals() {
    for parallelism in [Parallelism::Off, Parallelism::GlobalPool] {
        let bare = dialect_registry::DialectRegistry::new();
        catalogue::dialects::register_dialects(&bare).unwrap();
        let context = Context::with_registry(&bare).unwrap();
        context.set_parallelism(parallelism);
        context.load_all().unwrap();
        assert_ne!(catalogue::totals(&context).unwrap(), CATALOGUE.after_loading_all);
        context.append_registry(&catalogue::registry()).unwrap();
        assert_eq!(catalogue::totals(&context).unwrap(), CATALOGUE.after_loading_all);
    }
}
