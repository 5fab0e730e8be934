// RUN: tt-opt %s --gpu-subgroup-reduce-to-shuffles=partial-subgroups | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --gpu-subgroup-reduce-to-shuffles=partial-subgroups | tt-run --device=interp --entry=main | diff %t -
// RUN: tt-opt %s --gpu-subgroup-reduce-to-shuffles="partial-subgroups shuffle-bitwidth=64" | tt-run --device=interp --entry=main | diff %t -
// Without the option, a block of unknown size is taken to have full subgroups.
// RUN: tt-opt %s --test-gpu-subgroup-reduce-lowering=expand-to-shuffles | not tt-run --device=interp --entry=main 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: error: only lanes 0x00000001 of the warp reach this gpu.shuffle, which reads lane 2

// CHECK-LABEL: @full
// CHECK-COUNT-5: gpu.shuffle xor {{.*}} : i32
// CHECK-NOT: gpu.shuffle
// CHECK: gpu.printf
// CHECK: scf.if
// CHECK-NEXT: gpu.subgroup_reduce
func.func @full() {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %n = arith.index_cast %tx : index to i32
    %x = arith.sitofp %n : i32 to f16
    %sum = gpu.subgroup_reduce add %x : (f16) -> f16
    gpu.printf "%f\n", %sum : f16
    %some = arith.cmpi ugt, %tx, %c5 : index
    scf.if %some {
      %least = gpu.subgroup_reduce minsi %n : (i32) -> i32
      gpu.printf "%d\n", %least : i32
    }
    gpu.terminator
  }
  return
}

// CHECK-LABEL: @partial
// CHECK-COUNT-3: gpu.shuffle xor
// CHECK-NOT: gpu.shuffle xor
// CHECK: gpu.shuffle idx
// CHECK-NOT: gpu.subgroup_reduce
func.func @partial(%threads: index) {
  %c1 = arith.constant 1 : index
  %scales = arith.constant dense<[1, -2, 3]> : vector<3xi8>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %n = arith.index_cast %tx : index to i8
    %all = vector.broadcast %n : i8 to vector<3xi8>
    %v = arith.muli %all, %scales : vector<3xi8>
    %sum = gpu.subgroup_reduce add %v cluster(size = 8, stride = 2) : (vector<3xi8>) -> vector<3xi8>
    vector.print %sum : vector<3xi8>
    %x = arith.sitofp %n : i8 to f64
    %total = gpu.subgroup_reduce add %x : (f64) -> f64
    vector.print %total : f64
    gpu.terminator
  }
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c53 = arith.constant 53 : index
  call @full() : () -> ()
  call @partial(%c1) : (index) -> ()
  call @partial(%c53) : (index) -> ()
  return
}
