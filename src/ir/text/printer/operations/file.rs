//! Printing a whole file, with the operations of its host block in parallel.

use std::io;

use super::PrintOptions;
use super::names::{Counters, Names};
use super::printer::{OpPrinter, Setting};
use super::survey::{self, Extent};
use crate::ir::{Allowance, Block, Op, Printer};

/// About how many operations one thread prints at a time.
const CHUNK_OPS: u32 = 512;

/// How many chunks each thread gets before their text is written out.
const CHUNKS_PER_THREAD: usize = 16;

/// The block whose operations are named, and may be printed, independently of each other.
pub(super) struct Host<'a, 'c> {
    pub(super) block: Block<'a, 'c>,
    units: Vec<Unit<'a, 'c>>,
}

#[derive(Clone, Copy)]
struct Unit<'a, 'c> {
    op: Op<'a, 'c>,
    extent: Extent,
    /// Where the numbering in its regions starts.
    start: Counters,
}

pub(super) fn write(
    root: Op<'_, '_>,
    out: &mut dyn io::Write,
    options: PrintOptions,
    allowance: Allowance,
) -> io::Result<()> {
    // The generic form numbers across the whole file, and a survey does not count names.
    let block = host_block(root).filter(|_| !(options.generic && options.names_from_locations));
    let metadata = super::metadata::gather(root)?;
    let names = Names::of_tree(root, &options, |op| block.is_none() || op.block() != block);
    let host = match block {
        Some(block) => Some(Host::new(block, names.counters(), options.generic)?),
        None => survey::measure(root, 0).map(|_| None)?,
    };
    let setting = Setting { options, names: &names, host: host.as_ref(), aliases: None };
    let mut rehearsal = OpPrinter::new(&setting, Printer::collecting());
    rehearsal.set_allowance(allowance);
    rehearsal.op(root);
    let aliases = rehearsal.into_inner().into_aliases();

    let setting = Setting { aliases: Some(&aliases), ..setting };
    let mut printer = OpPrinter::new(&setting, Printer::new(Some(&aliases)).writing_to(out));
    printer.alias_definitions();
    printer.op(root);
    printer.text("\n");
    printer.deferred_alias_definitions();
    printer.file_metadata(&metadata, options.elide_resources_over);
    printer.into_inner().finish()
}

/// Goes down from `op` for as long as there is only one way.
fn host_block<'a, 'c>(op: Op<'a, 'c>) -> Option<Block<'a, 'c>> {
    let only_block = |op: Op<'a, 'c>| {
        op.region(0).filter(|region| op.num_regions() == 1 && region.has_one_block())?.entry()
    };
    let only_op = |block: &Block<'a, 'c>| block.first_op().filter(|op| op.next().is_none());
    let way_down = std::iter::successors(only_block(op), |block| only_block(only_op(block)?));
    way_down.take(crate::ir::MAX_REGION_DEPTH).last()
}

impl<'a, 'c> Host<'a, 'c> {
    fn new(block: Block<'a, 'c>, mut next: Counters, generic: bool) -> io::Result<Self> {
        let mut units: Vec<_> =
            block.ops().map(|op| Unit { op, extent: Extent::default(), start: next }).collect();
        let (depth, module) = (block.ancestors().count(), block.module());
        let length = crate::ir::verify::chunk_length(units.iter().map(|unit| unit.op));
        let measured = module.context().map_in_order(units.chunks_mut(length).collect(), |units| {
            units.iter_mut().try_for_each(|unit| {
                survey::measure(unit.op, depth).map(|extent| unit.extent = extent)
            })
        });
        measured.into_iter().collect::<io::Result<()>>()?;
        // The generic form never uses a number twice, and hands them out from the last region to
        // the first.
        for unit in units.iter_mut().rev().filter(|_| generic) {
            unit.start = next;
            next.values += unit.extent.names.values;
            next.arguments += unit.extent.names.arguments;
        }
        Ok(Host { block, units })
    }

    /// Prints the operations of the block, all but `omitted`.
    pub(super) fn print(&self, printer: &mut OpPrinter<'_, 'a, 'c>, omitted: Option<Op<'a, 'c>>) {
        let units = &self.units[..self.units.len() - usize::from(omitted.is_some())];
        let setting = printer.setting();
        let Some(aliases) = setting.aliases else {
            let units =
                units.iter().filter(|unit| unit.extent.may_alias || setting.options.debug_info);
            return units.for_each(|unit| printer.line(unit.op));
        };
        let (context, mut size) = (self.block.module().context(), 0);
        let chunks = units.split_inclusive(|unit| {
            size = if size >= CHUNK_OPS { 0 } else { size } + unit.extent.ops;
            size >= CHUNK_OPS
        });
        let chunks: Vec<_> = chunks.collect();
        let threads = || {
            context.in_parallel(|parallel| if parallel { rayon::current_num_threads() } else { 1 })
        };
        let threads =
            if chunks.len() < 3 || aliases.needs_serial_printing() { 1 } else { threads() };
        if threads == 1 {
            return print_units(printer, units);
        }
        // The buffers go round, since fresh memory would cost a page fault for every fifty
        // operations.
        let (position, mut buffers) =
            (printer.position(), vec![Vec::new(); threads * CHUNKS_PER_THREAD]);
        for batch in chunks.chunks(buffers.len()) {
            buffers =
                context.map_in_order(batch.iter().zip(buffers).collect(), |(units, mut buffer)| {
                    let mut printer = OpPrinter::new(setting, Printer::new(Some(aliases)));
                    buffer.clear();
                    *printer.buffer() = buffer;
                    printer.move_to(position);
                    print_units(&mut printer, units);
                    printer.into_inner().into_bytes()
                });
            buffers.iter().for_each(|text| printer.pass_on(text));
            if printer.has_failed() {
                return;
            }
        }
    }
}

fn print_units<'a, 'c>(printer: &mut OpPrinter<'_, 'a, 'c>, units: &[Unit<'a, 'c>]) {
    for unit in units {
        if unit.op.num_regions() > 0 {
            printer.name_regions(unit.op, unit.start, unit.extent.ops);
        }
        printer.line(unit.op);
    }
}
