//! `lower-fixed`, which turns fixed-point numbers into `i32`.

use dialect_registry::dialects::arith::{
    AddIOp, CmpIOp, CmpIPredicate, ConstantOp, DivSIOp, ExtSIOp, MulIOp, ShLIOp, ShRSIOp, TruncIOp,
};
use dialect_registry::rewrite::{Conversion, Pattern, PatternSet};
use dialect_registry::*;

use crate::dialect::{Fixed, fraction_bits};

const NAME: &str = "lower-fixed";

/// The pass. It lists no patterns, so a plugin can add some for operations of its own.
pub(crate) fn pass() -> impl Pass {
    let mut conversion = Conversion::new(PatternSet::registered(NAME));
    conversion.illegal(&["fixed"]).retype(&["arith.select", "cf", "func", "scf"]);
    conversion.types.add_rule(|ty, _| Ok(fraction_bits(ty).map(|_| vec![Type::i32(ty.context())])));
    pass_fn(NAME, move |module, _| conversion.apply_partially(module, module.root().id()))
        .described_as("Turn fixed-point numbers into integers")
}

/// An extension. It runs when `fixed` loads, on whichever thread that happens.
pub(crate) fn patterns(stage: &mut Stage, _: &Fixed) -> Result<()> {
    let lowerings: [(_, Lowering); 6] = [
        ("fixed.from_int", |b, x, bits| scale_up(b, x[0], bits)),
        ("fixed.to_int", |b, x, bits| scale_down(b, x[0], bits)),
        ("fixed.less", |b, x, _| CmpIOp::build(b, CmpIPredicate::Slt, x[0], x[1]).value()),
        ("fixed.add", |b, x, _| AddIOp::build(b, x[0], x[1]).value()),
        ("fixed.mul", multiply),
        ("fixed.div", divide),
    ];
    for (operation, lower) in lowerings {
        let pattern = Pattern::on_name(operation, "to-integers", move |op, then| {
            let bits = op.operand_types().chain(op.result_types()).find_map(fraction_bits)?;
            then.edit(move |rewriter| {
                let operands = rewriter.converted_operands()?;
                let result = lower(rewriter, &operands, bits)?;
                rewriter.replace(rewriter.root(), &[result])
            })
        });
        stage.add_pattern(pattern.in_group(NAME));
    }
    Ok(())
}

/// Builds a result from operands that are `i32`, and the number of bits in their fraction.
type Lowering = fn(&mut Builder<'_, '_>, &[ValueId], i64) -> Result<ValueId>;

fn multiply(b: &mut Builder<'_, '_>, operands: &[ValueId], bits: i64) -> Result<ValueId> {
    let (x, y) = (widen(b, operands[0])?, widen(b, operands[1])?);
    let product = MulIOp::build(b, x, y).value()?;
    let product = scale_down(b, product, bits)?;
    narrow(b, product)
}

fn divide(b: &mut Builder<'_, '_>, operands: &[ValueId], bits: i64) -> Result<ValueId> {
    let (x, y) = (widen(b, operands[0])?, widen(b, operands[1])?);
    let x = scale_up(b, x, bits)?;
    let quotient = DivSIOp::build(b, x, y).value()?;
    narrow(b, quotient)
}

fn widen(b: &mut Builder<'_, '_>, x: ValueId) -> Result<ValueId> {
    let i64 = Type::i64(b.context());
    ExtSIOp::build(b, x).results(&[i64]).value()
}

fn narrow(b: &mut Builder<'_, '_>, x: ValueId) -> Result<ValueId> {
    let i32 = Type::i32(b.context());
    TruncIOp::build(b, x).results(&[i32]).value()
}

fn scale_up(b: &mut Builder<'_, '_>, x: ValueId, bits: i64) -> Result<ValueId> {
    let amount = constant_like(b, x, bits)?;
    ShLIOp::build(b, x, amount).value()
}

fn scale_down(b: &mut Builder<'_, '_>, x: ValueId, bits: i64) -> Result<ValueId> {
    let amount = constant_like(b, x, bits)?;
    ShRSIOp::build(b, x, amount).value()
}

fn constant_like(b: &mut Builder<'_, '_>, x: ValueId, value: i64) -> Result<ValueId> {
    let value = Attribute::integer(b.value(x)?.ty(), value)?;
    ConstantOp::build(b, value).value()
}
