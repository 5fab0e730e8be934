// What the CUDA runtime asks of the driver, seen through a mock of it.

// REQUIRES: mock-cuda
// RUN: %python -c "import numpy; numpy.save('%t.npy', numpy.arange(4096, dtype='f2').reshape(16, 256))"
// RUN: tt-translate %s -o %t.binary
// DEFINE: %{run} = env %mock_cuda tt-run %t.binary --arg=@%t.npy

// RUN: %{run} --arg=256 --grid=1000,2 --save=0=%t.out.npy | FileCheck %s --check-prefix=FAST
// RUN: cmp %t.npy %t.out.npy
// FAST: tensor map: type 6, swizzle 3, base at 16, (size 256, stride 0, box 64), (size 16, stride 512, box 8)
// FAST-NEXT: launch fast: grid 132 1 1, threads 384, shared 65536, cluster 2, pdl

// RUN: %{run} --arg=255 --grid=1000,2 | FileCheck %s --check-prefix=GENERAL
// GENERAL-NOT: tensor map
// GENERAL: launch copy: grid 1000 2 1, threads 128, shared 0, pdl

// RUN: %{run} --arg=256 --grid=4,0 | FileCheck %s --check-prefix=EMPTY
// EMPTY: load
// EMPTY-NOT: launch

// RUN: not %{run} --arg=255 --grid=1,65536 2>&1 | FileCheck %s --check-prefix=TALL
// TALL: error: the grid needs 65536 blocks along y, and the device allows 65535

// RUN: env MOCK_CUDA_FAIL=cubin %{run} --arg=255 | FileCheck %s --check-prefix=JIT
// JIT: load ptx: 0
// JIT-NEXT: launch copy

// RUN: not env MOCK_CUDA_FAIL=kernel %{run} --arg=255 --save=0=%t.binary 2>&1 | FileCheck %s --check-prefix=FAULT
// RUN: grep gpu.binary %t.binary
// FAULT: launch.mlir:{{.*}} error: the kernel failed: mock failure

// RUN: not env MOCK_CUDA_FAIL=init %{run} --arg=255 2>&1 | FileCheck %s --check-prefix=NO-DEVICE
// NO-DEVICE: error: cuInit failed

// The events enclose the launch and not the clearing of the cache, and the runs fill 20 ms.
// RUN: %{run} --arg=255 --benchmark=%t.json | FileCheck %s --check-prefix=CALLS
// RUN: FileCheck %s --check-prefix=TIMES < %t.json
// CALLS: clear 256 MB
// TIMES: {"median_us": {{19\.9|20\.0}}{{.*}} "runs": {{199|200}}, "variant": "copy"}

module attributes {ttg.target = "sm_90a", ttg.pdl = true} {
  gpu.module @kernels {
    tt.func private @plan(%p: !tt.ptr<f16>, %n: i32) -> (i1, i32, i32, i32, !ttng.tensor_map) attributes {ttg.launch_function} {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %c8 = arith.constant 8 : i32
      %c16 = arith.constant 16 : i32
      %one = arith.constant 1 : i64
      %rest = arith.remsi %n, %c8 : i32
      %applies = arith.cmpi eq, %rest, %c0 : i32
      %programs = tt.get_num_programs x : i32
      %most = ttg.num_multiprocessors
      %blocks = arith.minsi %programs, %most : i32
      %stride = arith.extsi %n : i32 to i64
      %base = tt.addptr %p, %c8 : !tt.ptr<f16>, i32
      %map = ttng.make_tensor_map %base, [%c16, %n], [%stride, %one] {box = array<i32: 8, 64>, swizzle = 128 : i32} : !tt.ptr<f16>
      tt.return %applies, %blocks, %c1, %c1, %map : i1, i32, i32, i32, !ttng.tensor_map
    }
    gpu.func @fast(%p: !llvm.ptr<1>, %n: i32, %map: !ttng.tensor_map) kernel attributes {
        ttg.variant_of = @copy, ttg.launch = @plan, "ttg.num-warps" = 12 : i32, ttg.shared = 65536 : i32, ttg.cluster = 2 : i32} {
      gpu.return
    }
    gpu.func @copy(%p: !llvm.ptr<1>, %n: i32) kernel attributes {tt.signature = (!tt.ptr<f16>, i32) -> ()} {
      gpu.return
    }
  }
}
