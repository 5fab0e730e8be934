// From tensors to kernels by IMEX's road, as docs/kernel-buffers.md shows it.
// DEFINE: %{road} = tt-opt %s --convert-elementwise-to-linalg \
// DEFINE:   --linalg-comprehensive-module-bufferize="allow-return-memref preserve-arguments fully-dynamic-layout-maps=false" \
// DEFINE:   --imex-remove-temporaries --imex-lower-memref-copy --convert-linalg-to-parallel-loops --imex-add-outer-parallel-loop \
// DEFINE:   --gpu-map-parallel-loops --convert-parallel-loops-to-gpu --insert-gpu-allocs --gpu-kernel-outlining \
// DEFINE:   --bf16-to-gpu --cast-index
// RUN: %{road} | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=scf.parallel
// RUN: tt-run %s --device=interp > %t.before
// RUN: %{road} --target=sm_90a | tt-run --device=interp | diff %t.before -
// RUN: %{road} --target=pvc | tt-run --device=interp | diff %t.before -

// CHECK: gpu.alloc
// CHECK-COUNT-3: gpu.launch_func {{.*}}xi16>
func.func @main() -> tensor<f32> {
  %x = arith.constant dense<[1.5, 0.3, -2.7, 10.5]> : tensor<4xbf16>
  %y = arith.constant dense<[0.1, 7.0, 3.3, -1.0]> : tensor<4xbf16>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %empty = tensor.empty() : tensor<4xbf16>
  %p = linalg.mul ins(%x, %y : tensor<4xbf16>, tensor<4xbf16>) outs(%empty : tensor<4xbf16>) -> tensor<4xbf16>
  %q = arith.addf %p, %x : tensor<4xbf16>
  %sum = linalg.dot ins(%q, %y : tensor<4xbf16>, tensor<4xbf16>) outs(%zero : tensor<f32>) -> tensor<f32>
  return %sum : tensor<f32>
}
