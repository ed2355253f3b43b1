//! Appends that race with questions, loads and each other.

use super::*;
use crate::{Error, ErrorKind, Stage};

fn append(more: DialectRegistry) -> impl FnOnce(&Context) + Send + 'static {
    move |context| context.append_registry(&more).unwrap()
}

fn adds(name: &'static str, requires: &[&'static str]) -> Extension {
    Extension::by_name(name, requires.iter().copied(), move |stage| {
        Ok(_ = stage.add_operation(name))
    })
}

fn failing(requires: &[&'static str]) -> Extension {
    Extension::by_name("failing", requires.iter().copied(), |_| Err(Error::new("no")))
}

fn plain(name: &'static str) -> DialectDefinition {
    dialect(name, &[], &Runs::default())
}

#[test]
fn a_list_of_operations_is_from_before_an_append_or_after_it() {
    check(|| {
        let context = context_of(&[plain("a"), plain("b")], &[]);
        load(&context, "a");
        let more = registry_of(&[], &[adds("a.x", &["a"]), adds("a.y", &["a", "b"])]);
        let list =
            |context: &Context| context.load_by_name("a").unwrap().operations().unwrap().len();
        assert_ne!(race(&context, append(more), list).1, 2);
    });
}

#[test]
fn a_list_of_dialects_with_an_interface_is_from_before_an_append_or_after_it() {
    check(|| {
        let context = context_of(&[plain("a")], &[]);
        load(&context, "a");
        let marks = Extension::by_name("marks", ["a", "builtin"], |stage| {
            ["a", "builtin"]
                .into_iter()
                .for_each(|name| _ = stage.dialect(name).attach::<Marked>(Marked));
            Ok(())
        });
        let list = |context: &Context| context.loaded_dialects_with::<Marked>().unwrap().len();
        assert_ne!(race(&context, append(registry_of(&[], &[marks])), list).1, 1);
    });
}

#[test]
fn whoever_sees_one_dialect_of_an_append_sees_the_other() {
    check(|| {
        let observe = |context: &Context| {
            let [first, second] =
                ["x", "y"].map(|name| context.find_dialect(name).unwrap().is_some());
            !first || second
        };
        assert!(
            race(
                &context_of(&[], &[]),
                append(registry_of(&[plain("x"), plain("y")], &[])),
                observe
            )
            .1
        );
    });
}

#[test]
fn an_unknown_dialect_is_never_listed_as_available() {
    check(|| {
        let load = |context: &Context| context.load_by_name("x").map(drop);
        let ((), outcome) =
            race(&context_of(&[], &[]), append(registry_of(&[plain("x")], &[])), load);
        assert!(
            outcome.as_ref().err().is_none_or(|error| error.to_string().ends_with("builtin)")),
            "{outcome:?}"
        );
    });
}

#[test]
fn an_owner_is_not_asked_about_an_answer_from_before_its_append() {
    struct Owned;
    interface!(Owned, owner = "owner");
    check(|| {
        let context = context_of(&[plain("a")], &[]);
        assert!(!is_marked(&context));
        // Before, there is no owner. After, it is not needed. Only a mixture of the two is an
        // error.
        let owner = DialectDefinition::dynamic("owner", |_| Err(Error::new("broken")));
        let attaches = Extension::by_name("attaches", ["a"], |stage| {
            Ok(_ = stage.operation("a.op").attach::<Owned>(Owned))
        });
        let ask =
            |context: &Context| context.operation_name("a.op").has_interface::<Owned>().unwrap();
        race(&context, append(registry_of(&[owner], &[attaches])), ask);
    });
}

#[test]
fn a_load_does_not_fail_for_having_read_both_sides_of_an_append() {
    check_within(2, || {
        let runs = Runs::default();
        // The plan looks for `n` on account of the joint extension, and only then comes to `c`.
        let dialects = [dialect("a", &["b"], &runs), dialect("b", &["c"], &runs), plain("c")];
        let context = context_of(&dialects, &[adds("a.x", &["a", "n"])]);
        let loads_n = Extension::by_name("loads n", ["c"], |stage| {
            stage.load("n");
            Ok(())
        });
        let ask = |context: &Context| context.is_registered_operation("a.op");
        assert_eq!(race(&context, append(registry_of(&[plain("n")], &[loads_n])), ask).1, Ok(true));
    });
}

#[test]
fn a_dialect_that_completes_a_joint_extension_outdates_the_other_dialect() {
    check(|| {
        let context = context_of(&[plain("a")], &[marker(&["a", "b"], &Runs::default())]);
        assert!(!is_marked(&context));
        let observe =
            |context: &Context| context.available_dialects().len() == 2 || is_marked(context);
        assert!(race(&context, append(registry_of(&[plain("b")], &[])), observe).1);
        assert!(is_marked(&context) && loaded(&context) == "a b");
    });
}

#[test]
fn an_extension_that_is_both_nested_and_appended_runs_once() {
    check(|| {
        let runs = Runs::default();
        let counted = runs.clone();
        let adder = Extension::by_name("adder", ["a", "b"], move |stage| {
            stage.add_extension(marker(&["a"], &counted));
            Ok(())
        });
        let context = context_of(&[plain("a"), plain("b")], &[adder]);
        load(&context, "a");
        race(&context, append(registry_of(&[], &[marker(&["a"], &runs)])), |context| {
            load(context, "b")
        });
        assert_eq!((is_marked(&context), runs.count()), (true, 1));
    });
}

#[test]
fn a_faulty_extension_is_refused_however_its_dialect_races() {
    check(|| {
        let context = context_of(&[plain("a")], &[]);
        let add = |context: &Context| {
            context.add_extension(failing(&["a"])).map_err(|error| error.kind())
        };
        assert_eq!(race(&context, add, |context| load(context, "a")).0, Err(ErrorKind::Other));
    });
}

#[test]
fn a_corrected_append_gets_nothing_from_a_refused_one_that_it_races() {
    struct Cost(u32);
    interface!(Cost);
    fn costs(cycles: u32) -> Extension {
        Extension::by_name("costs", ["a"], move |stage| {
            Ok(_ = stage.operation("a.op").attach::<Cost>(Cost(cycles)))
        })
    }
    check(|| {
        let context = context_of(&[plain("a")], &[]);
        load(&context, "a");
        let faulty = registry_of(&[], &[costs(1), failing(&["a"])]);
        race(
            &context,
            move |context| context.append_registry(&faulty).unwrap_err(),
            append(registry_of(&[], &[costs(2)])),
        );
        assert_eq!(context.operation_name("a.op").interface::<Cost>().unwrap().unwrap().0, 2);
    });
}

#[test]
fn an_extension_for_every_dialect_reaches_one_that_is_being_appended() {
    check(|| {
        let every = Extension::new(|stage: &mut Stage| {
            let namespace = stage.namespaces().next().unwrap();
            Ok(_ = stage.dialect(namespace).attach::<Marked>(Marked))
        });
        let context = context_of(&[], &[]);
        race(&context, append(registry_of(&[], &[every])), append(registry_of(&[plain("x")], &[])));
        assert!(context.load_by_name("x").unwrap().interface::<Marked>().unwrap().is_some());
    });
}

struct Hint(&'static str);
interface!(Hint);
impl crate::Contributable for Hint {}

fn contributes(names: &'static [&'static str], requires: &[&'static str]) -> Extension {
    Extension::by_name(names[0], requires.iter().copied(), move |stage| {
        let mut op = stage.operation("a.op");
        names.iter().for_each(|name| _ = op.contribute::<Hint>(name, Hint(name)));
        Ok(())
    })
}

fn hints(context: &Context) -> String {
    context.operation_name("a.op").contributions::<Hint>().unwrap().map(|hint| hint.0).collect()
}

#[test]
fn two_appends_both_contribute_and_neither_decides_the_order() {
    check_within(2, || {
        let context = context_of(&[plain("a")], &[]);
        assert_eq!(hints(&context), "");
        let add = |names| {
            move |context: &Context| {
                context.add_extension(contributes(names, &["a"])).unwrap();
                hints(context)
            }
        };
        let (first, second) = race(&context, add(&["y"]), add(&["x", "z"]));
        assert!(matches!((&*first, &*second), ("y" | "xyz", "xyz") | ("xyz", "xz")));
        assert_eq!(hints(&context), "xyz");
    });
}

#[test]
fn contributions_are_complete_while_a_contributor_loads() {
    check_within(2, || {
        let extensions = [contributes(&["y"], &["a"]), contributes(&["x", "z"], &["a", "b"])];
        let context = context_of(&[plain("a"), plain("b")], &extensions);
        load(&context, "a");
        assert_eq!(race(&context, |context| load(context, "b"), hints).1, "xyz");
    });
}
