// What the expansions leave, the rest of the pipeline compiles.

// RUN: %python -c "import numpy; numpy.save('%t.npy', (numpy.arange(2048) * 37).astype('i1').reshape(64, 32))"
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.out.npy f4 8192
// DEFINE: %{run} = --device=interp --grid=2 --arg=@%t.out.npy --arg=desc:@%t.npy
// RUN: tt-run %s %{run} --save=0=%t.old.npy && not cmp -s %t.out.npy %t.old.npy
// RUN: tt-opt %s --target=sm_90a -o %t.mlir && tt-run %t.mlir %{run} --save=0=%t.new.npy && cmp %t.old.npy %t.new.npy
// RUN: tt-translate %t.mlir --emit=asm | FileCheck %s
// CHECK: wgmma.mma_async{{.*}}bf16

// RUN: %python -c "import numpy; numpy.save('%t.odd.npy', numpy.zeros((64, 24), 'i1'))"
// RUN: not tt-run %t.mlir --device=interp --arg=@%t.out.npy --arg=desc:@%t.odd.npy 2>&1 | FileCheck %s --check-prefix=ROWS
// ROWS: a descriptor's rows must be multiples of 16 bytes, and these have 24

tt.func private @halvings(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.br ^test(%x, %zero : i32, i32)
^test(%rest: i32, %count: i32):
  %more = arith.cmpi sgt, %rest, %one : i32
  cf.cond_br %more, ^halve, ^done
^halve:
  %half = arith.shrsi %rest, %one : i32
  %next = arith.addi %count, %one : i32
  cf.br ^test(%half, %next : i32, i32)
^done:
  tt.return %count : i32
}

tt.func public @kernel(%out: !tt.ptr<f32>, %desc: !tt.tensordesc<tensor<64x32xsi8>>, %rows: i32, %columns: i32,
                       %stride: i64, %unit: i64) {
  %zero = arith.constant 0 : i32
  %pid = tt.get_program_id x : i32
  %case = arith.index_cast %pid : i32 to index
  %first = scf.index_switch %case -> i32
  case 1 {
    %minus = arith.constant -5 : i32
    %low, %high = arith.mulsi_extended %minus, %rows : i32
    scf.yield %high : i32
  }
  default {
    scf.yield %zero : i32
  }
  %a = tt.descriptor_load %desc[%first, %zero] : !tt.tensordesc<tensor<64x32xsi8>> -> tensor<64x32xi8>
  %b = tt.reshape %a : tensor<64x32xi8> -> tensor<32x64xi8>
  %range = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %exponents = "tt.map_elementwise"(%range) <{pack = 1 : i32}> ({
  ^bb0(%i: i32):
    %count = tt.call @halvings(%i) : (i32) -> i32
    %bias = arith.constant 124 : i32
    %sum = arith.addi %count, %bias : i32
    %byte = arith.trunci %sum : i32 to i8
    tt.map_elementwise.return %byte : i8
  }) : (tensor<128xi32>) -> tensor<128xi8>
  %scales = tt.reshape %exponents : tensor<128xi8> -> tensor<64x2xi8>
  %c = arith.constant dense<1.0> : tensor<64x64xf32>
  %d = tt.dot_scaled %a scale %scales, %b scale %scales, %c lhs = e2m1 rhs = e2m1 {fastMath = false}
      : tensor<64x32xi8>, tensor<64x2xi8> * tensor<32x64xi8>, tensor<64x2xi8> -> tensor<64x64xf32>
  %size = arith.constant 64 : i64
  %one = arith.constant 1 : i64
  %tile = arith.constant 4096 : i32
  %skip = arith.muli %pid, %tile : i32
  %base = tt.addptr %out, %skip : !tt.ptr<f32>, i32
  %block = tt.make_tensor_ptr %base, [%size, %size], [%size, %one], [%pid, %zero] {order = array<i32: 1, 0>}
      : <tensor<64x64xf32>>
  tt.store %block, %d {boundaryCheck = array<i32: 0>} : !tt.ptr<tensor<64x64xf32>>
  tt.return
}
