//! `memref.collapse_shape` and `expand_shape` of each other, and of a cast.

use std::ops::Range;

use super::{is_size, made_by, replace_as, replace_by_cast, uncast_knowing_more};
use crate::dialects::arith::MulIOp;
use crate::dialects::memref::layout::Ranked;
use crate::dialects::memref::regroup::{Groups, collapsed, expanded, groups, regrouped_type};
use crate::dialects::memref::{CollapseShapeOp, ExpandShapeOp};
use crate::dialects::shared::edit::{Ids, build_index};
use crate::dialects::shared::index_list::{self, Extents, Index, Mixed, count_dynamic};
use crate::rewrite::{Edit, Rewriter, Then};
use crate::{Attribute, Context, DYNAMIC, Op, OpId, OpView, Result, Type, Value, ValueId};

pub(super) fn collapse_of_collapse<'a, 'c>(
    view: CollapseShapeOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let earlier: CollapseShapeOp = plain_source(view.op())?;
    let groups = nest(&groups(view.reassociation()), &groups(earlier.reassociation()));
    let (source, ty) = (earlier.source().id(), view.result().ty());
    then.replace_by(move |rewriter| build_collapse(rewriter, source, &groups, ty))
}

pub(super) fn expand_of_expand<'a, 'c>(
    view: ExpandShapeOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let earlier: ExpandShapeOp = plain_source(view.op())?;
    let groups = nest(&groups(earlier.reassociation()), &groups(view.reassociation()));
    let (source, sizes, ty) = (earlier.source().id(), Mixed::of(sizes(view)), view.result().ty());
    then.replace_by(move |rewriter| build_expand(rewriter, source, &groups, &sizes, ty))
}

/// Goes straight from the source to the result, if the groups of one lie within those of the other.
pub(super) fn collapse_of_expand<'a, 'c>(
    view: CollapseShapeOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let earlier: ExpandShapeOp = plain_source(view.op())?;
    let (split, merged) = (groups(earlier.reassociation()), groups(view.reassociation()));
    let (source, ty) = (earlier.source().id(), view.result().ty());
    if split == merged {
        return replace_by_cast(then, view.result(), earlier.source());
    }
    if split.len() > merged.len() {
        let groups = enclose(&merged, &split)?;
        return then.replace_by(move |rewriter| build_collapse(rewriter, source, &groups, ty));
    }
    let (groups, parts) = (enclose(&split, &merged)?, sizes(earlier).collect::<Vec<_>>());
    let products = merged.into_iter().map(|group| Product::of(&parts[group]));
    let products: Vec<_> = products.collect::<Option<_>>()?;
    then.replace_by(move |rewriter| {
        let sizes = products.into_iter().map(|it| it.build(rewriter)).collect::<Result<_>>()?;
        build_expand(rewriter, source, &groups, &sizes, ty)
    })
}

/// Goes straight from the source to the result, if the sizes show how one groups the other.
pub(super) fn expand_of_collapse<'a, 'c>(
    view: ExpandShapeOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let earlier: CollapseShapeOp = plain_source(view.op())?;
    let from = (Ranked::declared(earlier.source()).shape, groups(earlier.reassociation()));
    let to = (Ranked::declared(view.result()).shape, groups(view.reassociation()));
    let (source, ty) = (earlier.source().id(), view.result().ty());
    if from.0.len() > to.0.len() {
        let groups = regroup(from, to)?;
        return then.replace_by(move |rewriter| build_collapse(rewriter, source, &groups, ty));
    }
    (from.0.len() < to.0.len()).then_some(())?;
    let (groups, sizes) = (regroup(to, from)?, Mixed::of(sizes(view)));
    then.replace_by(move |rewriter| build_expand(rewriter, source, &groups, &sizes, ty))
}

pub(super) fn collapse_of_cast<'a, 'c>(
    view: CollapseShapeOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let source = uncast_knowing_more(view.source())?;
    let (whole, groups) = (Ranked::declared(source), groups(view.reassociation()));
    let shape = collapsed_shape(&groups, whole.shape)?;
    let ty = regrouped_type(whole, &shape, |it| collapsed(it, &groups, whole.shape)).ok()??;
    let source = source.id();
    replace_as(then, view.result(), ty, move |rewriter| {
        build_collapse(rewriter, source, &groups, ty)
    })
}

/// Each size that the cast forgot must be split into constants.
pub(super) fn expand_of_cast<'a, 'c>(
    view: ExpandShapeOp<'a, 'c>,
    then: Then<'a, 'c>,
) -> Option<Edit<'c>> {
    let source = uncast_knowing_more(view.source())?;
    let (whole, groups) = (Ranked::declared(source), groups(view.reassociation()));
    let sizes = Mixed::folded(sizes(view), is_size);
    let shape = &sizes.numbers;
    (*collapsed_shape(&groups, shape)? == *whole.shape).then_some(())?;
    let ty = regrouped_type(whole, shape, |it| Some(expanded(it, &groups, shape))).ok()??;
    let source = source.id();
    replace_as(then, view.result(), ty, move |rewriter| {
        build_expand(rewriter, source, &groups, &sizes, ty)
    })
}

/// The `V` that makes the source of `op`, if neither of them has to do with a layout.
fn plain_source<'a, 'c, V: OpView<'a, 'c>>(op: Op<'a, 'c>) -> Option<V> {
    let earlier: V = made_by(op.operand(0)?)?;
    let buffers = [earlier.op().operand(0)?, op.operand(0)?, op.result(0)?];
    buffers.into_iter().all(|it| Ranked::declared(it).has_identity_layout()).then_some(earlier)
}

fn sizes<'a, 'c>(view: ExpandShapeOp<'a, 'c>) -> impl Iterator<Item = Index<Value<'a, 'c>>> {
    index_list::merge(view.static_output_shape(), view.output_shape())
}

/// The dimensions in each group of `outer`, whose members are the groups of `inner`.
fn nest(outer: &Groups, inner: &Groups) -> Groups {
    outer.iter().map(|group| inner[group.start].start..inner[group.end - 1].end).collect()
}

/// The reverse of [`nest`]: the groups of `fine` in each of `coarse`, unless one lies in two.
fn enclose(coarse: &Groups, fine: &Groups) -> Option<Groups> {
    let mut end = 0;
    let members = |group: &Range<usize>| {
        let start = end;
        end += 1 + fine[start..].iter().position(|member| member.end == group.end)?;
        Some(start..end)
    };
    coarse.iter().map(members).collect()
}

/// The groups that collapse one shape to another, from those that collapse both to a third.
fn regroup((high, wide): (&[i64], Groups), (low, narrow): (&[i64], Groups)) -> Option<Groups> {
    if wide.is_empty() {
        return divide(high, low);
    }
    let mut groups = Groups::new();
    for (wide, narrow) in wide.into_iter().zip(narrow) {
        let (start, parts) = (wide.start, divide(&high[wide], &low[narrow])?);
        groups.extend(parts.into_iter().map(|part| start + part.start..start + part.end));
    }
    Some(groups)
}

/// The groups that collapse `high` to `low`, which has as many elements. With two unknown sizes in
/// `low`, or with no elements, the types do not tell.
fn divide(high: &[i64], low: &[i64]) -> Option<Groups> {
    if count_dynamic(low) > 1 || low.contains(&0) {
        return None;
    }
    // The unknown size, or else the last, gets what the others leave.
    let rest = low.iter().position(|&size| size == DYNAMIC).or(low.len().checked_sub(1))?;
    let (mut start, mut end, mut groups, mut behind) =
        (0, high.len(), Groups::new(), Groups::new());
    for &size in &low[..rest] {
        let count = factors(high[start..].iter(), size)?;
        groups.push(start..start + count);
        start += count;
    }
    for &size in low[rest + 1..].iter().rev() {
        let count = factors(high[start..end].iter().rev(), size)?;
        behind.push(end - count..end);
        end -= count;
    }
    groups.push(start..end);
    groups.extend(behind.into_iter().rev());
    (start < end && *collapsed_shape(&groups, high)? == *low).then_some(groups)
}

/// How many of the first `sizes` multiply to `total`. It is at least one.
fn factors<'s>(sizes: impl Iterator<Item = &'s i64>, total: i64) -> Option<usize> {
    let mut products = sizes.scan(1_i64, |product, &size| {
        *product = product.checked_mul(size).filter(|_| size != DYNAMIC)?;
        Some(*product)
    });
    Some(1 + products.position(|product| product == total)?)
}

/// `None` if a size overflows.
fn collapsed_shape(groups: &Groups, shape: &[i64]) -> Option<Extents> {
    let size = |sizes: &[i64]| match sizes.contains(&DYNAMIC) {
        true => Some(DYNAMIC),
        false => sizes.iter().try_fold(1_i64, |product, &size| product.checked_mul(size)),
    };
    groups.iter().map(|group| size(&shape[group.clone()])).collect()
}

/// The size of a group of dimensions.
struct Product {
    values: Ids,
    factor: i64,
}

impl Product {
    fn of(sizes: &[Index<Value<'_, '_>>]) -> Option<Self> {
        let Mixed { numbers, values } = Mixed::folded(sizes.iter().copied(), is_size);
        let mut known = numbers.into_iter().filter(|&size| size != DYNAMIC);
        Some(Product { values, factor: known.try_fold(1, i64::checked_mul)? })
    }

    fn build(self, rewriter: &mut Rewriter<'_, '_>) -> Result<Index<ValueId>> {
        let Some((&(mut product), others)) = self.values.split_first() else {
            return Ok(Index::Static(self.factor));
        };
        for &value in others {
            product = MulIOp::build(rewriter, product, value).value()?;
        }
        if self.factor != 1 {
            let factor = build_index(rewriter, self.factor)?;
            product = MulIOp::build(rewriter, product, factor).value()?;
        }
        Ok(Index::Dynamic(product))
    }
}

fn build_collapse<'c>(
    rewriter: &mut Rewriter<'_, 'c>,
    source: ValueId,
    groups: &Groups,
    ty: Type<'c>,
) -> Result<OpId> {
    let groups = reassociation(rewriter.context(), groups)?;
    CollapseShapeOp::build(rewriter, source, groups).results(&[ty]).finish()
}

fn build_expand<'c>(
    rewriter: &mut Rewriter<'_, 'c>,
    source: ValueId,
    groups: &Groups,
    sizes: &Mixed,
    ty: Type<'c>,
) -> Result<OpId> {
    let context = rewriter.context();
    let (groups, numbers) = (reassociation(context, groups)?, sizes.attribute(context));
    ExpandShapeOp::build(rewriter, source, groups, &sizes.values, numbers).results(&[ty]).finish()
}

fn reassociation<'c>(context: &'c Context, groups: &Groups) -> Result<&'c [Attribute<'c>]> {
    let dimension = |dimension| Attribute::integer(Type::i64(context), dimension as i64);
    let group = |group: &Range<usize>| {
        Attribute::array(context, &group.clone().map(dimension).collect::<Result<Vec<_>>>()?)
    };
    let groups = groups.iter().map(group).collect::<Result<Vec<_>>>()?;
    Ok(Attribute::array(context, &groups)?.as_array().unwrap_or_default())
}
