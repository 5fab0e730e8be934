// RUN: tt-run %s --device=interp --entry=unpack | FileCheck %s --check-prefix=UNPACK
// RUN: tt-run %s --device=interp --entry=floats | FileCheck %s --check-prefix=FLOATS
// RUN: tt-run %s --device=interp --entry=bits | FileCheck %s --check-prefix=BITS
// RUN: tt-run %s --device=interp --entry=carries | FileCheck %s --check-prefix=CARRIES
// RUN: tt-run %s --device=interp --entry=roundings | FileCheck %s --check-prefix=ROUNDINGS
// RUN: not tt-run %s --device=interp --entry=refused 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: not tt-run %s --device=interp --entry=unknown_symbol 2>&1 | FileCheck %s --check-prefix=SYMBOL

// Four bytes share a register, and each result has its own.
// UNPACK: dense<[-8, -1, 6, 7]>
tt.func @unpack() -> tensor<4xi32> {
  %x = arith.constant dense<[-8, 1, -2, 7]> : tensor<4xi8>
  %y = tt.elementwise_inline_asm "{ .reg .b8 b<4>; mov.b32 {b0, b1, b2, b3}, $4; cvt.s32.s8 $0, b0;\0Acvt.u32.u8 $1, b1; neg.s32 $1, $1; // bits 16 to 18\0Abfe.u32 $2, $4, 16, 3; shr.u32 $3, $4, 24; }"
      {constraints = "=r,=r,=r,=r,r", packed_element = 4 : i32, pure = true} %x : tensor<4xi8> -> tensor<4xi32>
  tt.return %y : tensor<4xi32>
}

// FLOATS: dense<[3, 10, 21, 448]>
// FLOATS: dense<[15360, 16384, 16896, 17408]>
tt.func @floats() -> (tensor<4xi32>, tensor<4xi16>) {
  %x = arith.constant dense<[-1.5, 2.0, 3.0, 40.0]> : tensor<4xf32>
  %y = tt.elementwise_inline_asm "{ .reg .pred p; .reg .f32 t; .reg .b16 pair, low; .reg .b32 wide; fma.rn.f32 t, $1, $1, $1; setp.lt.f32 p, $1, 0f00000000; @p mov.f32 t, 3.0; @!p fma.rn.f32 t, $1, $1, t; cvt.rn.satfinite.e4m3x2.f32 pair, $1, t; cvt.rn.f16x2.e4m3x2 wide, pair; mov.b32 {low, _}, wide; setp.gt.f32 p, t, 100.0; @p cvt.f32.f16 t, low; cvt.rzi.s32.f32 $0, t; }"
      {constraints = "=r,f", packed_element = 1 : i32, pure = true} %x : tensor<4xf32> -> tensor<4xi32>
  %h = arith.constant dense<[0.5, 1.0, 1.5, 2.0]> : tensor<4xf16>
  %twice = tt.elementwise_inline_asm "add.f16x2 $0, $1, $1;" {constraints = "=r,r", packed_element = 2 : i32, pure = true}
      %h : tensor<4xf16> -> tensor<4xi16>
  tt.return %y, %twice : tensor<4xi32>, tensor<4xi16>
}

// 0x01020304 with its bytes reversed, masked by 0xff00ff and or-ed with 0x100; 0x01020304 times -256.
// BITS: 196865 : i32
// BITS: -4328719360 : i64
tt.func @bits() -> (i32, i64) {
  %x = arith.constant 16909060 : i32
  %y:2 = tt.elementwise_inline_asm "prmt.b32 $0, $2, 0, 0x0123; lop3.b32 $0, $0, 0xff00ff, 0x100, 0xea; mul.wide.s32 $1, $2, -256;"
      {constraints = "=r,=l,r", packed_element = 1 : i32, pure = true} %x : i32 -> i32, i64
  tt.return %y#0, %y#1 : i32, i64
}

// 0xffffffff squared, plus 0xffffffff, is 0xffffffff00000000. The inner t hides the outer one only within its braces.
// CARRIES: 0 : i32
// CARRIES: -1 : i32
// CARRIES: 6 : i32
tt.func @carries() -> (i32, i32, i32) {
  %x = arith.constant -1 : i32
  %y:3 = tt.elementwise_inline_asm "{ .reg .b32 t; mov.b32 t, 7; { .reg .b32 t; mad.lo.cc.u32 t, $3, $3, $3; mov.b32 ${0}, t; } madc.hi.u32 $1, $3, $3, 0; sub.cc.u32 $2, 0, 1; subc.u32 $2, t, 0; }"
      {constraints = "=r,=r,=r,r", packed_element = 1 : i32, pure = true} %x : i32 -> i32, i32, i32
  tt.return %y#0, %y#1, %y#2 : i32, i32, i32
}

// The bits of the f32 above 1, of the one below it, and of -1.
// ROUNDINGS: 1065353217 : i32
// ROUNDINGS: 1065353215 : i32
// ROUNDINGS: -1082130432 : i32
tt.func @roundings() -> (i32, i32, i32) {
  %tiny = arith.constant -1.0e-30 : f32
  %y:3 = tt.elementwise_inline_asm "sub.rp.f32 $0, 1.0, $3; fma.rz.f32 $1, $3, 1.0, 1.0; copysign.f32 $2, $3, 1.0;"
      {constraints = "=r,=r,=r,f", packed_element = 1 : i32, pure = true} %tiny : f32 -> i32, i32, i32
  tt.return %y#0, %y#1, %y#2 : i32, i32, i32
}

tt.func @refused() -> i32 {
  // REFUSED: :[[@LINE+1]]:{{.*}} error: the interpreter cannot run the PTX "mov.u32 $0, %smid"
  %id = tt.elementwise_inline_asm "mov.u32 $0, %smid;" {constraints = "=r", packed_element = 1 : i32, pure = false} -> i32
  tt.return %id : i32
}

tt.func @unknown_symbol() -> f32 {
  %x = arith.constant 1.0 : f32
  // SYMBOL: :[[@LINE+1]]:{{.*}} error: the interpreter cannot run "__nv_cube"
  %y = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "__nv_cube"} : (f32) -> f32
  tt.return %y : f32
}
