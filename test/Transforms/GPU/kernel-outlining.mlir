// RUN: tt-opt %s --gpu-kernel-outlining | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --gpu-kernel-outlining | tt-run --device=interp --entry=main | diff %t -
// RUN: tt-opt %s --gpu-launch-sink-index-computations --gpu-kernel-outlining --canonicalize | tt-run --device=interp --entry=main | diff %t -
// RUN: tt-opt %s --gpu-kernel-outlining='data-layout-str=#dlti.dl_spec<#dlti.dl_entry<index,32:i32>>' | FileCheck %s --check-prefix=LAYOUT
// RUN: not tt-opt %s --gpu-kernel-outlining=data-layout-str=32 2>&1 | FileCheck %s --check-prefix=BAD
// LAYOUT: gpu.module @main_kernel attributes {dlti.dl_spec = #dlti.dl_spec<
// BAD: error: data-layout-str must be one #dlti.dl_spec<...>, not '32'

func.func private @printMemrefI64(memref<*xindex>)
memref.global "private" constant @weight : memref<index> = dense<7>

func.func private @scale(%x: index) -> index {
  %global = memref.get_global @weight : memref<index>
  %w = memref.load %global[] : memref<index>
  %y = arith.muli %x, %w : index
  return %y : index
}

// CHECK: module attributes {gpu.container_module}
// CHECK-LABEL: func.func @main
// CHECK-NOT: gpu.launch blocks
// CHECK: gpu.launch_func @main_kernel::@main_kernel {{.*}} args(%{{.*}} : index, %{{.*}} : memref<2x37xindex>)
// CHECK: gpu.launch_func @named::@add
// CHECK: gpu.module @main_kernel
// CHECK-NEXT: gpu.func @main_kernel({{.*}}) workgroup({{.*}}) private({{.*}}) kernel
// CHECK-SAME: known_block_size = array<i32: 37, 1, 1>, known_grid_size = array<i32: 2, 1, 1>
// CHECK: func.func private @scale
// CHECK: memref.global "private" constant @weight
// CHECK: gpu.module @named
// CHECK-NOT: @weight
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %c36 = arith.constant 36 : index
  %c37 = arith.constant 37 : index
  %out = memref.alloca() : memref<2x37xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c37, %sy = %c1, %sz = %c1)
             workgroup(%shared : memref<37xindex, 3>) private(%own : memref<index, 5>) {
    %n = arith.addi %tx, %bx : index
    memref.store %n, %shared[%tx] : memref<37xindex, 3>
    gpu.barrier
    %mirror = arith.subi %c36, %tx : index
    %x = memref.load %shared[%mirror] : memref<37xindex, 3>
    memref.store %x, %own[] : memref<index, 5>
    cf.br ^next
  ^next:
    %y = memref.load %own[] : memref<index, 5>
    %z = func.call @scale(%y) : (index) -> index
    memref.store %z, %out[%bx, %tx] : memref<2x37xindex>
    gpu.terminator
  }
  gpu.launch clusters(%cx, %cy, %cz) in (%kx = %c2, %ky = %c1, %kz = %c1)
             blocks(%bx, %by, %bz) in (%gx = %c6, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) module(@named) function(@add) {
    %x = arith.addi %cx, %kx : index
    memref.store %x, %out[%tx, %bx] : memref<2x37xindex>
    gpu.terminator
  }
  %any = memref.cast %out : memref<2x37xindex> to memref<*xindex>
  call @printMemrefI64(%any) : (memref<*xindex>) -> ()
  return
}
