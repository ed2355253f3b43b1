//! Reads the custom forms that no assembly format describes.

use smallvec::smallvec;

use super::InParallelOp;
use crate::define::{Parsing, ensure_block, unterminated_block};
use crate::dialects::shared::index_list::{self, Extents, resolve_indices};
use crate::dialects::shared::syntax::{
    Arguments, Names, Result, counters, set_segments, terminated_region, typed,
};
use crate::parser::{Argument, Delimiter, OpParser, ParsedOperation};
use crate::{Attribute, Diagnostic, InsertPoint, NamedAttribute, Type};

/// `'unsigned'? %i '=' %lower 'to' %upper 'step' %step ('iter_args' assignments '->' types)? (':'
/// type)? region`
pub(super) fn for_loop<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    flag(parser, op, "unsigned", "unsignedCmp");
    let counter = parser.value_name()?;
    parser.expect("=")?;
    let lower = parser.operand()?;
    parser.expect_keyword("to")?;
    let upper = parser.operand()?;
    parser.expect_keyword("step")?;
    let step = parser.operand()?;
    let (mut names, mut inits) = (Names::new(), Names::new());
    if parser.eat_keyword("iter_args") {
        parser.assignment_list(&mut names, &mut inits)?;
        parser.expect("->")?;
        parser.function_results(&mut op.result_types)?;
    }
    if inits.len() != op.result_types.len() {
        return Err(Diagnostic::error(
            "mismatch in number of loop-carried values and defined values",
        ));
    }
    let ty = parser.optional_colon_type()?.unwrap_or_else(|| Type::index(parser.context()));
    parser.resolve_all(&[lower, upper, step], &[ty; 3], &mut op.operands)?;
    parser.resolve_all(&inits, &op.result_types, &mut op.operands)?;
    let mut arguments: Arguments = smallvec![Argument::new(counter, ty)];
    arguments.extend(typed(&names, &op.result_types));
    terminated_region(parser, op, &arguments, "scf.yield")?;
    parser.optional_attribute_dictionary(&mut op.attributes)
}

/// `%condition ('->' types)? region ('else' region)?`
pub(super) fn conditional<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Result {
    let condition = parser.operand()?;
    op.operands.push(parser.resolve(condition, Type::i1(parser.context()))?);
    parser.optional_arrow_type_list(&mut op.result_types)?;
    terminated_region(parser, op, &[], "scf.yield")?;
    if parser.eat_keyword("else") {
        terminated_region(parser, op, &[], "scf.yield")?;
    } else {
        op.regions.push(parser.module_mut().create_region());
    }
    parser.optional_attribute_dictionary(&mut op.attributes)
}

/// `assignments? ':' function-type region 'do' region ('attributes' dictionary)?`
pub(super) fn while_loop<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Result {
    let (mut names, mut inits) = (Names::new(), Names::new());
    if parser.at("(") {
        parser.assignment_list(&mut names, &mut inits)?;
    }
    let start = parser.offset();
    let ty = parser.colon_type()?;
    let Some((inputs, results)) = ty.as_function() else {
        return Err(
            parser.error_at(start, format_args!("expected a function type, but found '{ty}'"))
        );
    };
    if inputs.len() != inits.len() {
        let (expected, got) = (inits.len(), inputs.len());
        let message = format_args!(
            "expected as many input types as operands (expected {expected} got {got})"
        );
        return Err(parser.error_at(start, message));
    }
    op.result_types.extend(results);
    parser.resolve_all(&inits, inputs, &mut op.operands)?;
    op.regions.push(parser.region(&typed(&names, inputs).collect::<Arguments>())?);
    parser.expect_keyword("do")?;
    op.regions.push(parser.region(&[])?);
    parser.optional_attribute_dictionary_with_keyword(&mut op.attributes)
}

/// `('case' integer region)*`
pub(super) fn cases<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
) -> Result {
    let mut values = Extents::new();
    while parser.eat_keyword("case") {
        values.push(parser.integer()?);
        parts.push_region(1, parser.region(&[])?);
    }
    parts.set_attribute(0, Attribute::i64_array(parser.context(), &values));
    Ok(())
}

/// `('->' types)? 'no_inline'? region`
pub(super) fn execute_region<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Result {
    parser.optional_arrow_type_list(&mut op.result_types)?;
    flag(parser, op, "no_inline", "no_inline");
    op.regions.push(parser.region(&[])?);
    parser.optional_attribute_dictionary(&mut op.attributes)
}

/// `(%i, ..) '=' (%lower, ..) 'to' (%upper, ..) 'step' (%step, ..) ('init' (%value, ..))? ('->'
/// types)? region`
pub(super) fn parallel<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let counters = counters(parser)?;
    parser.expect("=")?;
    for keyword in [None, Some("to"), Some("step")] {
        keyword.map_or(Ok(()), |keyword| parser.expect_keyword(keyword))?;
        let (start, mut bounds) = (parser.offset(), Names::new());
        parser.operand_list(Delimiter::Paren, &mut bounds)?;
        if bounds.len() != counters.len() {
            return Err(
                parser.error_at(start, format_args!("expected {} operands", counters.len()))
            );
        }
        resolve_indices(parser, op, &bounds)?;
    }
    let mut inits = Names::new();
    if parser.eat_keyword("init") {
        parser.operand_list(Delimiter::Paren, &mut inits)?;
    }
    parser.optional_arrow_type_list(&mut op.result_types)?;
    parser.resolve_all(&inits, &op.result_types, &mut op.operands)?;
    set_segments(op, [counters.len(), counters.len(), counters.len(), inits.len()]);
    terminated_region(parser, op, &counters, "scf.reduce")?;
    parser.optional_attribute_dictionary(&mut op.attributes)
}

/// `(%i, ..) ('in' list | '=' list 'to' list 'step' list) ('shared_outs' assignments '->' types)?
/// region`
pub(super) fn forall<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let mut arguments = counters(parser)?;
    let list =
        |parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>| -> Result<(Extents, usize)> {
            let mut values = Names::new();
            let numbers = index_list::parse(parser, Delimiter::Paren, &mut values)?;
            resolve_indices(parser, op, &values)?;
            Ok((numbers, values.len()))
        };
    let bounds = if parser.eat_keyword("in") {
        [(smallvec![0; arguments.len()], 0), list(parser, op)?, (smallvec![1; arguments.len()], 0)]
    } else {
        parser.expect("=")?;
        let lower = list(parser, op)?;
        parser.expect_keyword("to")?;
        let upper = list(parser, op)?;
        parser.expect_keyword("step")?;
        [lower, upper, list(parser, op)?]
    };
    for (name, (numbers, _)) in
        ["staticLowerBound", "staticUpperBound", "staticStep"].into_iter().zip(&bounds)
    {
        op.properties
            .push(NamedAttribute::new(name, Attribute::i64_array(parser.context(), numbers)));
    }
    let (mut names, mut outputs) = (Names::new(), Names::new());
    if parser.eat_keyword("shared_outs") {
        parser.assignment_list(&mut names, &mut outputs)?;
        parser.optional_arrow_type_list(&mut op.result_types)?;
        parser.resolve_all(&outputs, &op.result_types, &mut op.operands)?;
    }
    set_segments(op, [bounds[0].1, bounds[1].1, bounds[2].1, outputs.len()]);
    arguments.extend(typed(&names, &op.result_types));
    let (region, location) = (parser.region(&arguments)?, op.location);
    op.regions.push(region);
    // Unlike other implicit terminators, this one has a region.
    let module = parser.module_mut();
    if let Some(block) = unterminated_block(module, region)? {
        let (end, updates) = (InsertPoint::End(block), module.create_region());
        ensure_block(module, updates)?;
        InParallelOp::build(&mut module.builder(end, location), updates).finish()?;
    }
    parser.optional_attribute_dictionary(&mut op.attributes)
}

/// `region`
pub(super) fn in_parallel<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Result {
    let region = parser.region(&[])?;
    ensure_block(parser.module_mut(), region)?;
    op.regions.push(region);
    parser.optional_attribute_dictionary(&mut op.attributes)
}

/// Sets the unit attribute `name` if `keyword` is next.
fn flag<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
    keyword: &str,
    name: &str,
) {
    if parser.eat_keyword(keyword) {
        op.properties.push(NamedAttribute::new(name, Attribute::unit(parser.context())));
    }
}
