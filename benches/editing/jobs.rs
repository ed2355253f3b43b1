//! One round of what a front end or a service does around the edits.

use dialect_registry::dialects::arith::{AddIOp, Overflow};
use dialect_registry::dialects::func::{FuncOp, ReturnOp};
use dialect_registry::dialects::scf::ForOp;
use dialect_registry::ir::PrintState;
use dialect_registry::*;

use crate::Rows;

/// Gives a sum of what it counted, which MLIR's side must match.
pub(crate) fn with_loops(context: &Context, size: usize, rows: &mut Rows) -> Result<usize> {
    let (mut module, i32) = (Module::new(context)?, Type::i32(context));
    let b = &mut module.builder(InsertPoint::End(module.body()?), Location::unknown(context));
    let (function, entry) = FuncOp::create(b, "f", &[i32], &[])?;
    b.point = InsertPoint::End(entry);
    let n = b.block(entry)?.argument(0).expect("it has one").id();
    // A loop is four operations, with its terminator.
    rows.step("build_loops", size, || {
        (0..size / 4).try_fold(n, |start, _| {
            let counted = ForOp::build_with(b, n, n, n, &[start], |b, counter, carried| {
                let sum = AddIOp::build(b, carried[0], counter).value()?;
                Ok(vec![AddIOp::build(b, sum, n).overflow_flags(Overflow::NSW).value()?])
            });
            counted.map(|op| op.result(0))
        })
    })?;
    ReturnOp::build(b, &[]).finish()?;

    // MLIR cannot copy to another context. Its quickest way is to read bytecode that is at hand.
    let fork = context.fork();
    let copy = rows.step("copy_to_context", size, || module.root().copy_to(&fork))?;
    let mut sum = copy.root().walk().count();

    let (top, options) = (module.op(function)?, PrintOptions::default());
    sum += rows.step("name_each_value", size, || {
        let state = PrintState::new(top, &options);
        Ok(top.walk().flat_map(Op::results).map(|it| state.value_name(it).len()).sum::<usize>())
    })?;
    sum += rows.step("print_each_loop", size, || {
        let (state, mut text) = (PrintState::new(top, &options), Vec::new());
        top.children().try_for_each(|op| state.write_op(op, &mut text)).map_err(Error::new)?;
        Ok(text.iter().filter(|&&byte| byte == b'%').count())
    })?;

    let numbers: Vec<f32> = (0..16 * size).map(|number| number as f32).collect();
    let ty = Type::tensor(&[numbers.len() as i64], Type::f32(&fork))?;
    let dense =
        rows.step("dense_from_slice", size, || Attribute::dense_from_slice(ty, &numbers))?;
    let dense = dense.as_dense().expect("it is dense");
    Ok(sum + rows.step("dense_to_vec", size, || dense.to_vec::<f32>())?.len())
}
