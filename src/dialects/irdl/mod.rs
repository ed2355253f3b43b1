//! Dialects defined at run time, in MLIR's IRDL or in code.
//!
//! A [`DialectSpec`] describes a dialect as plain data. [`register`] and [`append`] turn specs into
//! registry entries, which then load lazily like any others.

mod check;
mod definition;
mod register;
mod spec;

pub use check::VerifyOperation;
pub use register::{append, register};
pub use spec::{
    Constraint, DialectSpec, MAX_PARAMETRIC_BASES, OperationSpec, ParametricSpec, Predicate, RegionSpec, Variable,
    Variadicity,
};
