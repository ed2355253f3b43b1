//! What `Operation` and `OpView` share.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dialect_registry::{self as lib, InsertPoint, OpId};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use super::attribute_map::OpAttributeMap;
use super::block::Block;
use super::handle::invalidated;
use super::insertion::{InsertionPoint, move_op};
use super::lists::{OpOperandList, OpResultList, OpSuccessors, RegionSequence};
use super::store::orphans;
use super::value::{Found, Value};
use super::{Handle, OpView, Operation};
use crate::Context;
use crate::error::Raise;
use crate::location::Location;
use crate::objects::{Late, Object, capsule, holds_context};

/// It is empty only until the constructor of an `OpView` has run.
#[pyclass(frozen, subclass, name = "_OperationBase", module = "dialect_registry.ir")]
pub(crate) struct OperationBase {
    pub(super) handle: Late<Handle<OpId>>,
    is_given_up: AtomicBool,
}
capsule!(OperationBase, c"dialect_registry.ir.Operation._CAPIPtr");
holds_context!(OperationBase, |this| this.handle.get().map(|handle| &handle.context));

impl OperationBase {
    #[inline]
    pub(super) fn new(handle: Late<Handle<OpId>>) -> Self {
        OperationBase { handle, is_given_up: AtomicBool::new(false) }
    }

    #[inline]
    pub(crate) fn handle(&self) -> PyResult<&Handle<OpId>> {
        match self.handle.get() {
            Some(handle) if !self.is_given_up.load(Relaxed) => Ok(handle),
            Some(_) => Err(invalidated("operation")),
            None => Err(PyRuntimeError::new_err("the constructor must call OpView.__init__")),
        }
    }

    #[inline]
    pub(super) fn only_result(&self, py: Python<'_>) -> PyResult<Found> {
        match self.handle()?.read(py, |op| (op.id(), op.name().as_str(), op.num_results()))? {
            (id, _, 1) => Ok((id.result(0), true)),
            (_, name, count) => Err(PyValueError::new_err(format!(
                "Cannot call .result on operation {name} which has {count} results (it is only \
                 valid for operations with a single result)"
            ))),
        }
    }
}

pub(super) fn no_parent() -> PyErr {
    PyValueError::new_err("Detached operation has no parent.")
}

#[pymethods]
impl OperationBase {
    #[getter]
    fn context(&self) -> PyResult<&Py<Context>> {
        Ok(&self.handle()?.context)
    }

    #[getter]
    fn name(&self, py: Python<'_>) -> PyResult<&str> {
        self.handle()?.read(py, |op| op.name().as_str())
    }

    #[getter]
    fn operation<'py>(slf: Bound<'py, Self>) -> PyResult<Object<'py>> {
        match slf.is_instance_of::<Operation>() {
            true => Ok(slf.into_any()),
            false => Operation::wrap(slf.py(), slf.get().handle()?.copy(slf.py())),
        }
    }

    #[getter]
    fn opview<'py>(slf: Bound<'py, Self>) -> PyResult<Object<'py>> {
        match slf.is_instance_of::<OpView>() {
            true => Ok(slf.into_any()),
            false => OpView::wrap(slf.py(), slf.get().handle()?.copy(slf.py())),
        }
    }

    #[getter]
    fn location(&self, py: Python<'_>) -> PyResult<Location> {
        let handle = self.handle()?;
        Location::new(handle.context.clone_ref(py), handle.read(py, |op| op.location())?)
    }

    #[setter]
    fn set_location(&self, py: Python<'_>, location: &Location) -> PyResult<()> {
        self.handle()?.amend(py, |ir, id| ir.set_location(id, location.raw).or_value_error())
    }

    #[getter]
    fn attributes(&self, py: Python<'_>) -> PyResult<OpAttributeMap> {
        Ok(OpAttributeMap(self.handle()?.copy(py)))
    }

    #[getter]
    fn operands(&self, py: Python<'_>) -> PyResult<OpOperandList> {
        OpOperandList::of(py, self.handle()?)
    }

    #[getter]
    pub(crate) fn results(&self, py: Python<'_>) -> PyResult<OpResultList> {
        OpResultList::of(py, self.handle()?)
    }

    #[getter]
    fn regions(&self, py: Python<'_>) -> PyResult<RegionSequence> {
        RegionSequence::of(py, self.handle()?)
    }

    #[getter]
    fn successors(&self, py: Python<'_>) -> PyResult<OpSuccessors> {
        OpSuccessors::of(py, self.handle()?)
    }

    #[getter]
    fn result<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Value::wrap(py, self.handle()?, self.only_result(py)?)
    }

    #[getter]
    fn parent<'py>(&self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let handle = self.handle()?;
        let parent = handle.read(py, |op| op.parent_op().map(lib::Op::id))?;
        parent.map(|parent| Operation::wrap(py, handle.to(py, parent))).transpose()
    }

    #[getter]
    fn block(&self, py: Python<'_>) -> PyResult<Block> {
        let handle = self.handle()?;
        let block = handle.read(py, |op| op.block().map(lib::Block::id))?;
        Ok(Block(handle.to(py, block.ok_or_else(no_parent)?)))
    }

    #[getter]
    pub(super) fn attached(&self, py: Python<'_>) -> PyResult<bool> {
        self.handle()?.read(py, |op| op.block().is_some())
    }

    /// Returns `True`, or raises an `MLIRError`.
    fn verify(&self, py: Python<'_>) -> PyResult<bool> {
        self.handle()?.examine(py, "Verification failed", |op| op.verify().map(|()| true))
    }

    /// Reports an error about it to the handlers.
    fn emit_error(&self, py: Python<'_>, message: &str) -> PyResult<()> {
        let handle = self.handle()?;
        handle.context.get().raw().emit(handle.read(py, |op| op.error(message))?);
        Ok(())
    }

    /// Erases it and all that it holds. It is an error if anything else still uses any of that.
    pub(crate) fn erase(&self, py: Python<'_>) -> PyResult<()> {
        let handle = self.handle()?;
        handle.write(py, |ir, id| orphans::erase(&handle.store, ir, id).or_value_error())
    }

    fn detach_from_parent<'py>(slf: Bound<'py, Self>) -> PyResult<Object<'py>> {
        let handle = slf.get().handle()?;
        let id = handle.write(slf.py(), |ir, id| match handle.view(ir)?.block() {
            Some(_) => ir.detach(id).map(|()| id).or_value_error(),
            None => Err(no_parent()),
        })?;
        orphans::watch(&handle.store, id);
        Self::opview(slf)
    }

    fn move_before(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        move_op(py, self.handle()?, other.handle()?, InsertPoint::Before)
    }

    fn move_after(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        move_op(py, self.handle()?, other.handle()?, InsertPoint::After)
    }

    fn is_before_in_block(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        let (this, other) = (self.handle()?, other.handle()?);
        this.read(py, |op| match other.view(op.module()) {
            Ok(other) if op.block().is_some() && op.block() == other.block() => {
                Ok(op.is_before(other))
            }
            _ => Err(PyValueError::new_err("the operations are not in the same block")),
        })?
    }

    /// Makes its operands that are `of` be `with_`. The operations in its regions keep theirs.
    fn replace_uses_of_with(&self, py: Python<'_>, of: &Value, with_: &Value) -> PyResult<()> {
        let handle = self.handle()?;
        handle.join(py, &of.0)?;
        handle.join(py, &with_.0)?;
        handle.amend(py, |ir, id| {
            let (old, new) = (of.0.id_in(ir)?, with_.0.id_in(ir)?);
            for index in 0..handle.view(ir)?.num_operands() {
                if handle.view(ir)?.operand(index).map(lib::Value::id) == Some(old) {
                    ir.set_operand(id, index, new).or_value_error()?;
                }
            }
            Ok(())
        })
    }

    /// Makes this one object raise from now on. Code for MLIR does so to what a pass may have
    /// erased, which is noticed here anyway.
    fn _set_invalid(&self) {
        self.is_given_up.store(true, Relaxed);
    }

    /// A deep copy, inserted like a new operation. `ip=False` leaves it detached.
    #[pyo3(signature = (ip=None))]
    fn clone<'py>(&self, py: Python<'py>, ip: Option<Object<'py>>) -> PyResult<Object<'py>> {
        let (handle, point) = (self.handle()?, InsertionPoint::chosen(py, ip)?);
        let point = point.as_ref().map(Py::get);
        if let Some(point) = point.filter(|point| point.block.store.is_joined_to(&handle.store)) {
            let (id, name) = handle.write(py, |ir, id| {
                let (place, copy) = (point.resolve(ir)?, ir.duplicate(id).or_value_error()?);
                ir.insert(place, copy)
                    .and_then(|()| Ok((copy, ir.op(copy)?.name())))
                    .or_value_error()
            })?;
            return OpView::wrap_named(py, point.block.to(py, id), name);
        }
        let copy = match handle
            .read(py, |op| (op.num_operands() == 0).then(|| op.to_module().ok()).flatten())?
        {
            Some(ir) => Handle::owning(handle.context.clone_ref(py), ir),
            // It uses values from outside itself, and so does the copy.
            None => {
                let id = handle.write(py, |ir, id| ir.duplicate(id).or_value_error())?;
                Handle::new(handle.context.clone_ref(py), handle.store.owner_of(id), id)
            }
        };
        if let Some(point) = point {
            point.place(py, &copy)?;
        }
        OpView::wrap(py, copy)
    }

    fn __eq__(&self, other: &Self) -> PyResult<bool> {
        Ok(self.__hash__()? == other.__hash__()?)
    }

    fn __hash__(&self) -> PyResult<u64> {
        Ok(self.handle()?.id.stamp())
    }
}
