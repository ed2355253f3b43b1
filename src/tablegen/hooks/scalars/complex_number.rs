//! `#complex.number<:f32 1.0, 2.0>`, whose parameters are its two parts as float attributes.
//!
//! A part with no decimal form is written as its bits. MLIR prints those of the part's own type, but
//! reads those of an `f64`, and so changes the value. We print what it reads, and read both.

use std::fmt::Write;

use crate::parser::{ParseAttribute, Parser};
use crate::{
    Attribute, AttributeName, Diagnostic, Error, FloatFormat, FloatValue, Kind, Parametric,
    Printer, Result, Stage, Type, TypeKind,
};

const NAME: &str = "complex.number";

struct Number;

pub(super) fn add(stage: &mut Stage) {
    if stage.declared_names(Kind::Attribute).all(|name| name != NAME) {
        stage
            .add_attribute(NAME)
            .attach::<dyn Parametric>(Number)
            .attach::<dyn ParseAttribute>(Number);
    }
}

impl Parametric for Number {
    fn verify(&self, parts: &[Attribute<'_>]) -> Result<()> {
        match parts {
            [real, imaginary] if real.as_float().is_some() && real.ty() == imaginary.ty() => Ok(()),
            _ => Err(Error::new(format_args!("'{NAME}' needs two floats of one type"))),
        }
    }

    fn print<'c>(&self, parts: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        printer.text("<:");
        printer.list(parts.first().and_then(|real| real.ty()), Printer::ty);
        printer.text(" ");
        printer.list(parts.iter().filter_map(|part| part.as_float()), print_part);
        printer.text(">");
    }
}

fn print_part(printer: &mut Printer<'_, '_>, part: FloatValue) {
    let (text, double) = (part.to_string(), part.convert(FloatFormat::F64));
    if text.starts_with("0x") && double.convert(part.format()) == part {
        // Writing to a printer cannot fail.
        let _ = write!(printer, "{:#X}", double.bits());
    } else {
        printer.text(&text);
    }
}

fn parse_part<'c>(
    parser: &mut Parser<'c, '_>,
    element: Type<'c>,
) -> Result<Attribute<'c>, Diagnostic> {
    let (TypeKind::Float(format), true) = (element.kind(), parser.at("0x")) else {
        return parser.attribute_of_type(element);
    };
    let (context, start) = (parser.context(), parser.offset());
    let widest = parser.attribute_of_type(Type::float(context, FloatFormat::F128))?;
    let bits = widest.as_float().map_or(0, FloatValue::bits);
    let own = Some(FloatValue::from_bits(format, bits)).filter(|own| own.bits() == bits);
    // Nobody means the bits that fit both types as the wider, where they are all but zero.
    match (own, u64::try_from(bits)) {
        (Some(own), _) if format.width() <= 64 => Ok(Attribute::from_float(context, own)),
        (_, Ok(double)) => parser.blame(start, Attribute::float(element, f64::from_bits(double))),
        (Some(own), _) => Ok(Attribute::from_float(context, own)),
        _ => Err(parser.error_at(start, format_args!("too many bits for '{element}' or 'f64'"))),
    }
}

impl ParseAttribute for Number {
    /// The type follows from the parts, so one that is written after them means nothing.
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        name: AttributeName<'c>,
        _: Option<Type<'c>>,
    ) -> Result<Attribute<'c>, Diagnostic> {
        parser.in_angles(|parser| {
            let element = parser.colon_type()?;
            let real = parse_part(parser, element)?;
            parser.expect(",")?;
            let imaginary = parse_part(parser, element)?;
            Ok(Attribute::dialect(name, &[real, imaginary], Some(Type::complex(element)?))?)
        })
    }
}
