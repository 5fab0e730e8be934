// A cluster of two blocks sums four rows. In each block one role loads a row at a time, for both blocks, into a single
// buffer, and the other adds it up.
// RUN: %python %S/Inputs/iota.py %t.npy int32 32
// RUN: tt-run %s --device=interp --entry=sum --arg=@%t.npy --arg=4 | FileCheck %s
// RUN: tt-run %s --device=interp --entry=sum --arg=@%t.npy --arg=0 | FileCheck %s --check-prefix=GENERAL
// RUN: sed "/wait_barrier.%%full/d" %s | not tt-run --device=interp --entry=sum --arg=@%t.npy --arg=4 2>&1 | FileCheck %s --check-prefix=EARLY
// RUN: sed "/wait_barrier.%%empty/d" %s | not tt-run --device=interp --entry=sum --arg=@%t.npy --arg=4 2>&1 | FileCheck %s --check-prefix=HASTY
// RUN: sed "s/full,.32/full,48/" %s | not tt-run --device=interp --entry=sum --arg=@%t.npy --arg=4 2>&1 | FileCheck %s --check-prefix=STUCK
// RUN: sed "s/constant.8.:.i64/constant 9:i64/" %s | not tt-run --device=interp --entry=sum --arg=@%t.npy --arg=4 2>&1 | FileCheck %s --check-prefix=MAP

// CHECK-DAG: pid (0, 0, 0) idx (0, 0) sum: 48
// CHECK-DAG: pid (1, 0, 0) idx (0, 7) sum: 76
// GENERAL: pid (0, 0, 0) general
// EARLY: error: {{race|uninitialised}}: ttg.local_load reads {{.*}} role 1
// HASTY: error: {{.*}} role 0
// STUCK: error: deadlock: this ttng.wait_barrier waits {{.*}} role 0
// STUCK: error: deadlock: this ttng.wait_barrier waits {{.*}} role 1
// MAP: error: the driver would refuse this tensor map

#row = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#word = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
#blocked = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
!buffer = !ttg.memdesc<1x8xi32, #row, #ttg.shared_memory, mutable>
!barrier = !ttg.memdesc<1xi64, #word, #ttg.shared_memory, mutable>
!tile = tensor<1x8xi32, #blocked>

tt.func public @sum(%p: !tt.ptr<i32>, %rows: i32) {
  tt.print " general" {hex = false, isSigned = array<i32>}
  tt.return
}

tt.func private @plan(%p: !tt.ptr<i32>, %rows: i32) -> (i1, i32, i32, i32, !ttng.tensor_map) attributes {ttg.launch_function} {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c8 = arith.constant 8 : i32
  %stride = arith.constant 8 : i64
  %one = arith.constant 1 : i64
  %applies = arith.cmpi sge, %rows, %c1 : i32
  %map = ttng.make_tensor_map %p, [%rows, %c8], [%stride, %one] {box = array<i32: 1, 4>, swizzle = 0 : i32} : !tt.ptr<i32>
  tt.return %applies, %c2, %c1, %c1, %map : i1, i32, i32, i32, !ttng.tensor_map
}

tt.func private @in_roles(%p: !tt.ptr<i32>, %rows: i32, %map: !ttng.tensor_map)
    attributes {ttg.variant_of = @sum, ttg.launch = @plan, ttg.cluster = 2 : i32, "ttg.num-warps" = 8 : i32} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %buffer = ttg.local_alloc : () -> !buffer
  %full = ttg.local_alloc : () -> !barrier
  %empty = ttg.local_alloc : () -> !barrier
  ttng.init_barrier %full, 1 : !barrier
  ttng.init_barrier %empty, 8 : !barrier
  "ttg.warp_roles"() <{warps = array<i32: 4, 4>}> ({
    scf.for %i = %c0 to %rows step %c1 : i32 {
      %phase = arith.andi %i, %c1 : i32
      %before = arith.xori %phase, %c1 : i32
      ttng.wait_barrier %empty, %before : !barrier
      ttng.barrier_expect %full, 32 : !barrier
      ttng.async_tma_copy_global_to_local %map[%i, %c0] %buffer, %full {box = array<i32: 1, 4>, multicast} : !barrier -> !buffer
    }
    ttg.warp_return
  }, {
    %zero = arith.constant dense<0> : !tile
    %sum = scf.for %i = %c0 to %rows step %c1 iter_args(%partial = %zero) -> !tile : i32 {
      %phase = arith.andi %i, %c1 : i32
      ttng.wait_barrier %full, %phase : !barrier
      %row = ttg.local_load %buffer : !buffer -> !tile
      ttng.arrive_barrier %empty {cluster} : !barrier
      %next = arith.addi %partial, %row : !tile
      scf.yield %next : !tile
    }
    tt.print " sum: " {hex = false, isSigned = array<i32: 1>} : %sum : !tile
    ttg.warp_return
  }) : () -> ()
  tt.return
}
