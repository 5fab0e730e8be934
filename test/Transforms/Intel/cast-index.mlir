// RUN: tt-opt %s --cast-index | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: tt-opt %s --cast-index=only-provable | FileCheck %s --check-prefixes=CHECK,PROVEN
// DEFINE: %{run} = tt-run --device=interp
// RUN: %{run} %s --arg=-7 > %t.small
// RUN: tt-opt %s --cast-index | %{run} --arg=-7 | diff %t.small -
// RUN: %{run} %s --arg=30000000000 > %t.large
// RUN: tt-opt %s --cast-index=only-provable | %{run} --arg=30000000000 | diff %t.large -
// RUN: tt-opt %s --target=sm_90a | %{run} --arg=30000000000 | diff %t.large -

module attributes {gpu.container_module} {
  gpu.module @m {
    // CHECK-LABEL: gpu.func @kernel
    gpu.func @kernel(%out: memref<6x2xindex>, %n: index) kernel attributes {known_grid_size = array<i32: 2, 1, 1>} {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %block = gpu.block_id x
      %thread = gpu.thread_id x
      // CHECK: %[[FIRST:.*]] = arith.muli {{.*}} : i32
      // CHECK-NEXT: index.castu %[[FIRST]] : i32 to index
      // CHECK-NEXT: arith.addi {{.*}} : index
      %first = arith.muli %block, %c3 : index
      %id = arith.addi %first, %thread : index
      // CHECK: arith.remsi {{.*}} : i32
      %rest = arith.remsi %id, %c2 : index
      memref.store %rest, %out[%id, %c0] : memref<6x2xindex>
      // Nothing bounds a parameter, which may be negative.
      // ALL: %[[HALF:.*]] = arith.divsi {{.*}} : i32
      // ALL-NEXT: index.casts %[[HALF]]
      // PROVEN: arith.divsi {{.*}} : index
      %half = arith.divsi %n, %c2 : index
      // Each factor fits, but their product may not.
      // ALL: arith.muli {{.*}} : i32
      // PROVEN: arith.muli {{.*}} : index
      %large = arith.constant 100000000 : index
      %product = arith.muli %thread, %large : index
      %sum = arith.addi %half, %product : index
      memref.store %sum, %out[%id, %c1] : memref<6x2xindex>
      gpu.return
    }
  }

  // CHECK-LABEL: func.func @main
  // CHECK-NOT: i32
  func.func @main(%n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %thrice = arith.muli %n, %c3 : index
    %out = memref.alloc() : memref<6x2xindex>
    gpu.launch_func @m::@kernel blocks in (%c2, %c1, %c1) threads in (%c3, %c1, %c1) args(%out : memref<6x2xindex>, %thrice : index)
    %v = vector.load %out[%c0, %c0] : memref<6x2xindex>, vector<6x2xindex>
    vector.print %v : vector<6x2xindex>
    memref.dealloc %out : memref<6x2xindex>
    return
  }
}
