include "Base.td"
include "Dialect/Vector/Enums.td"

def GPU : Dialect<"gpu", "gpu", 8>;
class GPU_Op<string mnemonic, list<Trait> traits = []> : Op<GPU, mnemonic, traits>;

def Dimension : EnumAttr<"tt_gpu_dimension", "TT_GPU", ["x", "y", "z"]> { let head = "#gpu<dim "; }
def ShuffleMode : EnumAttr<"tt_gpu_shuffle_kind", "TT_GPU_SHUFFLE", ["xor", "down", "up", "idx"]> {
  let head = "#gpu<shuffle_mode ";
}
def Reduction : CombiningKind<"#gpu<all_reduce_op ">;
def Token : Type<"!gpu.async.token", "", "tt_gpu_token_type">;

def ModuleOp : GPU_Op<"module", [Isolated, SymbolTable]> {
  let summary = "Holds the code for one device";
  let arguments = (ins StrAttr:$sym_name, OptionalAttr<ArrayAttr>:$targets, OptionalAttr<AnyAttr>:$offloadingHandler);
  let regions = ["body"];
  let verifier = "tt_module_verify";
  let format = "$sym_name (`<` $offloadingHandler^ `>`)? ($targets^)? attr-dict-with-keyword regions";
}

def FuncOp : GPU_Op<"func", [Isolated, Function]> {
  let summary = "A function that each thread runs; a kernel can be launched";
  let description = [{
    After the parameters, the body takes the memrefs that a block shares, and then those of each thread.
  }];
  let arguments = (ins StrAttr:$sym_name, TypeAttr:$function_type, OptionalAttr<ArrayAttr>:$arg_attrs,
                       OptionalAttr<ArrayAttr>:$res_attrs, UnitAttr:$kernel, Default<I64Attr, 0>:$workgroup_attributions);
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

class Id<string mnemonic, string summary_> : GPU_Op<mnemonic, [Pure]> {
  let summary = summary_;
  let arguments = (ins Dimension:$dimension, OptionalAttr<I64Attr>:$upper_bound);
  let results = (outs Index:$result);
  let format = "$dimension (`upper_bound` $upper_bound^)? attr-dict";
}
def ThreadIdOp : Id<"thread_id", "The thread's place in its block">;
def BlockIdOp : Id<"block_id", "The block's place in the grid">;
def BlockDimOp : Id<"block_dim", "The size of a block">;
def GridDimOp : Id<"grid_dim", "The size of the grid">;
def GlobalIdOp : Id<"global_id", "The thread's place among all threads">;
def ClusterIdOp : Id<"cluster_id", "The cluster's place in the grid">;
def ClusterDimOp : Id<"cluster_dim", "The size of the grid, in clusters">;
def ClusterBlockIdOp : Id<"cluster_block_id", "The block's place in its cluster">;
def ClusterDimBlocksOp : Id<"cluster_dim_blocks", "The size of a cluster, in blocks">;

class SubgroupId<string mnemonic, string summary_, string tail = " `:` type($result)"> : GPU_Op<mnemonic, [Pure]> {
  let summary = summary_;
  let arguments = (ins OptionalAttr<I64Attr>:$upper_bound);
  let results = (outs Index:$result);
  let format = "(`upper_bound` $upper_bound^)? attr-dict" # tail;
}
def LaneIdOp : SubgroupId<"lane_id", "The thread's place in its subgroup", "">;
def SubgroupIdOp : SubgroupId<"subgroup_id", "The subgroup's place in its block">;
def NumSubgroupsOp : SubgroupId<"num_subgroups", "The subgroups of a block">;
def SubgroupSizeOp : SubgroupId<"subgroup_size", "The threads of a subgroup">;

def ShuffleOp : GPU_Op<"shuffle", [Ordered, Convergent, SameType<["value", "result"]>]> {
  let summary = "Another lane's value, and whether that lane is among the first `width`";
  let arguments = (ins NumberLike:$value, I32:$offset, I32:$width, ShuffleMode:$mode);
  let results = (outs NumberLike:$result, I1:$valid);
  let format = "$mode $value `,` $offset `,` $width attr-dict `:` type($value)";
}

def AllReduceOp : GPU_Op<"all_reduce", [Ordered, Convergent, SameType<["value", "result"]>]> {
  let summary = "Combines a value of every thread of the block, by `op` or else by the body";
  let arguments = (ins NumberLike:$value, OptionalAttr<Reduction>:$op, UnitAttr:$uniform);
  let results = (outs NumberLike:$result);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def SubgroupReduceOp : GPU_Op<"subgroup_reduce", [Ordered, Convergent, SameType<["value", "result"]>]> {
  let summary = "Combines a value of every lane of the subgroup, or of each cluster of lanes";
  let arguments = (ins NumberLike:$value, Reduction:$op, UnitAttr:$uniform, OptionalAttr<I32Attr>:$cluster_size,
                       Default<I32Attr, 1>:$cluster_stride);
  let results = (outs NumberLike:$result);
  let format = "$op $value (`uniform` $uniform^)? (`cluster(` `size` `=` $cluster_size^ (`,` `stride` `=` "
               "$cluster_stride^)? `)`)? attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def YieldOp : GPU_Op<"yield", [Pure, Terminator]> {
  let summary = "Ends a region with its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def PrintfOp : GPU_Op<"printf", [Ordered]> {
  let summary = "Prints values by a format like C's";
  let arguments = (ins StrAttr:$format, Variadic<AnyType>:$args);
  let hasSyntax = 1;
}

def DynamicSharedMemoryOp : GPU_Op<"dynamic_shared_memory", [Pure]> {
  let summary = "The bytes of shared memory that the launch asked for";
  let results = (outs MemRef:$result);
  let format = "attr-dict `:` type($result)";
  let hasVerifier = 1;
}

// The host's ops. With a token as its last result, an op only starts its work, once its dependencies are done.

def LaunchOp : GPU_Op<"launch", [Ordered, RecursiveEffects]> {
  let summary = "Runs its body on each thread of a grid";
  let description = [{
    The body takes three each of block ids, thread ids, grid sizes and block sizes; with clusters, their ids and
    sizes; then the memrefs that a block shares, and those of each thread.
  }];
  let arguments = (ins Variadic<Token>:$asyncDependencies, Index:$gridSizeX, Index:$gridSizeY, Index:$gridSizeZ,
                       Index:$blockSizeX, Index:$blockSizeY, Index:$blockSizeZ, Optional<Index>:$clusterSizeX,
                       Optional<Index>:$clusterSizeY, Optional<Index>:$clusterSizeZ,
                       Optional<I32>:$dynamicSharedMemorySize, OptionalAttr<SymbolAttr>:$module,
                       OptionalAttr<SymbolAttr>:$function, Default<I64Attr, 0>:$workgroup_attributions);
  let results = (outs Optional<Token>:$asyncToken);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
  let hasBuilder = 1;
}

def TerminatorOp : GPU_Op<"terminator", [Pure, Terminator]> {
  let summary = "Ends the body of gpu.launch";
  let format = "attr-dict";
}

def LaunchFuncOp : GPU_Op<"launch_func"> {
  let summary = "Runs a kernel of a gpu.module or gpu.binary on each thread of a grid";
  let arguments = (ins Variadic<Token>:$asyncDependencies, ScalarInteger:$gridSizeX, ScalarInteger:$gridSizeY,
                       ScalarInteger:$gridSizeZ, ScalarInteger:$blockSizeX, ScalarInteger:$blockSizeY,
                       ScalarInteger:$blockSizeZ, Optional<ScalarInteger>:$clusterSizeX,
                       Optional<ScalarInteger>:$clusterSizeY, Optional<ScalarInteger>:$clusterSizeZ,
                       Optional<I32>:$dynamicSharedMemorySize, Variadic<AnyType>:$kernelOperands,
                       Optional<AnyType>:$asyncObject, SymbolAttr:$kernel_module, SymbolAttr:$kernel);
  let results = (outs Optional<Token>:$asyncToken);
  let hasSyntax = 1;
  let hasVerifier = 1;
  let hasBuilder = 1;
}

def WaitOp : GPU_Op<"wait", [Ordered]> {
  let summary = "Waits for tokens or, with a result, joins them";
  let arguments = (ins Variadic<Token>:$asyncDependencies);
  let results = (outs Optional<Token>:$asyncToken);
  let format = "async attr-dict";
}

def AllocOp : GPU_Op<"alloc", [Allocates]> {
  let summary = "Allocates on the device";
  let arguments = (ins Variadic<Token>:$asyncDependencies, Variadic<Index>:$dynamicSizes,
                       Variadic<Index>:$symbolOperands, UnitAttr:$hostShared);
  let results = (outs MemRef:$memref, Optional<Token>:$asyncToken);
  let format = "async (`host_shared` $hostShared^)? ` ` `(` $dynamicSizes `)` (`[` $symbolOperands^ `]`)? attr-dict "
               "`:` type($memref)";
  let verifier = "tt_dynamic_sizes_verify";
}

def DeallocOp : GPU_Op<"dealloc", [WritesGlobal]> {
  let summary = "Frees what gpu.alloc gave";
  let arguments = (ins Variadic<Token>:$asyncDependencies, AnyMemRef:$memref);
  let results = (outs Optional<Token>:$asyncToken);
  let format = "async $memref attr-dict `:` type($memref)";
}

def MemcpyOp : GPU_Op<"memcpy", [ReadsGlobal, WritesGlobal]> {
  let summary = "Copies between host and device";
  let arguments = (ins Variadic<Token>:$asyncDependencies, AnyMemRef:$dst, AnyMemRef:$src);
  let results = (outs Optional<Token>:$asyncToken);
  let format = "async $dst `,` $src `:` type($dst) `,` type($src) attr-dict";
  let hasVerifier = 1;
}

def MemsetOp : GPU_Op<"memset", [WritesGlobal, TypeFrom<"value", "dst", "tt_element_type">]> {
  let summary = "Sets every element on the device";
  let arguments = (ins Variadic<Token>:$asyncDependencies, AnyMemRef:$dst, AnyType:$value);
  let results = (outs Optional<Token>:$asyncToken);
  let format = "async $dst `,` $value `:` type($dst) `,` type($value) attr-dict";
}

def HostRegisterOp : GPU_Op<"host_register", [Ordered]> {
  let summary = "Lets the device reach the host's buffer";
  let arguments = (ins AnyMemRef:$value);
  let format = "$value attr-dict `:` type($value)";
}

def HostUnregisterOp : GPU_Op<"host_unregister", [Ordered]> {
  let summary = "Undoes gpu.host_register";
  let arguments = (ins AnyMemRef:$value);
  let format = "$value attr-dict `:` type($value)";
}

def SetDefaultDeviceOp : GPU_Op<"set_default_device", [Ordered]> {
  let summary = "Chooses the device for what follows";
  let arguments = (ins I32:$devIndex);
  let format = "attr-dict $devIndex";
}
