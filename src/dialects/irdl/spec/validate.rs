//! The rules that a spec must keep, as far as they need no other dialect.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use num_bigint::BigUint;

use super::{Constraint, Constraints, DialectSpec, Field, Member, Models, OperationSpec, Variable};
use crate::define::{Arity, OpDefinition};
use crate::parser::ParseOperation;
use crate::{Diagnostic, Interface, Kind, OpHooks, Parametric};

/// The most different bases in the parametric constraints of one operation, type or attribute.
/// Checking that alternatives do not overlap takes a bit for each, at each constraint.
pub const MAX_PARAMETRIC_BASES: usize = 4096;

type Outcome = Result<(), Diagnostic>;

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(Diagnostic::error(format_args!($($message)+)));
        }
    };
}

impl DialectSpec {
    pub(in crate::dialects::irdl) fn validate(&self) -> Outcome {
        let own = || {
            require!(
                is_namespace(&self.namespace),
                "invalid dialect name {:?}; use a letter or '_', then letters, digits, '_' and '$'",
                self.namespace
            );
            check_models(&self.models)
        };
        own().map_err(|error| error.at(self.place.0.clone()))?;

        let mut names = HashSet::default();
        for (kind, member) in self.members() {
            let is_new = names.insert((kind as u8, member.name.as_str()));
            check_member(kind, member, is_new).map_err(|error| self.blame(kind, member, error))?;
        }
        for (kind, specs) in [(Kind::Type, &self.types), (Kind::Attribute, &self.attributes)] {
            for spec in specs {
                check_fields(
                    "parameter",
                    &spec.parameters,
                    &spec.member.constraints,
                    &mut HashSet::default(),
                )
                .map_err(|error| self.blame(kind, &spec.member, error))?;
            }
        }
        for spec in &self.operations {
            check_operation(spec)
                .and_then(|()| self.check_format(spec))
                .map_err(|error| self.blame(Kind::Operation, &spec.member, error))?;
        }
        Ok(())
    }

    /// Compiles the format now, since loading is too late to refuse it.
    fn check_format(&self, spec: &Arc<OperationSpec>) -> Outcome {
        if spec.format.is_none() {
            return Ok(());
        }
        require!(
            spec.member.models.0.iter().all(|model| model.get::<dyn ParseOperation>().is_none()),
            "it has both a format and a `ParseOperation`; keep one"
        );
        Ok(spec.definition(&self.namespace).check()?)
    }
}

/// Whether text can name a dialect so.
pub(in crate::dialects::irdl) fn is_namespace(namespace: &str) -> bool {
    namespace.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && namespace.bytes().all(is_name_byte)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

fn check_member(kind: Kind, member: &Member, is_new: bool) -> Outcome {
    let name = &member.name;
    require!(!name.is_empty(), "name of {kind} is empty");
    require!(
        name.bytes().all(|byte| is_name_byte(byte) || byte == b'.'),
        "name of {kind} must contain only letters, digits, '_', '$' and '.'"
    );
    require!(is_new, "redefinition of the {kind} named '{name}'; rename or remove one");
    for model in &member.models.0 {
        require!(
            model.get::<dyn OpHooks>().is_none()
                && model.get::<OpDefinition>().is_none()
                && model.get::<dyn Parametric>().is_none(),
            "its constraints are its `{}`; attach a `{}` or use a predicate for further checks",
            model.interface_name(),
            <dyn crate::irdl::VerifyOperation>::NAME
        );
    }
    check_models(&member.models)?;
    let mut shapes = Shapes::default();
    member.constraints.placed().try_for_each(|(constraint, place)| {
        shapes.add(constraint).map_err(|error| error.at(place.0.clone()))
    })
}

/// Loading would fail on these, and by then the namespace would be taken.
fn check_models(Models(models): &Models) -> Outcome {
    for (index, model) in models.iter().enumerate() {
        require!(
            !models[..index].iter().any(|earlier| earlier.conflicts_with(model)),
            "two different models of `{}` are attached; keep one",
            model.interface_name()
        );
    }
    Ok(())
}

fn check_operation(spec: &OperationSpec) -> Outcome {
    let (constraints, mut names) = (&spec.member.constraints, HashSet::default());
    check_fields("operand", &spec.operands, constraints, &mut names)?;
    check_fields("result", &spec.results, constraints, &mut names)?;
    for (name, region) in &spec.regions {
        check_name("region", name, &mut names)?;
        require!(region.blocks != Some(0), "the number of blocks is expected to be >= 1 but got 0");
        region
            .arguments
            .iter()
            .flatten()
            .try_for_each(|&variable| check_variable(name, variable, constraints))?;
    }
    for Field { name, arity, .. } in &spec.attributes {
        require!(
            *arity != Arity::Variadic,
            "the property {name:?} cannot be variadic; make it one array attribute"
        );
    }
    check_fields("attribute", &spec.attributes, constraints, &mut HashSet::default())
}

fn check_fields<'s>(
    what: &str,
    fields: &'s [Field],
    all: &Constraints,
    names: &mut HashSet<&'s str>,
) -> Outcome {
    fields.iter().try_for_each(|field| {
        check_name(what, &field.name, names)?;
        check_variable(&field.name, field.variable, all)
    })
}

fn check_name<'s>(what: &str, name: &'s str, names: &mut HashSet<&'s str>) -> Outcome {
    require!(!name.is_empty(), "the name of one {what} is empty");
    require!(names.insert(name), "the {what} name {name:?} is used twice; rename one");
    Ok(())
}

fn check_variable(user: &str, Variable(index): Variable, all: &Constraints) -> Outcome {
    require!(
        index < all.list.len(),
        "{user:?} uses constraint #{index}, which is not one of this definition"
    );
    Ok(())
}

/// What each constraint so far can match, for MLIR's rule that the alternatives of `any_of` do not
/// overlap. The matcher does not need it, but a definition that breaks it would not load in MLIR.
#[derive(Default)]
struct Shapes<'s> {
    /// A bit for the base of each parametric alternative, or `None` if it matches anything.
    list: Vec<Option<BigUint>>,
    bits: HashMap<&'s str, usize>,
}

impl<'s> Shapes<'s> {
    fn add(&mut self, constraint: &'s Constraint) -> Outcome {
        let index = self.list.len();
        for &Variable(child) in constraint.children() {
            require!(
                child != index,
                "constraint #{index} refers to itself; use only earlier constraints"
            );
            require!(
                child < index,
                "constraint #{index} refers to #{child}; use only earlier constraints"
            );
        }
        if let Some(base) = constraint.base() {
            require!(
                base.starts_with(['!', '#']),
                "the base type or attribute name should start with '!' or '#'"
            );
            require!(
                base.contains('.'),
                "the base {base:?} has no namespace; write it as in '!builtin.integer'"
            );
        }
        let shape = match constraint {
            Constraint::Any => None,
            Constraint::Is(_) | Constraint::Base(_) | Constraint::Predicate(_) => {
                Some(BigUint::ZERO)
            }
            Constraint::Parametric(base, _) => {
                let next = self.bits.len();
                let bit = *self.bits.entry(base).or_insert(next);
                require!(
                    bit < MAX_PARAMETRIC_BASES,
                    "one definition may have parametric constraints on at most \
                     {MAX_PARAMETRIC_BASES} bases"
                );
                Some(BigUint::from(1u8) << bit)
            }
            Constraint::AllOf(parts) | Constraint::AnyOf(parts) if parts.is_empty() => {
                return Err(Diagnostic::error("any_of and all_of need at least one constraint"));
            }
            Constraint::AllOf(parts) => self.list[parts[0].0].clone(),
            Constraint::AnyOf(alternatives) => Some(self.union(alternatives)?),
        };
        self.list.push(shape);
        Ok(())
    }

    fn union(&self, alternatives: &[Variable]) -> Result<BigUint, Diagnostic> {
        let wrong = |why: std::fmt::Arguments| {
            Diagnostic::error(format_args!("any_of constraints are not in the correct form: {why}"))
        };
        let mut union = BigUint::ZERO;
        for (number, alternative) in alternatives.iter().enumerate() {
            let Some(bases) = &self.list[alternative.0] else {
                return Err(wrong(format_args!(
                    "alternative #{number} starts from `any`; use that alone"
                )));
            };
            if bases & &union != BigUint::ZERO {
                return Err(wrong(format_args!(
                    "alternative #{number} has the parametric base of an earlier one; \
                     use one parametric constraint, with any_of in its parameters"
                )));
            }
            union |= bases;
        }
        Ok(union)
    }
}
