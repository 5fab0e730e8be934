// RUN: tt-opt %s --xegpu-deal-to-lanes | FileCheck %s --implicit-check-not=xegpu --implicit-check-not=_lanes
// RUN: %python %S/Inputs/same_lanes.py %s --xegpu-deal-to-lanes
// RUN: sed 's/\[64, 1\]/[64, 2]/' %s | not tt-opt --xegpu-deal-to-lanes 2>&1 | FileCheck %s --check-prefix=REFUSED
// REFUSED: error: cannot follow this load's descriptor to an address of rows with a stride of 1

module attributes {ttg.target = "pvc", "ttg.num-warps" = 1 : i32} {
gpu.module @kernels {
func.func @put(%out: !llvm.ptr<1>, %share: vector<8xf32>) {
  %id = gpu.thread_id x
  %lane = arith.index_cast %id : index to i32
  %own = simt.ptradd %out, %lane * 32 : !llvm.ptr<1>, i32
  %starts = vector.broadcast %own : !llvm.ptr<1> to vector<2x!llvm.ptr<1>>
  %steps = arith.constant dense<[0, 16]> : vector<2xi32>
  %runs = simt.ptradd %starts, %steps * 1 : vector<2x!llvm.ptr<1>>, vector<2xi32>
  simt.store %runs, %share : vector<2x!llvm.ptr<1>>, vector<8xf32>
  return
}

// Slices and packed loads cost nothing.
// CHECK-LABEL: @product
// CHECK-COUNT-2: xe.block_load plain
// CHECK: xe.block_load packed
// CHECK-NOT: simt.shuffle
// CHECK: xe.dpas
gpu.func @product(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) kernel {
  %a_at = xegpu.create_nd_tdesc %in[-10, 40], [32, 60], [64, 1]
      : !llvm.ptr<1> -> !xegpu.tensor_desc<16x16xf16, #xegpu.block_tdesc_attr<array_length = 2>>
  %both = xegpu.load_nd %a_at : !xegpu.tensor_desc<16x16xf16, #xegpu.block_tdesc_attr<array_length = 2>> -> vector<2x16x16xf16>
  %right = vector.extract %both[1] : vector<16x16xf16> from vector<2x16x16xf16>
  %a = vector.extract_strided_slice %right {offsets = [7], sizes = [8], strides = [1]} : vector<16x16xf16> to vector<8x16xf16>
  %corner = xegpu.create_nd_tdesc %in[0, 0], [32, 60], [64, 1] : !llvm.ptr<1> -> !xegpu.tensor_desc<16x32xf16>
  %b_at = xegpu.update_nd_offset %corner, [3, 2] : !xegpu.tensor_desc<16x32xf16>
  %wide = xegpu.load_nd %b_at {packed} : !xegpu.tensor_desc<16x32xf16> -> vector<8x32x2xf16>
  %b = vector.extract_strided_slice %wide {offsets = [0, 16], sizes = [8, 16], strides = [1, 1]}
      : vector<8x32x2xf16> to vector<8x16x2xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<8x16x2xf16> -> vector<8x16xf32>
  %share = xe.to_lanes %c by 1 : vector<8x16xf32> to vector<8xf32>
  func.call @put(%out, %share) : (!llvm.ptr<1>, vector<8xf32>) -> ()
  gpu.return
}

// A single block of 8 rows takes half of a load.
// CHECK-LABEL: @single
// CHECK: xe.block_load plain
// CHECK-NOT: simt.shuffle
// CHECK: vector.insert
gpu.func @single(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) kernel {
  %at = xegpu.create_nd_tdesc %in[5, 6], [32, 64], [64, 1] : !llvm.ptr<1> -> !xegpu.tensor_desc<8x16xf16>
  %x = xegpu.load_nd %at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %wide = arith.extf %x : vector<8x16xf16> to vector<8x16xf32>
  %share = xe.to_lanes %wide by 1 : vector<8x16xf32> to vector<8xf32>
  %nine = arith.constant 9.0 : f32
  %marked = vector.insert %nine, %share[2] : f32 into vector<8xf32>
  func.call @put(%out, %marked) : (!llvm.ptr<1>, vector<8xf32>) -> ()
  gpu.return
}

// A transposition that no load does passes elements between lanes.
// CHECK-LABEL: @turned
// CHECK: xe.block_load packed
// CHECK: xe.block_load transposed
// CHECK: simt.shuffle idx
// CHECK: xe.dpas
gpu.func @turned(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) kernel {
  %at = xegpu.create_nd_tdesc %in[20, 4], [32, 64], [64, 1] : !llvm.ptr<1> -> !xegpu.tensor_desc<16x16xf16>
  %x = xegpu.load_nd %at : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
  %b = xegpu.load_nd %at {transpose = array<i64: 1, 0>, transpose_bit_width = 32 : i32}
      : !xegpu.tensor_desc<16x16xf16> -> vector<8x16x2xf16>
  %y = vector.transpose %x, [1, 0] : vector<16x16xf16> to vector<16x16xf16>
  %columns = xe.to_lanes %y by 1 : vector<16x16xf16> to vector<16xf16>
  %odd = vector.shuffle %columns, %columns [1, 3, 5, 7, 9, 11, 13, 15] : vector<16xf16>, vector<16xf16>
  %a = xe.from_lanes %odd by 1 : vector<8xf16> to vector<8x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<8x16x2xf16> -> vector<8x16xf32>
  %share = xe.to_lanes %c by 4 : vector<8x16xf32> to vector<8xf32>
  func.call @put(%out, %share) : (!llvm.ptr<1>, vector<8xf32>) -> ()
  gpu.return
}
}
}
