//! Dialects defined at run time, in MLIR's IRDL or in code.
//!
//! A [`DialectSpec`] describes a dialect as plain data, and a [`Reader`] makes specs from IRDL.
//! [`register`] and [`append`] turn them into registry entries, which load lazily like any others.
//! [`Irdl`] is the dialect that IRDL is written in, and the `…Op` types are views of its
//! operations.

mod check;
mod definition;
mod operation;
mod reader;
mod register;
mod spec;
mod syntax;

pub use crate::define::Arity as Variadicity;
pub use check::VerifyOperation;
pub use reader::Reader;
pub use register::{append, register};
pub use spec::{
    Constraint, DialectSpec, MAX_PARAMETRIC_BASES, OperationSpec, ParametricSpec, Predicate,
    RegionSpec, Variable,
};
pub use syntax::{
    AllOfOp, AnyOfOp, AnyOp, AttributeOp, AttributesOp, BaseOp, CPredOp, DialectOp, Irdl, IsOp,
    OperandsOp, OperationOp, ParametersOp, ParametricOp, RegionOp, RegionsOp, ResultsOp, TypeOp,
};
