//! The hooks of `bufferization`.

use crate::define::{Known, SyntaxHook};
use crate::dialects::shared::index_list::resolve_indices;
use crate::dialects::shared::syntax::{Names, Result, push_operand, segments, set_segments};
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{Op, OpPrinter, Stage, Type};

pub(super) fn add(stage: &mut Stage) {
    let allocation = SyntaxHook::new("%dynamic_sizes* %copy? %size_hint? =_");
    let allocation = allocation.syntax(parse_allocation, print_allocation);
    stage.add_syntax("bufferization.alloc_tensor", allocation.printable(copies_its_own_type));
    let deallocation = SyntaxHook::new("%memrefs* %conditions* %retained* =_*");
    stage.add_syntax("bufferization.dealloc", deallocation.infer(conditions));
}

/// `(%size, ..) ('copy' '(' %source ')')? ('size_hint' '=' %hint)? dictionary? ':' type`
fn parse_allocation<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let (mut sizes, mut copy, mut hint) = (Names::new(), None, None);
    parser.operand_list(Delimiter::Paren, &mut sizes)?;
    if parser.eat_keyword("copy") {
        parser.expect("(")?;
        copy = Some(parser.operand()?);
        parser.expect(")")?;
    }
    if parser.eat_keyword("size_hint") {
        parser.expect("=")?;
        hint = Some(parser.operand()?);
    }
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let ty = parser.colon_type()?;
    op.result_types.push(ty);
    set_segments(op, [sizes.len(), copy.iter().len(), hint.iter().len()]);
    resolve_indices(parser, op, &sizes)?;
    copy.map_or(Ok(()), |copy| push_operand(parser, op, copy, ty))?;
    resolve_indices(parser, op, hint.as_slice())
}

fn copies_its_own_type(op: Op<'_, '_>) -> bool {
    segments(op).is_some_and(|[sizes, copy, _]| {
        copy == 0 || op.operand_types().nth(sizes) == op.result_types().next()
    })
}

fn print_allocation<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let Some([sizes, copy, hint]) = segments(op) else { return };
    let mut operands = op.operands();
    printer.text("(");
    printer.operands(operands.by_ref().take(sizes));
    if copy > 0 {
        printer.text(") copy(");
        printer.operands(operands.next());
    }
    printer.text(if hint > 0 { ") size_hint=" } else { ")" });
    printer.operands(operands);
    printer.attribute_dictionary(op.attributes(), &["operandSegmentSizes"]);
    printer.text(" : ");
    printer.types(op.result_types());
}

/// One `i1` for each buffer that is retained.
fn conditions<'c>(_: &str, known: &Known<'_, 'c>) -> crate::Result<Vec<Type<'c>>> {
    Ok(known.types("retained").map(|_| Type::i1(known.context())).collect())
}
