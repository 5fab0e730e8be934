// RUN: tt-run %s --device=interp --entry=shapes | FileCheck %s --check-prefix=SHAPES
// RUN: tt-run %s --device=interp --entry=regions | FileCheck %s --check-prefix=REGIONS
// RUN: tt-run %s --device=interp --entry=dots | FileCheck %s --check-prefix=DOTS
// RUN: tt-run %s --device=interp --entry=control --arg=10 | FileCheck %s --check-prefix=CONTROL
// RUN: tt-run %s --device=interp --entry=prints --grid=2 | FileCheck %s --check-prefix=PRINTS
// RUN: not tt-run %s --device=interp --entry=asserts --grid=4 2>&1 | FileCheck %s --check-prefix=ASSERTS
// RUN: not tt-run %s --device=interp --entry=recursive 2>&1 | FileCheck %s --check-prefix=RECURSIVE

// SHAPES: dense<{{.}}[0, 4], [1, 5], [2, 6], [3, 7]]>
// SHAPES: dense<[4, 5, 6, 7]>
// SHAPES: dense<{{.}}[3, 0], [5, 5]]>
// SHAPES: dense<[1, 2, 0, 1]>
tt.func @shapes() -> (tensor<4x2xi32>, tensor<4xi32>, tensor<2x2xi32>, tensor<4xi32>) {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %rows = tt.reshape %range : tensor<8xi32> -> tensor<2x4xi32>
  %columns = tt.trans %rows {order = array<i32: 1, 0>} : tensor<2x4xi32> -> tensor<4x2xi32>
  %left, %right = tt.split %columns : tensor<4x2xi32> -> tensor<4xi32>
  %joined = tt.join %left, %right : tensor<4xi32> -> tensor<4x2xi32>
  %picks = arith.constant dense<[[3, 0], [1, 1]]> : tensor<2x2xi32>
  %picked = tt.gather %rows[%picks] {axis = 1 : i32} : (tensor<2x4xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  %samples = arith.constant dense<[3, 0, 1, 1, 4, -1, 9, 4]> : tensor<8xi32>
  %counts = tt.histogram %samples : tensor<8xi32> -> tensor<4xi32>
  tt.return %joined, %right, %picked, %counts : tensor<4x2xi32>, tensor<4xi32>, tensor<2x2xi32>, tensor<4xi32>
}

tt.func private @collatz_steps(%start: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  cf.br ^test(%start, %c0 : i32, i32)
^test(%n: i32, %steps: i32):
  %more = arith.addi %steps, %c1 : i32
  %done = arith.cmpi sle, %n, %c1 : i32
  cf.cond_br %done, ^end, ^step
^end:
  tt.return %steps : i32
^step:
  %odd = arith.trunci %n : i32 to i1
  %next = scf.if %odd -> i32 {
    %triple = arith.muli %n, %c3 : i32
    %up = arith.addi %triple, %c1 : i32
    scf.yield %up : i32
  } else {
    %down = arith.shrui %n, %c1 : i32
    scf.yield %down : i32
  }
  cf.br ^test(%next, %more : i32, i32)
}

// The combination (a, b) -> b shows the order, and the map's elements loop for different lengths.
// REGIONS: dense<[4, 8]>
// REGIONS: dense<{{.}}[10, 9, 7, 4], [26, 21, 15, 8]]>
// REGIONS: dense<{{.}}[100, 101, 107, 102], [105, 108, 116, 103]]>
tt.func @regions() -> (tensor<2xi32>, tensor<2x4xi32>, tensor<2x4xi32>) {
  %x = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>
  %outside = arith.constant 100 : i32
  %last = "tt.reduce"(%x) <{axis = 1 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    tt.reduce.return %b : i32
  }) : (tensor<2x4xi32>) -> tensor<2xi32>
  %sums = "tt.scan"(%x) <{axis = 1 : i32, reverse = true}> ({
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tt.scan.return %sum : i32
  }) : (tensor<2x4xi32>) -> tensor<2x4xi32>
  %mapped = "tt.map_elementwise"(%x) <{pack = 1 : i32}> ({
  ^bb0(%a: i32):
    %steps = tt.call @collatz_steps(%a) : (i32) -> i32
    %sum = arith.addi %steps, %outside : i32
    tt.map_elementwise.return %sum : i32
  }) : (tensor<2x4xi32>) -> tensor<2x4xi32>
  tt.return %last, %sums, %mapped : tensor<2xi32>, tensor<2x4xi32>, tensor<2x4xi32>
}

// Byte 0x72 holds the e2m1 values 1 and 6, and the scales are 2 and 1/2.
// DOTS: dense<{{.}}[-8, -9], [44, 51]]>
// DOTS: dense<{{.}}[448], [112]]>
tt.func @dots() -> (tensor<2x2xi32>, tensor<2x1xi32>) {
  %a = arith.constant dense<[[1, -2], [3, 4]]> : tensor<2x2xi8>
  %b = arith.constant dense<[[5, 6], [7, 8]]> : tensor<2x2xi8>
  %c = arith.constant dense<1> : tensor<2x2xi32>
  %d = tt.dot %a, %b, %c : tensor<2x2xi8> * tensor<2x2xi8> -> tensor<2x2xi32>
  %packed = arith.constant dense<114> : tensor<2x16xi8>
  %scales = arith.constant dense<[[-128], [126]]> : tensor<2x1xi8>
  %twos = arith.constant dense<2.0> : tensor<32x1xbf16>
  %zero = arith.constant dense<0.0> : tensor<2x1xf32>
  %scaled = tt.dot_scaled %packed scale %scales, %twos, %zero lhs = e2m1 rhs = bf16 {fastMath = false}
      : tensor<2x16xi8>, tensor<2x1xi8> * tensor<32x1xbf16> -> tensor<2x1xf32>
  %whole = arith.fptosi %scaled : tensor<2x1xf32> to tensor<2x1xi32>
  tt.return %d, %whole : tensor<2x2xi32>, tensor<2x1xi32>
}

// Carried values change places all at once.
// CONTROL: 55 : i32
// CONTROL: 64 : i32
// CONTROL: 10 : i32
tt.func @control(%n: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %pair:2 = scf.for %i = %c0 to %n step %c1 iter_args(%b = %c1, %a = %c0) -> (i32, i32) : i32 {
    %sum = arith.addi %a, %b : i32
    scf.yield %sum, %b : i32, i32
  }
  %power = scf.while (%p = %c1) : (i32) -> i32 {
    %small = arith.cmpi slt, %p, %pair#1 : i32
    scf.condition(%small) %p : i32
  } do {
  ^bb0(%p: i32):
    %twice = arith.addi %p, %p : i32
    scf.yield %twice : i32
  }
  cf.switch %n : i32, [default: ^end(%c0 : i32), 3: ^end(%c1 : i32), 10: ^end(%n : i32)]
^end(%chosen: i32):
  tt.return %pair#1, %power, %chosen : i32, i32, i32
}

// PRINTS:      pid (0, 0, 0) idx (0) 100%s: (operand 0) -1
// PRINTS-NEXT: pid (0, 0, 0) idx (1) 100%s: (operand 0) 2
// PRINTS-NEXT: pid (0, 0, 0) idx () 100%s: (operand 1) 1.500000
// PRINTS-NEXT: pid (1, 0, 0) idx (0)
tt.func @prints() {
  %x = arith.constant dense<[-1, 2]> : tensor<2xi8>
  %y = arith.constant 1.5 : f16
  tt.print " 100%s: " {hex = false, isSigned = array<i32: 1, 0>} : %x, %y : tensor<2xi8>, f16
  tt.return
}

// ASSERTS: kernel.py:12:4: error: assertion failed: too far, at element (1), in program (2, 0, 0)
tt.func @asserts() {
  %pid = tt.get_program_id x : i32
  %ids = tt.splat %pid : i32 -> tensor<2xi32>
  %limits = arith.constant dense<[9, 2]> : tensor<2xi32>
  %ok = arith.cmpi slt, %ids, %limits : tensor<2xi32>
  tt.assert %ok, "too far" : tensor<2xi1> loc("kernel.py":12:4)
  tt.return
}

tt.func @recursive() {
  // RECURSIVE: :[[@LINE+1]]:{{.*}} error: cannot run the recursive call of @recursive
  tt.call @recursive() : () -> ()
  tt.return
}
