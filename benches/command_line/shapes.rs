//! Lopsided inputs, mostly in custom form. Each has shown a cost that ordinary modules hide.

use std::io::{Result, Write};

use fastrand::Rng;

/// Writes `count` items with commas between them.
fn list(
    out: &mut dyn Write,
    count: usize,
    mut item: impl FnMut(&mut dyn Write, usize) -> Result<()>,
) -> Result<()> {
    (0..count).try_for_each(|index| {
        write!(out, "{}", if index == 0 { "" } else { ", " })?;
        item(out, index)
    })
}

/// One operation defines `count` values, and another uses them all.
pub(crate) fn many_results(out: &mut dyn Write, count: usize) -> Result<()> {
    write!(out, r#"%r:{count} = "bench.source"() : () -> ("#)?;
    list(out, count, |out, _| write!(out, "i32"))?;
    write!(out, ")\n\"bench.sink\"(")?;
    list(out, count, |out, index| write!(out, "%r#{index}"))?;
    write!(out, ") : (")?;
    list(out, count, |out, _| write!(out, "i32"))?;
    writeln!(out, ") -> ()")
}

/// A vocabulary.
pub(crate) fn dense_strings(out: &mut dyn Write, count: usize) -> Result<()> {
    write!(out, r#""bench.op"() {{words = dense<["#)?;
    list(out, count, |out, index| write!(out, r#""word{index}""#))?;
    writeln!(out, "]> : tensor<{count}x!bench.string>}} : () -> ()")
}

/// `count` random bytes, as an embedded object file is saved.
pub(crate) fn binary_string(out: &mut dyn Write, count: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    write!(out, r#""bench.op"() {{object = ""#)?;
    (0..count).try_for_each(|_| match rng.u8(..) {
        byte @ b' '..=b'~' if byte != b'"' && byte != b'\\' => out.write_all(&[byte]),
        byte => write!(out, "\\{byte:02X}"),
    })?;
    writeln!(out, r#""}} : () -> ()"#)
}

/// An attribute of an unknown dialect, with `count` parts.
pub(crate) fn opaque_attribute(out: &mut dyn Write, count: usize) -> Result<()> {
    write!(out, r#""bench.op"() {{table = #bench.table<"#)?;
    list(out, count, |out, index| write!(out, "[{index}]"))?;
    writeln!(out, ">}} : () -> ()")
}

/// They are numbered across the file, so it is neither parsed nor printed in parallel.
pub(crate) fn distinct_attributes(out: &mut dyn Write, count: usize) -> Result<()> {
    (0..count)
        .try_for_each(|i| writeln!(out, r#""bench.op"() {{id = distinct[{i}]<{i}>}} : () -> ()"#))
}

/// Functions whose locations are defined at the end of the file, as front ends write them.
pub(crate) fn location_aliases(out: &mut dyn Write, count: usize) -> Result<()> {
    for i in 0..count {
        writeln!(out, "func.func @f{i}(%a: i32) {{\n  %0 = arith.addi %a, %a : i32 loc(#line{i})")?;
        writeln!(out, "  return loc(#call{i})\n}} loc(#line{i})")?;
    }
    (0..count).try_for_each(|i| {
        writeln!(
            out,
            "#line{i} = loc(\"model.py\":{i}:3)\n#name{i} = loc(\"layer{i}\"(#line{i}))"
        )?;
        writeln!(out, "#call{i} = loc(callsite(#name{i} at #line{}))", i / 2)
    })
}

/// Blocks that each go on to the next, or to any other.
pub(crate) fn irreducible(out: &mut dyn Write, count: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    writeln!(out, "func.func @f(%a: i32, %b: i32) {{\n  cf.br ^b0")?;
    for i in 0..count {
        writeln!(out, "^b{i}:\n  %c{i} = arith.cmpi eq, %a, %b : i32")?;
        writeln!(out, "  cf.cond_br %c{i}, ^b{}, ^b{}", i + 1, rng.usize(..count))?;
    }
    writeln!(out, "^b{count}:\n  return\n}}")
}

/// Functions that only call another.
pub(crate) fn tiny_functions(out: &mut dyn Write, count: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    (0..count).try_for_each(|i| {
        writeln!(out, "func.func @f{i}(%a: i32) -> i32 {{")?;
        writeln!(
            out,
            "  %0 = call @f{}(%a) : (i32) -> i32\n  return %0 : i32\n}}",
            rng.usize(..count)
        )
    })
}

/// Nests of loops whose only effect is in the innermost.
pub(crate) fn deep_loops(out: &mut dyn Write, count: usize) -> Result<()> {
    const DEPTH: usize = 200;
    (0..count).try_for_each(|number| {
        writeln!(
            out,
            "func.func @f{number}(%i0: index, %n: index, %step: index, %m: memref<?xindex>) {{"
        )?;
        (0..DEPTH).try_for_each(|level| {
            writeln!(out, "scf.for %i{} = %i{level} to %n step %step {{", level + 1)
        })?;
        writeln!(
            out,
            "memref.store %n, %m[%i{DEPTH}] : memref<?xindex>\n{}return\n}}",
            "}\n".repeat(DEPTH)
        )
    })
}

/// A chain of sums and products of a constant with 10,000 elements.
pub(crate) fn tensor_arithmetic(out: &mut dyn Write, count: usize) -> Result<()> {
    const TYPE: &str = "tensor<10000xi32>";
    let mut rng = Rng::with_seed(0);
    write!(out, "func.func @f() -> {TYPE} {{\n  %0 = arith.constant dense<[")?;
    list(out, 10_000, |out, _| write!(out, "{}", rng.i32(..)))?;
    writeln!(out, "]> : {TYPE}")?;
    (0..count).try_for_each(|i| {
        writeln!(out, "  %{} = arith.{} %{i}, %0 : {TYPE}", i + 1, ["addi", "muli"][i % 2])
    })?;
    writeln!(out, "  return %{count} : {TYPE}\n}}")
}

/// A chain of sums in the module's graph region, each written before its operand.
pub(crate) fn backward_chain(out: &mut dyn Write, count: usize) -> Result<()> {
    writeln!(out, r#""bench.sink"(%{count}) : (i32) -> ()"#)?;
    (0..count).rev().try_for_each(|i| writeln!(out, "%{} = arith.addi %{i}, %0 : i32", i + 1))?;
    writeln!(out, "%0 = arith.constant 1 : i32")
}
