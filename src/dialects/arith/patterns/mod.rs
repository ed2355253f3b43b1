//! The patterns that `canonicalize` applies to `arith`. What needs no new operation is a
//! [fold](super::fold).
//!
//! Each function here lists the patterns of the operation that it is named after.

mod arithmetic;
mod casts;
mod compare;
mod constants;
mod converted;
mod matching;
mod select;

use super::*;
use crate::OpView;
use crate::rewrite::Pattern;

pub(super) fn addi() -> Vec<Pattern> {
    vec![
        Pattern::on_name(AddIOp::NAME, "combine-offsets", constants::combine_offsets),
        Pattern::on::<AddIOp>("add-negated", arithmetic::add_negated),
    ]
}

pub(super) fn subi() -> Vec<Pattern> {
    vec![
        Pattern::on_name(SubIOp::NAME, "combine-offsets", constants::combine_offsets),
        Pattern::on::<SubIOp>("cancel-minuend", arithmetic::cancel_minuend),
    ]
}

pub(super) fn muli() -> Vec<Pattern> {
    vec![Pattern::on::<MulIOp>("combine-factors", constants::combine_factors)]
}

pub(super) fn addui_extended() -> Vec<Pattern> {
    vec![high_unused(AddUIExtendedOp::NAME, AddIOp::NAME)]
}

pub(super) fn mulsi_extended() -> Vec<Pattern> {
    vec![
        Pattern::on::<MulSIExtendedOp>("extended-times-one", arithmetic::extended_times_one),
        high_unused(MulSIExtendedOp::NAME, MulIOp::NAME),
    ]
}

pub(super) fn mului_extended() -> Vec<Pattern> {
    vec![high_unused(MulUIExtendedOp::NAME, MulIOp::NAME)]
}

fn high_unused(extended: &'static str, plain: &'static str) -> Pattern {
    Pattern::on_name(extended, "high-half-unused", move |op, then| {
        arithmetic::high_unused(op, plain, then)
    })
}

pub(super) fn andi() -> Vec<Pattern> {
    vec![extend_last(AndIOp::NAME)]
}

pub(super) fn ori() -> Vec<Pattern> {
    vec![extend_last(OrIOp::NAME)]
}

pub(super) fn xori() -> Vec<Pattern> {
    vec![Pattern::on::<XOrIOp>("invert-comparison", compare::invert), extend_last(XOrIOp::NAME)]
}

fn extend_last(bitwise: &'static str) -> Pattern {
    Pattern::on_name(bitwise, "extend-last", casts::extend_last)
}

pub(super) fn mulf() -> Vec<Pattern> {
    vec![Pattern::on_name(MulFOp::NAME, "cancel-negations", arithmetic::cancel_negations)]
}

pub(super) fn divf() -> Vec<Pattern> {
    vec![Pattern::on_name(DivFOp::NAME, "cancel-negations", arithmetic::cancel_negations)]
}

pub(super) fn cmpi() -> Vec<Pattern> {
    vec![
        Pattern::on::<CmpIOp>("constant-last", compare::constant_last),
        Pattern::on::<CmpIOp>("compare-unextended", compare::unextended),
    ]
}

pub(super) fn cmpf() -> Vec<Pattern> {
    vec![Pattern::on::<CmpFOp>("compare-as-integers", converted::compare_as_integers)]
}

pub(super) fn select() -> Vec<Pattern> {
    vec![
        Pattern::on::<SelectOp>("negated-condition", select::negated_condition),
        Pattern::on::<SelectOp>("select-zero-or-one", select::zero_or_one),
        Pattern::on::<SelectOp>("nested-select", select::nested),
    ]
}

pub(super) fn extsi() -> Vec<Pattern> {
    vec![Pattern::on::<ExtSIOp>("sign-is-zero", casts::sign_is_zero)]
}

pub(super) fn trunci() -> Vec<Pattern> {
    vec![
        Pattern::on::<TruncIOp>("truncate-once", casts::truncate_once),
        Pattern::on::<TruncIOp>("extend-less", casts::extend_less),
        Pattern::on::<TruncIOp>("truncate-sign-fill", casts::truncate_sign_fill),
    ]
}

pub(super) fn truncf() -> Vec<Pattern> {
    vec![Pattern::on::<TruncFOp>("convert-directly", converted::convert_directly)]
}

pub(super) fn index_cast() -> Vec<Pattern> {
    vec![cast_unextended(IndexCastOp::NAME, ExtSIOp::NAME)]
}

pub(super) fn index_castui() -> Vec<Pattern> {
    vec![cast_unextended(IndexCastUIOp::NAME, ExtUIOp::NAME)]
}

fn cast_unextended(cast: &'static str, extension: &'static str) -> Pattern {
    Pattern::on_name(cast, "cast-unextended", move |op, then| {
        casts::unextended(op, extension, then)
    })
}

pub(super) fn bitcast() -> Vec<Pattern> {
    vec![Pattern::on::<BitcastOp>("bitcast-once", casts::bitcast_once)]
}
