//! Constraints on types and attributes.

use std::hash::{Hash, Hasher};

use super::Place;
use crate::{Attribute, Key, Model, Position};

/// A constraint variable: the number of a [`Constraint`] in its definition, counted from zero.
///
/// It stands for one type or attribute in the whole of the operation, type or attribute being
/// checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub usize);

/// What a type or an attribute must be. It refers only to earlier variables of its definition.
///
/// A *base* is a full name after `!` for a type or `#` for an attribute: `!builtin.integer`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    /// Anything.
    Any,
    /// Exactly the type or attribute that is written so: `i32`, `4 : index`.
    Is(String),
    /// Any instance of a base.
    Base(String),
    /// An instance of a base whose parameters satisfy these, one each.
    Parametric(String, Vec<Variable>),
    /// One of these. None may be `Any`, and no two `Parametric` of the same base.
    AnyOf(Vec<Variable>),
    /// All of these.
    AllOf(Vec<Variable>),
    /// Whatever the host's function accepts.
    Predicate(Predicate),
}

impl Constraint {
    /// The variables that it refers to.
    pub(in crate::dialects::irdl) fn children(&self) -> &[Variable] {
        match self {
            Self::Parametric(_, children) | Self::AnyOf(children) | Self::AllOf(children) => {
                children
            }
            Self::Any | Self::Is(_) | Self::Base(_) | Self::Predicate(_) => &[],
        }
    }

    /// The base that it names, with its sigil.
    pub(in crate::dialects::irdl) fn base(&self) -> Option<&str> {
        match self {
            Self::Base(base) | Self::Parametric(base, _) => Some(base),
            _ => None,
        }
    }
}

/// A host function in the place of `irdl.c_pred`. A type reaches it as an attribute, which
/// [`Attribute::as_type`] unwraps. It must always give the same answer for the same argument.
///
/// Two predicates are the same under the rule for [models](Model).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Predicate(Model);

trait Test: Fn(Attribute<'_>) -> bool + Send + Sync {}
impl<F: Fn(Attribute<'_>) -> bool + Send + Sync> Test for F {}
crate::interface!(dyn Test);

impl Predicate {
    /// Wraps a function.
    pub fn new(test: impl Fn(Attribute<'_>) -> bool + Send + Sync + 'static) -> Self {
        Self(Model::new::<dyn Test>(test))
    }

    /// Wraps a closure so that it counts as the same as any other of its type with this key.
    pub fn keyed(
        key: impl Into<Key>,
        test: impl Fn(Attribute<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self(Model::keyed::<dyn Test>(key, test))
    }

    pub(in crate::dialects::irdl) fn accepts(&self, value: Attribute<'_>) -> bool {
        self.0.get::<dyn Test>().is_some_and(|test| test(value))
    }
}

/// Functions can be compared but not hashed.
impl Hash for Predicate {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// The constraints of one definition, indexed by [`Variable`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(in crate::dialects::irdl) struct Constraints {
    pub(in crate::dialects::irdl) list: Vec<Constraint>,
    places: Vec<Place>,
}

impl Constraints {
    pub(in crate::dialects::irdl) fn add(
        &mut self,
        constraint: Constraint,
        position: Option<Position>,
    ) -> Variable {
        self.list.push(constraint);
        self.places.push(Place(position));
        Variable(self.list.len() - 1)
    }

    pub(in crate::dialects::irdl) fn placed(&self) -> impl Iterator<Item = (&Constraint, &Place)> {
        self.list.iter().zip(&self.places)
    }
}
