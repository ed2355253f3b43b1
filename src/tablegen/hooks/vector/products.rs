//! `vector.contract` and `vector.outerproduct`.

use super::{dimensions, vector_of};
use crate::define::SyntaxHook;
use crate::dialects::shared::syntax::{Names, Result, colon_types};
use crate::ir::literal;
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{Attribute, Context, Dictionary, Error, NamedAttribute, Op, OpPrinter, Type};

pub(super) const CONTRACT: SyntaxHook =
    SyntaxHook::new("%lhs %rhs %acc #indexing_maps #iterator_types #kind =_")
        .syntax(parse_contract, print_contract)
        .printable(|op| accumulates_its_result(op) && leading_dictionary(op).is_some());

pub(super) const OUTER_PRODUCT: SyntaxHook = SyntaxHook::new("%lhs %rhs %acc? #kind =_")
    .syntax(parse_outer_product, print_outer_product)
    .printable(is_printable_outer_product);

const ITERATOR_TYPES: &str = "iterator_types";
/// The attributes that a contraction shows ahead of its operands.
const LEADING: [&str; 3] = ["indexing_maps", ITERATOR_TYPES, "kind"];
/// Each iterator as the text has it, and as the operation stores it.
const ITERATORS: [(&str, &str); 2] = [
    ("parallel", "#vector.iterator_type<parallel>"),
    ("reduction", "#vector.iterator_type<reduction>"),
];

/// `dictionary %lhs ',' %rhs ',' %acc dictionary? ':' type ',' type 'into' type`
fn parse_contract<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let (start, leading) = (parser.offset(), parser.attribute()?);
    let leading =
        leading.as_dictionary().ok_or_else(|| parser.error_at(start, "expected a dictionary"))?;
    let stored = convert_iterators(leading, stored_iterator).ok_or_else(|| {
        let message = "expected 'iterator_types', an array of \"parallel\" and \"reduction\"";
        parser.error_at(start, message)
    })?;
    op.attributes.extend(stored.entries());
    let mut names = Names::new();
    parser.operand_list(Delimiter::None, &mut names)?;
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let [left, right] = colon_types(parser)?;
    parser.expect_keyword("into")?;
    let result = parser.ty()?;
    op.result_types.push(result);
    parser.resolve_all(&names, &[left, right, result], &mut op.operands)
}

/// `dictionary` with each of its iterators converted, if all can be.
fn convert_iterators<'c>(
    dictionary: Dictionary<'c>,
    convert: fn(&'c Context, Attribute<'c>) -> Option<Attribute<'c>>,
) -> Option<Dictionary<'c>> {
    let (context, iterators) = (dictionary.context(), dictionary.get(ITERATOR_TYPES)?.as_array()?);
    let converted: Vec<_> =
        iterators.iter().map(|&it| convert(context, it)).collect::<Option<_>>()?;
    dictionary.with(ITERATOR_TYPES, Attribute::array(context, &converted).ok()?).ok()
}

fn stored_iterator<'c>(context: &'c Context, written: Attribute<'c>) -> Option<Attribute<'c>> {
    let written = written.as_string()?;
    literal(context, ITERATORS.iter().find(|entry| written == entry.0)?.1).ok()
}

fn written_iterator<'c>(context: &'c Context, stored: Attribute<'c>) -> Option<Attribute<'c>> {
    let entry = ITERATORS.iter().find(|entry| literal(context, entry.1) == Ok(stored))?;
    Some(Attribute::string(context, entry.0))
}

fn leading_dictionary<'c>(op: Op<'_, 'c>) -> Option<Dictionary<'c>> {
    let is_leading = |entry: &NamedAttribute| LEADING.iter().any(|&name| entry.name == name);
    let entries: Vec<_> = op.attributes().filter(is_leading).collect();
    convert_iterators(Dictionary::new(op.context(), &entries).ok()?, written_iterator)
}

fn accumulates_its_result(op: Op<'_, '_>) -> bool {
    op.operand_types().skip(2).all(|accumulator| op.result_types().eq([accumulator]))
}

fn print_contract<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let Some(leading) = leading_dictionary(op) else { return };
    printer.text(" ");
    printer.attribute(leading.into());
    printer.text(" ");
    printer.operands(op.operands());
    printer.attribute_dictionary(op.attributes(), &LEADING);
    printer.text(" : ");
    printer.types(op.operand_types().take(2));
    printer.text(" into ");
    printer.types(op.result_types());
}

/// `%lhs ',' %rhs (',' %acc)? dictionary? ':' type ',' type`
fn parse_outer_product<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let mut names = Names::new();
    parser.operand_list(Delimiter::None, &mut names)?;
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let [left, right] = colon_types(parser)?;
    let result = outer_product(left, right)?;
    op.result_types.push(result);
    parser.resolve_all(&names, &[left, right, result][..names.len().clamp(2, 3)], &mut op.operands)
}

/// The type of the product of a vector with a vector, or with a scalar.
fn outer_product<'c>(left: Type<'c>, right: Type<'c>) -> crate::Result<Type<'c>> {
    match (&dimensions(left)?[..], dimensions(right).as_deref()) {
        (&[rows], Ok(&[columns])) => vector_of(&[rows, columns], left.element_or_self()),
        ([_], Err(_)) => Ok(left),
        _ => Err(Error::new("expected 1-d vectors")),
    }
}

fn is_printable_outer_product(op: Op<'_, '_>) -> bool {
    let Some((left, right)) = op.operand(0).zip(op.operand(1)) else { return false };
    outer_product(left.ty(), right.ty()).is_ok_and(|result| op.result_types().eq([result]))
        && accumulates_its_result(op)
}

fn print_outer_product<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    printer.text(" ");
    printer.operands(op.operands());
    // Without an accumulator MLIR reads attributes but prints none. We drop only the default kind.
    let adds = op.property("kind") == literal(op.context(), "#vector.kind<add>").ok();
    let elided: &[_] = if adds && op.num_operands() == 2 { &["kind"] } else { &[] };
    printer.attribute_dictionary(op.attributes(), elided);
    printer.text(" : ");
    printer.types(op.operand_types().take(2));
}
