//! `TypeID`, and the casters that are registered under one.
//!
//! A kind of type or attribute is known by the name that it is declared under, which is the same in
//! every context, however its dialect was defined.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use dialect_registry::{Name, NameKind};
use foldhash::HashMap;
use parking_lot::RwLock;
use pyo3::exceptions::{PyAttributeError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCFunction, PyDict, PyList, PyString, PyTuple, PyType};

use crate::context::classes::wrappers;
use crate::error::Raise;
use crate::objects::{Object, capsule};

/// Types and attributes are named apart: there is a `builtin.integer` of each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    Type,
    Attribute,
}

/// What all types or attributes of one kind share, such as all ranked tensor types.
#[pyclass(frozen, eq, hash, module = "dialect_registry.ir")]
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct TypeID {
    family: Family,
    name: Box<str>,
}
capsule!(TypeID, c"dialect_registry.ir.TypeID._CAPIPtr");

impl TypeID {
    pub(crate) fn new(family: Family, name: &str) -> Self {
        TypeID { family, name: name.into() }
    }

    /// The one for a name that a dialect must declare.
    pub(crate) fn declared<K: NameKind>(family: Family, name: Name<'_, K>) -> PyResult<Self> {
        match name.is_registered().or_runtime_error()? {
            true => Ok(Self::new(family, name.as_str())),
            false => Err(PyValueError::new_err(format!("no dialect declares '{}'", name.as_str()))),
        }
    }
}

#[pymethods]
impl TypeID {
    fn __repr__(&self) -> String {
        let sigil = if self.family == Family::Type { '!' } else { '#' };
        format!("TypeID({sigil}{})", self.name)
    }
}

/// The class property `static_typeid`. It follows the class's `type_name` or `attr_name`, so a
/// subclass in Python that sets that has one too.
#[pyclass(frozen, module = "dialect_registry._native")]
pub(crate) struct StaticTypeID(pub(crate) Family);

#[pymethods]
impl StaticTypeID {
    fn __get__(&self, _instance: Object<'_>, class: Bound<'_, PyType>) -> PyResult<TypeID> {
        let name =
            class.getattr_opt(if self.0 == Family::Type { "type_name" } else { "attr_name" })?;
        match name.and_then(|name| name.cast_into::<PyString>().ok()) {
            Some(name) => Ok(TypeID::new(self.0, name.to_str()?)),
            None => Err(PyAttributeError::new_err(format!("{} has no typeid.", class.name()?))),
        }
    }
}

type ByName = HashMap<Box<str>, Py<PyAny>>;

/// Functions that give objects a class of the user's, by [`TypeID`].
pub(crate) struct Casters {
    /// What they are casters of, for messages: "Type" or "Value".
    noun: &'static str,
    is_used: AtomicBool,
    /// By family. No Python code runs under the lock.
    tables: LazyLock<RwLock<[ByName; 2]>>,
}

/// The casters of types and attributes.
pub(crate) static TYPE_CASTERS: Casters = Casters::new("Type");

impl Casters {
    pub(crate) const fn new(noun: &'static str) -> Self {
        Casters { noun, is_used: AtomicBool::new(false), tables: LazyLock::new(RwLock::default) }
    }

    /// Whether any is registered. Ask this first: finding an object's name costs a lookup.
    #[inline]
    pub(crate) fn is_used(&self) -> bool {
        self.is_used.load(Ordering::Acquire)
    }

    /// What the caster for `name`, such as `builtin.integer`, makes of `object`, or else `object`.
    pub(crate) fn apply<'py>(
        &self,
        family: Family,
        name: &str,
        object: Object<'py>,
    ) -> PyResult<Object<'py>> {
        let py = object.py();
        let caster = self.tables.read()[family as usize].get(name).map(|it| it.bind(py).clone());
        match caster {
            Some(caster) => caster.call1((object,)),
            None => Ok(object),
        }
    }

    /// A decorator that registers a function under `id`.
    pub(crate) fn decorator<'py>(
        &'static self,
        py: Python<'py>,
        id: &TypeID,
        replace: bool,
    ) -> PyResult<Bound<'py, PyCFunction>> {
        let id = id.clone();
        let register = move |arguments: &Bound<'_, PyTuple>, _: Option<&Bound<'_, PyDict>>| {
            let (caster,): (Object<'_>,) = arguments.extract()?;
            self.insert(&id, &caster, replace).map(|()| caster.unbind())
        };
        PyCFunction::new_closure(py, Some(c"register"), None, register)
    }

    fn insert(&self, id: &TypeID, caster: &Object<'_>, replace: bool) -> PyResult<()> {
        if !caster.is_callable() {
            let class = caster.get_type().name()?;
            return Err(PyTypeError::new_err(format!("expected a function, got {class}")));
        }
        let mut tables = self.tables.write();
        let table = &mut tables[id.family as usize];
        if let Some(first) = table.get(&id.name).filter(|_| !replace) {
            let first = first.bind(caster.py()).clone();
            // Printing it may run Python code.
            drop(tables);
            return Err(PyRuntimeError::new_err(format!(
                "{} caster is already registered: {first}, for '{}'; pass replace=True to replace it",
                self.noun, id.name
            )));
        }
        let replaced = table.insert(id.name.clone(), caster.clone().unbind());
        self.is_used.store(true, Ordering::Release);
        // Freeing the old one may run Python code.
        drop(tables);
        drop(replaced);
        Ok(())
    }
}

/// Imports the Python module of the dialect that `name` is in, since that may register casters.
pub(crate) fn import_casters(py: Python<'_>, name: &str) -> PyResult<()> {
    static PREFIXES: PyOnceLock<Py<PyList>> = PyOnceLock::new();
    /// For each namespace, how many prefixes have been searched.
    static SEARCHED: LazyLock<RwLock<HashMap<Box<str>, usize>>> = LazyLock::new(RwLock::default);

    let find = || PyResult::Ok(wrappers(py)?.getattr("search_prefixes")?.cast_into()?.unbind());
    let count = PREFIXES.get_or_try_init(py, find)?.bind(py).len();
    // The first prefix is this package's, which has no casters.
    if count <= 1 {
        return Ok(());
    }
    let namespace = name.split_once('.').map_or(name, |(namespace, _)| namespace);
    if SEARCHED.read().get(namespace) != Some(&count) {
        wrappers(py)?.call_method1("import_wrappers", (namespace,))?;
        SEARCHED.write().insert(namespace.into(), count);
    }
    Ok(())
}

/// A decorator for a function that is given each type or attribute of this kind, and returns what
/// Python gets in its place.
#[pyfunction]
#[pyo3(signature = (typeid, *, replace=false))]
pub(crate) fn register_type_caster<'py>(
    py: Python<'py>,
    typeid: &TypeID,
    replace: bool,
) -> PyResult<Bound<'py, PyCFunction>> {
    TYPE_CASTERS.decorator(py, typeid, replace)
}
