//! Updates of one element in one indivisible step. Each gives the value from before the step.

use super::access::element_address;
use crate::dialects::arith::llvm::{binary, cast};
use crate::dialects::memref::{AtomicRmwKind, AtomicRmwOp, GenericAtomicRmwOp};
use crate::llvm::{Operand, Writer, type_name};
use crate::{Diagnostic, Error, OpView, Result, Type};

pub(super) fn update<'a, 'c>(
    op: AtomicRmwOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand, Diagnostic> {
    use AtomicRmwKind::*;
    let (ty, value) = (op.value().ty(), writer.value(op.value())?);
    let address = element_address(writer, op.memref(), op.indices())?;
    let opcode = match op.kind() {
        MaxNumF | MinNumF if !ty.is_float() => {
            return Err(op.op().error("compares integers as floats; use maxs, maxu, mins or minu"));
        }
        MulF | MulI => {
            let opcode = if ty.is_float() { "fmul" } else { "mul" };
            let multiply = |writer: &mut Writer, old| Ok(binary(writer, opcode, &old, &value)?);
            return compare_and_swap(writer, &address, ty, multiply);
        }
        AddF => "fadd",
        AddI => "add",
        AndI => "and",
        Assign => "xchg",
        MaximumF => "fmaximum",
        MaxNumF => "fmax",
        MaxS => "max",
        MaxU => "umax",
        MinimumF => "fminimum",
        MinNumF => "fmin",
        MinS => "min",
        MinU => "umin",
        OrI => "or",
        XorI => "xor",
    };
    atomic_width(ty)?;
    let update = format_args!("atomicrmw {opcode} {address}, {value} acq_rel");
    Ok(writer.instruction(&value.ty, update)?)
}

pub(super) fn generic_update<'a, 'c>(
    op: GenericAtomicRmwOp<'a, 'c>,
    writer: &mut Writer<'a, 'c>,
) -> Result<Operand, Diagnostic> {
    // The verifier leaves this open.
    if op.memref().ty().as_shaped().and_then(|it| it.shape).map(<[_]>::len)
        != Some(op.indices().len())
    {
        return Err(op.op().error("needs one index for each dimension of its buffer"));
    }
    let address = element_address(writer, op.memref(), op.indices())?;
    compare_and_swap(writer, &address, op.result().ty(), |writer, old| {
        let yielded = writer.inline_body(op.op(), &[old])?.pop();
        yielded.ok_or_else(|| op.op().error("must end with a memref.atomic_yield"))
    })
}

/// Stores what `compute` makes of the value at `address`, again and again until no other thread has
/// come between. LLVM compares only integers, so a float goes as its bits.
fn compare_and_swap<'a, 'c>(
    writer: &mut Writer<'a, 'c>,
    address: &Operand,
    ty: Type<'c>,
    compute: impl FnOnce(&mut Writer<'a, 'c>, Operand) -> Result<Operand, Diagnostic>,
) -> Result<Operand, Diagnostic> {
    let width = atomic_width(ty)?;
    let (bits, bytes) = (format!("i{width}"), width / 8);
    let load = format_args!("load atomic {bits}, {address} monotonic, align {bytes}");
    let first = writer.instruction(&bits, load)?;

    let attempts = writer.start_loop(&first)?;
    let expected = &attempts.carried;
    let old = cast(writer, "bitcast", expected, &type_name(ty)?)?;
    let new = compute(writer, old.clone())?;
    let new = cast(writer, "bitcast", &new, &bits)?;
    let swap = format_args!("cmpxchg {address}, {expected}, {new} acq_rel monotonic");
    let outcome = writer.instruction(&format!("{{ {bits}, i1 }}"), swap)?;
    let is_stored = writer.instruction("i1", format_args!("extractvalue {outcome}, 1"))?;
    writer.leave_if(&attempts, &is_stored)?;
    let found = writer.instruction(&bits, format_args!("extractvalue {outcome}, 0"))?;
    writer.finish_loop(attempts, &found)?;
    Ok(old)
}

fn atomic_width(ty: Type<'_>) -> Result<u32> {
    ty.bit_width().filter(|&width| width >= 8 && width.is_power_of_two()).ok_or_else(|| {
        Error::new(format_args!(
            "LLVM cannot update '{ty}' atomically; use a type of 8, 16, 32, 64 or 128 bits"
        ))
    })
}
