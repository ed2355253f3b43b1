//! `InsertionPoint`, and moving operations.

use dialect_registry::{self as lib, BlockId, InsertPoint, OpId, Traits};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyTuple};

use super::block::Block;
use super::operation::no_parent;
use super::store::{Id, Ir};
use super::{Handle, Operation, OperationBase};
use crate::context::defaults::{self, Current, Frame};
use crate::error::Raise;
use crate::objects::Object;

/// Puts `op` at the place that `point` makes of `anchor`.
pub(super) fn move_op<I: Id>(
    py: Python<'_>,
    op: &Handle<OpId>,
    anchor: &Handle<I>,
    point: fn(I) -> InsertPoint,
) -> PyResult<()> {
    put(py, op, anchor, |ir| anchor.id_in(ir).map(point))
}

/// Puts `op` at the place that `point` finds in the IR of `anchor`.
fn put<I: Id>(
    py: Python<'_>,
    op: &Handle<OpId>,
    anchor: &Handle<I>,
    point: impl FnOnce(&Ir) -> PyResult<InsertPoint> + Send,
) -> PyResult<()> {
    anchor.join(py, op)?;
    op.write(py, |ir, id| ir.insert(point(ir)?, id).or_value_error())?;
    op.store.moved(Some(op.id), &anchor.store);
    Ok(())
}

/// A place in a block. As a context manager, it is where new operations go.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct InsertionPoint {
    pub(super) block: Handle<BlockId>,
    /// The operation that it is in front of. Without one it is at the end.
    next: Option<Handle<OpId>>,
}

impl InsertionPoint {
    /// What an `ip` argument asks for: `None` is the thread's, and `False` is none.
    #[inline]
    pub(super) fn chosen(py: Python<'_>, ip: Option<Object<'_>>) -> PyResult<Option<Py<Self>>> {
        match ip {
            None => {
                let current = defaults::current_point(py).map(|point| point.into_bound(py));
                Ok(current.map(Bound::cast_into).transpose()?.map(Bound::unbind))
            }
            Some(ip) if ip.is(PyBool::new(py, false)) => Ok(None),
            Some(ip) => Ok(Some(ip.cast_into::<Self>()?.unbind())),
        }
    }

    pub(crate) fn within(py: Python<'_>, block: &Handle<BlockId>, next: Option<OpId>) -> Self {
        InsertionPoint { block: block.copy(py), next: next.map(|next| block.to(py, next)) }
    }

    /// In the block of `op`, in front of the operation that `pick` gives.
    fn beside(
        py: Python<'_>,
        op: &Handle<OpId>,
        pick: fn(lib::Op<'_, 'static>) -> Option<OpId>,
    ) -> PyResult<Self> {
        let (block, next) = op.read(py, |op| (op.block().map(lib::Block::id), pick(op)))?;
        let block = block.ok_or_else(no_parent)?;
        Ok(Self::within(py, &op.to(py, block), next))
    }

    #[inline(always)]
    pub(super) fn resolve(&self, ir: &Ir) -> PyResult<InsertPoint> {
        let Some(next) = &self.next else {
            let block = self.block.view(ir)?;
            if block.last_op().is_some_and(|last| last.has_trait(Traits::TERMINATOR)) {
                return Err(pyo3::exceptions::PyIndexError::new_err(
                    "Cannot insert operation at the end of a block that already has a terminator. \
                     Did you mean to use 'InsertionPoint.at_block_terminator(block)' versus \
                     'InsertionPoint(block)'?",
                ));
            }
            return Ok(InsertPoint::End(block.id()));
        };
        match next.view(ir)? {
            next if next.block().is_some() => Ok(InsertPoint::Before(next.id())),
            _ => Err(PyValueError::new_err(
                "the insertion point is in front of an operation that has been detached",
            )),
        }
    }

    pub(super) fn place(&self, py: Python<'_>, op: &Handle<OpId>) -> PyResult<()> {
        put(py, op, &self.block, |ir| self.resolve(ir))
    }
}

#[pymethods]
impl InsertionPoint {
    /// At the end of a block, or in front of an operation.
    #[new]
    #[pyo3(signature = (block=None, *, beforeOperation=None))]
    #[allow(non_snake_case, reason = "MLIR's keyword")]
    fn new(
        py: Python<'_>,
        block: Option<Object<'_>>,
        beforeOperation: Option<Object<'_>>,
    ) -> PyResult<Self> {
        let place = block.or(beforeOperation).unwrap_or_else(|| py.None().into_bound(py));
        match place.cast::<OperationBase>() {
            Ok(op) => Self::beside(py, op.get().handle()?, |op| Some(op.id())),
            Err(_) => Ok(Self::within(py, &place.cast::<Block>()?.get().0, None)),
        }
    }

    #[staticmethod]
    fn at_block_begin(py: Python<'_>, block: &Block) -> PyResult<Self> {
        Ok(Self::within(py, &block.0, block.0.read(py, |block| block.first_op().map(lib::Op::id))?))
    }

    #[staticmethod]
    fn at_block_terminator(py: Python<'_>, block: &Block) -> PyResult<Self> {
        let is_terminator = |op: &lib::Op<'_, '_>| op.has_trait(Traits::TERMINATOR);
        let last =
            block.0.read(py, |block| block.last_op().filter(is_terminator).map(lib::Op::id))?;
        Ok(Self::within(
            py,
            &block.0,
            Some(last.ok_or_else(|| PyValueError::new_err("Block has no terminator"))?),
        ))
    }

    #[staticmethod]
    fn after(py: Python<'_>, operation: &OperationBase) -> PyResult<Self> {
        Self::beside(py, operation.handle()?, |op| op.next().map(lib::Op::id))
    }

    fn insert(&self, py: Python<'_>, operation: &OperationBase) -> PyResult<()> {
        let op = operation.handle()?;
        if !op.store.owns(op.id) && operation.attached(py)? {
            return Err(PyValueError::new_err(
                "Attempt to insert operation that is already attached",
            ));
        }
        self.place(py, op)
    }

    #[getter]
    fn block(&self, py: Python<'_>) -> Block {
        Block(self.block.copy(py))
    }

    #[getter]
    fn ref_operation<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        self.next.as_ref().map(|next| Operation::wrap(py, next.copy(py))).transpose()
    }

    #[classattr]
    fn current() -> Current {
        Current::InsertionPoint
    }

    fn __enter__(slf: Bound<'_, Self>) -> Bound<'_, Self> {
        let mut frame = Frame::entering(&slf, &slf.get().block.context);
        frame.point = Some(slf.clone().into_any().unbind());
        frame.push(slf.py());
        slf
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(slf: &Bound<'_, Self>, _exception: &Bound<'_, PyTuple>) -> PyResult<()> {
        defaults::pop(slf, "InsertionPoint")
    }

    fn __traverse__(&self, visit: pyo3::PyVisit<'_>) -> Result<(), pyo3::PyTraverseError> {
        visit.call(&self.block.context)?;
        visit.call(self.next.as_ref().map(|next| &next.context))
    }
}
