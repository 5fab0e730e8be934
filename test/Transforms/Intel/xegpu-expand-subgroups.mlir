// DEFINE: %{passes} = --gpu-launch-sink-index-computations --gpu-kernel-outlining --canonicalize --xegpu-expand-subgroups
// RUN: tt-opt %s %{passes} | FileCheck %s
// RUN: %same_results %s --target=pvc
// RUN: tt-opt %s --target=pvc | tt-translate --emit=asm | FileCheck %s --check-prefix=CODE
// RUN: sed 's/%y = arith.addi %x, %x :\(.*\)/%y = gpu.subgroup_reduce add %x : (\1) -> \1/' %s | not tt-opt %{passes} 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REFUSED
// RUN: tt-opt %s --target=spirv | not tt-translate 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: error: a kernel that is written in XeGPU needs tt-opt --target=pvc
// CODE-DAG: intel_sub_group_f16_f16_matrix_mad_k16
// CODE-DAG: block_read_flat_transpose_u32_k8
// REFUSED: error: gpu.subgroup_reduce cannot be compiled in a kernel whose threads are subgroups

// CHECK-LABEL: func.func @product
// CHECK: %[[THREADS:.*]] = arith.constant 32 : index
// CHECK: threads in (%[[THREADS]],
// CHECK-LABEL: gpu.func @product_kernel
// CHECK: scf.for {{.*}} -> (vector<8xf32>, vector<7xindex>, vector<7xindex>)
// CHECK: xegpu.create_nd_tdesc {{.*}} !llvm.ptr<1> ->
// CHECK: xegpu.dpas
// CHECK: simt.store
!pair = !xegpu.tensor_desc<8x16xf16, #xegpu.block_tdesc_attr<array_length = 2>>
func.func @product(%A: memref<13x48xf16>, %B: memref<16x48xf16>, %C: memref<13x14xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %c8 = arith.constant 8 : index
    %c32 = arith.constant 32 : index
    %c48 = arith.constant 48 : index
    %row = arith.muli %tx, %c8 : index
    %a_at = xegpu.create_nd_tdesc %A[%row, 0] : memref<13x48xf16> -> !pair
    %b_at = xegpu.create_nd_tdesc %B[0, 0] : memref<16x48xf16> -> !xegpu.tensor_desc<16x16xf16>
    %c_at = xegpu.create_nd_tdesc %C[%row, 0] : memref<13x14xf32> -> !xegpu.tensor_desc<8x16xf32>
    %c = xegpu.load_nd %c_at : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
    %out:3 = scf.for %k = %c0 to %c48 step %c32 iter_args(%sum = %c, %a_now = %a_at, %b_now = %b_at)
        -> (vector<8x16xf32>, !pair, !xegpu.tensor_desc<16x16xf16>) {
      xegpu.prefetch_nd %a_now : !pair
      %both = xegpu.load_nd %a_now : !pair -> vector<2x8x16xf16>
      %left = vector.extract %both[0] : vector<8x16xf16> from vector<2x8x16xf16>
      %right = vector.extract %both[1] : vector<8x16xf16> from vector<2x8x16xf16>
      %a = arith.subf %left, %right : vector<8x16xf16>
      %stored = xegpu.load_nd %b_now : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
      %b = vector.transpose %stored, [1, 0] : vector<16x16xf16> to vector<16x16xf16>
      xegpu.compile_hint
      %next = xegpu.dpas %a, %b, %sum : vector<8x16xf16>, vector<16x16xf16>, vector<8x16xf32> -> vector<8x16xf32>
      %a_next = xegpu.update_nd_offset %a_now, [0, 32] : !pair
      %b_next = xegpu.update_nd_offset %b_now, [0, 32] : !xegpu.tensor_desc<16x16xf16>
      scf.yield %next, %a_next, %b_next : vector<8x16xf32>, !pair, !xegpu.tensor_desc<16x16xf16>
    }
    %zeros = arith.constant dense<0.0> : vector<16xf32>
    %totals = vector.multi_reduction <add>, %out#0, %zeros [0] : vector<8x16xf32> to vector<16xf32>
    %repeated = vector.broadcast %totals : vector<16xf32> to vector<8x16xf32>
    %result = arith.subf %out#0, %repeated : vector<8x16xf32>
    xegpu.store_nd %result, %c_at : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
    gpu.terminator
  }
  return
}

// Rows that are too short for block loads, and sizes that do not divide among the lanes.
// CHECK-LABEL: gpu.func @ragged_kernel
// CHECK-NOT: xegpu
// CHECK: gpu.return
!blocks = !xegpu.tensor_desc<4x3xf16, #xegpu.block_tdesc_attr<array_length = 2>>
func.func @ragged(%A: memref<2x20x17xf16>, %B: memref<40x16xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %small_at = xegpu.create_nd_tdesc %A[1, -1, 12] : memref<2x20x17xf16> -> !blocks
    %small = xegpu.load_nd %small_at {packed} : !blocks -> vector<2x2x3x2xf16>
    %line = vector.shape_cast %small : vector<2x2x3x2xf16> to vector<24xf16>
    %line_to = xegpu.create_nd_tdesc %B[39, -9] : memref<40x16xf16> -> !xegpu.tensor_desc<24xf16>
    xegpu.store_nd %line, %line_to : vector<24xf16>, !xegpu.tensor_desc<24xf16>
    %at = xegpu.create_nd_tdesc %B[20, 2] : memref<40x16xf16> -> !xegpu.tensor_desc<16x16xf16>
    %turned = xegpu.load_nd %at {transpose = array<i64: 1, 0>} : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
    %to = xegpu.create_nd_tdesc %A[0, 1, 3] : memref<2x20x17xf16> -> !xegpu.tensor_desc<16x16xf16>
    xegpu.store_nd %turned, %to : vector<16x16xf16>, !xegpu.tensor_desc<16x16xf16>
    gpu.terminator
  }
  return
}

// CHECK-LABEL: gpu.func @chunks_kernel
// CHECK: simt.load
// CHECK: simt.atomic_rmw add
!pairs = !xegpu.tensor_desc<3x2xi32, #xegpu.scatter_tdesc_attr<chunk_size = 2>>
func.func @chunks(%M: memref<32xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %offsets = arith.constant dense<[4, 99, 0]> : vector<3xindex>
    %steps = arith.constant dense<[8, 0, 16]> : vector<3xindex>
    %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
    %at = xegpu.create_tdesc %M, %offsets : memref<32xi32>, vector<3xindex> -> !pairs
    %x = xegpu.load %at, %mask {transpose} : !pairs, vector<3xi1> -> vector<2x3xi32>
    %y = vector.shape_cast %x : vector<2x3xi32> to vector<3x2xi32>
    %next = xegpu.update_offset %at, %steps : !pairs, vector<3xindex>
    %old = xegpu.atomic_rmw addi %next, %mask, %y : !pairs, vector<3xi1>, vector<3x2xi32> -> vector<3x2xi32>
    xegpu.store %old, %at, %mask : vector<3x2xi32>, !pairs, vector<3xi1>
    gpu.terminator
  }
  return
}

// Two pairs of subgroups swap rows three times, each pair at its own barrier.
// CHECK-LABEL: gpu.func @exchange_kernel
// CHECK: memref.atomic_rmw addi
// CHECK: scf.while
func.func @exchange(%M: memref<4x16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %c3 = arith.constant 3 : index
    %two = arith.constant 2 : i8
    %pair = arith.shrui %tx, %c1 : index
    %id = arith.index_cast %pair : index to i8
    %barrier = xegpu.init_nbarrier %id, %two : i8, i8 -> !xegpu.nbarrier
    %self = gpu.subgroup_id : index
    %other = arith.xori %tx, %c1 : index
    %own = xegpu.create_nd_tdesc %M[%self, 0] : memref<4x16xi32> -> !xegpu.tensor_desc<16xi32>
    %theirs = xegpu.create_nd_tdesc %M[%other, 0] : memref<4x16xi32> -> !xegpu.tensor_desc<16xi32>
    scf.for %i = %c0 to %c3 step %c1 {
      %x = xegpu.load_nd %theirs : !xegpu.tensor_desc<16xi32> -> vector<16xi32>
      xegpu.nbarrier_arrive %barrier : !xegpu.nbarrier
      %y = arith.addi %x, %x : vector<16xi32>
      xegpu.nbarrier_wait %barrier : !xegpu.nbarrier
      xegpu.store_nd %y, %own : vector<16xi32>, !xegpu.tensor_desc<16xi32>
      xegpu.nbarrier_arrive %barrier : !xegpu.nbarrier
      xegpu.nbarrier_wait %barrier : !xegpu.nbarrier
    }
    gpu.terminator
  }
  return
}

// A subgroup reads what any of its lanes wrote, and runs an atomic once.
// CHECK-LABEL: gpu.func @ordered_kernel
// CHECK: simt.store
// CHECK-NEXT: simt.warp_barrier
// CHECK: scf.if
// CHECK-NEXT: memref.atomic_rmw
// CHECK: simt.shuffle
func.func @ordered(%M: memref<48xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %from = xegpu.create_nd_tdesc %M[16] : memref<48xi32> -> !xegpu.tensor_desc<16xi32>
    %to = xegpu.update_nd_offset %from, [-16] : !xegpu.tensor_desc<16xi32>
    %x = xegpu.load_nd %from : !xegpu.tensor_desc<16xi32> -> vector<16xi32>
    xegpu.store_nd %x, %to : vector<16xi32>, !xegpu.tensor_desc<16xi32>
    xegpu.fence memory_kind = global, fence_scope = workgroup
    %second = memref.load %M[%c1] : memref<48xi32>
    %square = arith.muli %second, %second : i32
    memref.store %square, %M[%c1] : memref<48xi32>
    %seven = arith.constant 7 : i32
    %old = memref.atomic_rmw addi %seven, %M[%c1] : (i32, memref<48xi32>) -> i32
    %all = vector.broadcast %old : i32 to vector<16xi32>
    xegpu.store_nd %all, %from : vector<16xi32>, !xegpu.tensor_desc<16xi32>
    gpu.terminator
  }
  return
}

// A kernel without XeGPU keeps its threads.
// CHECK-LABEL: gpu.func @plain_kernel
// CHECK-NOT: {{xe.on_lanes|arith.divui}}
func.func @plain(%M: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %number = arith.index_cast %tx : index to i32
    memref.store %number, %M[%tx] : memref<4xi32>
    gpu.terminator
  }
  return
}
