//! Definitions that come from TableGen's records.
//!
//! The interpreter counts their parts and runs their formats as for any other. Their constraints
//! are data, which it reaches through [`Imported`], and what is written in C++ is left to hooks.

#![cfg_attr(not(feature = "tablegen"), allow(dead_code, reason = "only that feature makes one"))]

use std::fmt::Debug;

use smallvec::SmallVec;

use super::attr::Parsed;
use super::{OpDefinition, Part};
use crate::parser::Parser;
use crate::{Attribute, Context, Diagnostic, Error, Op, Printer, Result, Traits, Type};

/// What the records say about one operation. Parts go by their index.
pub(crate) trait Imported: Debug + Send + Sync {
    /// Why its record could not be read, if it could not.
    fn fault(&self) -> Option<&str>;

    /// Checks its constraints, once its parts have been counted.
    fn verify(&self, definition: &OpDefinition, op: Op<'_, '_>) -> Result<(), Diagnostic>;

    /// How the type of `part` follows from the parts whose bits are set in `known`, if it does.
    fn type_source(&self, part: usize, known: u64) -> Option<TypeSource>;

    /// Whether C++ works out the type of `part` from the `known` ones.
    fn is_derived_in_cpp(&self, part: usize, known: u64) -> bool;

    /// The text of an attribute's default, and whether an operation gets it when it is made.
    fn default(&self, part: usize) -> Option<(&str, bool)>;

    /// The name of the dialect's type that `part` has, whose name a format leaves out.
    fn type_name(&self, part: usize) -> Option<&str>;

    /// The name of the constraint of an attribute, and its cases if it is an enumeration.
    fn attribute_class(&self, part: usize) -> (&str, Vec<(&str, u64)>);

    /// The attribute for the union of `values`, if `part` is an enumeration.
    fn case<'c>(
        &self,
        part: usize,
        context: &'c Context,
        values: &[u64],
    ) -> Option<Result<Attribute<'c>>>;

    /// Whether a format can name `part` outside a directive.
    fn can_spell(&self, part: usize) -> bool;

    /// The tokens by which a format's parser knows the attribute `part`.
    fn starts(&self, part: usize) -> super::format::fit::Tokens;

    /// Whether what [`print_attribute`](Self::print_attribute) writes reads back as `value`.
    fn can_print(&self, part: usize, value: Attribute<'_>) -> bool;

    /// Reads an attribute where a format names it, if it is next.
    fn parse_attribute<'c>(&self, part: usize, parser: &mut Parser<'c, '_>) -> Parsed<'c>;

    fn print_attribute<'c>(&self, part: usize, value: Attribute<'c>, printer: &mut Printer<'_, 'c>);

    /// Whether its custom form is written in C++.
    fn has_cpp_parser(&self) -> bool;

    /// Whether several results are named after their parts.
    fn names_results(&self) -> bool;
}

pub(crate) type Derive = for<'c> fn(Type<'c>) -> Option<SmallVec<[Type<'c>; 2]>>;

#[derive(Debug)]
pub(crate) enum TypeSource {
    /// The type that this text spells.
    Literal(String),
    /// What `derive` makes of the type of `from`: one type, or one for each member.
    Derived { from: usize, derive: Derive, is_list: bool },
}

/// What an imported definition has besides its [`Imported`].
pub(crate) struct Outline {
    pub(crate) name: String,
    pub(crate) view_name: String,
    pub(crate) parts: Vec<Part>,
    pub(crate) traits: Traits,
    /// Whether an attribute states the sizes of its operand parts, and of its result parts.
    pub(crate) states_sizes: [bool; 2],
    pub(crate) implicit_terminator: Option<String>,
    pub(crate) default_dialect: String,
    pub(crate) format: Option<String>,
}

impl OpDefinition {
    pub(crate) fn import(outline: Outline, imported: Box<dyn Imported>) -> Self {
        let mut definition = OpDefinition::new("", &[]).traits(outline.traits);
        definition.name = outline.name.into();
        definition.view_name = outline.view_name.into();
        definition.parts = outline.parts.into();
        definition.states_sizes = Some(outline.states_sizes);
        definition.implicit_terminator = outline.implicit_terminator.map(Into::into);
        definition.default_dialect = outline.default_dialect.into();
        definition.format = outline.format.map(Into::into);
        definition.imported = Some(imported);
        definition
    }

    /// The name of MLIR's constraint on the attribute `part`, such as `I64Attr`, and its cases if
    /// it is an enumeration. Bindings go by these to convert their own values.
    pub fn attribute_class(&self, part: usize) -> Option<(&str, Vec<(&str, u64)>)> {
        let super::Role::Attribute(constraint, _) = self.parts.get(part)?.role else { return None };
        Some(match &self.imported {
            Some(imported) => imported.attribute_class(part),
            None => (constraint.class, constraint.cases.iter().copied().zip(0..).collect()),
        })
    }

    /// What the attribute `part` of an imported operation is for one of its
    /// [cases](Self::attribute_class), or for the union of several if they are flags.
    pub fn case_attribute<'c>(
        &self,
        context: &'c Context,
        part: usize,
        values: &[u64],
    ) -> Result<Attribute<'c>> {
        let made = self.imported.as_ref().and_then(|imported| imported.case(part, context, values));
        made.unwrap_or_else(|| {
            Err(Error::new(format_args!(
                "part {part} of '{}' is no imported enumeration",
                self.name
            )))
        })
    }

    /// Whether `value` is the default of the attribute `part`.
    #[inline]
    pub(super) fn is_default(&self, part: usize, value: Attribute<'_>) -> bool {
        let Some(imported) = &self.imported else { return self.parts[part].is_default(value) };
        let default = imported.default(part);
        default.is_some_and(|(text, _)| crate::ir::literal(value.context(), text) == Ok(value))
    }
}
