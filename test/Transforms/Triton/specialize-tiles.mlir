// DEFINE: %{opt} = tt-opt --triton-rewrite-tensor-pointer --canonicalize --loop-invariant-code-motion --cse \
// DEFINE:   --triton-specialize-tiles
// RUN: %{opt} %s | FileCheck %s

// The same results from the variant, and from the kernel where the rows of 15 floats are not aligned.
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.in.npy float32 1024 7
// DEFINE: %{n} = 20
// DEFINE: %{run} = tt-run --device=interp --grid=2 --arg=@%t.in.npy --arg=@%t.in.npy --arg=@%t.in.npy --arg=%{n}
// DEFINE: %{compare} = %{run} %s --save=2=%t.before.npy && %{opt} %s | %{run} --save=2=%t.after.npy && \
// DEFINE:   cmp %t.before.npy %t.after.npy
// RUN: %{compare}
// REDEFINE: %{n} = 15
// RUN: %{compare}
// REDEFINE: %{n} = 20

// Each case below switches on the lines of the kernel that are marked with its name.
// DEFINE: %{case} = NONE
// DEFINE: %{try} = sed 's|// %{case}+||' %s | %{opt} --remarks 2>&1 | FileCheck %s --check-prefix=%{case}
// REDEFINE: %{case} = BARRIER
// RUN: %{try}
// BARRIER: remark: this load cannot use TMA: it must stay in order with a gpu.barrier
// BARRIER-NOT: ttg.variant_of
// REDEFINE: %{case} = VOLATILE
// RUN: %{try}
// VOLATILE: remark: this load cannot use TMA: it must stay in order with a tt.load
// VOLATILE-NOT: ttg.variant_of
// REDEFINE: %{case} = ASSEMBLY
// RUN: %{try}
// ASSEMBLY: remark: this load cannot use TMA: it must stay in order with a tt.elementwise_inline_asm
// ASSEMBLY-NOT: ttg.variant_of
// REDEFINE: %{case} = WRITTEN
// RUN: %{try}
// WRITTEN: remark: this load cannot use TMA: it must stay in order with a tt.store
// WRITTEN-NOT: ttg.variant_of
// REDEFINE: %{case} = LOCK
// RUN: %{try}
// LOCK: remark: this load cannot use TMA: it must stay in order with a tt.atomic_rmw
// LOCK-NOT: ttg.variant_of
// REDEFINE: %{case} = COUNTED
// RUN: %{try}
// COUNTED: tt.descriptor_load
// COUNTED: tt.descriptor_store
// REDEFINE: %{case} = ADDED
// RUN: %{try}
// ADDED: remark: this load cannot use TMA: it must stay in order with a tt.atomic_rmw
// ADDED-NOT: ttg.variant_of
// REDEFINE: %{case} = SIGNAL
// RUN: %{try}
// SIGNAL: remark: this store cannot use TMA: it must stay in order with a tt.atomic_rmw
// SIGNAL: tt.descriptor_load
// SIGNAL-NOT: tt.descriptor_store
// REDEFINE: %{case} = LAST
// RUN: %{try}
// LAST: remark: this store cannot use TMA: it must stay in order with a gpu.barrier
// LAST-COUNT-2: tt.descriptor_load
// REDEFINE: %{case} = EACH
// RUN: %{try}
// EACH: remark: this load cannot use TMA: it must stay in order with a gpu.barrier
// EACH-NOT: ttg.variant_of
// REDEFINE: %{case} = SPINS
// RUN: %{try}
// SPINS: remark: this load cannot use TMA: it must stay in order with a tt.load
// SPINS-NOT: ttg.variant_of
// REDEFINE: %{case} = MEETS
// RUN: %{try}
// MEETS: remark: this load cannot use TMA: it must stay in order with a tt.elementwise_inline_asm
// MEETS-NOT: ttg.variant_of
// REDEFINE: %{case} = BESIDE
// RUN: %{try}
// BESIDE-COUNT-2: tt.descriptor_store {{.*}} {ttg.beside}
// REDEFINE: %{case} = ACROSS
// RUN: %{try}
// ACROSS: remark: this store cannot use TMA: it must stay in order with a tt.store
// ACROSS-NOT: tt.descriptor_store
// RUN: sed 's|// FLOORED+||; /tt.store %%out/d' %s | %{opt} --remarks 2>&1 | FileCheck %s --check-prefix=FLOORED
// FLOORED: remark: this store cannot use TMA: it must stay in order with a tt.store
// FLOORED-NOT: tt.descriptor_store
// REDEFINE: %{case} = REREAD
// RUN: %{try}
// REREAD: remark: this store cannot use TMA: it must stay in order with a tt.load
// REREAD: tt.descriptor_load
// REREAD-NOT: tt.descriptor_store

// Without hints, a start that is loaded from memory needs bounds.
// RUN: sed 's|%%row = .*// LOADED+|%%row = |' %s | %{opt} --remarks 2>&1 | FileCheck %s --check-prefix=LOADED
// LOADED: remark: this load cannot use TMA: its tile may start at a negative index
// LOADED-NOT: ttg.variant_of
// RUN: sed 's|%%row = .*// LOADED+|%%row = |; s|// ASSUMED+||' %s | %{opt} | FileCheck %s --check-prefix=ASSUMED
// ASSUMED: tt.descriptor_load
// RUN: sed 's|%%row = .*// LOADED+|%%row = |; s|array<i32: 1>|array<i32: 0, 1>|' %s | %{opt} | FileCheck %s --check-prefix=ASSUMED

// Hints that promise nothing of the result's rows give a second variant, which only loads through descriptors.
// RUN: sed 's|!tt.ptr<f32>, %%size: i32|!tt.ptr<f32> {tt.divisibility = 16 : i32}, %%size: i32, %%pitch: i64|' %s \
// RUN:   | sed '/%%out = /s|\[%%n, %%c1\]|[%%pitch, %%c1]|' > %t.ragged.mlir
// RUN: %{opt} %t.ragged.mlir -o %t.two.mlir && FileCheck %s --check-prefix=RAGGED < %t.two.mlir
// RUN: %{run} --arg=21 %t.ragged.mlir --save=2=%t.before.npy
// RUN: %{run} --arg=21 %t.two.mlir --save=2=%t.after.npy && cmp %t.before.npy %t.after.npy
// RAGGED: ttg.variant_of
// RAGGED: tt.descriptor_store
// RAGGED: ttg.variant_of
// RAGGED-COUNT-2: tt.descriptor_load
// RAGGED: tt.store

// A loop over whole tiles, and a tail that may be empty. The arrays end with the matrices.
// RUN: sed 's|%%end:3|%%rest = arith.remsi %%size, %%c16 : i32  %%whole = arith.subi %%size, %%rest : i32 &|' %s \
// RUN:   | sed 's|to %%size step|to %%whole step|; s|// TAIL+||; s|%%out, %%end#2|%%out, %%total|' > %t.tail.mlir
// RUN: %{opt} %t.tail.mlir -o %t.tails.mlir && FileCheck %s --check-prefix=TAIL < %t.tails.mlir
// REDEFINE: %{n} = 32
// RUN: %{run} %t.tail.mlir --save=2=%t.before.npy
// RUN: %{run} %t.tails.mlir --save=2=%t.after.npy && cmp %t.before.npy %t.after.npy
// REDEFINE: %{n} = 20
// RUN: %{run} %t.tail.mlir --save=2=%t.before.npy
// RUN: %{run} %t.tails.mlir --save=2=%t.after.npy && cmp %t.before.npy %t.after.npy
// TAIL: ttg.variant_of
// TAIL: scf.yield
// TAIL: %[[START:[0-9]+]] = arith.select
// TAIL: tt.descriptor_load %{{.*}}, %[[START]]]

// A loop of two trips is not worth a producer. The kernel then gets the variant with stronger hints.
// RUN: sed 's|%%end:3|%%c32 = arith.constant 32 : i32 &|; s|to %%size step|to %%c32 step|' %s \
// RUN:   | tt-opt --target=sm_90a --stop-after=tritongpu-plan-roles | FileCheck %s --check-prefix=BRIEF
// BRIEF-NOT: @matmul_tma
// BRIEF: @matmul_aligned(

// RUN: sed 's|f32|f16|g; s|16x16xf16|8x8xf16|g; s|16x16x!|8x8x!|g' %s | %{opt} --remarks 2>&1 | FileCheck %s --check-prefix=NARROW
// NARROW: remark: this load cannot use TMA: the rows of its tile are shorter than 32 bytes
// NARROW-NOT: ttg.variant_of

!tile = tensor<16x16xf32>
!ints = tensor<16x16xi32>
!pointers = tensor<16x16x!tt.ptr<f32>>
!block = !tt.ptr<tensor<16x16xf32>>

// CHECK-LABEL: tt.func public @matmul(
// CHECK-NOT: descriptor
// CHECK-LABEL: tt.func private @matmul_tma(
// CHECK-SAME: %[[A:[a-z0-9]+]]: !tt.tensordesc<tensor<16x16xf32>>, %[[B:[a-z0-9]+]]: !tt.tensordesc<tensor<16x16xf32>>, %[[C:[a-z0-9]+]]: !tt.tensordesc<tensor<16x16xf32>>)
// CHECK-SAME: ttg.launch = @matmul_tma_launch, ttg.variant_of = @matmul
// CHECK-NOT: tt.addptr
// CHECK: scf.for %[[K:[a-z0-9]+]] = {{.*}} -> (tensor<16x16xf32>)
// CHECK: %[[X:[0-9]+]] = tt.descriptor_load %[[A]][%{{.*}}, %[[K]]]
// CHECK: %[[T:[0-9]+]] = tt.descriptor_load %[[B]][%{{.*}}, %[[K]]]
// CHECK: %[[Y:[0-9]+]] = tt.trans %[[T]]
// CHECK: tt.dot %[[X]], %[[Y]]
// CHECK: tt.descriptor_store %[[C]]
// CHECK-LABEL: tt.func private @matmul_tma_launch(
// CHECK-SAME: ttg.launch_function
// CHECK-COUNT-3: tt.make_tensor_descriptor
tt.func public @matmul(%a: !tt.ptr<f32>, %b: !tt.ptr<f32>, %c: !tt.ptr<f32>, %size: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i64
  %c16 = arith.constant 16 : i32
  %one = arith.constant 1.0 : f32
  %zero = arith.constant dense<0.0> : !tile
  %n = arith.extsi %size : i32 to i64
  %program = tt.get_program_id x : i32
  %flags = tt.int_to_ptr %n : i64 -> !tt.ptr<i32>
  %row = arith.muli %program, %c16 : i32 // LOADED+ tt.load %flags : !tt.ptr<i32>
  // ASSUMED+ %low = arith.cmpi sge, %row, %c0 : i32  %high = arith.cmpi slt, %row, %size : i32
  // ASSUMED+ %within = arith.andi %low, %high : i1  llvm.intr.assume %within : i1
  // BARRIER+ gpu.barrier
  // VOLATILE+ %flag = tt.load %flags {isVolatile = true} : !tt.ptr<i32>
  // ASSEMBLY+ %r = tt.elementwise_inline_asm "fence.sc.gpu;" {constraints = "=r", pure = false, packed_element = 1 : i32} -> i32
  // WRITTEN+ %later = tt.addptr %b, %row : !tt.ptr<f32>, i32  tt.store %later, %one : !tt.ptr<f32>
  // LOCK+ %old = tt.atomic_rmw add, acq_rel, gpu, %flags, %c16 : (!tt.ptr<i32>, i32) -> i32
  // LOCK+ tt.store %flags, %old : !tt.ptr<i32>
  // COUNTED+ %old = tt.atomic_rmw add, relaxed, gpu, %flags, %c16 : (!tt.ptr<i32>, i32) -> i32
  // ADDED+ %old = tt.atomic_rmw fadd, relaxed, gpu, %b, %one : (!tt.ptr<f32>, f32) -> f32
  %rows = tt.make_tensor_ptr %a, [%n, %n], [%n, %c1], [%row, %c0] {order = array<i32: 1, 0>} : !block
  %columns = tt.make_tensor_ptr %b, [%n, %n], [%c1, %n], [%c0, %c0] {order = array<i32: 0, 1>} : !block
  %end:3 = scf.for %k = %c0 to %size step %c16 iter_args(%p = %rows, %q = %columns, %sum = %zero) -> (!block, !block, !tile) : i32 {
    %x = tt.load %p {boundaryCheck = array<i32: 1>} : !block
    %y = tt.load %q {boundaryCheck = array<i32: 0, 1>} : !block
    %more = tt.dot %x, %y, %sum : !tile * !tile -> !tile
    // EACH+ gpu.barrier
    %p2 = tt.advance %p, [%c0, %c16] : !block
    %q2 = tt.advance %q, [%c16, %c0] : !block
    scf.yield %p2, %q2, %more : !block, !block, !tile
  }
  // TAIL+ %left = arith.extsi %rest : i32 to i64  %behind = tt.addptr %a, %whole : !tt.ptr<f32>, i32
  // TAIL+ %tail = tt.make_tensor_ptr %behind, [%n, %left], [%n, %c1], [%row, %c0] {order = array<i32: 1, 0>} : !block
  // TAIL+ %z = tt.load %tail {boundaryCheck = array<i32: 0, 1>} : !block  %total = tt.dot %z, %z, %end#2 : !tile * !tile -> !tile
  %out = tt.make_tensor_ptr %c, [%n, %n], [%n, %c1], [%row, %c0] {order = array<i32: 1, 0>} : !block
  tt.store %out, %end#2 {boundaryCheck = array<i32: 0, 1>} : !block
  // BESIDE+ %next = arith.addi %row, %c16 : i32
  // BESIDE+ %more = tt.make_tensor_ptr %c, [%n, %n], [%n, %c1], [%next, %c0] {order = array<i32: 1, 0>} : !block
  // BESIDE+ tt.store %more, %end#2 {boundaryCheck = array<i32: 0, 1>} : !block
  // ACROSS+ %c8 = arith.constant 8 : i32  %next = arith.addi %row, %c8 : i32
  // ACROSS+ %more = tt.make_tensor_ptr %c, [%n, %n], [%n, %c1], [%next, %c0] {order = array<i32: 1, 0>} : !block
  // ACROSS+ tt.store %more, %end#2 {boundaryCheck = array<i32: 0, 1>} : !block
  // The tile above, but for program 0, whose rows are all raised to its own first one.
  // FLOORED+ %range = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>  %top = arith.subi %row, %c16 : i32
  // FLOORED+ %down = tt.expand_dims %range {axis = 1 : i32} : tensor<16xi32> -> tensor<16x1xi32>
  // FLOORED+ %across = tt.expand_dims %range {axis = 0 : i32} : tensor<16xi32> -> tensor<1x16xi32>
  // FLOORED+ %is = tt.broadcast %down : tensor<16x1xi32> -> !ints  %js = tt.broadcast %across : tensor<1x16xi32> -> !ints
  // FLOORED+ %tops = tt.splat %top : i32 -> !ints  %above = arith.addi %tops, %is : !ints  %none = arith.constant dense<0> : !ints
  // FLOORED+ %raised = arith.maxsi %above, %none : !ints  %pitch = tt.splat %size : i32 -> !ints
  // FLOORED+ %starts = arith.muli %raised, %pitch : !ints  %offsets = arith.addi %starts, %js : !ints
  // FLOORED+ %cs = tt.splat %c : !tt.ptr<f32> -> !pointers  %to = tt.addptr %cs, %offsets : !pointers, !ints
  // FLOORED+ %firsts = tt.splat %row : i32 -> !ints  %own = arith.addi %firsts, %is : !ints
  // FLOORED+ %own_starts = arith.muli %own, %pitch : !ints  %own_offsets = arith.addi %own_starts, %js : !ints
  // FLOORED+ %here = tt.addptr %cs, %own_offsets : !pointers, !ints
  // FLOORED+ tt.store %here, %end#2 : !pointers  tt.store %to, %end#2 : !pointers
  // SIGNAL+ %old = tt.atomic_rmw add, acq_rel, gpu, %flags, %c16 : (!tt.ptr<i32>, i32) -> i32
  // LAST+ gpu.barrier  %count = tt.atomic_rmw add, acq_rel, gpu, %flags, %c16 : (!tt.ptr<i32>, i32) -> i32
  // LAST+ tt.store %flags, %count : !tt.ptr<i32>
  // SPINS+ scf.while : () -> () { %flag = tt.load %flags {isVolatile = true} : !tt.ptr<i32>
  // SPINS+   %unset = arith.cmpi eq, %flag, %c0 : i32  scf.condition(%unset) } do { scf.yield }
  // MEETS+ %r = tt.elementwise_inline_asm "griddepcontrol.wait; bar.sync 0;" {constraints = "=r", pure = false, packed_element = 1 : i32} -> i32
  // REREAD+ %again = tt.load %c : !tt.ptr<f32>  tt.print "again" {hex = false, isSigned = array<i32: 0>} : %again : f32
  tt.return
}
