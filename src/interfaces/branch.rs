//! Terminators that pass values to the blocks that they go to.

use std::ops::Range;

use crate::Result;
use crate::ir::{Attribute, Module, Op, OpId, ValueId};

/// An operation that passes some of its operands to its successors. With it, passes can follow
/// values from block to block, and add and remove the arguments of blocks.
pub trait Branch: Send + Sync {
    /// The positions of the operands that go to successor number `successor`.
    ///
    /// They become the *last* arguments of that block. The operation itself produces any others.
    fn passed(&self, op: Op<'_, '_>, successor: usize) -> Range<usize>;

    /// [`passed`](Self::passed) for each successor. Override it if that is quicker for many.
    fn all_passed(&self, op: Op<'_, '_>) -> Vec<Range<usize>> {
        (0..op.num_successors()).map(|successor| self.passed(op, successor)).collect()
    }

    /// Makes `op` pass these values, of any number, to each successor. The caller gives the blocks
    /// the arguments to match.
    fn set_passed(&self, module: &mut Module<'_>, op: OpId, passed: &[Vec<ValueId>]) -> Result<()>;

    /// The number of the successor that it goes to, if its constant operands settle that.
    #[allow(unused_variables)]
    fn taken<'c>(&self, op: Op<'_, 'c>, operands: &[Option<Attribute<'c>>]) -> Option<usize> {
        None
    }
}

crate::interface!(dyn Branch);
