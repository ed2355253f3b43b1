// A few functions in the standard dialects. Each is compiled on its own, so in parallel:
//
//   dialect-opt examples/kernels.mlir --pass-pipeline='builtin.module(func.func(canonicalize,cse,convert-scf-to-cf))'
//
// Nothing here mentions `cf`: it loads in mid-run, on whichever thread lowers a loop first.

func.func @gcd(%a: i32, %b: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %last:2 = scf.while (%x = %a, %y = %b) : (i32, i32) -> (i32, i32) {
    %goes_on = arith.cmpi ne, %y, %zero : i32
    scf.condition(%goes_on) %x, %y : i32, i32
  } do {
  ^bb0(%x: i32, %y: i32):
    %rest = arith.remui %x, %y : i32
    scf.yield %y, %rest : i32, i32
  }
  return %last#0 : i32
}

func.func @sum_of_squares(%count: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %total = scf.for %i = %zero to %count step %one iter_args(%sum = %zero) -> (i32) : i32 {
    // The same value twice, for cse.
    %n = arith.addi %i, %one : i32
    %again = arith.addi %i, %one : i32
    %square = arith.muli %n, %again : i32
    %next = arith.addi %sum, %square : i32
    scf.yield %next : i32
  }
  return %total : i32
}

func.func @main() -> i32 {
  // A constant, for canonicalize.
  %six = arith.constant 6 : i32
  %fourteen = arith.constant 14 : i32
  %product = arith.muli %six, %fourteen : i32
  %count = arith.constant 20 : i32
  %sum = call @sum_of_squares(%count) : (i32) -> i32
  %divisor = call @gcd(%sum, %product) : (i32, i32) -> i32
  return %divisor : i32
}
