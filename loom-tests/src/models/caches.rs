//! The lock-free tables and cached answers, against their writers.

use loom::cell::UnsafeCell;

use super::*;
use crate::sync::Table;

/// A number that loom checks is written before it is read.
struct Payload(UnsafeCell<u64>);

// SAFETY: it is never written after it is made, and loom reports any read that races with that.
unsafe impl Sync for Payload {}

impl Payload {
    fn get(&self) -> u64 {
        // SAFETY: as for `Sync`.
        self.0.with(|number| unsafe { *number })
    }
}

fn insert(table: &Table<Box<Payload>>, number: u64) -> usize {
    let entry =
        table.find_or_insert(number, |entry| entry.get() == number, || Box::new(Payload(UnsafeCell::new(number))));
    std::ptr::from_ref(entry).addr()
}

fn contains(table: &Table<Box<Payload>>, number: u64) -> bool {
    table.find(number, |entry| entry.get() == number).is_some()
}

#[test]
fn a_reader_keeps_old_entries_and_sees_whole_new_ones_while_the_table_grows() {
    check(|| {
        let table = Arc::new(Table::default());
        // The eighth fills the first array, and the ninth grows it.
        for number in 0..7 {
            insert(&table, number);
        }
        let read = |table: &Table<_>| {
            assert!(contains(table, 3));
            assert!(!contains(table, 8) || contains(table, 7));
            assert!(contains(table, 3));
        };
        race(&table, |table| (insert(table, 7), insert(table, 8)), read);
        assert!((0..9).all(|number| contains(&table, number)));
    });
}

#[test]
fn a_reader_sees_a_whole_entry_in_an_array_that_it_already_has() {
    check(|| {
        let table = Arc::new(Table::default());
        insert(&table, 0);
        // 16 shares a slot with 0, and a reader that finds it reads its payload.
        race(&table, |table| insert(table, 16), |table| contains(table, 16));
        assert!(contains(&table, 16));
    });
}

#[test]
fn racing_threads_intern_one_name() {
    check(|| {
        let context = context_of(&[], &[]);
        let intern = |context: &Context| context.operation_name("a.op").as_str().as_ptr().addr();
        let (first, second) = race(&context, intern, intern);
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
        let observe = |context: &Context| !context.available_dialects().contains(&"x".to_owned()) || is_marked(context);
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
        let observe = |context: &Context| !context.is_registered_operation("a.op").unwrap() || is_marked(context);
        assert!(race(&context, move |context| context.append_registry(&more).unwrap(), observe).1);
        assert_eq!(context.is_registered_operation("a.op"), Ok(true));
    });
}

#[test]
fn racing_threads_share_one_state() {
    check(|| {
        let context = context_of(&[], &[]);
        race(&context, |context| context.state::<Runs>().add(), |context| context.state::<Runs>().add());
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
        let ask_around_append =
            move |context: &Context| (has_mark(context), context.append_registry(&more).unwrap(), has_mark(context));
        let (answers, ()) = race(&context, ask_around_append, |context| load(context, "typed"));
        assert_eq!(answers, (false, (), true));
    });
}
