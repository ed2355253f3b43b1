//! Attributes that are one of several keywords, or a set of them.

use super::attr::{self, Kind, Parsed};
use crate::parser::{Delimiter, ParseAttribute, Parser};
use crate::{
    Attribute, AttributeName, Context, Diagnostic, DialectBuilder, Error, Model, Parametric,
    Printer, Result, Type,
};

/// Declares a Rust enum that is a [kind](attr::Kind) of attribute. It is stored as an `i32` or
/// `i64`, numbered from 0, and a format writes it as a keyword.
///
/// ```
/// dialect_registry::enumeration! {
///     /// Which way to round.
///     pub enum Rounding: i32 { Down = "down", Up = "up" }
/// }
///
/// assert_eq!(Rounding::Up.keyword(), "up");
/// ```
#[macro_export]
macro_rules! enumeration {
    (@storage i32) => { $crate::define::attr::I32 };
    (@storage i64) => { $crate::define::attr::I64 };
    ($($(#[$meta:meta])* $vis:vis enum $name:ident: $storage:ident {
        $($(#[$case_meta:meta])* $case:ident = $keyword:literal),+ $(,)?
    })+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis enum $name {
            $(#[doc = concat!("`", $keyword, "`.")] $(#[$case_meta])* $case,)+
        }

        impl $name {
            /// How it is written.
            $vis fn keyword(self) -> &'static str {
                <Self as $crate::define::attr::Kind>::CASES[self as usize]
            }
        }

        impl $crate::define::attr::Kind for $name {
            type Value<'c> = Self;

            const SUMMARY: &'static str =
                concat!("allowed ", stringify!($storage), " cases, numbered from 0:", $(" ", $keyword),+);
            const CLASS: &'static str = <$crate::enumeration!(@storage $storage) as $crate::define::attr::Kind>::CLASS;
            const CASES: &'static [&'static str] = &[$($keyword),+];

            #[inline]
            fn get(attribute: $crate::Attribute<'_>) -> Option<Self> {
                let number = <$crate::enumeration!(@storage $storage) as $crate::define::attr::Kind>::get(attribute)?;
                [$(Self::$case),+].get(usize::try_from(number).ok()?).copied()
            }

            #[inline]
            fn make<'c>(context: &'c $crate::Context, value: Self) -> $crate::Result<$crate::Attribute<'c>> {
                $crate::Attribute::integer($crate::Type::$storage(context), value as i64)
            }

            fn parse<'c>(parser: &mut $crate::parser::Parser<'c, '_>) -> $crate::define::attr::Parsed<'c> {
                $crate::define::__support::parse_case(parser, Self::CASES, $crate::Type::$storage)
            }

            fn print<'c>(attribute: $crate::Attribute<'c>, printer: &mut $crate::Printer<'_, 'c>) {
                match Self::get(attribute) {
                    Some(case) => printer.keyword_or_string(case.keyword()),
                    None => printer.attribute(attribute),
                }
            }
        }
    )+};
}

/// Reads one of `cases`, bare or in quotes. Another bare word is left for what follows.
pub fn parse_case<'c>(
    parser: &mut Parser<'c, '_>,
    cases: &[&str],
    ty: fn(&'c Context) -> Type<'c>,
) -> Parsed<'c> {
    let start = parser.offset();
    let number = match parser.optional_string()? {
        Some(text) => {
            Some(cases.iter().position(|case| case.as_bytes() == &*text).ok_or_else(|| {
                parser.error_at(
                    start,
                    format_args!("invalid attribute specification: expected one of {cases:?}"),
                )
            })?)
        }
        None => cases.iter().position(|case| parser.eat_keyword(case)),
    };
    Ok(number.map(|number| Attribute::integer(ty(parser.context()), number as i64)).transpose()?)
}

/// Declares a set of flags that is a [kind](attr::Kind) of attribute, and an attribute of your
/// dialect: `#toy.access<read, write>`, or `<read, write>` in a format. The empty set is `none`.
///
/// A name for several flags is printed in their place. Call `declare` in the initializer.
///
/// ```
/// use dialect_registry::{Context, DialectDefinition, parse_attribute};
///
/// dialect_registry::flags! {
///     /// What may be done to a buffer.
///     pub struct Access("toy.access", separator = ", ") { READ("read") = 1, WRITE("write") = 2, ALL("all") = 3 }
/// }
///
/// let context = Context::new();
/// context.load_definition(&DialectDefinition::dynamic("toy", |toy| Ok(Access::declare(toy))))?;
/// assert_eq!(parse_attribute(&context, "#toy.access<write, read>")?.to_string(), "#toy.access<all>");
/// assert!(Access::ALL.contains(Access::READ));
/// # Ok::<(), dialect_registry::Diagnostic>(())
/// ```
#[macro_export]
macro_rules! flags {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident($attribute:literal, separator = $separator:literal) {
        $($(#[$flag_meta:meta])* $flag:ident($keyword:literal) = $bits:expr),+ $(,)?
    })+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        $vis struct $name(u32);

        impl $name {
            /// `none`.
            $vis const NONE: Self = Self(0);
            $(#[doc = concat!("`", $keyword, "`.")] $(#[$flag_meta])* $vis const $flag: Self = Self($bits);)+

            /// Its keywords and their bits.
            $vis fn description() -> &'static $crate::define::FlagSet {
                static SET: $crate::define::FlagSet =
                    $crate::define::FlagSet { name: $attribute, separator: $separator, flags: &[$(($keyword, $bits)),+] };
                &SET
            }

            /// Declares the attribute in its dialect.
            $vis fn declare(dialect: &mut $crate::DialectBuilder) {
                Self::description().declare(dialect);
            }

            /// Whether it has all of `other`.
            $vis const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl $crate::define::attr::Kind for $name {
            type Value<'c> = Self;

            const SUMMARY: &'static str = concat!("flags written as #", $attribute, "<...>");
            const CLASS: &'static str = $attribute;

            #[inline]
            fn get(attribute: $crate::Attribute<'_>) -> Option<Self> {
                Some(Self(attribute.parameters_of($attribute)?.first()?.as_i64()? as u32))
            }

            fn make<'c>(context: &'c $crate::Context, value: Self) -> $crate::Result<$crate::Attribute<'c>> {
                Self::description().attribute(context, value.0)
            }

            fn parse<'c>(parser: &mut $crate::parser::Parser<'c, '_>) -> $crate::define::attr::Parsed<'c> {
                Self::description().parse_stripped(parser)
            }

            fn print<'c>(attribute: $crate::Attribute<'c>, printer: &mut $crate::Printer<'_, 'c>) {
                printer.stripped_attribute(attribute);
            }
        }
    )+};
}

/// What [`flags!`](crate::flags) declares. The attribute's one parameter is its bits, as an `i32`.
#[derive(Debug)]
pub struct FlagSet {
    /// The name of the attribute, such as `arith.fastmath`.
    pub name: &'static str,
    /// What is printed between two flags. Any comma is read.
    pub separator: &'static str,
    /// Each keyword with its bits.
    pub flags: &'static [(&'static str, u32)],
}

impl FlagSet {
    /// Declares the attribute in its dialect.
    pub fn declare(&'static self, dialect: &mut DialectBuilder) {
        dialect
            .attribute(self.name)
            .attach_model(Model::borrowing::<dyn Parametric>(self))
            .attach_model(Model::borrowing::<dyn ParseAttribute>(self));
    }

    /// The attribute with these bits.
    pub fn attribute<'c>(&self, context: &'c Context, bits: u32) -> Result<Attribute<'c>> {
        Attribute::dialect(
            context.attribute_name(self.name),
            &[attr::I32::make(context, bits as i32)?],
            None,
        )
    }

    /// Reads `<a, b>`, or the attribute in full, if either is next.
    pub fn parse_stripped<'c>(&self, parser: &mut Parser<'c, '_>) -> Parsed<'c> {
        if parser.at("<") {
            return self.parse_body(parser).map(Some);
        }
        parser.at("#").then(|| parser.attribute()).transpose()
    }

    fn parse_body<'c>(&self, parser: &mut Parser<'c, '_>) -> Result<Attribute<'c>, Diagnostic> {
        let mut bits = 0;
        let known = || self.flags.iter().chain(&[("none", 0)]);
        parser.in_angles(|parser| {
            parser.list(Delimiter::None, |parser| {
                let Some((_, flag)) = known().find(|(keyword, _)| parser.eat_keyword(keyword))
                else {
                    let keywords: Vec<_> = known().map(|(keyword, _)| *keyword).collect();
                    return Err(parser.error(format_args!(
                        "expected {} to be one of: {}",
                        self.name,
                        keywords.join(", ")
                    )));
                };
                bits |= flag;
                Ok(())
            })
        })?;
        Ok(self.attribute(parser.context(), bits)?)
    }
}

fn bits(parameters: &[Attribute<'_>]) -> Option<u32> {
    let &[bits] = parameters else { return None };
    attr::I32::get(bits).map(|bits| bits as u32)
}

impl Parametric for FlagSet {
    fn verify(&self, parameters: &[Attribute<'_>]) -> Result<()> {
        let all = self.flags.iter().fold(0, |all, (_, flag)| all | flag);
        match bits(parameters) {
            Some(bits) if bits & !all == 0 => Ok(()),
            _ => Err(Error::new(format_args!(
                "#{} takes one i32 parameter, with bits from {all:#x}",
                self.name
            ))),
        }
    }

    fn print<'c>(&self, parameters: &[Attribute<'c>], printer: &mut Printer<'_, 'c>) {
        let mut left = bits(parameters).unwrap_or(0);
        printer.text(if left == 0 { "<none" } else { "<" });
        let groups = self.flags.iter().rev().filter(|(_, flag)| flag.count_ones() > 1);
        for &(keyword, flag) in groups.chain(self.flags) {
            if flag != 0 && left & flag == flag {
                left &= !flag;
                printer.text(keyword);
                printer.text(if left == 0 { "" } else { self.separator });
            }
        }
        printer.text(">");
    }
}

impl ParseAttribute for FlagSet {
    fn parse<'c>(
        &self,
        parser: &mut Parser<'c, '_>,
        _: AttributeName<'c>,
        _: Option<Type<'c>>,
    ) -> Result<Attribute<'c>, Diagnostic> {
        self.parse_body(parser)
    }
}
