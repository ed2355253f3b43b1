//! Views that merge neighbouring dimensions, or split one into several.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::constraints::*;
use super::layout::{Ranked, Strides, may_equal, product};
use super::slices::INDEX_LIST;
use super::{fold_to, patterns, suggest_name};
use crate::define::*;
use crate::dialects::shared::index_list::{self, Extents, count_dynamic, extents};
use crate::dialects::shared::require;
use crate::{Attribute, DYNAMIC, Diagnostic, Effects, FoldResults, Op, OpView, Result, Type};

/// For each dimension of the collapsed type, those of the expanded type that it stands for.
pub(super) type Groups = SmallVec<[Range<usize>; 4]>;

attribute_kind! {
    /// Groups of dimensions, such as `[[0, 1], [2]]`.
    pub struct Reassociation("Array of 64-bit integer array attributes"): attr::Array, |groups| {
        let is_dim = |dim: &Attribute| dim.as_i64().is_some() && dim.ty().and_then(|ty| ty.signless_width()) == Some(64);
        groups.iter().all(|group| group.as_array().is_some_and(|dims| dims.iter().all(is_dim)))
    };
}

operations! {
    /// The same elements, with each dimension split into a group.
    pub struct ExpandShapeOp("memref.expand_shape") {
        operand source as "src": STRIDED;
        attribute reassociation: Reassociation;
        operand[variadic] output_shape: INDEX;
        attribute static_output_shape: attr::DenseI64Array;
        result result: STRIDED;
    } with {
        effects: Effects::NONE,
        format: "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) \
                 attr-dict `:` type($src) `into` type($result)",
        directives: &[INDEX_LIST],
        verify: verify_expand,
        name_results: |op, hints| suggest_name(op, hints, "expand_shape"),
        fold: fold,
        patterns: patterns::expand_shape,
    }

    /// The same elements, with each group of dimensions merged into one. A group must be
    /// contiguous.
    pub struct CollapseShapeOp("memref.collapse_shape") {
        operand source as "src": STRIDED;
        attribute reassociation: Reassociation;
        result result: STRIDED;
    } with {
        effects: Effects::NONE,
        format: "$src $reassociation attr-dict `:` type($src) `into` type($result)",
        verify: verify_collapse,
        name_results: |op, hints| suggest_name(op, hints, "collapse_shape"),
        fold: fold,
        patterns: patterns::collapse_shape,
    }
}

fn verify_expand(op: Op<'_, '_>) -> Checked {
    let view = ExpandShapeOp::wrap(op);
    let (source, result) = (Ranked::declared(view.source()), Ranked::declared(view.result()));
    let (from, to) = (source.rank(), result.rank());
    require!(
        op,
        from <= to,
        "has source rank {from} and result rank {to}. This is not an expansion ({from} > {to})."
    );
    let groups = checked_groups(op, view.reassociation(), source.shape, result.shape)?;
    check_result(op, "expanded", source, result, |layout| {
        Some(expanded(layout, &groups, result.shape))
    })?;

    let listed = extents(view.static_output_shape());
    index_list::verify(op, "output_shape", to, &listed, view.output_shape().len())?;
    check_not_negative(op, "output size", &listed)?;
    for (dim, (&size, listed)) in result.shape.iter().zip(listed).enumerate() {
        require!(
            op,
            size == DYNAMIC || size == listed,
            "invalid output shape provided at pos {dim}"
        );
    }
    Ok(())
}

fn verify_collapse(op: Op<'_, '_>) -> Checked {
    let view = CollapseShapeOp::wrap(op);
    let (source, result) = (Ranked::declared(view.source()), Ranked::declared(view.result()));
    let (from, to) = (source.rank(), result.rank());
    require!(
        op,
        from >= to,
        "has source rank {from} and result rank {to}. This is not a collapse ({from} < {to})."
    );
    let groups = checked_groups(op, view.reassociation(), result.shape, source.shape)?;
    check_result(op, "collapsed", source, result, |layout| collapsed(layout, &groups, source.shape))
}

/// The groups of an operation that verifies.
pub(super) fn groups(reassociation: &[Attribute<'_>]) -> Groups {
    let mut end = 0;
    let range = |group: &Attribute<'_>| {
        let start = end;
        end += group.as_array().map_or(0, <[_]>::len);
        start..end
    };
    reassociation.iter().map(range).collect()
}

/// Checks that `reassociation` covers the dimensions in order, and that the sizes agree.
fn checked_groups(
    op: Op<'_, '_>,
    reassociation: &[Attribute<'_>],
    collapsed: &[i64],
    expanded: &[i64],
) -> Result<Groups, Diagnostic> {
    let (found, needed) = (reassociation.len(), collapsed.len());
    require!(
        op,
        found == needed,
        "invalid number of reassociation groups: found {found}, expected {needed}"
    );
    let (mut groups, mut next) = (Groups::new(), 0);
    for (index, (group, &size)) in reassociation.iter().zip(collapsed).enumerate() {
        let start = next;
        for dim in group.as_array().unwrap_or_default() {
            require!(
                op,
                dim.as_i64() == Some(next as i64),
                "reassociation indices must be contiguous"
            );
            require!(op, next < expanded.len(), "reassociation index {next} is out of bounds");
            next += 1;
        }
        let sizes = &expanded[start..next];
        require!(
            op,
            !sizes.is_empty(),
            "reassociation group {index} is empty; give it at least one dimension"
        );
        require!(
            op,
            (size == DYNAMIC) == sizes.contains(&DYNAMIC),
            "collapsed dim ({index}) must be dynamic if and only if reassociation group is dynamic"
        );
        if let Some(total) = element_count(sizes) {
            require!(
                op,
                total == size as u128,
                "collapsed dim size ({size}) must equal reassociation group size ({total})"
            );
        }
        groups.push(start..next);
    }
    if collapsed.is_empty() {
        let all_ones = expanded.iter().all(|&size| size == 1);
        require!(op, all_ones, "rank 0 memrefs can only be extended/collapsed with/from ones");
    } else {
        let rank = expanded.len();
        require!(
            op,
            next == rank,
            "expanded rank ({rank}) inconsistent with number of reassociation indices ({next})"
        );
    }
    Ok(groups)
}

/// Checks all of the result type but its shape. `regroup` gives its layout from that of the source.
fn check_result<'c>(
    op: Op<'_, 'c>,
    what: &str,
    source: Ranked<'c>,
    result: Ranked<'c>,
    regroup: impl FnOnce(&Strides) -> Option<Strides>,
) -> Checked {
    if source.has_foreign_layout() || result.has_foreign_layout() {
        check_same_space(op, source.ty, result.ty)?;
        return check_same_element(op, source.ty, result.ty);
    }
    let expected = regrouped_type(source, result.shape, regroup)?
        .ok_or_else(|| op.error("invalid source layout map or collapsing non-contiguous dims"))?;
    require!(
        op,
        expected == result.ty,
        "expected {what} type to be '{expected}' but found '{}'",
        result.ty
    );
    Ok(())
}

/// The type of a view of `source` with this `shape`, unless `regroup` finds no layout for it.
pub(super) fn regrouped_type<'c>(
    source: Ranked<'c>,
    shape: &[i64],
    regroup: impl FnOnce(&Strides) -> Option<Strides>,
) -> Result<Option<Type<'c>>> {
    if source.has_identity_layout() {
        return source.view(shape, None).map(Some);
    }
    let layout = source.strides().and_then(|layout| regroup(&layout));
    layout.map(|layout| source.view(shape, Some(&layout))).transpose()
}

pub(super) fn expanded(layout: &Strides, groups: &Groups, shape: &[i64]) -> Strides {
    let mut strides: Extents = smallvec![1; shape.len()];
    for (group, &innermost) in groups.iter().zip(&layout.strides) {
        let mut stride = innermost;
        for dim in group.clone().rev() {
            strides[dim] = stride;
            stride = product(stride, shape[dim]);
        }
    }
    Strides { offset: layout.offset, strides }
}

/// Fails if a group is known to have gaps. The stride of a dimension of size 1 means nothing.
pub(super) fn collapsed(layout: &Strides, groups: &Groups, shape: &[i64]) -> Option<Strides> {
    let group_stride = |group: &Range<usize>| {
        let last = group.clone().rfind(|&dim| shape[dim] != 1).or(group.clone().next())?;
        // A dynamic size may turn out to be 1, and then an outer stride counts.
        let own = if shape[last] == DYNAMIC && last != group.start {
            DYNAMIC
        } else {
            layout.strides[last]
        };
        let mut expected = own;
        let mut outer_dims = (group.start..group.end - 1).rev();
        let is_contiguous = outer_dims.all(|dim| {
            expected = product(expected, shape[dim + 1]);
            shape[dim] == 1 || may_equal(expected, layout.strides[dim])
        });
        is_contiguous.then_some(own)
    };
    Some(Strides {
        offset: layout.offset,
        strides: groups.iter().map(group_stride).collect::<Option<_>>()?,
    })
}

/// Drops a regrouping that changes nothing, or that undoes the one before it.
fn fold<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let is_collapse = op.name().as_str() == CollapseShapeOp::NAME;
    let inverse = if is_collapse { ExpandShapeOp::NAME } else { CollapseShapeOp::NAME };
    // With two unknown sizes, or one beside a zero, the same type may hold another shape.
    let is_determined =
        |shape: &[i64]| matches!((count_dynamic(shape), shape.contains(&0)), (0, _) | (1, false));
    let undoes = |earlier: &Op<'_, 'c>| {
        let Some(result) = op.result(0).filter(|_| earlier.name().as_str() == inverse) else {
            return false;
        };
        let (shape, own) = (Ranked::declared(result).shape, op.property("reassociation"));
        let each_is_determined = || {
            let groups = groups(own.and_then(Attribute::as_array).unwrap_or_default());
            groups.into_iter().all(|group| is_determined(&shape[group]))
        };
        is_determined(shape)
            || earlier.property("reassociation") == own && (is_collapse || each_is_determined())
    };
    let earlier = op.operand(0).and_then(|source| source.defining_op()).filter(undoes);
    Ok(fold_to(op, op.operand(0).into_iter().chain(earlier.and_then(|earlier| earlier.operand(0)))))
}
