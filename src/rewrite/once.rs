//! The driver that walks once.

use super::set::Lookup;
use super::{PatternSet, TypeConverter};
use crate::ir::{Diagnostic, Module, Op, OpId};

/// Applies at most one pattern to each operation in the regions of `op`, inner operations first,
/// and returns whether any matched.
///
/// It does not visit what the patterns build, and neither folds nor erases anything itself. That
/// makes it the quicker driver for patterns that do not feed each other.
pub fn apply_once(
    module: &mut Module<'_>,
    op: OpId,
    patterns: &PatternSet,
) -> Result<bool, Diagnostic> {
    let inner = module.op(op)?.walk_post_order().map(Op::id).filter(|&inner| inner != op);
    let ops: Vec<_> = inner.collect();
    let (mut patterns, types) = (Lookup::new(patterns), TypeConverter::default());
    let mut has_changed = false;
    for id in ops {
        if module.find_op(id).is_some_and(|op| op.block().is_some()) {
            has_changed |= patterns.apply(module, id, &types, None)?.is_some();
        }
    }
    Ok(has_changed)
}
