//! What a dialect's file holds. Any change here needs a new version of the [file](super::file), and
//! a way to read the old one.
//!
//! Types and attributes are held as MLIR text, since a definition belongs to no context.

use serde::{Deserialize, Serialize};

use super::enumeration::Enumeration;
use super::predicate::Predicate;
use super::rules::Rule;
use super::spelling::Spelling;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Default, Deserialize)]
pub(super) struct DialectFile {
    #[serde(flatten)]
    pub(super) members: Members,
    /// Operations share them, and name them by position.
    pub(super) constraints: Vec<Constraint>,
    pub(super) operations: Vec<Operation>,
}

/// What is read whole when a dialect loads.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Members {
    pub(super) namespace: String,
    pub(super) types: Vec<Parametric>,
    pub(super) attributes: Vec<Parametric>,
}

/// What it takes to declare an operation: its name, its traits, and its effects if they are known.
/// In a set, each has the bit of its position in its enumeration.
#[derive(Serialize, Deserialize)]
pub(super) struct Summary(pub(super) String, u32, Option<u8>);

impl Summary {
    pub(super) fn has_trait(&self, wanted: Trait) -> bool {
        self.1 >> wanted as u32 & 1 == 1
    }

    pub(super) fn has_effect(&self, wanted: Effect) -> Option<bool> {
        Some(self.2? >> wanted as u8 & 1 == 1)
    }
}

impl Operation {
    pub(super) fn summary(&self) -> Summary {
        let traits = self.traits.iter().fold(0, |set, &it| set | 1 << it as u32);
        let effects = |all: &Vec<_>| all.iter().fold(0, |set, &it: &Effect| set | 1 << it as u8);
        Summary(self.name.clone(), traits, self.effects.as_ref().map(effects))
    }
}

/// What a type or an attribute must be like, and how a format writes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Constraint {
    pub(super) summary: String,
    pub(super) predicate: Predicate,
    pub(super) spelling: Spelling,
    /// For a type, the only one that meets it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) only: Option<String>,
    /// For an attribute, the name of its record, such as `I64Attr`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) class: String,
    /// For an attribute of an enumeration that is not stored as an integer, the cases.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) cases: Option<Enumeration>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Operation {
    /// With its namespace.
    pub(super) name: String,
    /// The name of its C++ class.
    pub(super) class: String,
    pub(super) parts: Vec<Part>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) traits: Vec<Trait>,
    /// `None` if they are unknown.
    #[serde(skip_serializing_if = "is_default")]
    pub(super) effects: Option<Vec<Effect>>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) rules: Vec<Rule>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) parents: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) terminator: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) default_dialect: String,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) format: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Part {
    pub(super) name: String,
    pub(super) role: Role,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) arity: Arity,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) default: Option<AttributeDefault>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Role {
    Operand(usize),
    Result(usize),
    Attribute(usize),
    Region { may_be_empty: bool, may_branch: bool },
    Successor,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Arity {
    #[default]
    Single,
    Optional,
    Variadic,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct AttributeDefault {
    pub(super) text: String,
    /// Whether an operation that is made without the attribute gets it.
    pub(super) is_stored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Trait {
    Terminator,
    Isolated,
    Symbol,
    OptionalSymbol,
    SymbolTable,
    NoTerminator,
    SingleBlock,
    GraphRegions,
    NoRegionArguments,
    Commutative,
    ConstantLike,
    AllocationScope,
    Speculatable,
    RecursivelySpeculatable,
    ParallelCombining,
    OperandSegments,
    ResultSegments,
    CppParser,
    CppNames,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Effect {
    Read,
    Write,
    Allocate,
    Free,
    Recursive,
}

/// A type or an attribute of the dialect.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Parametric {
    /// With its namespace.
    pub(super) name: String,
    pub(super) parameters: Vec<Parameter>,
    pub(super) format: String,
    /// Whether it prints as an alias that is named after it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) has_alias: bool,
    /// Whether it is an attribute that can be the layout of a memref.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) is_layout: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Parameter {
    pub(super) name: String,
    pub(super) spelling: Spelling,
    /// A variadic one is an array, and so is an optional one, with one element or none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) arity: Arity,
    /// What it is where the text leaves it out, if it may.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) default: Option<String>,
}

impl Role {
    pub(super) fn constraint(self) -> Option<usize> {
        match self {
            Role::Operand(index) | Role::Result(index) | Role::Attribute(index) => Some(index),
            Role::Region { .. } | Role::Successor => None,
        }
    }
}
