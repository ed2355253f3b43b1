//! `linalg.map` and `linalg.reduce`. Their short form names the one operation in their region, the
//! *payload*, and leaves the region out.
//!
//! ```text
//! ('{' name dictionary? '}')? operands dimensions? dictionary? ('(' arguments ')' region)?
//! ```

use smallvec::SmallVec;

use super::operands::{self, Operands};
use super::recipe::{Recipe, Slot};
use super::{Result, name_result};
use crate::define::SyntaxHook;
use crate::ir::literal;
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{Context, Diagnostic, NamedAttribute, Op, OpPrinter, RegionId, RegionStyle, Type};

pub(super) const MAP: SyntaxHook = SyntaxHook::new("%_* %_ =_* {_")
    .syntax(|parser, op| parse(parser, op, Form::Map), |op, printer| print(op, printer, Form::Map))
    .printable(|op| operands::has_implied_results(op, map_inputs(op)) && operands::has_body(op))
    .name_results(|op, hints| name_result(op, hints, "mapped"))
    .name_region(|region, hints| operands::name_arguments(region, hints, map_inputs, "init"));

pub(super) const REDUCE: SyntaxHook = SyntaxHook::new("%_* %_* #dimensions =_* {_")
    .syntax(
        |parser, op| parse(parser, op, Form::Reduce),
        |op, printer| print(op, printer, Form::Reduce),
    )
    .printable(|op| operands::has_implied_results(op, reduce_inputs(op)) && operands::has_body(op))
    .name_results(|op, hints| name_result(op, hints, "reduced"))
    .name_region(|region, hints| operands::name_arguments(region, hints, reduce_inputs, "init"));

const DIMENSIONS: &str = "dimensions";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Map,
    Reduce,
}

/// What the short form says.
struct Payload<'r, 'c> {
    name: &'r str,
    attributes: Vec<NamedAttribute<'c>>,
}

fn map_inputs(op: Op<'_, '_>) -> usize {
    op.num_operands().saturating_sub(1)
}

fn reduce_inputs(op: Op<'_, '_>) -> usize {
    op.num_operands() / 2
}

impl<'r, 'c> Payload<'r, 'c> {
    /// The region that it stands for, unless there are no operands.
    fn recipe(
        &self,
        form: Form,
        context: &'c Context,
        operands: impl Iterator<Item = Type<'c>>,
    ) -> Option<Recipe<'r, 'c>> {
        let mut recipe = Recipe::new(context, operands);
        let output = recipe.argument_count().checked_sub(1)?;
        let accumulator = (form == Form::Reduce).then_some(output);
        let operands: SmallVec<[Slot; 3]> = accumulator.into_iter().chain(0..output).collect();
        let attributes = self.attributes.iter().copied();
        recipe.yielded = recipe.add_with(self.name, &operands, attributes, recipe.ty(output));
        Some(recipe)
    }
}

/// The short form of `op`, if that would be read back as the same region.
fn payload_of<'c>(op: Op<'_, 'c>, form: Form) -> Option<Payload<'c, 'c>> {
    let first = op.body()?.first_op().filter(|first| first.num_operands() > 0)?;
    let name = first.name().as_str();
    let is_keyword = name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "_$.".contains(it));
    // Of all defaults, MLIR leaves out only this one.
    let no_fast_math = literal(op.context(), "#arith.fastmath<none>").ok();
    let attributes = first.attributes().filter(|entry| Some(entry.value) != no_fast_math).collect();
    let payload = Payload { name, attributes };
    let recipe = payload.recipe(form, op.context(), op.operand_types())?;
    (is_keyword && recipe.describes_region_of(op)).then_some(payload)
}

fn parse<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>, form: Form) -> Result {
    let mut payload = None;
    if parser.eat("{") {
        let (name, mut attributes) = (parser.keyword()?, Vec::new());
        parser.optional_attribute_dictionary(&mut attributes)?;
        parser.expect("}")?;
        payload = Some(Payload { name, attributes });
    }
    let operands = Operands::parse(parser, op)?;
    operands.imply_results(op);
    if form == Form::Reduce {
        operands::parse_dimensions(parser, op, DIMENSIONS)?;
    }
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    op.regions.push(match payload {
        Some(payload) => payload
            .recipe(form, parser.context(), operands.types.into_iter())
            .ok_or_else(|| Diagnostic::error("expects an output"))?
            .build(parser.module_mut(), op.location)?,
        None => parse_region(parser)?,
    });
    Ok(())
}

fn parse_region(parser: &mut OpParser<'_, '_>) -> Result<RegionId> {
    let mut arguments = SmallVec::<[_; 4]>::new();
    parser.list(Delimiter::OptionalParen, |parser| {
        parser.argument_with_attributes().map(|argument| arguments.push(argument))
    })?;
    parser.region(&arguments)
}

fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>, form: Form) {
    let payload = payload_of(op, form);
    if let Some(Payload { name, attributes }) = &payload {
        printer.text(" { ");
        printer.text(name);
        printer.attribute_dictionary(attributes.iter().copied(), &[]);
        printer.text(" }");
    }
    match form {
        Form::Map => {
            operands::print(op, map_inputs(op), printer);
            printer.attribute_dictionary(op.attributes(), &[]);
        }
        Form::Reduce => {
            operands::print(op, reduce_inputs(op), printer);
            operands::print_dimensions(op, DIMENSIONS, printer);
        }
    }
    if let (None, Some(region), Some(body)) = (payload, op.region(0), op.body()) {
        printer.indented(|printer| {
            printer.newline();
            printer.text("(");
            printer.list(body.arguments(), |printer, argument| printer.argument(argument, &[]));
            printer.text(") ");
            printer.region(region, RegionStyle::BODY);
        });
    }
}
