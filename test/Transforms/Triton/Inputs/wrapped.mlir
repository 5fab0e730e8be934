// Each program multiplies by 64 columns that start where a table says, and wrap around at `%n`.

!a = tensor<64x32xf16>
!b = tensor<32x64xf16>
!sums = tensor<64x64xf32>
!line = tensor<64xi32>
!depths = tensor<32xi32>

tt.func public @wrapped(%table: !tt.ptr<i32>, %x: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                        %c: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}, %trips: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c64 = arith.constant 64 : i32
  %middle = arith.constant 1024 : i32
  %each = arith.constant 4096 : i32
  %zeros = arith.constant dense<0.0> : !sums
  %pitch = arith.constant dense<256> : !depths
  %width = arith.constant dense<64> : !line
  %step = arith.constant dense<8192> : tensor<32x64xi32>
  %id = tt.get_program_id x : i32
  %entry = tt.addptr %table, %id : !tt.ptr<i32>, i32
  %listed = tt.load %entry : !tt.ptr<i32>
  %four = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %entries = tt.splat %entry : !tt.ptr<i32> -> tensor<4x!tt.ptr<i32>>
  %next_entries = tt.addptr %entries, %four : tensor<4x!tt.ptr<i32>>, tensor<4xi32>
  %blocks = tt.load %next_entries : tensor<4x!tt.ptr<i32>>
  %greatest = "tt.reduce"(%blocks) <{axis = 0 : i32}> ({
  ^bb0(%left: i32, %right: i32):
    %greater = arith.maxsi %left, %right : i32
    tt.reduce.return %greater : i32
  }) : (tensor<4xi32>) -> i32
  %found = arith.addi %listed, %c0 : i32 // SEARCHED= %found = arith.addi %greatest, %c0 : i32
  %block = arith.addi %found, %c0 : i32 // NUMBERED= %block = arith.addi %id, %c0 : i32
  %start = arith.muli %block, %c64 : i32
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : !line
  %starts = tt.splat %start : i32 -> !line
  %columns = arith.addi %starts, %range : !line
  %ends = tt.splat %n : i32 -> !line
  %wrapped = arith.remsi %columns, %ends : !line
  %k = tt.make_range {start = 0 : i32, end = 32 : i32} : !depths
  %rows = arith.muli %k, %pitch : !depths
  %down = tt.expand_dims %rows {axis = 1 : i32} : !depths -> tensor<32x1xi32>
  %across = tt.expand_dims %wrapped {axis = 0 : i32} : !line -> tensor<1x64xi32>
  %i = tt.broadcast %down : tensor<32x1xi32> -> tensor<32x64xi32>
  %j = tt.broadcast %across : tensor<1x64xi32> -> tensor<32x64xi32>
  %offsets = arith.addi %i, %j : tensor<32x64xi32>
  %base = tt.addptr %x, %middle : !tt.ptr<f16>, i32
  %bases = tt.splat %base : !tt.ptr<f16> -> tensor<32x64x!tt.ptr<f16>>
  %first = tt.addptr %bases, %offsets : tensor<32x64x!tt.ptr<f16>>, tensor<32x64xi32>
  %ones = arith.constant dense<1.0> : !a
  %plane = tt.get_program_id y : i32
  %plane_entry = tt.addptr %table, %plane : !tt.ptr<i32>, i32
  %extra = tt.load %plane_entry : !tt.ptr<i32>
  %some = arith.addi %trips, %c0 : i32 // BY_PLANE= %some = arith.addi %trips, %extra : i32
  %all = arith.addi %some, %c0 : i32 // BY_PROGRAM= %all = arith.minsi %trips, %listed : i32
  %end:2 = scf.for %t = %c0 to %all step %c1 iter_args(%p = %first, %old = %zeros) -> (tensor<32x64x!tt.ptr<f16>>, !sums) : i32 {
    %b = tt.load %p : tensor<32x64x!tt.ptr<f16>>
    %new = tt.dot %ones, %b, %old : !a * !b -> !sums
    %next = tt.addptr %p, %step : tensor<32x64x!tt.ptr<f16>>, tensor<32x64xi32>
    scf.yield %next, %new : tensor<32x64x!tt.ptr<f16>>, !sums
  }
  %fits = arith.cmpi slt, %columns, %ends : !line // USED= %fits = arith.cmpi slt, %range, %ends : !line
  %fit = tt.expand_dims %fits {axis = 0 : i32} : tensor<64xi1> -> tensor<1x64xi1>
  %mask = tt.broadcast %fit : tensor<1x64xi1> -> tensor<64x64xi1>
  %lines = arith.muli %range, %width : !line
  %u = tt.expand_dims %lines {axis = 1 : i32} : !line -> tensor<64x1xi32>
  %v = tt.expand_dims %range {axis = 0 : i32} : !line -> tensor<1x64xi32>
  %us = tt.broadcast %u : tensor<64x1xi32> -> tensor<64x64xi32>
  %vs = tt.broadcast %v : tensor<1x64xi32> -> tensor<64x64xi32>
  %places = arith.addi %us, %vs : tensor<64x64xi32>
  %own = arith.muli %id, %each : i32
  %out = tt.addptr %c, %own : !tt.ptr<f32>, i32
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %to = tt.addptr %outs, %places : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  %kept = arith.select %mask, %end#1, %zeros : tensor<64x64xi1>, !sums
  tt.store %to, %end#1, %mask : tensor<64x64x!tt.ptr<f32>> // SELECTED= tt.store %to, %kept : tensor<64x64x!tt.ptr<f32>>
  tt.return
}
