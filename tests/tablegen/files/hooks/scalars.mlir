func.func @constants() {
  %0 = index.constant 0
  %1 = index.constant 0
  %2 = index.constant -3
  %3 = index.bool.constant true
  %4 = index.bool.constant false
  %5 = index.cmp slt(%0, %2)
  %6 = complex.constant [1.0 : f32, -2.5 : f32] : complex<f32>
  %7 = complex.abs %6 fastmath<nnan> : complex<f32>
  %8 = math.sqrt %7 : f32
  %9 = ub.poison : f32
  %10 = ub.poison <#ub.poison> : vector<2xi8>
  return
}

// -----

func.func private @numbers() attributes {
  half = #complex.number<:f16 0.1, -2.0>,
  single = [#complex.number<:f32 1.0, 0.0> : complex<f32>],
  double = #complex.number<:f64 0x7FF0000000000000, 1.0e-3>
}
