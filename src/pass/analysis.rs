//! Facts about the IR that are worked out once, and kept until it changes.

use std::any::{Any, TypeId, type_name};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use crate::ir::{Diagnostic, Module, Op, OpId};

/// Something that passes work out about an operation and all that it holds, and get from
/// [`PassRun::analysis`](super::PassRun::analysis). It refers to the IR by ids.
///
/// ```
/// use dialect_registry::pass::{Analyses, Analysis};
/// use dialect_registry::*;
///
/// struct Size(usize);
///
/// impl Analysis for Size {
///     fn compute(op: Op<'_, '_>, _: &mut Analyses) -> Result<Self, Diagnostic> {
///         Ok(Size(op.walk().count()))
///     }
/// }
///
/// let mut manager = PassManager::new("builtin.module");
/// manager.add(pass_fn("measure", |module, run| {
///     let root = module.root().id();
///     assert_eq!(run.analysis::<Size>(module, root)?.0, 2);
///     Ok(())
/// }))?;
/// let context = Context::new();
/// manager.run(&mut parse_module(&context, "module { module {} }")?)?;
/// # Ok::<(), Diagnostic>(())
/// ```
pub trait Analysis: Any + Send + Sync + Sized {
    /// Works it out for `op`. It may build on other `analyses`.
    fn compute(op: Op<'_, '_>, analyses: &mut Analyses) -> Result<Self, Diagnostic>;
}

/// The analyses that are known of the IR as it is now.
pub struct Analyses {
    version: u64,
    /// `None` while one is being computed.
    known: HashMap<(TypeId, OpId), Option<Arc<dyn Any + Send + Sync>>>,
}

impl Analyses {
    /// The analysis `A` of `op`, which is computed unless it is known.
    pub fn get<A: Analysis>(&mut self, op: Op<'_, '_>) -> Result<Arc<A>, Diagnostic> {
        let key = (TypeId::of::<A>(), op.id());
        if let Some(known) = self.known.get(&key) {
            return known.clone().and_then(|known| known.downcast().ok()).ok_or_else(|| {
                let name = type_name::<A>();
                op.error(format_args!(
                    "has an analysis, `{name}`, that needs itself; break the cycle"
                ))
            });
        }
        self.known.insert(key, None);
        let new = Arc::new(A::compute(op, self).inspect_err(|_| _ = self.known.remove(&key))?);
        self.known.insert(key, Some(Arc::clone(&new) as _));
        Ok(new)
    }
}

/// Keeps the [`Analyses`] of one pipeline on one operation from request to request.
pub(super) struct AnalysisCache {
    root: OpId,
    /// They are taken out while they are used, so no code of a pass runs under the lock.
    kept: Mutex<Option<Analyses>>,
}

impl AnalysisCache {
    pub(super) fn new(root: OpId) -> Self {
        AnalysisCache { root, kept: Mutex::new(None) }
    }

    pub(super) fn get<A: Analysis>(
        &self,
        module: &mut Module<'_>,
        op: OpId,
    ) -> Result<Arc<A>, Diagnostic> {
        // The version of any other module, such as a part that is on loan, means something else.
        let is_ours = module.try_root().is_some_and(|root| root.id() == self.root);
        let lock = || self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let (kept, version) = (lock().take_if(|_| is_ours), module.version());
        let kept = kept.filter(|kept| kept.version == version);
        let mut analyses = kept.unwrap_or_else(|| Analyses { version, known: HashMap::default() });
        let found = analyses.get(module.op(op)?);
        if is_ours {
            *lock() = Some(analyses);
        }
        found
    }
}
