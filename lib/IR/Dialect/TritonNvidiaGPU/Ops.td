include "Base.td"

def TritonNvidiaGPU : Dialect<"ttng", "ttng", 11>;
class TritonNvidiaGPU_Op<string mnemonic, list<Trait> traits = []> : Op<TritonNvidiaGPU, mnemonic, traits>;

include "Dialect/Triton/Enums.td"

def WarpGroupDotOp : TritonNvidiaGPU_Op<"warp_group_dot", [ReadsShared, SameType<["c", "d"]>]> {
  let summary = "A dot on wgmma, with b in shared memory and a there or in registers";
  let description = [{
    c counts as zero if `use_c` is false. An asynchronous dot is one commit group. Its result may feed another dot's
    c; any other use goes through ttng.warp_group_dot_wait.
  }];
  let arguments = (ins AnyType:$a, MemDesc:$b, Tensor:$c, Optional<I1>:$use_c, Default<InputPrecision,
                       2>:$inputPrecision, Default<I32Attr, 0>:$maxNumImpreciseAcc, Default<BoolAttr, 0>:$isAsync);
  let results = (outs Tensor:$d);
  let hasVerifier = 1;
  let format = "$a `,` $b `,` $c (`,` $use_c^)? attr-dict `:` type($a) `*` type($b) `->` type($d)";
}

def WarpGroupDotWaitOp : TritonNvidiaGPU_Op<"warp_group_dot_wait", [Ordered, SameType<["inputs", "outputs"]>]> {
  let summary = "Waits until at most `pendings` of the newest dots are unfinished, and passes its operands on";
  let arguments = (ins Variadic<AnyType>:$inputs, I32Attr:$pendings);
  let results = (outs Variadic<AnyType>:$outputs);
  let verifier = "tt_wait_verify";
  let format = "$inputs attr-dict (`:` type($inputs)^)?";
  let hasBuilder = 1;
}

def FenceAsyncSharedOp : TritonNvidiaGPU_Op<"fence_async_shared", [Ordered]> {
  let summary = "Orders this thread's accesses to shared memory before later ones by wgmma and TMA";
  let format = "attr-dict";
}

def InitBarrierOp : TritonNvidiaGPU_Op<"init_barrier", [Ordered]> {
  let summary = "Makes an mbarrier, a memdesc<1xi64>, whose phases end after `count` arrivals";
  let arguments = (ins MemDesc:$barrier, I32Attr:$count);
  let hasVerifier = 1;
  let format = "$barrier `,` $count attr-dict `:` type($barrier)";
}

def BarrierExpectOp : TritonNvidiaGPU_Op<"barrier_expect", [Ordered]> {
  let summary = "Arrives once, and has the phase wait for `size` more bytes from TMA";
  let arguments = (ins MemDesc:$barrier, I32Attr:$size);
  let hasVerifier = 1;
  let format = "$barrier `,` $size attr-dict `:` type($barrier)";
}

def BarrierCompleteOp : TritonNvidiaGPU_Op<"barrier_complete", [Ordered]> {
  let summary = "Has the phase wait for so many bytes less";
  let arguments = (ins MemDesc:$barrier, I32:$bytes);
  let verifier = "tt_ttng_barrier_verify";
  let format = "$barrier `,` $bytes attr-dict `:` type($barrier)";
}

def ArriveBarrierOp : TritonNvidiaGPU_Op<"arrive_barrier", [Ordered]> {
  let summary = "Each warp of the role arrives once, after its earlier accesses";
  let description = [{
    With `cluster`, it arrives at this barrier in every block of the cluster. With `fence`, the warp's reads of shared
    memory also finish before any later TMA copy. With `threads`, each of its threads arrives.
  }];
  let arguments = (ins MemDesc:$barrier, Optional<I1>:$pred, UnitAttr:$cluster, UnitAttr:$fence, UnitAttr:$threads);
  let verifier = "tt_ttng_barrier_verify";
  let format = "$barrier (`,` $pred^)? attr-dict `:` type($barrier)";
}

def ArriveAfterCopiesOp : TritonNvidiaGPU_Op<"arrive_after_copies", [Ordered]> {
  let summary = "Each thread of the role arrives once, when the asynchronous copies that it has started are done";
  let arguments = (ins MemDesc:$barrier);
  let format = "$barrier attr-dict `:` type($barrier)";
}

def WaitBarrierOp : TritonNvidiaGPU_Op<"wait_barrier", [Ordered]> {
  let summary = "Waits until the barrier's current phase differs in parity from `phase`";
  let description = [{
    With `leader`, only the warp that issues the role's TMA copies waits.
  }];
  let arguments = (ins MemDesc:$barrier, I32:$phase, UnitAttr:$leader);
  let verifier = "tt_ttng_barrier_verify";
  let format = "$barrier `,` $phase attr-dict `:` type($barrier)";
}

def MakeTensorMapOp : TritonNvidiaGPU_Op<"make_tensor_map", [Pure]> {
  let summary = "In a launch function, describes a tensor and a box of it to TMA";
  let description = [{
    Dimensions are listed outermost first. Strides count elements, and the last is 1. `swizzle` is 0, 32, 64 or 128
    bytes. Along the dimension `edge`, the box is cut to the size of the tensor's last one, but to whole 16 bytes.
  }];
  let arguments = (ins PointerLike:$base, Variadic<I32>:$shape, Variadic<I64>:$strides, I32ArrayAttr:$box,
                       I32Attr:$swizzle, Default<I32Attr, -1>:$edge);
  let results = (outs TensorMap:$result);
  let hasVerifier = 1;
  let format = "$base `,` `[` $shape `]` `,` `[` $strides `]` attr-dict `:` type($base)";
}

def BuildTensorMapOp : TritonNvidiaGPU_Op<"build_tensor_map", [Ordered]> {
  let summary = "The same in a warp role, which drafts the map in 128 bytes of `staging`";
  let description = [{
    The map lasts until the op runs again, or the role ends. With 256 bytes of its own, the op skips the work when its
    operands are those of its last run.
  }];
  let arguments = (ins PointerLike:$base, Variadic<I32>:$shape, Variadic<I64>:$strides, MemDesc:$staging,
                       I32ArrayAttr:$box, I32Attr:$swizzle);
  let results = (outs TensorMap:$result);
  let hasVerifier = 1;
  let format = "$base `,` `[` $shape `]` `,` `[` $strides `]` `,` $staging attr-dict `:` type($base) `,` type($staging)";
}

def AsyncTmaCopyGlobalToLocalOp : TritonNvidiaGPU_Op<"async_tma_copy_global_to_local", [ReadsGlobal, Ordered]> {
  let summary = "Starts a copy of a tile to shared memory, whose bytes count on the barrier";
  let description = [{
    The tile is copied in boxes of the map's shape, which `box` repeats. With `multicast`, every block of the cluster
    runs this op on the same tile, and each copies a share of the boxes to all. 
    With `streams`, the data is the first to leave the L2 cache. Along a map's edge the tile must be one box, and what
    is cut off stays as it is.
  }];
  let arguments = (ins TensorMap:$map, Variadic<I32>:$indices, MemDesc:$dst, MemDesc:$barrier,
                       UnitAttr:$streams, I32ArrayAttr:$box,
                       UnitAttr:$multicast);
  let hasVerifier = 1;
  let format = "$map `[` $indices `]` $dst `,` $barrier attr-dict `:` type($barrier) `->` type($dst)";
}

def AsyncTmaCopyBoxesOp : TritonNvidiaGPU_Op<"async_tma_copy_boxes", [ReadsGlobal, Ordered]> {
  let summary = "The same for only `count` of a tile's boxes along `axis`, from number `first` on";
  let description = [{
    The rest of the buffer stays as it is. If the map has an edge, it lies along `axis`, and `count` is 1.
  }];
  let arguments = (ins TensorMap:$map, Variadic<I32>:$indices, MemDesc:$dst, MemDesc:$barrier, I32:$first, I32:$count,
                       I32Attr:$axis, I32ArrayAttr:$box);
  let hasVerifier = 1;
  let format = "$map `[` $indices `]` $dst `,` $barrier `,` $first `,` $count attr-dict `:` type($barrier) `->` "
               "type($dst)";
}

def AsyncTmaStoreOp : TritonNvidiaGPU_Op<"async_tma_store", [WritesGlobal, Ordered]> {
  let summary = "Starts to write the part of a tile that lies within the tensor";
  let description = [{
    Each warp holds whole boxes of the map's shape, which `box` repeats. It sends them one by one through its own row of
    `staging`, a memdesc<warps x bytes x i8>, and waits for no other warp.
    If `ordered`, a warp's earlier boxes have reached memory first.
  }];
  let arguments = (ins TensorMap:$map, Variadic<I32>:$indices, Tensor:$src, MemDesc:$staging, I32ArrayAttr:$box,
                       UnitAttr:$ordered);
  let hasVerifier = 1;
  let format = "$map `[` $indices `]` $src `,` $staging attr-dict `:` type($src) `,` type($staging)";
}

def AsyncTmaStoreWaitOp : TritonNvidiaGPU_Op<"async_tma_store_wait", [Ordered]> {
  let summary = "Waits until all but the warp's newest `pendings` boxes have left shared memory";
  let arguments = (ins I32Attr:$pendings);
  let verifier = "tt_wait_verify";
  let format = "attr-dict";
}

def TakeTurnOp : TritonNvidiaGPU_Op<"take_turn", [Ordered]> {
  let summary = "Waits until the warp group before this one has passed the turn";
  let description = [{
    The warp groups of a role take turns at the matrix engine, so that one computes while another multiplies. This
    changes timing only. The first turn comes from a ttng.pass_turn with `first`, which only the last group obeys.
  }];
  let format = "attr-dict";
}

def PassTurnOp : TritonNvidiaGPU_Op<"pass_turn", [Ordered]> {
  let summary = "Lets the next warp group take its turn";
  let arguments = (ins UnitAttr:$first);
  let format = "attr-dict";
}

def WorkspaceOp : TritonNvidiaGPU_Op<"workspace", [Pure]> {
  let summary = "In a launch function, the address of global memory that no other running launch has, or else 0";
  let description = [{
    The result can only be returned, as an extra argument. It is 0 if `bytes` is, or if the launcher has no such memory.
    The first 64 KB hold zeros, and the variant must leave them so.
  }];
  let arguments = (ins I64:$bytes);
  let results = (outs I64:$result);
  let hasVerifier = 1;
  let format = "$bytes attr-dict";
}

def HandOverOp : TritonNvidiaGPU_Op<"hand_over", [Ordered]> {
  let summary = "Writes tiles for another block to take over, and then sets a flag for each warp";
  let description = [{
    `flags` is the address of a zero word for each warp, and `data` that of room for every register of every thread,
    aligned to 16 bytes. The tiles' elements have 32 or 64 bits.
  }];
  let arguments = (ins I64:$flags, I64:$data, Variadic<Tensor>:$tiles);
  let verifier = "tt_ttng_handover_verify";
  let format = "$flags `,` $data `[` $tiles `]` attr-dict `:` type($tiles)";
}

def TakeOverOp : TritonNvidiaGPU_Op<"take_over", [Ordered]> {
  let summary = "Waits for those flags, clears them, and reads the tiles, which have the same types";
  let arguments = (ins I64:$flags, I64:$data);
  let results = (outs Variadic<Tensor>:$tiles);
  let verifier = "tt_ttng_handover_verify";
  let format = "$flags `,` $data attr-dict `:` type($tiles)";
}
