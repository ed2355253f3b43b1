//! `arith` as LLVM IR. Overflow and fast-math flags only permit things, so they are left out.

use std::cmp::Ordering;

use crate::dialects::arith::{CmpFOp, CmpIOp, ConstantOp, RoundingMode, TruncFOp};
use crate::llvm::{Operand, Writer, translation, type_name, type_names};
use crate::{Attribute, Diagnostic, Error, Extension, Op, OpView, Result, Type};

/// A longer constant gets a register, since each use repeats its text.
const LONGEST_INLINE_CONSTANT: usize = 100;

/// The translation of `arith`, without the scaling conversions.
pub fn arith_to_llvm() -> Extension {
    translation("arith", translate)
}

fn translate<'a, 'c>(op: Op<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> {
    let (types, operands) = (type_names(op.result_types())?, writer.values(op.operands())?);
    let (Some(ty), Some(name)) = (types.first(), op.name().as_str().strip_prefix("arith.")) else {
        return Ok(false);
    };
    let is_on_buffers = || op.result_types().any(|ty| ty.as_shaped().is_some());
    let result = match (name, &operands[..]) {
        ("constant" | "index_cast" | "index_castui" | "bitcast", _) if is_on_buffers() => {
            return Err(op.error(
                "has no translation to LLVM IR for a whole buffer; use a memref.global for a \
                 constant, and cast elements one by one",
            ));
        }
        ("constant", []) => match constant(ConstantOp::wrap(op).value(), ty)? {
            long if long.name.len() > LONGEST_INLINE_CONSTANT => {
                cast(writer, "bitcast", &long, ty)?
            }
            short => short,
        },
        ("negf", [x]) => writer.instruction(ty, format_args!("fneg {x}"))?,
        ("index_cast", [x]) => resize(writer, "sext", x, ty)?,
        ("index_castui", [x]) => resize(writer, "zext", x, ty)?,
        ("truncf", [x]) => match TruncFOp::wrap(op).roundingmode() {
            None | Some(RoundingMode::ToNearestEven) => cast(writer, "fptrunc", x, ty)?,
            Some(mode) => {
                let mode = mode.keyword();
                return Err(op.error(format_args!(
                    "has no translation to LLVM IR that rounds {mode}; drop the mode"
                )));
            }
        },
        (_, [x]) => match cast_opcode(name) {
            Some(opcode) => cast(writer, opcode, x, ty)?,
            None => return Ok(false),
        },
        ("cmpi", [a, b]) => compare(writer, "icmp", CmpIOp::wrap(op).predicate().keyword(), a, b)?,
        ("cmpf", [a, b]) => compare(writer, "fcmp", CmpFOp::wrap(op).predicate().keyword(), a, b)?,
        ("remsi", [a, b]) => signed_remainder(writer, a, b)?,
        ("ceildivui" | "ceildivsi" | "floordivsi", [a, b]) => rounded_division(writer, name, a, b)?,
        ("addui_extended" | "mulsi_extended" | "mului_extended", [a, b]) => {
            if name != "addui_extended" {
                // The product takes twice the width, which LLVM may not have.
                type_name(Type::integer(op.context(), 2 * width(ty))?)?;
            }
            let results = extended(writer, name, a, b)?;
            return Ok(writer.define(op, results).map(|()| true)?);
        }
        (_, [a, b]) => match (binary_opcode(name), intrinsic(name)) {
            (Some(opcode), _) => binary(writer, opcode, a, b)?,
            (_, Some(intrinsic)) => {
                let suffix = op
                    .result_types()
                    .next()
                    .and_then(Type::float_format)
                    .map_or(&**ty, |it| it.keyword());
                writer
                    .call_external(&format!("llvm.{intrinsic}.{suffix}"), &operands, &types)?
                    .remove(0)
            }
            _ => return Ok(false),
        },
        ("select", [condition, a, b]) => {
            writer.instruction(ty, format_args!("select {condition}, {a}, {b}"))?
        }
        _ => return Ok(false),
    };
    writer.define(op, [result])?;
    Ok(true)
}

fn binary_opcode(name: &str) -> Option<&'static str> {
    Some(match name {
        "addi" => "add",
        "subi" => "sub",
        "muli" => "mul",
        "divsi" => "sdiv",
        "divui" => "udiv",
        "remui" => "urem",
        "andi" => "and",
        "ori" => "or",
        "xori" => "xor",
        "shli" => "shl",
        "shrsi" => "ashr",
        "shrui" => "lshr",
        "addf" => "fadd",
        "subf" => "fsub",
        "mulf" => "fmul",
        "divf" => "fdiv",
        "remf" => "frem",
        _ => return None,
    })
}

fn intrinsic(name: &str) -> Option<&'static str> {
    Some(match name {
        "maxsi" => "smax",
        "maxui" => "umax",
        "minsi" => "smin",
        "minui" => "umin",
        "maximumf" => "maximum",
        "minimumf" => "minimum",
        "maxnumf" => "maxnum",
        "minnumf" => "minnum",
        _ => return None,
    })
}

fn cast_opcode(name: &str) -> Option<&str> {
    Some(match name {
        "extsi" => "sext",
        "extui" => "zext",
        "trunci" => "trunc",
        "extf" => "fpext",
        "bitcast" | "sitofp" | "uitofp" | "fptosi" | "fptoui" => name,
        _ => return None,
    })
}

fn constant(value: Attribute<'_>, ty: &str) -> Result<Operand> {
    match (value.as_integer(), value.as_float()) {
        (Some(integer), _) => Ok(Operand::new(ty, integer.to_big())),
        // Bits are exact in every format, the payload of a NaN included.
        (_, Some(float)) => Ok(Operand::new(
            ty,
            format_args!("bitcast (i{} {} to {ty})", float.format().width(), float.bits()),
        )),
        _ => Err(Error::new(format_args!("{value} is not an integer or a float"))),
    }
}

pub(crate) fn binary(
    writer: &mut Writer<'_, '_>,
    opcode: &str,
    a: &Operand,
    b: &Operand,
) -> Result<Operand> {
    writer.instruction(&a.ty, format_args!("{opcode} {a}, {}", b.name))
}

pub(crate) fn compare(
    writer: &mut Writer<'_, '_>,
    opcode: &str,
    predicate: &str,
    a: &Operand,
    b: &Operand,
) -> Result<Operand> {
    writer.instruction("i1", format_args!("{opcode} {predicate} {a}, {}", b.name))
}

pub(crate) fn cast(
    writer: &mut Writer<'_, '_>,
    opcode: &str,
    x: &Operand,
    ty: &str,
) -> Result<Operand> {
    writer.instruction(ty, format_args!("{opcode} {x} to {ty}"))
}

/// The width of an LLVM integer type.
fn width(ty: &str) -> u32 {
    ty[1..].parse().unwrap_or_default()
}

/// Converts an integer to any width, widening by `extend`.
pub(crate) fn resize(
    writer: &mut Writer<'_, '_>,
    extend: &str,
    x: &Operand,
    ty: &str,
) -> Result<Operand> {
    match width(ty).cmp(&width(&x.ty)) {
        Ordering::Less => cast(writer, "trunc", x, ty),
        Ordering::Equal => Ok(x.clone()),
        Ordering::Greater => cast(writer, extend, x, ty),
    }
}

/// `srem` of the least value by -1 is undefined, and traps on x86. By 1 it gives the same 0.
fn signed_remainder(writer: &mut Writer<'_, '_>, a: &Operand, b: &Operand) -> Result<Operand> {
    let constant = |number: i8| Operand::new(&a.ty, number);
    match b.name.parse::<i128>() {
        _ if width(&a.ty) == 1 => Ok(constant(0)),
        Ok(-1) => Ok(constant(0)),
        Ok(_) => binary(writer, "srem", a, b),
        Err(_) => {
            let is_minus_one = compare(writer, "icmp", "eq", b, &constant(-1))?;
            let divisor = writer
                .instruction(&a.ty, format_args!("select {is_minus_one}, {}, {b}", constant(1)))?;
            binary(writer, "srem", a, &divisor)
        }
    }
}

/// LLVM divides toward zero. An inexact quotient moves by one if that was the wrong way.
fn rounded_division(
    writer: &mut Writer<'_, '_>,
    name: &str,
    a: &Operand,
    b: &Operand,
) -> Result<Operand> {
    let (is_signed, is_floor, zero) =
        (name != "ceildivui", name == "floordivsi", Operand::new(&a.ty, 0));
    let quotient = binary(writer, if is_signed { "sdiv" } else { "udiv" }, a, b)?;
    let remainder = binary(writer, if is_signed { "srem" } else { "urem" }, a, b)?;
    let mut moves = compare(writer, "icmp", "ne", &remainder, &zero)?;
    if is_signed {
        let sign = binary(writer, "xor", a, b)?;
        let is_wrong_way =
            compare(writer, "icmp", if is_floor { "slt" } else { "sge" }, &sign, &zero)?;
        moves = binary(writer, "and", &moves, &is_wrong_way)?;
    }
    let step = resize(writer, "zext", &moves, &a.ty)?;
    binary(writer, if is_floor { "sub" } else { "add" }, &quotient, &step)
}

/// A sum and its carry, or the low and high halves of a product.
fn extended(
    writer: &mut Writer<'_, '_>,
    name: &str,
    a: &Operand,
    b: &Operand,
) -> Result<[Operand; 2]> {
    if name == "addui_extended" {
        let sum = binary(writer, "add", a, b)?;
        let carry = compare(writer, "icmp", "ult", &sum, a)?;
        return Ok([sum, carry]);
    }
    let (extend, wide) =
        (if name == "mulsi_extended" { "sext" } else { "zext" }, format!("i{}", 2 * width(&a.ty)));
    let factors = [cast(writer, extend, a, &wide)?, cast(writer, extend, b, &wide)?];
    let product = binary(writer, "mul", &factors[0], &factors[1])?;
    let high = binary(writer, "lshr", &product, &Operand::new(&wide, width(&a.ty)))?;
    Ok([cast(writer, "trunc", &product, &a.ty)?, cast(writer, "trunc", &high, &a.ty)?])
}
