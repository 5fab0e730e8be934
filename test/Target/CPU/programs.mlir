// Machine code prints what the interpreter prints.
// RUN: tt-run %s --device=interp > %t.want
// RUN: tt-opt %s --cpu-set-target | tt-translate | tt-run > %t.got
// RUN: diff %t.want %t.got
// RUN: tt-run %s --device=cpu --threads=3 | diff %t.want -
// RUN: FileCheck %s < %t.got

func.func private @printMemrefI32(memref<*xi32>)
func.func private @printI64(i64)
func.func private @printNewline()
memref.global "private" constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
memref.global "private" @sevens : memref<600xi32> = dense<7>

func.func private @factorial(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %small = arith.cmpi sle, %n, %one : i64
  cf.cond_br %small, ^done(%one : i64), ^more
^done(%result: i64):
  return %result : i64
^more:
  %less = arith.subi %n, %one : i64
  %rest = call @factorial(%less) : (i64) -> i64
  %product = arith.muli %n, %rest : i64
  cf.br ^done(%product : i64)
}

func.func private @control_flow() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  // CHECK: 3628800
  %ten = arith.constant 10 : i64
  %f = call @factorial(%ten) : (i64) -> i64
  call @printI64(%f) : (i64) -> ()
  call @printNewline() : () -> ()
  // CHECK-NEXT: 2
  %from = arith.constant -10 : i8
  %to = arith.constant 17 : i8
  %step = arith.constant 20 : i8
  %trips = scf.for %i = %from to %to step %step iter_args(%n = %c0) -> index : i8 {
    %more = arith.addi %n, %c1 : index
    scf.yield %more : index
  }
  vector.print %trips : index
  // CHECK-NEXT: 8
  %power = scf.while (%x = %c1) : (index) -> index {
    %below = arith.cmpi slt, %x, %c5 : index
    scf.condition(%below) %x : index
  } do {
  ^bb0(%x: index):
    %twice = arith.addi %x, %x : index
    scf.yield %twice : index
  }
  vector.print %power : index
  affine.for %i = -3 to 4 step 3 {
    %q = affine.apply affine_map<(d0) -> (d0 floordiv 2 * 100 + d0 mod 5 * 10 + d0 ceildiv 7 + 500)>(%i)
    %v = scf.index_switch %i -> index
    case 3 { scf.yield %c1 : index }
    default { scf.yield %q : index }
    affine.if affine_set<(d0) : (d0 >= 0)>(%i) {
      vector.print str "not negative: "
    }
    vector.print %v : index
  }
  return
}

func.func private @views() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %box = memref.subview %table[%c1, %c1] [2, %c2] [1, 2] : memref<3x4xi32> to memref<2x?xi32, strided<[4, 2], offset: ?>>
  %turned = memref.transpose %box (i, j) -> (j, i) : memref<2x?xi32, strided<[4, 2], offset: ?>> to memref<?x2xi32, strided<[2, 4], offset: ?>>
  %copy = memref.alloc(%c2) {alignment = 256} : memref<?x2xi32>
  memref.copy %turned, %copy : memref<?x2xi32, strided<[2, 4], offset: ?>> to memref<?x2xi32>
  %flat = memref.collapse_shape %copy [[0, 1]] : memref<?x2xi32> into memref<?xi32>
  %column = memref.expand_shape %flat [[0, 1, 2]] output_shape [%c1, 4, 1] : memref<?xi32> into memref<?x4x1xi32>
  %any = memref.cast %flat : memref<?xi32> to memref<*xi32>
  // CHECK: [5, 9, 7, 11]
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  %third = memref.load %column[%c0, %c2, %c0] : memref<?x4x1xi32>
  %size = memref.dim %any, %c0 : memref<*xi32>
  %rank = memref.rank %any : memref<*xi32>
  // CHECK-NEXT: 7
  // CHECK-NEXT: 4
  // CHECK-NEXT: 1
  vector.print %third : i32
  vector.print %size : index
  vector.print %rank : index
  memref.dealloc %copy : memref<?x2xi32>
  return
}

func.func private @vectors() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %none = arith.constant -1 : i32
  %table = memref.get_global @table : memref<3x4xi32>
  // CHECK-NEXT: ( 6, 10, -1, -1, -1 )
  %down = vector.transfer_read %table[%c1, %c2], %none {permutation_map = affine_map<(i, j) -> (i)>} : memref<3x4xi32>, vector<5xi32>
  vector.print %down : vector<5xi32>
  // CHECK-NEXT: 13
  %sum = vector.reduction <add>, %down : vector<5xi32> into i32
  vector.print %sum : i32
  %two = vector.create_mask %c2 : vector<4xi1>
  %offsets = arith.constant dense<[7, 2, 100000000, -100000000]> : vector<4xi32>
  %other = vector.broadcast %none : i32 to vector<4xi32>
  // CHECK-NEXT: ( 11, 6, -1, -1 )
  %picked = vector.gather %table[%c1, %c0] [%offsets], %two, %other : memref<3x4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %picked : vector<4xi32>
  // CHECK-NEXT: ( -1, -1, 6, -1, 11, 6, -1, 11 )
  %bytes = memref.alloca() : memref<8xi8>
  %narrow = arith.trunci %picked : vector<4xi32> to vector<4xi8>
  %ones = arith.constant dense<-1> : vector<8xi8>
  %c4 = arith.constant 4 : index
  vector.store %ones, %bytes[%c0] : memref<8xi8>, vector<8xi8>
  vector.scatter %bytes[%c0] [%offsets], %two, %narrow : memref<8xi8>, vector<4xi32>, vector<4xi1>, vector<4xi8>
  vector.maskedstore %bytes[%c4], %two, %narrow : memref<8xi8>, vector<4xi1>, vector<4xi8>
  %all = vector.load %bytes[%c0] : memref<8xi8>, vector<8xi8>
  vector.print %all : vector<8xi8>
  // CHECK-NEXT: ( ( 11, 6 ), ( 6, 10 ), ( -1, -1 ), ( -1, 13 ) )
  %rows = vector.broadcast %picked : vector<4xi32> to vector<2x4xi32>
  %mixed = vector.shuffle %down, %picked [0, 1, 7, 8] : vector<5xi32>, vector<4xi32>
  %changed = vector.insert %sum, %mixed[3] : i32 into vector<4xi32>
  %both = vector.insert %changed, %rows[1] : vector<4xi32> into vector<2x4xi32>
  %turned = vector.transpose %both, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
  vector.print %turned : vector<4x2xi32>
  return
}

func.func private @threads() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c200 = arith.constant 200 : index
  %c600 = arith.constant 600 : index
  %zero = arith.constant 0 : i32
  %half = arith.constant 0.5 : f32
  %sevens = memref.get_global @sevens : memref<600xi32>
  %total = memref.alloca() : memref<f32>
  memref.store %half, %total[] : memref<f32>
  scf.parallel (%i, %j) = (%c1, %c0) to (%c600, %c200) step (%c3, %c1) {
    %n = arith.index_cast %j : index to i32
    %0 = memref.atomic_rmw addi %n, %sevens[%i] : (i32, memref<600xi32>) -> i32
    %1 = memref.atomic_rmw addf %half, %total[] : (f32, memref<f32>) -> f32
  }
  // CHECK-NEXT: 3984200
  %sum = scf.parallel (%i) = (%c0) to (%c600) step (%c1) init (%zero) -> i32 {
    %x = memref.load %sevens[%i] : memref<600xi32>
    scf.reduce(%x : i32) {
    ^bb0(%a: i32, %b: i32):
      %c = arith.addi %a, %b : i32
      scf.reduce.return %c : i32
    }
  }
  vector.print %sum : i32
  // CHECK-NEXT: 20000.5
  %halves = memref.load %total[] : memref<f32>
  vector.print %halves : f32
  return
}

func.func @main() {
  call @control_flow() : () -> ()
  call @views() : () -> ()
  call @vectors() : () -> ()
  call @threads() : () -> ()
  return
}
