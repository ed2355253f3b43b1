//! `#complex.number<:f32 1.0, 2.0>`, whose parameters are its two parts as float attributes.

use crate::parser::{ParseAttribute, Parser};
use crate::{
    Attribute, AttributeName, Diagnostic, Error, FloatFormat, Kind, Parametric, Printer, Result,
    Stage, Type,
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
        printer.list(parts.iter().filter_map(|part| part.as_float()), |printer, part| {
            // These print as their bits, and bits are read here as those of an `f64`.
            let is_special = part.is_nan() || part.is_infinite();
            printer.float(if is_special { part.convert(FloatFormat::F64) } else { part });
        });
        printer.text(">");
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
            let real = Attribute::float(element, parser.float()?)?;
            parser.expect(",")?;
            let imaginary = Attribute::float(element, parser.float()?)?;
            Ok(Attribute::dialect(name, &[real, imaginary], Some(Type::complex(element)?))?)
        })
    }
}
