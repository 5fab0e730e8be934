// Tensors, buffers, affine ops and parallel loops, as they are printed. Both forms must give this text back.
// RUN: grep -v '^//' %s > %t
// RUN: tt-opt %s | diff %t -
// RUN: tt-opt %s --mlir-print-op-generic --mlir-print-debuginfo | tt-opt | diff %t -
#map = affine_map<(d0, d1) -> (d1, d0)>
#map1 = affine_map<()[s0] -> (0, s0 - 4)>
#map2 = affine_map<(d0)[s0] -> (4, d0 * -3 + s0, -d0, (d0 + s0) ceildiv 4 - d0 mod 3)>
#set = affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 2 == 0)>
module {
  memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 64 : i64}
  memref.global @scratch : memref<4xf32> = uninitialized
  func.func private @types(memref<*xf32, 3>, tensor<*xi1>, complex<f32>, none, vector<f32>, memref<2xvector<3x5xf16>>, memref<4x4xf32, #map>)
  func.func @tensors(%arg0: tensor<?x6xf32>, %arg1: index, %arg2: f32, %arg3: tensor<1xindex>) {
    %0 = tensor.empty(%arg1) : tensor<?x3xf32>
    %1 = tensor.cast %arg0 : tensor<?x6xf32> to tensor<*xf32>
    %2 = tensor.dim %1, %arg1 : tensor<*xf32>
    %3 = tensor.rank %1 : tensor<*xf32>
    %4 = tensor.extract %arg0[%arg1, %arg1] : tensor<?x6xf32>
    %5 = tensor.insert %arg2 into %arg0[%arg1, %arg1] : tensor<?x6xf32>
    %6 = tensor.extract_slice %arg0[%arg1, 1] [1, 2] [1, %arg1] : tensor<?x6xf32> to tensor<2xf32>
    %7 = tensor.insert_slice %6 into %arg0[0, 0] [2, 1] [1, 1] : tensor<2xf32> into tensor<?x6xf32>
    %8 = tensor.from_elements %arg2, %4 : tensor<2x1xf32>
    %9 = tensor.splat %arg2[%arg1] : tensor<?xf32>
    %10 = tensor.generate %arg1 {
    ^bb0(%arg4: index):
      tensor.yield %arg4 : index
    } : tensor<?xindex>
    %11 = tensor.pad %arg0 nofold low[%arg1, 1] high[0, 2] {
    ^bb0(%arg5: index, %arg6: index):
      tensor.yield %arg2 : f32
    } : tensor<?x6xf32> to tensor<?x9xf32>
    %12 = tensor.expand_shape %arg0 [[0], [1, 2]] output_shape [%arg1, 2, 3] : tensor<?x6xf32> into tensor<?x2x3xf32>
    %13 = tensor.collapse_shape %12 [[0, 1], [2]] : tensor<?x2x3xf32> into tensor<?x3xf32>
    %14 = tensor.reshape %arg0(%arg3) : (tensor<?x6xf32>, tensor<1xindex>) -> tensor<?xf32>
    %15 = tensor.concat dim(1) %arg0, %0 : (tensor<?x6xf32>, tensor<?x3xf32>) -> tensor<?x9xf32>
    %16 = tensor.bitcast %6 : tensor<2xf32> to tensor<2xi32>
    %17 = bufferization.alloc_tensor() copy(%6) : tensor<2xf32>
    %18 = bufferization.to_buffer %6 read_only : tensor<2xf32> to memref<2xf32>
    %19 = bufferization.to_tensor %18 restrict writable : memref<2xf32> to tensor<2xf32>
    %20 = bufferization.clone %18 : memref<2xf32> to memref<2xf32>
    bufferization.materialize_in_destination %6 in writable %20 : (tensor<2xf32>, memref<2xf32>) -> ()
    func.return
  }
  func.func @buffers(%arg0: memref<8x6xf32>, %arg1: memref<64xi8>, %arg2: index, %arg3: f32) {
    %0 = memref.alloc(%arg2) {alignment = 64 : i64} : memref<?xf32>
    memref.alloca_scope {
      %1 = memref.alloca() : memref<f32>
      memref.store %arg3, %1[] : memref<f32>
    }
    %2 = memref.subview %arg0[2, %arg2] [3, 1] [2, 1] : memref<8x6xf32> to memref<3xf32, strided<[12], offset: ?>>
    %3 = memref.view %arg1[%arg2][%arg2] : memref<64xi8> to memref<?x2xf32>
    %4 = memref.reinterpret_cast %arg0 to offset: [3], sizes: [%arg2, 2], strides: [4, 1] : memref<8x6xf32> to memref<?x2xf32, strided<[4, 1], offset: 3>>
    %5 = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<8x6xf32> to memref<6x8xf32, strided<[1, 6]>>
    %6 = memref.expand_shape %2 [[0, 1]] output_shape [1, 3] : memref<3xf32, strided<[12], offset: ?>> into memref<1x3xf32, strided<[36, 12], offset: ?>>
    %7 = memref.collapse_shape %arg0 [[0, 1]] : memref<8x6xf32> into memref<48xf32>
    %8:4 = memref.extract_strided_metadata %0 : memref<?xf32> -> memref<f32>, index, index, index
    %9 = memref.extract_aligned_pointer_as_index %arg0 : memref<8x6xf32> -> index
    %10 = memref.get_global @scratch : memref<4xf32>
    memref.copy %0, %10 : memref<?xf32> to memref<4xf32>
    %11 = memref.atomic_rmw maximumf %arg3, %0[%arg2] : (f32, memref<?xf32>) -> f32
    %12 = memref.generic_atomic_rmw %0[%arg2] : memref<?xf32> {
    ^bb0(%arg4: f32):
      memref.atomic_yield %arg4 : f32
    }
    %13 = memref.assume_alignment %arg0, 16 : memref<8x6xf32>
    memref.dealloc %0 : memref<?xf32>
    func.return
  }
  func.func @loops(%arg0: memref<?x?xf32>, %arg1: tensor<8xf32>, %arg2: index, %arg3: f32) {
    %0 = affine.for %arg4 = max #map1()[%arg2] to %arg2 step 2 iter_args(%arg5 = %arg3) -> (f32) {
      %1 = affine.min #map2(%arg4)[%arg2]
      %2 = affine.load %arg0[%arg4 floordiv 2, symbol(%arg2) - 1] : memref<?x?xf32>
      affine.if #set(%arg4)[%arg2] {
        affine.store %2, %arg0[0, %arg4] : memref<?x?xf32>
      }
      affine.yield %2 : f32
    }
    %3 = scf.parallel (%arg6, %arg7) = (%arg2, %arg2) to (%arg2, %arg2) step (%arg2, %arg2) init (%arg3) -> (f32) {
      scf.reduce(%arg3 : f32) {
      ^bb0(%arg8: f32, %arg9: f32):
        scf.reduce.return %arg8 : f32
      }
    }
    %4 = scf.forall (%arg10) in (%arg2) shared_outs(%arg11 = %arg1) -> (tensor<8xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg1 into %arg11[0] [8] [1] : tensor<8xf32> into tensor<8xf32>
      }
    }
    scf.forall (%arg12) = (1) to (%arg2) step (2) {
      %5 = index.ceildivs %arg12, %arg2
      %6 = index.cmp ult(%5, %arg2)
      %7 = index.castu %5 : index to i32
    }
    func.return
  }
  func.func @numbers(%arg0: f32) -> f32 {
    %0 = complex.constant [1.000000e+00 : f32, -2.000000e+00 : f32] : complex<f32>
    %1 = complex.create %arg0, %arg0 : complex<f32>
    %2 = complex.mul %0, %1 : complex<f32>
    %3 = complex.abs %2 : complex<f32>
    %4 = arith.constant dense<[(1.000000e+00,2.000000e+00), (3.000000e+00,4.000000e+00)]> : tensor<2xcomplex<f32>>
    %5 = func.constant @numbers : (f32) -> f32
    %6 = func.call_indirect %5(%3) : (f32) -> f32
    %7 = builtin.unrealized_conversion_cast %6 : f32 to i32
    func.return %6 : f32
  }
}
