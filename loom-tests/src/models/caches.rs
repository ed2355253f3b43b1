//! Names and the answers that hits read, against their writers.

use super::*;

fn intern(context: &Context) -> usize {
    context.operation_name("a.op").as_str().as_ptr().addr()
}

#[test]
fn racing_threads_intern_one_name() {
    check(|| {
        let (first, second) =
            race(&context_of(&[dialect("a", &[], &Runs::default())], &[]), intern, intern);
        assert_eq!(first, second);
    });
}

#[test]
fn racing_threads_intern_one_stray() {
    check(|| {
        let (first, second) = race(&context_of(&[], &[]), intern, intern);
        assert_eq!(first, second);
    });
}

#[test]
fn a_name_is_interned_once_while_its_dialect_is_appended() {
    check(|| {
        let more = registry_of(&[dialect("a", &[], &Runs::default())], &[]);
        let append_first =
            move |context: &Context| (context.append_registry(&more).unwrap(), intern(context)).1;
        let (first, second) = race(&context_of(&[], &[]), append_first, intern);
        assert_eq!(first, second);
    });
}

#[test]
fn an_answer_cached_during_an_append_is_not_left_stale() {
    check(|| {
        let runs = Runs::default();
        let context = context_of(&[dialect("a", &[], &runs)], &[]);
        load(&context, "a");
        let more = registry_of(&[], &[marker(&["a"], &runs)]);
        race(&context, move |context| context.append_registry(&more).unwrap(), is_marked);
        assert!(is_marked(&context));
    });
}

#[test]
fn whoever_sees_an_append_sees_no_answer_from_before_it() {
    check(|| {
        let runs = Runs::default();
        let context = context_of(&[dialect("a", &[], &runs)], &[]);
        assert!(!is_marked(&context));
        let more = registry_of(&[dialect("x", &[], &runs)], &[marker(&["a"], &runs)]);
        let observe = |context: &Context| {
            !context.available_dialects().contains(&"x".to_owned()) || is_marked(context)
        };
        assert!(race(&context, move |context| context.append_registry(&more).unwrap(), observe).1);
    });
}

#[test]
fn a_name_seen_before_its_dialect_turns_registered_in_one_step() {
    check(|| {
        let runs = Runs::default();
        let context = context_of(&[], &[]);
        assert_eq!(context.is_registered_operation("a.op"), Ok(false));
        let more = registry_of(&[dialect("a", &[], &runs)], &[marker(&["a"], &runs)]);
        let observe = |context: &Context| {
            !context.is_registered_operation("a.op").unwrap() || is_marked(context)
        };
        assert!(race(&context, move |context| context.append_registry(&more).unwrap(), observe).1);
        assert_eq!(context.is_registered_operation("a.op"), Ok(true));
    });
}

#[test]
fn racing_threads_share_one_state() {
    check(|| {
        let context = context_of(&[], &[]);
        race(
            &context,
            |context| context.state::<Runs>().add(),
            |context| context.state::<Runs>().add(),
        );
        assert_eq!(context.state::<Runs>().count(), 2);
    });
}

#[test]
fn a_dialect_that_is_only_half_cached_is_not_left_stale() {
    struct Typed;
    impl crate::Dialect for Typed {
        const NAMESPACE: &'static str = "typed";
        fn initialize(_: &mut crate::DialectBuilder) -> crate::Result<Self> {
            Ok(Typed)
        }
    }
    fn has_mark(context: &Context) -> bool {
        context.loaded::<Typed>().unwrap().interface::<Marked>().unwrap().is_some()
    }
    check(|| {
        let warm = context_of(&[], &[]);
        warm.load::<Typed>().unwrap();
        let (context, more) = (Arc::new(warm.fork()), DialectRegistry::new());
        more.add_hook("typed", crate::Model::new::<Marked>(Marked));
        let ask_around_append = move |context: &Context| {
            (has_mark(context), context.append_registry(&more).unwrap(), has_mark(context))
        };
        let (answers, ()) = race(&context, ask_around_append, |context| load(context, "typed"));
        assert_eq!(answers, (false, (), true));
    });
}
