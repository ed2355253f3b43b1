//! The operations that compute a function of scalars, for each kind of number.

use std::cmp::Ordering;

use super::recipe::{Recipe, Slot};
use crate::{Attribute, Error, NamedAttribute, Result, Type, TypeKind};

/// How a conversion reads or writes an integer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

/// A function of two numbers, as its operation on floats, integers, booleans and complex numbers.
/// An empty name means that it has none.
#[derive(Clone, Copy)]
pub(super) struct Binary([&'static str; 4]);

pub(super) const ADD: Binary = Binary(["arith.addf", "arith.addi", "arith.ori", "complex.add"]);
pub(super) const SUB: Binary = Binary(["arith.subf", "arith.subi", "", "complex.sub"]);
pub(super) const MUL: Binary = Binary(["arith.mulf", "arith.muli", "arith.andi", "complex.mul"]);
pub(super) const DIV: Binary = Binary(["arith.divf", "arith.divsi", "", "complex.div"]);
pub(super) const DIV_UNSIGNED: Binary = Binary(["", "arith.divui", "", ""]);
pub(super) const MAX: Binary = Binary(["arith.maximumf", "arith.maxsi", "arith.maxsi", ""]);
pub(super) const MIN: Binary = Binary(["arith.minimumf", "arith.minsi", "arith.minsi", ""]);
pub(super) const MAX_UNSIGNED: Binary = Binary(["", "arith.maxui", "", ""]);
pub(super) const MIN_UNSIGNED: Binary = Binary(["", "arith.minui", "", ""]);
pub(super) const POWF: Binary = Binary(["math.powf", "", "", ""]);

impl<'c> Recipe<'_, 'c> {
    pub(super) fn binary(&mut self, function: Binary, left: Slot, right: Slot) -> Result<Slot> {
        let Binary([float, integer, boolean, complex]) = function;
        let (ty, other) = (self.ty(left), self.ty(right));
        let name = match (ty.kind(), other.kind()) {
            (TypeKind::Float(_), TypeKind::Float(_)) => float,
            (TypeKind::Integer { width: 1, .. }, TypeKind::Integer { width: 1, .. }) => boolean,
            (TypeKind::Integer { .. }, TypeKind::Integer { .. }) => integer,
            (TypeKind::Complex(_), TypeKind::Complex(_)) => complex,
            _ => "",
        };
        if name.is_empty() {
            return Err(Error::new(format_args!("cannot compute on '{ty}' and '{other}'")));
        }
        Ok(self.add(name, &[left, right], ty))
    }

    /// The type of `value`, for a function that only floats have.
    pub(super) fn float_type(&self, value: Slot) -> Result<Type<'c>> {
        match self.ty(value) {
            ty if ty.is_float() => Ok(ty),
            ty => Err(Error::new(format_args!("computes on floats, and not on '{ty}'"))),
        }
    }

    pub(super) fn integer_constant(&mut self, value: i64, ty: Type<'c>) -> Result<Slot> {
        let value = NamedAttribute::new("value", Attribute::integer(ty, value)?);
        Ok(self.add_with("arith.constant", &[], [value], ty))
    }

    pub(super) fn float_constant(&mut self, value: f64, ty: Type<'c>) -> Result<Slot> {
        let value = NamedAttribute::new("value", Attribute::float(ty, value)?);
        Ok(self.add_with("arith.constant", &[], [value], ty))
    }

    /// `value` as a `to`.
    pub(super) fn cast(&mut self, sign: Sign, value: Slot, to: Type<'c>) -> Result<Slot> {
        let from = self.ty(value);
        if from == to {
            return Ok(value);
        }
        let by_sign = |signed, unsigned| if sign == Sign::Signed { signed } else { unsigned };
        let name = match (from.kind(), to.kind(), from.bit_width().cmp(&to.bit_width())) {
            (_, TypeKind::Complex(part), _) if part.is_float() => {
                return self.cast_to_complex(sign, value, part, to);
            }
            (TypeKind::Index, TypeKind::Integer { .. }, _) => "arith.index_cast",
            (TypeKind::Float(_), TypeKind::Integer { .. }, _) => {
                by_sign("arith.fptosi", "arith.fptoui")
            }
            (TypeKind::Integer { .. }, TypeKind::Float(_), _) => {
                by_sign("arith.sitofp", "arith.uitofp")
            }
            (TypeKind::Integer { .. }, TypeKind::Integer { .. }, Ordering::Less) => {
                by_sign("arith.extsi", "arith.extui")
            }
            (TypeKind::Integer { .. }, TypeKind::Integer { .. }, Ordering::Greater) => {
                "arith.trunci"
            }
            (TypeKind::Float(_), TypeKind::Float(_), Ordering::Less) => "arith.extf",
            (TypeKind::Float(_), TypeKind::Float(_), Ordering::Greater) => "arith.truncf",
            _ => return Err(cannot_convert(self.ty(value), to)),
        };
        Ok(self.add(name, &[value], to))
    }

    fn cast_to_complex(
        &mut self,
        sign: Sign,
        value: Slot,
        part: Type<'c>,
        to: Type<'c>,
    ) -> Result<Slot> {
        let parts = match self.ty(value).kind() {
            TypeKind::Complex(from) if from.is_float() => {
                let [real, imaginary] =
                    ["complex.re", "complex.im"].map(|name| self.add(name, &[value], from));
                [self.cast(sign, real, part)?, self.cast(sign, imaginary, part)?]
            }
            TypeKind::Float(_) | TypeKind::Integer { .. } => {
                [self.cast(sign, value, part)?, self.float_constant(0.0, part)?]
            }
            _ => return Err(cannot_convert(self.ty(value), to)),
        };
        Ok(self.add("complex.create", &parts, to))
    }
}

#[cold]
fn cannot_convert(from: Type<'_>, to: Type<'_>) -> Error {
    Error::new(format_args!("cannot convert '{from}' to '{to}'"))
}
