//! The conditions on types and attributes.
//!
//! A test has three outcomes, since part of it may be C++ that we cannot run, or be about a type
//! that only its own dialect understands. Only a sure "no" refuses anything.

use serde::{Deserialize, Serialize};

use crate::define::run_time::Subject;
use crate::{Attribute, AttributeKind as A, DYNAMIC, Signedness, Type, TypeKind as T};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Predicate {
    Unknown,
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
    /// It holds of what the step leads to.
    At(Step, Box<Predicate>),
    /// It holds of each element of an array.
    Each(Box<Predicate>),
    Is(Class),
    /// A type or attribute of a dialect, by its name.
    Named(String),
    /// A float type, by its keyword.
    Float(String),
    /// An integer type. `None` stands for any.
    Integer {
        width: Option<u32>,
        sign: Option<Sign>,
    },
    /// A number is within these bounds, which count too.
    Between(Measure, i64, i64),
    Shape(Vec<i64>),
    /// A dense array with elements of this many bits.
    ArrayOf {
        width: u32,
        is_float: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Step {
    /// From a shaped or complex type.
    Element,
    /// From an attribute to its type.
    Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Sign {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Measure {
    Rank,
    Elements,
    /// Of an array.
    Length,
    /// Of an integer attribute.
    Value,
}

/// Mostly, the builtin class of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Class {
    Type,
    Index,
    Float,
    NoneType,
    Complex,
    Tuple,
    Function,
    Vector,
    Scalable,
    RankedTensor,
    UnrankedTensor,
    MemRef,
    UnrankedMemRef,
    Shaped,
    Ranked,
    StaticShape,
    Unit,
    Bool,
    IntegerAttr,
    FloatAttr,
    String,
    Array,
    Dictionary,
    SymbolRef,
    FlatSymbolRef,
    AffineMap,
    IntegerSet,
    DenseArray,
    Dense,
    Elements,
}

impl Predicate {
    /// `None` if that cannot be told.
    pub(super) fn holds(&self, subject: Subject<'_>) -> Option<bool> {
        let (ty, attribute) = match subject {
            Subject::Type(ty) => (Some(ty), None),
            Subject::Attribute(attribute) => (None, Some(attribute)),
        };
        match self {
            Predicate::Unknown => None,
            Predicate::All(all) => decide(false, all.iter().map(|one| one.holds(subject))),
            Predicate::Any(any) => decide(true, any.iter().map(|one| one.holds(subject))),
            Predicate::Not(inner) => inner.holds(subject).map(|holds| !holds),
            Predicate::At(Step::Element, inner) => inner.holds(element_of(ty?)?.into()),
            Predicate::At(Step::Type, inner) => inner.holds(attribute?.ty()?.into()),
            Predicate::Each(inner) => {
                decide(false, attribute?.as_array()?.iter().map(|&it| inner.holds(it.into())))
            }
            Predicate::Is(class) => match subject {
                Subject::Type(ty) => class.has_type(ty),
                Subject::Attribute(attribute) => class.has_attribute(attribute),
            },
            Predicate::Named(name) => is_named(subject, name),
            Predicate::Float(keyword) => {
                Some(ty.and_then(Type::float_format).is_some_and(|it| it.keyword() == keyword))
            }
            Predicate::Integer { width: wanted, sign } => {
                let Some(T::Integer { width, signedness }) = ty.map(Type::kind) else {
                    return Some(false);
                };
                let found = match signedness {
                    Signedness::Signless => Sign::Signless,
                    Signedness::Signed => Sign::Signed,
                    Signedness::Unsigned => Sign::Unsigned,
                };
                Some(wanted.is_none_or(|it| it == width) && sign.is_none_or(|it| it == found))
            }
            &Predicate::Between(measure, least, most) => {
                let number = match measure {
                    Measure::Rank => ty?.as_shaped()?.shape?.len() as i64,
                    Measure::Elements => ty?.as_shaped()?.element_count()?.try_into().ok()?,
                    Measure::Length => match attribute?.kind() {
                        A::Array(elements) => elements.len() as i64,
                        A::DenseArray(elements) => elements.len() as i64,
                        _ => return None,
                    },
                    Measure::Value => attribute?.as_i64()?,
                };
                Some((least..=most).contains(&number))
            }
            Predicate::Shape(shape) => Some(ty?.as_shaped()?.shape? == &shape[..]),
            &Predicate::ArrayOf { width, is_float } => {
                let element =
                    attribute.and_then(Attribute::as_dense_array).map(|it| it.element_type());
                Some(
                    element.is_some_and(|it| {
                        it.bit_width() == Some(width) && it.is_float() == is_float
                    }),
                )
            }
        }
    }
}

/// `decisive` if one of `outcomes` is, and the opposite if all are that.
fn decide(decisive: bool, outcomes: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(!decisive);
    for outcome in outcomes {
        match outcome {
            Some(holds) if holds == decisive => return outcome,
            Some(_) => {}
            None => result = None,
        }
    }
    result
}

pub(super) fn element_of(ty: Type<'_>) -> Option<Type<'_>> {
    match ty.kind() {
        T::Complex(element) => Some(element),
        _ => Some(ty.as_shaped()?.element),
    }
}

/// Whether only its dialect knows which interfaces it has.
pub(super) fn is_foreign(ty: Type<'_>) -> bool {
    matches!(ty.kind(), T::Opaque(_) | T::Dialect { .. })
}

fn is_named(subject: Subject<'_>, wanted: &str) -> Option<bool> {
    let text = match subject {
        Subject::Type(ty) => match ty.kind() {
            T::Dialect { name, .. } => return Some(name.as_str() == wanted),
            T::Opaque(text) => text,
            _ => return Some(false),
        },
        Subject::Attribute(attribute) => match attribute.kind() {
            A::Dialect { name, .. } => return Some(name.as_str() == wanted),
            A::Opaque { text, .. } => text,
            _ => return Some(false),
        },
    };
    // A dialect with a parser of its own may spell it in any way.
    let is_of_dialect = wanted.split('.').next().is_some_and(|it| text.dialect == it);
    (!is_of_dialect).then_some(false)
}

impl Class {
    fn has_type(self, ty: Type<'_>) -> Option<bool> {
        let shape = || ty.as_shaped().and_then(|shaped| shaped.shape);
        Some(match (self, ty.kind()) {
            (Class::Float | Class::Shaped | Class::Ranked | Class::StaticShape, _)
                if is_foreign(ty) =>
            {
                return None;
            }
            (Class::Type, _)
            | (Class::Index, T::Index)
            | (Class::Float, T::Float(_))
            | (Class::NoneType, T::None)
            | (Class::Complex, T::Complex(_))
            | (Class::Tuple, T::Tuple(_))
            | (Class::Function, T::Function { .. })
            | (Class::Vector, T::Vector { .. })
            | (Class::RankedTensor, T::Tensor { .. })
            | (Class::UnrankedTensor, T::UnrankedTensor { .. })
            | (Class::MemRef, T::MemRef { .. })
            | (Class::UnrankedMemRef, T::UnrankedMemRef { .. }) => true,
            (Class::Scalable, T::Vector { scalable, .. }) => scalable.contains(&true),
            (Class::Shaped, _) => ty.as_shaped().is_some(),
            (Class::Ranked, _) => shape().is_some(),
            (Class::StaticShape, _) => shape().is_some_and(|shape| !shape.contains(&DYNAMIC)),
            _ => false,
        })
    }

    fn has_attribute(self, attribute: Attribute<'_>) -> Option<bool> {
        Some(match (self, attribute.kind()) {
            (Class::Elements, A::Opaque { .. } | A::Dialect { .. }) => return None,
            (Class::Unit, A::Unit)
            | (Class::IntegerAttr, A::Integer { .. })
            | (Class::FloatAttr, A::Float { .. })
            | (Class::String, A::String { .. })
            | (Class::Array, A::Array(_))
            | (Class::Dictionary, A::Dictionary(_))
            | (Class::SymbolRef, A::SymbolRef { .. })
            | (Class::FlatSymbolRef, A::SymbolRef { nested: [], .. })
            | (Class::AffineMap, A::AffineMap(_))
            | (Class::IntegerSet, A::IntegerSet(_))
            | (Class::DenseArray, A::DenseArray(_))
            | (Class::Dense | Class::Elements, A::Dense(_) | A::DenseStrings { .. })
            | (Class::Elements, A::DenseResource { .. } | A::Sparse { .. } | A::DenseArray(_)) => {
                true
            }
            (Class::Bool, _) => attribute.as_bool().is_some(),
            _ => false,
        })
    }
}
