//! `builtin.module` and `builtin.unrealized_conversion_cast`.

use crate::define::*;
use crate::rewrite::undone_cast;
use crate::{Block, Diagnostic, Effects, Op, StringAttr, Traits};

operations! {
    /// An isolated symbol table, with an optional name.
    pub struct ModuleOp("builtin.module") {
        region body_region as "bodyRegion": SINGLE_BLOCK;
        attribute[optional] sym_name: attr::SymbolName;
        attribute[optional] sym_visibility: attr::Str;
    } with {
        traits: Traits::ISOLATED
            | Traits::OPTIONAL_SYMBOL
            | Traits::SYMBOL_TABLE
            | Traits::NO_TERMINATOR
            | Traits::SINGLE_BLOCK
            | Traits::GRAPH_REGIONS
            | Traits::NO_REGION_ARGUMENTS,
        default_dialect: "builtin",
        format: "($sym_name^)? attr-dict-with-keyword $bodyRegion",
        verify: has_only_prefixed_attributes,
    }

    /// Stands for a conversion between types that is yet to be made.
    pub struct UnrealizedConversionCastOp("builtin.unrealized_conversion_cast") {
        operand[variadic] inputs: ANY;
        result[variadic] outputs: ANY;
    } with {
        effects: Effects::NONE,
        format: "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
        verify: |op| match op.num_results() {
            0 => Err(op.error("expected at least one result for cast operation")),
            _ => Ok(()),
        },
        fold: |op, _| Ok(undone_cast(op).into_iter().flatten().map(Into::into).collect()),
    }
}

impl<'a, 'c> ModuleOp<'a, 'c> {
    /// Its one block, which it has if it verifies.
    pub fn body(self) -> Option<Block<'a, 'c>> {
        self.0.body()
    }

    /// Its name, if it has one.
    pub fn name(self) -> Option<StringAttr<'c>> {
        self.0.symbol_name()
    }
}

fn has_only_prefixed_attributes(op: Op<'_, '_>) -> Result<(), Diagnostic> {
    match op.discardable_attributes().iter().find(|entry| !entry.name.as_bytes().contains(&b'.')) {
        Some(entry) => Err(op.error(format_args!(
            "can only contain attributes with dialect-prefixed names, found: '{}'",
            entry.name
        ))),
        None => Ok(()),
    }
}
