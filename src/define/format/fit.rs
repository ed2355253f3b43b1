//! Whether a format can show all of one operation. If not, that is printed in the generic form.
//!
//! A format may lose a part with its group, or be ambiguous: after an empty list of operands, the
//! parser takes any `%name` for one. So a [`Trial`] goes through the steps as the printer would,
//! and keeps the tokens that the parser would take if they came next. None of those may come next.
//!
//! Most formats pass whichever parts are missing. That is found out once, and their operations
//! need no trial. An imported operation always does, since it may break a rule that is written in
//! C++: that a type which the format leaves out follows from the others, say.

use smallvec::SmallVec;

use super::print::{is_present, regions, values};
use super::{DICTIONARY, Element, Format, Group, PROPERTIES, Printing, Step, arity};
use crate::define::attr::{self, Kind};
use crate::define::{Arity, OpDefinition, Role};
use crate::{Attribute, AttributeKind, Op, Traits, Type, TypeKind};

/// Tokens, by their text or by one of the names below.
pub(crate) type Tokens = &'static [&'static str];

pub(crate) const NUMBER: &str = "a number";
const TYPE: &str = "a type";
const OTHER: &str = "another attribute";
pub(crate) const ANY_TYPE: Tokens = &[TYPE, "("];
pub(crate) const ANY_ATTRIBUTE: Tokens = &[NUMBER, TYPE, OTHER, "(", "\"", "@", "[", "{", "loc"];

/// With more parts that may be missing, trying each operation is cheaper than trying every mix.
const MAX_MIXED: usize = 8;

impl Format {
    #[inline]
    pub(in crate::define) fn can_show(&self, definition: &OpDefinition, op: Op<'_, '_>) -> bool {
        self.shows_all
            || Trial::new(self, definition, Subject::One(op)).passes()
                && (definition.imported.is_none() || self.inferences.agree_with(definition, op))
    }

    /// Whether it can show every valid operation.
    pub(super) fn can_show_all(&self, definition: &OpDefinition) -> bool {
        if definition.imported.is_some() {
            return false;
        }
        let mut parts = vec![DICTIONARY, PROPERTIES];
        self.steps.iter().for_each(|step| step.element.add_parts(&mut parts));
        parts.retain(|&part| {
            arity(definition, part) != Arity::Single || is_region(definition, part)
        });
        parts.sort_unstable();
        parts.dedup();
        parts.len() <= MAX_MIXED
            && (0..1 << parts.len()).all(|mix| {
                let chosen = (0..parts.len()).filter(|index| mix >> index & 1 == 1);
                let missing: SmallVec<[_; MAX_MIXED]> = chosen.map(|index| parts[index]).collect();
                Trial::new(self, definition, Subject::Any { missing: &missing }).passes()
            })
    }
}

#[derive(Clone, Copy)]
enum Subject<'a, 'c> {
    One(Op<'a, 'c>),
    /// Any operation without these parts, whatever its attributes are and whatever follows it.
    Any {
        missing: &'a [usize],
    },
}

struct Trial<'f, 'a, 'c> {
    format: &'f Format,
    definition: &'f OpDefinition,
    subject: Subject<'a, 'c>,
    /// What the parser would take next, for something that has not been written.
    awaited: SmallVec<[&'f str; 16]>,
    /// Whether it may try the next operation. That trial may not, or each would try all after it.
    looks_ahead: bool,
}

impl<'f, 'a, 'c> Trial<'f, 'a, 'c> {
    fn new(format: &'f Format, definition: &'f OpDefinition, subject: Subject<'a, 'c>) -> Self {
        Trial { format, definition, subject, awaited: SmallVec::new(), looks_ahead: true }
    }

    fn passes(mut self) -> bool {
        self.show(&self.format.steps, false) && self.end()
    }

    fn show(&mut self, steps: &'f [Step], is_in_group: bool) -> bool {
        steps.iter().all(|step| self.element(&step.element, is_in_group))
    }

    fn element(&mut self, element: &'f Element, is_in_group: bool) -> bool {
        let definition = self.definition;
        match *element {
            Element::Literal(ref literal) => literal.text().is_none_or(|text| self.write(&[text])),
            Element::Implied(_) => true,
            Element::Operands(part) => self.list(part, self.has(part), &["%"]),
            Element::Successors(part) => self.list(part, self.has(part), &["^"]),
            Element::Regions(part) => {
                !self.gains_blocks(part) && self.list(part, self.writes_regions(part), &["{"])
            }
            Element::Types { part, is_qualified } => self.types(part, is_qualified),
            Element::FunctionalType(..) => self.write(&["("]),
            Element::Attribute { part, is_qualified } => {
                self.attribute(part, is_qualified, is_in_group)
            }
            Element::Dictionary { keyword } => {
                self.maybe(self.has(DICTIONARY), if keyword { &["attributes"] } else { &["{"] })
            }
            Element::Properties => self.maybe(self.has(PROPERTIES), &["<"]),
            Element::Custom(ref custom) => {
                // What it writes is its own affair, and may be nothing.
                self.awaited.retain(|&mut token| token == ":");
                match self.subject {
                    Subject::One(op) if custom.directive.is_none() => custom
                        .hook(op.name())
                        .is_ok_and(|hook| (hook.can_print)(Printing { definition, op, custom })),
                    _ => true,
                }
            }
            Element::Optional { ref anchor, is_inverted, ref then, ref otherwise } => {
                match self.has_any(anchor) != is_inverted {
                    true => {
                        !self.has_any(&otherwise.parts)
                            && self.has_start(then)
                            && self.show(&then.steps, true)
                    }
                    false => {
                        !self.has_any(&then.parts)
                            && self.await_start(then)
                            && self.show(&otherwise.steps, true)
                    }
                }
            }
            Element::Clauses(ref clauses) => {
                // The parser looks for each clause again after the last.
                clauses.iter().all(|it| !self.has_any(&it.parts) || self.show(&it.steps, true))
                    && clauses.iter().all(|clause| self.await_start(clause))
            }
        }
    }

    /// Whether the text may go on with any of `tokens`.
    fn write(&mut self, tokens: &[&str]) -> bool {
        let is_clear = !self.awaited.iter().any(|token| tokens.contains(token));
        self.awaited.clear();
        is_clear
    }

    /// For something that starts with one of `tokens`, and that the parser can do without.
    fn maybe(&mut self, is_written: bool, tokens: Tokens) -> bool {
        if is_written {
            return self.write(tokens);
        }
        self.awaited.extend_from_slice(tokens);
        true
    }

    fn list(&mut self, part: usize, is_written: bool, tokens: Tokens) -> bool {
        let is_clear = self.maybe(is_written, tokens);
        if is_written && arity(self.definition, part) == Arity::Variadic {
            self.awaited.push(",");
        }
        is_clear
    }

    fn types(&mut self, part: usize, is_qualified: bool) -> bool {
        let imported = self.definition.imported.as_ref().filter(|_| !is_qualified);
        match (imported.and_then(|it| it.type_name(part)), self.subject) {
            (Some(name), Subject::One(op)) => {
                values(self.definition, op, part).types().all(|ty| can_strip(ty, name))
                    && self.list(part, self.has(part), &[])
            }
            (None, Subject::One(op)) => match values(self.definition, op, part).types().next() {
                Some(first) => self.list(part, true, start_of_type(first)),
                None => self.list(part, false, ANY_TYPE),
            },
            _ => self.list(part, self.has(part), ANY_TYPE),
        }
    }

    fn attribute(&mut self, part: usize, is_qualified: bool, is_in_group: bool) -> bool {
        let starts = self.starts(part, is_qualified);
        let (is_whole, name) = (starts == ANY_ATTRIBUTE, &self.definition.parts[part].name);
        let value = if let Subject::One(op) = self.subject { op.property(name) } else { None };
        let (tokens, takes_type) = match value {
            None if self.has(part) => (starts, is_whole),
            // In a group, the parser insists on it.
            None => return !is_in_group && self.maybe(false, starts),
            Some(value) => {
                let imported = self.definition.imported.as_ref();
                if imported.is_some_and(|it| !it.can_print(part, value)) {
                    return false;
                }
                let takes_type = match value.kind() {
                    AttributeKind::Opaque { .. } => true,
                    AttributeKind::Dialect { ty: None, .. }
                    | AttributeKind::String { ty: None, .. } => is_whole,
                    _ => false,
                };
                (if is_whole { start_of(value) } else { starts }, takes_type)
            }
        };
        let is_clear = self.write(tokens);
        self.awaited.extend(takes_type.then_some(":"));
        is_clear
    }

    /// The tokens by which the parser knows the attribute `part`. Keywords are not among them.
    fn starts(&self, part: usize, is_qualified: bool) -> Tokens {
        match (&self.definition.imported, self.definition.parts[part].role) {
            _ if is_qualified => ANY_ATTRIBUTE,
            (Some(imported), _) => imported.starts(part),
            (None, Role::Attribute(constraint, _)) if constraint.cases.is_empty() => {
                starts_of_class(constraint.class)
            }
            _ => &[],
        }
    }

    /// Whether the parser can tell that `group` is there, which it learns from the first step.
    fn has_start(&self, group: &Group) -> bool {
        match group.first() {
            Some(&Element::Regions(part)) => self.writes_regions(part),
            Some(
                &(Element::Operands(part)
                | Element::Successors(part)
                | Element::Types { part, .. }),
            ) => self.has(part),
            _ => true,
        }
    }

    /// Whether it can tell that `group` is not there.
    fn await_start(&mut self, group: &'f Group) -> bool {
        match (group.first(), self.subject) {
            (Some(Element::Literal(literal)), _) => self.awaited.extend(literal.text()),
            (Some(Element::Regions(_)), _) => self.awaited.push("{"),
            (Some(&Element::Attribute { part, is_qualified }), _) => {
                self.awaited.extend_from_slice(self.starts(part, is_qualified))
            }
            (Some(Element::Custom(custom)), Subject::One(op)) => {
                return custom.find(op.name()).is_ok();
            }
            (Some(Element::Custom(_)) | None, _) => {}
            (Some(element), _) => return self.element(element, false),
        }
        true
    }

    /// Whether the parser leaves alone what follows the operation: its location, if that is
    /// printed, and the next operation or block.
    fn end(&mut self) -> bool {
        let tries_next = self.looks_ahead && self.awaited.contains(&"\"");
        self.write(match self.subject {
            Subject::One(op) => match op.next() {
                Some(next) if next.num_results() > 0 => &["loc", "%"],
                Some(next) if tries_next && keeps_custom_form(next) => &["loc"],
                Some(_) => &["loc", "\""],
                None if op.block().is_some_and(|block| block.next().is_some()) => &["loc", "^"],
                None => &["loc"],
            },
            _ if self.definition.traits.contains(Traits::TERMINATOR) => &["loc", "^"],
            _ => &["loc", "%", "\"", "^"],
        })
    }

    /// Whether `part` has something that must be written.
    fn has(&self, part: usize) -> bool {
        let Trial { format, definition, .. } = *self;
        match (self.subject, part) {
            (Subject::Any { missing }, _) => !missing.contains(&part),
            (Subject::One(op), DICTIONARY) => format.shows_dictionary(definition, op),
            (Subject::One(op), PROPERTIES) => format.properties(definition, op).next().is_some(),
            (Subject::One(op), _) => is_present(definition, op, part),
        }
    }

    /// An empty region is written too.
    fn writes_regions(&self, part: usize) -> bool {
        match self.subject {
            Subject::One(op) => !regions(self.definition, op, part).is_empty(),
            Subject::Any { .. } => self.has(part) || arity(self.definition, part) == Arity::Single,
        }
    }

    /// Whether a region without blocks may be read back with one.
    fn gains_blocks(&self, part: usize) -> bool {
        self.definition.implies_blocks()
            && match self.subject {
                Subject::One(op) => regions(self.definition, op, part).any(|it| it.is_empty()),
                Subject::Any { .. } => true,
            }
    }

    fn has_any(&self, parts: &[usize]) -> bool {
        parts.iter().any(|&part| self.has(part))
    }
}

/// Whether `op` is sure to print in its custom form, whose name has no quotes.
fn keeps_custom_form(op: Op<'_, '_>) -> bool {
    let Some(hooks) = op.hooks().ok().flatten().filter(|hooks| hooks.has_custom_form()) else {
        return false;
    };
    let definition = op.name().interface::<OpDefinition>().ok().flatten();
    match definition.and_then(|it| Some((it, it.plan().format()?))) {
        Some((definition, format)) if !format.shows_all => {
            Trial { looks_ahead: false, ..Trial::new(format, definition, Subject::One(op)) }
                .passes()
        }
        _ => hooks.can_print(op),
    }
}

fn is_region(definition: &OpDefinition, part: usize) -> bool {
    matches!(definition.parts[part].role, Role::Region(_))
}

/// What a format's text for one of the [kinds](attr) of attribute starts with.
fn starts_of_class(class: &str) -> Tokens {
    match class {
        attr::Any::CLASS
        | attr::Typed::CLASS
        | attr::Unit::CLASS
        | attr::Bool::CLASS
        | attr::TypeAttr::CLASS
        | attr::Array::CLASS => ANY_ATTRIBUTE,
        attr::I32::CLASS | attr::I64::CLASS => &[NUMBER],
        attr::Str::CLASS => &["\""],
        attr::SymbolName::CLASS | attr::FlatSymbolRef::CLASS | attr::SymbolRef::CLASS => &["@"],
        attr::DenseI32Array::CLASS | attr::DenseI64Array::CLASS => &["["],
        _ => &[],
    }
}

/// What `attribute` starts with when it is written in full.
fn start_of(attribute: Attribute<'_>) -> Tokens {
    match attribute.kind() {
        AttributeKind::Integer { .. } | AttributeKind::Float { .. } => &[NUMBER],
        AttributeKind::Type(ty) => start_of_type(ty),
        AttributeKind::String { .. } => &["\""],
        AttributeKind::SymbolRef { .. } => &["@"],
        AttributeKind::Array(_) => &["["],
        AttributeKind::Dictionary(_) => &["{"],
        _ => &[OTHER],
    }
}

fn start_of_type(ty: Type<'_>) -> Tokens {
    if ty.as_function().is_some() { &["("] } else { &[TYPE] }
}

/// Whether `ty` reads back from where a format leaves out the name `wanted`.
pub(crate) fn can_strip(ty: Type<'_>, wanted: &str) -> bool {
    match ty.kind() {
        TypeKind::Dialect { name, .. } => name.as_str() == wanted,
        // It is printed in full.
        kind => matches!(kind, TypeKind::Opaque(_)),
    }
}
