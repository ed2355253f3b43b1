//! Inputs that give the inliner, `sccp` and the motion of loop invariants much to do.

use std::io::{Result, Write};

use fastrand::Rng;

const OPERATORS: [&str; 4] = ["addi", "muli", "xori", "maxsi"];

/// A private function of a few operations, one of which is in a conditional.
fn helper(out: &mut dyn Write, number: usize) -> Result<()> {
    writeln!(
        out,
        "func.func private @helper{number}(%a: i32, %b: i32) -> i32 {{
  %k = arith.constant {number} : i32
  %less = arith.cmpi slt, %b, %k : i32
  %x = scf.if %less -> i32 {{
    %y = arith.{} %a, %k : i32
    scf.yield %y : i32
  }} else {{
    scf.yield %a : i32
  }}
  %z = arith.subi %x, %b : i32
  return %z : i32
}}",
        OPERATORS[number % OPERATORS.len()]
    )
}

/// A loop with a call, an invariant and a constant in it. It takes `%v{step}` to the next value.
fn stage(out: &mut dyn Write, step: usize, callee: usize) -> Result<()> {
    writeln!(
        out,
        "  %v{} = scf.for %i = %zero to %n step %one iter_args(%s = %v{step}) -> i32 {{
    %k = arith.constant {} : i32
    %twice = arith.addi %k, %k : i32
    %fixed = arith.muli %v{step}, %twice : i32
    %t = func.call @helper{callee}(%s, %twice) : (i32, i32) -> i32
    %u = arith.xori %t, %fixed : i32
    scf.yield %u : i32
  }}",
        step + 1,
        step % 1000 + 1
    )
}

/// Writes a public function. `body` names the value to return.
fn caller(
    out: &mut dyn Write,
    number: usize,
    body: impl FnOnce(&mut dyn Write) -> Result<usize>,
) -> Result<()> {
    writeln!(out, "func.func @caller{number}(%v0: i32, %n: index) -> i32 {{")?;
    writeln!(out, "  %zero = arith.constant 0 : index\n  %one = arith.constant 1 : index")?;
    let result = body(out)?;
    writeln!(out, "  return %v{result} : i32\n}}")
}

/// `count` calls, `each` to a function, and a helper for every four. Some helpers are unused.
fn in_functions(out: &mut dyn Write, count: usize, each: usize) -> Result<()> {
    let (mut rng, helpers) = (Rng::with_seed(0), count / 4);
    (0..helpers).try_for_each(|number| helper(out, number))?;
    (0..count / each).try_for_each(|number| {
        caller(out, number, |out| {
            (0..each).try_for_each(|step| stage(out, step, rng.usize(..helpers))).map(|()| each)
        })
    })
}

pub(crate) fn many_callers(out: &mut dyn Write, count: usize) -> Result<()> {
    in_functions(out, count, 5)
}

pub(crate) fn one_caller(out: &mut dyn Write, count: usize) -> Result<()> {
    in_functions(out, count, count)
}

/// `count` functions of 200 nested loops, with a call and an invariant at each level.
pub(crate) fn deep_callers(out: &mut dyn Write, count: usize) -> Result<()> {
    const DEPTH: usize = 200;
    (0..count).try_for_each(|number| {
        helper(out, number)?;
        caller(out, number, |out| {
            for level in 1..=DEPTH {
                let outer = if level == 1 { "%v0".to_owned() } else { format!("%t{}", level - 1) };
                writeln!(
                    out,
                    "%v{level} = scf.for %i{level} = %zero to %n step %one \
                     iter_args(%s{level} = {outer}) -> i32 {{
%k{level} = arith.constant {level} : i32
%fixed{level} = arith.muli %v0, %k{level} : i32
%t{level} = func.call @helper{number}(%s{level}, %fixed{level}) : (i32, i32) -> i32"
                )?;
            }
            writeln!(out, "scf.yield %t{DEPTH} : i32\n}}")?;
            (2..=DEPTH)
                .rev()
                .try_for_each(|level| writeln!(out, "scf.yield %v{level} : i32\n}}"))?;
            Ok(1)
        })
    })
}

/// Each function only calls the one before it.
pub(crate) fn chain(out: &mut dyn Write, count: usize) -> Result<()> {
    helper(out, 0)?;
    (1..=count).try_for_each(|number| {
        let visibility = if number == count { "" } else { "private " };
        writeln!(
            out,
            "func.func {visibility}@helper{number}(%a: i32, %b: i32) -> i32 {{
  %x = call @helper{}(%b, %a) : (i32, i32) -> i32
  return %x : i32
}}",
            number - 1
        )
    })
}
