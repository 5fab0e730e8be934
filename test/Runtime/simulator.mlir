// The simulator of PTX gives results and prints, and stops at what a GPU would not run.

// REQUIRES: mock-cuda
// RUN: tt-translate %s -o %t.binary
// DEFINE: %{run} = %simulate tt-run %t.binary --device=cuda --arg=empty:4
// RUN: %{run} --entry=store --arg=12 --save=0=%t.npy | FileCheck %s --check-prefix=STORED
// RUN: %python -c "import numpy; assert numpy.load('%t.npy').view(numpy.int32)[3] == 12"
// RUN: not %{run} --entry=store --arg=16 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: not %{run} --entry=store --arg=2 2>&1 | FileCheck %s --check-prefix=ALIGNMENT
// RUN: not %{run} --entry=store --arg=-4 2>&1 | FileCheck %s --check-prefix=ASSERTION
// RUN: not %{run} --entry=stuck 2>&1 | FileCheck %s --check-prefix=STUCK

// STORED: offset 12

// BOUNDS: store, block (0, 0, 0), thread 0, at "st.global{{.*}}": the 4 bytes at 0x{{.*}} are out of bounds
// ALIGNMENT: are misaligned
// ASSERTION: k.py:3: store: block: [0,0,0], thread: [0,0,0] Assertion `negative` failed.
// STUCK: at "bar.sync {{.*}}, 64": all threads wait
module attributes {ttg.target = "sm_90a", "ttg.num-warps" = 1 : i32} {
gpu.module @kernels {
gpu.func @store(%p: !llvm.ptr<1>, %offset: i32) kernel {
  %zero = arith.constant 0 : i32
  %fits = arith.cmpi sge, %offset, %zero : i32
  cf.assert %fits, "negative" loc("k.py":3:1)
  %at = simt.ptradd %p, %offset * 1 : !llvm.ptr<1>, i32
  simt.store %at, %offset : !llvm.ptr<1>, i32
  simt.printf "offset %d\0A", %offset : i32
  gpu.return
}
gpu.func @stuck(%p: !llvm.ptr<1>) kernel {
  %one = arith.constant 1 : i32
  simt.named_barrier %one {threads = 64 : i32}
  gpu.return
}
}
}
