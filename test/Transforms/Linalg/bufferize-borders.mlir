// Tensors that come from buffers, or pass through ops that keep them.
// DEFINE: %{bufferize} = tt-opt --linalg-comprehensive-module-bufferize="allow-return-memref allow-unknown-ops"
// RUN: %{bufferize} %s --allow-unregistered-dialect | FileCheck %s
// RUN: sed '/^\/\/ -- unknown/,$d' %s > %t.known
// RUN: tt-run %t.known --device=interp > %t.before
// RUN: %{bufferize} %t.known | tt-run --device=interp | diff %t.before -

!t = tensor<4xi32>

// The tensor keeps its value when the buffer changes.
// CHECK-LABEL: func private @snapshot
// CHECK-SAME: (%[[M:.*]]: memref<4xi32>
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK-NEXT: memref.copy %[[M]], %[[COPY]]
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: return %[[COPY]]
func.func private @snapshot(%m: memref<4xi32>, %x: i32) -> !t {
  %t = bufferization.to_tensor %m : memref<4xi32> to !t
  linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
  return %t : !t
}

// CHECK-LABEL: func private @in_destination
// CHECK-NEXT: linalg.add
// CHECK-NEXT: return
func.func private @in_destination(%m: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to !t
  %twice = linalg.add ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  bufferization.materialize_in_destination %twice in writable %m : (!t, memref<4xi32>) -> ()
  return
}

// Views in different memory spaces have no common type.
// CHECK-LABEL: func private @spaces
// CHECK: memref.copy %{{.*}} : memref<4xi32, 1> to memref<4xi32>
// CHECK: arith.select
func.func private @spaces(%m: memref<4xi32, 1>, %t: !t, %c: i1) -> !t {
  %far = bufferization.to_tensor %m restrict : memref<4xi32, 1> to !t
  %r = arith.select %c, %far, %t : !t
  return %r : !t
}

// CHECK-LABEL: func private @other_regions
// CHECK-NOT: memref.alloc
// CHECK: affine.for %{{.*}} = 0 to 4 {
// CHECK-NOT: memref.alloc
// CHECK: return
func.func private @other_regions(%t: !t, %x: i32) -> !t {
  %r = affine.for %i = 0 to 4 iter_args(%a = %t) -> !t {
    %b = scf.index_switch %i -> !t
    case 1 {
      %changed = tensor.insert %x into %a[%i] : !t
      scf.yield %changed : !t
    }
    default {
      scf.yield %a : !t
    }
    %c = affine.if affine_set<(i) : (i - 3 >= 0)>(%i) -> !t {
      %changed = tensor.insert %x into %b[%i] : !t
      affine.yield %changed : !t
    } else {
      affine.yield %b : !t
    }
    affine.yield %c : !t
  }
  return %r : !t
}

func.func @main() -> (!t, !t, !t) {
  %seven = arith.constant 7 : i32
  %data = arith.constant dense<[1, 2, 3, 4]> : !t
  %own = bufferization.alloc_tensor() copy(%data) : !t
  %m = bufferization.to_buffer %own : !t to memref<4xi32>
  %old = call @snapshot(%m, %seven) : (memref<4xi32>, i32) -> !t
  call @in_destination(%m) : (memref<4xi32>) -> ()
  %new = bufferization.to_tensor %m : memref<4xi32> to !t
  %changed = call @other_regions(%old, %seven) : (!t, i32) -> !t
  return %old, %new, %changed : !t, !t, !t
}

// -- unknown
// What an unknown op has seen or made is not written.
// CHECK-LABEL: func @unknown
// CHECK: %[[SEEN:.*]] = bufferization.to_tensor
// CHECK-NEXT: %[[MADE:.*]] = "other.op"(%[[SEEN]])
// CHECK-NEXT: bufferization.to_buffer %[[MADE]] read_only
// CHECK-COUNT-2: memref.alloc
func.func @unknown(%t: !t, %x: i32, %i: index) -> (!t, !t) {
  %made = "other.op"(%t) : (!t) -> !t
  %a = tensor.insert %x into %t[%i] : !t
  %b = tensor.insert %x into %made[%i] : !t
  return %a, %b : !t, !t
}
