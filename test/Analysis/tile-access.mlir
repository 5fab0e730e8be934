// RUN: tt-opt %s --triton-rewrite-tensor-pointer --canonicalize --print-analysis=tile-access | FileCheck %s

!row = tensor<32xi32>
!down = tensor<32x1xi32>
!across = tensor<1x32xi32>
!ints = tensor<32x32xi32>
!ptrs = tensor<32x32x!tt.ptr<f16>>
!tile = tensor<32x32xf16>

// The tile is column-major, and its carried pointers are matched with a mask that counts down.
// CHECK-LABEL: @carried
// CHECK-NEXT: tt.load: tile of %arg0
// CHECK-NEXT: dim 1: extent 32, stride %arg1, start %[[K:arg[0-9]+]], below %arg2
// CHECK-NEXT: dim 0: extent 32, stride 1, start 0{{$}}
// CHECK-DAG: assumes %arg1*i1 + i0 fits i32 where unmasked
// CHECK-DAG: assumes 32*%arg1 fits i32
// CHECK-DAG: assumes %arg2 - %[[K]] fits i32
// CHECK: tt.store on line {{[0-9]+}}: tile of %arg0
// CHECK-NEXT: dim 1: extent 32, stride %arg1, start 32*trips(%[[K]]){{$}}
tt.func @carried(%p: !tt.ptr<f16>, %stride: i32, %k: i32, %zero: !tile) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %r = tt.make_range {start = 0 : i32, end = 32 : i32} : !row
  %i = tt.expand_dims %r {axis = 1 : i32} : !row -> !down
  %j = tt.expand_dims %r {axis = 0 : i32} : !row -> !across
  %is = tt.broadcast %i : !down -> !ints
  %js = tt.broadcast %j : !across -> !ints
  %strides = tt.splat %stride : i32 -> !ints
  %columns = arith.muli %js, %strides : !ints
  %offsets = arith.addi %is, %columns : !ints
  %base = tt.splat %p : !tt.ptr<f16> -> !ptrs
  %first = tt.addptr %base, %offsets : !ptrs, !ints
  %jump = arith.muli %stride, %c32 : i32
  %jumps = tt.splat %jump : i32 -> !ints
  %end:2 = scf.for %k0 = %c0 to %k step %c32 iter_args(%at = %first, %sum = %zero) -> (!ptrs, !tile) : i32 {
    %left = arith.subi %k, %k0 : i32
    %lefts = tt.splat %left : i32 -> !ints
    %mask = arith.cmpi slt, %js, %lefts : !ints
    %x = tt.load %at, %mask : !ptrs
    %more = arith.addf %sum, %x : !tile
    %next = tt.addptr %at, %jumps : !ptrs, !ints
    scf.yield %next, %more : !ptrs, !tile
  }
  tt.store %end#0, %end#1 : !ptrs
  tt.return
}

// CHECK-LABEL: @offsets
tt.func @offsets(%p: !tt.ptr<f16>, %n: i32, %batch_stride: i32, %head_stride: i32, %indices: !tt.ptr<i32>, %x: !tile) {
  %c32 = arith.constant 32 : i32
  %r = tt.make_range {start = 0 : i32, end = 32 : i32} : !row
  %i = tt.expand_dims %r {axis = 1 : i32} : !row -> !down
  %j = tt.expand_dims %r {axis = 0 : i32} : !row -> !across
  %is = tt.broadcast %i : !down -> !ints
  %js = tt.broadcast %j : !across -> !ints
  %width = arith.constant dense<32> : !ints
  %rows = arith.muli %is, %width : !ints
  %offsets = arith.addi %rows, %js : !ints
  %ns = tt.splat %n : i32 -> !ints
  %inside = arith.cmpi slt, %is, %ns : !ints
  %y = tt.get_program_id y : i32
  %z = tt.get_program_id z : i32
  %head_rows = arith.muli %y, %n : i32
  %head = arith.muli %head_rows, %c32 : i32
  %q = tt.addptr %p, %head : !tt.ptr<f16>, i32
  %qs = tt.splat %q : !tt.ptr<f16> -> !ptrs
  %at = tt.addptr %qs, %offsets : !ptrs, !ints

  // Whole rows fold into a row that has no mask.
  // CHECK-NEXT: tile of %arg0
  // CHECK-NEXT: dim 0: extent 32, stride 32, start %arg1*%[[Y:[0-9]+]]{{$}}
  tt.store %at, %x : !ptrs

  // CHECK: tile of %arg0
  // CHECK-NEXT: leading: stride 32*%arg1, start %[[Y]]{{$}}
  // CHECK-NEXT: dim 0: extent 32, stride 32, start 0, below %arg1
  tt.store %at, %x, %inside : !ptrs

  // CHECK: tile of %arg0
  // CHECK-DAG: leading: stride %arg3, start %[[Y]]{{$}}
  // CHECK-DAG: leading: stride %arg2, start %{{[0-9]+}}, below %arg1
  // CHECK: dim 0: extent 32, stride 32, start 0{{$}}
  %a = arith.muli %z, %batch_stride : i32
  %b = arith.muli %y, %head_stride : i32
  %both = arith.addi %a, %b : i32
  %s = tt.addptr %p, %both : !tt.ptr<f16>, i32
  %ss = tt.splat %s : !tt.ptr<f16> -> !ptrs
  %strided = tt.addptr %ss, %offsets : !ptrs, !ints
  %exists = arith.cmpi slt, %z, %n : i32
  %all_exist = tt.splat %exists : i1 -> tensor<32x32xi1>
  tt.store %strided, %x, %all_exist : !ptrs

  // Wrapped rows that are stored must not exist.
  // CHECK: tt.load: tile of %arg0
  // CHECK-NEXT: dim 0: extent 32, stride 32, start %arg1*%[[Y]]{{$}}
  // CHECK: assumes %arg1 - i0 fits i64 and is at least 1
  %wrapped = arith.remsi %is, %ns : !ints
  %wrapped_rows = arith.muli %wrapped, %width : !ints
  %wrapped_offsets = arith.addi %wrapped_rows, %js : !ints
  %around = tt.addptr %qs, %wrapped_offsets : !ptrs, !ints
  %kept = tt.load %around : !ptrs
  %turned = tt.trans %kept {order = array<i32: 1, 0>} : !tile -> !tile
  tt.store %at, %turned, %inside : !ptrs

  // Those that are not stored count as masked off.
  // CHECK: tt.load: tile of %arg0
  // CHECK: dim 0: extent 32, stride 32, start 0, below %arg1
  %dropped = tt.load %around : !ptrs
  tt.store %at, %dropped, %inside : !ptrs

  // So do those that a condition replaces, and a floor must not be reached.
  // CHECK: tt.load: tile of %arg0
  // CHECK: dim 0: extent 32, stride 32, start 0, below %arg1
  // CHECK: assumes %arg2 + i1 fits i32 and is at least 0
  %beyond = arith.cmpi sge, %is, %ns : !ints
  %replaced = arith.select %beyond, %js, %is : tensor<32x32xi1>, !ints
  %replaced_rows = arith.muli %replaced, %width : !ints
  %shifts = tt.splat %batch_stride : i32 -> !ints
  %shifted = arith.addi %js, %shifts : !ints
  %floor = arith.constant dense<0> : !ints
  %raised = arith.maxsi %shifted, %floor : !ints
  %safe_offsets = arith.addi %replaced_rows, %raised : !ints
  %safe = tt.addptr %qs, %safe_offsets : !ptrs, !ints
  %within = tt.load %safe : !ptrs
  tt.store %at, %within, %inside : !ptrs

  // The limit may count from the tile's start.
  // CHECK: tt.load: tile of %arg0
  // CHECK: dim 0: extent 32, stride 32, start %[[Z:[0-9]+]], below %arg1
  %zs = tt.splat %z : i32 -> !ints
  %rest = arith.subi %ns, %zs : !ints
  %fits = arith.cmpi slt, %is, %rest : !ints
  %local = arith.select %fits, %is, %floor : tensor<32x32xi1>, !ints
  %global = arith.addi %local, %zs : !ints
  %global_rows = arith.muli %global, %width : !ints
  %global_offsets = arith.addi %global_rows, %js : !ints
  %near = tt.addptr %qs, %global_offsets : !ptrs, !ints
  %nearby = tt.load %near : !ptrs
  tt.store %at, %nearby, %fits : !ptrs

  // A product of masks is their conjunction.
  // CHECK: tt.store
  // CHECK: tt.store
  // CHECK: dim 0: extent 32, stride 32, start 0, below %arg1
  // CHECK-NEXT: dim 1: extent 32, stride 1, start 0, below %arg1
  %narrow = arith.cmpi slt, %js, %ns : !ints
  %square = arith.muli %inside, %narrow : tensor<32x32xi1>
  tt.store %at, %x, %square : !ptrs

  // CHECK: tt.load: gather: masked elements are not zero
  %ones = arith.constant dense<1.0> : !tile
  %padded = tt.load %at, %inside, %ones : !ptrs
  // CHECK-NEXT: gather: its mask relates two dimensions
  %triangle = arith.cmpi sle, %js, %is : !ints
  tt.store %at, %padded, %triangle : !ptrs
  // CHECK-NEXT: gather: its mask is not a conjunction of bounds
  %either = arith.ori %triangle, %inside : tensor<32x32xi1>
  tt.store %at, %x, %either : !ptrs
  // CHECK-NEXT: gather: its pointers repeat along a dimension
  %repeated = tt.addptr %qs, %js : !ptrs, !ints
  tt.store %repeated, %x : !ptrs
  // CHECK-NEXT: gather: a stride does not follow from the kernel's arguments alone
  %ys = tt.splat %y : i32 -> !ints
  %spread = arith.muli %offsets, %ys : !ints
  %varying = tt.addptr %qs, %spread : !ptrs, !ints
  tt.store %varying, %x : !ptrs
  // CHECK: gather: its pointers or indices are loaded from memory
  %table = tt.splat %indices : !tt.ptr<i32> -> tensor<32x32x!tt.ptr<i32>>
  %entries = tt.addptr %table, %offsets : tensor<32x32x!tt.ptr<i32>>, !ints
  %loaded = tt.load %entries : tensor<32x32x!tt.ptr<i32>>
  %scattered = tt.addptr %qs, %loaded : !ptrs, !ints
  tt.store %scattered, %x : !ptrs
  tt.return
}

// A descriptor's starts are taken as they are, so they may come from memory. Its batch stays a dimension.
// CHECK-LABEL: @descriptor
// CHECK: tt.store on line {{[0-9]+}}: tile of %arg0
// CHECK-NEXT: leading: stride %arg2, start %{{[0-9]+}}, from 0, below %arg1
// CHECK-NEXT: dim 1: extent 32, stride %arg3, start %{{[0-9]+}}, from 0, below %arg1
// CHECK-NEXT: dim 2: extent 32, stride 1, start 0, below %arg1
// CHECK-NOT: + i1 fits i32
tt.func @descriptor(%p: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %n: i32, %outer: i64 {tt.divisibility = 16 : i32},
                    %middle: i64 {tt.divisibility = 16 : i32}, %starts: !tt.ptr<i32>, %x: tensor<1x32x32xf16>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i64
  %c32 = arith.constant 32 : i32
  %z = tt.get_program_id z : i32
  %block = tt.load %starts : !tt.ptr<i32>
  %row = arith.muli %block, %c32 : i32
  %d = tt.make_tensor_descriptor %p, [%n, %n, %n], [%outer, %middle, %c1] : !tt.ptr<f16>, !tt.tensordesc<tensor<1x32x32xf16>>
  tt.descriptor_store %d[%z, %row, %c0], %x : !tt.tensordesc<tensor<1x32x32xf16>>, tensor<1x32x32xf16>
  tt.return
}

// `rows % 1` leaves pointers that repeat. They are a matrix of one row if only the first row is stored.
// CHECK-LABEL: @one_row
// CHECK-NEXT: tt.load: tile of %arg0
// CHECK-NEXT: dim 0: extent 32, stride {{[0-9]+}}, start 0, below 1
// CHECK-NEXT: dim 1: extent 32, stride 1, start 0
// CHECK: assumes {{.*}}%arg2
// CHECK: tt.load: gather: its pointers repeat along a dimension
tt.func @one_row(%p: !tt.ptr<f16>, %q: !tt.ptr<f16>, %start: i32) {
  %r = tt.make_range {start = 0 : i32, end = 32 : i32} : !row
  %i = tt.expand_dims %r {axis = 1 : i32} : !row -> !down
  %j = tt.expand_dims %r {axis = 0 : i32} : !row -> !across
  %is = tt.broadcast %i : !down -> !ints
  %js = tt.broadcast %j : !across -> !ints
  %starts = tt.splat %start : i32 -> !ints
  %rows = arith.addi %starts, %is : !ints
  %ones = arith.constant dense<1> : !ints
  %twos = arith.constant dense<2> : !ints
  %widths = arith.constant dense<32> : !ints
  %down = arith.muli %rows, %widths : !ints
  %offsets = arith.addi %down, %js : !ints
  %ps = tt.splat %p : !tt.ptr<f16> -> !ptrs
  %qs = tt.splat %q : !tt.ptr<f16> -> !ptrs
  %from = tt.addptr %ps, %js : !ptrs, !ints
  %to = tt.addptr %qs, %offsets : !ptrs, !ints
  %x = tt.load %from : !ptrs
  %first = arith.cmpi slt, %rows, %ones : !ints
  tt.store %to, %x, %first : !ptrs
  %y = tt.load %from : !ptrs
  %two = arith.cmpi slt, %rows, %twos : !ints
  tt.store %to, %y, %two : !ptrs
  tt.return
}
