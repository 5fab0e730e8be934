// RUN: tt-opt %s --triton-to-linalg --cpu-stream-kernels | FileCheck %s
// RUN: %python -c "import numpy as np; np.save('%t.npy', np.random.default_rng(0).integers(0, 9, 4096).astype('f4'))"
// RUN: sh %S/Inputs/same-stores.sh %s %t interp --target=cpu
// RUN: sh %S/Inputs/same-stores.sh %s %t cpu --target=cpu

// With a grid of one taken for large, whole and aligned vectors bypass the caches, and the others do not.
// RUN: tt-opt %s --target=cpu | sed 's/bypass_from = [0-9]*/bypass_from = 1/' > %t.bypassing
// RUN: %if avx2 %{ tt-translate %t.bypassing --emit=asm | grep movnt %}
// DEFINE: %{run} = tt-run --entry=copy --grid=3 --arg=@%t.npy --arg=@%t.npy
// RUN: %{run} %s --device=interp --arg=2500 --save=1=%t.want && %{run} %t.bypassing --device=cpu --arg=2500 --save=1=%t.got
// RUN: cmp %t.want %t.got

// The sum prefetches this program's row of %out, and the store the next program's row of %in.
// CHECK-LABEL: @normalize(
// CHECK-SAME: %[[IN:[a-z0-9]*]]: !tt.ptr<f32>, %[[OUT:[a-z0-9]*]]: !tt.ptr<f32>
// CHECK: %[[HERE:.*]] = tt.addptr %[[OUT]]
// CHECK-NEXT: tt.prefetch %[[HERE]]
// CHECK: %[[ID:.*]] = tt.get_program_id x
// CHECK: arith.addi %[[ID]]
// CHECK: %[[NEXT:.*]] = tt.addptr %[[IN]]
// CHECK-NEXT: tt.prefetch %[[NEXT]]
// CHECK-NOT: bypass_from
tt.func public @normalize(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %id = tt.get_program_id x : i32
  %start = arith.muli %id, %n : i32
  %starts = tt.splat %start : i32 -> tensor<4096xi32>
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %i = arith.addi %starts, %range : tensor<4096xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>>
  %p = tt.addptr %ins, %i : tensor<4096x!tt.ptr<f32>>, tensor<4096xi32>
  %x = tt.load %p : tensor<4096x!tt.ptr<f32>>
  %sum = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<4096xf32>) -> f32
  %sums = tt.splat %sum : f32 -> tensor<4096xf32>
  %y = arith.divf %x, %sums : tensor<4096xf32>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>>
  %q = tt.addptr %outs, %i : tensor<4096x!tt.ptr<f32>>, tensor<4096xi32>
  tt.store %q, %y : tensor<4096x!tt.ptr<f32>>
  tt.return
}

// One pass has nothing to overlap with. 8192 tiles of 4 KB are 32 MB. Only the first program's tile is aligned.
// CHECK-LABEL: @copy(
// CHECK-NOT: tt.prefetch
// CHECK: tt.store {{.*}}cpu.bypass_from = 8192
tt.func public @copy(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %id = tt.get_program_id x : i32
  %step = arith.constant 1025 : i32
  %start = arith.muli %id, %step : i32
  %starts = tt.splat %start : i32 -> tensor<1024xi32>
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %i = arith.addi %starts, %range : tensor<1024xi32>
  %limit = tt.splat %n : i32 -> tensor<1024xi32>
  %inside = arith.cmpi slt, %i, %limit : tensor<1024xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %p = tt.addptr %ins, %range : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %x = tt.load %p : tensor<1024x!tt.ptr<f32>>
  %y = arith.addf %x, %x : tensor<1024xf32>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %q = tt.addptr %outs, %i : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  tt.store %q, %y, %inside : tensor<1024x!tt.ptr<f32>>
  tt.return
}

// An atomic may publish what was stored.
// CHECK-LABEL: @publish(
// CHECK-NOT: bypass_from
tt.func public @publish(%flag: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %one = arith.constant 1.0 : f32
  %ones = arith.constant dense<1.0> : tensor<1024xf32>
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %q = tt.addptr %outs, %range : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  tt.store %q, %ones : tensor<1024x!tt.ptr<f32>>
  %old = tt.atomic_rmw fadd, release, gpu, %flag, %one : (!tt.ptr<f32>, f32) -> f32
  tt.return
}
