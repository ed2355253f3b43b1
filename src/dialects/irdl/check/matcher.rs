//! Matching types and attributes against constraints.
//!
//! As in MLIR, a variable binds to its first match, and a failed alternative does not undo the
//! bindings that it made. So a constraint succeeds at most once, and one that has failed on a value
//! fails on it for good. Remembering both bounds the work by constraints times values, however many
//! paths lead to a constraint. The walk keeps its own stack, so chains may be of any length.

use std::fmt;

use foldhash::HashSet;
use smallvec::{SmallVec, smallvec};

use super::literal;
use crate::dialects::irdl::spec::{Constraint, Constraints, Variable};
use crate::{Attribute, Context, Error, Result, Type};

/// What is being matched. A type is never wrapped in an attribute, which would take interning.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Subject<'c> {
    Type(Type<'c>),
    Attribute(Attribute<'c>),
}

type Goal<'c> = (Variable, Subject<'c>);

/// The bindings for one operation, type or attribute.
pub(super) struct Matcher<'s, 'c> {
    constraints: &'s [Constraint],
    bound: SmallVec<[Option<Subject<'c>>; 12]>,
    /// The goals with children that failed inside an `any_of`. Any other failure is the last.
    failed: Option<HashSet<Goal<'c>>>,
}

/// A goal whose children are being tried.
struct Frame<'s, 'c> {
    goal: Goal<'c>,
    children: &'s [Variable],
    /// A subject for each child, or none if they all get the goal's.
    parameters: &'c [Attribute<'c>],
    next: usize,
    is_any_of: bool,
}

enum Step<'s, 'c> {
    Holds,
    Fails,
    Descend(Frame<'s, 'c>),
}

impl<'s, 'c> Matcher<'s, 'c> {
    #[inline]
    pub(super) fn new(constraints: &'s Constraints) -> Self {
        Self { constraints: &constraints.list, bound: smallvec![None; constraints.list.len()], failed: None }
    }

    #[inline]
    pub(super) fn check(&mut self, variable: Variable, subject: impl Into<Subject<'c>>) -> Result<()> {
        let goal = (variable, subject.into());
        match self.step(goal)? {
            Step::Holds => Ok(()),
            Step::Fails => Err(self.mismatch(goal)),
            Step::Descend(frame) => self.descend(frame),
        }
    }

    /// Decides a goal, unless that takes its children.
    #[inline]
    fn step(&mut self, goal @ (Variable(index), subject): Goal<'c>) -> Result<Step<'s, 'c>> {
        if let Some(bound) = self.bound[index] {
            return Ok(if bound == subject { Step::Holds } else { Step::Fails });
        }
        let descend = |children, parameters, is_any_of| {
            Ok(Step::Descend(Frame { goal, children, parameters, next: 0, is_any_of }))
        };
        let holds = match &self.constraints[index] {
            Constraint::Any => true,
            Constraint::Is(text) => subject == literal(subject.context(), text)?.into(),
            Constraint::Base(base) => subject.has_base(base),
            Constraint::Predicate(predicate) => predicate.accepts(subject.to_attribute()?),
            Constraint::AnyOf(children) => return descend(children, &[], true),
            Constraint::AllOf(children) => return descend(children, &[], false),
            Constraint::Parametric(base, children) => match subject.parameters_of(base) {
                Some(parameters) if parameters.len() == children.len() => return descend(children, parameters, false),
                _ => false,
            },
        };
        if !holds {
            return Ok(Step::Fails);
        }
        self.bound[index] = Some(subject);
        Ok(Step::Holds)
    }

    fn descend(&mut self, mut frame: Frame<'s, 'c>) -> Result<()> {
        let mut parents = SmallVec::<[Frame; 4]>::new();
        let mut open_any_ofs = usize::from(frame.is_any_of);
        // The goal to report, should the whole fail, and the outcome of the frame's last child.
        let (mut culprit, mut last) = (frame.goal, None);
        loop {
            let is_settled = last == Some(frame.is_any_of);
            if !is_settled && let Some(goal) = frame.next_goal() {
                last = match self.step(goal)? {
                    Step::Holds => Some(true),
                    Step::Descend(child) if open_any_ofs == 0 || !self.has_failed(goal) => {
                        open_any_ofs += usize::from(child.is_any_of);
                        parents.push(std::mem::replace(&mut frame, child));
                        None
                    }
                    Step::Fails | Step::Descend(_) => {
                        culprit = goal;
                        Some(false)
                    }
                };
                continue;
            }

            let (holds, (variable, subject)) = (is_settled == frame.is_any_of, frame.goal);
            if frame.is_any_of {
                open_any_ofs -= 1;
                culprit = frame.goal;
            }
            if holds {
                self.bound[variable.0] = Some(subject);
            } else if open_any_ofs > 0 {
                self.failed.get_or_insert_default().insert(frame.goal);
            }
            match parents.pop() {
                Some(parent) => (frame, last) = (parent, Some(holds)),
                None if holds => return Ok(()),
                None => return Err(self.mismatch(culprit)),
            }
        }
    }

    fn has_failed(&self, goal: Goal<'c>) -> bool {
        self.failed.as_ref().is_some_and(|failed| failed.contains(&goal))
    }

    /// Says why a goal failed, which it did by itself or as an `any_of`.
    #[cold]
    fn mismatch(&self, (Variable(index), subject): Goal<'c>) -> Error {
        if let Some(bound) = self.bound[index] {
            return Error::new(format_args!("expected '{bound}' but got '{subject}'"));
        }
        let constraint = &self.constraints[index];
        let Some(base) = constraint.base() else {
            return match constraint {
                Constraint::Is(text) => Error::new(format_args!("expected '{text}' but got '{subject}'")),
                _ => Error::new(format_args!("'{subject}' does not satisfy the constraint")),
            };
        };
        let (wants_type, name) = (base.starts_with('!'), &base[1..]);
        let (what, wanted) = (if wants_type { "type" } else { "attribute" }, constraint.children().len());
        Error::new(match (constraint, subject, subject.parameters_of(base)) {
            (_, Subject::Attribute(_), _) if wants_type => format!("expected type, got attribute '{subject}'"),
            (Constraint::Base(_), ..) => {
                format!("expected base {what} '{name}' but got '{}'", subject.base_name(wants_type))
            }
            (.., Some(given)) => format!("{what} '{name}' expects {} parameters but got {wanted}", given.len()),
            (.., None) => format!("expected base {what} '{name}' but got '{subject}'"),
        })
    }
}

impl<'c> Frame<'_, 'c> {
    #[inline]
    fn next_goal(&mut self) -> Option<Goal<'c>> {
        let variable = *self.children.get(self.next)?;
        let subject = self.parameters.get(self.next).map_or(self.goal.1, |&parameter| parameter.into());
        self.next += 1;
        Some((variable, subject))
    }
}

impl<'c> Subject<'c> {
    fn context(self) -> &'c Context {
        match self {
            Self::Type(ty) => ty.context(),
            Self::Attribute(attribute) => attribute.context(),
        }
    }

    fn to_attribute(self) -> Result<Attribute<'c>> {
        match self {
            Self::Type(ty) => Attribute::from_type(ty),
            Self::Attribute(attribute) => Ok(attribute),
        }
    }

    /// The name that it is declared under. Seen as an attribute, a type is a `builtin.type`.
    fn base_name(self, as_type: bool) -> &'c str {
        match self {
            Self::Type(ty) if as_type => ty.name().as_str(),
            Self::Type(_) => "builtin.type",
            Self::Attribute(attribute) => attribute.name().as_str(),
        }
    }

    fn has_base(self, base: &str) -> bool {
        let wants_type = base.starts_with('!');
        (!wants_type || matches!(self, Self::Type(_))) && self.base_name(wants_type) == &base[1..]
    }

    /// Its parameters, if it is an instance of `base`.
    fn parameters_of(self, base: &str) -> Option<&'c [Attribute<'c>]> {
        match self {
            Self::Type(ty) => ty.parameters_of(base.strip_prefix('!')?),
            Self::Attribute(attribute) => attribute.parameters_of(base.strip_prefix('#')?),
        }
    }
}

impl<'c> From<Type<'c>> for Subject<'c> {
    fn from(ty: Type<'c>) -> Self {
        Self::Type(ty)
    }
}

impl<'c> From<Attribute<'c>> for Subject<'c> {
    fn from(attribute: Attribute<'c>) -> Self {
        attribute.as_type().map_or(Self::Attribute(attribute), Self::Type)
    }
}

impl fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(ty) => ty.fmt(f),
            Self::Attribute(attribute) => attribute.fmt(f),
        }
    }
}
