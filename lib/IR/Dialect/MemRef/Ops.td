include "Base.td"

def MemRefDialect : Dialect<"memref", "memref", 22>;
class MemRef_Op<string mnemonic, list<Trait> traits = []> : Op<MemRefDialect, mnemonic, traits>;

def AtomicKind : EnumAttr<"tt_rmw_kind", "TT_RMW",
    ["addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf", "mins", "minu",
     "mulf", "muli", "ori", "xori"], 0, 64>;

def AllocOp : MemRef_Op<"alloc", [Allocates]> {
  let summary = "Allocates on the heap";
  let canonicalizer = "tt_memref_allocation_canonicalize";
  let arguments = (ins Variadic<Index>:$dynamicSizes, Variadic<Index>:$symbolOperands,
                       OptionalAttr<I64Attr>:$alignment);
  let results = (outs MemRef:$result);
  let format = "`(` $dynamicSizes `)` (`[` $symbolOperands^ `]`)? attr-dict `:` type($result)";
  let verifier = "tt_dynamic_sizes_verify";
}

def AllocaOp : MemRef_Op<"alloca", [Allocates]> {
  let summary = "Allocates until the function or memref.alloca_scope ends";
  let canonicalizer = "tt_memref_allocation_canonicalize";
  let arguments = (ins Variadic<Index>:$dynamicSizes, Variadic<Index>:$symbolOperands,
                       OptionalAttr<I64Attr>:$alignment);
  let results = (outs MemRef:$result);
  let format = "`(` $dynamicSizes `)` (`[` $symbolOperands^ `]`)? attr-dict `:` type($result)";
  let verifier = "tt_dynamic_sizes_verify";
}

def AllocaScopeOp : MemRef_Op<"alloca_scope", [RecursiveEffects]> {
  let summary = "Runs a region, and frees what memref.alloca took in it";
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def AllocaScopeReturnOp : MemRef_Op<"alloca_scope.return", [Pure, Terminator]> {
  let summary = "Ends a region with its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def DeallocOp : MemRef_Op<"dealloc", [WritesGlobal]> {
  let summary = "Frees an allocation";
  let canonicalizer = "tt_absorb_casts";
  let arguments = (ins AnyMemRef:$memref);
  let format = "$memref attr-dict `:` type($memref)";
}

def LoadOp : MemRef_Op<"load", [ReadsGlobal, TypeFrom<"result", "memref", "tt_element_type">]> {
  let summary = "Reads one element";
  let canonicalizer = "tt_absorb_casts";
  let arguments = (ins MemRef:$memref, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let format = "$memref `[` $indices `]` attr-dict `:` type($memref)";
  let verifier = "tt_indices_verify";
}

def StoreOp : MemRef_Op<"store", [WritesGlobal, TypeFrom<"value", "memref", "tt_element_type">]> {
  let summary = "Writes one element";
  let canonicalizer = "tt_absorb_casts";
  let arguments = (ins AnyType:$value, MemRef:$memref, Variadic<Index>:$indices);
  let format = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)";
  let verifier = "tt_indices_verify";
}

def AtomicRmwOp : MemRef_Op<"atomic_rmw", [ReadsGlobal, WritesGlobal, Ordered, TypeFrom<"value", "memref", "tt_element_type">, SameType<["value", "result"]>]> {
  let summary = "Combines a value with an element at once, and gives the old element";
  let canonicalizer = "tt_absorb_casts";
  let arguments = (ins AtomicKind:$kind, NumberLike:$value, MemRef:$memref, Variadic<Index>:$indices);
  let results = (outs NumberLike:$result);
  let format = "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)` `->` "
               "type($result)";
  let hasVerifier = 1;
}

def GenericAtomicRmwOp : MemRef_Op<"generic_atomic_rmw", [ReadsGlobal, WritesGlobal, Ordered, TypeFrom<"result", "memref", "tt_element_type">]> {
  let summary = "Replaces an element at once by what the body makes of it";
  let arguments = (ins MemRef:$memref, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let regions = ["body"];
  let format = "$memref `[` $indices `]` `:` type($memref) regions attr-dict";
  let hasVerifier = 1;
}

def AtomicYieldOp : MemRef_Op<"atomic_yield", [Pure, Terminator]> {
  let summary = "Ends a region with the new element";
  let arguments = (ins AnyType:$value);
  let format = "$value attr-dict `:` type($value)";
}

def CopyOp : MemRef_Op<"copy", [ReadsGlobal, WritesGlobal]> {
  let summary = "Copies all elements";
  let hasCanonicalizer = 1;
  let arguments = (ins AnyMemRef:$source, AnyMemRef:$target);
  let format = "$source `,` $target attr-dict `:` type($source) `to` type($target)";
  let hasVerifier = 1;
}

def CastOp : MemRef_Op<"cast", [Pure, View]> {
  let summary = "The same memref, with more or less of its shape and layout known";
  let folder = "tt_shape_cast_fold";
  let arguments = (ins AnyMemRef:$source);
  let results = (outs AnyMemRef:$result);
  let format = "$source attr-dict `:` type($source) `to` type($result)";
  let verifier = "tt_shape_cast_verify";
}

def MemorySpaceCastOp : MemRef_Op<"memory_space_cast", [Pure, View]> {
  let summary = "The same memref, seen from another memory space";
  let arguments = (ins AnyMemRef:$source);
  let results = (outs AnyMemRef:$result);
  let format = "$source attr-dict `:` type($source) `to` type($result)";
  let verifier = "tt_shape_cast_verify";
}

def DimOp : MemRef_Op<"dim", [Pure]> {
  let summary = "The size of a dimension";
  let folder = "tt_dim_fold";
  let arguments = (ins AnyMemRef:$source, Index:$index);
  let results = (outs Index:$result);
  let format = "attr-dict $source `,` $index `:` type($source)";
}

def RankOp : MemRef_Op<"rank", [Pure]> {
  let summary = "The number of dimensions";
  let folder = "tt_rank_fold";
  let arguments = (ins AnyMemRef:$source);
  let results = (outs Index:$result);
  let format = "$source attr-dict `:` type($source)";
}

def SubviewOp : MemRef_Op<"subview", [Pure, View, Slice]> {
  let summary = "A strided box within a memref; dimensions of size 1 may be dropped";
  let folder = "tt_extract_slice_fold";
  let canonicalizer = "tt_extract_slice_canonicalize";
  let arguments = (ins MemRef:$source, Mixed<"static_offsets">:$offsets, Mixed<"static_sizes">:$sizes,
                       Mixed<"static_strides">:$strides);
  let results = (outs MemRef:$result);
  let format = "$source $offsets $sizes $strides attr-dict `:` type($source) `to` type($result)";
  let verifier = "tt_slice_verify";
}

def ViewOp : MemRef_Op<"view", [Pure, View]> {
  let summary = "Sees bytes as a row-major memref";
  let canonicalizer = "tt_dynamic_sizes_canonicalize";
  let arguments = (ins MemRef:$source, Index:$byte_shift, Variadic<Index>:$dynamicSizes);
  let results = (outs MemRef:$result);
  let format = "$source `[` $byte_shift `]` `` `[` $dynamicSizes `]` attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 1;
}

def ReinterpretCastOp : MemRef_Op<"reinterpret_cast", [Pure, View]> {
  let summary = "The same base with another offset, sizes and strides";
  let canonicalizer = "tt_absorb_casts";
  let arguments = (ins AnyMemRef:$source, Mixed<"static_offsets">:$offsets, Mixed<"static_sizes">:$sizes,
                       Mixed<"static_strides">:$strides);
  let results = (outs MemRef:$result);
  let format = "$source `to` `offset:` $offsets `,` `sizes:` $sizes `,` `strides:` $strides attr-dict `:` "
               "type($source) `to` type($result)";
  let hasVerifier = 1;
}

def CollapseShapeOp : MemRef_Op<"collapse_shape", [Pure, View]> {
  let summary = "Merges groups of neighbouring dimensions";
  let folder = "tt_reassociation_fold";
  let canonicalizer = "tt_reassociation_canonicalize";
  let arguments = (ins MemRef:$source, ArrayAttr:$reassociation);
  let results = (outs MemRef:$result);
  let format = "$source $reassociation attr-dict `:` type($source) `into` type($result)";
  let verifier = "tt_reassociation_verify";
}

def ExpandShapeOp : MemRef_Op<"expand_shape", [Pure, View]> {
  let summary = "Splits each dimension into a group";
  let folder = "tt_reassociation_fold";
  let canonicalizer = "tt_reassociation_canonicalize";
  let arguments = (ins MemRef:$source, ArrayAttr:$reassociation, Mixed<"static_output_shape">:$output_shape);
  let results = (outs MemRef:$result);
  let format = "$source $reassociation (`output_shape` $output_shape^)? attr-dict `:` type($source) `into` "
               "type($result)";
  let verifier = "tt_reassociation_verify";
}

def ReshapeOp : MemRef_Op<"reshape", [ReadsGlobal, View]> {
  let summary = "A row-major memref in the shape that another holds";
  let arguments = (ins AnyMemRef:$source, MemRef:$shape);
  let results = (outs AnyMemRef:$result);
  let format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)";
  let verifier = "tt_reshape_verify";
}

def TransposeOp : MemRef_Op<"transpose", [Pure, View]> {
  let summary = "Permutes sizes and strides";
  let arguments = (ins MemRef:$source, AffineMapAttr:$permutation);
  let results = (outs MemRef:$result);
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def AssumeAlignmentOp : MemRef_Op<"assume_alignment", [Pure, View, SameType<["memref", "result"]>]> {
  let summary = "Promises that the base is aligned to a number of bytes";
  let arguments = (ins MemRef:$memref, I32Attr:$alignment);
  let results = (outs MemRef:$result);
  let format = "$memref `,` $alignment attr-dict `:` type($memref)";
}

def ExtractStridedMetadataOp : MemRef_Op<"extract_strided_metadata", [Pure, View]> {
  let summary = "The base as a memref of rank 0, the offset, the sizes and the strides";
  let hasCanonicalizer = 1;
  let arguments = (ins MemRef:$source);
  let results = (outs Variadic<AnyType>:$results);
  let format = "$source `:` type($source) `->` type($results) attr-dict";
  let hasVerifier = 1;
}

def ExtractAlignedPointerAsIndexOp : MemRef_Op<"extract_aligned_pointer_as_index", [Pure]> {
  let summary = "The address of the base";
  let arguments = (ins AnyMemRef:$source);
  let results = (outs Index:$result);
  let format = "$source `:` type($source) `->` type($result) attr-dict";
}

def GlobalOp : MemRef_Op<"global"> {
  let summary = "A buffer that lasts as long as the program";
  let description = [{
    The initial value is dense, of a tensor type; a unit attribute if there is none; and absent if the buffer is
    defined elsewhere.
  }];
  let arguments = (ins StrAttr:$sym_name, TypeAttr:$type, OptionalAttr<AnyAttr>:$initial_value, UnitAttr:$constant,
                       OptionalAttr<StrAttr>:$sym_visibility, OptionalAttr<I64Attr>:$alignment);
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def GetGlobalOp : MemRef_Op<"get_global", [Pure]> {
  let summary = "The buffer of a memref.global";
  let arguments = (ins SymbolAttr:$name);
  let results = (outs MemRef:$result);
  let format = "$name `:` type($result) attr-dict";
  let hasVerifier = 1;
}

// Compound ops (tt/IR/Dialect/Compound.h).

def ReallocOp : MemRef_Op<"realloc", [Allocates, ReadsGlobal, WritesGlobal]> {
  let summary = "A new buffer that starts with the elements of an old one, which it frees";
  let arguments = (ins MemRef:$source, Optional<Index>:$size, OptionalAttr<I64Attr>:$alignment);
  let results = (outs MemRef:$result);
  let format = "$source (`(` $size^ `)`)? attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 1;
}

def DistinctObjectsOp : MemRef_Op<"distinct_objects", [Pure]> {
  let summary = "The operands, with a promise that they do not overlap";
  let arguments = (ins Variadic<MemRef>:$memrefs);
  let results = (outs Variadic<MemRef>:$results);
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def PrefetchOp : MemRef_Op<"prefetch", [ReadsGlobal]> {
  let summary = "A hint, which is dropped";
  let arguments = (ins MemRef:$memref, Variadic<Index>:$indices, BoolAttr:$isWrite, I32Attr:$localityHint,
                       BoolAttr:$isDataCache);
  let syntax = "tt_prefetch";
  let verifier = "tt_indices_verify";
}
