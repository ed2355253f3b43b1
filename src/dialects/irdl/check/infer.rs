//! Inferring the type of one part from the constraints that it shares with others.
//!
//! A variable has one value in the whole operation. So a known part settles its own variable, and
//! those inside an `all_of` or a `parametric`. From those and from `is`, larger values are put
//! together. Nothing is taken from a choice, and the verifier still checks the outcome.

use std::sync::Arc;

use smallvec::SmallVec;

use super::literal;
use crate::define::Arity;
use crate::define::run_time::{Derivation, Subject};
use crate::dialects::irdl::spec::{Constraint, OperationSpec, Variable};
use crate::{Attribute, Context, Error, Result, Type};

/// Steps that each give one value. The last gives the type.
#[derive(Debug)]
pub(super) struct Recipe {
    spec: Arc<OperationSpec>,
    steps: Vec<Step>,
}

#[derive(Debug)]
struct Step {
    action: Action,
    /// The positions of the earlier steps whose values it takes.
    inputs: SmallVec<[usize; 2]>,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    /// What the operation has for this part.
    Part(usize),
    /// One parameter of the input, which meets this `parametric`.
    Parameter(Variable, usize),
    /// The value of this `is`, or the instance of this `parametric` that has the inputs.
    Make(Variable),
}

/// The constraints that have the same value as `constraint`.
fn equals(constraint: &Constraint) -> &[Variable] {
    match constraint {
        Constraint::AllOf(children) => children,
        Constraint::AnyOf(children) if children.len() == 1 => children,
        _ => &[],
    }
}

impl Recipe {
    /// See [`Solver::derivation`](crate::define::run_time::Solver::derivation).
    pub(super) fn new(spec: &Arc<OperationSpec>, part: usize, known: u64) -> Option<Self> {
        let (constraints, mut steps) = (&spec.member.constraints.list, Vec::new());
        let mut add = |action, inputs: &[usize]| {
            steps.push(Step { action, inputs: inputs.into() });
            steps.len() - 1
        };
        // By variable, the step that gives its value.
        let mut settled = vec![None; constraints.len()];
        for (index, field) in spec.fields().enumerate() {
            if known >> index & 1 == 1 && field.arity == Arity::Single {
                settled[field.variable.0].get_or_insert_with(|| add(Action::Part(index), &[]));
            }
        }
        // A constraint refers only to earlier ones, so one pass each way reaches all.
        for (index, constraint) in constraints.iter().enumerate().rev() {
            let Some(whole) = settled[index] else { continue };
            for child in equals(constraint) {
                settled[child.0].get_or_insert(whole);
            }
            if let Constraint::Parametric(_, children) = constraint {
                for (number, child) in children.iter().enumerate() {
                    let action = Action::Parameter(Variable(index), number);
                    settled[child.0].get_or_insert_with(|| add(action, &[whole]));
                }
            }
        }
        for (index, constraint) in constraints.iter().enumerate() {
            settled[index] = settled[index].or_else(|| match constraint {
                Constraint::Is(_) | Constraint::Parametric(..) => {
                    let inputs = constraint.children().iter().map(|child| settled[child.0]);
                    Some(add(Action::Make(Variable(index)), &inputs.collect::<Option<Vec<_>>>()?))
                }
                _ => equals(constraint).iter().find_map(|child| settled[child.0]),
            });
        }
        let last = settled[spec.fields().nth(part)?.variable.0]?;
        Some(Recipe { spec: Arc::clone(spec), steps: leading_to(last, steps) })
    }

    fn run<'c>(
        &self,
        action: Action,
        inputs: &[Subject<'c>],
        context: &'c Context,
        known: &dyn Fn(usize) -> Result<Subject<'c>>,
    ) -> Result<Subject<'c>> {
        let constraint = |Variable(index)| &self.spec.member.constraints.list[index];
        let base = |variable| constraint(variable).base().unwrap_or_default();
        match action {
            Action::Part(part) => known(part),
            Action::Parameter(variable, number) => {
                let (base, whole) = (base(variable), inputs[0]);
                let parameter = whole.parameters_of(base).and_then(|all| all.get(number));
                parameter.map(|&parameter| parameter.into()).ok_or_else(|| {
                    Error::new(format_args!("expected an instance of '{base}' but got '{whole}'"))
                })
            }
            Action::Make(variable) => {
                if let Constraint::Is(text) = constraint(variable) {
                    return literal(context, text).map(Subject::from);
                }
                let parameters = inputs.iter().map(|input| input.to_attribute());
                let parameters = parameters.collect::<Result<SmallVec<[_; 4]>>>()?;
                Ok(match base(variable).split_at(1) {
                    ("!", name) => Type::dialect(context.type_name(name), &parameters)?.into(),
                    (_, name) => {
                        Attribute::dialect(context.attribute_name(name), &parameters, None)?.into()
                    }
                })
            }
        }
    }
}

/// The step `last` and those that it needs. Any other could fail on a valid operation.
fn leading_to(last: usize, steps: Vec<Step>) -> Vec<Step> {
    let mut is_needed = vec![false; steps.len()];
    is_needed[last] = true;
    for (index, step) in steps.iter().enumerate().rev() {
        if is_needed[index] {
            step.inputs.iter().for_each(|&input| is_needed[input] = true);
        }
    }
    let (mut kept, mut positions) = (Vec::new(), Vec::new());
    for (mut step, is_needed) in steps.into_iter().zip(is_needed) {
        positions.push(kept.len());
        if is_needed {
            step.inputs.iter_mut().for_each(|input| *input = positions[*input]);
            kept.push(step);
        }
    }
    kept
}

impl Derivation for Recipe {
    fn derive<'c>(
        &self,
        context: &'c Context,
        known: &dyn Fn(usize) -> Result<Subject<'c>>,
    ) -> Result<Type<'c>> {
        let mut values = SmallVec::<[Subject<'c>; 4]>::new();
        for Step { action, inputs } in &self.steps {
            let inputs: SmallVec<[_; 4]> = inputs.iter().map(|&input| values[input]).collect();
            values.push(self.run(*action, &inputs, context, known)?);
        }
        match values[values.len() - 1] {
            Subject::Type(ty) => Ok(ty),
            other => Err(Error::new(format_args!("expected a type but got '{other}'"))),
        }
    }
}
