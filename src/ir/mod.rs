//! Types, attributes and operations, and how they are verified, read and printed.

mod affine;
mod allowance;
mod attributes;
mod cancellation;
mod diagnostic;
mod float;
pub(crate) mod job;
pub(crate) mod operation;
mod parametric;
pub(crate) mod text;
mod translator;
mod types;
mod uniquer;
mod verify;

pub(crate) use affine::Simplifier;
#[cfg(feature = "memref")]
pub(crate) use affine::layout;
pub use affine::{AffineConstraint, AffineExpr, AffineKind, AffineMap, AffineOp, IntegerSet};
pub(crate) use allowance::Allowance;
#[cfg(feature = "plugins")]
pub(crate) use attributes::numbers::{check_layout, spare_bits, stored_bytes};
pub use attributes::{
    Attribute, AttributeKind, Blob, ConstantHooks, DenseArray, DenseElements, Dictionary,
    IntegerValue, Location, LocationKind, NamedAttribute, Number, OwnedAttribute, Resource,
    StringAttr,
};
pub(crate) use attributes::{IntegerRange, MAX_LISTED_RANK};
pub use cancellation::Cancellation;
pub(crate) use cancellation::Cancellations;
pub use diagnostic::*;
pub use float::{FloatFormat, FloatValue};
pub use num_bigint::BigInt;
pub use operation::*;
pub use parametric::{Mention, Opaque, Parametric};
pub(crate) use text::literal::literal;
use text::printer::Aliases;
pub use text::printer::operations::{NameHints, OpPrinter, PrintOptions, PrintState, RegionStyle};
pub use text::printer::{Printer, ResourceGroup, ResourceValue};
pub use types::{
    DYNAMIC, MemRefElement, MemRefLayout, OwnedType, Shaped, Signedness, Type, TypeKind,
    VectorElement,
};
pub use uniquer::MAX_NESTING;
pub use verify::DominatorTree;
pub(crate) use verify::{OpenUsers, Verified, blocks_by_dominance};
