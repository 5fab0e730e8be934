// RUN: tt-run %s --device=interp --check-leaks | FileCheck %s
// DEFINE: %{run} = not tt-run %s --device=interp 2>>%t
// RUN: rm -f %t
// RUN: %{run} --entry=unordered
// RUN: %{run} --entry=blocks
// RUN: %{run} --entry=unwritten
// RUN: %{run} --entry=unawaited
// RUN: %{run} --entry=independent
// RUN: %{run} --entry=large
// RUN: FileCheck %s --check-prefix=FAULT < %t

// Blocks of 7 x 5 threads have a full subgroup and one of three lanes. The thread with the id 34 reports.
// CHECK: block 0: subgroup 1 of 2, lane 2, all 595, subgroup 99, up 33 1, dynamic 34
// CHECK: block 1: subgroup 1 of 2, lane 2, all 595, subgroup 99, up 33 1, dynamic 34
// CHECK: 1190
gpu.module @kernels {
  gpu.func @count(%total: memref<i32>) kernel {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %thread = affine.apply affine_map<(x, y) -> (x + y * 7)>(%x, %y)
    %n = arith.index_cast %thread : index to i32
    %old = memref.atomic_rmw addi %n, %total[] : (i32, memref<i32>) -> i32
    %all = gpu.all_reduce add %n {} : (i32) -> i32
    %near = gpu.subgroup_reduce add %n : (i32) -> i32
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %up, %valid = gpu.shuffle up %n, %one, %width : i32
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %zero = arith.constant 0 : index
    %words = memref.view %bytes[%zero][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<35xi32, #gpu.address_space<workgroup>>
    memref.store %n, %words[%thread] : memref<35xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %last = arith.constant 34 : index
    %seen = memref.load %words[%last] : memref<35xi32, #gpu.address_space<workgroup>>
    %reports = arith.cmpi eq, %thread, %last : index
    scf.if %reports {
      %block = gpu.block_id x
      %subgroup = gpu.subgroup_id : index
      %subgroups = gpu.num_subgroups : index
      %lane = gpu.lane_id
      gpu.printf "block %d: subgroup %d of %d, lane %d, ", %block, %subgroup, %subgroups, %lane : index, index, index, index
      gpu.printf "all %d, subgroup %d, up %d %u, dynamic %d\n", %all, %near, %up, %valid, %seen : i32, i32, i32, i1, i32
    }
    gpu.return
  }
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0 : i32
  %bytes = arith.constant 140 : i32
  %host = memref.alloca() : memref<i32>
  %total, %made = gpu.alloc async () : memref<i32>
  %set = gpu.memset async [%made] %total, %zero : memref<i32>, i32
  %run = gpu.launch_func async [%set] @kernels::@count blocks in (%c2, %c1, %c1) threads in (%c7, %c5, %c1)
      dynamic_shared_memory_size %bytes args(%total : memref<i32>)
  %copied = gpu.memcpy async [%run] %host, %total : memref<i32>, memref<i32>
  %freed = gpu.dealloc async [%copied] %total : memref<i32>
  gpu.wait [%freed]
  %sum = memref.load %host[] : memref<i32>
  vector.print %sum : i32
  return
}

// FAULT: error: race: memref.load reads byte 0 of the buffer from line [[#]], which memref.store at line [[#]] in thread 0 writes, with no barrier between them, in program (0, 0, 0), thread 1
func.func @unordered() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1)
             workgroup(%m : memref<40xindex, 3>) {
    memref.store %tx, %m[%tx] : memref<40xindex, 3>
    %x = memref.load %m[%c0] : memref<40xindex, 3>
    gpu.terminator
  }
  return
}

// FAULT: error: race: memref.store writes byte 0 of the buffer from line [[#]], which memref.store at line [[#]] in thread 0 of another block accesses
func.func @blocks() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %m = memref.alloca() : memref<index>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %bx, %m[] : memref<index>
    gpu.terminator
  }
  return
}

// FAULT: error: uninitialised: memref.load reads byte 0 of workgroup memory
func.func @unwritten() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
             workgroup(%m : memref<index, 3>) {
    %x = memref.load %m[] : memref<index, 3>
    gpu.terminator
  }
  return
}

// FAULT: error: race: memref.load uses the buffer from line [[#]], which gpu.memset at line [[#]] may still be writing; wait for its token
func.func @unawaited() {
  %c1 = arith.constant 1 : index
  %m = gpu.alloc host_shared () : memref<index>
  %done = gpu.memset async %m, %c1 : memref<index>, index
  %x = memref.load %m[] : memref<index>
  return
}

// FAULT: error: race: gpu.dealloc uses the buffer from line [[#]], which gpu.memcpy at line [[#]] may still be reading
func.func @independent() {
  %m = gpu.alloc () : memref<index>
  %host = memref.alloca() : memref<index>
  %start = gpu.wait async
  %copied = gpu.memcpy async [%start] %host, %m : memref<index>, memref<index>
  %freed = gpu.dealloc async [%start] %m : memref<index>
  return
}

// FAULT: error: a block of this kernel must have from 1 to 1024 threads
func.func @large() {
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c40, %sz = %c1) {
    gpu.terminator
  }
  return
}
