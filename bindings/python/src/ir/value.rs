//! Values, and their casters.

use dialect_registry::ir::ValueOwner;
use dialect_registry::{self as lib, PrintOptions, ValueId};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyCFunction, PyDict, PyGenericAlias, PyString, PyTuple, PyType};

use super::block::Block;
use super::lists::OpResultList;
use super::store::Id;
use super::{Handle, OpView, OperationBase, print};
use crate::Context;
use crate::error::Raise;
use crate::location::Location;
use crate::objects::{Object, capsule, dump, hash_of, holds_context};
use crate::typeid::{Casters, Family, TypeID, import_casters};
use crate::types::Type;

/// A value's id, and whether it is a result.
pub(super) type Found = (ValueId, bool);

#[inline]
pub(super) fn found(value: lib::Value<'_, '_>) -> Found {
    (value.id(), value.defining_op().is_some())
}

/// A result or a block argument.
#[pyclass(frozen, subclass, module = "dialect_registry.ir")]
pub(crate) struct Value(pub(crate) Handle<ValueId>);
capsule!(Value, c"dialect_registry.ir.Value._CAPIPtr");
holds_context!(Value, |this| &this.0.context);

static CASTERS: Casters = Casters::new("Value");

impl Value {
    /// An `OpResult` or a `BlockArgument`, or what the caster for its type makes of that.
    #[inline]
    pub(super) fn wrap<'py, I: Id>(
        py: Python<'py>,
        from: &Handle<I>,
        found: Found,
    ) -> PyResult<Object<'py>> {
        let value = Self::wrap_uncast(py, from, found)?;
        if CASTERS.is_used() { Self::apply_caster(value) } else { Ok(value) }
    }

    #[inline(never)]
    fn apply_caster(value: Object<'_>) -> PyResult<Object<'_>> {
        let ty = value.cast::<Self>()?.get().0.read(value.py(), |value| value.ty())?;
        import_casters(value.py(), ty.name().as_str())?;
        CASTERS.apply(Family::Type, ty.name().as_str(), value)
    }

    #[inline]
    fn wrap_uncast<'py, I: Id>(
        py: Python<'py>,
        from: &Handle<I>,
        (id, is_result): Found,
    ) -> PyResult<Object<'py>> {
        let base = PyClassInitializer::from(Value(from.to(py, id)));
        Ok(match is_result {
            true => Bound::new(py, base.add_subclass(OpResult))?.into_any(),
            false => Bound::new(py, base.add_subclass(BlockArgument))?.into_any(),
        })
    }

    /// A value, or the one result of an operation or in a list of results.
    #[inline]
    pub(crate) fn coerce(object: Object<'_>) -> PyResult<Bound<'_, Self>> {
        let value = match object {
            _ if object.is_instance_of::<Self>() => object,
            _ if object.is_none() => {
                return Err(PyValueError::new_err("operand value cannot be None"));
            }
            _ if object.is_instance_of::<OpResultList>() && object.len()? == 1 => {
                object.get_item(0)?
            }
            _ => match object.cast::<OperationBase>() {
                Ok(op) => {
                    let (py, op) = (object.py(), op.get());
                    Self::wrap_uncast(py, op.handle()?, op.only_result(py)?)?
                }
                Err(_) => {
                    return Err(PyTypeError::new_err(format!(
                        "expected a Value, got {}",
                        object.get_type().name()?
                    )));
                }
            },
        };
        Ok(value.cast_into()?)
    }

    fn is_result(&self, py: Python<'_>) -> PyResult<bool> {
        self.0.read(py, |value| found(value).1)
    }

    fn index(&self, py: Python<'_>) -> PyResult<usize> {
        self.0.read(py, |value| match value.owner() {
            ValueOwner::Op(_, index) | ValueOwner::Block(_, index) => Ok(index),
            ValueOwner::Placeholder => Err(outside()),
        })?
    }

    fn cast(
        &self,
        py: Python<'_>,
        to_result: bool,
        class: &str,
    ) -> PyResult<PyClassInitializer<Self>> {
        match self.is_result(py)? == to_result {
            true => Ok(Value(self.0.copy(py)).into()),
            false => Err(PyValueError::new_err(format!("Cannot cast value to {class}"))),
        }
    }
}

fn outside() -> PyErr {
    PyValueError::new_err("the value is defined outside the operation that the pass runs on")
}

fn text(py: Python<'_>, value: &Value) -> PyResult<String> {
    value.0.read_long(py, |value| match value.owner() {
        ValueOwner::Op(op, _) => print::collect(|out| op.write_to(out, &PrintOptions::default())),
        ValueOwner::Block(_, index) => {
            Ok(format!("<block argument> of type '{}' at index: {index}", value.ty()))
        }
        ValueOwner::Placeholder => Ok(format!("<outer value> of type '{}'", value.ty())),
    })?
}

#[pymethods]
impl Value {
    /// The other arguments are for the `__init__` of a subclass.
    #[new]
    #[pyo3(signature = (value, *_args, **_kwargs))]
    fn new(
        py: Python<'_>,
        value: &Self,
        _args: &Bound<'_, PyTuple>,
        _kwargs: Option<&Bound<'_, PyDict>>,
    ) -> Self {
        Value(value.0.copy(py))
    }

    /// For subclasses to call. `__new__` has done the work.
    #[allow(unused_variables, reason = "it is a keyword")]
    fn __init__(&self, value: &Self) {}

    #[getter]
    fn context(&self) -> &Py<Context> {
        &self.0.context
    }

    #[getter(r#type)]
    fn ty<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Type::wrap(py, &self.0.context, self.0.read(py, |value| value.ty())?)
    }

    fn set_type(&self, py: Python<'_>, r#type: &Type) -> PyResult<()> {
        self.0.amend(py, |ir, id| ir.set_type(id, r#type.raw).or_value_error())
    }

    #[getter]
    fn location(&self, py: Python<'_>) -> PyResult<Location> {
        Location::new(self.0.context.clone_ref(py), self.0.read(py, |value| value.location())?)
    }

    /// The operation of a result, or the block of an argument.
    #[getter]
    fn owner<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        match self.0.read(py, |value| {
            (value.defining_op().map(lib::Op::id), value.block().map(lib::Block::id))
        })? {
            (Some(op), _) => OpView::wrap(py, self.0.to(py, op)),
            (None, block) => Block(self.0.to(py, block.ok_or_else(outside)?)).into_bound_py_any(py),
        }
    }

    fn maybe_downcast<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Self::wrap(py, &self.0, self.0.read(py, |value| found(value))?)
    }

    /// For annotations such as `Value[IntegerType]`.
    #[classmethod]
    fn __class_getitem__<'py>(
        class: &Bound<'py, PyType>,
        item: &Object<'py>,
    ) -> PyResult<Bound<'py, PyGenericAlias>> {
        PyGenericAlias::new(class.py(), class, item)
    }

    fn dump(&self, py: Python<'_>) -> PyResult<()> {
        dump(&PyString::new(py, &text(py, self)?))
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Value({})", text(py, self)?))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.id.stamp() == other.0.id.stamp()
    }

    fn __hash__(&self) -> u64 {
        hash_of(self.0.id.stamp())
    }
}

/// A value that an operation defines.
#[pyclass(frozen, subclass, extends = Value, module = "dialect_registry.ir")]
pub(crate) struct OpResult;

#[pymethods]
impl OpResult {
    #[new]
    #[pyo3(signature = (value, *_args, **_kwargs))]
    fn new(
        py: Python<'_>,
        value: &Value,
        _args: &Bound<'_, PyTuple>,
        _kwargs: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<PyClassInitializer<Self>> {
        Ok(value.cast(py, true, "OpResult")?.add_subclass(Self))
    }

    #[staticmethod]
    fn isinstance(py: Python<'_>, other: &Value) -> PyResult<bool> {
        other.is_result(py)
    }

    #[getter]
    fn result_number(slf: &Bound<'_, Self>) -> PyResult<usize> {
        slf.as_super().get().index(slf.py())
    }

    fn __str__(slf: &Bound<'_, Self>) -> PyResult<String> {
        Ok(format!("OpResult({})", text(slf.py(), slf.as_super().get())?))
    }
}

/// A value that a block takes.
#[pyclass(frozen, subclass, extends = Value, module = "dialect_registry.ir")]
pub(crate) struct BlockArgument;

#[pymethods]
impl BlockArgument {
    #[new]
    #[pyo3(signature = (value, *_args, **_kwargs))]
    fn new(
        py: Python<'_>,
        value: &Value,
        _args: &Bound<'_, PyTuple>,
        _kwargs: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<PyClassInitializer<Self>> {
        Ok(value.cast(py, false, "BlockArgument")?.add_subclass(Self))
    }

    #[staticmethod]
    fn isinstance(py: Python<'_>, other: &Value) -> PyResult<bool> {
        Ok(!other.is_result(py)?)
    }

    #[getter]
    fn arg_number(slf: &Bound<'_, Self>) -> PyResult<usize> {
        slf.as_super().get().index(slf.py())
    }

    fn set_location(slf: &Bound<'_, Self>, loc: &Location) -> PyResult<()> {
        slf.as_super()
            .get()
            .0
            .amend(slf.py(), |ir, id| ir.set_value_location(id, loc.raw).or_value_error())
    }

    fn __str__(slf: &Bound<'_, Self>) -> PyResult<String> {
        Ok(format!("BlockArgument({})", text(slf.py(), slf.as_super().get())?))
    }
}

/// A decorator for a function that is given each value whose type is of this kind, and returns what
/// Python gets in its place.
#[pyfunction]
#[pyo3(signature = (typeid, *, replace=false))]
fn register_value_caster<'py>(
    py: Python<'py>,
    typeid: &TypeID,
    replace: bool,
) -> PyResult<Bound<'py, PyCFunction>> {
    CASTERS.decorator(py, typeid, replace)
}

pub(super) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let function = wrap_pyfunction!(register_value_caster, module)?;
    function.setattr("__module__", "dialect_registry.ir")?;
    module.add_function(function)
}
