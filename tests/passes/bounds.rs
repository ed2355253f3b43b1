//! Small inputs that ask for unbounded work or text.

use dialect_registry::*;

use crate::support::*;

/// How many sums are left after `pipeline`, of `functions` chains of `length` sums of 16 wide
/// integers.
fn sums_left(pipeline: &str, functions: usize, length: usize, threads: usize) -> usize {
    let mut text =
        format!("!t = vector<16xi65536>\n#start = dense<{:?}> : !t\n", Vec::from_iter(0..16));
    for function in 0..functions {
        let sums: String =
            (0..length).map(|n| format!("%{} = arith.addi %{n}, %0 : !t\n", n + 1)).collect();
        text += &format!(
            "func.func @f{function}() -> !t {{ %0 = arith.constant #start\n{sums} return %{length} \
             : !t }}\n"
        );
    }
    let (context, passes) = (context_on(&standard(), threads), PassRegistry::new());
    transforms::register_all_passes(&passes).unwrap();
    let mut module = parse_module(&context, text.as_str()).unwrap();
    PassManager::parse(pipeline, &passes).unwrap().run(&mut module).unwrap();
    module.root().walk().filter(|op| op.name().as_str() == "arith.addi").count()
}

#[test]
fn folding_stops_at_one_budget_for_all_functions() {
    // A sum costs 16 * 8 KiB * 9, so 64 MiB pay for 56.
    assert_eq!(sums_left("builtin.module(canonicalize)", 1, 100, 0), 100 - 56);
    for threads in [0, 4] {
        assert_eq!(sums_left("builtin.module(func.func(canonicalize))", 8, 10, threads), 80 - 56);
    }
}

#[test]
fn a_huge_constant_is_spelled_once_however_often_it_is_used() {
    let registry = standard();
    transforms::llvm::register_all_llvm_translations(&registry);
    let uses = "arith.addi %a, %a : i4096\n".repeat(100);
    let text = format!(
        "func.func @f() {{ %a = arith.constant 0x7{} : i4096\n{uses} return }}",
        "F".repeat(1023)
    );
    let context = context_on(&registry, 0);
    let module = parse_module(&context, text.as_str()).unwrap();
    let digits = (BigInt::from(2).pow(4095) - 1u8).to_string();
    for printed in [module.to_string(), llvm::translate_to_llvm_ir(module.root()).unwrap()] {
        assert_eq!(printed.matches(&digits).count(), 1);
    }
}

#[test]
fn a_flood_of_long_errors_becomes_the_first() {
    let functions: String = (0..1200)
        .map(|n| format!("func.func @f{n}(%a: !t) -> i8 {{ return %a : !t }}\n"))
        .collect();
    let text = format!("!t = !d.x<\"{}\">\n{functions}", "x".repeat(20_000));
    for threads in [0, 4] {
        let context = context_on(&standard(), threads);
        context.allow_unregistered_dialects(true);
        let (parsed, emitted) =
            context.capture_diagnostics(|| parse_module(&context, text.as_str()));
        assert_has(parsed.unwrap_err(), &["-:2:", "further errors are left out"]);
        assert!(emitted.is_empty());
    }
}
