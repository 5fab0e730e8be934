// What AMD's GPUs cannot run is refused at the op.

// RUN: tt-opt %s --gpu-module-to-binary=format=isa --split-input-file --verify-diagnostics

// RUN: tt-opt %examples/softmax.ttir --target=gfx942 | sed s/math.exp/math.erf/ \
// RUN:   | not tt-opt --gpu-module-to-binary=toolkit=%t.none 2>&1 | FileCheck %s
// CHECK: error: __ocml_erf_f32 needs the library {{.*}}ocml.bc: {{.*}}; install ROCm's device libraries

module attributes {ttg.target = "gfx942"} {
  gpu.module @kernels {
    gpu.func @k(%p: !llvm.ptr<1>, %x: f32) kernel {
      // expected-error @+1 {{inline assembly is taken as PTX}}
      %y = tt.elementwise_inline_asm "mov.b32 $0, $1;" {constraints = "=r,r", packed_element = 1 : i32, pure = true} %x : f32 -> f32
      simt.store %p, %y : !llvm.ptr<1>, f32
      gpu.return
    }
  }
}

// -----

module attributes {ttg.target = "gfx942"} {
  gpu.module @kernels {
    gpu.func @k(%p: !llvm.ptr<1>, %x: f32) kernel {
      // expected-error @+1 {{ptx.cp_async_commit cannot be compiled for AMD's GPUs}}
      ptx.cp_async_commit
      gpu.return
    }
  }
}

// -----

module attributes {ttg.target = "gfx942"} {
  gpu.module @kernels {
    gpu.func @k(%p: !llvm.ptr<1>, %x: f32) kernel {
      // expected-error @+1 {{have no counterpart of __nv_fsqrt_rz}}
      %y = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "__nv_fsqrt_rz"} : (f32) -> f32
      simt.store %p, %y : !llvm.ptr<1>, f32
      gpu.return
    }
  }
}

// -----

module attributes {ttg.target = "gfx942"} {
  gpu.module @kernels {
    gpu.func @k(%p: !llvm.ptr<1>, %x: f32) kernel {
      // expected-error @+1 {{these types are not those of libdevice's}}
      %y = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "__nv_erf"} : (f32) -> f32
      simt.store %p, %y : !llvm.ptr<1>, f32
      gpu.return
    }
  }
}

// -----

module attributes {ttg.target = "gfx942"} {
  gpu.module @kernels {
    gpu.func @k(%p: !llvm.ptr<1>, %x: f32) kernel {
      // expected-error @+1 {{no library defines mine}}
      %y = tt.extern_elementwise %x {libname = "", libpath = "", pure = true, symbol = "mine"} : (f32) -> f32
      simt.store %p, %y : !llvm.ptr<1>, f32
      gpu.return
    }
  }
}

// -----

module attributes {ttg.target = "gfx942"} {
  gpu.module @kernels {
    gpu.func @k(%p: !llvm.ptr<1>, %x: f32) kernel attributes {ttg.shared = 65540 : i32} {
      // expected-error @+1 {{asks for 65540 bytes of shared memory, and a block has 65536}}
      %lds = simt.shared_memory
      gpu.return
    }
  }
}

// -----

module attributes {ttg.target = "gfx942"} {
  gpu.module @kernels {
    // expected-error @+1 {{a block has at most 16 warps}}
    gpu.func @k(%p: !llvm.ptr<1>, %x: f32) kernel attributes {"ttg.num-warps" = 32 : i32} {
      gpu.return
    }
  }
}

// -----

module attributes {ttg.target = "gfx942"} {
  gpu.module @kernels {
    // expected-error @+1 {{this target has no tensor maps}}
    gpu.func @k(%map: !ttng.tensor_map) kernel {
      gpu.return
    }
  }
}

// -----

module attributes {ttg.target = "gfx90a"} {
  gpu.module @kernels {
    gpu.func @k(%p: !llvm.ptr<1>, %x: f32) kernel {
      %a = vector.broadcast %x : f32 to vector<2xf32>
      %c = vector.broadcast %x : f32 to vector<4xf32>
      // expected-error @+1 {{this target has no v_mfma for such operands}}
      %d = amdgcn.mfma %a, %a, %c : vector<2xf32> * vector<2xf32> -> vector<4xf32>
      gpu.return
    }
  }
}

// -----

module attributes {ttg.target = "gfx942"} {
  gpu.module @kernels {
    gpu.func @k(%p: !llvm.ptr<1>, %x: f32) kernel {
      %c = vector.broadcast %x : f32 to vector<4xf32>
      // expected-error @+1 {{no v_mfma multiplies vector<4xf32> by vector<4xf32>}}
      %d = amdgcn.mfma %c, %c, %c : vector<4xf32> * vector<4xf32> -> vector<4xf32>
      gpu.return
    }
  }
}
