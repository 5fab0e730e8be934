// DEFINE: %{bufferize} = tt-opt %s --linalg-comprehensive-module-bufferize
// RUN: %{bufferize} | FileCheck %s
// RUN: %{bufferize}=use-alloca | FileCheck %s --check-prefix=STACK
// RUN: %{bufferize}="init-tensor-elimination fully-dynamic-layout-maps=false" | FileCheck %s --check-prefix=SLICE
// RUN: %{bufferize}=test-analysis-only | FileCheck %s --check-prefix=ANALYSIS
// RUN: %{bufferize}="preserve-arguments allow-return-memref" | FileCheck %s --check-prefix=PRESERVE

// CHECK: func @fill_part(%[[T:.*]]: memref<8xf32, strided<[?], offset: ?>>, %{{.*}}: f32)
// CHECK-NEXT: %[[PART:.*]] = memref.alloc() : memref<4xf32>
// CHECK: memref.copy %[[PART]]
// CHECK-NEXT: memref.dealloc %[[PART]]
// CHECK-NEXT: return %[[T]]

// STACK: memref.alloca() : memref<4xf32>
// STACK-NOT: memref.dealloc

// SLICE: func @fill_part(%[[T:.*]]: memref<8xf32>,
// SLICE-NEXT: %[[PART:.*]] = memref.subview %[[T]][2] [4] [1]
// SLICE-NEXT: linalg.fill {{.*}} outs(%[[PART]]
// SLICE-NEXT: return

// ANALYSIS: linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
// ANALYSIS-NEXT: tensor.insert_slice {{.*}} {__inplace_operands_attr__ = ["true", "true"]}
// ANALYSIS-NEXT: return {__equivalent_func_args__ = [0]

// PRESERVE: %[[NEW:.*]] = memref.alloc() : memref<8xf32>
// PRESERVE: return %[[NEW]]
func.func @fill_part(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %part = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %r = tensor.insert_slice %part into %t[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK: func @read_only(%{{.*}}: memref<8xf32>, %{{.*}}: f32, %{{.*}}: index)
// ANALYSIS-LABEL: func @read_only
// ANALYSIS: tensor.insert {{.*}} {__inplace_operands_attr__ = ["none", "false", "none"]}
func.func @read_only(%t: tensor<8xf32> {linalg.inplaceable = false, linalg.buffer_layout = affine_map<(i) -> (i)>},
                     %x: f32, %i: index) -> f32 {
  %c0 = arith.constant 0 : index
  %changed = tensor.insert %x into %t[%i] : tensor<8xf32>
  %r = tensor.extract %changed[%c0] : tensor<8xf32>
  return %r : f32
}
