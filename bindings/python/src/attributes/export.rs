//! Lending the bytes of dense elements to NumPy and `memoryview`, without a copy.

use std::ffi::{CStr, c_int, c_long};
use std::ptr::null_mut;

use dialect_registry::{self as lib, AttributeKind as Kind};
use pyo3::exceptions::{PyBufferError, PyImportError, PyTypeError};
use pyo3::ffi;
use pyo3::prelude::*;

use super::DenseElementsAttr;
use super::dtypes::{dtype_of, extension_dtype_of};
use crate::Context;
use crate::objects::{Object, holds_context};
use crate::uniqued::{parts, wrong_class};

/// Bytes that a context holds, as a read-only buffer.
#[pyclass(frozen, module = "dialect_registry._native")]
struct Stored {
    context: Py<Context>,
    bytes: &'static [u8],
}
holds_context!(Stored, |this| &this.context);

#[pymethods]
impl Stored {
    unsafe fn __getbuffer__(
        slf: Bound<'_, Self>,
        view: *mut ffi::Py_buffer,
        flags: c_int,
    ) -> PyResult<()> {
        // SAFETY: Python gives a valid `view`, and `slf` keeps the bytes.
        unsafe { lend(&slf, slf.get().bytes, view, flags) }
    }
}

/// Fills `view` in as a read-only row of bytes.
///
/// # Safety
///
/// `view` must be valid, and `bytes` must live as long as `owner`.
unsafe fn lend(
    owner: &Object<'_>,
    bytes: &[u8],
    view: *mut ffi::Py_buffer,
    flags: c_int,
) -> PyResult<()> {
    let (start, length) = (bytes.as_ptr().cast_mut().cast(), bytes.len() as isize);
    // SAFETY: the view is read-only, and holds `owner`.
    match unsafe { ffi::PyBuffer_FillInfo(view, owner.as_ptr(), start, length, 1, flags) } {
        0 => Ok(()),
        _ => Err(PyErr::fetch(owner.py())),
    }
}

/// An array of the static type `ty`, from all its elements or one for a splat. `bytes` must be part
/// of something of `context`.
pub(super) fn to_numpy<'py>(
    py: Python<'py>,
    context: &Py<Context>,
    ty: lib::Type<'_>,
    bytes: &'static [u8],
    dtype: Option<Object<'py>>,
    copy: Option<bool>,
) -> PyResult<Object<'py>> {
    let (numpy, element) = (py.import("numpy")?, ty.element_or_self());
    let lacks = |cure| PyTypeError::new_err(format!("NumPy has no type for {element}{cure}"));
    let own = match (dtype_of(element), extension_dtype_of(element)) {
        (Some(name), _) => name.into_pyobject(py)?.into_any(),
        (None, Some(name)) => match py.import("ml_dtypes") {
            Ok(module) => module.getattr_opt(name)?.ok_or_else(|| lacks("; upgrade ml_dtypes"))?,
            Err(error) if error.is_instance_of::<PyImportError>(py) => {
                return Err(lacks("; install ml_dtypes"));
            }
            Err(error) => return Err(error),
        },
        (None, None) => return Err(lacks("")),
    };
    let shaped = ty.as_shaped().ok_or_else(wrong_class)?;
    let whole = numpy
        .call_method1("frombuffer", (Stored { context: context.clone_ref(py), bytes }, own))
        .and_then(|stored| numpy.call_method1("broadcast_to", (stored, shaped.element_count())))?
        .call_method1("reshape", (shaped.shape,))?;
    numpy.call_method1(if copy == Some(true) { "array" } else { "asarray" }, (whole, dtype))
}

/// An element type's code in Python's `struct`.
fn format_of(element: lib::Type<'_>) -> Option<&'static CStr> {
    // NumPy's `int64` is `long` where that has 64 bits, and `long long` is another type to it.
    let is_long = size_of::<c_long>() == 8;
    let format = match dtype_of(element)?.strip_prefix('<')? {
        "b1" => c"?",
        "i1" => c"b",
        "i2" => c"h",
        "i4" => c"i",
        "i8" if is_long => c"l",
        "i8" => c"q",
        "u1" => c"B",
        "u2" => c"H",
        "u4" => c"I",
        "u8" if is_long => c"L",
        "u8" => c"Q",
        "f2" => c"e",
        "f4" => c"f",
        "f8" => c"d",
        "c8" => c"Zf",
        "c16" => c"Zd",
        _ => return None,
    };
    // The codes are of the machine's byte order.
    cfg!(target_endian = "little").then_some(format)
}

/// The length in bytes, and the sizes followed by the strides, unless any is too large.
fn layout(shape: &[i64], item: usize, is_repeated: bool) -> Option<(isize, Vec<isize>)> {
    let (mut length, mut numbers) = (item as isize, vec![0; 2 * shape.len()]);
    for (dim, &size) in shape.iter().enumerate().rev() {
        numbers[dim] = size.try_into().ok()?;
        numbers[shape.len() + dim] = if is_repeated { 0 } else { length };
        length = length.checked_mul(numbers[dim])?;
    }
    Some((length, numbers))
}

#[pymethods]
impl DenseElementsAttr {
    /// What `numpy.array(attribute)` calls if the elements have no format in a buffer.
    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(
        slf: &Bound<'py, Self>,
        dtype: Option<Object<'py>>,
        copy: Option<bool>,
    ) -> PyResult<Object<'py>> {
        parts!(base, Kind::Dense(dense) = slf);
        to_numpy(slf.py(), &base.context, dense.ty(), dense.bytes(), dtype, copy)
    }

    unsafe fn __getbuffer__(
        slf: &Bound<'_, Self>,
        view: *mut ffi::Py_buffer,
        flags: c_int,
    ) -> PyResult<()> {
        parts!(base, Kind::Dense(dense) = slf);
        let refuse = |why| PyBufferError::new_err(format!("'{}' is no buffer: {why}", dense.ty()));
        let asks = |what| flags & what == what;
        let element = dense.element_type();
        let (format, item) = format_of(element)
            .zip(element.storage_size())
            .ok_or_else(|| refuse("its elements have no format"))?;
        let shape = dense.ty().as_shaped().and_then(|it| it.shape).ok_or_else(wrong_class)?;
        // A splat stores one element, which strides of zero repeat.
        let is_repeated = dense.is_splat() && dense.len() > 1;
        let (length, numbers) =
            layout(shape, item, is_repeated).ok_or_else(|| refuse("it is too large"))?;
        let asks_contiguous = !asks(ffi::PyBUF_STRIDES)
            || [ffi::PyBUF_C_CONTIGUOUS, ffi::PyBUF_F_CONTIGUOUS, ffi::PyBUF_ANY_CONTIGUOUS]
                .into_iter()
                .any(asks);
        if is_repeated && asks_contiguous || asks(ffi::PyBUF_F_CONTIGUOUS) && shape.len() > 1 {
            return Err(refuse("it is not contiguous in the way that was asked for"));
        }
        // SAFETY: Python gives a valid `view`, and `slf` keeps its context and so the bytes. Each
        // index that the sizes allow leads into those. `__releasebuffer__` frees `numbers`.
        unsafe {
            lend(slf, dense.bytes(), view, flags)?;
            let (view, mut numbers) = (&mut *view, Box::new(numbers));
            view.len = length;
            // Without a shape, the reader wants plain bytes.
            if asks(ffi::PyBUF_ND) {
                let start = numbers.as_mut_ptr();
                let given = |what, pointer| {
                    if asks(what) && !shape.is_empty() { pointer } else { null_mut() }
                };
                (view.itemsize, view.ndim) = (item as isize, shape.len() as c_int);
                view.shape = given(ffi::PyBUF_ND, start);
                view.strides = given(ffi::PyBUF_STRIDES, start.add(shape.len()));
                if asks(ffi::PyBUF_FORMAT) {
                    view.format = format.as_ptr().cast_mut();
                }
            }
            view.internal = Box::into_raw(numbers).cast();
        }
        Ok(())
    }

    unsafe fn __releasebuffer__(&self, view: *mut ffi::Py_buffer) {
        // SAFETY: Python releases a view once, and `__getbuffer__` has filled it in.
        drop(unsafe { Box::from_raw((*view).internal.cast::<Vec<isize>>()) });
    }
}
