//! One round of the steps. Each function gives a sum of what it counted, which MLIR's side must
//! match.

use std::hint::black_box;

use dialect_registry::dialects::arith::{AddIOp, MulIOp};
use dialect_registry::dialects::func::FuncOp;
use dialect_registry::*;

use crate::Rows;

/// A number below `bound` that both sides agree on.
fn scattered(number: usize, bound: usize) -> usize {
    (number * 2_654_435_761 / 256) % bound
}

/// Builds a function of `size` operations, each of which uses the one before it and a recent one.
fn function<'c>(
    module: &mut Module<'c>,
    size: usize,
    mut build: impl FnMut(&mut Builder<'_, 'c>, usize, ValueId, ValueId) -> Result<ValueId>,
) -> Result<OpId> {
    let context = module.context();
    let mut builder = module.builder(InsertPoint::End(module.body()?), Location::unknown(context));
    let (function, entry) = FuncOp::create(&mut builder, "f", &[Type::i32(context)], &[])?;
    builder.point = InsertPoint::End(entry);
    let mut recent = [builder.block(entry)?.argument(0).expect("it has one").id(); 64];
    for number in 0..size {
        recent[(number + 1) % 64] =
            build(&mut builder, number, recent[number % 64], recent[scattered(number, 64)])?;
    }
    Ok(function)
}

pub(crate) fn in_a_function(context: &Context, size: usize, rows: &mut Rows) -> Result<usize> {
    let module = &mut Module::new(context)?;
    let (i32, mut sum) = (Type::i32(context), 0);
    let by_name = rows.step("build_by_name", size, || {
        function(module, size, |builder, number, left, right| {
            Ok(builder
                .build(["arith.addi", "arith.muli"][number % 2], &[left, right], &[i32])?
                .result(0))
        })
    })?;
    rows.step("erase_function", size, || module.erase(by_name))?;
    let function = rows.step("build_typed", size, || {
        function(module, size, |builder, number, left, right| match number % 2 {
            0 => AddIOp::build(builder, left, right).value(),
            _ => MulIOp::build(builder, left, right).value(),
        })
    })?;

    let top = module.op(function)?;
    sum += rows.step("walk", size, || Ok(top.walk().filter_map(Op::cast::<AddIOp>).count()))?;
    sum += rows.step("walk_operand_types", size, || {
        Ok(top.walk().map(|op| op.operand_types().filter(|&ty| ty == i32).count()).sum::<usize>())
    })?;
    sum += rows.step("walk_users", size, || {
        Ok(top.walk().flat_map(Op::results).map(|result| result.users().count()).sum::<usize>())
    })?;
    let ops: Vec<OpId> = top.children().map(Op::id).collect();

    // What every node costs an edit, where MLIR follows a pointer. A move finds about ten.
    rows.step("find_by_id", size, || {
        ops.iter().try_for_each(|&op| module.op(op).map(|op| _ = black_box(op)))
    })?;

    let copy = rows.step("clone_function", size, || module.duplicate(function))?;
    module.erase(copy)?;
    let copy = rows
        .step("clone_with_mapping", size, || module.clone_op(function, &mut Mapping::default()))?;
    module.erase(copy)?;

    let mut copies = ops.clone();
    rows.step("clone_and_insert", size, || {
        ops.iter().zip(&mut copies).try_for_each(|(&op, copy)| {
            *copy = module.duplicate(op)?;
            module.insert(InsertPoint::After(op), *copy)
        })
    })?;
    let pairs = || ops.iter().copied().zip(copies.iter().copied());
    rows.step("replace_uses", size, || {
        pairs().try_for_each(|(op, copy)| module.replace_all_uses(op.result(0), copy.result(0)))
    })?;
    rows.step("move", size, || {
        pairs().try_for_each(|(op, copy)| module.insert(InsertPoint::Before(op), copy))
    })?;
    rows.step("erase", size, || ops.iter().try_for_each(|&op| module.erase(op)))?;

    let (ops, mark) = (copies, Attribute::unit(context));
    rows.step("set_attribute", size, || {
        ops.iter().try_for_each(|&op| module.set_attribute(op, "mark", mark))
    })?;
    sum += rows.step("is_before", size, || {
        let is_before = |number| {
            Ok(module.op(ops[number])?.is_before(module.op(ops[scattered(number, size)])?))
        };
        (0..size).map(|number| is_before(number).map(usize::from)).sum::<Result<usize>>()
    })?;
    // MLIR renumbers the whole block every few insertions, so these are few.
    let middle = ops[size / 2];
    sum += rows.step("move_and_is_before", 50, || {
        let move_and_ask = |&op: &OpId| {
            module.insert(InsertPoint::After(middle), op)?;
            Ok(usize::from(module.op(middle)?.is_before(module.op(op)?)))
        };
        ops[..50].iter().map(move_and_ask).sum::<Result<usize>>()
    })?;
    let cuts: Vec<OpId> = module.op(function)?.children().step_by(4).map(Op::id).collect();
    rows.step("split_block", cuts.len(), || {
        cuts.iter().rev().try_for_each(|&op| module.split_block(op).map(drop))
    })?;
    Ok(sum + module.op(function)?.regions().flat_map(Region::blocks).count())
}

pub(crate) fn symbols(context: &Context, size: usize, rows: &mut Rows) -> Result<usize> {
    let module = &mut Module::new(context)?;
    let names: Vec<_> =
        (0..size).map(|number| StringAttr::new(context, format!("f{number}"))).collect();
    let ty = Type::function(context, &[], &[])?;
    let mut builder = module.builder(InsertPoint::End(module.body()?), Location::unknown(context));
    let declare = |&name| {
        let body = builder.create_region();
        let state = FuncOp::build(&mut builder, name, ty, body).into_state()?;
        builder.create(&state)
    };
    let functions = names.iter().map(declare).collect::<Result<Vec<_>>>()?;

    let mut table = SymbolTable::new(module.root());
    rows.step("symbol_insert", size, || {
        functions.iter().try_for_each(|&it| table.insert(module, it).map(drop))
    })?;
    let mut table = rows.step("symbol_index", size, || Ok(SymbolTable::new(module.root())))?;
    let found = rows.step("symbol_lookup", size, || {
        Ok((0..size).filter_map(|number| table.lookup(names[scattered(number, size)])).count())
    })?;
    rows.step("symbol_erase", size, || {
        functions.iter().try_for_each(|&it| table.erase(module, it))
    })?;
    Ok(found + module.root().children().count())
}
