//! Extensions and owned interfaces, racing with the loads that make them apply.

use super::*;
use crate::{ErrorKind, Kind, Model};

#[test]
fn an_extension_on_two_racing_dialects_runs_once_before_both_are_visible() {
    check(|| {
        let (dialects, extension) = (Runs::default(), Runs::default());
        let context = context_of(
            &[dialect("a", &[], &dialects), dialect("b", &[], &dialects)],
            &[marker(&["a", "b"], &extension)],
        );
        let enter = |name, other| {
            let extension = extension.clone();
            move |context: &Context| {
                load(context, name);
                assert!(context.loaded_by_name(other).is_none() || extension.count() == 1);
            }
        };
        race(&context, enter("a", "b"), enter("b", "a"));
        assert_eq!(extension.count(), 1);
        assert!(is_marked(&context));
    });
}

#[test]
fn a_no_never_precedes_the_load_that_would_make_it_a_yes() {
    check(|| {
        let runs = Runs::default();
        let context = context_of(
            &[dialect("a", &[], &runs), dialect("b", &[], &runs)],
            &[marker(&["a", "b"], &runs)],
        );
        load(&context, "a");
        assert!(race(&context, |context| load(context, "b"), is_marked).1);
        assert_eq!(runs.count(), 3);
    });
}

#[test]
fn a_cycle_through_an_extension_can_be_entered_from_both_ends() {
    check(|| {
        let runs = Runs::default();
        let counted = runs.clone();
        let loads_a = Extension::by_name("loads a", ["b"], move |stage| {
            counted.add();
            stage.load("a");
            Ok(())
        });
        let context =
            context_of(&[dialect("a", &["b"], &runs), dialect("b", &[], &runs)], &[loads_a]);
        race(&context, |context| load(context, "a"), |context| load(context, "b"));
        assert_eq!((loaded(&context).as_str(), runs.count()), ("a b", 3));
    });
}

#[test]
fn an_appended_extension_reaches_a_dialect_that_is_loading() {
    check(|| {
        let runs = Runs::default();
        let context = context_of(&[dialect("a", &[], &runs)], &[]);
        let more = registry_of(&[], &[marker(&["a"], &runs)]);
        race(
            &context,
            move |context| context.append_registry(&more).unwrap(),
            |context| load(context, "a"),
        );
        assert!(is_marked(&context));
        assert_eq!(runs.count(), 2);
    });
}

#[test]
fn two_appends_keep_both_and_run_what_they_share_once() {
    check(|| {
        let (dialects, extension) = (Runs::default(), Runs::default());
        let context = context_of(&[dialect("a", &[], &dialects)], &[]);
        load(&context, "a");
        let append = |name| {
            let more = registry_of(&[dialect(name, &[], &dialects)], &[marker(&["a"], &extension)]);
            move |context: &Context| context.append_registry(&more).unwrap()
        };
        race(&context, append("x"), append("y"));
        assert_eq!(context.available_dialects(), ["a", "builtin", "x", "y"]);
        assert_eq!((is_marked(&context), extension.count()), (true, 1));
    });
}

#[test]
fn of_two_appends_with_conflicting_models_exactly_one_lands() {
    check(|| {
        let context = context_of(&[dialect("a", &[], &Runs::default())], &[]);
        load(&context, "a");
        let append = |key: &'static str| {
            let attach = Extension::by_name(key, ["a"], move |stage| {
                stage.operation("a.op").attach_model(Model::keyed::<Cost>(key, Cost(key)));
                Ok(())
            });
            let more = registry_of(&[], &[attach]);
            move |context: &Context| {
                context.append_registry(&more).map(|()| key).map_err(|error| error.kind())
            }
        };
        let winner = match race(&context, append("first"), append("second")) {
            (Ok(winner), Err(ErrorKind::ConflictingModels))
            | (Err(ErrorKind::ConflictingModels), Ok(winner)) => winner,
            outcomes => panic!("{outcomes:?}"),
        };
        assert_eq!(context.operation_name("a.op").interface::<Cost>().unwrap().unwrap().0, winner);
    });
}

struct Cost(&'static str);
interface!(Cost);

struct Owned;
interface!(Owned, owner = "owner");

#[test]
fn an_owned_interface_is_found_however_its_owner_races() {
    check(|| {
        let owner =
            DialectDefinition::new("owner", "owner", vec![Dependency::named("a")], |owner| {
                owner.on_dependency(Kind::Operation, "a.op").attach::<Owned>(Owned);
                Ok(())
            });
        let context = context_of(&[dialect("a", &[], &Runs::default()), owner], &[]);
        // This caches answers that lack the interface.
        assert!(!is_marked(&context));
        let ask =
            |context: &Context| context.operation_name("a.op").has_interface::<Owned>().unwrap();
        assert!(race(&context, |context| load(context, "owner"), ask).1);
    });
}
