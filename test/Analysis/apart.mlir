// RUN: tt-opt %s --gpu-set-target="target=sm_90a num-warps=4" --convert-triton-to-tritongpu \
// RUN:   --tritongpu-remove-layout-conversions --print-analysis=barriers | FileCheck %s --implicit-check-not="barrier before"

!offsets = tensor<512xi32>
!pointers = tensor<512x!tt.ptr<f32>>

// Rows of 128 elements, of which each store takes 64.
// CHECK-LABEL: @halves
tt.func @halves(%p: !tt.ptr<f32>, %x: tensor<8x64xf32>) {
  %rows = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %stride = arith.constant dense<128> : tensor<8xi32>
  %starts = arith.muli %rows, %stride : tensor<8xi32>
  %column = tt.expand_dims %starts {axis = 1 : i32} : tensor<8xi32> -> tensor<8x1xi32>
  %down = tt.broadcast %column : tensor<8x1xi32> -> tensor<8x64xi32>
  %places = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %row = tt.expand_dims %places {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %across = tt.broadcast %row : tensor<1x64xi32> -> tensor<8x64xi32>
  %offsets = arith.addi %down, %across : tensor<8x64xi32>
  %base = tt.splat %p : !tt.ptr<f32> -> tensor<8x64x!tt.ptr<f32>>
  %first = tt.addptr %base, %offsets : tensor<8x64x!tt.ptr<f32>>, tensor<8x64xi32>
  %half = arith.constant dense<64> : tensor<8x64xi32>
  %second = tt.addptr %first, %half : tensor<8x64x!tt.ptr<f32>>, tensor<8x64xi32>
  %next_row = tt.addptr %second, %half : tensor<8x64x!tt.ptr<f32>>, tensor<8x64xi32>
  tt.store %first, %x : tensor<8x64x!tt.ptr<f32>>
  tt.store %second, %x : tensor<8x64x!tt.ptr<f32>>
  // CHECK-NEXT: barrier before tt.store on line [[#@LINE+1]], because of tt.store on line [[#@LINE-2]]
  tt.store %next_row, %x : tensor<8x64x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: @one_after_another
tt.func @one_after_another(%p: !tt.ptr<f32>, %x: tensor<512xf32>) {
  %base = tt.splat %p : !tt.ptr<f32> -> !pointers
  %0 = tt.make_range {start = 0 : i32, end = 512 : i32} : !offsets
  %1 = tt.make_range {start = 512 : i32, end = 1024 : i32} : !offsets
  %2 = tt.make_range {start = 1023 : i32, end = 1535 : i32} : !offsets
  %first = tt.addptr %base, %0 : !pointers, !offsets
  %second = tt.addptr %base, %1 : !pointers, !offsets
  %overlapping = tt.addptr %base, %2 : !pointers, !offsets
  tt.store %first, %x : !pointers
  tt.store %second, %x : !pointers
  // CHECK-NEXT: barrier before tt.store on line [[#@LINE+1]]
  tt.store %overlapping, %x : !pointers
  tt.return
}

// CHECK-LABEL: @unknown_stride
tt.func @unknown_stride(%p: !tt.ptr<f32>, %n: i32, %x: tensor<512xf32>) {
  %base = tt.splat %p : !tt.ptr<f32> -> !pointers
  %range = tt.make_range {start = 0 : i32, end = 512 : i32} : !offsets
  %stride = tt.splat %n : i32 -> !offsets
  %offsets = arith.muli %range, %stride : !offsets
  %far = arith.constant dense<4096> : !offsets
  %first = tt.addptr %base, %offsets : !pointers, !offsets
  %second = tt.addptr %first, %far : !pointers, !offsets
  tt.store %first, %x : !pointers
  // CHECK-NEXT: barrier before tt.store on line [[#@LINE+1]]
  tt.store %second, %x : !pointers
  tt.return
}

// CHECK-LABEL: @wrapping
tt.func @wrapping(%p: !tt.ptr<f32>, %n: i32, %x: tensor<512xf32>) {
  %base = tt.splat %p : !tt.ptr<f32> -> !pointers
  %0 = tt.make_range {start = 0 : i32, end = 512 : i32} : !offsets
  %1 = tt.make_range {start = 512 : i32, end = 1024 : i32} : !offsets
  %size = tt.splat %n : i32 -> !offsets
  %2 = arith.remsi %0, %size : !offsets
  %3 = arith.remsi %1, %size : !offsets
  %first = tt.addptr %base, %2 : !pointers, !offsets
  %second = tt.addptr %base, %3 : !pointers, !offsets
  tt.store %first, %x : !pointers
  // CHECK-NEXT: barrier before tt.store on line [[#@LINE+1]]
  tt.store %second, %x : !pointers
  %4 = arith.trunci %0 : !offsets to tensor<512xi8>
  %5 = arith.trunci %1 : !offsets to tensor<512xi8>
  %third = tt.addptr %base, %4 : !pointers, tensor<512xi8>
  %fourth = tt.addptr %base, %5 : !pointers, tensor<512xi8>
  gpu.barrier
  tt.store %third, %x : !pointers
  // CHECK-NEXT: barrier before tt.store on line [[#@LINE+1]]
  tt.store %fourth, %x : !pointers
  tt.return
}

// One trip's second tile is the next trip's first.
// CHECK-LABEL: @in_a_loop
tt.func @in_a_loop(%p: !tt.ptr<f32>, %n: i32, %x: tensor<512xf32>) {
  %zero = arith.constant 0 : i32
  %step = arith.constant 512 : i32
  %0 = tt.make_range {start = 0 : i32, end = 512 : i32} : !offsets
  %1 = tt.make_range {start = 512 : i32, end = 1024 : i32} : !offsets
  scf.for %i = %zero to %n step %step : i32 {
    %start = tt.addptr %p, %i : !tt.ptr<f32>, i32
    %base = tt.splat %start : !tt.ptr<f32> -> !pointers
    %first = tt.addptr %base, %0 : !pointers, !offsets
    %second = tt.addptr %base, %1 : !pointers, !offsets
    // CHECK-COUNT-2: barrier before tt.store
    tt.store %first, %x : !pointers
    tt.store %second, %x : !pointers
  }
  tt.return
}
