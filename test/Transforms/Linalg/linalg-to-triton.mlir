// RUN: tt-opt %s --split-input-file --linalg-decompose-ops --canonicalize --linalg-to-triton | FileCheck %s
// RUN: %python %S/Inputs/same_results.py %s --linalg-decompose-ops --linalg-to-triton
// RUN: %python %S/Inputs/same_results.py %s --target=sm_90a
// RUN: %python %S/Inputs/same_results.py %s --target=gfx942

// -----

// A matmul takes in its fill, a transposed operand, a reshape, its bias and a ReLU.
// CHECK: tt.launch "main_matmul_0"
// CHECK-NOT: tt.launch
// CHECK: scf.for
// CHECK: tt.dot {{.*}} tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
// CHECK: arith.maximumf
#whole = affine_map<(b, i, j) -> (b, i, j)>
func.func @main(%a: tensor<70x72xf16>, %w: tensor<40x72xf16>, %bias: tensor<40xf16>) -> tensor<2x35x40xf16> {
  %zero = arith.constant 0.0 : f16
  %e0 = tensor.empty() : tensor<72x40xf16>
  %b = linalg.transpose ins(%w : tensor<40x72xf16>) outs(%e0 : tensor<72x40xf16>) permutation = [1, 0]
  %e1 = tensor.empty() : tensor<70x40xf16>
  %z = linalg.fill ins(%zero : f16) outs(%e1 : tensor<70x40xf16>) -> tensor<70x40xf16>
  %p = linalg.matmul ins(%a, %b : tensor<70x72xf16>, tensor<72x40xf16>) outs(%z : tensor<70x40xf16>) -> tensor<70x40xf16>
  %x = tensor.expand_shape %p [[0, 1], [2]] output_shape [2, 35, 40] : tensor<70x40xf16> into tensor<2x35x40xf16>
  %e2 = tensor.empty() : tensor<2x35x40xf16>
  %r = linalg.generic {indexing_maps = [#whole, affine_map<(b, i, j) -> (j)>, #whole],
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x, %bias : tensor<2x35x40xf16>, tensor<40xf16>) outs(%e2 : tensor<2x35x40xf16>) {
  ^bb0(%u: f16, %v: f16, %o: f16):
    %s = arith.addf %u, %v : f16
    %t = arith.maximumf %s, %zero : f16
    linalg.yield %t : f16
  } -> tensor<2x35x40xf16>
  return %r : tensor<2x35x40xf16>
}

// -----

// Dynamic sizes, a batch, and an init that is read.
// CHECK: tt.launch "main_batch_matmul_0"
// CHECK: tt.dot
func.func @main(%a: tensor<2x?x?xf16>, %b: tensor<2x?x?xf16>, %c: tensor<2x?x?xf32>) -> tensor<2x?x?xf32> {
  %r = linalg.batch_matmul ins(%a, %b : tensor<2x?x?xf16>, tensor<2x?x?xf16>) outs(%c : tensor<2x?x?xf32>) -> tensor<2x?x?xf32>
  return %r : tensor<2x?x?xf32>
}

// -----

// Bytes, and a last group of tiles that is not full.
// CHECK: tt.dot {{.*}}xi8> -> tensor<64x16xi32>
func.func @main(%a: tensor<600x9xi8>, %b: tensor<9x9xi8>, %c: tensor<600x9xi32>) -> tensor<600x9xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<600x9xi8>, tensor<9x9xi8>) outs(%c : tensor<600x9xi32>) -> tensor<600x9xi32>
  return %r : tensor<600x9xi32>
}

// -----

// A strided convolution reads through padding that is not zero.
// CHECK: tt.launch "main_conv_2d_nchw_fchw_0"
// CHECK-NOT: tt.launch
// CHECK: tt.dot
func.func @main(%a: tensor<2x3x9x9xf32>, %w: tensor<10x3x3x3xf32>, %c: tensor<2x10x5x5xf32>) -> tensor<2x10x5x5xf32> {
  %one = arith.constant 1.0 : f32
  %p = tensor.pad %a low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %one : f32
  } : tensor<2x3x9x9xf32> to tensor<2x3x11x11xf32>
  %r = linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>}
      ins(%p, %w : tensor<2x3x11x11xf32>, tensor<10x3x3x3xf32>) outs(%c : tensor<2x10x5x5xf32>) -> tensor<2x10x5x5xf32>
  return %r : tensor<2x10x5x5xf32>
}

// -----

// Padding with zeros is only a mask.
// CHECK: tt.launch "main_conv_2d_nhwc_fhwc_0"
// CHECK-NOT: arith.select
// CHECK: tt.dot
func.func @main(%a: tensor<1x6x6x64xf16>, %w: tensor<16x3x3x64xf16>, %c: tensor<1x6x6x16xf32>) -> tensor<1x6x6x16xf32> {
  %zero = arith.constant 0.0 : f16
  %p = tensor.pad %a low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %zero : f16
  } : tensor<1x6x6x64xf16> to tensor<1x8x8x64xf16>
  %r = linalg.conv_2d_nhwc_fhwc ins(%p, %w : tensor<1x8x8x64xf16>, tensor<16x3x3x64xf16>)
      outs(%c : tensor<1x6x6x16xf32>) -> tensor<1x6x6x16xf32>
  return %r : tensor<1x6x6x16xf32>
}

// -----

// Both reductions of a softmax share its kernel, and one load.
// CHECK: tt.launch
// CHECK-NOT: tt.launch
// CHECK: tt.load
// CHECK-NOT: tt.load
// CHECK-COUNT-2: "tt.reduce"
func.func @main(%a: tensor<3x7x50xf32>) -> tensor<3x7x50xf32> {
  %e = tensor.empty() : tensor<3x7x50xf32>
  %r = linalg.softmax dimension(2) ins(%a : tensor<3x7x50xf32>) outs(%e : tensor<3x7x50xf32>) -> tensor<3x7x50xf32>
  return %r : tensor<3x7x50xf32>
}

// -----

// Reductions along rows, along columns, and of everything.
// CHECK-COUNT-3: tt.launch "main_reduce
func.func @main(%a: tensor<?x?xf32>, %init: tensor<?xf32>, %b: tensor<90x100xi32>, %all: tensor<i32>)
    -> (tensor<?xf32>, tensor<?xf32>, tensor<i32>) {
  %r = linalg.reduce { arith.addf } ins(%a : tensor<?x?xf32>) outs(%init : tensor<?xf32>) dimensions = [1]
  %c = linalg.reduce { arith.minimumf } ins(%a : tensor<?x?xf32>) outs(%init : tensor<?xf32>) dimensions = [0]
  %t = linalg.reduce { arith.addi } ins(%b : tensor<90x100xi32>) outs(%all : tensor<i32>) dimensions = [0, 1]
  return %r, %c, %t : tensor<?xf32>, tensor<?xf32>, tensor<i32>
}

// -----

// An argmax keeps its order, so the first of equal elements wins.
// CHECK: tt.launch "main_generic_0"
// CHECK-NOT: tt.reduce
// CHECK: tt.return
#row = affine_map<(i, j) -> (i)>
func.func @main(%a: tensor<5x40xf32>, %m: tensor<5xf32>, %n: tensor<5xi64>) -> (tensor<5xf32>, tensor<5xi64>) {
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, #row, #row], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<5x40xf32>) outs(%m, %n : tensor<5xf32>, tensor<5xi64>) {
  ^bb0(%x: f32, %best: f32, %at: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %more = arith.cmpf ogt, %x, %best : f32
    %u = arith.select %more, %x, %best : f32
    %v = arith.select %more, %here, %at : i64
    linalg.yield %u, %v : f32, i64
  } -> (tensor<5xf32>, tensor<5xi64>)
  return %r#0, %r#1 : tensor<5xf32>, tensor<5xi64>
}

// -----

// A gather under a condition loads nothing where that is false.
// CHECK: tt.launch "main_generic_0"
// CHECK: tt.assert
func.func @main(%table: tensor<2x9xf32>, %rows: tensor<21xi64>, %other: f32) -> tensor<21x9xf32> {
  %e = tensor.empty() : tensor<21x9xf32>
  %two = arith.constant 2 : i64
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]} ins(%rows : tensor<21xi64>) outs(%e : tensor<21x9xf32>) {
  ^bb0(%row: i64, %o: f32):
    %small = arith.cmpi sle, %row, %two : i64
    cf.assert %small, "the row is too large"
    %exists = arith.cmpi ult, %row, %two : i64
    %x = scf.if %exists -> f32 {
      %i = arith.index_cast %row : i64 to index
      %j = linalg.index 1 : index
      %found = tensor.extract %table[%i, %j] : tensor<2x9xf32>
      scf.yield %found : f32
    } else {
      scf.yield %other : f32
    }
    linalg.yield %x : f32
  } -> tensor<21x9xf32>
  return %r : tensor<21x9xf32>
}

// -----

// Slices with strides, dropped dimensions and dynamic offsets, and a concatenation.
// CHECK: tt.launch "main_insert_slice_0"
// CHECK-NOT: tt.launch
// CHECK: tt.func
func.func @main(%a: tensor<5x?x20xf32>, %b: tensor<6x30xf32>, %at: index) -> tensor<12x30xf32> {
  %s = tensor.extract_slice %a[%at, 1, %at] [1, 3, 5] [1, 2, 3] : tensor<5x?x20xf32> to tensor<3x5xf32>
  %i = tensor.insert_slice %s into %b[1, %at] [3, 5] [2, %at] : tensor<3x5xf32> into tensor<6x30xf32>
  %r = tensor.concat dim(0) %i, %b : (tensor<6x30xf32>, tensor<6x30xf32>) -> tensor<12x30xf32>
  return %r : tensor<12x30xf32>
}

// -----

// A loop of the host launches in each trip, and reads an element between launches.
// CHECK: scf.for
// CHECK: tt.launch "main_transpose
func.func @main(%a: tensor<?x?xf32>, %trips: index) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %trips step %c1 iter_args(%x = %a) -> tensor<?x?xf32> {
    %t = linalg.transpose ins(%x : tensor<?x?xf32>) outs(%a : tensor<?x?xf32>) permutation = [1, 0]
    %e = tensor.extract %t[%i, %c1] : tensor<?x?xf32>
    %y = tensor.insert %e into %t[%c0, %i] : tensor<?x?xf32>
    scf.yield %y : tensor<?x?xf32>
  }
  return %r : tensor<?x?xf32>
}

// -----

// Attention is one kernel, with a mask whose first keys may all be masked.
// CHECK: tt.launch
// CHECK-NOT: tt.launch
// CHECK: scf.for
// CHECK: tt.dot
// CHECK: math.exp
// CHECK: tt.dot
// tolerance: 0.01
func.func @main(%q: tensor<2x70x24xf16>, %k: tensor<2x150x24xf16>, %v: tensor<2x150x40xf16>, %some: tensor<2x70x20xi1>)
    -> tensor<2x70x40xf16> {
  %none = arith.constant dense<false> : tensor<2x70x150xi1>
  %mask = tensor.insert_slice %some into %none[0, 0, 130] [2, 70, 20] [1, 1, 1] : tensor<2x70x20xi1> into tensor<2x70x150xi1>
  %e = tensor.empty() : tensor<2x70x40xf16>
  %r = tm_tensor.attention ins(%q, %k, %v, %mask : tensor<2x70x24xf16>, tensor<2x150x24xf16>, tensor<2x150x40xf16>, tensor<2x70x150xi1>)
      outs(%e : tensor<2x70x40xf16>) -> tensor<2x70x40xf16>
  return %r : tensor<2x70x40xf16>
}

// -----

// So are a matmul, a softmax and a matmul of dynamic size.
// CHECK: tt.launch
// CHECK-NOT: tt.launch
// CHECK-COUNT-2: tt.dot
// tolerance: 0.01
func.func @main(%q: tensor<?x16xf16>, %k: tensor<16x?xf16>, %v: tensor<?x16xf16>, %s0: tensor<?x?xf16>) -> tensor<?x16xf16> {
  %s = linalg.matmul ins(%q, %k : tensor<?x16xf16>, tensor<16x?xf16>) outs(%s0 : tensor<?x?xf16>) -> tensor<?x?xf16>
  %p = linalg.softmax dimension(1) ins(%s : tensor<?x?xf16>) outs(%s0 : tensor<?x?xf16>) -> tensor<?x?xf16>
  %r = linalg.matmul ins(%p, %v : tensor<?x?xf16>, tensor<?x16xf16>) outs(%q : tensor<?x16xf16>) -> tensor<?x16xf16>
  return %r : tensor<?x16xf16>
}

// -----

// PyTorch's attention merges batch and heads for its matmuls, and gives zeros for rows that are all masked.
// CHECK: tt.launch
// CHECK-NOT: tt.launch
// CHECK-COUNT-2: tt.dot
// tolerance: 0.01
!flat = tensor<6x16x16xf16>
!scores = tensor<2x3x16x16xf16>
#all = affine_map<(b, h, i, j) -> (b, h, i, j)>
#row = affine_map<(b, h, i, j) -> (b, h, i)>
#each = ["parallel", "parallel", "parallel", "parallel"]
func.func @main(%q: tensor<6x16x16xf16>, %k: tensor<6x16x16xf16>, %keep: tensor<2x3x16xi1>) -> tensor<6x16x16xf16> {
  %zero = arith.constant 0.0 : f16
  %lowest = arith.constant 0xFC00 : f16
  %zeros = arith.constant dense<0.0> : !flat
  %yes = arith.constant dense<true> : tensor<2x3x16xi1>
  %e = tensor.empty() : !scores
  %flat = linalg.batch_matmul ins(%q, %k : !flat, !flat) outs(%zeros : !flat) -> !flat
  %all = tensor.expand_shape %flat [[0, 1], [2], [3]] output_shape [2, 3, 16, 16] : !flat into !scores
  %s = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = #each}
      ins(%all, %keep : !scores, tensor<2x3x16xi1>) outs(%e : !scores) {
  ^bb0(%x: f16, %kept: i1, %o: f16):
    %y = arith.select %kept, %x, %lowest : f16
    linalg.yield %y : f16
  } -> !scores
  %p = linalg.softmax dimension(3) ins(%s : !scores) outs(%e : !scores) -> !scores
  %masked = linalg.reduce ins(%s : !scores) outs(%yes : tensor<2x3x16xi1>) dimensions = [3] (%x: f16, %so_far: i1) {
    %is = arith.cmpf oeq, %x, %lowest : f16
    %both = arith.andi %is, %so_far : i1
    linalg.yield %both : i1
  }
  %safe = linalg.generic {indexing_maps = [#all, #row, #all], iterator_types = #each}
      ins(%p, %masked : !scores, tensor<2x3x16xi1>) outs(%e : !scores) {
  ^bb0(%x: f16, %none: i1, %o: f16):
    %y = arith.select %none, %zero, %x : f16
    linalg.yield %y : f16
  } -> !scores
  %w = tensor.collapse_shape %safe [[0, 1], [2], [3]] : !scores into !flat
  %r = linalg.batch_matmul ins(%w, %k : !flat, !flat) outs(%zeros : !flat) -> !flat
  return %r : !flat
}

// -----

// A softmax over the queries is no attention.
// CHECK-COUNT-3: tt.launch
// CHECK: func.return
// tolerance: 0.01
func.func @main(%q: tensor<16x16xf16>, %k: tensor<16x16xf16>) -> tensor<16x16xf16> {
  %s = linalg.matmul ins(%q, %k : tensor<16x16xf16>, tensor<16x16xf16>) outs(%q : tensor<16x16xf16>) -> tensor<16x16xf16>
  %p = linalg.softmax dimension(0) ins(%s : tensor<16x16xf16>) outs(%q : tensor<16x16xf16>) -> tensor<16x16xf16>
  %r = linalg.matmul ins(%p, %k : tensor<16x16xf16>, tensor<16x16xf16>) outs(%q : tensor<16x16xf16>) -> tensor<16x16xf16>
  return %r : tensor<16x16xf16>
}

// -----

// An op may write a slice of its init.
// CHECK: tt.launch "main_generic
// CHECK-NOT: linalg.generic
// CHECK: tt.return
func.func @main(%a: tensor<4x3xf32>, %init: tensor<9x6xf32>) -> tensor<9x6xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (3 * j + 1, i + 2)>],
                       iterator_types = ["parallel", "parallel"]} ins(%a : tensor<4x3xf32>) outs(%init : tensor<9x6xf32>) {
  ^bb0(%x: f32, %old: f32):
    %s = arith.subf %x, %old : f32
    linalg.yield %s : f32
  } -> tensor<9x6xf32>
  return %r : tensor<9x6xf32>
}

// -----

// Ops on buffers run in kernels too: in place, on a view, and between accesses of the host.
// CHECK-NOT: linalg.
// CHECK: tt.dot
func.func @main(%a: tensor<20x20xf32>, %x: f32) -> memref<20x20xf32> {
  %c1 = arith.constant 1 : index
  %m = bufferization.to_buffer %a read_only : tensor<20x20xf32> to memref<20x20xf32>
  %r = memref.alloc() : memref<20x20xf32>
  %s = memref.alloca() : memref<20x20xf32>
  linalg.fill ins(%x : f32) outs(%r : memref<20x20xf32>)
  linalg.matmul ins(%m, %m : memref<20x20xf32>, memref<20x20xf32>) outs(%r : memref<20x20xf32>)
  memref.store %x, %r[%c1, %c1] : memref<20x20xf32>
  linalg.transpose ins(%r : memref<20x20xf32>) outs(%s : memref<20x20xf32>) permutation = [1, 0]
  linalg.sub ins(%r, %s : memref<20x20xf32>, memref<20x20xf32>) outs(%r : memref<20x20xf32>)
  %v = memref.subview %r[2, 3] [4, 5] [1, 2] : memref<20x20xf32> to memref<4x5xf32, strided<[20, 2], offset: 43>>
  linalg.fill ins(%x : f32) outs(%v : memref<4x5xf32, strided<[20, 2], offset: 43>>)
  %top = memref.reinterpret_cast %r to offset: [0], sizes: [7], strides: [1] : memref<20x20xf32> to memref<7xf32>
  linalg.add ins(%r, %m : memref<20x20xf32>, memref<20x20xf32>) outs(%r : memref<20x20xf32>)
  linalg.fill ins(%x : f32) outs(%top : memref<7xf32>)
  return %r : memref<20x20xf32>
}

// -----

// An op whose results overlap stays on the host.
// CHECK-NOT: tt.launch
// CHECK: linalg.generic
func.func @main(%a: tensor<4x3xf32>, %init: tensor<6xf32>) -> tensor<6xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>],
                       iterator_types = ["reduction", "reduction"]} ins(%a : tensor<4x3xf32>) outs(%init : tensor<6xf32>) {
  ^bb0(%x: f32, %sum: f32):
    %s = arith.addf %x, %sum : f32
    linalg.yield %s : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// -----

// A skinny product is split along K, and its parts are summed in the kernel of the softmax.
// tolerance: 1e-5
// CHECK: tt.launch "main_matmul_1" {{.*}} -> tensor<6x8x16xf32>
// CHECK: tt.launch "main_generic_0"
// CHECK-NOT: tt.launch
func.func @main(%a: tensor<8x384xf32>, %b: tensor<384x16xf32>, %c: tensor<8x16xf32>) -> tensor<8x16xf32> {
  %p = linalg.matmul ins(%a, %b : tensor<8x384xf32>, tensor<384x16xf32>) outs(%c : tensor<8x16xf32>) -> tensor<8x16xf32>
  %e = tensor.empty() : tensor<8x16xf32>
  %r = linalg.softmax dimension(1) ins(%p : tensor<8x16xf32>) outs(%e : tensor<8x16xf32>) -> tensor<8x16xf32>
  return %r : tensor<8x16xf32>
}

// -----

// A convolution is split along its channels, and the parts of an f16 sum are f32.
// CHECK: tt.launch "main_conv_2d_nhwc_hwcf_{{.}}" {{.*}} -> tensor<6x1x3x3x8xf32>
func.func @main(%a: tensor<1x4x4x384xf16>, %w: tensor<2x2x384x8xf16>, %c: tensor<1x3x3x8xf16>) -> tensor<1x3x3x8xf16> {
  %r = linalg.conv_2d_nhwc_hwcf ins(%a, %w : tensor<1x4x4x384xf16>, tensor<2x2x384x8xf16>)
      outs(%c : tensor<1x3x3x8xf16>) -> tensor<1x3x3x8xf16>
  return %r : tensor<1x3x3x8xf16>
}

// -----

// A long reduction with one result is split too.
// CHECK: tt.launch {{.*}} -> tensor<8xi32>
// CHECK: tt.launch {{.*}} -> tensor<i32>
func.func @main(%a: tensor<65536xi32>, %b: tensor<65536xi32>, %c: tensor<i32>) -> tensor<i32> {
  %r = linalg.dot ins(%a, %b : tensor<65536xi32>, tensor<65536xi32>) outs(%c : tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}

// -----

// Rows of dynamic length are walked once for each reduction, and once for the result.
// CHECK: tt.launch
// CHECK-NOT: tt.launch
// CHECK-COUNT-3: scf.for
func.func @main(%a: tensor<3x?x?xf32>) -> tensor<3x?x?xf32> {
  %r = linalg.softmax dimension(2) ins(%a : tensor<3x?x?xf32>) outs(%a : tensor<3x?x?xf32>) -> tensor<3x?x?xf32>
  return %r : tensor<3x?x?xf32>
}

// -----

// Two equal products of dynamic size share their kernels, of which the host picks the largest that fills the GPU.
// CHECK: scf.if
// CHECK-NEXT: tt.launch "[[LARGE:main_matmul_.]]"
// CHECK: tt.launch "[[SMALL:main_matmul_.]]"
// CHECK: tt.launch "[[LARGE]]"
// CHECK: tt.launch "[[SMALL]]"
func.func @main(%a: tensor<?x16xf32>, %b: tensor<16x512xf32>, %c: tensor<?x512xf32>, %d: tensor<?x16xf32>)
    -> (tensor<?x512xf32>, tensor<?x512xf32>) {
  %p = linalg.matmul ins(%a, %b : tensor<?x16xf32>, tensor<16x512xf32>) outs(%c : tensor<?x512xf32>) -> tensor<?x512xf32>
  %q = linalg.matmul ins(%d, %b : tensor<?x16xf32>, tensor<16x512xf32>) outs(%c : tensor<?x512xf32>) -> tensor<?x512xf32>
  return %p, %q : tensor<?x512xf32>, tensor<?x512xf32>
}

// -----

// A running sum along rows takes in its producer, and carries a total from tile to tile.
// CHECK: tt.launch "main_scan_0"
// CHECK-NOT: tt.launch
// CHECK: tt.scan
func.func @main(%a: tensor<2x5000xi32>, %totals: tensor<2xi32>) -> tensor<2x5000xi32> {
  %squares = linalg.mul ins(%a, %a : tensor<2x5000xi32>, tensor<2x5000xi32>) outs(%a : tensor<2x5000xi32>) -> tensor<2x5000xi32>
  %r:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%squares : tensor<2x5000xi32>)
      outs(%a, %totals : tensor<2x5000xi32>, tensor<2xi32>) {
  ^bb0(%x: i32, %y: i32):
    %z = arith.addi %x, %y : i32
    tm_tensor.yield %z : i32
  } -> tensor<2x5000xi32>, tensor<2xi32>
  return %r#0 : tensor<2x5000xi32>
}
