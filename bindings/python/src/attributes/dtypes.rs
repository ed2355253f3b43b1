//! The names of element types in NumPy, and in the package `ml_dtypes` that extends it.

use dialect_registry::{self as lib, FloatFormat, Signedness, TypeKind};

/// NumPy's name for an element type.
pub(super) fn dtype_of(element: lib::Type<'_>) -> Option<String> {
    let kind = match element.kind() {
        _ if element.is_i1() => "b",
        TypeKind::Integer { width: 8 | 16 | 32 | 64, signedness: Signedness::Unsigned } => "u",
        TypeKind::Integer { width: 8 | 16 | 32 | 64, .. } | TypeKind::Index => "i",
        TypeKind::Float(FloatFormat::F16 | FloatFormat::F32 | FloatFormat::F64) => "f",
        TypeKind::Complex(part)
            if matches!(part.float_format()?, FloatFormat::F32 | FloatFormat::F64) =>
        {
            "c"
        }
        _ => return None,
    };
    Some(format!("<{kind}{}", element.storage_size()?))
}

/// The name of an element type in `ml_dtypes`. It stores each narrow number in the low bits of a
/// byte, as the library does.
pub(super) fn extension_dtype_of(element: lib::Type<'_>) -> Option<String> {
    match element.kind() {
        TypeKind::Float(format) => extension_float(format),
        TypeKind::Integer { width: width @ (2 | 4), signedness } => {
            Some(format!("{}int{width}", if signedness == Signedness::Unsigned { "u" } else { "" }))
        }
        _ => None,
    }
}

/// `f8E4M3FN` is `float8_e4m3fn`.
fn extension_float(format: FloatFormat) -> Option<String> {
    if format == FloatFormat::BF16 {
        return Some("bfloat16".to_owned());
    }
    let (width, rest) = format.keyword().strip_prefix('f')?.split_once('E')?;
    Some(format!("float{width}_e{}", rest.to_ascii_lowercase()))
}

/// The element type that `ml_dtypes` calls `name`.
pub(super) fn extension_element<'c>(
    context: &'c lib::Context,
    name: &str,
    signless: bool,
) -> Option<lib::Type<'c>> {
    let (width, signedness) = match name {
        "int2" => (2, Signedness::Signed),
        "int4" => (4, Signedness::Signed),
        "uint2" => (2, Signedness::Unsigned),
        "uint4" => (4, Signedness::Unsigned),
        _ => {
            let is_named = |&format: &FloatFormat| extension_float(format).as_deref() == Some(name);
            let format = FloatFormat::ALL.iter().copied().find(is_named)?;
            return Some(lib::Type::float(context, format));
        }
    };
    let signedness = if signless { Signedness::Signless } else { signedness };
    lib::Type::integer_with(context, width, signedness).ok()
}
