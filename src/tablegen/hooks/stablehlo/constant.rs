//! `stablehlo.constant` and `chlo.constant`.

use super::{Result, colon_signature, set_once};
use crate::define::SyntaxHook;
use crate::parser::{OpParser, ParsedOperation};
use crate::{Attribute, Error, NameHints, Op, OpPrinter, Printer, Type};

const SIGNATURE: &str = "#value =_";

pub(super) const STABLEHLO: SyntaxHook = SyntaxHook::new(SIGNATURE)
    .syntax(parse, print)
    .printable(|op| op.property("value").is_some() && op.num_results() == 1)
    .name_results(name_result);

pub(super) const CHLO: SyntaxHook =
    SyntaxHook::new(SIGNATURE).infer(|_, known| Ok(vec![tensor_type(known.attribute("value")?)?]));

fn tensor_type(value: Attribute<'_>) -> crate::Result<Type<'_>> {
    let ty = value.ty().filter(|ty| ty.as_shaped().is_some());
    ty.ok_or_else(|| {
        Error::new("expected the elements of a tensor, as in 'dense<0> : tensor<i32>'")
    })
}

/// `dictionary? elements`. A quantized result has another type than its elements, and takes what
/// follows the name in the generic form.
fn parse<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    if parser.eat("(") {
        return parse_generic(parser, op);
    }
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let (start, value) = (parser.offset(), parser.attribute()?);
    op.result_types.push(parser.blame(start, tensor_type(value))?);
    set_once(op, "value", value)
}

fn parse_generic<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    parser.expect(")")?;
    if parser.at("<") {
        op.properties.extend(parser.in_angles(|parser| parser.dictionary())?.entries());
    }
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    let (inputs, results) = colon_signature(parser)?;
    op.result_types.extend(results);
    parser.resolve_all(&[], inputs, &mut op.operands)
}

fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let has_result_type = |&value: &_| tensor_type(value).ok() == op.result_types().next();
    if let Some(value) = op.property("value").filter(has_result_type) {
        printer.attribute_dictionary(op.attributes(), &["value"]);
        printer.text(" ");
        printer.attribute(value);
    } else {
        printer.text("() <{");
        Printer::list(printer, op.inherent_attributes().iter().copied(), Printer::named_attribute);
        printer.text("}>");
        printer.attribute_dictionary(op.discardable_attributes().iter().copied(), &[]);
        printer.text(" : ");
        printer.functional_type(op);
    }
}

fn name_result<'a, 'c>(op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {
    if let Some(result) = op.result(0) {
        hints.value(result, if result.ty().element_or_self().is_integer() { "c" } else { "cst" });
    }
}
