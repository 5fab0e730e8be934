// RUN: tt-opt %s --target=sm_90a --stop-after=convert-linalg-to-grid-loops | FileCheck %s
// RUN: tt-opt %s --target=sm_90a | FileCheck %s --check-prefix=HOST
// RUN: tt-run %s --device=interp > %t.before
// RUN: tt-opt %s --target=sm_90a | tt-run --device=interp | diff %t.before -
// RUN: tt-opt %s --target=sm_90a | tt-translate -o %t.binary
// RUN: %if host-waves && device-libs %{ tt-opt %s --target=gfx942 -o %t.mlir && %run_on_host %t.mlir | diff %t.before - %}

// The host touches no element.
// HOST: func.func @main
// HOST-NOT: {{memref\.(load|store)|tt.host_access}}
// HOST: func.return

// CHECK-LABEL: func.func @main
// CHECK: scf.parallel
// CHECK-NEXT: scf.parallel
// CHECK: } {gpu.grid}
// CHECK-NOT: {{linalg.generic|tm_tensor}}
// CHECK: linalg.add
// CHECK-NEXT: }
// CHECK: } {gpu.grid}
func.func @main() -> (tensor<2x5xi32>, tensor<2x5xi32>, tensor<2x5xf32>, tensor<3x2xi32>, tensor<2xcomplex<f32>>,
                      tensor<2xui8>, tensor<4xi32>, tensor<2x5xi32>) {
  %keys = arith.constant dense<[[3, 1, 4, 1, 5], [9, 2, 6, 5, 3]]> : tensor<2x5xi32>
  %values = arith.constant dense<[[0.0, 1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0, 9.0]]> : tensor<2x5xf32>
  %starts = arith.constant dense<[100, 200, 300, 400, 500]> : tensor<5xi32>
  %scanned:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%keys : tensor<2x5xi32>)
      outs(%keys, %starts : tensor<2x5xi32>, tensor<5xi32>) {
  ^bb0(%a: i32, %b: i32):
    %c = arith.subi %a, %b : i32
    tm_tensor.yield %c : i32
  } -> tensor<2x5xi32>, tensor<5xi32>

  %sorted:2 = tm_tensor.sort dimension(1) outs(%keys, %values : tensor<2x5xi32>, tensor<2x5xf32>) {
  ^bb0(%a: i32, %b: i32, %x: f32, %y: f32):
    %c = arith.cmpi sle, %a, %b : i32
    tm_tensor.yield %c : i1
  } -> tensor<2x5xi32>, tensor<2x5xf32>

  %updates = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %places = arith.constant dense<[[2], [0], [2]]> : tensor<3x1xi32>
  %scattered = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%updates, %places : tensor<3x2xi32>, tensor<3x1xi32>) outs(%updates : tensor<3x2xi32>) {
  ^bb0(%new: i32, %old: i32):
    %twice = arith.addi %old, %old : i32
    %c = arith.addi %twice, %new : i32
    tm_tensor.yield %c : i32
  } -> tensor<3x2xi32>

  %z = arith.constant dense<[[(1.0, 2.0), (3.0, -1.0)], [(0.5, 0.0), (0.0, 2.0)]]> : tensor<2x2xcomplex<f32>>
  %w = arith.constant dense<[(2.0, 1.0), (1.0, -1.0)]> : tensor<2xcomplex<f32>>
  %start = complex.constant [1.0 : f32, -1.0 : f32] : complex<f32>
  %empty = tensor.empty() : tensor<2xcomplex<f32>>
  %filled = linalg.fill ins(%start : complex<f32>) outs(%empty : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  %product = linalg.matvec ins(%z, %w : tensor<2x2xcomplex<f32>>, tensor<2xcomplex<f32>>)
      outs(%filled : tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>

  %bytes = arith.constant dense<[200, 7]> : tensor<2xui8>
  %room = tensor.empty() : tensor<2xui8>
  %reversed = linalg.generic {indexing_maps = [affine_map<(i) -> (1 - i)>, affine_map<(i) -> (i)>],
                              iterator_types = ["parallel"]} ins(%bytes : tensor<2xui8>) outs(%room : tensor<2xui8>) {
  ^bb0(%x: ui8, %o: ui8):
    linalg.yield %x : ui8
  } -> tensor<2xui8>

  %zeros = arith.constant dense<0> : tensor<4xi32>
  %overlapped = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>],
                                iterator_types = ["parallel", "parallel"]}
      ins(%updates : tensor<3x2xi32>) outs(%zeros : tensor<4xi32>) {
  ^bb0(%x: i32, %o: i32):
    %c = arith.addi %x, %o : i32
    linalg.yield %c : i32
  } -> tensor<4xi32>

  %tiled = scf.forall (%i) in (2) shared_outs(%all = %keys) -> tensor<2x5xi32> {
    %row = tensor.extract_slice %all[%i, 0] [1, 5] [1, 1] : tensor<2x5xi32> to tensor<5xi32>
    %sum = linalg.add ins(%row, %starts : tensor<5xi32>, tensor<5xi32>) outs(%row : tensor<5xi32>) -> tensor<5xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %all[%i, 0] [1, 5] [1, 1] : tensor<5xi32> into tensor<2x5xi32>
    }
  }
  return %scanned#0, %sorted#0, %sorted#1, %scattered, %product, %reversed, %overlapped, %tiled
      : tensor<2x5xi32>, tensor<2x5xi32>, tensor<2x5xf32>, tensor<3x2xi32>, tensor<2xcomplex<f32>>, tensor<2xui8>,
        tensor<4xi32>, tensor<2x5xi32>
}
