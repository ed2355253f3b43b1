//! Locations, types and attributes.

mod attributes;
mod dense_arrays;
mod elements;
mod floats;
mod locations;
mod numbers;
mod shaped;
mod types;

use std::fmt::Display;

pub use attributes::*;
pub use dense_arrays::*;
pub use elements::*;
pub use floats::*;
pub use locations::*;
pub use shaped::*;
pub use types::*;

use super::{Failure, Handle, MlirLocation, Outcome, misuse};
use crate::Diagnostic;

/// The parts of a type, attribute or location that must be of one kind.
macro_rules! parts {
    ($handle:expr, $what:literal, $pattern:pat $(if $guard:expr)? => $parts:expr) => {{
        let whole = $handle.get()?;
        match whole.kind() {
            $pattern $(if $guard)? => $parts,
            _ => return Err(super::not_a($what, &whole)),
        }
    }};
}
use parts;

#[cold]
fn not_a(what: &str, found: &dyn Display) -> Failure {
    misuse(format_args!("expected {what}, got {found}"))
}

/// For the constructors that report at a location.
unsafe fn checked<T>(made: crate::Result<T>, location: MlirLocation) -> Outcome<T> {
    // SAFETY: the C API's contract.
    let location = unsafe { location.get() }?;
    made.map_err(|error| Diagnostic::from(error).at_location(location).into())
}
