// The rules of ops on layouts and shared memory, and of those at thread level.
// RUN: tt-opt %s --split-input-file --verify-diagnostics

#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
tt.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{need layouts}}
  %y = ttg.convert_layout %x : tensor<4xf32> -> tensor<4xf32, #b>
  tt.return
}
// -----
#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#s = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
tt.func @f(%m: !ttg.memdesc<4xf32, #s>) {
  // expected-error @+1 {{has 4xf32 and 8xf32}}
  %y = ttg.local_load %m : !ttg.memdesc<4xf32, #s> -> tensor<8xf32, #b>
  tt.return
}
// -----
#s = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
tt.func @f(%m: !ttg.memdesc<3x4xf32, #s>, %n: i32) {
  // expected-error @+1 {{takes new, empty buffers of several stages}}
  ttg.use_stages %n of %m : !ttg.memdesc<3x4xf32, #s>
  tt.return
}
// -----
#s = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
tt.func @f(%n: i32) {
  %m = ttg.local_alloc : () -> !ttg.memdesc<3x4xf32, #s, mutable>
  %first = ttg.memdesc_index %m[%n] : !ttg.memdesc<3x4xf32, #s, mutable> -> !ttg.memdesc<4xf32, #s, mutable>
  // expected-error @+1 {{must be the first to use each of its buffers}}
  ttg.use_stages %n of %m : !ttg.memdesc<3x4xf32, #s, mutable>
  tt.return
}
// -----
#s = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
tt.func @f(%n: i32) {
  %small = ttg.local_alloc : () -> !ttg.memdesc<3x4xf16, #s, mutable>
  %large = ttg.local_alloc : () -> !ttg.memdesc<3x4xf32, #s, mutable>
  // expected-error @+1 {{in the order of falling stage sizes}}
  ttg.use_stages %n of %small, %large : !ttg.memdesc<3x4xf16, #s, mutable>, !ttg.memdesc<3x4xf32, #s, mutable>
  tt.return
}
// -----
#s = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
tt.func @f(%m: !ttg.memdesc<4xf32, #s>, %i: i32) {
  // expected-error @+1 {{a first dimension that counts stages}}
  %y = ttg.memdesc_index %m[%i] : !ttg.memdesc<4xf32, #s> -> !ttg.memdesc<4xf32, #s>
  tt.return
}
// -----
#s = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
tt.func @f(%m: !ttg.memdesc<4xf32, #s>) {
  %x = ttg.memdesc_reinterpret %m : !ttg.memdesc<4xf32, #s> -> !ttg.memdesc<8xf16, #s>
  // expected-error @+1 {{the result is no larger}}
  %y = ttg.memdesc_reinterpret %m : !ttg.memdesc<4xf32, #s> -> !ttg.memdesc<16xf16, #s>
  tt.return
}
// -----
#s = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
tt.func @f(%m: !ttg.memdesc<4xf32, #s>) {
  // expected-error @+1 {{an mbarrier is a memdesc of one i64}}
  ttng.init_barrier %m, 1 : !ttg.memdesc<4xf32, #s>
  tt.return
}
// -----
tt.func @f() {
  // expected-error @+1 {{the num of ttg.async_wait is -1}}
  ttg.async_wait {num = -1}
  tt.return
}
// -----
tt.func @f() {
  // expected-error @+1 {{the roles take 8 warps, but ttg.num-warps is 4}}
  ttg.warp_roles warps [4, 4] { ttg.warp_return }, { ttg.warp_return }
  tt.return
}
// -----
tt.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{must be from 0 to 1}}
  %y = vector.extract %v[2] : f32 from vector<2xf32>
  tt.return
}
// -----
tt.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{as many bits in all}}
  %y = vector.bitcast %v : vector<2xf32> to vector<2xf16>
  tt.return
}
// -----
tt.func @f(%p: !llvm.ptr<1>) {
  // expected-error @+1 {{must access 1, 2, 4, 8 or 16 bytes}}
  %y = simt.load %p : !llvm.ptr<1> -> vector<8xf32>
  tt.return
}
// -----
tt.func @f(%p: !llvm.ptr<3>) {
  // expected-error @+1 {{moves 1, 2 or 4 registers}}
  %y = ptx.ldmatrix %p {trans = false} : vector<6xf16>
  tt.return
}
// -----
tt.func @f(%a: vector<4xf16>, %c: vector<4xf32>) {
  // expected-error @+1 {{those of no mma.sync}}
  %y = ptx.mma %a, %a, %c : vector<4xf16> * vector<4xf16> -> vector<4xf32>
  tt.return
}
