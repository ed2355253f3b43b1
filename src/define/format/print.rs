//! Printing an operation by its format.

use super::cursor::Literal;
use super::{Element, Format, Group, OPERANDS, Printing, REGIONS, RESULTS, SUCCESSORS, Step};
use crate::define::division::List;
use crate::define::{
    Arity, Blocks, OpDefinition, Part, Regions, Role, Values, has_bare_terminator,
};
use crate::{NamedAttribute, Op, OpPrinter, Printer, RegionStyle};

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
            if step.spaced
                && !matches!(step.element, Element::Attribute { part, .. } if is_absent(part))
            {
                printer.text(" ");
            }
            match step.element {
                Element::Literal(Literal::Newline) => printer.newline(),
                Element::Literal(ref literal) => literal.print(printer),
                Element::Implied(_) => {}
                Element::Operands(part) => printer.operands(values(definition, op, part)),
                Element::Types { part, is_qualified } => {
                    let types = values(definition, op, part).types();
                    let imported = definition.imported.as_ref().filter(|_| !is_qualified);
                    match imported.and_then(|imported| imported.type_name(part)) {
                        Some(_) => types.for_each(|ty| printer.stripped_type(ty)),
                        None => printer.types(types),
                    }
                }
                Element::FunctionalType(inputs, results) => {
                    printer.function_type(
                        values(definition, op, inputs).types(),
                        values(definition, op, results).types(),
                    );
                }
                Element::Attribute { part, is_qualified } => {
                    let Part { role, name, .. } = &definition.parts[part];
                    match (op.property(name), &definition.imported, role) {
                        (Some(value), ..) if is_qualified => printer.attribute(value),
                        (Some(value), Some(it), _) => it.print_attribute(part, value, printer),
                        (Some(value), _, Role::Attribute(it, _)) => (it.print)(value, printer),
                        _ => {}
                    }
                }
                Element::Regions(part) => {
                    printer.list(regions(definition, op, part), |printer, region| {
                        let terminator = definition.implicit_terminator.is_none()
                            || !has_bare_terminator(region);
                        let empty_block = !definition.implies_blocks();
                        let style = RegionStyle { terminator, empty_block, ..RegionStyle::PLAIN };
                        printer.region(region, style);
                    })
                }
                Element::Successors(part) => {
                    printer.list(successors(definition, op, part), OpPrinter::successor)
                }
                Element::Dictionary { keyword } => {
                    self.print_dictionary(keyword, definition, op, printer)
                }
                Element::Properties => {
                    let mut shown = self.properties(definition, op).peekable();
                    if shown.peek().is_some() {
                        printer.text(" <{");
                        Printer::list(printer, shown, Printer::named_attribute);
                        printer.text("}>");
                    }
                }
                Element::Custom(ref custom) => {
                    if let Ok(directive) = custom.find(op.name()) {
                        (directive.print)(printer, Printing { definition, op, custom });
                    }
                }
                Element::Optional { ref anchor, is_inverted, ref then, ref otherwise } => {
                    let is_first = takes_first_branch(definition, op, anchor, is_inverted);
                    let steps = if is_first { &then.steps } else { &otherwise.steps };
                    if !steps.is_empty() {
                        self.print_steps(steps, definition, op, printer);
                    }
                }
                Element::Clauses(ref clauses) => {
                    for Group { steps, parts } in clauses {
                        if takes_first_branch(definition, op, parts, false) {
                            self.print_steps(steps, definition, op, printer);
                        }
                    }
                }
            }
        }
    }

    /// Whether no dictionary shows `entry`, since the format has it elsewhere or it is a default.
    #[inline]
    fn elides(&self, definition: &OpDefinition, entry: &NamedAttribute<'_>) -> bool {
        let mut parts = definition.parts.iter().enumerate();
        self.elided.iter().any(|name| entry.name == name.as_str())
            || parts
                .any(|(at, it)| entry.name == &*it.name && definition.is_default(at, entry.value))
    }

    /// What `prop-dict` writes.
    pub(super) fn properties<'c>(
        &self,
        definition: &OpDefinition,
        op: Op<'_, 'c>,
    ) -> impl Iterator<Item = NamedAttribute<'c>> {
        op.inherent_attributes().iter().copied().filter(|entry| !self.elides(definition, entry))
    }

    #[inline]
    fn is_in_dictionary<'c>(
        &self,
        definition: &OpDefinition,
        op: Op<'_, 'c>,
        entry: &NamedAttribute<'c>,
    ) -> bool {
        !(self.elides(definition, entry)
            || self.has_properties && op.inherent_attributes().contains(entry))
    }

    /// Whether `attr-dict` writes anything.
    #[inline]
    pub(super) fn shows_dictionary(&self, definition: &OpDefinition, op: Op<'_, '_>) -> bool {
        let mut all = op.discardable_attributes().iter().chain(op.inherent_attributes());
        all.any(|entry| self.is_in_dictionary(definition, op, entry))
    }

    #[inline]
    fn print_dictionary<'a, 'c>(
        &self,
        keyword: bool,
        definition: &OpDefinition,
        op: Op<'a, 'c>,
        printer: &mut OpPrinter<'_, 'a, 'c>,
    ) {
        if !self.shows_dictionary(definition, op) {
            return;
        }
        let entries = op.attributes().filter(|entry| self.is_in_dictionary(definition, op, entry));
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

pub(super) fn regions<'a, 'c>(
    definition: &OpDefinition,
    op: Op<'a, 'c>,
    part: usize,
) -> Regions<'a, 'c> {
    match part {
        REGIONS => Regions::within(op, 0..op.num_regions()),
        _ => definition.regions(op, part),
    }
}

fn successors<'a, 'c>(definition: &OpDefinition, op: Op<'a, 'c>, part: usize) -> Blocks<'a, 'c> {
    match part {
        SUCCESSORS => Blocks::within(op, 0..op.num_successors()),
        _ => definition.successors(op, part),
    }
}

#[inline]
fn takes_first_branch(
    definition: &OpDefinition,
    op: Op<'_, '_>,
    anchor: &[usize],
    is_inverted: bool,
) -> bool {
    anchor.iter().any(|&part| is_present(definition, op, part)) != is_inverted
}

/// Whether `part` has something that must be written.
#[inline]
pub(super) fn is_present(definition: &OpDefinition, op: Op<'_, '_>, part: usize) -> bool {
    match (part, definition.parts.get(part).map(|part| part.role)) {
        (_, Some(Role::Attribute(..))) => {
            let value = op.property(&definition.parts[part].name);
            value.is_some_and(|value| !definition.is_default(part, value))
        }
        (_, Some(Role::Region(_))) if definition.parts[part].arity != Arity::Single => {
            !regions(definition, op, part).is_empty()
        }
        (REGIONS, _) | (_, Some(Role::Region(_))) => {
            regions(definition, op, part).any(|region| !region.is_empty())
        }
        (SUCCESSORS, _) | (_, Some(Role::Successor)) => {
            !successors(definition, op, part).is_empty()
        }
        _ => !values(definition, op, part).is_empty(),
    }
}
