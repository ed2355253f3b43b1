//! The types and attributes of `irdl`.
//!
//! `#irdl<variadicity optional>` holds its keyword as a string, and
//! `#irdl<variadicity_array[single, optional]>` holds those attributes.

use smallvec::SmallVec;

use crate::define::*;
use crate::parser::{Delimiter, ParseAttribute, Parser};
use crate::{
    Attribute, AttributeName, Context, Diagnostic, DialectBuilder, Error, Parametric, Printer,
    Result, Type,
};

const VARIADICITY: &str = "irdl.variadicity";
const VARIADICITY_ARRAY: &str = "irdl.variadicity_array";

pub(super) const CONSTRAINT: TypeConstraint =
    TypeConstraint::new("IRDL handle to an `mlir::Attribute`", |ty| {
        ty.parameters_of("irdl.attribute").is_some()
    })
    .built_by(|context| Type::dialect(context.type_name("irdl.attribute"), &[]));

pub(super) const REGION: TypeConstraint =
    TypeConstraint::new("IRDL handle to a region definition", |ty| {
        ty.parameters_of("irdl.region").is_some()
    })
    .built_by(|context| Type::dialect(context.type_name("irdl.region"), &[]));

attribute_kind! {
    /// An array of strings.
    pub struct Names("string array attribute"): attr::Array, |names| names.iter().all(|name| name.as_string().is_some());
}

attribute_kind! {
    /// A `#irdl<variadicity_array[…]>`.
    pub struct Variadicities("array of variadicity kinds"): attr::Any, |array| array.parameters_of(VARIADICITY_ARRAY).is_some();
}

pub(super) fn declare(dialect: &mut DialectBuilder) {
    dialect.ty("irdl.attribute").attach::<dyn Parametric>(Handle);
    dialect.ty("irdl.region").attach::<dyn Parametric>(Handle);
    dialect.attribute(VARIADICITY).attach::<dyn Parametric>(One).attach::<dyn ParseAttribute>(One);
    dialect
        .attribute(VARIADICITY_ARRAY)
        .attach::<dyn Parametric>(Many)
        .attach::<dyn ParseAttribute>(Many);
}

impl Arity {
    const ALL: [Self; 3] = [Self::Single, Self::Optional, Self::Variadic];

    pub(super) fn keyword(self) -> &'static str {
        match self {
            Self::Single => "single",
            Self::Optional => "optional",
            Self::Variadic => "variadic",
        }
    }

    pub(super) fn eat(parser: &mut Parser<'_, '_>) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| parser.eat_keyword(kind.keyword()))
    }

    pub(super) fn to_attribute(self, context: &Context) -> Result<Attribute<'_>> {
        Attribute::dialect(
            context.attribute_name(VARIADICITY),
            &[Attribute::string(context, self.keyword())],
            None,
        )
    }

    fn from_parameters(parameters: &[Attribute<'_>]) -> Option<Self> {
        let [keyword] = parameters else { return None };
        Self::ALL
            .into_iter()
            .find(|kind| keyword.as_string().is_some_and(|keyword| keyword == kind.keyword()))
    }
}

pub(super) fn variadicity_array<'c>(
    context: &'c Context,
    elements: &[Attribute<'c>],
) -> Result<Attribute<'c>> {
    Attribute::dialect(context.attribute_name(VARIADICITY_ARRAY), elements, None)
}

/// The elements of a `#irdl<variadicity_array[…]>`.
pub(in crate::dialects::irdl) fn variadicities(
    array: Attribute<'_>,
) -> impl Iterator<Item = Arity> {
    let elements = array.parameters_of(VARIADICITY_ARRAY).unwrap_or_default();
    elements
        .iter()
        .filter_map(|element| Arity::from_parameters(element.parameters_of(VARIADICITY)?))
}

fn require(holds: bool, message: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(message)) }
}

struct Handle;

impl Parametric for Handle {
    fn verify(&self, parameters: &[Attribute<'_>]) -> Result<()> {
        require(parameters.is_empty(), "the types of 'irdl' take no parameters")
    }
}

const EXPECTED: &str = "expected a variadicity to be one of: single, optional, variadic";

struct One;

impl Parametric for One {
    fn verify(&self, parameters: &[Attribute<'_>]) -> Result<()> {
        require(Arity::from_parameters(parameters).is_some(), EXPECTED)
    }

    fn print<'c>(&self, parameters: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        printer.text(" ");
        printer.text(Arity::from_parameters(parameters).unwrap_or_default().keyword());
    }
}

impl ParseAttribute for One {
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        _: AttributeName<'c>,
        _: Option<Type<'c>>,
    ) -> Result<Attribute<'c>, Diagnostic> {
        Ok(Arity::eat(parser)
            .ok_or_else(|| parser.error(EXPECTED))?
            .to_attribute(parser.context())?)
    }
}

struct Many;

impl Parametric for Many {
    fn verify(&self, parameters: &[Attribute<'_>]) -> Result<()> {
        require(
            parameters.iter().all(|element| element.parameters_of(VARIADICITY).is_some()),
            EXPECTED,
        )
    }

    fn print<'c>(&self, parameters: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        printer.text("[");
        printer.list(parameters, |printer, element| {
            One.print(element.parameters_of(VARIADICITY).unwrap_or_default(), printer)
        });
        printer.text("]");
    }
}

impl ParseAttribute for Many {
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        name: AttributeName<'c>,
        _: Option<Type<'c>>,
    ) -> Result<Attribute<'c>, Diagnostic> {
        let mut elements = SmallVec::<[_; 4]>::new();
        parser.list(Delimiter::Square, |parser| {
            elements.push(if parser.at("#") {
                parser.attribute()?
            } else {
                One.parse(parser, name, None)?
            });
            Ok(())
        })?;
        Ok(variadicity_array(parser.context(), &elements)?)
    }
}
