// Every allocation, copy and deallocation is listed.
// DEFINE: %{bufferize} = tt-opt %s --linalg-comprehensive-module-bufferize
// RUN: %{bufferize}="allow-return-memref fully-dynamic-layout-maps=false" | FileCheck %s \
// RUN:   --implicit-check-not='memref.{{alloc|copy|dealloc}}' --implicit-check-not=tensor
// RUN: tt-run %s --device=interp > %t.before
// RUN: %{bufferize}=allow-return-memref | tt-run --device=interp | diff %t.before -
// RUN: %{bufferize}="allow-return-memref fully-dynamic-layout-maps=false init-tensor-elimination use-alloca" \
// RUN:   | tt-run --device=interp | diff %t.before -
// RUN: %{bufferize}="allow-return-memref analysis-fuzzer-seed=7" | tt-run --device=interp | diff %t.before -

!t = tensor<4xi32>

// CHECK: memref.global "private" constant @[[DATA:.*]] : memref<4xi32> = dense<[1, 2, 3, 4]>

// A result in the buffer of a parameter is not returned.
// CHECK-LABEL: func private @double
// CHECK-SAME: (%[[T:.*]]: memref<4xi32>) {
// CHECK-NEXT: linalg.add ins(%[[T]], %[[T]] : {{.*}}) outs(%[[T]] :
func.func private @double(%t: !t) -> !t {
  %r = linalg.add ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func private @read_after_write
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK-NEXT: memref.copy %{{.*}}, %[[COPY]]
// CHECK-NEXT: call @double(%[[COPY]])
// CHECK-NEXT: linalg.mul
// CHECK-NEXT: memref.dealloc %[[COPY]]
func.func private @read_after_write(%t: !t) -> !t {
  %twice = call @double(%t) : (!t) -> !t
  %r = linalg.mul ins(%t, %twice : !t, !t) outs(%t : !t) -> !t
  return %r : !t
}

// The two halves do not overlap, and each goes back where it came from.
// CHECK-LABEL: func private @halves
// CHECK-COUNT-2: memref.subview
func.func private @halves(%t: !t) -> !t {
  %low = tensor.extract_slice %t[0] [2] [1] : !t to tensor<2xi32>
  %high = tensor.extract_slice %t[2] [2] [1] : !t to tensor<2xi32>
  %sum = linalg.add ins(%low, %high : tensor<2xi32>, tensor<2xi32>) outs(%low : tensor<2xi32>) -> tensor<2xi32>
  %r = tensor.insert_slice %sum into %t[0] [2] [1] : tensor<2xi32> into !t
  return %r : !t
}

// The whole is copied once, before the slice is taken.
// CHECK-LABEL: func private @round_trip
// CHECK: %[[COPY:.*]] = memref.alloc() : memref<4xi32>
// CHECK-NEXT: memref.copy
// CHECK-NEXT: memref.subview %[[COPY]]
// CHECK: return %[[COPY]]
func.func private @round_trip(%t: !t {bufferization.writable = false}) -> !t {
  %part = tensor.extract_slice %t[1] [2] [1] : !t to tensor<2xi32>
  %square = linalg.mul ins(%part, %part : tensor<2xi32>, tensor<2xi32>) outs(%part : tensor<2xi32>) -> tensor<2xi32>
  %r = tensor.insert_slice %square into %t[1] [2] [1] : tensor<2xi32> into !t
  return %r : !t
}

// One region's write does not harm the other's read.
// CHECK-LABEL: func private @tiles
// CHECK: scf.for %{{.*}} step %{{[^ ]*}} {
// CHECK: scf.if %{{[^ ]*}} {
// CHECK: vector.transfer_write
// CHECK: scf.forall (%{{.*}}) in (2) {
func.func private @tiles(%t: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %nines = arith.constant dense<9> : vector<2xi32>
  %looped = scf.for %i = %c0 to %c4 step %c2 iter_args(%whole = %t) -> !t {
    %first = arith.cmpi eq, %i, %c0 : index
    %next = scf.if %first -> !t {
      %written = vector.transfer_write %nines, %whole[%i] : vector<2xi32>, !t
      scf.yield %written : !t
    } else {
      scf.yield %whole : !t
    }
    scf.yield %next : !t
  }
  %r = scf.forall (%i) in (2) shared_outs(%out = %looped) -> !t {
    %part = tensor.extract_slice %out[%i] [2] [2] : !t to tensor<2xi32>
    %sum = linalg.add ins(%part, %part : tensor<2xi32>, tensor<2xi32>) outs(%part : tensor<2xi32>) -> tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %out[%i] [2] [2] : tensor<2xi32> into !t
    }
  }
  return %r : !t
}

// CHECK-LABEL: func private @swap
// CHECK: scf.for
// CHECK-NEXT: %[[SPARE:.*]] = memref.alloc
// CHECK-COUNT-3: memref.copy
// CHECK-NEXT: memref.dealloc %[[SPARE]]
func.func private @swap(%a: !t, %b: !t) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %y = %b) -> (!t, !t) {
    scf.yield %y, %x : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}

// A tensor that changes shape passes from buffer to buffer.
// CHECK-LABEL: func private @grow
// CHECK: memref.alloc
// CHECK-NEXT: memref.copy
// CHECK: scf.while {{.*}} memref<?xi32>
// CHECK: %[[LONG:.*]] = memref.alloc
// CHECK: memref.copy %[[SHORT:[^,]*]],
// CHECK-NEXT: memref.dealloc %[[SHORT]]
// CHECK: memref.copy
// CHECK: scf.condition{{.*}} %[[LONG]]
func.func private @grow(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %r = scf.while (%short = %t) : (tensor<?xi32>) -> tensor<?xi32> {
    %long = tensor.concat dim(0) %short, %t : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
    %size = tensor.dim %long, %c0 : tensor<?xi32>
    %more = arith.cmpi slt, %size, %c9 : index
    scf.condition(%more) %long : tensor<?xi32>
  } do {
  ^bb0(%next: tensor<?xi32>):
    scf.yield %next : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

// Branches become conditions first. An elementwise op works in the buffer of a dead operand.
// CHECK-LABEL: func private @branches
// CHECK: scf.if
// CHECK: call @double
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK-COUNT-2: linalg.generic {{.*}} outs(%[[NEW]] :
func.func private @branches(%t: !t, %c: i1) -> !t {
  cf.cond_br %c, ^double, ^join(%t : !t)
^double:
  %twice = call @double(%t) : (!t) -> !t
  cf.br ^join(%twice : !t)
^join(%u: !t):
  %square = arith.muli %u, %u : !t
  %r = arith.subi %square, %u : !t
  return %r : !t
}

// A recursive function keeps its arguments, and returns new buffers.
// CHECK-LABEL: func private @recurse
// CHECK: scf.if
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: memref.copy
// CHECK: call @recurse
// CHECK-NEXT: call @double
func.func private @recurse(%t: !t, %n: i32) -> !t {
  %one = arith.constant 1 : i32
  %done = arith.cmpi slt, %n, %one : i32
  %r = scf.if %done -> !t {
    scf.yield %t : !t
  } else {
    %less = arith.subi %n, %one : i32
    %inner = func.call @recurse(%t, %less) : (!t, i32) -> !t
    %twice = func.call @double(%inner) : (!t) -> !t
    scf.yield %twice : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @main
// CHECK: memref.get_global @[[DATA]]
// CHECK: memref.alloc
// CHECK-NEXT: memref.copy
// CHECK-NEXT: call @read_after_write
// CHECK-NEXT: call @halves
// CHECK-NEXT: call @round_trip
// CHECK-NEXT: call @tiles
// CHECK-NEXT: call @swap
// CHECK: %[[GROWN:.*]] = {{.*}}call @grow
// CHECK-NEXT: memref.dealloc
// CHECK: call @recurse
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: call @branches
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: return %[[GROWN]]
func.func @main() -> (tensor<?xi32>, !t) {
  %three = arith.constant 3 : i32
  %true = arith.constant true
  %data = arith.constant dense<[1, 2, 3, 4]> : !t
  %a = call @read_after_write(%data) : (!t) -> !t
  %b = call @halves(%a) : (!t) -> !t
  %c = call @round_trip(%b) : (!t) -> !t
  %d = call @tiles(%c) : (!t) -> !t
  %e:2 = call @swap(%b, %d) : (!t, !t) -> (!t, !t)
  %some = tensor.cast %e#0 : !t to tensor<?xi32>
  %grown = call @grow(%some) : (tensor<?xi32>) -> tensor<?xi32>
  %f = call @recurse(%e#1, %three) : (!t, i32) -> !t
  %g = call @branches(%f, %true) : (!t, i1) -> !t
  return %grown, %g : tensor<?xi32>, !t
}
