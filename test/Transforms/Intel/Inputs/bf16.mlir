module attributes {gpu.container_module} {
  memref.global "private" constant @x : memref<2x4xbf16> = dense<[[1.0, 0.3, -2.7, 100.5], [0.001, 257.0, 1.0, 3.14]]>

  gpu.module @rows {
    gpu.func @scaled_sums(%x: memref<2x4xbf16>, %scale: bf16, %sums: memref<?xbf16, strided<[1], offset: 1>>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %half = arith.constant 0.5 : bf16
      %row = gpu.thread_id x
      %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%s = %half) -> bf16 {
        %v = memref.load %x[%row, %i] : memref<2x4xbf16>
        %less = arith.cmpf olt, %v, %half : bf16
        %term = scf.if %less -> bf16 {
          scf.yield %half : bf16
        } else {
          %p = arith.mulf %v, %scale : bf16
          scf.yield %p : bf16
        }
        %t = arith.addf %s, %term : bf16
        scf.yield %t : bf16
      }
      memref.store %sum, %sums[%row] : memref<?xbf16, strided<[1], offset: 1>>
      gpu.return
    }
    gpu.func @widen(%x: memref<2x4xbf16>, %wide: memref<2x4xf32>) kernel {
      %c0 = arith.constant 0 : index
      %v = vector.load %x[%c0, %c0] : memref<2x4xbf16>, vector<2x4xbf16>
      %w = arith.extf %v : vector<2x4xbf16> to vector<2x4xf32>
      vector.store %w, %wide[%c0, %c0] : memref<2x4xf32>, vector<2x4xf32>
      gpu.return
    }
  }

  gpu.module @atomics {
    gpu.func @add(%sums: memref<?xbf16>, %v: bf16) kernel {
      %c1 = arith.constant 1 : index
      %old = memref.atomic_rmw addf %v, %sums[%c1] : (bf16, memref<?xbf16>) -> bf16
      gpu.return
    }
  }

  func.func private @run(%n: index) -> memref<?xbf16> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %rows = arith.subi %n, %c1 : index
    %scale = arith.constant 1.7 : bf16
    %x = memref.get_global @x : memref<2x4xbf16>
    %sums = gpu.alloc host_shared (%n) : memref<?xbf16>
    memref.store %scale, %sums[%c0] : memref<?xbf16>
    %rest = memref.subview %sums[1] [%rows] [1] : memref<?xbf16> to memref<?xbf16, strided<[1], offset: 1>>
    gpu.launch_func @rows::@scaled_sums blocks in (%c1, %c1, %c1) threads in (%rows, %c1, %c1)
        args(%x : memref<2x4xbf16>, %scale : bf16, %rest : memref<?xbf16, strided<[1], offset: 1>>)
    gpu.launch_func @atomics::@add blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%sums : memref<?xbf16>, %scale : bf16)
    %wide = gpu.alloc host_shared () : memref<2x4xf32>
    gpu.launch_func @rows::@widen blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%x : memref<2x4xbf16>, %wide : memref<2x4xf32>)
    %w = vector.load %wide[%c0, %c0] : memref<2x4xf32>, vector<2x4xf32>
    vector.print %w : vector<2x4xf32>
    gpu.dealloc %wide : memref<2x4xf32>
    return %sums : memref<?xbf16>
  }

  // This is the host's, and no pass for kernels changes it.
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %sums = call @run(%c3) : (index) -> memref<?xbf16>
    %v = vector.load %sums[%c0] : memref<?xbf16>, vector<3xbf16>
    %twice = arith.addf %v, %v : vector<3xbf16>
    %w = arith.extf %twice : vector<3xbf16> to vector<3xf32>
    vector.print %w : vector<3xf32>
    gpu.dealloc %sums : memref<?xbf16>
    return
  }
}
