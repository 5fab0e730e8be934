// RUN: tt-opt %s --gpu-split-wide-shuffles | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --gpu-split-wide-shuffles | tt-run --device=interp --entry=main | diff %t -
// RUN: tt-opt %s --test-gpu-rewrite | tt-run --device=interp --entry=main | diff %t -

// CHECK-COUNT-2: gpu.shuffle down {{.*}} : i32
// CHECK: arith.bitcast {{.*}} : i64 to f64
// CHECK-COUNT-2: gpu.shuffle xor {{.*}} : i32
// CHECK: gpu.shuffle up {{.*}} : f32
func.func @main() {
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %three = arith.constant 3 : i32
  %width = arith.constant 20 : i32
  %scale = arith.constant -123456789012345 : i64
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c20, %sy = %c1, %sz = %c1) {
    %i = arith.index_cast %tx : index to i64
    %n = arith.muli %i, %scale : i64
    %x = arith.sitofp %n : i64 to f64
    %y = arith.truncf %x : f64 to f32
    %a, %has_a = gpu.shuffle down %x, %three, %width : f64
    %b, %has_b = gpu.shuffle xor %n, %three, %width : i64
    %c, %has_c = gpu.shuffle up %y, %three, %width : f32
    gpu.printf "%a %d %lld %d %a %d\n", %a, %has_a, %b, %has_b, %c, %has_c : f64, i1, i64, i1, f32, i1
    gpu.terminator
  }
  return
}
