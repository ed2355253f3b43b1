//! What types become.

use super::descriptor::DescriptorType;
use crate::ir::{FloatFormat, Type, TypeKind};
use crate::{Error, Result};

/// An interface by which a dialect's type says what LLVM type it becomes.
///
/// Its values can then be arguments, results, block arguments and elements of buffers.
pub trait TranslateTypeToLlvm: Send + Sync {
    /// The LLVM type for `ty`, such as `ptr` or `{ float, float }`.
    fn translate(&self, ty: Type<'_>) -> Result<String>;
}

crate::interface!(dyn TranslateTypeToLlvm);

impl<F: Fn(Type<'_>) -> Result<String> + Send + Sync> TranslateTypeToLlvm for F {
    fn translate(&self, ty: Type<'_>) -> Result<String> {
        self(ty)
    }
}

/// The LLVM type for an integer, an index, a function, a float that LLVM has, a ranked memref, or a
/// dialect's type that has [`TranslateTypeToLlvm`].
pub fn type_name(ty: Type<'_>) -> Result<String> {
    const MAX_INTEGER_WIDTH: u32 = 1 << 23;
    let name = match ty.kind() {
        TypeKind::Integer { width: width @ 1..=MAX_INTEGER_WIDTH, .. } => {
            return Ok(["i", itoa::Buffer::new().format(width)].concat());
        }
        TypeKind::Index => "i64",
        TypeKind::Float(FloatFormat::F16) => "half",
        TypeKind::Float(FloatFormat::BF16) => "bfloat",
        TypeKind::Float(FloatFormat::F32) => "float",
        TypeKind::Float(FloatFormat::F64) => "double",
        TypeKind::Float(FloatFormat::F80) => "x86_fp80",
        TypeKind::Float(FloatFormat::F128) => "fp128",
        TypeKind::Function { .. } => "ptr",
        TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. } => {
            return Ok(DescriptorType::of(ty)?.to_string());
        }
        TypeKind::Dialect { .. } => {
            let cure = "lower it first, or attach `TranslateTypeToLlvm` to it";
            let model = ty.interface::<dyn TranslateTypeToLlvm>()?;
            return model.ok_or_else(|| untranslatable(ty, cure))?.translate(ty);
        }
        _ => {
            let cure = "lower it to integers, index, f16, bf16, f32, f64, f80, f128 or ranked \
                        memrefs first";
            return Err(untranslatable(ty, cure));
        }
    };
    Ok(name.to_owned())
}

/// The [LLVM type](type_name) for each of `types`.
pub fn type_names<'c>(types: impl IntoIterator<Item = Type<'c>>) -> Result<Vec<String>> {
    types.into_iter().map(type_name).collect()
}

pub(crate) fn untranslatable(ty: Type<'_>, cure: &str) -> Error {
    Error::new(format_args!("type '{ty}' has no translation to LLVM IR; {cure}"))
}
