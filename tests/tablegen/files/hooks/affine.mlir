// Maps with their operands after them.
#shift = affine_map<(i)[n] -> (i + n)>
func.func @apply(%i: index, %n: index) -> (index, index, index, index) {
  %0 = affine.apply #shift(%i)[%n] {note}
  %1 = affine.apply affine_map<() -> (7)>()[]
  %2 = affine.min affine_map<(i)[n] -> (i, n, 8)> (%i)[%n]
  %3 = affine.max affine_map<(i)[n] -> (i, n - 1)>(%i, %n) {note}
  return %0, %1, %2, %3 : index, index, index, index
}

// -----

// Maps with their operands within them.
func.func @access(%m: memref<?x?xf32>, %cell: memref<f32>, %n: index) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to %n step 2 {
      %0 = affine.load %m[%j + 1, (%i - %j) floordiv 2 + symbol(%n) * 3] : memref<?x?xf32>
      affine.store %0, %m[%i, -%i mod 4] {note} : memref<?x?xf32>
      affine.store %0, %cell[] : memref<f32>
      %1 = affine.vector_load %m[symbol(%n), %n] {note} : memref<?x?xf32>, vector<4xf32>
      affine.vector_store %1, %m[0, %j ceildiv 4] : memref<?x?xf32>, vector<4xf32>
      affine.prefetch %m[%i, %j + 8], read, locality<3>, data : memref<?x?xf32>
      affine.prefetch %m[%i, 0], write, locality<0>, instr {note} : memref<?x?xf32>
    }
  }
  return
}

// -----

func.func @loops(%n: index, %x: f32) -> f32 {
  affine.for %i = -4 to affine_map<()[n] -> (n * 2)>()[%n] step 1 {
    affine.for %j = max affine_map<(i) -> (i, 0)>(%i)
        to min affine_map<(i)[n] -> (i + 4, n)>(%i)[%n] {
      affine.yield
    } {note}
    affine.for %j = affine_map<(i) -> (i)>(%i) to min affine_map<() -> (16)>() {}
  }
  %sum = affine.for %i = %n to 100 step 4 iter_args(%so_far = %x) -> f32 {
    %next = arith.addf %so_far, %x : f32
    affine.yield %next : f32
  }
  %pair:2 = affine.for %i = 0 to 2 iter_args(%a = %sum, %b = %n) -> (f32, index) {
    affine.yield %a, %b : f32, index
  }
  return %pair#0 : f32
}

// -----

func.func @conditions(%n: index, %x: f32, %y: f32) {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(i)[n] : (i <= n, i mod 2 == 0)>(%i)[%n] {}
    affine.if affine_set<() : ()>() {} else {} {note}
    %0 = affine.if affine_set<(i) : (i >= 2)>(%i) -> f32 {
      affine.yield %x : f32
    } else {
      affine.yield %y : f32
    }
    %1:2 = affine.if affine_set<(i) : (i >= 2)>(%i) -> (f32, f32) {
      affine.yield %x, %y : f32, f32
    } else {
      affine.yield %y, %x : f32, f32
    }
  }
  return
}

// -----

func.func @parallel(%n: index, %m: index, %x: f32, %k: i32) {
  affine.parallel () = () to () {}
  affine.parallel (%i, %j) = (0, %m) to (symbol(%n), symbol(%n) + %m) step (2, 2 + 2) {
    %0:2 = affine.parallel (%a, %b) = (max(%i, %j, 0), %j) to (%j + 2, min(%i + 4, symbol(%n)))
        reduce ("maximumf", "ori") -> (f32, i32) {
      affine.yield %x, %k : f32, i32
    } {note}
  }
  %1 = affine.parallel (%i) = (0) to (4) step (1) reduce ("addf") -> f32 {
    affine.yield %x : f32
  }
  return
}

// -----

func.func @dma(%from: memref<64xf32>, %to: memref<8x8xf32, 1>, %tag: memref<1xi32>, %n: index) {
  affine.for %i = 0 to 8 {
    affine.dma_start %from[%i * 8], %to[%i, symbol(%n)], %tag[0], %n
        : memref<64xf32>, memref<8x8xf32, 1>, memref<1xi32>
    affine.dma_start %from[%i], %to[0, %i], %tag[%i], %n, %n, %n
        : memref<64xf32>, memref<8x8xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
  }
  return
}

// -----

func.func @bases(%i: index, %n: index) -> (index, index) {
  %0:3 = affine.delinearize_index %i into (4, %n, 2) : index, index, index
  %1 = affine.linearize_index disjoint [%0#0, %0#1] by (4, %n) : index
  %2 = affine.linearize_index [%0#1, %0#2] by (2) : index
  return %1, %2 : index, index
}
