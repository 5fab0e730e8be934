// RUN: tt-opt %s --linalg-bufferize | FileCheck %s
// RUN: tt-run %s --device=interp > %t.before
// RUN: tt-opt %s --linalg-bufferize | tt-run --device=interp | diff %t.before -
// RUN: tt-opt %s --linalg-bufferize --linalg-comprehensive-module-bufferize=allow-return-memref \
// RUN:   | tt-run --device=interp | diff %t.before -

!t = tensor<4xi32>

// The parameter is only read, and the second op works in the first one's buffer.
// CHECK-LABEL: func private @fourth_power
// CHECK-SAME: (%[[T:.*]]: tensor<4xi32>) -> tensor<4xi32>
// CHECK-NEXT: %[[IN:.*]] = bufferization.to_buffer %[[T]] read_only
// CHECK-NEXT: %[[OUT:.*]] = memref.alloc
// CHECK-NEXT: linalg.mul ins(%[[IN]], %[[IN]] : {{.*}}) outs(%[[OUT]] :
// CHECK-NEXT: linalg.mul ins(%[[OUT]], %[[OUT]] : {{.*}}) outs(%[[OUT]] :
// CHECK-NEXT: %[[RESULT:.*]] = bufferization.to_tensor %[[OUT]]
// CHECK-NEXT: return %[[RESULT]]
func.func private @fourth_power(%t: !t) -> !t {
  %square = linalg.mul ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  %r = linalg.mul ins(%square, %square : !t, !t) outs(%square : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: func @main
// CHECK-NEXT: arith.constant dense
// CHECK-NEXT: call @fourth_power
// CHECK-NEXT: return
func.func @main() -> (!t, !t) {
  %data = arith.constant dense<[1, 2, 3, 4]> : !t
  %r = call @fourth_power(%data) : (!t) -> !t
  return %r, %data : !t, !t
}
