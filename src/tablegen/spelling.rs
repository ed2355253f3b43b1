//! How a format writes an attribute, or a parameter of a type or attribute.

use serde::{Deserialize, Serialize};

use super::enumeration::Enumeration;
use crate::define::attr::Parsed;
use crate::define::format::fit::{ANY_ATTRIBUTE, ANY_TYPE, NUMBER, Tokens, can_strip};
use crate::ir::literal;
use crate::parser::{Delimiter, Parser};
use crate::{Attribute, AttributeKind, Context, Error, Printer, Result, StringAttr, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) enum Spelling {
    /// As anywhere else.
    Whole,
    /// Likewise, for one that starts with this character.
    Opening(char),
    /// Without its type, which this text spells.
    Number(String),
    String,
    /// A string, as `@name`.
    Symbol,
    /// `[1, 2]`, for a dense array of this type.
    DenseArray(String),
    /// Without the name of the dialect's attribute that it is.
    Stripped(String),
    Type,
    /// Without the name of the dialect's type that it is.
    StrippedType(String),
    /// An integer, as the name of its case.
    Case(Enumeration),
    /// Only C++ knows.
    Cpp,
}

/// Marks an attribute that a format writes without the space that would follow its name. MLIR 22
/// keeps that space, as in `compare  LT`, and the MLIR in JAX does not.
pub(super) struct Unspaced;
crate::interface!(Unspaced);

fn type_called<'c>(context: &'c Context, text: &str) -> Result<Type<'c>> {
    let no_type = || Error::new(format_args!("'{text}' is not a type"));
    literal(context, text)?.as_type().ok_or_else(no_type)
}

impl Spelling {
    /// Reads a value, if one is next.
    pub(super) fn parse<'c>(&self, parser: &mut Parser<'c, '_>) -> Parsed<'c> {
        let (context, start) = (parser.context(), parser.offset());
        let is_number = parser.next_byte().is_ascii_digit()
            || parser.at("-") && !parser.at("->")
            || matches!(parser.peek_keyword(), Some("true" | "false"));
        let parsed = match self {
            Spelling::Whole => return parser.optional_attribute(),
            Spelling::Case(enumeration) => return enumeration.parse(parser),
            Spelling::Symbol => return Ok(parser.optional_symbol_name()?.map(Attribute::from)),
            Spelling::Number(ty) if is_number => {
                parser.attribute_of_type(type_called(context, ty)?)
            }
            Spelling::Opening(first) if char::from(parser.next_byte()) == *first => {
                parser.attribute()
            }
            Spelling::String if parser.at("\"") => Ok(Attribute::string(context, parser.string()?)),
            Spelling::DenseArray(ty) if parser.at("[") => {
                return dense_array(parser, type_called(context, ty)?).map(Some);
            }
            Spelling::Stripped(name) => parser.stripped_attribute(name),
            Spelling::StrippedType(name) if parser.at("<") => {
                Ok(Attribute::from_type(parser.stripped_type(name)?)?)
            }
            Spelling::Type | Spelling::StrippedType(_) => {
                return Ok(parser.optional_type()?.map(Attribute::from_type).transpose()?);
            }
            // An alias.
            _ if parser.at("#") => parser.attribute(),
            _ => return Ok(None),
        };
        // Only trying can tell whether a stripped attribute is next.
        let is_absent =
            matches!(self, Spelling::Stripped(_)) && parser.offset() == start && !parser.at("#");
        if is_absent { Ok(None) } else { parsed.map(Some) }
    }

    /// The tokens by which [`parse`](Self::parse) knows a value, where those are certain.
    pub(super) fn starts(&self) -> Tokens {
        match self {
            Spelling::Whole => ANY_ATTRIBUTE,
            Spelling::Type => ANY_TYPE,
            Spelling::Number(_) => &[NUMBER],
            Spelling::String => &["\""],
            Spelling::Opening('@') | Spelling::Symbol => &["@"],
            Spelling::Opening('[') | Spelling::DenseArray(_) => &["["],
            Spelling::Opening('{') => &["{"],
            _ => &[],
        }
    }

    /// Whether what [`print`](Self::print) writes reads back as `value`.
    pub(super) fn fits(&self, value: Attribute<'_>) -> bool {
        let is = |ty, text| type_called(value.context(), text) == Ok(ty);
        match (self, value.kind()) {
            (Spelling::Whole, _)
            | (Spelling::Opening('['), AttributeKind::Array(_))
            | (Spelling::Opening('{'), AttributeKind::Dictionary(_))
            | (Spelling::Opening('@'), AttributeKind::SymbolRef { .. })
            | (Spelling::String | Spelling::Symbol, AttributeKind::String { ty: None, .. })
            | (Spelling::Stripped(_), AttributeKind::Opaque { .. })
            | (Spelling::Type, AttributeKind::Type(_)) => true,
            (
                Spelling::Number(text),
                AttributeKind::Integer { ty, .. } | AttributeKind::Float { ty, .. },
            ) => is(ty, text),
            (Spelling::DenseArray(text), AttributeKind::DenseArray(array)) => {
                is(array.element_type(), text)
            }
            (Spelling::Stripped(wanted), AttributeKind::Dialect { name, .. }) => {
                name.as_str() == wanted
            }
            (Spelling::StrippedType(wanted), AttributeKind::Type(ty)) => can_strip(ty, wanted),
            (Spelling::Case(cases), _) => {
                cases.value_of(value).and_then(|it| cases.text(it)).is_some()
            }
            _ => false,
        }
    }

    /// Writes a value that [fits](Self::fits).
    pub(super) fn print<'c>(&self, value: Attribute<'c>, printer: &mut Printer<'_, 'c>) {
        match (self, value.kind()) {
            (Spelling::Number(_), _) => printer.attribute_eliding_type(value),
            (Spelling::Symbol, _) => {
                printer.symbol_name(value.as_string().map_or(&[][..], StringAttr::as_bytes))
            }
            (Spelling::DenseArray(_), AttributeKind::DenseArray(array)) => {
                printer.text("[");
                let elements = (0..array.len()).filter_map(|index| array.get(index));
                printer.list(elements, Printer::attribute_eliding_type);
                printer.text("]");
            }
            (Spelling::Stripped(_), _) if matches!(value.interface(), Ok(Some(Unspaced))) => {
                printer.unspaced_attribute(value)
            }
            (Spelling::Stripped(_), _) => printer.stripped_attribute(value),
            (Spelling::StrippedType(_), AttributeKind::Type(ty)) => printer.stripped_type(ty),
            (Spelling::Case(enumeration), _) => enumeration.print(value, printer),
            _ => printer.attribute(value),
        }
    }
}

fn dense_array<'c>(
    parser: &mut Parser<'c, '_>,
    element: Type<'c>,
) -> Result<Attribute<'c>, crate::Diagnostic> {
    if element.signless_width() == Some(64) {
        let mut values = smallvec::SmallVec::<[i64; 8]>::new();
        parser.list(Delimiter::Square, |parser| parser.integer().map(|it| values.push(it)))?;
        return Ok(Attribute::i64_array(parser.context(), &values));
    }
    let (start, mut values) = (parser.offset(), Vec::new());
    parser.list(Delimiter::Square, |it| it.attribute_of_type(element).map(|it| values.push(it)))?;
    let pack = || {
        let mut bytes = Vec::new();
        for value in values.iter().copied() {
            let one = Attribute::dense(Type::vector(&[1], element)?, &[value])?;
            bytes.extend(one.as_dense().into_iter().flat_map(|dense| dense.bytes()));
        }
        Attribute::dense_array(element, &bytes)
    };
    parser.blame(start, pack())
}
