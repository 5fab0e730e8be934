include "Base.td"

def PTX : Dialect<"ptx", "ptx", 13>;
class PTX_Op<string mnemonic, list<Trait> traits = []> : Op<PTX, mnemonic, traits>;

include "Dialect/Triton/Enums.td"

def LdmatrixOp : PTX_Op<"ldmatrix", [ReadsShared, Convergent]> {
  let summary = "ldmatrix.m8n8.b16 of 1, 2 or 4 matrices, one for each 32 bits of the result";
  let arguments = (ins SharedAddress:$address, BoolAttr:$trans);
  let results = (outs Vector:$result);
  let verifier = "tt_ptx_matrices_verify";
  let format = "$address attr-dict `:` type($result)";
}

def StmatrixOp : PTX_Op<"stmatrix", [WritesShared, Convergent]> {
  let summary = "stmatrix.m8n8.b16 of 1, 2 or 4 matrices, one for each 32 bits of the value";
  let arguments = (ins SharedAddress:$address, Vector:$value, BoolAttr:$trans);
  let verifier = "tt_ptx_matrices_verify";
  let format = "$address `,` $value attr-dict `:` type($value)";
}

def MmaOp : PTX_Op<"mma", [Pure, Convergent, SameType<["c", "d"]>]> {
  let summary = "mma.sync";
  let description = [{
    The operands hold a thread's fragments, element by element in the order of the PTX ISA. Their types give the
    shape: c has 4 elements in m16n8, 2 in m8n8, and 8 in the m8n8k4 of f16, which computes four products. Only that
    one has other forms than .row.col. Operands of f32 are read as tf32, and integers as signed.
  }];
  let arguments = (ins Vector:$a, Vector:$b, Vector:$c, UnitAttr:$a_by_columns, UnitAttr:$b_by_rows);
  let results = (outs Vector:$d);
  let hasVerifier = 1;
  let format = "$a `,` $b `,` $c attr-dict `:` type($a) `*` type($b) `->` type($d)";
}

def MatrixDescriptorOp : PTX_Op<"matrix_descriptor", [Pure]> {
  let summary = "A descriptor for wgmma, of two words, which no optimizer merges with the offsets that are added to it";
  let arguments = (ins I32:$low, I32:$high);
  let results = (outs I64:$result);
  let format = "$low `,` $high attr-dict";
}

def WgmmaOp : PTX_Op<"wgmma", [ReadsShared, Ordered, Convergent, SameType<["c", "d"]>]> {
  let summary = "wgmma.mma_async.m64nNkK";
  let description = [{
    `a` is a matrix descriptor or a thread's fragment, and c holds N / 2 elements. The element types give K, and are
    read as by ptx.mma. c counts as zero if `use_c` is false.
  }];
  let arguments = (ins AnyType:$a, I64:$b, Vector:$c, I1:$use_c, TypeAttr:$a_type, TypeAttr:$b_type, BoolAttr:$trans_a,
                       BoolAttr:$trans_b);
  let results = (outs Vector:$d);
  let hasVerifier = 1;
  let format = "$a `,` $b `,` $c `,` $use_c attr-dict `:` type($a) `->` type($d)";
}

def WgmmaFenceOp : PTX_Op<"wgmma_fence", [Ordered, Convergent, SameType<["inputs", "outputs"]>]> {
  let summary = "wgmma.fence; passes on the registers that later wgmmas read, so that they are written before it";
  let arguments = (ins Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let verifier = "tt_simt_registers_verify";
  let format = "$inputs attr-dict (`:` type($inputs)^)?";
  let hasBuilder = 1;
}

def WgmmaCommitOp : PTX_Op<"wgmma_commit", [Ordered, Convergent]> {
  let summary = "wgmma.commit_group";
  let format = "attr-dict";
}

def WgmmaWaitOp : PTX_Op<"wgmma_wait", [Ordered, Convergent, SameType<["inputs", "outputs"]>]> {
  let summary = "wgmma.wait_group; passes on accumulators, so that they are read after it";
  let arguments = (ins Variadic<AnyType>:$inputs, I32Attr:$pendings);
  let results = (outs Variadic<AnyType>:$outputs);
  let hasVerifier = 1;
  let format = "$inputs attr-dict (`:` type($inputs)^)?";
  let hasBuilder = 1;
}

def CpAsyncOp : PTX_Op<"cp_async", [ReadsGlobal, WritesShared, TypeFrom<"mask", "src", "tt_bool_like">]> {
  let summary = "cp.async of 4, 8 or 16 bytes for each pair of addresses";
  let description = [{
    Where the mask is false it writes zeros and reads nothing.
  }];
  let arguments = (ins AddressLike:$dst, AddressLike:$src, Optional<BoolLike>:$mask, I32Attr:$bytes,
                       Default<CacheModifier, 1>:$cache);
  let hasVerifier = 1;
  let format = "$dst `,` $src (`,` $mask^)? attr-dict `:` type($dst) `,` type($src)";
}

def CpAsyncCommitOp : PTX_Op<"cp_async_commit", [Ordered]> {
  let summary = "cp.async.commit_group";
  let format = "attr-dict";
}

def CpAsyncWaitOp : PTX_Op<"cp_async_wait", [Ordered]> {
  let summary = "cp.async.wait_group";
  let arguments = (ins I32Attr:$pendings);
  let verifier = "tt_wait_verify";
  let format = "attr-dict";
}

def CpAsyncArriveOp : PTX_Op<"cp_async_arrive", [Ordered]> {
  let summary = "cp.async.mbarrier.arrive.noinc";
  let arguments = (ins SharedAddress:$barrier);
  let format = "$barrier attr-dict";
}

def FenceProxyAsyncOp : PTX_Op<"fence_proxy_async", [Ordered]> {
  let summary = "fence.proxy.async.shared::cta";
  let format = "attr-dict";
}

def TrapOp : PTX_Op<"trap", [Ordered]> {
  let summary = "trap: stops the launch with an error";
  let format = "attr-dict";
}

def ElectOp : PTX_Op<"elect", [Pure, Convergent]> {
  let summary = "elect.sync: true in one lane of the warp, always the same";
  let results = (outs I1:$result);
  let format = "attr-dict";
}

def MbarrierInitOp : PTX_Op<"mbarrier_init", [Ordered]> {
  let summary = "mbarrier.init, if `pred`";
  let arguments = (ins SharedAddress:$barrier, I1:$pred, I32Attr:$count);
  let hasVerifier = 1;
  let format = "$barrier `,` $pred attr-dict";
}

def MbarrierArriveOp : PTX_Op<"mbarrier_arrive", [Ordered]> {
  let summary = "mbarrier.arrive, if `pred`";
  let description = [{
    With `bytes` it is arrive.expect_tx. With `block`, it goes to the same address in that block of the cluster.
  }];
  let arguments = (ins SharedAddress:$barrier, I1:$pred, Optional<I32>:$block, Default<I32Attr, 0>:$bytes);
  let hasVerifier = 1;
  let format = "$barrier `,` $pred (`in` $block^)? attr-dict";
}

def MbarrierCompleteOp : PTX_Op<"mbarrier_complete", [Ordered]> {
  let summary = "mbarrier.complete_tx, if `pred`: the phase waits for so many bytes less";
  let arguments = (ins SharedAddress:$barrier, I32:$bytes, I1:$pred);
  let format = "$barrier `,` $bytes `,` $pred attr-dict";
}

def MbarrierWaitOp : PTX_Op<"mbarrier_wait", [Ordered]> {
  let summary = "Repeats mbarrier.try_wait.parity until it succeeds";
  let arguments = (ins SharedAddress:$barrier, I32:$parity);
  let format = "$barrier `,` $parity attr-dict";
}

def TmaLoadOp : PTX_Op<"tma_load", [ReadsGlobal, WritesShared, Ordered]> {
  let summary = "cp.async.bulk.tensor of one box to shared memory, if `pred`";
  let description = [{
    The indices are listed outermost first. `multicast` has a bit for each block of the cluster that gets the box.
    With `streams`, the data is the first to leave the L2 cache.
  }];
  let arguments = (ins TensorMap:$map, Variadic<I32>:$indices, SharedAddress:$dst, SharedAddress:$barrier, I1:$pred,
                       UnitAttr:$streams, Default<I32Attr, 0>:$multicast);
  let verifier = "tt_ptx_tma_verify";
  let format = "$map `[` $indices `]` $dst `,` $barrier `,` $pred  attr-dict";
}

def TmaStoreOp : PTX_Op<"tma_store", [ReadsShared, WritesGlobal, Ordered]> {
  let summary = "cp.async.bulk.tensor of one box from shared memory, if `pred`";
  let arguments = (ins TensorMap:$map, Variadic<I32>:$indices, SharedAddress:$src, I1:$pred);
  let verifier = "tt_ptx_tma_verify";
  let format = "$map `[` $indices `]` $src `,` $pred attr-dict";
}

def TmaCommitOp : PTX_Op<"tma_commit", [Ordered]> {
  let summary = "cp.async.bulk.commit_group";
  let format = "attr-dict";
}

def TmaWaitOp : PTX_Op<"tma_wait", [Ordered]> {
  let summary = "cp.async.bulk.wait_group, with .read unless the copies must be `written`";
  let arguments = (ins I32Attr:$pendings, UnitAttr:$written);
  let verifier = "tt_wait_verify";
  let format = "attr-dict";
}

def ClaimTensorMapsOp : PTX_Op<"claim_tensor_maps", [Ordered]> {
  let summary = "If `pred`, takes room for `count` tensor maps in a row from a pool in global memory";
  let arguments = (ins I1:$pred, I32Attr:$count);
  let results = (outs AddressLike:$result);
  let hasVerifier = 1;
  let format = "$pred attr-dict `:` type($result)";
}

def ReleaseTensorMapsOp : PTX_Op<"release_tensor_maps", [Ordered]> {
  let summary = "If `pred`, gives that room back, once the thread's copies have read their maps";
  let arguments = (ins AddressLike:$room, I1:$pred);
  let format = "$room `,` $pred attr-dict `:` type($room)";
}

def BuildTensorMapOp : PTX_Op<"build_tensor_map", [Ordered]> {
  let summary = "If `pred`, writes a tensor map to place `slot` of `room` with tensormap.replace, for the same thread's copies";
  let description = [{
    The operands are those of ttng.build_tensor_map, and `bytes` is the size of an element. The result is the map in
    that place, whether or not it is new.
  }];
  let arguments = (ins AddressLike:$base, Variadic<I32>:$shape, Variadic<I64>:$strides, SharedAddress:$staging,
                       AddressLike:$room, I1:$pred, I32ArrayAttr:$box, I32Attr:$swizzle, I32Attr:$bytes, I32Attr:$slot);
  let results = (outs TensorMap:$result);
  let hasVerifier = 1;
  let format = "$base `,` `[` $shape `]` `,` `[` $strides `]` `,` $staging `,` $room `,` $pred attr-dict `:` "
               "type($base) `,` type($room)";
}

def PrefetchTensorMapOp : PTX_Op<"prefetch_tensor_map", [Ordered]> {
  let summary = "prefetch.tensormap, if `pred`";
  let arguments = (ins TensorMap:$map, I1:$pred);
  let format = "$map `,` $pred attr-dict";
}

def SetmaxnregOp : PTX_Op<"setmaxnreg", [Ordered, Convergent]> {
  let summary = "setmaxnreg.inc or .dec";
  let arguments = (ins I32Attr:$count, BoolAttr:$increase);
  let hasVerifier = 1;
  let format = "attr-dict";
}

def ClusterBarrierOp : PTX_Op<"cluster_barrier", [Ordered]> {
  let summary = "Waits for the threads of the cluster that have not exited; of all writes, it publishes only new mbarriers";
  let description = [{
    With `arrive`, the thread is counted and goes on. It must then run one with `wait`, which only waits, before any other.
  }];
  let arguments = (ins UnitAttr:$arrive, UnitAttr:$wait);
  let hasVerifier = 1;
  let format = "attr-dict";
}
