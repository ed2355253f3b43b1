//! `func.func` and `func.return`.

use crate::define::*;
use crate::{BlockId, Builder, Effects, OpId, Result, StringAttr, Traits, Type};

operations! {
    /// A function. One with no blocks only declares it.
    pub struct FuncOp("func.func") {
        attribute sym_name: attr::SymbolName;
        attribute function_type: attr::FunctionType;
        attribute[optional] sym_visibility: attr::Str;
        attribute[optional] arg_attrs: attr::DictArray;
        attribute[optional] res_attrs: attr::DictArray;
        flag no_inline;
        region body: ANY_REGION;
    } with {
        traits: function::TRAITS,
        default_dialect: "func",
        parse: function::parse,
        print: function::print,
        verify: function::verify,
    }

    /// Leaves the function, with its results.
    pub struct ReturnOp("func.return") {
        operand[variadic] operands: ANY;
    } with {
        traits: Traits::TERMINATOR,
        effects: Effects::NONE,
        parents: &["func.func"],
        format: "attr-dict ($operands^ `:` type($operands))?",
        verify: function::verify_return,
    }
}

impl<'c> FuncOp<'_, 'c> {
    /// Builds a function with an empty entry block, and returns both.
    pub fn create(
        builder: &mut Builder<'_, 'c>,
        name: &str,
        inputs: &[Type<'c>],
        results: &[Type<'c>],
    ) -> Result<(OpId, BlockId)> {
        let (context, location) = (builder.context(), builder.location);
        let ty = Type::function(context, inputs, results)?;
        let body = builder.create_region();
        let entry = builder.add_block(crate::BlockPoint::End(body), inputs, location)?;
        Ok((Self::build(builder, StringAttr::new(context, name), ty, body).finish()?, entry))
    }

    /// The types of its arguments and of its results, unless it lacks a valid `function_type`.
    #[inline]
    pub fn signature(self) -> Option<(&'c [Type<'c>], &'c [Type<'c>])> {
        self.0.property("function_type")?.as_type()?.as_function()
    }
}
