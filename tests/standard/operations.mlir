module {
  func.func @integers(%arg0: i32, %arg1: vector<[4]xi8>, %arg2: tensor<?xindex>) {
    %0 = arith.addi %arg0, %arg0 : i32
    %1 = arith.subi %arg0, %arg0 : i32
    %2 = arith.muli %arg0, %arg0 : i32
    %3 = arith.shli %arg0, %arg0 : i32
    %4 = arith.divui %arg0, %arg0 : i32
    %5 = arith.divsi %arg0, %arg0 : i32
    %6 = arith.shrui %arg0, %arg0 : i32
    %7 = arith.shrsi %arg0, %arg0 : i32
    %8 = arith.ceildivui %arg0, %arg0 : i32
    %9 = arith.ceildivsi %arg0, %arg0 : i32
    %10 = arith.floordivsi %arg0, %arg0 : i32
    %11 = arith.remui %arg0, %arg0 : i32
    %12 = arith.remsi %arg0, %arg0 : i32
    %13 = arith.andi %arg0, %arg0 : i32
    %14 = arith.ori %arg0, %arg0 : i32
    %15 = arith.xori %arg0, %arg0 : i32
    %16 = arith.maxsi %arg0, %arg0 : i32
    %17 = arith.maxui %arg0, %arg0 : i32
    %18 = arith.minsi %arg0, %arg0 : i32
    %19 = arith.minui %arg0, %arg0 : i32
    %20 = arith.addi %arg1, %arg1 overflow<nsw, nuw> : vector<[4]xi8>
    %21 = arith.muli %arg2, %arg2 overflow<nuw> {note.kept} : tensor<?xindex>
    %22 = arith.divsi %arg0, %arg0 exact : i32
    %sum, %overflow = arith.addui_extended %arg1, %arg1 : vector<[4]xi8>, vector<[4]xi1>
    %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
    %low_0, %high_1 = arith.mului_extended %arg0, %arg0 : i32
    %23 = arith.cmpi ult, %arg0, %arg0 : i32
    %24 = arith.cmpi sge, %arg1, %arg1 : vector<[4]xi8>
    %25 = arith.select %23, %arg1, %arg1 : vector<[4]xi8>
    %26 = arith.select %24, %arg1, %arg1 : vector<[4]xi1>, vector<[4]xi8>
    return
  }
  func.func @floats(%arg0: f32, %arg1: tensor<*xbf16>) {
    %0 = arith.addf %arg0, %arg0 : f32
    %1 = arith.subf %arg0, %arg0 : f32
    %2 = arith.mulf %arg0, %arg0 : f32
    %3 = arith.divf %arg0, %arg0 : f32
    %4 = arith.remf %arg0, %arg0 : f32
    %5 = arith.maximumf %arg0, %arg0 : f32
    %6 = arith.minimumf %arg0, %arg0 : f32
    %7 = arith.maxnumf %arg0, %arg0 : f32
    %8 = arith.minnumf %arg0, %arg0 : f32
    %9 = arith.negf %arg1 fastmath<fast> : tensor<*xbf16>
    %10 = arith.addf %arg0, %arg0 fastmath<nnan,ninf> : f32
    %11 = arith.cmpf une, %arg1, %arg1 fastmath<nsz> : tensor<*xbf16>
    %12 = arith.cmpf false, %arg0, %arg0 : f32
    return
  }
  func.func @casts(%arg0: i16, %arg1: f32, %arg2: vector<2xindex>, %arg3: memref<4xi32>, %arg4: f8E8M0FNU) {
    %0 = arith.extui %arg0 : i16 to i32
    %1 = arith.extsi %arg0 : i16 to i128
    %2 = arith.trunci %arg0 overflow<nsw> : i16 to i1
    %3 = arith.extf %arg1 : f32 to f64
    %4 = arith.extf %arg1 fastmath<none> : f32 to f64
    %5 = arith.truncf %arg1 : f32 to f16
    %6 = arith.truncf %arg1 toward_zero fastmath<contract> : f32 to bf16
    %7 = arith.truncf %arg1 fastmath<afn> : f32 to bf16
    %8 = arith.scaling_extf %arg1, %arg4 : f32, f8E8M0FNU to f64
    %9 = arith.scaling_truncf %arg1, %arg4 upward : f32, f8E8M0FNU to f4E2M1FN
    %10 = arith.uitofp %arg0 : i16 to f32
    %11 = arith.sitofp %arg0 : i16 to f64
    %12 = arith.fptoui %arg1 : f32 to i8
    %13 = arith.fptosi %arg1 : f32 to i64
    %14 = arith.index_cast %arg2 : vector<2xindex> to vector<2xi32>
    %15 = arith.index_castui %arg3 : memref<4xi32> to memref<4xindex>
    %16 = arith.bitcast %arg1 : f32 to i32
    return
  }
  func.func @constants() {
    %true = arith.constant true
    %false = arith.constant false
    %c-7_i32 = arith.constant -7 : i32
    %c-7_i32_0 = arith.constant -7 : i32
    %c3 = arith.constant {note.kept} 3 : index
    %c18446744073709551616_i128 = arith.constant 18446744073709551616 : i128
    %cst = arith.constant 1.500000e+00 : f32
    %cst_1 = arith.constant dense<[1, 2]> : tensor<2xi8>
    %cst_2 = arith.constant dense<1.000000e+00> : vector<[4]xf32>
    return
  }
  func.func private @declared(i32 {note.first}, f32) -> (i32 {note.result}) attributes {no_inline, note.kept = 1 : i64}
  func.func nested @"higher order"() -> ((i32, f32) -> i32)
  func.func public @calls(%arg0: i32, %arg1: f32 {note.second}) -> (i32, i32) {
    %f = constant @declared : (i32, f32) -> i32
    %0 = call @declared(%arg0, %arg1) {no_inline} : (i32, f32) -> i32
    %1 = call_indirect %f(%arg0, %arg1) : (i32, f32) -> i32
    return {note.kept} %0, %1 : i32, i32
  }
  func.func @branches(%arg0: i1, %arg1: i32) {
    cf.assert %arg0, "a \22quoted\22 message"
    cf.cond_br %arg0 weights([3, 1]), ^bb1(%arg1 : i32), ^bb3
  ^bb1(%0: i32):  // 3 preds: ^bb0, ^bb1, ^bb2
    cf.switch %0 : i32, [
      default: ^bb3,
      4294967295: ^bb2(%arg1, %arg0 : i32, i1),
      4: ^bb3,
      5: ^bb1(%0 : i32)
    ]
  ^bb2(%1: i32, %2: i1):  // 2 preds: ^bb1, ^bb3
    cf.switch %1 : i32, [
      default: ^bb1(%1 : i32)]
  ^bb3:  // 3 preds: ^bb0, ^bb1, ^bb1
    cf.br ^bb2(%arg1, %arg0 : i32, i1)
  }
}
