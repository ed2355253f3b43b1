//! `memref.alloc`, `alloca` and `realloc`.

use super::{replace_as, with_known_sizes};
use crate::define::Defined;
use crate::dialects::memref::layout::Ranked;
use crate::dialects::memref::{AllocOp, AllocaOp, DeallocOp, ReallocOp, StoreOp};
use crate::dialects::shared::edit::ids;
use crate::ir::Use;
use crate::rewrite::{Edit, Then};
use crate::{Op, OpView};

/// Writes the sizes that are constants into the type.
pub(super) fn fold_sizes<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (definition, sizes) = match op.cast::<AllocOp>() {
        Some(heap) => (AllocOp::definition(), heap.dynamic_sizes()),
        None => (AllocaOp::definition(), AllocaOp::wrap(op).dynamic_sizes()),
    };
    let (result, count) = (op.result(0)?, sizes.len());
    let (ty, shape) = with_known_sizes(Ranked::of(result.ty())?, sizes)?;
    let (symbols, alignment) = (ids(op.operands().skip(count)), op.property("alignment"));
    replace_as(then, result, ty, move |rewriter| {
        let mut draft = definition.draft(rewriter).operands(&shape.values).operands(&symbols);
        if let Some(alignment) = alignment {
            draft = draft.attribute("alignment", alignment);
        }
        draft.results(&[ty]).finish()
    })
}

/// Erases a buffer that is only written and freed, together with those operations.
pub(super) fn erase_unread<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let frees = |user: Op<'_, '_>| user.cast::<DeallocOp>().is_some();
    // A store lets the buffer escape if that is its value, and not its target.
    let writes = |used: Use<'_, '_>| used.op().cast::<StoreOp>().is_some() && used.index() == 1;
    let buffer = op.result(0)?;
    buffer.uses().all(|used| writes(used) || frees(used.op())).then_some(())?;
    let users: Vec<_> = buffer.users().map(Op::id).collect();
    // The buffer that a `realloc` gives up would leak, where nothing did before.
    let given_up = op.cast::<ReallocOp>().filter(|_| buffer.users().any(frees));
    let given_up = given_up.map(|realloc| realloc.source().id());
    then.edit(move |rewriter| {
        if let Some(source) = given_up {
            DeallocOp::build(rewriter, source).finish()?;
        }
        users.into_iter().chain([rewriter.root()]).try_for_each(|op| rewriter.erase(op))
    })
}
