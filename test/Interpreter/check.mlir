// Each kind of bug that --check finds, and beside it the correct code that is most like it.
// DEFINE: %{run} = tt-run %s --device=interp --check --arg=random:64:1:9

!index = tensor<8xi32>
!at = tensor<8x!tt.ptr<i32>>
!mask = tensor<8xi1>

tt.func private @pointers(%base: !tt.ptr<i32>, %offsets: !index) -> !at {
  %bases = tt.splat %base : !tt.ptr<i32> -> !at
  %at = tt.addptr %bases, %offsets : !at, !index
  tt.return %at : !at
}

tt.func private @line(%base: !tt.ptr<i32>, %n: i32) -> (!at, !mask) {
  %i = tt.make_range {start = 0 : i32, end = 8 : i32} : !index
  %ns = tt.splat %n : i32 -> !index
  %mask = arith.cmpi slt, %i, %ns : !index
  %at = tt.call @pointers(%base, %i) : (!tt.ptr<i32>, !index) -> !at
  tt.return %at, %mask : !at, !mask
}

// RUN: %{run} --entry=copy --arg=empty:8 --arg=5 --arg=5
// RUN: not %{run} --entry=copy --arg=empty:6 --arg=8 --arg=8 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: not %{run} --entry=copy --arg=empty:8 --arg=5 --arg=7 2>&1 | FileCheck %s --check-prefix=MASKED
// RUN: not tt-run %s --device=interp --check --entry=copy --arg=empty:8 --arg=empty:8 --arg=1 --arg=1 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EMPTY
// BOUNDS: copy.py:4:1: error: out of bounds: tt.store accesses 4 bytes at offset 24 of argument 1{{.*}} (0, 0, 0), element [6]
// MASKED: copy.py:4:1: error: masked off: the value of this tt.store comes from element 5 of tt.load at copy.py:3,
// MASKED-SAME: in program (0, 0, 0), element [5]
// EMPTY: copy.py:4:1: error: uninitialised: the value of this tt.store comes from element 0 of tt.load at copy.py:3,
tt.func public @copy(%x: !tt.ptr<i32>, %y: !tt.ptr<i32>, %loaded: i32, %stored: i32) {
  %from, %there = tt.call @line(%x, %loaded) : (!tt.ptr<i32>, i32) -> (!at, !mask)
  %to, %wanted = tt.call @line(%y, %stored) : (!tt.ptr<i32>, i32) -> (!at, !mask)
  %value = tt.load %from, %there : !at loc("copy.py":3:1)
  %twice = arith.addi %value, %value : !index
  tt.store %to, %twice, %wanted : !at loc("copy.py":4:1)
  tt.return
}

// RUN: %{run} --entry=sum --arg=5 --arg=5
// RUN: not %{run} --entry=sum --arg=5 --arg=6 2>&1 | FileCheck %s --check-prefix=SUM
tt.func public @sum(%x: !tt.ptr<i32>, %loaded: i32, %kept: i32) {
  %from, %there = tt.call @line(%x, %loaded) : (!tt.ptr<i32>, i32) -> (!at, !mask)
  %unused, %keep = tt.call @line(%x, %kept) : (!tt.ptr<i32>, i32) -> (!at, !mask)
  %zeros = arith.constant dense<0> : !index
  %value = tt.load %from, %there : !at
  %terms = arith.select %keep, %value, %zeros : !mask, !index
  %sum = "tt.reduce"(%terms) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %c = arith.addi %a, %b : i32
    tt.reduce.return %c : i32
  }) : (!index) -> i32
  %positive = arith.cmpi sgt, %sum, %loaded : i32
  // SUM: :[[#@LINE+1]]:3: error: masked off: the condition of this scf.if comes from element 5 of tt.load at line [[#@LINE-8]]
  scf.if %positive {
    tt.store %x, %loaded : !tt.ptr<i32>
  }
  tt.return
}

// RUN: %{run} --entry=dot --arg=empty:4 --arg=1
// RUN: not %{run} --entry=dot --arg=empty:4 --arg=3 2>&1 | FileCheck %s --check-prefix=DOT
// DOT: masked off: the value of this tt.store comes from element 6 {{.*}} element [1, 0]
tt.func public @dot(%x: !tt.ptr<i32>, %y: !tt.ptr<i32>, %stored: i32) {
  %six = arith.constant 6 : i32
  %from, %there = tt.call @line(%x, %six) : (!tt.ptr<i32>, i32) -> (!at, !mask)
  %value = tt.load %from, %there : !at
  %bytes = arith.trunci %value : !index to tensor<8xi8>
  %a = tt.reshape %bytes : tensor<8xi8> -> tensor<2x4xi8>
  %b = arith.constant dense<1> : tensor<4x4xi8>
  %c = arith.constant dense<0> : tensor<2x4xi32>
  %d = tt.dot %a, %b, %c : tensor<2x4xi8> * tensor<4x4xi8> -> tensor<2x4xi32>
  %more = arith.addi %stored, %stored : i32
  %to, %wanted = tt.call @line(%y, %more) : (!tt.ptr<i32>, i32) -> (!at, !mask)
  %at = tt.reshape %to : !at -> tensor<2x4x!tt.ptr<i32>>
  %mask = tt.reshape %wanted : !mask -> tensor<2x4xi1>
  tt.store %at, %d, %mask : tensor<2x4x!tt.ptr<i32>>
  tt.return
}

// A step of a binary search loads from either of two good addresses. A masked-off index may point anywhere.
// RUN: %{run} --entry=search --arg=empty:8 --arg=5 --arg=true
// RUN: not %{run} --entry=search --arg=empty:8 --arg=6 --arg=true 2>&1 | FileCheck %s --check-prefix=FOUND
// RUN: not %{run} --entry=search --arg=empty:8 --arg=5 --arg=false 2>&1 | FileCheck %s --check-prefix=INDEX
// FOUND: masked off: the value of this tt.store comes from element 5 of tt.load
// INDEX: masked off: the address of this tt.load comes from element 5 of tt.load
tt.func public @search(%x: !tt.ptr<i32>, %y: !tt.ptr<i32>, %stored: i32, %compares: i1) {
  %five = arith.constant 5 : i32
  %low = arith.constant dense<4> : !index
  %high = arith.constant dense<12> : !index
  %from, %there = tt.call @line(%x, %five) : (!tt.ptr<i32>, i32) -> (!at, !mask)
  %key = tt.load %from, %there : !at
  %above = arith.cmpi sgt, %key, %low : !index
  %middle = arith.select %above, %high, %low : !mask, !index
  %index = arith.select %compares, %middle, %key : !index
  %at = tt.call @pointers(%x, %index) : (!tt.ptr<i32>, !index) -> !at
  %found = tt.load %at : !at
  %to, %wanted = tt.call @line(%y, %stored) : (!tt.ptr<i32>, i32) -> (!at, !mask)
  tt.store %to, %found, %wanted : !at
  tt.return
}

// RUN: not %{run} --entry=poison 2>&1 | FileCheck %s --check-prefix=POISON
// POISON: uninitialised: the value of this tt.store comes from element 0 of ub.poison
tt.func public @poison(%x: !tt.ptr<i32>) {
  %value = ub.poison : i32
  tt.store %x, %value : !tt.ptr<i32>
  tt.return
}

// The offset of program 2 wraps to one within the array. A hash may wrap.
// RUN: %{run} --entry=stride --grid=1 --arg=-2147483647
// RUN: not %{run} --entry=stride --grid=3 --programs=2 --arg=-2147483647 2>&1 | FileCheck %s --check-prefix=WRAP
tt.func public @stride(%x: !tt.ptr<i32>, %stride: i32) {
  %id = tt.get_program_id x : i32
  %offset = arith.muli %id, %stride : i32
  %at = tt.addptr %x, %offset : !tt.ptr<i32>, i32
  // WRAP: :[[#@LINE+1]]:{{.*}} overflow: the address of this tt.load comes from element 0 of arith.muli at line [[#@LINE-2]], {{.*}} (2, 0, 0)
  %value = tt.load %at : !tt.ptr<i32>
  %hash = arith.muli %stride, %stride : i32
  %seven = arith.constant 7 : i32
  %bucket = arith.andi %hash, %seven : i32
  %to = tt.addptr %x, %bucket : !tt.ptr<i32>, i32
  tt.store %to, %hash : !tt.ptr<i32>
  tt.return
}

// RUN: %{run} --entry=claims --arg=32 --arg=8
// RUN: not %{run} --entry=claims --arg=24 --arg=8 2>&1 | FileCheck %s --check-prefix=PARAMETER
// RUN: not %{run} --entry=claims --arg=32 --arg=12 2>&1 | FileCheck %s --check-prefix=CLAIM
// PARAMETER: false claim: parameter 1 is 24, which is no multiple of 16
tt.func public @claims(%x: !tt.ptr<i32>, %n: i32 {tt.divisibility = 16 : i32}, %first: i32) {
  %i = tt.make_range {start = 0 : i32, end = 8 : i32} : !index
  %firsts = tt.splat %first : i32 -> !index
  // CLAIM: :[[#@LINE+1]]:{{.*}} false claim: the value 12 is no multiple of 8, {{.*}} element [0]
  %offsets = arith.addi %firsts, %i {tt.divisibility = dense<8> : tensor<1xi32>} : !index
  tt.return
}

// RUN: %{run} --entry=scatter --arg=1 --arg=1
// RUN: %{run} --entry=scatter --arg=2 --arg=2
// RUN: not %{run} --entry=scatter --arg=2 --arg=1 2>&1 | FileCheck %s --check-prefix=ELEMENTS
// ELEMENTS: race: tt.store writes byte 0 of argument 0, which another of its elements writes with another value, {{.*}} element [1]
tt.func public @scatter(%x: !tt.ptr<i32>, %same_place: i32, %same_value: i32) {
  %i = tt.make_range {start = 0 : i32, end = 8 : i32} : !index
  %places = tt.splat %same_place : i32 -> !index
  %values = tt.splat %same_value : i32 -> !index
  %offsets = arith.divsi %i, %places : !index
  %value = arith.divsi %i, %values : !index
  %at = tt.call @pointers(%x, %offsets) : (!tt.ptr<i32>, !index) -> !at
  tt.store %at, %value : !at
  tt.return
}

// RUN: %{run} --entry=share --arg=1
// RUN: not %{run} --entry=share --arg=0 2>&1 | FileCheck %s --check-prefix=DIVIDED
// DIVIDED: division by zero: the value of this tt.store comes from element 0 of arith.divsi at line [[#@LINE+6]], which has a divisor of 0
tt.func public @share(%x: !tt.ptr<i32>, %first: i32) {
  %i = tt.make_range {start = 0 : i32, end = 8 : i32} : !index
  %at = tt.call @pointers(%x, %i) : (!tt.ptr<i32>, !index) -> !at
  %firsts = tt.splat %first : i32 -> !index
  %values = tt.load %at : !at
  %shares = arith.divsi %values, %i : !index
  %mask = arith.cmpi sge, %i, %firsts : !index
  tt.store %at, %shares, %mask : !at
  tt.return
}

// RUN: %{run} --entry=slide --arg=8 --arg=false
// RUN: %{run} --entry=slide --arg=0 --arg=false
// RUN: %{run} --entry=slide --arg=5 --arg=true
// RUN: not %{run} --entry=slide --arg=5 --arg=false 2>&1 | FileCheck %s --check-prefix=TRIPS
// TRIPS: race: tt.store writes byte 20 of argument 0, which another of its elements writes with another value, {{.*}} element [0]
tt.func public @slide(%x: !tt.ptr<i32>, %step: i32, %meets: i1) {
  %i = tt.make_range {start = 0 : i32, end = 8 : i32} : !index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  scf.for %trip = %zero to %three step %one : i32 {
    %start = arith.muli %trip, %step : i32
    %base = tt.addptr %x, %start : !tt.ptr<i32>, i32
    %at = tt.call @pointers(%base, %i) : (!tt.ptr<i32>, !index) -> !at
    %value = tt.splat %trip : i32 -> !index
    tt.store %at, %value : !at
    scf.if %meets {
      gpu.barrier
    }
  }
  tt.return
}

// RUN: %{run} --entry=count --grid=3 --arg=random:1:0:0 --arg=true
// RUN: not %{run} --entry=count --grid=3 --arg=random:1:0:0 --arg=false 2>&1 | FileCheck %s --check-prefix=PROGRAMS
tt.func public @count(%x: !tt.ptr<i32>, %lock: !tt.ptr<i32>, %locks: i1) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.if %locks {
    scf.while : () -> () {
      %old = tt.atomic_cas acquire, gpu, %lock, %zero, %one : (!tt.ptr<i32>, i32, i32) -> i32
      %taken = arith.cmpi ne, %old, %zero : i32
      scf.condition(%taken)
    } do {
      scf.yield
    }
  }
  // PROGRAMS: :[[#@LINE+2]]:{{.*}} race: tt.load reads byte 0 of argument 0, which tt.store at line [[#@LINE+4]] in program (0, 0, 0)
  // PROGRAMS-SAME: writes, in program (1, 0, 0)
  %count = tt.load %x : !tt.ptr<i32>
  %next = arith.addi %count, %one : i32
  tt.store %x, %next : !tt.ptr<i32>
  %unused = tt.atomic_rmw exch, release, gpu, %lock, %zero : (!tt.ptr<i32>, i32) -> i32
  tt.return
}

// RUN: %{run} --entry=program --arg=0 | FileCheck %s --check-prefix=FIRST
// RUN: not %{run} --entry=program --arg=1 2>&1 | FileCheck %s --check-prefix=PROGRAM
// FIRST: 7 : i32
func.func @program(%x: tensor<64xi32>, %at: index) -> i32 {
  %zero = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %unused = tensor.empty() : tensor<3xi32>
  // PROGRAM: :[[#@LINE+1]]:{{.*}} uninitialised: result 0 depends on elements of this tensor.empty
  %empty = tensor.empty() : tensor<2xi32>
  %half = tensor.insert %seven into %empty[%zero] : tensor<2xi32>
  %element = tensor.extract %half[%at] : tensor<2xi32>
  return %element : i32
}

// RUN: %{run} --entry=describe --arg=4 --arg=12
// RUN: not %{run} --entry=describe --arg=2 --arg=12 2>&1 | FileCheck %s --check-prefix=BASE
// RUN: not %{run} --entry=describe --arg=4 --arg=10 2>&1 | FileCheck %s --check-prefix=STRIDE
// BASE: false claim: the base of this descriptor is no multiple of 16 bytes
// STRIDE: false claim: stride 0 of this descriptor has 40 bytes, which is no multiple of 16
tt.func public @describe(%x: !tt.ptr<i32>, %start: i32, %stride: i64) {
  %four = arith.constant 4 : i32
  %one = arith.constant 1 : i64
  %base = tt.addptr %x, %start : !tt.ptr<i32>, i32
  %rows = tt.make_tensor_descriptor %base, [%four, %four], [%stride, %one] : <i32>, <tensor<4x4xi32>>
  tt.return
}
