// What Triton 3.3 and 3.7 to 3.9 write otherwise than 3.6 is read as 3.6's ops.
// RUN: tt-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @descriptors(%arg0: !tt.tensordesc<tensor<8x32xsi8>>
tt.func public @descriptors(%d: !tt.tensordesc<8x32xsi8>, %p: !tt.ptr<i8>, %n: i32, %s: i64) {
  // CHECK: tt.make_tensor_descriptor {{.*}}tensor<8x32xui8>
  %e = tt.make_tensor_descriptor %p, [%n, %n], [%s, %s] : <i8>, <8x32xui8>
  // CHECK: tt.descriptor_load %arg0[%arg2, %arg2] :
  %x = tt.experimental_descriptor_load %d[%n, %n] : !tt.tensordesc<tensor<8x32xsi8>> -> tensor<8x32xi8>
  // CHECK: tt.descriptor_store
  tt.experimental_descriptor_store %e[%n, %n], %x : !tt.tensordesc<8x32xui8>, tensor<8x32xi8>
  tt.return
}

// CHECK-LABEL: @accesses
tt.func public @accesses(%p: !tt.ptr<f32>, %all: tensor<4x!tt.ptr<f32>>, %mask: tensor<4xi1>) {
  // CHECK: tt.load %arg0 cacheModifier = cv evictionPolicy = evict_last :
  %x = tt.load %p {cachePolicy = #tt.cache_policy<cache_modifier = cv, eviction_policy = evict_last>} : !tt.ptr<f32>
  // CHECK: arith.divf
  %y = tt.approx_divf %x, %x : f32
  // CHECK: tt.store %arg0, %1 :
  tt.store %p, %y {cachePolicy = #vendor.policy<fraction = 0.5>} : !tt.ptr<f32>
  // CHECK-NEXT: gpu.barrier
  ttg.barrier local|global_write
  // CHECK: %[[BITS:.*]] = tt.atomic_rmw or, acquire, sys, {{.*}}, %arg2 : (tensor<4x!tt.ptr<i32>>, tensor<4xi32>, tensor<4xi1>)
  // CHECK: %[[OLD:.*]] = tt.bitcast %[[BITS]] : tensor<4xi32> -> tensor<4xf32>
  %old = tt.atomic_load acquire, sys, %all, %mask : (tensor<4x!tt.ptr<f32>>, tensor<4xi1>) -> tensor<4xf32>
  // CHECK: tt.atomic_rmw exch, release, gpu, %arg1, %[[OLD]] :
  tt.atomic_store release, gpu, %all, %old : tensor<4x!tt.ptr<f32>>
  // CHECK: "griddepcontrol.wait; // $0" {{.*}}pure = false
  tt.grid_dependency_wait
  // CHECK: griddepcontrol.launch_dependents
  tt.grid_dependency_launch_dependents
  tt.return
}

// -----

tt.func public @not_a_pointer(%n: i32) {
  // expected-error @+1 {{an atomic needs pointers to numbers}}
  %x = tt.atomic_load acquire, gpu, %n : (i32) -> i32
  tt.return
}

// -----

tt.func public @no_value(%p: !tt.ptr<i32>) {
  // expected-error @+1 {{this op has 2 operands, and perhaps a mask}}
  tt.atomic_store release, gpu, %p : !tt.ptr<i32>
  tt.return
}
