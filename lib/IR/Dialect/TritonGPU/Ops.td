include "Base.td"

def TritonGPU : Dialect<"ttg", "ttg", 10>;
class TritonGPU_Op<string mnemonic, list<Trait> traits = []> : Op<TritonGPU, mnemonic, traits>;

include "Dialect/Triton/Enums.td"

def ConvertLayoutOp : TritonGPU_Op<"convert_layout", [Pure]> {
  let summary = "The same tensor, dealt out to threads in another way";
  let hasFolder = 1;
  let hasCanonicalizer = 1;
  let arguments = (ins Tensor:$src);
  let results = (outs Tensor:$result);
  let verifier = "tt_ttg_transfer_verify";
  let format = "$src attr-dict `:` type($src) `->` type($result)";
}

def LocalAllocOp : TritonGPU_Op<"local_alloc", [Allocates]> {
  let summary = "Reserves shared memory, and fills it if given a tensor";
  let hasCanonicalizer = 1;
  let arguments = (ins Optional<Tensor>:$src);
  let results = (outs MemDesc:$result);
  let verifier = "tt_ttg_transfer_verify";
  let format = "($src^)? attr-dict `:` functional-type(operands, results)";
}

def LocalDeallocOp : TritonGPU_Op<"local_dealloc", [Ordered]> {
  let summary = "Keeps shared memory reserved up to here, as asynchronous ops need";
  let arguments = (ins MemDesc:$src);
  let format = "$src attr-dict `:` type($src)";
}

def UseStagesOp : TritonGPU_Op<"use_stages", [Ordered]> {
  let summary = "Promises that only the first `count` stages of these buffers are used";
  let description = [{
    It comes before all their other uses. The buffers lie last in shared memory, each right behind the stages in use of
    the one before it, so their stages must not grow from one to the next. A function has at most one such op.
  }];
  let arguments = (ins I32:$count, Variadic<MemDesc>:$buffers);
  let hasVerifier = 1;
  let format = "$count `of` $buffers attr-dict `:` type($buffers)";
}

def LocalLoadOp : TritonGPU_Op<"local_load", [ReadsShared]> {
  let summary = "Reads a tile from shared memory";
  let description = [{
    With `offsets`, it reads the part of the buffer that starts there. Each is a multiple of the result's size.
  }];
  let arguments = (ins MemDesc:$src, OptionalAttr<I32ArrayAttr>:$offsets);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$src attr-dict `:` type($src) `->` type($result)";
}

def LocalStoreOp : TritonGPU_Op<"local_store", [WritesShared]> {
  let summary = "Writes a tile to shared memory";
  let hasCanonicalizer = 1;
  let arguments = (ins Tensor:$src, MemDesc:$dst);
  let verifier = "tt_ttg_transfer_verify";
  let format = "$src `,` $dst attr-dict `:` type($src) `->` type($dst)";
}

def MemdescIndexOp : TritonGPU_Op<"memdesc_index", [Pure, View]> {
  let summary = "One stage of a buffer";
  let arguments = (ins MemDesc:$src, I32:$index);
  let results = (outs MemDesc:$result);
  let hasVerifier = 1;
  let format = "$src `[` $index `]` attr-dict `:` type($src) `->` type($result)";
  let hasBuilder = 1;
}

def MemdescTransOp : TritonGPU_Op<"memdesc_trans", [Pure, View]> {
  let summary = "The same memory, with its dimensions reordered as by tt.trans";
  let arguments = (ins MemDesc:$src, I32ArrayAttr:$order);
  let results = (outs MemDesc:$result);
  let hasVerifier = 1;
  let format = "$src attr-dict `:` type($src) `->` type($result)";
  let hasBuilder = 1;
}

def MemdescReinterpretOp : TritonGPU_Op<"memdesc_reinterpret", [Pure, View]> {
  let summary = "The start of a stage's memory, as a tile of another shape, type or layout";
  let arguments = (ins MemDesc:$src);
  let results = (outs MemDesc:$result);
  let hasVerifier = 1;
  let format = "$src attr-dict `:` type($src) `->` type($result)";
}

def AsyncCopyGlobalToLocalOp : TritonGPU_Op<"async_copy_global_to_local",
    [ReadsGlobal, WritesShared, TypeFrom<"mask", "src", "tt_bool_like">]> {
  let summary = "Starts a copy to shared memory, with zeros where the mask is false";
  let description = [{
    Each `contiguity` consecutive registers hold consecutive, aligned pointers and equal masks. With `by_elements`, that
    holds of consecutive elements in row-major order, wherever they are held.
  }];
  let arguments = (ins PointerLike:$src, MemDesc:$dst, Optional<BoolLike>:$mask, I32Attr:$contiguity,
                       Default<CacheModifier, 1>:$cache, Default<EvictionPolicy, 1>:$evict, UnitAttr:$by_elements);
  let hasVerifier = 1;
  let format = "$src `,` $dst (`mask` $mask^)? oilist(`cacheModifier` `=` $cache | `evictionPolicy` `=` $evict) "
               "attr-dict `:` type($src) `->` type($dst)";
}

def AsyncCommitGroupOp : TritonGPU_Op<"async_commit_group", [Ordered]> {
  let summary = "Closes a group of the copies started since the last";
  let format = "attr-dict";
}

def AsyncWaitOp : TritonGPU_Op<"async_wait", [Ordered]> {
  let summary = "Waits until at most `num` of the newest groups of copies are unfinished";
  let arguments = (ins I32Attr:$num);
  let verifier = "tt_wait_verify";
  let format = "attr-dict";
}

def WarpRolesOp : TritonGPU_Op<"warp_roles", [RecursiveEffects, Ordered]> {
  let summary = "Runs each region at once on warps of its own";
  let description = [{
    Region i takes the next warps[i] warps of the block, and registers[i] registers a thread if those are given. The
    op stands just before its kernel's return. All warps run the ops before it, which hold no tensors, and meet at a
    barrier on entering it. The regions use values from outside, end in ttg.warp_return, and wait for each other only
    through mbarriers.
  }];
  let arguments = (ins I32ArrayAttr:$warps, OptionalAttr<I32ArrayAttr>:$registers);
  let hasVerifier = 1;
  let format = "`warps` $warps (`registers` $registers^)? attr-dict-with-keyword regions";
  let variadicRegions = 1;
}

def WarpReturnOp : TritonGPU_Op<"warp_return", [Pure, Terminator]> {
  let summary = "Ends a warp role";
  let format = "attr-dict";
}

def NumMultiprocessorsOp : TritonGPU_Op<"num_multiprocessors", [Pure]> {
  let summary = "In a launch function, the number of multiprocessors of the device";
  let results = (outs I32:$result);
  let format = "attr-dict";
}

def SpareSharedOp : TritonGPU_Op<"spare_shared", [Ordered]> {
  let summary = "In a launch function, the bytes at the end of the variant's shared memory that the launch does without";
  let arguments = (ins I32:$bytes);
  let format = "$bytes attr-dict";
}

def LocalLoadPartOp : TritonGPU_Op<"local_load_part", [ReadsShared]> {
  let summary = "Reads one of the equal parts of a tile in shared memory";
  let description = [{
    The parts have the result's shape, and are counted in row-major order. `part` wraps around.
  }];
  let arguments = (ins MemDesc:$src, I32:$part);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$src `[` $part `]` attr-dict `:` type($src) `->` type($result)";
}
