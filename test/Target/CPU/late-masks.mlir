// The rows that the load wraps are masked off by the store, whose mask also rests on a value from after the loop. That
// one cannot be checked before the loop.
// RUN: tt-opt %s --target=cpu --verify-each -o /dev/null
// RUN: tt-run %s --device=cpu --compare --arg=random:4096:-2:2 --arg=random:256 --arg=11 --arg=3

!index = tensor<16x16xi32>
!at = tensor<16x16x!tt.ptr<f32>>
!tile = tensor<16x16xf32>

tt.func public @product(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %m: i32, %trips: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c16 = arith.constant 16 : i32
  %zeros = arith.constant dense<0.0> : !tile
  %width = arith.constant dense<16> : !index
  %stride = arith.constant dense<64> : !index
  %range = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %column = tt.expand_dims %range {axis = 1 : i32} : tensor<16xi32> -> tensor<16x1xi32>
  %row = tt.expand_dims %range {axis = 0 : i32} : tensor<16xi32> -> tensor<1x16xi32>
  %i = tt.broadcast %column : tensor<16x1xi32> -> !index
  %j = tt.broadcast %row : tensor<1x16xi32> -> !index
  %ms = tt.splat %m : i32 -> !index
  %wrapped = arith.remsi %i, %ms : !index
  %a_rows = arith.muli %wrapped, %stride : !index
  %base = tt.splat %in : !tt.ptr<f32> -> !at
  %sums = scf.for %trip = %c0 to %trips step %c1 iter_args(%sum = %zeros) -> !tile : i32 {
    %k = arith.muli %trip, %c16 : i32
    %ks = tt.splat %k : i32 -> !index
    %a_columns = arith.addi %ks, %j : !index
    %a_offsets = arith.addi %a_rows, %a_columns : !index
    %b_indices = arith.addi %ks, %i : !index
    %b_rows = arith.muli %b_indices, %stride : !index
    %b_offsets = arith.addi %b_rows, %j : !index
    %a_at = tt.addptr %base, %a_offsets : !at, !index
    %b_at = tt.addptr %base, %b_offsets : !at, !index
    %a = tt.load %a_at : !at
    %b = tt.load %b_at : !at
    %more = tt.dot %a, %b, %sum : !tile * !tile -> !tile
    scf.yield %more : !tile
  }
  %late = arith.remsi %m, %trips : i32
  %lates = tt.splat %late : i32 -> !index
  %shifted = arith.addi %lates, %i : !index
  %in_rows = arith.cmpi slt, %i, %ms : !index
  %in_shift = arith.cmpi slt, %shifted, %width : !index
  %mask = arith.andi %in_rows, %in_shift : tensor<16x16xi1>
  %c_rows = arith.muli %i, %width : !index
  %c_offsets = arith.addi %c_rows, %j : !index
  %c_base = tt.splat %out : !tt.ptr<f32> -> !at
  %c_at = tt.addptr %c_base, %c_offsets : !at, !index
  tt.store %c_at, %sums, %mask : !at
  tt.return
}
