//! Threads that fill one registry.

use super::*;

fn empty(namespace: &'static str, key: &'static str) -> DialectDefinition {
    DialectDefinition::new(namespace, key, Vec::new(), |_| Ok(()))
}

#[test]
fn a_batch_that_clashes_is_never_seen() {
    check(|| {
        let registry = Arc::new(registry_of(&[empty("b", "first")], &[]));
        let batch = |registry: &DialectRegistry| {
            registry.insert_all([empty("a", "batch"), empty("b", "batch")]).is_ok()
        };
        let single =
            |registry: &DialectRegistry| registry.insert_definition(empty("a", "single")).is_ok();
        assert_eq!(race(&registry, batch, single), (false, true));
        assert_eq!(registry.get("a"), Some(empty("a", "single")));
    });
}

#[test]
fn a_context_made_beside_insertions_gets_a_prefix_of_them() {
    check(|| {
        let registry = Arc::new(DialectRegistry::new());
        let extension = |key: &'static str| Extension::by_name(key, ["a"], |_| Ok(()));
        let fill = move |registry: &DialectRegistry| {
            registry.add_extension(extension("first"));
            registry.insert_definition(empty("a", "a")).unwrap();
            registry.add_extension(extension("second"));
        };
        let seen = |registry: &DialectRegistry| {
            let context = Context::with_registry(registry).unwrap();
            (context.pending_extensions().len(), context.available_dialects().len() - 1)
        };
        let ((), during) = race(&registry, fill, seen);
        assert!(matches!(during, (0, 0) | (1, 0) | (1, 1) | (2, 1)), "{during:?}");
        assert_eq!(seen(&registry), (2, 1));
    });
}

#[test]
fn a_context_has_a_dialect_whose_insertion_was_a_repeat() {
    check(|| {
        let registry = Arc::new(DialectRegistry::new());
        drop(Context::with_registry(&registry));
        let insert =
            |registry: &DialectRegistry| registry.insert_definition(empty("a", "a")).unwrap();
        let insert_and_list = move |registry: &DialectRegistry| {
            insert(registry);
            Context::with_registry(registry).unwrap().available_dialects()
        };
        assert_eq!(race(&registry, insert, insert_and_list).1, ["a", "builtin"]);
    });
}

#[test]
fn an_append_that_gets_an_extension_gets_the_dialect_inserted_before_it() {
    check(|| {
        let fill = |registry: &DialectRegistry| {
            registry.insert_definition(empty("a", "a")).unwrap();
            registry.add_extension(Extension::by_name("first", ["a"], |_| Ok(())));
        };
        let context = Context::new();
        let append = move |registry: &DialectRegistry| {
            context.append_registry(registry).unwrap();
            (context.pending_extensions().len(), context.available_dialects().len() - 1)
        };
        assert_ne!(race(&Arc::new(DialectRegistry::new()), fill, append).1, (1, 0));
    });
}
