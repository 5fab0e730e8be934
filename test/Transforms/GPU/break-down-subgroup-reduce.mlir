// RUN: tt-opt %s --gpu-break-down-subgroup-reduce | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --gpu-break-down-subgroup-reduce | tt-run --device=interp --entry=main | diff %t -
// RUN: tt-opt %s --gpu-break-down-subgroup-reduce=max-shuffle-bitwidth=64 | tt-run --device=interp --entry=main | diff %t -
// RUN: tt-opt %s --test-gpu-subgroup-reduce-lowering | tt-run --device=interp --entry=main | diff %t -
// RUN: not tt-opt %s --gpu-break-down-subgroup-reduce=max-shuffle-bitwidth=0 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: a shuffle moves 8, 16, 32 or 64 bits, not 0

// CHECK-COUNT-2: gpu.subgroup_reduce maxsi %{{.*}} cluster(size = 4, stride = 2) : (vector<2xi16>)
// CHECK: gpu.subgroup_reduce maxsi %{{.*}} cluster(size = 4, stride = 2) : (i16)
// CHECK: gpu.subgroup_reduce add %{{.*}} : (vector<3xi8>)
func.func @main() {
  %c1 = arith.constant 1 : index
  %c45 = arith.constant 45 : index
  %scales = arith.constant dense<[1, -2, 3, -4, 5]> : vector<5xi16>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c45, %sy = %c1, %sz = %c1) {
    %n = arith.index_cast %tx : index to i16
    %all = vector.broadcast %n : i16 to vector<5xi16>
    %v = arith.muli %all, %scales : vector<5xi16>
    %most = gpu.subgroup_reduce maxsi %v cluster(size = 4, stride = 2) : (vector<5xi16>) -> vector<5xi16>
    vector.print %most : vector<5xi16>
    %byte = arith.trunci %n : i16 to i8
    %small = vector.broadcast %byte : i8 to vector<3xi8>
    %sum = gpu.subgroup_reduce add %small : (vector<3xi8>) -> vector<3xi8>
    vector.print %sum : vector<3xi8>
    gpu.terminator
  }
  return
}
