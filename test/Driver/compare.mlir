// Checks by execution, and the reducer. A false hint stands in for a faulty pass.

// RUN: tt-opt %examples/softmax.ttir --target=sm_90a --verify-by-execution -o %t 2>&1 | FileCheck %s --check-prefix=GENERATED
// GENERATED: note: running with --arg=random:32768 --arg=random:32768 --arg=70
// RUN: tt-opt %examples/softmax.ttir --target=cpu --verify-by-execution=cpu --grid=5 -o %t
// RUN: tt-run %examples/softmax.ttir --device=cpu --compare --grid=5 | FileCheck %s --check-prefix=AGREES
// AGREES: the device agrees with the interpreter

// One program of a grid, whose variant is persistent.
// RUN: tt-opt %examples/matmul.ttir --target=sm_90a --verify-by-execution --grid=7,2 --programs=12 -o %t \
// RUN:   --arg=random:800x16 --arg=random:16x144 --arg=empty:800x144 --arg=800 --arg=144 --arg=16

// The false hint makes a pass widen the load, and the second half of a run then comes from the wrong place.
// DEFINE: %{hinted} = --entry=hinted --grid=2 --arg=random:1024:0:99 --arg=empty:2x512
// RUN: rm -rf %t.tmp && mkdir %t.tmp && echo old > %t
// RUN: env TMPDIR=%t.tmp not tt-opt %s --target=sm_80 --num-warps=1 --verify-by-execution %{hinted} -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PASS
// RUN: grep -x old %t
// PASS: hint.py:9:1: error: the pass convert-tritongpu-to-threads (number {{[0-9]+}}) changes a result:
// PASS-SAME: element [0, 2] of argument 1 is {{[0-9]+}} and should be {{[0-9]+}}, as program (0, 0, 0) writes it here
// PASS: note: the input and the command are saved in {{.*}}tt-opt-{{.*}}.mlir
// RUN: cat %t.tmp/tt-opt-*.mlir | tail -n 2 | FileCheck %s --check-prefix=SAVED
// SAVED: tt-opt %{{s}} --target=sm_80 --num-warps=1 --verify-by-execution --entry=hinted --grid=2 --arg=random:1024:0:99

// RUN: not tt-run %s --device=cpu --compare --entry=address 2>&1 | FileCheck %s --check-prefix=DEVICE
tt.func public @address(%x: !tt.ptr<i64>) {
  %address = tt.ptr_to_int %x : !tt.ptr<i64> -> i64
  // DEVICE: :[[#@LINE+1]]:3: error: the device changes a result: element [0] of argument 0 {{.*}}differ{{$}}
  tt.store %x, %address : !tt.ptr<i64>
  tt.return
}

// A race of the source's own is reported too.
// RUN: not tt-run %s --device=cpu --compare --entry=racy --grid=2 2>&1 | FileCheck %s --check-prefix=RACY
tt.func public @racy(%x: !tt.ptr<i64>, %y: !tt.ptr<i32>) {
  %address = tt.ptr_to_int %x : !tt.ptr<i64> -> i64
  %id = tt.get_program_id x : i32
  %own = tt.addptr %x, %id : !tt.ptr<i64>, i32
  // RACY: :[[#@LINE+1]]:3: error: the device changes a result: {{.*}}The source's own race, below, may be the cause
  tt.store %own, %address : !tt.ptr<i64>
  // RACY: :[[#@LINE+1]]:3: error: race:
  tt.store %y, %id : !tt.ptr<i32>
  tt.return
}

// RUN: tt-opt %s --reduce='tt-opt --target=sm_80 --num-warps=1 --verify-by-execution %{hinted}' \
// RUN:   | FileCheck %s --check-prefix=REDUCED --implicit-check-not=@free --implicit-check-not=scf.if \
// RUN:     --implicit-check-not=arith.maxsi
// REDUCED: tt.func public @hinted
// REDUCED: tt.contiguity
// REDUCED: tt.store
// RUN: not tt-opt %s --reduce='grep -q hinted "$1"' 2>&1 | FileCheck %s --check-prefix=SUCCEEDS
// SUCCEEDS: --reduce needs a command that fails on the input, but {{.*}} succeeds

!index = tensor<512xi32>
!at = tensor<512x!tt.ptr<i32>>

tt.func public @hinted(%x: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %y: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
  %i = tt.make_range {start = 0 : i32, end = 512 : i32} : !index
  %two = arith.constant dense<2> : !index
  %skips = arith.andi %i, %two : !index
  %j = arith.addi %i, %skips {tt.contiguity = dense<16> : tensor<1xi32>, tt.divisibility = dense<16> : tensor<1xi32>} : !index
  %xs = tt.splat %x : !tt.ptr<i32> -> !at
  %from = tt.addptr %xs, %j : !at, !index
  %value = tt.load %from : !at
  %id = tt.get_program_id x : i32
  %size = arith.constant 512 : i32
  %first = arith.muli %id, %size : i32
  %row = tt.addptr %y, %first : !tt.ptr<i32>, i32
  %ys = tt.splat %row : !tt.ptr<i32> -> !at
  %to = tt.addptr %ys, %i : !at, !index
  %fits = arith.cmpi slt, %id, %size : i32
  scf.if %fits {
    %larger = arith.maxsi %value, %two : !index
    tt.store %to, %larger : !at loc("hint.py":9:1)
  }
  tt.return
}

// What the compiler may choose is no difference: the order of a sum, of atomics and of tt.cat, tf32, and a division by 0.
// DEFINE: %{free} = --entry=free --grid=40 --arg=random:1024 --arg=empty:1024 --arg=empty:64 --arg=0
// RUN: tt-opt %s --target=sm_80 --verify-by-execution %{free} -o %t
// RUN: tt-run %s --device=cpu --compare %{free}
tt.func public @free(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %z: !tt.ptr<i32>, %zero: i32) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %xs, %i : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %line = tt.load %from : tensor<1024x!tt.ptr<f32>>
  %a = tt.reshape %line : tensor<1024xf32> -> tensor<32x32xf32>
  %product = tt.dot %a, %a, %a, inputPrecision = tf32 : tensor<32x32xf32> * tensor<32x32xf32> -> tensor<32x32xf32>
  %sums = "tt.scan"(%product) <{axis = 1 : i32, reverse = false}> ({
  ^bb0(%p: f32, %q: f32):
    %r = arith.addf %p, %q : f32
    tt.scan.return %r : f32
  }) : (tensor<32x32xf32>) -> tensor<32x32xf32>
  %flat = tt.reshape %sums : tensor<32x32xf32> -> tensor<1024xf32>
  %ys = tt.splat %y : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %ys, %i : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %old = tt.atomic_rmw fadd, relaxed, gpu, %to, %flat : (tensor<1024x!tt.ptr<f32>>, tensor<1024xf32>) -> tensor<1024xf32>

  %half = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %zeros = tt.splat %zero : i32 -> tensor<32xi32>
  %quotients = arith.divsi %half, %zeros : tensor<32xi32>
  %both = tt.cat %half, %quotients : tensor<32xi32> -> tensor<64xi32>
  %j = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %zs = tt.splat %z : !tt.ptr<i32> -> tensor<64x!tt.ptr<i32>>
  %places = tt.addptr %zs, %j : tensor<64x!tt.ptr<i32>>, tensor<64xi32>
  tt.store %places, %both : tensor<64x!tt.ptr<i32>>
  tt.return
}

// RUN: not tt-opt %s --arg=1 2>&1 | FileCheck %s --check-prefix=NEEDS
// NEEDS: need --verify-by-execution
// RUN: not tt-opt %s --verify-by-execution %{hinted} --programs=2 2>&1 | FileCheck %s --check-prefix=NO-PROGRAM
// RUN: not tt-run %s --device=interp --check %{hinted} --programs=2 2>&1 | FileCheck %s --check-prefix=NO-PROGRAM
// NO-PROGRAM: this has no program 2
// RUN: not tt-run %s --device=interp --entry=hinted --arg=random:4x --arg=0 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: expected random:SHAPE, {{.*}} not 'random:4x'
