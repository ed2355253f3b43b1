//! The small directives that stand among the operands.

use super::Result;
use super::fields::{Numbers, integer_of, is_array_of};
use crate::define::{Directive, DirectiveHook, Parsing, Printing, ints};
use crate::parser::{Delimiter, OpParser};
use crate::{Attribute, OpPrinter, Type};

/// `%a, %b,`: operands that each end with a comma, since an attribute follows.
pub(super) const WITH_COMMAS: DirectiveHook = DirectiveHook::new(
    Directive {
        name: "VariadicOperandWithAttribute",
        parse: |parser, parts| {
            while let Some(operand) = parser.optional_operand()? {
                parts.push_operand(0, operand);
                parser.expect(",")?;
            }
            Ok(())
        },
        print: |printer, parts| {
            printer.operands(parts.operands(0));
            printer.text(",");
        },
    },
    &["operand*"],
)
// For no operands StableHLO prints a lone comma, which it cannot read.
.printable(|parts| !parts.operands(0).is_empty());

/// `[0:4, 1:9:2]`: the start, the limit and the stride of each dimension.
pub(super) const SLICE_RANGES: DirectiveHook = DirectiveHook::new(
    Directive { name: "SliceRanges", parse: parse_ranges, print: print_ranges },
    &["attribute, attribute, attribute"],
)
.printable(|parts| ranges(parts).is_some());

/// `e5m10`: the bits of the exponent and of the mantissa.
pub(super) const FLOAT_FORMAT: DirectiveHook = DirectiveHook::new(
    Directive { name: "ExponentMantissa", parse: parse_float_format, print: print_float_format },
    &["attribute, attribute"],
)
.printable(|parts| float_format(parts).is_some());

fn ranges<'c>(parts: Printing<'_, '_, 'c>) -> Option<[Attribute<'c>; 3]> {
    let array = |argument| parts.attribute(argument).filter(|&value| is_array_of(64, value));
    let arrays = [array(0)?, array(1)?, array(2)?];
    let [starts, limits, strides] = arrays.map(|array| ints(array).count());
    (starts == limits && limits == strides).then_some(arrays)
}

fn parse_ranges<'c, 's>(parser: &mut OpParser<'c, 's>, parts: &mut Parsing<'_, 'c, 's>) -> Result {
    let [mut starts, mut limits, mut strides] = <[Numbers; 3]>::default();
    parser.list(Delimiter::Square, |parser| {
        starts.push(parser.integer()?);
        parser.expect(":")?;
        limits.push(parser.integer()?);
        strides.push(if parser.eat(":") { parser.integer()? } else { 1 });
        Ok(())
    })?;
    for (argument, numbers) in [starts, limits, strides].iter().enumerate() {
        parts.set_attribute(argument, Attribute::i64_array(parser.context(), numbers));
    }
    Ok(())
}

fn print_ranges<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    let Some([starts, limits, strides]) = ranges(parts) else { return };
    let all = ints(starts).zip(ints(limits)).zip(ints(strides));
    printer.text("[");
    printer.list(all, |printer, ((start, limit), stride)| {
        printer.integer(start);
        printer.text(":");
        printer.integer(limit);
        if stride != 1 {
            printer.text(":");
            printer.integer(stride);
        }
    });
    printer.text("]");
}

fn float_format(parts: Printing<'_, '_, '_>) -> Option<[i64; 2]> {
    let bits = |argument| integer_of(32, parts.attribute(argument)?).filter(|&bits| bits >= 0);
    Some([bits(0)?, bits(1)?])
}

fn parse_float_format<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
) -> Result {
    let split = |word: &str| {
        let (exponent, mantissa) = word.strip_prefix('e')?.split_once('m')?;
        Some([exponent.parse::<i32>().ok()?, mantissa.parse().ok()?])
    };
    let Some(widths) = parser.peek_keyword().and_then(split) else {
        return Err(parser.expected("the bits of the exponent and the mantissa, as in 'e5m10'"));
    };
    parser.keyword()?;
    for (argument, bits) in widths.into_iter().enumerate() {
        parts
            .set_attribute(argument, Attribute::integer(Type::i32(parser.context()), bits.into())?);
    }
    Ok(())
}

fn print_float_format<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    let Some([exponent, mantissa]) = float_format(parts) else { return };
    printer.text("e");
    printer.integer(exponent);
    printer.text("m");
    printer.integer(mantissa);
}
