//! The lists of operands, results, arguments, regions and successors. Each is a view: it reads the
//! IR when an item is asked for.

use dialect_registry::{self as lib, BlockId, OpId, RegionId};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PySlice};
use smallvec::SmallVec;

use super::block::{Block, Region};
use super::store::Id;
use super::value::{Value, found};
use super::{Handle, OpView};
use crate::error::Raise;
use crate::objects::{Object, add_classes, holds_context, list_of, position};
use crate::types::Type;

const OUT_OF_RANGE: &str = "index out of range";

/// The positions that a list shows: all, or those of a slice.
#[derive(Clone, Copy)]
struct Span {
    start: isize,
    step: isize,
    length: usize,
}

impl Span {
    fn whole(length: usize) -> Self {
        Span { start: 0, step: 1, length }
    }

    fn nth(self, index: usize) -> usize {
        (self.start + self.step * index as isize) as usize
    }

    fn at(self, index: isize) -> PyResult<usize> {
        position(index, self.length, OUT_OF_RANGE).map(|index| self.nth(index))
    }

    fn positions(self) -> impl Iterator<Item = usize> {
        (0..self.length).map(move |index| self.nth(index))
    }

    fn slice(self, slice: &Bound<'_, PySlice>) -> PyResult<Self> {
        let inner = slice.indices(self.length as isize)?;
        // With fewer than two items the step does not matter, and may be huge.
        let step = if inner.slicelength > 1 { inner.step } else { 1 };
        Ok(Span {
            start: self.start + self.step * inner.start,
            step: self.step * step,
            length: inner.slicelength,
        })
    }
}

/// A list that can be indexed in constant time: how long it is, its item, and that as an object.
macro_rules! lists {
    ($($(#[$meta:meta])* $class:ident($id:ty): $length:path, $item:path => $found:expr, $wrap:expr;)*) => {$(
        $(#[$meta])*
        #[pyclass(frozen, sequence, module = "dialect_registry.ir")]
        pub(crate) struct $class(Handle<$id>, Span);
        holds_context!($class, |this| &this.0.context);

        impl $class {
            #[inline]
            pub(super) fn of(py: Python<'_>, owner: &Handle<$id>) -> PyResult<Self> {
                Ok(Self(owner.copy(py), Span::whole(owner.read(py, |owner| $length(owner))?)))
            }

            fn items<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
                let items: SmallVec<[_; 4]> = self.0.read(py, |owner| {
                    self.1.positions().map_while(|at| $item(owner, at)).map($found).collect()
                })?;
                list_of(py, items, |item| $wrap(py, &self.0, item))
            }
        }

        #[pymethods]
        impl $class {
            fn __len__(&self) -> usize {
                self.1.length
            }

            fn __getitem__<'py>(&self, key: &Object<'py>) -> PyResult<Object<'py>> {
                let py = key.py();
                if let Ok(slice) = key.cast::<PySlice>() {
                    return Self(self.0.copy(py), self.1.slice(slice)?).into_bound_py_any(py);
                }
                let at = self.1.at(key.extract()?)?;
                let item = self.0.read(py, |owner| $item(owner, at).map($found))?;
                $wrap(py, &self.0, item.ok_or_else(|| PyIndexError::new_err(OUT_OF_RANGE))?)
            }

            fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
                self.items(py)?.try_iter()
            }

            fn __concat__<'py>(&self, other: &Object<'py>) -> PyResult<Bound<'py, PyList>> {
                let all = self.items(other.py())?;
                all.call_method1("extend", (other,)).map(|_| all)
            }
        }
    )*};
}

fn wrap_region<'py>(py: Python<'py>, from: &Handle<OpId>, id: RegionId) -> PyResult<Object<'py>> {
    Region(from.to(py, id)).into_bound_py_any(py)
}

pub(super) fn wrap_block<'py, I: Id>(
    py: Python<'py>,
    from: &Handle<I>,
    id: BlockId,
) -> PyResult<Object<'py>> {
    Block(from.to(py, id)).into_bound_py_any(py)
}

lists! {
    OpOperandList(OpId): lib::Op::num_operands, lib::Op::operand => found, Value::wrap;
    OpResultList(OpId): lib::Op::num_results, lib::Op::result => found, Value::wrap;
    OpSuccessors(OpId): lib::Op::num_successors, lib::Op::successor => lib::Block::id, wrap_block;
    RegionSequence(OpId): lib::Op::num_regions, lib::Op::region => lib::Region::id, wrap_region;
    BlockArgumentList(BlockId): lib::Block::num_arguments, lib::Block::argument => found, Value::wrap;
}

#[pymethods]
impl OpOperandList {
    fn __setitem__(&self, py: Python<'_>, index: isize, value: &Value) -> PyResult<()> {
        let at = self.1.at(index)?;
        self.0.join(py, &value.0)?;
        self.0.amend(py, |ir, id| ir.set_operand(id, at, value.0.id_in(ir)?).or_value_error())
    }
}

#[pymethods]
impl OpSuccessors {
    fn __setitem__(&self, py: Python<'_>, index: isize, block: &Block) -> PyResult<()> {
        let at = self.1.at(index)?;
        self.0.join(py, &block.0)?;
        self.0.amend(py, |ir, id| ir.set_successor(id, at, block.0.id_in(ir)?).or_value_error())
    }
}

#[pymethods]
impl OpResultList {
    #[getter]
    fn types<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let types: Vec<_> = self.0.read(py, |op| {
            self.1.positions().map_while(|at| Some(op.result(at)?.ty())).collect()
        })?;
        list_of(py, types, |ty| Type::wrap(py, &self.0.context, ty))
    }

    #[getter]
    fn owner<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        OpView::wrap(py, self.0.copy(py))
    }
}

#[pymethods]
impl BlockArgumentList {
    #[getter]
    fn types<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        let types: Vec<_> = self.0.read(py, |block| {
            self.1.positions().map_while(|at| Some(block.argument(at)?.ty())).collect()
        })?;
        list_of(py, types, |ty| Type::wrap(py, &self.0.context, ty))
    }
}

pub(super) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_classes!(module; BlockArgumentList, OpOperandList, OpResultList, OpSuccessors, RegionSequence);
    Ok(())
}
