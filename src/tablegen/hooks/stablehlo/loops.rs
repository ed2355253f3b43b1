//! `stablehlo.while` and `chlo.scan`.

use super::fields::{expect_label, integer_of};
use super::{Result, colon_signature, set_once};
use crate::define::{SyntaxHook, ints};
use crate::parser::{Argument, Delimiter, OpParser, ParsedOperation};
use crate::{Attribute, Diagnostic, Op, OpPrinter, Region, RegionStyle, Type, Value};

pub(super) const WHILE: SyntaxHook = SyntaxHook::new("%_* =_* {cond {body")
    .syntax(parse_while, print_while)
    .printable(has_one_list_of_types)
    .name_region(|region, hints| {
        let shown = region.parent_op().and_then(|op| op.region(0)).unwrap_or(region);
        for (argument, twin) in arguments(region).zip(arguments(shown)) {
            hints.value_like(argument, twin, "iterArg");
        }
    });

pub(super) const SCAN: SyntaxHook =
    SyntaxHook::new("%inputs* %inits* #dimension =outputs* =carries* {body")
        .syntax(parse_scan, print_scan)
        .printable(|op| {
            let inits = sizes(op, OPERAND_SIZES).map(|[_, inits]| inits);
            let carries = sizes(op, RESULT_SIZES).map(|[_, carries]| carries);
            inits.is_some() && inits == carries && dimension(op).is_some()
        })
        .name_region(|region, hints| {
            let sizes = region.parent_op().and_then(|op| sizes(op, OPERAND_SIZES));
            let [inputs, _] = sizes.unwrap_or_default();
            for (index, argument) in arguments(region).enumerate() {
                hints.value(argument, if index < inputs { "input" } else { "carry" });
            }
        });

const OPERAND_SIZES: &str = "operandSegmentSizes";
const RESULT_SIZES: &str = "resultSegmentSizes";

fn arguments<'a, 'c>(region: Region<'a, 'c>) -> impl Iterator<Item = Value<'a, 'c>> {
    region.entry().into_iter().flat_map(|block| block.arguments())
}

/// Whether the results and the arguments of both regions have the types of the operands.
fn has_one_list_of_types(op: Op<'_, '_>) -> bool {
    op.result_types().eq(op.operand_types())
        && op.regions().all(|region| {
            let entry = region.entry().filter(|block| !block.is_empty());
            entry.is_some_and(|block| block.arguments().map(|it| it.ty()).eq(op.operand_types()))
        })
}

/// `'(' (%name '=' %value ','?)* ')' (':' types)? ('attributes' dictionary)? 'cond' region 'do'
/// region`. Both regions get the names.
fn parse_while<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let (mut names, mut inits) = (Vec::new(), Vec::new());
    parser.expect("(")?;
    while parser.at("%") {
        names.push(parser.value_name()?);
        parser.expect("=")?;
        inits.push(parser.operand()?);
        if !parser.eat(",") {
            break;
        }
    }
    parser.expect(")")?;
    if !inits.is_empty() {
        parser.expect(":")?;
        parser.type_list(&mut op.result_types)?;
    }
    parser.resolve_all(&inits, &op.result_types, &mut op.operands)?;
    parser.optional_attribute_dictionary_with_keyword(&mut op.attributes)?;
    let typed = names.iter().zip(&op.result_types);
    let arguments: Vec<_> = typed.map(|(&name, &ty)| Argument::new(name, ty)).collect();
    for keyword in ["cond", "do"] {
        parser.expect_keyword(keyword)?;
        op.regions.push(parser.region(&arguments)?);
    }
    Ok(())
}

fn print_while<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    // Regions side by side are named from the same start, so the first has the names of both.
    let arguments = op.regions().take(1).flat_map(arguments);
    printer.text("(");
    printer.list(arguments.zip(op.operands()), |printer, (argument, init)| {
        printer.operand(argument);
        printer.text(" = ");
        printer.operand(init);
    });
    printer.text(")");
    if op.num_operands() > 0 {
        printer.text(" : ");
        printer.types(op.operand_types());
    }
    printer.attribute_dictionary_with_keyword(op.attributes(), &[]);
    printer.newline();
    for (keyword, region) in ["cond ", " do "].into_iter().zip(op.regions()) {
        printer.text(keyword);
        printer.region(region, RegionStyle::BODY);
    }
}

/// The sizes of the two parts of a scan's operands or results.
fn sizes(op: Op<'_, '_>, name: &str) -> Option<[usize; 2]> {
    let mut sizes = ints(op.property(name)?).map(usize::try_from);
    Some([sizes.next()?.ok()?, sizes.next()?.ok()?])
}

fn dimension(op: Op<'_, '_>) -> Option<i64> {
    integer_of(64, op.property("dimension")?)
}

/// `'(' operands ')' 'inits' '(' operands ')' 'dimension' '=' integer ('attributes' dictionary)?
/// region ':' function-type`
fn parse_scan<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let (context, mut operands) = (parser.context(), Vec::new());
    parser.operand_list(Delimiter::Paren, &mut operands)?;
    let inputs = operands.len();
    parser.expect_keyword("inits")?;
    parser.operand_list(Delimiter::Paren, &mut operands)?;
    let carries = operands.len() - inputs;
    expect_label(parser, "dimension")?;
    let dimension = Attribute::integer(Type::i64(context), parser.integer()?)?;
    parser.optional_attribute_dictionary_with_keyword(&mut op.attributes)?;
    op.regions.push(parser.region(&[])?);
    let (operand_types, results) = colon_signature(parser)?;
    parser.resolve_all(&operands, operand_types, &mut op.operands)?;
    op.result_types.extend(results);
    let Some(outputs) = results.len().checked_sub(carries) else {
        return Err(Diagnostic::error("needs a result for each of its 'inits'"));
    };
    for (name, first) in [(OPERAND_SIZES, inputs), (RESULT_SIZES, outputs)] {
        set_once(op, name, Attribute::i32_array(context, &[first as i32, carries as i32]))?;
    }
    set_once(op, "dimension", dimension)
}

fn print_scan<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let [inputs, _] = sizes(op, OPERAND_SIZES).unwrap_or_default();
    printer.text("(");
    printer.operands(op.operands().take(inputs));
    printer.text(") inits (");
    printer.operands(op.operands().skip(inputs));
    printer.text(") dimension=");
    printer.integer(dimension(op).unwrap_or_default());
    printer.text(" ");
    let implied = ["dimension", OPERAND_SIZES, RESULT_SIZES];
    printer.attribute_dictionary_with_keyword(op.attributes(), &implied);
    printer.text(" ");
    op.regions().for_each(|region| printer.region(region, RegionStyle::PLAIN));
    printer.text(" : ");
    printer.functional_type(op);
}
