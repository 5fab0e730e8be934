// Over 1 MB of constants lie beside the object in a binary, and within it in an object file. The table is packed for its
// product, and the lookup of a row reads that copy too, so there is only one.
// RUN: %python -c "import numpy as np; w = np.arange(300000, dtype='f4') %% 251; np.save('%t.npy', np.ones((2, 300), 'f4')); \
// RUN:   print(open('%s').read().replace('<1.0>', '<\"0x' + w.tobytes().hex() + '\">'))" > %t.mlir
// RUN: tt-opt %t.mlir --target=cpu | tt-translate -o %t.binary
// RUN: grep -E 'cpu.constants = dense_resource<constants> : tensor<12[0-9]{5}xi8>' %t.binary > /dev/null
// RUN: tt-run %t.binary --arg=@%t.npy --arg=999 | FileCheck %s
// RUN: tt-opt %t.binary | tt-run --arg=@%t.npy --arg=999 | FileCheck %s
// RUN: tt-opt %t.mlir --target=cpu | tt-translate --emit=obj | wc -c | grep -E '^12[0-9]{5}$'
// CHECK: 1.300000e+01
// CHECK: 3.284500e+04

// Beyond 1 GB they come in pieces.
// RUN: %python -c "import re; t = open('%t.binary').read(); n = int(re.search(r'constants> : tensor<(\d+)', t)[1]); \
// RUN:   x = re.search(r'constants: \"0x.{8}(\w+)', t)[1]; \
// RUN:   print(t.replace(f'dense_resource<constants> : tensor<{n}xi8>', \
// RUN:                   f'[dense<\"0x{x[:200]}\"> : tensor<100xi8>, dense<\"0x{x[200:]}\"> : tensor<{n - 100}xi8>]'))" \
// RUN:   | tt-run --arg=@%t.npy --arg=999 | FileCheck %s

// Other constants do not fit the code.
// RUN: sed '/^ *constants: /s/0000803F/00000040/' %t.binary | not tt-run --arg=@%t.npy --arg=999 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: error: cannot load the machine code: nothing defines tt_constants_

func.func @main(%x: tensor<2x300xf32>, %row: index) -> (f32, f32) {
  %table = arith.constant dense<1.0> : tensor<1000x300xf32>
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %zeros = arith.constant dense<0.0> : tensor<2x1000xf32>
  %product = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %table : tensor<2x300xf32>, tensor<1000x300xf32>) outs(%zeros : tensor<2x1000xf32>) -> tensor<2x1000xf32>
  %element = tensor.extract %table[%row, %c7] : tensor<1000x300xf32>
  %sum = tensor.extract %product[%c1, %row] : tensor<2x1000xf32>
  return %element, %sum : f32, f32
}
