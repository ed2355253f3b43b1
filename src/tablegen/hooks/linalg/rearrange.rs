//! `linalg.transpose` and `linalg.broadcast`, whose region yields the element of the input.
//!
//! ```text
//! operands ('permutation' | 'dimensions') '=' '[' integers ']' dictionary?
//! ```

use super::operands::{self, Operands};
use super::recipe::Recipe;
use super::{Result, name_result};
use crate::define::SyntaxHook;
use crate::parser::{OpParser, ParsedOperation};
use crate::{Diagnostic, Op, OpPrinter};

pub(super) const TRANSPOSE: SyntaxHook = SyntaxHook::new("%_ %_ #permutation =_* {_")
    .syntax(
        |parser, op| parse(parser, op, "permutation"),
        |op, printer| print(op, printer, "permutation"),
    )
    .printable(is_printable)
    .name_results(|op, hints| name_result(op, hints, "transposed"));

pub(super) const BROADCAST: SyntaxHook = SyntaxHook::new("%_ %_ #dimensions =_* {_")
    .syntax(
        |parser, op| parse(parser, op, "dimensions"),
        |op, printer| print(op, printer, "dimensions"),
    )
    .printable(is_printable)
    .name_results(|op, hints| name_result(op, hints, "broadcasted"));

fn parse<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>, list: &str) -> Result {
    let operands = Operands::parse(parser, op)?;
    operands.imply_results(op);
    operands::parse_dimensions(parser, op, list)?;
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    if operands.types.len() != 2 {
        return Err(Diagnostic::error("expects one input and one output"));
    }
    let recipe = Recipe::new(parser.context(), operands.types.into_iter());
    op.regions.push(recipe.build(parser.module_mut(), op.location)?);
    Ok(())
}

fn is_printable(op: Op<'_, '_>) -> bool {
    operands::has_implied_results(op, 1)
        && Recipe::new(op.context(), op.operand_types()).describes_region_of(op)
}

fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>, list: &str) {
    operands::print(op, 1, printer);
    operands::print_dimensions(op, list, printer);
}
