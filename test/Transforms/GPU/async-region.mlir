// RUN: tt-opt %s --gpu-async-region | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --gpu-async-region | tt-run --device=interp --entry=main | diff %t -
// RUN: tt-opt %s --gpu-kernel-outlining --gpu-async-region | tt-run --device=interp --entry=main | diff %t -

func.func private @printMemrefI64(memref<*xindex>)

// CHECK-LABEL: @main
// CHECK: %[[START:.*]] = gpu.wait async
// CHECK: = gpu.alloc async [%[[START]]]
// CHECK: %[[SET:.*]] = gpu.memset async [%{{.*}}]
// CHECK: gpu.wait [%[[SET]]]
// CHECK: async.execute -> {{.*}}!async.value<!gpu.async.token>
// CHECK: %[[LAUNCHED:.*]] = gpu.launch async [%{{.*}}]
// CHECK-NOT: gpu.wait
// CHECK: async.yield %[[LAUNCHED]]
// CHECK: async.execute [%{{.*}}] (%{{.*}} as %[[RECEIVED:.*]]: !async.value<!gpu.async.token>)
// CHECK-NEXT: gpu.wait [%[[RECEIVED]]]
// CHECK: %[[COPY:.*]] = gpu.memcpy async
// CHECK: %[[FREE:.*]] = gpu.dealloc async [%[[COPY]]]
// CHECK-NEXT: async.yield %[[FREE]]
// CHECK: %[[END:.*]] = async.await %{{.*}} : !async.value<!gpu.async.token>
// CHECK-NEXT: gpu.wait [%[[END]]]
func.func @main() {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c35 = arith.constant 35 : index
  %host = memref.alloca() : memref<40xindex>
  %device = gpu.alloc () : memref<40xindex>
  gpu.memset %device, %c7 : memref<40xindex>, index
  %computed = async.execute {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c35, %sy = %c1, %sz = %c1) {
      memref.store %tx, %device[%tx] : memref<40xindex>
      gpu.terminator
    }
    async.yield
  }
  %copied = async.execute [%computed] {
    gpu.memcpy %host, %device : memref<40xindex>, memref<40xindex>
    gpu.dealloc %device : memref<40xindex>
    async.yield
  }
  async.await %copied : !async.token
  %any = memref.cast %host : memref<40xindex> to memref<*xindex>
  call @printMemrefI64(%any) : (memref<*xindex>) -> ()
  return
}

// Nobody waits for this body, so it keeps its own wait.
// CHECK-LABEL: @unawaited
// CHECK: %[[LAST:.*]] = gpu.dealloc async
// CHECK-NEXT: gpu.wait [%[[LAST]]]
func.func @unawaited(%m: memref<f32>) {
  %done = async.execute {
    gpu.dealloc %m : memref<f32>
    async.yield
  }
  return
}
