//! Python objects that the library holds: callbacks, and what extensions attach.
//!
//! The library refers to them weakly. The registries, contexts and pass managers that may need one
//! hold it strongly, in a [`Keeper`] that the collector can see, so an object that refers to its
//! context does not leak it.

use pyo3::exceptions::{PyReferenceError, PyTypeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyList, PySet, PyWeakrefReference};

use crate::objects::{Object, holds_context};

/// A reference that does not keep its object alive.
pub(crate) struct Weak(Py<PyWeakrefReference>);

impl Weak {
    pub(crate) fn new(object: &Object<'_>) -> PyResult<Self> {
        Ok(Weak(PyWeakrefReference::new(object)?.unbind()))
    }

    pub(crate) fn get<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.0
            .bind(py)
            .upgrade()
            .ok_or_else(|| PyReferenceError::new_err("its owner has been garbage-collected"))
    }
}

/// Lets any object be in a set and have a weak reference.
#[pyclass(frozen, weakref, module = "dialect_registry._native")]
struct Cell(Py<PyAny>);
holds_context!(Cell, |this| &this.0);

/// The objects that one owner keeps alive. The owner shows the set to the collector.
pub(crate) struct Keeper(pub(crate) Py<PySet>);

impl Keeper {
    pub(crate) fn new(py: Python<'_>) -> PyResult<Self> {
        Ok(Keeper(PySet::empty(py)?.unbind()))
    }

    pub(crate) fn keep(&self, object: &Object<'_>) -> PyResult<Kept> {
        let cell = Bound::new(object.py(), Cell(object.clone().unbind()))?;
        self.0.bind(object.py()).add(&cell)?;
        Weak::new(&cell).map(Kept)
    }

    pub(crate) fn keep_function(&self, function: &Object<'_>) -> PyResult<Kept> {
        crate::pool::expect_callbacks();
        match function.is_callable() {
            true => self.keep(function),
            false => Err(PyTypeError::new_err(format!(
                "expected a function, got {}",
                function.get_type().name()?
            ))),
        }
    }

    /// Keeps what `other` does by now.
    pub(crate) fn keep_all(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        match other.0.bind(py).is_empty() {
            true => Ok(()),
            false => self.0.call_method1(py, intern!(py, "update"), (&other.0,)).map(drop),
        }
    }
}

/// What initializers and extensions have made for a context and its forks, which all share it. As
/// in the library, each one's objects last while both its function and one of those contexts do.
///
/// The list holds a `WeakKeyDictionary` from a function's cell to a set, once there is need of one.
pub(crate) struct Products(pub(crate) Py<PyList>);

impl Products {
    pub(crate) fn new(py: Python<'_>) -> Self {
        Products(PyList::empty(py).unbind())
    }

    pub(crate) fn share(&self, py: Python<'_>) -> Self {
        Products(self.0.clone_ref(py))
    }

    pub(crate) fn keeper_for(&self, py: Python<'_>, function: &Kept) -> PyResult<Keeper> {
        let list = self.0.bind(py);
        if list.is_empty() {
            list.append(py.import("weakref")?.call_method0("WeakKeyDictionary")?)?;
        }
        let set = list
            .get_item(0)?
            .call_method1("setdefault", (function.0.get(py)?, PySet::empty(py)?))?;
        Ok(Keeper(set.cast_into::<PySet>()?.unbind()))
    }
}

/// An object that lives as long as any of its keepers.
pub(crate) struct Kept(Weak);

impl Kept {
    pub(crate) fn get<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Ok(self.0.get(py)?.cast::<Cell>()?.get().0.bind(py).clone())
    }
}

/// A key that is the same for the same object, as long as that lives.
pub(crate) fn key_of(object: &Object<'_>) -> PyResult<String> {
    let name =
        object.getattr("__qualname__").or_else(|_| object.get_type().getattr("__qualname__"))?;
    Ok(format!("{name} at {:p}", object.as_ptr()))
}
