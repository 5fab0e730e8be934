// RUN: tt-opt %s --xe-sink-block-loads | FileCheck %s
// RUN: %python %S/Inputs/same_lanes.py %s --xe-sink-block-loads

module attributes {ttg.target = "pvc", "ttg.num-warps" = 1 : i32} {
gpu.module @kernels {
// CHECK-LABEL: @steps
// CHECK: xe.block_load packed
// CHECK-NEXT: xe.dpas
// CHECK-NEXT: xe.block_load transposed
// CHECK-NEXT: xe.dpas
gpu.func @steps(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) kernel {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %width = arith.constant 128 : i32
  %height = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : vector<8xf32>
  %rows = xe.block_load plain %in[%c0, %c0], %width, %height, %width : !llvm.ptr<1> -> vector<16xf16>
  %a = vector.shuffle %rows, %rows [8, 9, 10, 11, 12, 13, 14, 15] : vector<16xf16>, vector<16xf16>
  %first = xe.block_load packed %in[%c0, %c0], %width, %height, %width : !llvm.ptr<1> -> vector<16xf16>
  %second = xe.block_load transposed %in[%c16, %c0], %width, %height, %width : !llvm.ptr<1> -> vector<16xf16>
  %c = xe.dpas %a, %first, %zero : vector<8xf16> * vector<16xf16> -> vector<8xf32>
  %d = xe.dpas %a, %second, %c : vector<8xf16> * vector<16xf16> -> vector<8xf32>
  %one = vector.extract %d[3] : f32 from vector<8xf32>
  %id = gpu.thread_id x
  %lane = arith.index_cast %id : index to i32
  %own = simt.ptradd %out, %lane * 4 : !llvm.ptr<1>, i32
  simt.store %own, %one : !llvm.ptr<1>, f32
  gpu.return
}

// CHECK-LABEL: @overwritten
// CHECK-COUNT-2: xe.block_load
// CHECK-NEXT: simt.store
gpu.func @overwritten(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) kernel {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %width = arith.constant 128 : i32
  %height = arith.constant 32 : i32
  %zero = arith.constant dense<0.0> : vector<8xf32>
  %rows = xe.block_load plain %in[%c0, %c0], %width, %height, %width : !llvm.ptr<1> -> vector<16xf16>
  %b = xe.block_load packed %in[%c0, %c0], %width, %height, %width : !llvm.ptr<1> -> vector<16xf16>
  simt.store %in, %c16 : !llvm.ptr<1>, i32
  %a = vector.shuffle %rows, %rows [8, 9, 10, 11, 12, 13, 14, 15] : vector<16xf16>, vector<16xf16>
  %c = xe.dpas %a, %b, %zero : vector<8xf16> * vector<16xf16> -> vector<8xf32>
  %one = vector.extract %c[3] : f32 from vector<8xf32>
  %id = gpu.thread_id x
  %lane = arith.index_cast %id : index to i32
  %own = simt.ptradd %out, %lane * 4 : !llvm.ptr<1>, i32
  simt.store %own, %one : !llvm.ptr<1>, f32
  gpu.return
}
}
}
