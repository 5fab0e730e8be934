// Library functions are inlined, with their branches on the chip decided, and no others come along.

// REQUIRES: libdevice
// RUN: tt-translate %s --emit=asm | FileCheck %s --implicit-check-not=.func --implicit-check-not=reflect
// RUN: sed s/__nv_erff/__nv_nothing/ %s | not tt-translate 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: sed s/__nv_erff/__nv_erf/ %s | not tt-translate 2>&1 | FileCheck %s --check-prefix=TYPES

// CHECK: .entry library(
// CHECK: ex2.approx
// MISSING: error: no library defines __nv_nothing
// TYPES: error: __nv_erf is called with other types than the library gives it: double (double)
module attributes {ttg.target = "sm_90a"} {
  gpu.module @kernels {
    gpu.func @library(%p: !llvm.ptr<1>) kernel {
      %v = simt.load %p : !llvm.ptr<1> -> vector<2xf32>
      %0 = tt.extern_elementwise %v {libname = "", libpath = "", pure = true, symbol = "__nv_erff"} : (vector<2xf32>) -> vector<2xf32>
      %1 = math.log %0 : vector<2xf32>
      simt.store %p, %1 : !llvm.ptr<1>, vector<2xf32>
      gpu.return
    }
  }
}
