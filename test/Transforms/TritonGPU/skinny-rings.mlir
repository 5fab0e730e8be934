// A block that is alone needs few stages of a skinny matmul. It still gets as many as two that share a multiprocessor,
// since its rings decide the layout. The interpreter has four multiprocessors.

// DEFINE: %{run} = tt-opt %s --target=sm_90a --verify-by-execution=interp --arg=random:65536:0:2 --arg=empty:4096 --arg=256 \
// DEFINE:   -o /dev/null
// RUN: %{run} --grid=4
// RUN: %{run} --grid=8
// RUN: %{run} --grid=12
!a = tensor<16x32xf16>
!b = tensor<32x256xf16>
!sums = tensor<16x256xf32>
!halves = tensor<16x256xf16>

tt.func public @decode(%in: !tt.ptr<f16>, %out: !tt.ptr<f16>, %depth: i32) {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %c32 = arith.constant 32 : i32
  %c256 = arith.constant 256 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 256 : i64
  %zeros = arith.constant dense<0.0> : !sums
  %left = tt.make_tensor_descriptor %in, [%c16, %c256], [%pitch, %one] : <f16>, <!a>
  %right = tt.make_tensor_descriptor %in, [%c256, %c256], [%pitch, %one] : <f16>, <!b>
  %results = tt.make_tensor_descriptor %out, [%c16, %c256], [%pitch, %one] : <f16>, <!halves>
  %id = tt.get_program_id x : i32
  %row = arith.muli %id, %c16 : i32
  %length = arith.addi %depth, %id : i32
  %sum = scf.for %k = %c0 to %length step %c32 iter_args(%old = %zeros) -> (!sums) : i32 {
    %x = tt.descriptor_load %left[%row, %k] : !tt.tensordesc<!a> -> !a
    %y = tt.descriptor_load %right[%k, %c0] : !tt.tensordesc<!b> -> !b
    %new = tt.dot %x, %y, %old : !a * !b -> !sums
    scf.yield %new : !sums
  }
  %result = arith.truncf %sum : !sums to !halves
  tt.descriptor_store %results[%row, %c0], %result : !tt.tensordesc<!halves>, !halves
  tt.return
}
