//! `Operation.walk`. No lock is held while the callback runs, so it may change the IR.

use dialect_registry::{self as lib, OpId};
use pyo3::prelude::*;

use super::store::locate;
use super::{Operation, OperationBase};
use crate::objects::Object;

#[pyclass(
    frozen,
    eq,
    hash,
    from_py_object,
    rename_all = "SCREAMING_SNAKE_CASE",
    module = "dialect_registry.ir"
)]
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum WalkOrder {
    PreOrder,
    PostOrder,
}

#[pyclass(
    frozen,
    eq,
    hash,
    from_py_object,
    rename_all = "UPPERCASE",
    module = "dialect_registry.ir"
)]
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum WalkResult {
    Advance,
    Interrupt,
    Skip,
}

enum Step {
    Visit(OpId),
    /// Schedules the operations directly in one, as they are by then.
    Enter(OpId),
}

#[pymethods]
impl OperationBase {
    /// Calls `callback` on it and all that it holds, except what has been erased along the way.
    #[pyo3(signature = (callback, walk_order=WalkOrder::PostOrder))]
    fn walk(&self, callback: &Object<'_>, walk_order: WalkOrder) -> PyResult<()> {
        let (py, root) = (callback.py(), self.handle()?);
        // Steps are taken from the end.
        let schedule = |steps: &mut Vec<Step>, op: lib::Op<'_, '_>| {
            let enter = (op.num_regions() > 0).then(|| Step::Enter(op.id()));
            match walk_order {
                WalkOrder::PreOrder => {
                    steps.extend([Step::Visit(op.id())].into_iter().chain(enter))
                }
                WalkOrder::PostOrder => {
                    steps.extend(enter.into_iter().chain([Step::Visit(op.id())]))
                }
            }
        };
        let mut steps = Vec::new();
        root.read(py, |op| schedule(&mut steps, op))?;
        steps.reverse();
        loop {
            let next = root.store.read(py, |ir| {
                while let Some(step) = steps.pop() {
                    let (Step::Visit(id) | Step::Enter(id)) = step;
                    match (step, locate(id, &root.store, ir)) {
                        (_, None) => {}
                        (Step::Visit(_), Some(op)) => return Ok(Some(op.id())),
                        (Step::Enter(_), Some(op)) => {
                            let before = steps.len();
                            op.children().for_each(|child| schedule(&mut steps, child));
                            steps[before..].reverse();
                        }
                    }
                }
                Ok(None)
            })?;
            let Some(id) = next else { return Ok(()) };
            match callback.call1((Operation::wrap(py, root.to(py, id))?,))?.extract()? {
                None | Some(WalkResult::Advance) => {}
                Some(WalkResult::Interrupt) => return Ok(()),
                Some(WalkResult::Skip) => {
                    steps.pop_if(
                        |step| matches!(step, Step::Enter(inner) if inner.stamp() == id.stamp()),
                    );
                }
            }
        }
    }
}
