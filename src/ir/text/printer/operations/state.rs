//! Names that are worked out once, and then serve any number of calls.

use std::io;

use super::names::{Kept, Names};
use super::printer::print_use;
use super::{PrintOptions, outermost, survey, write_named};
use crate::ir::{Op, Printer, Value};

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
    names: Kept,
}

impl PrintState {
    /// Names all that is in the nearest isolated operation at or around `op`.
    pub fn new(op: Op<'_, '_>, options: &PrintOptions) -> Self {
        let top = outermost(op, true);
        let options = options.generic_unless_valid(top);
        PrintState { options, names: Names::of_tree(top, &options, |_| true).keep(top.module()) }
    }

    /// The one in which `value` has its usual [name](Value::name). `None` if it is in no operation.
    pub fn around(value: Value<'_, '_>, options: &PrintOptions) -> Option<Self> {
        Some(Self::new(outermost(value.nearest_op()?, options.local_scope), options))
    }

    /// What `value` is called, or `<<UNKNOWN SSA VALUE>>`.
    pub fn value_name(&self, value: Value<'_, '_>) -> String {
        let (names, mut printer) = (Names::recalling(&self.names), Printer::default());
        print_use([&names, &names], Some(value), &mut printer);
        String::from_utf8(printer.into_bytes()).expect("names are ASCII")
    }

    /// Writes `op` as [`Op::write_to`] does, in time that does not depend on what is around it.
    pub fn write_op(&self, op: Op<'_, '_>, out: &mut dyn io::Write) -> io::Result<()> {
        // Custom syntax relies on the rules, which an edit may have broken since.
        let options = self.options.generic_unless_valid(op);
        if op.parent_op().is_none() && !options.local_scope {
            return op.write_to(out, &options);
        }
        survey::measure(op, op.ancestors().count())?;
        write_named(&Names::recalling(&self.names), out, options, |printer| printer.op(op))
    }
}
