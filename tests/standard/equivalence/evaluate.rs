//! An interpreter for what the generator writes. It shares no arithmetic with the folds.

use std::collections::HashMap;

use dialect_registry::define::attr::Kind;
use dialect_registry::dialects::arith::{CmpFOp, CmpFPredicate, CmpIOp, CmpIPredicate, Overflow};
use dialect_registry::{Module, Op, Type};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Datum {
    Integer(Integer),
    Float(f64),
    /// It also stands for the undefined result of a division.
    Poison,
}

/// Both readings of the same bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Integer {
    signed: i128,
    unsigned: i128,
}

fn wrap(value: i128, width: u32) -> Integer {
    let spare = i128::BITS - width;
    Integer { signed: value << spare >> spare, unsigned: value & ((1 << width) - 1) }
}

/// What the only function of `module` returns for the arguments that `seed` gives.
pub(super) fn evaluate(module: &Module<'_>, seed: u64, index_width: u32) -> Datum {
    let body = module.root().children().next().unwrap().body().unwrap();
    let width = |ty: Type<'_>| ty.bit_width().filter(|_| !ty.is_index()).unwrap_or(index_width);
    let (mut random, mut values) = (fastrand::Rng::with_seed(seed), HashMap::new());
    for argument in body.arguments() {
        // Values near a power of two find the edges.
        let near = (1 << random.u32(..=width(argument.ty()))) + random.i128(-2..2);
        let value = if random.bool() { near } else { random.i128(..) };
        values.insert(argument.id(), Datum::Integer(wrap(value, width(argument.ty()))));
    }
    for op in body.ops() {
        let operands: Vec<_> = op.operands().map(|operand| values[&operand.id()]).collect();
        for (index, result) in op.results().enumerate() {
            values.insert(result.id(), apply(op, &operands, index, width(result.ty())));
        }
    }
    values[&body.last_op().unwrap().operand(0).unwrap().id()]
}

/// Result number `index` of `op`, which has `width` bits.
fn apply(op: Op<'_, '_>, operands: &[Datum], index: usize, width: u32) -> Datum {
    let name = op.name().as_str().trim_start_matches("arith.");
    let integer = |value| Datum::Integer(wrap(value, width));
    let float = |value: f64| Datum::Float(if width == 32 { (value as f32).into() } else { value });
    // The exact result in each reading must survive the wrapping, if a flag says so.
    let checked = |signed: i128, unsigned: i128| {
        let (flags, result) =
            (op.property("overflowFlags").and_then(Overflow::get), wrap(signed, width));
        let breaks = |flag, is_exact: bool| flags.unwrap().contains(flag) && !is_exact;
        let is_poison = breaks(Overflow::NSW, result.signed == signed)
            || breaks(Overflow::NUW, result.unsigned == unsigned);
        if is_poison { Datum::Poison } else { Datum::Integer(result) }
    };
    match *operands {
        [] => {
            let value = op.property("value").unwrap();
            let whole = || integer(value.as_i64().unwrap().into());
            value.as_float().map_or_else(whole, |value| float(value.to_f64()))
        }
        [Datum::Integer(condition), a, b] => [b, a][condition.unsigned as usize],
        _ if operands.contains(&Datum::Poison) => Datum::Poison,
        [Datum::Float(a)] if name == "truncf" => float(a),
        [Datum::Float(a), Datum::Float(b)] => {
            integer(compare_floats(op.cast::<CmpFOp>().unwrap().predicate(), a, b).into())
        }
        [Datum::Integer(a)] => match name {
            "extsi" | "index_cast" => integer(a.signed),
            "extui" | "index_castui" => integer(a.unsigned),
            "trunci" => checked(a.signed, a.unsigned),
            "sitofp" => float(a.signed as f64),
            "uitofp" => float(a.unsigned as f64),
            _ => panic!("cannot evaluate {op}"),
        },
        [Datum::Integer(a), Datum::Integer(b)] => match name {
            "addi" => checked(a.signed + b.signed, a.unsigned + b.unsigned),
            "subi" => checked(a.signed - b.signed, a.unsigned - b.unsigned),
            "muli" => checked(a.signed * b.signed, a.unsigned * b.unsigned),
            "mulsi_extended" => integer((a.signed * b.signed) >> (index as u32 * width)),
            "mului_extended" => integer((a.unsigned * b.unsigned) >> (index as u32 * width)),
            "divui" => a.unsigned.checked_div(b.unsigned).map_or(Datum::Poison, integer),
            "divsi" => {
                let quotient = a.signed.checked_div(b.signed);
                quotient.filter(|&it| wrap(it, width).signed == it).map_or(Datum::Poison, integer)
            }
            "andi" => integer(a.signed & b.signed),
            "ori" => integer(a.signed | b.signed),
            "xori" => integer(a.signed ^ b.signed),
            "shrsi" => integer(a.signed >> b.unsigned),
            "shrui" => integer(a.unsigned >> b.unsigned),
            "maxsi" => integer(a.signed.max(b.signed)),
            "minsi" => integer(a.signed.min(b.signed)),
            "cmpi" => integer(compare(op.cast::<CmpIOp>().unwrap().predicate(), a, b).into()),
            _ => panic!("cannot evaluate {op}"),
        },
        _ => panic!("cannot evaluate {op}"),
    }
}

fn compare(predicate: CmpIPredicate, a: Integer, b: Integer) -> bool {
    match predicate {
        CmpIPredicate::Eq => a == b,
        CmpIPredicate::Ne => a != b,
        CmpIPredicate::Slt => a.signed < b.signed,
        CmpIPredicate::Sle => a.signed <= b.signed,
        CmpIPredicate::Sgt => a.signed > b.signed,
        CmpIPredicate::Sge => a.signed >= b.signed,
        CmpIPredicate::Ult => a.unsigned < b.unsigned,
        CmpIPredicate::Ule => a.unsigned <= b.unsigned,
        CmpIPredicate::Ugt => a.unsigned > b.unsigned,
        CmpIPredicate::Uge => a.unsigned >= b.unsigned,
    }
}

/// Neither is NaN.
fn compare_floats(predicate: CmpFPredicate, a: f64, b: f64) -> bool {
    use CmpFPredicate::*;
    match predicate {
        Oeq | Ueq => a == b,
        One | Une => a != b,
        Olt | Ult => a < b,
        Ole | Ule => a <= b,
        Ogt | Ugt => a > b,
        Oge | Uge => a >= b,
        Ord | AlwaysTrue => true,
        Uno | AlwaysFalse => false,
    }
}
