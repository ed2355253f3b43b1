//! Finding the types of some parts from those of others.

use smallvec::SmallVec;

use super::hook::lacks_hook;
use super::imported::TypeSource;
use super::rules::{ByPart, Rule, TypeRule, find_part, of_part, type_of};
use super::run_time::{Derivation, Subject};
use super::types::BuildType;
use super::{Arity, OpDefinition, Part, Role};
use crate::{Attribute, Context, Error, NamedAttribute, Op, Result, Type};

/// The steps that find some parts' types from others', in an order that works.
#[derive(Debug)]
pub(super) struct Inferences {
    steps: Vec<(usize, Source)>,
    /// The parts that get one type, which stands for all their members.
    pub(super) uniform: u64,
    /// The parts that it starts from.
    given: u64,
}

#[derive(Debug)]
enum Source {
    Constraint(BuildType),
    Rule(Rule, usize),
    Solver(Box<dyn Derivation>),
    Imported(TypeSource),
    Hook,
}

/// What has been read of an operation, for a [hook](super::SyntaxHook::infer) to infer types from.
pub struct Known<'k, 'c> {
    definition: &'k OpDefinition,
    context: &'c Context,
    attributes: [&'k [NamedAttribute<'c>]; 2],
    types: &'k [(u8, Type<'c>)],
}

impl<'c> Known<'_, 'c> {
    /// The context of the operation.
    pub fn context(&self) -> &'c Context {
        self.context
    }

    /// The types that are known so far of the operand or result called `part`.
    pub fn types(&self, part: &str) -> impl Iterator<Item = Type<'c>> + Clone {
        of_part(self.types, find_part(self.definition.parts(), part).unwrap_or(usize::MAX))
    }

    /// The first of those types.
    pub fn ty(&self, part: &str) -> Result<Type<'c>> {
        let unknown = || Error::new(format_args!("the type of '{part}' is not known"));
        self.types(part).next().ok_or_else(unknown)
    }

    /// The attribute called `part`, or else its default.
    pub fn attribute(&self, part: &str) -> Result<Attribute<'c>> {
        let index = find_part(self.definition.parts(), part).map_err(Error::new)?;
        attribute_of(&self.definition.parts[index], self.attributes).or_else(|missing| {
            let default = self.definition.imported.as_ref().and_then(|it| it.default(index));
            crate::ir::literal(self.context, default.ok_or(missing)?.0)
        })
    }

    fn infer(&self, to: usize, source: Option<&TypeSource>) -> Result<SmallVec<[Type<'c>; 2]>> {
        let parts = self.definition.parts();
        match source {
            Some(TypeSource::Literal(text)) => {
                Ok(crate::ir::literal(self.context, text)?.as_type().into_iter().collect())
            }
            Some(&TypeSource::Derived { from, derive, .. }) => {
                let (name, role) = (&parts[from].name, parts[from].role);
                let ty = match role {
                    Role::Attribute(..) => type_of(self.attribute(name)?),
                    _ => of_part(self.types, from).next().map_or_else(|| self.ty(name), Ok)?,
                };
                derive(ty).ok_or_else(|| Error::new(format_args!("'{name}' cannot be a '{ty}'")))
            }
            None => {
                let name = self.context.operation_name(self.definition.name());
                let infer = self.definition.hook(name).and_then(|hook| hook.infer);
                infer.ok_or_else(|| lacks_hook(name, "infer types"))?(&parts[to].name, self)
                    .map(SmallVec::from)
            }
        }
    }
}

impl Inferences {
    /// How to get from the `known` parts to the `wanted` ones, or one of those that cannot be
    /// reached. If `may_use_hook`, an imported operation's hook reaches any.
    pub(super) fn new(
        definition: &OpDefinition,
        rules: &[Rule],
        mut known: u64,
        wanted: u64,
        may_use_hook: bool,
    ) -> Result<Self, usize> {
        let parts = definition.parts();
        let given = known;
        let attributes =
            parts.iter().enumerate().filter(|(_, part)| matches!(part.role, Role::Attribute(..)));
        known = attributes.fold(known, |known, (index, _)| known | 1 << index);
        let mut inferences = Inferences { steps: Vec::new(), uniform: 0, given };
        while wanted & !known != 0 {
            let missing = (0..parts.len()).filter(|index| (wanted & !known) >> index & 1 == 1);
            let by_rule = |to| Some((to, Source::find(to, definition, rules, known)?));
            let step = missing.clone().find_map(by_rule).or_else(|| {
                let imported = definition.imported.as_ref().filter(|_| may_use_hook)?;
                // Others may follow from the one that the hook gives, so it must be the right one.
                let rank = |&to: &usize| {
                    (
                        !imported.is_derived_in_cpp(to, known),
                        !matches!(parts[to].role, Role::Result(_)),
                    )
                };
                Some((missing.min_by_key(rank)?, Source::Hook))
            });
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
                Source::Imported(source) => {
                    import(Known { definition, context, attributes, types }, to, Some(source))
                        .map(|found| types.extend(found.into_iter().map(|ty| (to, ty))))?;
                    continue;
                }
                Source::Hook => {
                    import(Known { definition, context, attributes, types }, to, None)
                        .map(|found| types.extend(found.into_iter().map(|ty| (to, ty))))?;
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

    pub(super) fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    #[cfg(all(feature = "tablegen", feature = "cli"))]
    pub(super) fn needs_hook(&self) -> bool {
        self.steps.iter().any(|(_, source)| matches!(source, Source::Hook))
    }

    /// Whether they give `op` the types that it has.
    pub(super) fn agree_with(&self, definition: &OpDefinition, op: Op<'_, '_>) -> bool {
        if self.is_empty() {
            return true;
        }
        let mut types = ByPart::new();
        for part in (0..definition.parts.len()).filter(|part| self.given >> part & 1 == 1) {
            types.extend(definition.values(op, part).types().map(|ty| (part as u8, ty)));
        }
        let attributes = [op.inherent_attributes(), op.discardable_attributes()];
        self.run(definition, op.context(), attributes, &mut types).is_ok()
            && self.steps.iter().all(|&(to, _)| {
                let (mut own, mut inferred) =
                    (definition.values(op, to).types(), of_part(&types, to));
                let is_operand = matches!(definition.parts[to].role, Role::Operand(_));
                match inferred.clone().count() {
                    1 if is_operand && self.uniform >> to & 1 == 1 => {
                        let each = inferred.next();
                        own.all(|ty| Some(ty) == each)
                    }
                    _ => own.eq(inferred),
                }
            })
    }
}

/// The types of the part `to` of an imported operation, from `source` or else from its hook.
fn import<'c>(
    known: Known<'_, 'c>,
    to: u8,
    source: Option<&TypeSource>,
) -> Result<SmallVec<[Type<'c>; 2]>> {
    let part = &known.definition.parts[usize::from(to)];
    match known.infer(to.into(), source) {
        // Such a part needs no type while it has no members. If it has some, the parser says so.
        Err(_) if source.is_some() && part.arity != Arity::Single => Ok(SmallVec::new()),
        found => found.map_err(|cause| {
            cause.during(format_args!("cannot infer the type of '{}'", part.name))
        }),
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
        let imported = definition.imported.iter().filter_map(|it| it.type_source(to, known));
        let mut sources = built
            .into_iter()
            .chain(derived)
            .chain(solved.map(Source::Solver))
            .chain(imported.map(Source::Imported));
        sources.find(|source| source.is_list() || !needs_list)
    }

    fn is_list(&self) -> bool {
        matches!(
            self,
            Source::Rule(Rule { rule: TypeRule::DerivedList { .. }, .. }, _)
                | Source::Imported(TypeSource::Derived { is_list: true, .. })
        )
    }
}
