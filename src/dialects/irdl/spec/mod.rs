//! Dialects as plain data, which belongs to no context.
//!
//! Two specs are equal when they say the same, wherever they were written. That equality is the
//! identity of the dialect that they define.

mod constraint;
mod members;
mod validate;

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub(super) use constraint::Constraints;
pub use constraint::{Constraint, Predicate, Variable};
pub(super) use members::{Field, Member};
pub use members::{OperationSpec, ParametricSpec, RegionSpec};
pub use validate::MAX_PARAMETRIC_BASES;
pub(super) use validate::is_namespace;

use crate::{Diagnostic, Interface, Kind, Model, ModelOf, Position};

/// The definition of a dialect. A [`Reader`](super::Reader) makes one from IRDL, or build it in
/// code:
///
/// ```
/// use dialect_registry::irdl::{self, Constraint, DialectSpec, OperationSpec, Variadicity::Single};
/// use dialect_registry::{Context, Module};
///
/// let mut zero = OperationSpec::new("zero");
/// let integer = zero.constraint(Constraint::Base("!builtin.integer".into()));
/// zero.result("value", integer, Single);
/// let mut toy = DialectSpec::new("toy");
/// toy.add_operation(zero);
///
/// let context = Context::new();
/// irdl::append(&context, [toy])?;
/// assert!(Module::parse(&context, r#""toy.zero"() : () -> i8"#).is_ok());
/// assert!(Module::parse(&context, r#""toy.zero"() : () -> f32"#).is_err());
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DialectSpec {
    pub(super) namespace: String,
    pub(super) operations: Vec<Arc<OperationSpec>>,
    pub(super) types: Vec<Arc<ParametricSpec>>,
    pub(super) attributes: Vec<Arc<ParametricSpec>>,
    /// Those beyond what its constraints name.
    pub(super) dependencies: BTreeSet<String>,
    pub(super) models: Models,
    pub(super) place: Place,
}

impl DialectSpec {
    /// An empty dialect.
    pub fn new(namespace: impl Into<String>) -> Self {
        Self {
            namespace: namespace.into(),
            operations: Vec::new(),
            types: Vec::new(),
            attributes: Vec::new(),
            dependencies: BTreeSet::new(),
            models: Models::default(),
            place: Place::default(),
        }
    }

    /// The prefix of its names.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Says where it comes from, for messages. It is no part of the dialect's identity.
    pub fn at(&mut self, position: Position) -> &mut Self {
        self.place = Place(Some(position));
        self
    }

    /// Adds an operation.
    pub fn add_operation(&mut self, operation: OperationSpec) -> &mut Self {
        self.operations.push(Arc::new(operation));
        self
    }

    /// Adds a type.
    pub fn add_type(&mut self, ty: ParametricSpec) -> &mut Self {
        self.types.push(Arc::new(ty));
        self
    }

    /// Adds an attribute.
    pub fn add_attribute(&mut self, attribute: ParametricSpec) -> &mut Self {
        self.attributes.push(Arc::new(attribute));
        self
    }

    /// The operation called `name`, without the namespace: to give traits or callbacks to one that
    /// was read from IRDL.
    pub fn operation_mut(&mut self, name: &str) -> Option<&mut OperationSpec> {
        self.operations.iter_mut().find(|operation| operation.name() == name).map(Arc::make_mut)
    }

    /// Has a dialect load with this one. Those of the bases in its constraints do so anyway.
    pub fn depends_on(&mut self, namespace: impl Into<String>) -> &mut Self {
        self.dependencies.insert(namespace.into());
        self
    }

    /// Attaches `model` as the dialect's own implementation of `I`.
    pub fn attach<I: Interface + ?Sized>(&mut self, model: impl ModelOf<I>) -> &mut Self {
        self.attach_model(Model::new::<I>(model))
    }

    /// Attaches to the dialect a model that is already wrapped.
    pub fn attach_model(&mut self, model: Model) -> &mut Self {
        self.models.0.push(model);
        self
    }

    pub(super) fn members(&self) -> impl Iterator<Item = (Kind, &Member)> {
        let types = self.types.iter().map(|ty| (Kind::Type, &ty.member));
        let attributes =
            self.attributes.iter().map(|attribute| (Kind::Attribute, &attribute.member));
        types
            .chain(attributes)
            .chain(self.operations.iter().map(|operation| (Kind::Operation, &operation.member)))
    }

    /// Says where a fault in `member` is: by position if it was read from text, or else by name.
    pub(super) fn blame(&self, kind: Kind, member: &Member, error: Diagnostic) -> Diagnostic {
        let error = error.at(member.place.0.clone());
        match error.position() {
            Some(_) => error,
            None => error.with_prefix(format_args!(
                "in {kind} '{}.{}': ",
                self.namespace,
                member.name.escape_debug()
            )),
        }
    }
}

/// Where something was written. It takes no part in comparisons.
#[derive(Clone, Debug, Default)]
pub(super) struct Place(pub(super) Option<Position>);

impl PartialEq for Place {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Place {}

impl Hash for Place {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// The models that a host attached.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Models(pub(super) Vec<Model>);

impl Hash for Models {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|model| model.interface_name().hash(state));
    }
}
