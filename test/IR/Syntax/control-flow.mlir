// Functions, loops and branches, as they are printed. Both forms must give this text back.
// RUN: grep -v '^//' %s > %t
// RUN: tt-opt %s | diff %t -
// RUN: tt-opt %s --mlir-print-op-generic --mlir-print-debuginfo | tt-opt | diff %t -
module {
  tt.func private @declared(i32, f32 {a.note}) -> i1
  tt.func @structured(%arg0: !tt.ptr<i32>, %arg1: i32, %arg2: i1) {
    %0 = arith.constant 0 : i32
    %1 = arith.constant 1 : i32
    %2:2 = scf.for unsigned %arg3 = %0 to %arg1 step %1 iter_args(%arg4 = %0, %arg5 = %1) -> (i32, i32) : i32 {
      %3 = arith.addi %arg4, %arg3 : i32
      scf.yield %arg5, %3 : i32, i32
    } {tt.num_stages = 2 : i32}
    %4 = arith.index_cast %arg1 : i32 to index
    scf.for %arg6 = %4 to %4 step %4 {
      scf.if %arg2 {
        tt.store %arg0, %2#0 : !tt.ptr<i32>
      }
    }
    %5 = scf.if %arg2 -> (i32) {
      scf.yield %2#1 : i32
    } else {
      scf.yield %0 : i32
    }
    %6 = scf.while (%arg7 = %5) : (i32) -> i32 {
      %7 = arith.cmpi slt, %arg7, %arg1 : i32
      scf.condition(%7) %arg7 : i32
    } do {
    ^bb0(%arg8: i32):
      %8 = arith.addi %arg8, %1 : i32
      scf.yield %8 : i32
    } attributes {a.note}
    %9 = scf.index_switch %4 -> i32
    case 2 {
      scf.yield %6 : i32
    }
    case -5 {
      scf.yield %1 : i32
    }
    default {
      scf.yield %arg1 : i32
    }
    %10 = scf.execute_region -> (i32) {
      cf.br ^bb1(%9 : i32)
    ^bb1(%11: i32):
      scf.yield %11 : i32
    }
    llvm.intr.assume %arg2 : i1
    tt.store %arg0, %10 : !tt.ptr<i32>
    tt.return
  }
  tt.func @branches(%arg0: !tt.ptr<i32>, %arg1: i32, %arg2: i1) {
    cf.br ^bb2
  ^bb1(%0: i32):
    %1 = arith.addi %0, %2 : i32
    tt.store %arg0, %1 : !tt.ptr<i32>
    cf.cond_br %arg2, ^bb3, ^bb1(%1 : i32)
  ^bb2:
    %2 = ub.poison : i32
    cf.switch %arg1 : i32, [
      default: ^bb3,
      -1: ^bb1(%arg1 : i32),
      7: ^bb1(%2 : i32)
    ]
  ^bb3:
    cf.assert %arg2, "reached"
    tt.return
  }
}
