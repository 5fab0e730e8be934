// DEFINE: %{defer} = tt-opt --target=sm_90a --num-warps=4 --stop-after=tritongpu-defer-reductions
// RUN: %{defer} %s | FileCheck %s

// DEFINE: %{flags} =
// DEFINE: %{same} = tt-opt %s %{flags} --verify-by-execution -o /dev/null --arg=random:8192:-3:4 --arg=random:64
// DEFINE: %{all} = %{same} --arg=7 --entry=columns && %{same} --arg=0 --entry=columns && %{same} --arg=7 --entry=softmax
// REDEFINE: %{flags} = --target=sm_90a --num-warps=4
// RUN: %{all}
// REDEFINE: %{flags} = --target=sm_80 --num-warps=1
// RUN: %{all}
// REDEFINE: %{flags} = --target=gfx942 --num-warps=8
// RUN: %{all}

// The initial value counts once, though many threads have a part.
// CHECK-LABEL: @columns(
// CHECK: %[[PARTS:.*]] = scf.for {{.*}} -> (tensor<{{[0-9]+}}x32xi32
// CHECK: "tt.reduce"(%[[PARTS]]) <{axis = 0
tt.func public @columns(%in: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<i32>, %trips: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %size = arith.constant 1024 : i32
  %all = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %line = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %total = scf.for %i = %c0 to %trips step %c1 iter_args(%sum = %line) -> tensor<32xi32> : i32 {
    %start = arith.muli %i, %size : i32
    %first = tt.addptr %in, %start : !tt.ptr<i32>, i32
    %base = tt.splat %first : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
    %at = tt.addptr %base, %all : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
    %flat = tt.load %at : tensor<1024x!tt.ptr<i32>>
    %tile = tt.reshape %flat : tensor<1024xi32> -> tensor<32x32xi32>
    %term = "tt.reduce"(%tile) <{axis = 0 : i32}> ({
    ^bb0(%a: i32, %b: i32):
      %both = arith.addi %a, %b : i32
      tt.reduce.return %both : i32
    }) : (tensor<32x32xi32>) -> tensor<32xi32>
    %next = arith.addi %term, %sum : tensor<32xi32>
    scf.yield %next : tensor<32xi32>
  }
  %base = tt.splat %out : !tt.ptr<i32> -> tensor<32x!tt.ptr<i32>>
  %at = tt.addptr %base, %line : tensor<32x!tt.ptr<i32>>, tensor<32xi32>
  tt.store %at, %total : tensor<32x!tt.ptr<i32>>
  tt.return
}

// The loop reads the maximum, so that stays.
// CHECK-LABEL: @softmax(
// CHECK: scf.for {{.*}} -> (f32, tensor<128xf32

// A factor that may exceed 1, another op than the reduction's, and floats that may not be regrouped.
// DEFINE: %{stays} = FileCheck %s --check-prefix=STAYS
// RUN: sed "s/subf %%top, %%safe/subf %%safe, %%top/" %s | %{defer} | %{stays}
// RUN: sed "s/cmpf ogt/cmpf olt/" %s | %{defer} | %{stays}
// RUN: sed "s/addf %%kept, %%term/subf %%kept, %%term/" %s | %{defer} | %{stays}
// RUN: %{defer} %s --fp-fusion=off | %{stays}
// STAYS-LABEL: @softmax(
// STAYS: scf.for {{.*}} -> (f32, f32)
tt.func public @softmax(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32>, %trips: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %size = arith.constant 512 : i32
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %nothing = arith.constant 0xFF800000 : f32
  %all = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %last:2 = scf.for %i = %c0 to %trips step %c1 iter_args(%top = %zero, %sum = %one) -> (f32, f32) : i32 {
    %start = arith.muli %i, %size : i32
    %first = tt.addptr %in, %start : !tt.ptr<f32>, i32
    %base = tt.splat %first : !tt.ptr<f32> -> tensor<512x!tt.ptr<f32>>
    %at = tt.addptr %base, %all : tensor<512x!tt.ptr<f32>>, tensor<512xi32>
    %x = tt.load %at : tensor<512x!tt.ptr<f32>>
    %largest = "tt.reduce"(%x) <{axis = 0 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %larger = arith.maxnumf %a, %b : f32
      tt.reduce.return %larger : f32
    }) : (tensor<512xf32>) -> f32
    %higher = arith.maxnumf %top, %largest : f32
    %is_number = arith.cmpf ogt, %higher, %nothing : f32
    %safe = arith.select %is_number, %higher, %zero : f32
    %tops = tt.splat %safe : f32 -> tensor<512xf32>
    %below = arith.subf %x, %tops : tensor<512xf32>
    %odds = math.exp %below : tensor<512xf32>
    %term = "tt.reduce"(%odds) <{axis = 0 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %both = arith.addf %a, %b : f32
      tt.reduce.return %both : f32
    }) : (tensor<512xf32>) -> f32
    %change = arith.subf %top, %safe : f32
    %decay = math.exp %change : f32
    %kept = arith.mulf %decay, %sum : f32
    %next = arith.addf %kept, %term : f32
    scf.yield %safe, %next : f32, f32
  }
  tt.store %out, %last#1 : !tt.ptr<f32>
  tt.return
}
