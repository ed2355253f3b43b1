//! Telling whether an operation is dead, without reading a nest again for each level of it.

use crate::ir::{Op, OpId, SideTable};
use crate::{Effects, Result};

/// For operations with regions, a *witness*: one inside whose effects can be observed.
#[derive(Default)]
pub(super) struct Witnesses(SideTable<OpId, OpId>);

impl Witnesses {
    /// Needed from time to time, since a witness may have moved out.
    pub(super) fn forget(&mut self) {
        self.0.clear();
    }

    /// Like [`Op::is_dead`].
    #[inline]
    pub(super) fn is_dead(&mut self, op: Op<'_, '_>) -> Result<bool> {
        if !op.is_unused() {
            return Ok(false);
        }
        let own = op.own_effects()?;
        Ok(own.are_unobservable()
            && op.is_erasable()
            && !(own.intersects(Effects::RECURSIVE) && self.has_witness(op)?))
    }

    fn has_witness(&mut self, op: Op<'_, '_>) -> Result<bool> {
        if self.0.get(&op.id()).is_some_and(|&witness| op.module().op(witness).is_ok()) {
            return Ok(true);
        }
        let mut walk = op.walk();
        while let Some(inner) = walk.next() {
            let own = inner.own_effects()?;
            if !own.are_unobservable() {
                let around = inner.ancestors().take_while(|&outer| outer != op).chain([op]);
                self.0.extend(around.map(|outer| (outer.id(), inner.id())));
                return Ok(true);
            }
            if !own.intersects(Effects::RECURSIVE) {
                walk.skip_regions();
            }
        }
        Ok(false)
    }
}
