// Every hook of stablehlo and chlo, in the forms that people type as well as those that print.

func.func @constants() {
  %int = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %flag = stablehlo.constant {note = "kept"} dense<true> : tensor<i1>
  %float = stablehlo.constant dense<0.5> : tensor<f32>
  %old = stablehlo.constant() {value = dense<3> : tensor<i8>} : () -> tensor<i8>
  %new = stablehlo.constant() <{value = dense<4> : tensor<i8>}> {note} : () -> tensor<i8>
  %client = chlo.constant dense<1.5> : tensor<3xf64>
  return
}

// -----

func.func @types(%x: tensor<4xf32>, %open: tensor<?xf32>, %p: tensor<4xi1>, %t: !stablehlo.token) {
  %0 = stablehlo.negate %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.add %x, %open : (tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>
  %2 = stablehlo.clamp %x, %0, %1 : tensor<4xf32>
  %3 = stablehlo.complex %x, %x : tensor<4xcomplex<f32>>
  %4 = stablehlo.complex %x, %open : (tensor<4xf32>, tensor<?xf32>) -> tensor<4xcomplex<f32>>
  %5 = stablehlo.select %p, %x, %x : tensor<4xi1>, tensor<4xf32>
  %6 = stablehlo.select %p, %x, %open
      : (tensor<4xi1>, tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>
  %7 = stablehlo.tuple %x, %p : tuple<tensor<4xf32>, tensor<4xi1>>
  %8 = stablehlo.tuple : tuple<>
  %9:2 = stablehlo.optimization_barrier %x, %p : tensor<4xf32>, tensor<4xi1>
  stablehlo.optimization_barrier()
  %10 = stablehlo.after_all %t, %t : !stablehlo.token
  %11 = stablehlo.after_all : () -> !stablehlo.token
  return
}

// -----

func.func @operands(%x: tensor<4x6xf32>, %i: tensor<i32>) {
  %0 = stablehlo.slice %x [0:4:1, 1:6:2] : (tensor<4x6xf32>) -> tensor<4x3xf32>
  %1 = stablehlo.slice %i [] : (tensor<i32>) -> tensor<i32>
  %2 = stablehlo.concatenate %x, %0, dim = 1 : (tensor<4x6xf32>, tensor<4x3xf32>) -> tensor<4x9xf32>
  %3 = stablehlo.dynamic_slice %x, %i, %i, sizes = [1, 2]
      : (tensor<4x6xf32>, tensor<i32>, tensor<i32>) -> tensor<1x2xf32>
  %4 = stablehlo.reduce_precision %x, format = e5m10 : tensor<4x6xf32>
  %5 = stablehlo.custom_call @"in place"(%x) {
    output_operand_aliases = [#stablehlo.output_operand_alias<
        output_tuple_indices=[], operand_index=0, operand_tuple_indices=[]>]
  } : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %6 = stablehlo.exponential %x {result_accuracy = #stablehlo.result_accuracy<
      atol = 0.001, rtol = 0.0, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>
  } : tensor<4x6xf32>
  return
}

// -----

func.func private @bounds(
  tensor<?x2xf32, #stablehlo.bounds<8,?>>,
  tensor<?x2xf32, #stablehlo.type_extensions<bounds = [8, ?]>>)

// -----

!matrices = tensor<2x4x4xf32>
func.func @products(%m: tensor<4x4xf32>, %b: !matrices, %sizes: tensor<2xi32>) {
  %0 = stablehlo.dot %m, %m : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = stablehlo.dot %m, %m, precision = [HIGH, DEFAULT]
      : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = stablehlo.dot_general %b, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1],
      precision = [DEFAULT, DEFAULT],
      algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32,
          lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3,
          allow_imprecise_accumulation = false>
      : (!matrices, !matrices) -> !matrices
  %3 = stablehlo.dot_general %m, %m, batching_dims = [] x [], contracting_dims = [1] x [0],
      algorithm = <lhs_precision_type = f32, rhs_precision_type = f32, accumulation_type = f32,
          lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1,
          allow_imprecise_accumulation = false>
      : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %4 = "stablehlo.dot_general"(%m, %m) {dot_dimension_numbers = #stablehlo.dot<
      rhs_contracting_dimensions = [0], lhs_contracting_dimensions = [1],
      lhs_batching_dimensions = [],>
  } : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %5 = "chlo.ragged_dot"(%m, %b, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<
      rhs_group_dimensions = [0], lhs_ragged_dimensions = [0], lhs_batching_dimensions = [],
      lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1]>
  } : (tensor<4x4xf32>, !matrices, tensor<2xi32>) -> tensor<4x4xf32>
  return
}

// -----

!image = tensor<1x8x3xf32>
!kernel = tensor<1x3x3xf32>
func.func @convolutions(%x: !image, %k: !kernel) {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f] x [0, o, i] -> [b, 0, f], window = {}
      {batch_group_count = 1, feature_group_count = 1} : (!image, !kernel) -> !image
  %1 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0],
      window = {reverse = [1], rhs_dilate = [2], lhs_dilate = [1], pad = [[-1, 1]], stride = [2],}
      {batch_group_count = 1, feature_group_count = 1} : (!image, !kernel) -> tensor<3x1x4xf32>
  %2 = "stablehlo.convolution"(%x, %k) {
    batch_group_count = 1, feature_group_count = 1, padding = dense<0> : tensor<1x2xi64>,
    window_reversal = array<i1: false>,
    dimension_numbers = #stablehlo.conv<raw
        input_feature_dimension = 2, input_spatial_dimensions = [1],
        kernel_input_feature_dimension = 1, kernel_output_feature_dimension = 2,
        kernel_spatial_dimensions = [0], output_batch_dimension = 0,
        output_feature_dimension = 2, output_spatial_dimensions = [1]>
  } : (!image, !kernel) -> !image
  return
}

// -----

func.func @indexing(%table: tensor<5x3xf32>, %rows: tensor<2x1xi32>) {
  %0 = "stablehlo.gather"(%table, %rows) {
    slice_sizes = array<i64: 1, 3>,
    dimension_numbers = #stablehlo.gather<index_vector_dim = 1, start_index_map = [0],
        operand_batching_dims = [], collapsed_slice_dims = [0], offset_dims = [1]>
  } : (tensor<5x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
  %1 = "stablehlo.scatter"(%table, %rows, %0) ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) {
    scatter_dimension_numbers = #stablehlo.scatter<index_vector_dim = 1,
        scatter_dims_to_operand_dims = [0], inserted_window_dims = [0], update_window_dims = [1]>
  } : (tensor<5x3xf32>, tensor<2x1xi32>, tensor<2x3xf32>) -> tensor<5x3xf32>
  return
}

// -----

func.func @reductions(%x: tensor<4xf32>, %n: tensor<4xi32>, %a: tensor<f32>, %i: tensor<i32>) {
  %0 = stablehlo.reduce(%n init: %i) applies stablehlo.xor across dimensions = [0] {note}
      : (tensor<4xi32>, tensor<i32>) -> tensor<i32>
  %shortened = stablehlo.reduce(%x init: %a) across dimensions = [0]
      : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    reducer(%l: tensor<f32>, %r: tensor<f32>) {
      %most = stablehlo.maximum %l, %r : tensor<f32>
      stablehlo.return %most : tensor<f32>
    }
  %swapped = stablehlo.reduce(%x init: %a) across dimensions = [0]
      : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    reducer(%l: tensor<f32>, %r: tensor<f32>) {
      %sum = stablehlo.add %r, %l : tensor<f32>
      stablehlo.return %sum : tensor<f32>
    }
  %both:2 = stablehlo.reduce(%x init: %a), (%n init: %i) across dimensions = [0]
      : (tensor<4xf32>, tensor<4xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
    reducer(%x0: tensor<f32>, %x1: tensor<f32>) (%n0: tensor<i32>, %n1: tensor<i32>) {
      stablehlo.return %x1, %n0 : tensor<f32>, tensor<i32>
    }
  return
}

// -----

func.func @loops(%go: tensor<i1>, %a: tensor<f32>, %x: tensor<4xf32>) {
  %0:2 = stablehlo.while(%more = %go, %sum = %a,) : tensor<i1>, tensor<f32> attributes {note}
  cond {
    %unused = stablehlo.constant dense<0> : tensor<i32>
    stablehlo.return %more : tensor<i1>
  } do {
    %inner = stablehlo.while(%again = %more) : tensor<i1> cond {
      stablehlo.return %again : tensor<i1>
    } do {
      stablehlo.return %more : tensor<i1>
    }
    stablehlo.return %inner, %sum : tensor<i1>, tensor<f32>
  }
  stablehlo.while() cond {
    stablehlo.return %go : tensor<i1>
  } do {
    stablehlo.return
  }
  %1:2 = chlo.scan(%x) inits(%a) dimension = 0 attributes {is_reverse = true} {
  ^bb0(%element: tensor<f32>, %total: tensor<f32>):
    %next = stablehlo.add %element, %total : tensor<f32>
    stablehlo.return %next, %next : tensor<f32>, tensor<f32>
  } : (tensor<4xf32>, tensor<f32>) -> (tensor<4xf32>, tensor<f32>)
  return
}
