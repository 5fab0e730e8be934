// DEFINE: %{run} = not tt-run %s --device=interp --check-leaks --arg=2 2>>%t
// RUN: rm -f %t
// RUN: %{run} --entry=past_a_view
// RUN: %{run} --entry=past_a_buffer
// RUN: %{run} --entry=slice
// RUN: %{run} --entry=window
// RUN: %{run} --entry=promise
// RUN: %{run} --entry=ranges
// RUN: %{run} --entry=shape
// RUN: %{run} --entry=layout
// RUN: %{run} --entry=freed
// RUN: %{run} --entry=scope
// RUN: %{run} --entry=twice
// RUN: %{run} --entry=stack
// RUN: %{run} --entry=leak
// RUN: %{run} --entry=constant
// RUN: %{run} --entry=negative
// RUN: %{run} --entry=huge
// RUN: %{run} --entry=endless
// RUN: %{run} --entry=external
// RUN: %{run} --entry=misdeclared
// RUN: FileCheck %s < %t

memref.global "private" constant @fixed : memref<3xindex> = dense<[1, 2, 3]>
func.func private @elsewhere()
func.func private @printMemrefF32(index)

// CHECK: error: out of bounds: memref.load accesses index 2 of dimension 0, whose size is 2
func.func @past_a_view(%two: index) {
  %m = memref.alloca() : memref<8xf32>
  %v = memref.subview %m[0] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1]>>
  %x = memref.load %v[%two] : memref<2xf32, strided<[1]>>
  return
}

// CHECK: error: out of bounds: memref.load accesses byte 32 of the buffer from line [[#]], which has 32
func.func @past_a_buffer(%two: index) {
  %m = memref.alloca() : memref<8xf32>
  %v = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [4] : memref<8xf32> to memref<3xf32, strided<[4]>>
  %x = memref.load %v[%two] : memref<3xf32, strided<[4]>>
  return
}

// CHECK: error: out of bounds: tensor.extract_slice takes 3 elements from index 2 in steps of 1 along dimension 0, whose size is 4
func.func @slice(%two: index) {
  %t = tensor.empty() : tensor<4xf32>
  %s = tensor.extract_slice %t[%two] [3] [1] : tensor<4xf32> to tensor<3xf32>
  return
}

// CHECK: error: out of bounds: linalg.conv_1d accesses index 3 of dimension 0, whose size is 2
func.func @window(%two: index) {
  %in = memref.alloca(%two) : memref<?xf32>
  %out = memref.alloca() : memref<3xf32>
  linalg.conv_1d ins(%in, %in : memref<?xf32>, memref<?xf32>) outs(%out : memref<3xf32>)
  return
}

// CHECK: error: out of bounds: vector.transfer_read accesses index 2 of dimension 0, whose size is 2
func.func @promise(%two: index) {
  %m = memref.alloca(%two) : memref<?xindex>
  %v = vector.transfer_read %m[%two], %two {in_bounds = [true]} : memref<?xindex>, vector<4xindex>
  return
}

// CHECK: error: wrong shape: loop 0 runs 2 times, but dimension 0 of operand 1 has the size 3
func.func @ranges(%two: index) {
  %in = memref.alloca(%two) : memref<?xf32>
  %out = memref.alloca() : memref<3xf32>
  linalg.copy ins(%in : memref<?xf32>) outs(%out : memref<3xf32>)
  return
}

// CHECK: error: wrong shape: tensor.cast finds the size 2 in dimension 0, where it needs 3
func.func @shape(%two: index) {
  %t = tensor.empty(%two) : tensor<?xf32>
  %u = tensor.cast %t : tensor<?xf32> to tensor<3xf32>
  return
}

// CHECK: error: wrong layout: memref.cast makes a memref whose strides or offset are not those of memref<2xf32>
func.func @layout(%two: index) {
  %m = memref.alloca() : memref<8xf32>
  %v = memref.subview %m[%two] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
  %w = memref.cast %v : memref<2xf32, strided<[1], offset: ?>> to memref<2xf32>
  return
}

// CHECK: error: use after free: memref.load uses the buffer from line [[#@LINE+2]], which line [[#@LINE+3]] has freed
func.func @freed(%two: index) {
  %m = memref.alloc() : memref<8xf32>
  memref.dealloc %m : memref<8xf32>
  %x = memref.load %m[%two] : memref<8xf32>
  return
}

// CHECK: error: use after free: memref.load uses the stack buffer from line [[#]], whose scope has ended
func.func @scope(%two: index) {
  %m = memref.alloca_scope -> (memref<8xf32>) {
    %local = memref.alloca() : memref<8xf32>
    memref.alloca_scope.return %local : memref<8xf32>
  }
  %x = memref.load %m[%two] : memref<8xf32>
  return
}

// CHECK: error: double free: line [[#@LINE+3]] has already freed the buffer from line [[#@LINE+2]]
func.func @twice(%two: index) {
  %m = memref.alloc() : memref<8xf32>
  memref.dealloc %m : memref<8xf32>
  memref.dealloc %m : memref<8xf32>
  return
}

// CHECK: error: invalid free: memref.dealloc cannot free the memory of memref.alloca
func.func @stack(%two: index) {
  %m = memref.alloca() : memref<8xf32>
  memref.dealloc %m : memref<8xf32>
  return
}

// CHECK: error: leak: this buffer is never freed (100000 in all)
func.func @leak(%two: index) {
  %n = arith.constant 200002 : index
  scf.for %i = %two to %n step %two {
    %m = memref.alloc() : memref<8xf32>
  }
  return
}

// CHECK: error: memref.store writes to the constant from line
func.func @constant(%two: index) {
  %m = memref.get_global @fixed : memref<3xindex>
  memref.store %two, %m[%two] : memref<3xindex>
  return
}

// CHECK: error: dimension 0 cannot have the size -1
func.func @negative(%two: index) {
  %n = arith.constant -1 : index
  %m = memref.alloc(%n) : memref<?xf32>
  return
}

// CHECK: error: out of memory: tensor.empty needs
func.func @huge(%two: index) {
  %n = arith.constant 4000000000000 : index
  %t = tensor.empty(%n, %n) : tensor<?x?xf32>
  return
}

// CHECK: error: calls of @endless nest more than 10000 deep
func.func @endless(%two: index) {
  call @endless(%two) : (index) -> ()
  return
}

// CHECK: error: cannot run @elsewhere, which has no body
func.func @external(%two: index) {
  call @elsewhere() : () -> ()
  return
}

// CHECK: error: these types are not those of the runner's @printMemrefF32
func.func @misdeclared(%two: index) {
  call @printMemrefF32(%two) : (index) -> ()
  return
}
