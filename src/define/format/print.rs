//! Printing an operation by its format.

use super::{Element, Format, OPERANDS, Printing, RESULTS, Step};
use crate::define::division::List;
use crate::define::{OpDefinition, Role, Values, has_bare_terminator};
use crate::{Op, OpPrinter, RegionStyle};

impl Format {
    #[inline]
    pub(in crate::define) fn print<'a, 'c>(
        &self,
        definition: &OpDefinition,
        op: Op<'a, 'c>,
        printer: &mut OpPrinter<'_, 'a, 'c>,
    ) {
        self.print_steps(&self.steps, definition, op, printer);
    }

    fn print_steps<'a, 'c>(
        &self,
        steps: &[Step],
        definition: &OpDefinition,
        op: Op<'a, 'c>,
        printer: &mut OpPrinter<'_, 'a, 'c>,
    ) {
        for step in steps {
            // An attribute that is not there leaves no space behind.
            let is_absent = |part: usize| op.property(&definition.parts[part].name).is_none();
            if step.spaced && !matches!(step.element, Element::Attribute(part) if is_absent(part)) {
                printer.text(" ");
            }
            match step.element {
                Element::Keyword(ref text) => printer.text(text),
                Element::Punctuation(text) => printer.text(text),
                Element::Blank | Element::Implied(_) => {}
                Element::Newline => printer.newline(),
                Element::Operands(part) => printer.operands(values(definition, op, part)),
                Element::Types(part) => printer.types(values(definition, op, part).types()),
                Element::FunctionalType(inputs, results) => {
                    printer.function_type(
                        values(definition, op, inputs).types(),
                        values(definition, op, results).types(),
                    );
                }
                Element::Attribute(part) => {
                    let part = &definition.parts[part];
                    if let (Role::Attribute(constraint, _), Some(value)) =
                        (part.role, op.property(&part.name))
                    {
                        (constraint.print)(value, printer);
                    }
                }
                Element::Regions(part) => {
                    printer.list(definition.regions(op, part), |printer, region| {
                        let terminator = definition.implicit_terminator.is_none()
                            || !has_bare_terminator(region);
                        printer.region(region, RegionStyle { terminator, ..RegionStyle::PLAIN });
                    })
                }
                Element::Successors(part) => {
                    printer.list(definition.successors(op, part), OpPrinter::successor)
                }
                Element::Dictionary { keyword } => {
                    self.print_dictionary(keyword, definition, op, printer)
                }
                Element::Custom(directive, ref arguments) => {
                    (directive.print)(printer, Printing { definition, op, arguments });
                }
                Element::Optional { anchor, ref then, ref otherwise } => {
                    let steps = if is_present(definition, op, anchor) { then } else { otherwise };
                    if !steps.is_empty() {
                        self.print_steps(steps, definition, op, printer);
                    }
                }
            }
        }
    }

    #[inline]
    fn print_dictionary<'a, 'c>(
        &self,
        keyword: bool,
        definition: &OpDefinition,
        op: Op<'a, 'c>,
        printer: &mut OpPrinter<'_, 'a, 'c>,
    ) {
        let is_elided = |entry: &crate::NamedAttribute<'c>| {
            self.elided.iter().any(|name| entry.name == name.as_str())
                || definition
                    .parts
                    .iter()
                    .any(|part| entry.name == &*part.name && part.is_default(entry.value))
        };
        if op.attribute_dictionary().is_none() && op.inherent_attributes().iter().all(is_elided) {
            return;
        }
        let entries = op.attributes().filter(|entry| !is_elided(entry));
        match keyword {
            true => printer.attribute_dictionary_with_keyword(entries, &[]),
            false => printer.attribute_dictionary(entries, &[]),
        }
    }
}

#[inline]
pub(super) fn values<'a, 'c>(
    definition: &OpDefinition,
    op: Op<'a, 'c>,
    part: usize,
) -> Values<'a, 'c> {
    match part {
        OPERANDS => Values::of(op, List::Operands, 0..op.num_operands()),
        RESULTS => Values::of(op, List::Results, 0..op.num_results()),
        _ => definition.plan().layout.values(op, part),
    }
}

#[inline]
fn is_present(definition: &OpDefinition, op: Op<'_, '_>, anchor: usize) -> bool {
    match definition.parts.get(anchor).map(|part| (part, part.role)) {
        Some((part, Role::Attribute(..))) => {
            op.property(&part.name).is_some_and(|value| !part.is_default(value))
        }
        Some((_, Role::Region(_))) => {
            definition.regions(op, anchor).any(|region| !region.is_empty())
        }
        Some((_, Role::Successor)) => !definition.successors(op, anchor).is_empty(),
        _ => !values(definition, op, anchor).is_empty(),
    }
}
