//! `loop-invariant-code-motion`.

use dialect_registry::*;

use crate::support::*;
use crate::toy::*;

const PASS: &str = "loop-invariant-code-motion";

fn moves(operation: &str) -> bool {
    let output = toy_after(
        PASS,
        &format!(
            r#"func.func @f(%x: i32, %c: i1, %n: index, %m: memref<?xi32>) {{
              %one = arith.constant 1 : index  %zero = arith.constant 0 : index
              %two = arith.constant 2 : i32  %minus = arith.constant -1 : i32
              "toy.forever"() ({{ ^body(%i: i32): {operation} }}) : () -> ()  return }}"#
        ),
    );
    output.contains(": i32): | }) : () -> () | return")
}

#[test]
fn what_moves_has_no_effects_and_cannot_trap() {
    for (operation, expected) in [
        ("%r = arith.addi %x, %x : i32  %s = arith.muli %r, %r : i32", true),
        ("%r = arith.addi %x, %i : i32", false),
        ("%r = arith.divsi %x, %two : i32", true),
        ("%r = arith.divui %x, %minus : i32", true),
        ("%r = arith.remsi %x, %minus : i32", false),
        ("%r = arith.remui %x, %x : i32", false),
        ("%r = arith.floordivsi %x, %x : i32", false),
        ("%r = memref.dim %m, %zero : memref<?xi32>", true),
        ("%r = memref.dim %m, %n : memref<?xi32>", false),
        ("%r = memref.load %m[%n] : memref<?xi32>", false),
        (r#"%r = "my.op"() : () -> i32"#, false),
        ("scf.if %c { %r = arith.addi %x, %x : i32 }", true),
        ("scf.if %c { %r = arith.addi %x, %i : i32 }", false),
        ("scf.if %c { %r = arith.divsi %x, %x : i32 }", false),
        ("scf.if %c { memref.store %x, %m[%n] : memref<?xi32> }", false),
        ("scf.for %j = %n to %n step %one { %r = arith.addi %j, %j : index }", true),
        ("scf.for %j = %n to %n step %n {}", false),
    ] {
        assert_eq!(moves(operation), expected, "{operation}");
    }
}

/// In a random nest of loops and conditionals, each sum ends up just inside the innermost one that
/// is a conditional or that defines a value on which it depends.
#[test]
fn each_operation_rises_as_far_as_it_can() {
    let context = with_toy(0);
    let manager = PassManager::parse(&format!("builtin.module({PASS})"), &bundled()).unwrap();
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = "func.func @f(%n: index, %c: i1, %m: memref<index>) {".to_owned();
        let (mut values, mut floor, mut expected) = (vec![("%n".to_owned(), 0)], 0, Vec::new());
        let depth = random.usize(1..8);
        for level in 1..=depth {
            if random.usize(..5) == 0 {
                text += "scf.if %c {";
                floor = level;
            } else {
                text += &format!("scf.for %i{level} = %n to %n step %n {{");
                values.push((format!("%i{level}"), level));
            }
            let [(a, first), (b, second)] =
                [(); 2].map(|()| random.choice(&values).unwrap().clone());
            text += &format!("%v{level} = arith.addi {a}, {b} {{my.level = {level}}} : index ");
            text += &format!("memref.store %v{level}, %m[] : memref<index> ");
            expected.push(floor.max(first).max(second));
            values.push((format!("%v{level}"), expected[level - 1]));
        }
        let mut module = parse_module(&context, &(text + &"}".repeat(depth) + "return }")).unwrap();
        manager.run(&mut module).unwrap();
        for op in module.root().walk().filter(|op| op.name().as_str() == "arith.addi") {
            let level = op.attribute("my.level").and_then(Attribute::as_i64).unwrap() as usize;
            assert_eq!(op.ancestors().count() - 2, expected[level - 1], "{module}");
        }
    }
}
