// Passes run in the order given, with one dash or two, or as a nested pipeline.
// RUN: tt-opt %s -cse --canonicalize > %t
// RUN: FileCheck %s < %t
// RUN: tt-opt %s --pass-pipeline='builtin.module(tt.func(cse, canonicalize))' --verify-each | diff %t -
// CHECK-NOT: arith.addi
// CHECK: arith.constant 0
// RUN: tt-opt %s --pass-pipeline='builtin.module(gpu.func(cse))' | grep -c arith.addi | grep 2

// A dumped pipeline does the same when it is given back.
// RUN: tt-opt %s --target=sm_90a --num-warps=2 --fp-fusion=off --pdl --maxnreg=64 --dump-pass-pipeline > %t 2> %t.pipeline
// RUN: xargs -d '\n' -a %t.pipeline tt-opt %s --mlir-print-debuginfo --pass-pipeline | diff %t -
// RUN: FileCheck %s --check-prefix=TARGET < %t
// TARGET: module attributes {"ttg.fp-fusion" = false, ttg.maxnreg = 64 : i32, {{.*}}ttg.pdl = true, ttg.target = "sm_90a"}
// TARGET: simt.store
// TARGET: loc("kernel.py":7:4)

// RUN: tt-opt %s --cse --canonicalize --inline --disable-pass=cse --stop-after=canonicalize --dump-pass-pipeline \
// RUN:   --mlir-timing --mlir-print-ir-after-all 2>&1 > /dev/null | FileCheck %s --check-prefix=WATCH
// WATCH: builtin.module(canonicalize)
// WATCH-NEXT: ms canonicalize
// WATCH-NEXT: IR Dump After canonicalize
// WATCH-NOT: IR Dump

// An error names the user's line, then the IR's. It gives status 1, and leaves the output as it was.
// RUN: echo kept > %t
// RUN: sed 's/i32/f32/g' %s | sh -c 'tt-opt -o %t; echo status $?; cat %t' 2>&1 | FileCheck %s --check-prefix=ERROR
// ERROR: kernel.py:6:8: error: arith.addi needs integers
// ERROR-NEXT: <stdin>:{{[0-9]+}}:8: note: in this operation
// ERROR-NEXT: %a = arith.addi
// ERROR-NEXT: {{^       \^$}}
// ERROR-NEXT: status 1
// ERROR-NEXT: kept

// RUN: sh -c 'for flag in --no-such-flag --cse=x=1 --target=vax --num-warps=x --pass-pipeline=nope --stop-after=cse; \
// RUN:   do tt-opt %s $flag; echo status $?; done' 2>&1 | FileCheck %s --check-prefix=USAGE --implicit-check-not=status
// USAGE: --help lists the flags
// USAGE: status 2
// USAGE: cse has no option 'x'
// USAGE: status 2
// USAGE: 'vax'
// USAGE: status 2
// USAGE: --num-warps takes a positive integer
// USAGE: status 2
// USAGE: there is no pass 'nope'
// USAGE: status 2
// USAGE: the pipeline has no pass 'cse'
// USAGE: status 2

// RUN: echo '// expected-''error {{never}}' | not tt-opt --verify-diagnostics 2>&1 | FileCheck %s --check-prefix=UNMET
// RUN: echo 'nonsense' | not tt-opt --verify-diagnostics 2>&1 | FileCheck %s --check-prefix=UNEXPECTED
// UNMET: the expected error "never" was not reported
// UNEXPECTED: unexpected error: unknown op nonsense

tt.func public @f(%p: !tt.ptr<i32>, %x: i32) {
  %a = arith.addi %x, %x : i32 loc("kernel.py":6:8)
  %b = arith.addi %x, %x : i32
  %c = arith.subi %a, %b : i32
  tt.store %p, %c : !tt.ptr<i32> loc("kernel.py":7:4)
  tt.return
}
