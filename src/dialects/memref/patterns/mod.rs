//! The patterns that `canonicalize` applies to `memref`. An operation tries them in the order here.
//!
//! Many give a view a type that knows more, and cast it back for its users. Those then fold the
//! cast away. A view whose new type the verifier would refuse stays as it is: it may never run.

mod allocation;
mod copy;
mod queries;
mod regroup;
mod reinterpret;
mod scope;
mod sources;
mod subview;
mod view;

use super::casts::can_cast;
use super::layout::Ranked;
use super::{
    AllocOp, AllocaOp, AllocaScopeOp, CastOp, CollapseShapeOp, CopyOp, DimOp, ExpandShapeOp,
    ExtractStridedMetadataOp, ReallocOp, ReinterpretCastOp, SubViewOp, ViewOp,
};
use crate::define::Values;
use crate::dialects::shared::index_list::{self, Mixed};
use crate::rewrite::{Edit, Pattern, Rewriter, Then};
use crate::{OpId, OpView, Result, Type, Value};

pub(super) use queries::known_metadata;
pub(super) use sources::{fold_casts, made_by, uncast, uncast_knowing_more};

pub(super) fn alloc() -> Vec<Pattern> {
    vec![
        Pattern::on_name(AllocOp::NAME, "constant-alloc-sizes", allocation::fold_sizes),
        Pattern::on_name(AllocOp::NAME, "unread-alloc", allocation::erase_unread),
    ]
}

pub(super) fn alloca() -> Vec<Pattern> {
    vec![
        Pattern::on_name(AllocaOp::NAME, "constant-alloca-sizes", allocation::fold_sizes),
        Pattern::on_name(AllocaOp::NAME, "unread-alloca", allocation::erase_unread),
    ]
}

pub(super) fn realloc() -> Vec<Pattern> {
    vec![Pattern::on_name(ReallocOp::NAME, "unread-realloc", allocation::erase_unread)]
}

pub(super) fn alloca_scope() -> Vec<Pattern> {
    vec![
        Pattern::on::<AllocaScopeOp>("inline-alloca-scope", scope::inline_needless),
        Pattern::on::<AllocaScopeOp>("hoist-allocas", scope::hoist_allocations),
    ]
}

pub(super) fn copy() -> Vec<Pattern> {
    vec![Pattern::on::<CopyOp>("needless-copy", copy::erase_needless)]
}

pub(super) fn dim() -> Vec<Pattern> {
    vec![Pattern::on::<DimOp>("dim-of-reshape", queries::load_size)]
}

pub(super) fn metadata() -> Vec<Pattern> {
    vec![Pattern::on::<ExtractStridedMetadataOp>("known-metadata", queries::fill_in_metadata)]
}

pub(super) fn subview() -> Vec<Pattern> {
    vec![
        Pattern::on::<SubViewOp>("constant-subview-operands", subview::fold_constants),
        Pattern::on::<SubViewOp>("subview-of-cast", subview::skip_cast),
        Pattern::on::<SubViewOp>("whole-subview", subview::cast_whole),
    ]
}

pub(super) fn reinterpret_cast() -> Vec<Pattern> {
    vec![
        Pattern::on::<ReinterpretCastOp>("reinterpret-metadata", reinterpret::skip_metadata),
        Pattern::on::<ReinterpretCastOp>(
            "constant-reinterpret-operands",
            reinterpret::fold_constants,
        ),
    ]
}

pub(super) fn view() -> Vec<Pattern> {
    vec![
        Pattern::on::<ViewOp>("constant-view-sizes", view::fold_sizes),
        Pattern::on::<ViewOp>("view-of-cast", view::skip_cast),
    ]
}

pub(super) fn collapse_shape() -> Vec<Pattern> {
    vec![
        Pattern::on::<CollapseShapeOp>("collapse-of-collapse", regroup::collapse_of_collapse),
        Pattern::on::<CollapseShapeOp>("collapse-of-expand", regroup::collapse_of_expand),
        Pattern::on::<CollapseShapeOp>("collapse-of-cast", regroup::collapse_of_cast),
    ]
}

pub(super) fn expand_shape() -> Vec<Pattern> {
    vec![
        Pattern::on::<ExpandShapeOp>("expand-of-expand", regroup::expand_of_expand),
        Pattern::on::<ExpandShapeOp>("expand-of-collapse", regroup::expand_of_collapse),
        Pattern::on::<ExpandShapeOp>("expand-of-cast", regroup::expand_of_cast),
    ]
}

/// Replaces `result` by what `build` makes, which has the type `ty`, through a cast if need be.
fn replace_as<'a, 'c>(
    then: Then<'a, 'c>,
    result: Value<'a, 'c>,
    ty: Type<'c>,
    build: impl FnOnce(&mut Rewriter<'_, 'c>) -> Result<OpId> + 'c,
) -> Option<Edit<'c>> {
    let expected = result.ty();
    can_cast(ty, expected).then_some(())?;
    then.replace_by(move |rewriter| match build(rewriter)? {
        new if ty == expected => Ok(new),
        new => CastOp::build(rewriter, new.result(0)).results(&[expected]).finish(),
    })
}

/// Replaces `result` by `value`, through a cast if need be.
fn replace_by_cast<'a, 'c>(
    then: Then<'a, 'c>,
    result: Value<'a, 'c>,
    value: Value<'a, 'c>,
) -> Option<Edit<'c>> {
    let expected = result.ty();
    if value.ty() == expected {
        return then.replace([value]);
    }
    let source = can_cast(value.ty(), expected).then(|| value.id())?;
    then.replace_by(move |rewriter| CastOp::build(rewriter, source).results(&[expected]).finish())
}

/// The type `ty` with the constants among its dynamic `sizes` written in, and those that are left.
fn with_known_sizes<'a, 'c>(ty: Ranked<'c>, sizes: Values<'a, 'c>) -> Option<(Type<'c>, Mixed)> {
    index_list::has_constant(sizes.clone()).then_some(())?;
    let count = sizes.len();
    let shape = Mixed::folded(index_list::fill(ty.shape.iter().copied(), sizes), is_size);
    (shape.values.len() < count).then_some(())?;
    Some((Type::memref_with(&shape.numbers, ty.element, ty.layout, ty.space).ok()?, shape))
}

/// Whether a type or a list can hold `number` as a size or an offset.
fn is_size(number: i64) -> bool {
    number >= 0
}
