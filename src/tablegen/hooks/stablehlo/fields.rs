//! Lists of numbers and of `name = value` fields, of which most of the syntax is made.

use smallvec::SmallVec;

use super::Result;
use crate::parser::{Delimiter, Parser};
use crate::{Attribute, DYNAMIC, Printer};

pub(super) type Numbers = SmallVec<[i64; 6]>;

/// `[1, 2]`
pub(super) fn parse_numbers(parser: &mut Parser<'_, '_>) -> Result<Numbers> {
    let mut numbers = Numbers::new();
    parser.list(Delimiter::Square, |parser| parser.integer().map(|it| numbers.push(it)))?;
    Ok(numbers)
}

/// `[1, 2]`, as a dense array.
pub(super) fn parse_array<'c>(parser: &mut Parser<'c, '_>) -> Result<Attribute<'c>> {
    Ok(Attribute::i64_array(parser.context(), &parse_numbers(parser)?))
}

/// `1, ?` between delimiters, as a dense array.
pub(super) fn parse_sizes<'c>(
    parser: &mut Parser<'c, '_>,
    delimiter: Delimiter,
) -> Result<Attribute<'c>> {
    let mut sizes = Numbers::new();
    parser.list(delimiter, |parser| {
        sizes.push(if parser.eat("?") { DYNAMIC } else { parser.integer()? });
        Ok(())
    })?;
    Ok(Attribute::i64_array(parser.context(), &sizes))
}

pub(super) fn print_numbers(printer: &mut Printer<'_, '_>, numbers: impl Iterator<Item = i64>) {
    printer.text("[");
    printer.list(numbers, Printer::integer);
    printer.text("]");
}

/// Whether it is a dense array of signless integers that have `width` bits.
pub(super) fn is_array_of(width: u32, value: Attribute<'_>) -> bool {
    value.as_dense_array().is_some_and(|array| array.element_type().signless_width() == Some(width))
}

/// The value of an attribute that is a signless integer of `width` bits.
pub(super) fn integer_of(width: u32, value: Attribute<'_>) -> Option<i64> {
    value.as_i64().filter(|_| value.ty().and_then(|ty| ty.signless_width()) == Some(width))
}

/// `name '='`
pub(super) fn expect_label(parser: &mut Parser<'_, '_>, name: &str) -> Result {
    parser.expect_keyword(name)?;
    parser.expect("=")
}

/// `(name '=' value ','?)*`, with each of `names` at most once and in any order. `read` gets the
/// position of the name, and so does the value in the result.
pub(super) fn parse_fields<'c, 's, 'n>(
    parser: &mut Parser<'c, 's>,
    names: impl ExactSizeIterator<Item = &'n str> + Clone,
    mut read: impl FnMut(&mut Parser<'c, 's>, usize) -> Result<Attribute<'c>>,
) -> Result<SmallVec<[Option<Attribute<'c>>; 6]>> {
    let mut values = SmallVec::<[Option<_>; 6]>::from_elem(None, names.len());
    while let Some(word) = parser.peek_keyword() {
        let Some(position) = names.clone().position(|name| name == word) else {
            let names = names.collect::<Vec<_>>().join(", ");
            return Err(parser.expected(format_args!("one of: {names}")));
        };
        if values[position].is_some() {
            return Err(parser.error(format_args!("'{word}' is given twice")));
        }
        expect_label(parser, word)?;
        values[position] = Some(read(parser, position)?);
        if !parser.eat(",") {
            break;
        }
    }
    Ok(values)
}
