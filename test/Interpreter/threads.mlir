// RUN: tt-run %s --device=interp --entry=lanes | FileCheck %s --check-prefix=LANES

// Each bit of the argument leaves out one step of the kernel.
// RUN: tt-run %s --device=interp --entry=exchange --arg=32 --arg=0 | FileCheck %s --check-prefix=EXCHANGE
// RUN: not tt-run %s --device=interp --entry=exchange --arg=32 --arg=1 2>&1 | FileCheck %s --check-prefix=UNWRITTEN
// RUN: not tt-run %s --device=interp --entry=exchange --arg=1 --arg=1 2>&1 | FileCheck %s --check-prefix=EARLY-READ
// RUN: not tt-run %s --device=interp --entry=exchange --arg=32 --arg=2 2>&1 | FileCheck %s --check-prefix=EARLY-WRITE
// RUN: not tt-run %s --device=interp --entry=exchange --arg=64 --arg=0 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: not tt-run %s --device=interp --entry=diverges 2>&1 | FileCheck %s --check-prefix=DIVERGES
// RUN: not tt-run %s --device=interp --entry=deadlock 2>&1 | FileCheck %s --check-prefix=DEADLOCK

// RUN: %python %S/Inputs/iota.py %t.npy int32 64
// RUN: tt-run %s --device=interp --entry=copy --arg=@%t.npy --arg=0 | FileCheck %s --check-prefix=COPY
// RUN: not tt-run %s --device=interp --entry=copy --arg=@%t.npy --arg=1 2>&1 | FileCheck %s --check-prefix=IN-FLIGHT

gpu.module @kernels attributes {"ttg.num-warps" = 2 : i32, ttg.shared = 256 : i32} {
  // Each thread sums the numbers below its own, and the lanes meet again for the shuffle.
  // LANES:      thread 0: 0 465
  // LANES-NEXT: thread 1: 0 435
  // LANES:      thread 63: 1953 496
  gpu.func @lanes() kernel {
    %id = gpu.thread_id x
    %t = arith.index_cast %id : index to i32
    %c0 = arith.constant 0 : i32
    %c1 = arith.constant 1 : i32
    %c31 = arith.constant 31 : i32
    %sum = scf.for %i = %c0 to %t step %c1 iter_args(%s = %c0) -> i32 : i32 {
      %next = arith.addi %s, %i : i32
      scf.yield %next : i32
    }
    %mirror = simt.shuffle xor %sum, %c31 : i32
    simt.printf "thread %u: %d %d\0A", %t, %sum, %mirror : i32, i32, i32
    gpu.return
  }

  // EXCHANGE: 0 got 32
  // EXCHANGE: 63 got 31
  gpu.func @exchange(%flip: i32, %omit: i32) kernel {
    %id = gpu.thread_id x
    %t = arith.index_cast %id : index to i32
    %c1 = arith.constant 1 : i32
    %c2 = arith.constant 2 : i32
    %shared = simt.shared_memory
    %partner = arith.xori %t, %flip : i32
    %mine = simt.ptradd %shared, %t * 4 : !llvm.ptr<3>, i32
    %theirs = simt.ptradd %shared, %partner * 4 : !llvm.ptr<3>, i32
    simt.store %mine, %t : !llvm.ptr<3>, i32
    %first = arith.cmpi ne, %omit, %c1 : i32
    scf.if %first {
      gpu.barrier
    }
    // UNWRITTEN: :[[@LINE+3]]:{{.*}} error: uninitialised: simt.load reads offset 128 {{.*}} thread 0
    // EARLY-READ: :[[@LINE+2]]:{{.*}} error: race: simt.load reads offset 4 {{.*}} simt.store at line {{.*}} in thread 1 writes, with no barrier
    // BOUNDS: :[[@LINE+1]]:{{.*}} error: out of bounds: simt.load accesses 4 bytes at offset 384 of shared memory
    %got = simt.load %theirs : !llvm.ptr<3> -> i32
    %second = arith.cmpi ne, %omit, %c2 : i32
    scf.if %second {
      gpu.barrier
    }
    // EARLY-WRITE: error: race: {{.*}} with no barrier between them
    simt.store %mine, %got : !llvm.ptr<3>, i32
    simt.printf "%d got %d\0A", %t, %got : i32, i32
    gpu.return
  }

  gpu.func @diverges() kernel {
    %id = gpu.thread_id x
    %c8 = arith.constant 8 : index
    %some = arith.cmpi ult, %id, %c8 : index
    scf.if %some {
      // DIVERGES: :[[@LINE+1]]:{{.*}} error: only lanes 0x000000ff of the warp reach this gpu.barrier
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @deadlock() kernel {
    %c1 = arith.constant 1 : i32
    // DEADLOCK: :[[@LINE+1]]:{{.*}} error: deadlock: this simt.named_barrier waits
    simt.named_barrier %c1 {threads = 96 : i32}
    gpu.return
  }

  // COPY: 39 copied 39
  // COPY: 40 copied 0
  gpu.func @copy(%p: !llvm.ptr<1>, %early: i1) kernel {
    %id = gpu.thread_id x
    %t = arith.index_cast %id : index to i32
    %c40 = arith.constant 40 : i32
    %mask = arith.cmpi ult, %t, %c40 : i32
    %shared = simt.shared_memory
    %to = simt.ptradd %shared, %t * 4 : !llvm.ptr<3>, i32
    %from = simt.ptradd %p, %t * 4 : !llvm.ptr<1>, i32
    ptx.cp_async %to, %from, %mask {bytes = 4 : i32} : !llvm.ptr<3>, !llvm.ptr<1>
    ptx.cp_async_commit
    scf.if %early {
      ptx.cp_async_wait {pendings = 1 : i32}
    } else {
      ptx.cp_async_wait {pendings = 0 : i32}
    }
    // IN-FLIGHT: :[[@LINE+1]]:{{.*}} error: race: simt.load {{.*}} ptx.cp_async {{.*}} with no wait for that copy
    %x = simt.load %to : !llvm.ptr<3> -> i32
    simt.printf "%d copied %d\0A", %t, %x : i32, i32
    gpu.return
  }
}
