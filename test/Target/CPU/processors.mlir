// RUN: tt-opt %s --target=cpu --cpu=x86-64-v3 | tt-translate --emit=asm | FileCheck %s --check-prefix=AVX2 --implicit-check-not=zmm --implicit-check-not=gather
// AVX2: vfmadd{{[0-9]+}}ps {{.*}}ymm
// RUN: tt-opt %s --target=cpu --cpu=skylake-avx512 | tt-translate --emit=asm | FileCheck %s --check-prefix=AVX512
// AVX512: vfmadd{{[0-9]+}}ps {{.*}}zmm
// RUN: tt-opt %s --target=cpu --cpu=cortex-a72 | tt-translate --emit=asm | FileCheck %s --check-prefix=NEON
// NEON: fmla v{{[0-9]+}}.4s
// RUN: %same_results %s --target=cpu
// RUN: %if avx2 %{ %same_results %s --target=cpu --cpu=x86-64-v3 %}

// RUN: %if avx2 %{ tt-opt %s --target=cpu --cpu=cortex-a72 | tt-translate | not tt-run --entry=product 2>&1 | FileCheck %s --check-prefix=FOREIGN %}
// FOREIGN: error: this code is for another family of processors
// RUN: not tt-opt %s --target=cpu --cpu=pentium 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: there is no processor 'pentium'; there are native, x86-64-v3,
// RUN: not tt-opt %s --target=sm_80 --cpu=znver4 2>&1 | FileCheck %s --check-prefix=GPU
// GPU: a processor is chosen only for the target cpu

func.func @product(%a: tensor<61x37xf32>, %b: tensor<37x83xf32>, %c: tensor<61x83xf32>) -> tensor<61x83xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<61x37xf32>, tensor<37x83xf32>) outs(%c : tensor<61x83xf32>) -> tensor<61x83xf32>
  return %r : tensor<61x83xf32>
}

func.func @dynamic(%a: tensor<?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf16>, tensor<?x?xf16>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// Lanes that lie 2 or 3 elements apart are picked from whole vectors, up to the array's last element.
func.func @depthwise(%a: tensor<1x3x7x71xf32>, %b: tensor<3x3x3xf32>, %c: tensor<1x3x3x35xf32>) -> tensor<1x3x3x35xf32> {
  %r = linalg.depthwise_conv_2d_nchw_chw {strides = dense<2> : tensor<2xi64>}
      ins(%a, %b : tensor<1x3x7x71xf32>, tensor<3x3x3xf32>) outs(%c : tensor<1x3x3x35xf32>) -> tensor<1x3x3x35xf32>
  return %r : tensor<1x3x3x35xf32>
}

func.func @pooling(%a: tensor<1x1x194xi8>, %window: tensor<2xi8>, %c: tensor<1x1x65xi8>) -> tensor<1x1x65xi8> {
  %r = linalg.pooling_ncw_max {strides = dense<3> : tensor<1xi64>}
      ins(%a, %window : tensor<1x1x194xi8>, tensor<2xi8>) outs(%c : tensor<1x1x65xi8>) -> tensor<1x1x65xi8>
  return %r : tensor<1x1x65xi8>
}

// Rounded to 1/64, these functions of small integers are the same within any bound of a few ulp.
func.func @functions(%x: tensor<45xf32>) -> tensor<45xf32> {
  %scale = arith.constant dense<64.0> : tensor<45xf32>
  %power = math.exp %x : tensor<45xf32>
  %more = arith.addf %power, %scale : tensor<45xf32>
  %log = math.log %more : tensor<45xf32>
  %tanh = math.tanh %x : tensor<45xf32>
  %erf = math.erf %x : tensor<45xf32>
  %0 = arith.addf %power, %log : tensor<45xf32>
  %1 = arith.addf %tanh, %erf : tensor<45xf32>
  %2 = arith.addf %0, %1 : tensor<45xf32>
  %3 = arith.mulf %2, %scale : tensor<45xf32>
  %r = math.roundeven %3 : tensor<45xf32>
  return %r : tensor<45xf32>
}
