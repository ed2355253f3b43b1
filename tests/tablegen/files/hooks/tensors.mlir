func.func @names(%t: tensor<4x?xf32>, %i: index, %x: f32, %at: tensor<2x1xindex>) {
  %0 = tensor.cast %t : tensor<4x?xf32> to tensor<4x4xf32>
  %1 = tensor.collapse_shape %t [[0, 1]] : tensor<4x?xf32> into tensor<?xf32>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [4, %i] : tensor<?xf32> into tensor<4x?xf32>
  %3 = tensor.concat dim(0) %0, %0 : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<8x4xf32>
  %4 = tensor.dim %t, %i : tensor<4x?xf32>
  %5 = tensor.rank %t : tensor<4x?xf32>
  %6 = tensor.extract %t[%i, %i] : tensor<4x?xf32>
  %7 = tensor.insert %x into %t[%i, %i] : tensor<4x?xf32>
  %8 = tensor.extract_slice %t[0, %i] [2, 2] [1, 1] : tensor<4x?xf32> to tensor<2x2xf32>
  %9 = tensor.insert_slice %8 into %t[0, 0] [2, 2] [1, %i] : tensor<2x2xf32> into tensor<4x?xf32>
  %10 = tensor.from_elements %i, %4 : tensor<2xindex>
  %11 = tensor.reshape %1(%10) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %12 = tensor.gather %0[%at] gather_dims([0])
      : (tensor<4x4xf32>, tensor<2x1xindex>) -> tensor<2x4xf32>
  %13 = tensor.scatter %12 into %0[%at] scatter_dims([0]) unique
      : (tensor<2x4xf32>, tensor<4x4xf32>, tensor<2x1xindex>) -> tensor<4x4xf32>
  %14 = tensor.splat %x[%i] : tensor<?xf32>
  %15 = tensor.generate %i {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<?xf32>
  %16 = tensor.pad %1 nofold low[1] high[%i] {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  return
}

// -----

func.func @buffers(%n: index, %m: memref<2xf32>, %other: memref<?xi8>, %owned: i1) {
  %0 = bufferization.alloc_tensor() : tensor<4xf32>
  %1 = bufferization.alloc_tensor(%n) size_hint = %n {memory_space = 1} : tensor<?xf32>
  %2 = bufferization.alloc_tensor() copy(%1) : tensor<?xf32>
  %3 = bufferization.alloc_tensor() copy(%1) size_hint=%n : tensor<?xf32>
  %4:2 = bufferization.dealloc (%m : memref<2xf32>) if (%owned)
      retain (%m, %other : memref<2xf32>, memref<?xi8>)
  %5 = bufferization.dealloc retain (%m : memref<2xf32>)
  bufferization.dealloc (%m : memref<2xf32>) if (%owned)
  bufferization.dealloc
  return
}
