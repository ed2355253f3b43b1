func.func @transfers(%m: memref<?x?xf32>, %t: tensor<?x?xf32>, %i: index, %pad: f32,
                     %row: vector<4xi1>, %tile: vector<[8]x4xi1>, %one: vector<1xi1>) {
  %0 = vector.transfer_read %m[%i, %i], %pad : memref<?x?xf32>, vector<4xf32>
  %1 = vector.transfer_read %t[%i, %i], %pad, %row {in_bounds = [true], note}
      : tensor<?x?xf32>, vector<4xf32>
  %2 = vector.transfer_read %m[%i, %i], %pad, %tile
      {permutation_map = affine_map<(i, j) -> (j, 0, i)>} : memref<?x?xf32>, vector<4x2x[8]xf32>
  %3 = vector.transfer_read %m[%i, %i], %pad, %one
      {in_bounds = [true], permutation_map = affine_map<(i, j) -> (0)>}
      : memref<?x?xf32>, vector<4xf32>
  vector.transfer_write %0, %m[%i, %i], %row
      {in_bounds = [false], permutation_map = affine_map<(i, j) -> (j)>}
      : vector<4xf32>, memref<?x?xf32>
  %4 = vector.transfer_write %1, %t[%i, %i] {permutation_map = affine_map<(i, j) -> (i)>}
      : vector<4xf32>, tensor<?x?xf32>
  return
}

// -----

func.func @odd_ranks(%cell: memref<f32>, %rows: memref<?xvector<4xf32>>, %i: index, %pad: f32,
                     %row: vector<4xf32>) {
  %0 = vector.transfer_read %cell[], %pad : memref<f32>, vector<f32>
  %1 = vector.transfer_read %cell[], %pad {permutation_map = affine_map<() -> (0)>}
      : memref<f32>, vector<1xf32>
  %2 = vector.transfer_read %rows[%i], %row : memref<?xvector<4xf32>>, vector<2x4xf32>
  vector.transfer_write %0, %cell[] : vector<f32>, memref<f32>
  vector.transfer_write %2, %rows[%i] : vector<2x4xf32>, memref<?xvector<4xf32>>
  return
}

// -----

#dot = {
  indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
  iterator_types = ["reduction"]
}
func.func @products(%a: vector<4xf32>, %b: vector<[2]xf32>, %m: vector<2x4xf32>,
                    %c: vector<2xf32>, %x: f32) {
  %0 = vector.contract #dot %a, %a, %x {note} : vector<4xf32>, vector<4xf32> into f32
  %1 = vector.contract {
    iterator_types = ["parallel", "reduction"], kind = #vector.kind<maxnumf>, other,
    indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>,
                     affine_map<(i, k) -> (i)>]
  } %m, %a, %c : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  %2 = vector.outerproduct %a, %b : vector<4xf32>, vector<[2]xf32>
  %3 = vector.outerproduct %a, %b, %2 : vector<4xf32>, vector<[2]xf32>
  %4 = vector.outerproduct %a, %x, %a {kind = #vector.kind<mul>} : vector<4xf32>, f32
  return
}

// -----

func.func @masks(%m: memref<?xf32>, %i: index, %mask: vector<4xi1>, %v: vector<4xf32>, %x: f32) {
  %0 = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 }
      : vector<4xi1> -> f32
  %1 = vector.mask %mask {
    %read = vector.transfer_read %m[%i], %x : memref<?xf32>, vector<4xf32>
    vector.yield %read : vector<4xf32>
  } {note} : vector<4xi1> -> (vector<4xf32>)
  vector.mask %mask { vector.transfer_write %1, %m[%i] : vector<4xf32>, memref<?xf32> }
      : vector<4xi1>
  %2 = vector.mask %mask, %v { vector.yield %1 : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %mask {} : vector<4xi1>
  return
}

// -----

func.func @elements(%m: vector<2x2xf32>, %cell: vector<f32>, %i: index) {
  %0:4 = vector.to_elements %m : vector<2x2xf32>
  %1 = vector.from_elements %0#3, %0#0 : vector<2xf32>
  %2 = vector.shuffle %m, %m [3, -1, 0] : vector<2x2xf32>, vector<2x2xf32>
  %3 = vector.shuffle %cell, %cell [0, 1] : vector<f32>, vector<f32>
  %4 = vector.extract %2[%i, 1] : f32 from vector<3x2xf32>
  %5 = vector.insert %1, %2[%i] : vector<2xf32> into vector<3x2xf32>
  %6 = vector.vscale
  return
}
