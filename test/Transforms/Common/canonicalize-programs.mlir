// RUN: tt-opt %s --canonicalize | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --canonicalize | tt-run --device=interp --entry=main | diff %t -

// CHECK-LABEL: @sizes(
// CHECK-SAME: %[[T:[^:]*]]: tensor<?x6xi32>, %[[N:[^:]*]]: index
// CHECK-NOT: tensor.pad
// CHECK-NOT: scf.for
// CHECK: %[[ROWS:.*]] = tensor.dim %[[T]]
// CHECK: affine.apply {{.*}}%[[ROWS]]
// CHECK-NOT: tensor.
// CHECK: return
func.func @sizes(%t: tensor<?x6xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %padded = tensor.pad %t low[%n, 1] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : i32
  } : tensor<?x6xi32> to tensor<?x7xi32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %padded) -> tensor<?x7xi32> {
    %y = tensor.insert %zero into %x[%i, %i] : tensor<?x7xi32>
    scf.yield %y : tensor<?x7xi32>
  }
  %flat = tensor.collapse_shape %last [[0, 1]] : tensor<?x7xi32> into tensor<?xi32>
  %size = tensor.dim %flat, %c0 : tensor<?xi32>
  return %size : index
}

// A loop that shrinks its tensor keeps its dim.
// CHECK-LABEL: @shrinking(
// CHECK: %[[LAST:.*]] = scf.for
// CHECK: tensor.dim %[[LAST]]
func.func @shrinking(%t: tensor<?x6xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%x = %t) -> tensor<?x6xi32> {
    %y = tensor.extract_slice %t[0, 0] [%i, 6] [1, 1] : tensor<?x6xi32> to tensor<?x6xi32>
    scf.yield %y : tensor<?x6xi32>
  }
  %size = tensor.dim %last, %c0 : tensor<?x6xi32>
  return %size : index
}

// Whole tiles become static, through the casts and the structured op. The partial ones keep their min.
// CHECK-LABEL: @tiles(
// CHECK-NOT: affine.min
// CHECK: tensor.extract_slice {{.*}} to tensor<2x3xi32>
// CHECK-NEXT: linalg.mul {{.*}} -> tensor<2x3xi32>
// CHECK-NEXT: tensor.insert_slice {{.*}} [2, 3] [1, 1] : tensor<2x3xi32> into tensor<4x6xi32>
// CHECK: affine.min
func.func @tiles(%static: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %t = tensor.cast %static : tensor<4x6xi32> to tensor<?x?xi32>
  %squares = scf.for %j = %c0 to %c6 step %c3 iter_args(%x = %static) -> tensor<4x6xi32> {
    %rest = affine.apply affine_map<(j)[n] -> (n - j)>(%j)[%c6]
    %size = affine.min affine_map<(r) -> (r, 3)>(%rest)
    %tile = tensor.extract_slice %t[%c2, %j] [%c2, %size] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
    %y = linalg.mul ins(%tile, %tile : tensor<?x?xi32>, tensor<?x?xi32>) outs(%tile : tensor<?x?xi32>) -> tensor<?x?xi32>
    %next = tensor.insert_slice %y into %x[%c0, %j] [%c2, %size] [1, 1] : tensor<?x?xi32> into tensor<4x6xi32>
    scf.yield %next : tensor<4x6xi32>
  }
  scf.for %j = %c0 to %c6 step %c4 {
    %size = affine.min affine_map<(j) -> (6 - j, 4)>(%j)
    vector.print %size : index
  }
  return %squares : tensor<4x6xi32>
}

// CHECK-LABEL: @reshapes(
// CHECK-SAME: %[[T:[^:]*]]: tensor<4x6xi32>
// CHECK-NEXT: %[[SPLIT:.*]] = tensor.expand_shape %[[T]] {{\[\[}}0, 1], [2]]
// CHECK-NEXT: %[[FLAT:.*]] = tensor.collapse_shape %[[T]]
// CHECK-NEXT: %[[OTHER:.*]] = tensor.expand_shape %[[FLAT]]
// CHECK-NEXT: return %[[T]], %[[SPLIT]], %[[OTHER]]
func.func @reshapes(%t: tensor<4x6xi32>) -> (tensor<4x6xi32>, tensor<2x2x6xi32>, tensor<6x4xi32>) {
  %fine = tensor.expand_shape %t [[0, 1], [2, 3]] output_shape [2, 2, 3, 2] : tensor<4x6xi32> into tensor<2x2x3x2xi32>
  %same = tensor.collapse_shape %fine [[0, 1], [2, 3]] : tensor<2x2x3x2xi32> into tensor<4x6xi32>
  %split = tensor.collapse_shape %fine [[0], [1], [2, 3]] : tensor<2x2x3x2xi32> into tensor<2x2x6xi32>
  %flat = tensor.collapse_shape %split [[0, 1, 2]] : tensor<2x2x6xi32> into tensor<24xi32>
  %other = tensor.expand_shape %flat [[0, 1]] output_shape [6, 4] : tensor<24xi32> into tensor<6x4xi32>
  return %same, %split, %other : tensor<4x6xi32>, tensor<2x2x6xi32>, tensor<6x4xi32>
}

// CHECK-LABEL: @operands(
// CHECK-SAME: %[[T:[^:]*]]: tensor<4x6xi32>
// CHECK: %[[SUM:.*]] = linalg.generic {{.*}} ins(%[[T]] : tensor<4x6xi32>) outs(%[[T]] : tensor<4x6xi32>)
// CHECK-NOT: arith.muli
// CHECK-NOT: linalg.generic
// CHECK: return %[[SUM]]
#each = affine_map<(i, j) -> (i, j)>
func.func @operands(%t: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %empty = tensor.empty() : tensor<4x6xi32>
  %unused, %sum = linalg.generic {indexing_maps = [#each, #each, #each, #each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%t, %empty, %t : tensor<4x6xi32>, tensor<4x6xi32>, tensor<4x6xi32>) outs(%t, %t : tensor<4x6xi32>, tensor<4x6xi32>) {
  ^bb0(%a: i32, %b: i32, %c: i32, %d: i32, %e: i32):
    %x = arith.muli %a, %d : i32
    %y = arith.addi %a, %c : i32
    linalg.yield %x, %y : i32, i32
  } -> (tensor<4x6xi32>, tensor<4x6xi32>)
  %copy = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%sum : tensor<4x6xi32>) outs(%empty : tensor<4x6xi32>) {
  ^bb0(%a: i32, %b: i32):
    linalg.yield %a : i32
  } -> tensor<4x6xi32>
  return %copy : tensor<4x6xi32>
}

// CHECK-LABEL: @buffers(
// CHECK: memref.alloca() : memref<4x4xindex>
// CHECK-NOT: memref.alloc
// CHECK: memref.subview %{{.*}}[1, 0] [1, 4] [1, 1] : memref<4x4xindex> to memref<4xindex, strided<[1], offset: 4>>
// CHECK: scf.parallel (%{{[a-z0-9]*}}) =
// CHECK-NOT: memref.cast
// CHECK: vector.transfer_read {{.*}} {in_bounds = [true]}
func.func @buffers() -> vector<4xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloca(%c4) : memref<?x4xindex>
  %unread = memref.alloc() : memref<index>
  memref.store %c1, %unread[] : memref<index>
  memref.dealloc %unread : memref<index>
  %row = memref.subview %m[%c1, 0] [1, %c4] [1, 1] : memref<?x4xindex> to memref<?xindex, strided<[1], offset: ?>>
  scf.parallel (%once, %i) = (%c1, %c0) to (%c4, %c4) step (%c4, %c1) {
    %x = arith.addi %once, %i : index
    memref.store %x, %row[%i] : memref<?xindex, strided<[1], offset: ?>>
  }
  %v = vector.transfer_read %row[%c0], %c0 : memref<?xindex, strided<[1], offset: ?>>, vector<4xindex>
  return %v : vector<4xindex>
}

// CHECK-LABEL: @forwarding(
// CHECK-SAME: %[[V:[^:]*]]: vector<2x3xi32>, %[[X:[^:]*]]: i32
// CHECK-NEXT: return %[[V]], %[[X]]
func.func @forwarding(%v: vector<2x3xi32>, %x: i32, %t: tensor<4x6xi32>) -> (vector<2x3xi32>, i32) {
  %c1 = arith.constant 1 : index
  %turned = vector.transpose %v, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %written = vector.transfer_write %turned, %t[%c1, %c1] : vector<3x2xi32>, tensor<4x6xi32>
  %read = vector.transfer_read %written[%c1, %c1], %x : tensor<4x6xi32>, vector<3x2xi32>
  %back = vector.transpose %read, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  %put = tensor.insert %x into %t[%c1, %c1] : tensor<4x6xi32>
  %y = tensor.extract %put[%c1, %c1] : tensor<4x6xi32>
  return %back, %y : vector<2x3xi32>, i32
}

func.func @main() -> (index, index, tensor<4x6xi32>, tensor<2x2x6xi32>, tensor<6x4xi32>, vector<4xindex>, vector<2x3xi32>, i32) {
  %n = arith.constant 3 : index
  %x = arith.constant 9 : i32
  %v = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %t = tensor.generate {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> (i * 6 + j)>(%i, %j)
    %e = arith.index_cast %k : index to i32
    tensor.yield %e : i32
  } : tensor<4x6xi32>
  %dynamic = tensor.cast %t : tensor<4x6xi32> to tensor<?x6xi32>
  %0 = call @sizes(%dynamic, %n) : (tensor<?x6xi32>, index) -> index
  %1 = call @shrinking(%dynamic, %n) : (tensor<?x6xi32>, index) -> index
  %2 = call @tiles(%t) : (tensor<4x6xi32>) -> tensor<4x6xi32>
  %3:3 = call @reshapes(%2) : (tensor<4x6xi32>) -> (tensor<4x6xi32>, tensor<2x2x6xi32>, tensor<6x4xi32>)
  %4 = call @operands(%3#0) : (tensor<4x6xi32>) -> tensor<4x6xi32>
  %5 = call @buffers() : () -> vector<4xindex>
  %6:2 = call @forwarding(%v, %x, %t) : (vector<2x3xi32>, i32, tensor<4x6xi32>) -> (vector<2x3xi32>, i32)
  return %0, %1, %4, %3#1, %3#2, %5, %6#0, %6#1
      : index, index, tensor<4x6xi32>, tensor<2x2x6xi32>, tensor<6x4xi32>, vector<4xindex>, vector<2x3xi32>, i32
}
