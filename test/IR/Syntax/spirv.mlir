// RUN: tt-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: tt-opt %S/../../Target/Intel/serialize-spirv.mlir > %t
// RUN: tt-opt %t --mlir-print-op-generic | tt-opt | diff %t -

// Types have one spelling, and an access chain may leave out its result.
// CHECK: spirv.module Physical64 OpenCL {
// CHECK: spirv.func @f(%arg0: !spirv.ptr<!spirv.array<4 x i16, stride=2>, CrossWorkgroup>, %arg1: i32) -> i16 "Pure" {
// CHECK-NEXT: spirv.AccessChain %arg0[%arg1] : {{.*}}, i32 -> !spirv.ptr<i16, CrossWorkgroup>
// CHECK-NEXT: spirv.Load "CrossWorkgroup" %{{.*}} ["Volatile|Aligned", 2] : i16
// CHECK-NEXT: spirv.ControlBarrier <Workgroup>, <Device>, <Acquire|UniformMemory>
spirv.module Physical64 OpenCL {
  spirv.func @f(%p: !spirv.ptr<!spirv.array<4xi16,stride = 2>,CrossWorkgroup>, %i: i32) -> i16 "Pure" {
    %q = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.array<4 x i16, stride=2>, CrossWorkgroup>, i32
    %x = spirv.Load "CrossWorkgroup" %q ["Volatile|Aligned", 2] : i16
    spirv.ControlBarrier <Workgroup>, <Device>, <Acquire | UniformMemory>
    spirv.ReturnValue %x : i16
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @f() "None" {
    // expected-error @+1 {{SPIR-V has no Scope 'Block'}}
    spirv.MemoryBarrier <Block>, <None>
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @f(%v: vector<3xi64>) "None" {
    // expected-error @+1 {{index}}
    %x = spirv.CompositeExtract %v[3 : i32] : vector<3xi64>
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @f(%p: !spirv.ptr<f32, Workgroup>, %i: i32) "None" {
    // expected-error @+1 {{too many indices}}
    %q = spirv.PtrAccessChain %p[%i, %i] : !spirv.ptr<f32, Workgroup>, i32, i32
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @f(%p: !spirv.ptr<f32, Workgroup>) "None" {
    // expected-error @+1 {{"Aligned" and an alignment go together}}
    %x = spirv.Load "Workgroup" %p ["Aligned"] : f32
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @f(%x: i32) "None" {
    // expected-error @+1 {{numbers of one size}}
    %y = spirv.Bitcast %x : i32 to f64
    spirv.Return
  }
}

// -----

spirv.module Physical64 OpenCL {
  spirv.func @f() "None" {
    spirv.Return
  }
  // expected-error @+1 {{values}}
  spirv.ExecutionMode @f "LocalSize", 1
}

// -----

// expected-error @+1 {{is written as #spirv.vce}}
spirv.module Physical64 OpenCL requires #spirv.vce<v2.0, [], []> {}
