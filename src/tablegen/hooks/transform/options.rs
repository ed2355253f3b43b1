//! Settings that are either constants or parameters of the transformation.

use super::Result;
use crate::define::{Directive, DirectiveHook, Parsing, Printing};
use crate::ir::MAX_NESTING;
use crate::parser::{Delimiter, OpParser};
use crate::{Attribute, Dictionary, NamedAttribute, OpPrinter, Type};

/// `{"name" = value, …}`, where a value is an attribute, an operand or a list of values.
pub(super) const PASS_OPTIONS: DirectiveHook = DirectiveHook::new(
    Directive { name: "ApplyRegisteredPassOptions", parse: parse_options, print: print_options },
    &["attribute, operand*"],
)
.printable(are_printable_options);

/// `integer | %parameter`
pub(super) const SELECTED_REGION: DirectiveHook = DirectiveHook::new(
    Directive {
        name: "AlternativesOpSelectedRegion",
        parse: parse_selection,
        print: print_selection,
    },
    &["attribute, operand?"],
)
.printable(is_printable_selection);

const CONSTANT: usize = 0;
const PARAMETERS: usize = 1;

/// The attribute that stands for an operand, by its position among the parameters.
const PLACEHOLDER: &str = "transform.param_operand";

fn parse_options<'c, 's>(parser: &mut OpParser<'c, 's>, parts: &mut Parsing<'_, 'c, 's>) -> Result {
    let (start, mut entries) = (parser.offset(), Vec::new());
    parser.list(Delimiter::Brace, |parser| {
        let name = parser.keyword_or_string()?;
        parser.expect("=")?;
        entries.push(NamedAttribute::new(name, parse_value(parser, parts, 0)?));
        Ok(())
    })?;
    let options = parser.blame(start, Dictionary::new(parser.context(), &entries))?;
    parts.set_attribute(CONSTANT, options.into());
    Ok(())
}

fn parse_value<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
    depth: usize,
) -> Result<Attribute<'c>> {
    let (context, start) = (parser.context(), parser.offset());
    if let Some(parameter) = parser.optional_operand()? {
        let position = parts.operands(PARAMETERS).count() as i64;
        parts.push_operand(PARAMETERS, parameter);
        let position = Attribute::integer(Type::i64(context), position)?;
        return Ok(Attribute::dialect(context.attribute_name(PLACEHOLDER), &[position], None)?);
    }
    if parser.at("[") && depth < MAX_NESTING {
        let mut values = Vec::new();
        parser.list(Delimiter::Square, |parser| {
            parse_value(parser, parts, depth + 1).map(|value| values.push(value))
        })?;
        return Ok(Attribute::array(context, &values)?);
    }
    match parser.attribute()? {
        value if value.parameters_of(PLACEHOLDER).is_none() => Ok(value),
        _ => Err(parser.error_at(start, format_args!("write an operand, not #{PLACEHOLDER}"))),
    }
}

fn entries<'c>(parts: Printing<'_, '_, 'c>) -> &'c [NamedAttribute<'c>] {
    parts.attribute(CONSTANT).and_then(Attribute::as_dictionary).map_or(&[], Dictionary::entries)
}

/// The position that `value` stands for, if it is a placeholder as the parser makes them.
fn position(value: Attribute<'_>) -> Option<usize> {
    let &[position] = value.parameters_of(PLACEHOLDER)? else { return None };
    position.as_i64().filter(|_| position.ty() == Some(Type::i64(value.context())))?.try_into().ok()
}

/// The parser numbers the parameters as it meets them, so they must be printed in their order.
fn are_printable_options(parts: Printing<'_, '_, '_>) -> bool {
    fn reads_back(value: Attribute<'_>, next: &mut usize) -> bool {
        if value.parameters_of(PLACEHOLDER).is_some() {
            return position(value) == Some(std::mem::replace(next, *next + 1));
        }
        // MLIR prints an empty list, but cannot read it.
        value
            .as_array()
            .is_none_or(|all| !all.is_empty() && all.iter().all(|&it| reads_back(it, next)))
    }
    let mut count = 0;
    entries(parts).iter().all(|entry| reads_back(entry.value, &mut count))
        && count == parts.operands(PARAMETERS).len()
}

fn print_options<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    printer.text("{");
    printer.list(entries(parts), |printer, entry| {
        printer.attribute(entry.name.into());
        printer.text(" = ");
        print_value(printer, parts, entry.value);
    });
    printer.text("}");
}

fn print_value<'a, 'c>(
    printer: &mut OpPrinter<'_, 'a, 'c>,
    parts: Printing<'_, 'a, 'c>,
    value: Attribute<'c>,
) {
    if let Some(position) = position(value) {
        printer.operands(parts.operands(PARAMETERS).nth(position));
    } else if let Some(values) = value.as_array() {
        printer.text("[");
        printer.list(values, |printer, &value| print_value(printer, parts, value));
        printer.text("]");
    } else {
        printer.attribute(value);
    }
}

fn parse_selection<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
) -> Result {
    match parser.optional_integer()? {
        Some(region) => parts
            .set_attribute(CONSTANT, Attribute::integer(Type::index(parser.context()), region)?),
        None => parts.push_operand(PARAMETERS, parser.operand()?),
    }
    Ok(())
}

fn is_printable_selection(parts: Printing<'_, '_, '_>) -> bool {
    parts.attribute(CONSTANT).is_none_or(|region| {
        region.ty().is_some_and(Type::is_index)
            && region.as_i64().is_some()
            && parts.operands(PARAMETERS).is_empty()
    })
}

fn print_selection<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    match parts.attribute(CONSTANT).and_then(Attribute::as_i64) {
        Some(region) => printer.integer(region),
        None => printer.operands(parts.operands(PARAMETERS)),
    }
}
