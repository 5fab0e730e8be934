// Programs in the gpu dialect, whose machine code must print what the interpreter prints. The mocks of HIP and CUDA run it.

// REQUIRES: host-waves, device-libs
// RUN: tt-opt %s --target=gfx942 -o %t.mlir
// RUN: tt-run %t.mlir --device=interp > %t.wanted
// RUN: FileCheck %s < %t.wanted
// RUN: %run_on_host %t.mlir | diff %t.wanted -
// RUN: tt-opt %s --target=sm_90a | tt-translate -o %t.binary
// RUN: %if mock-cuda %{ %simulate tt-run %t.binary --device=cuda | diff %t.wanted - %}
// RUN: tt-opt %s --target=sm_70 | tt-run --device=interp | diff %t.wanted -

module attributes {gpu.container_module} {
  func.func private @show(%m: memref<?xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %n = memref.dim %m, %c0 : memref<?xi32>
    scf.for %i = %c0 to %n step %c1 {
      %x = memref.load %m[%i] : memref<?xi32>
      vector.print %x : i32 punctuation <comma>
    }
    vector.print punctuation <newline>
    return
  }

  func.func private @counted(%n: index) -> memref<?xi32> {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %m = memref.alloc(%n) : memref<?xi32>
    scf.for %i = %c0 to %n step %c1 {
      %x = arith.index_cast %i : index to i32
      memref.store %x, %m[%i] : memref<?xi32>
    }
    return %m : memref<?xi32>
  }

  gpu.module @kernels {
    memref.global "private" constant @table : memref<4xi32> = dense<[10, 20, 30, 40]>
    memref.global "private" @tile : memref<8xi32, 3>

    func.func private @twice(%x: i32) -> i32 {
      %y = arith.addi %x, %x : i32
      return %y : i32
    }

    gpu.func @kernel(%m: memref<?xi32>, %add: i32) workgroup(%shared: memref<8xi32, #gpu.address_space<workgroup>>)
        private(%own: memref<4xi32, #gpu.address_space<private>>) kernel {
      %c0 = arith.constant 0 : index
      %c4 = arith.constant 4 : index
      %c7 = arith.constant 7 : index
      %t = gpu.thread_id x
      %table = memref.get_global @table : memref<4xi32>
      %tile = memref.get_global @tile : memref<8xi32, 3>
      %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %extra = memref.view %bytes[%c0][]
          : memref<?xi8, #gpu.address_space<workgroup>> to memref<8xi32, #gpu.address_space<workgroup>>
      memref.copy %table, %own : memref<4xi32> to memref<4xi32, #gpu.address_space<private>>
      %x = memref.load %m[%t] : memref<?xi32>
      %y = func.call @twice(%x) : (i32) -> i32
      memref.store %x, %shared[%t] : memref<8xi32, #gpu.address_space<workgroup>>
      memref.store %y, %tile[%t] : memref<8xi32, 3>
      memref.store %add, %extra[%t] : memref<8xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %u = arith.subi %c7, %t : index
      %k = arith.remui %t, %c4 : index
      %a = memref.load %shared[%u] : memref<8xi32, #gpu.address_space<workgroup>>
      %b = memref.load %tile[%u] : memref<8xi32, 3>
      %c = memref.load %extra[%u] : memref<8xi32, #gpu.address_space<workgroup>>
      %d = memref.load %own[%k] : memref<4xi32, #gpu.address_space<private>>
      %ab = arith.addi %a, %b : i32
      %cd = arith.addi %c, %d : i32
      %sum = arith.addi %ab, %cd : i32
      memref.store %sum, %m[%t] : memref<?xi32>
      gpu.return
    }
  }

  gpu.module @others {
    gpu.func @kernel(%to: memref<?xi32>, %from: memref<?xi32>) kernel {
      %i = gpu.global_id x
      %x = memref.load %from[%i] : memref<?xi32>
      %y = memref.load %to[%i] : memref<?xi32>
      %z = arith.addi %x, %y : i32
      memref.store %z, %to[%i] : memref<?xi32>
      gpu.return
    }
  }

  // CHECK: 131, 138, 145, 152, 119, 126, 133, 140,
  func.func private @memories() {
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %bytes = arith.constant 32 : i32
    %add = arith.constant 100 : i32
    %m = call @counted(%c8) : (index) -> memref<?xi32>
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c8, %c1, %c1)
        dynamic_shared_memory_size %bytes args(%m : memref<?xi32>, %add : i32)
    call @show(%m) : (memref<?xi32>) -> ()
    return
  }

  // CHECK-NEXT: 7, 9, 11, 13, 15, 17,
  func.func private @tokens() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c6 = arith.constant 6 : index
    %seven = arith.constant 7 : i32
    %m = call @counted(%c6) : (index) -> memref<?xi32>
    %t0 = gpu.wait async
    %a, %t1 = gpu.alloc async [%t0] (%c6) : memref<?xi32>
    %t2 = gpu.memcpy async [%t1] %a, %m : memref<?xi32>, memref<?xi32>
    %b, %t3 = gpu.alloc async (%c6) : memref<?xi32>
    %t4 = gpu.memset async [%t3] %b, %seven : memref<?xi32>, i32
    %c, %t5 = gpu.alloc async [%t2] (%c6) : memref<?xi32>
    %t6 = gpu.memcpy async [%t5] %c, %a : memref<?xi32>, memref<?xi32>
    %t7 = gpu.launch_func async [%t6, %t4] @others::@kernel blocks in (%c2, %c1, %c1) threads in (%c3, %c1, %c1)
        args(%b : memref<?xi32>, %c : memref<?xi32>)
    %done, %value = async.execute -> !async.value<memref<?xi32>> {
      %t8 = gpu.launch_func async [%t7] @others::@kernel blocks in (%c3, %c1, %c1) threads in (%c2, %c1, %c1)
          args(%b : memref<?xi32>, %a : memref<?xi32>)
      %t9 = gpu.memcpy async [%t8] %m, %b : memref<?xi32>, memref<?xi32>
      %t10 = gpu.dealloc async [%t9] %a : memref<?xi32>
      gpu.wait [%t10]
      async.yield %m : memref<?xi32>
    }
    %result = async.await %value : !async.value<memref<?xi32>>
    call @show(%result) : (memref<?xi32>) -> ()
    return
  }

  // Two views of one buffer on the stack, a block of three dimensions, and a strided copy.
  // CHECK-NEXT: 0, 0, 1, -1, 10, -10, 11, -11, 100, -100, 101, -101, 110, -110, 111, -111,
  // CHECK-NEXT: 0, -1, -10, -11, -100, -101, -110, -111,
  func.func private @views() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %all = memref.alloca() : memref<16xi32>
    %any = memref.cast %all : memref<16xi32> to memref<*xi32>
    gpu.host_register %any : memref<*xi32>
    %even = memref.subview %all[0] [8] [2] : memref<16xi32> to memref<8xi32, strided<[2]>>
    %odd = memref.subview %all[1] [8] [2] : memref<16xi32> to memref<8xi32, strided<[2], offset: 1>>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%x, %y, %z) in (%sx = %c2, %sy = %c2, %sz = %c2) {
      %cube = memref.expand_shape %even [[0, 1, 2]] output_shape [2, 2, 2]
          : memref<8xi32, strided<[2]>> into memref<2x2x2xi32, strided<[8, 4, 2]>>
      %digits = affine.apply affine_map<(d0, d1, d2) -> (d0 * 100 + d1 * 10 + d2)>(%z, %y, %x)
      %value = arith.index_cast %digits : index to i32
      memref.store %value, %cube[%z, %y, %x] : memref<2x2x2xi32, strided<[8, 4, 2]>>
      %zero = arith.constant 0 : i32
      %negated = arith.subi %zero, %value : i32
      %lane = gpu.lane_id
      memref.store %negated, %odd[%lane] : memref<8xi32, strided<[2], offset: 1>>
      gpu.terminator
    }
    %dense = gpu.alloc host_shared () : memref<8xi32>
    gpu.memcpy %dense, %odd : memref<8xi32>, memref<8xi32, strided<[2], offset: 1>>
    %first = memref.cast %all : memref<16xi32> to memref<?xi32>
    %second = memref.cast %dense : memref<8xi32> to memref<?xi32>
    call @show(%first) : (memref<?xi32>) -> ()
    call @show(%second) : (memref<?xi32>) -> ()
    return
  }

  // The last subgroup of 70 threads is partial.
  // CHECK-NEXT: total 2415 of 70 in 6.900000e+01, 1.5%
  // CHECK-NEXT: 2415, 69, 138, 2415, 70,
  func.func private @reductions() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %c70 = arith.constant 70 : index
    %zero = arith.constant 0 : i32
    %m = gpu.alloc(%c5) : memref<?xi32>
    gpu.memset %m, %zero : memref<?xi32>, i32
    %bytes = memref.alloc() : memref<4xi8>
    %none = arith.constant 0 : i8
    memref.store %none, %bytes[%c1] : memref<4xi8>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%x, %y, %z) in (%sx = %c70, %sy = %c1, %sz = %c1) {
      %i = arith.index_cast %x : index to i32
      %f = arith.sitofp %i : i32 to f64
      %total = gpu.all_reduce add %i {} : (i32) -> i32
      %most = gpu.all_reduce %f uniform {
      ^bb0(%a: f64, %b: f64):
        %c = arith.maximumf %a, %b : f64
        gpu.yield %c : f64
      } : (f64) -> f64
      %part = gpu.subgroup_reduce add %i : (i32) -> i32
      %lane = gpu.lane_id
      %leads = arith.cmpi eq, %lane, %c0 : index
      scf.if %leads {
        %old = memref.atomic_rmw addi %part, %m[%c0] : (i32, memref<?xi32>) -> i32
      }
      %0 = memref.atomic_rmw maxs %i, %m[%c1] : (i32, memref<?xi32>) -> i32
      %1 = memref.generic_atomic_rmw %m[%c2] : memref<?xi32> {
      ^bb0(%old: i32):
        %double = arith.addi %i, %i : i32
        %new = arith.maxsi %old, %double : i32
        memref.atomic_yield %new : i32
      }
      %one = arith.constant 1 : i8
      %2 = memref.atomic_rmw addi %one, %bytes[%c1] : (i8, memref<4xi8>) -> i8
      %is_first = arith.cmpi eq, %x, %c0 : index
      scf.if %is_first {
        %half = arith.constant 1.5 : f16
        gpu.printf "total %d of %d in %e, %.1f%%\n", %total, %sx, %most, %half : i32, index, f64, f16
        memref.store %total, %m[%c3] : memref<?xi32>
      }
      gpu.terminator
    }
    %host = memref.alloc(%c5) : memref<?xi32>
    gpu.memcpy %host, %m : memref<?xi32>, memref<?xi32>
    %count = memref.load %bytes[%c1] : memref<4xi8>
    %wide = arith.extui %count : i8 to i32
    memref.store %wide, %host[%c4] : memref<?xi32>
    call @show(%host) : (memref<?xi32>) -> ()
    return
  }

  // CHECK-NEXT: 5, 14, 23, 5, 3, -1, 12, 7,
  func.func private @vectors_and_loops() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %c8 = arith.constant 8 : index
    %in = call @counted(%c8) : (index) -> memref<?xi32>
    %out = call @counted(%c8) : (index) -> memref<?xi32>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%x, %y, %z) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %pad = arith.constant -1 : i32
      %nine = vector.transfer_read %in[%c0], %pad : memref<?xi32>, vector<9xi32>
      %square = vector.shape_cast %nine : vector<9xi32> to vector<3x3xi32>
      %row = vector.extract %square[%x] : vector<3xi32> from vector<3x3xi32>
      %start = arith.constant dense<[0, 0, 18]> : vector<3xi32>
      %dots = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>,
          affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %square, %row, %start
          : vector<3x3xi32>, vector<3xi32> into vector<3xi32>
      vector.store %dots, %out[%c0] : memref<?xi32>, vector<3xi32>
      %turned = vector.transpose %square, [1, 0] : vector<3x3xi32> to vector<3x3xi32>
      %last = vector.extract %turned[2] : vector<3xi32> from vector<3x3xi32>
      %sum = vector.reduction <add>, %row : vector<3xi32> into i32
      %five = vector.extract %last[1] : i32 from vector<3xi32>
      %first = vector.insert %five, %last[%x] : i32 into vector<3xi32>
      %both = vector.insert %sum, %first[1] : i32 into vector<3xi32>
      %c3 = arith.constant 3 : index
      %mask = vector.create_mask %c3 : vector<3xi1>
      vector.maskedstore %out[%c3], %mask, %both : memref<?xi32>, vector<3xi1>, vector<3xi32>
      %own = memref.alloca(): memref<1xi32>
      affine.store %pad, %own[0] : memref<1xi32>
      %mine = memref.cast %own : memref<1xi32> to memref<?xi32>
      %r:3 = affine.for %i = 0 to 3 iter_args(%a = %mine, %b = %out, %t = %five) -> (memref<?xi32>, memref<?xi32>, i32) {
        %v = memref.load %b[%c0] : memref<?xi32>
        %u = arith.addi %t, %v : i32
        affine.yield %b, %a, %u : memref<?xi32>, memref<?xi32>, i32
      }
      %c2 = arith.constant 2 : i32
      %less = arith.subi %r#2, %c2 : i32
      memref.store %less, %out[%c6] : memref<?xi32>
      gpu.terminator
    }
    call @show(%out) : (memref<?xi32>) -> ()
    return
  }

  // Only some lanes reduce, and a vector and a complex number come from the host.
  // CHECK-NEXT: ( 9, 18 )
  // CHECK-NEXT: 2.5
  // CHECK-NEXT: 16, 16,
  func.func private @divergence() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c6 = arith.constant 6 : index
    %c64 = arith.constant 64 : index
    %m = call @counted(%c2) : (index) -> memref<?xi32>
    %pair = vector.load %m[%c0] : memref<?xi32>, vector<2xi32>
    %ones = arith.constant dense<1> : vector<2xi32>
    %factors = arith.addi %pair, %ones : vector<2xi32>
    %constant = complex.constant [1.0 : f32, 2.5 : f32] : complex<f32>
    %cell = memref.alloca() : memref<complex<f32>>
    memref.store %constant, %cell[] : memref<complex<f32>>
    %z = memref.load %cell[] : memref<complex<f32>>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%x, %y, %w) in (%sx = %c64, %sy = %c1, %sz = %c1) {
      %one = arith.constant 1 : i32
      scf.for %step = %c0 to %c2 step %c1 {
        %count = gpu.subgroup_reduce add %one cluster(size = 16) : (i32) -> i32
        %is_first = arith.cmpi eq, %x, %c0 : index
        scf.if %is_first {
          memref.store %count, %m[%step] : memref<?xi32>
        }
      }
      %low = arith.cmpi ult, %x, %c6 : index
      %odd = arith.index_cast %x : index to i1
      %takes_part = arith.andi %low, %odd : i1
      scf.if %takes_part {
        %i = arith.index_cast %x : index to i32
        %both = vector.broadcast %i : i32 to vector<2xi32>
        %scaled = arith.muli %both, %factors : vector<2xi32>
        %sums = gpu.subgroup_reduce add %scaled : (vector<2xi32>) -> vector<2xi32>
        %is_one = arith.cmpi eq, %x, %c1 : index
        scf.if %is_one {
          vector.print %sums : vector<2xi32>
          %im = complex.im %z : complex<f32>
          vector.print %im : f32
        }
      }
      gpu.terminator
    }
    call @show(%m) : (memref<?xi32>) -> ()
    return
  }

  func.func @main() {
    call @memories() : () -> ()
    call @tokens() : () -> ()
    call @views() : () -> ()
    call @reductions() : () -> ()
    call @vectors_and_loops() : () -> ()
    call @divergence() : () -> ()
    return
  }
}
