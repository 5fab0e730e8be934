// RUN: tt-opt %s --gpu-map-parallel-loops --convert-parallel-loops-to-gpu | FileCheck %s
// RUN: tt-run %s --device=interp --arg=3 > %t.before
// RUN: tt-opt %s --gpu-map-parallel-loops --convert-parallel-loops-to-gpu -o %t.mlir
// RUN: tt-run %t.mlir --device=interp --arg=3 | diff %t.before -
// RUN: tt-run %s --device=interp --arg=0 > %t.empty
// RUN: tt-run %t.mlir --device=interp --arg=0 | diff %t.empty -
// RUN: tt-opt %s --gpu-map-parallel-loops=anchor-attr=chosen --convert-parallel-loops-to-gpu | not grep gpu.launch

func.func @main(%n: index) -> memref<8x4xindex> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %m = memref.alloc() : memref<8x4xindex>
  linalg.fill ins(%c0 : index) outs(%m : memref<8x4xindex>)

  // CHECK: gpu.launch
  // CHECK-NOT: scf.parallel
  // CHECK: gpu.terminator
  scf.parallel (%i) = (%c1) to (%c8) step (%c2) {
    %twice = arith.addi %i, %i : index
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {
      %x = arith.addi %twice, %j : index
      memref.store %x, %m[%i, %j] : memref<8x4xindex>
    }
  }

  // The size of a block cannot depend on the block.
  // CHECK: scf.parallel
  // CHECK: scf.parallel
  // CHECK-NOT: gpu.launch
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    scf.parallel (%j) = (%c0) to (%i) step (%c1) {
      memref.store %c8, %m[%j, %i] : memref<8x4xindex>
    }
  }
  return %m : memref<8x4xindex>
}
