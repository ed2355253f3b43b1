//! Checking an operation against its declaration. The messages use MLIR's words.

use std::borrow::Borrow;

use super::division::{List, Miscount};
use super::layout::Layout;
use super::{Arity, OpDefinition, Part, RegionConstraint, Role, TypeConstraint};
use crate::{Attribute, Diagnostic, Op, Type};

type Outcome = Result<(), Diagnostic>;

#[inline]
pub(super) fn declared_rules(definition: &OpDefinition, op: Op<'_, '_>) -> Outcome {
    if let Some(solver) = &definition.solver {
        return solver.verify(definition, op);
    }
    let plan = definition.plan();
    let compiled = plan.compiled()?;
    let lengths = [op.num_operands(), op.num_results(), op.num_regions(), op.num_successors()];
    if plan.lengths != Some(lengths) {
        counts(definition, op)?;
    }
    if !definition.parents.is_empty() {
        verify_parent(definition.parents, op)?;
    }
    // The type of each of the first parts, where it plainly has just one.
    let mut types = [None; 8];
    for (index, part) in definition.parts.iter().enumerate() {
        let mut ty = None;
        match part.role {
            Role::Operand(constraint) | Role::Result(constraint) => {
                ty = plan.layout.fixed_type(op, index);
                if !ty.is_some_and(|ty| constraint.accepts(ty)) {
                    values(&plan.layout, op, index, part, constraint)?;
                }
            }
            Role::Attribute(constraint, _) => match op.property(&part.name) {
                Some(value) if !constraint.accepts(value) => {
                    let (name, summary) = (&part.name, constraint.summary);
                    return Err(op.error(format_args!(
                        "attribute '{name}' failed to satisfy constraint: {summary}"
                    )));
                }
                None if part.arity == Arity::Single => {
                    return Err(op.error(format_args!("requires attribute '{}'", part.name)));
                }
                value => ty = value.and_then(Attribute::ty),
            },
            Role::Region(constraint) => regions(definition, op, index, constraint)?,
            Role::Successor => {}
        }
        if let Some(known) = types.get_mut(index) {
            *known = ty;
        }
    }
    compiled.rules.iter().try_for_each(|rule| rule.verify(definition, op, &types))
}

fn counts(definition: &OpDefinition, op: Op<'_, '_>) -> Outcome {
    let layout = &definition.plan().layout;
    for list in [List::Regions, List::Results, List::Successors, List::Operands] {
        let miscounts = layout.list(list).miscounts(op, list.len(op));
        if let Some(&least) = miscounts.iter().min() {
            report(definition, op, list, least)?;
        }
    }
    Ok(())
}

#[cold]
fn report(definition: &OpDefinition, op: Op<'_, '_>, list: List, miscount: Miscount) -> Outcome {
    let (division, noun, len) = (definition.division(list), list.noun(), list.len(op));
    let name = division.segments.unwrap_or_default();
    Err(op.error(match miscount {
        Miscount::Length => wrong_count(list, division.singles(), division.flexible == 0, len),
        Miscount::Unequal => format!("requires its variadic {noun}s to have the same size"),
        Miscount::NoSizes | Miscount::NotSizes => {
            format!("requires dense i32 array attribute '{name}'")
        }
        Miscount::SizeCount(found) => format!(
            "'{name}' attribute for specifying {noun} segments must have {} elements, but got \
             {found}",
            division.parts.len()
        ),
        Miscount::Negative => format!("'{name}' attribute cannot have negative elements"),
        Miscount::Total(total) => format!(
            "{noun} count ({len}) does not match with the total size ({total}) specified in \
             attribute '{name}'"
        ),
        Miscount::Single(position, size) => format!(
            "requires one {noun} '{}', but '{name}' gives it {size}",
            definition.parts[division.parts[position]].name
        ),
        // MLIR finds this one later, along with the types of the part.
        Miscount::Optional(_) => return Ok(()),
    }))
}

#[cold]
fn wrong_count(list: List, wanted: usize, is_exact: bool, found: usize) -> String {
    let noun = list.noun();
    match (list, wanted, is_exact) {
        (List::Successors, 1, true) => format!("requires 1 successor but found {found}"),
        (List::Successors, _, true) => format!("requires {wanted} successors but found {found}"),
        (List::Successors, _, false) => {
            format!("requires at least {wanted} successors but found {found}")
        }
        (_, 0, true) => format!("requires zero {noun}s"),
        (List::Operands, 1, true) => "requires a single operand".into(),
        (_, 1, true) => format!("requires one {noun}"),
        (_, _, true) => format!("expected {wanted} {noun}s, but found {found}"),
        (_, _, false) => format!("expected {wanted} or more {noun}s, but found {found}"),
    }
}

pub(crate) fn verify_parent<S: Borrow<str>>(parents: &[S], op: Op<'_, '_>) -> Outcome {
    if op.parent_name().is_some_and(|name| parents.iter().any(|it| it.borrow() == name.as_str())) {
        return Ok(());
    }
    let choice = if parents.len() > 1 { "to be one of " } else { "" };
    Err(op.error(format_args!("expects parent op {choice}'{}'", parents.join(", "))))
}

#[inline(never)]
fn values(
    layout: &Layout,
    op: Op<'_, '_>,
    index: usize,
    part: &Part,
    constraint: &TypeConstraint,
) -> Outcome {
    let (list, range) = layout.range(op, index);
    if part.arity == Arity::Optional && range.len() > 1 {
        let (noun, start, found) = (list.noun(), range.start, range.len());
        return Err(op.error(format_args!(
            "{noun} group starting at #{start} requires 0 or 1 element, but found {found}"
        )));
    }
    for position in range {
        let value = if list == List::Operands { op.operand(position) } else { op.result(position) };
        if let Some(ty) = value.map(|value| value.ty()).filter(|&ty| !constraint.accepts(ty)) {
            return Err(wrong_type(op, list, position, part, constraint, ty));
        }
    }
    Ok(())
}

#[cold]
fn wrong_type(
    op: Op<'_, '_>,
    list: List,
    position: usize,
    part: &Part,
    constraint: &TypeConstraint,
    ty: Type<'_>,
) -> Diagnostic {
    let variadic = if part.arity == Arity::Variadic { "variadic of " } else { "" };
    op.error(format_args!(
        "{} #{position} must be {variadic}{}, but got '{ty}'",
        list.noun(),
        constraint.summary()
    ))
}

fn regions(
    definition: &OpDefinition,
    op: Op<'_, '_>,
    part: usize,
    constraint: &RegionConstraint,
) -> Outcome {
    for region in definition.regions(op, part) {
        let fits = if region.is_empty() {
            constraint.may_be_empty
        } else {
            constraint.may_branch || region.has_one_block()
        };
        if !fits {
            let (index, name, summary) =
                (region.index(), &definition.parts[part].name, constraint.summary);
            return Err(op.error(format_args!(
                "region #{index} ('{name}') failed to verify constraint: {summary}"
            )));
        }
    }
    Ok(())
}

pub(super) fn terminators(op: Op<'_, '_>, wanted: &str) -> Outcome {
    let mut found = op
        .regions()
        .filter_map(|region| region.entry()?.last_op())
        .map(|last| last.name().as_str());
    let Some(found) = found.find(|&name| name != wanted) else { return Ok(()) };
    Err(op
        .error(format_args!("expects regions to end with '{wanted}', found '{found}'"))
        .with_note(op.note(format_args!(
            "in custom textual format, the absence of terminator implies '{wanted}'"
        ))))
}
