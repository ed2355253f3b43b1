//! Folding `arith`: constant operands, also element by element, and identities such as `x + 0`.
//!
//! An operation whose result is undefined or poison, such as a division by zero, stays as it is.

pub(super) mod casts;
pub(super) mod compare;
pub(super) mod exact;
pub(super) mod float;
pub(super) mod integer;
mod number;
mod scalar;

use smallvec::SmallVec;

use self::scalar::{Element, Scalar};
use super::constant::{splat, uniform};
use crate::define::scalar_of;
use crate::{Attribute, FoldResults, Folded, Op, OpView, Result, Value};

/// A larger constant is not computed. It would last as long as the context, and a few operations
/// that widen one or build on each other could fill the memory.
const MAX_RESULT_BYTES: usize = 1 << 20;

/// The constant, if any, of each operand.
type Constants<'o, 'c> = &'o [Option<Attribute<'c>>];
type Outcome<'c> = Result<FoldResults<'c>>;

/// An operation that is being folded.
#[derive(Clone, Copy)]
struct Folding<'a, 'c> {
    op: Op<'a, 'c>,
    constants: Constants<'a, 'c>,
}

/// Folders of operations that have one result, each from its rules, which are tried in order. With
/// `name<N>`, the rules get the [`Number`](number::Number) that suits the operation.
macro_rules! folders {
    ($($name:ident $(<$number:ident>)?: |$it:ident| $first:expr $(, $rule:expr)*;)*) => {$(
        pub(in crate::dialects::arith) fn $name<'c>(
            op: crate::Op<'_, 'c>,
            constants: super::Constants<'_, 'c>,
        ) -> super::Outcome<'c> {
            fn rules<'c, $($number: super::number::Number)?>(
                $it: Folding<'_, 'c>,
            ) -> Option<crate::Folded<'c>> {
                $first $(.or_else(|| $rule))*
            }
            let rules = folders!(@choose rules op $($number)?);
            Ok(rules(Folding { op, constants }).into_iter().collect())
        }
    )*};
    (@choose $rules:ident $op:ident) => { $rules };
    (@choose $rules:ident $op:ident $number:ident) => {
        if super::number::is_narrow($op) { $rules::<i128> } else { $rules::<crate::BigInt> }
    };
}
use folders;

impl<'a, 'c> Folding<'a, 'c> {
    /// Another dialect's constant may hold an attribute of some other type, which is no use here.
    fn constant(self, index: usize) -> Option<Attribute<'c>> {
        let constant = (*self.constants.get(index)?)?;
        (constant.ty()? == self.op.operand(index)?.ty()).then_some(constant)
    }

    /// The one value that all elements of a constant operand have.
    fn uniform(self, index: usize) -> Option<Attribute<'c>> {
        uniform(self.constant(index)?)
    }

    fn operand(self, index: usize) -> Option<Folded<'c>> {
        self.op.operand(index).map(Folded::from)
    }

    /// Whether its last two operands are one value.
    fn repeats_operand(self) -> bool {
        let mut operands = self.op.operands().rev();
        operands.next() == operands.next()
    }

    /// For an operation that gives `x` for two operands `x`.
    fn idempotent(self) -> Option<Folded<'c>> {
        self.repeats_operand().then(|| self.op.operands().last())?.map(Folded::from)
    }

    /// The operation of kind `V` that defines an operand.
    fn source<V: OpView<'a, 'c>>(self, index: usize) -> Option<V> {
        self.op.operand(index)?.defining_op()?.cast()
    }

    /// A constant for a result, with `value` in every element.
    fn splat(self, result: usize, value: i64) -> Option<Folded<'c>> {
        splat(self.op.result(result)?.ty(), value).map(Folded::from)
    }

    /// A constant for a result, if all operands are constants. `element` gets one element of each,
    /// and the element type of the result.
    fn compute<const N: usize>(
        self,
        result: usize,
        element: impl Fn(&[Scalar; N], Element) -> Option<Scalar>,
    ) -> Option<Folded<'c>> {
        let constants: SmallVec<[_; N]> =
            (0..N).map(|index| self.constant(index)).collect::<Option<_>>()?;
        let ty = self.op.result(result)?.ty();
        let (element_type, size) = (Element::of(scalar_of(ty)), scalar_of(ty).storage_size()?);
        let scalars: SmallVec<[_; N]> =
            constants.iter().copied().map(Scalar::of).collect::<Option<_>>()?;
        let mut scalars = scalars.into_inner().ok()?;
        if scalar_of(ty) == ty {
            let constant = element(&scalars, element_type)?.to_attribute(ty)?;
            return (constant.ty() == Some(ty)).then(|| constant.into());
        }
        // The elements of each operand that is not a splat.
        let mut varying: [_; N] = std::array::from_fn(|index| {
            let dense = constants[index].as_dense().filter(|dense| !dense.is_splat())?;
            Some(dense.bytes().chunks_exact(dense.element_type().storage_size()?))
        });
        let count = varying.iter().flatten().next().map_or(1, ExactSizeIterator::len);
        let total = count.checked_mul(size).filter(|&total| total <= MAX_RESULT_BYTES)?;
        let mut bytes = Vec::with_capacity(total + size_of::<u128>());
        for _ in 0..count {
            for (scalar, elements) in scalars.iter_mut().zip(&mut varying) {
                if let Some(elements) = elements {
                    scalar.load(elements.next()?);
                }
            }
            element(&scalars, element_type)?.append_to(&mut bytes, size);
        }
        Attribute::dense_from_bytes(ty, &bytes).ok().map(Folded::from)
    }
}

/// `other`, if `pair` is `value` and `other` in either order.
fn partner<'c>(pair: Op<'_, 'c>, value: Option<Value<'_, 'c>>) -> Option<Folded<'c>> {
    let position =
        pair.operands().position(|operand| Some(operand.id()) == value.map(Value::id))?;
    pair.operand(1 - position.min(1)).map(Folded::from)
}
