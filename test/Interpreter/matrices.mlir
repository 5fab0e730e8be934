// The input is a 64x16 matrix X with X[i][k] = (16 * i + k) % 7. Both kernels compute part of X times its transpose.
// RUN: %python %S/Inputs/iota.py %t.npy float16 1024 7
// RUN: tt-run %s --device=interp --entry=mma --arg=@%t.npy | FileCheck %s
// RUN: tt-run %s --device=interp --entry=wgmma --arg=@%t.npy --arg=0 | FileCheck %s --check-prefixes=CHECK,WGMMA
// RUN: not tt-run %s --device=interp --entry=wgmma --arg=@%t.npy --arg=1 2>&1 | FileCheck %s --check-prefix=NO-WAIT
// RUN: not tt-run %s --device=interp --entry=wgmma --arg=@%t.npy --arg=2 2>&1 | FileCheck %s --check-prefix=UNFINISHED
// RUN: not tt-run %s --device=interp --entry=wgmma --arg=@%t.npy --arg=3 2>&1 | FileCheck %s --check-prefix=NO-FENCE
// RUN: sed "s/pendings = 0/pendings = 1/" %s | not tt-run --device=interp --entry=wgmma --arg=@%t.npy --arg=0 2>&1 | FileCheck %s --check-prefix=IN-FLIGHT

// Thread t holds columns 2 * (t % 4) and the next, of row t / 4 and of the row 8 below.
// CHECK-DAG: thread 0: 183 195
// CHECK-DAG: thread 6: 148 172
// WGMMA-DAG: thread 127: 243 183

tt.func private @plan(%p: !tt.ptr<f16>, %mistake: i32) -> (i1, i32, i32, i32, !ttng.tensor_map) attributes {ttg.launch_function} {
  %true = arith.constant true
  %c1 = arith.constant 1 : i32
  %rows = arith.constant 64 : i32
  %columns = arith.constant 16 : i32
  %stride = arith.constant 16 : i64
  %one = arith.constant 1 : i64
  %map = ttng.make_tensor_map %p, [%rows, %columns], [%stride, %one] {box = array<i32: 64, 16>, swizzle = 32 : i32} : !tt.ptr<f16>
  tt.return %true, %c1, %c1, %c1, %map : i1, i32, i32, i32, !ttng.tensor_map
}

gpu.module @kernels attributes {ttg.shared = 2056 : i32} {
  gpu.func @mma(%p: !llvm.ptr<1>) kernel attributes {"ttg.num-warps" = 1 : i32} {
    %id = gpu.thread_id x
    %t = arith.index_cast %id : index to i32
    %c16 = arith.constant 16 : i32
    %shared = simt.shared_memory
    %from = simt.ptradd %p, %t * 16 : !llvm.ptr<1>, i32
    %to = simt.ptradd %shared, %t * 16 : !llvm.ptr<3>, i32
    %piece = simt.load %from : !llvm.ptr<1> -> vector<8xf16>
    simt.store %to, %piece : !llvm.ptr<3>, vector<8xf16>
    simt.warp_barrier
    %row = arith.remui %t, %c16 : i32
    %half = arith.divui %t, %c16 : i32
    %start = simt.ptradd %shared, %row * 32 : !llvm.ptr<3>, i32
    %address = simt.ptradd %start, %half * 16 : !llvm.ptr<3>, i32
    %a = ptx.ldmatrix %address {trans = false} : vector<8xf16>
    %b = vector.shuffle %a, %a [0, 1, 4, 5] : vector<8xf16>, vector<8xf16>
    %zero = arith.constant dense<0.0> : vector<4xf32>
    %d = ptx.mma %a, %b, %zero : vector<8xf16> * vector<4xf16> -> vector<4xf32>
    %n = arith.fptosi %d : vector<4xf32> to vector<4xi32>
    %d0 = vector.extract %n[0] : i32 from vector<4xi32>
    %d3 = vector.extract %n[3] : i32 from vector<4xi32>
    simt.printf "thread %d: %d %d\0A", %t, %d0, %d3 : i32, i32, i32
    gpu.return
  }

  gpu.func @wgmma(%p: !llvm.ptr<1>, %mistake: i32, %map: !ttng.tensor_map) kernel
      attributes {"ttg.num-warps" = 4 : i32, ttg.launch = @plan, tt.signature = (!tt.ptr<f16>, i32) -> ()} {
    %id = gpu.thread_id x
    %t = arith.index_cast %id : index to i32
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %c3 = arith.constant 3 : i32
    %false = arith.constant false
    %leader = arith.cmpi eq, %t, %c0 : i32
    %tile = simt.shared_memory
    %full = simt.ptradd %tile, %c1 * 2048 : !llvm.ptr<3>, i32
    ptx.mbarrier_init %full, %leader {count = 1 : i32}
    gpu.barrier
    ptx.mbarrier_arrive %full, %leader {bytes = 2048 : i32}
    ptx.tma_load %map[%c0, %c0] %tile, %full, %leader
    gpu.barrier
    %waits = arith.cmpi ne, %mistake, %c1 : i32
    scf.if %waits {
      ptx.mbarrier_wait %full, %c0
    }
    %unfenced = arith.cmpi eq, %mistake, %c3 : i32
    scf.if %unfenced {
      simt.store %tile, %t, %leader : !llvm.ptr<3>, i32
      gpu.barrier
    }
    // The 32-byte swizzle, with 256 bytes from one group of 8 rows to the next.
    %fields = arith.constant 0xC000001000010000 : i64
    %address = simt.ptr_to_int %tile : !llvm.ptr<3> -> i64
    %c4 = arith.constant 4 : i64
    %start = arith.shrui %address, %c4 : i64
    %descriptor = arith.ori %fields, %start : i64
    %c = arith.constant dense<7.0> : vector<4xf32>
    // NO-WAIT: :[[@LINE+3]]:{{.*}} error: race: ptx.wgmma reads {{.*}} with no wait on that copy's mbarrier
    // UNFINISHED: :[[@LINE+2]]:{{.*}} error: race: ptx.wgmma may still be reading {{.*}} simt.store
    // NO-FENCE: :[[@LINE+1]]:{{.*}} error: race: ptx.wgmma reads {{.*}} with no proxy fence
    %flying = ptx.wgmma %descriptor, %descriptor, %c, %false {a_type = f16, b_type = f16, trans_a = false, trans_b = false}
        : i64 -> vector<4xf32>
    ptx.wgmma_commit
    %overwrites = arith.cmpi eq, %mistake, %c2 : i32
    scf.if %overwrites {
      gpu.barrier
      simt.store %tile, %t, %leader : !llvm.ptr<3>, i32
      gpu.barrier
    }
    %d = "ptx.wgmma_wait"(%flying) <{pendings = 0 : i32}> : (vector<4xf32>) -> vector<4xf32>
    // IN-FLIGHT: :[[@LINE+1]]:{{.*}} error: in flight: arith.fptosi reads an accumulator
    %n = arith.fptosi %d : vector<4xf32> to vector<4xi32>
    %d0 = vector.extract %n[0] : i32 from vector<4xi32>
    %d3 = vector.extract %n[3] : i32 from vector<4xi32>
    simt.printf "thread %d: %d %d\0A", %t, %d0, %d3 : i32, i32, i32
    gpu.return
  }
}
