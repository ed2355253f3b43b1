//! Stored integers and floating-point numbers as Python's. Going through an attribute for each
//! would leave them all in the context.

use dialect_registry::{self as lib, FloatFormat, FloatValue, Signedness, TypeKind};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyIterator};

use crate::objects::{Object, list_of};
use crate::uniqued::wrong_class;

#[derive(Clone, Copy)]
enum Element {
    Bool,
    Unsigned,
    Signed { width: u32 },
    Float(FloatFormat),
}

/// The bytes of a dense array or of dense elements.
pub(super) struct Numbers<'a> {
    element: Element,
    size: usize,
    bytes: &'a [u8],
}

impl<'a> Numbers<'a> {
    /// Like [`new`](Self::new), with 0 and 1 for `i1`, as dense elements have in MLIR.
    pub(super) fn without_bools(ty: lib::Type<'_>, bytes: &'a [u8]) -> PyResult<Self> {
        let numbers = Self::new(ty, bytes)?;
        Ok(if ty.is_i1() { Numbers { element: Element::Unsigned, ..numbers } } else { numbers })
    }

    pub(super) fn new(ty: lib::Type<'_>, bytes: &'a [u8]) -> PyResult<Self> {
        let element = match ty.kind() {
            _ if ty.is_i1() => Element::Bool,
            TypeKind::Integer { signedness: Signedness::Unsigned, .. }
            | TypeKind::Integer { width: 0, .. } => Element::Unsigned,
            TypeKind::Integer { width, .. } => Element::Signed { width },
            TypeKind::Index => Element::Signed { width: 64 },
            TypeKind::Float(format) => Element::Float(format),
            _ => return Err(wrong_class()),
        };
        Ok(Numbers { element, size: ty.storage_size().ok_or_else(wrong_class)?, bytes })
    }

    pub(super) fn get<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Object<'py>> {
        self.read(py, &self.bytes[index * self.size..][..self.size])
    }

    pub(super) fn all<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        list_of(py, self.bytes.chunks_exact(self.size), |bytes| self.read(py, bytes))?.try_iter()
    }

    #[inline]
    fn read<'py>(&self, py: Python<'py>, bytes: &[u8]) -> PyResult<Object<'py>> {
        let bits = match bytes.try_into() {
            Ok(word) => u64::from_le_bytes(word).into(),
            Err(_) => {
                bytes.iter().take(16).rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
            }
        };
        let wide = || {
            py.get_type::<PyInt>().call_method1("from_bytes", (PyBytes::new(py, bytes), "little"))
        };
        match self.element {
            Element::Bool => (bits != 0).into_bound_py_any(py),
            Element::Float(format) => {
                FloatValue::from_bits(format, bits).to_f64().into_bound_py_any(py)
            }
            Element::Unsigned if bytes.len() <= 8 => (bits as u64).into_bound_py_any(py),
            Element::Unsigned => wide(),
            Element::Signed { width: width @ ..=64 } => {
                ((bits as i64) << (64 - width) >> (64 - width)).into_bound_py_any(py)
            }
            Element::Signed { width } => {
                let unsigned = wide()?;
                unsigned.sub(unsigned.rshift(width - 1)?.lshift(width)?)
            }
        }
    }
}
