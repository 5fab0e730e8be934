// A matmul whose B starts where a table says. Comments switch on gathered rows of A, and a matrix that is added.

// DEFINE: %{tokens} = sed -e "s|// GATHER ||; s/expand_dims %%rows {/expand_dims %%tokens {/"
// DEFINE: %{gather} = %{tokens} -e "s/\([<x]\|constant \|end = \)32\([x> ]\)/\164\2/g; s/<4096>/<8192>/"
// DEFINE: %{edit} = cat
// DEFINE: %{case} =
// DEFINE: %{same} = %python %S/Inputs/same_stores.py %t.mlir
// DEFINE: %{try} = %{edit} %s > %t.mlir && tt-opt %t.mlir --target=sm_90a --remarks -o %t.after.mlir 2>&1 \
// DEFINE:   | FileCheck %s --check-prefix=%{case} && sed "/ptx.tma_load/d" %t.after.mlir > %t.bad.mlir && \
// DEFINE:   %{same} %t.after.mlir --grid=7 176
// With a fault in the variant, a launch fails just if it takes that.
// DEFINE: %{taken} = 2>&1 | grep "error: deadlock"

// B's tiles lie side by side in a strip, so trips merge. The last ends with the mask, or without one with the loop.
// REDEFINE: %{case} = MERGED
// RUN: %{try}
// RUN: not %{same} %t.bad.mlir --grid=7 176 %{taken}
// RUN: %{same} %t.after.mlir --grid=2 16
// REDEFINE: %{edit} = sed "s/tt.load %%right, %%within/tt.load %%right/; s/tt.load %%left, %%inside/tt.load %%left/"
// RUN: %{try}
// RUN: %{same} %t.after.mlir --grid=7 144
// So they do if B starts where the program's id says, since the next matrix would follow its end.
// REDEFINE: %{edit} = sed "s/muli %%expert, %%c64/muli %%id, %%c64/"
// RUN: %{try}
// MERGED: does the work of 2 trips at once

// A loaded end of the loop or of the mask, and gaps between the tiles, leave plain windows.
// REDEFINE: %{case} = PLAIN
// REDEFINE: %{edit} = sed "s/to %%depth step/to %%loaded step/"
// RUN: %{try}
// REDEFINE: %{edit} = sed "s/subi %%depth, %%k/subi %%loaded, %%k/"
// RUN: %{try}
// REDEFINE: %{edit} = sed "s/dense<4096>/dense<8192>/"
// RUN: %{try}
// PLAIN-NOT: trips at once
// PLAIN: loaded by TMA

// A stride of i64 may be 1, which both the window and the variant with stronger hints assume.
// REDEFINE: %{edit} = sed "s|// STRIDE ||; s/i32}) {/i32}, %%stride: i64) {/; s/%%b.base, %%b.offsets : .*/%%b.base, %%b.far : !b, !far/"
// RUN: %{edit} %s > %t.mlir && tt-opt %t.mlir --target=sm_90a -o %t.after.mlir
// RUN: sed "/ptx.tma_load/d" %t.after.mlir > %t.bad.mlir
// RUN: %{same} %t.after.mlir --grid=7 176 1
// RUN: not %{same} %t.bad.mlir --grid=7 176 1 %{taken}
// RUN: %{same} %t.bad.mlir --grid=7 176 2
// RUN: tt-opt %t.mlir --target=sm_80 --remarks -o %t.after.mlir 2>&1 | grep "runs when argument 5 is 1"
// RUN: %{same} %t.after.mlir --grid=2 176 1
// RUN: %{same} %t.after.mlir --grid=2 176 3

// The producer gathers A, and leaves B to TMA, but for a brief launch. Its rows must have 128 bytes.
// RUN: %{tokens} %s | tt-opt --target=sm_90a | not grep ptx.tma_load
// REDEFINE: %{edit} = %{gather}
// REDEFINE: %{case} = GATHERED
// RUN: %{try}
// RUN: not %{same} %t.bad.mlir --grid=7 352 %{taken}
// RUN: %{same} %t.bad.mlir --grid=7 256
// GATHERED: gets no producer warps where its loop is short and its grid small
// GATHERED: gathered by producer warps, through 6 stages
// GATHERED: loaded by TMA, through 6 stages

// So it does where each trip multiplies under a condition.
// REDEFINE: %{edit} = %{gather} -e "s|// SOME ||; s/%%next, %%a/%%some, %%a/"
// REDEFINE: %{case} = SOME
// RUN: %{try}
// SOME: gathered by producer warps
// SOME: loaded by TMA

// A vector of scales is spread over the producer's threads, not laid out as the sums are.
// REDEFINE: %{edit} = %{gather} -e "s|// SCALE ||; s/%%next, %%a/%%weighted, %%a/"
// REDEFINE: %{case} = SOME
// RUN: %{try}
// RUN: FileCheck %s --check-prefix=SPREAD < %t.after.mlir
// SPREAD: @product_tma(
// SPREAD: ptx.cp_async {{.*}}bytes = 4 {{.*}} : vector<1x

// Where programs return at unknown places, long ones each get a block, of which the planted assertion wants seven.
// REDEFINE: %{edit} = %{gather} -e "s|// EXIT ||; s/<8192>/<2048>/"
// RUN: %{try}
// RUN: tt-opt %t.mlir --target=sm_90a --stop-after=tritongpu-make-persistent | sed '/@product_tma(/a \
// RUN:   %%n = tt.get_num_programs x : i32 %%seven = arith.constant 7 : i32 %%all = arith.cmpi eq, %%n, %%seven : i32 \
// RUN:   tt.assert %%all, "persistent" : i1' > %t.told.mlir
// RUN: %{same} %t.told.mlir --grid=7 1536
// RUN: not %{same} %t.told.mlir --grid=7 352 2>&1 | grep persistent

// It cannot gather what the kernel writes.
// REDEFINE: %{edit} = %{gather} -e "s|// WRITE ||"
// REDEFINE: %{case} = WRITTEN
// RUN: %{try}
// WRITTEN: gets no producer warps
// WRITTEN-NOT: loaded by TMA

// A large residual passes through the operands' ring in four pieces, also if the result replaces it.
// REDEFINE: %{edit} = sed "s|// ADD ||; s/store %%out, %%total/store %%out, %%added/"
// REDEFINE: %{case} = PIECES
// RUN: %{try}
// RUN: not %{same} %t.bad.mlir --grid=7 176 %{taken}
// RUN: tt-opt %t.mlir --target=sm_90a --stop-after=tritongpu-warp-specialize | tt-opt -o %t.roles.mlir
// RUN: grep ttg.memdesc_reinterpret %t.roles.mlir
// RUN: %{same} %t.roles.mlir --grid=7 176
// PIECES: stored by TMA
// PIECES-COUNT-6: loaded by TMA, through 6 stages

// An element that comes from another one's old value is not kept in order by the data.
// REDEFINE: %{edit} = sed "s|// ADD ||; s|// TURN ||; s/store %%out, %%total/store %%out, %%turned/"
// REDEFINE: %{case} = TURNED
// RUN: %{try}
// TURNED: this load cannot use TMA: it must stay in order with a tt.store
// TURNED: this store cannot use TMA: it must stay in order with a tt.load

!f16 = !tt.ptr<f16>
!a = tensor<128x32x!f16>
!b = tensor<32x128x!f16>
!c = tensor<128x128x!tt.ptr<f32>>
!far = tensor<32x128xi64>
!sums = tensor<128x128xf32>

tt.func public @product(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %b: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                        %table: !tt.ptr<i32>, %c: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                        %depth: i32 {tt.divisibility = 16 : i32}) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %c128 = arith.constant 128 : i32
  %id = tt.get_program_id x : i32
  %entry = tt.addptr %table, %id : !tt.ptr<i32>, i32
  %expert = tt.load %entry : !tt.ptr<i32>
  %first = arith.muli %expert, %c64 : i32
  %loaded = arith.addi %first, %c128 : i32
  %short = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %long = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %top = arith.muli %id, %c128 : i32
  %tops = tt.splat %top : i32 -> tensor<128xi32>
  %rows = arith.addi %tops, %long : tensor<128xi32>
  // GATHER %tables = tt.splat %table : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
  // GATHER %entries = tt.addptr %tables, %rows : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
  // GATHER %shifts = tt.load %entries : tensor<128x!tt.ptr<i32>>
  // GATHER %tokens = arith.addi %rows, %shifts : tensor<128xi32>

  %a.rows = tt.expand_dims %rows {axis = 1 : i32} : tensor<128xi32> -> tensor<128x1xi32>
  %a.stride = arith.constant dense<64> : tensor<128x1xi32>
  %a.starts = arith.muli %a.rows, %a.stride : tensor<128x1xi32>
  %a.down = tt.broadcast %a.starts : tensor<128x1xi32> -> tensor<128x32xi32>
  %a.line = tt.expand_dims %short {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %a.across = tt.broadcast %a.line : tensor<1x32xi32> -> tensor<128x32xi32>
  %a.offsets = arith.addi %a.down, %a.across : tensor<128x32xi32>
  %a.base = tt.splat %a : !f16 -> !a
  %a.first = tt.addptr %a.base, %a.offsets : !a, tensor<128x32xi32>
  %a.step = arith.constant dense<32> : tensor<128x32xi32>

  %b.column = tt.expand_dims %short {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %b.index = tt.broadcast %b.column : tensor<32x1xi32> -> tensor<32x128xi32>
  %b.top = tt.splat %first : i32 -> tensor<32x128xi32>
  %b.rows = arith.addi %b.top, %b.index : tensor<32x128xi32>
  %b.stride = arith.constant dense<128> : tensor<32x128xi32>
  %b.down = arith.muli %b.rows, %b.stride : tensor<32x128xi32>
  %line = tt.expand_dims %long {axis = 0 : i32} : tensor<128xi32> -> tensor<1x128xi32>
  %b.across = tt.broadcast %line : tensor<1x128xi32> -> tensor<32x128xi32>
  %b.offsets = arith.addi %b.down, %b.across : tensor<32x128xi32>
  // STRIDE %b.strides = tt.splat %stride : i64 -> !far
  // STRIDE %b.columns = arith.extsi %b.across : tensor<32x128xi32> to !far
  // STRIDE %b.apart = arith.muli %b.columns, %b.strides : !far
  // STRIDE %b.starts = arith.extsi %b.down : tensor<32x128xi32> to !far
  // STRIDE %b.far = arith.addi %b.starts, %b.apart : !far
  %b.base = tt.splat %b : !f16 -> !b
  %b.first = tt.addptr %b.base, %b.offsets : !b, tensor<32x128xi32>
  %b.step = arith.constant dense<4096> : tensor<32x128xi32>

  // EXIT %parity = arith.andi %top, %c128 : i32
  // EXIT %stays = arith.cmpi sle, %parity, %first : i32
  // EXIT scf.if %stays {
  %zero = arith.constant dense<0.0> : !sums
  %total, %a.last, %b.last = scf.for %k = %c0 to %depth step %c32
      iter_args(%sum = %zero, %left = %a.first, %right = %b.first) -> (!sums, !a, !b) : i32 {
    %rest = arith.subi %depth, %k : i32
    %a.rest = tt.splat %rest : i32 -> tensor<128x32xi32>
    %inside = arith.cmpi slt, %a.across, %a.rest : tensor<128x32xi32>
    %b.rest = tt.splat %rest : i32 -> tensor<32x128xi32>
    %within = arith.cmpi slt, %b.index, %b.rest : tensor<32x128xi32>
    // SOME %is_wanted = arith.cmpi ne, %k, %first : i32
    // SOME %some = scf.if %is_wanted -> !sums {
    %x = tt.load %left, %inside : !a
    %y = tt.load %right, %within : !b
    %next = tt.dot %x, %y, %sum : tensor<128x32xf16> * tensor<32x128xf16> -> !sums
    // SOME scf.yield %next : !sums } else { scf.yield %sum : !sums }
    // SCALE %trips = tt.splat %k : i32 -> tensor<128xi32>
    // SCALE %places = arith.xori %trips, %long : tensor<128xi32>
    // SCALE %scale.base = tt.splat %table : !tt.ptr<i32> -> tensor<128x!tt.ptr<i32>>
    // SCALE %scale.at = tt.addptr %scale.base, %places : tensor<128x!tt.ptr<i32>>, tensor<128xi32>
    // SCALE %scales = tt.load %scale.at : tensor<128x!tt.ptr<i32>>
    // SCALE %scale.line = tt.expand_dims %scales {axis = 0 : i32} : tensor<128xi32> -> tensor<1x128xi32>
    // SCALE %scale.all = tt.broadcast %scale.line : tensor<1x128xi32> -> tensor<128x128xi32>
    // SCALE %factors = arith.sitofp %scale.all : tensor<128x128xi32> to !sums
    // SCALE %weighted = arith.mulf %next, %factors : !sums
    %a.next = tt.addptr %left, %a.step : !a, tensor<128x32xi32>
    %b.next = tt.addptr %right, %b.step : !b, tensor<32x128xi32>
    scf.yield %next, %a.next, %b.next : !sums, !a, !b
  }

  %c.rows = tt.reshape %rows : tensor<128xi32> -> tensor<128x1xi32>
  %c.stride = arith.constant dense<128> : tensor<128x1xi32>
  %c.starts = arith.muli %c.rows, %c.stride : tensor<128x1xi32>
  %c.down = tt.broadcast %c.starts : tensor<128x1xi32> -> tensor<128x128xi32>
  %c.across = tt.broadcast %line : tensor<1x128xi32> -> tensor<128x128xi32>
  %c.offsets = arith.addi %c.down, %c.across : tensor<128x128xi32>
  %c.base = tt.splat %c : !tt.ptr<f32> -> !c
  %out = tt.addptr %c.base, %c.offsets : !c, tensor<128x128xi32>
  // ADD %old = tt.load %out : !c
  // ADD %half = arith.constant dense<0.5> : !sums
  // ADD %scaled = arith.mulf %old, %half : !sums
  // ADD %added = arith.addf %total, %scaled : !sums
  // TURN %turned = tt.trans %added {order = array<i32: 1, 0>} : !sums -> !sums
  tt.store %out, %total : !c
  // WRITE %far = arith.constant 100000 : i32
  // WRITE %unread = tt.addptr %a, %far : !f16, i32
  // WRITE %flag = arith.constant 1.0 : f16
  // WRITE tt.store %unread, %flag : !f16
  // EXIT }
  tt.return
}
