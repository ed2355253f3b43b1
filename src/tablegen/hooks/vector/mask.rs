//! `vector.mask`, whose region shows the one operation that it masks and nothing else.

use crate::define::{SyntaxHook, ensure_block};
use crate::dialects::shared::syntax::{Result, arrow_results, push_operand};
use crate::parser::{OpParser, ParsedOperation};
use crate::{InsertPoint, Location, Module, Op, OpPrinter, RegionId, Traits};

const YIELD: &str = "vector.yield";

pub(super) const MASK: SyntaxHook =
    SyntaxHook::new("%mask %passthru? =_* {_").syntax(parse, print).printable(is_printable);

/// `%mask (',' %passthru)? region dictionary? ':' type ('->' types)?`
fn parse<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let mask = parser.operand()?;
    let passthru = parser.eat(",").then(|| parser.operand()).transpose()?;
    let region = parser.region(&[])?;
    op.regions.push(region);
    yield_results(parser.module_mut(), region, op.location)?;
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let mask_type = parser.colon_type()?;
    parser.optional_arrow_type_list(&mut op.result_types)?;
    push_operand(parser, op, mask, mask_type)?;
    match (passthru, op.result_types.first()) {
        (None, _) => Ok(()),
        (Some(passthru), Some(&ty)) => push_operand(parser, op, passthru, ty),
        (Some(passthru), None) => {
            Err(parser
                .error_at(passthru.offset(), "expects a result if passthru operand is provided"))
        }
    }
}

/// Ends `region` with a yield of what its operation gives, unless the text has one.
fn yield_results<'c>(module: &mut Module<'c>, region: RegionId, location: Location<'c>) -> Result {
    let block = ensure_block(module, region)?;
    let last = module.block(block)?.last_op();
    if !last.is_some_and(|last| last.has_trait(Traits::TERMINATOR)) {
        let results: Vec<_> =
            last.iter().flat_map(|last| last.results()).map(|it| it.id()).collect();
        module.builder(InsertPoint::End(block), location).build(YIELD, &results, &[])?;
    }
    Ok(())
}

fn is_printable(op: Op<'_, '_>) -> bool {
    let Some(body) = op.body().filter(|body| body.num_arguments() == 0) else { return false };
    let Some((first, last)) = body.first_op().zip(body.last_op()) else { return false };
    let is_yield_implied = || {
        first.next() == Some(last)
            && !first.has_trait(Traits::TERMINATOR)
            && last.operands().eq(first.results())
            && last.attributes().next().is_none()
            // Its results get no names, so nothing else may use them.
            && first.results().all(|result| result.users().all(|user| user == last))
    };
    last.name().as_str() == YIELD
        && (first == last || is_yield_implied())
        && op.operand_types().skip(1).all(|passthru| op.result_types().next() == Some(passthru))
}

fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    printer.text(" ");
    printer.operands(op.operands());
    printer.text(" { ");
    op.children().take(1).for_each(|masked| printer.bare_op(masked));
    printer.text(" }");
    printer.attribute_dictionary(op.attributes(), &[]);
    printer.text(" : ");
    printer.types(op.operand_types().take(1));
    // MLIR writes several without parentheses, and then cannot read them.
    arrow_results(printer, op);
}
