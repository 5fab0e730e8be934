// imex-remove-single-elem-vector leaves vector.insert in the kernels of Triton, so the emitter must take it.
// RUN: tt-translate %s --emit=asm | FileCheck %s

// CHECK: %[[NINE:[^ ]+]] = OpConstant {{[^ ]+}} 9
// CHECK: OpCompositeInsert {{[^ ]+}} %[[NINE]] {{[^ ]+}} 1
module attributes {ttg.target = "pvc"} {
  gpu.module @kernels {
    gpu.func @second(%p: !llvm.ptr<1>) kernel
        attributes {tt.signature = (!tt.ptr<i32>) -> (), "ttg.num-warps" = 1 : i32, ttg.shared = 0 : i32} {
      %nine = arith.constant 9 : i32
      %pair = simt.load %p : !llvm.ptr<1> -> vector<2xi32>
      %changed = vector.insert %nine, %pair[1] : i32 into vector<2xi32>
      simt.store %p, %changed : !llvm.ptr<1>, vector<2xi32>
      gpu.return
    }
  }
}
