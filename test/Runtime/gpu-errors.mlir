// What goes wrong on the device names its kernel, and tokens become streams and events.

// REQUIRES: mock-hip
// RUN: tt-opt %s --target=gfx942 | tt-translate -o %t.binary
// DEFINE: %{run} = %mock_hip tt-run %t.binary

// RUN: not env %{run} --entry=launch --arg=70000 --arg=1 --arg=0 --arg=0 2>&1 | FileCheck %s --check-prefix=GRID
// GRID: error: in the launch of @poke: the grid needs 70000 blocks along y, and the device allows 65536
// RUN: not env %{run} --entry=launch --arg=1 --arg=1025 --arg=0 --arg=0 2>&1 | FileCheck %s --check-prefix=BLOCK
// BLOCK: error: in the launch of @poke: a block of 1025x1x1 threads is not within 1 to 1024
// RUN: not env %{run} --entry=launch --arg=1 --arg=1 --arg=300000 --arg=0 2>&1 | FileCheck %s --check-prefix=SHARED
// SHARED: error: in the launch of @poke: a block asks for 300000 bytes of dynamic shared memory, and the device has room for 65536
// RUN: not env MOCK_HIP_FAIL=kernel %{run} --entry=launch --arg=1 --arg=1 --arg=0 --arg=0 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT: error: in the launch of @poke: the kernel failed
// RUN: not env MOCK_HIP_FAIL=memory %{run} --entry=allocate --arg=1000 2>&1 | FileCheck %s --check-prefix=ALLOC
// ALLOC: error: in gpu.alloc for @poke: cannot allocate 4000 bytes on the device
// RUN: not env MOCK_HIP_FAIL=memory %{run} --entry=fill --arg=100000000000 2>&1 | FileCheck %s --check-prefix=FILL
// FILL: error: in the launch of @fill_fill_0: cannot allocate 400000000000 bytes on the device

// RUN: env MOCK_HIP_STREAMS=1 %{run} --entry=fork | grep '^stream' | FileCheck %s --check-prefix=STREAMS
// STREAMS: stream 1 waits for stream 0
// STREAMS-NEXT: stream 1 launches
// STREAMS-NEXT: stream 1 launches
// STREAMS-NEXT: stream 2 waits for stream 1
// STREAMS-NEXT: stream 2 waits for stream 0
// STREAMS-NEXT: stream 2 launches
// STREAMS-NEXT: stream 1 waits for stream 2
// STREAMS-NEXT: stream 1 launches
// STREAMS-NEXT: stream 0 waits for stream 1
// STREAMS-NEXT: stream 0 waits for stream 2

// No event is recorded twice, which the mock would refuse.
// RUN: env MOCK_HIP_STREAMS=1 %{run} --entry=chain | FileCheck %s --check-prefix=CHAIN
// CHAIN-COUNT-20: stream 1 launches

module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @poke(%m: memref<?xi32>, %at: index) kernel {
      %one = arith.constant 1 : i32
      memref.store %one, %m[%at] : memref<?xi32>
      gpu.return
    }
  }

  func.func @launch(%blocks: index, %threads: index, %bytes: i32, %at: index) {
    %c1 = arith.constant 1 : index
    %m = gpu.alloc(%c1) : memref<?xi32>
    gpu.launch_func @device::@poke blocks in (%c1, %blocks, %c1) threads in (%threads, %c1, %c1)
        dynamic_shared_memory_size %bytes args(%m : memref<?xi32>, %at : index)
    return
  }

  func.func @allocate(%size: index) {
    %c1 = arith.constant 1 : index
    %m = gpu.alloc(%size) : memref<?xi32>
    gpu.launch_func @device::@poke blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%m : memref<?xi32>, %c1 : index)
    return
  }

  func.func @fill(%size: index) -> tensor<?xi32> {
    %one = arith.constant 1 : i32
    %empty = tensor.empty(%size) : tensor<?xi32>
    %full = linalg.fill ins(%one : i32) outs(%empty : tensor<?xi32>) -> tensor<?xi32>
    return %full : tensor<?xi32>
  }

  func.func @chain() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c20 = arith.constant 20 : index
    %a = gpu.alloc(%c1) : memref<?xi32>
    %start = gpu.wait async
    %end = scf.for %i = %c0 to %c20 step %c1 iter_args(%before = %start) -> (!gpu.async.token) {
      %done = gpu.launch_func async [%before] @device::@poke blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
          args(%a : memref<?xi32>, %c0 : index)
      scf.yield %done : !gpu.async.token
    }
    gpu.wait [%end]
    return
  }

  func.func @fork() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %a = gpu.alloc(%c1) : memref<?xi32>
    %b = gpu.alloc(%c1) : memref<?xi32>
    %first = gpu.launch_func async @device::@poke blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%a : memref<?xi32>, %c0 : index)
    %left = gpu.launch_func async [%first] @device::@poke blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%a : memref<?xi32>, %c0 : index)
    %right = gpu.launch_func async [%first] @device::@poke blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%b : memref<?xi32>, %c0 : index)
    %last = gpu.launch_func async [%left, %right] @device::@poke blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%b : memref<?xi32>, %c0 : index)
    return
  }
}
