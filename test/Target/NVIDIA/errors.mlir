// RUN: tt-opt %s --split-input-file --verify-diagnostics --gpu-module-to-binary

// expected-error @below {{records no target}}
gpu.module @kernels {
}

// -----

module attributes {ttg.target = "sm_90a"} { gpu.module @kernels { gpu.func @tile() kernel {
  // expected-error @below {{tt.make_range has a value that no single thread holds}}
  %0 = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  gpu.return
}}}

// -----

module attributes {ttg.target = "sm_80"} { gpu.module @kernels { gpu.func @old() kernel {
  // expected-error @below {{needs sm_90 or later}}
  ptx.tma_commit
  gpu.return
}}}

// -----

module attributes {ttg.target = "sm_90a"} { gpu.module @kernels { gpu.func @assembly(%x: i32) kernel {
  // expected-error @below {{names none of its 2 operands}}
  %0 = tt.elementwise_inline_asm "mov.b32 $0, $2;" {constraints = "=r,r", packed_element = 1 : i32, pure = false} %x : i32 -> i32
  gpu.return
}}}

// -----

module attributes {ttg.target = "sm_90a"} { gpu.module @kernels { gpu.func @constraint(%x: i32) kernel {
  // expected-error @below {{bad constraint 'v'}}
  %0 = tt.elementwise_inline_asm "mov.b32 $0, $1;" {constraints = "=r,v", packed_element = 1 : i32, pure = false} %x : i32 -> i32
  gpu.return
}}}

// -----

module attributes {ttg.target = "sm_90a"} { gpu.module @kernels { gpu.func @count(%x: i32) kernel {
  // expected-error @below {{the operands take 1 registers, but have 2 constraints}}
  %0 = tt.elementwise_inline_asm "mov.b32 $0, $1;" {constraints = "=r,r,r", packed_element = 1 : i32, pure = false} %x : i32 -> i32
  gpu.return
}}}

// -----

module attributes {ttg.target = "sm_90a"} { gpu.module @kernels { gpu.func @byte(%p: !llvm.ptr<1>, %x: i8) kernel {
  // expected-error @below {{no such atomic on 8-bit elements}}
  %0 = simt.atomic_rmw add, relaxed, gpu, %p, %x : !llvm.ptr<1>, i8
  gpu.return
}}}
