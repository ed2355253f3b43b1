//! The dimensions and the window of a convolution.

use smallvec::SmallVec;

use super::Result;
use super::fields::{
    Numbers, is_array_of, parse_array, parse_fields, parse_numbers, print_numbers,
};
use super::record::Field::{Dimensions, Number};
use super::record::{Parameters, Record};
use crate::define::{Directive, DirectiveHook, Parsing, Printing, ints};
use crate::parser::{Delimiter, OpParser, ParseAttribute, Parser};
use crate::{Attribute, AttributeName, OpPrinter, Parametric, Printer, Type};

/// Three fields for each of the [`TENSORS`]: where its two letters are, and where its numbers are.
pub(super) const NUMBERS: Record = Record {
    name: "stablehlo.conv",
    fields: &[
        ("input_batch_dimension", Number),
        ("input_feature_dimension", Number),
        ("input_spatial_dimensions", Dimensions),
        ("kernel_input_feature_dimension", Number),
        ("kernel_output_feature_dimension", Number),
        ("kernel_spatial_dimensions", Dimensions),
        ("output_batch_dimension", Number),
        ("output_feature_dimension", Number),
        ("output_spatial_dimensions", Dimensions),
    ],
    shows_zeros: true,
};

/// What comes before the layout of the input, the kernel and the output, and the letters in it.
const TENSORS: [(&str, [&str; 2]); 3] = [("", ["b", "f"]), ("x", ["i", "o"]), ("->", ["b", "f"])];

/// What each dimension of a tensor is for: 0 and 1 are the letters, and the spatial ones follow.
type Layout = SmallVec<[usize; 6]>;
const FIRST_SPATIAL: usize = 2;

/// `[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]`
pub(super) const DIMENSIONS: DirectiveHook = DirectiveHook::new(
    Directive {
        name: "ConvolutionDimensions",
        parse: |parser, parts| parse_layouts(parser).map(|value| parts.set_attribute(0, value)),
        print: |printer, parts| print_layouts(printer, &layouts_in(parts).unwrap_or_default()),
    },
    &["attribute"],
)
.printable(|parts| layouts_in(parts).is_some());

/// `stride = [2, 2], pad = [[0, 1], [0, 1]]`, and so on.
pub(super) const WINDOW: DirectiveHook = DirectiveHook::new(
    Directive { name: "WindowAttributes", parse: parse_window, print: print_window },
    &["attribute, attribute, attribute, attribute, attribute"],
)
.printable(|parts| {
    window(parts).all(|(name, value)| match name {
        "pad" => padding(value).is_some(),
        "reverse" => is_array_of(1, value),
        _ => is_array_of(64, value),
    })
});

/// In the order of the directive's arguments.
const WINDOW_FIELDS: [&str; 5] = ["stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"];

/// `#stablehlo.conv<layouts>`, or `#stablehlo.conv<raw fields>` for numbers that no layouts have.
#[derive(Clone, Copy)]
pub(super) struct Convolution;

impl Parametric for Convolution {
    fn verify(&self, parameters: &[Attribute<'_>]) -> crate::Result<()> {
        NUMBERS.verify(parameters)
    }

    fn print<'c>(&self, parameters: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        printer.text("<");
        if let Some(layouts) = layouts(parameters) {
            print_layouts(printer, &layouts);
        } else {
            printer.text("raw ");
            NUMBERS.print_fields(parameters, printer);
        }
        printer.text(">");
    }
}

impl ParseAttribute for Convolution {
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        _: AttributeName<'c>,
        _: Option<Type<'c>>,
    ) -> Result<Attribute<'c>> {
        parser.in_angles(|parser| match parser.eat_keyword("raw") {
            true => NUMBERS.parse_fields(parser),
            false => parse_layouts(parser),
        })
    }
}

/// The inverse of `order`, if that is a permutation.
fn invert(order: &[usize]) -> Option<Layout> {
    let mut inverse = SmallVec::<[_; 6]>::from_elem(None, order.len());
    for (position, &target) in order.iter().enumerate() {
        *inverse.get_mut(target)? = Some(position);
    }
    inverse.into_iter().collect()
}

fn layouts(parameters: &[Attribute<'_>]) -> Option<Vec<Layout>> {
    let layout = |[first, second, spatial]: &[Attribute<'_>; 3]| {
        let positions = [first.as_i64()?, second.as_i64()?].into_iter().chain(ints(*spatial));
        invert(&positions.map(|it| usize::try_from(it).ok()).collect::<Option<Layout>>()?)
    };
    parameters.as_chunks().0.iter().map(layout).collect()
}

fn layouts_in(parts: Printing<'_, '_, '_>) -> Option<Vec<Layout>> {
    layouts(NUMBERS.parameters(parts.attribute(0)?)?)
}

fn parse_layouts<'c>(parser: &mut Parser<'c, '_>) -> Result<Attribute<'c>> {
    let (context, mut parameters) = (parser.context(), Parameters::new());
    for (separator, letters) in TENSORS {
        match separator {
            "" => {}
            "x" => parser.expect_keyword(separator)?,
            _ => parser.expect(separator)?,
        }
        let positions = parse_layout(parser, letters)?;
        let (lettered, spatial) = positions.split_at(FIRST_SPATIAL);
        for &position in lettered {
            parameters.push(Attribute::integer(Type::i64(context), position)?);
        }
        parameters.push(Attribute::i64_array(context, spatial));
    }
    NUMBERS.make(context, &parameters)
}

/// Reads `[b, 0, 1, f]`, and gives the positions of the letters and then those of the numbers.
fn parse_layout(parser: &mut Parser<'_, '_>, letters: [&str; 2]) -> Result<Numbers> {
    let (start, mut layout) = (parser.offset(), Layout::new());
    let [first, second] = letters;
    parser.list(Delimiter::Square, |parser| {
        let spatial = parser.optional_integer::<usize>()?;
        let role = spatial
            .map(|number| number.saturating_add(FIRST_SPATIAL))
            .or_else(|| letters.iter().position(|letter| parser.eat_keyword(letter)));
        let missing = || parser.expected(format_args!("'{first}', '{second}' or a number"));
        role.map(|role| layout.push(role)).ok_or_else(missing)
    })?;
    match invert(&layout).filter(|positions| positions.len() >= FIRST_SPATIAL) {
        Some(positions) => Ok(positions.into_iter().map(|position| position as i64).collect()),
        None => Err(parser.error_at(
            start,
            format_args!("expected '{first}', '{second}' and the numbers from 0, once each"),
        )),
    }
}

fn print_layouts(printer: &mut Printer<'_, '_>, layouts: &[Layout]) {
    for ((separator, letters), layout) in TENSORS.into_iter().zip(layouts) {
        printer.text(separator);
        printer.text("[");
        printer.list(layout, |printer, &role| match letters.get(role) {
            Some(letter) => printer.text(letter),
            None => printer.integer(role - FIRST_SPATIAL),
        });
        printer.text("]");
    }
}

/// The fields of the window that the operation has.
fn window<'c>(parts: Printing<'_, '_, 'c>) -> impl Iterator<Item = (&'static str, Attribute<'c>)> {
    let fields = WINDOW_FIELDS.into_iter().enumerate();
    fields.filter_map(move |(argument, name)| Some((name, parts.attribute(argument)?)))
}

/// The numbers of a `tensor<Nx2xi64>`.
fn padding(value: Attribute<'_>) -> Option<Numbers> {
    // A splat can stand for more text than fits in memory.
    const MOST_NUMBERS: u64 = 1024;
    let dense = value.as_dense().filter(|dense| dense.len() <= MOST_NUMBERS)?;
    let wanted = Type::tensor(&[dense.len() as i64 / 2, 2], Type::i64(value.context())).ok()?;
    (dense.ty() == wanted).then(|| (0..dense.len()).map(|at| dense.get(at)?.as_i64()).collect())?
}

fn parse_window<'c, 's>(parser: &mut OpParser<'c, 's>, parts: &mut Parsing<'_, 'c, 's>) -> Result {
    let read = |parser: &mut Parser<'c, 's>, argument: usize| match WINDOW_FIELDS[argument] {
        "pad" => parse_padding(parser),
        "reverse" => parse_flags(parser),
        _ => parse_array(parser),
    };
    let values = parse_fields(parser, WINDOW_FIELDS.into_iter(), read)?;
    for (argument, value) in values.into_iter().enumerate() {
        if let Some(value) = value {
            parts.set_attribute(argument, value);
        }
    }
    Ok(())
}

/// `[[0, 1], [0, 1]]`
fn parse_padding<'c>(parser: &mut Parser<'c, '_>) -> Result<Attribute<'c>> {
    let (element, mut numbers) = (Type::i64(parser.context()), Vec::new());
    parser.list(Delimiter::Square, |parser| {
        let (start, pair) = (parser.offset(), parse_numbers(parser)?);
        let [low, high] = pair[..] else {
            return Err(parser.error_at(start, "expected two numbers, for the low and high end"));
        };
        numbers.extend([Attribute::integer(element, low)?, Attribute::integer(element, high)?]);
        Ok(())
    })?;
    Ok(Attribute::dense(Type::tensor(&[numbers.len() as i64 / 2, 2], element)?, &numbers)?)
}

/// `[true, false]` or `[1, 0]`
fn parse_flags<'c>(parser: &mut Parser<'c, '_>) -> Result<Attribute<'c>> {
    let mut flags = Vec::new();
    parser.list(Delimiter::Square, |parser| {
        let is_set = parser.eat_keyword("true")
            || !parser.eat_keyword("false") && parser.integer::<i64>()? != 0;
        flags.push(u8::from(is_set));
        Ok(())
    })?;
    Ok(Attribute::dense_array(Type::i1(parser.context()), &flags)?)
}

fn print_window<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    Printer::list(printer, window(parts), |printer, (name, value)| {
        printer.text(name);
        printer.text(" = [");
        match name {
            "pad" => printer.list(padding(value).unwrap_or_default().chunks(2), |printer, pair| {
                print_numbers(printer, pair.iter().copied());
            }),
            "reverse" => printer.list(ints(value), |printer, flag| {
                printer.text(if flag == 0 { "false" } else { "true" });
            }),
            _ => printer.list(ints(value), Printer::integer),
        }
        printer.text("]");
    });
}
