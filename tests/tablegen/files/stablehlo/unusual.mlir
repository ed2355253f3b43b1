// What the short forms would change. Only a verifier in C++ refuses most of these, so each has to
// come back from its printed text as it was.

func.func @types(%x: tensor<4xf32>, %open: tensor<?xf32>) {
  %0 = "stablehlo.tuple"(%x) : (tensor<4xf32>) -> tuple<tensor<?xf32>>
  %1 = "stablehlo.optimization_barrier"(%x) : (tensor<4xf32>) -> tensor<?xf32>
  %2 = "stablehlo.optimization_barrier"() : () -> tensor<?xf32>
  %3 = "stablehlo.constant"() <{value = dense<1> : tensor<i8>}> {note} : () -> tensor<ui8>
  return
}

// -----

func.func @operands(%x: tensor<4xf32>, %a: tensor<f32>) {
  %0 = "stablehlo.slice"(%x) <{start_indices = array<i64: 0>, limit_indices = array<i64: 4, 4>,
      strides = array<i64>}> : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "stablehlo.dynamic_slice"(%a) <{slice_sizes = array<i64>}> : (tensor<f32>) -> tensor<f32>
  "stablehlo.custom_call"() <{call_target_name = ""}> : () -> ()
  "stablehlo.custom_call"() <{call_target_name = "typed" : i32}> : () -> ()
  return
}

// -----

func.func @attributes(%m: tensor<4x4xf32>) {
  %0 = "stablehlo.dot_general"(%m, %m) <{
    dot_dimension_numbers = #stablehlo.dot<field_of_another_version = [1]>
  }> : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = "stablehlo.convolution"(%m, %m) <{batch_group_count = 1, feature_group_count = 1,
    dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 7>
  }> : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = "stablehlo.convolution"(%m, %m) <{batch_group_count = 1, feature_group_count = 1,
    dimension_numbers = #stablehlo.conv<[b, f]x[i, o]->[b, f]>, padding = dense<0> : tensor<4xi64>
  }> : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----

func.func @regions(%go: tensor<i1>, %a: tensor<f32>, %x: tensor<4xf32>) {
  %0 = "stablehlo.reduce"(%x, %a) <{dimensions = array<i64: 0>}> ({
  ^bb0(%l: tensor<f32>, %r: tensor<f32>):
    %sum = stablehlo.add %l, %r {note} : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  %1 = "stablehlo.reduce"(%x, %a) <{dimensions = array<i64: 0>}> ({
  ^bb0(%only: tensor<f32>):
    stablehlo.return %only : tensor<f32>
  }) : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  %2 = "stablehlo.while"(%x) ({
  ^bb0(%open: tensor<?xf32>):
    stablehlo.return %go : tensor<i1>
  }, {
  ^bb0(%same: tensor<4xf32>):
    stablehlo.return %same : tensor<4xf32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  %3 = "chlo.scan"(%x, %a) <{dimension = 0, operandSegmentSizes = array<i32: 1, 1>,
      resultSegmentSizes = array<i32: 1, 0>}> ({
  ^bb0(%element: tensor<f32>, %total: tensor<f32>):
    stablehlo.return %element : tensor<f32>
  }) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}
