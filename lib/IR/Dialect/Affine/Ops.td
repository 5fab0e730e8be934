include "Base.td"

def AffineDialect : Dialect<"affine", "affine", 24>;
class Affine_Op<string mnemonic, list<Trait> traits = []> : Op<AffineDialect, mnemonic, traits>;

// The operands of a map or set are its dimensions, then its symbols. Any index value may be either.

def ApplyOp : Affine_Op<"apply", [Pure]> {
  let summary = "The one result of a map";
  let folder = "tt_affine_applied_fold";
  let canonicalizer = "tt_affine_applied_canonicalize";
  let arguments = (ins AffineMapAttr:$map, Variadic<Index>:$operands);
  let results = (outs Index:$result);
  let syntax = "tt_affine_applied";
  let verifier = "tt_affine_applied_verify";
}

def MinOp : Affine_Op<"min", [Pure]> {
  let summary = "The least result of a map";
  let folder = "tt_affine_applied_fold";
  let canonicalizer = "tt_affine_applied_canonicalize";
  let arguments = (ins AffineMapAttr:$map, Variadic<Index>:$operands);
  let results = (outs Index:$result);
  let syntax = "tt_affine_applied";
  let verifier = "tt_affine_applied_verify";
}

def MaxOp : Affine_Op<"max", [Pure]> {
  let summary = "The greatest result of a map";
  let folder = "tt_affine_applied_fold";
  let canonicalizer = "tt_affine_applied_canonicalize";
  let arguments = (ins AffineMapAttr:$map, Variadic<Index>:$operands);
  let results = (outs Index:$result);
  let syntax = "tt_affine_applied";
  let verifier = "tt_affine_applied_verify";
}

def ForOp : Affine_Op<"for", [Loop, RecursiveEffects]> {
  let summary = "Counts from the greatest of one map's results up to the least of another's";
  let hasCanonicalizer = 1;
  let description = [{
    The body's arguments are the counter and the carried values.
  }];
  let arguments = (ins Variadic<Index>:$lowerBoundOperands, Variadic<Index>:$upperBoundOperands,
                       Variadic<AnyType>:$inits, AffineMapAttr:$lowerBoundMap, AffineMapAttr:$upperBoundMap,
                       I64Attr:$step);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
  let hasBuilder = 1;
}

def IfOp : Affine_Op<"if", [RecursiveEffects]> {
  let summary = "Runs the first region if the operands lie in a set, else the second, which may have no block";
  let hasCanonicalizer = 1;
  let arguments = (ins AffineSetAttr:$condition, Variadic<Index>:$operands);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["then", "else"];
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def LoadOp : Affine_Op<"load", [ReadsGlobal, TypeFrom<"result", "memref", "tt_element_type">]> {
  let summary = "Reads the element that a map gives";
  let canonicalizer = "tt_affine_access_canonicalize";
  let arguments = (ins MemRef:$memref, AffineMapAttr:$map, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let syntax = "tt_affine_access";
  let verifier = "tt_affine_access_verify";
}

def StoreOp : Affine_Op<"store", [WritesGlobal, TypeFrom<"value", "memref", "tt_element_type">]> {
  let summary = "Writes the element that a map gives";
  let canonicalizer = "tt_affine_access_canonicalize";
  let arguments = (ins AnyType:$value, MemRef:$memref, AffineMapAttr:$map, Variadic<Index>:$indices);
  let syntax = "tt_affine_access";
  let verifier = "tt_affine_access_verify";
}

def YieldOp : Affine_Op<"yield", [Pure, Terminator]> {
  let summary = "Ends a region with its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

// Compound ops (tt/IR/Dialect/Compound.h).

def ParallelOp : Affine_Op<"parallel", [Loop, RecursiveEffects]> {
  let summary = "A nest of loops whose iterations may run at once; each result combines what they yield";
  let arguments = (ins Variadic<Index>:$mapOperands, ArrayAttr:$reductions, AffineMapAttr:$lowerBoundsMap,
                       AnyAttr:$lowerBoundsGroups, AffineMapAttr:$upperBoundsMap, AnyAttr:$upperBoundsGroups,
                       ArrayAttr:$steps);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def DelinearizeIndexOp : Affine_Op<"delinearize_index", [Pure]> {
  let summary = "The indices of an element from its place in row-major order";
  let arguments = (ins Index:$linear_index, Mixed<"static_basis">:$basis);
  let results = (outs Variadic<Index>:$multi_index);
  let hasSyntax = 1;
  let verifier = "tt_affine_basis_verify";
}

def LinearizeIndexOp : Affine_Op<"linearize_index", [Pure]> {
  let summary = "The place of an element in row-major order";
  let arguments = (ins Variadic<Index>:$multi_index, Mixed<"static_basis">:$basis, UnitAttr:$disjoint);
  let results = (outs Index:$linear_index);
  let hasSyntax = 1;
  let verifier = "tt_affine_basis_verify";
}

def VectorLoadOp : Affine_Op<"vector_load", [ReadsGlobal]> {
  let summary = "Reads a box that starts where a map gives";
  let arguments = (ins MemRef:$memref, AffineMapAttr:$map, Variadic<Index>:$indices);
  let results = (outs Vector:$result);
  let syntax = "tt_affine_access";
  let verifier = "tt_affine_vector_access_verify";
}

def VectorStoreOp : Affine_Op<"vector_store", [WritesGlobal]> {
  let summary = "Writes a box that starts where a map gives";
  let arguments = (ins Vector:$value, MemRef:$memref, AffineMapAttr:$map, Variadic<Index>:$indices);
  let syntax = "tt_affine_access";
  let verifier = "tt_affine_vector_access_verify";
}

def PrefetchOp : Affine_Op<"prefetch", [ReadsGlobal]> {
  let summary = "A hint, which is dropped";
  let arguments = (ins MemRef:$memref, AffineMapAttr:$map, Variadic<Index>:$indices, BoolAttr:$isWrite,
                       I32Attr:$localityHint, BoolAttr:$isDataCache);
  let syntax = "tt_prefetch";
  let verifier = "tt_affine_access_verify";
}
