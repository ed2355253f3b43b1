//! The types and attributes of an imported dialect.

mod read;
mod text;

use std::sync::Arc;

use self::read::Step;
use super::schema::{self, Arity, Parameter};
use crate::ir::literal;
use crate::parser::{ParseAttribute, ParseType, Parser};
use crate::{
    Attribute, AttributeName, Diagnostic, DialectBuilder, Error, MemRefElement, MemRefLayout,
    Parametric, Printer, Result, Type, TypeName, VectorElement,
};

/// One definition, as the model of several interfaces.
#[derive(Clone)]
struct Shared(Arc<Definition>);

struct Definition {
    record: schema::Parametric,
    steps: Vec<Step>,
}

/// What is wrong with the format of `record`, if we cannot run it.
#[cfg(feature = "cli")]
pub(super) fn fault_in(record: &schema::Parametric) -> Option<String> {
    read::read(record).err()
}

pub(super) fn declare_type(record: schema::Parametric, dialect: &mut DialectBuilder) -> Result<()> {
    let (name, model) = (record.name.clone(), Shared::new(record)?);
    let mut target = dialect.ty(name);
    target.attach::<dyn Parametric>(model.clone()).attach::<dyn ParseType>(model);
    // C++ can allow these where the records do not, and the opaque type was allowed too.
    target.attach::<VectorElement>(VectorElement).attach::<MemRefElement>(MemRefElement);
    Ok(())
}

pub(super) fn declare_attribute(
    record: schema::Parametric,
    dialect: &mut DialectBuilder,
) -> Result<()> {
    let (name, model) = (record.name.clone(), Shared::new(record)?);
    let mut target = dialect.attribute(name);
    if model.0.record.is_layout {
        target.attach::<MemRefLayout>(MemRefLayout);
    }
    target.attach::<dyn Parametric>(model.clone()).attach::<dyn ParseAttribute>(model);
    Ok(())
}

impl Shared {
    fn new(record: schema::Parametric) -> Result<Self> {
        let steps = read::read(&record).map_err(|cause| {
            Error::new(format_args!("the definition of '{}' is malformed: {cause}", record.name))
        })?;
        Ok(Shared(Arc::new(Definition { record, steps })))
    }
}

impl Parameter {
    /// Whether the text has to give `value`.
    fn is_present(&self, value: Attribute<'_>) -> bool {
        self.default.as_ref().is_none_or(|default| literal(value.context(), default) != Ok(value))
    }

    fn accepts(&self, value: Attribute<'_>) -> bool {
        let most = match self.arity {
            Arity::Single => return self.spelling.fits(value),
            Arity::Optional => 1,
            Arity::Variadic => usize::MAX,
        };
        let fits = |all: &[_]| all.len() <= most && all.iter().all(|&it| self.spelling.fits(it));
        value.as_array().is_some_and(fits)
    }
}

impl Parametric for Shared {
    fn verify(&self, values: &[Attribute<'_>]) -> Result<()> {
        let schema::Parametric { name, parameters, .. } = &self.0.record;
        if values.len() != parameters.len() {
            let (wanted, given) = (parameters.len(), values.len());
            return Err(Error::new(format_args!("'{name}' has {wanted} parameters, not {given}")));
        }
        match parameters.iter().zip(values).find(|&(parameter, &value)| !parameter.accepts(value)) {
            Some((parameter, value)) => Err(Error::new(format_args!(
                "the parameter '{}' of '{name}' cannot be {value}",
                parameter.name
            ))),
            None if text::hides_nothing(&self.0.steps, parameters, values) => Ok(()),
            None => Err(Error::new(format_args!("'{name}' cannot have these parameters together"))),
        }
    }

    fn print<'c>(&self, values: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        text::print(&self.0.steps, &self.0.record.parameters, values, printer);
    }

    fn alias(&self, _: &[Attribute<'_>]) -> Option<String> {
        let record = &self.0.record;
        record.name.split_once('.').filter(|_| record.has_alias).map(|(_, it)| it.to_owned())
    }
}

impl ParseType for Shared {
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        name: TypeName<'c>,
    ) -> Result<Type<'c>, Diagnostic> {
        Ok(Type::dialect(name, &text::parse(&self.0.steps, &self.0.record.parameters, parser)?)?)
    }
}

impl ParseAttribute for Shared {
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        name: AttributeName<'c>,
        _: Option<Type<'c>>,
    ) -> Result<Attribute<'c>, Diagnostic> {
        let values = text::parse(&self.0.steps, &self.0.record.parameters, parser)?;
        Ok(Attribute::dialect(name, &values, None)?)
    }
}
