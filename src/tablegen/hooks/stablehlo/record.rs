//! Attributes that are written as named fields: `<offset_dims = [1], index_vector_dim = 2>`.

use smallvec::SmallVec;

use super::Result;
use super::fields::{integer_of, is_array_of, parse_fields, parse_sizes, print_numbers};
use crate::define::ints;
use crate::parser::{Delimiter, ParseAttribute, Parser};
use crate::{Attribute, AttributeName, Context, Error, Parametric, Printer, Type};

pub(super) type Parameters<'c> = SmallVec<[Attribute<'c>; 9]>;

/// An attribute with one parameter for each field.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) name: &'static str,
    pub(super) fields: &'static [(&'static str, Field)],
    /// Whether a field is printed even if it is zero or empty, which the text need not say.
    pub(super) shows_zeros: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Field {
    /// A dense array of `i64`.
    Dimensions,
    /// An `i64`.
    Number,
    /// An `f64`.
    Float,
    /// Any attribute. It has no zero, so it must be given.
    Required,
}

impl Field {
    fn zero(self, context: &Context) -> Option<Attribute<'_>> {
        match self {
            Field::Dimensions => Some(Attribute::i64_array(context, &[])),
            Field::Number => Attribute::integer(Type::i64(context), 0).ok(),
            Field::Float => Attribute::float(Type::f64(context), 0.0).ok(),
            Field::Required => None,
        }
    }

    fn accepts(self, value: Attribute<'_>) -> bool {
        match self {
            Field::Dimensions => is_array_of(64, value),
            Field::Number => integer_of(64, value).is_some(),
            Field::Float => {
                value.as_float().is_some() && value.ty() == Some(Type::f64(value.context()))
            }
            Field::Required => true,
        }
    }

    fn parse<'c>(self, parser: &mut Parser<'c, '_>) -> Result<Attribute<'c>> {
        let context = parser.context();
        match self {
            Field::Dimensions => parse_sizes(parser, Delimiter::Square),
            Field::Number => Ok(Attribute::integer(Type::i64(context), parser.integer()?)?),
            Field::Float => Ok(Attribute::float(Type::f64(context), parser.float()?)?),
            Field::Required => parser.attribute(),
        }
    }

    fn print<'c>(self, value: Attribute<'c>, printer: &mut Printer<'_, 'c>) {
        match self {
            Field::Dimensions => print_numbers(printer, ints(value)),
            Field::Number | Field::Float => printer.attribute_eliding_type(value),
            Field::Required => printer.attribute(value),
        }
    }
}

impl Record {
    pub(super) fn make<'c>(
        &self,
        context: &'c Context,
        parameters: &[Attribute<'c>],
    ) -> Result<Attribute<'c>> {
        Ok(Attribute::dialect(context.attribute_name(self.name), parameters, None)?)
    }

    /// The parameters of `value`, if it is one of these.
    pub(super) fn parameters<'c>(&self, value: Attribute<'c>) -> Option<&'c [Attribute<'c>]> {
        value.parameters_of(self.name).filter(|parameters| self.accepts(parameters))
    }

    fn accepts(&self, parameters: &[Attribute<'_>]) -> bool {
        parameters.len() == self.fields.len()
            && self.fields.iter().zip(parameters).all(|((_, field), &value)| field.accepts(value))
    }

    /// Reads what is between the angle brackets.
    pub(super) fn parse_fields<'c>(&self, parser: &mut Parser<'c, '_>) -> Result<Attribute<'c>> {
        let names = self.fields.iter().map(|&(name, _)| name);
        let given = parse_fields(parser, names, |parser, at| self.fields[at].1.parse(parser))?;
        let context = parser.context();
        let parameters = self.fields.iter().zip(given).map(|((name, field), value)| {
            let value = value.or_else(|| field.zero(context));
            value.ok_or_else(|| parser.expected(format_args!("'{name}'")))
        });
        self.make(context, &parameters.collect::<Result<Parameters>>()?)
    }

    /// Writes what is between the angle brackets.
    pub(super) fn print_fields<'c>(&self, values: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        let shown = self.fields.iter().zip(values).filter(|&((_, field), &value)| {
            self.shows_zeros || field.zero(value.context()) != Some(value)
        });
        printer.list(shown, |printer, ((name, field), &value)| {
            printer.text(name);
            printer.text(" = ");
            field.print(value, printer);
        });
    }
}

impl Parametric for Record {
    fn verify(&self, parameters: &[Attribute<'_>]) -> crate::Result<()> {
        if self.accepts(parameters) {
            return Ok(());
        }
        let names = self.fields.iter().map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
        Err(Error::new(format_args!("these parameters do not fit '{}': {names}", self.name)))
    }

    fn print<'c>(&self, parameters: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        printer.text("<");
        self.print_fields(parameters, printer);
        printer.text(">");
    }
}

impl ParseAttribute for Record {
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        _: AttributeName<'c>,
        _: Option<Type<'c>>,
    ) -> Result<Attribute<'c>> {
        parser.in_angles(|parser| self.parse_fields(parser))
    }
}
