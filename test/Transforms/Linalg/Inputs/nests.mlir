func.func private @matmul(%a: memref<?x4xi32>, %b: memref<4x4xi32>, %c: memref<?x4xi32>) {
  linalg.matmul ins(%a, %b : memref<?x4xi32>, memref<4x4xi32>) outs(%c : memref<?x4xi32>)
  return
}

// An init that the body ignores is not loaded.
func.func private @count(%out: memref<4x4xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%out : memref<4x4xi32>) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %square = arith.muli %i, %i : index
    %sum = arith.addi %square, %j : index
    %n = arith.index_cast %sum : index to i32
    linalg.yield %n : i32
  }
  return
}

func.func private @convolve(%in: memref<4x4xi32>, %window: memref<2x2xi32>, %out: memref<3x3xi32>) {
  linalg.conv_2d ins(%in, %window : memref<4x4xi32>, memref<2x2xi32>) outs(%out : memref<3x3xi32>)
  return
}

// Iterations that store to one element do not run in parallel, whatever the op calls them.
func.func private @last_of_each_row(%in: memref<4x4xi32>, %out: memref<4xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                  iterator_types = ["parallel", "parallel"]} ins(%in : memref<4x4xi32>) outs(%out : memref<4xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  return
}

func.func private @on_tensors(%x: f32, %t: tensor<4xf32>) -> tensor<4xf32> {
  %filled = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %filled : tensor<4xf32>
}

func.func @main() -> (memref<4x4xi32>, memref<3x3xi32>, memref<4xi32>, memref<i32>) {
  %two = arith.constant 2 : i32
  %a = memref.alloca() : memref<4x4xi32>
  %window = memref.alloca() : memref<2x2xi32>
  %c = memref.alloc() : memref<4x4xi32>
  %convolved = memref.alloc() : memref<3x3xi32>
  %last = memref.alloc() : memref<4xi32>
  %scalar = memref.alloc() : memref<i32>
  call @count(%a) : (memref<4x4xi32>) -> ()
  linalg.fill ins(%two : i32) outs(%c : memref<4x4xi32>)
  linalg.fill ins(%two : i32) outs(%window : memref<2x2xi32>)
  linalg.fill ins(%two : i32) outs(%convolved : memref<3x3xi32>)
  linalg.fill ins(%two : i32) outs(%scalar : memref<i32>)
  %some_a = memref.cast %a : memref<4x4xi32> to memref<?x4xi32>
  %some_c = memref.cast %c : memref<4x4xi32> to memref<?x4xi32>
  call @matmul(%some_a, %a, %some_c) : (memref<?x4xi32>, memref<4x4xi32>, memref<?x4xi32>) -> ()
  call @convolve(%c, %window, %convolved) : (memref<4x4xi32>, memref<2x2xi32>, memref<3x3xi32>) -> ()
  call @last_of_each_row(%c, %last) : (memref<4x4xi32>, memref<4xi32>) -> ()
  return %c, %convolved, %last, %scalar : memref<4x4xi32>, memref<3x3xi32>, memref<4xi32>, memref<i32>
}
