include "Base.td"

def Group : PassGroup<"gpu">;

defvar SubgroupSize = Option<"subgroup-size", "INT", "32", "The threads of a subgroup">;

def AsyncRegion : FunctionPass<"gpu-async-region"> {
  let summary = "Chains the host's gpu ops by tokens, and waits only where the host needs their effects";
}

def BreakDownSubgroupReduce : Pass<"gpu-break-down-subgroup-reduce"> {
  let summary = "Splits a subgroup's reduction of a vector into pieces that one shuffle can move";
  let options = [Option<"max-shuffle-bitwidth", "INT", "32", "The bits that a shuffle moves">];
}

def ParallelLoopsToGPU : FunctionPass<"convert-parallel-loops-to-gpu"> {
  let summary = "Turns nests of scf.parallel that are mapped to blocks and threads into gpu.launch";
}

def ExpandCopies : FunctionPass<"gpu-expand-copies"> {
  let summary = "Turns gpu.memset, and gpu.memcpy of strided memrefs, into gpu.launch";
}

def MergeModules : Pass<"gpu-merge-modules"> {
  let summary = "Moves the contents of all gpu.modules to one, @kernels";
}

def DecomposeMemrefs : Pass<"gpu-decompose-memrefs"> {
  let summary = "Has the loads, stores and subviews in gpu.launch compute their offsets from a base";
}

def EliminateBarriers : FunctionPass<"gpu-eliminate-barriers"> {
  let summary = "Removes barriers that separate no accesses which could conflict";
}

def ExpandGlobalId : Pass<"gpu-expand-global-id"> {
  let summary = "Computes gpu.global_id from the ids of the block and the thread";
}

def KernelOutlining : Pass<"gpu-kernel-outlining"> {
  let summary = "Moves the body of each gpu.launch to a kernel in a gpu.module";
  let options = [Option<"data-layout-str", "STRING", "", "A #dlti.dl_spec for the new modules">];
}

def LaunchSinkIndexComputations : Pass<"gpu-launch-sink-index-computations"> {
  let summary = "Recomputes constants, sizes, comparisons and selects in gpu.launch, where that saves an argument";
}

def LowerAllReduce : Pass<"gpu-lower-all-reduce"> {
  let summary = "Turns a uniform gpu.all_reduce into shuffles, workgroup memory and two barriers";
  let options = [SubgroupSize];
}

def MapParallelLoops : FunctionPass<"gpu-map-parallel-loops"> {
  let summary = "Marks outer scf.parallel loops for blocks, and those within them for threads";
  let options = [Option<"mapping-policy", "STRING", "outermost-first", "Which loop is x: outermost-first or innermost-first">,
                 Option<"anchor-attr", "STRING", "", "If given, only nests whose outer loop has this attribute">];
}

def SplitWideShuffles : Pass<"gpu-split-wide-shuffles"> {
  let summary = "Shuffles a 64-bit number as two halves";
}

def SubgroupReduceToShuffles : Pass<"gpu-subgroup-reduce-to-shuffles"> {
  let summary = "Turns gpu.subgroup_reduce into a butterfly of shuffles";
  let options = [SubgroupSize,
                 Option<"shuffle-bitwidth", "INT", "32", "The bits that a shuffle moves">,
                 Option<"partial-subgroups", "BOOL", "false", "A block of unknown size may end in a partial subgroup">];
}

def TestGpuRewrite : Pass<"test-gpu-rewrite"> {
  let summary = "gpu-lower-all-reduce, gpu-expand-global-id and gpu-split-wide-shuffles together";
}

def TestGpuSubgroupReduceLowering : Pass<"test-gpu-subgroup-reduce-lowering"> {
  let summary = "gpu-break-down-subgroup-reduce, and optionally gpu-subgroup-reduce-to-shuffles";
  let options = [Option<"expand-to-shuffles", "BOOL", "false", "Also expand to shuffles">];
}
