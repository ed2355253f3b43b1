//! The facts about an operation that the verifier, the printer and passes all need.

use std::ops::BitOr;

/// A set of structural traits. It is also the simplest [`OpHooks`](super::OpHooks).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Traits(u32);

impl Traits {
    /// No traits.
    pub const NONE: Traits = Traits(0);
    /// It ends a block.
    pub const TERMINATOR: Traits = Traits(1);
    /// Its regions use no value from outside, so they can be worked on in parallel.
    pub const ISOLATED: Traits = Traits(1 << 1);
    /// It has a name (`sym_name`) by which other operations refer to it.
    pub const SYMBOL: Traits = Traits(1 << 2);
    /// It is a symbol if it has a `sym_name`.
    pub const OPTIONAL_SYMBOL: Traits = Traits(1 << 3);
    /// Its one block holds symbols, each with a name of its own.
    pub const SYMBOL_TABLE: Traits = Traits(1 << 4);
    /// It refers to symbols: [`verify_symbol_uses`](super::OpHooks::verify_symbol_uses) is called.
    pub const SYMBOL_USER: Traits = Traits(1 << 5);
    /// A region of it that has a single block needs no terminator.
    pub const NO_TERMINATOR: Traits = Traits(1 << 6);
    /// Each of its regions has at most one block.
    pub const SINGLE_BLOCK: Traits = Traits(1 << 7);
    /// Its regions are graphs: one block each, where a use may come before the definition.
    pub const GRAPH_REGIONS: Traits = Traits(1 << 8);
    /// Its regions have no arguments.
    pub const NO_REGION_ARGUMENTS: Traits = Traits(1 << 9);
    /// The order of its operands does not matter.
    pub const COMMUTATIVE: Traits = Traits(1 << 10);
    /// It has no operands and one result, which folds to an attribute.
    pub const CONSTANT_LIKE: Traits = Traits(1 << 11);
    /// What its regions allocate on the stack is released when control leaves them.
    pub const ALLOCATION_SCOPE: Traits = Traits(1 << 12);

    /// The traits of both; `|` for constants.
    #[must_use]
    #[inline]
    pub const fn with(self, other: Traits) -> Traits {
        Traits(self.0 | other.0)
    }

    /// Whether it has all of `other`.
    #[inline]
    pub const fn contains(self, other: Traits) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether it has any of `other`.
    #[inline]
    pub const fn intersects(self, other: Traits) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Traits {
    type Output = Traits;

    #[inline]
    fn bitor(self, other: Traits) -> Traits {
        self.with(other)
    }
}
