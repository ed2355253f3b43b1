//! Writes the custom forms that no assembly format describes.

use super::{ExecuteRegionOp, ForOp, ForallOp, IfOp, InParallelOp, ParallelOp, WhileOp};
use crate::define::Printing;
use crate::dialects::shared::index_list;
use crate::dialects::shared::region_flow::{print_body, print_results};
use crate::dialects::shared::syntax::{arguments, arrow_results, assignments};
use crate::{Attribute, Op, OpPrinter, OpView, RegionStyle, Value};

pub(super) fn for_loop<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let view = ForOp::wrap(op);
    printer.text(if view.is_unsigned() { " unsigned " } else { " " });
    printer.operands(arguments(op).take(1));
    for (text, bound) in [" = ", " to ", " step "].into_iter().zip(op.operands()) {
        printer.text(text);
        printer.operand(bound);
    }
    assignments(printer, " iter_args(", arguments(op).skip(1), view.init_args());
    print_results(printer, op);
    printer.text(" ");
    let ty = view.step().ty();
    if !ty.is_index() {
        printer.text(" : ");
        printer.ty(ty);
        printer.text(" ");
    }
    print_body(printer, view.region());
    printer.attribute_dictionary(op.attributes(), &["unsignedCmp"]);
}

pub(super) fn conditional<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let view = IfOp::wrap(op);
    printer.text(" ");
    printer.operand(view.condition());
    print_results(printer, op);
    printer.text(" ");
    print_body(printer, view.then_region());
    if !view.else_region().is_empty() {
        printer.text(" else ");
        print_body(printer, view.else_region());
    }
    printer.attribute_dictionary(op.attributes(), &[]);
}

pub(super) fn while_loop<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let view = WhileOp::wrap(op);
    assignments(printer, " (", arguments(op), view.inits());
    printer.text(" : ");
    printer.functional_type(op);
    printer.text(" ");
    printer.region(view.before(), RegionStyle::BODY);
    printer.text(" do ");
    printer.region(view.after(), RegionStyle::PLAIN);
    printer.attribute_dictionary_with_keyword(op.attributes(), &[]);
}

pub(super) fn cases<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, parts: Printing<'_, 'a, 'c>) {
    for (value, region) in
        parts.attribute(0).into_iter().flat_map(index_list::extents).zip(parts.regions(1))
    {
        printer.newline();
        printer.text("case ");
        printer.integer(value);
        printer.text(" ");
        printer.region(region, RegionStyle::PLAIN);
    }
}

pub(super) fn execute_region<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let view = ExecuteRegionOp::wrap(op);
    arrow_results(printer, op);
    printer.text(if view.no_inline() { " no_inline " } else { " " });
    printer.region(view.region(), RegionStyle::BODY);
    printer.attribute_dictionary(op.attributes(), &["no_inline"]);
}

pub(super) fn parallel<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let view = ParallelOp::wrap(op);
    printer.text(" (");
    printer.operands(arguments(op));
    for (text, values) in [
        (") = (", view.lower_bounds()),
        (") to (", view.upper_bounds()),
        (") step (", view.steps()),
    ] {
        printer.text(text);
        printer.operands(values);
    }
    if op.num_results() > 0 {
        printer.text(") init (");
        printer.operands(view.init_values());
    }
    printer.text(")");
    arrow_results(printer, op);
    printer.text(" ");
    printer.region(view.region(), RegionStyle::BODY);
    printer.attribute_dictionary(op.attributes(), &["operandSegmentSizes"]);
}

pub(super) fn forall<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let view = ForallOp::wrap(op);
    let [lower, upper, steps] = view.bounds();
    let rank = index_list::extents(lower.0).len();
    printer.text(" (");
    printer.operands(arguments(op).take(rank));
    let lists: &[_] =
        match is_all(lower.0, lower.1.clone(), 0) && is_all(steps.0, steps.1.clone(), 1) {
            true => &[(") in (", upper)],
            false => &[(") = (", lower), (") to (", upper), (") step (", steps)],
        };
    for (text, (numbers, values)) in lists {
        printer.text(text);
        index_list::print(printer, *numbers, values.clone());
    }
    printer.text(")");
    assignments(printer, " shared_outs(", arguments(op).skip(rank), view.outputs());
    print_results(printer, op);
    printer.text(" ");
    match op.num_results() {
        0 => print_body(printer, view.region()),
        _ => printer.region(view.region(), RegionStyle::BODY),
    }
    let implied = ["operandSegmentSizes", "staticLowerBound", "staticUpperBound", "staticStep"];
    printer.attribute_dictionary(op.attributes(), &implied);
}

pub(super) fn in_parallel<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    printer.text(" ");
    printer.region(InParallelOp::wrap(op).region(), RegionStyle::PLAIN);
    printer.attribute_dictionary(op.attributes(), &[]);
}

/// Whether each element of an index list is known to be `number`.
fn is_all<'a, 'c: 'a>(
    numbers: Attribute<'c>,
    values: impl Iterator<Item = Value<'a, 'c>>,
    number: i64,
) -> bool {
    index_list::merge(numbers, values).all(|index| index.constant() == Some(number))
}
