// Structured ops agree with their maps, their operands' sizes and their bodies.
// RUN: tt-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{loop 0 of linalg.generic runs 4 times, but dimension 0 of memref<5xf32> has size 5}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{reaches index 6 in dimension 0}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i * 2)>], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{tells how often loop 0 runs}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i + 1)>], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{must take 1 loops and no symbols to 1 dimensions}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{has 1 indexing maps, but needs 2}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{is "parallel" or "reduction"}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["serial"]}
      ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{has 1 block arguments, but needs 2}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{has 0 results, but needs 1}}
  linalg.copy ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)
  return
}
// -----
func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{takes 2 in ins(...), and 1 in outs(...)}}
  linalg.add ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}
// -----
func.func @f(%a: memref<4xi32>) {
  // expected-error @+1 {{cannot work on the types of these elements}}
  linalg.exp ins(%a : memref<4xi32>) outs(%a : memref<4xi32>)
  return
}
// -----
func.func @f(%a: memref<?x?x?xf32>) {
  // expected-error @+1 {{must be dense<...> of 1 positive integers}}
  linalg.conv_1d_nwc_wcf {strides = dense<0> : tensor<1xi64>} ins(%a, %a : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%a : memref<?x?x?xf32>)
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  // expected-error @+1 {{must list each of the 2 dimensions once}}
  linalg.transpose ins(%a : memref<4x4xf32>) outs(%a : memref<4x4xf32>) permutation = [1, 1]
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{must stand in the body of a structured op}}
  %i = linalg.index 0 : index
  return
}
// -----
func.func @f(%a: tensor<7xf32>, %b: tensor<2x4xf32>) {
  // expected-error @+1 {{needs a padding_value}}
  %p = linalg.pack %a inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<7xf32> -> tensor<2x4xf32>
  return
}
