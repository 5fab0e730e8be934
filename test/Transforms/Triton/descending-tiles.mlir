// Triton's `range(first, -1, -64)`, from a start that depends on the program. Its tiles are aligned and not negative.
// REQUIRES: mock-cuda
// DEFINE: %{arguments} = --grid=5 --arg=random:20480:-2:2 --arg=empty:20480 --arg=320
// RUN: tt-opt %s --target=sm_90a --verify-by-execution %{arguments} -o %t.mlir
// RUN: env %mock_cuda tt-run %t.mlir --device=cuda %{arguments} | FileCheck %s
// CHECK: launch backward_tma

// One step further, a tile would start below 0.
// RUN: sed 's/%%end = arith.constant -1/%%end = arith.constant -65/' %s | tt-opt --target=sm_90a \
// RUN:   | env %mock_cuda tt-run --device=cuda %{arguments} | FileCheck %s --check-prefix=BELOW
// BELOW: launch backward
// BELOW-NOT: _tma

// The place within a page is meant to wrap.
// RUN: sed 's|%%steps = .*// PAGED+|%%steps =|' %s | tt-opt --target=sm_90a --remarks 2>&1 | FileCheck %s --check-prefix=PAGED
// PAGED: remark: this load cannot use TMA: an index wraps around as its loop goes on

!line = tensor<64xi32>
!offsets = tensor<64x64xi32>
!pointers = tensor<64x64x!tt.ptr<f16>>
!tile = tensor<64x64xf16>
!sums = tensor<64x64xf32>

tt.func public @backward(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %c: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                         %n: i32 {tt.divisibility = 16 : i32}) {
  %end = arith.constant -1 : i32
  %c64 = arith.constant 64 : i32
  %page = arith.constant dense<128> : !line
  %zeros = arith.constant dense<0.0> : !sums
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : !line
  %column = tt.expand_dims %range {axis = 1 : i32} : !line -> tensor<64x1xi32>
  %rows = tt.broadcast %column : tensor<64x1xi32> -> !offsets
  %pitch = tt.splat %n : i32 -> !offsets
  %starts = arith.muli %rows, %pitch : !offsets
  %as = tt.splat %a : !tt.ptr<f16> -> !pointers
  %program = tt.get_program_id x : i32
  %first = arith.muli %program, %c64 : i32
  %total = scf.for %i = %end to %first step %c64 iter_args(%sums = %zeros) -> (!sums) : i32 {
    %left = arith.subi %first, %i : i32
    %k = arith.addi %left, %end : i32
    %ks = tt.splat %k : i32 -> !line
    %places = arith.addi %ks, %range : !line
    %steps = arith.maxsi %places, %places : !line // PAGED+ arith.remsi %places, %page : !line
    %row = tt.expand_dims %steps {axis = 0 : i32} : !line -> tensor<1x64xi32>
    %columns = tt.broadcast %row : tensor<1x64xi32> -> !offsets
    %offsets = arith.addi %starts, %columns : !offsets
    %at = tt.addptr %as, %offsets : !pointers, !offsets
    %x = tt.load %at : !pointers
    %more = tt.dot %x, %x, %sums : !tile * !tile -> !sums
    scf.yield %more : !sums
  }
  %firsts = tt.splat %first : i32 -> !line
  %own = arith.addi %firsts, %range : !line
  %own_row = tt.expand_dims %own {axis = 0 : i32} : !line -> tensor<1x64xi32>
  %own_columns = tt.broadcast %own_row : tensor<1x64xi32> -> !offsets
  %own_offsets = arith.addi %starts, %own_columns : !offsets
  %cs = tt.splat %c : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %to = tt.addptr %cs, %own_offsets : tensor<64x64x!tt.ptr<f32>>, !offsets
  tt.store %to, %total : tensor<64x64x!tt.ptr<f32>>
  tt.return
}
