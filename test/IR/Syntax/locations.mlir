// RUN: tt-opt %s --mlir-print-debuginfo > %t
// RUN: FileCheck %s < %t
// RUN: tt-opt %t --mlir-print-debuginfo | diff %t -
// RUN: tt-opt %s | FileCheck %s --check-prefix=PLAIN
// PLAIN-NOT: loc

#before = loc("k.py":1:2)
// CHECK: @f(%arg0: i32 loc(#[[ARG:loc[0-9]+]]))
tt.func @f(%x: i32 loc("x"(#before))) {
  // CHECK: arith.addi {{.*}} loc(#[[CALL:loc[0-9]+]])
  %0 = arith.addi %x, %x : i32 loc(callsite(#unknown at #after))
  // CHECK: arith.muli {{.*}} loc(#[[FUSED:loc[0-9]+]])
  %1 = arith.muli %x, %x : i32 loc(fused<"note">[#before, "k.py":5:6 to :9])
  // CHECK: tt.return loc(#[[HERE:loc[0-9]+]])
  tt.return
}
#after = loc("k.py":3:4)
#unknown = loc(unknown)

// CHECK-DAG: #loc = loc("k.py":1:2)
// CHECK-DAG: #[[ARG]] = loc("x"(#loc))
// CHECK-DAG: #[[AFTER:loc[0-9]+]] = loc("k.py":3:4)
// CHECK-DAG: #[[CALL]] = loc(callsite(unknown at #[[AFTER]]))
// CHECK-DAG: #[[RANGE:loc[0-9]+]] = loc("k.py":5:6)
// CHECK-DAG: #[[FUSED]] = loc(fused[#loc, #[[RANGE]]])
// CHECK-DAG: #[[HERE]] = loc("{{.*}}locations.mlir":15:3)
