//! What a dialect says about each of its operations.

use std::borrow::Cow;

use crate::ir::operation::{Op, Region, SymbolTables, Traits};
use crate::ir::{Attribute, Diagnostic, NameHints, OpPrinter, Type};
use crate::{Context, Error, Verifier};

/// The definition of an operation, attached to it as an interface. Every method has a default. An
/// operation that has none of this is opaque, like one of an unregistered dialect.
///
/// ```
/// use dialect_registry::*;
///
/// struct Negate;
///
/// impl OpHooks for Negate {
///     fn verify(&self, op: Op<'_, '_>) -> std::result::Result<(), Diagnostic> {
///         if op.num_operands() == 1 { Ok(()) } else { Err(op.error("requires a single operand")) }
///     }
/// }
///
/// struct Toy;
///
/// impl Dialect for Toy {
///     const NAMESPACE: &str = "toy";
///
///     fn initialize(dialect: &mut DialectBuilder) -> Result<Self> {
///         dialect.operation("toy.negate").attach::<dyn OpHooks>(Negate);
///         dialect.operation("toy.return").attach::<dyn OpHooks>(Traits::TERMINATOR);
///         Ok(Toy)
///     }
/// }
/// ```
#[allow(unused_variables)]
pub trait OpHooks: Send + Sync {
    /// Its structural traits, which the verifier checks.
    fn traits(&self) -> Traits {
        Traits::NONE
    }

    /// The attributes that are part of its definition, and so are kept in its properties.
    fn inherent_attributes(&self) -> &[InherentAttribute] {
        &[]
    }

    /// Checks its own rules. The operations around it have been checked, those in it have not. The
    /// error may come from [`Op::error`]; one without a position gets the operation's.
    fn verify(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Checks the rules that need its regions to be valid.
    fn verify_regions(&self, op: Op<'_, '_>) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Checks the symbols that it refers to, once everything in the enclosing symbol table is
    /// otherwise valid. Called only if it has [`Traits::SYMBOL_USER`].
    fn verify_symbol_uses<'a, 'c>(
        &self,
        op: Op<'a, 'c>,
        symbols: &SymbolTables<'a, 'c>,
    ) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Whether its own rules fix the number of blocks in `region`, so that passes must not add or
    /// erase any. Traits such as [`Traits::SINGLE_BLOCK`] need not be repeated here.
    fn fixes_block_count(&self, op: Op<'_, '_>, region: Region<'_, '_>) -> bool {
        false
    }

    /// The types that its results should have, if its operands and attributes settle them.
    fn infer_result_types<'c>(&self, op: Op<'_, 'c>) -> Option<Vec<Type<'c>>> {
        None
    }

    /// Whether it has a custom form, which [`print`](Self::print) writes.
    fn has_custom_form(&self) -> bool {
        false
    }

    /// Whether to print `op` in the custom form. If not, it is printed in the generic one.
    #[inline]
    fn can_print(&self, op: Op<'_, '_>) -> bool {
        self.has_custom_form()
    }

    /// Writes what follows its name in the custom form. Called only on IR that verifies.
    fn print<'a, 'c>(&self, op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {}

    /// Suggests names for its results, such as `%c0`. The generic form ignores them.
    fn name_results<'a, 'c>(&self, op: Op<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {}

    /// Suggests names for the blocks of one of its regions, and for their arguments.
    fn name_region<'a, 'c>(&self, region: Region<'a, 'c>, hints: &mut NameHints<'_, 'a, 'c>) {}

    /// The dialect whose prefix may be left out in its regions, as `func` is in `return`.
    fn default_dialect(&self) -> &str {
        ""
    }
}

crate::interface!(dyn OpHooks);

impl OpHooks for Traits {
    fn traits(&self) -> Traits {
        *self
    }
}

/// An attribute that belongs to the definition of an operation.
#[derive(Clone, Debug)]
pub struct InherentAttribute {
    name: Cow<'static, str>,
    pub(crate) default: Option<DefaultValue>,
}

#[derive(Clone, Debug)]
pub(crate) enum DefaultValue {
    Made(MakeDefault),
    Spelled(Box<str>),
}

impl DefaultValue {
    pub(crate) fn get<'c>(&self, context: &'c Context) -> Result<Attribute<'c>, Error> {
        match self {
            DefaultValue::Made(make) => make(context),
            DefaultValue::Spelled(text) => crate::ir::literal(context, text),
        }
    }
}

type MakeDefault = for<'c> fn(&'c Context) -> Result<Attribute<'c>, Error>;

impl InherentAttribute {
    /// One that is absent unless it is given.
    pub const fn new(name: &'static str) -> Self {
        InherentAttribute { name: Cow::Borrowed(name), default: None }
    }

    /// One that is filled in unless it is given.
    pub const fn with_default(name: &'static str, default: MakeDefault) -> Self {
        InherentAttribute { name: Cow::Borrowed(name), default: Some(DefaultValue::Made(default)) }
    }

    /// One that is filled in with the attribute that `text` spells.
    pub(crate) fn with_spelled_default(name: String, text: &str) -> Self {
        InherentAttribute { name: name.into(), default: Some(DefaultValue::Spelled(text.into())) }
    }

    /// Its name.
    #[inline]
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// For a name that is known only at run time.
impl From<String> for InherentAttribute {
    fn from(name: String) -> Self {
        InherentAttribute { name: Cow::Owned(name), default: None }
    }
}

/// A rule that every operation with some interface must keep, however it came by the interface.
/// It runs after the operation's own rules.
///
/// ```
/// use dialect_registry::{OpVerifier, interface};
///
/// trait Sink: Send + Sync {}
///
/// interface!(dyn Sink, verifier = OpVerifier(|op| match op.num_results() {
///     0 => Ok(()),
///     _ => Err(op.error("is a sink, so it must have no results")),
/// }));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct OpVerifier(pub fn(Op<'_, '_>) -> Result<(), Diagnostic>);

impl Verifier for OpVerifier {}
