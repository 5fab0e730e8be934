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
