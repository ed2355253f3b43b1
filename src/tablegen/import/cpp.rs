//! The little of C++ that records repeat often enough to be understood.

use crate::FloatFormat;

/// What follows the class of an operation, in the expression for its name.
pub(super) const NAME_OF_CLASS: &str = "::getOperationName()";

/// `code` without spaces, casts, outer parentheses, and the namespaces `mlir` and `llvm`.
pub(super) fn simplified(code: &str) -> String {
    let mut code: String = code.split_whitespace().collect();
    for namespace in ["llvm::", "mlir::"] {
        code = code.replace(&format!("::{namespace}"), "").replace(namespace, "");
    }
    let mut from = 0;
    while let Some(start) = code[from..].find("cast<").map(|at| from + at) {
        let is_plain = !code[..start].ends_with('_');
        let open = code[start..].find(">(").map(|at| start + at + 1).filter(|_| is_plain);
        match open.and_then(|open| Some((open, closing(&code, open)?))) {
            Some((open, close)) => {
                code.remove(close);
                code.replace_range(start..=open, "");
            }
            None => from = start + 1,
        }
    }
    let mut code = code.trim_end_matches(';');
    while code.starts_with('(') && closing(code, 0) == Some(code.len() - 1) {
        code = &code[1..code.len() - 1];
    }
    code.trim_start_matches("::").to_owned()
}

/// Where the parenthesis at `open` is closed.
fn closing(code: &str, open: usize) -> Option<usize> {
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    };
    code.bytes().skip(open).position(closes).map(|at| open + at)
}

/// What is between `before` and `after`, if `code` is nothing but those three.
pub(super) fn between<'t>(code: &'t str, before: &str, after: &str) -> Option<&'t str> {
    code.strip_prefix(before)?.strip_suffix(after)
}

/// A simplified integer, such as `-1`, `0xf`, `2u` or `static_cast<int64_t>(1)`.
pub(super) fn integer(code: &str) -> Option<i64> {
    let cast = between(code, "static_cast<", ")").and_then(|rest| rest.split_once(">("));
    let code = cast.map_or(code, |(_, inner)| inner).trim_end_matches(['u', 'U', 'l', 'L']);
    match code.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => code.parse().ok(),
    }
}

/// A simplified list such as `{1,2}`.
pub(super) fn integers(code: &str) -> Option<Vec<i64>> {
    between(code, "{", "}")?.split(',').filter(|item| !item.is_empty()).map(integer).collect()
}

/// The keyword of the float type whose class is `name`, such as `Float8E4M3FNType`.
pub(super) fn float_keyword(name: &str) -> Option<String> {
    let keyword = match name.strip_suffix("Type")? {
        "BFloat16" | "BF16" => "bf16".to_owned(),
        "FloatTF32" | "TF32" => "tf32".to_owned(),
        name => format!("f{}", name.strip_prefix("Float").or_else(|| name.strip_prefix('F'))?),
    };
    FloatFormat::from_keyword(&keyword).map(|_| keyword)
}
