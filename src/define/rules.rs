//! Rules that tie the types of parts together: checking them, and inferring types from them.

use smallvec::SmallVec;

use super::run_time::{Derivation, Subject};
use super::types::BuildType;
use super::{Arity, OpDefinition, Part, Role};
use crate::core::suggest::did_you_mean;
use crate::{Attribute, Context, Diagnostic, Error, NamedAttribute, Op, Result, Type};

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
    rule: &'static TypeRule,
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
fn type_of(attribute: Attribute<'_>) -> Type<'_> {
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
    fn failure(&self) -> String {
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
    fn source_for(&self, to: usize, parts: &[Part], known: u64) -> Option<usize> {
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

/// The steps that find some parts' types from others', in an order that works.
#[derive(Debug)]
pub(super) struct Inferences {
    steps: Vec<(usize, Source)>,
    /// The parts that get one type, which stands for all their members.
    pub(super) uniform: u64,
}

#[derive(Debug)]
enum Source {
    Constraint(BuildType),
    Rule(Rule, usize),
    Solver(Box<dyn Derivation>),
}

impl Inferences {
    /// How to get from the `known` parts to the `wanted` ones, or one of those that cannot be
    /// reached.
    pub(super) fn new(
        definition: &OpDefinition,
        rules: &[Rule],
        mut known: u64,
        wanted: u64,
    ) -> Result<Self, usize> {
        let parts = definition.parts();
        let attributes =
            parts.iter().enumerate().filter(|(_, part)| matches!(part.role, Role::Attribute(..)));
        known = attributes.fold(known, |known, (index, _)| known | 1 << index);
        let mut inferences = Inferences { steps: Vec::new(), uniform: 0 };
        while wanted & !known != 0 {
            let mut missing = (0..parts.len()).filter(|index| (wanted & !known) >> index & 1 == 1);
            let step =
                missing.find_map(|to| Some((to, Source::find(to, definition, rules, known)?)));
            let (to, source) = step.ok_or((wanted & !known).trailing_zeros() as usize)?;
            known |= 1 << to;
            inferences.uniform |= u64::from(!source.is_list()) << to;
            inferences.steps.push((to, source));
        }
        Ok(inferences)
    }

    /// Adds the wanted types to the known ones.
    #[inline]
    pub(super) fn run<'c>(
        &self,
        definition: &OpDefinition,
        context: &'c Context,
        attributes: [&[NamedAttribute<'c>]; 2],
        types: &mut ByPart<Type<'c>>,
    ) -> Result<()> {
        for (to, source) in &self.steps {
            let to = *to as u8;
            let (rule, from) = match source {
                Source::Constraint(build) => {
                    types.push((to, build(context)?));
                    continue;
                }
                Source::Solver(derivation) => {
                    solve(definition, &**derivation, to, context, attributes, types)?;
                    continue;
                }
                Source::Rule(rule, from) => (rule, *from),
            };
            let part = &definition.parts[from];
            let known = of_part(types, from)
                .next()
                .map_or_else(|| attribute_of(part, attributes).map(type_of), Ok)?;
            let unfit = || unfit(definition, rule, part, known);
            match rule.rule {
                TypeRule::AllSame | TypeRule::Same(_) => types.push((to, known)),
                TypeRule::Derived { derive, .. } => {
                    types.push((to, derive(known).ok_or_else(unfit)?))
                }
                TypeRule::DerivedList { derive, .. } => {
                    types.extend(derive(known).ok_or_else(unfit)?.iter().map(|&ty| (to, ty)));
                }
            }
        }
        Ok(())
    }
}

fn attribute_of<'c>(part: &Part, attributes: [&[NamedAttribute<'c>]; 2]) -> Result<Attribute<'c>> {
    let entry = attributes.into_iter().flatten().find(|entry| entry.name == &*part.name);
    let missing = || Error::new(format_args!("'{}' is missing", part.name));
    entry.map(|entry| entry.value).ok_or_else(missing)
}

/// Adds the type of the part `to`.
fn solve<'c>(
    definition: &OpDefinition,
    derivation: &dyn Derivation,
    to: u8,
    context: &'c Context,
    attributes: [&[NamedAttribute<'c>]; 2],
    types: &mut ByPart<Type<'c>>,
) -> Result<()> {
    let known = |from| match of_part(types, from).next() {
        Some(ty) => Ok(Subject::Type(ty)),
        None => attribute_of(&definition.parts[from], attributes).map(Subject::from),
    };
    let part = &definition.parts[usize::from(to)];
    match derivation.derive(context, &known) {
        Ok(ty) => types.push((to, ty)),
        // Such a part needs no type while it has no members. If it has some, the parser says so.
        Err(_) if part.arity != Arity::Single => {}
        Err(cause) => {
            return Err(Error::new(format_args!(
                "'{}' op cannot infer the type of '{}': {cause}",
                definition.name, part.name
            )));
        }
    }
    Ok(())
}

#[cold]
fn unfit(definition: &OpDefinition, rule: &Rule, part: &Part, ty: Type<'_>) -> Error {
    let cause = match part.type_constraint().filter(|constraint| !constraint.accepts(ty)) {
        Some(constraint) => {
            format!("'{}' must be {}, but got '{ty}'", part.name, constraint.summary())
        }
        None => rule.failure(),
    };
    Error::new(format_args!("'{}' op {cause}", definition.name))
}

impl Source {
    fn find(to: usize, definition: &OpDefinition, rules: &[Rule], known: u64) -> Option<Source> {
        let parts = definition.parts();
        let part = &parts[to];
        let built =
            part.type_constraint().and_then(|constraint| constraint.build).map(Source::Constraint);
        let derived = rules.iter().filter_map(|rule| {
            Some(Source::Rule(rule.clone(), rule.source_for(to, parts, known)?))
        });
        // One type does not say how many results there are.
        let needs_list = matches!(part.role, Role::Result(_)) && part.arity != Arity::Single;
        let solved = definition.solver.iter().filter_map(|solver| solver.derivation(to, known));
        let mut sources = built.into_iter().chain(derived).chain(solved.map(Source::Solver));
        sources.find(|source| source.is_list() || !needs_list)
    }

    fn is_list(&self) -> bool {
        matches!(self, Source::Rule(Rule { rule: TypeRule::DerivedList { .. }, .. }, _))
    }
}
