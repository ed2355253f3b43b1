//! The named parts of an operation: operands, results, attributes, regions and successors.

use std::borrow::Cow;

use super::{AttributeConstraint, TypeConstraint};
use crate::{Attribute, Context, Result};

/// One line of an operation's declaration.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its name in MLIR, which formats, type rules and the generic form use.
    pub name: Cow<'static, str>,
    /// The name of its accessor, in snake case. Empty if the operation has no view.
    pub accessor: &'static str,
    /// What it is.
    pub role: Role,
    /// How many there are. An attribute with a default, and a flag, are optional.
    pub arity: Arity,
}

/// What a [`Part`] is, and what it must be like.
#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// Values that the operation uses.
    Operand(&'static TypeConstraint),
    /// Values that it defines.
    Result(&'static TypeConstraint),
    /// An inherent attribute, with its default if it has one.
    Attribute(&'static AttributeConstraint, Option<DefaultValue>),
    /// Regions that it holds.
    Region(&'static RegionConstraint),
    /// Blocks that it may branch to.
    Successor,
}

/// How many values, regions or blocks a [`Part`] stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Arity {
    /// Exactly one.
    #[default]
    Single,
    /// None or one.
    Optional,
    /// Any number.
    Variadic,
}

impl Arity {
    /// How a signature marks it.
    pub(super) fn suffix(self) -> &'static str {
        ["", "?", "*"][self as usize]
    }
}

/// The value that an attribute has unless it is given. The custom form leaves it out.
#[derive(Clone, Copy, Debug)]
pub struct DefaultValue {
    /// Whether an operation that is created without the attribute gets it.
    pub is_stored: bool,
    /// Makes the value.
    pub make: for<'c> fn(&'c Context) -> Result<Attribute<'c>>,
    /// Whether an attribute is the value.
    pub matches: fn(Attribute<'_>) -> bool,
}

/// How many blocks a region may have.
#[derive(Clone, Copy, Debug)]
pub struct RegionConstraint {
    /// What it asks for, as messages put it.
    pub summary: &'static str,
    /// Whether the region may have no block.
    pub may_be_empty: bool,
    /// Whether it may have several.
    pub may_branch: bool,
}

/// A region with any number of blocks.
pub const ANY_REGION: RegionConstraint =
    RegionConstraint { summary: "any region", may_be_empty: true, may_branch: true };
/// A region with exactly one block.
pub const SINGLE_BLOCK: RegionConstraint =
    RegionConstraint { summary: "region with 1 blocks", may_be_empty: false, may_branch: false };
/// A region with one block or none.
pub const AT_MOST_ONE_BLOCK: RegionConstraint = RegionConstraint {
    summary: "region with at most 1 blocks",
    may_be_empty: true,
    may_branch: false,
};

impl Part {
    /// The constraint on its types, if it is an operand or a result.
    pub fn type_constraint(&self) -> Option<&'static TypeConstraint> {
        match self.role {
            Role::Operand(constraint) | Role::Result(constraint) => Some(constraint),
            _ => None,
        }
    }

    /// Whether it is an attribute that is only there or not there.
    pub fn is_flag(&self) -> bool {
        matches!(self.role, Role::Attribute(constraint, _) if constraint.is_unit())
    }

    /// Whether it is an attribute and `value` is its default.
    #[inline]
    pub(super) fn is_default(&self, value: Attribute<'_>) -> bool {
        matches!(self.role, Role::Attribute(_, Some(default)) if (default.matches)(value))
    }
}
