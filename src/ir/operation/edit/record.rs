//! Recording which operations the edits of a module touch.

use crate::ir::operation::storage::links::Target;
use crate::ir::operation::{Module, Op, OpId};

/// One effect of an edit. The operation may have been erased since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It was put in a block, new or moved.
    Placed(OpId),
    /// Its operands, successors, attributes or result types changed.
    Modified(OpId),
    /// One of its results lost a use.
    Released(OpId),
}

impl<'c> Module<'c> {
    /// Runs `edit`, and appends to `changes` what it does to operations, with repeats. Edits in the
    /// modules that it [lends](Self::for_each_isolated) operations to are not recorded.
    ///
    /// ```
    /// use dialect_registry::ir::Change;
    /// use dialect_registry::{Attribute, Context, Module};
    ///
    /// let context = Context::new();
    /// let (mut module, mut changes) = (Module::new(&context)?, Vec::new());
    /// let (root, unit) = (module.root().id(), Attribute::unit(&context));
    /// module.recording(&mut changes, |module| module.set_attribute(root, "my.mark", unit))?;
    /// assert_eq!(changes, [Change::Modified(root)]);
    /// # Ok::<(), dialect_registry::Error>(())
    /// ```
    #[inline]
    pub fn recording<R>(
        &mut self,
        changes: &mut Vec<Change>,
        edit: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let start = changes.len();
        let mut outer = self.changes.replace(std::mem::take(changes));
        let result = edit(self);
        *changes = self.changes.take().unwrap_or_default();
        if let Some(outer) = &mut outer {
            outer.extend_from_slice(changes.get(start..).unwrap_or_default());
        }
        self.changes = outer;
        result
    }

    /// Like [`op`](Self::op), for an id that may well be stale: it makes no error.
    #[inline]
    pub fn find_op(&self, id: OpId) -> Option<Op<'_, 'c>> {
        self.ops.find(id.0).map(|node| Op { module: self, node })
    }

    #[inline]
    pub(crate) fn record(&mut self, change: fn(OpId) -> Change, op: u32) {
        if self.changes.is_some() {
            self.push_change(change, op);
        }
    }

    /// Records that `target` loses a use.
    #[inline]
    pub(crate) fn record_release(&mut self, target: Target) {
        if self.changes.is_some() && !matches!(target.index, Target::ARGUMENT | Target::BLOCK) {
            self.push_change(Change::Released, target.slot);
        }
    }

    /// Records that all uses of `target` move elsewhere.
    #[inline]
    pub(crate) fn record_users(&mut self, target: Target) {
        if self.changes.is_some() {
            self.push_users(target);
        }
    }

    #[inline(never)]
    fn push_change(&mut self, change: fn(OpId) -> Change, op: u32) {
        if let (Some(op), Some(changes)) = (self.op_at(op).map(Op::id), &mut self.changes) {
            changes.push(change(op));
        }
    }

    #[inline(never)]
    fn push_users(&mut self, target: Target) {
        let mut changes = self.changes.take().unwrap_or_default();
        changes.extend(self.uses_of(target).map(|used| Change::Modified(used.op().id())));
        self.changes = Some(changes);
        self.record_release(target);
    }
}
