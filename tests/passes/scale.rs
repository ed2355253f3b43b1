//! Inputs on which a quadratic or recursive pass would never finish. The benchmark has larger ones.

use std::fmt::Write;

use crate::support::*;

const SIZE: usize = 20_000;

fn function(piece: impl Fn(&mut String, usize) -> std::fmt::Result, before: &str, end: &str) -> String {
    let mut text = format!("func.func @f(%v0: i32, %c: i1, %m: memref<i32>) -> i32 {{\n{before}\n");
    (0..SIZE).for_each(|index| piece(&mut text, index).unwrap());
    format!("{text}{end}\nreturn %v{SIZE} : i32 }}")
}

#[test]
fn a_chain_through_blocks_written_backwards_folds_in_one_sweep() {
    let block = |text: &mut String, index: usize| {
        let (this, next) = (SIZE - 1 - index, SIZE - index);
        writeln!(text, "^b{this}: %z{this} = arith.constant 0 : i32")?;
        writeln!(text, "%v{next} = arith.addi %v{this}, %z{this} : i32\ncf.br ^b{next}")
    };
    let text = function(block, "cf.br ^b0", &format!("^b{SIZE}:"));
    assert_eq!(after("cse", &text).matches("arith.constant").count(), 1);
    let folded = after("canonicalize{max-iterations=1}", &text);
    assert!(!folded.contains("arith.") && folded.contains("return %arg0"));
}

#[test]
fn many_operations_that_differ_only_in_their_regions_stay_apart() {
    let choice = |text: &mut String, index: usize| {
        let next = index + 1;
        writeln!(text, "%x{index} = memref.load %m[] : memref<i32>")?;
        writeln!(
            text,
            "%v{next} = scf.if %c -> i32 {{ scf.yield %v{index} : i32 }} else {{ scf.yield %x{index} : i32 }}"
        )
    };
    let text = after("cse", &function(choice, "", ""));
    assert_eq!((text.matches("scf.if").count(), text.matches("memref.load").count()), (SIZE, 1));
}

#[test]
fn regions_at_the_nesting_limit_fit_on_a_small_stack() {
    let (open, close) = ("scf.if %c {\n".repeat(250), "}\n".repeat(250));
    let text = format!("func.func @f(%c: i1) {{ {open} cf.assert %c, \"deep\" {close} return }}");
    assert_eq!(after("func.func(cse,canonicalize)", &text).matches("scf.if").count(), 250);
}
