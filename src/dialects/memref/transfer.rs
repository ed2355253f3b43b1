//! Copying many elements at once.

use std::ops::Range;

use smallvec::SmallVec;

use super::access::{Subscript, print_subscript};
use super::constraints::*;
use super::layout::Ranked;
use super::patterns::{self, fold_casts, uncast_knowing_more};
use crate::define::*;
use crate::dialects::shared::index_list::resolve_indices;
use crate::dialects::shared::require;
use crate::parser::{Delimiter, OpParser, ParsedOperation};
use crate::{Attribute, Diagnostic, Effects, FoldResults, Folded, Op, OpPrinter, OpView, Result};

operations! {
    /// Copies all elements between buffers of one shape, whatever their layouts.
    pub struct CopyOp("memref.copy") {
        operand source: ANY_MEMREF;
        operand target: ANY_MEMREF;
    } with {
        effects: Effects::READ | Effects::WRITE,
        format: "$source `,` $target attr-dict `:` type($source) `to` type($target)",
        verify: verify_copy,
        fold: fold_copy,
        patterns: patterns::copy,
    }

    /// Starts a transfer and goes on. The operands are the source and its indices, the destination
    /// and its indices, the number of elements, the tag and its indices, and optionally a stride
    /// and the number of elements in each.
    pub struct DmaStartOp("memref.dma_start") {
        operand[variadic] values as "operands": ANY;
    } with {
        parse: parse_dma_start,
        print: print_dma_start,
        verify: |op| DmaOperands::of(op).map(drop),
        fold: fold_casts::<0>,
    }

    /// Waits for the transfer that was started with the same tag.
    pub struct DmaWaitOp("memref.dma_wait") {
        operand tag as "tagMemRef": RANKED;
        operand[variadic] tag_indices as "tagIndices": INDEX;
        operand num_elements as "numElements": INDEX;
    } with {
        format: "$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)",
        verify: |op| {
            let fault = "expected tagIndices to have the same number of elements as the tagMemRef rank";
            check_indices(op, Ranked::declared(DmaWaitOp::wrap(op).tag()), op.num_operands() - 2, fault)
        },
        fold: fold_casts::<0>,
    }
}

fn verify_copy(op: Op<'_, '_>) -> Checked {
    let view = CopyOp::wrap(op);
    let (source, target) = (view.source().ty(), view.target().ty());
    require!(
        op,
        source.element_or_self() == target.element_or_self(),
        "requires the same element type for all operands"
    );
    require!(op, may_have_same_shape(source, target), "requires the same shape for all operands");
    Ok(())
}

/// Skips a cast that only forgot things, unless they show that the shapes differ.
fn fold_copy<'c>(op: Op<'_, 'c>, _: &[Option<Attribute<'c>>]) -> Result<FoldResults<'c>> {
    let update = |index: usize| {
        let (source, other) = (uncast_knowing_more(op.operand(index)?)?, op.operand(1 - index)?);
        may_have_same_shape(source.ty(), other.ty()).then(|| Folded::SetOperand(index, source.id()))
    };
    Ok(update(0).or_else(|| update(1)).into_iter().collect())
}

/// Where each memref of a [`DmaStartOp`] stands among the operands, together with its indices.
struct DmaOperands {
    source: Range<usize>,
    destination: Range<usize>,
    tag: Range<usize>,
}

impl DmaOperands {
    fn of(op: Op<'_, '_>) -> Result<Self, Diagnostic> {
        let check_index_operands = |what: &str, range: Range<usize>| {
            require!(
                op,
                range.end <= op.num_operands(),
                "expected at least {} operands",
                range.end
            );
            require!(
                op,
                op.operand_range(range).all(|value| value.ty().is_index()),
                "expected {what} to be of index type"
            );
            Ok(())
        };
        let subscript = |start: usize, what: &str, indices: &str| {
            let ty = op.operand(start).and_then(|value| Ranked::of(value.ty()));
            let ty =
                ty.ok_or_else(|| op.error(format_args!("expected {what} to be of memref type")))?;
            let end = start + 1 + ty.rank();
            check_index_operands(indices, start + 1..end).map(|()| start..end)
        };
        let source = subscript(0, "source", "source indices")?;
        let destination = subscript(source.end, "destination", "destination indices")?;
        check_index_operands("num elements", destination.end..destination.end + 1)?;
        let tag = subscript(destination.end + 1, "tag", "tag indices")?;
        require!(
            op,
            [tag.end, tag.end + 2].contains(&op.num_operands()),
            "incorrect number of operands"
        );
        check_index_operands("stride and num elements per stride", tag.end..op.num_operands())?;
        Ok(DmaOperands { source, destination, tag })
    }
}

/// `subscript ',' subscript ',' %count ',' subscript (',' %stride ',' %count)? ':' type ',' type
/// ',' type`
fn parse_dma_start<'c>(parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Checked {
    let source = Subscript::parse(parser)?;
    parser.expect(",")?;
    let destination = Subscript::parse(parser)?;
    parser.expect(",")?;
    let count = parser.operand()?;
    parser.expect(",")?;
    let tag = Subscript::parse(parser)?;
    let mut stride = SmallVec::<[_; 2]>::new();
    if parser.eat(",") {
        parser.operand_list(Delimiter::None, &mut stride)?;
        if stride.len() != 2 {
            return Err(parser.error("expected two stride related operands"));
        }
    }
    parser.optional_attribute_dictionary(&mut op.attributes)?;
    for (separator, subscript, following) in
        [(":", source, &[][..]), (",", destination, &[count]), (",", tag, &stride)]
    {
        parser.expect(separator)?;
        let ty = parser.ty()?;
        subscript.resolve(parser, op, ty)?;
        resolve_indices(parser, op, following)?;
    }
    Ok(())
}

fn print_dma_start<'a, 'c>(op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
    let Ok(DmaOperands { source, destination, tag }) = DmaOperands::of(op) else { return };
    let parts = [
        (" ", source, 0..0),
        (", ", destination.clone(), destination.end..tag.start),
        (", ", tag.clone(), tag.end..op.num_operands()),
    ];
    for (separator, subscript, following) in parts.clone() {
        printer.text(separator);
        print_subscript(printer, op.operand_range(subscript));
        for value in op.operand_range(following) {
            printer.text(", ");
            printer.operand(value);
        }
    }
    printer.attribute_dictionary(op.attributes(), &[]);
    printer.text(" : ");
    printer.types(
        parts
            .iter()
            .filter_map(|(_, subscript, _)| op.operand(subscript.start))
            .map(|memref| memref.ty()),
    );
}
