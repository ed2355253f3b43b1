//! `affine.apply`, `affine.min` and `affine.max`: `#map(%i)[%n]`.

use super::maps::{input_count, map_of, parse_inputs, print_applied};
use crate::define::SyntaxHook;
use crate::dialects::shared::index_list::resolve_indices;
use crate::dialects::shared::syntax::{Names, Result, set_property};
use crate::ir::AffineMap;
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{Op, OpPrinter, Type};

const HOOK: SyntaxHook = SyntaxHook::new("#map %_* =_").printable(has_its_inputs);
pub(super) const APPLY: SyntaxHook = HOOK.syntax(parse_apply, print);
pub(super) const EXTREME: SyntaxHook = HOOK.syntax(parse_extreme, print);

fn parse_apply<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let map = parse_map(parser, op)?;
    parse_inputs(parser, op, map.dims, map.symbols)?;
    op.result_types.push(Type::index(parser.context()));
    parser.optional_attribute_dictionary(&mut op.attributes)
}

/// Here MLIR does not mind which of the two lists an operand is in.
fn parse_extreme<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let count = input_count(parse_map(parser, op)?);
    let (start, mut names) = (parser.offset(), Names::new());
    parser.operand_list(Delimiter::Paren, &mut names)?;
    parser.operand_list(Delimiter::OptionalSquare, &mut names)?;
    if names.len() != count {
        let message = "operand count and affine map dimension and symbol count must match";
        return Err(parser.error_at(start, message));
    }
    resolve_indices(parser, op, &names)?;
    op.result_types.push(Type::index(parser.context()));
    parser.optional_attribute_dictionary(&mut op.attributes)
}

fn parse_map<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Result<AffineMap<'c>> {
    let (start, map) = (parser.offset(), parser.attribute()?);
    set_property(op, "map", map);
    map.as_affine_map().ok_or_else(|| parser.error_at(start, "expected an affine map"))
}

fn has_its_inputs(op: Op<'_, '_>) -> bool {
    map_of(op, "map").map(input_count) == Some(op.num_operands())
}

fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let (Some(attribute), Some(map)) = (op.property("map"), map_of(op, "map")) else { return };
    printer.text(" ");
    print_applied(printer, attribute, map.dims, op.operands());
    printer.attribute_dictionary(op.attributes(), &["map"]);
}
