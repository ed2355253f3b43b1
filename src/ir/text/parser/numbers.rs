//! Numeric literals, which mean something only once their type is known.

use num_bigint::{BigInt, BigUint};

use super::lexer::Number;
use super::{MAX_LITERAL_BITS, Parser, Result};
use crate::{Attribute, Diagnostic, FloatFormat, FloatValue, IntegerRange, Signedness, Type};

/// A number as it is written.
#[derive(Clone, Copy)]
pub(super) struct Literal<'s> {
    start: usize,
    negative: bool,
    number: Number<'s>,
}

/// Where a literal stands, on which MLIR's wording of an error depends.
#[derive(Clone, Copy)]
pub(super) enum Site {
    Attribute,
    Element,
}

pub(super) enum Integer {
    Small(i64),
    Big(BigInt),
}

/// What the literals of a type are read as.
#[derive(Clone, Copy)]
pub(super) enum NumberKind {
    Integer(IntegerRange),
    Float(FloatFormat),
}

impl NumberKind {
    #[inline]
    pub(super) fn of(ty: Type<'_>) -> Option<Self> {
        IntegerRange::of(ty).map(Self::Integer).or_else(|| ty.float_format().map(Self::Float))
    }
}

impl<'c, 's> Parser<'c, 's> {
    #[inline]
    pub(super) fn literal(&mut self) -> Result<Literal<'s>> {
        let start = self.offset();
        let negative = self.eat("-");
        match self.lexer.number() {
            Some(number) => Ok(Literal { start, negative, number }),
            None => Err(self.expected("constant integer or floating point value")),
        }
    }

    /// `'-'? number (':' type)?`
    pub(super) fn number_attribute(&mut self, ty: Option<Type<'c>>) -> Result<Attribute<'c>> {
        let literal = self.literal()?;
        let ty = self.attribute_type(ty)?.unwrap_or_else(|| match literal.number {
            Number::Float(_) => Type::f64(self.context),
            _ => Type::i64(self.context),
        });
        Ok(match NumberKind::of(ty) {
            Some(NumberKind::Float(format)) => {
                Attribute::from_float(self.context, self.float_value(literal, format)?)
            }
            Some(NumberKind::Integer(range)) => {
                match self.integer_value(literal, range, Site::Attribute)? {
                    Integer::Small(value) => Attribute::integer(ty, value)?,
                    Integer::Big(value) => Attribute::big_integer(ty, &value)?,
                }
            }
            None => {
                let what = if let Number::Float(_) = literal.number {
                    "floating point value"
                } else {
                    "integer literal"
                };
                let message = format!("{what} not valid for specified type '{ty}'");
                return Err(self.error_at(literal.start, message));
            }
        })
    }

    #[inline]
    pub(super) fn integer_value(
        &self,
        literal: Literal<'_>,
        range: IntegerRange,
        site: Site,
    ) -> Result<Integer> {
        match literal.number.to_u64() {
            Some(magnitude @ ..0x8000_0000_0000_0000) => {
                let value = if literal.negative {
                    -magnitude.cast_signed()
                } else {
                    magnitude.cast_signed()
                };
                if !range.holds(value.into()) || literal.negative && value == 0 {
                    return Err(self.out_of_range(literal, range, site));
                }
                Ok(Integer::Small(value))
            }
            _ => self.big_integer_value(literal, range, site),
        }
    }

    #[cold]
    fn big_integer_value(
        &self,
        literal: Literal<'_>,
        range: IntegerRange,
        site: Site,
    ) -> Result<Integer> {
        let (digits, radix) = match literal.number {
            Number::Decimal(digits) => (digits, 10),
            Number::Hex(digits) => (digits, 16),
            Number::Float(_) => {
                let message = match site {
                    Site::Attribute => {
                        "floating point value not valid for specified type, which is an integer"
                    }
                    Site::Element => "expected integer elements, but parsed floating-point",
                };
                return Err(self.error_at(literal.start, message));
            }
        };
        // A digit is worth more than three bits, so a longer literal need not be converted at all.
        let digits = digits.trim_start_matches('0').as_bytes();
        let magnitude = Some(digits)
            .filter(|digits| digits.len() <= MAX_LITERAL_BITS as usize / 3)
            .and_then(|digits| BigUint::parse_bytes(digits, radix))
            .filter(|magnitude| magnitude.bits() <= MAX_LITERAL_BITS.into());
        let Some(magnitude) = magnitude else {
            let message = format!("integer literals are limited to {MAX_LITERAL_BITS} bits");
            return Err(self.error_at(literal.start, message));
        };
        let value = if literal.negative { -BigInt::from(magnitude) } else { magnitude.into() };
        if range.holds_big(&value) {
            Ok(Integer::Big(value))
        } else {
            Err(self.out_of_range(literal, range, site))
        }
    }

    #[cold]
    fn out_of_range(&self, literal: Literal<'_>, range: IntegerRange, site: Site) -> Diagnostic {
        let (negative, subject) = match site {
            Site::Attribute => {
                ("negative integer literal not valid for unsigned integer type", "attribute")
            }
            Site::Element => {
                ("expected unsigned integer elements, but parsed negative value", "type")
            }
        };
        let message = match (literal.negative, range.signedness, literal.number.to_u64()) {
            (true, Signedness::Unsigned, _) => negative.to_owned(),
            (true, _, Some(0)) => {
                format!(
                    "integer constant out of range for {subject}: write zero without a minus sign"
                )
            }
            _ => format!("integer constant out of range for {subject} of width {}", range.width),
        };
        self.error_at(literal.start, message)
    }

    #[inline]
    pub(super) fn float_value(
        &self,
        literal: Literal<'_>,
        format: FloatFormat,
    ) -> Result<FloatValue> {
        let Number::Float(text) = literal.number else {
            return self.float_from_bits(literal, format);
        };
        let end = literal.start + usize::from(literal.negative) + text.len();
        let value = match self.lexer.ascii(literal.start, end) {
            signed
                if literal.negative
                    && !signed.as_bytes().get(1).is_some_and(u8::is_ascii_digit) =>
            {
                FloatValue::from_decimal(format, &format!("-{text}"))
            }
            signed => FloatValue::from_decimal(format, signed),
        };
        value.ok_or_else(|| {
            let message = format!(
                "floating point value not valid for specified type: it does not fit in '{}'; \
                 use a type whose range includes it",
                format.keyword()
            );
            self.error_at(literal.start, message)
        })
    }

    fn float_from_bits(&self, literal: Literal<'_>, format: FloatFormat) -> Result<FloatValue> {
        let error = |message| self.error_at(literal.start, message);
        let Number::Hex(digits) = literal.number else {
            let cure =
                self.note_at(literal.start, "add a trailing dot to make the literal a float");
            return Err(error("unexpected decimal integer literal for a floating point value")
                .with_note(cure));
        };
        if literal.negative {
            return Err(error("hexadecimal float literal should not have a leading minus"));
        }
        match u128::from_str_radix(digits, 16) {
            Ok(bits) if bits.unbounded_shr(format.width()) == 0 => {
                Ok(FloatValue::from_bits(format, bits))
            }
            _ => Err(error("hexadecimal float constant out of range for type")),
        }
    }
}
