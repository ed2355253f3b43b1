//! `Operation.walk`. No lock is held while the callback runs, so it may change the IR.

use dialect_registry::{self as lib, OpId};
use pyo3::prelude::*;

use super::store::locate;
use super::{Operation, OperationBase};
use crate::error::in_callback;
use crate::objects::{Object, enumeration};

enumeration!(pub(super) WalkOrder in "dialect_registry.ir": PRE_ORDER, POST_ORDER);
enumeration!(pub(super) WalkResult in "dialect_registry.ir": ADVANCE, INTERRUPT, SKIP);

enum Step {
    Visit(OpId),
    /// Schedules the operations directly in one, as they are by then.
    Enter(OpId),
}

#[pymethods]
impl OperationBase {
    /// Calls `callback` on it and all that it holds, except what has been erased along the way.
    #[pyo3(signature = (callback, walk_order=WalkOrder::POST_ORDER))]
    fn walk(&self, callback: &Object<'_>, walk_order: WalkOrder) -> PyResult<()> {
        let (py, root) = (callback.py(), self.handle()?);
        // Steps are taken from the end.
        let schedule = |steps: &mut Vec<Step>, op: lib::Op<'_, '_>| {
            let enter = (op.num_regions() > 0).then(|| Step::Enter(op.id()));
            match walk_order {
                WalkOrder::PRE_ORDER => {
                    steps.extend([Step::Visit(op.id())].into_iter().chain(enter))
                }
                WalkOrder::POST_ORDER => {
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
            let answer = callback.call1((Operation::wrap(py, root.to(py, id))?,));
            match answer.map_err(|cause| in_callback(py, cause))?.extract()? {
                None | Some(WalkResult::ADVANCE) => {}
                Some(WalkResult::INTERRUPT) => return Ok(()),
                Some(WalkResult::SKIP) => {
                    steps.pop_if(
                        |step| matches!(step, Step::Enter(inner) if inner.stamp() == id.stamp()),
                    );
                }
            }
        }
    }
}
