//! `context.dialects`, and what it gives.

use dialect_registry::LoadedDialect;
use pyo3::exceptions::{PyAttributeError, PyIndexError, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyString, PyTuple};

use super::{Context, classes};
use crate::error::Raise;
use crate::objects::{Late, Object, hash_of, holds_context, instantiate, list_of};

/// A dialect that is loaded in a context.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct DialectDescriptor {
    context: Py<Context>,
    raw: LoadedDialect<'static>,
}
holds_context!(DialectDescriptor, |this| &this.context);

impl DialectDescriptor {
    #[inline]
    pub(super) fn load(
        context: &Bound<'_, Context>,
        name: &str,
        missing: fn(String) -> PyErr,
    ) -> PyResult<Self> {
        match context.get().raw().find_dialect(name).or_runtime_error()? {
            Some(raw) => Ok(DialectDescriptor { context: context.clone().unbind(), raw }),
            None => {
                let arguments = (name, namespaces(context.get()));
                Err(missing(
                    classes::wrappers(context.py())?
                        .call_method1("not_found", arguments)?
                        .extract()?,
                ))
            }
        }
    }

    fn copy(&self, py: Python<'_>) -> Self {
        DialectDescriptor { context: self.context.clone_ref(py), raw: self.raw }
    }

    #[inline]
    fn into_dialect(self, py: Python<'_>) -> PyResult<Object<'_>> {
        let class = classes::of_dialect(py, self.raw)?;
        match class.constructs {
            true => class.object.bind(py).call1((self,)),
            false => {
                instantiate::<Dialect>(class.object.bind(py), Dialect(Late::Ready(self)).into())
            }
        }
    }
}

#[pymethods]
impl DialectDescriptor {
    #[getter]
    fn namespace(&self) -> &str {
        self.raw.namespace()
    }

    /// The full names of its operations, those of extensions included, in ascending order.
    #[getter]
    fn operation_names(&self) -> PyResult<Vec<&str>> {
        Ok(self
            .raw
            .operations()
            .or_runtime_error()?
            .into_iter()
            .map(|name| name.as_str())
            .collect())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.raw == other.raw
    }

    fn __hash__(&self) -> u64 {
        hash_of(self.raw)
    }

    fn __repr__(&self) -> String {
        format!("<DialectDescriptor {}>", self.namespace())
    }
}

/// The base of the classes that hold a dialect's operation classes.
#[pyclass(frozen, subclass, module = "dialect_registry.ir")]
pub(crate) struct Dialect(Late<DialectDescriptor>);
holds_context!(Dialect, |this| this.0.get().map(|descriptor| &descriptor.context));

impl Dialect {
    fn loaded(&self) -> PyResult<&DialectDescriptor> {
        self.0
            .get()
            .ok_or_else(|| PyRuntimeError::new_err("the constructor must call Dialect.__init__"))
    }
}

#[pymethods]
impl Dialect {
    #[new]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Dialect(Late::empty())
    }

    fn __init__(&self, py: Python<'_>, descriptor: &DialectDescriptor) -> PyResult<()> {
        self.0.fill(descriptor.copy(py), "Dialect")
    }

    #[getter]
    fn descriptor(&self, py: Python<'_>) -> PyResult<DialectDescriptor> {
        Ok(self.loaded()?.copy(py))
    }

    fn __eq__(&self, other: &Self) -> PyResult<bool> {
        Ok(self.loaded()?.raw == other.loaded()?.raw)
    }

    fn __hash__(&self) -> PyResult<u64> {
        Ok(hash_of(self.loaded()?.raw))
    }

    fn __repr__(slf: &Bound<'_, Self>) -> PyResult<String> {
        let (namespace, class) = (slf.get().loaded()?.namespace(), slf.get_type());
        Ok(format!("<Dialect {namespace} (class {}.{})>", class.module()?, class.name()?))
    }
}

/// The dialects of a context, by attribute or by key. Each loads when it is first asked for.
#[pyclass(frozen, mapping, module = "dialect_registry.ir")]
pub(crate) struct Dialects(pub(super) Py<Context>);
holds_context!(Dialects, |this| &this.0);

/// Those that are registered or loaded, in ascending order.
fn namespaces(context: &Context) -> Vec<String> {
    let mut names = context.raw().available_dialects();
    names.extend(
        context.raw().loaded_dialects().iter().map(|dialect| dialect.namespace().to_owned()),
    );
    names.sort();
    names.dedup();
    names
}

#[pymethods]
impl Dialects {
    // With `__getattr__` alone, Python would first make and discard an exception on every access.
    fn __getattribute__<'py>(
        slf: &Bound<'py, Self>,
        name: &Bound<'py, PyString>,
    ) -> PyResult<Object<'py>> {
        let (py, text) = (slf.py(), name.to_str()?);
        if text.starts_with("__") {
            return py.get_type::<PyAny>().call_method1("__getattribute__", (slf, name));
        }
        DialectDescriptor::load(slf.get().0.bind(py), text, PyAttributeError::new_err)?
            .into_dialect(py)
    }

    // Without this, PyO3 would replace the message of the exception.
    fn __getattr__<'py>(
        slf: &Bound<'py, Self>,
        name: &Bound<'py, PyString>,
    ) -> PyResult<Object<'py>> {
        Self::__getattribute__(slf, name)
    }

    fn __getitem__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Object<'py>> {
        DialectDescriptor::load(self.0.bind(py), name, PyIndexError::new_err)?.into_dialect(py)
    }

    /// Like looking it up, this loads the dialect.
    fn __contains__(&self, name: &str) -> PyResult<bool> {
        Ok(self.0.get().raw().find_dialect(name).or_runtime_error()?.is_some())
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        list_of(py, self.__dir__(), |name| Ok(PyString::new(py, &name).into_any()))?.try_iter()
    }

    fn __len__(&self) -> usize {
        self.__dir__().len()
    }

    fn __dir__(&self) -> Vec<String> {
        namespaces(self.0.get())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0.is(&other.0)
    }

    fn __hash__(&self) -> u64 {
        self.0.get().raw().id()
    }
}
