//! `Block` and `Region`.

use dialect_registry::{self as lib, BlockId, BlockPoint, InsertPoint, PrintOptions, RegionId};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyTuple};

use super::insertion::move_op;
use super::linked::{BlockList, OperationIterator, OperationList};
use super::lists::BlockArgumentList;
use super::store::Id;
use super::value::Value;
use super::{Handle, OpView, OperationBase, print};
use crate::error::Raise;
use crate::location::Location;
use crate::objects::{Object, capsule, each, holds_context};
use crate::types::Type;

fn unattached() -> PyErr {
    PyValueError::new_err("it is in no operation")
}

/// The blocks of an operation.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct Region(pub(super) Handle<RegionId>);
holds_context!(Region, |this| &this.0.context);

#[pymethods]
impl Region {
    #[getter]
    fn blocks(&self, py: Python<'_>) -> BlockList {
        BlockList(self.0.copy(py))
    }

    #[getter]
    fn owner<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let owner = self.0.read(py, |region| region.parent_op().map(lib::Op::id))?;
        OpView::wrap(py, self.0.to(py, owner.ok_or_else(unattached)?))
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        Bound::new(py, self.blocks(py))?.try_iter()
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.__hash__() == other.__hash__()
    }

    fn __hash__(&self) -> u64 {
        self.0.id.stamp()
    }
}

/// A list of operations, with arguments.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct Block(pub(super) Handle<BlockId>);
capsule!(Block, c"dialect_registry.ir.Block._CAPIPtr");
holds_context!(Block, |this| &this.0.context);

impl Block {
    /// Makes a block at the place that `point` makes of `anchor`.
    pub(super) fn create<I: Id>(
        anchor: &Handle<I>,
        point: fn(I) -> BlockPoint,
        types: &Object<'_>,
        locations: Option<Object<'_>>,
    ) -> PyResult<Self> {
        let (py, context) = (types.py(), &anchor.context);
        let types = each(types, |ty| Type::in_context(context, &ty))?;
        let locations = match locations {
            Some(given) => each(&given, |location| Location::in_context(context, &location))?,
            None if types.is_empty() => Default::default(),
            None => {
                smallvec::smallvec![Location::in_context(context, Location::chosen(py, None)?.as_any())?; types.len()]
            }
        };
        if locations.len() != types.len() {
            return Err(PyValueError::new_err(format!(
                "Expected {} locations, got: {}",
                types.len(),
                locations.len()
            )));
        }
        let block = anchor.write(py, |ir, id| {
            let block = ir
                .add_block(point(id), &[], lib::Location::unknown(ir.context()))
                .or_value_error()?;
            let mut arguments = types.iter().zip(&locations);
            arguments
                .try_for_each(|(&ty, &at)| ir.add_argument(block, ty, at).map(drop))
                .or_value_error()?;
            Ok(block)
        })?;
        Ok(Block(anchor.to(py, block)))
    }

    fn related<'py>(
        &self,
        py: Python<'py>,
        find: fn(lib::Block<'_, '_>) -> Vec<BlockId>,
    ) -> PyResult<Bound<'py, PyList>> {
        PyList::new(
            py,
            self.0.read(py, |block| find(block))?.into_iter().map(|id| Block(self.0.to(py, id))),
        )
    }
}

#[pymethods]
impl Block {
    #[staticmethod]
    #[pyo3(signature = (parent, arg_types=None, arg_locs=None))]
    fn create_at_start<'py>(
        py: Python<'py>,
        parent: &Region,
        arg_types: Option<Object<'py>>,
        arg_locs: Option<Object<'py>>,
    ) -> PyResult<Self> {
        let types = arg_types.unwrap_or_else(|| PyTuple::empty(py).into_any());
        Self::create(&parent.0, BlockPoint::Start, &types, arg_locs)
    }

    #[pyo3(signature = (*arg_types, arg_locs=None))]
    fn create_before(
        &self,
        arg_types: &Bound<'_, PyTuple>,
        arg_locs: Option<Object<'_>>,
    ) -> PyResult<Self> {
        Self::create(&self.0, BlockPoint::Before, arg_types, arg_locs)
    }

    #[pyo3(signature = (*arg_types, arg_locs=None))]
    fn create_after(
        &self,
        arg_types: &Bound<'_, PyTuple>,
        arg_locs: Option<Object<'_>>,
    ) -> PyResult<Self> {
        Self::create(&self.0, BlockPoint::After, arg_types, arg_locs)
    }

    #[getter]
    fn region(&self, py: Python<'_>) -> PyResult<Region> {
        let region = self.0.read(py, |block| block.region().map(lib::Region::id))?;
        Ok(Region(self.0.to(py, region.ok_or_else(unattached)?)))
    }

    #[getter]
    fn owner<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.region(py)?.owner(py)
    }

    #[getter]
    fn arguments(&self, py: Python<'_>) -> PyResult<BlockArgumentList> {
        BlockArgumentList::of(py, &self.0)
    }

    #[getter]
    fn operations(&self, py: Python<'_>) -> OperationList {
        OperationList(self.0.copy(py))
    }

    #[getter]
    fn successors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.related(py, |block| block.successors().map(lib::Block::id).collect())
    }

    #[getter]
    fn predecessors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.related(py, |block| block.predecessors().map(lib::Block::id).collect())
    }

    fn add_argument<'py>(
        &self,
        py: Python<'py>,
        r#type: &Type,
        loc: &Location,
    ) -> PyResult<Object<'py>> {
        let id =
            self.0.write(py, |ir, id| ir.add_argument(id, r#type.raw, loc.raw).or_value_error())?;
        Value::wrap(py, &self.0, (id, false))
    }

    fn erase_argument(&self, py: Python<'_>, index: usize) -> PyResult<()> {
        self.0.write(py, |ir, _| {
            let argument = self
                .0
                .view(ir)?
                .argument(index)
                .ok_or_else(|| PyIndexError::new_err("index out of range"))?;
            ir.erase_argument(argument.id()).or_value_error()
        })
    }

    /// Moves an operation to its end.
    fn append(&self, py: Python<'_>, operation: &OperationBase) -> PyResult<()> {
        move_op(py, operation.handle()?, &self.0, InsertPoint::End)
    }

    /// Moves it to the end of a region.
    fn append_to(&self, py: Python<'_>, region: &Region) -> PyResult<()> {
        region.0.join(py, &self.0)?;
        self.0.write(py, |ir, id| ir.append_block(region.0.id_in(ir)?, id).or_value_error())?;
        self.0.store.moved(None, &region.0.store);
        Ok(())
    }

    fn __iter__(&self, py: Python<'_>) -> PyResult<OperationIterator> {
        self.operations(py).__iter__(py)
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.0.read_long(py, |block| {
            print::collect(|out| block.write_to(out, &PrintOptions::default()))
        })?
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.__hash__() == other.__hash__()
    }

    fn __hash__(&self) -> u64 {
        self.0.id.stamp()
    }
}
