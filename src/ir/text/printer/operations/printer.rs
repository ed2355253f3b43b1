//! The printer of operations, blocks and regions, which custom syntax also uses.

use std::fmt;
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::PrintOptions;
use super::file::Host;
use super::names::{Counters, Name, Names};
use crate::ir::{
    AffineExpr, AffineKind, Aliases, Block, Location, NamedAttribute, Op, Printer, Region, Traits,
    Type, Value,
};

/// What all printers of one piece of IR share.
#[derive(Clone, Copy)]
pub(super) struct Setting<'p, 'a, 'c> {
    pub(super) options: PrintOptions,
    /// The names of everything, except what the operations of the host block hold.
    pub(super) names: &'p Names<'a, 'c>,
    pub(super) host: Option<&'p Host<'a, 'c>>,
    pub(super) aliases: Option<&'p Aliases<'c>>,
}

/// What a printer knows about the place that it is at.
#[derive(Clone, Copy)]
pub(super) struct Position<'c> {
    indent: usize,
    default_dialect: &'c str,
}

/// Which parts of a region to print. What is left out, the syntax must imply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionStyle {
    /// The label of the entry block, if it has arguments.
    pub entry_arguments: bool,
    /// The terminator of the entry block.
    pub terminator: bool,
    /// The label of the entry block, if it has no operations.
    pub empty_block: bool,
}

impl RegionStyle {
    /// Everything, as in the generic form.
    pub const FULL: Self =
        RegionStyle { entry_arguments: true, terminator: true, empty_block: true };
    /// What MLIR prints unless told otherwise: no label for an empty entry block.
    pub const PLAIN: Self = RegionStyle { empty_block: false, ..Self::FULL };
    /// For a region whose arguments have been printed in front of it, as a function's are.
    pub const BODY: Self = RegionStyle { entry_arguments: false, ..Self::PLAIN };
}

/// Writes the custom form of an operation: see [`OpHooks::print`](crate::OpHooks::print). It
/// dereferences to a [`Printer`], for text, types and attributes.
///
/// An operation may be printed twice, the first time only to learn what it mentions.
pub struct OpPrinter<'p, 'a, 'c> {
    inner: Printer<'p, 'c>,
    setting: &'p Setting<'p, 'a, 'c>,
    /// The names within the current operation of the host block.
    local: Names<'a, 'c>,
    position: Position<'c>,
}

impl<'p, 'c> Deref for OpPrinter<'p, '_, 'c> {
    type Target = Printer<'p, 'c>;

    #[inline]
    fn deref(&self) -> &Printer<'p, 'c> {
        &self.inner
    }
}

impl<'p, 'c> DerefMut for OpPrinter<'p, '_, 'c> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Printer<'p, 'c> {
        &mut self.inner
    }
}

impl fmt::Write for OpPrinter<'_, '_, '_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.inner.write_str(text)
    }
}

impl<'a, 'c> OpPrinter<'_, 'a, 'c> {
    /// Each of `items`, with commas between.
    #[inline]
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, print: impl FnMut(&mut Self, T)) {
        crate::ir::text::printer::list(self, items, print);
    }

    /// The name of a value: `%0`.
    #[inline]
    pub fn operand(&mut self, value: Value<'a, 'c>) {
        print_use([&self.local, self.setting.names], Some(value), &mut self.inner);
    }

    /// `%i + symbol(%n)`: an expression with the values that its dimensions and symbols stand for.
    pub fn affine_expr_of_values(
        &mut self,
        expr: AffineExpr<'c>,
        dims: &[Value<'a, 'c>],
        symbols: &[Value<'a, 'c>],
    ) {
        let names = [&self.local, self.setting.names];
        self.inner.affine(expr, false, &|printer, input| match input {
            AffineKind::Dim(at) => print_use(names, dims.get(at as usize).copied(), printer),
            AffineKind::Symbol(at) => {
                printer.text("symbol(");
                print_use(names, symbols.get(at as usize).copied(), printer);
                printer.text(")");
            }
            _ => {}
        });
    }

    /// `%0, %1`.
    #[inline]
    pub fn operands(&mut self, values: impl IntoIterator<Item = Value<'a, 'c>>) {
        self.list(values, Self::operand);
    }

    /// `i32, f32`.
    #[inline]
    pub fn types(&mut self, types: impl IntoIterator<Item = Type<'c>>) {
        self.inner.list(types, Printer::ty);
    }

    /// The name of a block: `^bb1`.
    pub fn successor(&mut self, block: Block<'a, 'c>) {
        if !self.local.print_block(block, &mut self.inner)
            && !self.setting.names.print_block(block, &mut self.inner)
        {
            self.text("^INVALIDBLOCK");
        }
    }

    /// `^bb1(%0, %1 : i32, f32)`, or only the name if there are no values.
    pub fn successor_and_operands(
        &mut self,
        block: Block<'a, 'c>,
        values: impl Iterator<Item = Value<'a, 'c>> + Clone,
    ) {
        self.successor(block);
        if values.clone().next().is_some() {
            self.text("(");
            self.operands(values.clone());
            self.text(" : ");
            self.set_incidental(true);
            self.types(values.map(Value::ty));
            self.set_incidental(false);
            self.text(")");
        }
    }

    /// The definition of a block argument: `%arg0: i32 {attributes}`, and its location if asked
    /// for.
    pub fn argument(&mut self, argument: Value<'a, 'c>, attributes: &[NamedAttribute<'c>]) {
        self.operand(argument);
        self.text(": ");
        self.ty(argument.ty());
        self.set_incidental(true);
        self.attribute_dictionary(attributes.iter().copied(), &[]);
        self.set_incidental(false);
        self.argument_location(argument.location());
    }

    /// ` loc(..)` as it follows a block argument, if locations are being printed.
    pub fn argument_location(&mut self, location: Location<'c>) {
        if self.setting.options.debug_info {
            self.text(" ");
            self.location_without_alias(location);
        }
    }

    /// ` {a = 1, b}` without the names in `elided`, or nothing if that leaves none.
    #[inline]
    pub fn attribute_dictionary(
        &mut self,
        entries: impl IntoIterator<Item = NamedAttribute<'c>>,
        elided: &[&str],
    ) {
        self.dictionary_after(" {", entries, elided);
    }

    /// The same as [`attribute_dictionary`](Self::attribute_dictionary), as ` attributes {a = 1}`.
    pub fn attribute_dictionary_with_keyword(
        &mut self,
        entries: impl IntoIterator<Item = NamedAttribute<'c>>,
        elided: &[&str],
    ) {
        self.dictionary_after(" attributes {", entries, elided);
    }

    /// `(operand types) -> result types`.
    #[inline]
    pub fn functional_type(&mut self, op: Op<'a, 'c>) {
        self.function_type(op.operand_types(), op.result_types());
    }

    /// A line break, and the indentation of the current operation.
    pub fn newline(&mut self) {
        self.text("\n");
        self.indentation();
    }

    /// Runs `print` with lines indented one step further.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.position.indent += 2;
        print(self);
        self.position.indent -= 2;
    }

    /// A region, in braces.
    pub fn region(&mut self, region: Region<'a, 'c>, style: RegionStyle) {
        if self.setting.options.skip_regions {
            return self.text("{...}");
        }
        self.text("{\n");
        let hooks = region.parent_op().and_then(|op| op.hooks().ok()?);
        let inside = hooks.map_or("", |hooks| hooks.default_dialect());
        let outside = std::mem::replace(&mut self.position.default_dialect, inside);
        for block in region.blocks() {
            let label = !block.is_entry()
                || style.empty_block && block.is_empty()
                || style.entry_arguments && block.num_arguments() > 0;
            self.block(block, label, style.terminator || !block.is_entry());
        }
        self.position.default_dialect = outside;
        self.indentation();
        self.text("}");
    }

    /// A whole operation, from its results to its location.
    pub fn op(&mut self, op: Op<'a, 'c>) {
        self.result_names(op);
        self.bare_op(op);
        if self.setting.options.debug_info && !self.is_collecting() {
            self.text(" ");
            self.location(op.location());
        }
    }

    /// An operation without the names of its results, and without its location.
    #[inline]
    pub fn bare_op(&mut self, op: Op<'a, 'c>) {
        // MLIR's rehearsal meets the location first, even one that is not printed.
        if self.setting.options.debug_info && self.is_collecting() {
            self.location(op.location());
        }
        let hooks = if self.setting.options.generic { None } else { op.hooks().ok().flatten() };
        match hooks.filter(|hooks| hooks.can_print(op)) {
            Some(hooks) => {
                let name = op.name().as_str();
                // There is mostly none, and with AVX-512, `memcmp` takes 50 ns over an empty string.
                let dialect = Some(self.position.default_dialect).filter(|it| !it.is_empty());
                let short = dialect.and_then(|it| name.strip_prefix(it)?.strip_prefix('.'));
                self.text(short.filter(|short| !short.contains('.')).unwrap_or(name));
                hooks.print(op, self);
            }
            None if self.is_collecting() => self.rehearse_generic(op),
            None => self.generic(op),
        }
    }

    #[inline]
    fn dictionary_after(
        &mut self,
        opening: &str,
        entries: impl IntoIterator<Item = NamedAttribute<'c>>,
        elided: &[&str],
    ) {
        let mut is_open = false;
        for entry in
            entries.into_iter().filter(|entry| !elided.iter().any(|name| entry.name == *name))
        {
            self.text(if std::mem::replace(&mut is_open, true) { ", " } else { opening });
            self.named_attribute(entry);
        }
        if is_open {
            self.text("}");
        }
    }

    fn result_names(&mut self, op: Op<'a, 'c>) {
        let mut index = 0;
        while let Some(leader) = op.result(index) {
            let label =
                print_label([&self.local, self.setting.names], Some(leader), &mut self.inner);
            let is_group = label.is_some_and(|name| name.member.is_some());
            let mut size = 1;
            if is_group {
                let name =
                    |value| self.local.value(value).or_else(|| self.setting.names.value(value));
                let is_follower =
                    |&value: &Value<'a, 'c>| name(value).is_some_and(|name| name.member > Some(0));
                size += (index + 1..)
                    .map_while(|index| op.result(index))
                    .take_while(is_follower)
                    .count();
                self.text(":");
                self.integer(size);
            }
            index += size;
            self.text(if index < op.num_results() { ", " } else { " = " });
        }
    }

    pub(super) fn block(&mut self, block: Block<'a, 'c>, label: bool, terminator: bool) {
        if label {
            self.block_label(block);
        }
        let omitted = block.last_op().filter(|op| !terminator && op.has_trait(Traits::TERMINATOR));
        self.indented(|printer| match printer.setting.host.filter(|host| host.block == block) {
            Some(host) => host.print(printer, omitted),
            None => block.ops().filter(|&op| Some(op) != omitted).for_each(|op| printer.line(op)),
        });
    }

    fn block_label(&mut self, block: Block<'a, 'c>) {
        self.indentation();
        self.successor(block);
        if block.num_arguments() > 0 {
            self.text("(");
            self.list(block.arguments(), |printer, argument| printer.argument(argument, &[]));
            self.text(")");
        }
        self.text(":");
        let mut predecessors: SmallVec<[Block; 4]> = block.predecessors().collect();
        predecessors.sort_by_cached_key(|&block| {
            self.local.position(block).or_else(|| self.setting.names.position(block))
        });
        match predecessors.len() {
            0 if block.is_entry() => {}
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => {
                self.text("  // ");
                self.integer(count);
                self.text(" preds: ");
            }
        }
        self.list(predecessors, Self::successor);
        self.text("\n");
    }

    /// An operation on lines of its own.
    #[inline]
    pub(super) fn line(&mut self, op: Op<'a, 'c>) {
        if self.has_failed() {
            return;
        }
        self.count_operation();
        self.indentation();
        self.op(op);
        self.text("\n");
        // What a trial run prints is of no use.
        if self.is_collecting() { self.buffer().clear() } else { self.spill() }
    }

    #[inline]
    fn indentation(&mut self) {
        self.inner.buffer().extend(std::iter::repeat_n(b' ', self.position.indent));
    }
}

/// Prints the name of `value` without its `#member`, from the first table that has it.
#[inline]
fn print_label<'a, 'c>(
    tables: [&Names<'a, 'c>; 2],
    value: Option<Value<'a, 'c>>,
    printer: &mut Printer<'_, 'c>,
) -> Option<Name> {
    for names in tables {
        if let Some(name) = value.and_then(|value| names.value(value)) {
            names.print_label(name, printer);
            return Some(name);
        }
    }
    printer.text("<<UNKNOWN SSA VALUE>>");
    None
}

#[inline]
pub(super) fn print_use<'a, 'c>(
    tables: [&Names<'a, 'c>; 2],
    value: Option<Value<'a, 'c>>,
    printer: &mut Printer<'_, 'c>,
) {
    if let Some(Name { member: Some(member), .. }) = print_label(tables, value, printer) {
        printer.text("#");
        printer.integer(member);
    }
}

/// For the code that drives printers.
impl<'p, 'a, 'c> OpPrinter<'p, 'a, 'c> {
    pub(super) fn new(setting: &'p Setting<'p, 'a, 'c>, mut inner: Printer<'p, 'c>) -> Self {
        inner.follow(&setting.options);
        let position = Position { indent: 0, default_dialect: "builtin" };
        OpPrinter { inner, setting, local: Names::default(), position }
    }

    pub(super) fn setting(&self) -> &'p Setting<'p, 'a, 'c> {
        self.setting
    }

    pub(super) fn position(&self) -> Position<'c> {
        self.position
    }

    pub(super) fn move_to(&mut self, position: Position<'c>) {
        self.position = position;
    }

    /// Names what an operation of the host block holds, which is about `ops` operations.
    pub(super) fn name_regions(&mut self, op: Op<'a, 'c>, start: Counters, ops: u32) {
        self.local.restart(op, &self.setting.options, self.setting.names, start, ops);
    }

    pub(super) fn into_inner(self) -> Printer<'p, 'c> {
        self.inner
    }
}
