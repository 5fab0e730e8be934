// Pairs of bytes become 16-bit floats together, and come out of a loaded half with one instruction.
// RUN: tt-opt %s --target=sm_90a --num-warps=1 | tt-translate --emit=asm | FileCheck %s
// RUN: sed s/sitofp/uitofp/ %s | tt-opt --target=sm_90a --num-warps=1 | tt-translate --emit=asm | FileCheck %s --check-prefix=UNSIGNED
// RUN: tt-opt %s --target=sm_80 --num-warps=1 | tt-translate --emit=obj -o %t.cubin
// RUN: tt-opt %s --target=sm_75 --num-warps=1 | tt-translate --emit=asm | FileCheck %s --check-prefix=OLDER

// CHECK: ld.global.b16
// CHECK-NOT: shr
// CHECK: prmt.b32 [[WORD:%[a-z_0-9]+]], {{.*}}, 0x4140;
// CHECK: lop3.b32 [[LOW:%[a-z_0-9]+]], [[WORD]], 0x007f007f, 0x43004300, 0xea;
// CHECK: lop3.b32 [[HIGH:%[a-z_0-9]+]], [[WORD]], 0x00800080, 0x43004300, 0xea;
// CHECK: fma.rn.bf16x2 {{.*}}, [[HIGH]], {{.*}}, [[LOW]];
// CHECK: xor.b32 {{.*}}, [[WORD]], 1686135936;
// CHECK: sub.rn.f16x2
// UNSIGNED-COUNT-2: fma.rn.bf16x2
// OLDER-NOT: bf16x2
tt.func public @widen(%in: !tt.ptr<i8> {tt.divisibility = 2 : i32}, %brain: !tt.ptr<bf16> {tt.divisibility = 16 : i32},
                      %half: !tt.ptr<f16> {tt.divisibility = 16 : i32}) {
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %ins = tt.splat %in : !tt.ptr<i8> -> tensor<64x!tt.ptr<i8>>
  %from = tt.addptr %ins, %range : tensor<64x!tt.ptr<i8>>, tensor<64xi32>
  %bytes = tt.load %from : tensor<64x!tt.ptr<i8>>
  %x = arith.sitofp %bytes : tensor<64xi8> to tensor<64xbf16>
  %brains = tt.splat %brain : !tt.ptr<bf16> -> tensor<64x!tt.ptr<bf16>>
  %first = tt.addptr %brains, %range : tensor<64x!tt.ptr<bf16>>, tensor<64xi32>
  tt.store %first, %x : tensor<64x!tt.ptr<bf16>>
  %y = arith.sitofp %bytes : tensor<64xi8> to tensor<64xf16>
  %halves = tt.splat %half : !tt.ptr<f16> -> tensor<64x!tt.ptr<f16>>
  %second = tt.addptr %halves, %range : tensor<64x!tt.ptr<f16>>, tensor<64xi32>
  tt.store %second, %y : tensor<64x!tt.ptr<f16>>
  tt.return
}
