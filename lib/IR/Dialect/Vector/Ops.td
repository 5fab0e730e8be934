include "Base.td"

def VectorDialect : Dialect<"vector", "vector", 7>;
class VectorDialect_Op<string mnemonic, list<Trait> traits = []> : Op<VectorDialect, mnemonic, traits>;

def BroadcastOp : VectorDialect_Op<"broadcast", [Pure]> {
  let summary = "Repeats a scalar";
  let hasFolder = 1;
  let arguments = (ins AnyType:$source);
  let results = (outs Vector:$result);
  let hasVerifier = 1;
  let format = "$source attr-dict `:` type($source) `to` type($result)";
}

def ExtractOp : VectorDialect_Op<"extract", [Pure, TypeFrom<"result", "source", "tt_element_type">]> {
  let summary = "One element, at a constant position";
  let hasFolder = 1;
  let arguments = (ins Vector:$source, I64ArrayAttr:$static_position);
  let results = (outs AnyType:$result);
  let hasVerifier = 1;
  let format = "$source `` $static_position attr-dict `:` type($result) `from` type($source)";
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

def BitcastOp : VectorDialect_Op<"bitcast", [Pure]> {
  let summary = "Reads the same bits as elements of another size, the first element lowest";
  let hasFolder = 1;
  let arguments = (ins Vector:$source);
  let results = (outs Vector:$result);
  let hasVerifier = 1;
  let format = "$source attr-dict `:` type($source) `to` type($result)";
}
