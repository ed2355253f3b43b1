//! `Type` and the builtin types.

mod integer;
mod scalar;
mod shaped;
mod unchecked;

use dialect_registry::{self as lib, FloatFormat as Format, TypeKind as Kind};
use pyo3::prelude::*;

use crate::Context;
use crate::objects::{Object, capsule};
use crate::uniqued::{kinds, uniqued};

uniqued! {
    /// A type. Equal types of one context are the same type.
    Type, "type", cast_from_type, lib::parse_type
}
capsule!(Type, c"dialect_registry.ir.Type._CAPIPtr");

impl Type {
    /// Itself, unless a context is given and it is of another.
    pub(crate) fn of(&self, context: Option<&Context>) -> PyResult<&Self> {
        context.map_or(Ok(()), |context| context.check(self.raw.context(), "type")).map(|()| self)
    }
}

/// Lists the classes, and gives each floating-point one its `get`.
macro_rules! with_floats {
    ($($float:ident = $format:ident),*; $($rest:tt)*) => {
        kinds! { Type, type_name; $($float(FloatType) = Kind::Float(Format::$format),)* $($rest)* }
        $(
            #[pymethods]
            impl $float {
                #[classattr]
                fn type_name() -> String {
                    format!("builtin.{}", Format::$format.keyword())
                }

                #[staticmethod]
                #[pyo3(signature = (context=None))]
                fn get(py: Python<'_>, context: Option<Py<Context>>) -> PyResult<Object<'_>> {
                    Type::make(py, context, |context| Ok(lib::Type::float(context, Format::$format)))
                }
            }
        )*
    };
}

with_floats! {
    F16Type = F16, BF16Type = BF16, F32Type = F32, F64Type = F64, FloatTF32Type = TF32,
    Float4E2M1FNType = F4E2M1FN, Float6E2M3FNType = F6E2M3FN, Float6E3M2FNType = F6E3M2FN,
    Float8E3M4Type = F8E3M4, Float8E4M3Type = F8E4M3, Float8E4M3FNType = F8E4M3FN,
    Float8E4M3FNUZType = F8E4M3FNUZ, Float8E4M3B11FNUZType = F8E4M3B11FNUZ, Float8E5M2Type = F8E5M2,
    Float8E5M2FNUZType = F8E5M2FNUZ, Float8E8M0FNUType = F8E8M0FNU;
    FloatType(Type) = Kind::Float(_),
    IntegerType(Type, "integer") = Kind::Integer { .. },
    IndexType(Type, "index") = Kind::Index,
    NoneType(Type, "none") = Kind::None,
    ComplexType(Type, "complex") = Kind::Complex(_),
    TupleType(Type, "tuple") = Kind::Tuple(_),
    FunctionType(Type, "function") = Kind::Function { .. },
    VectorType(ShapedType, "vector") = Kind::Vector { .. },
    RankedTensorType(ShapedType, "tensor") = Kind::Tensor { .. },
    UnrankedTensorType(ShapedType, "unranked_tensor") = Kind::UnrankedTensor { .. },
    MemRefType(ShapedType, "memref") = Kind::MemRef { .. },
    UnrankedMemRefType(ShapedType, "unranked_memref") = Kind::UnrankedMemRef { .. },
    ShapedType(Type) = Kind::Vector { .. } | Kind::Tensor { .. } | Kind::UnrankedTensor { .. }
        | Kind::MemRef { .. } | Kind::UnrankedMemRef { .. },
    /// A type of an unregistered dialect, kept as text.
    OpaqueType(Type, "opaque") = Kind::Opaque(_),
    /// A type that a dialect declares: a name and parameters.
    DynamicType(Type) = Kind::Dialect { .. },
}
