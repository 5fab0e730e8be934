// RUN: %python %S/Inputs/iota.py %t.npy int32 12
// RUN: tt-run %s --device=interp --entry=masked --arg=@%t.npy --arg=12 | FileCheck %s --check-prefix=MASKED
// RUN: not tt-run %s --device=interp --entry=masked --arg=@%t.npy --arg=13 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: tt-run %s --device=interp --entry=block_pointer --arg=@%t.npy | FileCheck %s --check-prefix=BLOCK
// RUN: tt-run %s --device=interp --entry=descriptor --arg=@%t.npy --save=0=%t.out.npy | FileCheck %s --check-prefix=ROWS
// RUN: %python %S/Inputs/show.py %t.out.npy | FileCheck %s --check-prefix=REDUCED
// RUN: tt-run %s --device=interp --entry=grid_barrier --grid=5 --arg=@%t.npy --arg=5 | FileCheck %s --check-prefix=MEET
// RUN: not tt-run %s --device=interp --entry=grid_barrier --grid=2 --arg=@%t.npy --arg=3 2>&1 | FileCheck %s --check-prefix=STUCK

// MASKED: dense<[10, 11, 0, 0]>
tt.func @masked(%p: !tt.ptr<i32>, %n: i32) -> tensor<4xi32> {
  %offsets = tt.make_range {start = 10 : i32, end = 14 : i32} : tensor<4xi32>
  %limit = tt.splat %n : i32 -> tensor<4xi32>
  %mask = arith.cmpi slt, %offsets, %limit : tensor<4xi32>
  %base = tt.splat %p : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>>
  %pointers = tt.addptr %base, %offsets : tensor<4x!tt.ptr<i32>>, tensor<4xi32>
  // BOUNDS: :[[@LINE+1]]:{{.*}} error: out of bounds: tt.load accesses 4 bytes at offset 48 of {{.*}}, which has 48 bytes
  %x = tt.load %pointers, %mask : tensor<4x!tt.ptr<i32>>
  tt.return %x : tensor<4xi32>
}

// BLOCK: dense<{{.}}[0, 8], [0, 0]]>
tt.func @block_pointer(%p: !tt.ptr<i32>) -> tensor<2x2xi32> {
  %one = arith.constant 1 : i64
  %rows = arith.constant 3 : i64
  %columns = arith.constant 4 : i64
  %c1 = arith.constant 1 : i32
  %back = arith.constant -2 : i32
  %tile = tt.make_tensor_ptr %p, [%rows, %columns], [%columns, %one], [%c1, %c1] {order = array<i32: 1, 0>} : <tensor<2x2xi32>>
  %moved = tt.advance %tile, [%c1, %back] : <tensor<2x2xi32>>
  %x = tt.load %moved {boundaryCheck = array<i32: 0, 1>} : !tt.ptr<tensor<2x2xi32>>
  tt.return %x : tensor<2x2xi32>
}

// ROWS: dense<{{.}}[9, 10, 11, 0], [0, 0, 0, 0]]>
// REDUCED: 0 1 2 3 4 9 11 13 8 9 10 11
tt.func @descriptor(%p: !tt.ptr<i32>) -> tensor<2x4xi32> {
  %one = arith.constant 1 : i64
  %stride = arith.constant 4 : i64
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %d = tt.make_tensor_descriptor %p, [%c3, %c4], [%stride, %one] : <i32>, <tensor<1x4xsi32>>
  %row = tt.descriptor_load %d[%c1, %c0] : !tt.tensordesc<tensor<1x4xsi32>> -> tensor<1x4xi32>
  tt.descriptor_reduce add, %d[%c1, %c1], %row : !tt.tensordesc<tensor<1x4xsi32>>, tensor<1x4xi32>
  %rows = arith.constant dense<[2, 3]> : tensor<2xi32>
  %x = tt.descriptor_gather %d[%rows, %c1] : (!tt.tensordesc<tensor<1x4xsi32>>, tensor<2xi32>, i32) -> tensor<2x4xi32>
  tt.return %x : tensor<2x4xi32>
}

// Every program waits until `n` have arrived.
// MEET: 5 : i32
tt.func @grid_barrier(%counter: !tt.ptr<i32>, %n: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %ticket = tt.atomic_rmw add, acq_rel, gpu, %counter, %c1 : (!tt.ptr<i32>, i32) -> i32
  %count = scf.while : () -> i32 {
    // STUCK: :[[@LINE+1]]:{{.*}} error: deadlock: this tt.load polls memory that no program changes
    %seen = tt.load %counter {isVolatile = true} : !tt.ptr<i32>
    %early = arith.cmpi slt, %seen, %n : i32
    scf.condition(%early) %seen : i32
  } do {
  ^bb0(%seen: i32):
    scf.yield
  }
  tt.return %count : i32
}
