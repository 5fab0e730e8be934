// RUN: tt-opt %s --triton-combine -o %t.mlir && FileCheck %s  < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy f4 256

tt.func private @matrix(%p: !tt.ptr<f32>) -> tensor<16x16xf32> {
  %range = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %base = tt.splat %p : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>
  %at = tt.addptr %base, %range : tensor<256x!tt.ptr<f32>>, tensor<256xi32>
  %flat = tt.load %at : tensor<256x!tt.ptr<f32>>
  %square = tt.reshape %flat : tensor<256xf32> -> tensor<16x16xf32>
  tt.return %square : tensor<16x16xf32>
}

// RUN: %{same} accumulate @%t.npy
// CHECK-LABEL: @accumulate
// CHECK-NEXT: %[[X:.*]] = tt.call
// CHECK-NEXT: %[[SUM:.*]] = tt.dot %[[X]], %[[X]], %[[X]]
// CHECK-NEXT: tt.return %[[SUM]]
tt.func @accumulate(%p: !tt.ptr<f32>) -> tensor<16x16xf32> {
  %x = tt.call @matrix(%p) : (!tt.ptr<f32>) -> tensor<16x16xf32>
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  %product = tt.dot %x, %x, %zero : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  %sum = arith.addf %x, %product : tensor<16x16xf32>
  tt.return %sum : tensor<16x16xf32>
}

// RUN: %{same} sum_of_products @%t.npy
// CHECK-LABEL: @sum_of_products
// CHECK-NOT: tt.reduce
// CHECK: tt.dot
// CHECK-NOT: tf32
// CHECK: tt.return
tt.func @sum_of_products(%p: !tt.ptr<f32>) -> tensor<16x16xf32> {
  %x = tt.call @matrix(%p) : (!tt.ptr<f32>) -> tensor<16x16xf32>
  %y = tt.trans %x {order = array<i32: 1, 0>} : tensor<16x16xf32> -> tensor<16x16xf32>
  %a = tt.expand_dims %x {axis = 2 : i32} : tensor<16x16xf32> -> tensor<16x16x1xf32>
  %b = tt.expand_dims %y {axis = 0 : i32} : tensor<16x16xf32> -> tensor<1x16x16xf32>
  %c = tt.broadcast %a : tensor<16x16x1xf32> -> tensor<16x16x16xf32>
  %d = tt.broadcast %b : tensor<1x16x16xf32> -> tensor<16x16x16xf32>
  %products = arith.mulf %d, %c : tensor<16x16x16xf32>
  %sum = "tt.reduce"(%products) <{axis = 1 : i32}> ({
  ^bb0(%u: f32, %v: f32):
    %w = arith.addf %u, %v : f32
    tt.reduce.return %w : f32
  }) : (tensor<16x16x16xf32>) -> tensor<16x16xf32>
  tt.return %sum : tensor<16x16xf32>
}

// RUN: %{same} pointers @%t.npy 7 1 && %{same} pointers @%t.npy 7 0
// CHECK-LABEL: @pointers
// CHECK: %[[OFFSET:.*]] = arith.addi %arg1, %arg1
// CHECK-NEXT: %[[AT:.*]] = tt.addptr %arg0, %[[OFFSET]]
// CHECK-NEXT: %[[OTHER:.*]] = arith.constant -1.0
// CHECK-NEXT: %[[X:.*]] = tt.load %[[AT]], %arg2, %[[OTHER]]
// CHECK-NEXT: tt.return %[[X]]
tt.func @pointers(%p: !tt.ptr<f32>, %i: i64, %mask: i1) -> f32 {
  %q = tt.addptr %p, %i : !tt.ptr<f32>, i64
  %r = tt.addptr %q, %i : !tt.ptr<f32>, i64
  %x = tt.load %r, %mask : !tt.ptr<f32>
  %other = arith.constant -1.0 : f32
  %y = arith.select %mask, %x, %other : f32
  tt.return %y : f32
}

// The sums of these offsets may wrap, and this dot's accumulator is less precise than the sum.
// CHECK-LABEL: @unchanged
// CHECK-COUNT-4: tt.addptr
// CHECK: tt.dot
// CHECK-NEXT: arith.addf
tt.func @unchanged(%p: !tt.ptr<f32>, %i: i32, %x: tensor<32x32xf8E5M2>, %c: tensor<32x32xf32>)
    -> (!tt.ptr<f32>, tensor<32x32xf32>) {
  %large = arith.constant 2000000000 : i32
  %q = tt.addptr %p, %i : !tt.ptr<f32>, i32
  %r = tt.addptr %q, %i : !tt.ptr<f32>, i32
  %s = tt.addptr %r, %large : !tt.ptr<f32>, i32
  %t = tt.addptr %s, %large : !tt.ptr<f32>, i32
  %zero = arith.constant dense<0.0> : tensor<32x32xf32>
  %product = tt.dot %x, %x, %zero {maxNumImpreciseAcc = 1073741824 : i32}
      : tensor<32x32xf8E5M2> * tensor<32x32xf8E5M2> -> tensor<32x32xf32>
  %sum = arith.addf %c, %product : tensor<32x32xf32>
  tt.return %t, %sum : !tt.ptr<f32>, tensor<32x32xf32>
}

// Only a factor above zero keeps the order.
// RUN: %{same} scaled_maximum @%t.npy
// CHECK-LABEL: @scaled_maximum
// CHECK: %[[X:.*]] = tt.call
// CHECK: %[[FLIPPED:.*]] = arith.mulf %[[X]]
// CHECK: "tt.reduce"(%[[FLIPPED]])
// CHECK: arith.mulf {{.*}} : tensor<16xf32>
tt.func @scaled_maximum(%p: !tt.ptr<f32>) -> tensor<16xf32> {
  %x = tt.call @matrix(%p) : (!tt.ptr<f32>) -> tensor<16x16xf32>
  %negative = arith.constant dense<-0.7> : tensor<16x16xf32>
  %positive = arith.constant dense<1.3> : tensor<16x16xf32>
  %flipped = arith.mulf %x, %negative : tensor<16x16xf32>
  %scaled = arith.mulf %flipped, %positive : tensor<16x16xf32>
  %top = "tt.reduce"(%scaled) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %larger = arith.maxnumf %a, %b : f32
    tt.reduce.return %larger : f32
  }) : (tensor<16x16xf32>) -> tensor<16xf32>
  tt.return %top : tensor<16xf32>
}

tt.func private @first_five() -> tensor<16xi1> {
  %i = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %five = arith.constant dense<5> : tensor<16xi32>
  %mask = arith.cmpi slt, %i, %five : tensor<16xi32>
  tt.return %mask : tensor<16xi1>
}

// A mask of -inf may come before the product, and no other.
// RUN: %{same} masked_maximum @%t.npy
// CHECK-LABEL: @masked_maximum
// CHECK: %[[X:.*]] = tt.call @matrix
// CHECK: %[[SEEN:.*]] = arith.select %{{.*}}, %[[X]],
// CHECK: "tt.reduce"(%[[SEEN]])
// CHECK: arith.mulf {{.*}} : tensor<16xf32>
// CHECK: %[[SCALED:.*]] = arith.mulf %[[X]]
// CHECK: %[[FLOORED:.*]] = arith.select %{{.*}}, %[[SCALED]],
// CHECK: "tt.reduce"(%[[FLOORED]])
// CHECK: arith.mulf %[[SEEN]]
tt.func @masked_maximum(%p: !tt.ptr<f32>) -> (tensor<16xf32>, tensor<16xf32>, tensor<16x16xf32>) {
  %x = tt.call @matrix(%p) : (!tt.ptr<f32>) -> tensor<16x16xf32>
  %scale = arith.constant dense<1.3> : tensor<16x16xf32>
  %floor = arith.constant dense<100.0> : tensor<16x16xf32>
  %nothing = arith.constant dense<0xFF800000> : tensor<16x16xf32>
  %mask = arith.cmpf ogt, %x, %floor : tensor<16x16xf32>
  %scaled = arith.mulf %x, %scale : tensor<16x16xf32>
  %seen = arith.select %mask, %scaled, %nothing : tensor<16x16xi1>, tensor<16x16xf32>
  %top = "tt.reduce"(%seen) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %larger = arith.maxnumf %a, %b : f32
    tt.reduce.return %larger : f32
  }) : (tensor<16x16xf32>) -> tensor<16xf32>
  %again = arith.mulf %x, %scale : tensor<16x16xf32>
  %floored = arith.select %mask, %again, %floor : tensor<16x16xi1>, tensor<16x16xf32>
  %other = "tt.reduce"(%floored) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %larger = arith.maxnumf %a, %b : f32
    tt.reduce.return %larger : f32
  }) : (tensor<16x16xf32>) -> tensor<16xf32>
  tt.return %top, %other, %seen : tensor<16xf32>, tensor<16xf32>, tensor<16x16xf32>
}

// RUN: %{same} masked_rows @%t.npy
// CHECK-LABEL: @masked_rows
// CHECK: "tt.reduce"
// CHECK: arith.select {{.*}} : tensor<16xi1>, tensor<16xf32>
tt.func @masked_rows(%p: !tt.ptr<f32>) -> tensor<16xf32> {
  %x = tt.call @matrix(%p) : (!tt.ptr<f32>) -> tensor<16x16xf32>
  %mask = tt.call @first_five() : () -> tensor<16xi1>
  %line = tt.reshape %mask : tensor<16xi1> -> tensor<16x1xi1>
  %all = tt.broadcast %line : tensor<16x1xi1> -> tensor<16x16xi1>
  %fill = arith.constant dense<0.0> : tensor<16x16xf32>
  %kept = arith.select %all, %x, %fill : tensor<16x16xi1>, tensor<16x16xf32>
  %sums = "tt.reduce"(%kept) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }) : (tensor<16x16xf32>) -> tensor<16xf32>
  tt.return %sums : tensor<16xf32>
}

// Sixteen ones do not add up to one.
// CHECK-LABEL: @filled_rows
// CHECK: arith.select
// CHECK-NEXT: "tt.reduce"
tt.func @filled_rows(%p: !tt.ptr<f32>) -> tensor<16xf32> {
  %x = tt.call @matrix(%p) : (!tt.ptr<f32>) -> tensor<16x16xf32>
  %mask = tt.call @first_five() : () -> tensor<16xi1>
  %line = tt.reshape %mask : tensor<16xi1> -> tensor<16x1xi1>
  %all = tt.broadcast %line : tensor<16x1xi1> -> tensor<16x16xi1>
  %fill = arith.constant dense<1.0> : tensor<16x16xf32>
  %kept = arith.select %all, %x, %fill : tensor<16x16xi1>, tensor<16x16xf32>
  %sums = "tt.reduce"(%kept) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }) : (tensor<16x16xf32>) -> tensor<16xf32>
  tt.return %sums : tensor<16xf32>
}

// CHECK-LABEL: @masked_columns
// CHECK: arith.select
// CHECK-NEXT: "tt.reduce"
tt.func @masked_columns(%p: !tt.ptr<f32>) -> tensor<16xf32> {
  %x = tt.call @matrix(%p) : (!tt.ptr<f32>) -> tensor<16x16xf32>
  %mask = tt.call @first_five() : () -> tensor<16xi1>
  %line = tt.reshape %mask : tensor<16xi1> -> tensor<1x16xi1>
  %all = tt.broadcast %line : tensor<1x16xi1> -> tensor<16x16xi1>
  %fill = arith.constant dense<0.0> : tensor<16x16xf32>
  %kept = arith.select %all, %x, %fill : tensor<16x16xi1>, tensor<16x16xf32>
  %sums = "tt.reduce"(%kept) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }) : (tensor<16x16xf32>) -> tensor<16xf32>
  tt.return %sums : tensor<16xf32>
}

// Only the counter that starts one step behind is the loop's.
// RUN: %{same} counters 3 20
// RUN: %{same} counters 3 3
// CHECK-LABEL: @counters
// CHECK: scf.for %[[I:[a-z0-9]+]] =
// CHECK-NEXT: %[[OTHER:.*]] = arith.addi
// CHECK-NEXT: arith.muli %[[I]], %[[OTHER]]
tt.func @counters(%first: i32, %end: i32) -> (i32, i32) {
  %step = arith.constant 4 : i32
  %behind = arith.subi %first, %step : i32
  %last:3 = scf.for %i = %first to %end step %step iter_args(%j = %behind, %k = %first, %sum = %end) -> (i32, i32, i32) : i32 {
    %same = arith.addi %j, %step : i32
    %other = arith.addi %k, %step : i32
    %product = arith.muli %same, %other : i32
    %more = arith.addi %sum, %product : i32
    scf.yield %same, %other, %more : i32, i32, i32
  }
  tt.return %last#0, %last#2 : i32, i32
}

// RUN: %{same} like_branches 5 true
// RUN: %{same} like_branches 5 false
// CHECK-LABEL: @like_branches
// CHECK-NOT: scf.if
// CHECK: arith.remsi %{{[0-9]+}}, %{{[0-9]+}} : tensor<4xi32>
// CHECK-NOT: scf.if
// CHECK: tt.return
tt.func @like_branches(%n: i32, %is_long: i1) -> tensor<4xi32> {
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %rows = scf.if %is_long -> tensor<4xi32> {
    %size = tt.splat %n : i32 -> tensor<4xi32>
    %wrapped = arith.remsi %range, %size {tt.contiguity = dense<4> : tensor<1xi32>} : tensor<4xi32>
    scf.yield %wrapped : tensor<4xi32>
  } else {
    %size = tt.splat %n : i32 -> tensor<4xi32>
    %wrapped = arith.remsi %range, %size : tensor<4xi32>
    scf.yield %wrapped : tensor<4xi32>
  }
  tt.return %rows : tensor<4xi32>
}

// The first load gains from its hint, and the second pair of branches differs.
// CHECK-LABEL: @unlike_branches
// CHECK-COUNT-2: scf.if
tt.func @unlike_branches(%p: !tt.ptr<i32>, %n: i32, %c: i1) -> i32 {
  %loaded = scf.if %c -> i32 {
    %q = tt.addptr %p, %n {tt.divisibility = dense<16> : tensor<1xi32>} : !tt.ptr<i32>, i32
    %x = tt.load %q : !tt.ptr<i32>
    scf.yield %x : i32
  } else {
    %q = tt.addptr %p, %n : !tt.ptr<i32>, i32
    %x = tt.load %q : !tt.ptr<i32>
    scf.yield %x : i32
  }
  %difference = scf.if %c -> i32 {
    %x = arith.subi %loaded, %n : i32
    scf.yield %x : i32
  } else {
    %x = arith.subi %n, %loaded : i32
    scf.yield %x : i32
  }
  tt.return %difference : i32
}

// Two whole tiles and a ragged one. The masked side may be either.
// RUN: %{same} masked_branches @%t.npy 40
// CHECK-LABEL: @masked_branches
// CHECK-NOT: scf.if
// CHECK-COUNT-2: arith.ori
// CHECK: scf.if
// CHECK: tt.return
tt.func @masked_branches(%p: !tt.ptr<f32>, %n: i32) -> tensor<16x16xf32> {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %zeros = arith.constant dense<0.0> : tensor<16x16xf32>
  %ones = arith.constant dense<1.0> : tensor<16xf32>
  %range = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %base = tt.splat %p : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
  %ends = tt.splat %n : i32 -> tensor<16xi32>
  %sum = scf.for %k = %c0 to %n step %c16 iter_args(%old = %zeros) -> (tensor<16x16xf32>) : i32 {
    %ks = tt.splat %k : i32 -> tensor<16xi32>
    %at = arith.addi %ks, %range : tensor<16xi32>
    %mask = arith.cmpi slt, %at, %ends : tensor<16xi32>
    %next = arith.addi %k, %c16 : i32
    %is_whole = arith.cmpi sle, %next, %n : i32
    %x = scf.if %is_whole -> tensor<16xf32> {
      %q = tt.addptr %base, %at : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
      %v = tt.load %q : tensor<16x!tt.ptr<f32>>
      scf.yield %v : tensor<16xf32>
    } else {
      %q = tt.addptr %base, %at : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
      %v = tt.load %q, %mask, %ones : tensor<16x!tt.ptr<f32>>
      scf.yield %v : tensor<16xf32>
    }
    %is_first = arith.cmpi eq, %k, %c0 : i32
    %p2 = tt.addptr %base, %at : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
    %y = scf.if %is_first -> tensor<16xf32> {
      %v = tt.load %p2, %mask : tensor<16x!tt.ptr<f32>>
      scf.yield %v : tensor<16xf32>
    } else {
      %v = tt.load %p2 : tensor<16x!tt.ptr<f32>>
      scf.yield %v : tensor<16xf32>
    }
    // These pointers differ.
    %z = scf.if %is_whole -> tensor<16xf32> {
      %v = tt.load %base : tensor<16x!tt.ptr<f32>>
      scf.yield %v : tensor<16xf32>
    } else {
      %v = tt.load %p2, %mask : tensor<16x!tt.ptr<f32>>
      scf.yield %v : tensor<16xf32>
    }
    %xy = arith.addf %x, %y : tensor<16xf32>
    %xyz = arith.addf %xy, %z : tensor<16xf32>
    %row = tt.expand_dims %xyz {axis = 0 : i32} : tensor<16xf32> -> tensor<1x16xf32>
    %tile = tt.broadcast %row : tensor<1x16xf32> -> tensor<16x16xf32>
    %new = tt.dot %tile, %tile, %old : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
    scf.yield %new : tensor<16x16xf32>
  }
  tt.return %sum : tensor<16x16xf32>
}
