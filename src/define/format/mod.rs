//! Assembly formats, in MLIR's language.
//!
//! `read` turns the text into [`Step`]s, with names looked up and spaces decided. `parse` and
//! `print` each walk the steps, and `fit` says whether the one would read what the other writes.

pub(crate) mod cursor;
mod directive;
pub(crate) mod fit;
mod parse;
mod print;
mod read;

pub use directive::{Directive, Parsing, Printing};

use self::cursor::Literal;
use self::directive::Custom;
use super::division::List;
use super::inference::Inferences;
use super::layout::Layout;
use super::rules::Rule;
use super::{Arity, OpDefinition, Role};
use crate::Traits;

// These stand where the index of a part would: for a string or a dictionary as the argument of a
// directive, for what `prop-dict` writes, and for all members of a list.
const PROPERTIES: usize = 249;
const TEXT: usize = 250;
const DICTIONARY: usize = 251;
const REGIONS: usize = 252;
const SUCCESSORS: usize = 253;
const OPERANDS: usize = 254;
const RESULTS: usize = 255;

#[derive(Debug)]
pub(super) struct Format {
    steps: Vec<Step>,
    /// The attributes that `attr-dict` leaves out, because the format has them elsewhere.
    elided: Vec<String>,
    /// The types that the format leaves out.
    inferences: Inferences,
    /// Whether `prop-dict` has the inherent attributes, and `attr-dict` only the others.
    has_properties: bool,
    has_all_operands: bool,
    has_all_operand_types: bool,
    has_all_result_types: bool,
    /// Whether it [fits](fit) every operation.
    shows_all: bool,
}

#[derive(Debug)]
struct Step {
    /// Whether a space is printed in front.
    spaced: bool,
    element: Element,
}

/// A `usize` is the index of a part.
#[derive(Debug)]
enum Element {
    Literal(Literal),
    Operands(usize),
    /// Unless it `is_qualified`, the name of an imported dialect's type is left out.
    Types {
        part: usize,
        is_qualified: bool,
    },
    FunctionalType(usize, usize),
    Attribute {
        part: usize,
        is_qualified: bool,
    },
    /// A flag that is set if its group is there.
    Implied(usize),
    Regions(usize),
    Successors(usize),
    Dictionary {
        keyword: bool,
    },
    Properties,
    Custom(Box<Custom>),
    /// `then` if a part in `anchor` has members, and `otherwise` if none has; or the reverse.
    Optional {
        anchor: Vec<usize>,
        is_inverted: bool,
        then: Group,
        otherwise: Group,
    },
    /// Each starts with a literal, and they may come in any order.
    Clauses(Vec<Group>),
}

/// Steps that may be left out.
#[derive(Debug, Default)]
struct Group {
    steps: Vec<Step>,
    /// The parts whose members or types they write.
    parts: Vec<usize>,
}

impl Group {
    fn new(steps: Vec<Step>) -> Self {
        let mut parts = Vec::new();
        steps.iter().for_each(|step| step.element.add_parts(&mut parts));
        Group { steps, parts }
    }

    /// The element by which the parser knows it.
    fn first(&self) -> Option<&Element> {
        self.steps.iter().map(|step| &step.element).find(|element| !element.is_whitespace())
    }
}

impl Element {
    #[inline]
    fn is_whitespace(&self) -> bool {
        matches!(self, Element::Literal(literal) if literal.is_whitespace())
    }

    fn groups(&self) -> Vec<&Group> {
        match self {
            Element::Optional { then, otherwise, .. } => vec![then, otherwise],
            Element::Clauses(clauses) => clauses.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Adds the parts whose members or types it writes.
    fn add_parts(&self, parts: &mut Vec<usize>) {
        match *self {
            Element::Operands(part)
            | Element::Types { part, .. }
            | Element::Attribute { part, .. }
            | Element::Implied(part)
            | Element::Regions(part)
            | Element::Successors(part) => parts.push(part),
            Element::FunctionalType(inputs, results) => parts.extend([inputs, results]),
            Element::Custom(ref custom) => parts.extend(custom.own_parts()),
            _ => parts.extend(self.groups().into_iter().flat_map(|group| &group.parts)),
        }
    }
}

/// What a format has named so far.
#[derive(Default)]
struct Mentions {
    values: Vec<usize>,
    types: Vec<usize>,
    has_dictionary: bool,
    has_properties: bool,
}

impl Format {
    pub(super) fn new(
        text: &str,
        definition: &OpDefinition,
        layout: &Layout,
        rules: &[Rule],
    ) -> Result<Self, String> {
        let (steps, mentions) = read::read(text, definition)?;
        let parts = definition.parts();
        let (operands, results) = (layout.list(List::Operands), layout.list(List::Results));
        let has_all_operands = mentions.values.contains(&OPERANDS);
        let [has_all_operand_types, has_all_result_types] =
            [OPERANDS, RESULTS].map(|all| mentions.types.contains(&all));
        if !mentions.has_dictionary {
            return Err("its format has no `attr-dict`".into());
        }
        for (index, part) in parts.iter().enumerate() {
            let is_mentioned = mentions.values.contains(&index);
            match part.role {
                Role::Operand(_) if has_all_operands && is_mentioned => {
                    return Err(format!("its format has both `operands` and `${}`", part.name));
                }
                Role::Operand(_) if has_all_operands => {}
                Role::Region(_) if mentions.values.contains(&REGIONS) => {}
                Role::Successor if mentions.values.contains(&SUCCESSORS) => {}
                Role::Operand(_) | Role::Region(_) | Role::Successor if !is_mentioned => {
                    return Err(format!("its format lacks `${}`", part.name));
                }
                _ => {}
            }
        }
        let known = mentions
            .types
            .iter()
            .filter(|&&part| part < TEXT)
            .fold(0, |known, part| known | 1 << part);
        let lists = [(operands, has_all_operand_types), (results, has_all_result_types)];
        if lists.iter().any(|(list, is_whole)| *is_whole && known & list.set() != 0) {
            return Err(
                "its format gives a type twice, once through `operands` or `results`".into()
            );
        }
        let wanted = lists
            .iter()
            .filter(|(_, is_whole)| !is_whole)
            .fold(0, |wanted, (list, _)| wanted | list.set());
        let known = known | (operands.set() | results.set()) & !wanted;
        let inferences =
            Inferences::new(definition, rules, known, wanted, true).map_err(|part| {
                format!(
                    "the type of '{0}' is unknown; add `type(${0})` to its format, or a type rule",
                    parts[part].name
                )
            })?;
        let attributes = mentions.values.iter().filter_map(|&part| parts.get(part));
        let attributes = attributes
            .filter(|part| matches!(part.role, Role::Attribute(..)))
            .map(|part| &*part.name);
        // Where a list is written whole, only the attribute tells its parts apart.
        let segments = [(operands, has_all_operands), (results, has_all_result_types)];
        let segments =
            segments.into_iter().filter_map(|(list, is_whole)| list.segments.filter(|_| !is_whole));
        let elided =
            attributes.chain(segments.map(|name| name as &str)).map(str::to_owned).collect();
        let format = Format {
            steps,
            elided,
            inferences,
            has_properties: mentions.has_properties,
            has_all_operands,
            has_all_operand_types,
            has_all_result_types,
            shows_all: false,
        };
        Ok(Format { shows_all: format.can_show_all(definition), ..format })
    }

    /// What it needs that the imported operation `name` has no hook for, in a few words.
    #[cfg(all(feature = "tablegen", feature = "cli"))]
    pub(super) fn missing_hook(
        &self,
        name: crate::OperationName<'_>,
        infers: bool,
    ) -> Option<String> {
        let mut pending: Vec<_> = self.steps.iter().rev().collect();
        while let Some(Step { element, .. }) = pending.pop() {
            match element {
                Element::Custom(custom) if custom.hook(name).is_err() => {
                    return Some(format!("custom<{}>({})", custom.name, custom.signature));
                }
                _ => pending.extend(element.groups().into_iter().flat_map(|group| &group.steps)),
            }
        }
        (self.inferences.needs_hook() && !infers).then(|| "types inferred in C++".to_owned())
    }
}

impl OpDefinition {
    /// Whether its format reads `{}` as a region of one block, as MLIR's does, and not of none.
    fn implies_blocks(&self) -> bool {
        self.implicit_terminator.is_some() || self.traits.contains(Traits::SINGLE_BLOCK)
    }
}

#[inline]
fn arity(definition: &OpDefinition, part: usize) -> Arity {
    definition.parts.get(part).map_or(Arity::Variadic, |part| part.arity)
}
