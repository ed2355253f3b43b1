// The square root of 3, by Newton's method in fixed point. The program exits with it in hundredths: 173.

func.func private @improve(%x: !fixed.q<12>, %guess: !fixed.q<12>) -> !fixed.q<12> {
  %c2 = arith.constant 2 : i32
  %two = fixed.from_int %c2 : !fixed.q<12>
  %quotient = fixed.div %x, %guess : !fixed.q<12>
  %sum = fixed.add %guess, %quotient : !fixed.q<12>
  %mean = fixed.div %sum, %two : !fixed.q<12>
  return %mean : !fixed.q<12>
}

func.func @main() -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c100 = arith.constant 100 : i32
  %one = fixed.from_int %c1 : !fixed.q<12>
  %x = fixed.from_int %c3 : !fixed.q<12>
  %hundred = fixed.from_int %c100 : !fixed.q<12>

  %is_small = fixed.less %x, %one : !fixed.q<12>
  %start = arith.select %is_small, %one, %x : !fixed.q<12>
  %root = scf.for %i = %c0 to %c100 step %c1 iter_args(%guess = %start) -> (!fixed.q<12>) : i32 {
    %better = func.call @improve(%x, %guess) : (!fixed.q<12>, !fixed.q<12>) -> !fixed.q<12>
    scf.yield %better : !fixed.q<12>
  }

  %scaled = fixed.mul %root, %hundred : !fixed.q<12>
  %hundredths = fixed.to_int %scaled : !fixed.q<12>
  return %hundredths : i32
}
