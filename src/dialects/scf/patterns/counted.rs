//! `scf.for` with a known number of trips.

use super::trips::{self, Trips};
use super::{can_leave_scope, does_nothing, is_from_outside};
use crate::dialects::scf::ForOp;
use crate::dialects::shared::edit::{ids, inline};
use crate::dialects::shared::index_list::Index;
use crate::rewrite::{Edit, Then};
use crate::{Op, OpView};

/// Removes a loop that runs at most once, or whose trips all yield the same and do nothing else.
pub(super) fn remove_trivial<'a, 'c>(op: Op<'a, 'c>, then: Then<'a, 'c>) -> Option<Edit<'c>> {
    let (view, body) = (ForOp::wrap(op), op.body()?);
    let bounds = [view.lower_bound(), view.upper_bound(), view.step()].map(Index::Dynamic);
    match trips::count(bounds, view.is_unsigned())? {
        Trips::Zero => then.replace(view.init_args()),
        Trips::One if can_leave_scope(op) => {
            inline(then, body, ids([view.lower_bound()].into_iter().chain(view.init_args())))
        }
        Trips::Several if does_nothing(body) => {
            let yielded = body.last_op()?.operands();
            yielded.clone().all(|value| is_from_outside(value, op)).then_some(())?;
            then.replace(yielded)
        }
        _ => None,
    }
}
