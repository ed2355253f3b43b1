//! Loads that race with loads, appends and forks.

use super::*;
use crate::ErrorKind;

#[test]
fn racing_loads_of_one_dialect_initialize_it_once() {
    check(|| {
        let runs = Runs::default();
        let context = context_of(&[dialect("a", &[], &runs)], &[]);
        let address = |context: &Context| {
            std::ptr::from_ref(context.load_by_name("a").unwrap().definition()).addr()
        };
        let (first, second) = race(&context, address, address);
        assert_eq!((first, runs.count()), (second, 1));
    });
}

#[test]
fn three_threads_loading_one_dialect_all_wake() {
    check_within(2, || {
        let runs = Runs::default();
        let context = context_of(&[dialect("a", &[], &runs)], &[]);
        let preload = Arc::new((context, DialectRegistry::new()));
        preload.1.add_preload("a");
        let theirs = Arc::clone(&preload);
        let third = spawn(move || theirs.0.preload(&theirs.1).unwrap());
        race(
            &preload,
            |(context, list)| context.preload(list).unwrap(),
            |(context, list)| context.preload(list).unwrap(),
        );
        third.join().unwrap();
        assert_eq!(runs.count(), 1);
    });
}

#[test]
fn racing_loads_of_two_dialects_keep_both() {
    check(|| {
        let runs = Runs::default();
        let context = context_of(&[dialect("a", &[], &runs), dialect("b", &[], &runs)], &[]);
        race(&context, |context| load(context, "a"), |context| load(context, "b"));
        assert_eq!((loaded(&context).as_str(), runs.count()), ("a b", 2));
    });
}

#[test]
fn a_visible_dialect_has_its_dependencies() {
    check(|| {
        let runs = Runs::default();
        let context = context_of(&[dialect("a", &["b"], &runs), dialect("b", &[], &runs)], &[]);
        let observe = |context: &Context| {
            context.loaded_by_name("a").is_none() || context.loaded_by_name("b").is_some()
        };
        assert!(race(&context, |context| load(context, "a"), observe).1);
    });
}

#[test]
fn a_dependency_cycle_can_be_entered_from_both_ends() {
    check(|| {
        let runs = Runs::default();
        let context = context_of(&[dialect("a", &["b"], &runs), dialect("b", &["a"], &runs)], &[]);
        let enter = |name, other| {
            move |context: &Context| {
                (load(context, name), context.loaded_by_name(other).is_some()).1
            }
        };
        assert_eq!(race(&context, enter("a", "b"), enter("b", "a")), (true, true));
        assert_eq!(runs.count(), 2);
    });
}

#[test]
fn of_two_rivals_for_a_namespace_exactly_one_loads() {
    check(|| {
        let context = context_of(&[], &[]);
        let rival = |key: &'static str| {
            move |context: &Context| {
                let definition = DialectDefinition::new("a", key, Vec::new(), move |a| {
                    a.operation(format!("a.{key}"));
                    Ok(())
                });
                context.load_definition(&definition).map(|_| key).map_err(|error| error.kind())
            }
        };
        let winner = match race(&context, rival("first"), rival("second")) {
            (Ok(winner), Err(ErrorKind::NamespaceClash))
            | (Err(ErrorKind::NamespaceClash), Ok(winner)) => winner,
            outcomes => panic!("{outcomes:?}"),
        };
        assert_eq!(
            context.loaded_operations().unwrap(),
            [context.operation_name(&format!("a.{winner}"))]
        );
    });
}

#[test]
fn a_fork_has_all_of_a_racing_load_or_none() {
    check(|| {
        let runs = Runs::default();
        let context = context_of(
            &[dialect("a", &["b"], &runs), dialect("b", &[], &runs)],
            &[marker(&["a"], &runs)],
        );
        let ((), fork) = race(&context, |context| load(context, "a"), Context::fork);
        let inherited = loaded(&fork);
        assert!(matches!(inherited.as_str(), "" | "a b"), "{inherited}");
        assert!(is_marked(&fork));
        assert_eq!(runs.count(), 3);
    });
}

#[test]
fn a_thread_that_sees_a_dialect_loaded_finds_it_listed() {
    check(|| {
        let context = context_of(&[dialect("a", &[], &Runs::default())], &[]);
        assert_eq!(loaded(&context), "");
        let observe =
            |context: &Context| context.loaded_by_name("a").is_none() || loaded(context) == "a";
        assert!(race(&context, |context| load(context, "a"), observe).1);
    });
}

#[test]
fn two_listings_after_a_load_both_have_it() {
    check(|| {
        let context = context_of(&[dialect("a", &[], &Runs::default())], &[]);
        load(&context, "a");
        assert_eq!(race(&context, loaded, loaded), ("a".into(), "a".into()));
    });
}

#[test]
fn racing_forks_run_each_callback_once() {
    check(|| {
        let runs = Runs::default();
        let parent = context_of(&[dialect("a", &[], &runs)], &[marker(&["a"], &runs)]);
        let forks = Arc::new([parent.fork(), parent.fork()]);
        assert_eq!(
            race(&forks, |forks| is_marked(&forks[0]), |forks| is_marked(&forks[1])),
            (true, true)
        );
        assert_eq!(runs.count(), 2);
    });
}

#[test]
fn racing_forks_that_append_one_registry_run_it_once() {
    check(|| {
        let (runs, parent) = (Runs::default(), context_of(&[], &[]));
        let more = registry_of(&[dialect("a", &[], &runs)], &[marker(&["a"], &runs)]);
        let append_and_load = |fork: Context| {
            move |more: &DialectRegistry| (fork.append_registry(more).unwrap(), load(&fork, "a"))
        };
        race(&Arc::new(more), append_and_load(parent.fork()), append_and_load(parent.fork()));
        assert_eq!(runs.count(), 2);
    });
}
