// What the HIP runtime asks of its library, seen through a mock of it.

// REQUIRES: mock-hip
// RUN: %python -c "import numpy; numpy.save('%t.npy', numpy.arange(256, dtype='i4'))"
// RUN: tt-opt %s --target=gfx942 --num-warps=4 | tt-translate -o %t.binary
// DEFINE: %{run} = env %mock_hip tt-run %t.binary --arg=@%t.npy

// RUN: %{run} --grid=1000,2 --save=0=%t.out.npy | FileCheck %s
// RUN: cmp %t.npy %t.out.npy
// CHECK: load a code object for machine 0x4c
// CHECK-NEXT: {{^}}launch fill: grid 1000 2 1, threads 256 1 1, dynamic LDS 0

// Source is compiled for the device.
// RUN: env MOCK_HIP_CHIP=gfx90a %mock_hip tt-run %s --device=hip --arg=@%t.npy | FileCheck %s --check-prefix=SOURCE
// SOURCE: load a code object for machine 0x3f
// SOURCE-NEXT: launch fill

// RUN: tt-opt %s --target=gfx942 --cooperative | env %mock_hip tt-run --arg=@%t.npy | FileCheck %s --check-prefix=TOGETHER
// TOGETHER: cooperative launch fill

// RUN: %{run} --grid=4,0 | FileCheck %s --check-prefix=EMPTY
// EMPTY: load
// EMPTY-NOT: launch

// RUN: not %{run} --grid=16777216 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE: error: the grid needs 16777216 blocks along x, and the device allows 16777215 of 256 threads

// RUN: not env MOCK_HIP_CHIP=gfx90a %{run} 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: error: this program is for gfx942, and the device is gfx90a

// RUN: not env MOCK_HIP_CHIP=gfx1100 %mock_hip tt-run %s --device=hip --arg=@%t.npy 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: there is no pipeline for the target 'gfx1100'

// RUN: not env MOCK_HIP_FAIL=kernel %{run} 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: error: the kernel failed: hipErrorMock (719)

// RUN: not env MOCK_HIP_FAIL=device %{run} 2>&1 | FileCheck %s --check-prefix=NO-DEVICE
// NO-DEVICE: error: HIP finds no AMD GPU (hipErrorNoDevice): use --device=interp
// NO-DEVICE-NOT: {{.}}

// RUN: %{run} --benchmark=%t.json | FileCheck %s --check-prefix=CALLS
// RUN: FileCheck %s --check-prefix=TIMES < %t.json
// CALLS: clear 256 MB
// TIMES: {"median_us": {{19\.9|20\.0}}{{.*}} "runs": {{199|200}}, "variant": "fill"}

tt.func public @fill(%p: !tt.ptr<i32>) {
  %id = tt.get_program_id x : i32
  tt.store %p, %id : !tt.ptr<i32>
  tt.return
}
