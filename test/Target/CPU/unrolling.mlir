// RUN: tt-opt %s --target=cpu --cpu=icelake-server | tt-translate --emit=llvm | FileCheck %s
// RUN: tt-opt %s --target=cpu --cpu=haswell | tt-translate --emit=llvm | not grep '!llvm.loop'
// RUN: %same_results %s --target=cpu

// CHECK: [[TWICE:![0-9]]] = {{.*}}unroll.count", i32 2
// CHECK: [[WHOLLY:![0-9]]] = {{.*}}unroll.full

// CHECK: !llvm.loop [[TWICE]]
func.func @odd_depth(%a: tensor<6x17xf32>, %b: tensor<17x64xf32>, %c: tensor<6x64xf32>) -> tensor<6x64xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<6x17xf32>, tensor<17x64xf32>) outs(%c : tensor<6x64xf32>) -> tensor<6x64xf32>
  return %r : tensor<6x64xf32>
}

// CHECK: !llvm.loop [[WHOLLY]]
func.func @window(%a: tensor<1x2x50xf32>, %b: tensor<9x2x3xf32>, %c: tensor<1x9x48xf32>) -> tensor<1x9x48xf32> {
  %r = linalg.conv_1d_ncw_fcw ins(%a, %b : tensor<1x2x50xf32>, tensor<9x2x3xf32>) outs(%c : tensor<1x9x48xf32>) -> tensor<1x9x48xf32>
  return %r : tensor<1x9x48xf32>
}
