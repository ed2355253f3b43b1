//! `Attribute` and the builtin attributes.

mod buffer;
mod containers;
mod dense;
mod dtypes;
mod export;
mod numbers;
mod resource;
mod scalar;

use dialect_registry::{self as lib, AttributeKind as Kind, FloatFormat, TypeKind};
use pyo3::prelude::*;

pub(crate) use self::containers::{entries_of, look_up};
use crate::Context;
use crate::objects::{Object, capsule, holds_context};
use crate::types::Type;
use crate::uniqued::{kinds, uniqued};

uniqued! {
    /// A constant. Equal attributes of one context are the same attribute.
    Attribute, "attribute", cast_from_attr, lib::parse_attribute
}
capsule!(Attribute, c"dialect_registry.ir.Attribute._CAPIPtr");

kinds! {
    Attribute, attr_name;
    StringAttr(Attribute, "string") = Kind::String { .. },
    BoolAttr(Attribute) = Kind::Integer { ty, .. } if ty.is_i1(),
    IntegerAttr(Attribute, "integer") = Kind::Integer { .. },
    FloatAttr(Attribute, "float") = Kind::Float { .. },
    TypeAttr(Attribute, "type") = Kind::Type(_),
    UnitAttr(Attribute, "unit") = Kind::Unit,
    ArrayAttr(Attribute, "array") = Kind::Array(_),
    DictAttr(Attribute, "dictionary") = Kind::Dictionary(_),
    FlatSymbolRefAttr(Attribute, "symbol_ref") = Kind::SymbolRef { nested: [], .. },
    SymbolRefAttr(Attribute, "symbol_ref") = Kind::SymbolRef { .. },
    AffineMapAttr(Attribute, "affine_map") = Kind::AffineMap(_),
    IntegerSetAttr(Attribute, "integer_set") = Kind::IntegerSet(_),
    StridedLayoutAttr(Attribute, "strided_layout") = Kind::Strided { .. },
    DenseBoolArrayAttr(_DenseArrayAttr) = Kind::DenseArray(array) if array.element_type().is_i1(),
    DenseI8ArrayAttr(_DenseArrayAttr) = Kind::DenseArray(array) if array.element_type().signless_width() == Some(8),
    DenseI16ArrayAttr(_DenseArrayAttr) = Kind::DenseArray(array) if array.element_type().signless_width() == Some(16),
    DenseI32ArrayAttr(_DenseArrayAttr) = Kind::DenseArray(array) if array.element_type().signless_width() == Some(32),
    DenseI64ArrayAttr(_DenseArrayAttr) = Kind::DenseArray(array) if array.element_type().signless_width() == Some(64),
    DenseF32ArrayAttr(_DenseArrayAttr) = Kind::DenseArray(array) if array.element_type().float_format() == Some(FloatFormat::F32),
    DenseF64ArrayAttr(_DenseArrayAttr) = Kind::DenseArray(array) if array.element_type().float_format() == Some(FloatFormat::F64),
    _DenseArrayAttr(Attribute, "dense_array") = Kind::DenseArray(_),
    DenseFPElementsAttr(DenseElementsAttr) = Kind::Dense(dense) if dense.element_type().is_float(),
    DenseIntElementsAttr(DenseElementsAttr) = Kind::Dense(dense)
        if matches!(dense.element_type().kind(), TypeKind::Integer { .. } | TypeKind::Index),
    DenseElementsAttr(Attribute, "dense_int_or_fp_elements") = Kind::Dense(_),
    /// Elements whose bytes are printed apart, under a name.
    DenseResourceElementsAttr(Attribute, "dense_resource_elements") = Kind::DenseResource { .. },
    /// An attribute of an unregistered dialect, kept as text.
    OpaqueAttr(Attribute, "opaque") = Kind::Opaque { .. },
    /// An attribute that a dialect declares: a name and parameters.
    DynamicAttr(Attribute) = Kind::Dialect { .. },
}

#[pymethods]
impl Attribute {
    /// The type of its value, or `none`.
    #[getter(r#type)]
    fn ty<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Type::wrap(
            py,
            &self.context,
            self.raw.ty().unwrap_or_else(|| lib::Type::none(self.raw.context())),
        )
    }

    fn get_named(&self, py: Python<'_>, name: &str) -> NamedAttribute {
        NamedAttribute::new(py, &self.context, lib::NamedAttribute::new(name, self.raw))
    }
}

/// An entry of a dictionary.
#[pyclass(frozen, module = "dialect_registry.ir")]
pub(crate) struct NamedAttribute {
    context: Py<Context>,
    raw: lib::NamedAttribute<'static>,
}
holds_context!(NamedAttribute, |this| &this.context);

impl NamedAttribute {
    /// `raw` must be part of something of `context`.
    pub(crate) fn new(
        py: Python<'_>,
        context: &Py<Context>,
        raw: lib::NamedAttribute<'static>,
    ) -> Self {
        NamedAttribute { context: context.clone_ref(py), raw }
    }
}

#[pymethods]
impl NamedAttribute {
    #[getter]
    fn name(&self) -> std::borrow::Cow<'_, str> {
        self.raw.name.to_str_lossy()
    }

    #[getter]
    fn attr<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Attribute::wrap(py, &self.context, self.raw.value)
    }

    fn __repr__(&self) -> String {
        format!("NamedAttribute({}={})", self.name(), self.raw.value)
    }
}
