//! Two variants of the list that mixes constants and values.

use smallvec::SmallVec;

use super::Result;
use crate::define::{Directive, DirectiveHook, Parsing, Printing, ints};
use crate::dialects::shared::index_list::{self, Extents, Index, count_dynamic};
use crate::parser::{Delimiter, OpParser};
use crate::tablegen::hooks::index_list::parse_into;
use crate::{Attribute, DYNAMIC, OpPrinter, Type};

/// `[%n, 4]`, or `*(%all)` if one handle holds the whole list.
pub(super) const PACKED_INDEX_LIST: DirectiveHook = DirectiveHook::new(
    Directive { name: "PackedOrDynamicIndexList", parse: packed::parse, print: packed::print },
    &["operand?, operand*, attribute"],
)
.printable(packed::is_printable);

/// `[%n, [4]]`, where the inner brackets mark a size as scalable.
pub(super) const SCALABLE_INDEX_LIST: DirectiveHook = DirectiveHook::new(
    Directive { name: "DynamicIndexList", parse: scalable::parse, print: scalable::print },
    &["operand*, attribute, attribute"],
)
.printable(scalable::is_printable);

/// The numbers in an array that is empty unless it is given.
fn numbers(parts: Printing<'_, '_, '_>, argument: usize) -> Extents {
    parts.attribute(argument).into_iter().flat_map(ints).collect()
}

mod packed {
    use super::*;

    const PACKED: usize = 0;
    const VALUES: usize = 1;
    const NUMBERS: usize = 2;

    pub(super) fn parse<'c, 's>(
        parser: &mut OpParser<'c, 's>,
        parts: &mut Parsing<'_, 'c, 's>,
    ) -> Result {
        if !parser.eat("*") {
            return parse_into(parser, parts, Delimiter::Square, [VALUES, NUMBERS]);
        }
        parser.expect("(")?;
        parts.push_operand(PACKED, parser.operand()?);
        parts.set_attribute(NUMBERS, Attribute::i64_array(parser.context(), &[]));
        parser.expect(")")
    }

    pub(super) fn is_printable(parts: Printing<'_, '_, '_>) -> bool {
        let numbers = numbers(parts, NUMBERS);
        count_dynamic(&numbers) == parts.operands(VALUES).len()
            && (numbers.is_empty() || parts.operands(PACKED).is_empty())
    }

    pub(super) fn print<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
        let is_packed = !parts.operands(PACKED).is_empty();
        printer.text(if is_packed { "*(" } else { "[" });
        printer.operands(parts.operands(PACKED));
        if let Some(numbers) = parts.attribute(NUMBERS) {
            index_list::print(printer, numbers, parts.operands(VALUES));
        }
        printer.text(if is_packed { ")" } else { "]" });
    }
}

mod scalable {
    use super::*;

    const VALUES: usize = 0;
    const NUMBERS: usize = 1;
    const FLAGS: usize = 2;

    pub(super) fn parse<'c, 's>(
        parser: &mut OpParser<'c, 's>,
        parts: &mut Parsing<'_, 'c, 's>,
    ) -> Result {
        let (mut numbers, mut flags) = (Extents::new(), SmallVec::<[u8; 8]>::new());
        parser.list(Delimiter::Square, |parser| {
            let is_scalable = parser.eat("[");
            flags.push(is_scalable.into());
            numbers.push(match parser.optional_operand()? {
                Some(value) => {
                    parts.push_operand(VALUES, value);
                    DYNAMIC
                }
                None => parser.integer()?,
            });
            if is_scalable { parser.expect("]") } else { Ok(()) }
        })?;
        let context = parser.context();
        parts.set_attribute(NUMBERS, Attribute::i64_array(context, &numbers));
        parts.set_attribute(FLAGS, Attribute::dense_array(Type::i1(context), &flags)?);
        Ok(())
    }

    fn flags<'c>(parts: Printing<'_, '_, 'c>) -> &'c [u8] {
        parts.attribute(FLAGS).and_then(Attribute::as_dense_array).map_or(&[], |it| it.bytes())
    }

    pub(super) fn is_printable(parts: Printing<'_, '_, '_>) -> bool {
        let numbers = numbers(parts, NUMBERS);
        count_dynamic(&numbers) == parts.operands(VALUES).len()
            && numbers.len() == flags(parts).len()
            // MLIR prints `[%n]`, but cannot read it.
            && numbers.iter().zip(flags(parts)).all(|(&size, &flag)| size != DYNAMIC || flag == 0)
    }

    pub(super) fn print<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
        let sizes = index_list::fill(numbers(parts, NUMBERS).into_iter(), parts.operands(VALUES));
        printer.text("[");
        printer.list(sizes.zip(flags(parts)), |printer, (size, &flag)| {
            printer.text(if flag != 0 { "[" } else { "" });
            match size {
                Index::Static(number) => printer.integer(number),
                Index::Dynamic(value) => printer.operand(value),
            }
            printer.text(if flag != 0 { "]" } else { "" });
        });
        printer.text("]");
    }
}
