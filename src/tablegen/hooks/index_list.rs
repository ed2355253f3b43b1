//! `custom<DynamicIndexList>`: a list that mixes constants and values, such as `[%n, 4]`.

use smallvec::SmallVec;

use crate::define::{Directive, DirectiveHook, Parsing, Printing};
use crate::dialects::shared::index_list::{self, count_dynamic, extents};
use crate::parser::{Delimiter, OpParser};
use crate::{Attribute, Diagnostic, OpPrinter};

const VALUES: usize = 0;
const NUMBERS: usize = 1;
/// If the format gives this argument, the list is in parentheses.
const DELIMITER: usize = 3;

pub(super) const DYNAMIC_INDEX_LIST: DirectiveHook = DirectiveHook::new(
    Directive { name: "DynamicIndexList", parse, print },
    &["operand*, attribute", r#"operand*, attribute, "{}", "::mlir::AsmParser::Delimiter::Paren""#],
)
.printable(has_a_value_for_each_gap);

fn has_a_value_for_each_gap(parts: Printing<'_, '_, '_>) -> bool {
    let gaps = |numbers| count_dynamic(&extents(numbers));
    parts.attribute(NUMBERS).map(gaps) == Some(parts.operands(VALUES).len())
}

fn parse<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
) -> Result<(), Diagnostic> {
    let delimiter =
        if parts.text(DELIMITER).is_some() { Delimiter::Paren } else { Delimiter::Square };
    parse_into(parser, parts, delimiter, [VALUES, NUMBERS])
}

/// Reads a list, and gives its two halves to the directive's arguments at these positions.
pub(super) fn parse_into<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
    delimiter: Delimiter,
    [of_values, of_numbers]: [usize; 2],
) -> Result<(), Diagnostic> {
    let mut operands = SmallVec::<[_; 4]>::new();
    let numbers = index_list::parse(parser, delimiter, &mut operands)?;
    operands.into_iter().for_each(|operand| parts.push_operand(of_values, operand));
    parts.set_attribute(of_numbers, Attribute::i64_array(parser.context(), &numbers));
    Ok(())
}

fn print<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    let [open, close] = if parts.text(DELIMITER).is_some() { ["(", ")"] } else { ["[", "]"] };
    printer.text(open);
    if let Some(numbers) = parts.attribute(NUMBERS) {
        index_list::print(printer, numbers, parts.operands(VALUES));
    }
    printer.text(close);
}
