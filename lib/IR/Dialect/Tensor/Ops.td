include "Base.td"

def TensorDialect : Dialect<"tensor", "tensor", 21>;
class Tensor_Op<string mnemonic, list<Trait> traits = []> : Op<TensorDialect, mnemonic, traits>;

def EmptyOp : Tensor_Op<"empty", [Pure]> {
  let summary = "A tensor of which only the shape matters";
  let canonicalizer = "tt_dynamic_sizes_canonicalize";
  let arguments = (ins Variadic<Index>:$dynamicSizes);
  let results = (outs Tensor:$result);
  let format = "`(` $dynamicSizes `)` attr-dict `:` type($result)";
  let verifier = "tt_dynamic_sizes_verify";
}

def CastOp : Tensor_Op<"cast", [Pure]> {
  let summary = "The same tensor, with more or less of its shape known";
  let folder = "tt_shape_cast_fold";
  let hasCanonicalizer = 1;
  let arguments = (ins AnyTensor:$source);
  let results = (outs AnyTensor:$result);
  let format = "$source attr-dict `:` type($source) `to` type($result)";
  let verifier = "tt_shape_cast_verify";
}

def BitcastOp : Tensor_Op<"bitcast", [Pure]> {
  let summary = "Reads each element as another type of the same width";
  let arguments = (ins Tensor:$source);
  let results = (outs Tensor:$result);
  let format = "$source attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 1;
}

def DimOp : Tensor_Op<"dim", [Pure]> {
  let summary = "The size of a dimension";
  let folder = "tt_dim_fold";
  let arguments = (ins AnyTensor:$source, Index:$index);
  let results = (outs Index:$result);
  let format = "attr-dict $source `,` $index `:` type($source)";
}

def RankOp : Tensor_Op<"rank", [Pure]> {
  let summary = "The number of dimensions";
  let folder = "tt_rank_fold";
  let arguments = (ins AnyTensor:$source);
  let results = (outs Index:$result);
  let format = "$source attr-dict `:` type($source)";
}

def ExtractOp : Tensor_Op<"extract", [Pure, MayTrap, TypeFrom<"result", "tensor", "tt_element_type">]> {
  let summary = "One element";
  let hasFolder = 1;
  let hasCanonicalizer = 1;
  let arguments = (ins Tensor:$tensor, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let format = "$tensor `[` $indices `]` attr-dict `:` type($tensor)";
  let verifier = "tt_indices_verify";
}

def InsertOp : Tensor_Op<"insert", [Pure, MayTrap, TypeFrom<"scalar", "dest", "tt_element_type">, SameType<["dest", "result"]>]> {
  let summary = "Replaces one element";
  let canonicalizer = "tt_absorb_casts";
  let arguments = (ins AnyType:$scalar, Tensor:$dest, Variadic<Index>:$indices);
  let results = (outs Tensor:$result);
  let format = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)";
  let verifier = "tt_indices_verify";
}

def ExtractSliceOp : Tensor_Op<"extract_slice", [Pure, Slice]> {
  let summary = "A strided box of elements; dimensions of size 1 may be dropped";
  let folder = "tt_extract_slice_fold";
  let canonicalizer = "tt_extract_slice_canonicalize";
  let arguments = (ins Tensor:$source, Mixed<"static_offsets">:$offsets, Mixed<"static_sizes">:$sizes,
                       Mixed<"static_strides">:$strides);
  let results = (outs Tensor:$result);
  let format = "$source $offsets $sizes $strides attr-dict `:` type($source) `to` type($result)";
  let verifier = "tt_slice_verify";
}

def InsertSliceOp : Tensor_Op<"insert_slice", [Pure, Slice, SameType<["dest", "result"]>]> {
  let summary = "Replaces a strided box of elements";
  let hasFolder = 1;
  let canonicalizer = "tt_insert_slice_canonicalize";
  let arguments = (ins Tensor:$source, Tensor:$dest, Mixed<"static_offsets">:$offsets, Mixed<"static_sizes">:$sizes,
                       Mixed<"static_strides">:$strides);
  let results = (outs Tensor:$result);
  let format = "$source `into` $dest $offsets $sizes $strides attr-dict `:` type($source) `into` type($dest)";
  let verifier = "tt_slice_verify";
}

def ParallelInsertSliceOp : Tensor_Op<"parallel_insert_slice", [Pure, Kept, Slice]> {
  let summary = "One iteration's share of a result of scf.forall";
  let canonicalizer = "tt_insert_slice_canonicalize";
  let arguments = (ins Tensor:$source, Tensor:$dest, Mixed<"static_offsets">:$offsets, Mixed<"static_sizes">:$sizes,
                       Mixed<"static_strides">:$strides);
  let format = "$source `into` $dest $offsets $sizes $strides attr-dict `:` type($source) `into` type($dest)";
  let verifier = "tt_slice_verify";
}

def FromElementsOp : Tensor_Op<"from_elements", [Pure]> {
  let summary = "A tensor of the operands, in row-major order";
  let folder = "tt_from_elements_fold";
  let arguments = (ins Variadic<AnyType>:$elements);
  let results = (outs Tensor:$result);
  let format = "$elements attr-dict `:` type($result)";
  let verifier = "tt_from_elements_verify";
}

def SplatOp : Tensor_Op<"splat", [Pure, TypeFrom<"input", "result", "tt_element_type">]> {
  let summary = "Repeats a scalar";
  let hasFolder = 1;
  let canonicalizer = "tt_dynamic_sizes_canonicalize";
  let arguments = (ins AnyType:$input, Variadic<Index>:$dynamicSizes);
  let results = (outs Tensor:$result);
  let format = "$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($result)";
  let verifier = "tt_dynamic_sizes_verify";
}

def GenerateOp : Tensor_Op<"generate", [RecursiveEffects]> {
  let summary = "Computes each element from its indices";
  let canonicalizer = "tt_dynamic_sizes_canonicalize";
  let arguments = (ins Variadic<Index>:$dynamicSizes);
  let results = (outs Tensor:$result);
  let regions = ["body"];
  let format = "$dynamicSizes regions attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def PadOp : Tensor_Op<"pad", [RecursiveEffects]> {
  let summary = "Adds elements at both ends of each dimension";
  let hasCanonicalizer = 1;
  let description = [{
    The body gives an added element from its indices. With `nofold` the op stays even if it adds nothing.
  }];
  let arguments = (ins Tensor:$source, Mixed<"static_low">:$low, Mixed<"static_high">:$high, UnitAttr:$nofold);
  let results = (outs Tensor:$result);
  let regions = ["body"];
  let format = "$source (`nofold` $nofold^)? `low` `` $low `high` `` $high regions attr-dict `:` type($source) `to` "
               "type($result)";
  let hasVerifier = 1;
}

def YieldOp : Tensor_Op<"yield", [Pure, Terminator]> {
  let summary = "Ends a region with an element";
  let arguments = (ins AnyType:$value);
  let format = "$value attr-dict `:` type($value)";
}

def CollapseShapeOp : Tensor_Op<"collapse_shape", [Pure]> {
  let summary = "Merges groups of neighbouring dimensions";
  let folder = "tt_reassociation_fold";
  let canonicalizer = "tt_reassociation_canonicalize";
  let arguments = (ins Tensor:$source, ArrayAttr:$reassociation);
  let results = (outs Tensor:$result);
  let format = "$source $reassociation attr-dict `:` type($source) `into` type($result)";
  let verifier = "tt_reassociation_verify";
}

def ExpandShapeOp : Tensor_Op<"expand_shape", [Pure]> {
  let summary = "Splits each dimension into a group";
  let folder = "tt_reassociation_fold";
  let canonicalizer = "tt_reassociation_canonicalize";
  let arguments = (ins Tensor:$source, ArrayAttr:$reassociation, Mixed<"static_output_shape">:$output_shape);
  let results = (outs Tensor:$result);
  let format = "$source $reassociation (`output_shape` $output_shape^)? attr-dict `:` type($source) `into` "
               "type($result)";
  let verifier = "tt_reassociation_verify";
}

def ReshapeOp : Tensor_Op<"reshape", [Pure]> {
  let summary = "The same elements in the shape that a tensor holds";
  let arguments = (ins AnyTensor:$source, Tensor:$shape);
  let results = (outs AnyTensor:$result);
  let format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)";
  let verifier = "tt_reshape_verify";
}

def ConcatOp : Tensor_Op<"concat", [Pure]> {
  let summary = "Joins tensors along a dimension";
  let hasFolder = 1;
  let arguments = (ins I64Attr:$dim, Variadic<Tensor>:$inputs);
  let results = (outs Tensor:$result);
  let format = "`dim(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

// Compound ops (tt/IR/Dialect/Compound.h).

def GatherOp : Tensor_Op<"gather", [Pure, MayTrap]> {
  let summary = "For each row of indices, the slice at that place in some dimensions";
  let arguments = (ins Tensor:$source, Tensor:$indices, I64ArrayAttr:$gather_dims, UnitAttr:$unique);
  let results = (outs Tensor:$result);
  let format = "$source `[` $indices `]` `gather_dims(` $gather_dims `)` (`unique` $unique^)? attr-dict `:` "
               "functional-type(operands, results)";
  let verifier = "tt_tensor_picking_verify";
}

def ScatterOp : Tensor_Op<"scatter", [Pure, MayTrap, SameType<["dest", "result"]>]> {
  let summary = "Replaces the slices that tensor.gather would take";
  let arguments = (ins Tensor:$source, Tensor:$dest, Tensor:$indices, I64ArrayAttr:$scatter_dims, UnitAttr:$unique);
  let results = (outs Tensor:$result);
  let format = "$source `into` $dest `[` $indices `]` `scatter_dims(` $scatter_dims `)` (`unique` $unique^)? attr-dict "
               "`:` functional-type(operands, results)";
  let verifier = "tt_tensor_picking_verify";
}
