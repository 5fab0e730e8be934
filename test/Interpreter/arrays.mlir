// RUN: tt-run %s --device=interp --check-leaks --poison > %t
// RUN: FileCheck %s --match-full-lines < %t
// RUN: tt-opt %s --inline --canonicalize --cse | tt-run --device=interp --check-leaks --poison | diff %t -

func.func private @printMemrefF32(memref<*xf32>) attributes {llvm.emit_c_interface}
memref.global "private" constant @table : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]>
memref.global "private" @calls : memref<i32> = dense<0>

func.func private @show(%t: tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %t, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %t, %c1 : tensor<?x?xf32>
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %x = tensor.extract %t[%i, %j] : tensor<?x?xf32>
      vector.print %x : f32 punctuation <comma>
    }
    vector.print str "/ "
  }
  vector.print
  return
}

func.func private @count(%rows: index, %columns: index) -> tensor<?x?xf32> {
  %t = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %n = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
    %k = arith.index_cast %n : index to i32
    %x = arith.sitofp %k : i32 to f32
    tensor.yield %x : f32
  } : tensor<?x?xf32>
  return %t : tensor<?x?xf32>
}

func.func private @slices() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %t = call @count(%c3, %c5) : (index, index) -> tensor<?x?xf32>
  %box = tensor.extract_slice %t[%c1, 0] [%c2, %c3] [1, %c2] : tensor<?x?xf32> to tensor<?x?xf32>
  call @show(%box) : (tensor<?x?xf32>) -> ()
  // CHECK: 10, 12, 14, / 20, 22, 24, /
  %row = tensor.extract_slice %t[2, %c1] [1, %c3] [1, 1] : tensor<?x?xf32> to tensor<?xf32>
  %put = tensor.insert_slice %row into %t[0, 4] [%c3, 1] [1, 1] : tensor<?xf32> into tensor<?x?xf32>
  call @show(%put) : (tensor<?x?xf32>) -> ()
  // CHECK: 0, 1, 2, 3, 21, / 10, 11, 12, 13, 22, / 20, 21, 22, 23, 23, /
  %padded = tensor.pad %box low[%c1, 0] high[0, %c2] {
  ^bb0(%i: index, %j: index):
    %k = arith.index_cast %j : index to i32
    %x = arith.sitofp %k : i32 to f32
    %y = arith.negf %x : f32
    tensor.yield %y : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  call @show(%padded) : (tensor<?x?xf32>) -> ()
  // CHECK: -0, -1, -2, -3, -4, / 10, 12, 14, -3, -4, / 20, 22, 24, -3, -4, /
  %flat = tensor.collapse_shape %box [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %tall = tensor.expand_shape %flat [[0, 1]] output_shape [%c3, %c2] : tensor<?xf32> into tensor<?x?xf32>
  %joined = tensor.concat dim(1) %tall, %t : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  call @show(%joined) : (tensor<?x?xf32>) -> ()
  // CHECK: 10, 12, 0, 1, 2, 3, 4, / 14, 20, 10, 11, 12, 13, 14, / 22, 24, 20, 21, 22, 23, 24, /
  %shape = tensor.from_elements %c5, %c3 : tensor<2xindex>
  %other = tensor.reshape %t(%shape) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %twice = arith.addf %other, %other : tensor<?x?xf32>
  call @show(%twice) : (tensor<?x?xf32>) -> ()
  // CHECK: 0, 2, 4, / 6, 8, 20, / 22, 24, 26, / 28, 40, 42, / 44, 46, 48, /
  return
}

// Small updates reuse a tensor's memory, yet each earlier value can still be read.
func.func private @versions() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = arith.constant 300 : index
  %steps = arith.constant 90000 : index
  %one = arith.constant 1.0 : f32
  %first = call @count(%n, %n) : (index, index) -> tensor<?x?xf32>
  %second = tensor.insert %one into %first[%c0, %c3] : tensor<?x?xf32>
  %last = scf.for %i = %c0 to %steps step %c1 iter_args(%t = %second) -> tensor<?x?xf32> {
    %j = arith.remui %i, %n : index
    %x = tensor.extract %t[%c0, %j] : tensor<?x?xf32>
    %y = arith.addf %x, %one : f32
    %next = tensor.insert %y into %t[%c0, %j] : tensor<?x?xf32>
    scf.yield %next : tensor<?x?xf32>
  }
  %a = tensor.extract %last[%c0, %c3] : tensor<?x?xf32>
  %b = tensor.extract %first[%c0, %c3] : tensor<?x?xf32>
  %c = tensor.extract %second[%c0, %c3] : tensor<?x?xf32>
  %all = vector.from_elements %a, %b, %c : vector<3xf32>
  vector.print %all : vector<3xf32>
  // CHECK: ( 301, 3, 1 )
  return
}

func.func private @views() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %table = memref.get_global @table : memref<2x3xf32>
  %buffer = memref.alloc(%c2) : memref<?x3xf32>
  memref.copy %table, %buffer : memref<2x3xf32> to memref<?x3xf32>
  %turned = memref.transpose %buffer (i, j) -> (j, i) : memref<?x3xf32> to memref<3x?xf32, strided<[1, 3]>>
  %part = memref.subview %turned[1, 0] [2, %c2] [1, 1] : memref<3x?xf32, strided<[1, 3]>> to memref<2x?xf32, strided<[1, 3], offset: 1>>
  %any = memref.cast %part : memref<2x?xf32, strided<[1, 3], offset: 1>> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  // CHECK: Unranked Memref base@ = 0x0 rank = 2 offset = 1 sizes = [2, 2] strides = [1, 3] data =
  // CHECK: {{\[\[}}2,   5],
  // CHECK:  [3,   6]]
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %part
      : memref<2x?xf32, strided<[1, 3], offset: 1>> -> memref<f32>, index, index, index, index, index
  %odd = memref.reinterpret_cast %base to offset: [%offset], sizes: [3], strides: [%sizes#1] : memref<f32> to memref<3xf32, strided<[?], offset: ?>>
  %half = arith.constant 0.5 : f32
  %old = memref.atomic_rmw addf %half, %odd[%c1] : (f32, memref<3xf32, strided<[?], offset: ?>>) -> f32
  %unused = memref.generic_atomic_rmw %odd[%c2] : memref<3xf32, strided<[?], offset: ?>> {
  ^bb0(%x: f32):
    %y = arith.mulf %x, %old : f32
    memref.atomic_yield %y : f32
  }
  %flat = memref.collapse_shape %buffer [[0, 1]] : memref<?x3xf32> into memref<?xf32>
  %all = vector.load %flat[%c0] : memref<?xf32>, vector<6xf32>
  vector.print %all : vector<6xf32>
  // CHECK: ( 1, 2, 3, 4.5, 5, 24 )
  memref.dealloc %buffer : memref<?x3xf32>

  %bytes = memref.alloca() : memref<16xi8>
  %words = memref.view %bytes[%c8][%c2] : memref<16xi8> to memref<?xi32>
  %word = arith.constant 0x01020304 : i32
  memref.store %word, %words[%c0] : memref<?xi32>
  %four = vector.load %bytes[%c8] : memref<16xi8>, vector<4xi8>
  vector.print %four : vector<4xi8>
  // CHECK: ( 4, 3, 2, 1 )
  return
}

func.func private @fibonacci(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %counter = memref.get_global @calls : memref<i32>
  %before = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
  %small = arith.cmpi sle, %n, %one : i32
  cf.cond_br %small, ^done(%n : i32), ^split
^split:
  %a = arith.subi %n, %one : i32
  %b = arith.subi %a, %one : i32
  %x = call @fibonacci(%a) : (i32) -> i32
  %y = call @fibonacci(%b) : (i32) -> i32
  %sum = arith.addi %x, %y : i32
  cf.br ^done(%sum : i32)
^done(%result: i32):
  return %result : i32
}

func.func private @loops() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %ten = arith.constant 10 : i32
  %f = call @fibonacci(%ten) : (i32) -> i32
  %counter = memref.get_global @calls : memref<i32>
  %calls = affine.load %counter[] : memref<i32>
  %both = vector.from_elements %f, %calls : vector<2xi32>
  vector.print %both : vector<2xi32>
  // CHECK: ( 55, 177 )
  %sum, %largest = scf.parallel (%i, %j, %once) = (%c1, %c0, %c0) to (%c7, %c7, %c1) step (%c3, %c1, %c3) init (%c7, %c0) -> (index, index) {
    %p = index.mul %i, %j
    scf.reduce(%p, %p : index, index) {
    ^bb0(%a: index, %b: index):
      %c = index.add %a, %b
      scf.reduce.return %c : index
    }, {
    ^bb0(%a: index, %b: index):
      %c = index.maxs %a, %b
      scf.reduce.return %c : index
    }
  }
  %picked = affine.for %i = max affine_map<(a) -> (a, 2)>(%c1) to min affine_map<()[b] -> (b * 2, 20)>()[%c7] step 3 iter_args(%t = %c0) -> index {
    %x = affine.if affine_set<(i) : (i mod 2 == 0)>(%i) -> index {
      affine.yield %i : index
    } else {
      affine.yield %c0 : index
    }
    %next = arith.addi %t, %x : index
    affine.yield %next : index
  }
  %three = vector.from_elements %sum, %largest, %picked : vector<3xindex>
  vector.print %three : vector<3xindex>
  // CHECK: ( 112, 24, 10 )
  %t = call @count(%c3, %c3) : (index, index) -> tensor<?x?xf32>
  %turned = scf.forall (%i) in (%c3) shared_outs(%out = %t) -> tensor<?x?xf32> {
    %row = tensor.extract_slice %t[%i, 0] [1, 3] [1, 1] : tensor<?x?xf32> to tensor<3xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[0, %i] [3, 1] [1, 1] : tensor<3xf32> into tensor<?x?xf32>
    }
  }
  call @show(%turned) : (tensor<?x?xf32>) -> ()
  // CHECK: 0, 10, 20, / 1, 11, 21, / 2, 12, 22, /
  return
}

func.func private @complex_numbers() {
  %c1 = arith.constant 1 : index
  %list = arith.constant dense<[(1.0, 2.0), (3.0, -4.0)]> : tensor<2xcomplex<f32>>
  %x = tensor.extract %list[%c1] : tensor<2xcomplex<f32>>
  %y = complex.constant [0.5 : f32, 2.0 : f32] : complex<f32>
  %product = complex.mul %x, %y : complex<f32>
  %root = complex.sqrt %x : complex<f32>
  %quotient = complex.div %product, %root : complex<f32>
  %re = complex.re %quotient : complex<f32>
  %im = complex.im %quotient : complex<f32>
  %length = complex.abs %x : complex<f32>
  %all = vector.from_elements %re, %im, %length : vector<3xf32>
  vector.print %all : vector<3xf32>
  // CHECK: ( 3, 3.5, 5 )
  return
}

func.func @main() {
  call @slices() : () -> ()
  call @versions() : () -> ()
  call @views() : () -> ()
  call @loops() : () -> ()
  call @complex_numbers() : () -> ()
  return
}
