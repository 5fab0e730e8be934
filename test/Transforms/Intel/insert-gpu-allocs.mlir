// RUN: tt-opt %s --insert-gpu-allocs | FileCheck %s
// RUN: tt-opt %s --insert-gpu-allocs=client-api=vulkan | FileCheck %s --check-prefix=VULKAN --implicit-check-not=gpu.alloc
// RUN: tt-opt %s --insert-gpu-allocs=is-usm-args | FileCheck %s --check-prefix=USM
// RUN: tt-opt %s --insert-gpu-allocs=only-allocations | FileCheck %s --check-prefix=USM --implicit-check-not=memref.copy
// RUN: tt-opt %s --insert-gpu-allocs=in-regions | FileCheck %s --check-prefix=REGIONS
// RUN: not tt-opt %s --insert-gpu-allocs=client-api=metal 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: client-api is opencl or vulkan, not 'metal'

// RUN: tt-run %s --device=interp > %t.before
// RUN: FileCheck %s --check-prefix=PRINTED < %t.before
// DEFINE: %{same} = tt-run --device=interp | diff %t.before -
// RUN: tt-opt %s --insert-gpu-allocs | %{same}
// RUN: tt-opt %s --gpu-kernel-outlining --insert-gpu-allocs | %{same}
// RUN: tt-opt %s --insert-gpu-allocs=client-api=vulkan | %{same}
// RUN: tt-opt %s --insert-gpu-allocs=is-usm-args | %{same}
// RUN: tt-opt %s --insert-gpu-allocs=in-regions | %{same}
// RUN: tt-opt %s --insert-gpu-allocs --target=sm_90a | %{same}
// PRINTED: ( 0, 2, 0, 8, 0, 18, 0, 32 )
// PRINTED-NEXT: ( 1, 2, 3, 4 )
// PRINTED-NEXT: 7

memref.global "private" constant @table : memref<4xi32> = dense<[1, 2, 3, 4]>

// A parameter is copied once for both launches, and back only if it is written.
// CHECK-LABEL: @squares
// CHECK: %[[T:.*]] = gpu.alloc () : memref<4xi32>
// CHECK: %[[IN:.*]] = gpu.alloc host_shared () : memref<4xi32>
// CHECK-NEXT: memref.copy %arg0, %[[IN]]
// CHECK: gpu.launch
// CHECK: %[[OUT:.*]] = gpu.alloc host_shared () : memref<4xi32, strided<[2], offset: 1>>
// CHECK-NEXT: memref.copy %arg1, %[[OUT]]
// CHECK: gpu.launch
// CHECK-NOT: memref.copy %[[IN]]
// CHECK: memref.copy %[[OUT]], %arg1
// CHECK-NOT: memref.copy
// CHECK: gpu.dealloc %[[T]]
// VULKAN-LABEL: @squares
// VULKAN: memref.copy %arg0
// USM-LABEL: @squares
// USM: gpu.alloc () : memref<4xi32>
// USM-NOT: gpu.alloc
// USM: return
func.func private @squares(%in: memref<4xi32>, %out: memref<4xi32, strided<[2], offset: 1>>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %t = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c4, %by = %c1, %bz = %c1) {
    %v = memref.load %in[%i] : memref<4xi32>
    %w = arith.addi %v, %v : i32
    memref.store %w, %t[%i] : memref<4xi32>
    gpu.terminator
  }
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c4, %by = %c1, %bz = %c1) {
    %v = memref.load %in[%i] : memref<4xi32>
    %w = memref.load %t[%i] : memref<4xi32>
    %p = arith.muli %v, %w : i32
    memref.store %p, %out[%i] : memref<4xi32, strided<[2], offset: 1>>
    gpu.terminator
  }
  memref.dealloc %t : memref<4xi32>
  return
}

// The caller frees the result with memref.dealloc, so it stays the host's.
// CHECK-LABEL: @duplicate
// CHECK: %[[R:.*]] = memref.alloc
// CHECK: gpu.launch
// CHECK: memref.copy %{{.*}}, %[[R]]
// CHECK: return %[[R]]
func.func private @duplicate(%n: index) -> memref<?xi32> {
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<4xi32>
  %r = memref.alloc(%n) : memref<?xi32>
  gpu.launch blocks(%x, %y, %z) in (%gx = %n, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    %v = memref.load %table[%x] : memref<4xi32>
    memref.store %v, %r[%x] : memref<?xi32>
    gpu.terminator
  }
  return %r : memref<?xi32>
}

// The host reads this one, and nothing frees it.
// CHECK-LABEL: @shared
// CHECK: %[[S:.*]] = gpu.alloc host_shared () : memref<i32>
// CHECK: gpu.dealloc %[[S]]
// CHECK-NEXT: return
func.func private @shared(%v: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %s = memref.alloc() : memref<i32>
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c1, %by = %c1, %bz = %c1) {
    memref.store %v, %s[] : memref<i32>
    gpu.terminator
  }
  %w = memref.load %s[] : memref<i32>
  return %w : i32
}

// CHECK-LABEL: @regions
// CHECK-NOT: gpu.alloc
// REGIONS-NOT: gpu.alloc
// REGIONS-LABEL: @regions
// REGIONS: memref.alloc
// REGIONS: gpu.alloc host_shared () : memref<2xf32>
// REGIONS: memref.dealloc
// REGIONS-NEXT: gpu.dealloc
func.func private @regions() {
  %host = memref.alloc() : memref<2xf32>
  %device = region.env_region #region.gpu_env<device = "any"> -> memref<2xf32> {
    %m = memref.alloc() : memref<2xf32>
    region.env_region_yield %m : memref<2xf32>
  }
  memref.dealloc %host : memref<2xf32>
  memref.dealloc %device : memref<2xf32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %zeros = arith.constant dense<0> : vector<8xi32>
  %table = memref.get_global @table : memref<4xi32>
  %all = memref.alloc() : memref<8xi32>
  vector.store %zeros, %all[%c0] : memref<8xi32>, vector<8xi32>
  %odd = memref.subview %all[1] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2], offset: 1>>
  call @squares(%table, %odd) : (memref<4xi32>, memref<4xi32, strided<[2], offset: 1>>) -> ()
  %0 = vector.load %all[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %0 : vector<8xi32>
  %copy = call @duplicate(%c4) : (index) -> memref<?xi32>
  %1 = vector.load %copy[%c0] : memref<?xi32>, vector<4xi32>
  vector.print %1 : vector<4xi32>
  memref.dealloc %copy : memref<?xi32>
  memref.dealloc %all : memref<8xi32>
  %seven = arith.constant 7 : i32
  %2 = call @shared(%seven) : (i32) -> i32
  vector.print %2 : i32
  call @regions() : () -> ()
  return
}
