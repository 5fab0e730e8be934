// RUN: tt-opt %s --gpu-merge-modules | FileCheck %s
// RUN: tt-run %s --device=interp > %t.before
// RUN: tt-opt %s --gpu-merge-modules --gpu-merge-modules | tt-run --device=interp | diff %t.before -

// CHECK: gpu.module @kernels
// CHECK-NOT: gpu.module
// CHECK: memref.global "private" constant @number_0
// CHECK: gpu.func @say_1
// CHECK-NEXT: memref.get_global @number_0
// CHECK: gpu.launch_func @kernels::@say_1
// CHECK: gpu.launch_func @kernels::@say
module attributes {gpu.container_module} {
  gpu.module @first {
    memref.global "private" constant @number : memref<i32> = dense<1>
    gpu.func @say() kernel {
      %m = memref.get_global @number : memref<i32>
      %x = memref.load %m[] : memref<i32>
      gpu.printf "first %d\n", %x : i32
      gpu.return
    }
  }
  gpu.module @kernels {
    memref.global "private" constant @number : memref<i32> = dense<2>
    gpu.func @say() kernel {
      %m = memref.get_global @number : memref<i32>
      %x = memref.load %m[] : memref<i32>
      gpu.printf "second %d\n", %x : i32
      gpu.return
    }
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@say blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.launch_func @first::@say blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}
