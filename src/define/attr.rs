//! Kinds of attribute: what one must be like, what its accessor returns and how a format writes it.

use smallvec::SmallVec;

use crate::parser::{Delimiter, Parser};
use crate::{
    Attribute, AttributeKind, Context, Diagnostic, Error, Printer, Result, StringAttr, Type,
};

/// A kind of attribute that a declaration can name. [`attribute_kind!`](crate::attribute_kind),
/// [`enumeration!`](crate::enumeration) and [`flags!`](crate::flags) make new ones.
pub trait Kind {
    /// What accessors return and builders take.
    type Value<'c>;

    /// Completes the message `attribute 'x' failed to satisfy constraint: …`.
    const SUMMARY: &'static str;
    /// The name of MLIR's constraint that it is, or refines, such as `I64Attr`. Bindings go by it
    /// to convert their own values.
    const CLASS: &'static str;
    /// The keywords of an enumeration, by number.
    const CASES: &'static [&'static str] = &[];

    /// The value, if `attribute` is of this kind.
    fn get(attribute: Attribute<'_>) -> Option<Self::Value<'_>>;

    /// The attribute that holds `value`.
    fn make<'c>(context: &'c Context, value: Self::Value<'c>) -> Result<Attribute<'c>>;

    /// Reads it where a format names it, if it is next.
    fn parse<'c>(parser: &mut Parser<'c, '_>) -> Parsed<'c> {
        parser.optional_attribute()
    }

    /// Writes it where a format names it.
    fn print<'c>(attribute: Attribute<'c>, printer: &mut Printer<'_, 'c>) {
        printer.attribute(attribute);
    }
}

/// An attribute, nothing if there is none to read, or an error.
pub type Parsed<'c> = Result<Option<Attribute<'c>>, Diagnostic>;

/// A [`Kind`] as a value.
#[derive(Clone, Copy, Debug)]
pub struct AttributeConstraint {
    /// See [`Kind::SUMMARY`].
    pub summary: &'static str,
    /// See [`Kind::CLASS`].
    pub class: &'static str,
    /// See [`Kind::CASES`].
    pub cases: &'static [&'static str],
    test: fn(Attribute<'_>) -> bool,
    pub(super) parse: for<'c> fn(&mut Parser<'c, '_>) -> Parsed<'c>,
    pub(super) print: for<'c> fn(Attribute<'c>, &mut Printer<'_, 'c>),
}

impl AttributeConstraint {
    /// Describes `K`.
    pub const fn of<K: Kind>() -> Self {
        AttributeConstraint {
            summary: K::SUMMARY,
            class: K::CLASS,
            cases: K::CASES,
            test: |attribute| K::get(attribute).is_some(),
            parse: K::parse,
            print: K::print,
        }
    }

    /// Whether `attribute` is of this kind.
    #[inline]
    pub fn accepts(&self, attribute: Attribute<'_>) -> bool {
        (self.test)(attribute)
    }

    pub(super) fn is_unit(&self) -> bool {
        self.class == Unit::CLASS
    }
}

/// The numbers in an `array<i32: …>` or `array<i64: …>`. Any other attribute has none.
#[inline]
pub fn ints(array: Attribute<'_>) -> impl Iterator<Item = i64> + Clone {
    array.as_dense_array().and_then(|array| array.integers()).into_iter().flatten()
}

/// Narrows a kind of attribute to the values that pass a test.
///
/// ```
/// use dialect_registry::define::*;
///
/// attribute_kind! {
///     /// A count of lanes.
///     pub struct Lanes("64-bit signless integer attribute whose value is positive"): attr::I64, |value| value > 0;
/// }
/// ```
#[macro_export]
macro_rules! attribute_kind {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident($summary:expr): $base:ty, |$value:pat_param| $test:expr;)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        $vis struct $name;

        impl $crate::define::attr::Kind for $name {
            type Value<'c> = <$base as $crate::define::attr::Kind>::Value<'c>;

            const SUMMARY: &'static str = $summary;
            const CLASS: &'static str = <$base as $crate::define::attr::Kind>::CLASS;
            const CASES: &'static [&'static str] = <$base as $crate::define::attr::Kind>::CASES;

            #[inline]
            fn get(attribute: $crate::Attribute<'_>) -> Option<Self::Value<'_>> {
                <$base as $crate::define::attr::Kind>::get(attribute).filter(|&$value| $test)
            }

            fn make<'c>(context: &'c $crate::Context, value: Self::Value<'c>) -> $crate::Result<$crate::Attribute<'c>> {
                <$base as $crate::define::attr::Kind>::make(context, value)
            }

            fn parse<'c>(parser: &mut $crate::parser::Parser<'c, '_>) -> $crate::define::attr::Parsed<'c> {
                <$base as $crate::define::attr::Kind>::parse(parser)
            }

            fn print<'c>(attribute: $crate::Attribute<'c>, printer: &mut $crate::Printer<'_, 'c>) {
                <$base as $crate::define::attr::Kind>::print(attribute, printer)
            }
        }
    )*};
}

/// A kind, from the bodies of its methods.
macro_rules! kinds {
    ($(
        $(#[$meta:meta])*
        $name:ident($class:literal, $summary:literal) -> $value:ty {
            get: |$attribute:ident| $get:expr,
            make: |$context:pat_param, $given:pat_param| $make:expr,
            $(parse: |$parser:ident| $parse:expr,)?
            $(print: |$printed:ident, $printer:ident| $print:expr,)?
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Kind for $name {
            type Value<'c> = $value;

            const SUMMARY: &'static str = $summary;
            const CLASS: &'static str = $class;

            #[inline]
            fn get($attribute: Attribute<'_>) -> Option<Self::Value<'_>> {
                $get
            }

            #[inline]
            fn make<'c>($context: &'c Context, $given: Self::Value<'c>) -> Result<Attribute<'c>> {
                $make
            }

            $(fn parse<'c>($parser: &mut Parser<'c, '_>) -> Parsed<'c> { $parse })?

            $(fn print<'c>($printed: Attribute<'c>, $printer: &mut Printer<'_, 'c>) { $print })?
        }
    )*};
}

kinds! {
    /// Any attribute.
    Any("AnyAttr", "any attribute") -> Attribute<'c> {
        get: |attribute| Some(attribute),
        make: |_, value| Ok(value),
    }

    /// An attribute that has a type, such as `7 : i32`.
    Typed("TypedAttrInterface", "TypedAttr instance") -> Attribute<'c> {
        get: |attribute| (attribute.ty().is_some() || attribute.as_string().is_some()).then_some(attribute),
        make: |_, value| Ok(value),
    }

    /// `unit`: what a `flag` is.
    Unit("UnitAttr", "unit attribute") -> () {
        get: |attribute| attribute.is_unit().then_some(()),
        make: |context, ()| Ok(Attribute::unit(context)),
    }

    /// `true` or `false`.
    Bool("BoolAttr", "bool attribute") -> bool {
        get: |attribute| attribute.as_bool(),
        make: |context, value| Ok(Attribute::bool(context, value)),
    }

    /// An `i32`, which a format writes without its type.
    I32("I32Attr", "32-bit signless integer attribute") -> i32 {
        get: |attribute| integer_of_width(attribute, 32).map(|value| value as i32),
        make: |context, value| Attribute::integer(Type::i32(context), value.into()),
        parse: |parser| bare_integer(parser, Type::i32),
        print: |attribute, printer| printer.attribute_eliding_type(attribute),
    }

    /// An `i64`, which a format writes without its type.
    I64("I64Attr", "64-bit signless integer attribute") -> i64 {
        get: |attribute| integer_of_width(attribute, 64),
        make: |context, value| Attribute::integer(Type::i64(context), value),
        parse: |parser| bare_integer(parser, Type::i64),
        print: |attribute, printer| printer.attribute_eliding_type(attribute),
    }

    /// A string.
    Str("StrAttr", "string attribute") -> StringAttr<'c> {
        get: |attribute| attribute.as_string(),
        make: |_, value| Ok(value.into()),
        parse: |parser| Ok(parser.optional_string()?.map(|text| Attribute::string(parser.context(), text))),
        print: |attribute, printer| printer.attribute_eliding_type(attribute),
    }

    /// The name of the symbol that an operation defines: a string, which a format writes as
    /// `@name`.
    SymbolName("SymbolNameAttr", "string attribute") -> StringAttr<'c> {
        get: |attribute| attribute.as_string(),
        make: |_, value| Ok(value.into()),
        parse: |parser| Ok(parser.optional_symbol_name()?.map(Attribute::from)),
        print: |attribute, printer| printer.symbol_name(attribute.as_string().map_or(&[][..], StringAttr::as_bytes)),
    }

    /// `@name`.
    FlatSymbolRef("FlatSymbolRefAttr", "flat symbol reference attribute") -> StringAttr<'c> {
        get: |attribute| attribute.as_flat_symbol_ref(),
        make: |_, value| Attribute::symbol_ref(value, &[]),
        parse: |parser| attribute_at(parser, "@"),
    }

    /// `@name` or `@table::@name`.
    SymbolRef("SymbolRefAttr", "symbol reference attribute") -> Attribute<'c> {
        get: |attribute| matches!(attribute.kind(), AttributeKind::SymbolRef { .. }).then_some(attribute),
        make: |_, value| Ok(value),
        parse: |parser| attribute_at(parser, "@"),
    }

    /// A type.
    TypeAttr("TypeAttr", "any type attribute") -> Type<'c> {
        get: |attribute| attribute.as_type(),
        make: |_, value| Attribute::from_type(value),
    }

    /// `[a, b]`.
    Array("ArrayAttr", "array attribute") -> &'c [Attribute<'c>] {
        get: |attribute| attribute.as_array(),
        make: |context, value| Attribute::array(context, value),
    }

    /// `array<i32: 1, 2>`, which a format writes as `[1, 2]`. [`ints`] reads it.
    DenseI32Array("DenseI32ArrayAttr", "i32 dense array attribute") -> Attribute<'c> {
        get: |attribute| array_of_width(attribute, 32),
        make: |_, value| Ok(value),
        parse: |parser| bare_array(parser, Attribute::i32_array),
        print: |attribute, printer| print_bare_array(attribute, printer),
    }

    /// `array<i64: 1, 2>`, which a format writes as `[1, 2]`. [`ints`] reads it.
    DenseI64Array("DenseI64ArrayAttr", "i64 dense array attribute") -> Attribute<'c> {
        get: |attribute| array_of_width(attribute, 64),
        make: |_, value| Ok(value),
        parse: |parser| bare_array(parser, Attribute::i64_array),
        print: |attribute, printer| print_bare_array(attribute, printer),
    }
}

attribute_kind! {
    /// A function type.
    pub struct FunctionType("type attribute of function type"): TypeAttr, |ty| ty.as_function().is_some();

    /// `[{a}, {}]`.
    pub struct DictArray("Array of dictionary attributes"): Array,
        |elements| elements.iter().all(|element| element.as_dictionary().is_some());
}

#[inline]
fn integer_of_width(attribute: Attribute<'_>, width: u32) -> Option<i64> {
    attribute.as_i64().filter(|_| attribute.ty().and_then(Type::signless_width) == Some(width))
}

#[inline]
fn array_of_width(attribute: Attribute<'_>, width: u32) -> Option<Attribute<'_>> {
    (attribute.as_dense_array()?.element_type().signless_width() == Some(width))
        .then_some(attribute)
}

/// An attribute that starts with `sigil`, or an alias.
fn attribute_at<'c>(parser: &mut Parser<'c, '_>, sigil: &str) -> Parsed<'c> {
    (parser.at(sigil) || parser.at("#")).then(|| parser.attribute()).transpose()
}

fn bare_integer<'c>(parser: &mut Parser<'c, '_>, ty: fn(&'c Context) -> Type<'c>) -> Parsed<'c> {
    let start = parser.offset();
    let Some(value) = parser.optional_integer::<i128>()? else { return attribute_at(parser, "#") };
    let ty = ty(parser.context());
    let attribute = match ty.check_integer(value).is_ok() {
        true => Attribute::wrapping_integer(ty, value as i64),
        false => Err(Error::new("integer constant out of range for attribute")),
    };
    parser.blame(start, attribute).map(Some)
}

fn bare_array<'c, T: TryFrom<i128>>(
    parser: &mut Parser<'c, '_>,
    make: fn(&'c Context, &[T]) -> Attribute<'c>,
) -> Parsed<'c> {
    if !parser.at("[") {
        return attribute_at(parser, "#");
    }
    let mut values = SmallVec::<[T; 8]>::new();
    parser.list(Delimiter::Square, |parser| parser.integer().map(|value| values.push(value)))?;
    Ok(Some(make(parser.context(), &values)))
}

fn print_bare_array<'c>(array: Attribute<'c>, printer: &mut Printer<'_, 'c>) {
    printer.text("[");
    printer.list(ints(array), Printer::integer);
    printer.text("]");
}
