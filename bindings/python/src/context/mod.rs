//! `Context`, and what it offers: registries and dialects.
//!
//! Lifetimes are erased here. [`Context::raw`] hands out a `'static` borrow, which is sound because
//! every object that stores something made from it also stores the context, and checks that it is
//! the right one.

pub(crate) mod classes;
pub(crate) mod defaults;
mod dialects;
pub(crate) mod loading;
mod registry;
mod threads;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use dialect_registry as lib;
use foldhash::HashMap;
use parking_lot::Mutex;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit, intern};

use self::defaults::{Current, Frame};
use self::dialects::{Dialect, DialectDescriptor, Dialects};
pub(crate) use self::registry::DialectRegistry;
use self::threads::ThreadPool;
use crate::error::Raise;
use crate::kept::{Keeper, Products, Weak};
use crate::objects::{Object, add_classes, capsule, for_each, instantiate, without_collector};
use crate::pool;

#[derive(Default)]
struct LiveModules(AtomicUsize);

/// How many `Module` objects of a context exist.
pub(crate) fn live_modules(context: &lib::Context) -> &AtomicUsize {
    &context.state::<LiveModules>().0
}

/// The way back from the id of one of the library's contexts to the Python object, for callbacks.
static LIVE: LazyLock<Mutex<HashMap<u64, Weak>>> = LazyLock::new(Mutex::default);

/// The dialects that are loaded, and the types and attributes that have been made.
#[pyclass(frozen, subclass, weakref, dict, module = "dialect_registry.ir")]
pub(crate) struct Context {
    shared: Arc<lib::Context>,
    /// The Python functions that its dialects and extensions call.
    pub(crate) keeper: Keeper,
    products: Products,
    /// The `DiagnosticHandler`s, to which the library refers weakly.
    pub(crate) handlers: Py<PyList>,
    pub(crate) emits_errors: AtomicBool,
}
capsule!(Context, c"dialect_registry.ir.Context._CAPIPtr");

impl Context {
    fn wrap<'py>(
        class: &Bound<'py, PyType>,
        raw: lib::Context,
        keeper: Keeper,
        products: Products,
    ) -> PyResult<Bound<'py, Self>> {
        raw.quote_operations(true);
        let (id, handlers, emits_errors) =
            (raw.id(), PyList::empty(class.py()).unbind(), AtomicBool::new(false));
        let context = Context { shared: Arc::new(raw), keeper, products, handlers, emits_errors };
        // Python 3.11 makes the `__dict__` before PyO3 fills the object in, and may collect as it
        // does.
        let context = without_collector(class.py(), || instantiate::<Self>(class, context.into()))?;
        let context = context.cast_into::<Self>()?;
        let weak = Weak::new(&context)?;
        LIVE.lock().insert(id, weak);
        Ok(context)
    }

    fn with_registry<'py>(
        class: &Bound<'py, PyType>,
        registry: &DialectRegistry,
    ) -> PyResult<Bound<'py, Self>> {
        let (py, keeper, products) =
            (class.py(), Keeper::new(class.py())?, Products::new(class.py()));
        let raw = loading::constructing(products.share(py), || {
            lib::Context::with_registry(&registry.raw)
        });
        keeper.keep_all(py, &registry.keeper)?;
        Self::wrap(class, raw.or_runtime_error()?, keeper, products)
    }

    /// The Python object for the context with this id.
    pub(crate) fn of(py: Python<'_>, id: u64) -> PyResult<Py<Self>> {
        let context = LIVE.lock().get(&id).map(|context| context.get(py));
        let context = context
            .ok_or_else(|| PyRuntimeError::new_err("the context was not created from Python"))??;
        Ok(context.cast_into::<Self>()?.unbind())
    }

    /// Whoever stores what this leads to must store this context beside it.
    #[inline]
    pub(crate) fn raw(&self) -> &'static lib::Context {
        // SAFETY: see the module's documentation.
        unsafe { &*Arc::as_ptr(&self.shared) }
    }

    pub(crate) fn shared(&self) -> Arc<lib::Context> {
        Arc::clone(&self.shared)
    }

    /// Refuses something whose context is `owner`, unless that is this one.
    #[inline]
    pub(crate) fn check(&self, owner: &lib::Context, what: &str) -> PyResult<()> {
        match owner == self.raw() {
            true => Ok(()),
            false => Err(PyValueError::new_err(format!("the {what} belongs to another context"))),
        }
    }

    /// Runs work that is long, or may use rayon, without the interpreter.
    pub(crate) fn detached<R: Send>(py: Python<'_>, work: impl FnOnce() -> R + Send) -> R {
        py.detach(|| pool::share(work))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let weak = LIVE.lock().remove(&self.shared.id());
        drop(weak);
    }
}

#[pymethods]
impl Context {
    /// The arguments are for `__init__`, which a subclass may replace.
    #[new]
    #[classmethod]
    #[pyo3(signature = (*_args, **_kwargs))]
    fn new<'py>(
        class: &Bound<'py, PyType>,
        _args: &Bound<'py, PyTuple>,
        _kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, Self>> {
        let py = class.py();
        let registry = class.getattr(intern!(py, "_site"))?.getattr(intern!(py, "registry"))?;
        Self::with_registry(class, registry.cast::<DialectRegistry>()?.get())
    }

    #[pyo3(signature = (load_on_create_dialects=None, thread_pool=None))]
    fn __init__(
        slf: &Bound<'_, Self>,
        load_on_create_dialects: Option<Object<'_>>,
        thread_pool: Option<&ThreadPool>,
    ) -> PyResult<()> {
        let py = slf.py();
        let site = slf.get_type().getattr(intern!(py, "_site"))?;
        for_each(&site.getattr(intern!(py, "hooks"))?, |hook| hook.call1((slf,)).map(drop))?;
        if let Some(pool) = thread_pool {
            slf.get().set_thread_pool(pool);
        }
        let names = load_on_create_dialects
            .map_or_else(|| site.getattr(intern!(py, "load_on_create_dialects")), Ok)?;
        for_each(&names, |name| Self::get_dialect_descriptor(slf, name.extract()?).map(drop))
    }

    /// A context that no site initializer has touched. It has `builtin`, and what `registry` holds.
    #[staticmethod]
    #[pyo3(signature = (registry=None))]
    fn bare<'py>(
        py: Python<'py>,
        registry: Option<&DialectRegistry>,
    ) -> PyResult<Bound<'py, Self>> {
        let class = py.get_type::<Self>();
        match registry {
            Some(registry) => Self::with_registry(&class, registry),
            None => Self::wrap(&class, lib::Context::new(), Keeper::new(py)?, Products::new(py)),
        }
    }

    /// An independent context with the same dialects, settings and handlers.
    fn fork<'py>(slf: &Bound<'py, Self>) -> PyResult<Bound<'py, Self>> {
        let (raw, keeper) = (slf.get().raw().fork(), Keeper::new(slf.py())?);
        keeper.keep_all(slf.py(), &slf.get().keeper)?;
        let fork = Self::wrap(&slf.get_type(), raw, keeper, slf.get().products.share(slf.py()))?;
        fork.get().handlers.call_method1(
            slf.py(),
            intern!(slf.py(), "extend"),
            (&slf.get().handlers,),
        )?;
        fork.get().emits_errors.store(slf.get().emits_errors.load(Relaxed), Relaxed);
        Ok(fork)
    }

    #[staticmethod]
    fn _get_live_count() -> usize {
        LIVE.lock().len()
    }

    fn _get_live_module_count(&self) -> usize {
        live_modules(self.raw()).load(Relaxed)
    }

    #[classattr]
    fn current() -> Current {
        Current::Context
    }

    fn __enter__(slf: Py<Self>, py: Python<'_>) -> Py<Self> {
        Frame::of(py, &slf).push(py);
        slf
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(slf: &Bound<'_, Self>, _exception: &Bound<'_, PyTuple>) -> PyResult<()> {
        defaults::pop(slf, "Context")
    }

    #[getter]
    fn dialects(slf: Py<Self>) -> Dialects {
        Dialects(slf)
    }

    #[getter]
    fn d(slf: Py<Self>) -> Dialects {
        Dialects(slf)
    }

    fn get_dialect_descriptor(
        slf: &Bound<'_, Self>,
        dialect_name: &str,
    ) -> PyResult<DialectDescriptor> {
        DialectDescriptor::load(slf, dialect_name, PyValueError::new_err)
    }

    /// The namespaces of the dialects that have been loaded so far, in ascending order.
    #[getter]
    fn loaded_dialects(&self) -> Vec<&str> {
        self.raw().loaded_dialects().into_iter().map(|dialect| dialect.namespace()).collect()
    }

    #[getter]
    fn allow_unregistered_dialects(&self) -> bool {
        self.raw().allows_unregistered_dialects()
    }

    #[setter]
    fn set_allow_unregistered_dialects(&self, allow: bool) {
        self.raw().allow_unregistered_dialects(allow);
    }

    /// Whether errors go to the handlers, and not into the `MLIRError`.
    #[getter]
    fn emit_error_diagnostics(&self) -> bool {
        self.emits_errors.load(Relaxed)
    }

    #[setter]
    fn set_emit_error_diagnostics(&self, emit: bool) {
        self.emits_errors.store(emit, Relaxed);
    }

    /// Whether a registered dialect has this operation. It loads the dialect.
    fn is_registered_operation(&self, operation_name: &str) -> PyResult<bool> {
        self.raw().is_registered_operation(operation_name).or_runtime_error()
    }

    fn append_dialect_registry(&self, py: Python<'_>, registry: &DialectRegistry) -> PyResult<()> {
        // Both before and after, because another thread may be adding to the registry.
        self.keeper.keep_all(py, &registry.keeper)?;
        Self::detached(py, || self.raw().append_registry(&registry.raw)).or_runtime_error()?;
        self.keeper.keep_all(py, &registry.keeper)
    }

    fn load_all_available_dialects(&self, py: Python<'_>) -> PyResult<()> {
        Self::detached(py, || self.raw().load_all()).or_runtime_error()
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.keeper.0)?;
        visit.call(&self.products.0)?;
        visit.call(&self.handlers)
    }
}

pub(crate) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_classes!(module; Context, Dialect, DialectDescriptor, DialectRegistry, Dialects, ThreadPool);
    module.add_function(wrap_pyfunction!(classes::forget_classes, module)?)
}
