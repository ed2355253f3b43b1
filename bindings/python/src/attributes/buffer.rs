//! Reading dense elements from buffers such as NumPy's, without a copy on the way.

use dialect_registry::{self as lib, FloatFormat, Signedness};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView};

use super::dtypes::{dtype_of, extension_element};
use crate::objects::Object;

/// Runs `work`, which must not call Python, on the bytes of `view` in row-major order.
pub(super) fn with_bytes<R>(
    view: &Bound<'_, PyMemoryView>,
    work: impl FnOnce(&[u8]) -> R,
) -> PyResult<R> {
    // A scalar has no shape, which PyO3 refuses.
    match PyUntypedBuffer::get(view)
        .ok()
        .filter(|buffer| buffer.is_c_contiguous() && buffer.len_bytes() > 0)
    {
        // SAFETY: the buffer keeps these bytes in place. As with every reader of a buffer, Python's
        // own included, the program must not write to it from another thread meanwhile.
        Some(buffer) => Ok(work(unsafe {
            std::slice::from_raw_parts(buffer.buf_ptr().cast(), buffer.len_bytes())
        })),
        None => Ok(work(view.call_method0("tobytes")?.cast::<PyBytes>()?.as_bytes())),
    }
}

/// What a buffer says that its items are.
pub(super) struct Items {
    /// As in Python's `struct`, or else NumPy's name.
    format: String,
    pub(super) size: usize,
    /// Whether it is `bytes` or a `bytearray`, whose items stand for no numbers of their own.
    is_raw: bool,
}

impl Items {
    /// A view of `array`, and its items.
    pub(super) fn of<'py>(array: &Object<'py>) -> PyResult<(Bound<'py, PyMemoryView>, Self)> {
        let py = array.py();
        let view = match PyMemoryView::from(array) {
            Ok(view) => view,
            Err(error) => return Self::of_dtype(array)?.ok_or(error),
        };
        let format: String = view.getattr(intern!(py, "format"))?.extract()?;
        let size = view.getattr(intern!(py, "itemsize"))?.extract()?;
        let owner = view.getattr(intern!(py, "obj"))?;
        let is_raw = format == "B"
            && (owner.is_instance_of::<PyBytes>() || owner.is_instance_of::<PyByteArray>());
        // A NumPy scalar whose type has no format claims to be bytes.
        if format == "B"
            && !is_raw
            && let Some(found) = Self::of_dtype(array)?
        {
            return Ok(found);
        }
        Ok((view, Items { format, size, is_raw }))
    }

    /// The same for an array whose `dtype`, such as `bfloat16` or `datetime64`, has no format.
    fn of_dtype<'py>(array: &Object<'py>) -> PyResult<Option<(Bound<'py, PyMemoryView>, Self)>> {
        let py = array.py();
        let dtype = array.getattr_opt(intern!(py, "dtype"))?;
        let Some(dtype) = dtype.filter(|dtype| dtype.hasattr("isnative").unwrap_or(false)) else {
            return Ok(None);
        };
        if dtype.eq("uint8")? {
            return Ok(None);
        }
        let order = if dtype.getattr("isnative")?.is_truthy()? { "" } else { ">" };
        let format = format!("{order}{}", dtype.getattr("name")?);
        let size = dtype.getattr("itemsize")?.extract()?;
        let array = py.import("numpy")?.call_method1("asarray", (array,))?;
        let view = PyMemoryView::from(&array.call_method1("view", (format!("V{size}"),))?)?;
        Ok(Some((view, Items { format, size, is_raw: false })))
    }

    pub(super) fn check_byte_order(&self) -> PyResult<()> {
        if self.format.starts_with(['>', '!']) { Err(self.unknown()) } else { Ok(()) }
    }

    /// The error if the items stand for no type.
    pub(super) fn unknown(&self) -> PyErr {
        let format = &self.format;
        PyValueError::new_err(format!(
            "unimplemented array format conversion from format: {format}"
        ))
    }

    fn code(&self) -> &str {
        self.format.trim_start_matches(['@', '=', '<'])
    }

    /// If they are integers.
    fn signedness(&self) -> Option<Signedness> {
        match self.code() {
            "b" | "h" | "i" | "l" | "q" | "n" => Some(Signedness::Signed),
            "B" | "H" | "I" | "L" | "Q" | "N" => Some(Signedness::Unsigned),
            _ => None,
        }
    }

    /// Their type, if there is one.
    pub(super) fn element<'c>(
        &self,
        context: &'c lib::Context,
        signless: bool,
    ) -> Option<lib::Type<'c>> {
        match self.code() {
            "?" => Some(lib::Type::i1(context)),
            "e" => Some(lib::Type::float(context, FloatFormat::F16)),
            "f" => Some(lib::Type::f32(context)),
            "d" => Some(lib::Type::f64(context)),
            "Zf" => lib::Type::complex(lib::Type::f32(context)).ok(),
            "Zd" => lib::Type::complex(lib::Type::f64(context)).ok(),
            name => {
                let Some(own) = self.signedness() else {
                    return extension_element(context, name, signless);
                };
                let signedness = if signless { Signedness::Signless } else { own };
                lib::Type::integer_with(context, self.size as u32 * 8, signedness).ok()
            }
        }
    }

    /// The dense elements of type `ty` whose items are in `bytes`. The outer error is for items
    /// that do not fit.
    pub(super) fn to_attribute<'c>(
        &self,
        ty: lib::Type<'c>,
        bytes: &[u8],
    ) -> PyResult<lib::Result<lib::Attribute<'c>>> {
        let (element, count) =
            (ty.element_or_self(), ty.as_shaped().and_then(|shaped| shaped.element_count()));
        let is_one_each = count == Some((bytes.len() / self.size.max(1)) as u64);
        // MLIR's users give `i1` as packed bits, and any type as its bytes.
        if self.code() == "B"
            && !is_one_each
            && (bytes.len() != 1 || element.bit_width() == Some(1))
        {
            return Ok(lib::Attribute::dense_from_packed_bytes(ty, bytes));
        }
        if !self.is_raw {
            self.check(element, bytes).map_err(|error| PyValueError::new_err(error.to_string()))?;
        }
        Ok(match self.code() {
            // Any byte but zero is true.
            "?" => lib::Attribute::dense_from_bytes(
                ty,
                &Vec::from_iter(bytes.iter().map(|&it| u8::from(it != 0))),
            ),
            _ => lib::Attribute::dense_from_bytes(ty, bytes),
        })
    }

    /// Fails unless each item in `bytes` means the same as an `element`.
    fn check(&self, element: lib::Type<'_>, bytes: &[u8]) -> lib::Result<()> {
        let is_integer = element.is_integer() || element.is_index();
        let is_alike = match (self.signedness(), self.element(element.context(), true)) {
            // Integers may also be the bits of a type that NumPy lacks.
            (Some(_), _) => is_integer || dtype_of(element).is_none(),
            (None, Some(own)) => {
                own == element
                    || own.is_i1() && is_integer
                    || self.element(element.context(), false) == Some(element)
            }
            // Those of format `O` are addresses.
            (None, None) => self.code() != "O",
        };
        if !is_alike || element.storage_size() != Some(self.size) {
            let cure = dtype_of(element)
                .map(|dtype| format!(" with astype('{dtype}')"))
                .unwrap_or_default();
            return Err(lib::Error::new(format_args!(
                "items of format '{}' and {} bytes cannot be read as '{element}'; convert the \
                 array{cure}",
                self.format, self.size
            )));
        }
        let Some(signedness) = self.signedness().filter(|_| is_integer) else { return Ok(()) };
        let spare = i128::BITS - 8 * self.size as u32;
        let (least, greatest) = match signedness {
            Signedness::Signed => (i128::MIN >> spare, i128::MAX >> spare),
            _ => (0, (u128::MAX >> spare) as i128),
        };
        if element.check_integer(least).and(element.check_integer(greatest)).is_ok() {
            return Ok(());
        }
        bytes.chunks_exact(self.size).try_for_each(|item| {
            let bits = item.iter().rev().fold(0, |bits, &byte| bits << 8 | i128::from(byte));
            element.check_integer(if bits > greatest { bits + 2 * least } else { bits })
        })
    }
}
