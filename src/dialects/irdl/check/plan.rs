//! The constraints of a definition, simplified once so that each use is cheap to check.
//!
//! Every constraint is a variable, but its binding matters only if it can meet two different
//! values. The others are plain tests, which may be merged, flattened and remembered.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::dialects::irdl::spec::{Constraint, Variable};

/// An `any_of` with more `is` alternatives than this looks them up in a set.
const MAX_SCANNED_LITERALS: usize = 32;

pub(super) struct Plan {
    /// By variable. One that was merged into another is left as `Any`, and nothing refers to it.
    pub(super) nodes: Vec<Node>,
    /// The variable that stands for each of the definition's.
    pub(super) merged: Vec<Variable>,
    /// How many nodes have a slot.
    pub(super) slots: usize,
}

pub(super) struct Node {
    pub(super) constraint: Constraint,
    /// More alternatives, for a wide `any_of`.
    pub(super) literals: Option<Arc<[String]>>,
    /// Where its binding is kept, if that matters.
    pub(super) slot: Option<usize>,
    /// Nothing below it has a slot, so one way to satisfy it is as good as any other.
    pub(super) is_pure: bool,
    /// It is pure and several paths lead to it, so its verdicts are worth remembering.
    pub(super) is_remembered: bool,
    /// The steps that one visit counts as. Long texts take longer to compare.
    pub(super) cost: usize,
}

impl Plan {
    /// `roots` are the variables that values are checked against, twice if by several values.
    pub(super) fn new(constraints: &[Constraint], roots: &[Variable]) -> Self {
        let binds = binding_matters(constraints, roots);
        let (mut list, merged) = merge(constraints, &binds, &can_be_blamed(constraints, roots));
        let roots: Vec<_> = roots.iter().map(|root| merged[root.0]).collect();
        flatten(&mut list, &binds, &roots);

        let mut users = vec![0usize; list.len()];
        list.iter().flat_map(Constraint::children).for_each(|child| users[child.0] += 1);
        let mut plan = Plan { nodes: Vec::with_capacity(list.len()), merged, slots: 0 };
        for (index, mut constraint) in list.into_iter().enumerate() {
            let literals = plan.take_literals(&mut constraint);
            let mut below = constraint.children().iter().map(|child| &plan.nodes[child.0]);
            let is_pure = below.all(|child| child.is_pure && child.slot.is_none());
            let text = if let Constraint::Is(text) = &constraint {
                text
            } else {
                constraint.base().unwrap_or("")
            };
            let (is_remembered, cost) = (is_pure && users[index] > 1, 1 + text.len() / 128);
            // A binding also saves walking again what cannot be remembered.
            let slot = (binds[index] || !is_pure && users[index] > 1).then_some(plan.slots);
            plan.slots += usize::from(slot.is_some());
            plan.nodes.push(Node { constraint, literals, slot, is_pure, is_remembered, cost });
        }
        plan
    }

    fn take_literals(&self, constraint: &mut Constraint) -> Option<Arc<[String]>> {
        let Constraint::AnyOf(alternatives) = constraint else { return None };
        let text = |child: &Variable| match &self.nodes[child.0].constraint {
            Constraint::Is(text) => Some(text),
            _ => None,
        };
        alternatives.iter().filter_map(text).nth(MAX_SCANNED_LITERALS)?;
        let literals = alternatives.iter().filter_map(text).cloned().collect();
        alternatives.retain(|child| text(child).is_none());
        Some(literals)
    }
}

/// What all the users of a variable have in common.
#[derive(Clone, Copy, PartialEq)]
enum Common<T> {
    Unused,
    One(T),
    Several,
}

impl<T: PartialEq + Copy> Common<T> {
    fn add(&mut self, value: T) {
        *self = if *self == Self::Unused || *self == Self::One(value) {
            Self::One(value)
        } else {
            Self::Several
        };
    }
}

/// Whether each variable can meet two different values in one use, and could accept either.
fn binding_matters(constraints: &[Constraint], roots: &[Variable]) -> Vec<bool> {
    /// Where a value comes from. One source gives one value.
    #[derive(Clone, Copy, PartialEq)]
    enum Source {
        Root(usize),
        Binding(usize),
        Parameter(usize, usize),
    }
    let mut sources = vec![Common::Unused; constraints.len()];
    roots.iter().enumerate().for_each(|(number, root)| sources[root.0].add(Source::Root(number)));
    for (index, constraint) in constraints.iter().enumerate().rev() {
        let own = match sources[index] {
            Common::Unused => continue,
            Common::One(source) => source,
            Common::Several => Source::Binding(index),
        };
        let is_parametric = matches!(constraint, Constraint::Parametric(..));
        for (number, child) in constraint.children().iter().enumerate() {
            sources[child.0].add(if is_parametric {
                Source::Parameter(index, number)
            } else {
                own
            });
        }
    }
    let matters = |(source, constraint)| {
        source == Common::Several && !matches!(constraint, &Constraint::Is(_))
    };
    sources.into_iter().zip(constraints).map(matters).collect()
}

/// Whether an error can name each variable. It names nothing inside an `any_of`.
fn can_be_blamed(constraints: &[Constraint], roots: &[Variable]) -> Vec<bool> {
    let mut blamed = vec![false; constraints.len()];
    roots.iter().for_each(|root| blamed[root.0] = true);
    for (index, constraint) in constraints.iter().enumerate().rev() {
        if blamed[index] && !matches!(constraint, Constraint::AnyOf(_)) {
            constraint.children().iter().for_each(|child| blamed[child.0] = true);
        }
    }
    blamed
}

/// Makes one of equal tests, and replaces an `any_of` or `all_of` of one constraint by that. Gives
/// the new constraints, and the variable that stands for each.
fn merge(
    constraints: &[Constraint],
    binds: &[bool],
    blamed: &[bool],
) -> (Vec<Constraint>, Vec<Variable>) {
    let (mut list, mut merged, mut known) =
        (Vec::new(), Vec::<Variable>::new(), HashMap::default());
    let mut is_test = Vec::with_capacity(constraints.len());
    for (index, constraint) in constraints.iter().enumerate() {
        is_test.push(!binds[index] && constraint.children().iter().all(|child| is_test[child.0]));
        let children = constraint.children().iter().map(|child| merged[child.0]);
        let mut seen = HashSet::default();
        let distinct = children.clone().filter(|&child| seen.insert(child));
        let is_needed = |child: &Variable| binds[child.0] || list[child.0] != Constraint::Any;
        let constraint = match constraint {
            Constraint::Parametric(base, _) => {
                Constraint::Parametric(base.clone(), children.collect())
            }
            Constraint::AnyOf(_) => Constraint::AnyOf(distinct.collect()),
            Constraint::AllOf(_) => Constraint::AllOf(distinct.filter(is_needed).collect()),
            leaf => leaf.clone(),
        };
        let own = Variable(index);
        let same = match (&constraint, constraint.children()) {
            _ if binds[index] => own,
            (Constraint::AllOf(_), &[only]) => only,
            (Constraint::AnyOf(_), &[only]) if !blamed[index] => only,
            // They all have one hash.
            (Constraint::Predicate(_), _) => own,
            _ if is_test[index] => *known.entry(constraint.clone()).or_insert(own),
            _ => own,
        };
        list.push(if same == own { constraint } else { Constraint::Any });
        merged.push(same);
    }
    (list, merged)
}

/// Makes one `any_of` of a nest of them that has no other way in, and likewise of `all_of`.
fn flatten(list: &mut [Constraint], binds: &[bool], roots: &[Variable]) {
    // The outermost constraint of the nest that each is in.
    let mut heads = vec![Common::Unused; list.len()];
    roots.iter().for_each(|root| heads[root.0] = Common::Several);
    for index in (0..list.len()).rev() {
        let head = match heads[index] {
            Common::Unused => {
                list[index] = Constraint::Any;
                continue;
            }
            Common::One(head) if !binds[index] && is_same_junction(&list[head], &list[index]) => {
                head
            }
            _ => index,
        };
        heads[index] = Common::One(head);
        list[index].children().iter().for_each(|child| heads[child.0].add(head));
    }
    for index in (0..list.len()).filter(|&index| heads[index] == Common::One(index)) {
        let (Constraint::AnyOf(children) | Constraint::AllOf(children)) = &list[index] else {
            continue;
        };
        let (mut flat, mut seen) = (Vec::new(), HashSet::default());
        let mut pending: Vec<_> = children.iter().rev().copied().collect();
        while let Some(child) = pending.pop() {
            match (seen.insert(child), heads[child.0] == Common::One(index)) {
                (false, _) => {}
                (true, false) => flat.push(child),
                (true, true) => {
                    pending.extend(
                        std::mem::replace(&mut list[child.0], Constraint::Any)
                            .children()
                            .iter()
                            .rev(),
                    );
                }
            }
        }
        if let Constraint::AnyOf(children) | Constraint::AllOf(children) = &mut list[index] {
            *children = flat;
        }
    }
}

fn is_same_junction(outer: &Constraint, inner: &Constraint) -> bool {
    use Constraint::{AllOf, AnyOf};
    matches!((outer, inner), (AnyOf(_), AnyOf(_)) | (AllOf(_), AllOf(_)))
}
