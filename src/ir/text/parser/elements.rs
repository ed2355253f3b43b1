//! Constants of many elements: `array<…>`, `dense<…>`, `sparse<…>` and `dense_resource<…>`.
//!
//! The type of a dense literal comes after it. Rather than keep millions of tokens until then, the
//! parser skips the literal, reads the type, and comes back to turn each number into its bytes.

use std::borrow::Cow;

use bumpalo::Bump;
use smallvec::SmallVec;

use super::expansion::PART;
use super::numbers::{Integer, NumberKind, Site};
use super::{Delimiter, MAX_LITERAL_BITS, Parser, Result};
use crate::ir::MAX_LISTED_RANK;
use crate::{Attribute, Diagnostic, Resource, Type, TypeKind};

/// The elements of a literal, as they are read.
struct Elements<'e> {
    /// `None` if the elements are strings.
    number: Option<NumberKind>,
    is_complex: bool,
    /// The bytes of one number.
    size: usize,
    bytes: Vec<u8>,
    strings: Vec<&'e [u8]>,
    /// Holds the strings that differ from their text.
    unescaped: &'e Bump,
    /// Whether `bytes` were written as one hexadecimal string.
    is_packed: bool,
    /// The length of the lists at each depth, once one of them has ended.
    lengths: SmallVec<[Option<i64>; 4]>,
    /// The depth at which elements stand, once it is known.
    rank: Option<usize>,
}

impl<'e> Elements<'e> {
    fn new(element: Type<'_>, unescaped: &'e Bump) -> Result<Self> {
        let (scalar, is_complex) = match element.kind() {
            TypeKind::Complex(part) => (part, true),
            _ => (element, false),
        };
        if scalar.bit_width().is_some_and(|width| width > MAX_LITERAL_BITS) {
            let message =
                format!("the elements of a literal are limited to {MAX_LITERAL_BITS} bits");
            return Err(Diagnostic::error(message));
        }
        Ok(Elements {
            number: NumberKind::of(scalar),
            is_complex,
            size: scalar.storage_size().unwrap_or(0),
            bytes: Vec::new(),
            strings: Vec::new(),
            unescaped,
            is_packed: false,
            lengths: SmallVec::new(),
            rank: None,
        })
    }

    /// Makes room for the elements of `ty`, or for as many as `text_size` bytes can spell.
    fn reserve(&mut self, ty: Type<'_>, text_size: usize) {
        let count = ty.as_shaped().and_then(|shaped| shaped.element_count()).unwrap_or(0);
        let count = count.min(text_size as u64 / 2) as usize;
        match self.number {
            Some(_) => self.bytes.reserve(count * self.size.min(16) + 16),
            None => self.strings.reserve(count),
        }
    }

    /// The shape that the brackets spell. It is empty for a splat.
    fn shape(&self) -> SmallVec<[i64; 4]> {
        self.lengths.iter().flatten().copied().collect()
    }

    /// Appends a number given by its low bytes, extended with its sign.
    #[inline]
    fn push(&mut self, low: &[u8], negative: bool) {
        let end = self.bytes.len() + self.size;
        // Copying a fixed size and cutting back is faster than copying a variable one.
        self.bytes.extend_from_slice(low);
        self.bytes.resize(end, if negative { 0xFF } else { 0 });
    }

    fn into_attribute(self, ty: Type<'_>) -> crate::Result<Attribute<'_>> {
        match self.number {
            Some(_) if self.is_packed => Attribute::dense_from_packed_bytes(ty, &self.bytes)
                .map_err(|error| {
                    error.during(format_args!(
                        "elements hex data size is invalid for provided type: '{ty}'"
                    ))
                }),
            None => Attribute::dense_strings(ty, &self.strings),
            Some(_) => Attribute::dense_from_bytes(ty, &self.bytes),
        }
    }
}

impl<'c, 's> Parser<'c, 's> {
    /// `type (':' number (',' number)*)?`
    pub(super) fn dense_array(&mut self) -> Result<Attribute<'c>> {
        let element = self.ty()?;
        let unescaped = Bump::new();
        let mut elements = Elements::new(element, &unescaped)?;
        if let Some(kind) = elements.number.filter(|_| !self.at(">")) {
            self.expect_in(":", " after dense array type")?;
            let is_boolean = matches!(kind, NumberKind::Integer(range) if range.width == 1);
            self.list(Delimiter::None, |parser| {
                match is_boolean && parser.peek_keyword().is_none() {
                    true => Err(parser.expected("'true' or 'false' values for i1 type")),
                    false => parser.number_element(kind, &mut elements),
                }
            })?;
        }
        Ok(Attribute::dense_array(element, &elements.bytes)?)
    }

    /// `'<' literal? '>' ':' type`
    pub(super) fn dense(&mut self, ty: Option<Type<'c>>) -> Result<Attribute<'c>> {
        self.with_elements_type(["dense", " after 'dense'"], ty, |parser, ty, shape, size| {
            let unescaped = Bump::new();
            let mut elements = Elements::new(ty.element_or_self(), &unescaped)?;
            if parser.at("[") {
                elements.reserve(ty, size);
            }
            if !parser.at(">") {
                parser.elements_literal(&mut elements)?;
            } else if !shape.contains(&0) {
                return Err(parser.error(format_args!(
                    "parsed zero elements, but type ('{ty}') expected at least 1"
                )));
            }
            let written = elements.shape();
            if !written.is_empty() && *written != *shape {
                return Err(Diagnostic::error(format_args!(
                    "inferred shape of elements literal ({written:?}) does not match type \
                     ({shape:?})"
                )));
            }
            Ok(elements.into_attribute(ty)?)
        })
    }

    /// `'<' (indices ',' values)? '>' ':' type`
    pub(super) fn sparse(&mut self, ty: Option<Type<'c>>) -> Result<Attribute<'c>> {
        self.with_elements_type(["sparse", " after 'sparse'"], ty, |parser, ty, shape, _| {
            let unescaped = Bump::new();
            let (index, element) = (Type::i64(parser.context), ty.element_or_self());
            let (mut indices, mut values) =
                (Elements::new(index, &unescaped)?, Elements::new(element, &unescaped)?);
            let is_empty = parser.at(">");
            if !is_empty {
                parser.nested_elements(0, &mut indices)?;
                parser.expect(",")?;
                parser.elements_literal(&mut values)?;
            }
            let (mut index_shape, mut value_shape) = (indices.shape(), values.shape());
            if index_shape.is_empty() {
                index_shape.extend([i64::from(!is_empty), shape.len() as i64]);
            }
            if value_shape.is_empty() {
                value_shape.push(index_shape[0]);
            }
            let indices = indices.into_attribute(Type::tensor(&index_shape, index)?)?;
            let values = values.into_attribute(Type::tensor(&value_shape, element)?)?;
            Ok(Attribute::sparse(ty, indices, values)?)
        })
    }

    /// `'<' name '>' ':' type`
    pub(super) fn dense_resource(&mut self, ty: Option<Type<'c>>) -> Result<Attribute<'c>> {
        let name = self.in_angles_of([" after 'dense_resource'", ""], Self::resource_key)?;
        let ty = self.attribute_type(ty)?.ok_or_else(|| self.expected("':'"))?;
        Ok(Attribute::dense_resource(ty, self.resource(&name))?)
    }

    /// The resource that this text means by `name`.
    pub(super) fn resource(&mut self, name: &[u8]) -> Resource<'c> {
        let context = self.context;
        *self.resources.entry(name.to_vec()).or_insert_with(|| Resource::new(context, name))
    }

    /// Reads the type after `<…>`, then runs `body` on what the brackets hold, with the type, its
    /// shape and the size of that text.
    fn with_elements_type(
        &mut self,
        [keyword, place]: [&str; 2],
        known: Option<Type<'c>>,
        body: impl FnOnce(&mut Self, Type<'c>, &[i64], usize) -> Result<Attribute<'c>>,
    ) -> Result<Attribute<'c>> {
        let before = self.lexer;
        self.in_angles_of([place, ""], Self::skip_literal)?;
        let start = self.offset();
        let ty = self.attribute_type(known)?.ok_or_else(|| self.expected("':'"))?;
        if ty.is_foreign() {
            let after = std::mem::replace(&mut self.lexer, before);
            let parsed = self.foreign_elements(keyword, ty)?;
            self.lexer = after;
            return Ok(parsed);
        }
        let shape = ty.as_shaped().and_then(|shaped| shaped.static_shape()).ok_or_else(|| {
            let rule = if ty.as_shaped().is_some() {
                "type must have static shape"
            } else {
                "must be a shaped type"
            };
            self.error_at(start, format_args!("elements literal {rule}, not '{ty}'"))
        })?;
        self.spend(shape.len() * PART, "literals of very high rank")?;
        let after = std::mem::replace(&mut self.lexer, before);
        let parsed = self.in_angles(|parser| body(parser, ty, shape, start - before.offset()))?;
        self.lexer = after;
        Ok(parsed)
    }

    /// Moves to the first `>` that is in no string or comment.
    fn skip_literal(&mut self) -> Result<()> {
        while !self.at(">") {
            let rest = self.lexer.rest();
            // Between strings there is only a comma, which is not worth starting a search for.
            let near = rest.iter().take(4).position(|byte| b">\"/".contains(byte));
            let Some(stop) = near.or_else(|| memchr::memchr3(b'>', b'"', b'/', rest)) else {
                return Err(self.error("expected '>' to close this literal"));
            };
            self.lexer.advance_to(self.offset() + stop);
            if self.optional_string()?.is_none() && self.at("/") {
                return Err(self.expected("element literal of primitive type"));
            }
        }
        Ok(())
    }

    fn elements_literal<'e>(&mut self, elements: &mut Elements<'e>) -> Result<()>
    where
        's: 'e,
    {
        if elements.number.is_some() && self.at("\"") {
            elements.bytes = self.hex_string()?;
            elements.is_packed = true;
            return Ok(());
        }
        self.nested_elements(0, elements)
    }

    /// `'"0x' (hex-digit hex-digit)* '"'`
    pub(super) fn hex_string(&mut self) -> Result<Vec<u8>> {
        let start = self.offset();
        let text = self.string()?;
        let bytes = text.starts_with(b"0x").then(|| const_hex::decode(&text).ok()).flatten();
        bytes.ok_or_else(|| {
            self.error_at(start, "expected string containing hex digits starting with `0x`")
        })
    }

    /// `literal ::= element | '[' (literal (',' literal)*)? ']'`
    #[inline]
    fn nested_elements<'e>(&mut self, depth: usize, elements: &mut Elements<'e>) -> Result<()>
    where
        's: 'e,
    {
        if self.at("[") {
            return self.element_list(depth, elements);
        }
        if *elements.rank.get_or_insert(depth) != depth {
            return Err(self.ragged());
        }
        match elements.number {
            Some(kind) if !elements.is_complex => self.number_element(kind, elements),
            _ => self.rare_element(elements),
        }
    }

    fn element_list<'e>(&mut self, depth: usize, elements: &mut Elements<'e>) -> Result<()>
    where
        's: 'e,
    {
        if elements.rank.is_some_and(|rank| depth >= rank) {
            return Err(self.ragged());
        }
        if elements.lengths.len() == depth {
            elements.lengths.push(None);
        }
        let mut length = 0;
        let mut list = |parser: &mut Self| {
            parser.list(Delimiter::Square, |parser| {
                length += 1;
                parser.nested_elements(depth + 1, elements)
            })
        };
        // The brackets that the printer writes must read back however deep the literal stands.
        if depth < MAX_LISTED_RANK { list(self) } else { self.nested(list) }?;
        elements.rank.get_or_insert(depth + 1);
        match *elements.lengths[depth].get_or_insert(length) == length {
            true => Ok(()),
            false => Err(self.ragged()),
        }
    }

    #[cold]
    fn ragged(&self) -> Diagnostic {
        self.error("tensor literal is invalid; ranks are not consistent between elements")
    }

    /// A string, or a complex number.
    fn rare_element<'e>(&mut self, elements: &mut Elements<'e>) -> Result<()>
    where
        's: 'e,
    {
        let Some(kind) = elements.number else {
            elements.strings.push(match self.string()? {
                Cow::Borrowed(text) => text,
                Cow::Owned(text) => elements.unescaped.alloc_slice_copy(&text),
            });
            return Ok(());
        };
        self.expect("(")?;
        self.number_element(kind, elements)?;
        self.expect_in(",", " between complex elements")?;
        self.number_element(kind, elements)?;
        self.expect_in(")", " after complex elements")
    }

    #[inline]
    fn number_element(&mut self, kind: NumberKind, elements: &mut Elements<'_>) -> Result<()> {
        self.spend(elements.size, "literals of very wide elements")?;
        if matches!(self.lexer.peek(), b't' | b'f') {
            return self.boolean_element(kind, elements);
        }
        let literal = self.literal()?;
        match kind {
            NumberKind::Float(format) => {
                elements.push(&self.float_value(literal, format)?.bits().to_le_bytes(), false)
            }
            NumberKind::Integer(range) => {
                match self.integer_value(literal, range, Site::Element)? {
                    Integer::Small(value) => elements.push(&value.to_le_bytes(), value < 0),
                    Integer::Big(value) => elements
                        .push(&value.to_signed_bytes_le(), value.sign() == num_bigint::Sign::Minus),
                }
            }
        }
        Ok(())
    }

    fn boolean_element(&mut self, kind: NumberKind, elements: &mut Elements<'_>) -> Result<()> {
        let word = self.lexer.peek_word();
        let value: bool =
            word.parse().map_err(|_| self.expected("element literal of primitive type"))?;
        if !matches!(kind, NumberKind::Integer(range) if range.width == 1) {
            return Err(self.error("expected i1 type for 'true' or 'false' values"));
        }
        self.lexer.skip(word);
        elements.push(&[value.into()], false);
        Ok(())
    }
}
