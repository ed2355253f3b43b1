//! The one budget for all that takes far more memory or time than its text.
//!
//! Wide elements dwarf their digits, and an alias lets a few bytes stand for a large thing. Holding
//! such a thing costs nothing, so a use is charged only where it will be taken apart: for the
//! results of an operation, the parts of a fused location, and what a dialect verifies and prints.

use super::{Parser, Result};
use crate::ir::Allowance;
use crate::{Attribute, AttributeKind, Diagnostic, Op, Type, TypeKind};

/// The budget grows by this much for each byte of text.
const PER_BYTE: usize = 32;

/// What one element of a list is charged.
pub(super) const PART: usize = 8;

/// How deep dialects look into properties: at a list of dictionaries, such as `arg_attrs`.
const PROPERTY_LEVELS: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Expansion {
    spent: usize,
    budget: usize,
    /// Until the text uses an alias of something large, operations are no larger than their text.
    pub(super) has_large_alias: bool,
}

impl Expansion {
    pub(super) fn new(text_size: usize, allowance: Allowance) -> Self {
        let budget = text_size.saturating_mul(PER_BYTE).saturating_add(allowance.bytes());
        Expansion { spent: 0, budget, has_large_alias: false }
    }

    /// One of `shares` of what is left.
    pub(super) fn share(self, shares: usize) -> Self {
        Expansion { spent: 0, budget: self.left() / shares, ..self }
    }

    pub(super) fn absorb(&mut self, share: Self) {
        self.spent += share.spent;
        self.has_large_alias |= share.has_large_alias;
    }

    pub(super) fn left(self) -> usize {
        self.budget.saturating_sub(self.spent)
    }
}

impl Parser<'_, '_> {
    /// Charges `bytes` for `cause`, which is a plural.
    #[inline]
    pub(crate) fn spend(&mut self, bytes: usize, cause: &str) -> Result<()> {
        self.expansion.spent = self.expansion.spent.saturating_add(bytes);
        if self.expansion.spent <= self.expansion.budget { Ok(()) } else { Err(over_budget(cause)) }
    }
}

#[cold]
fn over_budget(cause: &str) -> Diagnostic {
    Diagnostic::error(format_args!(
        "{cause} expand the input past its limit, which is 64 MiB plus {PER_BYTE} times its size; \
         make them smaller or fewer, or split the input into files"
    ))
}

/// What the large parts of `op` cost, counted no further than `limit`.
pub(super) fn cost_of(op: Op<'_, '_>, limit: usize) -> usize {
    let results = op.num_results() * PART;
    // If no dialect defines it, only the printer looks at it, and no further than its list of
    // properties.
    if op.traits().is_none() {
        return results
            + op.properties()
                .and_then(Attribute::as_dictionary)
                .map_or(0, |list| list.entries().len());
    }
    let mut tally = Tally { total: results + op.discardable_attributes().len() * PART, limit };
    op.operand_types().chain(op.result_types()).for_each(|ty| tally.shape(ty));
    op.properties().into_iter().for_each(|properties| tally.attribute(properties, PROPERTY_LEVELS));
    tally.total
}

struct Tally {
    total: usize,
    limit: usize,
}

impl Tally {
    fn add(&mut self, bytes: usize) {
        self.total = self.total.saturating_add(bytes);
    }

    fn attribute(&mut self, attribute: Attribute<'_>, levels: u32) {
        let size = attribute.expanded_size() as usize;
        if !attribute.is_large() || self.total > self.limit {
            return self.add(size.min(PART));
        }
        match attribute.kind() {
            AttributeKind::Array(elements) if levels > 0 => {
                elements.iter().for_each(|&element| self.attribute(element, levels - 1));
            }
            AttributeKind::Dictionary(entries) if levels > 0 => {
                for entry in entries {
                    self.add(entry.name.as_bytes().len());
                    self.attribute(entry.value, levels - 1);
                }
            }
            AttributeKind::Type(ty) => match ty.as_function() {
                Some((inputs, results)) => self.add((inputs.len() + results.len()) * PART),
                None => self.shape(ty),
            },
            // Writing it in decimal takes more than linear time.
            AttributeKind::Integer { .. } => self.add(2 * size),
            AttributeKind::String { bytes, .. } => self.add(bytes.len()),
            AttributeKind::SymbolRef { .. }
            | AttributeKind::DenseArray(_)
            | AttributeKind::AffineMap(_) => self.add(size),
            _ => self.add(PART),
        }
    }

    fn shape(&mut self, ty: Type<'_>) {
        let Some(shape) = ty.as_shaped().and_then(|shaped| shaped.shape).filter(|_| ty.is_large())
        else {
            return;
        };
        self.add(shape.len() * PART);
        if let TypeKind::MemRef { layout: Some(layout), .. } = ty.kind() {
            self.attribute(layout, 0);
        }
    }
}
