//! Rules that tie the types of parts together.

use smallvec::SmallVec;

use super::{Arity, OpDefinition, Part, Role};
use crate::core::suggest::did_you_mean;
use crate::{Attribute, Diagnostic, Op, Result, Type};

/// How the types of some parts depend on each other. A part is an operand, a result or an attribute
/// that has a type, under its name in MLIR.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum TypeRule {
    /// All operands and results have one type.
    AllSame,
    /// These parts have one type.
    Same(&'static [&'static str]),
    /// Each member of `to` has the type that `derive` gives for the single part `from`. `summary`
    /// completes the message `failed to verify that …`.
    Derived {
        from: &'static str,
        to: &'static str,
        summary: &'static str,
        derive: fn(Type<'_>) -> Option<Type<'_>>,
    },
    /// Like `Derived`, with a type for each member of `to`.
    DerivedList {
        from: &'static str,
        to: &'static str,
        summary: &'static str,
        derive: for<'c> fn(Type<'c>) -> Option<&'c [Type<'c>]>,
    },
}

/// A rule with its names looked up. What is derived from comes first.
#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub(super) rule: &'static TypeRule,
    parts: SmallVec<[usize; 4]>,
}

pub(super) fn find_part(parts: &[Part], name: &str) -> Result<usize, String> {
    parts.iter().position(|part| part.name == name).ok_or_else(|| {
        format!(
            "it has no part called '{name}'{}",
            did_you_mean(name, parts.iter().map(|part| &part.name))
        )
    })
}

/// A string with no type of its own has the type `none`.
#[inline]
pub(super) fn type_of(attribute: Attribute<'_>) -> Type<'_> {
    attribute.ty().unwrap_or_else(|| Type::none(attribute.context()))
}

impl Rule {
    pub(super) fn new(rule: &'static TypeRule, all: &[Part]) -> Result<Self, String> {
        let find = |name: &&str| match find_part(all, name)? {
            index if matches!(all[index].role, Role::Region(_) | Role::Successor) => {
                Err(format!("a type rule names '{name}', which has no type"))
            }
            index => Ok(index),
        };
        let parts: SmallVec<_> = match rule {
            TypeRule::AllSame => {
                (0..all.len()).filter(|&index| all[index].type_constraint().is_some()).collect()
            }
            TypeRule::Same(names) => names.iter().map(find).collect::<Result<_, _>>()?,
            TypeRule::Derived { from, to, .. } | TypeRule::DerivedList { from, to, .. } => {
                if all[find(from)?].arity != Arity::Single {
                    return Err(format!(
                        "a type is derived from '{from}', which is optional or variadic"
                    ));
                }
                [from, to].into_iter().map(find).collect::<Result<_, _>>()?
            }
        };
        Ok(Rule { rule, parts })
    }

    /// `types` has, by part, the types of some parts that have exactly one.
    #[inline]
    pub(super) fn verify(
        &self,
        definition: &OpDefinition,
        op: Op<'_, '_>,
        types: &[Option<Type<'_>>],
    ) -> Result<(), Diagnostic> {
        let known = |&part: &usize| types.get(part).copied().flatten();
        let plainly_holds = self.parts.split_first().is_some_and(|(first, others)| {
            let wanted = match *self.rule {
                TypeRule::AllSame | TypeRule::Same(_) => known(first),
                TypeRule::Derived { derive, .. } => known(first).and_then(derive),
                TypeRule::DerivedList { .. } => None,
            };
            wanted.is_some() && others.iter().all(|part| known(part) == wanted)
        });
        if plainly_holds || self.holds(definition, op) {
            Ok(())
        } else {
            Err(op.error(self.failure()))
        }
    }

    #[inline(never)]
    fn holds(&self, definition: &OpDefinition, op: Op<'_, '_>) -> bool {
        let types = |&part: &usize| {
            let Part { role, name, .. } = &definition.parts[part];
            let attribute =
                matches!(role, Role::Attribute(..)).then(|| op.property(name)).flatten();
            definition.values(op, part).types().chain(attribute.map(type_of))
        };
        match *self.rule {
            TypeRule::AllSame => all_equal(op.operand_types().chain(op.result_types())),
            TypeRule::Same(_) => all_equal(self.parts.iter().flat_map(types)),
            TypeRule::Derived { derive, .. } => {
                let derived = types(&self.parts[0]).next().and_then(derive);
                types(&self.parts[1]).all(|ty| Some(ty) == derived)
            }
            TypeRule::DerivedList { derive, .. } => {
                let derived = types(&self.parts[0]).next().and_then(derive);
                derived.is_some_and(|derived| types(&self.parts[1]).eq(derived.iter().copied()))
            }
        }
    }

    #[cold]
    pub(super) fn failure(&self) -> String {
        match self.rule {
            TypeRule::AllSame => "requires the same type for all operands and results".into(),
            TypeRule::Same(names) => {
                format!("failed to verify that all of {{{}}} have same type", names.join(", "))
            }
            TypeRule::Derived { summary, .. } | TypeRule::DerivedList { summary, .. } => {
                format!("failed to verify that {summary}")
            }
        }
    }

    /// A known part from which this rule gives the type of `to`.
    pub(super) fn source_for(&self, to: usize, parts: &[Part], known: u64) -> Option<usize> {
        let sources = match self.rule {
            TypeRule::AllSame | TypeRule::Same(_) if self.parts.contains(&to) => &self.parts[..],
            TypeRule::Derived { .. } | TypeRule::DerivedList { .. } if self.parts[1] == to => {
                &self.parts[..1]
            }
            _ => &[],
        };
        sources
            .iter()
            .copied()
            .find(|&from| known >> from & 1 == 1 && parts[from].arity == Arity::Single)
    }
}

#[inline]
fn all_equal<'c>(mut types: impl Iterator<Item = Type<'c>>) -> bool {
    types.next().is_none_or(|first| types.all(|ty| ty == first))
}

/// Things that belong to parts, each with the index of its part.
pub(super) type ByPart<T> = SmallVec<[(u8, T); 6]>;

#[inline]
pub(super) fn of_part<T: Copy>(items: &[(u8, T)], part: usize) -> impl Iterator<Item = T> + Clone {
    items.iter().filter(move |item| usize::from(item.0) == part).map(|item| item.1)
}
