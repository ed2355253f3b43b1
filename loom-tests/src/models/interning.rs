//! Threads that race to intern.

use std::sync::Arc;

use loom::cell::UnsafeCell;

use super::{check, race};

#[path = "../../../src/ir/uniquer/interner.rs"]
mod interner;

/// Loom fails the model if a thread reads the key without having been ordered after its making.
struct Node(UnsafeCell<u32>);

// SAFETY: it is never written once made, and loom checks every read.
unsafe impl Sync for Node {}

impl Node {
    fn is(&self, key: u32) -> bool {
        // SAFETY: as above.
        self.0.with(|stored| unsafe { *stored }) == key
    }
}

/// Under loom its first generation holds two nodes.
type Interner = interner::Interner<Node, (), 2>;

/// Every key has this hash, so all compete for the same slots.
const HASH: u32 = 7;

/// The address of the node for `key`, found or made as the uniquer does it.
fn intern(interner: &Interner, thread: usize, key: u32) -> usize {
    let make = |(): &()| &*Box::leak(Box::new(Node(UnsafeCell::new(key))));
    let node = interner.find(HASH, |node| node.is(key));
    let node = node.unwrap_or_else(|| interner.insert(thread, HASH, |node| node.is(key), make));
    assert!(node.is(key));
    std::ptr::from_ref(node).addr()
}

/// Two threads intern their keys after `before`. Each must get what anyone gets for that key later.
fn agree(before: &[u32], first: (usize, &'static [u32]), second: (usize, &'static [u32])) {
    let intern_all = |(thread, keys): (usize, &'static [u32])| {
        move |interner: &Interner| {
            keys.iter().map(|&key| (key, intern(interner, thread, key))).collect::<Vec<_>>()
        }
    };
    let interner = Arc::new(Interner::default());
    let before: Vec<_> = before.iter().map(|&key| (key, intern(&interner, 0, key))).collect();
    let (first, second) = race(&interner, intern_all(first), intern_all(second));
    for (key, address) in [before, first, second].concat() {
        let found = interner.find(HASH, |node| node.is(key));
        assert_eq!(found.map(|node| std::ptr::from_ref(node).addr()), Some(address), "key {key}");
    }
}

#[test]
fn racers_for_one_key_get_one_node() {
    check(|| agree(&[], (0, &[1]), (1, &[1])));
}

#[test]
fn racers_in_one_lane_get_one_node() {
    check(|| agree(&[], (0, &[1]), (2, &[1])));
}

#[test]
fn keys_that_want_one_slot_are_both_kept() {
    check(|| agree(&[], (0, &[1, 2]), (1, &[2, 1])));
}

#[test]
fn growing_loses_no_insertion() {
    check(|| agree(&[1], (0, &[2]), (1, &[3, 2])));
}

#[test]
fn a_reader_finds_old_nodes_while_the_table_grows() {
    check(|| agree(&[1, 2], (0, &[3]), (1, &[1, 3])));
}
