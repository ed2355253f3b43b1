//! The definitions of operations, types and attributes.

use super::{Constraint, Constraints, Models, Place, Variable};
use crate::define::Arity;
use crate::dialects::irdl::VerifyOperation;
use crate::{Diagnostic, Interface, Model, ModelOf, Op, Traits};

/// What a region must be. The default accepts any region.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegionSpec {
    /// The types of the arguments of its entry block.
    pub arguments: Option<Vec<Variable>>,
    /// How many blocks it has, which is at least one.
    pub blocks: Option<usize>,
}

/// A named parameter, attribute, or group of operands or results.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::dialects::irdl) struct Field {
    pub(in crate::dialects::irdl) name: String,
    pub(in crate::dialects::irdl) variable: Variable,
    pub(in crate::dialects::irdl) arity: Arity,
}

/// What the definitions of operations, types and attributes have in common.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::dialects::irdl) struct Member {
    /// Without the namespace.
    pub(in crate::dialects::irdl) name: String,
    pub(in crate::dialects::irdl) constraints: Constraints,
    pub(in crate::dialects::irdl) models: Models,
    pub(in crate::dialects::irdl) place: Place,
}

/// The definition of a type or an attribute, which is written `!namespace.name<parameter, …>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ParametricSpec {
    pub(in crate::dialects::irdl) member: Member,
    pub(in crate::dialects::irdl) parameters: Vec<Field>,
}

/// The definition of an operation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OperationSpec {
    pub(in crate::dialects::irdl) member: Member,
    pub(in crate::dialects::irdl) operands: Vec<Field>,
    pub(in crate::dialects::irdl) results: Vec<Field>,
    pub(in crate::dialects::irdl) attributes: Vec<Field>,
    pub(in crate::dialects::irdl) regions: Vec<(String, RegionSpec)>,
    pub(in crate::dialects::irdl) traits: Traits,
    pub(in crate::dialects::irdl) format: Option<String>,
    pub(in crate::dialects::irdl) has_properties: bool,
}

macro_rules! member_methods {
    () => {
        /// Its name, without the namespace.
        pub fn name(&self) -> &str {
            &self.member.name
        }

        /// Adds a constraint, and gives the variable that stands for it in this definition.
        pub fn constraint(&mut self, constraint: Constraint) -> Variable {
            self.member.constraints.add(constraint, None)
        }

        /// Attaches `model` as its implementation of `I`.
        pub fn attach<I: Interface + ?Sized>(&mut self, model: impl ModelOf<I>) -> &mut Self {
            self.attach_model(Model::new::<I>(model))
        }

        /// Attaches a model that is already wrapped, such as a [keyed](Model::keyed) one.
        pub fn attach_model(&mut self, model: Model) -> &mut Self {
            self.member.models.0.push(model);
            self
        }
    };
}

impl ParametricSpec {
    /// One without parameters. `name` has no namespace.
    pub fn new(name: impl Into<String>) -> Self {
        Self { member: Member { name: name.into(), ..Member::default() }, parameters: Vec::new() }
    }

    /// Adds a parameter.
    pub fn parameter(&mut self, name: impl Into<String>, variable: Variable) -> &mut Self {
        self.parameters.push(Field { name: name.into(), variable, arity: Arity::Single });
        self
    }

    member_methods!();
}

impl OperationSpec {
    /// One without operands, results or regions. `name` has no namespace.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            member: Member { name: name.into(), ..Member::default() },
            operands: Vec::new(),
            results: Vec::new(),
            attributes: Vec::new(),
            regions: Vec::new(),
            traits: Traits::NONE,
            format: None,
            has_properties: false,
        }
    }

    /// Adds a group of operands. If two groups are not single, uses need `operandSegmentSizes`.
    pub fn operand(
        &mut self,
        name: impl Into<String>,
        variable: Variable,
        arity: Arity,
    ) -> &mut Self {
        self.operands.push(Field { name: name.into(), variable, arity });
        self
    }

    /// Adds a group of results. If two groups are not single, uses need `resultSegmentSizes`.
    pub fn result(
        &mut self,
        name: impl Into<String>,
        variable: Variable,
        arity: Arity,
    ) -> &mut Self {
        self.results.push(Field { name: name.into(), variable, arity });
        self
    }

    /// Adds an attribute that every use must have.
    pub fn attribute(&mut self, name: impl Into<String>, variable: Variable) -> &mut Self {
        self.attributes.push(Field { name: name.into(), variable, arity: Arity::Single });
        self
    }

    /// Adds a property, which is single or optional. An operation that has one keeps all its
    /// declared attributes, and its segment sizes, in its properties.
    pub fn property(
        &mut self,
        name: impl Into<String>,
        variable: Variable,
        arity: Arity,
    ) -> &mut Self {
        self.attributes.push(Field { name: name.into(), variable, arity });
        self.has_properties = true;
        self
    }

    /// Gives it a custom form, in MLIR's assembly format language, and makes its attributes
    /// [properties](Self::property). The format may leave out the types that the constraints
    /// settle. A malformed one is an error when the dialect is registered.
    ///
    /// ```
    /// use dialect_registry::irdl::{self, Constraint, DialectSpec, OperationSpec, Variadicity::Single};
    /// use dialect_registry::{Context, Module};
    ///
    /// let mut now = OperationSpec::new("now");
    /// let (text, i64) = (Constraint::Base("#builtin.string".into()), Constraint::Is("i64".into()));
    /// let (text, i64) = (now.constraint(text), now.constraint(i64));
    /// now.property("zone", text, Single).result("time", i64, Single).format("`in` $zone attr-dict");
    /// let mut clock = DialectSpec::new("clock");
    /// clock.add_operation(now);
    ///
    /// let context = Context::new();
    /// irdl::append(&context, [clock])?;
    /// let module = Module::parse(&context, r#"%t = "clock.now"() <{zone = "UTC"}> : () -> i64"#)?;
    /// assert!(module.root().to_string().contains(r#"%0 = clock.now in "UTC""#));
    /// # Ok::<(), dialect_registry::Diagnostic>(())
    /// ```
    pub fn format(&mut self, format: impl Into<String>) -> &mut Self {
        self.format = Some(format.into());
        self.has_properties = true;
        self
    }

    /// Adds a region.
    pub fn region(&mut self, name: impl Into<String>, region: RegionSpec) -> &mut Self {
        self.regions.push((name.into(), region));
        self
    }

    /// Adds traits.
    pub fn traits(&mut self, traits: Traits) -> &mut Self {
        self.traits |= traits;
        self
    }

    /// Attaches a [`VerifyOperation`] callback.
    pub fn verify(
        &mut self,
        verify: impl Fn(Op<'_, '_>) -> Result<(), Diagnostic> + Send + Sync + 'static,
    ) -> &mut Self {
        self.attach::<dyn VerifyOperation>(verify)
    }

    member_methods!();
}
