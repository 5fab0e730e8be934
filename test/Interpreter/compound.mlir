// Compound ops, interpreted and as machine code.
// RUN: tt-run %s --device=interp | FileCheck %s
// RUN: tt-run %s --device=cpu | FileCheck %s

func.func @show(%t: tensor<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<?x?xi32>, vector<3x3xi32>
  vector.print %v : vector<3x3xi32>
  return
}

func.func @loops(%n: index) {
  %m = memref.alloc() : memref<4x4xi32>
  affine.parallel (%i, %j) = (0, 0) to (4, 4) {
    %k = affine.linearize_index [%i, %j] by (4) : index
    %x = arith.index_cast %k : index to i32
    affine.store %x, %m[%i, %j] : memref<4x4xi32>
  }
  %r:2 = affine.parallel (%i, %j) = (1, max(0, symbol(%n) - 2)) to (min(4, symbol(%n)), 4) step (1, 2) reduce ("addi", "mins") -> (i32, i32) {
    %x = affine.load %m[%i, %j] : memref<4x4xi32>
    affine.yield %x, %x : i32, i32
  }
  // CHECK: 32
  // CHECK-NEXT: 5
  vector.print %r#0 : i32
  vector.print %r#1 : i32
  %place = arith.constant 29 : index
  %d:3 = affine.delinearize_index %place into (%n, 4) : index, index, index
  %digits = vector.from_elements %d#0, %d#1, %d#2 : vector<3xindex>
  // CHECK-NEXT: ( 2, 1, 1 )
  vector.print %digits : vector<3xindex>
  affine.prefetch %m[0, 0], read, locality<3>, data : memref<4x4xi32>
  %row = affine.vector_load %m[symbol(%n) - 1, 1] : memref<4x4xi32>, vector<2xi32>
  affine.vector_store %row, %m[0, 0] : memref<4x4xi32>, vector<2xi32>
  %first = affine.vector_load %m[0, 0] : memref<4x4xi32>, vector<4xi32>
  // CHECK-NEXT: ( 9, 10, 2, 3 )
  vector.print %first : vector<4xi32>
  memref.dealloc %m : memref<4x4xi32>
  return
}

func.func @tensors() {
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %columns = arith.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %g = tensor.gather %t[%columns] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x2xi32>
  %0 = tensor.cast %g : tensor<2x2xi32> to tensor<?x?xi32>
  // CHECK-NEXT: ( ( 3, 6, -1 ), ( 1, 4, -1 ), ( -1, -1, -1 ) )
  call @show(%0) : (tensor<?x?xi32>) -> ()
  %places = arith.constant dense<[[1, 2], [0, 1]]> : tensor<2x2xindex>
  %new = arith.constant dense<[[[70]], [[80]]]> : tensor<2x1x1xi32>
  %s = tensor.scatter %new into %t[%places] scatter_dims([0, 1]) unique : (tensor<2x1x1xi32>, tensor<2x3xi32>, tensor<2x2xindex>) -> tensor<2x3xi32>
  %others = arith.constant dense<[[0], [2]]> : tensor<2x1xi32>
  %swapped = tensor.scatter %g into %t[%others] scatter_dims([1]) unique : (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %1 = tensor.cast %s : tensor<2x3xi32> to tensor<?x?xi32>
  %2 = tensor.cast %swapped : tensor<2x3xi32> to tensor<?x?xi32>
  // CHECK-NEXT: ( ( 1, 80, 3 ), ( 4, 5, 70 ),
  // CHECK-NEXT: ( ( 3, 2, 1 ), ( 6, 5, 4 ),
  call @show(%1) : (tensor<?x?xi32>) -> ()
  call @show(%2) : (tensor<?x?xi32>) -> ()

  %values = arith.constant dense<[[4, 9, 1, 9, 7], [5, 3, 8, 0, 6]]> : tensor<2x5xi32>
  %low = arith.constant dense<-100> : tensor<2x3xi32>
  %best:2 = tm_tensor.topk dimension(1) ins(%values : tensor<2x5xi32>) outs(%low, %low : tensor<2x3xi32>, tensor<2x3xi32>) {
  ^bb0(%a: i32, %b: i32):
    %c = arith.cmpi sgt, %a, %b : i32
    tm_tensor.yield %c : i1
  } -> tensor<2x3xi32>, tensor<2x3xi32>
  %3 = tensor.cast %best#0 : tensor<2x3xi32> to tensor<?x?xi32>
  %4 = tensor.cast %best#1 : tensor<2x3xi32> to tensor<?x?xi32>
  // CHECK-NEXT: ( ( 9, 9, 7 ), ( 8, 6, 5 ),
  // CHECK-NEXT: ( ( 1, 3, 4 ), ( 2, 4, 0 ),
  call @show(%3) : (tensor<?x?xi32>) -> ()
  call @show(%4) : (tensor<?x?xi32>) -> ()

  %least = arith.constant -1000.0 : f64
  %most = arith.constant 1000.0 : f64
  %seed = arith.constant 42 : i32
  %random = linalg.fill_rng_2d ins(%least, %most, %seed : f64, f64, i32) outs(%t : tensor<2x3xi32>) -> tensor<2x3xi32>
  %5 = tensor.cast %random : tensor<2x3xi32> to tensor<?x?xi32>
  // CHECK-NEXT: ( ( -480, 33, 547 ), ( -959, -445, 68 ),
  call @show(%5) : (tensor<?x?xi32>) -> ()

  %byte = arith.constant -1 : i8
  %old = linalg.elemwise_binary {fun = #linalg.binary_fn<mul>, cast = #linalg.type_fn<cast_unsigned>}
      ins(%t, %byte : tensor<2x3xi32>, i8) outs(%t : tensor<2x3xi32>) -> tensor<2x3xi32>
  %6 = tensor.cast %old : tensor<2x3xi32> to tensor<?x?xi32>
  // CHECK-NEXT: ( ( 255, 510, 765 ),
  call @show(%6) : (tensor<?x?xi32>) -> ()
  return
}

func.func @vectors(%n: index) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %v = arith.constant dense<[5, -6, 7, 8]> : vector<4xi32>
  %nines = arith.constant dense<9> : vector<4xi32>
  %three = vector.create_mask %n : vector<4xi1>
  %greatest = vector.mask %three { vector.reduction <maxsi>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  // CHECK: {{^}}7
  vector.print %greatest : i32
  %small = memref.alloc() : memref<3xi32>
  vector.mask %three { vector.transfer_write %v, %small[%c0] : vector<4xi32>, memref<3xi32> } : vector<4xi1>
  %six = arith.addi %n, %n : index
  %large = memref.realloc %small(%six) : memref<3xi32> to memref<?xi32>
  %m = memref.distinct_objects %large : memref<?xi32>
  %read = vector.mask %three, %nines { vector.transfer_read %m[%c0], %zero : memref<?xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  // CHECK-NEXT: ( 5, -6, 7, 9 )
  vector.print %read : vector<4xi32>
  %some = arith.constant dense<[false, true, false, true]> : vector<4xi1>
  vector.compressstore %m[%n], %some, %v : memref<?xi32>, vector<4xi1>, vector<4xi32>
  %c2 = arith.constant 2 : index
  %spread = vector.expandload %m[%c2], %three, %nines : memref<?xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  // CHECK-NEXT: ( 7, -6, 8, 9 )
  vector.print %spread : vector<4xi32>
  memref.dealloc %large : memref<?xi32>

  %a = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : vector<2x4xi32>
  %acc = arith.constant dense<[100, 200]> : vector<2xi32>
  %box = vector.create_mask %n, %c2 : vector<4x2xi1>
  %product = vector.mask %box { vector.contract {
      indexing_maps = [affine_map<(k, i) -> (i, k)>, affine_map<(k, i) -> (k)>, affine_map<(k, i) -> (i)>],
      iterator_types = ["reduction", "parallel"]} %a, %v, %acc : vector<2x4xi32>, vector<4xi32> into vector<2xi32> } : vector<4x2xi1> -> vector<2xi32>
  // CHECK-NEXT: ( 114, 238 )
  vector.print %product : vector<2xi32>
  %sums:2 = vector.scan <add>, %a, %acc {inclusive = false, reduction_dim = 1 : i64} : vector<2x4xi32>, vector<2xi32>
  %products:2 = vector.scan <mul>, %a, %v {inclusive = true, reduction_dim = 0 : i64} : vector<2x4xi32>, vector<4xi32>
  // CHECK-NEXT: ( ( 100, 101, 103, 106 ), ( 200, 205, 211, 218 ) )
  // CHECK-NEXT: ( 106, 218 )
  // CHECK-NEXT: ( 5, 12, 21, 32 )
  vector.print %sums#0 : vector<2x4xi32>
  vector.print %sums#1 : vector<2xi32>
  vector.print %products#1 : vector<4xi32>
  %even, %odd = vector.deinterleave %a : vector<2x4xi32> -> vector<2x2xi32>
  %e:4 = vector.to_elements %even : vector<2x2xi32>
  // CHECK-NEXT: ( ( 2, 4 ), ( 6, 8 ) )
  // CHECK-NEXT: 5
  vector.print %odd : vector<2x2xi32>
  vector.print %e#2 : i32
  return
}

func.func @show_complex(%z: complex<f32>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %both = vector.from_elements %re, %im : vector<2xf32>
  %scale = arith.constant dense<1000.0> : vector<2xf32>
  %scaled = arith.mulf %both, %scale : vector<2xf32>
  %rounded = math.round %scaled : vector<2xf32>
  vector.print %rounded : vector<2xf32>
  return
}

func.func @scalars() {
  %one = arith.constant 1.0 : f32
  %sine, %cosine = math.sincos %one : f32
  %unit = complex.create %cosine, %sine : complex<f32>
  // CHECK-NEXT: ( 540, 841 )
  call @show_complex(%unit) : (complex<f32>) -> ()
  %z = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %minus_two = arith.constant -2 : i32
  %power = complex.powi %z, %minus_two : complex<f32>, i32
  // CHECK-NEXT: ( -120, -160 )
  call @show_complex(%power) : (complex<f32>) -> ()
  %x = complex.constant [3.0 : f32, 1.0 : f32] : complex<f32>
  %angle = complex.atan2 %z, %x : complex<f32>
  // CHECK-NEXT: ( 554, 402 )
  call @show_complex(%angle) : (complex<f32>) -> ()
  %bits = complex.bitcast %z : complex<f32> to i64
  %back = complex.bitcast %bits : i64 to complex<f32>
  // CHECK-NEXT: 4611686019492741120
  // CHECK-NEXT: ( 1000, 2000 )
  vector.print %bits : i64
  call @show_complex(%back) : (complex<f32>) -> ()
  %small = arith.constant 1.5 : f8E4M3FN
  %scale = arith.constant 5.0 : f32
  %wide = arith.scaling_extf %small, %scale : f8E4M3FN, f32 to f32
  %narrow = arith.scaling_truncf %one, %scale : f32, f32 to f16
  %quarter = arith.extf %narrow : f16 to f32
  %size = index.sizeof
  // CHECK-NEXT: 6
  // CHECK-NEXT: 0.25
  // CHECK-NEXT: 64
  vector.print %wide : f32
  vector.print %quarter : f32
  vector.print %size : index
  return
}

func.func @main() {
  %n = arith.constant 3 : index
  call @loops(%n) : (index) -> ()
  call @tensors() : () -> ()
  call @vectors(%n) : (index) -> ()
  call @scalars() : () -> ()
  return
}
