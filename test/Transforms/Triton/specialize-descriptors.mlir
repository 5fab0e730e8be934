// Each group has a width, a stride and a height of its own. One is ragged, and one is empty.
// RUN: %python -c "import numpy; numpy.save(r'%t.table.npy', numpy.int32([64, 64, 64, 37, 40, 50, 32, 32, 0, 96, 128, 64]))"
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.a.npy float16 8192 5
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.c.npy float32 16384
// DEFINE: %{run} = tt-run --device=interp --arg=@%t.table.npy --arg=@%t.a.npy --arg=@%t.c.npy
// RUN: %{run} %s --save=2=%t.before.npy
// RUN: tt-opt %s --triton-specialize-descriptors | tee %t.mlir | %{run} --save=2=%t.after.npy
// RUN: cmp %t.before.npy %t.after.npy && FileCheck %s < %t.mlir
// RUN: tt-opt %s --target=sm_90a --stop-after=tritongpu-warp-specialize | tee %t.mlir | %{run} --save=2=%t.after.npy
// RUN: cmp %t.before.npy %t.after.npy && FileCheck %s --check-prefix=ROLES < %t.mlir
// RUN: tt-opt %s --target=sm_90a | tee %t.mlir | %{run} --save=2=%t.after.npy
// RUN: cmp %t.before.npy %t.after.npy && tt-translate %t.mlir --emit=asm | FileCheck %s --check-prefix=PTX
// RUN: %if ptxas %{ tt-translate %t.mlir --emit=obj -o %t.cubin %}

// CHECK-LABEL: tt.func public @groups(
// CHECK-NOT: descriptor
// CHECK-LABEL: tt.func private @groups_tma(
// CHECK: tt.make_tensor_descriptor
// CHECK: tt.descriptor_load

// The map is built once for each group.
// ROLES: ttng.build_tensor_map
// ROLES-NOT: scf.yield
// ROLES: scf.for
// ROLES: ttng.async_tma_copy_global_to_local

// PTX: atom.acquire.gpu.global.exch.b32
// PTX: cp.async.bulk.wait_group.read 0;
// PTX: tensormap.replace.tile.global_stride
// PTX: fence.proxy.tensormap::generic.release.gpu; fence.proxy.tensormap::generic.acquire.gpu
// PTX: cp.async.bulk.tensor.2d
// PTX: st.release.gpu.global.b32

// A map is kept while the groups are alike, and built again when any of its numbers changes.
// RUN: %python -c "import numpy; numpy.save(r'%t.table.npy', numpy.int32([64, 64, 64, 64, 64, 64, 64, 96, 64, 64, 96, 20]))"
// RUN: %{run} %s --save=2=%t.before.npy && %{run} %t.mlir --save=2=%t.after.npy && cmp %t.before.npy %t.after.npy
// RUN: FileCheck %s --check-prefix=KEPT < %t.mlir
// KEPT: ptx.claim_tensor_maps
// KEPT: simt.load {{.*}} : !llvm.ptr<3> -> i64
// KEPT: ptx.build_tensor_map

// The interpreter knows whose room a map is built in, and when it is given back.
// RUN: sed -E 's/(.* = ptx.build_tensor_map .*, (%%[0-9]+), (%%[0-9]+) \{.*)/\1\nptx.release_tensor_maps \2, \3 : !llvm.ptr<1>/' \
// RUN:   %t.mlir | not %{run} 2>&1 | FileCheck %s --check-prefix=GONE
// GONE: error: this copy's tensor map has been overwritten or released

// DEFINE: %{case} = NONE
// DEFINE: %{try} = sed 's|^.*// %{case}=||' %s | tt-opt --triton-specialize-descriptors --remarks 2>&1 | \
// DEFINE:   FileCheck %s --check-prefix=%{case}
// REDEFINE: %{case} = FETCHED
// RUN: %{try}
// FETCHED: tt.descriptor_load
// REDEFINE: %{case} = COMPUTED
// RUN: %{try}
// COMPUTED: remark: this load's tensor map cannot be built on the device: it must stay in order
// COMPUTED-NOT: ttg.variant_of
// REDEFINE: %{case} = WRITTEN
// RUN: %{try}
// WRITTEN: remark: this load's tensor map cannot be built on the device: it must stay in order
// WRITTEN-NOT: ttg.variant_of
// REDEFINE: %{case} = SKEWED
// RUN: %{try}
// SKEWED: remark: this load's tensor map cannot be built on the device: its tile's rows may not start
// SKEWED-NOT: ttg.variant_of

!tile = tensor<64x32xf16>
!sums = tensor<64x64xf32>

tt.func public @groups(%table: !tt.ptr<i32>, %a: !tt.ptr<f16>, %c: !tt.ptr<f32>) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %c256 = arith.constant 256 : i32
  %one = arith.constant 1 : i64
  %row = arith.constant 64 : i64
  %zeros = arith.constant dense<0.0> : !sums
  %out = tt.make_tensor_descriptor %c, [%c256, %c64], [%row, %one] : <f32>, <!sums>
  scf.for %group = %c0 to %c4 step %c1 : i32 {
    %at = arith.muli %group, %c3 : i32
    %p = tt.addptr %table, %at : !tt.ptr<i32>, i32
    %q = tt.addptr %p, %c1 : !tt.ptr<i32>, i32
    %r = tt.addptr %q, %c1 : !tt.ptr<i32>, i32
    %width = tt.load %p : !tt.ptr<i32>
    %pitch = tt.load %q : !tt.ptr<i32>
    %height = tt.load %r : !tt.ptr<i32>
    %stride = arith.extsi %pitch : i32 to i64
    %addresses = tt.bitcast %table : !tt.ptr<i32> -> !tt.ptr<i64>
    %address = tt.load %addresses : !tt.ptr<i64>
    %base = tt.addptr %a, %c0 : !tt.ptr<f16>, i32 // COMPUTED= %base = tt.int_to_ptr %stride : i64 -> !tt.ptr<f16> // FETCHED= %base = tt.int_to_ptr %address : i64 -> !tt.ptr<f16>
    %tiles = tt.make_tensor_descriptor %base, [%height, %width], [%stride, %one] : <f16>, <!tile>
    %sum = scf.for %k = %c0 to %width step %c32 iter_args(%old = %zeros) -> (!sums) : i32 {
      %x = tt.descriptor_load %tiles[%c0, %k] : !tt.tensordesc<!tile> -> !tile // SKEWED= %x = tt.descriptor_load %tiles[%c0, %group] : !tt.tensordesc<!tile> -> !tile
      %y = tt.trans %x {order = array<i32: 1, 0>} : !tile -> tensor<32x64xf16>
      %new = tt.dot %x, %y, %old : !tile * tensor<32x64xf16> -> !sums
      // WRITTEN= tt.descriptor_store %tiles[%c0, %c0], %x : !tt.tensordesc<!tile>, !tile
      scf.yield %new : !sums
    }
    %first = arith.muli %group, %c64 : i32
    tt.descriptor_store %out[%first, %c0], %sum : !tt.tensordesc<!sums>, !sums
  }
  tt.return
}
