// Vectors of any rank, as they are printed. Both forms must give this text back.
// RUN: grep -v '^//' %s > %t
// RUN: tt-opt %s | diff %t -
// RUN: tt-opt %s --mlir-print-op-generic --mlir-print-debuginfo | tt-opt | diff %t -
#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0, d1) -> (d0, 0)>
module {
  func.func @registers(%arg0: vector<2x3xf32>, %arg1: vector<3xf32>, %arg2: vector<2xf32>, %arg3: f32, %arg4: index) {
    %0 = vector.broadcast %arg1 : vector<3xf32> to vector<2x3xf32>
    %1 = vector.extract %arg0[1, %arg4] : f32 from vector<2x3xf32>
    %2 = vector.insert %arg1, %arg0[%arg4] : vector<3xf32> into vector<2x3xf32>
    %3 = vector.from_elements %arg3, %1 : vector<2xf32>
    %4 = vector.extract_strided_slice %arg0 {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x3xf32> to vector<2x2xf32>
    %5 = vector.insert_strided_slice %arg2, %arg0 {offsets = [1, 1], strides = [1]} : vector<2xf32> into vector<2x3xf32>
    %6 = vector.shape_cast %arg0 : vector<2x3xf32> to vector<6xf32>
    %7 = vector.transpose %arg0, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
    %8 = vector.shuffle %arg0, %arg0 [3, 0, 1] : vector<2x3xf32>, vector<2x3xf32>
    %9 = vector.fma %arg1, %arg1, %arg1 : vector<3xf32>
    %10 = vector.outerproduct %arg2, %arg1, %arg0 {kind = #vector.kind<maximumf>} : vector<2xf32>, vector<3xf32>
    %11 = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"]} %arg0, %arg1, %arg2 : vector<2x3xf32>, vector<3xf32> into vector<2xf32>
    %12 = vector.reduction <minnumf>, %arg1, %arg3 : vector<3xf32> into f32
    %13 = vector.multi_reduction <mul>, %arg0, %arg1 [0] : vector<2x3xf32> to vector<3xf32>
    vector.print %arg0 : vector<2x3xf32>
    vector.print %arg3 : f32 punctuation <comma>
    vector.print str "done"
    func.return
  }
  func.func @accesses(%arg0: memref<?x?xf32>, %arg1: tensor<?x?xf32>, %arg2: f32, %arg3: index) {
    %0 = vector.create_mask %arg3 : vector<4xi1>
    %1 = vector.constant_mask [3] : vector<4xi1>
    %2 = vector.step : vector<4xindex>
    %3 = vector.transfer_read %arg1[%arg3, %arg3], %arg2, %0 {in_bounds = [false, true], permutation_map = #map3} : tensor<?x?xf32>, vector<4x2xf32>
    %4 = vector.transfer_write %3, %arg1[%arg3, %arg3] : vector<4x2xf32>, tensor<?x?xf32>
    %5 = vector.load %arg0[%arg3, %arg3] : memref<?x?xf32>, vector<4xf32>
    vector.transfer_write %5, %arg0[%arg3, %arg3], %1 {in_bounds = [true]} : vector<4xf32>, memref<?x?xf32>
    vector.store %5, %arg0[%arg3, %arg3] : memref<?x?xf32>, vector<4xf32>
    %6 = vector.maskedload %arg0[%arg3, %arg3], %0, %5 : memref<?x?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.maskedstore %arg0[%arg3, %arg3], %0, %5 : memref<?x?xf32>, vector<4xi1>, vector<4xf32>
    %7 = vector.gather %arg0[%arg3, %arg3] [%2], %0, %5 : memref<?x?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    vector.scatter %arg0[%arg3, %arg3] [%2], %0, %5 : memref<?x?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32>
    func.return
  }
}
