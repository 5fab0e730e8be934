// The runtime links code with its constants, its variables and the math library, and needs no LLVM for that.
// RUN: %same_results %s --target=cpu
// RUN: tt-opt %s --target=cpu | tt-translate -o %t.binary
// RUN: rm -rf %t && mkdir -p %t/bin && sh -c 'cp "$(command -v tt-run)" %t/bin/alone'
// RUN: %python -c "import numpy as np; np.save('%t.npy', np.array([0, 1, 2, 3], 'f8'))"
// RUN: %t/bin/alone %t.binary --arg=@%t.npy | FileCheck %s
// CHECK: dense<[5.000000e+00, 7.000000e+00, 1.100000e+01, 1.900000e+01]>
// RUN: not %t/bin/alone %s --device=cpu --arg=@%t.npy 2>&1 | FileCheck %s --check-prefix=SOURCE
// SOURCE: cannot load the code generator

memref.global "private" constant @bases : memref<4xf64> = dense<[7.0, 2.0, 2.0, 2.0]> {alignment = 65536}
memref.global "private" @offsets : memref<4xf64> = dense<[4.0, 5.0, 7.0, 11.0]>
memref.global "private" @scratch : memref<4xf64> = dense<0.0>

func.func @main(%x: tensor<4xf64>) -> tensor<4xf64> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %bases = memref.get_global @bases : memref<4xf64>
  %offsets = memref.get_global @offsets : memref<4xf64>
  %scratch = memref.get_global @scratch : memref<4xf64>
  %exponents = vector.transfer_read %x[%c0], %zero : tensor<4xf64>, vector<4xf64>
  %b = vector.load %bases[%c0] : memref<4xf64>, vector<4xf64>
  %powers = math.powf %b, %exponents : vector<4xf64>
  %zeros = vector.load %scratch[%c0] : memref<4xf64>, vector<4xf64>
  %o = vector.load %offsets[%c0] : memref<4xf64>, vector<4xf64>
  vector.store %powers, %scratch[%c0] : memref<4xf64>, vector<4xf64>
  vector.store %powers, %offsets[%c0] : memref<4xf64>, vector<4xf64>
  %both = arith.addf %o, %zeros : vector<4xf64>
  %sums = arith.addf %powers, %both : vector<4xf64>
  %r = vector.transfer_write %sums, %x[%c0] : vector<4xf64>, tensor<4xf64>
  return %r : tensor<4xf64>
}
