//! Which values the current operation may use: dominance and isolation.

use std::cell::OnceCell;

use super::{DominatorTree, Outcome};
use crate::ir::{Block, Diagnostic, Op, Region, Traits, Value, ValueOwner};

/// The regions around the current operation, out to the nearest isolated one.
#[derive(Default)]
pub(super) struct Scopes<'a, 'c> {
    open: Vec<Scope<'a, 'c>>,
    /// The first use of a value from outside the isolated operation.
    isolation_breach: Option<Diagnostic>,
    /// The first use that its definition does not dominate.
    bad_use: Option<Diagnostic>,
}

struct Scope<'a, 'c> {
    region: Region<'a, 'c>,
    /// The block and the operation of the region that are, or hold, the current operation.
    block: Block<'a, 'c>,
    op: Op<'a, 'c>,
    has_dominance: bool,
    /// Many regions never need it.
    tree: OnceCell<Box<DominatorTree<'a, 'c>>>,
}

impl<'a, 'c> Scope<'a, 'c> {
    fn tree(&self) -> &DominatorTree<'a, 'c> {
        self.tree.get_or_init(|| Box::new(DominatorTree::new(self.region)))
    }
}

impl<'a, 'c> Scopes<'a, 'c> {
    /// Opens the regions whose values those in `op` can see.
    pub(super) fn enter_ancestors(&mut self, op: Op<'a, 'c>) {
        let inner_first = std::iter::once(op).chain(op.ancestors());
        for op in inner_first.take_while(|op| !op.has_trait(Traits::ISOLATED)) {
            if let Some((region, block)) = op.parent_region().zip(op.block()) {
                self.enter(region, block, op);
            }
        }
        self.open.reverse();
    }

    pub(super) fn enter(&mut self, region: Region<'a, 'c>, block: Block<'a, 'c>, op: Op<'a, 'c>) {
        self.open.push(Scope {
            region,
            block,
            op,
            has_dominance: region.has_dominance(),
            tree: OnceCell::new(),
        });
    }

    pub(super) fn leave(&mut self) {
        self.open.pop();
    }

    pub(super) fn clear(&mut self) {
        self.open.clear();
        (self.isolation_breach, self.bad_use) = (None, None);
    }

    pub(super) fn take_isolation_breach(&mut self) -> Outcome {
        self.isolation_breach.take().map_or(Ok(()), Err)
    }

    pub(super) fn take_bad_use(&mut self) -> Outcome {
        self.take_isolation_breach()?;
        self.bad_use.take().map_or(Ok(()), Err)
    }

    /// Moves on to `op`, in the innermost region, and looks at its operands.
    #[inline]
    pub(super) fn visit(&mut self, block: Block<'a, 'c>, op: Op<'a, 'c>) -> Outcome {
        if let Some(scope) = self.open.last_mut() {
            (scope.block, scope.op) = (block, op);
        }
        for (index, value) in op.operands().enumerate() {
            if !value.is_defined_above(op) && !self.is_available(value) {
                self.note_bad_use(op, index, value)?;
            }
        }
        Ok(())
    }

    fn is_available(&self, value: Value<'a, 'c>) -> bool {
        let Some(block) = value.block() else { return false };
        let region = block.region();
        let Some(scope) = self.open.iter().rfind(|scope| Some(scope.region) == region) else {
            return false;
        };
        if block == scope.block {
            !scope.has_dominance || value.defining_op().is_none_or(|op| op.is_before(scope.op))
        } else {
            block.is_entry() || scope.tree().dominates(block, scope.block)
        }
    }

    #[cold]
    fn note_bad_use(&mut self, op: Op<'a, 'c>, index: usize, value: Value<'a, 'c>) -> Outcome {
        let Some(defined_in) = value.block().and_then(Block::region) else {
            return Err(op.plain_error(format_args!(
                "operation's operand is unlinked: operand #{index} is a placeholder, or its \
                 definition is in no region"
            )));
        };
        if self.isolation_breach.is_some() {
            return Ok(());
        }
        if let Some(outermost) = self.open.first().map(|scope| scope.region)
            && let Some(owner) = outermost.parent_op().filter(|op| op.has_trait(Traits::ISOLATED))
            && defined_in != outermost
            && !defined_in.ancestors().any(|op| op.parent_region() == Some(outermost))
        {
            let error = op.error("using value defined outside the region");
            self.isolation_breach =
                Some(error.with_note(owner.note("required by region isolation constraints")));
            return Ok(());
        }
        // As in MLIR, code that cannot be reached may use anything.
        let is_reached = |scope: &Scope<'a, 'c>| {
            scope.block.is_entry() || scope.tree().is_reachable(scope.block)
        };
        if self.bad_use.is_none() && self.open.last().is_none_or(is_reached) {
            let error = op.plain_error(format_args!("operand #{index} does not dominate this use"));
            self.bad_use = Some(error.with_note(definition_note(op, value, defined_in)));
        }
        Ok(())
    }
}

/// Says where `value` is defined, as seen from `user`.
fn definition_note<'a, 'c>(
    user: Op<'a, 'c>,
    value: Value<'a, 'c>,
    defined_in: Region<'a, 'c>,
) -> Diagnostic {
    let holds = |outer: Option<Region>, inner: Option<Region>| {
        inner.is_some_and(|inner| inner.ancestors().any(|op| op.parent_region() == outer))
    };
    let relation = match (Some(defined_in), user.parent_region()) {
        _ if value.block() == user.block() => "in the same block",
        (defined, used) if defined == used => "in the same region",
        (defined, used) if holds(defined, used) => "in a parent region",
        (defined, used) if holds(used, defined) => "in a child region",
        _ if value.defining_op().is_some() => "is neither in a parent nor in a child region",
        _ => "neither in a parent nor in a child region",
    };
    match value.owner() {
        ValueOwner::Op(op, _) => op.note(format_args!("operand defined here (op {relation})")),
        _ => {
            let number =
                defined_in.blocks().take_while(|&block| Some(block) != value.block()).count();
            Diagnostic::note(format_args!(
                "operand defined as a block argument (block #{number} {relation})"
            ))
            .at(defined_in.parent_op().and_then(|op| op.location().position()))
        }
    }
}
