//! Integer types.

use dialect_registry::{self as lib, TypeKind as Kind};
use pyo3::prelude::*;
use pyo3::types::PyType;

use super::*;
use crate::objects::enumeration;
use crate::uniqued::parts;

enumeration!(Signedness in "dialect_registry.ir": SIGNLESS, SIGNED, UNSIGNED);

impl IntegerType {
    #[inline]
    fn with(
        py: Python<'_>,
        width: u32,
        sign: lib::Signedness,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        Type::make(py, context, |context| lib::Type::integer_with(context, width, sign))
    }

    fn has(slf: &Bound<'_, Self>, sign: lib::Signedness) -> bool {
        matches!(Self::base(slf).raw.kind(), Kind::Integer { signedness, .. } if signedness == sign)
    }
}

#[pymethods]
impl IntegerType {
    #[classattr]
    const SIGNLESS: Signedness = Signedness::SIGNLESS;
    #[classattr]
    const SIGNED: Signedness = Signedness::SIGNED;
    #[classattr]
    const UNSIGNED: Signedness = Signedness::UNSIGNED;

    #[classattr]
    #[pyo3(name = "Signedness")]
    fn signedness_class(py: Python<'_>) -> Bound<'_, PyType> {
        py.get_type::<Signedness>()
    }

    #[staticmethod]
    #[pyo3(signature = (width, signedness=Signedness::SIGNLESS, context=None))]
    fn get(
        py: Python<'_>,
        width: u32,
        signedness: Signedness,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        match signedness {
            Signedness::SIGNLESS => Self::get_signless(py, width, context),
            Signedness::SIGNED => Self::get_signed(py, width, context),
            Signedness::UNSIGNED => Self::get_unsigned(py, width, context),
        }
    }

    #[getter]
    fn signedness(slf: &Bound<'_, Self>) -> PyResult<Signedness> {
        parts!(base, Kind::Integer { signedness, .. } = slf);
        Ok(match signedness {
            lib::Signedness::Signless => Signedness::SIGNLESS,
            lib::Signedness::Signed => Signedness::SIGNED,
            lib::Signedness::Unsigned => Signedness::UNSIGNED,
        })
    }

    #[staticmethod]
    #[pyo3(signature = (width, context=None))]
    fn get_signless(
        py: Python<'_>,
        width: u32,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        Self::with(py, width, lib::Signedness::Signless, context)
    }

    #[staticmethod]
    #[pyo3(signature = (width, context=None))]
    fn get_signed(
        py: Python<'_>,
        width: u32,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        Self::with(py, width, lib::Signedness::Signed, context)
    }

    #[staticmethod]
    #[pyo3(signature = (width, context=None))]
    fn get_unsigned(
        py: Python<'_>,
        width: u32,
        context: Option<Py<Context>>,
    ) -> PyResult<Object<'_>> {
        Self::with(py, width, lib::Signedness::Unsigned, context)
    }

    #[getter]
    fn width(slf: &Bound<'_, Self>) -> Option<u32> {
        Self::base(slf).raw.bit_width()
    }

    #[getter]
    fn is_signless(slf: &Bound<'_, Self>) -> bool {
        Self::has(slf, lib::Signedness::Signless)
    }

    #[getter]
    fn is_signed(slf: &Bound<'_, Self>) -> bool {
        Self::has(slf, lib::Signedness::Signed)
    }

    #[getter]
    fn is_unsigned(slf: &Bound<'_, Self>) -> bool {
        Self::has(slf, lib::Signedness::Unsigned)
    }
}
