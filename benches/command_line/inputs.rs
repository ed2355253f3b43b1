//! Inputs in generic form that each push one dimension far.

use std::io::{Result, Write};

use fastrand::Rng;

/// Writes a function from `i32` to `i32`. Its argument is `%v0`; `body` names the value to return.
fn function(
    out: &mut dyn Write,
    name: &str,
    body: impl FnOnce(&mut dyn Write) -> Result<usize>,
) -> Result<()> {
    writeln!(out, r#""func.func"() <{{function_type = (i32) -> i32, sym_name = "{name}"}}> ({{"#)?;
    writeln!(out, "^entry(%v0: i32):")?;
    let result = body(out)?;
    writeln!(out, "  \"func.return\"(%v{result}) : (i32) -> ()\n}}) : () -> ()")
}

fn xor(out: &mut dyn Write, result: usize, left: usize, right: usize) -> Result<()> {
    writeln!(out, r#"  %v{result} = "arith.xori"(%v{left}, %v{right}) : (i32, i32) -> i32"#)
}

pub(crate) fn tiny_function(out: &mut dyn Write, number: usize) -> Result<()> {
    function(out, &format!("f{number}"), |out| xor(out, 1, 0, 0).map(|()| 1))
}

/// Each operation uses the one before it, and any earlier one.
pub(crate) fn huge_function(out: &mut dyn Write, count: usize) -> Result<()> {
    function_reaching(out, count, count)
}

/// The same, with operands from the last thousand operations, which stay in the cache.
pub(crate) fn huge_local_function(out: &mut dyn Write, count: usize) -> Result<()> {
    function_reaching(out, count, 1_000)
}

fn function_reaching(out: &mut dyn Write, count: usize, reach: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    function(out, "huge", |out| {
        (1..=count).try_for_each(|i| xor(out, i, i - 1, rng.usize(i.saturating_sub(reach)..i)))?;
        Ok(count)
    })
}

/// A chain of blocks, every fourth of which may also jump back.
pub(crate) fn many_blocks(out: &mut dyn Write, count: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    function(out, "blocks", |out| {
        writeln!(
            out,
            r#"  %c = "arith.cmpi"(%v0, %v0) <{{predicate = 0 : i64}}> : (i32, i32) -> i1"#
        )?;
        for next in 1..=count {
            let value = next - 1;
            if next % 4 == 0 {
                let back = rng.usize(next.saturating_sub(50).max(1)..next);
                writeln!(
                    out,
                    "  \"cf.cond_br\"(%c, %v{value}, %v0)[^b{next}, ^b{back}] \
                     <{{operandSegmentSizes = array<i32: 1, 1, 1>}}> : (i1, i32, i32) -> ()"
                )?;
            } else {
                writeln!(out, r#"  "cf.br"(%v{value})[^b{next}] : (i32) -> ()"#)?;
            }
            writeln!(out, "^b{next}(%v{next}: i32):")?;
        }
        Ok(count)
    })
}

pub(crate) fn many_calls(out: &mut dyn Write, count: usize) -> Result<()> {
    const CALLS_EACH: usize = 10;
    let mut rng = Rng::with_seed(0);
    (0..count / CALLS_EACH).try_for_each(|number| {
        function(out, &format!("f{number}"), |out| {
            for i in 1..=CALLS_EACH {
                let (argument, callee) = (i - 1, rng.usize(..count / CALLS_EACH));
                writeln!(out, r#"  %v{i} = "func.call"(%v{argument}) <{{callee = @f{callee}}}> : (i32) -> i32"#)?;
            }
            Ok(CALLS_EACH)
        })
    })
}

pub(crate) fn many_types_and_maps(out: &mut dyn Write, count: usize) -> Result<()> {
    (1..=count).try_for_each(|i| {
        let map = format!("affine_map<(d0, d1)[s0] -> (d0 * {i} + s0, d1 floordiv {})>", i % 7 + 2);
        writeln!(out, r#"%{i} = "bench.op"() {{map = {map}}} : () -> tensor<{i}x?x4xf32>"#)
    })
}

pub(crate) fn deep_regions(out: &mut dyn Write, count: usize) -> Result<()> {
    const DEPTH: usize = 200;
    (0..count).try_for_each(|number| {
        function(out, &format!("f{number}"), |out| {
            for level in 1..=DEPTH {
                xor(out, level, level - 1, 0)?;
                writeln!(out, r#""scf.execute_region"() ({{"#)?;
            }
            for _ in 0..DEPTH {
                writeln!(out, "\"scf.yield\"() : () -> ()\n}}) : () -> ()")?;
            }
            Ok(1)
        })
    })
}

fn constant(
    out: &mut dyn Write,
    number: usize,
    ty: &str,
    elements: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    write!(out, r#"%{number} = "arith.constant"() <{{value = dense<"#)?;
    elements(out)?;
    writeln!(out, "> : {ty}}}> : () -> {ty}")
}

/// Matrices of 512 by 256, half of floats and half of integers, written out in decimal.
pub(crate) fn decimal_constants(out: &mut dyn Write, count: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    (0..count).try_for_each(|number| {
        let element = ["f32", "i32"][number % 2];
        constant(out, number, &format!("tensor<512x256x{element}>"), |out| {
            for index in 0..512 * 256 {
                let separator = match index {
                    0 => "[[",
                    _ if index % 256 == 0 => "], [",
                    _ => ", ",
                };
                match element {
                    "f32" => write!(out, "{separator}{:.6e}", rng.f32() - 0.5)?,
                    _ => write!(out, "{separator}{}", rng.i32(-99_999..99_999))?,
                }
            }
            write!(out, "]]")
        })
    })
}

/// Matrices of a megabyte each in hexadecimal, as model weights are saved.
pub(crate) fn hex_constants(out: &mut dyn Write, count: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    (0..count).try_for_each(|number| {
        constant(out, number, "tensor<512x512xf32>", |out| {
            write!(out, "\"0x")?;
            (0..512 * 256).try_for_each(|_| write!(out, "{:016X}", rng.u64(..)))?;
            write!(out, "\"")
        })
    })
}
