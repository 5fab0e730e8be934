// RUN: tt-opt %s --linalg-decompose-ops | FileCheck %s --implicit-check-not=ml_program \
// RUN:   --implicit-check-not='tensor.{{pad|concat|generate|splat|from_elements|bitcast|reshape}}' \
// RUN:   --implicit-check-not='linalg.{{pack|unpack|softmax}}' --implicit-check-not=tm_tensor
// DEFINE: %{entry} =
// DEFINE: %{run} = tt-run --device=interp --entry=%{entry}
// DEFINE: %{compare} = %{run} %s > %t.before && tt-opt %s --linalg-decompose-ops | %{run} | diff %t.before - && \
// DEFINE:   tt-opt %s --linalg-comprehensive-module-bufferize=allow-return-memref | %{run} | diff %t.before -

// CHECK: memref.global "private" @state : memref<2xi32> = dense<[1, 2]>
// CHECK: memref.global "private" @calls : memref<i64> = dense<7>
ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private mutable @calls(7 : i64) : i64
ml_program.global private @weights(dense<[10, 20]> : tensor<2xi32>) : tensor<2xi32>

// A tensor that was loaded keeps its value after a store.
// REDEFINE: %{entry} = globals
// RUN: %{compare}
// CHECK-LABEL: func @globals
// CHECK: arith.constant dense<[10, 20]>
// CHECK: bufferization.materialize_in_destination
func.func @globals() -> (tensor<2xi32>, tensor<2xi32>, i64) {
  %old = ml_program.global_load @state : tensor<2xi32>
  %weights = ml_program.global_load_const @weights : tensor<2xi32>
  ml_program.global_store @state = %weights : tensor<2xi32>
  %new = ml_program.global_load @state : tensor<2xi32>
  %calls = ml_program.global_load @calls : i64
  %more = arith.addi %calls, %calls : i64
  ml_program.global_store @calls = %more : i64
  %count = ml_program.global_load @calls : i64
  return %old, %new, %count : tensor<2xi32>, tensor<2xi32>, i64
}

func.func private @three() -> index {
  %c3 = arith.constant 3 : index
  return %c3 : index
}

// CHECK-LABEL: func private @counted
// CHECK: linalg.generic
// CHECK: linalg.index 1
func.func private @counted(%rows: index) -> tensor<?x5xi32> {
  %t = tensor.generate %rows {
  ^bb0(%i: index, %j: index):
    %n = affine.apply affine_map<(i, j) -> (10 * i + j + 1)>(%i, %j)
    %x = arith.index_cast %n : index to i32
    tensor.yield %x : i32
  } : tensor<?x5xi32>
  return %t : tensor<?x5xi32>
}

// REDEFINE: %{entry} = shapes
// RUN: %{compare}
// CHECK-LABEL: func @shapes
// CHECK: %[[FILLED:.*]] = linalg.fill
// CHECK-NEXT: tensor.insert_slice %{{.*}} into %[[FILLED]][1, 0]
func.func @shapes() -> (tensor<?x7xi32>, tensor<?x6xi32>, tensor<?x5xi32>, tensor<?x?xi32>, tensor<2x1xf32>) {
  %n = call @three() : () -> index
  %t = call @counted(%n) : (index) -> tensor<?x5xi32>
  %padded = tensor.pad %t low[1, 0] high[%n, 2] {
  ^bb0(%i: index, %j: index):
    %nine = arith.constant 9 : i32
    tensor.yield %nine : i32
  } : tensor<?x5xi32> to tensor<?x7xi32>
  %numbered = tensor.pad %t low[%n, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    %x = arith.index_cast %i : index to i32
    tensor.yield %x : i32
  } : tensor<?x5xi32> to tensor<?x6xi32>
  %one = arith.constant 0x3f800000 : i32
  %five = arith.constant 5 : i32
  %splat = tensor.splat %five[%n] : tensor<?x5xi32>
  %joined = tensor.concat dim(0) %t, %splat, %t : (tensor<?x5xi32>, tensor<?x5xi32>, tensor<?x5xi32>) -> tensor<?x5xi32>
  %three = arith.index_cast %n : index to i32
  %shape = tensor.from_elements %five, %three : tensor<2xi32>
  %reshaped = tensor.reshape %t(%shape) : (tensor<?x5xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  %bits = tensor.from_elements %one, %three : tensor<2x1xi32>
  %floats = tensor.bitcast %bits : tensor<2x1xi32> to tensor<2x1xf32>
  return %padded, %numbered, %joined, %reshaped, %floats
      : tensor<?x7xi32>, tensor<?x6xi32>, tensor<?x5xi32>, tensor<?x?xi32>, tensor<2x1xf32>
}

// REDEFINE: %{entry} = packing
// RUN: %{compare}
// CHECK-LABEL: func @packing
// CHECK: tensor.expand_shape
// CHECK-NEXT: linalg.transpose {{.*}} permutation = [2, 0, 3, 1]
// CHECK: linalg.transpose {{.*}} permutation = [1, 3, 0, 2]
// CHECK-NEXT: tensor.collapse_shape
func.func @packing() -> (tensor<3x?x2x?xi32>, tensor<?x5xi32>) {
  %n = call @three() : () -> index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %t = call @counted(%c4) : (index) -> tensor<?x5xi32>
  %tiles = tensor.empty(%c2, %n) : tensor<3x?x2x?xi32>
  %packed = linalg.pack %t padding_value(%zero : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [2, %n] into %tiles : tensor<?x5xi32> -> tensor<3x?x2x?xi32>
  %plain = tensor.empty(%c4) : tensor<?x5xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, %n]
      into %plain : tensor<3x?x2x?xi32> -> tensor<?x5xi32>
  return %packed, %unpacked : tensor<3x?x2x?xi32>, tensor<?x5xi32>
}

// The results are narrowed, to hide the order of the sums.
// REDEFINE: %{entry} = attention
// RUN: %{compare}
// CHECK-LABEL: func @attention
// CHECK: arith.maxnumf
// CHECK: math.exp
// CHECK: arith.divf
func.func @attention() -> (tensor<1x2x3xf16>, tensor<1x2x3xf16>) {
  %q = arith.constant dense<[[[1.0, 2.0, 0.5], [-1.0, 0.25, 3.0]]]> : tensor<1x2x3xf64>
  %k = arith.constant dense<[[[0.5, 1.0, 0.0], [2.0, -1.0, 1.0], [0.0, 0.5, 0.75]]]> : tensor<1x3x3xf64>
  %mask = arith.constant dense<[[[true, true, false], [true, true, true]]]> : tensor<1x2x3xi1>
  %empty = tensor.empty() : tensor<1x2x3xf64>
  %softmax = linalg.softmax dimension(1) ins(%q : tensor<1x2x3xf64>) outs(%empty : tensor<1x2x3xf64>) -> tensor<1x2x3xf64>
  %attended = tm_tensor.attention ins(%q, %k, %k, %mask : tensor<1x2x3xf64>, tensor<1x3x3xf64>, tensor<1x3x3xf64>,
      tensor<1x2x3xi1>) outs(%empty : tensor<1x2x3xf64>) -> tensor<1x2x3xf64>
  %narrow = tensor.empty() : tensor<1x2x3xf16>
  %first = linalg.copy ins(%softmax : tensor<1x2x3xf64>) outs(%narrow : tensor<1x2x3xf16>) -> tensor<1x2x3xf16>
  %second = linalg.copy ins(%attended : tensor<1x2x3xf64>) outs(%narrow : tensor<1x2x3xf16>) -> tensor<1x2x3xf16>
  return %first, %second : tensor<1x2x3xf16>, tensor<1x2x3xf16>
}
