//! What is known of each value, and who must hear when that changes.
//!
//! A *cell* holds the [`Knowledge`] of one value, or of one result of a function. It changes at
//! most twice. Each change goes to its *listeners*: other cells, into which the value flows, and
//! operations, which must be visited again.

use crate::OperationName;
use crate::ir::{Attribute, SideTable, ValueId};

#[derive(Clone, Copy)]
pub(super) enum Knowledge<'c> {
    /// No run of the program that has been found so far computes it.
    Unreached,
    /// The operation is the one that folded to it, whose dialect can build it.
    Constant(Attribute<'c>, OperationName<'c>),
    Varies,
}

#[derive(Clone, Copy)]
pub(super) struct Cell(u32);

#[derive(Clone, Copy)]
pub(super) enum Listener {
    Cell(Cell),
    /// The number of one of the solver's tasks.
    Task(u32),
}

/// The end of a list of listeners.
const END: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Cells<'c> {
    of_value: SideTable<ValueId, Cell>,
    /// The knowledge and the first listener of each cell.
    cells: Vec<(Knowledge<'c>, u32)>,
    /// Each listener, and the next one of its cell.
    listeners: Vec<(Listener, u32)>,
    changed: Vec<Cell>,
    /// The tasks that have heard of a change. The solver takes them.
    pub(super) woken: Vec<u32>,
}

impl<'c> Cells<'c> {
    pub(super) fn new_cell(&mut self) -> Cell {
        self.cells.push((Knowledge::Unreached, END));
        Cell(self.cells.len() as u32 - 1)
    }

    #[inline]
    pub(super) fn of(&mut self, value: ValueId) -> Cell {
        let next = Cell(self.cells.len() as u32);
        let cell = *self.of_value.entry(value).or_insert(next);
        if cell.0 == next.0 { self.new_cell() } else { cell }
    }

    #[inline]
    pub(super) fn get(&self, cell: Cell) -> Knowledge<'c> {
        self.cells[cell.0 as usize].0
    }

    /// The constants, once nothing changes any more.
    pub(super) fn into_constants(self) -> SideTable<ValueId, (Attribute<'c>, OperationName<'c>)> {
        let constant = |(&value, &cell): (&ValueId, &Cell)| match self.get(cell) {
            Knowledge::Constant(constant, source) => Some((value, (constant, source))),
            _ => None,
        };
        self.of_value.iter().filter_map(constant).collect()
    }

    #[inline]
    pub(super) fn listen(&mut self, cell: Cell, listener: Listener) {
        let (knowledge, first) = &mut self.cells[cell.0 as usize];
        if !matches!(knowledge, Knowledge::Varies) {
            let next = std::mem::replace(first, self.listeners.len() as u32);
            self.listeners.push((listener, next));
        }
    }

    /// Makes whatever `from` is, now or later, a possibility for `to`.
    pub(super) fn connect(&mut self, from: Cell, to: Cell) {
        self.listen(from, Listener::Cell(to));
        self.join(to, self.get(from));
    }

    /// Adds a possibility for `cell`, and for all that it flows into.
    #[inline]
    pub(super) fn join(&mut self, cell: Cell, new: Knowledge<'c>) {
        self.join_one(cell, new);
        while let Some(cell) = self.changed.pop() {
            let (knowledge, mut next) = self.cells[cell.0 as usize];
            while let Some(&(listener, following)) = self.listeners.get(next as usize) {
                match listener {
                    Listener::Cell(to) => self.join_one(to, knowledge),
                    Listener::Task(task) => self.woken.push(task),
                }
                next = following;
            }
        }
    }

    #[inline]
    fn join_one(&mut self, cell: Cell, new: Knowledge<'c>) {
        let (old, first) = &mut self.cells[cell.0 as usize];
        *old = match (*old, new) {
            (Knowledge::Varies, _) | (_, Knowledge::Unreached) => return,
            (Knowledge::Constant(a, _), Knowledge::Constant(b, _)) if a == b => return,
            (Knowledge::Unreached, new) => new,
            (Knowledge::Constant(..), _) => Knowledge::Varies,
        };
        if *first != END {
            self.changed.push(cell);
        }
    }
}
