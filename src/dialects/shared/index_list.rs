//! Lists that mix constants and values, such as `[%n, 4]`.
//!
//! An operation stores one as an `array<i64>` that has [`DYNAMIC`] wherever the next of a group of
//! operands stands.

use smallvec::SmallVec;

use super::edit::Ids;
use crate::Context;
use crate::define::ints;
use crate::ir::{Attribute, DYNAMIC, Diagnostic, Op, OpPrinter, Type, Value, ValueId};
use crate::parser::{Delimiter, OpParser, ParsedOperation, UnresolvedOperand};

/// One number for each dimension, any of which may be [`DYNAMIC`].
pub(crate) type Extents = SmallVec<[i64; 6]>;

/// An element of a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Index<V> {
    Static(i64),
    Dynamic(V),
}

impl<V> Index<V> {
    pub(crate) fn map<W>(self, change: impl FnOnce(V) -> W) -> Index<W> {
        match self {
            Index::Static(number) => Index::Static(number),
            Index::Dynamic(value) => Index::Dynamic(change(value)),
        }
    }
}

impl Index<Value<'_, '_>> {
    /// The number, if it is written in the list or a constant defines it.
    pub(crate) fn constant(self) -> Option<i64> {
        match self {
            Index::Static(number) => Some(number),
            Index::Dynamic(value) => value.constant().ok()??.as_i64(),
        }
    }
}

/// A whole list, in the form that an edit can hold.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Mixed {
    pub(crate) numbers: Extents,
    pub(crate) values: Ids,
}

impl Mixed {
    pub(crate) fn of<'a, 'c: 'a>(list: impl IntoIterator<Item = Index<Value<'a, 'c>>>) -> Self {
        list.into_iter().map(|index| index.map(Value::id)).collect()
    }

    /// With numbers in place of the values that are constants, if `is_allowed` accepts them.
    pub(crate) fn folded<'a, 'c: 'a>(
        list: impl IntoIterator<Item = Index<Value<'a, 'c>>>,
        is_allowed: fn(i64) -> bool,
    ) -> Self {
        let fold = |index: Index<Value<'a, 'c>>| {
            let known = index.constant().filter(|&number| number != DYNAMIC && is_allowed(number));
            known.map_or(index.map(Value::id), Index::Static)
        };
        list.into_iter().map(fold).collect()
    }

    /// The `array<i64>` of its numbers.
    pub(crate) fn attribute<'c>(&self, context: &'c Context) -> Attribute<'c> {
        Attribute::i64_array(context, &self.numbers)
    }
}

impl FromIterator<Index<ValueId>> for Mixed {
    fn from_iter<I: IntoIterator<Item = Index<ValueId>>>(list: I) -> Self {
        let mut mixed = Mixed::default();
        for index in list {
            match index {
                Index::Static(number) => mixed.numbers.push(number),
                Index::Dynamic(value) => {
                    mixed.numbers.push(DYNAMIC);
                    mixed.values.push(value);
                }
            }
        }
        mixed
    }
}

/// Whether a constant defines any of `values`. It lets a pattern give up before it makes lists.
pub(crate) fn has_constant<'a, 'c: 'a>(mut values: impl Iterator<Item = Value<'a, 'c>>) -> bool {
    values.any(|value| value.as_constant().is_some())
}

/// The numbers in an `array<i64>`.
pub(crate) fn extents(array: Attribute<'_>) -> Extents {
    ints(array).collect()
}

pub(crate) fn count_dynamic(extents: &[i64]) -> usize {
    extents.iter().filter(|&&extent| extent == DYNAMIC).count()
}

/// The elements of a list, from its two halves.
pub(crate) fn merge<V>(
    array: Attribute<'_>,
    values: impl Iterator<Item = V>,
) -> impl Iterator<Item = Index<V>> {
    fill(ints(array), values)
}

/// `numbers`, with the next of `values` for each that is [`DYNAMIC`].
pub(crate) fn fill<V>(
    numbers: impl Iterator<Item = i64>,
    mut values: impl Iterator<Item = V>,
) -> impl Iterator<Item = Index<V>> {
    numbers.filter_map(move |number| match number {
        DYNAMIC => values.next().map(Index::Dynamic),
        _ => Some(Index::Static(number)),
    })
}

/// Reads a list, adds its values to `operands`, and returns its constants.
pub(crate) fn parse<'s>(
    parser: &mut OpParser<'_, 's>,
    delimiter: Delimiter,
    operands: &mut impl Extend<UnresolvedOperand<'s>>,
) -> Result<Extents, Diagnostic> {
    let mut numbers = Extents::new();
    parser.list(delimiter, |parser| {
        if let Some(operand) = parser.optional_operand()? {
            operands.extend([operand]);
            numbers.push(DYNAMIC);
        } else {
            numbers.push(
                parser
                    .optional_integer()?
                    .ok_or_else(|| parser.expected("SSA value or integer"))?,
            );
        }
        Ok(())
    })?;
    Ok(numbers)
}

/// Adds operands of type `index` to `op`.
pub(crate) fn resolve_indices<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    op: &mut ParsedOperation<'c>,
    operands: &[UnresolvedOperand<'s>],
) -> Result<(), Diagnostic> {
    let index = Type::index(parser.context());
    operands.iter().try_for_each(|&operand| {
        parser.resolve(operand, index).map(|value| op.operands.push(value))
    })
}

/// Writes a list without its brackets.
pub(crate) fn print<'a, 'c>(
    printer: &mut OpPrinter<'_, 'a, 'c>,
    array: Attribute<'c>,
    values: impl Iterator<Item = Value<'a, 'c>>,
) {
    printer.list(merge(array, values), |printer, index| match index {
        Index::Static(number) => printer.integer(number),
        Index::Dynamic(value) => printer.operand(value),
    });
}

/// Checks that the list of `what` has `length` elements, and that `values` operands fill its gaps.
pub(crate) fn verify(
    op: Op<'_, '_>,
    what: &str,
    length: usize,
    numbers: &[i64],
    values: usize,
) -> Result<(), Diagnostic> {
    if numbers.len() != length {
        return Err(
            op.plain_error(format_args!("expected {length} {what} values, got {}", numbers.len()))
        );
    }
    match count_dynamic(numbers) {
        gaps if gaps == values => Ok(()),
        gaps => {
            Err(op.plain_error(format_args!("expected {gaps} dynamic {what} values, got {values}")))
        }
    }
}
