use dialect_registry::{
    Builtin, Context, DialectDefinition, DialectRegistry, ErrorKind, Extension, Key, Model, Result,
    Stage,
};

use crate::support::*;

#[test]
fn a_new_registry_holds_builtin() {
    assert_eq!(DialectRegistry::new().dialect_names(), ["builtin"]);
    assert_eq!(DialectRegistry::new().get("builtin"), Some(DialectDefinition::of::<Builtin>()));
    assert_eq!(DialectRegistry::new().get("toy"), None);
}

#[test]
fn a_repeat_is_a_no_op_and_the_first_constructor_stays() {
    let registry = DialectRegistry::new();
    registry
        .insert_definition(DialectDefinition::with_constructor(|_| Ok(Toy { version: 7 })))
        .unwrap();
    registry.insert::<(Toy, Loops)>().unwrap();
    assert_eq!(registry.dialect_names(), ["builtin", "loops", "toy"]);
    assert_eq!(Context::with_registry(&registry).unwrap().load::<Toy>().unwrap().version, 7);
}

#[test]
fn a_second_dialect_for_a_namespace_is_an_error_naming_both() {
    let registry = registry_of([toy()], []);
    assert_error(
        registry.insert::<Impostor>(),
        ErrorKind::NamespaceClash,
        &["'toy'", "support::Toy", "support::Impostor"],
    );
    assert_error(
        registry.insert_dynamic("toy", |_| Ok(())),
        ErrorKind::NamespaceClash,
        &["support::Toy", "closure"],
    );
    assert_eq!(registry.get("toy"), Some(toy()));
}

#[test]
fn a_merge_that_clashes_changes_nothing() {
    let target = registry_of([toy()], []);
    let source = registry_of(
        [dialect("a"), DialectDefinition::of::<Impostor>(), dialect("z")],
        [Runs::default().cost_of("a.op", &["a"])],
    );
    source.add_preload("a");
    assert_error(source.append_to(&target), ErrorKind::NamespaceClash, &["Toy", "Impostor"]);
    assert_error(
        DialectRegistry::new().insert::<(Loops, Toy, Impostor)>(),
        ErrorKind::NamespaceClash,
        &[],
    );
    assert!(target.difference(&registry_of([toy()], [])).is_empty());

    let context = Context::with_registry(&target).unwrap();
    assert_error(context.append_registry(&source), ErrorKind::NamespaceClash, &["Toy", "Impostor"]);
    assert_eq!(context.available_dialects(), ["builtin", "toy"]);
    assert_eq!(context.pending_extensions(), []);
}

#[test]
fn a_dependency_that_clashes_with_a_registered_dialect_is_refused() {
    let registry = DialectRegistry::new();
    registry.insert::<(Loops, Impostor)>().unwrap();
    assert_error(
        Context::with_registry(&registry),
        ErrorKind::NamespaceClash,
        &["dependencies of dialect 'loops'"],
    );
}

#[test]
fn dynamic_dialects_with_different_captures_are_not_merged() {
    let registry = DialectRegistry::new();
    let plain = || registry.insert_dynamic("plain", |_| Ok(()));
    assert_eq!((plain(), plain()), (Ok(()), Ok(())));
    let with = |operation: &'static str| {
        registry.insert_dynamic("d", move |dialect| {
            dialect.operation(operation);
            Ok(())
        })
    };
    with("d.first").unwrap();
    assert_error(with("d.second"), ErrorKind::NamespaceClash, &["give it a key"]);
}

#[test]
fn adding_an_extension_says_whether_it_was_new() {
    fn first(_: &mut Stage, _: &Toy) -> Result<()> {
        Ok(())
    }
    fn second(_: &mut Stage, _: &Toy) -> Result<()> {
        Ok(())
    }
    let registry = DialectRegistry::new();
    let add = |extension| registry.add_extension(extension);
    assert_eq!(
        [add(Extension::new(first)), add(Extension::new(second)), add(Extension::new(first))],
        [true, true, false]
    );
    assert_eq!(
        [
            add(Extension::keyed(Key::of::<Cheap>(), first)),
            add(Extension::keyed(Key::of::<Cheap>(), second))
        ],
        [true, false]
    );
    assert_eq!(
        [
            add(Extension::keyed("key", first)),
            add(Extension::by_name("key", ["other"], |_| Ok(())))
        ],
        [true, false]
    );
    assert_eq!(registry.extension_keys()[2..], [Key::of::<Cheap>(), Key::from("key")]);
    assert_eq!(registry.dialect_names(), ["builtin"]);
}

#[test]
fn closures_from_one_line_with_different_data_both_run() {
    let registry = registry_of([toy()], []);
    for (operation, cost) in [("toy.add", 1), ("toy.mul", 3)] {
        assert!(registry.add_extension(Extension::new(move |stage: &mut Stage, _: &Toy| {
            stage.operation(operation).attach::<dyn Cost>(Takes(cost));
            Ok(())
        })));
    }
    let context = Context::with_registry(&registry).unwrap();
    assert_eq!((cycles(&context, "toy.add"), cycles(&context, "toy.mul")), (Some(1), Some(3)));
}

#[test]
fn subsets_compare_identities_and_extension_keys() {
    let (small, large) = (
        registry_of([toy()], []),
        registry_of([toy()], [Runs::default().cost_of("toy.add", &["toy"])]),
    );
    assert!(small.is_subset_of(&large) && !large.is_subset_of(&small));
    assert_eq!(
        large.difference(&small).to_string(),
        "only in the first: extension `cost of toy.add` on toy\n"
    );
    assert!(!registry_of([DialectDefinition::of::<Impostor>()], []).is_subset_of(&large));
    large.append_to(&small).unwrap();
    small.append_to(&small).unwrap();
    assert!(small.difference(&large).is_empty());
}

#[test]
fn name_only_and_full_entries_merge_in_either_order() {
    let (named, full) = (DialectRegistry::new(), registry_of([toy()], []));
    named.add_preload("toy");
    assert!(named.is_subset_of(&full));
    for order in [[&named, &full], [&full, &named]] {
        let merged = DialectRegistry::new();
        order.iter().for_each(|registry| registry.append_to(&merged).unwrap());
        assert_eq!(merged.preload_names(), ["toy"]);
        let context = Context::with_registry(&merged).unwrap();
        assert_eq!(loaded(&context), ["builtin"]);
        context.preload(&merged).unwrap();
        assert_eq!(loaded(&context), ["builtin", "toy"]);
    }
}

#[test]
fn preloading_names_the_missing_dialect_and_loads_none() {
    let registry = registry_of([dialect("a")], []);
    registry.add_preload("a");
    registry.add_preload("x");
    let context = Context::with_registry(&registry).unwrap();
    assert_error(
        context.preload(&registry),
        ErrorKind::UnknownDialect,
        &["preloading", "'x' is not registered"],
    );
    assert_eq!(loaded(&context), ["builtin"]);
}

#[test]
fn hooks_register_once_for_each_identity_and_dialect() {
    let registry = DialectRegistry::new();
    let (cheap, keyed) =
        (|| Model::new::<dyn Cost>(Cheap), || Model::keyed::<dyn Cost>("five", Takes(5)));
    assert_eq!(
        [
            registry.add_hook("a", cheap()),
            registry.add_hook("b", cheap()),
            registry.add_hook("a", cheap())
        ],
        [true, true, false]
    );
    assert_eq!([registry.add_hook("c", keyed()), registry.add_hook("c", keyed())], [true, false]);
    registry.insert_all([dialect("a"), dialect("b"), dialect("c")]).unwrap();
    let context = Context::with_registry(&registry).unwrap();
    let cost = |name| {
        context.load_by_name(name).unwrap().interface::<dyn Cost>().unwrap().map(Cost::cycles)
    };
    assert_eq!(["a", "b", "c", "builtin"].map(cost), [Some(1), Some(1), Some(5), None]);
}

#[test]
fn hooks_with_one_key_are_the_same_only_if_their_models_are() {
    mod other {
        pub(super) struct Cost(pub(super) u32);
        dialect_registry::interface!(Cost);
    }
    struct Twice(u32);
    impl Cost for Twice {
        fn cycles(&self) -> u32 {
            2 * self.0
        }
    }
    let with = |second: Model| {
        let registry = DialectRegistry::new();
        assert!(
            registry.add_hook("builtin", Model::keyed::<dyn Cost>("v1", Takes(1)))
                && registry.add_hook("builtin", second)
        );
        Context::with_registry(&registry)
    };
    let namesake = with(Model::keyed::<other::Cost>("v1", other::Cost(2))).unwrap();
    assert_eq!(
        namesake.load_by_name("builtin").unwrap().interface::<other::Cost>().unwrap().unwrap().0,
        2
    );
    assert_error(
        with(Model::keyed::<dyn Cost>("v1", Twice(1))),
        ErrorKind::ConflictingModels,
        &["Takes", "Twice"],
    );
}

#[test]
fn a_hook_for_a_dialect_that_nobody_registered_is_an_error() {
    let hooks = DialectRegistry::new();
    hooks.add_hook("toy", Model::new::<dyn Cost>(Cheap));
    assert_error(
        Context::with_registry(&hooks),
        ErrorKind::UnknownDialect,
        &["hook", "Cheap", "'toy'"],
    );
    assert_error(Context::new().append_registry(&hooks), ErrorKind::UnknownDialect, &["hook"]);
    context_of([toy()], []).append_registry(&hooks).unwrap();
}

#[test]
fn many_threads_fill_one_registry() {
    let registry = DialectRegistry::new();
    let new_extensions = on_threads(8, |thread| {
        let add = |number: usize| {
            let name = format!("d{:03}", (number + thread * 25) % 200);
            registry.insert_definition(dialect(&name)).unwrap();
            assert!(Context::with_registry(&registry).unwrap().load_by_name(&name).is_ok());
            registry.add_extension(Extension::by_name(name.clone(), [name], |_| Ok(())))
        };
        (0..200).filter(|number| add(*number)).count()
    });
    assert_eq!(new_extensions.iter().sum::<usize>(), 200);
    assert_eq!(registry.dialect_names().len(), 201);
    assert!(registry.dialect_names().is_sorted());
}

#[test]
fn a_closure_that_is_turned_away_may_use_the_registry_as_it_drops() {
    struct UsesRegistry(&'static DialectRegistry);
    impl Drop for UsesRegistry {
        fn drop(&mut self) {
            self.0.add_preload(self.0.extension_keys().len().to_string());
        }
    }
    static REGISTRY: std::sync::LazyLock<DialectRegistry> =
        std::sync::LazyLock::new(DialectRegistry::new);
    for _ in 0..2 {
        let (first, second) = (UsesRegistry(&REGISTRY), UsesRegistry(&REGISTRY));
        REGISTRY.add_extension(Extension::by_name("key", ["a"], move |_| Ok(_ = &first)));
        REGISTRY
            .insert_definition(DialectDefinition::new("a", "key", Vec::new(), move |_| {
                Ok(_ = &second)
            }))
            .unwrap();
    }
    assert_eq!(REGISTRY.preload_names(), ["1"]);
}

#[cfg(feature = "linked")]
mod linked {
    use dialect_registry::link_registration;

    use super::*;

    fn second(registry: &DialectRegistry) -> Result<()> {
        registry.add_extension(Extension::by_name("second", ["toy"], |_| Ok(())));
        registry.insert::<Toy>()
    }
    link_registration!(second);
    link_registration!(second);

    fn first(registry: &DialectRegistry) -> Result<()> {
        registry.add_extension(Extension::by_name("first", ["toy"], |_| Ok(())));
        registry.insert::<Toy>()
    }
    link_registration!(first);

    #[test]
    fn linked_crates_join_once_in_order_and_only_when_asked() {
        assert_eq!(Context::new().available_dialects(), ["builtin"]);
        let registry = DialectRegistry::new();
        registry.add_linked().unwrap();
        registry.add_linked().unwrap();
        assert_eq!(registry.dialect_names(), ["builtin", "toy"]);
        assert_eq!(registry.extension_keys(), [Key::from("first"), Key::from("second")]);
    }
}
