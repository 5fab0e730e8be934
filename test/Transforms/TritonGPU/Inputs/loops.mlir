// Two loops over dots of 64x64 tiles: one only accumulates, and one transposes B and negates its sum.

!pointers = tensor<64x64x!tt.ptr<f16>>
!tile = tensor<64x64xf16>

tt.func private @pointers(%base: !tt.ptr<f16>, %tile: i32) -> !pointers {
  %size = arith.constant 4096 : i32
  %offset = arith.muli %tile, %size : i32
  %first = tt.addptr %base, %offset : !tt.ptr<f16>, i32
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %at = tt.reshape %range : tensor<4096xi32> -> tensor<64x64xi32>
  %firsts = tt.splat %first : !tt.ptr<f16> -> !pointers
  %all = tt.addptr %firsts, %at : !pointers, tensor<64x64xi32>
  tt.return %all : !pointers
}

tt.func public @accumulates(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
    %out: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !tile
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> !tile : i32 {
    %j = arith.addi %i, %c1 : i32
    %p = tt.call @pointers(%in, %i) : (!tt.ptr<f16>, i32) -> !pointers
    %q = tt.call @pointers(%in, %j) : (!tt.ptr<f16>, i32) -> !pointers
    %x = tt.load %p : !pointers
    %y = tt.load %q : !pointers
    %d = tt.dot %x, %y, %sum : !tile * !tile -> !tile
    scf.yield %d : !tile
  }
  %to = tt.call @pointers(%out, %c0) : (!tt.ptr<f16>, i32) -> !pointers
  tt.store %to, %last : !pointers
  tt.return
}

tt.func public @negates(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
    %out: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !tile
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> !tile : i32 {
    %j = arith.addi %i, %c1 : i32
    %p = tt.call @pointers(%in, %i) : (!tt.ptr<f16>, i32) -> !pointers
    %q = tt.call @pointers(%in, %j) : (!tt.ptr<f16>, i32) -> !pointers
    %x = tt.load %p : !pointers
    %y = tt.load %q : !pointers
    %turned = tt.trans %y {order = array<i32: 1, 0>} : !tile -> !tile
    %d = tt.dot %x, %turned, %sum : !tile * !tile -> !tile
    %e = arith.negf %d : !tile
    scf.yield %e : !tile
  }
  %to = tt.call @pointers(%out, %c0) : (!tt.ptr<f16>, i32) -> !pointers
  tt.store %to, %last : !pointers
  tt.return
}
