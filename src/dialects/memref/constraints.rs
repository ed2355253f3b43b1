//! The constraints and checks that several operations share.

use super::layout::{Ranked, may_equal, memory_space};
use crate::define::*;
use crate::dialects::shared::index_list::count_dynamic;
use crate::dialects::shared::require;
use crate::{DYNAMIC, Diagnostic, Op, Type, TypeKind};

pub(super) type Checked = Result<(), Diagnostic>;

pub(super) const RANKED: TypeConstraint =
    TypeConstraint::new("memref of any type values", |ty| Ranked::of(ty).is_some());

pub(super) const ANY_MEMREF: TypeConstraint =
    TypeConstraint::new("ranked or unranked memref of any type values", is_memref);

pub(super) const STRIDED: TypeConstraint =
    TypeConstraint::new("strided memref of any type values", |ty| {
        Ranked::of(ty).is_some_and(Ranked::may_be_strided)
    });

attribute_kind! {
    /// An alignment in bytes.
    pub struct Alignment("64-bit signless integer attribute whose value is positive and whose value is a power of two > 0"):
        attr::I64, |value| value > 0 && value.count_ones() == 1;
}

pub(super) fn is_memref(ty: Type<'_>) -> bool {
    matches!(ty.kind(), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
}

/// Whether two memref types can have the same shape at run time.
pub(super) fn may_have_same_shape(a: Type<'_>, b: Type<'_>) -> bool {
    Ranked::of(a).zip(Ranked::of(b)).is_none_or(|(a, b)| may_all_equal(a.shape, b.shape))
}

pub(super) fn may_all_equal(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| may_equal(a, b))
}

pub(super) fn check_same_space<'c>(op: Op<'_, 'c>, source: Type<'c>, result: Type<'c>) -> Checked {
    require!(
        op,
        memory_space(source) == memory_space(result),
        "different memory spaces specified for source memref type '{source}' and result memref \
         type '{result}'"
    );
    Ok(())
}

pub(super) fn check_same_element<'c>(
    op: Op<'_, 'c>,
    source: Type<'c>,
    result: Type<'c>,
) -> Checked {
    require!(
        op,
        source.element_or_self() == result.element_or_self(),
        "different element types specified for source memref type '{source}' and result memref \
         type '{result}'"
    );
    Ok(())
}

/// Checks that neither type has a layout. An unranked one passes.
pub(super) fn check_identity_layouts<'c>(
    op: Op<'_, 'c>,
    source: Type<'c>,
    result: Type<'c>,
) -> Checked {
    for (what, ty) in [("source", source), ("result", result)] {
        require!(
            op,
            Ranked::of(ty).is_none_or(Ranked::may_have_identity_layout),
            "unsupported layout for {what} memref type '{ty}': it must be the identity"
        );
    }
    Ok(())
}

pub(super) fn check_not_negative(op: Op<'_, '_>, what: &str, numbers: &[i64]) -> Checked {
    match numbers.iter().find(|&&number| number < 0 && number != DYNAMIC) {
        Some(number) => {
            Err(op
                .plain_error(format_args!("expected {what}s to be non-negative, but got {number}")))
        }
        None => Ok(()),
    }
}

/// The product of the sizes, if all are known. It stops at a number that no size can reach.
pub(super) fn element_count(shape: &[i64]) -> Option<u128> {
    shape.iter().try_fold(1u128, |count, &size| Some(count.saturating_mul(size.try_into().ok()?)))
}

/// Checks that there is a size for each `?` of `ty`.
pub(super) fn check_dynamic_sizes(op: Op<'_, '_>, ty: Ranked<'_>, given: usize) -> Checked {
    let needed = count_dynamic(ty.shape);
    require!(
        op,
        given == needed,
        "incorrect number of dynamic sizes, has {given}, expected {needed}"
    );
    Ok(())
}

/// Checks that there is an index for each dimension of `ty`. MLIR words the `fault` anew for each
/// operation.
#[inline]
pub(super) fn check_indices(op: Op<'_, '_>, ty: Ranked<'_>, given: usize, fault: &str) -> Checked {
    let rank = ty.rank();
    require!(op, given == rank, "{fault}, expected {rank} but got {given}");
    Ok(())
}
