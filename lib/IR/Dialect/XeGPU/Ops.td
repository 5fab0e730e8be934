include "Base.td"

def XeGPU : Dialect<"xegpu", "xegpu", 38>;
class XeGPU_Op<string mnemonic, list<Trait> traits = []> : Op<XeGPU, mnemonic, traits>;

def BlockDesc : Type<"the descriptor of a block", "tt_is_block_desc">;
def ScatteredDesc : Type<"a scattered descriptor", "tt_is_scattered_desc">;
def NamedBarrier : Type<"!xegpu.nbarrier", "", "tt_nbarrier_type">;
def I8 : Type<"i8", "", "tt_i8">;

def CacheHint : EnumAttr<"tt_xegpu_cache_hint", "TT_XEGPU_CACHE",
    ["cached", "uncached", "streaming", "read_invalidate", "write_back", "write_through"]> {
  let head = "#xegpu.cache_hint<";
}
def MemoryKind : EnumAttr<"tt_xegpu_memory_kind", "TT_XEGPU_MEMORY", ["global", "slm"]>;
def FenceScope : EnumAttr<"tt_xegpu_scope", "TT_XEGPU_SCOPE", ["workgroup", "gpu"]>;
// The cases of memref.atomic_rmw.
def AtomicKind : EnumAttr<"int", "",
    ["addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf", "mins", "minu",
     "mulf", "muli", "ori", "xori"], 0, 64>;

defvar Hints = (ins OptionalAttr<CacheHint>:$l1_hint, OptionalAttr<CacheHint>:$l2_hint,
                    OptionalAttr<CacheHint>:$l3_hint);

def CreateNdTdescOp : XeGPU_Op<"create_nd_tdesc", [Pure, View]> {
  let summary = "Describes the block at some offsets in the last dimensions of a tensor in memory";
  let description = [{
    The source is a memref or an address. An address needs the shape and the strides, which count elements. A memref
    has its own, unless they are given.
  }];
  let arguments = (ins AnyType:$source, Mixed<"const_offsets">:$offsets, Mixed<"const_shape">:$shape,
                       Mixed<"const_strides">:$strides);
  let results = (outs BlockDesc:$result);
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def UpdateNdOffsetOp : XeGPU_Op<"update_nd_offset", [Pure, View, SameType<["desc", "result"]>]> {
  let summary = "Moves a block by some elements in each dimension";
  let arguments = (ins BlockDesc:$desc, Mixed<"const_offsets">:$offsets);
  let results = (outs BlockDesc:$result);
  let format = "$desc `,` ` ` $offsets attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def PrefetchNdOp : XeGPU_Op<"prefetch_nd", [Ordered]> {
  let summary = "Starts to bring a block into the caches";
  let arguments = !con((ins BlockDesc:$desc), Hints);
  let format = "$desc attr-dict `:` type($desc)";
  let verifier = "tt_xegpu_hints_verify";
}

def LoadNdOp : XeGPU_Op<"load_nd", [ReadsGlobal]> {
  let summary = "Reads a block, or several side by side; what lies outside the tensor is zero";
  let description = [{
    `packed` interleaves the rows that fill 32 bits, so that K x N of f16 arrives as K/2 x N x 2. A transposition with
    `transpose_bit_width` moves neighbours together, which gives the transposed block packed.
  }];
  let arguments = !con((ins BlockDesc:$desc, UnitAttr:$packed, OptionalAttr<I64ArrayAttr>:$transpose,
                            OptionalAttr<I32Attr>:$transpose_bit_width), Hints);
  let results = (outs Vector:$result);
  let format = "$desc attr-dict `:` type($desc) `->` type($result)";
  let hasVerifier = 1;
}

def StoreNdOp : XeGPU_Op<"store_nd", [WritesGlobal]> {
  let summary = "Writes a block, less what lies outside the tensor";
  let arguments = !con((ins Vector:$value, BlockDesc:$desc), Hints);
  let format = "$value `,` $desc attr-dict `:` type($value) `,` type($desc)";
  let hasVerifier = 1;
}

def CreateTdescOp : XeGPU_Op<"create_tdesc", [Pure, View]> {
  let summary = "Describes a chunk at each offset, in elements, from an address or the start of a memref";
  let arguments = (ins AnyType:$source, Vector:$offsets);
  let results = (outs ScatteredDesc:$result);
  let format = "$source `,` $offsets attr-dict `:` type($source) `,` type($offsets) `->` type($result)";
  let hasVerifier = 1;
}

def UpdateOffsetOp : XeGPU_Op<"update_offset", [Pure, View, SameType<["desc", "result"]>]> {
  let summary = "Moves each chunk by its own number of elements";
  let arguments = (ins ScatteredDesc:$desc, Vector:$offsets);
  let results = (outs ScatteredDesc:$result);
  let format = "$desc `,` $offsets attr-dict `:` type($desc) `,` type($offsets)";
  let hasVerifier = 1;
}

def PrefetchOp : XeGPU_Op<"prefetch", [Ordered]> {
  let summary = "Starts to bring chunks into the caches";
  let arguments = !con((ins ScatteredDesc:$desc), Hints);
  let format = "$desc attr-dict `:` type($desc)";
  let verifier = "tt_xegpu_hints_verify";
}

def LoadOp : XeGPU_Op<"load", [ReadsGlobal]> {
  let summary = "Reads the chunks whose mask is true, and gives zero for the others; `transpose` makes each a column";
  let arguments = !con((ins ScatteredDesc:$desc, Vector:$mask, UnitAttr:$transpose), Hints);
  let results = (outs Vector:$result);
  let format = "$desc `,` $mask attr-dict `:` type($desc) `,` type($mask) `->` type($result)";
  let verifier = "tt_xegpu_chunks_verify";
}

def StoreOp : XeGPU_Op<"store", [WritesGlobal]> {
  let summary = "Writes the chunks whose mask is true; with `transpose` each is a column";
  let arguments = !con((ins Vector:$value, ScatteredDesc:$desc, Vector:$mask, UnitAttr:$transpose), Hints);
  let format = "$value `,` $desc `,` $mask attr-dict `:` type($value) `,` type($desc) `,` type($mask)";
  let verifier = "tt_xegpu_chunks_verify";
}

def AtomicRmwOp : XeGPU_Op<"atomic_rmw", [ReadsGlobal, WritesGlobal, Ordered, SameType<["value", "result"]>]> {
  let summary = "Combines values with the elements whose mask is true, each at once, and gives the old elements";
  let arguments = (ins AtomicKind:$kind, ScatteredDesc:$desc, Vector:$mask, Vector:$value);
  let results = (outs Vector:$result);
  let format = "$kind $desc `,` $mask `,` $value attr-dict `:` type($desc) `,` type($mask) `,` type($value) `->` "
               "type($result)";
  let hasVerifier = 1;
}

def DpasOp : XeGPU_Op<"dpas", [Pure]> {
  let summary = "lhs * rhs + acc on the matrix engine";
  let description = [{
    `lhs` is M x K, or M x K/f x f. `rhs` is K x N, or packed as K/f x N x f. An f32 factor is read as tf32.
  }];
  let arguments = (ins Vector:$lhs, Vector:$rhs, Optional<Vector>:$acc);
  let results = (outs Vector:$result);
  let format = "$lhs `,` $rhs (`,` $acc^)? attr-dict `:` type($lhs) `,` type($rhs) (`,` type($acc)^)? `->` type($result)";
  let hasVerifier = 1;
}

def AllocNbarrierOp : XeGPU_Op<"alloc_nbarrier", [Ordered]> {
  let summary = "Says how many named barriers a kernel uses";
  let arguments = (ins I64Attr:$nbarrier_num);
  let format = "$nbarrier_num attr-dict";
  let hasVerifier = 1;
}

def InitNbarrierOp : XeGPU_Op<"init_nbarrier", [Pure]> {
  let summary = "The named barrier of an id, at which some number of subgroups meet";
  let arguments = (ins I8:$id, I8:$participants);
  let results = (outs NamedBarrier:$result);
  let format = "$id `,` $participants attr-dict `:` type($id) `,` type($participants) `->` type($result)";
}

def NbarrierArriveOp : XeGPU_Op<"nbarrier_arrive", [Ordered, Convergent]> {
  let summary = "Arrives at a named barrier, and goes on";
  let arguments = (ins NamedBarrier:$barrier);
  let format = "$barrier attr-dict `:` type($barrier)";
}

def NbarrierWaitOp : XeGPU_Op<"nbarrier_wait", [Ordered, Convergent]> {
  let summary = "Waits for the other subgroups, after an arrival";
  let arguments = (ins NamedBarrier:$barrier);
  let format = "$barrier attr-dict `:` type($barrier)";
}

def FenceOp : XeGPU_Op<"fence", [Ordered]> {
  let summary = "Makes earlier accesses to a kind of memory visible within a scope before later ones";
  let arguments = (ins MemoryKind:$memory_kind, FenceScope:$fence_scope);
  let format = "`memory_kind` `=` $memory_kind `,` `fence_scope` `=` $fence_scope attr-dict";
}

def CompileHintOp : XeGPU_Op<"compile_hint", [Ordered]> {
  let summary = "Asks that no instruction be scheduled across it";
  let format = "attr-dict";
}
