//! What an initializer declares.

use std::borrow::Cow;

use super::built::Declarations;
use super::{DIALECT_ITSELF, DialectDefinition, Interface, Kind, Model, ModelOf, Target};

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
pub struct DialectBuilder {
    definition: DialectDefinition,
    pub(super) declared: Declarations,
}

impl DialectBuilder {
    pub(super) fn new(definition: DialectDefinition) -> Self {
        Self { definition, declared: Declarations::default() }
    }

    /// The namespace of the dialect being built.
    pub fn namespace(&self) -> &str {
        self.definition.namespace()
    }

    /// Declares an operation, named `namespace.…`.
    #[inline]
    pub fn operation(&mut self, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        self.declared.members.declare(Kind::Operation, name.into())
    }

    /// Declares a kind of type, named `namespace.…`.
    pub fn ty(&mut self, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        self.declared.members.declare(Kind::Type, name.into())
    }

    /// Declares a kind of attribute, named `namespace.…`.
    pub fn attribute(&mut self, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        self.declared.members.declare(Kind::Attribute, name.into())
    }

    /// Attaches `model` as the dialect's own implementation of `I`.
    pub fn attach<I: Interface + ?Sized>(&mut self, model: impl ModelOf<I>) -> &mut Self {
        self.attach_model(Model::new::<I>(model))
    }

    /// Attaches to the dialect a model that is already wrapped.
    pub fn attach_model(&mut self, model: Model) -> &mut Self {
        Target::new(&mut self.declared.on_dialect, 0, DIALECT_ITSELF).attach_model(model);
        self
    }

    /// Promises that an extension will attach `I` to the dialect.
    pub fn promise<I: Interface + ?Sized>(&mut self) -> &mut Self {
        Target::new(&mut self.declared.on_dialect, 0, DIALECT_ITSELF).promise::<I>();
        self
    }

    /// A dependency or `builtin`, or something it declares, to be given interfaces that this
    /// dialect [owns](Interface::OWNER). Such models are not verified and not listed.
    pub fn on_dependency(&mut self, kind: Kind, name: impl Into<Cow<'static, str>>) -> Target<'_> {
        self.declared.on_dependencies.declare(kind, name.into())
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
        self.declared.allows_unknown[kind as usize] = true;
        self
    }
}
