//! The patterns that `canonicalize` applies to `cf`.
//!
//! None erases a block that it cuts off. The driver does that at the end of its sweep, so patterns
//! also meet such blocks, in which a value may be used before it is defined.

mod conditional;
mod edge;
mod forwarding;
mod merge;
mod switch;

use super::{AssertOp, BranchOp, CondBranchOp, SwitchOp};
use crate::rewrite::Pattern;

pub(super) fn assert() -> Vec<Pattern> {
    vec![Pattern::on::<AssertOp>("assert-true", |assert, then| {
        assert.arg().as_constant()?.as_bool()?.then(|| then.erase())?
    })]
}

pub(super) fn br() -> Vec<Pattern> {
    vec![
        Pattern::on::<BranchOp>("merge-blocks", merge::with_only_predecessor),
        Pattern::on::<BranchOp>("skip-forwarding-block", forwarding::skip_from_br),
    ]
}

pub(super) fn cond_br() -> Vec<Pattern> {
    vec![
        Pattern::on::<CondBranchOp>("constant-condition", conditional::constant),
        Pattern::on::<CondBranchOp>("skip-forwarding-arms", forwarding::skip_from_cond_br),
        Pattern::on::<CondBranchOp>("equal-destinations", conditional::equal_destinations),
        Pattern::on::<CondBranchOp>("repeated-condition", conditional::repeated),
        Pattern::on::<CondBranchOp>("propagate-condition", conditional::propagate),
    ]
}

pub(super) fn switch() -> Vec<Pattern> {
    vec![
        Pattern::on::<SwitchOp>("only-default", switch::only_default),
        Pattern::on::<SwitchOp>("cases-like-default", switch::cases_like_default),
        Pattern::on::<SwitchOp>("constant-flag", switch::constant),
        Pattern::on::<SwitchOp>("skip-forwarding-cases", forwarding::skip_from_switch),
        Pattern::on::<SwitchOp>("repeated-flag", switch::repeated),
    ]
}
