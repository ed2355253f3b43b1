//! `arith.constant`.

use super::elementwise::is_scalable;
use crate::define::*;
use crate::parser::MAX_LITERAL_BITS;
use crate::{
    Attribute, AttributeKind, Builder, Diagnostic, Effects, IntegerValue, NameHints, Op, OpId,
    Result, Traits, Type,
};

/// A longer integer is not spelled out in its name, which every use repeats.
const MOST_NAMED_BYTES: usize = 64;

operations! {
    /// An integer, a float, or a vector or tensor of them.
    pub struct ConstantOp("arith.constant") {
        attribute value: attr::Typed;
        result result: ANY;
    } with {
        traits: Traits::CONSTANT_LIKE,
        effects: Effects::NONE,
        types: &[Same(&["value", "result"])],
        format: "attr-dict $value",
        verify: verify,
        name_results: name,
        fold: |op, _| Ok(op.property("value").into_iter().map(Into::into).collect()),
    }
}

fn verify(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    objection(ConstantOp(op).value()).map_or(Ok(()), |cause| Err(op.error(cause)))
}

/// Why `value` cannot be a constant.
#[inline]
fn objection(value: Attribute<'_>) -> Option<&'static str> {
    match value.kind() {
        AttributeKind::Integer { ty, .. } if ty.is_integer() && ty.signless_width().is_none() => {
            Some("integer return type must be signless")
        }
        AttributeKind::Integer { .. } | AttributeKind::Float { .. } => None,
        AttributeKind::Dense(dense) if dense.is_splat() => None,
        AttributeKind::DenseResource { ty, .. } if ty.is_foreign() => None,
        _ if value.is_foreign_elements() => None,
        // Another dialect's attribute of a shaped type is taken to hold elements.
        _ if value.as_string().is_some() || value.ty().and_then(Type::as_shaped).is_none() => {
            Some("value must be an integer, float, or elements attribute")
        }
        _ if value.ty().is_some_and(is_scalable) => Some(
            "initializing scalable vectors with elements attribute is not supported unless it's a \
             vector splat",
        ),
        _ => None,
    }
}

fn name<'a, 'c>(op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
    let (Some(result), Some(value)) = (op.result(0), op.property("value")) else { return };
    let AttributeKind::Integer { ty, value: number } = value.kind() else {
        return hints.value(result, "cst");
    };
    match (number, ty.signless_width()) {
        (_, Some(1)) => {
            hints.value(result, if number == IntegerValue::Small(0) { "false" } else { "true" })
        }
        (IntegerValue::Small(number), Some(width)) => {
            hints.value(result, format_args!("c{number}_i{width}"))
        }
        (IntegerValue::Small(number), None) if ty.is_index() => {
            hints.value(result, format_args!("c{number}"))
        }
        (IntegerValue::Big(bytes), _) if bytes.len() > MOST_NAMED_BYTES => {
            hints.value(result, "cst")
        }
        _ => hints.value(result, format_args!("c{}_{ty}", number.to_big())),
    }
}

/// The one value that all elements of `constant` have.
#[inline]
pub(super) fn uniform(constant: Attribute<'_>) -> Option<Attribute<'_>> {
    constant.as_dense().map_or(Some(constant), |dense| dense.is_splat().then(|| dense.get(0))?)
}

/// A constant of type `ty` with the integer `value` in every element.
pub(super) fn splat(ty: Type<'_>, value: i64) -> Option<Attribute<'_>> {
    let element = Attribute::integer(scalar_of(ty), value).ok()?;
    if scalar_of(ty) == ty {
        return Some(element);
    }
    // The parser would not read wider elements back.
    let is_readable = scalar_of(ty).bit_width().is_none_or(|width| width <= MAX_LITERAL_BITS);
    is_readable.then(|| Attribute::dense(ty, &[element]).ok())?
}

/// Builds the constant `value`, if it is one that `arith` has and its type is `ty`. Dialects that
/// depend on `arith` can attach this as their [`MaterializeConstant`](crate::MaterializeConstant).
pub fn materialize_constant<'c>(
    builder: &mut Builder<'_, 'c>,
    value: Attribute<'c>,
    ty: Type<'c>,
) -> Result<Option<OpId>> {
    let fits = value.ty() == Some(ty) && objection(value).is_none();
    fits.then(|| ConstantOp::build(builder, value).finish()).transpose()
}
