//! Operations as text, byte for byte as MLIR prints them.
//!
//! A whole file takes three steps. A *survey* measures the operations of the *host* block, the
//! first block on the way down that has more than one (in practice, the functions). Those that
//! mention anything with an alias are printed once in vain, to learn the order of the aliases.
//! Then the file is printed: everything outside the host block by one printer, and the operations
//! in it in parallel, a batch at a time, so that memory does not grow with the output.

mod file;
mod generic;
mod metadata;
mod names;
mod printer;
mod state;
mod survey;

use std::{fmt, io};

pub use names::NameHints;
pub use printer::{OpPrinter, RegionStyle};
pub use state::PrintState;

use self::names::Names;
use self::printer::Setting;
use crate::ir::{Allowance, Block, Module, Op, Printer, Region, Traits, Value, ValueOwner};

/// How to print operations. The default is the custom form without locations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PrintOptions {
    /// Use the generic form throughout.
    pub generic: bool,
    /// Print locations.
    pub debug_info: bool,
    /// Do not verify first. Otherwise IR that does not verify prints in the generic form, since
    /// custom syntax relies on the rules.
    pub assume_verified: bool,
    /// Use no aliases, and number values from the nearest isolated operation.
    pub local_scope: bool,
    /// Print `{...}` for regions.
    pub skip_regions: bool,
    /// Print locations for people to read. Such text cannot be parsed.
    pub pretty_debug_info: bool,
    /// Call a value by the first name in its location, if there is one.
    pub names_from_locations: bool,
    /// Print `dense_resource<__elided__>` for a dense or sparse constant that stores more elements
    /// than this. Its data is then not in the text.
    pub elide_elements_over: Option<u64>,
    /// Leave out each resource whose value takes more characters than this.
    pub elide_resources_over: Option<u64>,
}

impl PrintOptions {
    /// The generic form.
    pub const GENERIC: PrintOptions = PrintOptions {
        generic: true,
        debug_info: false,
        assume_verified: false,
        local_scope: false,
        skip_regions: false,
        pretty_debug_info: false,
        names_from_locations: false,
        elide_elements_over: None,
        elide_resources_over: None,
    };

    /// Falls back to the generic form unless the isolated operation at or around `op` verifies.
    fn checked(self, op: Op<'_, '_>) -> Self {
        self.generic_unless_valid(outermost(op, true))
    }

    fn generic_unless_valid(mut self, op: Op<'_, '_>) -> Self {
        if !self.generic && !self.assume_verified {
            let (errors, _) = op.context().capture_diagnostics(|| op.verify_all());
            self.generic = !errors.is_empty();
        }
        self
    }
}

/// The outermost operation at or around `op`, or if `local`, the first isolated one.
fn outermost<'a, 'c>(mut op: Op<'a, 'c>, local: bool) -> Op<'a, 'c> {
    while let Some(parent) = op.parent_op().filter(|_| !(local && op.has_trait(Traits::ISOLATED))) {
        op = parent;
    }
    op
}

/// Prints something at or in `op`, with the names that it has in the whole and no aliases.
fn write_part<'a, 'c>(
    op: Op<'a, 'c>,
    out: &mut dyn io::Write,
    options: &PrintOptions,
    print: impl FnOnce(&mut OpPrinter<'_, 'a, 'c>),
) -> io::Result<()> {
    survey::measure(op, op.ancestors().count())?;
    let options = options.checked(op);
    // In the custom form, no name depends on regions that lie to the side.
    let path: Vec<Op> = op.ancestors().collect();
    let matters = |other: Op<'a, 'c>| {
        options.generic
            || other == op
            || path.contains(&other)
            || other.ancestors().any(|outer| outer == op)
    };
    let names = Names::of_tree(outermost(op, options.local_scope), &options, matters);
    write_named(&names, out, options, print)
}

fn write_named<'a, 'c>(
    names: &Names<'a, 'c>,
    out: &mut dyn io::Write,
    options: PrintOptions,
    print: impl FnOnce(&mut OpPrinter<'_, 'a, 'c>),
) -> io::Result<()> {
    let setting = Setting { options, names, host: None, aliases: None };
    let mut printer = OpPrinter::new(&setting, Printer::new(None).writing_to(out));
    print(&mut printer);
    printer.into_inner().finish()
}

fn detached(what: &str) -> io::Error {
    io::Error::other(format!("cannot print a {what} that is in no operation"))
}

impl Op<'_, '_> {
    /// Writes it as text, in large pieces, so `out` needs no buffer.
    ///
    /// An operation that is in no other prints as a file: with aliases, a final newline and
    /// metadata. If regions nest deeper than [`MAX_REGION_DEPTH`](crate::MAX_REGION_DEPTH), it
    /// fails before anything is written.
    ///
    /// ```
    /// use dialect_registry::{Context, Module, PrintOptions};
    ///
    /// let context = Context::new();
    /// let module = Module::new(&context)?;
    /// assert_eq!(module.to_string(), "module {\n}\n");
    ///
    /// let mut text = Vec::new();
    /// module.root().write_to(&mut text, &PrintOptions::GENERIC)?;
    /// assert_eq!(text, b"\"builtin.module\"() ({\n^bb0:\n}) : () -> ()\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_to(self, out: &mut dyn io::Write, options: &PrintOptions) -> io::Result<()> {
        self.write_within(Allowance::default(), out, options)
    }

    pub(crate) fn write_within(
        self,
        allowance: Allowance,
        out: &mut dyn io::Write,
        options: &PrintOptions,
    ) -> io::Result<()> {
        if self.parent_op().is_none() && !options.local_scope {
            return file::write(self, out, options.checked(self), allowance);
        }
        write_part(self, out, options, |printer| {
            printer.set_allowance(allowance);
            printer.op(self);
        })
    }

    /// It as text. `to_string` is this with the default options.
    pub fn to_text(self, options: &PrintOptions) -> String {
        text_of(|out| self.write_to(out, options))
    }
}

impl Block<'_, '_> {
    /// Writes its label and its operations.
    pub fn write_to(self, out: &mut dyn io::Write, options: &PrintOptions) -> io::Result<()> {
        let op = self.parent_op().ok_or_else(|| detached("block"))?;
        write_part(op, out, options, |printer| printer.block(self, true, true))
    }
}

impl Region<'_, '_> {
    /// Writes its blocks, in braces.
    pub fn write_to(self, out: &mut dyn io::Write, options: &PrintOptions) -> io::Result<()> {
        let op = self.parent_op().ok_or_else(|| detached("region"))?;
        write_part(op, out, options, |printer| printer.region(self, RegionStyle::FULL))
    }
}

impl Value<'_, '_> {
    /// What it is called in the text, such as `%0` or `%arg1`.
    pub fn name(self, options: &PrintOptions) -> String {
        text_of(|out| {
            write_part(
                self.nearest_op().ok_or_else(|| detached("value"))?,
                out,
                options,
                |printer| printer.operand(self),
            )
        })
    }
}

/// What `write` writes, or its error in `<<` and `>>`, as MLIR marks what it cannot print.
fn text_of(write: impl FnOnce(&mut dyn io::Write) -> io::Result<()>) -> String {
    let mut text = Vec::new();
    match write(&mut text) {
        // The body of an opaque type or attribute may hold any bytes.
        Ok(()) => String::from_utf8(text)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
        Err(error) => format!("<<{error}>>"),
    }
}

macro_rules! display_by_writing {
    ($($view:ident),*) => {$(
        impl fmt::Display for $view<'_, '_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&text_of(|out| self.write_to(out, &PrintOptions::default())))
            }
        }
    )*};
}

display_by_writing!(Op, Block, Region);

/// A result displays as its operation.
impl fmt::Display for Value<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.owner() {
            ValueOwner::Op(op, _) => op.fmt(f),
            ValueOwner::Block(_, index) => {
                write!(f, "<block argument> of type '{}' at index: {index}", self.ty())
            }
            ValueOwner::Placeholder => write!(f, "<placeholder> of type '{}'", self.ty()),
        }
    }
}

impl fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.try_root().map_or(Ok(()), |root| root.fmt(f))
    }
}

impl fmt::Debug for Module<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
