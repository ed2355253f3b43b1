//! Exchanging the bytes of dense elements with buffers such as NumPy's, without a copy on the way.

use std::ffi::c_int;

use dialect_registry::{self as lib, FloatFormat, Signedness, TypeKind};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMemoryView};

use crate::Context;
use crate::objects::holds_context;

/// Runs `work`, which must not call Python, on the bytes of `view` in row-major order.
pub(super) fn with_bytes<R>(view: &Bound<'_, PyMemoryView>, work: impl FnOnce(&[u8]) -> R) -> PyResult<R> {
    // A scalar has no shape, which PyO3 refuses.
    match PyUntypedBuffer::get(view).ok().filter(|buffer| buffer.is_c_contiguous() && buffer.len_bytes() > 0) {
        // SAFETY: the buffer keeps these bytes in place. As with every reader of a buffer, Python's
        // own included, the program must not write to it from another thread meanwhile.
        Some(buffer) => Ok(work(unsafe { std::slice::from_raw_parts(buffer.buf_ptr().cast(), buffer.len_bytes()) })),
        None => Ok(work(view.call_method0("tobytes")?.cast::<PyBytes>()?.as_bytes())),
    }
}

/// Bytes that a context holds, as a read-only buffer.
#[pyclass(frozen, module = "dialect_registry._native")]
pub(super) struct Stored {
    context: Py<Context>,
    bytes: &'static [u8],
}
holds_context!(Stored, |this| &this.context);

impl Stored {
    /// `bytes` must be part of something of `context`.
    pub(super) fn new(py: Python<'_>, context: &Py<Context>, bytes: &'static [u8]) -> Self {
        Stored { context: context.clone_ref(py), bytes }
    }
}

#[pymethods]
impl Stored {
    unsafe fn __getbuffer__(slf: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        let (start, length) = (slf.get().bytes.as_ptr().cast_mut().cast(), slf.get().bytes.len() as isize);
        // SAFETY: Python gives a valid `view`. That is read-only, and holds `slf` and so the bytes.
        match unsafe { ffi::PyBuffer_FillInfo(view, slf.as_ptr(), start, length, 1, flags) } {
            0 => Ok(()),
            _ => Err(PyErr::fetch(slf.py())),
        }
    }
}

/// The element type for a buffer whose items have this `struct` format and size.
pub(super) fn element_for(
    context: &'static lib::Context,
    format: &str,
    size: u32,
    signless: bool,
) -> Option<lib::Type<'static>> {
    let integer = |sign| lib::Type::integer_with(context, size * 8, if signless { Signedness::Signless } else { sign });
    match format.trim_start_matches(['@', '=', '<']) {
        "?" => Some(lib::Type::i1(context)),
        "b" | "h" | "i" | "l" | "q" => integer(Signedness::Signed).ok(),
        "B" | "H" | "I" | "L" | "Q" => integer(Signedness::Unsigned).ok(),
        "e" => Some(lib::Type::float(context, FloatFormat::F16)),
        "f" => Some(lib::Type::f32(context)),
        "d" => Some(lib::Type::f64(context)),
        "Zf" => lib::Type::complex(lib::Type::f32(context)).ok(),
        "Zd" => lib::Type::complex(lib::Type::f64(context)).ok(),
        _ => None,
    }
}

/// NumPy's name for an element type.
pub(super) fn dtype_of(element: lib::Type<'_>) -> Option<String> {
    let kind = match element.kind() {
        _ if element.is_i1() => "b",
        TypeKind::Integer { width: 8 | 16 | 32 | 64, signedness: Signedness::Unsigned } => "u",
        TypeKind::Integer { width: 8 | 16 | 32 | 64, .. } | TypeKind::Index => "i",
        TypeKind::Float(FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64) => "f",
        TypeKind::Complex(part) if matches!(part.float_format()?, FloatFormat::F32 | FloatFormat::F64) => "c",
        _ => return None,
    };
    Some(format!("<{kind}{}", element.storage_size()?))
}
