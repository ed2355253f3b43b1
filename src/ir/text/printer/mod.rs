//! The printer, which gives MLIR's bytes. This level has types, attributes and locations, on which
//! [`operations`] builds.
//!
//! To print a file, an [`AliasCollector`] first visits everything in it and yields the [`Aliases`].
//! Then any number of [`Printer`]s share those, each filling its own buffer.

mod affine;
mod aliases;
mod attributes;
mod elements;
mod item;
mod locations;
mod metadata;
mod names;
pub(in crate::ir) mod operations;
mod output;
mod repeats;
mod strings;
mod types;

use std::fmt;
use std::io::Write;

use aliases::AliasCollector;
pub(in crate::ir) use aliases::Aliases;
pub(in crate::ir) use metadata::KeptResource;
pub use metadata::{ResourceGroup, ResourceValue};

use crate::ir::{Allowance, FloatValue, PrintOptions};
use item::Item;
use metadata::Numbering;
use output::Output;
use repeats::{Admission, Repeats};

/// A longer tuple prints as an alias.
pub(in crate::ir) const LONGEST_INLINE_TUPLE: usize = 16;

/// Writes text into a buffer of its own.
///
/// ```
/// use dialect_registry::{Context, Printer, Type};
///
/// let context = Context::new();
/// let mut printer = Printer::default();
/// printer.symbol_name("my function");
/// printer.text(" : ");
/// printer.function_type([Type::i32(&context)], []);
/// assert_eq!(printer.into_bytes(), br#"@"my function" : (i32) -> ()"#);
/// ```
#[derive(Default)]
pub struct Printer<'a, 'c> {
    out: Vec<u8>,
    /// Without one, the text stays in `out`.
    output: Option<Output<'a>>,
    aliases: Option<&'a Aliases<'c>>,
    /// Set while aliases are being chosen.
    collector: Option<Box<AliasCollector<'c>>>,
    /// Used when there are no aliases, which otherwise keep it for the whole file.
    numbering: Option<Box<Numbering<'c>>>,
    /// Made when the first large part prints without aliases.
    repeats: Option<Box<Repeats<'c>>>,
    allowance: Allowance,
    /// How many have been printed.
    operations: u64,
    /// The [`PrintOptions`] that concern attributes and locations.
    elide_elements_over: Option<u64>,
    pretty_locations: bool,
}

impl<'a, 'c> Printer<'a, 'c> {
    /// A printer that uses `aliases`, or with `None` prints everything in place.
    pub(in crate::ir) fn new(aliases: Option<&'a Aliases<'c>>) -> Self {
        Self { aliases, ..Self::default() }
    }

    fn follow(&mut self, options: &PrintOptions) {
        self.elide_elements_over = options.elide_elements_over;
        self.pretty_locations = options.pretty_debug_info;
    }

    /// Bounds how much shared parts may repeat.
    pub(in crate::ir) fn set_allowance(&mut self, allowance: Allowance) {
        self.allowance = allowance;
    }

    /// A printer for a trial run, which gives to an [`AliasCollector`] whatever might have an alias
    /// and does not print it. Custom syntax decides the order of aliases in this way.
    pub(in crate::ir) fn collecting() -> Self {
        Self { collector: Some(Box::default()), ..Self::default() }
    }

    /// Whether this is a trial run.
    #[inline]
    pub(in crate::ir) fn is_collecting(&self) -> bool {
        self.collector.is_some()
    }

    /// Says whether what follows is in a place that MLIR's trial run passes over. What is printed
    /// there uses an alias that it has for another reason, and gains none.
    #[inline]
    pub(crate) fn set_incidental(&mut self, is_incidental: bool) {
        if let Some(collector) = &mut self.collector {
            collector.is_incidental = is_incidental;
        }
    }

    /// The aliases that a trial run has found.
    pub(in crate::ir) fn into_aliases(self) -> Aliases<'c> {
        self.collector.map(|collector| collector.finish(self.allowance)).unwrap_or_default()
    }

    /// What has been printed and not yet passed on.
    #[inline]
    pub(in crate::ir) fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.out
    }

    /// What has been printed.
    pub fn into_bytes(self) -> Vec<u8> {
        self.out
    }

    /// `text`, as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// A number in decimal.
    #[inline]
    pub fn integer(&mut self, value: impl itoa::Integer) {
        self.text(itoa::Buffer::new().format(value));
    }

    /// A floating-point value without its type: in decimal, or else its bits in hexadecimal.
    pub fn float(&mut self, value: FloatValue) {
        self.float_is_decimal(value);
    }

    fn float_is_decimal(&mut self, value: FloatValue) -> bool {
        let decimal = value.write_decimal(&mut self.out);
        if !decimal {
            let _ = write!(self.out, "{:#X}", value.bits());
        }
        decimal
    }

    /// Each of `items`, with commas between.
    #[inline]
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, print: impl FnMut(&mut Self, T)) {
        list(self, items, print);
    }

    /// Prints `item` as its alias if it has one, and otherwise with `in_place`.
    fn aliased(&mut self, item: Item<'c>, in_place: impl FnOnce(&mut Self)) {
        if let Some(admission) = self.enter(item) {
            in_place(self);
            self.leave(admission);
        }
    }

    /// Prints what stands for `item`, or else has the caller print it in place and
    /// [leave](Self::leave).
    #[inline]
    fn enter(&mut self, item: Item<'c>) -> Option<Admission> {
        if let Some(collector) = &mut self.collector {
            collector.top_level(item, false);
            None
        } else if self.aliases.is_none() {
            self.admit(item)
        } else {
            (!self.alias(item)).then_some(Admission::Free)
        }
    }

    fn alias(&mut self, item: Item<'c>) -> bool {
        let Some(alias) = self.aliases.and_then(|aliases| aliases.get(item)) else { return false };
        self.out.extend_from_slice(alias);
        true
    }

    /// Implements `Display` for whatever `print` prints.
    pub(crate) fn display(
        f: &mut fmt::Formatter<'_>,
        print: impl FnOnce(&mut Self),
    ) -> fmt::Result {
        // One input can have many messages, each of which shows a type.
        let mut printer =
            Self { allowance: Allowance::default().divided_among(8), ..Self::default() };
        printer.out.reserve(64);
        print(&mut printer);
        f.pad(&String::from_utf8_lossy(&printer.out))
    }
}

/// [`Printer::list`], for the printer of operations too.
#[inline]
pub(in crate::ir) fn list<P: fmt::Write, T>(
    printer: &mut P,
    items: impl IntoIterator<Item = T>,
    mut print: impl FnMut(&mut P, T),
) {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            let _ = printer.write_str(", ");
        }
        print(printer, item);
    }
}

impl fmt::Write for Printer<'_, '_> {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text(text);
        Ok(())
    }
}
