//! Types, attributes and operations, and how they are verified and printed.

mod affine;
mod attributes;
mod diagnostic;
mod float;
mod parametric;
mod print;
mod types;
mod uniquer;

pub use affine::{AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};
pub use attributes::{
    Attribute, AttributeKind, Blob, ConstantHooks, DenseArray, DenseElements, Dictionary, IntegerValue, Location,
    LocationKind, NamedAttribute, OwnedAttribute, Resource, StringAttr,
};
pub use diagnostic::*;
pub use float::{FloatFormat, FloatValue};
pub use num_bigint::BigInt;
pub use parametric::{Mention, Opaque, Parametric};
pub use print::{AliasCollector, Aliases, Printer, ResourceGroup, ResourceValue};
pub use types::{DYNAMIC, MemRefElement, MemRefLayout, OwnedType, Shaped, Signedness, Type, TypeKind, VectorElement};
pub use uniquer::MAX_NESTING;
