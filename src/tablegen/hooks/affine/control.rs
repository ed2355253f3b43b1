//! `affine.for` and `affine.if`.

use smallvec::smallvec;

use super::maps::{input_count, map_of, parse_inputs, print_applied};
use crate::define::SyntaxHook;
use crate::dialects::shared::index_list::resolve_indices;
use crate::dialects::shared::region_flow::{print_body, print_results};
use crate::dialects::shared::syntax::{
    Arguments, Names, Result, arguments, arrow_results, assignments, segments, set_property,
    set_segments, terminated_region, typed,
};
use crate::ir::{AffineKind, IntegerSet};
use crate::parser::{Argument, OpParser, ParsedOperation};
use crate::{AffineExpr, Attribute, AttributeKind, Op, OpPrinter, Type, Value};

pub(super) const YIELD: &str = "affine.yield";
const LOWER: &str = "lowerBoundMap";
const UPPER: &str = "upperBoundMap";

pub(super) const FOR: SyntaxHook = SyntaxHook::new(
    "%lowerBoundOperands* %upperBoundOperands* %inits* #lowerBoundMap #upperBoundMap #step =_* {_",
)
.syntax(parse_for, print_for)
.printable(is_printable_for);

pub(super) const IF: SyntaxHook = SyntaxHook::new("%_* #condition =_* {_ {_")
    .syntax(parse_if, print_if)
    .printable(is_printable_if);

/// `%i '=' bound 'to' bound ('step' integer)? ('iter_args' assignments '->' types)? region
/// dictionary?`
fn parse_for<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let index = Type::index(parser.context());
    let counter = Argument::new(parser.value_name()?, index);
    let mut arguments: Arguments =
        smallvec![Argument { location: parser.optional_location()?, ..counter }];
    parser.expect("=")?;
    parse_bound(parser, op, "max").map(|map| set_property(op, LOWER, map))?;
    let lower = op.operands.len();
    parser.expect_keyword("to")?;
    parse_bound(parser, op, "min").map(|map| set_property(op, UPPER, map))?;
    let upper = op.operands.len() - lower;
    set_property(op, "step", parse_step(parser)?);
    let (start, mut names, mut inits) = (parser.offset(), Names::new(), Names::new());
    if parser.eat_keyword("iter_args") {
        parser.assignment_list(&mut names, &mut inits)?;
        parser.expect("->")?;
        parser.function_results(&mut op.result_types)?;
    }
    if inits.len() != op.result_types.len() {
        let message = "mismatch between the number of loop-carried values and results";
        return Err(parser.error_at(start, message));
    }
    parser.resolve_all(&inits, &op.result_types, &mut op.operands)?;
    set_segments(op, [lower, upper, inits.len()]);
    arguments.extend(typed(&names, &op.result_types));
    terminated_region(parser, op, &arguments, YIELD)?;
    parser.optional_attribute_dictionary(&mut op.attributes)
}

/// `keyword? (%value | integer | map inputs)`. It adds the operands to `op`, and gives the map.
fn parse_bound<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
    keyword: &str,
) -> Result<Attribute<'c>> {
    let (context, has_keyword) = (parser.context(), parser.eat_keyword(keyword));
    if let Some(value) = parser.optional_operand()? {
        resolve_indices(parser, op, &[value])?;
        return Ok(Attribute::affine_map(context, 0, 1, &[AffineExpr::symbol(context, 0)])?);
    }
    let (start, bound) = (parser.offset(), parser.attribute_of_type(Type::index(context))?);
    if let Some(number) = bound.as_i64() {
        return Ok(Attribute::affine_map(context, 0, 0, &[AffineExpr::constant(context, number)])?);
    }
    let Some(map) = bound.as_affine_map() else {
        return Err(
            parser.error_at(start, "expected a value, an integer or an affine map as a bound")
        );
    };
    if map.results.len() > 1 && !has_keyword {
        let message = format_args!("a bound with multiple results requires the prefix '{keyword}'");
        return Err(parser.error_at(start, message));
    }
    parse_inputs(parser, op, map.dims, map.symbols).map(|()| bound)
}

fn parse_step<'c>(parser: &mut OpParser<'c, '_>) -> Result<Attribute<'c>> {
    let index = Type::index(parser.context());
    if !parser.eat_keyword("step") {
        return Ok(Attribute::integer(index, 1)?);
    }
    let (start, step) = (parser.offset(), parser.attribute_of_type(index)?);
    match step.as_i64() {
        Some(0..) => Ok(step),
        _ => Err(parser
            .error_at(start, "expected step to be representable as a positive signed integer")),
    }
}

fn step(op: Op<'_, '_>) -> Option<i64> {
    op.property("step")?.as_i64()
}

fn is_printable_for(op: Op<'_, '_>) -> bool {
    let (Some([lower, upper, _]), Some(body)) = (segments(op), op.body()) else { return false };
    let index = Type::index(op.context());
    map_of(op, LOWER).map(input_count) == Some(lower)
        && map_of(op, UPPER).map(input_count) == Some(upper)
        && step(op) >= Some(0)
        && op.operand_types().skip(lower + upper).eq(op.result_types())
        && body.argument_types().eq([index].into_iter().chain(op.result_types()))
}

fn print_for<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let Some([lower, upper, _]) = segments(op) else { return };
    printer.text(" ");
    if let Some(counter) = arguments(op).next() {
        printer.operand(counter);
        printer.argument_location(counter.location());
    }
    printer.text(" = ");
    print_bound(printer, op.property(LOWER), "max ", op.operands().take(lower));
    printer.text(" to ");
    print_bound(printer, op.property(UPPER), "min ", op.operands().skip(lower).take(upper));
    if let Some(step) = step(op).filter(|&step| step != 1) {
        printer.text(" step ");
        printer.integer(step);
    }
    assignments(printer, " iter_args(", arguments(op).skip(1), op.operands().skip(lower + upper));
    print_results(printer, op);
    printer.text(" ");
    op.regions().for_each(|region| print_body(printer, region));
    printer.attribute_dictionary(op.attributes(), &[LOWER, UPPER, "step", "operandSegmentSizes"]);
}

fn print_bound<'a, 'c>(
    printer: &mut OpPrinter<'_, 'a, 'c>,
    bound: Option<Attribute<'c>>,
    keyword: &str,
    operands: impl ExactSizeIterator<Item = Value<'a, 'c>>,
) {
    let Some((bound, map)) = bound.zip(bound.and_then(Attribute::as_affine_map)) else { return };
    match map.results {
        [only] => match (map.dims, map.symbols, only.kind()) {
            (0, 0, AffineKind::Constant(number)) => return printer.integer(number),
            (0, 1, AffineKind::Symbol(_)) => return printer.operands(operands),
            _ => {}
        },
        _ => printer.text(keyword),
    }
    print_applied(printer, bound, map.dims, operands);
}

fn as_set(condition: Attribute<'_>) -> Option<IntegerSet<'_>> {
    match condition.kind() {
        AttributeKind::IntegerSet(set) => Some(set),
        _ => None,
    }
}

/// `set inputs ('->' types)? region ('else' region)? dictionary?`
fn parse_if<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let (start, condition) = (parser.offset(), parser.attribute()?);
    let set = as_set(condition).ok_or_else(|| parser.error_at(start, "expected an integer set"))?;
    set_property(op, "condition", condition);
    parse_inputs(parser, op, set.dims, set.symbols)?;
    parser.optional_arrow_type_list(&mut op.result_types)?;
    terminated_region(parser, op, &[], YIELD)?;
    if parser.eat_keyword("else") {
        terminated_region(parser, op, &[], YIELD)?;
    } else {
        op.regions.push(parser.module_mut().create_region());
    }
    parser.optional_attribute_dictionary(&mut op.attributes)
}

fn is_printable_if(op: Op<'_, '_>) -> bool {
    let set = op.property("condition").and_then(as_set);
    set.is_some_and(|set| (set.dims + set.symbols) as usize == op.num_operands())
        && op.operand_types().all(Type::is_index)
        && op.body().is_some()
        && op.regions().filter_map(|region| region.entry()).all(|block| block.num_arguments() == 0)
}

fn print_if<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let condition = op.property("condition");
    let Some((condition, set)) = condition.zip(condition.and_then(as_set)) else { return };
    printer.text(" ");
    print_applied(printer, condition, set.dims, op.operands());
    arrow_results(printer, op);
    for (text, region) in [" ", " else "].into_iter().zip(op.regions()) {
        if !region.is_empty() {
            printer.text(text);
            print_body(printer, region);
        }
    }
    printer.attribute_dictionary(op.attributes(), &["condition"]);
}
