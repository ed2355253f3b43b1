//! Whether a context shares its work out.

use dialect_registry::{self as lib, Parallelism};
use pyo3::prelude::*;

use super::Context;

/// MLIR's way to have contexts share threads. Here they all do, so this stands for the one pool.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(super) struct ThreadPool;

fn thread_count(py: Python<'_>, context: &lib::Context) -> usize {
    let count = |is_parallel| if is_parallel { rayon::current_num_threads() } else { 1 };
    py.detach(|| context.in_parallel(count))
}

#[pymethods]
impl ThreadPool {
    #[new]
    fn new() -> Self {
        ThreadPool
    }

    fn get_max_concurrency(&self, py: Python<'_>) -> usize {
        thread_count(py, &lib::Context::new())
    }
}

#[pymethods]
impl Context {
    /// Sets whether work is shared out to a pool. The context is safe from any thread either way.
    fn enable_multithreading(&self, enable: bool) {
        self.raw().set_parallelism(if enable { Parallelism::GlobalPool } else { Parallelism::Off });
    }

    #[pyo3(signature = (_pool, /))]
    pub(super) fn set_thread_pool(&self, _pool: &ThreadPool) {
        self.enable_multithreading(true);
    }

    /// How many threads its work is shared out to.
    fn get_num_threads(&self, py: Python<'_>) -> usize {
        thread_count(py, self.raw())
    }
}
