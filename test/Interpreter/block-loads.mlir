// The interpreter enforces the rules of a 2D block load.

// RUN: %python -c "import numpy; numpy.save(r'%t.npy', numpy.zeros(2048, numpy.float16))"
// DEFINE: %{run} = tt-run %s --device=interp --grid=1 --arg=@%t.npy
// RUN: %{run} --arg=64 --arg=64 --arg=8 --arg=80 --arg=-2
// RUN: not %{run} --arg=32 --arg=64 --arg=8 --arg=80 --arg=0 2>%t
// RUN: not %{run} --arg=0 --arg=60 --arg=8 --arg=80 --arg=0 2>>%t
// RUN: not %{run} --arg=0 --arg=66 --arg=8 --arg=80 --arg=0 2>>%t
// RUN: not %{run} --arg=0 --arg=64 --arg=0 --arg=80 --arg=0 2>>%t
// RUN: not %{run} --arg=0 --arg=64 --arg=8 --arg=72 --arg=0 2>>%t
// RUN: not %{run} --arg=0 --arg=96 --arg=8 --arg=80 --arg=0 2>>%t
// RUN: not %{run} --arg=0 --arg=64 --arg=8 --arg=80 --arg=1 2>>%t
// RUN: not %{run} --arg=0 --arg=64 --arg=8 --arg=1024 --arg=0 2>>%t
// RUN: FileCheck %s < %t

// CHECK: error: {{.*}} its base must be a multiple of 64
// CHECK-COUNT-2: error: {{.*}} its width must be a multiple of 4 from 64
// CHECK: error: {{.*}} its height must be from 1
// CHECK-COUNT-2: error: {{.*}} its pitch must be a multiple of 16 from the width
// CHECK: error: {{.*}} a block must start at a multiple of 4 bytes
// CHECK: error: out of bounds

module attributes {ttg.target = "pvc", "ttg.num-warps" = 1 : i32} {
gpu.module @kernels {
gpu.func @load(%in: !llvm.ptr<1>, %skip: i32, %width: i32, %height: i32, %pitch: i32, %x: i32) kernel {
  %y = arith.constant 0 : i32
  %base = simt.ptradd %in, %skip * 1 : !llvm.ptr<1>, i32
  %block = xe.block_load plain %base[%y, %x], %width, %height, %pitch : !llvm.ptr<1> -> vector<16xf16>
  gpu.return
}
}
}
