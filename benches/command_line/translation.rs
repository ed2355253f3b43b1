//! A typical module that is ready for LLVM: scalar functions with a loop, a call and two results.

use std::io::{Result, Write};

use fastrand::Rng;

const OPERATIONS: &[&str] =
    &["addi", "subi", "muli", "andi", "xori", "shrui", "maxsi", "floordivsi"];

pub(crate) fn functions(out: &mut dyn Write, count: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    (0..count).try_for_each(|number| {
        writeln!(out, "func.func @f{number}(%v0: i32, %n: index, %x: f32) -> (i32, f32) {{")?;
        let last = rng.usize(4..40);
        for i in 1..=last {
            let operation = OPERATIONS[rng.usize(..OPERATIONS.len())];
            match rng.u8(..4) {
                0 => writeln!(out, "  %v{i} = arith.constant {} : i32", rng.i32(1..32))?,
                _ => writeln!(
                    out,
                    "  %v{i} = arith.{operation} %v{}, %v{} : i32",
                    i - 1,
                    rng.usize(..i)
                )?,
            }
        }
        let (start, callee) = (f64::from(rng.u8(..64)) / 8.0, rng.usize(..count));
        writeln!(
            out,
            "  %one = arith.constant 1 : index
  %start = arith.constant {start:?} : f32
  cf.br ^head(%one, %start : index, f32)
^head(%i: index, %sum: f32):
  %goes_on = arith.cmpi slt, %i, %n : index
  cf.cond_br %goes_on, ^body, ^end(%sum : f32)
^body:
  %called:2 = call @f{callee}(%v{last}, %i, %x) : (i32, index, f32) -> (i32, f32)
  %more = arith.addf %sum, %called#1 : f32
  %next = arith.addi %i, %one : index
  cf.br ^head(%next, %more : index, f32)
^end(%total: f32):
  return %v{last}, %total : i32, f32
}}"
        )
    })
}
