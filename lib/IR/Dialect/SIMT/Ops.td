include "Base.td"

def SIMT : Dialect<"simt", "simt", 12>;
class SIMT_Op<string mnemonic, list<Trait> traits = []> : Op<SIMT, mnemonic, traits>;

include "Dialect/Triton/Enums.td"
def ShuffleMode : EnumAttr<"tt_shuffle_mode", "TT_SHUFFLE", ["xor", "up", "down", "idx"]>;

def SharedMemoryOp : SIMT_Op<"shared_memory", [Pure]> {
  let summary = "The start of the block's shared memory, aligned to 1024 bytes";
  let results = (outs SharedAddress:$result);
  let format = "attr-dict";
}

def PrivateMemoryOp : SIMT_Op<"private_memory", [Allocates]> {
  let summary = "Bytes of the thread's own, aligned to 16; it stands in a function's first block";
  let arguments = (ins I64Attr:$bytes);
  let results = (outs AddressLike:$result);
  let format = "$bytes attr-dict `:` type($result)";
}

def GlobalMemoryOp : SIMT_Op<"global_memory", [Pure]> {
  let summary = "The address of a memref.global of the same gpu.module";
  let arguments = (ins SymbolAttr:$name);
  let results = (outs AddressLike:$result);
  let format = "$name attr-dict `:` type($result)";
}

def PtraddOp : SIMT_Op<"ptradd", [Pure, Elementwise, SameType<["address", "result"]>]> {
  let summary = "Adds sign-extended offsets, times `scale` bytes, to addresses";
  let hasFolder = 1;
  let arguments = (ins AddressLike:$address, IntegerLike:$offset, I32Attr:$scale);
  let results = (outs AddressLike:$result);
  let verifier = "tt_simt_registers_verify";
  let format = "$address `,` $offset `*` $scale attr-dict `:` type($address) `,` type($offset)";
}

def PtrToIntOp : SIMT_Op<"ptr_to_int", [Pure, Elementwise]> {
  let summary = "Reads addresses as integers; one in shared memory has 32 bits";
  let arguments = (ins AddressLike:$src);
  let results = (outs IntegerLike:$result);
  let verifier = "tt_simt_cast_verify";
  let format = "$src attr-dict `:` type($src) `->` type($result)";
  let eval = "EXTUI";
}

def IntToPtrOp : SIMT_Op<"int_to_ptr", [Pure, Elementwise]> {
  let summary = "Reads integers as addresses";
  let arguments = (ins IntegerLike:$src);
  let results = (outs AddressLike:$result);
  let verifier = "tt_simt_cast_verify";
  let format = "$src attr-dict `:` type($src) `->` type($result)";
  let eval = "EXTUI";
}

def ConcatOp : SIMT_Op<"concat", [Pure]> {
  let summary = "The elements of scalars and vectors, in order";
  let hasFolder = 1;
  let arguments = (ins Variadic<AnyType>:$parts);
  let results = (outs Vector:$result);
  let hasVerifier = 1;
  let format = "$parts attr-dict `:` functional-type(operands, results)";
  let hasBuilder = 1;
}

def LoadOp : SIMT_Op<"load",
    [ReadsGlobal, ReadsShared, SameType<["other", "result"]>, TypeFrom<"mask", "address", "tt_bool_like">]> {
  let summary = "Reads a run of elements at each address";
  let hasCanonicalizer = 1;
  let description = [{
    With N addresses and N * W results, run i is results i * W and on. A run has at most 16 bytes and is aligned to
    its size. Where the mask is false the run is `other`, or else zero. `wholeLines` is a hint that the rest of
    the cache's line will soon be read too.
  }];
  let arguments = (ins AddressLike:$address, Optional<BoolLike>:$mask, Optional<AnyType>:$other, Default<CacheModifier,
                       1>:$cache, Default<EvictionPolicy, 1>:$evict, Default<BoolAttr, 0>:$isVolatile,
                       Default<BoolAttr, 0>:$wholeLines);
  let results = (outs AnyType:$result);
  let verifier = "tt_simt_access_verify";
  let format = "$address (`,` $mask^)? (`,` $other^)? oilist(`cacheModifier` `=` $cache | `evictionPolicy` `=` "
               "$evict) attr-dict `:` type($address) `->` type($result)";
}

def StoreOp : SIMT_Op<"store", [WritesGlobal, WritesShared, TypeFrom<"mask", "address", "tt_bool_like">]> {
  let summary = "Writes a run of elements at each address, as simt.load reads them";
  let hasCanonicalizer = 1;
  let arguments = (ins AddressLike:$address, AnyType:$value, Optional<BoolLike>:$mask, Default<CacheModifier, 1>:$cache,
                       Default<EvictionPolicy, 1>:$evict);
  let verifier = "tt_simt_access_verify";
  let format = "$address `,` $value (`,` $mask^)? oilist(`cacheModifier` `=` $cache | `evictionPolicy` `=` $evict) "
               "attr-dict `:` type($address) `,` type($value)";
}

def AtomicRmwOp : SIMT_Op<"atomic_rmw",
    [ReadsGlobal, WritesGlobal, ReadsShared, WritesShared, Ordered, SameType<["value", "result"]>,
     TypeFrom<"mask", "address", "tt_bool_like">]> {
  let summary = "Combines a run of elements into memory at each address, and gives the old ones";
  let description = [{
    Only fadd takes runs longer than one element. Where the mask is false the result is zero.
  }];
  let arguments = (ins AtomicKind:$kind, AddressLike:$address, AnyType:$value, Optional<BoolLike>:$mask,
                       MemorySemantic:$sem, MemoryScope:$scope);
  let results = (outs AnyType:$result);
  let verifier = "tt_simt_atomic_verify";
  let format = "$kind `,` $sem `,` $scope `,` $address `,` $value (`,` $mask^)? attr-dict `:` type($address) `,` "
               "type($value)";
}

def AtomicCasOp : SIMT_Op<"atomic_cas",
    [ReadsGlobal, WritesGlobal, ReadsShared, WritesShared, Ordered, SameType<["expected", "value", "result"]>,
     TypeFrom<"mask", "address", "tt_bool_like">]> {
  let summary = "Writes `value` where memory holds the bits of `expected`, and gives the old values";
  let arguments = (ins AddressLike:$address, AnyType:$expected, AnyType:$value, Optional<BoolLike>:$mask,
                       MemorySemantic:$sem, MemoryScope:$scope);
  let results = (outs AnyType:$result);
  let verifier = "tt_simt_atomic_verify";
  let format = "$sem `,` $scope `,` $address `,` $expected `,` $value (`,` $mask^)? attr-dict `:` type($address) "
               "`,` type($value)";
}

def ShuffleOp : SIMT_Op<"shuffle", [Pure, Convergent, SameType<["value", "result"]>]> {
  let summary = "Reads a value of any type from another lane of the warp";
  let description = [{
    A lane whose source lies outside the warp gets its own value.
  }];
  let arguments = (ins ShuffleMode:$mode, AnyType:$value, I32:$lane);
  let results = (outs AnyType:$result);
  let verifier = "tt_simt_registers_verify";
  let format = "$mode $value `,` $lane attr-dict `:` type($value)";
}

def WarpBarrierOp : SIMT_Op<"warp_barrier", [Ordered, Convergent]> {
  let summary = "Waits for the lanes of the warp, and makes their accesses visible to each other";
  let format = "attr-dict";
}

def NamedBarrierOp : SIMT_Op<"named_barrier", [Ordered, Convergent]> {
  let summary = "Like gpu.barrier, among `threads` threads that use the same id, from 1 to 15";
  let description = [{
    With `arrive`, the thread is counted and does not wait.
  }];
  let arguments = (ins I32:$id, I32Attr:$threads, UnitAttr:$arrive);
  let hasVerifier = 1;
  let format = "$id attr-dict";
}

def PrintfOp : SIMT_Op<"printf", [Ordered]> {
  let summary = "Prints scalars, which are i32, i64, f64 or addresses, with a C format";
  let arguments = (ins StrAttr:$format, Variadic<AnyType>:$args);
  let hasVerifier = 1;
  let format = "$format attr-dict (`,` $args^ `:` type($args))?";
}
