// RUN: tt-opt %s --gpu-expand-copies | FileCheck %s
// RUN: tt-run %s --device=interp > %t.before
// RUN: tt-opt %s --gpu-expand-copies | tt-run --device=interp | diff %t.before -

// The memset and the strided copy keep their tokens, and the dense copy stays.
// CHECK: %[[SET:.*]] = gpu.launch async
// CHECK: memref.store
// CHECK: %[[COPIED:.*]] = gpu.launch async [%[[SET]]]
// CHECK: memref.load
// CHECK: gpu.memcpy async [%[[COPIED]]]
func.func @main() -> memref<3x50xf16> {
  %two = arith.constant 2.0 : f16
  %three = arith.constant 3.0 : f16
  %small = memref.alloc() : memref<2x7xf16>
  linalg.fill ins(%three : f16) outs(%small : memref<2x7xf16>)
  %device = gpu.alloc() : memref<3x50xf16>
  %host = memref.alloc() : memref<3x50xf16>
  %part = memref.subview %device[1, 2] [2, 7] [1, 3] : memref<3x50xf16> to memref<2x7xf16, strided<[50, 3], offset: 52>>
  %set = gpu.memset async %device, %two : memref<3x50xf16>, f16
  %copied = gpu.memcpy async [%set] %part, %small : memref<2x7xf16, strided<[50, 3], offset: 52>>, memref<2x7xf16>
  %back = gpu.memcpy async [%copied] %host, %device : memref<3x50xf16>, memref<3x50xf16>
  gpu.wait [%back]
  return %host : memref<3x50xf16>
}
