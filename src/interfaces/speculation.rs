//! Running an operation where the program might not have.

use crate::Result;
use crate::ir::Op;

/// Whether an operation may run early, or needlessly. It is also the simplest [`Speculation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speculatable {
    /// It may have undefined behaviour, or never end.
    No,
    /// It ends, and has no undefined behaviour, whatever its operands are.
    Yes,
    /// It is speculatable if all the operations in its regions are.
    Recursively,
}

/// Says whether an operation is safe to run with any operands. Its [effects](super::SideEffects)
/// are another question: a division has none, but must not move in front of the test for zero.
pub trait Speculation: Send + Sync {
    /// The answer for `op`, which may depend on its constant operands.
    fn speculatable(&self, op: Op<'_, '_>) -> Result<Speculatable>;
}

crate::interface!(dyn Speculation);

impl Speculation for Speculatable {
    fn speculatable(&self, _: Op<'_, '_>) -> Result<Speculatable> {
        Ok(*self)
    }
}

impl<F: Fn(Op<'_, '_>) -> Result<Speculatable> + Send + Sync> Speculation for F {
    fn speculatable(&self, op: Op<'_, '_>) -> Result<Speculatable> {
        self(op)
    }
}

impl From<bool> for Speculatable {
    fn from(is_speculatable: bool) -> Self {
        if is_speculatable { Speculatable::Yes } else { Speculatable::No }
    }
}

impl Op<'_, '_> {
    /// What its [`Speculation`] says, or [`Speculatable::No`].
    #[inline]
    pub fn speculatable(self) -> Result<Speculatable> {
        let model = self.interface::<dyn Speculation>()?;
        model.map_or(Ok(Speculatable::No), |model| model.speculatable(self))
    }
}
