//! How LLVM spells values, names and strings.

use std::fmt::{self, Write};

use crate::{Error, Result};

/// An LLVM value. It displays with its type, as in `i32 %v0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    /// Its type, such as `i32`.
    pub ty: String,
    /// A register such as `%v0`, a global or a constant.
    pub name: String,
}

impl Operand {
    /// The value `name` of type `ty`.
    pub fn new(ty: impl fmt::Display, name: impl fmt::Display) -> Self {
        Operand { ty: ty.to_string(), name: name.to_string() }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        [&self.ty, " ", &self.name].into_iter().try_for_each(|text| f.write_str(text))
    }
}

/// `@name`, in quotes and with escapes if it needs them.
pub fn global_name(name: &[u8]) -> Result<String> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte);
    match name.first() {
        Some(first) if !first.is_ascii_digit() && name.iter().all(is_plain) => {
            Ok(format!("@{}", name.escape_ascii()))
        }
        Some(_) if !name.contains(&0) => Ok(format!("@{}", quoted(name))),
        _ => Err(Error::new(
            "LLVM has no names that are empty or hold a zero byte; rename the symbol",
        )),
    }
}

/// Fails if the module may not define `name`, which is that of a function or a global.
pub(super) fn refuse_reserved_name(name: &[u8], kind: &str) -> Result<()> {
    match name.starts_with(b"llvm.") {
        true => Err(Error::new(format_args!(
            "LLVM keeps names that start with 'llvm.' for itself; rename the {kind}"
        ))),
        false => Ok(()),
    }
}

pub(super) fn quoted(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        let _ = match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.write_char(byte.into()),
            _ => write!(text, "\\{byte:02X}"),
        };
    }
    text + "\""
}

pub(super) fn comma_separated(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
