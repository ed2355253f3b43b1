func.func @allocations(%n: index) -> memref<?xf32> {
  %a = memref.alloc(%n) {alignment = 64 : i64} : memref<?xf32>
  %b = memref.alloc(%n)[%n, %n] : memref<4x?xi8, strided<[?, 1], offset: ?>, 3>
  %c = memref.alloca()[%n] : memref<4xi32, affine_map<(d0)[s0] -> (d0 + s0)>>
  %d = memref.realloc %a : memref<?xf32> to memref<8xf32>
  %e = memref.realloc %d(%n) {alignment = 16 : i64} : memref<8xf32> to memref<?xf32>
  memref.dealloc %b : memref<4x?xi8, strided<[?, 1], offset: ?>, 3>
  memref.alloca_scope {
    %f = memref.alloca() : memref<f64>
  }
  %g = memref.alloca_scope -> (index) {
    memref.alloca_scope.return %n : index
  } {tag}
  return %e : memref<?xf32>
}

// -----
func.func @accesses(%m: memref<4x?xf32>, %k: memref<i32>, %i: index, %v: i32) -> f32 {
  %x = memref.load %m[%i, %i] {nontemporal = true} : memref<4x?xf32>
  %y = memref.load %m[%i, %i] {alignment = 4 : i64, nontemporal = false} : memref<4x?xf32>
  memref.store %v, %k[] : memref<i32>
  memref.prefetch %m[%i, %i], read, locality<3>, data : memref<4x?xf32>
  memref.prefetch %k[], write, locality<0>, instr : memref<i32>
  %old = memref.atomic_rmw addf %y, %m[%i, %i] : (f32, memref<4x?xf32>) -> f32
  %bits = memref.atomic_rmw xori %v, %k[] : (i32, memref<i32>) -> i32
  %same = memref.atomic_rmw assign %v, %k[] : (i32, memref<i32>) -> i32
  %new = memref.generic_atomic_rmw %m[%i, %i] : memref<4x?xf32> {
  ^bb0(%current: f32):
    %sum = arith.addf %current, %x : f32
    memref.atomic_yield %sum : f32
  } {tag}
  return %new : f32
}

// -----
func.func @transfers(%a: memref<4x8xf32>, %b: memref<?xf32, 1>, %tag: memref<1xi32>, %u: memref<*xf32>, %i: index) {
  memref.dma_start %a[%i, %i], %b[%i], %i, %tag[%i] : memref<4x8xf32>, memref<?xf32, 1>, memref<1xi32>
  memref.dma_start %b[%i], %a[%i, %i], %i, %tag[%i], %i, %i : memref<?xf32, 1>, memref<4x8xf32>, memref<1xi32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  memref.copy %a, %u : memref<4x8xf32> to memref<*xf32>
  memref.copy %a, %a {tag} : memref<4x8xf32> to memref<4x8xf32>
  return
}

// -----
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 8 : i64}
memref.global @scratch : memref<4xf32, 2> = uninitialized
memref.global "private" @"else where" : memref<f64>
func.func @globals() -> memref<2xi32> {
  %t = memref.get_global @table : memref<2xi32>
  %s = memref.get_global @scratch : memref<4xf32, 2> {tag}
  return %t : memref<2xi32>
}

// -----
func.func @queries(%m: memref<4x?xf32, strided<[?, 2], offset: 5>>, %u: memref<*xi8, 1>, %z: memref<f32>, %i: index) {
  %d = memref.dim %m, %i : memref<4x?xf32, strided<[?, 2], offset: 5>>
  %e = memref.dim {tag} %u, %i : memref<*xi8, 1>
  %r = memref.rank %u : memref<*xi8, 1>
  %p = memref.extract_aligned_pointer_as_index %u : memref<*xi8, 1> -> index
  %all:6 = memref.extract_strided_metadata %m : memref<4x?xf32, strided<[?, 2], offset: 5>> -> memref<f32>, index, index, index, index, index
  "test.use"(%all#1, %all#3, %all#4) : (index, index, index) -> ()
  %base, %offset = memref.extract_strided_metadata %z : memref<f32> -> memref<f32>, index
  %aligned = memref.assume_alignment %z, 16 : memref<f32>
  %x, %y = memref.distinct_objects %z, %m : memref<f32>, memref<4x?xf32, strided<[?, 2], offset: 5>>
  return
}

// -----
func.func @casts(%m: memref<4x8xf32>, %bytes: memref<?xi8>, %shape: memref<3xindex>, %any: memref<?xi32>, %i: index) {
  %a = memref.cast %m : memref<4x8xf32> to memref<?x8xf32, strided<[?, 1], offset: ?>>
  %b = memref.cast %m : memref<4x8xf32> to memref<*xf32>
  %c = memref.cast %b : memref<*xf32> to memref<2xf32>
  %d = memref.cast %m : memref<4x8xf32> to memref<4x?xf32, affine_map<(d0, d1)[s0] -> (d0 * 8 + s0 + d1)>>
  %e = memref.memory_space_cast %m : memref<4x8xf32> to memref<4x8xf32, 1>
  %f = memref.memory_space_cast %b : memref<*xf32> to memref<*xf32, "shared">
  %g = memref.reinterpret_cast %b to offset: [%i], sizes: [2, %i], strides: [%i, 1] : memref<*xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
  %h = memref.reinterpret_cast %m to offset: [0], sizes: [32], strides: [1] : memref<4x8xf32> to memref<32xf32>
  %j = memref.reshape %m(%shape) : (memref<4x8xf32>, memref<3xindex>) -> memref<?x2x?xf32>
  %k = memref.reshape %b(%any) : (memref<*xf32>, memref<?xi32>) -> memref<*xf32>
  %l = memref.view %bytes[%i][%i] : memref<?xi8> to memref<?x4xf64>
  %n = memref.transpose %m (i, j) -> (j, i) {tag} : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>
  %o = memref.transpose %n (i, j) -> (j, i) : memref<8x4xf32, strided<[1, 8]>> to memref<4x8xf32>
  return
}

// -----
func.func @slices(%m: memref<8x1x16xf32>, %d: memref<?x?xf32, strided<[?, ?], offset: ?>, 1>, %i: index) {
  %a = memref.subview %m[2, 0, 4] [3, 1, 4] [2, 1, 3] : memref<8x1x16xf32> to memref<3x1x4xf32, strided<[32, 16, 3], offset: 36>>
  %b = memref.subview %m[%i, 0, 0] [1, 1, 16] [1, 1, 1] : memref<8x1x16xf32> to memref<16xf32, strided<[1], offset: ?>>
  %c = memref.subview %m[0, 0, 0] [1, 1, 16] [4, 1, 1] : memref<8x1x16xf32> to memref<1x16xf32>
  %e = memref.subview %d[0, %i] [%i, 1] [1, %i] {tag} : memref<?x?xf32, strided<[?, ?], offset: ?>, 1> to memref<?xf32, strided<[?], offset: ?>, 1>
  return
}

// -----
func.func @regroupings(%m: memref<2x3x4xf32>, %s: memref<?x1x4xf32, strided<[8, 7, 2], offset: 3>>, %z: memref<f32>, %i: index) {
  %a = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
  %b = memref.collapse_shape %s [[0, 1, 2]] : memref<?x1x4xf32, strided<[8, 7, 2], offset: 3>> into memref<?xf32, strided<[2], offset: 3>>
  %c = memref.expand_shape %a [[0], [1, 2]] output_shape [6, 2, 2] : memref<6x4xf32> into memref<6x2x2xf32>
  %d = memref.expand_shape %b [[0, 1]] output_shape [%i, 2] {tag} : memref<?xf32, strided<[2], offset: 3>> into memref<?x2xf32, strided<[4, 2], offset: 3>>
  %e = memref.expand_shape %z [] output_shape [1, 1] : memref<f32> into memref<1x1xf32>
  %f = memref.collapse_shape %e [] : memref<1x1xf32> into memref<f32>
  return
}
