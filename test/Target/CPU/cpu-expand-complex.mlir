// RUN: tt-opt %s --cpu-expand-complex | FileCheck %s
// RUN: %python %S/Inputs/complex_ops.py %t

// CHECK-LABEL: @product
// CHECK-NOT: extf
// CHECK-COUNT-4: arith.mulf {{.*}} : f32
// CHECK: complex.create
func.func @product(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %c = complex.mul %a, %b : complex<f32>
  return %c : complex<f32>
}

// CHECK-LABEL: @size
// CHECK: math.sqrt {{.*}} : f64
// CHECK: arith.truncf {{.*}} : f64 to f32
func.func @size(%a: complex<f32>) -> f32 {
  %c = complex.abs %a : complex<f32>
  return %c : f32
}

// CHECK-LABEL: @part
// CHECK-NEXT: complex.im
// CHECK-NEXT: return
func.func @part(%a: complex<f32>) -> f32 {
  %c = complex.im %a : complex<f32>
  return %c : f32
}
