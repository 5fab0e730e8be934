// RUN: tt-opt %s --print-analysis=axis-info | FileCheck %s

// CHECK-LABEL: @tile
// CHECK: %arg0: contiguity [1], divisibility [16], constancy [1]
// CHECK: tt.make_range: contiguity [64], divisibility [1073741824], constancy [1]
// CHECK: arith.muli: contiguity [1, 1], divisibility [8, 8], constancy [1, 1]
// CHECK: arith.addi: contiguity [1, 64], divisibility [1, 8], constancy [1, 1]
// CHECK: tt.addptr: contiguity [1, 64], divisibility [2, 16], constancy [1, 1]
// CHECK: tt.trans: contiguity [64, 1], divisibility [16, 2], constancy [1, 1]
// CHECK: tt.reshape: contiguity [1, 1, 4], divisibility [1, 1, 4], constancy [1, 1, 1]
// CHECK: tt.bitcast: contiguity [1, 1], divisibility [2, 2], constancy [1, 1]
tt.func @tile(%base: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %stride: i32 {tt.divisibility = 8 : i32}) {
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %row = tt.expand_dims %range {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %column = tt.expand_dims %range {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %strides = tt.splat %stride : i32 -> tensor<64x1xi32>
  %starts = arith.muli %row, %strides : tensor<64x1xi32>
  %rows = tt.broadcast %starts : tensor<64x1xi32> -> tensor<64x64xi32>
  %columns = tt.broadcast %column : tensor<1x64xi32> -> tensor<64x64xi32>
  %offsets = arith.addi %rows, %columns : tensor<64x64xi32>
  %bases = tt.splat %base : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %pointers = tt.addptr %bases, %offsets : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
  %turned = tt.trans %pointers {order = array<i32: 1, 0>} : tensor<64x64x!tt.ptr<f16>> -> tensor<64x64x!tt.ptr<f16>>
  %cube = tt.reshape %offsets : tensor<64x64xi32> -> tensor<64x16x4xi32>
  %bytes = tt.bitcast %pointers : tensor<64x64x!tt.ptr<f16>> -> tensor<64x64x!tt.ptr<i8>>
  tt.return
}

// A mask changes only at multiples of 16 for <, but anywhere for <=. A select keeps the runs of its condition.
// CHECK-LABEL: @masks
// CHECK: arith.cmpi: {{.*}} constancy [16]
// CHECK-NEXT: arith.cmpi: {{.*}} constancy [1]
// CHECK-NEXT: arith.cmpi: {{.*}} constancy [16]
// CHECK-NEXT: arith.cmpi: {{.*}} constancy [8]
// CHECK-NEXT: arith.select: contiguity [16], divisibility [16], constancy [1]
tt.func @masks(%n: i32 {tt.divisibility = 16 : i32}) {
  %range = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %later = tt.make_range {start = 256 : i32, end = 384 : i32} : tensor<128xi32>
  %limit = tt.splat %n : i32 -> tensor<128xi32>
  %last = arith.constant dense<23> : tensor<128xi32>
  %less = arith.cmpi slt, %range, %limit : tensor<128xi32>
  %at_most = arith.cmpi sle, %range, %limit : tensor<128xi32>
  %more = arith.cmpi sgt, %limit, %range : tensor<128xi32>
  %up_to = arith.cmpi sle, %range, %last : tensor<128xi32>
  %chosen = arith.select %less, %range, %later : tensor<128xi1>, tensor<128xi32>
  tt.return
}

// Signed division keeps runs together only where the dividend cannot be negative.
// CHECK-LABEL: @division
// CHECK: arith.divsi: {{.*}} constancy [16]
// CHECK-NEXT: arith.remsi: contiguity [16], divisibility [16], constancy [1]
// CHECK: arith.divsi: {{.*}} constancy [1]
// CHECK-NEXT: arith.remsi: contiguity [1], divisibility [1], constancy [1]
// CHECK-NEXT: arith.remui: contiguity [16], divisibility [16], constancy [1]
// CHECK: arith.remsi: contiguity [16], divisibility [16], constancy [1]
tt.func @division(%any: i32 {tt.divisibility = 16 : i32}, %natural: i32 {tt.divisibility = 16 : i32}) {
  %range = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %width = arith.constant dense<48> : tensor<128xi32>
  %block = arith.constant 128 : i32
  %id = tt.get_program_id x : i32
  %start = arith.muli %id, %block : i32
  %starts = tt.splat %start : i32 -> tensor<128xi32>
  %index = arith.addi %starts, %range : tensor<128xi32>
  %row = arith.divsi %index, %width : tensor<128xi32>
  %column = arith.remsi %index, %width : tensor<128xi32>

  %anys = tt.splat %any : i32 -> tensor<128xi32>
  %signed = arith.addi %anys, %range : tensor<128xi32>
  %0 = arith.divsi %signed, %width : tensor<128xi32>
  %1 = arith.remsi %signed, %width : tensor<128xi32>
  %2 = arith.remui %signed, %width : tensor<128xi32>

  %zero = arith.constant 0 : i32
  %promise = arith.cmpi sge, %natural, %zero : i32
  llvm.intr.assume %promise : i1
  %naturals = tt.splat %natural : i32 -> tensor<128xi32>
  %promised = arith.addi %naturals, %range : tensor<128xi32>
  %3 = arith.remsi %promised, %width : tensor<128xi32>
  tt.return
}

// CHECK-LABEL: @hints
// CHECK: %arg0: contiguity [8], divisibility [4], constancy [1]
// CHECK: %arg1: contiguity [1], divisibility [1], constancy [1]
// CHECK: arith.xori: contiguity [1, 4], divisibility [1, 16], constancy [2, 1]
tt.func @hints(%x: tensor<32xi32> {tt.contiguity = 8 : i32, tt.divisibility = 4 : i32},
               %float: f32 {tt.divisibility = 16 : i32}, %y: tensor<8x8xi32>, %z: tensor<8x8xi32>) {
  %0 = arith.xori %y, %z {tt.contiguity = dense<[1, 4]> : tensor<2xi32>, tt.divisibility = dense<[1, 16]> : tensor<2xi32>,
                          tt.constancy = dense<[2, 1]> : tensor<2xi32>} : tensor<8x8xi32>
  tt.return
}

// CHECK-LABEL: @control_flow
// CHECK: scf.for: contiguity [32], divisibility [4], constancy [1]
// CHECK-NEXT: %arg2: contiguity [1], divisibility [8], constancy [1]
// CHECK-NEXT: %arg3: contiguity [32], divisibility [4], constancy [1]
// CHECK: scf.if: contiguity [32], divisibility [4], constancy [1]
// CHECK: scf.while: contiguity [1], divisibility [8], constancy [1]
// CHECK: %{{[0-9]+}}: contiguity [1], divisibility [8], constancy [1]
tt.func @control_flow(%n: i32, %which: i1) {
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %step = arith.constant dense<12> : tensor<32xi32>
  %c16 = arith.constant 16 : i32
  %c24 = arith.constant 24 : i32
  %moved = scf.for %i = %c16 to %n step %c24 iter_args(%at = %range) -> tensor<32xi32> : i32 {
    %next = arith.addi %at, %step : tensor<32xi32>
    scf.yield %next : tensor<32xi32>
  }
  %either = scf.if %which -> tensor<32xi32> {
    scf.yield %range : tensor<32xi32>
  } else {
    scf.yield %moved : tensor<32xi32>
  }
  %count = scf.while (%before = %c16) : (i32) -> i32 {
    %more = arith.cmpi slt, %before, %n : i32
    scf.condition(%more) %before : i32
  } do {
  ^bb0(%after: i32):
    %next = arith.addi %after, %c24 : i32
    scf.yield %next : i32
  }
  cf.cond_br %which, ^end(%c16 : i32), ^end(%c24 : i32)
^end(%joined: i32):
  tt.return
}

// Offsets that a loop counts up stay positive. Those that it doubles may not.
// CHECK-LABEL: @carried_signs
// CHECK: arith.divsi: contiguity [1], divisibility [1], constancy [8]
// CHECK: arith.divsi: contiguity [1], divisibility [1], constancy [1]
tt.func @carried_signs(%n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %eight = arith.constant dense<8> : tensor<32xi32>
  %step = arith.constant dense<32> : tensor<32xi32>
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %end:3 = scf.for %i = %c0 to %n step %c1 iter_args(%counted = %range, %doubled = %range, %by = %step)
      -> (tensor<32xi32>, tensor<32xi32>, tensor<32xi32>) : i32 {
    %words = arith.divsi %counted, %eight : tensor<32xi32>
    %others = arith.divsi %doubled, %eight : tensor<32xi32>
    %next = arith.addi %counted, %step : tensor<32xi32>
    %further = arith.addi %doubled, %by : tensor<32xi32>
    %twice = arith.addi %by, %by : tensor<32xi32>
    scf.yield %next, %further, %twice : tensor<32xi32>, tensor<32xi32>, tensor<32xi32>
  }
  tt.return
}
