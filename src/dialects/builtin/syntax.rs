//! Reading the custom forms of the builtin operations.

use smallvec::SmallVec;

use crate::define::ensure_block;
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{Diagnostic, NamedAttribute};

/// `symbol-name? ('attributes' dictionary)? region`
pub(super) fn module<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Result<(), Diagnostic> {
    if let Some(name) = parser.optional_symbol_name()? {
        op.properties.push(NamedAttribute::new("sym_name", name.into()));
    }
    parser.optional_attribute_dictionary_with_keyword(&mut op.attributes)?;
    let body = parser.region(&[])?;
    ensure_block(parser.module_mut(), body)?;
    op.regions.push(body);
    Ok(())
}

/// `(operands ':' types)? 'to' types dictionary?`
pub(super) fn cast<'c>(
    parser: &mut OpParser<'c, '_>,
    op: &mut ParsedOperation<'c>,
) -> Result<(), Diagnostic> {
    let (mut operands, mut types) = (SmallVec::<[_; 2]>::new(), SmallVec::<[_; 2]>::new());
    parser.operand_list(Delimiter::None, &mut operands)?;
    if !operands.is_empty() {
        parser.expect(":")?;
        parser.type_list(&mut types)?;
    }
    parser.resolve_all(&operands, &types, &mut op.operands)?;
    parser.expect_keyword("to")?;
    parser.type_list(&mut op.result_types)?;
    parser.optional_attribute_dictionary(&mut op.attributes)
}
