//! The driver that rewrites until everything is legal.
//!
//! It never takes an edit back. A pattern is applied as soon as it matches, what it builds is
//! converted next, and [casts](bridges) keep the IR well typed in between. What is still illegal in
//! the end is an error.

mod bridges;
mod driver;
mod reconcile;
mod retype;
mod types;

use std::sync::Arc;

use foldhash::HashMap;

pub(super) use bridges::Bridges;
pub use reconcile::reconcile_casts;
pub(crate) use reconcile::undone_cast;
pub use types::TypeConverter;

use super::PatternSet;
use crate::Result;
use crate::ir::{Diagnostic, Module, Op, OpId};

pub(super) const CAST: &str = "builtin.unrealized_conversion_cast";

type Condition = dyn Fn(Op<'_, '_>, &TypeConverter) -> Result<bool> + Send + Sync;

#[derive(Clone)]
enum Legality {
    Legal,
    Illegal,
    If(Arc<Condition>),
    OnceRetyped,
}

/// Which operations are legal, and the patterns and types by which to convert the others.
///
/// Each rule is for a *name*: that of an operation, that of a dialect, or `"*"` for all. The most
/// specific one decides. `docs/rewriting.md` has an example.
#[derive(Clone, Default)]
pub struct Conversion {
    /// They are tried on every operation that is not known to be legal.
    pub patterns: PatternSet,
    /// What the types become.
    pub types: TypeConverter,
    /// See [`Greedy::rewrite_limit`](super::Greedy::rewrite_limit).
    pub rewrite_limit: Option<usize>,
    rules: HashMap<String, Legality>,
}

impl Conversion {
    /// A conversion in which nothing is legal or illegal yet, and every type stays.
    pub fn new(patterns: PatternSet) -> Self {
        Conversion { patterns, ..Self::default() }
    }

    /// Leaves these alone.
    pub fn legal(&mut self, names: &[&str]) -> &mut Self {
        self.set(names, Legality::Legal)
    }

    /// None of these may be left.
    pub fn illegal(&mut self, names: &[&str]) -> &mut Self {
        self.set(names, Legality::Illegal)
    }

    /// These are legal if `condition` holds, and illegal if not.
    pub fn legal_if(
        &mut self,
        names: &[&str],
        condition: impl Fn(Op<'_, '_>, &TypeConverter) -> Result<bool> + Send + Sync + 'static,
    ) -> &mut Self {
        self.set(names, Legality::If(Arc::new(condition)))
    }

    /// These are legal once they have only the new types. Unless a pattern matches first, the
    /// driver gives those to their operands, their results, the arguments of their blocks and, for
    /// a function, its signature.
    ///
    /// That is all that operations need which only pass values along: `&["func", "cf", "scf"]`.
    pub fn retype(&mut self, names: &[&str]) -> &mut Self {
        self.set(names, Legality::OnceRetyped)
    }

    /// Converts `op` and all in it. Operations that no rule is for may stay, and so may casts.
    ///
    /// After an error the IR is partly converted.
    pub fn apply_partially(&self, module: &mut Module<'_>, op: OpId) -> Result<(), Diagnostic> {
        driver::convert(self, module, op, false)
    }

    /// Like [`apply_partially`](Self::apply_partially), and everything in `op` must end up legal.
    pub fn apply_fully(&self, module: &mut Module<'_>, op: OpId) -> Result<(), Diagnostic> {
        driver::convert(self, module, op, true)
    }

    fn set(&mut self, names: &[&str], legality: Legality) -> &mut Self {
        self.rules.extend(names.iter().map(|&name| (name.to_owned(), legality.clone())));
        self
    }
}
