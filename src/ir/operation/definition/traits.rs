//! The facts about an operation that the verifier, the printer and passes all need.

bitflags::bitflags! {
    /// A set of structural traits. It is also the simplest [`OpHooks`](crate::ir::OpHooks).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u32 {
        /// It ends a block.
        const TERMINATOR = 1;
        /// Its regions use no value from outside, so they can be worked on in parallel.
        const ISOLATED = 1 << 1;
        /// It has a name (`sym_name`) by which other operations refer to it.
        const SYMBOL = 1 << 2;
        /// It is a symbol if it has a `sym_name`.
        const OPTIONAL_SYMBOL = 1 << 3;
        /// Its one block holds symbols, each with a name of its own.
        const SYMBOL_TABLE = 1 << 4;
        /// It refers to symbols: [`verify_symbol_uses`](crate::ir::OpHooks::verify_symbol_uses) is
        /// called.
        const SYMBOL_USER = 1 << 5;
        /// A region of it that has a single block needs no terminator.
        const NO_TERMINATOR = 1 << 6;
        /// Each of its regions has at most one block.
        const SINGLE_BLOCK = 1 << 7;
        /// Its regions are graphs: one block each, where a use may come before the definition.
        const GRAPH_REGIONS = 1 << 8;
        /// Its regions have no arguments.
        const NO_REGION_ARGUMENTS = 1 << 9;
        /// The order of its operands does not matter.
        const COMMUTATIVE = 1 << 10;
        /// It has no operands and one result, which folds to an attribute.
        const CONSTANT_LIKE = 1 << 11;
        /// What its regions allocate on the stack is released when control leaves them.
        const ALLOCATION_SCOPE = 1 << 12;
    }
}

impl Traits {
    /// No traits.
    pub const NONE: Self = Self::empty();
}
