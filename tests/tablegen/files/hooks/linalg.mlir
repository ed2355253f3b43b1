// `generic` and `yield`.
#same = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#row_sum = {indexing_maps = [#same, #row], iterator_types = ["parallel", "reduction"], doc = "sum"}
func.func @generic(%t: tensor<2x3xf32>, %r: tensor<2xf32>, %m: memref<2x3xf32>, %s: f32) {
  %sum = linalg.generic #row_sum ins(%t : tensor<2x3xf32>) outs(%r : tensor<2xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %y = arith.addf %x, %acc : f32
    linalg.yield %y : f32
  } -> tensor<2xf32>
  %two:2 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"], early}
      outs(%t, %t : tensor<2x3xf32>, tensor<2x3xf32>) attrs = {late = 1} {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %y, %x {swapped} : f32, f32
  } -> (tensor<2x3xf32>, tensor<2x3xf32>)
  linalg.generic {indexing_maps = [affine_map<(i, j) -> ()>, #same], library_call = "set",
                  iterator_types = ["parallel", "parallel"]} ins(%s : f32) outs(%m : memref<2x3xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----
// `map` and `reduce`, short and long.
func.func @payloads(%t: tensor<2x3xf32>, %r: tensor<2xf32>, %m: memref<2xi32>, %z: memref<i32>) {
  %0 = linalg.map {arith.subf} ins(%t, %t : tensor<2x3xf32>, tensor<2x3xf32>) outs(%t : tensor<2x3xf32>) {tag}
  %1 = linalg.map {math.exp {fastmath = #arith.fastmath<fast>}} ins(%r : tensor<2xf32>) outs(%r : tensor<2xf32>)
  linalg.map {arith.muli} ins(%m, %m : memref<2xi32>, memref<2xi32>) outs(%m : memref<2xi32>)
  %2 = linalg.map ins(%r, %r : tensor<2xf32>, tensor<2xf32>) outs(%r : tensor<2xf32>) (%x: f32, %y: f32, %o: f32) {
    %d = arith.subf %y, %x : f32
    linalg.yield %d : f32
  }
  %3 = linalg.map outs(%r : tensor<2xf32>) (%o: f32) {
    %one = arith.constant 1.0 : f32
    linalg.yield %one : f32
  }
  %4 = linalg.reduce {arith.maximumf} ins(%t : tensor<2x3xf32>) outs(%r : tensor<2xf32>) dimensions = [1] {tag}
  linalg.reduce ins(%m : memref<2xi32>) outs(%z : memref<i32>) dimensions = [0] (%x: i32, %acc: i32) {
    %y = arith.xori %acc, %x : i32
    linalg.yield %y : i32
  }
  %5:2 = linalg.reduce ins(%t, %t : tensor<2x3xf32>, tensor<2x3xf32>) outs(%r, %r : tensor<2xf32>, tensor<2xf32>)
      dimensions = [1] (%a: f32, %b: f32, %c: f32, %d: f32) {
    %sum = arith.addf %a, %c : f32
    %product = arith.mulf %b, %d : f32
    linalg.yield %sum, %product : f32, f32
  }
  return
}

// -----
func.func @rearrange(%t: tensor<2x3xf32>, %u: tensor<3x2xf32>, %r: tensor<2xf32>, %m: memref<2x2xi8>,
                     %tiles: tensor<1x?x2x?xf32>, %n: index, %zero: f32) {
  %0 = linalg.transpose ins(%t : tensor<2x3xf32>) outs(%u : tensor<3x2xf32>) permutation = [1, 0]
  linalg.transpose ins(%m : memref<2x2xi8>) outs(%m : memref<2x2xi8>) permutation = [1, 0] {tag}
  %1 = linalg.broadcast {tag} ins(%r : tensor<2xf32>) outs(%t : tensor<2x3xf32>) dimensions = [1]
  %2 = linalg.pack %t padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [2, %n] into %tiles
      : tensor<2x3xf32> -> tensor<1x?x2x?xf32>
  %3 = linalg.unpack %2 outer_dims_perm = [0, 1] inner_dims_pos = [0, 1] inner_tiles = [2, %n] into %t
      : tensor<1x?x2x?xf32> -> tensor<2x3xf32>
  return
}

// -----
// The operations that store their indexing maps.
#km = affine_map<(m, n, k) -> (k, m)>
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
func.func @products(%f: tensor<2x2xf32>, %i: tensor<2x2xi8>, %b: tensor<2x2x2xf16>, %m: memref<2x2xi1>) {
  %0 = linalg.matmul ins(%f, %i : tensor<2x2xf32>, tensor<2x2xi8>) outs(%f : tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = linalg.matmul indexing_maps = [#km, #kn, #mn] {cast = #linalg.type_fn<cast_unsigned>}
      ins(%i, %i : tensor<2x2xi8>, tensor<2x2xi8>) outs(%f : tensor<2x2xf32>) {tag} -> tensor<2x2xf32>
  linalg.matmul indexing_maps = [#mk, #kn, #mn] ins(%m, %m : memref<2x2xi1>, memref<2x2xi1>) outs(%m : memref<2x2xi1>)
  %2 = linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%f, %f : tensor<2x2xf32>, tensor<2x2xf32>)
      outs(%i : tensor<2x2xi8>) -> tensor<2x2xi8>
  %3 = linalg.batch_matmul ins(%b, %b : tensor<2x2x2xf16>, tensor<2x2x2xf16>) outs(%b : tensor<2x2x2xf16>) -> tensor<2x2x2xf16>
  %4 = linalg.batch_reduce_matmul ins(%b, %b : tensor<2x2x2xf16>, tensor<2x2x2xf16>) outs(%f : tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----
func.func @elementwise(%f: memref<2xf32>, %s: memref<f32>, %i: memref<2xi32>, %b: memref<2xi1>, %c: memref<2xcomplex<f32>>) {
  linalg.elementwise kind=#linalg.elementwise_kind<tanh> ins(%f : memref<2xf32>) outs(%f : memref<2xf32>)
  linalg.elementwise kind = #linalg.elementwise_kind<max_signed>
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> (i)>] {tag}
      ins(%f, %s : memref<2xf32>, memref<f32>) outs(%f : memref<2xf32>)
  linalg.elementwise kind=#linalg.elementwise_kind<min_unsigned> ins(%i, %i : memref<2xi32>, memref<2xi32>) outs(%i : memref<2xi32>)
  linalg.abs ins(%f : memref<2xf32>) outs(%f : memref<2xf32>)
  linalg.reciprocal ins(%f : memref<2xf32>) outs(%f : memref<2xf32>)
  linalg.square ins(%f : memref<2xf32>) outs(%f : memref<2xf32>)
  linalg.powf ins(%f, %f : memref<2xf32>, memref<2xf32>) outs(%f : memref<2xf32>)
  linalg.div_unsigned ins(%i, %i : memref<2xi32>, memref<2xi32>) outs(%i : memref<2xi32>)
  linalg.add ins(%b, %b : memref<2xi1>, memref<2xi1>) outs(%b : memref<2xi1>)
  linalg.div ins(%c, %c : memref<2xcomplex<f32>>, memref<2xcomplex<f32>>) outs(%c : memref<2xcomplex<f32>>)
  linalg.select ins(%b, %i, %i : memref<2xi1>, memref<2xi32>, memref<2xi32>) outs(%i : memref<2xi32>)
  return
}

// -----
// Conversions.
func.func @copies(%h: memref<f16>, %d: memref<f64>, %b: memref<i8>, %l: memref<i64>, %n: memref<index>,
                  %c: memref<complex<f32>>, %z: memref<complex<f64>>) {
  linalg.copy ins(%h : memref<f16>) outs(%d : memref<f64>)
  linalg.copy ins(%d : memref<f64>) outs(%h : memref<f16>)
  linalg.copy ins(%l : memref<i64>) outs(%b : memref<i8>)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%b : memref<i8>) outs(%l : memref<i64>)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%h : memref<f16>) outs(%l : memref<i64>)
  linalg.copy ins(%n : memref<index>) outs(%b : memref<i8>)
  linalg.copy ins(%b : memref<i8>) outs(%c : memref<complex<f32>>)
  linalg.copy ins(%d : memref<f64>) outs(%c : memref<complex<f32>>)
  linalg.copy ins(%c : memref<complex<f32>>) outs(%z : memref<complex<f64>>)
  return
}

// -----
func.func @windows(%in: memref<1x5x1xi8>, %filter: memref<2x1x1xi8>, %window: memref<2xi8>, %out: memref<1x2x1xi32>,
                   %a: memref<2x2xi8>, %c: memref<2x2xi32>, %zero: i32, %bound: f64, %noise: memref<2x2xf32>) {
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>} ins(%in, %filter : memref<1x5x1xi8>, memref<2x1x1xi8>) outs(%out : memref<1x2x1xi32>)
  linalg.pooling_nwc_sum ins(%in, %window : memref<1x5x1xi8>, memref<2xi8>) outs(%out : memref<1x2x1xi32>)
  linalg.pooling_nwc_max_unsigned ins(%in, %window : memref<1x5x1xi8>, memref<2xi8>) outs(%out : memref<1x2x1xi32>)
  linalg.quantized_matmul ins(%a, %a, %zero, %zero : memref<2x2xi8>, memref<2x2xi8>, i32, i32) outs(%c : memref<2x2xi32>)
  linalg.fill <{}> {tag} ins(%zero : i32) outs(%c : memref<2x2xi32>)
  linalg.fill_rng_2d ins(%bound, %bound, %zero : f64, f64, i32) outs(%noise : memref<2x2xf32>)
  return
}
