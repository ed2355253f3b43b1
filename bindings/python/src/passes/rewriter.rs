//! `PatternRewriter`, the second argument of a pattern.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dialect_registry::{self as lib, BlockId, OpId};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::error::Raise;
use crate::ir::{Handle, InsertionPoint, OperationBase, Value};
use crate::objects::{Object, each, holds_context};

/// What a pattern edits through. It serves until the pattern returns.
#[pyclass(frozen, module = "dialect_registry.rewrite")]
pub(super) struct PatternRewriter {
    block: Handle<BlockId>,
    /// The operation of the pattern, and the one that followed it.
    place: [Option<OpId>; 2],
    has_ended: AtomicBool,
}
holds_context!(PatternRewriter, |this| &this.block.context);

impl PatternRewriter {
    pub(super) fn at(py: Python<'_>, op: &Handle<OpId>) -> PyResult<Self> {
        let (block, place) = op.read(py, |op| {
            (op.block().map(lib::Block::id), [Some(op.id()), op.next().map(lib::Op::id)])
        })?;
        let block = op.to(py, block.expect("drivers visit only what is in a block"));
        Ok(PatternRewriter { block, place, has_ended: AtomicBool::new(false) })
    }

    pub(super) fn end(&self) {
        self.has_ended.store(true, Relaxed);
    }

    fn check_in_use(&self) -> PyResult<()> {
        match self.has_ended.load(Relaxed) {
            true => Err(PyRuntimeError::new_err(
                "the rewriter has been invalidated: its pattern has returned",
            )),
            false => Ok(()),
        }
    }
}

#[pymethods]
impl PatternRewriter {
    /// In front of the operation of the pattern, or where that was.
    #[getter]
    fn ip(&self, py: Python<'_>) -> PyResult<InsertionPoint> {
        self.check_in_use()?;
        let next = self.block.read(py, |block| {
            let is_here =
                |&id: &OpId| block.module().find_op(id).is_some_and(|op| op.block() == Some(block));
            self.place.into_iter().flatten().find(is_here)
        })?;
        Ok(InsertionPoint::within(py, &self.block, next))
    }

    /// Makes the users of `op` use `values`, or the results of `new_op`, and erases `op`.
    #[pyo3(signature = (op, new_op=None, *, values=None))]
    fn replace_op(
        &self,
        py: Python<'_>,
        op: &OperationBase,
        new_op: Option<Object<'_>>,
        values: Option<Object<'_>>,
    ) -> PyResult<()> {
        self.check_in_use()?;
        let wrong = || PyTypeError::new_err("replace_op takes either an operation or values");
        let mut given = new_op.xor(values).ok_or_else(wrong)?;
        if given.is_instance_of::<OperationBase>() {
            given = given.cast::<OperationBase>()?.get().results(py)?.into_bound_py_any(py)?;
        }
        let values = each(&given, |value| Value::coerce(value).map(Bound::unbind))?;
        let op = op.handle()?;
        values.iter().try_for_each(|value| op.join(py, &value.get().0))?;
        op.write(py, |ir, id| {
            let mut ids = Vec::with_capacity(values.len());
            for value in &values {
                let value = value.get().0.view(ir)?;
                if value.defining_op().is_some_and(|op| op.block().is_none()) {
                    return Err(PyValueError::new_err(
                        "the replacement is in no block; build it inside 'with rewriter.ip:'",
                    ));
                }
                ids.push(value.id());
            }
            ir.replace(id, &ids).or_value_error()
        })
    }

    /// Erases `op`, whose results nothing may use.
    fn erase_op(&self, py: Python<'_>, op: &OperationBase) -> PyResult<()> {
        self.check_in_use()?;
        op.erase(py)
    }
}
