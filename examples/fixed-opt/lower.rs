//! `lower-fixed`, which turns fixed-point numbers into `i32`.
//!
//! The pass knows no operation by name. It asks each one that touches such a number for the
//! interface [`Lower`], which extensions attach, to our own operations and to those of `arith` and
//! `scf`.

use dialect_registry::dialects::arith::{
    AddIOp, Arith, CmpIOp, CmpIPredicate, ConstantOp, DivSIOp, ExtSIOp, MulIOp, ShLIOp, ShRSIOp,
    TruncIOp,
};
use dialect_registry::dialects::scf::Scf;
use dialect_registry::*;

use crate::dialect::{Fixed, fraction_bits};

/// How an operation on fixed-point numbers is done on integers.
trait Lower: Send + Sync {
    /// Builds what replaces its result, or nothing if the operation can stay. `operands` are `i32`
    /// already, of which `bits` bits are the fraction.
    fn lower(
        &self,
        builder: &mut Builder<'_, '_>,
        operands: &[ValueId],
        bits: i64,
    ) -> Result<Option<ValueId>>;
}
interface!(dyn Lower);

/// For an operation that only passes numbers along.
struct Stays;

impl Lower for Stays {
    fn lower(&self, _: &mut Builder<'_, '_>, _: &[ValueId], _: i64) -> Result<Option<ValueId>> {
        Ok(None)
    }
}

struct Becomes(fn(&mut Builder<'_, '_>, &[ValueId], i64) -> Result<ValueId>);

impl Lower for Becomes {
    fn lower(
        &self,
        builder: &mut Builder<'_, '_>,
        operands: &[ValueId],
        bits: i64,
    ) -> Result<Option<ValueId>> {
        self.0(builder, operands, bits).map(Some)
    }
}

/// Each extension runs when its dialect loads, on whichever thread that happens.
pub(crate) fn add_models(registry: &DialectRegistry) {
    registry.add_extension(Extension::new(|stage: &mut Stage, _: &Arith| {
        stage.operation("arith.select").attach::<dyn Lower>(Stays);
        Ok(())
    }));
    registry.add_extension(Extension::new(|stage: &mut Stage, _: &Scf| {
        for name in ["scf.for", "scf.if", "scf.yield"] {
            stage.operation(name).attach::<dyn Lower>(Stays);
        }
        Ok(())
    }));
    registry.add_extension(Extension::new(|stage: &mut Stage, _: &Fixed| {
        for (name, model) in [
            ("fixed.from_int", Becomes(|b, x, bits| scale_up(b, x[0], bits))),
            ("fixed.to_int", Becomes(|b, x, bits| scale_down(b, x[0], bits))),
            (
                "fixed.less",
                Becomes(|b, x, _| CmpIOp::build(b, CmpIPredicate::Slt, x[0], x[1]).value()),
            ),
            ("fixed.add", Becomes(|b, x, _| AddIOp::build(b, x[0], x[1]).value())),
            ("fixed.mul", Becomes(multiply)),
            ("fixed.div", Becomes(divide)),
        ] {
            stage.operation(name).attach::<dyn Lower>(model);
        }
        Ok(())
    }));
}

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

/// The pass. It does not declare `arith`, because building an operation loads its dialect.
#[derive(Default)]
pub(crate) struct LowerFixed;

impl Pass for LowerFixed {
    fn name(&self) -> &str {
        "lower-fixed"
    }

    fn description(&self) -> &str {
        "Turn fixed-point numbers into integers"
    }

    fn run<'c>(&self, module: &mut Module<'c>, _: &PassRun<'_, 'c>) -> Result<(), Diagnostic> {
        // Views borrow the module, so first look, and note the ids of what is to change.
        let (mut numbers, mut work) = (Vec::new(), Vec::new());
        for op in module.root().walk() {
            let arguments = op.regions().flat_map(Region::blocks).flat_map(Block::arguments);
            let defined =
                op.results().chain(arguments).filter(|value| fraction_bits(value.ty()).is_some());
            let Some(bits) =
                op.operands().chain(defined.clone()).find_map(|value| fraction_bits(value.ty()))
            else {
                continue;
            };
            let model = op.interface::<dyn Lower>()?;
            work.push((
                op.id(),
                model.ok_or_else(|| op.error("has no lowering for fixed-point numbers"))?,
                bits,
            ));
            numbers.extend(defined.map(Value::id));
        }
        for number in numbers {
            module.set_type(number, Type::i32(module.context()))?;
        }
        for (op, model, bits) in work {
            let operands: Vec<_> = module.op(op)?.operands().map(Value::id).collect();
            if let Some(value) = model.lower(&mut module.builder_before(op)?, &operands, bits)? {
                module.replace(op, &[value])?;
            }
        }
        Ok(())
    }
}
