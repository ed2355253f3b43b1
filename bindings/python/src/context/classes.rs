//! Which Python class wraps a dialect or an operation.
//!
//! `_wrappers.py` decides, and may import modules to do so. This only remembers its answers, and
//! holds no lock while it asks. In front of the shared table, each thread keeps its latest answers,
//! so that a hit writes nothing shared.

use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use dialect_registry::tablegen::ImportedDialect;
use dialect_registry::{LoadedDialect, OperationName};
use foldhash::HashMap;
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::types::PyType;

use super::Context;
use crate::error::Raise;
use crate::objects::hash_of;

/// Texts may name any number of unregistered operations.
const MAX_REMEMBERED: usize = 1 << 16;

/// A class. Once it has been an answer it is kept for good, as a registered class usually is
/// anyway.
pub(crate) struct Class {
    pub(crate) object: Py<PyType>,
    /// Whether it has a constructor that must run.
    pub(crate) constructs: bool,
}

#[derive(Default)]
struct Answers {
    /// By the function of `_wrappers.py` that was asked, the name, and the version of an imported
    /// dialect, since two contexts may have different ones.
    by_name: HashMap<(&'static str, String, Option<ImportedDialect>), &'static Class>,
    by_address: HashMap<usize, &'static Class>,
}

static ANSWERS: LazyLock<Mutex<Answers>> = LazyLock::new(Mutex::default);

/// How often the answers have been forgotten. It changes under their lock.
static GENERATION: AtomicU64 = AtomicU64::new(0);

/// The generation, the context's id, and the address and length of a name that the context holds.
type Question = (u64, u64, usize, usize);

thread_local! {
    static RECENT: [Cell<Option<(Question, &'static Class)>>; 128] = const { [const { Cell::new(None) }; 128] };
}

#[inline]
pub(crate) fn of_dialect(py: Python<'_>, dialect: LoadedDialect<'_>) -> PyResult<&'static Class> {
    find(py, "dialect_class", dialect.context().id(), dialect.namespace(), || Ok(Some(dialect)))
}

#[inline]
pub(crate) fn of_operation(py: Python<'_>, name: OperationName<'_>) -> PyResult<&'static Class> {
    find(py, "operation_class", name.context().id(), name.as_str(), || name.dialect())
}

#[inline]
fn find<'c>(
    py: Python<'_>,
    function: &'static str,
    context: u64,
    name: &str,
    dialect: impl FnOnce() -> dialect_registry::Result<Option<LoadedDialect<'c>>>,
) -> PyResult<&'static Class> {
    let question = (GENERATION.load(Ordering::Acquire), context, name.as_ptr().addr(), name.len());
    RECENT.with(|recent| {
        let slot = &recent[hash_of(question.2) as usize % recent.len()];
        match slot.get() {
            Some((asked, class)) if asked == question => Ok(class),
            _ => ask(py, function, name, dialect().ok().flatten(), question.0)
                .inspect(|&class| slot.set(Some((question, class)))),
        }
    })
}

#[cold]
fn ask(
    py: Python<'_>,
    function: &'static str,
    name: &str,
    dialect: Option<LoadedDialect<'_>>,
    generation: u64,
) -> PyResult<&'static Class> {
    let version = dialect.map(LoadedDialect::interface::<ImportedDialect>).transpose();
    let version = version.or_runtime_error()?.flatten().copied();
    let key = (function, name.to_owned(), version);
    if let Some(class) = ANSWERS.lock().by_name.get(&key) {
        return Ok(class);
    }
    let imported = match dialect.zip(version) {
        Some((dialect, version)) => {
            Some((Context::of(py, dialect.context().id())?, version.checksum))
        }
        None => None,
    };
    let (object, constructs): (Py<PyType>, bool) =
        wrappers(py)?.call_method1(function, (name, imported))?.extract()?;
    let mut answers = ANSWERS.lock();
    let keep = || &*Box::leak(Box::new(Class { object: object.clone_ref(py), constructs }));
    let class = *answers.by_address.entry(object.as_ptr().addr()).or_insert_with(keep);
    if GENERATION.load(Ordering::Relaxed) == generation && answers.by_name.len() < MAX_REMEMBERED {
        answers.by_name.insert(key, class);
    }
    Ok(class)
}

pub(crate) fn wrappers(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import("dialect_registry._wrappers")
}

#[pyfunction]
pub(crate) fn forget_classes() {
    let mut answers = ANSWERS.lock();
    answers.by_name.clear();
    GENERATION.fetch_add(1, Ordering::Release);
}
