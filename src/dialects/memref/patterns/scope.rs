//! `memref.alloca_scope`.

use crate::dialects::memref::{AllocOp, AllocaOp, AllocaScopeOp, ReallocOp};
use crate::dialects::shared::edit::{Ids, feeds_itself, inline};
use crate::ir::InsertPoint;
use crate::rewrite::{Edit, Then};
use crate::{Effects, Op, OpView, Traits, Value};

/// Inlines a scope that allocates nothing, or that ends when the scope around it does.
pub(super) fn inline_needless<'a, 'c>(
    scope: AllocaScopeOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let op = scope.op();
    let ends_with_parent = is_last(op) && op.parent_op().is_some_and(is_scope);
    if !ends_with_parent && governed(op).any(may_use_stack) || feeds_itself(op) {
        return None;
    }
    inline(then, op.body()?, Ids::new())
}

/// If the scope around this one ends as soon as it does, moves each `memref.alloca` there that
/// needs nothing from in between.
pub(super) fn hoist_allocations<'a, 'c>(
    scope: AllocaScopeOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let mut outermost = scope.op();
    loop {
        (is_last(outermost) && !outermost.has_trait(Traits::ISOLATED)).then_some(())?;
        match outermost.parent_op()? {
            parent if is_scope(parent) => break,
            parent => outermost = parent,
        }
    }
    let is_inside = |value: Value<'a, 'c>| {
        value.block().is_none_or(|block| block.ancestors().any(|outer| outer == outermost))
    };
    let can_move =
        |op: &Op<'a, 'c>| op.cast::<AllocaOp>().is_some() && !op.operands().any(is_inside);
    let moved: Vec<_> = governed(scope.op()).filter(can_move).map(Op::id).collect();
    moved.first()?;
    let point = InsertPoint::Before(outermost.id());
    then.edit(move |rewriter| moved.into_iter().try_for_each(|op| rewriter.insert(point, op)))
}

/// The operations in `scope`, but not the insides of those that are scopes or are isolated.
fn governed<'a, 'c>(scope: Op<'a, 'c>) -> impl Iterator<Item = Op<'a, 'c>> {
    let mut walk = scope.walk();
    walk.next();
    std::iter::from_fn(move || {
        let op = walk.next()?;
        if op.num_regions() > 0 && (is_scope(op) || op.has_trait(Traits::ISOLATED)) {
            walk.skip_regions();
        }
        Some(op)
    })
}

fn is_scope(op: Op<'_, '_>) -> bool {
    op.has_trait(Traits::ALLOCATION_SCOPE)
}

fn may_use_stack(op: Op<'_, '_>) -> bool {
    // An isolated operation that is no scope may hold a `memref.alloca`.
    let hides = op.num_regions() > 0 && op.has_trait(Traits::ISOLATED) && !is_scope(op);
    let allocates = op.own_effects().unwrap_or(Effects::ANY).contains(Effects::ALLOCATE);
    hides || allocates && op.cast::<AllocOp>().is_none() && op.cast::<ReallocOp>().is_none()
}

/// Whether only the terminator follows `op` in its region.
fn is_last(op: Op<'_, '_>) -> bool {
    op.next().is_some_and(|next| op.block().and_then(|block| block.terminator()) == Some(next))
        && op.parent_region().is_some_and(|region| region.has_one_block())
}
