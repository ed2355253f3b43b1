//! `stablehlo.reduce`.

use smallvec::SmallVec;

use super::fields::{expect_label, is_array_of, parse_array, print_numbers};
use super::{Result, colon_signature, set_once};
use crate::define::{SyntaxHook, ensure_block, ints};
use crate::parser::{OpParser, ParsedOperation};
use crate::{Block, InsertPoint, Location, Op, OpPrinter, RegionId, RegionStyle, Type};

pub(super) const REDUCE: SyntaxHook =
    SyntaxHook::new("%_* %_* #dimensions =_* {_").syntax(parse, print).printable(|op| {
        let count = op.num_operands();
        op.property("dimensions").is_some_and(|value| is_array_of(64, value))
            && count % 2 == 0
            && op.body().is_some_and(|body| body.num_arguments() == count && !body.is_empty())
    });

/// The operations that can stand for a whole body. A trait in C++ says that they commute.
const COMMUTATIVE: [&str; 7] = [
    "stablehlo.add",
    "stablehlo.and",
    "stablehlo.maximum",
    "stablehlo.minimum",
    "stablehlo.multiply",
    "stablehlo.or",
    "stablehlo.xor",
];
const RETURN: &str = "stablehlo.return";

/// `('(' %input 'init' ':' %value ')'),* ('applies' name)? 'across' 'dimensions' '=' numbers
/// dictionary? ':' function-type`, and a reducer unless it `applies` something.
fn parse<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
    let (mut operands, mut inits) = (SmallVec::<[_; 4]>::new(), SmallVec::<[_; 2]>::new());
    while parser.eat("(") {
        operands.push(parser.operand()?);
        parser.expect_keyword("init")?;
        parser.expect(":")?;
        inits.push(parser.operand()?);
        parser.expect(")")?;
        if !parser.eat(",") {
            break;
        }
    }
    operands.extend(inits);
    let applied = parser.eat_keyword("applies").then(|| parse_applied(parser)).transpose()?;
    parser.expect_keyword("across")?;
    expect_label(parser, "dimensions")?;
    let dimensions = parse_array(parser)?;
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    set_once(op, "dimensions", dimensions)?;
    let (inputs, results) = colon_signature(parser)?;
    parser.resolve_all(&operands, inputs, &mut op.operands)?;
    op.result_types.extend(results);
    op.regions.push(match (applied, inputs.first()) {
        (Some(name), Some(&input)) => build_body(parser, name, scalar_of(input)?, op.location)?,
        (Some(_), None) => return Err(parser.error("has no input to apply an operation to")),
        (None, _) => parse_reducer(parser)?,
    });
    Ok(())
}

fn parse_applied(parser: &mut OpParser<'_, '_>) -> Result<&'static str> {
    let found = COMMUTATIVE.into_iter().find(|name| parser.eat_keyword(name));
    found.ok_or_else(|| parser.expected(format_args!("one of: {}", COMMUTATIVE.join(", "))))
}

/// `'reducer' ('(' argument ',' argument ')')* region`. The first of each pair come first.
fn parse_reducer(parser: &mut OpParser<'_, '_>) -> Result<RegionId> {
    parser.expect_keyword("reducer")?;
    let (mut arguments, mut seconds) = (Vec::new(), Vec::new());
    while parser.eat("(") {
        arguments.push(parser.argument()?);
        parser.expect(",")?;
        seconds.push(parser.argument()?);
        parser.expect(")")?;
    }
    arguments.extend(seconds);
    parser.region(&arguments)
}

/// The tensor that holds one element of `input`.
fn scalar_of(input: Type<'_>) -> crate::Result<Type<'_>> {
    Type::tensor(&[], input.element_or_self())
}

/// The body that `applies name` stands for.
fn build_body<'c>(
    parser: &mut OpParser<'c, '_>,
    name: &str,
    scalar: Type<'c>,
    location: Location<'c>,
) -> Result<RegionId> {
    let module = parser.module_mut();
    let region = module.create_region();
    let block = ensure_block(module, region)?;
    let left = module.add_argument(block, scalar, location)?;
    let right = module.add_argument(block, scalar, location)?;
    let mut builder = module.builder(InsertPoint::End(block), location);
    let combined = builder.build(name, &[left, right], &[scalar])?;
    builder.build(RETURN, &[combined.result(0)], &[])?;
    parser.share_trailing_location(block)?;
    Ok(region)
}

/// The operation from whose name [`build_body`] would make `body` again, if there is one.
fn applied<'c>(op: Op<'_, 'c>, body: Block<'_, 'c>) -> Option<&'c str> {
    let scalar = scalar_of(op.operand_types().next()?).ok()?;
    let mut ops = body.ops();
    let (Some(inner), Some(end), None) = (ops.next(), ops.next(), ops.next()) else { return None };
    let is_bare = |op: Op<'_, '_>| op.attributes().next().is_none() && op.num_regions() == 0;
    let name = inner.name().as_str();
    let is_exact = COMMUTATIVE.contains(&name)
        && end.name().as_str() == RETURN
        && is_bare(inner)
        && is_bare(end)
        && inner.operand_types().eq([scalar; 2])
        && inner.result_types().eq([scalar])
        && inner.operands().map(|it| it.id()).eq(body.arguments().map(|it| it.id()))
        && end.operands().eq(inner.results());
    is_exact.then_some(name)
}

fn print<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let (Some(body), Some(region)) = (op.body(), op.regions().next()) else { return };
    let (pairs, applied) = (op.num_operands() / 2, applied(op, body));
    printer.list(op.operands().zip(op.operands().skip(pairs)), |printer, (input, init)| {
        printer.text("(");
        printer.operand(input);
        printer.text(" init: ");
        printer.operand(init);
        printer.text(")");
    });
    if let Some(name) = applied {
        printer.text(" applies ");
        printer.text(name);
    }
    printer.text(" across dimensions = ");
    print_numbers(printer, op.property("dimensions").into_iter().flat_map(ints));
    printer.attribute_dictionary(op.attributes(), &["dimensions"]);
    printer.text(" : ");
    printer.functional_type(op);
    if applied.is_some() {
        return;
    }
    printer.newline();
    printer.text(" reducer");
    for (first, second) in body.arguments().zip(body.arguments().skip(pairs)) {
        printer.text("(");
        printer.argument(first, &[]);
        printer.text(", ");
        printer.argument(second, &[]);
        printer.text(") ");
    }
    printer.text(" ");
    printer.region(region, RegionStyle::BODY);
}
