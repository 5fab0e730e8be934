// A negation that is kept across a barrier differs from thread to thread. Intel's runtime for CPUs misses that in a
// plain OpFNegate.

// REQUIRES: opencl
// RUN: %python -c "import numpy; numpy.save('%t.npy', numpy.arange(128, dtype='f4'))"
// RUN: tt-run %s --device=interp --arg=@%t.npy --arg=3 --save=0=%t.wanted.npy
// RUN: env %opencl tt-run %s --device=opencl --arg=@%t.npy --arg=3 --save=0=%t.got.npy
// RUN: cmp %t.wanted.npy %t.got.npy

module attributes {ttg.target = "spirv", "ttg.num-warps" = 4 : i32} {
  gpu.module @kernels {
    gpu.func @kernel(%p: !llvm.ptr<1>, %trips: i32) kernel {
      %0 = arith.constant 0 : i32
      %1 = arith.constant 1 : i32
      %id = gpu.thread_id x
      %i = arith.index_cast %id : index to i32
      %at = simt.ptradd %p, %i * 4 : !llvm.ptr<1>, i32
      %x = simt.load %at : !llvm.ptr<1> -> f32
      %negated = arith.negf %x : f32
      scf.for %trip = %0 to %trips step %1 : i32 {
        gpu.barrier
        %y = simt.load %at : !llvm.ptr<1> -> f32
        %z = math.fma %y, %y, %negated : f32
        simt.store %at, %z : !llvm.ptr<1>, f32
      }
      gpu.return
    }
  }
}
