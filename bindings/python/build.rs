//! Sets `Py_GIL_DISABLED` for a free-threaded interpreter.

fn main() {
    pyo3_build_config::use_pyo3_cfgs();
}
