//! Making two stores one.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{RwLock, RwLockWriteGuard};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::{Contents, Spare, Store};
use crate::Context;
use crate::error::Raise;

impl Contents {
    /// Of two stores, the heavier absorbs the lighter.
    fn weight(&self) -> usize {
        match self {
            Contents::Owned(ir) => ir.capacity(),
            _ => usize::MAX,
        }
    }
}

impl Store {
    /// Makes the two stores one, so that their IR can be tied together.
    #[inline]
    pub(in crate::ir) fn join(self: &Arc<Self>, py: Python<'_>, other: &Arc<Self>) -> PyResult<()> {
        if self.is_joined_to(other) { Ok(()) } else { self.join_apart(py, other) }
    }

    #[inline]
    pub(in crate::ir) fn is_joined_to(self: &Arc<Self>, other: &Arc<Self>) -> bool {
        Arc::ptr_eq(self, other) || Arc::ptr_eq(self.root(), other.root())
    }

    fn join_apart(self: &Arc<Self>, py: Python<'_>, other: &Arc<Self>) -> PyResult<()> {
        let stores = [self.root(), other.root()];
        if let [Some(first), Some(second)] = stores.map(|store| store.contents().try_write()) {
            Self::merge(stores, [first, second])?;
        }
        // It waits for each in turn and holds neither meanwhile, so it keeps nobody else waiting.
        let (mut awaited, mut tried) = (self, other);
        while !self.is_joined_to(other) {
            Context::detached(py, || {
                let ((first, locked), second) =
                    (awaited.wait_for_root(true, RwLock::try_write_for)?, tried.root());
                second
                    .contents()
                    .try_write()
                    .map_or(Ok(()), |also| Self::merge([first, second], [locked, also]))
            })?;
            (awaited, tried) = (tried, awaited);
        }
        Ok(())
    }

    /// Does nothing if another thread has merged either meanwhile.
    fn merge(
        mut stores: [&Arc<Self>; 2],
        mut locked: [RwLockWriteGuard<'_, Contents>; 2],
    ) -> PyResult<()> {
        if stores.iter().any(|store| store.forward.get().is_some()) {
            return Ok(());
        }
        // Between equals, the one that has absorbed more does so again, which keeps chains short.
        let weight = |index: usize| (locked[index].weight(), stores[index].absorbed.load(Relaxed));
        if weight(0) < weight(1) {
            stores.reverse();
            locked.reverse();
        }
        let ([heavy, light], [mut absorber, mut absorbed]) = (stores, locked);
        let [is_lent, both_are] =
            [&absorber, &absorbed].map(|it| matches!(**it, Contents::Lent(_)));
        let (from, into) = (absorbed.get_mut()?, absorber.get_mut()?);
        if both_are {
            return Err(PyRuntimeError::new_err(
                "the IR of two running passes or patterns cannot be tied together",
            ));
        }
        let guests: Vec<_> =
            if is_lent { from.detached_ops().map(|op| op.id()).collect() } else { Vec::new() };
        let renumbering = Box::new(into.absorb(from).or_value_error()?);
        if let Contents::Lent(loan) = &mut *absorber {
            loan.guests.extend(guests.into_iter().map(|guest| renumbering.op(guest)));
        }
        heavy
            .absorbed
            .store(heavy.absorbed.load(Relaxed) + light.absorbed.load(Relaxed) + 1, Relaxed);
        light.forward.get_or_init(|| (Arc::clone(heavy), renumbering));
        if let Contents::Owned(empty) = std::mem::replace(&mut *absorbed, Contents::Nothing) {
            Spare::offer(empty);
        }
        Ok(())
    }
}
