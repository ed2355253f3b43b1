//! The values that control flow carries into and out of regions.

use std::fmt;

use crate::define::has_bare_terminator;
use crate::ir::{Block, Diagnostic, Op, OpPrinter, Region, RegionStyle, Value};

/// Where control flow goes.
#[derive(Clone, Copy)]
pub(crate) enum Destination<'a, 'c> {
    /// To an entry block, whose arguments receive the values.
    Entry(Block<'a, 'c>),
    /// Out of the operation, whose results receive the values.
    Results,
}

/// Checks that `values` fit `to` in `op`. `from` is a terminator in `op`, or on entry `op` itself.
pub(crate) fn check_edge<'a, 'c>(
    op: Op<'a, 'c>,
    from: Op<'a, 'c>,
    values: impl ExactSizeIterator<Item = Value<'a, 'c>>,
    to: Destination<'a, 'c>,
) -> Result<(), Diagnostic> {
    let error = |cause: fmt::Arguments<'_>| {
        let source = if from == op {
            "parent".to_owned()
        } else {
            format!("Operation {}", from.name().as_str())
        };
        let target = match to {
            Destination::Entry(block) => {
                format!("Region #{}", block.region().map_or(0, |region| region.index()))
            }
            Destination::Results => "parent".to_owned(),
        };
        op.error(format_args!("along control flow edge from {source} to {target}: {cause}"))
            .with_note(from.note("region branch point"))
    };
    let (given, needed) = match to {
        Destination::Entry(block) => (values.len(), block.num_arguments()),
        Destination::Results => (values.len(), op.num_results()),
    };
    if given != needed {
        return Err(error(format_args!(
            "region branch point has {given} operands, but region successor needs {needed} inputs"
        )));
    }
    for (index, value) in values.enumerate() {
        let input = match to {
            Destination::Entry(block) => block.argument(index),
            Destination::Results => op.result(index),
        };
        if let Some(input) = input.filter(|input| input.ty() != value.ty()) {
            let (given, needed) = (value.ty(), input.ty());
            return Err(error(format_args!(
                "successor operand type #{index} '{given}' should match successor input type \
                 #{index} '{needed}'"
            )));
        }
    }
    Ok(())
}

/// Checks that every terminator called `name` in the regions of `op` gives it its results.
pub(crate) fn check_exits(op: Op<'_, '_>, name: &str) -> Result<(), Diagnostic> {
    let terminators = op.regions().flat_map(|region| region.blocks()).filter_map(Block::last_op);
    let mut exits = terminators.filter(|terminator| terminator.name().as_str() == name);
    exits.try_for_each(|exit| check_edge(op, exit, exit.operands(), Destination::Results))
}

/// ` -> (i32, f32)`, if `op` has results.
pub(crate) fn print_results<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, op: Op<'a, 'c>) {
    if op.num_results() > 0 {
        printer.text(" -> (");
        printer.types(op.result_types());
        printer.text(")");
    }
}

/// Prints a region whose arguments the syntax implies, without a terminator that holds nothing.
pub(crate) fn print_body<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, region: Region<'a, 'c>) {
    printer.region(
        region,
        RegionStyle { terminator: !has_bare_terminator(region), ..RegionStyle::BODY },
    );
}
