// RUN: tt-opt %s --target=sm_120 | tt-translate --emit=asm | FileCheck %s
// RUN: sed 's/e2m1x2/e4m3x2/' %s | tt-opt --target=sm_120 | tt-translate --emit=asm | FileCheck %s --check-prefix=PLAIN
// RUN: %if ptxas %{ tt-opt %s --target=sm_100 | tt-translate --emit=obj -o %t.cubin %}
// RUN: %if ptxas %{ tt-opt %s --target=sm_120 | tt-translate --emit=obj -o %t.cubin %}

// CHECK: .target sm_120a
// PLAIN: .target sm_120{{$}}
tt.func @pack(%out: !tt.ptr<i32>, %x: f32, %y: f32) {
  %pair = tt.elementwise_inline_asm "{ .reg .b8 t; cvt.rn.satfinite.e2m1x2.f32 t, $1, $2; cvt.u32.u8 $0, t; }"
      {constraints = "=r,f,f", packed_element = 1 : i32, pure = true} %x, %y : f32, f32 -> i32
  tt.store %out, %pair : !tt.ptr<i32>
  tt.return
}
