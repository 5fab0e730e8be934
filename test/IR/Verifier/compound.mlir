// RUN: tt-opt %s --split-input-file --verify-diagnostics

func.func @f(%t: tensor<4x5xf32>, %i: tensor<3x2xindex>) {
  // expected-error@+1 {{a row of its indices has an integer for each}}
  %g = tensor.gather %t[%i] gather_dims([1]) : (tensor<4x5xf32>, tensor<3x2xindex>) -> tensor<3x4xf32>
  return
}

// -----
func.func @f(%t: tensor<4x5xf32>, %i: tensor<3x1xindex>) {
  // expected-error@+1 {{tensor<3x4xf32>}}
  %g = tensor.gather %t[%i] gather_dims([1]) : (tensor<4x5xf32>, tensor<3x1xindex>) -> tensor<3x5xf32>
  return
}

// -----
func.func @f(%s: tensor<3x4xf32>, %t: tensor<4x5xf32>, %i: tensor<3x1xindex>) {
  // expected-error@+1 {{must promise with `unique`}}
  %g = tensor.scatter %s into %t[%i] scatter_dims([1]) : (tensor<3x4xf32>, tensor<4x5xf32>, tensor<3x1xindex>) -> tensor<4x5xf32>
  return
}

// -----
func.func @f(%f: tensor<2x3x3x5xf32>, %o: tensor<6x6x5x2xf32>) {
  // expected-error@+1 {{must have size 4 or 1}}
  %w = linalg.winograd_filter_transform fmr(F_2_3) ins(%f : tensor<2x3x3x5xf32>) outs(%o : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  return
}

// -----
func.func @f(%x: i32) {
  // expected-error@+1 {{reduction 0 of affine.parallel cannot combine i32}}
  %r = affine.parallel (%i) = (0) to (4) reduce ("addf") -> i32 {
    affine.yield %x : i32
  }
  return
}

// -----
func.func @f() {
  // expected-error@+1 {{needs both bounds for each of its 2 loops}}
  affine.parallel (%i, %j) = (0) to (4, 4) {
  }
  return
}

// -----
func.func @f(%n: index) {
  // expected-error@+1 {{number of indices}}
  %d = affine.delinearize_index %n into (2, 3) : index
  return
}

// -----
func.func @f(%v: vector<4xf32>, %k: vector<8xi1>) {
  // expected-error@+1 {{vector<4xi1>}}
  %r = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<8xi1> -> f32
  return
}

// -----
func.func @f(%v: vector<4xf32>, %k: vector<4xi1>) {
  // expected-error@+1 {{cannot mask this vector.print}}
  vector.mask %k { vector.print %v : vector<4xf32> } : vector<4xi1>
  return
}
