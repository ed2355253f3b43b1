//! Integer types.

use dialect_registry::{self as lib, Signedness, TypeKind as Kind};
use pyo3::prelude::*;
use pyo3::types::PyType;

use super::*;
use crate::uniqued::parts;

/// Whether an integer type says how to read its top bit.
#[pyclass(
    frozen,
    eq,
    hash,
    from_py_object,
    name = "Signedness",
    rename_all = "UPPERCASE",
    module = "dialect_registry.ir"
)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sign {
    Signless,
    Signed,
    Unsigned,
}

#[pymethods]
impl Sign {
    #[getter]
    fn name(&self) -> &'static str {
        ["SIGNLESS", "SIGNED", "UNSIGNED"][*self as usize]
    }

    #[getter]
    fn value(&self) -> u8 {
        *self as u8
    }
}

impl IntegerType {
    #[inline]
    fn with(
        py: Python<'_>,
        width: u32,
        sign: Signedness,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        Type::make(py, context, |context| lib::Type::integer_with(context, width, sign))
    }

    fn has(slf: &Bound<'_, Self>, sign: Signedness) -> bool {
        matches!(Self::base(slf).raw.kind(), Kind::Integer { signedness, .. } if signedness == sign)
    }
}

#[pymethods]
impl IntegerType {
    #[classattr]
    const SIGNLESS: Sign = Sign::Signless;
    #[classattr]
    const SIGNED: Sign = Sign::Signed;
    #[classattr]
    const UNSIGNED: Sign = Sign::Unsigned;

    #[classattr]
    #[pyo3(name = "Signedness")]
    fn signedness_class(py: Python<'_>) -> Bound<'_, PyType> {
        py.get_type::<Sign>()
    }

    #[staticmethod]
    #[pyo3(signature = (width, signedness=Sign::Signless, context=None))]
    fn get(
        py: Python<'_>,
        width: u32,
        signedness: Sign,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        match signedness {
            Sign::Signless => Self::get_signless(py, width, context),
            Sign::Signed => Self::get_signed(py, width, context),
            Sign::Unsigned => Self::get_unsigned(py, width, context),
        }
    }

    #[getter]
    fn signedness(slf: &Bound<'_, Self>) -> PyResult<Sign> {
        parts!(base, Kind::Integer { signedness, .. } = slf);
        Ok(match signedness {
            Signedness::Signless => Sign::Signless,
            Signedness::Signed => Sign::Signed,
            Signedness::Unsigned => Sign::Unsigned,
        })
    }

    #[staticmethod]
    #[pyo3(signature = (width, context=None))]
    fn get_signless(
        py: Python<'_>,
        width: u32,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        Self::with(py, width, Signedness::Signless, context)
    }

    #[staticmethod]
    #[pyo3(signature = (width, context=None))]
    fn get_signed(
        py: Python<'_>,
        width: u32,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        Self::with(py, width, Signedness::Signed, context)
    }

    #[staticmethod]
    #[pyo3(signature = (width, context=None))]
    fn get_unsigned(
        py: Python<'_>,
        width: u32,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        Self::with(py, width, Signedness::Unsigned, context)
    }

    #[getter]
    fn width(slf: &Bound<'_, Self>) -> Option<u32> {
        Self::base(slf).raw.bit_width()
    }

    #[getter]
    fn is_signless(slf: &Bound<'_, Self>) -> bool {
        Self::has(slf, Signedness::Signless)
    }

    #[getter]
    fn is_signed(slf: &Bound<'_, Self>) -> bool {
        Self::has(slf, Signedness::Signed)
    }

    #[getter]
    fn is_unsigned(slf: &Bound<'_, Self>) -> bool {
        Self::has(slf, Signedness::Unsigned)
    }
}
