//! Which Python class wraps a dialect or an operation.
//!
//! `_wrappers.py` decides, and may import modules to do so. This only remembers its answers, and
//! holds no lock while it asks.

use std::sync::LazyLock;

use foldhash::HashMap;
use parking_lot::RwLock;
use pyo3::prelude::*;
use pyo3::types::PyType;

/// Texts may name any number of unregistered operations.
const MAX_REMEMBERED: usize = 1 << 16;

pub(crate) static DIALECTS: Classes = Classes::new("dialect_class");
pub(crate) static OPERATIONS: Classes = Classes::new("operation_class");

pub(crate) struct Classes {
    /// The function of `_wrappers.py` that gives the class for a name.
    oracle: &'static str,
    answers: LazyLock<RwLock<Answers>>,
}

#[derive(Default)]
struct Answers {
    /// Each class, and whether its constructor must run.
    by_name: HashMap<Box<str>, (Py<PyType>, bool)>,
    /// How often they have been forgotten. An answer from before that is stale.
    generation: u64,
}

impl Classes {
    const fn new(oracle: &'static str) -> Self {
        Classes { oracle, answers: LazyLock::new(RwLock::default) }
    }

    #[inline]
    pub(crate) fn get<'py>(&self, py: Python<'py>, name: &str) -> PyResult<(Bound<'py, PyType>, bool)> {
        let known = self.answers.read().by_name.get(name).map(|(class, runs)| (class.bind(py).clone(), *runs));
        known.map_or_else(|| self.ask(py, name), Ok)
    }

    #[cold]
    fn ask<'py>(&self, py: Python<'py>, name: &str) -> PyResult<(Bound<'py, PyType>, bool)> {
        let generation = self.answers.read().generation;
        let (class, runs): (Bound<'py, PyType>, bool) = wrappers(py)?.call_method1(self.oracle, (name,))?.extract()?;
        let mut answers = self.answers.write();
        if answers.generation == generation && answers.by_name.len() < MAX_REMEMBERED {
            answers.by_name.entry(name.into()).or_insert_with(|| (class.clone().unbind(), runs));
        }
        Ok((class, runs))
    }

    fn forget(&self) {
        let mut answers = self.answers.write();
        answers.generation += 1;
        let old = std::mem::take(&mut answers.by_name);
        // Dropping a class may run Python code.
        drop(answers);
        drop(old);
    }
}

pub(crate) fn wrappers(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import("dialect_registry._wrappers")
}

#[pyfunction]
pub(super) fn forget_classes() {
    DIALECTS.forget();
    OPERATIONS.forget();
}
