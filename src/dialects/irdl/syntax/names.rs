//! MLIR's rule for the names in IRDL: snake case.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;

use crate::{Attribute, Context, Diagnostic, Op, StringAttr};

#[derive(Default)]
struct AnyNames(AtomicBool);

/// Lifts the rule in `context`. `tblgen-to-irdl` copies names that break it, such as
/// `bool.constant`.
pub(in crate::dialects::irdl) fn allow_any_names(context: &Context) {
    context.state::<AnyNames>().0.store(true, Ordering::Relaxed);
}

/// The elements of an array of strings.
pub(in crate::dialects::irdl) fn strings<'c>(
    names: &[Attribute<'c>],
) -> impl Iterator<Item = StringAttr<'c>> {
    names.iter().filter_map(|name| name.as_string())
}

pub(super) fn check_name(
    op: Op<'_, '_>,
    name: &[u8],
    what: impl Display,
) -> Result<(), Diagnostic> {
    let fault_at = |(index, &byte): (usize, &u8)| match byte {
        b'_' if index == 0 || name[index - 1] == b'_' => {
            Some("should not contain leading or double underscores")
        }
        b'_' | b'a'..=b'z' | b'0'..=b'9' => None,
        b'A'..=b'Z' => Some("should not contain uppercase letters"),
        _ => Some("must contain only lowercase letters, digits and underscores"),
    };
    let fault = match name {
        [] => Some("is empty"),
        _ if op.context().state::<AnyNames>().0.load(Ordering::Relaxed) => None,
        _ => name.iter().enumerate().find_map(fault_at),
    };
    fault.map_or(Ok(()), |fault| Err(op.plain_error(format_args!("name of {what} {fault}"))))
}

/// Checks that `op` has a valid name of its own for each operand, which stands for a `what`.
pub(super) fn check_names(
    op: Op<'_, '_>,
    names: &[Attribute<'_>],
    what: &str,
) -> Result<(), Diagnostic> {
    check_count(op, format_args!("{what}s and their names"), op.num_operands(), names.len())?;
    let mut seen = HashMap::default();
    for (index, name) in strings(names).enumerate() {
        check_name(op, name.as_bytes(), format_args!("{what} #{index}"))?;
        if let Some(first) = seen.insert(name, index) {
            return Err(op.error(format_args!(
                "name of {what} #{index} is a duplicate of the name of {what} #{first}"
            )));
        }
    }
    Ok(())
}

pub(super) fn check_count(
    op: Op<'_, '_>,
    what: impl Display,
    first: usize,
    second: usize,
) -> Result<(), Diagnostic> {
    if first == second {
        return Ok(());
    }
    Err(op.error(format_args!(
        "the number of {what} must be the same, but got {first} and {second} respectively"
    )))
}
