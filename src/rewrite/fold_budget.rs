//! The bound on all the folding of one run.
//!
//! A constant lasts as long as the context, and one short line can ask for a megabyte of
//! arithmetic.

use foldhash::HashSet;

use crate::ir::{Allowance, Attribute, Op};

/// A fold that costs no more than this is always made.
const FREE: usize = 1 << 10;

/// How many times over each large constant of the input may be computed with, besides the
/// allowance.
const FOLDS_PER_INPUT: usize = 4;

/// The least that an element costs, since time goes by elements and not by bytes.
const LEAST_ELEMENT_COST: usize = 4;

pub(crate) struct FoldBudget<'c> {
    allowance: Allowance,
    left: usize,
    /// The large constants that have added to the budget.
    inputs: HashSet<Attribute<'c>>,
}

impl<'c> FoldBudget<'c> {
    pub(crate) fn new(allowance: Allowance) -> Self {
        FoldBudget { allowance, left: allowance.bytes(), inputs: HashSet::default() }
    }

    /// Grows by a large constant that no fold made. Wide elements add nothing, since their text can
    /// be short.
    pub(crate) fn add_input(&mut self, constant: Attribute<'c>) {
        if let Some(dense) = constant.as_dense().filter(|dense| dense.bytes().len() > FREE)
            && let Some(size @ ..=16) = dense.element_type().storage_size()
            && self.inputs.insert(constant)
        {
            let cost = dense.bytes().len() / size * element_cost(size);
            self.left = self.left.saturating_add(self.allowance.share_of(FOLDS_PER_INPUT * cost));
        }
    }

    /// Pays for folding `op`, whose operands have these constants, or returns false.
    #[inline]
    pub(crate) fn spend(&mut self, op: Op<'_, 'c>, operands: &[Option<Attribute<'c>>]) -> bool {
        let constants = || operands.iter().flatten();
        let types = op.result_types().chain(constants().filter_map(|constant| constant.ty()));
        let size = types.filter_map(|ty| ty.element_or_self().storage_size()).max().unwrap_or(0);
        // Elements are computed one by one only if all operands are known.
        let listed = constants()
            .filter_map(|constant| constant.as_dense())
            .filter(|dense| !dense.is_splat());
        let count =
            if operands.contains(&None) { None } else { listed.map(|dense| dense.len()).max() };
        let cost = element_cost(size).saturating_mul(count.unwrap_or(1) as usize);
        cost <= FREE || self.left.checked_sub(cost).inspect(|&left| self.left = left).is_some()
    }
}

/// Multiplying, dividing and printing wide integers takes quadratic time.
fn element_cost(size: usize) -> usize {
    size.max(LEAST_ELEMENT_COST).saturating_mul(1 + size / 1024)
}
