//! Reading MLIR text.
//!
//! [`parse_module`] and its siblings read a whole text. Each dialect loads at the moment the text
//! first names it, so any number of threads can parse into one context.
//!
//! A dialect gives its operations, types and attributes a syntax of their own by attaching
//! [`ParseOperation`], [`ParseType`] and [`ParseAttribute`]. Those hooks read through a [`Parser`]
//! or an [`OpParser`].
//!
//! The parser is recursive descent, straight over bytes. It stops at the first error.

mod affine;
mod attributes;
mod custom;
mod dialect;
mod elements;
mod expansion;
mod file;
mod foreign_elements;
mod lexer;
mod location;
mod memo;
mod metadata;
mod numbers;
mod operation;
mod parallel;
mod reading;
mod region;
mod scope;
mod state;
mod tokens;
mod types;

pub use affine::AffineOperands;
pub use custom::{ParseOperation, ParsedOperation};
pub use dialect::{ParseAttribute, ParseType};
pub use location::WrittenLocation;
pub use operation::OpParser;
pub use reading::read_file;
#[cfg(feature = "cli")]
pub(crate) use reading::read_input;
pub use region::Argument;
pub use scope::UnresolvedOperand;
pub use state::Parser;
pub use tokens::Delimiter;

use crate::ir::Allowance;
use crate::{Attribute, Context, Diagnostic, Location, Module, Source, Type};

type Result<T> = std::result::Result<T, Diagnostic>;

/// The most bytes in one text. Offsets into it are kept in 32 bits.
pub const MAX_INPUT_SIZE: usize = u32::MAX as usize - 1;

pub(crate) const TOO_LARGE: &str = "the input is larger than 4 GiB; split it into files";

/// The most bits in the magnitude of an integer literal, and in one element of a dense literal.
/// Converting to and from decimal takes more than linear time.
pub const MAX_LITERAL_BITS: u32 = 1 << 16;

/// What [`parse_module_with`] does besides reading.
#[derive(Clone, Copy, Debug)]
pub struct ParseOptions {
    /// Whether to verify the result. On by default.
    pub verify: bool,
    /// Whether to wrap the text's operations in a `builtin.module`, unless they are just one. On by
    /// default. When off, the text must hold exactly one operation, which becomes the root.
    pub implicit_module: bool,
}

impl Default for ParseOptions {
    fn default() -> Self {
        ParseOptions { verify: true, implicit_module: true }
    }
}

/// Parses and verifies a file. Its root is always a `builtin.module`.
///
/// ```
/// use dialect_registry::{Context, Source, parse_module};
///
/// let context = Context::new();
/// let module = parse_module(&context, "%0 = unrealized_conversion_cast to i32")?;
/// assert_eq!(module.root().children().count(), 1);
///
/// let error = parse_module(&context, Source::new("a.mlir", "modul {}")).unwrap_err();
/// assert_eq!(error.position().unwrap().to_string(), "a.mlir:1:1");
/// assert!(error.message().contains("did you mean 'builtin.module'?"));
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
pub fn parse_module<'c, 's>(
    context: &'c Context,
    source: impl Into<Source<'s>>,
) -> Result<Module<'c>> {
    parse_module_with(context, &source.into(), &ParseOptions::default())
}

/// Parses and verifies a text that holds one operation, which becomes the root.
pub fn parse_operation<'c, 's>(
    context: &'c Context,
    source: impl Into<Source<'s>>,
) -> Result<Module<'c>> {
    let options = ParseOptions { implicit_module: false, ..ParseOptions::default() };
    parse_module_with(context, &source.into(), &options)
}

/// Parses a file as `options` say.
pub fn parse_module_with<'c>(
    context: &'c Context,
    source: &Source<'_>,
    options: &ParseOptions,
) -> Result<Module<'c>> {
    parse_module_within(Allowance::default(), context, source, options)
}

pub(crate) fn parse_module_within<'c>(
    allowance: Allowance,
    context: &'c Context,
    source: &Source<'_>,
    options: &ParseOptions,
) -> Result<Module<'c>> {
    let module =
        OpParser::new(Parser::within(allowance, context, source)?).file(options.implicit_module)?;
    if options.verify {
        module.root().verify().map_err(|error| error.with_source(source))?;
    }
    Ok(module)
}

impl<'c> Module<'c> {
    /// The same as [`parse_module`].
    pub fn parse<'s>(context: &'c Context, source: impl Into<Source<'s>>) -> Result<Self> {
        parse_module(context, source)
    }
}

/// Parses a text that is one type.
///
/// ```
/// use dialect_registry::{Context, Type, parse_type};
///
/// let context = Context::new();
/// assert_eq!(parse_type(&context, "tensor<2xf32>")?, Type::tensor(&[2], Type::f32(&context))?);
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
pub fn parse_type<'c, 's>(context: &'c Context, source: impl Into<Source<'s>>) -> Result<Type<'c>> {
    Parser::new(context, &source.into())?.whole(Parser::ty)
}

/// Parses a text that is one attribute.
///
/// ```
/// use dialect_registry::{Context, parse_attribute};
///
/// let context = Context::new();
/// assert_eq!(parse_attribute(&context, "0x10 : i8")?.as_i64(), Some(16));
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
pub fn parse_attribute<'c, 's>(
    context: &'c Context,
    source: impl Into<Source<'s>>,
) -> Result<Attribute<'c>> {
    Parser::new(context, &source.into())?.whole(Parser::attribute)
}

/// Parses a text that is one `loc(…)`.
pub fn parse_location<'c, 's>(
    context: &'c Context,
    source: impl Into<Source<'s>>,
) -> Result<Location<'c>> {
    Parser::new(context, &source.into())?.whole(Parser::location)
}
