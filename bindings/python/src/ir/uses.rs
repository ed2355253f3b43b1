//! The uses of a value.

use dialect_registry::OpId;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList};

use super::{Handle, OpView, OperationBase, Value};
use crate::error::Raise;
use crate::objects::{Object, each, holds_context};

/// One use of a value.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct OpOperand {
    op: Handle<OpId>,
    #[pyo3(get)]
    operand_number: usize,
}
holds_context!(OpOperand, |this| &this.op.context);

#[pymethods]
impl OpOperand {
    #[getter]
    fn owner<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        OpView::wrap(py, self.op.copy(py))
    }
}

#[pymethods]
impl Value {
    /// Its uses as they are now, so the IR may be changed along the way.
    #[getter]
    fn uses<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let uses: Vec<_> = self
            .0
            .read(py, |value| value.uses().map(|one| (one.op().id(), one.index())).collect())?;
        let uses = uses
            .into_iter()
            .map(|(op, operand_number)| OpOperand { op: self.0.to(py, op), operand_number });
        PyList::new(py, uses)?.try_iter()
    }

    fn replace_all_uses_with(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        self.0.join(py, &other.0)?;
        self.0.amend(py, |ir, id| ir.replace_all_uses(id, other.0.id_in(ir)?).or_value_error())
    }

    /// `exceptions` is an operation or a list of them.
    fn replace_all_uses_except(&self, with_: &Self, exceptions: Object<'_>) -> PyResult<()> {
        let py = exceptions.py();
        let stamp = |op: Object<'_>| Ok(op.cast::<OperationBase>()?.get().handle()?.id.stamp());
        let mut spared = match exceptions.is_instance_of::<OperationBase>() {
            true => smallvec::smallvec![stamp(exceptions)?],
            false => each(&exceptions, stamp)?,
        };
        spared.sort_unstable();
        self.0.join(py, &with_.0)?;
        self.0.amend(py, |ir, id| {
            let new = with_.0.id_in(ir)?;
            ir.replace_uses_where(id, new, |one| {
                spared.binary_search(&one.op().id().stamp()).is_err()
            })
            .or_value_error()
        })
    }
}
