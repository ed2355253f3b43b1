//! A dialect in IRDL, and uses of it.

use std::io::{Result, Write};

use fastrand::Rng;

const MEMBERS: &str = r##"
  irdl.type @complex {
    %f32 = irdl.is f32
    %f64 = irdl.is f64
    %float = irdl.any_of(%f32, %f64)
    irdl.parameters(element: %float)
  }
  irdl.operation @constant {
    %float = irdl.base "#builtin.float"
    %element = irdl.any
    irdl.attributes {"value" = %float}
    irdl.results(result: %element)
  }
  irdl.operation @create {
    %element = irdl.any
    %complex = irdl.parametric @cmath::@complex<%element>
    irdl.operands(re: %element, im: optional %element)
    irdl.results(result: %complex)
  }
  irdl.operation @norm {
    %element = irdl.any
    %complex = irdl.parametric @cmath::@complex<%element>
    irdl.operands(input: %complex)
    irdl.results(result: %element)
  }"##;

const PRODUCT: &str = "
    %f32 = irdl.is f32
    %f64 = irdl.is f64
    %float = irdl.any_of(%f32, %f64)
    %complex = irdl.parametric @cmath::@complex<%float>
    irdl.operands(first: %complex, others: variadic %complex)
    irdl.results(result: %complex)";

/// The dialect, with `spare` further operations that nothing uses.
pub(crate) fn dialect(out: &mut dyn Write, spare: usize) -> Result<()> {
    writeln!(out, "irdl.dialect @cmath {{{MEMBERS}\n  irdl.operation @mul {{{PRODUCT}\n  }}")?;
    (0..spare)
        .try_for_each(|number| writeln!(out, "  irdl.operation @mul{number} {{{PRODUCT}\n  }}"))?;
    writeln!(out, "}}")
}

/// `count` operations, in fours that each use earlier values.
pub(crate) fn operations(out: &mut dyn Write, count: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    for n in 0..count / 4 {
        let (real, earlier) = (["f32", "f64"][n % 2], n - 2 * rng.usize(..=n.min(100) / 2));
        let complex = format!("!cmath.complex<{real}>");
        writeln!(
            out,
            r#"  %a{n} = "cmath.constant"() {{value = {}.5 : {real}}} : () -> {real}"#,
            rng.u8(..)
        )?;
        writeln!(
            out,
            r#"  %b{n} = "cmath.create"(%a{n}, %a{earlier}) : ({real}, {real}) -> {complex}"#
        )?;
        writeln!(
            out,
            r#"  %c{n} = "cmath.mul"(%b{n}, %b{earlier}) : ({complex}, {complex}) -> {complex}"#
        )?;
        writeln!(out, r#"  %d{n} = "cmath.norm"(%c{n}) : ({complex}) -> {real}"#)?;
    }
    Ok(())
}

pub(crate) fn in_functions(out: &mut dyn Write, count: usize) -> Result<()> {
    (0..count / 100).try_for_each(|number| {
        writeln!(out, "func.func @f{number}() {{")?;
        operations(out, 100)?;
        writeln!(out, "  return\n}}")
    })
}
