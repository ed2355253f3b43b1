//! Functions in `linalg`, `vector` and `tensor`, as a compiler has them after tiling.

use std::io::{Result, Write};

use fastrand::Rng;

const MAPS: &str = "\
#same = affine_map<(d0, d1) -> (d0, d1)>
#row = affine_map<(d0, d1) -> (d1)>
#lhs = affine_map<(d0, d1, d2) -> (d0, d2)>
#rhs = affine_map<(d0, d1, d2) -> (d2, d1)>
#out = affine_map<(d0, d1, d2) -> (d0, d1)>";

/// One small `linalg` function.
pub(crate) fn one_layer(out: &mut dyn Write, _: usize) -> Result<()> {
    writeln!(out, "{MAPS}")?;
    layer(out, 0, [64, 32, 16])
}

/// `count` pairs of functions, of about 2.5 kB for each pair.
pub(crate) fn layers_and_tiles(out: &mut dyn Write, count: usize) -> Result<()> {
    let mut rng = Rng::with_seed(0);
    writeln!(out, "{MAPS}")?;
    (0..count).try_for_each(|number| {
        let sizes = [(); 3].map(|()| 16 * rng.usize(1..=16));
        layer(out, number, sizes)?;
        tile(out, number, sizes)
    })
}

fn matrices([m, n, k]: [usize; 3]) -> [String; 3] {
    [(m, k), (k, n), (m, n)].map(|(rows, columns)| format!("tensor<{rows}x{columns}xf32>"))
}

/// A product, a bias and an activation.
fn layer(out: &mut dyn Write, number: usize, sizes: [usize; 3]) -> Result<()> {
    let ([a, b, c], bias) = (matrices(sizes), format!("tensor<{}xf32>", sizes[1]));
    writeln!(
        out,
        r#"func.func @layer{number}(%a: {a}, %b: {b}, %bias: {bias}) -> {c} {{
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : {c}
  %filled = linalg.fill ins(%zero : f32) outs(%empty : {c}) -> {c}
  %product = linalg.matmul ins(%a, %b : {a}, {b}) outs(%filled : {c}) -> {c}
  %result = linalg.generic
      {{indexing_maps = [#same, #row, #same], iterator_types = ["parallel", "parallel"]}}
      ins(%product, %bias : {c}, {bias}) outs(%empty : {c}) {{
  ^bb0(%x: f32, %y: f32, %unused: f32):
    %sum = arith.addf %x, %y : f32
    %positive = arith.maximumf %sum, %zero : f32
    linalg.yield %positive : f32
  }} -> {c}
  return %result : {c}
}}"#
    )
}

/// One tile of the product, in vectors.
fn tile(out: &mut dyn Write, number: usize, sizes: [usize; 3]) -> Result<()> {
    let [a, b, c] = matrices(sizes);
    let (part, vector) = ("tensor<8x8xf32>", "vector<8x8xf32>");
    writeln!(
        out,
        r#"func.func @tile{number}(%a: {a}, %b: {b}, %c: {c}, %i: index, %j: index) -> {c} {{
  %start = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %part = tensor.extract_slice %c[%i, %j] [8, 8] [1, 1] : {c} to {part}
  %x = vector.transfer_read %a[%i, %start], %pad {{in_bounds = [true, true]}} : {a}, {vector}
  %y = vector.transfer_read %b[%start, %j], %pad {{in_bounds = [true, true]}} : {b}, {vector}
  %z = vector.transfer_read %part[%start, %start], %pad : {part}, {vector}
  %sum = vector.contract {{indexing_maps = [#lhs, #rhs, #out],
      iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<add>}}
      %x, %y, %z : {vector}, {vector} into {vector}
  %first = vector.extract %sum[0] : vector<8xf32> from {vector}
  %spread = vector.broadcast %first : vector<8xf32> to {vector}
  %scaled = arith.mulf %sum, %spread : {vector}
  %written = vector.transfer_write %scaled, %part[%start, %start] : {vector}, {part}
  %result = tensor.insert_slice %written into %c[%i, %j] [8, 8] [1, 1] : {part} into {c}
  return %result : {c}
}}"#
    )
}
