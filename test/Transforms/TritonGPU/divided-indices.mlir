// torch.compile's kernels take their indices apart by division, so that little is known to be contiguous.

// RUN: tt-opt %s --split-input-file --target=sm_90a --num-warps=4 --stop-after=tritongpu-remove-layout-conversions \
// RUN:   | FileCheck %s

// Padded rows start anywhere in a sector, so a warp writes a run of its own.
// CHECK: #[[OWN:.*]] = #ttg.linear<{register = {{\[}}[32], [64], [128]], lane = {{.*}}, warp = {{\[}}[256], [512]]
// CHECK: tt.store {{.*}}, #[[OWN]]>
!ints = tensor<1024xi32>
!pointers = tensor<1024x!tt.ptr<f32>>

tt.func public @padded(%out: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %length = arith.constant dense<1225> : !ints
  %padding = arith.constant dense<23> : !ints
  %zeros = arith.constant dense<0.0> : tensor<1024xf32>
  %i = tt.make_range {start = 1024 : i32, end = 2048 : i32} : !ints
  %row = arith.divsi %i, %length : !ints
  %skipped = arith.muli %row, %padding : !ints
  %at = arith.addi %i, %skipped : !ints
  %base = tt.splat %out : !tt.ptr<f32> -> !pointers
  %to = tt.addptr %base, %at : !pointers, !ints
  tt.store %to, %zeros : !pointers
  tt.return
}

// -----

// A channel's scale and shift change slowly, and so do not spread the lanes over many lines. With 3136 elements to a
// channel, a thread's run shares them.
// RUN: sed "s/dense<49>/dense<3136>/" %s | tt-opt --split-input-file --target=sm_90a --num-warps=4 \
// RUN:   --stop-after=tritongpu-remove-layout-conversions | FileCheck %s
// CHECK: #[[RUNS:.*]] = #ttg.linear<{register = {{\[}}[1], [2], [4]],
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.store {{.*}}<bf16>, #[[RUNS]]>
!ints = tensor<1024xi32>
!floats = tensor<1024xf32>
!wide = tensor<1024x!tt.ptr<f32>>
!narrow = tensor<1024x!tt.ptr<bf16>>

tt.func public @scaled(%x: !tt.ptr<bf16> {tt.divisibility = 16 : i32}, %scales: !tt.ptr<f32>, %shifts: !tt.ptr<f32>) {
  %pixels = arith.constant dense<49> : !ints
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : !ints
  %channel = arith.divsi %i, %pixels : !ints
  %base = tt.splat %x : !tt.ptr<bf16> -> !narrow
  %at = tt.addptr %base, %i : !narrow, !ints
  %all_scales = tt.splat %scales : !tt.ptr<f32> -> !wide
  %all_shifts = tt.splat %shifts : !tt.ptr<f32> -> !wide
  %at_scale = tt.addptr %all_scales, %channel : !wide, !ints
  %at_shift = tt.addptr %all_shifts, %channel : !wide, !ints
  %values = tt.load %at : !narrow
  %scale = tt.load %at_scale : !wide
  %shift = tt.load %at_shift : !wide
  %widened = arith.extf %values : tensor<1024xbf16> to !floats
  %result = math.fma %widened, %scale, %shift : !floats
  %narrowed = arith.truncf %result : !floats to tensor<1024xbf16>
  tt.store %at, %narrowed : !narrow
  tt.return
}

// -----

// A transposing store would write halves of sectors in the load's layout, whether its runs are known or not.
// RUN: sed "s/arith.remsi %%i, %%length/arith.addi %%i, %%length/" %s | tt-opt --split-input-file --target=sm_90a \
// RUN:   --num-warps=4 --stop-after=tritongpu-remove-layout-conversions | FileCheck %s
// CHECK-LABEL: @turned(
// CHECK: ttg.convert_layout
// CHECK: tt.store
!ints = tensor<32x32xi32>
!pointers = tensor<32x32x!tt.ptr<f32>>

tt.func public @turned(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32>, %n: i32) {
  %width = arith.constant dense<768> : !ints
  %length = tt.splat %n : i32 -> !ints
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %column = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %row = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %i = tt.broadcast %column : tensor<32x1xi32> -> !ints
  %j = tt.broadcast %row : tensor<1x32xi32> -> !ints
  %rows = arith.muli %i, %width : !ints
  %source = arith.addi %rows, %j : !ints
  %token = arith.remsi %i, %length : !ints
  %stride = arith.constant dense<197> : !ints
  %columns = arith.muli %j, %stride : !ints
  %target = arith.addi %columns, %token : !ints
  %first = tt.splat %in : !tt.ptr<f32> -> !pointers
  %from = tt.addptr %first, %source : !pointers, !ints
  %base = tt.splat %out : !tt.ptr<f32> -> !pointers
  %to = tt.addptr %base, %target : !pointers, !ints
  %values = tt.load %from : !pointers
  tt.store %to, %values : !pointers
  tt.return
}
