//! Matching types and attributes against constraints.
//!
//! A use is valid if some choice of alternatives gives each variable one value. The search tries
//! them in order. On a failure it goes back to the last choice, even that of an earlier operand,
//! and undoes the bindings made since. It keeps its own stack, and gives up after a number of steps
//! that depends on the use alone, so no schedule and no earlier use changes a verdict.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::literal;
use super::literal_set::is_among;
use super::plan::{Node, Plan};
use super::subject::Subject;
use crate::dialects::irdl::spec::{Constraint, Variable};
use crate::{Attribute, Error, Result};

const STEPS_PER_USE: usize = 2048;
const STEPS_PER_VALUE: usize = 32;

type Goal<'c> = (Variable, Subject<'c>);

/// The search for one operation, type or attribute.
pub(super) struct Matcher<'s, 'c> {
    plan: &'s Plan,
    steps_left: usize,
    bound: SmallVec<[Option<Subject<'c>>; 8]>,
    /// The slots that were bound while there was a choice to go back to.
    trail: Vec<usize>,
    /// The goals that were given to `check`, since the oldest choice.
    roots: SmallVec<[Goal<'c>; 2]>,
    /// Where to go on once a goal holds. A frame here never changes, since a choice may return to
    /// it.
    parents: SmallVec<[Frame<'s, 'c>; 2]>,
    choices: SmallVec<[Choice<'s, 'c>; 2]>,
    verdicts: Option<HashMap<Goal<'c>, bool>>,
}

/// A goal whose children are being tried.
#[derive(Clone, Copy)]
struct Frame<'s, 'c> {
    goal: Goal<'c>,
    /// Those that have yet to hold. Of an `any_of`, only the chosen one.
    children: &'s [Variable],
    /// A subject for each child, or none if they all get the goal's.
    parameters: &'c [Attribute<'c>],
    parent: Option<usize>,
    /// How many choices there were before it.
    choices: usize,
    is_in_any_of: bool,
}

/// A place to go back to. Without alternatives, it only notes that its goal has failed.
struct Choice<'s, 'c> {
    /// Its children are the alternatives that are left.
    frame: Frame<'s, 'c>,
    trail: usize,
    progress: Progress,
}

/// The index in `roots`, and how many goals outside any `any_of` that root has come to.
type Progress = (usize, usize);

enum Step<'c> {
    Holds,
    Fails,
    /// It is up to the children, which get these parameters.
    Descend(&'c [Attribute<'c>]),
}

impl<'s, 'c> Matcher<'s, 'c> {
    #[inline]
    pub(super) fn new(plan: &'s Plan) -> Self {
        Self {
            plan,
            steps_left: STEPS_PER_USE,
            bound: smallvec![None; plan.slots],
            trail: Vec::new(),
            roots: SmallVec::new(),
            parents: SmallVec::new(),
            choices: SmallVec::new(),
            verdicts: None,
        }
    }

    /// Fails unless `subject` and all that were checked before it can hold together.
    #[inline]
    pub(super) fn check(
        &mut self,
        variable: Variable,
        subject: impl Into<Subject<'c>>,
    ) -> Result<()> {
        let goal = (self.plan.merged[variable.0], subject.into());
        self.steps_left += STEPS_PER_VALUE;
        match self.step(goal)? {
            Step::Holds if self.choices.is_empty() => Ok(()),
            step => self.search(goal, step),
        }
    }

    /// Decides a goal, unless that takes its children, and binds it unless it fails.
    #[inline]
    fn step(&mut self, (Variable(index), subject): Goal<'c>) -> Result<Step<'c>> {
        let node = &self.plan.nodes[index];
        self.steps_left = self.steps_left.checked_sub(node.cost).ok_or_else(too_much_work)?;
        let verdict = |holds| if holds { Step::Holds } else { Step::Fails };
        if let Some(bound) = self.binding(node) {
            return Ok(verdict(bound == subject));
        }
        let step = match &node.constraint {
            Constraint::Any => Step::Holds,
            Constraint::Is(text) => verdict(subject == literal(subject.context(), text)?.into()),
            Constraint::Base(base) => verdict(subject.has_base(base)),
            Constraint::Predicate(predicate) => verdict(predicate.accepts(subject.to_attribute()?)),
            Constraint::AnyOf(children) => match &node.literals {
                Some(texts) if is_among(texts, subject.to_attribute()?)? => Step::Holds,
                _ if children.is_empty() => Step::Fails,
                _ => Step::Descend(&[]),
            },
            Constraint::AllOf(_) => Step::Descend(&[]),
            Constraint::Parametric(base, children) => match subject.parameters_of(base) {
                Some(parameters) if parameters.len() == children.len() => Step::Descend(parameters),
                _ => Step::Fails,
            },
        };
        if let (Some(slot), Step::Holds | Step::Descend(_)) = (node.slot, &step) {
            self.bound[slot] = Some(subject);
            if !self.choices.is_empty() {
                self.trail.push(slot);
            }
        }
        Ok(step)
    }

    #[inline]
    fn binding(&self, node: &Node) -> Option<Subject<'c>> {
        self.bound[node.slot?]
    }

    /// Goes on from the first `step` of the newest root.
    fn search(&mut self, mut goal: Goal<'c>, mut step: Step<'c>) -> Result<()> {
        if self.choices.is_empty() {
            self.roots.clear();
            self.parents.clear();
        }
        self.roots.push(goal);
        let (mut frame, mut progress) = (None::<Frame>, (self.roots.len() - 1, 0));
        // The furthest goal outside any `any_of`, which an error names, and the binding that it
        // missed.
        let mut culprit = None::<(Progress, Goal, Option<Subject>)>;
        loop {
            if !frame.is_some_and(|frame| frame.is_in_any_of) {
                progress.1 += 1;
                if culprit.is_none_or(|(furthest, ..)| progress > furthest) {
                    let missed =
                        self.binding(&self.plan.nodes[goal.0.0]).filter(|&bound| bound != goal.1);
                    culprit = Some((progress, goal, missed));
                }
            }
            let holds = match step {
                Step::Holds => true,
                Step::Fails => false,
                Step::Descend(parameters) => self.enter(goal, parameters, &mut frame, progress),
            };
            if !holds && !self.go_back(&mut frame, &mut progress) {
                let (_, goal, missed) = culprit.expect("a root is outside any `any_of`");
                return Err(self.mismatch(goal, missed));
            }
            goal = match self.next_goal(&mut frame) {
                Some(goal) => goal,
                None if progress.0 + 1 == self.roots.len() => return Ok(()),
                None => {
                    progress = (progress.0 + 1, 0);
                    self.roots[progress.0]
                }
            };
            step = self.step(goal)?;
        }
    }

    /// Makes `goal` the current frame, unless its verdict is known. Returns whether it may hold.
    #[inline]
    fn enter(
        &mut self,
        goal: Goal<'c>,
        parameters: &'c [Attribute<'c>],
        current: &mut Option<Frame<'s, 'c>>,
        progress: Progress,
    ) -> bool {
        let node = &self.plan.nodes[goal.0.0];
        let is_nested = current.is_some_and(|frame| frame.is_in_any_of);
        // Outside an `any_of`, a known failure is walked again to find what to blame.
        if node.is_remembered
            && let Some(&holds) = self.verdicts.as_ref().and_then(|verdicts| verdicts.get(&goal))
            && (holds || is_nested)
        {
            return holds;
        }
        let parent = current.map(|parent| {
            self.parents.push(parent);
            self.parents.len() - 1
        });
        let (all, is_any_of) =
            (node.constraint.children(), matches!(node.constraint, Constraint::AnyOf(_)));
        let (children, others) = all.split_at(if is_any_of { 1 } else { all.len() });
        let (choices, is_in_any_of) = (self.choices.len(), is_nested || is_any_of);
        let frame = Frame { goal, children, parameters, parent, choices, is_in_any_of };
        if node.is_remembered || !others.is_empty() {
            self.choices.push(Choice {
                frame: Frame { children: others, ..frame },
                trail: self.trail.len(),
                progress,
            });
        }
        *current = Some(frame);
        true
    }

    /// Leaves the frames that hold. There is no goal once the root does.
    #[inline]
    fn next_goal(&mut self, current: &mut Option<Frame<'s, 'c>>) -> Option<Goal<'c>> {
        loop {
            let frame = current.as_mut()?;
            if let Some(&child) = frame.children.split_off_first() {
                return Some((
                    child,
                    frame.parameters.split_off_first().map_or(frame.goal.1, |&own| own.into()),
                ));
            }
            // Leaving is work too: after each later choice, the same frames are left again.
            self.steps_left = self.steps_left.saturating_sub(1);
            if self.plan.nodes[frame.goal.0.0].is_pure {
                self.choices.truncate(frame.choices);
                self.remember(frame.goal, true);
            }
            *current = frame.parent.map(|parent| self.parents[parent]);
        }
    }

    /// Takes the next alternative of the last choice that has one. Returns whether any had.
    #[inline]
    fn go_back(&mut self, current: &mut Option<Frame<'s, 'c>>, progress: &mut Progress) -> bool {
        while let Some(choice) = self.choices.last_mut() {
            if let Some(children) = choice.frame.children.split_off(..1) {
                self.trail.drain(choice.trail..).for_each(|slot| self.bound[slot] = None);
                (*current, *progress) = (Some(Frame { children, ..choice.frame }), choice.progress);
                return true;
            }
            let goal = choice.frame.goal;
            self.choices.pop();
            self.remember(goal, false);
        }
        false
    }

    #[inline]
    fn remember(&mut self, goal: Goal<'c>, holds: bool) {
        if self.plan.nodes[goal.0.0].is_remembered {
            self.verdicts.get_or_insert_default().insert(goal, holds);
        }
    }

    /// Says why a goal failed, which it did by itself or as an `any_of`.
    #[cold]
    fn mismatch(&self, (Variable(index), subject): Goal<'c>, missed: Option<Subject<'c>>) -> Error {
        if let Some(bound) = missed {
            return Error::new(format_args!("expected '{bound}' but got '{subject}'"));
        }
        let constraint = &self.plan.nodes[index].constraint;
        let Some(base) = constraint.base() else {
            return match constraint {
                Constraint::Is(text) => {
                    Error::new(format_args!("expected '{text}' but got '{subject}'"))
                }
                _ => Error::new(format_args!("'{subject}' does not satisfy the constraint")),
            };
        };
        let (wants_type, name) = (base.starts_with('!'), &base[1..]);
        let (what, wanted) =
            (if wants_type { "type" } else { "attribute" }, constraint.children().len());
        Error::new(match (constraint, subject, subject.parameters_of(base)) {
            (_, Subject::Attribute(_), _) if wants_type => {
                format!("expected type, got attribute '{subject}'")
            }
            (Constraint::Base(_), ..) => {
                format!("expected base {what} '{name}' but got '{}'", subject.base_name(wants_type))
            }
            (.., Some(given)) => {
                format!("{what} '{name}' expects {} parameters but got {wanted}", given.len())
            }
            (.., None) => format!("expected base {what} '{name}' but got '{subject}'"),
        })
    }
}

#[cold]
fn too_much_work() -> Error {
    Error::new(format_args!(
        "checking this against its IRDL definition takes more than {STEPS_PER_USE} steps and \
         {STEPS_PER_VALUE} for each value; give the definition fewer nested constraints, or \
         alternatives that do not overlap"
    ))
}
