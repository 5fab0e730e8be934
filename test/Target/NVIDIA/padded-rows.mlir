// Of a row of 640 in a tile of 1024, each thread holds five elements. The three beyond cost nothing.
// RUN: tt-opt %s --target=sm_90a --num-warps=4 --disable-pass=triton-specialize-alignment \
// RUN:   | tt-translate --emit=asm | FileCheck %s --implicit-check-not=setp \
// RUN:     --implicit-check-not=ld.global --implicit-check-not=ex2 --implicit-check-not=st.global

// CHECK-COUNT-5: ld.global
// CHECK-COUNT-5: ex2
// CHECK-COUNT-5: st.global
tt.func @padded(%x: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %length = arith.constant dense<640> : tensor<1024xi32>
  %mask = arith.cmpi slt, %i, %length : tensor<1024xi32>
  %base = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %at = tt.addptr %base, %i : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %row = tt.load %at, %mask : tensor<1024x!tt.ptr<f32>>
  %powers = math.exp2 %row : tensor<1024xf32>
  tt.store %at, %powers, %mask : tensor<1024x!tt.ptr<f32>>
  tt.return
}
