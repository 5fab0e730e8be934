// RUN: tt-opt %s | tt-opt --mlir-print-op-generic | tt-opt -o %t.mlir
// RUN: tt-run %t.mlir --device=interp --entry=blocks | FileCheck %s --check-prefix=BLOCKS
// RUN: tt-run %t.mlir --device=interp --entry=product | FileCheck %s --check-prefix=PRODUCT
// RUN: tt-run %t.mlir --device=interp --entry=chunks | FileCheck %s --check-prefix=CHUNKS
// RUN: tt-run %t.mlir --device=interp --entry=exchange --arg=2 --arg=1 | FileCheck %s --check-prefix=EXCHANGE
// RUN: not tt-run %t.mlir --device=interp --entry=exchange --arg=2 --arg=0 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: not tt-run %t.mlir --device=interp --entry=exchange --arg=3 --arg=1 2>&1 | FileCheck %s --check-prefix=DEADLOCK
// RUN: not tt-run %t.mlir --device=interp --entry=unchecked 2>&1 | FileCheck %s --check-prefix=UNCHECKED

#two = #xegpu.block_tdesc_attr<memory_space =  global, array_length = 2 : i64, boundary_check = true>
memref.global @grid : memref<4x4xi16> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]>
memref.global @line : memref<8xi32> = dense<[0, 10, 20, 30, 40, 50, 60, 70]>

func.func @blocks() {
  %m = memref.get_global @grid : memref<4x4xi16>
  // BLOCKS: ( ( ( 0, 0 ), ( 2, 3 ) ), ( ( 0, 0 ), ( 4, 0 ) ) )
  %edge = xegpu.create_nd_tdesc %m[-1, 1] : memref<4x4xi16> -> !xegpu.tensor_desc<2x2xi16, #two>
  %pair = xegpu.load_nd %edge <{l1_hint = #xegpu.cache_hint<cached>}> : !xegpu.tensor_desc<2x2xi16, #two> -> vector<2x2x2xi16>
  vector.print %pair : vector<2x2x2xi16>
  // BLOCKS: ( ( ( 5, 9 ), ( 6, 10 ), ( 7, 11 ), ( 8, 12 ) ) )
  %top = xegpu.create_nd_tdesc %m[0, 0] : memref<4x4xi16> -> !xegpu.tensor_desc<2x4xi16>
  %middle = xegpu.update_nd_offset %top, [1, 0] : !xegpu.tensor_desc<2x4xi16>
  xegpu.prefetch_nd %middle : !xegpu.tensor_desc<2x4xi16>
  %packed = xegpu.load_nd %middle {packed} : !xegpu.tensor_desc<2x4xi16> -> vector<1x4x2xi16>
  vector.print %packed : vector<1x4x2xi16>
  // BLOCKS: ( ( ( 5, 6 ), ( 9, 10 ) ), ( ( 7, 8 ), ( 11, 12 ) ) )
  %words = xegpu.load_nd %middle {transpose = array<i64: 1, 0>, transpose_bit_width = 32 : i32}
      : !xegpu.tensor_desc<2x4xi16> -> vector<2x2x2xi16>
  vector.print %words : vector<2x2x2xi16>
  // A shape and strides of its own: every other row, and three columns.
  // BLOCKS: ( 0, 3, 4, 4 )
  // BLOCKS: ( 0, 11, 12, 12 )
  %sparse = xegpu.create_nd_tdesc %m[0, -1], [2, 3], [8, 1] : memref<4x4xi16> -> !xegpu.tensor_desc<2x4xi16>
  %shifted = xegpu.create_nd_tdesc %m[0, 0], [2, 4], [8, 1] : memref<4x4xi16> -> !xegpu.tensor_desc<2x4xi16>
  %rows = xegpu.load_nd %shifted : !xegpu.tensor_desc<2x4xi16> -> vector<2x4xi16>
  %zero = arith.constant dense<0> : vector<2x1xi16>
  %marked = vector.insert_strided_slice %zero, %rows {offsets = [0, 1], strides = [1, 1]} : vector<2x1xi16> into vector<2x4xi16>
  xegpu.store_nd %marked, %sparse : vector<2x4xi16>, !xegpu.tensor_desc<2x4xi16>
  %first = xegpu.create_nd_tdesc %m[0, 0] : memref<4x4xi16> -> !xegpu.tensor_desc<4xi16>
  %third = xegpu.create_nd_tdesc %m[2, 0] : memref<4x4xi16> -> !xegpu.tensor_desc<4xi16>
  %x = xegpu.load_nd %first : !xegpu.tensor_desc<4xi16> -> vector<4xi16>
  %y = region.env_region #region.gpu_env<device = "XeGPU"> -> vector<4xi16> {
    %inner = xegpu.load_nd %third : !xegpu.tensor_desc<4xi16> -> vector<4xi16>
    region.env_region_yield %inner : vector<4xi16>
  }
  vector.print %x : vector<4xi16>
  vector.print %y : vector<4xi16>
  return
}

// PRODUCT-COUNT-2: ( ( 107, 110 ), ( 115, 122 ) )
func.func @product() {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf16>
  %packed = arith.constant dense<[[[1.0, 3.0], [2.0, 4.0]]]> : vector<1x2x2xf16>
  %c = arith.constant dense<100.0> : vector<2x2xf32>
  %x = xegpu.dpas %a, %a, %c : vector<2x2xf16>, vector<2x2xf16>, vector<2x2xf32> -> vector<2x2xf32>
  %y = xegpu.dpas %a, %packed, %c : vector<2x2xf16>, vector<1x2x2xf16>, vector<2x2xf32> -> vector<2x2xf32>
  vector.print %x : vector<2x2xf32>
  vector.print %y : vector<2x2xf32>
  return
}

!chunks = !xegpu.tensor_desc<3x2xi32, #xegpu.scatter_tdesc_attr<chunk_size = 2>>
!singles = !xegpu.tensor_desc<3xi32, #xegpu.scatter_tdesc_attr<>>
func.func @chunks() {
  %m = memref.get_global @line : memref<8xi32>
  %offsets = arith.constant dense<[4, 99, 0]> : vector<3xindex>
  %steps = arith.constant dense<1> : vector<3xindex>
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  // CHUNKS: ( ( 40, 0, 0 ), ( 50, 0, 10 ) )
  %at = xegpu.create_tdesc %m, %offsets : memref<8xi32>, vector<3xindex> -> !chunks
  xegpu.prefetch %at : !chunks
  %x = xegpu.load %at, %mask {transpose} : !chunks, vector<3xi1> -> vector<2x3xi32>
  vector.print %x : vector<2x3xi32>
  %next = xegpu.update_offset %at, %steps : !chunks, vector<3xindex>
  xegpu.store %x, %next, %mask {transpose} : vector<2x3xi32>, !chunks, vector<3xi1>
  xegpu.fence memory_kind = global, fence_scope = workgroup
  // CHUNKS: ( 40, 0, 0 )
  // CHUNKS: ( 3, 0, 10, 30, 41, 40, 50, 70 )
  %each = xegpu.create_tdesc %m, %offsets : memref<8xi32>, vector<3xindex> -> !singles
  %more = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  %old = xegpu.atomic_rmw addi %each, %mask, %more : !singles, vector<3xi1>, vector<3xi32> -> vector<3xi32>
  vector.print %old : vector<3xi32>
  %c0 = arith.constant 0 : index
  %all = vector.load %m[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}

// Each thread is a subgroup. Two pairs swap numbers through memory, each pair at a barrier of its own.
// EXCHANGE: ( 0, 1, 2, 3, 1, 0, 3, 2 )
// RACE: error: race: memref.store writes
// DEADLOCK: error: deadlock: this xegpu.nbarrier_wait
func.func @exchange(%participants: i8, %waits: i1) {
  %m = memref.get_global @line : memref<8xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    xegpu.alloc_nbarrier 2
    %own = gpu.subgroup_id : index
    %pair = arith.shrui %own, %c1 : index
    %id = arith.index_cast %pair : index to i8
    %barrier = xegpu.init_nbarrier %id, %participants : i8, i8 -> !xegpu.nbarrier
    %number = arith.index_cast %own : index to i32
    memref.store %number, %m[%own] : memref<8xi32>
    xegpu.nbarrier_arrive %barrier : !xegpu.nbarrier
    xegpu.compile_hint
    scf.if %waits {
      xegpu.nbarrier_wait %barrier : !xegpu.nbarrier
    }
    %other = arith.xori %own, %c1 : index
    %theirs = memref.load %m[%other] : memref<8xi32>
    %place = arith.addi %own, %c4 : index
    memref.store %theirs, %m[%place] : memref<8xi32>
    gpu.terminator
  }
  %all = vector.load %m[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}

// UNCHECKED: error: out of bounds: xegpu.load_nd accesses index 4 of a size of 4
!promised = !xegpu.tensor_desc<2x2xi16, #xegpu.block_tdesc_attr<boundary_check = false>>
func.func @unchecked() {
  %m = memref.get_global @grid : memref<4x4xi16>
  %at = xegpu.create_nd_tdesc %m[0, 3] : memref<4x4xi16> -> !promised
  %x = xegpu.load_nd %at : !promised -> vector<2x2xi16>
  return
}
