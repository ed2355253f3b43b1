//! A typical module: many small `func`, `arith`, `scf` and `memref` functions, in custom form.

use std::io::{self, Write};

use fastrand::Rng;

const INTEGER: &[&str] = &["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minui"];
const FLOAT: &[&str] = &["addf", "subf", "mulf", "divf"];

pub(crate) fn write(out: &mut dyn Write, functions: usize) -> io::Result<()> {
    let mut rng = Rng::with_seed(0);
    (0..functions).try_for_each(|number| function(out, number, &mut rng))
}

fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

fn function(out: &mut dyn Write, number: usize, rng: &mut Rng) -> io::Result<()> {
    let int = pick(rng, &["i16", "i32", "i64"]);
    let buffer = format!("memref<{}xf32>", rng.u32(1..4096));
    writeln!(
        out,
        "func.func @kernel_{number}(%a: {int}, %b: {int}, %n: index, %m: {buffer}) -> ({int}, f32) \
         {{"
    )?;
    let mut values = vec!["%a".to_owned(), "%b".to_owned()];
    for i in 0..rng.usize(4..40) {
        if rng.f32() < 0.25 {
            writeln!(out, "  %v{i} = arith.constant {} : {int}", rng.i32(-999..999))?;
        } else {
            let recent = pick(rng, &values[values.len().saturating_sub(5)..]);
            let (operation, any) = (pick(rng, INTEGER), pick(rng, &values));
            writeln!(out, "  %v{i} = arith.{operation} {recent}, {any} : {int}")?;
        }
        values.push(format!("%v{i}"));
    }
    let start = f64::from(rng.u8(..64)) / 8.0;
    let (operation, predicate) = (pick(rng, FLOAT), pick(rng, &["slt", "eq", "uge"]));
    let (compared, chosen) = (pick(rng, &values), pick(rng, &values));
    let (last, before_last) = (&values[values.len() - 1], &values[values.len() - 2]);
    writeln!(
        out,
        "  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %start = arith.constant {start:?} : f32
  %sum = scf.for %i = %zero to %n step %one iter_args(%s = %start) -> (f32) {{
    %x = memref.load %m[%i] : {buffer}
    %y = arith.{operation} %s, %x : f32
    memref.store %y, %m[%i] : {buffer}
    scf.yield %y : f32
  }}
  %less = arith.cmpi {predicate}, {last}, {compared} : {int}
  %pick = scf.if %less -> ({int}) {{
    scf.yield {chosen} : {int}
  }} else {{
    scf.yield {before_last} : {int}
  }}
  return %pick, %sum : {int}, f32
}}"
    )
}
