//! Definitions that are made at run time.
//!
//! They own their names and their format, and are freed with their dialect. Their constraints are
//! data, which may tie several parts together, so a [`Solver`] checks them and infers from them.

#![cfg_attr(not(feature = "irdl"), allow(dead_code, reason = "only IRDL makes a solver"))]

use std::fmt::Debug;
use std::sync::Arc;

use super::{OpDefinition, Part};
use crate::parser::ParseOperation;
use crate::{
    Accepts, Attribute, Context, Diagnostic, Model, Op, OpHooks, Region, Result, Traits, Type,
};

/// The constraints of all the parts of one definition. Parts go by their index.
pub(crate) trait Solver: Debug + Send + Sync {
    /// Checks the parts of `op`.
    fn verify(&self, definition: &OpDefinition, op: Op<'_, '_>) -> Result<(), Diagnostic>;

    /// See [`OpHooks::fixes_block_count`].
    fn fixes_block_count(&self, region: Region<'_, '_>) -> bool;

    /// How the type of `part` follows from the parts whose bits are set in `known`, if it does.
    fn derivation(&self, part: usize, known: u64) -> Option<Box<dyn Derivation>>;
}

/// Works out the type of one part.
pub(crate) trait Derivation: Debug + Send + Sync {
    /// `known` gives what the operation has for a part.
    fn derive<'c>(
        &self,
        context: &'c Context,
        known: &dyn Fn(usize) -> Result<Subject<'c>>,
    ) -> Result<Type<'c>>;
}

/// What a constraint is about. A type is never wrapped in an attribute, which would take interning.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject<'c> {
    Type(Type<'c>),
    Attribute(Attribute<'c>),
}

impl<'c> From<Type<'c>> for Subject<'c> {
    fn from(ty: Type<'c>) -> Self {
        Self::Type(ty)
    }
}

impl<'c> From<Attribute<'c>> for Subject<'c> {
    fn from(attribute: Attribute<'c>) -> Self {
        attribute.as_type().map_or(Self::Attribute(attribute), Self::Type)
    }
}

impl OpDefinition {
    /// An operation with a format must have properties, since that is where a format puts what it
    /// reads.
    pub(crate) fn at_run_time(
        name: String,
        parts: Vec<Part>,
        traits: Traits,
        format: Option<String>,
        has_properties: bool,
        solver: Box<dyn Solver>,
    ) -> Arc<Self> {
        debug_assert!(has_properties || format.is_none());
        let mut definition = OpDefinition::new("", &[]).traits(traits);
        definition.name = name.into();
        definition.parts = parts.into();
        definition.format = format.map(Into::into);
        definition.has_properties = has_properties;
        definition.solver = Some(solver);
        Arc::new(definition)
    }

    /// What to attach to the operation. Each model keeps the definition alive.
    pub(crate) fn models(self: &Arc<Self>) -> impl Iterator<Item = Model> {
        let shared = || Shared(Arc::clone(self));
        let parser = self.has_custom_form().then(|| Model::new::<dyn ParseOperation>(shared()));
        [Model::new::<dyn OpHooks>(shared()), Model::new::<Self>(shared())]
            .into_iter()
            .chain(parser)
    }
}

/// One definition as the model of several interfaces.
struct Shared(Arc<OpDefinition>);

macro_rules! serves {
    ($($interface:ty),*) => {$(
        impl Accepts<Shared> for $interface {
            fn view(model: &Shared) -> &Self {
                &*model.0
            }
        }
    )*};
}
serves!(OpDefinition, dyn OpHooks, dyn ParseOperation);
