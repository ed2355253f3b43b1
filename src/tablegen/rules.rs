//! The rules that tie the types of an operation's parts together.

use serde::{Deserialize, Serialize};
use smallvec::smallvec;

use super::predicate::{element_of, is_foreign};
use crate::define::imported::{Derive, TypeSource};
use crate::define::{Arity, OpDefinition, Role};
use crate::{Attribute, DYNAMIC, Op, Type};

/// No operation lists this many operands, one for each element of a type.
const MOST_ELEMENTS: u64 = 1 << 24;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Rule {
    pub(super) tie: Tie,
    /// Positions among the parts. What is derived from comes first.
    pub(super) parts: Vec<usize>,
    /// Completes the message `failed to verify that …`.
    pub(super) summary: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Tie {
    Equal,
    /// Equal, except that one may leave open a size that another gives. A format takes them to be
    /// equal.
    Compatible,
    SameElement,
    CompatibleShape,
    SameRank,
    /// The second part's type follows from the first's. Where C++ compares the two, it is not
    /// checked.
    Derived {
        by: Transform,
        is_checked: bool,
    },
    DerivedInCpp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Transform {
    Same,
    Element,
    ElementOrSelf,
    /// The same shape, of `i1`.
    Booleans,
    /// The element type, once for each element.
    EachElement,
    Inputs,
    Results,
}

impl Transform {
    fn function(self) -> Derive {
        match self {
            Transform::Same => |ty| Some(smallvec![ty]),
            Transform::Element => |ty| Some(smallvec![element_of(ty)?]),
            Transform::ElementOrSelf => |ty| Some(smallvec![ty.element_or_self()]),
            Transform::Booleans => |ty| {
                // It may be a dialect's own kind of vector.
                let booleans = ty.with_element(Type::i1(ty.context())).ok();
                Some(smallvec![booleans.filter(|_| !is_foreign(ty))?])
            },
            // One type stands for all, and saves listing as many as the text asks for.
            Transform::EachElement => |ty| {
                let shaped = ty.as_shaped()?;
                shaped.element_count().filter(|&count| count <= MOST_ELEMENTS)?;
                Some(smallvec![shaped.element])
            },
            Transform::Inputs => |ty| Some(ty.as_function()?.0.into()),
            Transform::Results => |ty| Some(ty.as_function()?.1.into()),
        }
    }

    fn is_list(self) -> bool {
        matches!(self, Transform::Inputs | Transform::Results)
    }
}

impl Rule {
    /// How it gives the type of `to` from the parts whose bits are set in `known`, if it does.
    pub(super) fn source(&self, to: usize, known: u64, arities: &[Arity]) -> Option<TypeSource> {
        let is_known = |&&part: &&usize| known >> part & 1 == 1;
        let (from, by) = match (self.tie, &self.parts[..]) {
            (Tie::Equal | Tie::Compatible, parts) if parts.contains(&to) => {
                let from = parts.iter().filter(is_known).min_by_key(|&&it| arities[it] as u8)?;
                (*from, Transform::Same)
            }
            (Tie::Derived { by, .. }, [from, derived]) if *derived == to && is_known(&from) => {
                (*from, by)
            }
            _ => return None,
        };
        Some(TypeSource::Derived { from, derive: by.function(), is_list: by.is_list() })
    }

    /// False only if `op` surely breaks it.
    pub(super) fn may_hold(&self, definition: &OpDefinition, op: Op<'_, '_>) -> bool {
        let types_of = |&part: &usize| {
            let part_of = &definition.parts()[part];
            let is_attribute = matches!(part_of.role, Role::Attribute(..));
            let attribute = is_attribute.then(|| op.property(&part_of.name)).flatten();
            definition.values(op, part).types().chain(attribute.and_then(Attribute::ty))
        };
        let mut all = self.parts.iter().flat_map(types_of);
        let Some(first) = all.next() else { return true };
        let mut is_like_first = |test: fn(Type<'_>, Type<'_>) -> bool| {
            all.all(|ty| ty == first || is_foreign(ty) || is_foreign(first) || test(first, ty))
        };
        match (self.tie, &self.parts[..]) {
            (Tie::Equal, _) => all.all(|ty| ty == first),
            (Tie::Compatible, _) => is_like_first(|a, b| same_element(a, b) && compatible(a, b)),
            (Tie::SameElement, _) => is_like_first(same_element),
            (Tie::CompatibleShape, _) => is_like_first(compatible),
            (Tie::SameRank, _) => is_like_first(|a, b| {
                shape_of(a).zip(shape_of(b)).is_none_or(|(a, b)| a.len() == b.len())
            }),
            (Tie::Derived { by, is_checked: true }, [from, to]) => {
                let Some(from) = types_of(from).next() else { return true };
                let Some(derived) = by.function()(from) else { return true };
                let count = from.as_shaped().and_then(|shaped| shaped.element_count());
                match by.is_list() {
                    true => types_of(to).eq(derived),
                    false => {
                        types_of(to).all(|ty| derived[..] == [ty])
                            && (by != Transform::EachElement
                                || count == Some(types_of(to).count() as u64))
                    }
                }
            }
            _ => true,
        }
    }
}

fn shape_of(ty: Type<'_>) -> Option<&[i64]> {
    ty.as_shaped()?.shape
}

fn same_element(a: Type<'_>, b: Type<'_>) -> bool {
    let (a, b) = (a.element_or_self(), b.element_or_self());
    // Their dialect may have more than one text for one type.
    a == b || is_foreign(a) && is_foreign(b)
}

fn compatible(a: Type<'_>, b: Type<'_>) -> bool {
    let agree = |(a, b): (&i64, &i64)| a == b || *a == DYNAMIC || *b == DYNAMIC;
    let shapes = shape_of(a).zip(shape_of(b));
    a.as_shaped().is_some() == b.as_shaped().is_some()
        && shapes.is_none_or(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(agree))
}
