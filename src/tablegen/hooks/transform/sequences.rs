//! `transform.named_sequence`, and the operands of `transform.sequence`.

use smallvec::SmallVec;

use super::{Result, is_function};
use crate::define::{Directive, DirectiveHook, Parsing, Printing, SyntaxHook, function};
use crate::parser::{Delimiter, OpParser};
use crate::{Attribute, Op, OpPrinter};

pub(super) const NAMED_SEQUENCE: SyntaxHook =
    SyntaxHook::new("#sym_name #function_type #sym_visibility #arg_attrs #res_attrs {_")
        .syntax(function::parse, function::print)
        .printable(is_printable_function);

/// `(%root (',' %bindings)? ':' '('? types ')'?)?`
pub(super) const OPERANDS: DirectiveHook = DirectiveHook::new(
    Directive { name: "SequenceOpOperands", parse: parse_operands, print: print_operands },
    &["operand?, type?, operand*, type*"],
)
.printable(|parts| match parts.operands(BINDINGS).is_empty() {
    true => !parts.types(ROOT).any(is_function),
    false => !parts.operands(ROOT).is_empty(),
});

const ROOT: usize = 0;
const ROOT_TYPE: usize = 1;
const BINDINGS: usize = 2;
const BINDING_TYPES: usize = 3;

fn is_printable_function(op: Op<'_, '_>) -> bool {
    let ty = op.property("function_type").and_then(|ty| ty.as_type()?.as_function());
    let Some((inputs, results)) = ty else { return false };
    // The parser keeps the dictionaries only if one of them has an entry.
    let fits = |name, count| {
        let has_entry = |it: &Attribute| it.as_dictionary().is_some_and(|it| !it.is_empty());
        let all = op.property(name).map(|all| all.as_array().unwrap_or_default());
        all.is_none_or(|all| all.len() == count && all.iter().any(has_entry))
    };
    let visibility = op.property("sym_visibility").and_then(Attribute::as_string);
    fits("arg_attrs", inputs.len())
        && fits("res_attrs", results.len())
        && visibility.is_none_or(|it| it == "public" || it == "private" || it == "nested")
        && op.body().is_none_or(|body| {
            body.argument_types().eq(inputs.iter().copied())
                && !(body.is_empty() && inputs.is_empty())
        })
}

fn parse_operands<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
) -> Result {
    let Some(root) = parser.optional_operand()? else { return Ok(()) };
    let mut bindings = SmallVec::<[_; 4]>::new();
    if parser.eat(",") {
        parser.operand_list(Delimiter::None, &mut bindings)?;
    }
    parser.expect(":")?;
    // MLIR takes either parenthesis without the other.
    parser.eat("(");
    parts.push_operand(ROOT, root);
    parts.push_type(ROOT_TYPE, parser.ty()?);
    for binding in bindings {
        parser.expect(",")?;
        parts.push_operand(BINDINGS, binding);
        parts.push_type(BINDING_TYPES, parser.ty()?);
    }
    parser.eat(")");
    Ok(())
}

fn print_operands<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    if parts.operands(ROOT).is_empty() {
        return;
    }
    let is_alone = parts.operands(BINDINGS).is_empty();
    printer.operands(parts.operands(ROOT).chain(parts.operands(BINDINGS)));
    printer.text(if is_alone { " : " } else { " : (" });
    printer.types(parts.types(ROOT).chain(parts.types(BINDINGS)));
    printer.text(if is_alone { "" } else { ")" });
}
