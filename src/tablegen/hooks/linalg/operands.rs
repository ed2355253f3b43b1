//! `ins(…) outs(…)`, and what else the structured operations have in common.

use smallvec::SmallVec;

use super::Result;
use crate::define::ints;
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{Attribute, NameHints, NamedAttribute, Op, OpPrinter, Region, Type, TypeKind};

pub(super) const SEGMENT_SIZES: &str = "operandSegmentSizes";

pub(super) type Types<'c> = SmallVec<[Type<'c>; 6]>;

/// The types of the operands that have been read. The inputs come first.
pub(super) struct Operands<'c> {
    pub(super) types: Types<'c>,
    inputs: usize,
}

impl<'c> Operands<'c> {
    /// `('<' dictionary '>')? dictionary? ('ins' group)? ('outs' group)?`
    pub(super) fn parse(
        parser: &mut OpParser<'c, '_>,
        op: &mut ParsedOperation<'c>,
    ) -> Result<Self> {
        if parser.eat("<") {
            for &entry in parser.dictionary()?.entries() {
                op.properties.retain(|earlier| earlier.name != entry.name);
                op.properties.push(entry);
            }
            parser.expect(">")?;
        }
        parser.optional_attribute_dictionary(&mut op.attributes)?;
        let mut types = Types::new();
        parse_group(parser, op, "ins", &mut types)?;
        let inputs = types.len();
        parse_group(parser, op, "outs", &mut types)?;
        Ok(Operands { types, inputs })
    }

    /// Records how many of the operands are inputs.
    pub(super) fn state_sizes(&self, op: &mut ParsedOperation<'c>) {
        let sizes = [self.inputs, self.types.len() - self.inputs].map(|size| size as i32);
        let sizes = Attribute::i32_array(op.name.context(), &sizes);
        op.properties.push(NamedAttribute::new(SEGMENT_SIZES, sizes));
    }

    /// Gives `op` a result for each output that is a tensor.
    pub(super) fn imply_results(&self, op: &mut ParsedOperation<'c>) {
        op.result_types.extend(self.types[self.inputs..].iter().copied().filter(is_ranked_tensor));
    }
}

/// `(keyword '(' operands ':' types ')')?`
fn parse_group<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
    keyword: &str,
    types: &mut Types<'c>,
) -> Result {
    if !parser.eat_keyword(keyword) {
        return Ok(());
    }
    let (mut names, first) = (SmallVec::<[_; 4]>::new(), types.len());
    parser.expect("(")?;
    parser.operand_list(Delimiter::None, &mut names)?;
    parser.expect(":")?;
    parser.type_list(types)?;
    parser.resolve_all(&names, &types[first..], &mut op.operands)?;
    parser.expect(")")
}

fn is_ranked_tensor(ty: &Type<'_>) -> bool {
    matches!(ty.kind(), TypeKind::Tensor { .. })
}

/// Whether `op` has the results that [`Operands::imply_results`] would give it.
pub(super) fn has_implied_results(op: Op<'_, '_>, inputs: usize) -> bool {
    op.operand_types().skip(inputs).filter(is_ranked_tensor).eq(op.result_types())
}

/// The number of inputs of an operation that states it.
pub(super) fn stated_inputs(op: Op<'_, '_>) -> usize {
    op.property(SEGMENT_SIZES).and_then(|sizes| ints(sizes).next()).unwrap_or(0) as usize
}

/// ` ins(…) outs(…)`, without a group that is empty.
pub(super) fn print<'a, 'c>(op: Op<'a, 'c>, inputs: usize, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let outputs = op.num_operands().saturating_sub(inputs);
    for (opening, first, count) in [(" ins(", 0, inputs), (" outs(", inputs, outputs)] {
        if count > 0 {
            printer.text(opening);
            printer.operands(op.operands().skip(first).take(count));
            printer.text(" : ");
            printer.types(op.operand_types().skip(first).take(count));
            printer.text(")");
        }
    }
}

/// ` -> types`, if there are results.
pub(super) fn print_results<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    if op.num_results() > 0 {
        printer.text(" -> ");
        printer.result_types(op.result_types());
    }
}

/// `name '=' '[' integers ']'`, for the attribute `name`.
pub(super) fn parse_dimensions<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
    name: &str,
) -> Result {
    parser.expect_keyword(name)?;
    parser.expect("=")?;
    let mut numbers = SmallVec::<[i64; 6]>::new();
    parser.list(Delimiter::Square, |parser| parser.integer().map(|it| numbers.push(it)))?;
    op.properties.push(NamedAttribute::new(name, Attribute::i64_array(parser.context(), &numbers)));
    Ok(())
}

/// ` name = [1, 0] `, and then the other attributes.
pub(super) fn print_dimensions<'a, 'c>(
    op: Op<'a, 'c>,
    name: &str,
    printer: &mut OpPrinter<'_, 'a, 'c>,
) {
    [" ", name, " = ["].into_iter().for_each(|text| printer.text(text));
    printer.list(op.property(name).into_iter().flat_map(ints), |printer, it| printer.integer(it));
    printer.text("] ");
    printer.attribute_dictionary(op.attributes(), &[name]);
}

/// Whether the region of `op` starts with an operation. The custom forms lose an empty block.
pub(super) fn has_body(op: Op<'_, '_>) -> bool {
    op.body().is_some_and(|body| !body.is_empty())
}

/// Calls the arguments that stand for inputs `%in`, and the others `output`.
pub(super) fn name_arguments<'a, 'c>(
    region: Region<'a, 'c>,
    hints: &mut NameHints<'_, 'a, 'c>,
    count_inputs: fn(Op<'_, '_>) -> usize,
    output: &str,
) {
    let (Some(op), Some(body)) = (region.parent_op(), region.entry()) else { return };
    let inputs = count_inputs(op);
    for (index, argument) in body.arguments().enumerate() {
        hints.value(argument, if index < inputs { "in" } else { output });
    }
}
