// RUN: tt-translate %s --emit=llvm | FileCheck %s
// RUN: tt-translate %s --emit=asm | FileCheck %s --check-prefix=PTX
// RUN: %if ptxas %{ tt-translate %s --emit=obj -o %t.cubin %}

module attributes {ttg.target = "sm_90a"} {
gpu.module @kernels {

// A loop that is known to run has one test, at its end. Only the lane that is stored is carried.
// CHECK-LABEL: @counted(
// CHECK-NOT: icmp
// CHECK: %[[I:v[0-9]+]] = phi i32 [0, %b0], [%[[NEXT:v[0-9]+]], %[[BODY:b[0-9]+]]]
// CHECK-NEXT: phi float [0x4000000000000000, %b0]
// CHECK-NEXT: fadd
// CHECK-NEXT: %[[NEXT]] = add i32 %[[I]], 4
// CHECK-NEXT: icmp slt i32 %[[NEXT]], 64
// CHECK-NEXT: br i1 {{.*}}, label %[[BODY]],
gpu.func @counted(%p: !llvm.ptr<1>) kernel {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c64 = arith.constant 64 : i32
  %init = arith.constant dense<[1.0, 2.0]> : vector<2xf32>
  %r = scf.for %i = %c0 to %c64 step %c4 iter_args(%v = %init) -> (vector<2xf32>) : i32 {
    %twice = arith.addf %v, %v : vector<2xf32>
    scf.yield %twice : vector<2xf32>
  }
  %lane = vector.extract %r[1] : f32 from vector<2xf32>
  simt.store %p, %lane : !llvm.ptr<1>, f32
  gpu.return
}

// The product in a branch does not serve the code after it.
// CHECK-LABEL: @structured(
// CHECK-COUNT-3: mul i32 %a1, %a1
gpu.func @structured(%p: !llvm.ptr<1>, %x: i32, %c: i1) kernel {
  %0 = scf.if %c -> (i32) {
    %square = arith.muli %x, %x : i32
    scf.yield %square : i32
  } else {
    scf.yield %x : i32
  }
  %1 = scf.while (%v = %0) : (i32) -> i32 {
    %small = arith.cmpi slt, %v, %x : i32
    scf.condition(%small) %v : i32
  } do {
  ^bb0(%v: i32):
    %square = arith.muli %x, %x : i32
    %more = arith.addi %v, %square : i32
    scf.yield %more : i32
  }
  %square = arith.muli %x, %x : i32
  %sum = arith.addi %1, %square : i32
  simt.store %p, %sum : !llvm.ptr<1>, i32
  gpu.return
}

// Blocks need not be written in the order that they run in, and two edges may lead to one block.
// CHECK-LABEL: @blocks(
// CHECK: phi i32 [%a1, %{{b[0-9]+}}], [7, %{{b[0-9]+}}]
// CHECK: call {i32,i32} @pair$2Eof(
gpu.func @blocks(%p: !llvm.ptr<1>, %x: i32, %c: i1) kernel {
  %c7 = arith.constant 7 : i32
  cf.cond_br %c, ^first(%x : i32), ^first(%c7 : i32)
^second:
  %r:2 = tt.call @pair.of(%v) : (i32) -> (i32, vector<2xf16>)
  simt.store %p, %r#1 : !llvm.ptr<1>, vector<2xf16>
  gpu.return
^first(%v: i32):
  cf.br ^second
}

// CHECK-LABEL: define internal {i32,i32} @pair$2Eof(i32 %a0)
gpu.func @pair.of(%x: i32) -> (i32, vector<2xf16>) {
  %ones = arith.constant dense<1.0> : vector<2xf16>
  gpu.return %x, %ones : i32, vector<2xf16>
}

// The user's text stays text, and a 64-bit argument is aligned.
// CHECK: c"%d \22%f\22\0A\00"
// CHECK: getelementptr i8, ptr %buffer, i32 8
// CHECK: module asm {{.*}}__assertfail
// PTX-DAG: call{{.*}}vprintf
// PTX-DAG: call{{.*}}__assertfail
gpu.func @debug(%x: i32, %y: f64, %c: i1) kernel {
  simt.printf "%d \22%f\22\0A", %x, %y : i32, f64
  cf.assert %c, "x is too large" loc("kernel.py":41:3)
  gpu.return
}
}
}
