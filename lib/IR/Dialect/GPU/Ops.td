include "Base.td"

def GPU : Dialect<"gpu", "gpu", 8>;
class GPU_Op<string mnemonic, list<Trait> traits = []> : Op<GPU, mnemonic, traits>;

def Dimension : EnumAttr<"tt_gpu_dimension", "TT_GPU", ["x", "y", "z"]>;

def ModuleOp : GPU_Op<"module", [Isolated, SymbolTable]> {
  let summary = "Holds the code for one device";
  let arguments = (ins StrAttr:$sym_name, OptionalAttr<ArrayAttr>:$targets);
  let regions = ["body"];
  let verifier = "tt_module_verify";
  let format = "$sym_name ($targets^)? attr-dict-with-keyword regions";
}

def FuncOp : GPU_Op<"func", [Isolated, Function]> {
  let summary = "A function that each thread runs; a kernel can be launched";
  let arguments = (ins StrAttr:$sym_name, TypeAttr:$function_type, OptionalAttr<ArrayAttr>:$arg_attrs,
                       OptionalAttr<ArrayAttr>:$res_attrs, UnitAttr:$kernel);
  let regions = ["body"];
  let verifier = "tt_function_verify";
  let syntax = "tt_function";
}

def ReturnOp : GPU_Op<"return", [Pure, Terminator]> {
  let summary = "Leaves a function";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def BinaryOp : GPU_Op<"binary"> {
  let summary = "Holds compiled code";
  let arguments = (ins StrAttr:$sym_name, ArrayAttr:$objects, OptionalAttr<AnyAttr>:$offloadingHandler);
  let format = "$sym_name (`<` $offloadingHandler^ `>`)? attr-dict $objects";
}

def BarrierOp : GPU_Op<"barrier", [Ordered, Convergent]> {
  let summary = "Waits for all threads of the block, and makes their accesses visible to each other";
  let format = "attr-dict";
}

def ThreadIdOp : GPU_Op<"thread_id", [Pure]> {
  let summary = "The thread's place in its block";
  let arguments = (ins Dimension:$dimension);
  let results = (outs Index:$result);
  let format = "$dimension attr-dict";
}

def BlockIdOp : GPU_Op<"block_id", [Pure]> {
  let summary = "The block's place in the grid";
  let arguments = (ins Dimension:$dimension);
  let results = (outs Index:$result);
  let format = "$dimension attr-dict";
}

def BlockDimOp : GPU_Op<"block_dim", [Pure]> {
  let summary = "The size of a block";
  let arguments = (ins Dimension:$dimension);
  let results = (outs Index:$result);
  let format = "$dimension attr-dict";
}

def GridDimOp : GPU_Op<"grid_dim", [Pure]> {
  let summary = "The size of the grid";
  let arguments = (ins Dimension:$dimension);
  let results = (outs Index:$result);
  let format = "$dimension attr-dict";
}
