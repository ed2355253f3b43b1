//! Floating-point types.

use super::parts;
use crate::ffi::*;
use crate::{FloatFormat, Type, TypeKind, c_api};

c_api!(
    /// Whether a type is floating-point.
    #[quick(r#type.optional()?.is_float())]
    fn mlirTypeIsAFloat(r#type: MlirType) -> bool {
        r#type.get()?.is_float()
    }

    /// The bits in a floating-point type.
    fn mlirFloatTypeGetWidth(r#type: MlirType) -> u32 {
        parts!(r#type, "a floating-point type", TypeKind::Float(format) => format.width())
    }

    /// Whether a type is `bf16`.
    fn mlirTypeIsABF16(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::BF16)
    }

    /// `bf16`.
    fn mlirBF16TypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::BF16)
    }

    /// Whether a type is `f16`.
    fn mlirTypeIsAF16(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F16)
    }

    /// `f16`.
    fn mlirF16TypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F16)
    }

    /// Whether a type is `tf32`.
    fn mlirTypeIsATF32(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::TF32)
    }

    /// `tf32`.
    fn mlirTF32TypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::TF32)
    }

    /// Whether a type is `f32`.
    fn mlirTypeIsAF32(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F32)
    }

    /// `f32`.
    fn mlirF32TypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F32)
    }

    /// Whether a type is `f64`.
    fn mlirTypeIsAF64(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F64)
    }

    /// `f64`.
    fn mlirF64TypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F64)
    }

    /// Whether a type is `f4E2M1FN`.
    fn mlirTypeIsAFloat4E2M1FN(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F4E2M1FN)
    }

    /// `f4E2M1FN`.
    fn mlirFloat4E2M1FNTypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F4E2M1FN)
    }

    /// Whether a type is `f6E2M3FN`.
    fn mlirTypeIsAFloat6E2M3FN(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F6E2M3FN)
    }

    /// `f6E2M3FN`.
    fn mlirFloat6E2M3FNTypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F6E2M3FN)
    }

    /// Whether a type is `f6E3M2FN`.
    fn mlirTypeIsAFloat6E3M2FN(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F6E3M2FN)
    }

    /// `f6E3M2FN`.
    fn mlirFloat6E3M2FNTypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F6E3M2FN)
    }

    /// Whether a type is `f8E3M4`.
    fn mlirTypeIsAFloat8E3M4(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F8E3M4)
    }

    /// `f8E3M4`.
    fn mlirFloat8E3M4TypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F8E3M4)
    }

    /// Whether a type is `f8E4M3`.
    fn mlirTypeIsAFloat8E4M3(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F8E4M3)
    }

    /// `f8E4M3`.
    fn mlirFloat8E4M3TypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F8E4M3)
    }

    /// Whether a type is `f8E4M3FN`.
    fn mlirTypeIsAFloat8E4M3FN(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F8E4M3FN)
    }

    /// `f8E4M3FN`.
    fn mlirFloat8E4M3FNTypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F8E4M3FN)
    }

    /// Whether a type is `f8E4M3FNUZ`.
    fn mlirTypeIsAFloat8E4M3FNUZ(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F8E4M3FNUZ)
    }

    /// `f8E4M3FNUZ`.
    fn mlirFloat8E4M3FNUZTypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F8E4M3FNUZ)
    }

    /// Whether a type is `f8E4M3B11FNUZ`.
    fn mlirTypeIsAFloat8E4M3B11FNUZ(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F8E4M3B11FNUZ)
    }

    /// `f8E4M3B11FNUZ`.
    fn mlirFloat8E4M3B11FNUZTypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F8E4M3B11FNUZ)
    }

    /// Whether a type is `f8E5M2`.
    fn mlirTypeIsAFloat8E5M2(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F8E5M2)
    }

    /// `f8E5M2`.
    fn mlirFloat8E5M2TypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F8E5M2)
    }

    /// Whether a type is `f8E5M2FNUZ`.
    fn mlirTypeIsAFloat8E5M2FNUZ(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F8E5M2FNUZ)
    }

    /// `f8E5M2FNUZ`.
    fn mlirFloat8E5M2FNUZTypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F8E5M2FNUZ)
    }

    /// Whether a type is `f8E8M0FNU`.
    fn mlirTypeIsAFloat8E8M0FNU(r#type: MlirType) -> bool {
        r#type.get()?.float_format() == Some(FloatFormat::F8E8M0FNU)
    }

    /// `f8E8M0FNU`.
    fn mlirFloat8E8M0FNUTypeGet(ctx: MlirContext) -> MlirType {
        Type::float(ctx.get()?, FloatFormat::F8E8M0FNU)
    }
);
