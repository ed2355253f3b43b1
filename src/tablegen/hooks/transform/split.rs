//! `transform.structured.split`.
//!
//! ```text
//! %target 'after' (integer | %size) dictionary? ':' type (',' type)?
//! ```

use super::Result;
use crate::define::SyntaxHook;
use crate::parser::{OpParser, ParsedOperation};
use crate::{Attribute, DYNAMIC, NamedAttribute, Op, OpPrinter, Type};

pub(super) const SPLIT: SyntaxHook =
    SyntaxHook::new("%_ %_? #static_chunk_sizes =_").syntax(parse, print).printable(is_printable);

const SIZE: &str = "static_chunk_sizes";

fn static_size(op: Op<'_, '_>) -> Option<i64> {
    op.property(SIZE)?.as_i64()
}

fn parse<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let target = parser.operand()?;
    parser.expect_keyword("after")?;
    let dynamic_size = parser.optional_operand()?;
    let size = if dynamic_size.is_some() { DYNAMIC } else { parser.integer()? };
    let size = Attribute::integer(Type::i64(parser.context()), size)?;
    op.properties.push(NamedAttribute::new(SIZE, size));
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let ty = parser.colon_type()?;
    op.operands.push(parser.resolve(target, ty)?);
    op.result_types.push(ty);
    if let Some(dynamic_size) = dynamic_size {
        parser.expect(",")?;
        let ty = parser.ty()?;
        op.operands.push(parser.resolve(dynamic_size, ty)?);
    }
    Ok(())
}

fn is_printable(op: Op<'_, '_>) -> bool {
    static_size(op).is_some_and(|size| (size == DYNAMIC) == (op.num_operands() == 2))
        && op.result_types().eq(op.operand_types().take(1))
}

fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    printer.text(" ");
    printer.operands(op.operand(0));
    printer.text(" after ");
    match op.operand(1) {
        Some(size) => printer.operand(size),
        None => printer.integer(static_size(op).unwrap_or_default()),
    }
    printer.text(" ");
    printer.attribute_dictionary(op.attributes(), &[SIZE]);
    printer.text(" : ");
    printer.types(op.operand_types());
}
