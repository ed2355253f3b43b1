//! What is worked out from a definition, once, when the operation is first used.

use std::borrow::Cow;

use super::division::List;
use super::format::Format;
use super::inference::Inferences;
use super::layout::Layout;
use super::rules::Rule;
use super::{OpDefinition, Role};
use crate::{Error, InherentAttribute, Result};

/// Parts are numbered with a byte, and sets of them are the bits of a word.
const MAX_PARTS: usize = 64;

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) layout: Layout,
    /// How many operands, results, regions and successors it has, if none of those varies.
    pub(super) lengths: Option<[usize; 4]>,
    pub(super) inherent: Vec<InherentAttribute>,
    compiled: Result<Compiled>,
}

/// The half of a plan that a malformed declaration does not have.
#[derive(Debug)]
pub(super) struct Compiled {
    pub(super) rules: Vec<Rule>,
    /// How a builder finds the result types, if it can.
    pub(super) results: Option<Inferences>,
    pub(super) format: Option<Format>,
    /// Why an imported operation cannot use its format. It still has the generic form.
    pub(super) format_fault: Option<String>,
}

impl Plan {
    pub(super) fn new(definition: &OpDefinition) -> Self {
        let layout = Layout::new(definition);
        let spelled = |part| definition.imported.as_ref()?.default(part).filter(|it| it.1);
        let parts = definition.parts.iter().enumerate();
        let declared = parts.filter_map(|(index, part)| match (&part.name, part.role) {
            (Cow::Borrowed(name), Role::Attribute(_, Some(default))) if default.is_stored => {
                Some(InherentAttribute::with_default(name, default.make))
            }
            (name, Role::Attribute(..)) => Some(match spelled(index) {
                Some((text, _)) => InherentAttribute::with_spelled_default(name.to_string(), text),
                None => InherentAttribute::from(name.to_string()),
            }),
            _ => None,
        });
        let inherent = match definition.has_properties {
            true => declared.chain(layout.inherent_segments()).collect(),
            false => Vec::new(),
        };
        let compiled = compile(definition, &layout).map_err(|cause| {
            Error::new(format_args!(
                "the definition of '{}' is malformed: {cause}",
                definition.name
            ))
        });
        let lists = [List::Operands, List::Results, List::Regions, List::Successors]
            .map(|list| layout.list(list));
        let lengths = lists
            .iter()
            .all(|list| list.flexible == 0 && list.segments.is_none())
            .then(|| lists.map(|list| list.parts.len()));
        Plan { layout, lengths, inherent, compiled }
    }

    #[inline]
    pub(super) fn compiled(&self) -> Result<&Compiled> {
        self.compiled.as_ref().map_err(Error::clone)
    }

    /// Its format, if it has one and is not malformed.
    #[inline]
    pub(super) fn format(&self) -> Option<&Format> {
        self.compiled().ok()?.format.as_ref()
    }
}

fn compile(definition: &OpDefinition, layout: &Layout) -> Result<Compiled, String> {
    if let Some(fault) = definition.imported.as_ref().and_then(|imported| imported.fault()) {
        return Err(format!("in the file of its dialect, {fault}"));
    }
    let parts = definition.parts();
    if parts.len() > MAX_PARTS {
        return Err(format!("it has more than {MAX_PARTS} parts; make some of them variadic"));
    }
    if let Some(index) = (0..parts.len())
        .find(|&index| parts[..index].iter().any(|part| part.name == parts[index].name))
    {
        return Err(format!("two of its parts are called '{}'", parts[index].name));
    }
    if [List::Regions, List::Successors].iter().any(|&list| layout.list(list).flexible > 1) {
        return Err("only one of its regions, and one of its successors, may be variadic".into());
    }
    if definition.parse.is_some() != definition.print.is_some()
        || definition.parse.is_some() && definition.format.is_some()
    {
        return Err("give it either `format`, or both `parse` and `print`".into());
    }
    let rules = definition
        .rules
        .iter()
        .map(|rule| Rule::new(rule, parts))
        .collect::<Result<Vec<_>, _>>()?;
    let results = Inferences::new(
        definition,
        &rules,
        layout.list(List::Operands).set(),
        layout.list(List::Results).set(),
        false,
    )
    .ok();
    let format = definition.format.as_ref();
    let (format, format_fault) = match format.map(|it| Format::new(it, definition, layout, &rules))
    {
        Some(Err(fault)) if definition.imported.is_some() => (None, Some(fault)),
        format => (format.transpose()?, None),
    };
    Ok(Compiled { rules, results, format, format_fault })
}
