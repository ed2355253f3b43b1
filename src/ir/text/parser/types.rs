//! Builtin types.

use smallvec::SmallVec;

use super::{Delimiter, Parser, Result, memo};
use crate::{Attribute, DYNAMIC, FloatFormat, Signedness, Type};

type Types<'c> = SmallVec<[Type<'c>; 4]>;
type Shape = SmallVec<[i64; 6]>;

impl<'c> Parser<'c, '_> {
    /// Parses a type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type<'c>> {
        self.optional_type()?.ok_or_else(|| self.expected_type())
    }

    #[cold]
    fn expected_type(&self) -> crate::Diagnostic {
        const KEYWORDS: [&str; 7] =
            ["index", "none", "tensor", "memref", "vector", "tuple", "complex"];
        let hint = crate::core::suggest::did_you_mean(self.lexer.peek_word(), KEYWORDS);
        self.expected(format_args!("non-function type{hint}"))
    }

    /// Parses a type if one is next.
    pub fn optional_type(&mut self) -> Result<Option<Type<'c>>> {
        let word = self.lexer.peek_word();
        let (place, rule): (_, fn(&mut Self) -> _) = match word {
            "" if self.at("(") => return self.function_type().map(Some),
            "" if self.at("!") => return self.dialect_type().map(Some),
            "tensor" => (" in tensor type", Self::tensor),
            "memref" => (" in memref type", Self::memref),
            "vector" => (" in vector type", Self::vector),
            "tuple" => (" in tuple type", Self::tuple),
            "complex" => (" in complex type", |parser| Ok(Type::complex(parser.ty()?)?)),
            _ => return self.scalar_type(word),
        };
        let parse = |parser: &mut Self| {
            let start = parser.offset();
            parser.lexer.skip(word);
            let parsed = parser.nested(|parser| parser.in_angles_of([place; 2], rule));
            parser.blame(start, parsed)
        };
        self.memoized(|parser| &mut parser.known_types, memo::through_angles, parse).map(Some)
    }

    fn scalar_type(&mut self, word: &str) -> Result<Option<Type<'c>>> {
        let integer = |digits: &[u8], signedness| {
            let digit = |width: u32, &byte: &u8| {
                byte.is_ascii_digit()
                    .then(|| width.saturating_mul(10).saturating_add(u32::from(byte - b'0')))
            };
            let width = digits.iter().try_fold(0, digit).filter(|_| !digits.is_empty());
            let ty = width.map(|width| Type::integer_with(self.context, width, signedness));
            self.blame(self.offset(), ty.transpose())
        };
        let ty = match word.as_bytes() {
            b"index" => Some(Type::index(self.context)),
            b"none" => Some(Type::none(self.context)),
            [b'i', digits @ ..] => integer(digits, Signedness::Signless)?,
            [b's', b'i', digits @ ..] => integer(digits, Signedness::Signed)?,
            [b'u', b'i', digits @ ..] => integer(digits, Signedness::Unsigned)?,
            _ => FloatFormat::from_keyword(word).map(|format| Type::float(self.context, format)),
        };
        Ok(ty.inspect(|_| self.lexer.skip(word)))
    }

    /// `function-type ::= '(' types? ')' '->' function-results`
    pub(super) fn function_type(&mut self) -> Result<Type<'c>> {
        let start = self.offset();
        let (mut inputs, mut results) = (Types::new(), Types::new());
        self.nested(|parser| {
            parser.delimited_types(Delimiter::Paren, &mut inputs)?;
            parser.expect_in("->", " in function type")?;
            parser.function_results(&mut results)
        })?;
        self.blame(start, Type::function(self.context, &inputs, &results))
    }

    #[inline]
    fn delimited_types(
        &mut self,
        delimiter: Delimiter,
        types: &mut impl Extend<Type<'c>>,
    ) -> Result<()> {
        self.list(delimiter, |parser| parser.ty().map(|ty| types.extend([ty])))
    }

    /// Parses `type, type, …`, at least one.
    pub fn type_list(&mut self, types: &mut impl Extend<Type<'c>>) -> Result<()> {
        self.delimited_types(Delimiter::None, types)
    }

    /// Parses `: type`.
    #[inline]
    pub fn colon_type(&mut self) -> Result<Type<'c>> {
        self.expect(":")?;
        self.ty()
    }

    /// Parses `: type` if a colon is next.
    #[inline]
    pub fn optional_colon_type(&mut self) -> Result<Option<Type<'c>>> {
        self.eat(":").then(|| self.ty()).transpose()
    }

    /// Parses what follows the arrow of a function type: one type, or any number in parentheses.
    pub fn function_results(&mut self, types: &mut impl Extend<Type<'c>>) -> Result<()> {
        match self.at("(") {
            true => self.delimited_types(Delimiter::Paren, types),
            false => self.ty().map(|ty| types.extend([ty])),
        }
    }

    /// Parses `->` and [its results](Self::function_results) if an arrow is next.
    pub fn optional_arrow_type_list(&mut self, types: &mut impl Extend<Type<'c>>) -> Result<()> {
        if self.eat("->") { self.function_results(types) } else { Ok(()) }
    }

    /// Parses sizes that are each followed by `x`, such as `4x?x`. A `?` gives [`DYNAMIC`].
    pub fn dimension_list(&mut self, shape: &mut impl Extend<i64>) -> Result<()> {
        loop {
            let size = match self.lexer.peek() {
                b'?' if self.eat("?") => DYNAMIC,
                b'0'..=b'9' => self.dimension()?,
                _ => return Ok(()),
            };
            shape.extend([size]);
            self.dimension_separator()?;
        }
    }

    /// Reads only decimal digits, since `0x4xf32` is not a hexadecimal number.
    fn dimension(&mut self) -> Result<i64> {
        let digits = self.lexer.ascii(self.offset(), self.lexer.digits_end(self.offset()));
        let size = digits
            .parse()
            .map_err(|_| self.error("invalid dimension: expected a size below 2^63"))?;
        self.lexer.skip(digits);
        Ok(size)
    }

    fn dimension_separator(&mut self) -> Result<()> {
        if self.eat("x") { Ok(()) } else { Err(self.expected("'x' in dimension list")) }
    }

    /// `shape ::= '*' 'x' | dimension-list`. It is `None` when unranked.
    fn shape(&mut self) -> Result<Option<Shape>> {
        if self.eat("*") {
            return self.dimension_separator().map(|()| None);
        }
        let mut shape = Shape::new();
        self.dimension_list(&mut shape)?;
        Ok(Some(shape))
    }

    fn comma_attribute(&mut self) -> Result<Option<Attribute<'c>>> {
        self.eat(",")
            .then(|| self.optional_attribute()?.ok_or_else(|| self.expected("list element")))
            .transpose()
    }

    /// `shape type (',' encoding)?`
    fn tensor(&mut self) -> Result<Type<'c>> {
        let (shape, element) = (self.shape()?, self.ty()?);
        // MLIR takes no `strided<…>` here, which is a slip for `memref`.
        let encoding = if self.eat(",") && !self.at_keyword("strided") {
            self.optional_attribute()?
        } else {
            None
        };
        Ok(match (&shape, encoding) {
            (Some(shape), encoding) => Type::tensor_with(shape, element, encoding)?,
            (None, None) => Type::unranked_tensor(element)?,
            (None, Some(_)) => return Err(self.error("cannot apply encoding to unranked tensor")),
        })
    }

    /// `shape type (',' layout)? (',' memory-space)?`
    fn memref(&mut self) -> Result<Type<'c>> {
        let (shape, element) = (self.shape()?, self.ty()?);
        let (layout, space) =
            match (self.comma_attribute()?, self.comma_attribute()?, self.comma_attribute()?) {
                (Some(only), None, _) if !only.is_memref_layout()? => (None, Some(only)),
                (Some(first), Some(second), None)
                    if first.is_memref_layout()? && second.is_memref_layout()? =>
                {
                    return Err(self.error("a memref type has one layout; compose the two"));
                }
                (_, Some(last), None) | (_, _, Some(last)) if last.is_memref_layout()? => {
                    return Err(self.error("expected memory space to be last in memref type"));
                }
                (_, _, Some(_)) => {
                    return Err(self.error("multiple memory spaces specified in memref type"));
                }
                (layout, space, None) => (layout, space),
            };
        Ok(match (&shape, layout) {
            (Some(shape), layout) => Type::memref_with(shape, element, layout, space)?,
            (None, None) => Type::unranked_memref(element, space)?,
            (None, Some(_)) => {
                return Err(self.error("cannot have affine map for unranked memref type"));
            }
        })
    }

    /// `((size | '[' size ']') 'x')* type`
    fn vector(&mut self) -> Result<Type<'c>> {
        let (mut shape, mut scalable) = (Shape::new(), SmallVec::<[bool; 8]>::new());
        while matches!(self.lexer.peek(), b'[' | b'0'..=b'9') {
            let is_scalable = self.eat("[");
            shape.push(self.dimension()?);
            scalable.push(is_scalable);
            if is_scalable {
                self.expect("]").map_err(|error| {
                    error.with_prefix("missing ']' closing scalable dimension: ")
                })?;
            }
            self.dimension_separator()?;
        }
        Ok(Type::scalable_vector(&shape, &scalable, self.ty()?)?)
    }

    fn tuple(&mut self) -> Result<Type<'c>> {
        let mut types = Types::new();
        if !self.at(">") {
            self.type_list(&mut types)?;
        }
        Ok(Type::tuple(self.context, &types)?)
    }
}
