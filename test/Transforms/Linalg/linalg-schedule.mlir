// RUN: tt-opt %s --linalg-schedule="vector-bytes=64 registers=32 threads=2" | FileCheck %s
// RUN: %same_results %s --linalg-schedule="vector-bytes=64 registers=32 threads=2"
// RUN: tt-opt %s --linalg-schedule="vector-bytes=16 registers=16 cache-bytes=1024 threads=2" | FileCheck %s --check-prefix=SMALL
// RUN: %same_results %s --linalg-schedule="vector-bytes=16 registers=16 cache-bytes=1024 threads=2"
// RUN: %same_results %s --target=cpu
// RUN: not tt-opt %s --linalg-schedule="vector-bytes=48" 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: a processor has at least

// The fill and the epilogue happen in the registers of the product, whose second input is packed.
// CHECK-LABEL: @layer(
// CHECK: linalg.tiled_loop
// CHECK: scf.for {{.*}} -> (tensor<32x64xf32>)
// CHECK: %[[SUMS:.*]] = scf.for {{.*}} -> (vector<6x64xf32>)
// CHECK: vector.fma
// CHECK: arith.addf {{.*}}%[[SUMS]]
// CHECK-NOT: linalg.{{fill|matmul|generic}}
// SMALL-LABEL: @layer(
// SMALL: vector.fma {{.*}} : vector<4x12xf32>
func.func @layer(%a: tensor<198x32xf32>, %b: tensor<32x128xf32>, %bias: tensor<128xf32>) -> tensor<198x128xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<198x128xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<198x128xf32>) -> tensor<198x128xf32>
  %product = linalg.matmul ins(%a, %b : tensor<198x32xf32>, tensor<32x128xf32>) outs(%zeros : tensor<198x128xf32>) -> tensor<198x128xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<198x128xf32>, tensor<128xf32>) outs(%empty : tensor<198x128xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %sum = arith.addf %x, %y : f32
    %positive = arith.maximumf %sum, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<198x128xf32>
  return %r : tensor<198x128xf32>
}

func.func @ragged(%a: tensor<29x37xf32>, %b: tensor<37x83xf32>, %bias: tensor<83xf32>) -> tensor<29x83xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<29x83xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<29x83xf32>) -> tensor<29x83xf32>
  %product = linalg.matmul ins(%a, %b : tensor<29x37xf32>, tensor<37x83xf32>) outs(%zeros : tensor<29x83xf32>) -> tensor<29x83xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<29x83xf32>, tensor<83xf32>) outs(%empty : tensor<29x83xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %sum = arith.addf %x, %y : f32
    %positive = arith.maximumf %sum, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<29x83xf32>
  return %r : tensor<29x83xf32>
}

func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// The first block of a dynamic reduction starts from zeros in registers, even if it is empty.
// CHECK-LABEL: @dynamic_depth(
// CHECK: %[[ZEROS:.*]] = arith.constant dense<0.0{{.*}}> : vector<6x64xf32>
// CHECK: scf.for {{.*}} = %[[ZEROS]]) -> (vector<6x64xf32>)
func.func @dynamic_depth(%a: tensor<24x?xf32>, %b: tensor<?x64xf32>) -> tensor<24x64xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<24x64xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<24x64xf32>) -> tensor<24x64xf32>
  %r = linalg.matmul ins(%a, %b : tensor<24x?xf32>, tensor<?x64xf32>) outs(%zeros : tensor<24x64xf32>) -> tensor<24x64xf32>
  return %r : tensor<24x64xf32>
}

func.func @skinny(%a: tensor<3x40xf32>, %b: tensor<40x200xf32>, %c: tensor<3x200xf32>) -> tensor<3x200xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<3x40xf32>, tensor<40x200xf32>)
      outs(%c : tensor<3x200xf32>) -> tensor<3x200xf32>
  return %r : tensor<3x200xf32>
}

// CHECK-LABEL: @buffers(
// CHECK: scf.parallel
// CHECK: scf.for {{.*}} -> (vector<
func.func @buffers(%a: memref<40x24xf32>, %b: memref<24x130xf32>, %c: memref<40x130xf32>) {
  linalg.matmul ins(%a, %b : memref<40x24xf32>, memref<24x130xf32>)
      outs(%c : memref<40x130xf32>)
  return
}

// CHECK-LABEL: @widened(
// CHECK: arith.extf
// CHECK: vector.fma
func.func @widened(%a: tensor<40x9xf16>, %b: tensor<9x70xf16>, %c: tensor<40x70xf32>) -> tensor<40x70xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<40x9xf16>, tensor<9x70xf16>)
      outs(%c : tensor<40x70xf32>) -> tensor<40x70xf32>
  return %r : tensor<40x70xf32>
}

// CHECK-LABEL: @transposed_input(
// CHECK: vector.fma
func.func @transposed_input(%a: tensor<30x21xf32>, %b: tensor<50x21xf32>, %c: tensor<30x50xf32>) -> tensor<30x50xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<30x21xf32>, tensor<50x21xf32>) outs(%c : tensor<30x50xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %old, %p : f32
    linalg.yield %s : f32
  } -> tensor<30x50xf32>
  return %r : tensor<30x50xf32>
}

// The first input is transposed once, so that each row of a tile runs along memory.
// CHECK-LABEL: @turned_input(
// CHECK: tensor.empty() : tensor<256x3xf32>
// CHECK: vector.fma
func.func @turned_input(%a: tensor<3x256xf32>, %b: tensor<3x192xf32>, %c: tensor<256x192xf32>) -> tensor<256x192xf32> {
  %r = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %b : tensor<3x256xf32>, tensor<3x192xf32>) outs(%c : tensor<256x192xf32>) -> tensor<256x192xf32>
  return %r : tensor<256x192xf32>
}

// One full task and one partial task would both run on one thread.
// CHECK-LABEL: @two_tasks(
// CHECK: linalg.tiled_loop
// CHECK: tensor.extract_slice {{.*}} [15, 64] [1, 1]
func.func @two_tasks(%a: tensor<31x40xf32>, %b: tensor<40x64xf32>, %c: tensor<31x64xf32>) -> tensor<31x64xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<31x40xf32>, tensor<40x64xf32>) outs(%c : tensor<31x64xf32>) -> tensor<31x64xf32>
  return %r : tensor<31x64xf32>
}

// CHECK-LABEL: @channels_last(
// CHECK: vector.fma
func.func @channels_last(%a: tensor<2x7x17x3xf32>, %b: tensor<3x3x3x20xf32>, %c: tensor<2x3x8x20xf32>) -> tensor<2x3x8x20xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<2x7x17x3xf32>, tensor<3x3x3x20xf32>)
      outs(%c : tensor<2x3x8x20xf32>) -> tensor<2x3x8x20xf32>
  return %r : tensor<2x3x8x20xf32>
}

// CHECK-LABEL: @channels_first(
// CHECK: vector.fma
func.func @channels_first(%a: tensor<1x4x9x9xf32>, %b: tensor<18x4x3x3xf32>, %c: tensor<1x18x7x7xf32>) -> tensor<1x18x7x7xf32> {
  %r = linalg.conv_2d_nchw_fchw {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x9x9xf32>, tensor<18x4x3x3xf32>)
      outs(%c : tensor<1x18x7x7xf32>) -> tensor<1x18x7x7xf32>
  return %r : tensor<1x18x7x7xf32>
}

// CHECK-LABEL: @one_position(
// CHECK: tensor.collapse_shape {{.*}} into tensor<1x5x49xf32>
// CHECK: vector.fma
func.func @one_position(%a: tensor<1x5x7x7xf32>, %b: tensor<9x5x1x1xf32>, %c: tensor<1x9x7x7xf32>) -> tensor<1x9x7x7xf32> {
  %r = linalg.conv_2d_nchw_fchw {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<1x5x7x7xf32>, tensor<9x5x1x1xf32>)
      outs(%c : tensor<1x9x7x7xf32>) -> tensor<1x9x7x7xf32>
  return %r : tensor<1x9x7x7xf32>
}

// CHECK-LABEL: @constant(
// CHECK: arith.constant dense<{{.*}}> : tensor<2x2x{{48|64}}xi8>
func.func @constant(%a: tensor<13x2xi8>, %c: tensor<13x70xi32>) -> tensor<13x70xi32> {
  %weights = arith.constant dense<"0x0007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301"> : tensor<2x70xi8>
  %r = linalg.matmul ins(%a, %weights : tensor<13x2xi8>, tensor<2x70xi8>) outs(%c : tensor<13x70xi32>) -> tensor<13x70xi32>
  return %r : tensor<13x70xi32>
}

// CHECK-LABEL: @transposed_constant(
// CHECK: arith.constant dense<{{.*}}> : tensor<2x2x64xi8>
func.func @transposed_constant(%a: tensor<1x2xi8>, %c: tensor<1x70xi32>) -> tensor<1x70xi32> {
  %weights = arith.constant dense<"0x0007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301000705030100070503010007050301"> : tensor<70x2xi8>
  %r = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                                      affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %weights : tensor<1x2xi8>, tensor<70x2xi8>) outs(%c : tensor<1x70xi32>) -> tensor<1x70xi32>
  return %r : tensor<1x70xi32>
}

// CHECK-LABEL: @depthwise(
// CHECK: vector.fma
func.func @depthwise(%a: tensor<1x6x7x24xf32>, %b: tensor<3x3x24xf32>, %c: tensor<1x4x5x24xf32>) -> tensor<1x4x5x24xf32> {
  %r = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<1> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<1x6x7x24xf32>, tensor<3x3x24xf32>)
      outs(%c : tensor<1x4x5x24xf32>) -> tensor<1x4x5x24xf32>
  return %r : tensor<1x4x5x24xf32>
}

// CHECK-LABEL: @pooling(
// CHECK: arith.maximumf {{.*}} : vector<
func.func @pooling(%a: tensor<1x2x7x41xf32>, %b: tensor<3x3xf32>, %c: tensor<1x2x3x20xf32>) -> tensor<1x2x3x20xf32> {
  %r = linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : tensor<1x2x7x41xf32>, tensor<3x3xf32>)
      outs(%c : tensor<1x2x3x20xf32>) -> tensor<1x2x3x20xf32>
  return %r : tensor<1x2x3x20xf32>
}

// CHECK-LABEL: @rows(
// CHECK: %[[PARTIAL:.*]] = scf.for {{.*}} -> (vector<64xf32>)
// CHECK: vector.multi_reduction <minimumf>, %[[PARTIAL]]
func.func @rows(%a: tensor<3x300xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x300xf32>) outs(%c : tensor<3xf32>) {
  ^bb0(%x: f32, %old: f32):
    %n = arith.negf %x : f32
    %m = arith.minimumf %n, %old : f32
    linalg.yield %m : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

func.func @dynamic_rows(%a: tensor<?x?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<?x?xf32>) outs(%c : tensor<?xf32>) {
  ^bb0(%x: f32, %old: f32):
    %m = arith.addf %x, %old : f32
    linalg.yield %m : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @transposition(
// CHECK: vector.transfer_write {{.*}} : vector<16x16xf32>
func.func @transposition(%a: tensor<40x35xf32>, %c: tensor<35x40xf32>) -> tensor<35x40xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<40x35xf32>) outs(%c : tensor<35x40xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<35x40xf32>
  return %r : tensor<35x40xf32>
}

func.func @indices(%a: tensor<9x70xi32>, %c: tensor<9x70xi32>) -> tensor<9x70xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<9x70xi32>) outs(%c : tensor<9x70xi32>) {
  ^bb0(%x: i32, %old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %d = arith.subi %i, %j : index
    %n = arith.index_cast %d : index to i32
    %s = arith.addi %x, %n : i32
    linalg.yield %s : i32
  } -> tensor<9x70xi32>
  return %r : tensor<9x70xi32>
}

// CHECK-LABEL: @falling_subscript(
// CHECK-NOT: vector.
// CHECK: return
func.func @falling_subscript(%a: tensor<7xf32>, %c: tensor<7xf32>) -> tensor<7xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (6 - i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%a : tensor<7xf32>) outs(%c : tensor<7xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<7xf32>
  return %r : tensor<7xf32>
}
