//! Pieces of hand-written syntax, most of them for loops.

use smallvec::SmallVec;

use crate::define::ensure_terminator;
use crate::parser::{Argument, Delimiter, OpParser, ParsedOperation, UnresolvedOperand};
use crate::{Attribute, Diagnostic, NamedAttribute, Op, OpPrinter, Type, Value};

pub(crate) type Result<T = ()> = std::result::Result<T, Diagnostic>;
pub(crate) type Names<'s> = SmallVec<[UnresolvedOperand<'s>; 4]>;
pub(crate) type Arguments<'c, 's> = SmallVec<[Argument<'c, 's>; 4]>;

/// `(%i, %j)`: the induction variables of a nest of loops.
pub(crate) fn counters<'c, 's>(parser: &mut OpParser<'c, 's>) -> Result<Arguments<'c, 's>> {
    let (mut counters, index) = (Arguments::new(), Type::index(parser.context()));
    parser.list(Delimiter::Paren, |parser| {
        let counter = Argument::new(parser.value_name()?, index);
        counters.push(Argument { location: parser.optional_location()?, ..counter });
        Ok(())
    })?;
    Ok(counters)
}

pub(crate) fn typed<'c, 's>(
    names: &[UnresolvedOperand<'s>],
    types: &[Type<'c>],
) -> impl Iterator<Item = Argument<'c, 's>> {
    names.iter().zip(types).map(|(&name, &ty)| Argument::new(name, ty))
}

/// Adds a region to `op`, with a bare `terminator` if the text has none.
pub(crate) fn terminated_region<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    op: &mut ParsedOperation<'c>,
    arguments: &[Argument<'c, 's>],
    terminator: &str,
) -> Result {
    let region = parser.region(arguments)?;
    op.regions.push(region);
    Ok(ensure_terminator(parser.module_mut(), region, terminator, op.location)?)
}

pub(crate) fn set_segments<const N: usize>(op: &mut ParsedOperation<'_>, sizes: [usize; N]) {
    let sizes = Attribute::i32_array(op.name.context(), &sizes.map(|size| size as i32));
    op.properties.push(NamedAttribute::new("operandSegmentSizes", sizes));
}

/// Those of the body of `op`.
pub(crate) fn arguments<'a, 'c>(op: Op<'a, 'c>) -> impl Iterator<Item = Value<'a, 'c>> {
    op.body().into_iter().flat_map(|body| body.arguments())
}

/// `opening`, then `%a = %x, %b = %y)`; or nothing if there are no values.
pub(crate) fn assignments<'a, 'c>(
    printer: &mut OpPrinter<'_, 'a, 'c>,
    opening: &str,
    arguments: impl Iterator<Item = Value<'a, 'c>>,
    values: impl ExactSizeIterator<Item = Value<'a, 'c>>,
) {
    if values.len() > 0 {
        printer.text(opening);
        printer.list(arguments.zip(values), |printer, (argument, value)| {
            printer.operand(argument);
            printer.text(" = ");
            printer.operand(value);
        });
        printer.text(")");
    }
}

/// ` -> i32` or ` -> (i32, f32)`, if there are results.
pub(crate) fn arrow_results<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, op: Op<'a, 'c>) {
    if op.num_results() > 0 {
        printer.text(" -> ");
        printer.result_types(op.result_types());
    }
}

/// Gives `op` an inherent attribute.
pub(crate) fn set_property<'c>(op: &mut ParsedOperation<'c>, name: &str, value: Attribute<'c>) {
    op.properties.push(NamedAttribute::new(name, value));
}

/// Adds the value called `name`, which must have the type `ty`, to the operands of `op`.
pub(crate) fn push_operand<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    op: &mut ParsedOperation<'c>,
    name: UnresolvedOperand<'s>,
    ty: Type<'c>,
) -> Result {
    parser.resolve(name, ty).map(|value| op.operands.push(value))
}

/// `':' type (',' type)*`, with `N` types.
pub(crate) fn colon_types<'c, const N: usize>(
    parser: &mut OpParser<'c, '_>,
) -> Result<[Type<'c>; N]> {
    let mut types = [parser.colon_type()?; N];
    for ty in &mut types[1..] {
        parser.expect(",")?;
        *ty = parser.ty()?;
    }
    Ok(types)
}

/// The sizes of the `N` groups of operands of `op`, if they add up.
pub(crate) fn segments<const N: usize>(op: Op<'_, '_>) -> Option<[usize; N]> {
    let sizes = crate::define::ints(op.property("operandSegmentSizes")?);
    let sizes: SmallVec<[usize; 8]> = sizes.map(|size| size as u32 as usize).collect();
    let adds_up = sizes.iter().sum::<usize>() == op.num_operands();
    sizes[..].try_into().ok().filter(|_| adds_up)
}
