// RUN: tt-opt %s --gpu-lower-all-reduce | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main | sort > %t
// RUN: tt-opt %s --gpu-lower-all-reduce | tt-run --device=interp --entry=main | sort | diff %t -
// RUN: tt-opt %s --gpu-set-target=target=gfx942 --gpu-lower-all-reduce=subgroup-size=64 | tt-run --device=interp --entry=main | sort | diff %t -
// RUN: tt-opt %s --test-gpu-rewrite --canonicalize --gpu-kernel-outlining | tt-run --device=interp --entry=main | sort | diff %t -

// CHECK-LABEL: @reduce
// CHECK: workgroup(%{{.*}}: memref<33xi64, #gpu.address_space<workgroup>>, %{{.*}}: memref<33xi64,
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK: gpu.barrier
// CHECK-COUNT-5: gpu.shuffle xor
// CHECK: gpu.barrier
// CHECK-NOT: gpu.all_reduce
func.func @reduce(%x: index, %y: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %x, %sy = %y, %sz = %c1) {
    %row = arith.muli %ty, %sx : index
    %thread = arith.addi %row, %tx : index
    scf.for %round = %c1 to %c3 step %c1 {
      %shifted = arith.addi %thread, %round : index
      %n = arith.index_cast %shifted : index to i64
      %sum = gpu.all_reduce add %n uniform {} : (i64) -> i64
      // Keeps the second operand, so it shows the order.
      %last = gpu.all_reduce %n uniform {
      ^bb0(%a: i64, %b: i64):
        gpu.yield %b : i64
      } : (i64) -> i64
      gpu.printf "%lld %lld\n", %sum, %last : i64, i64
    }
    gpu.terminator
  }
  return
}

// CHECK-LABEL: @not_uniform
// CHECK: gpu.all_reduce
func.func @not_uniform(%n: i32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %sum = gpu.all_reduce add %n {} : (i32) -> i32
    gpu.terminator
  }
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c32 = arith.constant 32 : index
  %c33 = arith.constant 33 : index
  call @reduce(%c1, %c1) : (index, index) -> ()
  call @reduce(%c5, %c3) : (index, index) -> ()
  call @reduce(%c33, %c3) : (index, index) -> ()
  call @reduce(%c32, %c32) : (index, index) -> ()
  return
}
