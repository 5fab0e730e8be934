include "Base.td"

def TMTensorDialect : Dialect<"tm_tensor", "tm_tensor", 28>;
class TMTensor_Op<string mnemonic, list<Trait> traits = []> : Op<TMTensorDialect, mnemonic, traits>;

// torch-mlir's ops that Linalg lacks. As in Linalg, each tensor among the inits gives a result.

def ScanOp : TMTensor_Op<"scan", [OnMemRefs, ReadsGlobal, WritesGlobal, RecursiveEffects]> {
  let summary = "Running totals along a dimension";
  let description = [{
    The inits are the output and the accumulator, which lacks the dimension. The body takes the total so far and an
    element. An exclusive scan starts from the accumulator, and an inclusive one from the first element. The
    accumulator ends as the last total.
  }];
  let arguments = (ins Variadic<AnyType>:$inputs, Variadic<TensorOrMemRef>:$inits, I64Attr:$dimension,
                       BoolAttr:$inclusive);
  let results = (outs Variadic<Tensor>:$results);
  let regions = ["body"];
  let format = "`dimension(` $dimension `)` `inclusive(` $inclusive `)` attr-dict (`ins(` $inputs^ `:` type($inputs) "
               "`)`)? `outs(` $inits `:` type($inits) `)` regions (`->` type($results)^)?";
  let hasVerifier = 1;
}

def ScatterOp : TMTensor_Op<"scatter", [OnMemRefs, ReadsGlobal, WritesGlobal, RecursiveEffects, MayTrap]> {
  let summary = "Combines slices of updates with the init, at the places that rows of indices give";
  let description = [{
    The inputs are the updates and the indices, with one row for each update. Column i of the indices is an offset in
    dimension dimension_map[i] of the init, or i without a map. The other dimensions of an update run along the init's
    last. The body takes the update and the old element.
  }];
  let arguments = (ins Variadic<AnyType>:$inputs, Variadic<TensorOrMemRef>:$inits,
                       OptionalAttr<I64ArrayAttr>:$dimension_map, BoolAttr:$unique_indices);
  let results = (outs Variadic<Tensor>:$results);
  let regions = ["body"];
  let format = "attr-dict `unique_indices(` $unique_indices `)` (`ins(` $inputs^ `:` type($inputs) `)`)? `outs(` "
               "$inits `:` type($inits) `)` regions (`->` type($results)^)?";
  let hasVerifier = 1;
}

def SortOp : TMTensor_Op<"sort", [OnMemRefs, ReadsGlobal, WritesGlobal, RecursiveEffects]> {
  let summary = "Sorts the inits together along a dimension";
  let description = [{
    The body takes two neighbours of each init, and yields whether they are in order.
  }];
  let arguments = (ins Variadic<AnyType>:$inputs, Variadic<TensorOrMemRef>:$inits, I64Attr:$dimension);
  let results = (outs Variadic<Tensor>:$results);
  let regions = ["body"];
  let format = "attr-dict `dimension(` $dimension `)` (`ins(` $inputs^ `:` type($inputs) `)`)? `outs(` $inits `:` "
               "type($inits) `)` regions (`->` type($results)^)?";
  let hasVerifier = 1;
}

def AttentionOp : TMTensor_Op<"attention", [OnMemRefs, ReadsGlobal, WritesGlobal, RecursiveEffects]> {
  let summary = "softmax(query * transposed key / sqrt(depth) + mask) * value";
  let description = [{
    The inputs are the query, the key, the value and an optional mask, which is added or, if of i1, says what to keep.
  }];
  let arguments = (ins Variadic<AnyType>:$inputs, Variadic<TensorOrMemRef>:$inits);
  let results = (outs Variadic<Tensor>:$results);
  let format = "attr-dict (`ins(` $inputs^ `:` type($inputs) `)`)? `outs(` $inits `:` type($inits) `)` (`->` "
               "type($results)^)?";
  let hasVerifier = 1;
}

def YieldOp : TMTensor_Op<"yield", [Pure, Terminator]> {
  let summary = "Ends a region with its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

// Compound ops (tt/IR/Dialect/Compound.h).

def TopkOp : TMTensor_Op<"topk", [OnMemRefs, ReadsGlobal, WritesGlobal, RecursiveEffects]> {
  let summary = "The best elements along a dimension, and their indices";
  let description = [{
    The inputs are the values and, unless they count from 0, their indices. The inits are the best so far, in order. The
    body tells whether its first argument beats its second. Of equal values the lower index comes first.
  }];
  let arguments = (ins Variadic<AnyType>:$inputs, Variadic<TensorOrMemRef>:$inits, I64Attr:$dimension);
  let results = (outs Variadic<Tensor>:$results);
  let regions = ["body"];
  let format = "`dimension(` $dimension `)` attr-dict `ins(` $inputs `:` type($inputs) `)` `outs(` $inits `:` "
               "type($inits) `)` regions (`->` type($results)^)?";
  let hasVerifier = 1;
}
