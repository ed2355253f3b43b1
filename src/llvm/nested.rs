//! Loops and regions inside what one operation becomes.

use super::branches::label;
use super::{Operand, Writer};
use crate::Result;
use crate::ir::{Diagnostic, Op};

/// A loop that is being written. It carries one integer from each round to the next.
pub(crate) struct Loop {
    /// The integer in this round.
    pub(crate) carried: Operand,
    /// The register for that of the next round, which the phi names before it is computed.
    next: Operand,
    head: usize,
    latch: usize,
    exit: usize,
}

impl<'a, 'c> Writer<'a, 'c> {
    /// Starts a loop that carries `first` into its first round.
    pub(crate) fn start_loop(&mut self, first: &Operand) -> Result<Loop> {
        let function = self.body()?;
        let [head, latch, exit] = [(); 3].map(|()| function.add_block());
        let (before, next) = (function.current_label(), function.register(&first.ty));
        function.line(format_args!("br {}", label(head)));
        function.enter_added(head);
        let inputs = format!("[ {}, %b{before} ], [ {}, %b{latch} ]", first.name, next.name);
        let carried = self.instruction(&first.ty, format_args!("phi {} {inputs}", first.ty))?;
        Ok(Loop { carried, next, head, latch, exit })
    }

    /// Leaves the loop if `condition` holds.
    pub(crate) fn leave_if(&mut self, open: &Loop, condition: &Operand) -> Result<()> {
        let function = self.body()?;
        let rest = function.add_block();
        function.line(format_args!("br {condition}, {}, {}", label(open.exit), label(rest)));
        function.enter_added(rest);
        Ok(())
    }

    /// Carries `next` into another round. What is written afterwards follows the loop.
    pub(crate) fn finish_loop(&mut self, open: Loop, next: &Operand) -> Result<()> {
        let function = self.body()?;
        function.line(format_args!("br {}", label(open.latch)));
        function.enter_added(open.latch);
        function.assign(&open.next, format_args!("bitcast {next} to {}", next.ty));
        function.line(format_args!("br {}", label(open.head)));
        function.enter_added(open.exit);
        Ok(())
    }

    /// Writes the one block of `op` in place, and returns the operands of its terminator.
    pub(crate) fn inline_body(
        &mut self,
        op: Op<'a, 'c>,
        arguments: &[Operand],
    ) -> Result<Vec<Operand>, Diagnostic> {
        let Some((block, terminator)) = op.body().and_then(|body| Some((body, body.last_op()?)))
        else {
            return Err(op.error("has an empty body; end it with a terminator"));
        };
        let function = self.body()?;
        block.arguments().zip(arguments).for_each(|(value, given)| function.define(value, given));
        for nested in block.ops().take_while(|&nested| nested != terminator) {
            self.operation(nested)?;
        }
        Ok(self.values(terminator.operands())?)
    }
}
