//! Whether a format can show all of one operation.
//!
//! A format relies on rules that the operation's verifier checks: that a type which it leaves out
//! follows from the others, say. An imported operation lacks the rules that are written in C++, so
//! one that breaks them is printed in the generic form, and not as something else.

use super::print::{is_present, takes_first_branch, values};
use super::{Element, Format, Group, Printing, Step};
use crate::define::OpDefinition;
use crate::{Op, Type, TypeKind};

impl Format {
    pub(in crate::define) fn can_show(&self, definition: &OpDefinition, op: Op<'_, '_>) -> bool {
        show(&self.steps, false, definition, op) && self.inferences.agree_with(definition, op)
    }
}

fn show(steps: &[Step], is_in_group: bool, definition: &OpDefinition, op: Op<'_, '_>) -> bool {
    let is_empty = |group: &Group| !group.parts.iter().any(|&it| is_present(definition, op, it));
    steps.iter().all(|step| match &step.element {
        &Element::Attribute { part, .. } => match op.property(&definition.parts[part].name) {
            Some(value) => definition.imported.as_ref().is_none_or(|it| it.can_print(part, value)),
            None => !is_in_group,
        },
        &Element::Types { part, is_qualified: false } => {
            let name = definition.imported.as_ref().and_then(|it| it.type_name(part));
            name.is_none_or(|name| {
                values(definition, op, part).types().all(|ty| can_strip(ty, name))
            })
        }
        Element::Custom(custom) => {
            let hook = custom.hook(op.name()).ok();
            hook.is_some_and(|hook| (hook.can_print)(Printing { definition, op, custom }))
        }
        Element::Optional { anchor, is_inverted, then, otherwise } => {
            let (shown, hidden) = match takes_first_branch(definition, op, anchor, *is_inverted) {
                true => (then, otherwise),
                false => (otherwise, then),
            };
            is_empty(hidden) && show(&shown.steps, true, definition, op)
        }
        Element::Clauses(clauses) => clauses
            .iter()
            .all(|clause| is_empty(clause) || show(&clause.steps, true, definition, op)),
        _ => true,
    })
}

/// Whether `ty` reads back from where a format leaves out the name `wanted`.
pub(crate) fn can_strip(ty: Type<'_>, wanted: &str) -> bool {
    match ty.kind() {
        TypeKind::Dialect { name, .. } => name.as_str() == wanted,
        // It is printed in full.
        kind => matches!(kind, TypeKind::Opaque(_)),
    }
}
