// What a whole program asks of the device, seen through a mock of HIP.

// REQUIRES: mock-hip
// RUN: %python -c "import numpy; numpy.save('%t.npy', numpy.ones((4, 2), 'f4'))"
// RUN: tt-opt %s --target=gfx942 | tt-translate -o %t.binary
// DEFINE: %{run} = %mock_hip tt-run %t.binary --arg=@%t.npy --result=0=%t.out.npy

// Arguments and constants go up once, only the result comes down, and further calls only launch.
// RUN: env MOCK_HIP_MEMORY=1 %{run} --benchmark=%t.json | FileCheck %s --implicit-check-not=load
// CHECK: load a code object
// CHECK-DAG: upload 32
// CHECK-DAG: upload 16
// CHECK: launch main_matmul_0
// CHECK: launch main_matmul_0
// CHECK: download 32
// CHECK: clear 256 MB
// RUN: FileCheck %s --check-prefix=TIMES < %t.json
// TIMES: {"median_us": {{39\.9|40\.0}}

// RUN: not env MOCK_HIP_FAIL=kernel %{run} 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: error: in the launch of @main_matmul_0: the kernel failed

// RUN: not env MOCK_HIP_FAIL=memory %{run} 2>&1 | FileCheck %s --check-prefix=MEMORY
// MEMORY: error: in the launch of @main_matmul_0: cannot allocate {{[0-9]+}} bytes on the device

// RUN: not env %{run} --device=cpu 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: error: this was compiled for gfx942, not for the CPU

func.func @main(%x: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x2xf32>
  %y = linalg.matmul ins(%x, %w : tensor<4x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<4x2xf32>) -> tensor<4x2xf32>
  %z = linalg.matmul ins(%y, %w : tensor<4x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<4x2xf32>) -> tensor<4x2xf32>
  return %z : tensor<4x2xf32>
}
