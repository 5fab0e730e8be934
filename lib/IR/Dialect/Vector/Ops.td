include "Base.td"
include "Dialect/Vector/Enums.td"

def VectorDialect : Dialect<"vector", "vector", 7>;
class VectorDialect_Op<string mnemonic, list<Trait> traits = []> : Op<VectorDialect, mnemonic, traits>;

def Kind : CombiningKind<"#vector.kind<">;
def Punctuation : EnumAttr<"tt_punctuation", "TT_PUNCTUATION", ["no_punctuation", "newline", "comma", "open", "close"]> {
  let head = "#vector.punctuation<";
}

def BroadcastOp : VectorDialect_Op<"broadcast", [Pure]> {
  let summary = "Repeats a scalar, or a vector along new leading dimensions and those of size 1";
  let hasFolder = 1;
  let arguments = (ins AnyType:$source);
  let results = (outs Vector:$result);
  let hasVerifier = 1;
  let format = "$source attr-dict `:` type($source) `to` type($result)";
}

def ExtractOp : VectorDialect_Op<"extract", [Pure]> {
  let summary = "The element or vector at a position in the leading dimensions";
  let canonicalizer = "tt_vector_position_canonicalize";
  let hasBuilder = 1;
  let hasFolder = 1;
  let arguments = (ins Vector:$source, Mixed<"static_position">:$position);
  let results = (outs AnyType:$result);
  let hasVerifier = 1;
  let format = "$source $position attr-dict `:` type($result) `from` type($source)";
}

def ShuffleOp : VectorDialect_Op<"shuffle", [Pure]> {
  let summary = "Picks elements from two vectors, counted as one";
  let hasFolder = 1;
  let arguments = (ins Vector:$v1, Vector:$v2, I64ArrayAttr:$mask);
  let results = (outs Vector:$result);
  let hasVerifier = 1;
  let hasSyntax = 1;
  let hasBuilder = 1;
}

def InterleaveOp : VectorDialect_Op<"interleave", [Pure, SameType<["lhs", "rhs"]>]> {
  let summary = "Takes elements from two vectors in turn, along the last dimension";
  let hasCanonicalizer = 1;
  let arguments = (ins Vector:$lhs, Vector:$rhs);
  let results = (outs Vector:$result);
  let hasVerifier = 1;
  let format = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)";
}

def BitcastOp : VectorDialect_Op<"bitcast", [Pure]> {
  let summary = "Reads the same bits as elements of another size, the first element lowest";
  let hasFolder = 1;
  let arguments = (ins Vector:$source);
  let results = (outs Vector:$result);
  let hasVerifier = 1;
  let format = "$source attr-dict `:` type($source) `to` type($result)";
}

def InsertOp : VectorDialect_Op<"insert", [Pure, SameType<["dest", "result"]>]> {
  let summary = "Replaces the element or vector at a position in the leading dimensions";
  let hasFolder = 1;
  let canonicalizer = "tt_vector_position_canonicalize";
  let arguments = (ins AnyType:$value, Vector:$dest, Mixed<"static_position">:$position);
  let results = (outs Vector:$result);
  let format = "$value `,` $dest $position attr-dict `:` type($value) `into` type($dest)";
  let hasVerifier = 1;
}

def FromElementsOp : VectorDialect_Op<"from_elements", [Pure]> {
  let summary = "A vector of the operands, in row-major order";
  let folder = "tt_from_elements_fold";
  let arguments = (ins Variadic<AnyType>:$elements);
  let results = (outs Vector:$result);
  let format = "$elements attr-dict `:` type($result)";
  let verifier = "tt_from_elements_verify";
}

def ExtractStridedSliceOp : VectorDialect_Op<"extract_strided_slice", [Pure]> {
  let summary = "A box in the leading dimensions; the lists hold i64 numbers, and strides are 1";
  let hasFolder = 1;
  let arguments = (ins Vector:$source, I64ArrayAttr:$offsets, I64ArrayAttr:$sizes, I64ArrayAttr:$strides);
  let results = (outs Vector:$result);
  let hasVerifier = 1;
  let syntax = "tt_vector_strided";
}

def InsertStridedSliceOp : VectorDialect_Op<"insert_strided_slice", [Pure, SameType<["dest", "result"]>]> {
  let summary = "Replaces a box that runs along the last dimensions; strides are 1";
  let folder = "tt_vector_insert_fold";
  let arguments = (ins Vector:$value, Vector:$dest, I64ArrayAttr:$offsets, I64ArrayAttr:$strides);
  let results = (outs Vector:$result);
  let hasVerifier = 1;
  let syntax = "tt_vector_strided";
}

def ShapeCastOp : VectorDialect_Op<"shape_cast", [Pure]> {
  let summary = "The same elements, in row-major order, in another shape";
  let hasFolder = 1;
  let arguments = (ins Vector:$source);
  let results = (outs Vector:$result);
  let format = "$source attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 1;
}

def TransposeOp : VectorDialect_Op<"transpose", [Pure]> {
  let summary = "Dimension i of the result is dimension permutation[i] of the source";
  let hasFolder = 1;
  let arguments = (ins Vector:$source, I64ArrayAttr:$permutation);
  let results = (outs Vector:$result);
  let format = "$source `,` $permutation attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 1;
}

def StepOp : VectorDialect_Op<"step", [Pure]> {
  let summary = "0, 1, 2 and so on, as indices";
  let results = (outs Vector:$result);
  let format = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def CreateMaskOp : VectorDialect_Op<"create_mask", [Pure]> {
  let summary = "True where every index is below its bound";
  let hasFolder = 1;
  let arguments = (ins Variadic<Index>:$bounds);
  let results = (outs Vector:$result);
  let format = "$bounds attr-dict `:` type($result)";
  let verifier = "tt_vector_bounds_verify";
}

def ConstantMaskOp : VectorDialect_Op<"constant_mask", [Pure]> {
  let summary = "True where every index is below its constant bound";
  let arguments = (ins I64ArrayAttr:$mask_dim_sizes);
  let results = (outs Vector:$result);
  let format = "$mask_dim_sizes attr-dict `:` type($result)";
  let verifier = "tt_vector_bounds_verify";
}

def FmaOp : VectorDialect_Op<"fma", [Pure, Elementwise, SameType<["lhs", "rhs", "acc", "result"]>]> {
  let summary = "lhs * rhs + acc, rounded once";
  let arguments = (ins FloatLike:$lhs, FloatLike:$rhs, FloatLike:$acc);
  let results = (outs FloatLike:$result);
  let format = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)";
  let eval = "FMA";
}

def WordPieces : EnumAttr<"tt_word_pieces", "TT_PIECES", ["bf16", "u8s8", "s8s8"]>;

def WordDotOp : VectorDialect_Op<"word_dot", [Pure, Elementwise, SameType<["lhs", "rhs"]>, SameType<["acc", "result"]>]> {
  let summary = "acc plus the products of the pieces of two 32-bit words: two bf16, or four bytes, unsigned or signed";
  let description = [{
    With bf16, each product is added and rounded in turn, the upper one first. Subnormal numbers may count as zero.
  }];
  let arguments = (ins WordPieces:$pieces, IntegerLike:$lhs, IntegerLike:$rhs, NumberLike:$acc);
  let results = (outs NumberLike:$result);
  let format = "$pieces `,` $lhs `,` $rhs `,` $acc attr-dict `:` type($lhs) `,` type($acc)";
  let hasVerifier = 1;
}

def OuterproductOp : VectorDialect_Op<"outerproduct", [Pure]> {
  let summary = "Each element of lhs times rhs, which is a vector or a scalar, combined with acc";
  let arguments = (ins Vector:$lhs, AnyType:$rhs, Optional<Vector>:$acc, Default<Kind, 0>:$kind);
  let results = (outs Vector:$result);
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def ContractOp : VectorDialect_Op<"contract", [Pure, SameType<["acc", "result"]>]> {
  let summary = "Combines acc with products, which are made in acc's type, over the loops of three maps";
  let arguments = (ins Vector:$lhs, Vector:$rhs, AnyType:$acc, ArrayAttr:$indexing_maps, ArrayAttr:$iterator_types,
                       Default<Kind, 0>:$kind);
  let results = (outs AnyType:$result);
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def ReductionOp : VectorDialect_Op<"reduction", [Pure, TypeFrom<"result", "source", "tt_element_type">, SameType<["result", "acc"]>]> {
  let summary = "Combines all elements of a vector of rank 0 or 1, and acc";
  let arguments = (ins Kind:$kind, Vector:$source, Optional<AnyType>:$acc, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs AnyType:$result);
  let format = "` ` `<` $kind `>` `,` $source (`,` $acc^)? flags attr-dict `:` type($source) `into` type($result)";
  let hasVerifier = 1;
}

def MultiReductionOp : VectorDialect_Op<"multi_reduction", [Pure, SameType<["acc", "result"]>]> {
  let summary = "Combines acc with the elements along some dimensions";
  let arguments = (ins Kind:$kind, Vector:$source, AnyType:$acc, I64ArrayAttr:$reduction_dims);
  let results = (outs AnyType:$result);
  let format = "` ` `<` $kind `>` `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($result)";
  let hasVerifier = 1;
}

def TransferReadOp : VectorDialect_Op<"transfer_read", [OnMemRefs, ReadsGlobal, MayTrap]> {
  let summary = "Reads a box; what is out of bounds or masked off becomes the padding";
  let hasCanonicalizer = 1;
  let description = [{
    Dimension i of the vector runs along the dimension of the base that is result i of the map, or repeats if that is
    0. in_bounds promises, for each dimension of the vector, that it stays within the base. The mask has the
    dimensions that do not repeat, in the base's order.
  }];
  let arguments = (ins TensorOrMemRef:$base, Variadic<Index>:$indices, AnyType:$padding, Optional<Vector>:$mask,
                       AffineMapAttr:$permutation_map, ArrayAttr:$in_bounds);
  let results = (outs Vector:$result);
  let hasBuilder = 1;
  let syntax = "tt_vector_transfer";
  let verifier = "tt_vector_transfer_verify";
}

def TransferWriteOp : VectorDialect_Op<"transfer_write", [OnMemRefs, WritesGlobal, MayTrap]> {
  let summary = "Writes a box, less what is out of bounds or masked off; a tensor gives a result";
  let hasCanonicalizer = 1;
  let arguments = (ins Vector:$value, TensorOrMemRef:$base, Variadic<Index>:$indices, Optional<Vector>:$mask,
                       AffineMapAttr:$permutation_map, ArrayAttr:$in_bounds);
  let results = (outs Variadic<Tensor>:$results);
  let hasBuilder = 1;
  let syntax = "tt_vector_transfer";
  let verifier = "tt_vector_transfer_verify";
}

def LoadOp : VectorDialect_Op<"load", [ReadsGlobal]> {
  let summary = "Reads a box along the last dimensions";
  let canonicalizer = "tt_absorb_casts";
  let arguments = (ins MemRef:$base, Variadic<Index>:$indices);
  let results = (outs Vector:$result);
  let format = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)";
  let verifier = "tt_vector_access_verify";
}

def StoreOp : VectorDialect_Op<"store", [WritesGlobal]> {
  let summary = "Writes a box along the last dimensions";
  let canonicalizer = "tt_absorb_casts";
  let arguments = (ins Vector:$value, MemRef:$base, Variadic<Index>:$indices);
  let format = "$value `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value)";
  let verifier = "tt_vector_access_verify";
}

def MaskedloadOp : VectorDialect_Op<"maskedload", [ReadsGlobal, TypeFrom<"mask", "result", "tt_bool_like">, SameType<["pass_thru", "result"]>]> {
  let summary = "Reads where the mask is true";
  let arguments = (ins MemRef:$base, Variadic<Index>:$indices, Vector:$mask, Vector:$pass_thru);
  let results = (outs Vector:$result);
  let format = "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` "
               "type($pass_thru) `into` type($result)";
  let verifier = "tt_vector_access_verify";
}

def MaskedstoreOp : VectorDialect_Op<"maskedstore", [WritesGlobal, TypeFrom<"mask", "value", "tt_bool_like">]> {
  let summary = "Writes where the mask is true";
  let arguments = (ins MemRef:$base, Variadic<Index>:$indices, Vector:$mask, Vector:$value);
  let format = "$base `[` $indices `]` `,` $mask `,` $value attr-dict `:` type($base) `,` type($mask) `,` "
               "type($value)";
  let verifier = "tt_vector_access_verify";
}

def GatherOp : VectorDialect_Op<"gather", [OnMemRefs, ReadsGlobal, MayTrap, TypeFrom<"mask", "result", "tt_bool_like">, SameType<["pass_thru", "result"]>]> {
  let summary = "Reads, where the mask is true, the elements that lie `offsets` past the one at `indices`";
  let arguments = (ins TensorOrMemRef:$base, Variadic<Index>:$indices, Vector:$offsets, Vector:$mask,
                       Vector:$pass_thru);
  let results = (outs Vector:$result);
  let format = "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` "
               "type($offsets) `,` type($mask) `,` type($pass_thru) `into` type($result)";
  let verifier = "tt_vector_access_verify";
}

def ScatterOp : VectorDialect_Op<"scatter", [WritesGlobal, TypeFrom<"mask", "value", "tt_bool_like">]> {
  let summary = "Writes, where the mask is true, the elements that lie `offsets` past the one at `indices`";
  let arguments = (ins MemRef:$base, Variadic<Index>:$indices, Vector:$offsets, Vector:$mask, Vector:$value);
  let format = "$base `[` $indices `]` `[` $offsets `]` `,` $mask `,` $value attr-dict `:` type($base) `,` "
               "type($offsets) `,` type($mask) `,` type($value)";
  let verifier = "tt_vector_access_verify";
}

def PrintOp : VectorDialect_Op<"print", [Ordered]> {
  let summary = "Prints a scalar, a vector or a string, and the punctuation";
  let arguments = (ins Optional<AnyType>:$source, Default<Punctuation, 1>:$punctuation,
                       OptionalAttr<StrAttr>:$stringLiteral);
  let format = "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` `<` $punctuation^ `>`) "
               "attr-dict";
}

// Compound ops (tt/IR/Dialect/Compound.h).

def MaskOp : VectorDialect_Op<"mask", [RecursiveEffects]> {
  let summary = "Runs the op that it holds only where the mask is true";
  let description = [{
    The reader expands it, so that no pass takes the op within for an unmasked one.
  }];
  let arguments = (ins Vector:$mask, Optional<Vector>:$passthru);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def YieldOp : VectorDialect_Op<"yield", [Pure, Terminator]> {
  let summary = "Ends a region with its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def DeinterleaveOp : VectorDialect_Op<"deinterleave", [Pure, SameType<["even", "odd"]>]> {
  let summary = "The even and the odd elements of the last dimension";
  let arguments = (ins Vector:$source);
  let results = (outs Vector:$even, Vector:$odd);
  let format = "$source attr-dict `:` type($source) `->` type($even)";
  let hasVerifier = 1;
}

def ToElementsOp : VectorDialect_Op<"to_elements", [Pure]> {
  let summary = "All elements, in row-major order";
  let arguments = (ins Vector:$source);
  let results = (outs Variadic<AnyType>:$elements);
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def ScanOp : VectorDialect_Op<"scan", [Pure, SameType<["source", "dest"]>, SameType<["initial_value", "accumulated"]>]> {
  let summary = "Running totals along a dimension, and the last of them; only an exclusive scan uses the initial value";
  let arguments = (ins Kind:$kind, Vector:$source, Vector:$initial_value, I64Attr:$reduction_dim, BoolAttr:$inclusive);
  let results = (outs Vector:$dest, Vector:$accumulated);
  let format = "` ` `<` $kind `>` `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)";
  let hasVerifier = 1;
}

def ExpandloadOp : VectorDialect_Op<"expandload", [ReadsGlobal, TypeFrom<"mask", "result", "tt_bool_like">, SameType<["pass_thru", "result"]>]> {
  let summary = "Reads neighbouring elements into the places where the mask is true";
  let arguments = (ins MemRef:$base, Variadic<Index>:$indices, Vector:$mask, Vector:$pass_thru);
  let results = (outs Vector:$result);
  let format = "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:` type($base) `,` type($mask) `,` "
               "type($pass_thru) `into` type($result)";
  let verifier = "tt_vector_packed_access_verify";
}

def CompressstoreOp : VectorDialect_Op<"compressstore", [WritesGlobal, TypeFrom<"mask", "value", "tt_bool_like">]> {
  let summary = "Writes side by side the elements where the mask is true";
  let arguments = (ins MemRef:$base, Variadic<Index>:$indices, Vector:$mask, Vector:$value);
  let format = "$base `[` $indices `]` `,` $mask `,` $value attr-dict `:` type($base) `,` type($mask) `,` "
               "type($value)";
  let verifier = "tt_vector_packed_access_verify";
}
