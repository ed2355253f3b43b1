//! Checking an operation, in MLIR's order, which decides the first error.

use super::matcher::Matcher;
use super::plan::Plan;
use super::segments::{OPERANDS, RESULTS};
use crate::dialects::irdl::spec::{Field, OperationSpec, RegionSpec, Variable, Variadicity};
use crate::{Diagnostic, Op, Region, Result, Type, Value};

/// The variables that [`verify`] checks values against, twice if there may be several values.
pub(super) fn roots(spec: &OperationSpec) -> Vec<Variable> {
    let fields = spec.attributes.iter().chain(&spec.operands).chain(&spec.results);
    let repeated = fields.clone().filter(|field| field.variadicity == Variadicity::Variadic);
    let arguments =
        spec.regions.iter().filter_map(|(_, region)| region.arguments.as_ref()).flatten();
    fields.chain(repeated).map(|field| field.variable).chain(arguments.copied()).collect()
}

pub(super) fn verify(spec: &OperationSpec, plan: &Plan, op: Op<'_, '_>) -> Result<(), Diagnostic> {
    if let Some(properties) = op.properties() {
        return Err(op.plain_error(format_args!(
            "invalid properties {properties} for op {}: extensible Dialects don't support \
             properties; write attributes in {{…}} without the angle brackets",
            op.name().as_str()
        )));
    }
    let operands = OPERANDS.sizes(op, &spec.operands, op.num_operands())?;
    let results = RESULTS.sizes(op, &spec.results, op.num_results())?;

    let mut matcher = Matcher::new(plan);
    for Field { name, variable, .. } in &spec.attributes {
        let missing = || op.error(format_args!("attribute {name:?} is expected but not provided"));
        matcher.check(*variable, op.attribute(name).ok_or_else(missing)?)?;
    }
    check_groups(&mut matcher, &spec.operands, &operands, op.operand_types())?;
    check_groups(&mut matcher, &spec.results, &results, op.result_types())?;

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
fn check_groups<'c>(
    matcher: &mut Matcher<'_, 'c>,
    groups: &[Field],
    sizes: &[usize],
    mut types: impl Iterator<Item = Type<'c>>,
) -> Result<()> {
    for (group, &size) in groups.iter().zip(sizes) {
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
