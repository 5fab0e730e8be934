// What no code can be made of is refused at its place.

// RUN: tt-opt %s --split-input-file --verify-diagnostics --gpu-module-to-binary=format=isa

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  gpu.func @k(%n: index) kernel {
    // expected-error @+1 {{a kernel cannot allocate memref<?xf32>}}
    %m = memref.alloca(%n) : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  // expected-error @+1 {{@k needs 400000 bytes of workgroup memory}}
  gpu.func @k() workgroup(%m: memref<100000xf32, 3>) kernel {
    gpu.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  // expected-error @+1 {{a launch cannot pass parameter 0, which is memref<*xf32>}}
  gpu.func @k(%m: memref<*xf32>) kernel {
    gpu.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  gpu.func @k(%m: memref<4xf32, affine_map<(i) -> (i mod 2)>>, %i: index) kernel {
    // expected-error @+1 {{a kernel needs memrefs of numbers with a rank and strides}}
    %x = memref.load %m[%i] : memref<4xf32, affine_map<(i) -> (i mod 2)>>
    gpu.return
  }
}

// -----

gpu.module @m [#nvvm.target<chip = "sm_80">] {
  gpu.func @k(%x: f32) kernel {
    // expected-error @+1 {{the format does not fit its arguments}}
    gpu.printf "%s", %x : f32
    gpu.return
  }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx942">] {
  gpu.func @k() kernel {
    // expected-error @+1 {{gfx942 has no clusters}}
    %id = gpu.cluster_id x
    gpu.return
  }
}
