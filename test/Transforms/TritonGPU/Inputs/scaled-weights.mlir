// Weights of 8 bits that lie along K, with a scale for each column and trip.

!a = tensor<64x64xf16>
!b = tensor<64x128xf16>
!sums = tensor<64x128xf32>

tt.func public @scaled(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %w: !tt.ptr<i8> {tt.divisibility = 16 : i32},
                       %scales: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %c: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                       %depth: i32 {tt.divisibility = 16 : i32}) {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %c128 = arith.constant 128 : i32
  %one = arith.constant 1 : i64
  %width = arith.constant 128 : i64
  %zeros = arith.constant dense<0.0> : !sums
  %pitch = arith.extsi %depth : i32 to i64
  %lefts = tt.make_tensor_descriptor %a, [%c64, %depth], [%pitch, %one] : <f16>, <!a>
  %rights = tt.make_tensor_descriptor %w, [%c128, %depth], [%pitch, %one] : <i8>, <tensor<128x64xi8>>
  %out = tt.make_tensor_descriptor %c, [%c64, %c128], [%width, %one] : <f32>, <!sums>
  %columns = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %total = scf.for %k = %c0 to %depth step %c64 iter_args(%old = %zeros) -> (!sums) : i32 {
    %x = tt.descriptor_load %lefts[%c0, %k] : !tt.tensordesc<!a> -> !a
    %bytes = tt.descriptor_load %rights[%c0, %k] : !tt.tensordesc<tensor<128x64xi8>> -> tensor<128x64xi8>
    %turned = tt.trans %bytes {order = array<i32: 1, 0>} : tensor<128x64xi8> -> tensor<64x128xi8>
    %halves = arith.sitofp %turned : tensor<64x128xi8> to !b
    %base = tt.addptr %scales, %k : !tt.ptr<f16>, i32
    %bases = tt.splat %base : !tt.ptr<f16> -> tensor<128x!tt.ptr<f16>>
    %at = tt.addptr %bases, %columns : tensor<128x!tt.ptr<f16>>, tensor<128xi32>
    %line = tt.load %at : tensor<128x!tt.ptr<f16>>
    %row = tt.expand_dims %line {axis = 0 : i32} : tensor<128xf16> -> tensor<1x128xf16>
    %factors = tt.broadcast %row : tensor<1x128xf16> -> !b
    %y = arith.mulf %halves, %factors : !b
    %new = tt.dot %x, %y, %old : !a * !b -> !sums
    scf.yield %new : !sums
  }
  tt.descriptor_store %out[%c0, %c0], %total : !tt.tensordesc<!sums>, !sums
  tt.return
}
