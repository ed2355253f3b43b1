//! The shapes of operations that work element by element.

use std::mem::discriminant;

use crate::define::scalar_of;
use crate::{DYNAMIC, Diagnostic, Op, Type, TypeKind};

pub(super) fn is_scalable(ty: Type<'_>) -> bool {
    matches!(ty.kind(), TypeKind::Vector { scalable: [_, ..], .. })
}

/// Whether the two could have one shape at run time. Two scalars do.
pub(super) fn have_compatible_shapes(a: Type<'_>, b: Type<'_>) -> bool {
    let agree = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC;
    is_scalable(a) == is_scalable(b)
        && match (a.as_shaped(), b.as_shaped()) {
            (Some(a), Some(b)) => a
                .shape
                .zip(b.shape)
                .is_none_or(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(agree)),
            (a, b) => a.is_none() && b.is_none(),
        }
}

/// Vectors and tensors among the operands must match each other and all results.
pub(super) fn verify(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    let is_container = |&ty: &Type<'_>| scalar_of(ty) != ty;
    let containers = op.operand_types().chain(op.result_types()).filter(is_container);
    let match_up = |a: Type<'_>, b: Type<'_>| {
        discriminant(&a.kind()) == discriminant(&b.kind()) && have_compatible_shapes(a, b)
    };
    let cause = match (
        op.operand_types().any(|ty| is_container(&ty)),
        op.result_types().filter(is_container).count(),
    ) {
        (false, 0) => return Ok(()),
        (false, _) => "if a result is non-scalar, then at least one operand must be non-scalar",
        (true, 0) => {
            "if an operand is non-scalar, then there must be at least one non-scalar result"
        }
        (true, count) if count < op.num_results() => {
            "if an operand is non-scalar, then all results must be non-scalar"
        }
        _ if containers.clone().all(|a| containers.clone().all(|b| match_up(a, b))) => {
            return Ok(());
        }
        _ => "all non-scalar operands/results must have the same shape and base type",
    };
    Err(op.error(cause))
}

/// `i1` in the shape of `ty`.
#[inline]
pub(super) fn booleans_like(ty: Type<'_>) -> Option<Type<'_>> {
    ty.with_element(Type::i1(ty.context())).ok()
}
