//! The dimensions, the precision and the algorithm of a product.

use super::Result;
use super::fields::{expect_label, parse_array, print_numbers};
use super::record::Field::Dimensions;
use super::record::Record;
use crate::define::{Directive, DirectiveHook, Parsing, Printing, ints};
use crate::parser::{Delimiter, OpParser, Parser};
use crate::{Attribute, OpPrinter};

pub(super) const NUMBERS: Record = Record {
    name: "stablehlo.dot",
    fields: &[
        ("lhs_batching_dimensions", Dimensions),
        ("rhs_batching_dimensions", Dimensions),
        ("lhs_contracting_dimensions", Dimensions),
        ("rhs_contracting_dimensions", Dimensions),
    ],
    shows_zeros: false,
};

/// `('batching_dims' '=' pair ',')? 'contracting_dims' '=' pair`
pub(super) const DIMENSIONS: DirectiveHook = DirectiveHook::new(
    Directive { name: "DotDimensionNumbers", parse: parse_dimensions, print: print_dimensions },
    &["attribute"],
)
.printable(|parts| dimensions(parts).is_some());

/// `(',' 'precision' '=' '[' cases ']')?`
pub(super) const PRECISION: DirectiveHook = options("PrecisionConfig", &["attribute"]);

/// The same, and then `(',' 'algorithm' '=' '<' fields '>')?`.
pub(super) const PRECISION_AND_ALGORITHM: DirectiveHook =
    options("PrecisionConfigAndAlgorithm", &["attribute, attribute"]);

const CASE: &str = "stablehlo.precision";
const ALGORITHM: &str = "stablehlo.dot_algorithm";

const fn options(name: &'static str, expects: &'static [&'static str]) -> DirectiveHook {
    DirectiveHook::new(Directive { name, parse: parse_options, print: print_options }, expects)
        .printable(|parts| {
            parts.attribute(0).is_none_or(|list| precisions(list).is_some())
                && algorithm(parts).is_none_or(|value| value.parameters_of(ALGORITHM).is_some())
        })
}

fn dimensions<'c>(parts: Printing<'_, '_, 'c>) -> Option<[Attribute<'c>; 4]> {
    NUMBERS.parameters(parts.attribute(0)?)?.try_into().ok()
}

fn parse_dimensions<'c, 's>(
    parser: &mut OpParser<'c, 's>,
    parts: &mut Parsing<'_, 'c, 's>,
) -> Result {
    let mut batching = [Attribute::i64_array(parser.context(), &[]); 2];
    if parser.at_keyword("batching_dims") {
        batching = parse_pair(parser, "batching_dims")?;
        parser.expect(",")?;
    }
    let contracting = parse_pair(parser, "contracting_dims")?;
    parts.set_attribute(0, NUMBERS.make(parser.context(), [batching, contracting].as_flattened())?);
    Ok(())
}

/// `name = [0] x [1]`
fn parse_pair<'c>(parser: &mut Parser<'c, '_>, name: &str) -> Result<[Attribute<'c>; 2]> {
    expect_label(parser, name)?;
    let left = parse_array(parser)?;
    parser.expect_keyword("x")?;
    Ok([left, parse_array(parser)?])
}

fn print_dimensions<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    let Some([left_batch, right_batch, left, right]) = dimensions(parts) else { return };
    let mut print_pair = |label, left, right, end| {
        printer.text(label);
        print_numbers(printer, ints(left));
        printer.text(" x ");
        print_numbers(printer, ints(right));
        printer.text(end);
    };
    if ints(left_batch).chain(ints(right_batch)).next().is_some() {
        print_pair("batching_dims = ", left_batch, right_batch, ", ");
    }
    print_pair("contracting_dims = ", left, right, "");
}

fn precisions(list: Attribute<'_>) -> Option<&[Attribute<'_>]> {
    list.as_array().filter(|cases| cases.iter().all(|case| case.parameters_of(CASE).is_some()))
}

fn algorithm<'c>(parts: Printing<'_, '_, 'c>) -> Option<Attribute<'c>> {
    (parts.argument_count() > 1).then(|| parts.attribute(1))?
}

fn parse_options<'c, 's>(parser: &mut OpParser<'c, 's>, parts: &mut Parsing<'_, 'c, 's>) -> Result {
    let has_algorithm = parts.argument_count() > 1;
    if !parser.eat(",") {
        return Ok(());
    }
    if !(has_algorithm && parser.at_keyword("algorithm")) {
        expect_label(parser, "precision")?;
        let mut cases = Vec::new();
        parser.list(Delimiter::Square, |parser| {
            parser.stripped_attribute(CASE).map(|case| cases.push(case))
        })?;
        parts.set_attribute(0, Attribute::array(parser.context(), &cases)?);
        if !(has_algorithm && parser.eat(",")) {
            return Ok(());
        }
    }
    expect_label(parser, "algorithm")?;
    parts.set_attribute(1, parser.stripped_attribute(ALGORITHM)?);
    Ok(())
}

fn print_options<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    if let Some(cases) = parts.attribute(0).and_then(precisions) {
        printer.text(", precision = [");
        printer.list(cases, |printer, &case| printer.unspaced_attribute(case));
        printer.text("]");
    }
    if let Some(algorithm) = algorithm(parts) {
        printer.text(", algorithm = ");
        printer.stripped_attribute(algorithm);
    }
}
