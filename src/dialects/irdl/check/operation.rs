//! Checking an operation, in MLIR's order, which decides the first error.

use super::matcher::Matcher;
use super::plan::Plan;
use crate::define::division::{Division, List, Miscount};
use crate::define::{Arity, OpDefinition};
use crate::dialects::irdl::spec::{Field, OperationSpec, RegionSpec, Variable};
use crate::{Diagnostic, Error, Op, Region, Result, Type, Value};

/// The variables that [`verify`] checks values against, twice if there may be several values.
pub(super) fn roots(spec: &OperationSpec) -> Vec<Variable> {
    let fields = spec.attributes.iter().chain(&spec.operands).chain(&spec.results);
    let repeated = fields.clone().filter(|field| field.arity == Arity::Variadic);
    let arguments =
        spec.regions.iter().filter_map(|(_, region)| region.arguments.as_ref()).flatten();
    fields.chain(repeated).map(|field| field.variable).chain(arguments.copied()).collect()
}

pub(super) fn verify(
    spec: &OperationSpec,
    definition: &OpDefinition,
    plan: &Plan,
    op: Op<'_, '_>,
) -> Result<(), Diagnostic> {
    if let Some(properties) = op.properties().filter(|_| !spec.has_properties) {
        return Err(op.plain_error(format_args!(
            "invalid properties {properties} for op {}: extensible Dialects don't support \
             properties; write attributes in {{…}} without the angle brackets",
            op.name().as_str()
        )));
    }
    check_count(definition, op, List::Operands)?;
    check_count(definition, op, List::Results)?;

    let mut matcher = Matcher::new(plan);
    for Field { name, variable, arity } in &spec.attributes {
        match op.attribute(name) {
            Some(value) => matcher.check(*variable, value)?,
            None if *arity == Arity::Optional => {}
            None => {
                let message = format_args!("attribute {name:?} is expected but not provided");
                return Err(op.error(message));
            }
        }
    }
    let sizes = |list| {
        let division = definition.division(list);
        division.sizes(division.stated(op), list.len(op))
    };
    check_groups(&mut matcher, &spec.operands, sizes(List::Operands), op.operand_types())?;
    check_groups(&mut matcher, &spec.results, sizes(List::Results), op.result_types())?;

    // A format has no way to write them. IRDL lets any operation have them.
    if spec.format.is_some() && op.num_successors() > 0 {
        return Err(op.error("requires 0 successors"));
    }
    let (expected, given) = (spec.regions.len(), op.num_regions());
    if expected != given {
        return Err(op.error(format_args!(
            "unexpected number of regions: expected {expected} but got {given}"
        )));
    }
    spec.regions
        .iter()
        .zip(op.regions())
        .try_for_each(|((_, spec), region)| check_region(&mut matcher, spec, op, region))
}

#[inline]
fn check_count(definition: &OpDefinition, op: Op<'_, '_>, list: List) -> Result<()> {
    let (division, len) = (definition.division(list), list.len(op));
    match division.miscounts(op, len).first() {
        Some(&miscount) => Err(Error::new(describe(miscount, division, list.noun(), len))),
        None => Ok(()),
    }
}

#[cold]
fn describe(miscount: Miscount, division: &Division, noun: &str, len: usize) -> String {
    let (name, groups) = (division.segments.unwrap_or_default(), division.parts.len());
    let expects = |bound, limit| format!("op expects {bound} {limit} {noun}s, but got {len}");
    let segments = format!("'{name}' attribute for specifying {noun} segments must have");
    let element = |index, allowed| {
        format!("element {index} in '{name}' attribute must be equal to {allowed}")
    };
    match miscount {
        Miscount::Length if division.flexible == 0 => expects("exactly", groups),
        Miscount::Length | Miscount::Unequal => expects("at least", division.singles()),
        Miscount::Optional(_) if division.segments.is_none() => expects("at most", groups),
        Miscount::NoSizes => format!("'{name}' attribute is expected but not provided"),
        Miscount::NotSizes => format!("'{name}' attribute is expected to be a dense i32 array"),
        Miscount::SizeCount(given) => format!("{segments} {groups} elements, but got {given}"),
        Miscount::Negative => format!("{segments} non-negative values"),
        Miscount::Single(index, _) => element(index, "1"),
        Miscount::Optional(index) => element(index, "0 or 1"),
        Miscount::Total(_) => {
            format!("sum of elements in '{name}' attribute must be equal to the number of {noun}s")
        }
    }
}

#[inline]
fn check_groups<'c>(
    matcher: &mut Matcher<'_, 'c>,
    groups: &[Field],
    sizes: impl Iterator<Item = usize>,
    mut types: impl Iterator<Item = Type<'c>>,
) -> Result<()> {
    for (group, size) in groups.iter().zip(sizes) {
        types.by_ref().take(size).try_for_each(|ty| matcher.check(group.variable, ty))?;
    }
    Ok(())
}

fn check_region<'c>(
    matcher: &mut Matcher<'_, 'c>,
    spec: &RegionSpec,
    op: Op<'_, 'c>,
    region: Region<'_, 'c>,
) -> Result<(), Diagnostic> {
    let miscount = |expected: usize, what: &str, given: usize| {
        Diagnostic::error(format_args!(
            "expected region {} to have {expected} {what} but got {given}",
            region.index()
        ))
    };
    if let Some(expected) = spec.blocks
        && expected != region.blocks().count()
    {
        return Err(miscount(expected, "block(s)", region.blocks().count()));
    }
    let Some(variables) = &spec.arguments else { return Ok(()) };
    let arguments = || region.entry().into_iter().flat_map(|entry| entry.arguments());
    let at = |argument: Option<Value<'_, 'c>>, error: Diagnostic| match argument {
        Some(argument) => {
            error.at(argument.location().position()).with_note(op.note("see the operation"))
        }
        None => error,
    };
    if variables.len() != arguments().count() {
        return Err(at(
            arguments().next(),
            miscount(variables.len(), "arguments", arguments().count()),
        ));
    }
    variables.iter().zip(arguments()).try_for_each(|(&variable, argument)| {
        matcher.check(variable, argument.ty()).map_err(|error| at(Some(argument), error.into()))
    })
}
