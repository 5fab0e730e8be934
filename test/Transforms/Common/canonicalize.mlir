// RUN: tt-opt %s --canonicalize -o %t.mlir && FileCheck %s  < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy f4 64

// RUN: %{same} constants
// CHECK-LABEL: @constants
// CHECK-DAG: %[[INTS:.*]] = arith.constant dense<[-2, 0, 2, 126]> : tensor<4xi8>
// CHECK-DAG: %[[HALF:.*]] = arith.constant 2.048000e+03 : f16
// CHECK: tt.return %[[INTS]], %[[HALF]]
tt.func @constants() -> (tensor<4xi8>, f16) {
  %a = arith.constant dense<[127, -128, 1, 63]> : tensor<4xi8>
  %two = arith.constant 2 : i8
  %twos = tt.splat %two : i8 -> tensor<4xi8>
  %b = arith.muli %a, %twos : tensor<4xi8>
  %c = arith.constant 2049 : i32
  %d = arith.sitofp %c : i32 to f16
  tt.return %b, %d : tensor<4xi8>, f16
}

// RUN: %{same} identities 7 -3 -0.0
// CHECK-LABEL: @identities
// CHECK-NEXT: %[[FIVE:.*]] = arith.constant 5
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %arg0, %[[FIVE]]
// CHECK-NEXT: %[[QUARTER:.*]] = arith.constant 2.5{{0*}}e-01
// CHECK-NEXT: %[[PRODUCT:.*]] = arith.mulf %arg2, %[[QUARTER]]
// CHECK-NEXT: tt.return %[[SUM]], %[[PRODUCT]]
tt.func @identities(%x: i32, %y: i32, %f: f32) -> (i32, f32) {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %a = arith.addi %y, %x : i32
  %b = arith.subi %a, %y : i32
  %c = arith.addi %two, %b : i32
  %d = arith.addi %c, %three : i32
  %minus_zero = arith.constant -0.0 : f32
  %four = arith.constant 4.0 : f32
  %g = arith.addf %minus_zero, %f : f32
  %h = arith.divf %g, %four : f32
  tt.return %d, %h : i32, f32
}

// Each of these differs from its operand, or from zero, for -0, NaN or an infinity; and a hint keeps its op.
// CHECK-LABEL: @unchanged
// CHECK: arith.addf
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.subf
// CHECK-NEXT: arith.maxnumf
// CHECK-NEXT: arith.divf
// CHECK-NEXT: arith.addi {{.*}} {tt.divisibility
tt.func @unchanged(%x: f32, %i: i32) -> (f32, f32, f32, f32, f32, i32) {
  %zero = arith.constant 0.0 : f32
  %three = arith.constant 3.0 : f32
  %least = arith.constant 0xFF800000 : f32
  %none = arith.constant 0 : i32
  %a = arith.addf %x, %zero : f32
  %b = arith.mulf %x, %zero : f32
  %c = arith.subf %x, %x : f32
  %d = arith.maxnumf %x, %least : f32
  %e = arith.divf %x, %three : f32
  %f = arith.addi %i, %none {tt.divisibility = 16 : i32} : i32
  tt.return %a, %b, %c, %d, %e, %f : f32, f32, f32, f32, f32, i32
}

// RUN: %{same} shapes 5
// CHECK-LABEL: @shapes
// CHECK-NEXT: %[[RANGE:.*]] = tt.make_range
// CHECK-NEXT: %[[FILLED:.*]] = tt.splat %arg0 : i32 -> tensor<2x4xi32>
// CHECK-NEXT: tt.return %[[RANGE]], %[[FILLED]]
tt.func @shapes(%x: i32) -> (tensor<8xi32>, tensor<2x4xi32>) {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %a = tt.reshape %range : tensor<8xi32> -> tensor<2x4xi32>
  %b = tt.trans %a {order = array<i32: 1, 0>} : tensor<2x4xi32> -> tensor<4x2xi32>
  %even, %odd = tt.split %b : tensor<4x2xi32> -> tensor<4xi32>
  %c = tt.join %even, %odd : tensor<4xi32> -> tensor<4x2xi32>
  %d = tt.trans %c {order = array<i32: 1, 0>} : tensor<4x2xi32> -> tensor<2x4xi32>
  %e = tt.reshape %d : tensor<2x4xi32> -> tensor<8xi32>
  %f = tt.splat %x : i32 -> tensor<4xi32>
  %g = tt.expand_dims %f {axis = 0 : i32} : tensor<4xi32> -> tensor<1x4xi32>
  %h = tt.broadcast %g : tensor<1x4xi32> -> tensor<2x4xi32>
  tt.return %e, %h : tensor<8xi32>, tensor<2x4xi32>
}

// RUN: %{same} masks @%t.npy 9.5
// CHECK-LABEL: @masks
// CHECK-NEXT: tt.store %arg0, %arg1 :
// CHECK-NEXT: %[[LOADED:.*]] = tt.load %arg0 :
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT: tt.return %[[LOADED]], %arg1, %[[ZERO]]
tt.func @masks(%p: !tt.ptr<f32>, %x: f32) -> (f32, f32, f32) {
  %true = arith.constant true
  %false = arith.constant false
  %one = arith.constant 1.0 : f32
  tt.store %p, %x, %true : !tt.ptr<f32>
  tt.store %p, %one, %false : !tt.ptr<f32>
  tt.assert %true, "holds" : i1
  %a = tt.load %p, %true, %one : !tt.ptr<f32>
  %b = tt.load %p, %false, %x : !tt.ptr<f32>
  %c = tt.load %p, %false : !tt.ptr<f32>
  tt.return %a, %b, %c : f32, f32, f32
}

// Of five carried values one never changes, one repeats another, and two feed only each other.
// RUN: %{same} carried 5
// CHECK-LABEL: @carried
// CHECK: %[[SUM:.*]] = scf.for {{.*}} -> (i32)
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.yield
// CHECK: tt.return %[[SUM]], %[[SUM]], %arg0
tt.func @carried(%n: i32) -> (i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:5 = scf.for %i = %zero to %n step %one iter_args(%a = %zero, %b = %zero, %c = %n, %d = %one, %e = %n)
      -> (i32, i32, i32, i32, i32) : i32 {
    %sum = arith.addi %b, %c : i32
    %inner = scf.for %j = %zero to %i step %one iter_args(%f = %e) -> (i32) : i32 {
      %g = arith.muli %f, %d : i32
      scf.yield %g : i32
    }
    scf.yield %sum, %sum, %c, %inner, %d : i32, i32, i32, i32, i32
  }
  tt.return %r#0, %r#1, %r#2 : i32, i32, i32
}

// RUN: %{same} trips 5
// CHECK-LABEL: @trips
// CHECK-NOT: scf.
// CHECK: arith.muli %arg0
// CHECK-NEXT: tt.return
tt.func @trips(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %six = arith.constant 6 : i32
  %false = arith.constant false
  %never = scf.for %i = %six to %three step %three iter_args(%a = %x) -> (i32) : i32 {
    scf.yield %i : i32
  }
  %once = scf.for %i = %three to %six step %three iter_args(%a = %never) -> (i32) : i32 {
    %b = scf.if %false -> (i32) {
      scf.yield %six : i32
    } else {
      %c = arith.muli %a, %i : i32
      scf.yield %c : i32
    }
    scf.yield %b : i32
  }
  tt.return %once : i32
}

// RUN: %{same} while 100
// CHECK-LABEL: @while
// CHECK: scf.while (%{{[^,]*}}) : (i32) -> i32
tt.func @while(%n: i32) -> (i32, i32) {
  %one = arith.constant 1 : i32
  %r:3 = scf.while (%a = %one, %limit = %n, %count = %one) : (i32, i32, i32) -> (i32, i32, i32) {
    %more = arith.cmpi slt, %a, %limit : i32
    scf.condition(%more) %a, %limit, %count : i32, i32, i32
  } do {
  ^bb0(%a: i32, %limit: i32, %count: i32):
    %twice = arith.addi %a, %a : i32
    %next = arith.addi %count, %one : i32
    scf.yield %twice, %limit, %next : i32, i32, i32
  }
  tt.return %r#0, %r#1 : i32, i32
}

// RUN: %{same} branches 1 4 && %{same} branches 0 4
// CHECK-LABEL: @branches
// CHECK-NOT: {{cf\.|\^bb}}
// CHECK: arith.select %arg0, %arg1
// CHECK-NEXT: tt.return
tt.func @branches(%c: i1, %x: i32) -> i32 {
  %two = arith.constant 2 : i32
  cf.switch %two : i32, [default: ^other, 1: ^other, 2: ^taken(%x : i32)]
^other:
  tt.return %two : i32
^taken(%y: i32):
  %z = scf.if %c -> (i32) {
    scf.yield %y : i32
  } else {
    scf.yield %two : i32
  }
  tt.return %z : i32
}

// RUN: %{same} vectors 1 2
// CHECK-LABEL: @vectors
// CHECK-NEXT: %[[PAIR:.*]] = simt.concat %arg0, %arg1
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %[[PAIR]], %[[PAIR]]
// CHECK-NEXT: %[[SWAPPED:.*]] = vector.shuffle %[[SUM]], %[[SUM]] [1, 0]
// CHECK-NEXT: tt.return %arg1, %[[SUM]], %[[SWAPPED]]
tt.func @vectors(%x: i32, %y: i32) -> (i32, vector<2xi32>, vector<2xi32>) {
  %pair = simt.concat %x, %y : (i32, i32) -> vector<2xi32>
  %sum = arith.addi %pair, %pair : vector<2xi32>
  %mixed = vector.shuffle %pair, %sum [3, 1, 2, 0] : vector<2xi32>, vector<2xi32>
  %a = vector.extract %mixed[1] : i32 from vector<4xi32>
  %b = vector.shuffle %mixed, %mixed [2, 4] : vector<4xi32>, vector<4xi32>
  %first = vector.extract %mixed[0] : i32 from vector<4xi32>
  %second = vector.extract %b[0] : i32 from vector<2xi32>
  %c = simt.concat %first, %second : (i32, i32) -> vector<2xi32>
  %bytes = vector.bitcast %c : vector<2xi32> to vector<8xi8>
  %d = vector.bitcast %bytes : vector<8xi8> to vector<2xi32>
  tt.return %a, %b, %d : i32, vector<2xi32>, vector<2xi32>
}

#lanes = #ttg.linear<{register = [[32]], lane = [[1], [2], [4], [8], [16]], warp = [[0], [0]], block = []}>
#pairs = #ttg.linear<{register = [[1]], lane = [[2], [4], [8], [16], [32]], warp = [[0], [0]], block = []}>
// RUN: %{same} layouts
// CHECK-LABEL: @layouts
// CHECK-NOT: convert_layout
tt.func @layouts() -> tensor<64xi32, #pairs> {
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32, #lanes>
  %a = ttg.convert_layout %range : tensor<64xi32, #lanes> -> tensor<64xi32, #pairs>
  %b = arith.muli %a, %a : tensor<64xi32, #pairs>
  %c = ttg.convert_layout %b : tensor<64xi32, #pairs> -> tensor<64xi32, #lanes>
  %d = ttg.convert_layout %c : tensor<64xi32, #lanes> -> tensor<64xi32, #pairs>
  tt.return %d : tensor<64xi32, #pairs>
}

// RUN: %{same} chosen_numbers true
// RUN: %{same} chosen_numbers false
// CHECK-LABEL: @chosen_numbers
// CHECK: tt.return %arg0, %{{[0-9]+}} : i1, i1
tt.func @chosen_numbers(%c: i1) -> (i1, i1) {
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %number = arith.select %c, %seven, %zero : i32
  %again = arith.cmpi ne, %number, %zero : i32
  %opposite = arith.cmpi slt, %number, %seven : i32
  tt.return %again, %opposite : i1, i1
}
