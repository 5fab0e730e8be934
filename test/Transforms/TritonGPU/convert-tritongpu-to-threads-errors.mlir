// RUN: tt-opt %s --convert-tritongpu-to-threads --split-input-file --verify-diagnostics

tt.func @no_layout() {
  // expected-error @below {{a tensor has no layout; run --convert-triton-to-tritongpu first}}
  %0 = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  tt.return
}

// -----

#swizzled = #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
tt.func @too_large() {
  // expected-error @below {{needs 262144 bytes of shared memory, 262144 of them here, but sm_90a has 232448}}
  %0 = ttg.local_alloc : () -> !ttg.memdesc<512x256xf16, #swizzled, #ttg.shared_memory, mutable>
  tt.return
}

// -----

#swizzled = #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
!buffer = !ttg.memdesc<64x64xf16, #swizzled, #ttg.shared_memory, mutable>
tt.func @overwritten(%n: i32) {
  %first = ttg.local_alloc : () -> !buffer
  %last = scf.for %i = %n to %n step %n iter_args(%old = %first) -> (!buffer) : i32 {
    // expected-error @below {{this buffer is made again while an earlier iteration's is still in use}}
    %new = ttg.local_alloc : () -> !buffer
    ttg.local_dealloc %old : !buffer
    scf.yield %new : !buffer
  }
  tt.return
}

// -----

tt.func @odd_width(%p: !tt.ptr<i24>) {
  // expected-error @below {{tt.load cannot move elements of 24 bits}}
  %0 = tt.load %p : !tt.ptr<i24>
  tt.return
}

// -----

tt.func @recursive() {
  // expected-error @below {{the call of @recursive was not inlined}}
  tt.call @recursive() : () -> ()
  tt.return
}

// -----

// expected-error @below {{a kernel cannot return values}}
tt.func @result(%x: i32) -> i32 {
  tt.return %x : i32
}

// -----

// expected-error @below {{parameter 1 is neither a number nor a pointer}}
tt.func @tensor_parameter(%x: i32, %y: tensor<8xi32>) {
  tt.return
}

// -----

module attributes {ttg.target = "sm_1"} {
  // expected-error @below {{ttg.target names the unknown target "sm_1"}}
  tt.func @unknown_chip() {
    tt.return
  }
}
