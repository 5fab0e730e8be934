// RUN: tt-run %s --device=interp --poison > %t
// RUN: FileCheck %s --match-full-lines < %t
// RUN: tt-opt %s --inline --canonicalize | tt-run --device=interp --poison | diff %t -

func.func private @moves(%m: vector<2x3xi32>, %one: index) {
  %t = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %row = vector.extract %m[1] : vector<3xi32> from vector<2x3xi32>
  %column = vector.shape_cast %row : vector<3xi32> to vector<3x1xi32>
  %wide = vector.broadcast %column : vector<3x1xi32> to vector<2x3x2xi32>
  %put = vector.insert %t, %wide[0] : vector<3x2xi32> into vector<2x3x2xi32>
  %turned = vector.transpose %put, [2, 0, 1] : vector<2x3x2xi32> to vector<2x2x3xi32>
  vector.print %turned : vector<2x2x3xi32>
  // CHECK: ( ( ( 1, 2, 3 ), ( 4, -5, 6 ) ), ( ( 4, -5, 6 ), ( 4, -5, 6 ) ) )
  %box = vector.extract_strided_slice %m {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x3xi32> to vector<2x2xi32>
  %into = vector.insert_strided_slice %box, %wide {offsets = [1, 1, 0], strides = [1, 1]} : vector<2x2xi32> into vector<2x3x2xi32>
  vector.print %into : vector<2x3x2xi32>
  // CHECK: ( ( ( 4, 4 ), ( -5, -5 ), ( 6, 6 ) ), ( ( 4, 4 ), ( 2, 3 ), ( -5, 6 ) ) )
  %x = vector.extract %m[0, %one] : i32 from vector<2x3xi32>
  %changed = vector.insert %x, %m[1, %one] : i32 into vector<2x3xi32>
  %mixed = vector.shuffle %m, %changed [3, 0] : vector<2x3xi32>, vector<2x3xi32>
  vector.print %mixed : vector<2x3xi32>
  // CHECK: ( ( 4, 2, 6 ), ( 1, 2, 3 ) )
  %two = arith.addi %one, %one : index
  %mask = vector.create_mask %one, %two : vector<2x3xi1>
  vector.print %mask : vector<2x3xi1>
  // CHECK: ( ( 1, 1, 0 ), ( 0, 0, 0 ) )
  return
}

func.func private @products(%m: vector<2x3xi32>) {
  %small = arith.constant dense<[[1, -1, 2], [0, 3, -2]]> : vector<2x3xi8>
  %acc = arith.constant dense<100> : vector<2x2xi32>
  %product = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>],
                              iterator_types = ["parallel", "parallel", "reduction"]} %small, %small, %acc
      : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  vector.print %product : vector<2x2xi32>
  // CHECK: ( ( 106, 93 ), ( 93, 113 ) )
  %row = vector.extract %m[1] : vector<3xi32> from vector<2x3xi32>
  %least = vector.multi_reduction <minsi>, %m, %row [0] : vector<2x3xi32> to vector<3xi32>
  %pair = vector.extract %product[0] : vector<2xi32> from vector<2x2xi32>
  %outer = vector.outerproduct %pair, %least, %m : vector<2xi32>, vector<3xi32>
  vector.print %outer : vector<2x3xi32>
  // CHECK: ( ( 107, -528, 321 ), ( 97, -470, 285 ) )
  %all = vector.reduction <mul>, %row : vector<3xi32> into i32
  vector.print %all : i32
  // CHECK: -120
  return
}

func.func private @transfers(%m: vector<2x3xi32>, %one: index) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %t = arith.constant dense<[[10, 11, 12], [20, 21, 22], [30, 31, 32]]> : tensor<3x3xi32>
  %edge = vector.transfer_read %t[%one, %one], %pad : tensor<3x3xi32>, vector<2x3xi32>
  vector.print %edge : vector<2x3xi32>
  // CHECK: ( ( 21, 22, -1 ), ( 31, 32, -1 ) )
  %mask = arith.constant dense<[[true, false], [true, true], [false, true]]> : vector<3x2xi1>
  %turned = vector.transfer_read %t[%c0, %one], %pad, %mask {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>}
      : tensor<3x3xi32>, vector<2x3xi32>
  vector.print %turned : vector<2x3xi32>
  // CHECK: ( ( 11, 21, -1 ), ( -1, 22, 32 ) )
  %repeated = vector.transfer_read %t[%c0, %one], %pad {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (0, i)>}
      : tensor<3x3xi32>, vector<2x3xi32>
  vector.print %repeated : vector<2x3xi32>
  // CHECK: ( ( 11, 21, 31 ), ( 11, 21, 31 ) )
  %written = vector.transfer_write %m, %t[%one, %one] : vector<2x3xi32>, tensor<3x3xi32>
  %whole = vector.transfer_read %written[%c0, %c0], %pad : tensor<3x3xi32>, vector<3x3xi32>
  vector.print %whole : vector<3x3xi32>
  // CHECK: ( ( 10, 11, 12 ), ( 20, 1, 2 ), ( 30, 4, -5 ) )

  %buffer = memref.alloca() : memref<6xi32>
  %flat = vector.shape_cast %m : vector<2x3xi32> to vector<6xi32>
  vector.store %flat, %buffer[%c0] : memref<6xi32>, vector<6xi32>
  %places = arith.constant dense<[4, 100, 0]> : vector<3xi32>
  %some = arith.constant dense<[true, false, true]> : vector<3xi1>
  %picked = vector.gather %buffer[%one][%places], %some, %places : memref<6xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.scatter %buffer[%c0][%places], %some, %picked : memref<6xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32>
  vector.maskedstore %buffer[%one], %some, %places : memref<6xi32>, vector<3xi1>, vector<3xi32>
  %first = vector.constant_mask [5] : vector<6xi1>
  %sevens = arith.constant dense<7> : vector<6xi32>
  %after = vector.maskedload %buffer[%c0], %first, %sevens : memref<6xi32>, vector<6xi1>, vector<6xi32> into vector<6xi32>
  vector.print %after : vector<6xi32>
  // CHECK: ( 2, 4, 3, 0, 6, 7 )
  return
}

func.func @main() {
  %m = arith.constant dense<[[1, 2, 3], [4, -5, 6]]> : vector<2x3xi32>
  %one = arith.constant 1 : index
  call @moves(%m, %one) : (vector<2x3xi32>, index) -> ()
  call @products(%m) : (vector<2x3xi32>) -> ()
  call @transfers(%m, %one) : (vector<2x3xi32>, index) -> ()
  return
}
