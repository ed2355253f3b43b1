func.func @main() -> i32 {
  %true = arith.constant true
  %zero = arith.constant 0 : i32
  scf.if %true {
    cf.assert %true, "unreachable"
  }
  return %zero : i32
}
