// RUN: tt-opt %s --triton-pair-accesses | FileCheck %s
// RUN: tt-opt %s --gpu-set-target=num-warps=32 --triton-pair-accesses | FileCheck %s --check-prefix=MANY
// RUN: tt-opt %s --target=sm_90a --num-warps=4 | tt-translate --emit=asm | FileCheck %s --check-prefix=PTX
// DEFINE: %{same} = tt-opt %s --target=sm_90a --verify-by-execution --arg=random:2048 --arg=400 -o /dev/null

!index = tensor<512xi32>
!at = tensor<512x!tt.ptr<f16>>

// With more threads than pairs, nothing would be gained.
// MANY-NOT: tt.split

// RUN: %{same} --entry=swap
// CHECK-LABEL: @swap(
// CHECK: tt.load {{.*}} : tensor<1024x!tt.ptr<f16>>
// CHECK: tt.split
// CHECK-NOT: tt.load
// CHECK: tt.join
// CHECK: tt.store {{.*}} : tensor<1024x!tt.ptr<f16>>
// CHECK-NEXT: tt.return
// PTX-LABEL: .entry swap(
// PTX: ld.global.v4.b32
// PTX-NOT: {{ld.global|bar.sync|shfl}}
// PTX: st.global.v4.b32
tt.func @swap(%x: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
  %i = tt.make_range {start = 0 : i32, end = 512 : i32} : !index
  %one = arith.constant dense<1> : !index
  %step = arith.constant dense<2> : !index
  %ns = tt.splat %n : i32 -> !index
  %mask = arith.cmpi slt, %i, %ns : !index
  %offsets = arith.muli %i, %step : !index
  %base = tt.splat %x : !tt.ptr<f16> -> !at
  %even = tt.addptr %base, %offsets : !at, !index
  %odd = tt.addptr %even, %one : !at, !index
  %a = tt.load %even, %mask : !at
  %b = tt.load %odd, %mask : !at
  tt.store %even, %b, %mask : !at
  tt.store %odd, %a, %mask : !at
  tt.return
}

// The second load cannot pass the store.
// RUN: %{same} --entry=overwritten
// CHECK-LABEL: @overwritten(
// CHECK-NOT: tt.split
// CHECK: tt.join
tt.func @overwritten(%x: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
  %i = tt.make_range {start = 0 : i32, end = 512 : i32} : !index
  %one = arith.constant dense<1> : !index
  %step = arith.constant dense<2> : !index
  %ns = tt.splat %n : i32 -> !index
  %mask = arith.cmpi slt, %i, %ns : !index
  %offsets = arith.muli %i, %step : !index
  %base = tt.splat %x : !tt.ptr<f16> -> !at
  %even = tt.addptr %base, %offsets : !at, !index
  %odd = tt.addptr %even, %one : !at, !index
  %a = tt.load %even, %mask : !at
  tt.store %odd, %a : !at
  %b = tt.load %odd, %mask : !at
  tt.store %even, %b, %mask : !at
  tt.store %odd, %a, %mask : !at
  tt.return
}

// CHECK-LABEL: @unaligned(
// CHECK-NOT: {{tt.split|tt.join}}
tt.func @unaligned(%x: !tt.ptr<f16>, %n: i32 {tt.divisibility = 16 : i32}) {
  %i = tt.make_range {start = 0 : i32, end = 512 : i32} : !index
  %one = arith.constant dense<1> : !index
  %step = arith.constant dense<2> : !index
  %ns = tt.splat %n : i32 -> !index
  %mask = arith.cmpi slt, %i, %ns : !index
  %offsets = arith.muli %i, %step : !index
  %base = tt.splat %x : !tt.ptr<f16> -> !at
  %even = tt.addptr %base, %offsets : !at, !index
  %odd = tt.addptr %even, %one : !at, !index
  %a = tt.load %even, %mask : !at
  %b = tt.load %odd, %mask : !at
  tt.store %even, %b, %mask : !at
  tt.store %odd, %a, %mask : !at
  tt.return
}

// CHECK-LABEL: @with_gaps(
// CHECK-NOT: {{tt.split|tt.join}}
tt.func @with_gaps(%x: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
  %i = tt.make_range {start = 0 : i32, end = 512 : i32} : !index
  %one = arith.constant dense<1> : !index
  %step = arith.constant dense<4> : !index
  %ns = tt.splat %n : i32 -> !index
  %mask = arith.cmpi slt, %i, %ns : !index
  %offsets = arith.muli %i, %step : !index
  %base = tt.splat %x : !tt.ptr<f16> -> !at
  %even = tt.addptr %base, %offsets : !at, !index
  %odd = tt.addptr %even, %one : !at, !index
  %a = tt.load %even, %mask : !at
  %b = tt.load %odd, %mask : !at
  tt.store %even, %b, %mask : !at
  tt.store %odd, %a, %mask : !at
  tt.return
}
