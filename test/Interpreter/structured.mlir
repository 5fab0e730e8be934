// RUN: tt-run %s --device=interp --poison > %t
// RUN: FileCheck %s --match-full-lines < %t
// RUN: tt-opt %s --inline --canonicalize --cse | tt-run --device=interp --poison | diff %t -

func.func private @show(%t: tensor<2x3xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %t[%c0, %c0], %pad : tensor<2x3xf32>, vector<2x3xf32>
  vector.print %v : vector<2x3xf32>
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %n = arith.constant 70 : index
  %zero = arith.constant 0.0 : f32
  %m = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, -5.0, 6.0]]> : tensor<2x3xf32>
  %e = tensor.empty() : tensor<2x3xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%e : tensor<2x3xf32>) -> tensor<2x3xf32>

  // More points than a warp has lanes, a dynamic size, indices, and a value from outside.
  %long = tensor.empty(%n) : tensor<?x3xf32>
  %b = linalg.generic {indexing_maps = [affine_map<(k, j) -> (k mod 2, j)>, affine_map<(k, j) -> (k, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%m : tensor<2x3xf32>) outs(%long : tensor<?x3xf32>) {
  ^bb0(%x: f32, %old: f32):
    %k = linalg.index 0 : index
    %j = linalg.index 1 : index
    %y = tensor.extract %m[%c1, %j] : tensor<2x3xf32>
    %i = arith.index_cast %k : index to i32
    %f = arith.sitofp %i : i32 to f32
    %p = arith.mulf %f, %y : f32
    %s = arith.addf %p, %x : f32
    linalg.yield %s : f32
  } -> tensor<?x3xf32>
  %two = tensor.extract_slice %b[0, 0] [%n, 2] [1, 1] : tensor<?x3xf32> to tensor<?x2xf32>
  %wide = tensor.empty(%n) : tensor<2x?xf32>
  %a = linalg.transpose ins(%two : tensor<?x2xf32>) outs(%wide : tensor<2x?xf32>) permutation = [1, 0]
  %product = linalg.matmul ins(%a, %b : tensor<2x?xf32>, tensor<?x3xf32>) outs(%m : tensor<2x3xf32>) -> tensor<2x3xf32>
  call @show(%product) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 1.83964e+06, -2.28396e+06, 2.76665e+06 ), ( -2.28396e+06, 2.83584e+06, -3.43475e+06 ) )

  %signal = tensor.extract_slice %b[0, 0] [6, 3] [1, 1] : tensor<?x3xf32> to tensor<6x3xf32>
  %batch = tensor.expand_shape %signal [[0, 1], [2]] output_shape [1, 6, 3] : tensor<6x3xf32> into tensor<1x6x3xf32>
  %init = tensor.expand_shape %zeros [[0, 1], [2]] output_shape [1, 2, 3] : tensor<2x3xf32> into tensor<1x2x3xf32>
  %filtered = linalg.depthwise_conv_1d_nwc_wc {strides = dense<3> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%batch, %m : tensor<1x6x3xf32>, tensor<2x3xf32>) outs(%init : tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  %plain = tensor.collapse_shape %filtered [[0, 1], [2]] : tensor<1x2x3xf32> into tensor<2x3xf32>
  call @show(%plain) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 37, 44, 99 ), ( 112, 110, 288 ) )

  // The order of a reduction is that of the loops.
  %digits = arith.constant dense<0.0> : tensor<2xf32>
  %ten = arith.constant 10.0 : f32
  %number = linalg.reduce ins(%m : tensor<2x3xf32>) outs(%digits : tensor<2xf32>) dimensions = [1] (%x: f32, %total: f32) {
    %p = arith.mulf %total, %ten : f32
    %s = arith.addf %p, %x : f32
    linalg.yield %s : f32
  }
  %spread = linalg.broadcast ins(%number : tensor<2xf32>) outs(%e : tensor<2x3xf32>) dimensions = [1]
  call @show(%spread) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 123, 123, 123 ), ( 356, 356, 356 ) )

  %tiles = tensor.empty() : tensor<2x2x2xf32>
  %packed = linalg.pack %m padding_value(%ten : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %tiles
      : tensor<2x3xf32> -> tensor<2x2x2xf32>
  %rows = tensor.collapse_shape %packed [[0], [1, 2]] : tensor<2x2x2xf32> into tensor<2x4xf32>
  %tail = tensor.extract_slice %rows[0, 1] [2, 3] [1, 1] : tensor<2x4xf32> to tensor<2x3xf32>
  call @show(%tail) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 2, 4, -5 ), ( 10, 6, 10 ) )
  %back = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2] into %e : tensor<2x2x2xf32> -> tensor<2x3xf32>
  call @show(%back) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 1, 2, 3 ), ( 4, -5, 6 ) )

  %soft = linalg.softmax dimension(1) ins(%m : tensor<2x3xf32>) outs(%e : tensor<2x3xf32>) -> tensor<2x3xf32>
  call @show(%soft) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 0.0900306, 0.244728, 0.665241 ), ( 0.119201, 1.47106e-05, 0.880784 ) )

  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %tiled = linalg.tiled_loop (%j) = (%c0) to (%c3) step (%c2) ins (%in = %m : tensor<2x3xf32>) outs (%out = %zeros : tensor<2x3xf32>) {
    %size = affine.min affine_map<(j) -> (2, 3 - j)>(%j)
    %x = tensor.extract_slice %in[0, %j] [2, %size] [1, 1] : tensor<2x3xf32> to tensor<2x?xf32>
    %y = linalg.square ins(%x : tensor<2x?xf32>) outs(%x : tensor<2x?xf32>) -> tensor<2x?xf32>
    %next = tensor.insert_slice %y into %out[0, %j] [2, %size] [1, 1] : tensor<2x?xf32> into tensor<2x3xf32>
    linalg.yield %next : tensor<2x3xf32>
  }
  call @show(%tiled) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 1, 4, 9 ), ( 16, 25, 36 ) )

  %sums, %totals = tm_tensor.scan dimension(1) inclusive(true) ins(%m : tensor<2x3xf32>) outs(%e, %digits : tensor<2x3xf32>, tensor<2xf32>) {
  ^bb0(%total: f32, %x: f32):
    %s = arith.addf %total, %x : f32
    tm_tensor.yield %s : f32
  } -> tensor<2x3xf32>, tensor<2xf32>
  call @show(%sums) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 1, 3, 6 ), ( 4, -1, 5 ) )

  %keys, %values = tm_tensor.sort dimension(1) outs(%m, %tiled : tensor<2x3xf32>, tensor<2x3xf32>) {
  ^bb0(%x: f32, %y: f32, %u: f32, %v: f32):
    %descending = arith.cmpf oge, %x, %y : f32
    tm_tensor.yield %descending : i1
  } -> tensor<2x3xf32>, tensor<2x3xf32>
  call @show(%values) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 9, 4, 1 ), ( 36, 16, 25 ) )

  %places = arith.constant dense<1> : tensor<2x1xi32>
  %added = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false) ins(%m, %places : tensor<2x3xf32>, tensor<2x1xi32>)
      outs(%zeros : tensor<2x3xf32>) {
  ^bb0(%update: f32, %old: f32):
    %s = arith.addf %update, %old : f32
    tm_tensor.yield %s : f32
  } -> tensor<2x3xf32>
  call @show(%added) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 0, 0, 0 ), ( 5, -3, 9 ) )

  // With keys of zero, a row is the mean of the values that its mask keeps.
  %causal = arith.constant dense<[[[true, false], [true, true]]]> : tensor<1x2x2xi1>
  %v = tensor.expand_shape %m [[0, 1], [2]] output_shape [1, 2, 3] : tensor<2x3xf32> into tensor<1x2x3xf32>
  %attended = tm_tensor.attention ins(%v, %init, %v, %causal : tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1x2x2xi1>)
      outs(%init : tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  %means = tensor.collapse_shape %attended [[0, 1], [2]] : tensor<1x2x3xf32> into tensor<2x3xf32>
  ml_program.global_store @state = %means : tensor<2x3xf32>
  %state = ml_program.global_load @state : tensor<2x3xf32>
  call @show(%state) : (tensor<2x3xf32>) -> ()
  // CHECK: ( ( 1, 2, 3 ), ( 2.5, -1.5, 4.5 ) )
  return
}

ml_program.global private mutable @state(dense<0.0> : tensor<2x3xf32>) : tensor<2x3xf32>
