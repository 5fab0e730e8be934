// What passes between tt-run and machine code, and the forms of that code.
// RUN: %python -c "import numpy as np; np.save('%t.npy', np.arange(6, dtype='f4').reshape(2, 3))"
// RUN: tt-opt %s --target=cpu -o %t.low
// RUN: tt-translate %t.low -o %t.bin
// RUN: tt-run %t.bin --entry=scale --arg=@%t.npy --arg=0.5 --benchmark=%t.json | FileCheck %s
// RUN: FileCheck %s --check-prefix=TIME < %t.json
// CHECK: dense<{{\[\[}}0.000000e+00, 5.000000e-01, 1.000000e+00], [1.500000e+00, 2.000000e+00, 2.500000e+00]]> : tensor<2x3xf32>
// CHECK-NEXT: 3 : index
// TIME: "median_us":
func.func @scale(%x: tensor<?x?xf32>, %factor: f32) -> (tensor<?x?xf32>, index) {
  %y = linalg.map ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) (%a: f32, %old: f32) {
    %b = arith.mulf %a, %factor : f32
    linalg.yield %b : f32
  }
  %c1 = arith.constant 1 : index
  %width = tensor.dim %x, %c1 : tensor<?x?xf32>
  return %y, %width : tensor<?x?xf32>, index
}

// RUN: tt-run %t.bin --entry=checked --arg=4 | FileCheck %s --check-prefix=HOLDS
// RUN: not tt-run %t.bin --entry=checked --arg=0 2>&1 | FileCheck %s --check-prefix=FAILS
// RUN: not tt-run %t.bin --entry=checked --arg=-1 2>&1 | FileCheck %s --check-prefix=MEMORY
// HOLDS: dense<4> : tensor<4xindex>
// MEMORY: error: cannot allocate -8 bytes
func.func @checked(%n: index) -> memref<?xindex> {
  %c0 = arith.constant 0 : index
  %ok = arith.cmpi ne, %n, %c0 : index
  // FAILS: error: assertion failed at {{.*}}entries.mlir:[[#@LINE+1]]:3: "n" is 100% zero
  cf.assert %ok, "\"n\" is 100% zero"
  %buffer = memref.alloc(%n) : memref<?xindex>
  linalg.fill ins(%n : index) outs(%buffer : memref<?xindex>)
  return %buffer : memref<?xindex>
}

// RUN: tt-translate %t.low --emit=llvm | FileCheck %s --check-prefix=LLVM
// RUN: tt-translate %t.low --emit=asm | FileCheck %s --check-prefix=ASM
// RUN: tt-translate %t.low --emit=obj | llvm-nm - | FileCheck %s --check-prefix=OBJ
// LLVM: fmul contract <{{[0-9]+}} x float>
// LLVM: define void @tt_entry_scale(ptr %thread, ptr noalias %words, ptr noalias %results)
// ASM: tt_entry_scale:
// OBJ: U tt_cpu_parallel
// OBJ: T tt_entry_scale

// RUN: tt-opt %s --target=cpu --fp-fusion=off | tt-translate --emit=llvm | FileCheck %s --check-prefix=APART
// APART-NOT: contract
// APART: fmul <
// APART-NOT: contract
