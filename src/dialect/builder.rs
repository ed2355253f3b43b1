//! What an initializer declares, and the immutable result.

use std::borrow::Cow;
use std::sync::Arc;

use super::definition::Value;
use super::members::{check_distinct, invalid};
use super::{
    Attachments, BUILTIN, DIALECT_ITSELF, DialectDefinition, Interface, InterfaceInfo, Kind, Members, Model, ModelOf,
    Target, Text, namespace_of,
};
use crate::error::Result;
use crate::suggest::did_you_mean;

/// Collects what a dialect's initializer declares.
///
/// It gives no access to a context, so an initializer never waits for another dialect.
///
/// ```
/// use dialect_registry::{Context, DialectRegistry, interface};
///
/// struct Pure;
/// interface!(Pure);
///
/// let registry = DialectRegistry::new();
/// registry.insert_dynamic("toy", |toy| {
///     toy.operation("toy.add").attach::<Pure>(Pure);
///     toy.operation("toy.print");
///     toy.ty("toy.matrix");
///     Ok(())
/// })?;
/// let context = Context::with_registry(&registry)?;
/// assert!(context.operation_name("toy.add").has_interface::<Pure>()?);
/// assert!(!context.operation_name("toy.print").has_interface::<Pure>()?);
/// # Ok::<(), dialect_registry::Error>(())
/// ```
pub struct DialectBuilder(Built);

/// An initialized dialect. It never changes and belongs to no context.
pub(crate) struct Built {
    pub(crate) definition: DialectDefinition,
    pub(crate) value: Value,
    pub(crate) members: Members,
    /// What is attached to the dialect itself.
    pub(crate) own: Attachments,
    /// The interfaces it owns and attaches to its dependencies.
    pub(crate) foreign: Vec<(Kind, Text, Attachments)>,
    /// Indexed by [`Kind`].
    allows_unknown: [bool; 4],
}

impl DialectBuilder {
    pub(super) fn new(definition: DialectDefinition) -> Self {
        Self(Built {
            definition,
            value: Box::new(()),
            members: Members::default(),
            own: Attachments::default(),
            foreign: Vec::new(),
            allows_unknown: [false; 4],
        })
    }

    /// The namespace of the dialect being built.
    pub fn namespace(&self) -> &str {
        self.0.namespace()
    }

    /// Declares an operation, named `namespace.…`.
    #[inline]
    pub fn operation(&mut self, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        self.0.members.declare(Kind::Operation, name.into())
    }

    /// Declares a kind of type, named `namespace.…`.
    pub fn ty(&mut self, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        self.0.members.declare(Kind::Type, name.into())
    }

    /// Declares a kind of attribute, named `namespace.…`.
    pub fn attribute(&mut self, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        self.0.members.declare(Kind::Attribute, name.into())
    }

    /// Attaches `model` as the dialect's own implementation of `I`.
    pub fn attach<I: Interface + ?Sized>(&mut self, model: impl ModelOf<I>) -> &mut Self {
        self.attach_model(Model::new::<I>(model))
    }

    /// Attaches to the dialect a model that is already wrapped.
    pub fn attach_model(&mut self, model: Model) -> &mut Self {
        self.0.own.on(DIALECT_ITSELF).attach_model(model);
        self
    }

    /// Promises that an extension will attach `I` to the dialect.
    pub fn promise<I: Interface + ?Sized>(&mut self) -> &mut Self {
        self.0.own.on(DIALECT_ITSELF).promise::<I>();
        self
    }

    /// A dependency or `builtin`, or something it declares, to be given interfaces that this
    /// dialect [owns](Interface::OWNER). Such models are not verified and not listed.
    pub fn on_dependency(&mut self, kind: Kind, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        let position = self.0.foreign.len();
        self.0.foreign.push((kind, name.into(), Attachments::default()));
        self.0.foreign[position].2.on(0)
    }

    /// Lets undeclared operations in this namespace exist, as opaque ones.
    pub fn allow_unknown_operations(&mut self) -> &mut Self {
        self.allow_unknown(Kind::Operation)
    }

    /// Lets undeclared types in this namespace exist, as opaque ones.
    pub fn allow_unknown_types(&mut self) -> &mut Self {
        self.allow_unknown(Kind::Type)
    }

    /// Lets undeclared attributes in this namespace exist, as opaque ones.
    pub fn allow_unknown_attributes(&mut self) -> &mut Self {
        self.allow_unknown(Kind::Attribute)
    }

    fn allow_unknown(&mut self, kind: Kind) -> &mut Self {
        self.0.allows_unknown[kind as usize] = true;
        self
    }

    pub(super) fn finish(self, value: Value) -> Result<Arc<Built>> {
        let mut built = Built { value, ..self.0 };
        built.members.seal(built.definition.namespace())?;
        check_distinct(&built.own.models, Kind::Dialect, built.namespace())?;
        for (kind, name, attachments) in &built.foreign {
            built.check_foreign(*kind, name, attachments)?;
        }
        Ok(Arc::new(built))
    }
}

impl Built {
    #[inline]
    pub(crate) fn namespace(&self) -> &str {
        self.definition.namespace()
    }

    pub(crate) fn allows_unknown(&self, kind: Kind) -> bool {
        self.allows_unknown[kind as usize]
    }

    /// The target number of the dialect itself or of a member that its initializer declared.
    pub(crate) fn find(&self, kind: Kind, name: &str) -> Option<u32> {
        match kind {
            Kind::Dialect => (name == self.namespace()).then_some(DIALECT_ITSELF),
            _ => self.members.find(kind, name),
        }
    }

    /// Like [`Built::find`], for someone about to attach to the target.
    pub(crate) fn expect(&self, kind: Kind, name: &str) -> Result<u32> {
        self.find(kind, name).ok_or_else(|| {
            let (namespace, near) = (self.namespace(), did_you_mean(name, self.members.names(kind)));
            invalid(format_args!(
                "dialect '{namespace}' declares no {kind} '{name}'{near}; \
                 attach only to what the dialect itself declares, or chain `attach` on the call that adds it"
            ))
        })
    }

    pub(crate) fn describe(&self, target: u32) -> (Kind, &str) {
        match self.members.list.get(target as usize) {
            Some(member) => (member.kind, &member.name),
            None => (Kind::Dialect, self.namespace()),
        }
    }

    pub(crate) fn models_of(&self, target: u32) -> &[(u32, Model)] {
        match target {
            DIALECT_ITSELF => &self.own.models,
            _ => self.members.models_of(target),
        }
    }

    fn check_foreign(&self, kind: Kind, name: &str, attachments: &Attachments) -> Result<()> {
        let (ours, theirs) = (self.namespace(), namespace_of(name));
        let depends = self.definition.dependencies().iter().any(|other| other.namespace() == theirs);
        if !depends && theirs != BUILTIN {
            return Err(invalid(format_args!(
                "it attaches to {kind} '{name}' of a dialect it does not depend on; add '{theirs}' to its dependencies"
            )));
        }
        if let Some((_, promised)) = attachments.promises.first() {
            return Err(invalid(format_args!(
                "it promises `{}` for {kind} '{name}' of another dialect; promise it in an extension of '{theirs}'",
                promised.name
            )));
        }
        let mut interfaces = attachments.models.iter().map(|(_, model)| model.interface());
        match interfaces.find(|interface| interface.owner != Some(ours)) {
            None => Ok(()),
            Some(InterfaceInfo { name: interface, .. }) => Err(invalid(format_args!(
                "it attaches `{interface}` to {kind} '{name}' but does not own that interface; \
                 declare the interface with `owner = \"{ours}\"`, or attach it in an extension of '{theirs}'"
            ))),
        }
    }
}
