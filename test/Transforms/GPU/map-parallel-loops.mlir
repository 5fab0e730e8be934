// RUN: tt-opt %s --gpu-map-parallel-loops | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --gpu-map-parallel-loops | tt-run --device=interp --entry=main | diff %t -
// RUN: tt-opt %s --gpu-map-parallel-loops=mapping-policy=innermost-first | FileCheck %s --check-prefix=INNER
// A mapping is kept.
// RUN: tt-opt %s --gpu-map-parallel-loops --gpu-map-parallel-loops=mapping-policy=innermost-first | FileCheck %s
// RUN: not tt-opt %s --gpu-map-parallel-loops=mapping-policy=any 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: mapping-policy is outermost-first or innermost-first, not 'any'

// CHECK: {mapping = [#gpu.loop_dim_map<processor = sequential,
// CHECK: {mapping = [#gpu.loop_dim_map<processor = thread_x, {{.*}} = thread_y,
// CHECK: {mapping = [#gpu.loop_dim_map<processor = block_x, {{.*}} = block_y, {{.*}} = block_z, {{.*}} = sequential,
// INNER: {mapping = [#gpu.loop_dim_map<processor = thread_y, {{.*}} = thread_x,
// INNER: {mapping = [#gpu.loop_dim_map<processor = sequential, {{.*}} = block_z, {{.*}} = block_y, {{.*}} = block_x,
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%a, %b, %c, %d) = (%c0, %c0, %c0, %c0) to (%c2, %c2, %c2, %c2) step (%c1, %c1, %c1, %c1) {
    scf.parallel (%i, %j) = (%a, %b) to (%c2, %c2) step (%c1, %c1) {
      scf.parallel (%k) = (%c) to (%c2) step (%c1) {
        %all = vector.from_elements %d, %i, %j, %k : vector<4xindex>
        vector.print %all : vector<4xindex>
      }
    }
  }
  return
}
