//! `affine.dma_start` and `affine.dma_wait`, which MLIR defines in C++ alone.
//!
//! Both are `place (',' place)* ',' %count (',' %stride ',' %per_stride)? ':' types`. Their maps
//! are ordinary attributes. Like all that the records leave out, their rules are not verified.

use smallvec::SmallVec;

use super::access::{Place, WrittenPlace};
use super::maps::Operands;
use crate::dialects::shared::index_list::resolve_indices;
use crate::dialects::shared::syntax::{Names, Result};
use crate::parser::{Delimiter, OpParser, ParseOperation, ParsedOperation};
use crate::{Kind, NamedAttribute, Op, OpHooks, OpPrinter, Stage};

#[derive(Clone, Copy)]
struct Dma {
    /// The attribute that holds the map of each place.
    maps: &'static [&'static str],
    may_stride: bool,
}

pub(super) fn add(stage: &mut Stage) {
    for (name, dma) in [
        ("affine.dma_start", Dma { maps: &["src_map", "dst_map", "tag_map"], may_stride: true }),
        ("affine.dma_wait", Dma { maps: &["tag_map"], may_stride: false }),
    ] {
        if stage.declared_names(Kind::Operation).all(|declared| declared != name) {
            stage.add_operation(name).attach::<dyn OpHooks>(dma).attach::<dyn ParseOperation>(dma);
        }
    }
}

impl Dma {
    /// Whether so many operands may follow the places.
    fn allows_counts(&self, count: usize) -> bool {
        count == 1 || count == 3 && self.may_stride
    }

    /// The places of `op`, and the operands that follow them.
    fn split<'a, 'c>(&self, op: Op<'a, 'c>) -> Option<(Vec<Place<'a, 'c>>, Operands<'a, 'c>)> {
        let mut operands = op.operands();
        let places = self.maps.iter().map(|name| Place::take(op, name, &mut operands));
        Some((places.collect::<Option<_>>()?, operands.collect()))
    }
}

impl ParseOperation for Dma {
    fn parse<'c>(&self, parser: &mut OpParser<'c, '_>, op: &mut ParsedOperation<'c>) -> Result {
        let mut places = SmallVec::<[_; 3]>::new();
        for _ in self.maps {
            places.push(WrittenPlace::parse(parser)?);
            parser.expect(",")?;
        }
        let (start, mut counts) = (parser.offset(), Names::new());
        parser.operand_list(Delimiter::None, &mut counts)?;
        if !self.allows_counts(counts.len()) {
            let strides = if self.may_stride { ", and two stride operands or none" } else { "" };
            return Err(
                parser.error_at(start, format_args!("expected a number of elements{strides}"))
            );
        }
        for (index, (place, name)) in places.iter().zip(self.maps).enumerate() {
            parser.expect(if index == 0 { ":" } else { "," })?;
            let ty = parser.ty()?;
            let map = place.resolve(parser, op, ty)?;
            op.attributes.push(NamedAttribute::new(name, map));
        }
        resolve_indices(parser, op, &counts)
    }
}

impl OpHooks for Dma {
    fn can_print(&self, op: Op<'_, '_>) -> bool {
        op.num_results() + op.num_regions() + op.num_successors() == 0
            && op.properties().is_none()
            && op.attributes().count() == self.maps.len()
            && self.split(op).is_some_and(|(places, counts)| {
                places.iter().all(Place::reads_back)
                    && self.allows_counts(counts.len())
                    && counts.iter().all(|count| count.ty().is_index())
            })
    }

    fn print<'a, 'c>(&self, op: Op<'a, 'c>, printer: &mut OpPrinter<'_, 'a, 'c>) {
        let Some((places, counts)) = self.split(op) else { return };
        printer.text(" ");
        printer.list(&places, |printer, place| place.print(printer));
        printer.text(", ");
        printer.operands(counts);
        printer.text(" : ");
        printer.types(places.iter().map(|place| place.buffer.ty()));
    }
}
