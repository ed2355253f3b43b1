//! `cf` as LLVM IR.

use foldhash::HashSet;

use crate::dialects::cf::{AssertOp, BranchOp, CondBranchOp, SwitchOp};
use crate::llvm::{Operand, Writer, translation};
use crate::{Diagnostic, Extension, Op, OpView, Result};

/// The translation of `cf`. A failed assertion calls `puts`, `fflush` and `abort`.
pub fn cf_to_llvm() -> Extension {
    translation("cf", translate)
}

fn translate<'a, 'c>(op: Op<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<bool, Diagnostic> {
    if let Some(branch) = op.cast::<BranchOp>() {
        let target = writer.edge(op, branch.dest(), branch.dest_operands())?;
        writer.statement(format_args!("br {target}"))?;
    } else if let Some(branch) = op.cast::<CondBranchOp>() {
        let condition = writer.value(branch.condition())?;
        let then = writer.edge(op, branch.true_dest(), branch.true_dest_operands())?;
        let otherwise = writer.edge(op, branch.false_dest(), branch.false_dest_operands())?;
        writer.statement(format_args!("br {condition}, {then}, {otherwise}"))?;
    } else if let Some(switch) = op.cast() {
        write_switch(switch, writer)?;
    } else if let Some(assert) = op.cast() {
        write_assert(assert, writer)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn write_switch<'a, 'c>(switch: SwitchOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<()> {
    let (op, flag) = (switch.op(), writer.value(switch.flag())?);
    let default = writer.edge(op, switch.default_destination(), switch.default_operands())?;
    let (mut cases, mut seen) = (String::new(), HashSet::default());
    for ((value, block), passed) in
        switch.cases().zip(switch.case_destinations()).zip(switch.operands_by_case())
    {
        let target = writer.edge(op, block, passed)?;
        // LLVM refuses a repeated case. The first one wins.
        if let Some(number) = value.as_integer().filter(|_| seen.insert(value)) {
            cases += &format!(" {} {}, {target}", flag.ty, number.to_big());
        }
    }
    writer.statement(format_args!("switch {flag}, {default} [{cases} ]"))
}

fn write_assert<'a, 'c>(assert: AssertOp<'a, 'c>, writer: &mut Writer<'a, 'c>) -> Result<()> {
    let (condition, message) =
        (writer.value(assert.arg())?, writer.string(assert.msg().as_bytes()));
    writer.guard(&condition, |writer| {
        let status = ["i32".to_owned()];
        writer.call_c_library("puts", &[message], &status)?;
        // `abort` would lose what is buffered.
        writer.call_c_library("fflush", &[Operand::new("ptr", "null")], &status)?;
        writer.call_c_library("abort", &[], &[]).map(drop)
    })
}
