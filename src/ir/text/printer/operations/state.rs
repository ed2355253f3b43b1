//! Names that are worked out once, and then serve any number of calls.

use std::io;

use foldhash::HashMap;

use super::names::{BlockName, Name, Names};
use super::{PrintOptions, op_of, outermost, survey, text_of, write_named};
use crate::ir::{Block, Op, Value};

/// The names that values and blocks had at one moment, and the options to print with. It is MLIR's
/// `AsmState`.
///
/// [`Op::write_to`] and [`Value::name`] verify and name the surroundings at every call, so a loop
/// of them takes quadratic time. This does it once. It borrows nothing: after an edit, what was
/// there keeps its name, and what is new has none.
///
/// ```
/// use dialect_registry::ir::PrintState;
/// use dialect_registry::{Context, PrintOptions, parse_module};
///
/// let context = Context::new();
/// let cast = "unrealized_conversion_cast";
/// let mut module = parse_module(&context, &format!("%a = {cast} to i1  %b = {cast} to i8"))?;
/// let state = PrintState::new(module.root(), &PrintOptions::default());
///
/// let first = module.root().children().next().unwrap().id();
/// module.erase(first)?;
/// let second = module.root().children().next().unwrap();
/// assert_eq!(state.value_name(second.result(0).unwrap()), "%1");
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
pub struct PrintState {
    options: PrintOptions,
    /// By stamp, which no edit gives to anything else.
    values: HashMap<(u64, u32), Name>,
    blocks: HashMap<u64, BlockName>,
    /// What the names point into.
    text: Vec<u8>,
}

impl PrintState {
    /// Names all that is in the nearest isolated operation at or around `op`.
    pub fn new(op: Op<'_, '_>, options: &PrintOptions) -> Self {
        let top = outermost(op, true);
        let options = options.generic_unless_valid(top);
        let names = Names::of_tree(top, &options, |_| true);
        let (mut values, mut blocks) = (HashMap::default(), HashMap::default());
        for op in top.walk() {
            let named = |value| Some((Value::id(value).stamp(), names.value(value)?));
            values.extend(defined_values(op).filter_map(named));
            blocks
                .extend(own_blocks(op).filter_map(|it| Some((it.id().stamp(), names.block(it)?))));
        }
        PrintState { options, values, blocks, text: names.into_text() }
    }

    /// The one in which `value` has its usual [name](Value::name). `None` if it is in no operation.
    pub fn around(value: Value<'_, '_>, options: &PrintOptions) -> Option<Self> {
        Some(Self::new(outermost(op_of(value)?, options.local_scope), options))
    }

    /// What `value` is called, or `<<UNKNOWN SSA VALUE>>`.
    pub fn value_name(&self, value: Value<'_, '_>) -> String {
        let mut names = Names::default();
        self.recall_value(value, &mut names);
        text_of(|out| write_named(&names, out, self.options, |printer| printer.operand(value)))
    }

    /// Writes `op` as [`Op::write_to`] does, in time that does not depend on what is around it.
    pub fn write_op(&self, op: Op<'_, '_>, out: &mut dyn io::Write) -> io::Result<()> {
        // Custom syntax relies on the rules, which an edit may have broken since.
        let options = self.options.generic_unless_valid(op);
        if op.parent_op().is_none() && !options.local_scope {
            return op.write_to(out, &options);
        }
        survey::measure(op, op.ancestors().count())?;
        let mut names = Names::default();
        for op in op.walk() {
            for value in op.operands().chain(defined_values(op)) {
                self.recall_value(value, &mut names);
            }
            for block in op.successors().chain(own_blocks(op)) {
                if let Some(&name) = self.blocks.get(&block.id().stamp()) {
                    names.adopt_block(block, name, &self.text);
                }
            }
        }
        write_named(&names, out, options, |printer| printer.op(op))
    }

    fn recall_value<'a, 'c>(&self, value: Value<'a, 'c>, names: &mut Names<'a, 'c>) {
        if let Some(&name) = self.values.get(&value.id().stamp()) {
            names.adopt_value(value, name, &self.text);
        }
    }
}

fn own_blocks<'a, 'c>(op: Op<'a, 'c>) -> impl Iterator<Item = Block<'a, 'c>> {
    op.regions().flat_map(|region| region.blocks())
}

fn defined_values<'a, 'c>(op: Op<'a, 'c>) -> impl Iterator<Item = Value<'a, 'c>> {
    op.results().chain(own_blocks(op).flat_map(|block| block.arguments()))
}
