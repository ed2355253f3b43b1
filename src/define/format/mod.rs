//! Assembly formats, in MLIR's language.
//!
//! `read` turns the text into [`Step`]s, with names looked up and spaces decided. `parse` and
//! `print` each walk the steps.

mod directive;
mod parse;
mod print;
mod read;

pub use directive::{Directive, Parsing, Printing};

use super::division::List;
use super::layout::Layout;
use super::rules::{Inferences, Rule};
use super::{Arity, OpDefinition, Role};

/// Stand for all operands and all results, where the index of a part would.
const OPERANDS: usize = 254;
const RESULTS: usize = 255;

#[derive(Debug)]
pub(super) struct Format {
    steps: Vec<Step>,
    /// The attributes that `attr-dict` leaves out, because the format has them elsewhere.
    elided: Vec<String>,
    /// The types that the format leaves out.
    inferences: Inferences,
    has_all_operands: bool,
    has_all_operand_types: bool,
    has_all_result_types: bool,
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
    Keyword(Box<str>),
    Punctuation(&'static str),
    /// Nothing but the step's space, if it has one.
    Blank,
    Newline,
    Operands(usize),
    Types(usize),
    FunctionalType(usize, usize),
    Attribute(usize),
    /// A flag that is set if the group that it anchors is there.
    Implied(usize),
    Regions(usize),
    Successors(usize),
    Dictionary {
        keyword: bool,
    },
    Custom(&'static Directive, Vec<usize>),
    /// `then` if `anchor` has members, and `otherwise` if not.
    Optional {
        anchor: usize,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
}

/// What a format has named so far.
#[derive(Default)]
struct Mentions {
    values: Vec<usize>,
    types: Vec<usize>,
    has_dictionary: bool,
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
        if has_all_operands && (operands.segments.is_some() || !has_all_operand_types) {
            return Err(
                "`operands` needs `type(operands)`, and at most one part that is not single".into(),
            );
        }
        if has_all_result_types && results.segments.is_some() {
            return Err(
                "`type(results)` cannot tell several variadic results apart; name each".into()
            );
        }
        for (index, part) in parts.iter().enumerate() {
            let is_mentioned = mentions.values.contains(&index);
            match part.role {
                Role::Operand(_) if has_all_operands && is_mentioned => {
                    return Err(format!("its format has both `operands` and `${}`", part.name));
                }
                Role::Operand(_) if has_all_operands => {}
                Role::Operand(_) | Role::Region(_) | Role::Successor if !is_mentioned => {
                    return Err(format!("its format lacks `${}`", part.name));
                }
                _ => {}
            }
        }
        let known = mentions
            .types
            .iter()
            .filter(|&&part| part < OPERANDS)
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
        let inferences = Inferences::new(definition, rules, known, wanted).map_err(|part| {
            format!(
                "the type of '{0}' is unknown; add `type(${0})` to its format, or a type rule",
                parts[part].name
            )
        })?;
        let attributes = mentions.values.iter().filter_map(|&part| parts.get(part));
        let attributes = attributes
            .filter(|part| matches!(part.role, Role::Attribute(..)))
            .map(|part| &*part.name);
        let elided = attributes
            .chain(layout.segment_attributes().map(|name| name as &str))
            .map(str::to_owned)
            .collect();
        Ok(Format {
            steps,
            elided,
            inferences,
            has_all_operands,
            has_all_operand_types,
            has_all_result_types,
        })
    }
}

#[inline]
fn arity(definition: &OpDefinition, part: usize) -> Arity {
    definition.parts.get(part).map_or(Arity::Variadic, |part| part.arity)
}
