// Minima and maxima of a quiet or signalling NaN and a number that cannot be one, in either order.
// RUN: tt-opt %s --target=cpu | tt-run --device=cpu --arg=2143289344 --arg=3 | FileCheck %s
// RUN: tt-opt %s --target=cpu | tt-run --device=cpu --arg=2139095041 --arg=3 | FileCheck %s

// CHECK-COUNT-4: {{^}}3
// CHECK-COUNT-4: {{^0x[7F]F[89A-F]}}
func.func @main(%bits: i32, %n: i32) -> (f32, f32, f32, f32, f32, f32, f32, f32) {
  %x = arith.bitcast %bits : i32 to f32
  %y = arith.sitofp %n : i32 to f32
  %z = arith.uitofp %n : i32 to f32
  %0 = arith.maxnumf %x, %y : f32
  %1 = arith.maxnumf %z, %x : f32
  %2 = arith.minnumf %x, %y : f32
  %3 = arith.minnumf %z, %x : f32
  %4 = arith.maximumf %x, %y : f32
  %5 = arith.maximumf %z, %x : f32
  %6 = arith.minimumf %x, %y : f32
  %7 = arith.minimumf %z, %x : f32
  return %0, %1, %2, %3, %4, %5, %6, %7 : f32, f32, f32, f32, f32, f32, f32, f32
}
