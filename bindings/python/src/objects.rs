//! Plumbing that the classes share.

use std::convert::identity;
use std::ffi::CStr;
use std::hash::{BuildHasher, Hash};
use std::sync::OnceLock;

use pyo3::exceptions::{PyIndexError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyCapsule, PyList, PyString, PyTuple, PyType};
use pyo3::{PyClass, intern};
use smallvec::SmallVec;

pub(crate) type Object<'py> = Bound<'py, PyAny>;

/// Adds classes to a module.
macro_rules! add_classes {
    ($module:expr; $($class:ty),* $(,)?) => {{
        $($module.add_class::<$class>()?;)*
    }};
}
pub(crate) use add_classes;

/// Adds functions to a module.
macro_rules! add_functions {
    ($module:expr; $($function:path),* $(,)?) => {{
        $($module.add_function(wrap_pyfunction!($function, $module)?)?;)*
    }};
}
pub(crate) use add_functions;

/// Defines a class whose members have a `name` and a `value`, like those of an `enum.Enum`.
/// Importing that module would take longer than importing this package.
macro_rules! enumeration {
    ($visibility:vis $class:ident in $module:literal: $($member:ident),*) => {
        #[pyclass(frozen, eq, hash, from_py_object, module = $module)]
        #[derive(Clone, Copy, PartialEq, Hash)]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "Python's spelling")]
        $visibility enum $class {
            $($member),*
        }

        #[pymethods]
        impl $class {
            #[getter]
            fn name(&self) -> &'static str {
                [$(stringify!($member)),*][self.value()]
            }

            #[getter]
            fn value(&self) -> usize {
                *self as usize
            }
        }
    };
}
pub(crate) use enumeration;

pyo3::import_exception!(dialect_registry._refusals, WrongClassError);
pyo3::import_exception!(dialect_registry._refusals, WrongValueError);

/// The error for an `item` of a list that is no `noun`, and of which `purpose` was to be made.
#[cold]
pub(crate) fn wrong_item(item: &Object<'_>, noun: &str, purpose: &str) -> PyErr {
    let guess = if item.is_none() { " (None?)" } else { "" };
    item.get_type().name().map_or_else(identity, |class| {
        WrongClassError::new_err(format!(
            "Invalid {noun}{guess} when attempting to create {purpose}: got {class}"
        ))
    })
}

/// Shows the collector the context that a class holds, so that cycles through it are freed.
macro_rules! holds_context {
    ($class:ty, |$this:ident| $context:expr) => {
        #[pymethods]
        impl $class {
            fn __traverse__(&self, visit: pyo3::PyVisit<'_>) -> Result<(), pyo3::PyTraverseError> {
                let $this = self;
                visit.call($context)
            }
        }
    };
}
pub(crate) use holds_context;

/// Gives a class `_CAPIPtr` and `_CAPICreate`. The capsule keeps the object alive.
macro_rules! capsule {
    ($class:ty, $name:literal) => {
        #[pymethods]
        impl $class {
            #[getter(_CAPIPtr)]
            fn to_capsule<'py>(
                slf: Bound<'py, Self>,
            ) -> PyResult<Bound<'py, pyo3::types::PyCapsule>> {
                pyo3::types::PyCapsule::new_with_value(slf.py(), slf.into_any().unbind(), $name)
            }

            #[staticmethod]
            #[pyo3(name = "_CAPICreate")]
            fn from_capsule<'py>(
                capsule: &Bound<'py, pyo3::types::PyCapsule>,
            ) -> PyResult<Bound<'py, PyAny>> {
                $crate::objects::open_capsule(capsule, $name)
            }
        }
    };
}
pub(crate) use capsule;

pub(crate) fn open_capsule<'py>(
    capsule: &Bound<'py, PyCapsule>,
    name: &CStr,
) -> PyResult<Object<'py>> {
    let pointer = capsule.pointer_checked(Some(name)).map_err(|_| {
        PyValueError::new_err(format!(
            "expected a capsule named {name:?}, got {capsule}; objects of other libraries, MLIR \
             included, cannot be shared, so pass the IR as text"
        ))
    })?;
    // SAFETY: only `capsule!` uses this name, and it stores a `Py<PyAny>`.
    Ok(unsafe { pointer.cast::<Py<PyAny>>().as_ref() }.bind(capsule.py()).clone())
}

/// An instance of `class`, a Python subclass of `T`, made without running its constructor.
#[inline]
pub(crate) fn instantiate<'py, T: PyClass>(
    class: &Bound<'py, PyType>,
    contents: PyClassInitializer<T>,
) -> PyResult<Object<'py>> {
    if !class.is_subclass_of::<T>()? {
        return Err(PyTypeError::new_err(format!(
            "{class} must derive from {}",
            T::type_object(class.py())
        )));
    }
    let py = class.py();
    // SAFETY: the class derives from `T`, and the result is a new reference.
    unsafe {
        let object =
            pyo3::impl_::pymethods::tp_new_impl::<_, T>(py, contents, class.as_type_ptr())?;
        Ok(Bound::from_owned_ptr(py, object))
    }
}

/// Runs `work`, which must not call Python code, with no collection of garbage. From 3.12 on, only
/// Python code starts one.
pub(crate) fn without_collector<R>(_attached: Python<'_>, work: impl FnOnce() -> R) -> R {
    // SAFETY: this thread is attached.
    let was_enabled = cfg!(not(Py_3_12)) && unsafe { pyo3::ffi::PyGC_Disable() } != 0;
    let outcome = work();
    if was_enabled {
        // SAFETY: as above.
        unsafe { pyo3::ffi::PyGC_Enable() };
    }
    outcome
}

/// Converts each item of an iterable. Unlike extracting a `Vec`, this trusts no reported length.
#[inline]
pub(crate) fn each<'py, T>(
    items: &Object<'py>,
    mut convert: impl FnMut(Object<'py>) -> PyResult<T>,
) -> PyResult<SmallVec<[T; 4]>> {
    let mut all = SmallVec::new();
    for_each(items, |item| convert(item).map(|item| all.push(item)))?;
    Ok(all)
}

#[inline]
pub(crate) fn for_each<'py>(
    items: &Object<'py>,
    mut visit: impl FnMut(Object<'py>) -> PyResult<()>,
) -> PyResult<()> {
    if let Ok(list) = items.cast_exact::<PyList>() {
        list.iter().try_for_each(visit)
    } else if let Ok(tuple) = items.cast_exact::<PyTuple>() {
        tuple.iter().try_for_each(visit)
    } else {
        items.try_iter()?.try_for_each(|item| visit(item?))
    }
}

/// A list of what `wrap` makes of each item.
pub(crate) fn list_of<'py, T>(
    py: Python<'py>,
    items: impl IntoIterator<Item = T>,
    wrap: impl FnMut(T) -> PyResult<Object<'py>>,
) -> PyResult<Bound<'py, PyList>> {
    PyList::new(py, items.into_iter().map(wrap).collect::<PyResult<Vec<_>>>()?)
}

/// The position that a Python index, which may count from the end, stands for.
pub(crate) fn position(index: isize, length: usize, message: &'static str) -> PyResult<usize> {
    let position = if index < 0 { length.checked_add_signed(index) } else { Some(index as usize) };
    position.filter(|&position| position < length).ok_or_else(|| PyIndexError::new_err(message))
}

/// The bytes of a `str` or `bytes`.
#[inline]
pub(crate) fn bytes_of<'a>(text: &'a Object<'_>) -> PyResult<&'a [u8]> {
    match text.cast::<PyString>() {
        Ok(text) => Ok(text.to_str()?.as_bytes()),
        Err(_) => match text.cast::<PyBytes>() {
            Ok(bytes) => Ok(bytes.as_bytes()),
            Err(_) => Err(PyTypeError::new_err(format!(
                "expected str or bytes, got {}",
                text.get_type().name()?
            ))),
        },
    }
}

#[inline]
pub(crate) fn hash_of(value: impl Hash) -> u64 {
    foldhash::fast::FixedState::default().hash_one(value)
}

/// `ClassName(text)`.
pub(crate) fn labelled(object: &Object<'_>, text: impl std::fmt::Display) -> PyResult<String> {
    Ok(format!("{}({text})", object.get_type().name()?))
}

/// Writes an object's text to `sys.stderr`, as `dump` does.
pub(crate) fn dump(object: &Object<'_>) -> PyResult<()> {
    let py = object.py();
    let text = format!("{}\n", object.str()?.to_str()?.trim_end());
    py.import(intern!(py, "sys"))?.getattr("stderr")?.call_method1("write", (text,)).map(drop)
}

/// The contents of an object that Rust makes whole, or that Python makes empty for `__init__` to
/// fill. A plain `OnceLock` would cost the first kind two atomic operations.
pub(crate) enum Late<T> {
    Ready(T),
    Awaited(OnceLock<Box<T>>),
}

impl<T> Late<T> {
    pub(crate) fn empty() -> Self {
        Late::Awaited(OnceLock::new())
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        match self {
            Late::Ready(contents) => Some(contents),
            Late::Awaited(contents) => contents.get().map(Box::as_ref),
        }
    }

    /// `class` is for the error, if it is filled already.
    pub(crate) fn fill(&self, contents: T, class: &str) -> PyResult<()> {
        match self {
            Late::Awaited(place) if place.set(Box::new(contents)).is_ok() => Ok(()),
            _ => Err(PyRuntimeError::new_err(format!("the {class} is initialized already"))),
        }
    }
}
