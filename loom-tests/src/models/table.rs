//! The insert-only table.

use loom::cell::UnsafeCell;

use super::*;

type Table = crate::core::sync::Table<Box<Payload>>;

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

fn insert(table: &Table, number: u64) -> usize {
    let entry = table.insert(Box::new(Payload(UnsafeCell::new(number))), Payload::get, |entry| {
        entry.get() == number
    });
    std::ptr::from_ref(entry).addr()
}

fn contains(table: &Table, number: u64) -> bool {
    table.find(number, |entry| entry.get() == number).is_some()
}

/// The first array takes four.
fn table_of(count: u64) -> Arc<Table> {
    let table = Table::default();
    (0..count).for_each(|number| _ = insert(&table, number));
    Arc::new(table)
}

#[test]
fn a_reader_keeps_old_entries_and_sees_whole_new_ones_while_the_table_grows() {
    check(|| {
        let read = |table: &Table| {
            assert!(contains(table, 2) && (!contains(table, 4) || contains(table, 3)))
        };
        race(&table_of(3), |table| (insert(table, 3), insert(table, 4)), read);
    });
}

#[test]
fn a_reader_sees_a_whole_entry_in_an_array_that_it_already_has() {
    check(|| {
        let table = table_of(1);
        // 8 shares a slot with 0, and a reader that finds it reads its payload.
        race(&table, |table| insert(table, 8), |table| contains(table, 8));
        assert!(contains(&table, 8));
    });
}

#[test]
fn writers_of_one_key_get_one_entry() {
    check(|| {
        let (first, second) =
            race(&table_of(3), |table| insert(table, 8), |table| insert(table, 8));
        assert_eq!(first, second);
    });
}

#[test]
fn growing_loses_no_insertion_and_each_writer_finds_its_own() {
    check(|| {
        let table = table_of(3);
        let write =
            |number| move |table: &Table| (insert(table, number), contains(table, number)).1;
        assert_eq!(race(&table, write(5), write(6)), (true, true));
        assert!([0, 1, 2, 5, 6].into_iter().all(|number| contains(&table, number)));
    });
}

#[test]
fn a_writer_finds_its_entry_in_an_array_that_another_has_just_made() {
    check(|| {
        let write =
            |number| move |table: &Table| (insert(table, number), contains(table, number)).1;
        assert_eq!(race(&table_of(4), write(5), write(6)), (true, true));
    });
}
