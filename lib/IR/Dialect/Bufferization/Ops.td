include "Base.td"

def BufferizationDialect : Dialect<"bufferization", "bufferization", 23>;
class Bufferization_Op<string mnemonic, list<Trait> traits = []> : Op<BufferizationDialect, mnemonic, traits>;

def AllocTensorOp : Bufferization_Op<"alloc_tensor", [Allocates]> {
  let summary = "A tensor that gets a buffer of its own";
  let canonicalizer = "tt_dynamic_sizes_canonicalize";
  let arguments = (ins Variadic<Index>:$dynamicSizes, Optional<Tensor>:$copy, Optional<Index>:$size_hint,
                       OptionalAttr<AnyAttr>:$memory_space);
  let results = (outs Tensor:$result);
  let format = "`(` $dynamicSizes `)` (`copy(` $copy^ `)`)? (`size_hint` `=` $size_hint^)? attr-dict `:` "
               "type($result)";
  let hasVerifier = 1;
}

def ToTensorOp : Bufferization_Op<"to_tensor", [ReadsGlobal, TypeFrom<"result", "buffer", "tt_tensor_like">]> {
  let summary = "A buffer's contents";
  let hasFolder = 1;
  let arguments = (ins AnyMemRef:$buffer, UnitAttr:$restrict, UnitAttr:$writable);
  let results = (outs AnyTensor:$result);
  let format = "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) (`to` "
               "type($result)^)?";
}

def ToBufferOp : Bufferization_Op<"to_buffer", [Pure, TypeFrom<"tensor", "result", "tt_tensor_like">]> {
  let summary = "A buffer with a tensor's contents";
  let hasCanonicalizer = 1;
  let arguments = (ins AnyTensor:$tensor, UnitAttr:$read_only);
  let results = (outs AnyMemRef:$result);
  let format = "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($result)";
}

def CloneOp : Bufferization_Op<"clone", [Allocates, ReadsGlobal]> {
  let summary = "A new buffer with the same contents";
  let arguments = (ins AnyMemRef:$source);
  let results = (outs AnyMemRef:$result);
  let format = "$source attr-dict `:` type($source) `to` type($result)";
  let verifier = "tt_shape_cast_verify";
}

def MaterializeInDestinationOp : Bufferization_Op<"materialize_in_destination", [OnMemRefs, WritesGlobal]> {
  let summary = "Copies a tensor into the buffer of `dest`; a tensor destination is also the result";
  let arguments = (ins AnyTensor:$source, AnyType:$dest, UnitAttr:$restrict, UnitAttr:$writable);
  let results = (outs Variadic<AnyTensor>:$results);
  let format = "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict `:` "
               "functional-type(operands, results)";
  let hasVerifier = 1;
}

def DeallocTensorOp : Bufferization_Op<"dealloc_tensor", [WritesGlobal]> {
  let summary = "Frees a tensor's buffer";
  let arguments = (ins AnyTensor:$tensor);
  let format = "$tensor attr-dict `:` type($tensor)";
}
