//! The signatures of LLVM's common scalar intrinsics.

use crate::{Error, Result};

/// Fails if `name` is an intrinsic that is listed here, and LLVM would refuse these types for it.
pub(super) fn check_signature(name: &[u8], inputs: &[String], results: &[String]) -> Result<()> {
    const INTEGER: (&str, fn(&str) -> bool) = ("integer", |ty| ty.starts_with('i'));
    const FLOAT: (&str, fn(&str) -> bool) =
        ("float", |ty| matches!(ty, "half" | "bfloat" | "float" | "double" | "x86_fp80" | "fp128"));

    // LLVM corrects the suffix that names the type, so that is not checked.
    let Some(name) = str::from_utf8(name).ok().and_then(|name| name.strip_prefix("llvm.")) else {
        return Ok(());
    };
    let ((class, is_of_class), count) = match name.split('.').next().unwrap_or(name) {
        "ctpop" | "bitreverse" => (INTEGER, 1),
        "smax" | "smin" | "umax" | "umin" => (INTEGER, 2),
        "fshl" | "fshr" => (INTEGER, 3),
        "sqrt" | "fabs" | "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round"
        | "roundeven" | "exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "sin" | "cos"
        | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" => (FLOAT, 1),
        "maximum" | "minimum" | "maxnum" | "minnum" | "pow" | "atan2" | "copysign" => (FLOAT, 2),
        "fma" | "fmuladd" => (FLOAT, 3),
        _ => return Ok(()),
    };
    if matches!(results, [ty] if is_of_class(ty) && inputs.len() == count && inputs.iter().all(|input| input == ty))
    {
        return Ok(());
    }
    Err(Error::new(format_args!(
        "the intrinsic 'llvm.{}' has the type ({}) -> T, for one {class} type T; give it that type",
        name.escape_debug(),
        vec!["T"; count].join(", ")
    )))
}
