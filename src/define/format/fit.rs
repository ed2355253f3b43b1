//! Whether a format can show all of one operation.
//!
//! A format relies on rules that the operation's verifier checks: that a type which it leaves out
//! follows from the others, say. An imported operation lacks the rules that are written in C++, so
//! one that breaks them is printed in the generic form, and not as something else.

use super::cursor::Literal;
use super::print::{is_present, takes_first_branch, values};
use super::{Element, Format, Group, Printing, Step};
use crate::define::OpDefinition;
use crate::{Attribute, AttributeKind, Op, Type, TypeKind};

impl Format {
    pub(in crate::define) fn can_show(&self, definition: &OpDefinition, op: Op<'_, '_>) -> bool {
        Trial { definition, op, awaits_type: false }.show(&self.steps, false)
            && self.inferences.agree_with(definition, op)
    }
}

/// Goes through the steps as the printer would.
struct Trial<'d, 'a, 'c> {
    definition: &'d OpDefinition,
    op: Op<'a, 'c>,
    /// Whether the text may end in an attribute that would take `: type` for its own.
    awaits_type: bool,
}

impl Trial<'_, '_, '_> {
    fn show(&mut self, steps: &[Step], is_in_group: bool) -> bool {
        steps.iter().all(|step| self.element(&step.element, is_in_group))
    }

    fn element(&mut self, element: &Element, is_in_group: bool) -> bool {
        let Trial { definition, op, .. } = *self;
        let is_empty =
            |group: &Group| !group.parts.iter().any(|&it| is_present(definition, op, it));
        match element {
            Element::Literal(Literal::Punctuation(":")) => !self.awaits_type,
            Element::Literal(literal) => {
                self.awaits_type &= literal.is_whitespace();
                true
            }
            &(Element::Operands(part) | Element::Regions(part) | Element::Successors(part)) => {
                self.awaits_type = self.awaits_type && !is_present(definition, op, part);
                true
            }
            &Element::Attribute { part, is_qualified } => {
                let value = op.property(&definition.parts[part].name);
                value.map_or(!is_in_group, |value| self.attribute(part, is_qualified, value))
            }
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
                match takes_first_branch(definition, op, anchor, *is_inverted) {
                    true => is_empty(otherwise) && self.show(&then.steps, true),
                    false => {
                        is_empty(then) && self.can_miss(then) && self.show(&otherwise.steps, true)
                    }
                }
            }
            Element::Clauses(clauses) => {
                clauses.iter().all(|clause| is_empty(clause) || self.show(&clause.steps, true))
            }
            _ => true,
        }
    }

    fn attribute(&mut self, part: usize, is_qualified: bool, value: Attribute<'_>) -> bool {
        let Some(imported) = &self.definition.imported else { return true };
        self.awaits_type = match value.kind() {
            AttributeKind::Opaque { .. } => true,
            AttributeKind::Dialect { ty: None, .. } | AttributeKind::String { ty: None, .. } => {
                is_qualified || imported.is_written_whole(part)
            }
            _ => false,
        };
        imported.can_print(part, value)
    }

    /// Whether the parser can tell that `group` is not there, which it learns from the first step.
    fn can_miss(&self, group: &Group) -> bool {
        match group.steps.iter().map(|step| &step.element).find(|it| !it.is_whitespace()) {
            Some(Element::Custom(custom)) => custom.hook(self.op.name()).is_ok(),
            _ => true,
        }
    }
}

/// Whether `ty` reads back from where a format leaves out the name `wanted`.
pub(crate) fn can_strip(ty: Type<'_>, wanted: &str) -> bool {
    match ty.kind() {
        TypeKind::Dialect { name, .. } => name.as_str() == wanted,
        // It is printed in full.
        kind => matches!(kind, TypeKind::Opaque(_)),
    }
}
