//! Branches: between the blocks of the source, and inside what one operation becomes.

use smallvec::SmallVec;

use super::writer::undefined_operand;
use super::{Operand, Writer};
use crate::ir::{Block, Op, Value};
use crate::{Error, Result};

impl<'a, 'c> Writer<'a, 'c> {
    /// The label, such as `label %b1`, by which the terminator `from` goes to `block` and passes
    /// it `values`. Call it once for each successor.
    pub fn edge(
        &mut self,
        from: Op<'a, 'c>,
        block: Block<'a, 'c>,
        values: impl IntoIterator<Item = Value<'a, 'c>>,
    ) -> Result<Operand> {
        let (passed, function): (SmallVec<[_; 4]>, _) =
            (values.into_iter().collect(), self.body()?);
        let target = function.label(block).filter(|_| passed.len() == block.num_arguments());
        let target = target.ok_or_else(|| {
            Error::new("a branch must pass one value to each argument of its block")
        })?;
        function
            .edge(target, &passed, from.num_successors() > 1)
            .map(label)
            .ok_or_else(undefined_operand)
    }

    /// Goes on if `condition` holds. Otherwise it runs what `fail` writes, which must not return.
    pub fn guard(
        &mut self,
        condition: &Operand,
        fail: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (failure, rest) = (self.body()?.add_block(), self.body()?.add_block());
        self.statement(format_args!("br {condition}, {}, {}", label(rest), label(failure)))?;
        self.body()?.enter_added(failure);
        fail(self)?;
        self.statement("unreachable")?;
        self.body()?.enter_added(rest);
        Ok(())
    }
}

pub(super) fn label(block: usize) -> Operand {
    Operand { ty: "label".to_owned(), name: ["%b", itoa::Buffer::new().format(block)].concat() }
}
