//! What an edit works through.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::conversion::Bridges;
use super::{Edit, Pattern, TypeConverter};
use crate::ir::{Builder, Change, Diagnostic, Module, OpId, Value, ValueId};
use crate::{Error, Result};

/// A [`Builder`] in front of the operation that a pattern matched, with that operation's location.
///
/// It dereferences to the builder, and that to the module. The module
/// [records](Module::recording) every edit for the driver, by whichever of them it is made.
pub struct Rewriter<'m, 'c> {
    builder: Builder<'m, 'c>,
    root: OpId,
    /// Set in a conversion.
    pub(super) bridges: Option<&'m mut Bridges>,
    pub(super) types: &'m TypeConverter,
}

impl<'m, 'c> Rewriter<'m, 'c> {
    /// The operation that the pattern matched.
    pub fn root(&self) -> OpId {
        self.root
    }

    /// Like [`Module::replace`]. In a conversion a value may have another type than its result, and
    /// the users that are not converted yet see it through a cast.
    pub fn replace(&mut self, op: OpId, values: &[ValueId]) -> Result<()> {
        if self.bridges.is_none() {
            return self.builder.replace(op, values);
        }
        let groups: SmallVec<[_; 2]> = values.iter().map(std::slice::from_ref).collect();
        self.replace_with_groups(op, &groups)
    }

    /// [Replaces](Self::replace) `op` by the results of `new`.
    pub fn replace_by(&mut self, op: OpId, new: OpId) -> Result<()> {
        let results: SmallVec<[_; 2]> = self.op(new)?.results().map(Value::id).collect();
        self.replace(op, &results)
    }
}

impl<'m, 'c> Deref for Rewriter<'m, 'c> {
    type Target = Builder<'m, 'c>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl DerefMut for Rewriter<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl<'c> Edit<'c> {
    /// Makes the edit that `pattern` returned for `root`, and returns whether it matched after all.
    pub(super) fn make(
        self,
        pattern: &Pattern,
        module: &mut Module<'c>,
        root: OpId,
        types: &TypeConverter,
        bridges: Option<&mut Bridges>,
    ) -> Result<bool, Diagnostic> {
        // The edit may have erased the operation by the time it fails.
        let (name, location) = module.op(root).map(|op| (op.name(), op.location()))?;
        let run = |module: &mut Module<'c>| {
            let builder = module.builder_before(root)?;
            (self.run)(&mut Rewriter { builder, root, bridges, types })
        };
        let outcome = if self.is_attempt { attempt(module, root, run) } else { run(module) };
        outcome.map_err(|error: Error| {
            let error = error.during(format_args!("{pattern:?} failed on '{name}'"));
            Diagnostic::from(error).at_location(location)
        })
    }
}

/// Runs an [attempt](super::Then::attempt). One that gives up may have built and erased again.
fn attempt<'c>(
    module: &mut Module<'c>,
    root: OpId,
    run: impl FnOnce(&mut Module<'c>) -> Result<bool>,
) -> Result<bool> {
    let mut changes = Vec::new();
    if module.recording(&mut changes, run)? {
        return Ok(true);
    }
    let is_placed = |op| module.find_op(op).is_some_and(|op| op.block().is_some());
    let lasts = |change: &Change| match *change {
        Change::Placed(op) | Change::Modified(op) => is_placed(op),
        Change::Released(_) => false,
    };
    match is_placed(root) && !changes.iter().any(lasts) {
        true => Ok(false),
        false => Err(Error::new(
            "it changed the IR and then reported no match; make every check before the first edit",
        )),
    }
}
