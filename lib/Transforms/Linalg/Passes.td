include "Base.td"

def Group : PassGroup<"linalg">;

// Rewriting.

def ConvertElementwiseToLinalg : FunctionPass<"convert-elementwise-to-linalg"> {
  let summary = "Turns elementwise ops on ranked tensors into linalg.generic";
}

def GeneralizeNamedOps : FunctionPass<"linalg-generalize-named-ops"> {
  let summary = "Turns named ops into linalg.generic";
}

def FuseElementwiseOps : Pass<"linalg-fuse-elementwise-ops"> {
  let summary = "Fuses elementwise ops, constants and reshapes into the structured ops that read them";
  let options = [
    Option<"allow-folding-unit-dim-reshapes", "BOOL", "false", "Also fuse reshapes that only add or drop sizes of 1">,
    Option<"only-profitable", "BOOL", "false", "Compute no element twice, and move no reshape between a reduction and its user">
  ];
}

def FoldUnitExtentDims : FunctionPass<"linalg-fold-unit-extent-dims"> {
  let summary = "Removes loops that run once, and dimensions of size 1, from generic ops, slices and padding";
  let options = [
    Option<"fold-one-trip-loops-only", "BOOL", "false", "Remove only the loops, and keep every type">,
    Option<"use-rank-reducing-slices", "BOOL", "false", "Drop dimensions with slices rather than reshapes">
  ];
}

def FoldReshapeOpsByLinearization : Pass<"linalg-fold-reshape-ops-by-linearization"> {
  let summary = "Folds an expansion before a generic op, or a collapse after it, into its indexing maps";
  let options = [
    Option<"allow-folding-unit-dim-reshapes", "BOOL", "false", "Fold a reshape that only adds sizes of 1 into any map, not just a permutation">
  ];
}

def InlineScalarOperands : FunctionPass<"linalg-inline-scalar-operands"> {
  let summary = "Reads in a generic op's body the inputs of which it takes only one element";
}

def Detensorize : FunctionPass<"linalg-detensorize"> {
  let summary = "Turns tensors of rank 0 that control flow carries or depends on into scalars";
  let options = [Option<"aggressive-mode", "BOOL", "false", "Convert every structured op of rank 0">];
}

// Lowering to loops.

def ConvertToLoops : FunctionPass<"convert-linalg-to-loops"> {
  let summary = "Turns structured ops on buffers into nests of scf.for";
}

def ConvertToParallelLoops : FunctionPass<"convert-linalg-to-parallel-loops"> {
  let summary = "Turns structured ops on buffers into scf.parallel, with scf.for for their reductions";
}

def ConvertToGridLoops : FunctionPass<"convert-linalg-to-grid-loops"> {
  let summary = "Turns the host's ops on buffers into two scf.parallel loops, for blocks and threads, marked gpu.grid";
}

def ConvertToAffineLoops : FunctionPass<"convert-linalg-to-affine-loops"> {
  let summary = "Turns structured ops on buffers into nests of affine.for";
}

def ConvertTiledLoopsToSCF : FunctionPass<"convert-linalg-tiled-loops-to-scf"> {
  let summary = "Turns linalg.tiled_loop on buffers into scf.parallel and scf.for";
}


// Bufferization.

def ComprehensiveModuleBufferize : Pass<"linalg-comprehensive-module-bufferize"> {
  let summary = "Turns all tensors into buffers, in place wherever no tensor that is still read would change";
  let options = [
    Option<"test-analysis-only", "BOOL", "false", "Only marks each operand as in place or not">,
    Option<"allow-return-memref", "BOOL", "false", "A function may return a buffer that is not one of its parameters">,
    Option<"use-alloca", "BOOL", "false", "Puts the buffers that do not leave their block on the stack">,
    Option<"analysis-fuzzer-seed", "INT", "0", "If not 0, makes the analysis's free choices at random">,
    Option<"allow-unknown-ops", "BOOL", "false", "An op that cannot be bufferized keeps its tensors">,
    Option<"init-tensor-elimination", "BOOL", "false", "Computes a tensor in the slice that it is inserted into">,
    Option<"fully-dynamic-layout-maps", "BOOL", "true", "Parameters take any strides, and not only row-major order">,
    Option<"preserve-arguments", "BOOL", "false",
           "A public function writes only to parameters marked writable, and returns only new buffers">,
  ];
}

def Bufferize : FunctionPass<"linalg-bufferize"> {
  let summary = "Turns the tensors within a function into buffers, and keeps its signature and calls on tensors";
}

def HoistAllocations : FunctionPass<"hoist-allocations"> {
  let summary = "Moves allocations out of serial loops, and small ones to the stack";
  let options = [
    Option<"max-stack-buffer", "INT", "65536", "Bytes of the largest buffer that goes on the stack">,
    Option<"max-stack-total", "INT", "1048576", "Bytes that a function may put on the stack">,
  ];
}

def PlanBuffers : FunctionPass<"plan-buffers"> {
  let summary = "Gives a function's buffers of static size places in one allocation, which they share by their lifetimes";
}

def AssertShapes : FunctionPass<"assert-shapes"> {
  let summary = "Checks at run time that the dynamic sizes of structured ops, slices, casts and reshapes fit";
}

def SimplifySizes : FunctionPass<"linalg-simplify-sizes"> {
  let summary = "Decides tests of the signs of sizes, and makes views of reshapes and gathers whose sizes agree";
}

def DecomposeOps : Pass<"linalg-decompose-ops"> {
  let summary = "Rewrites pad, concat, pack, softmax, attention and their like as structured ops, slices and reshapes";
}


// Tiling and strategies.

defvar TileSizes = Option<"tile-sizes", "INT_LIST", "", "For each loop, the size of its tiles; 0 leaves it whole">;
defvar TileInterchange = Option<"tile-interchange", "INT_LIST", "", "The order of the loops over tiles">;
defvar LoopType = Option<"loop-type", "STRING", "for", "for, parallel or tiled_loop">;
defvar Peel = Option<"peel", "BOOL", "false", "Partial tiles get code of their own, so that full ones have static sizes">;
defvar PackPaddings = Option<"pack-paddings", "INT_LIST", "", "For each operand, 1 to copy it even if it needs no padding">;
defvar HoistPaddings = Option<"hoist-paddings", "INT_LIST", "", "For each operand, how many loops its padding leaves">;
defvar Arrange = Option<"arrange", "BOOL", "false", "A copied input gets the order of the loops, and the type that the body widens it to">;
defvar IteratorInterchange = Option<"iterator-interchange", "INT_LIST", "", "For each new loop, the old one">;
defvar VectorizePadding = Option<"vectorize-padding", "BOOL", "false", "Vectorize tensor.pad too">;
defvar AnchorFunc = Option<"anchor-func", "STRING", "", "Work only in this function">;
defvar AnchorOp = Option<"anchor-op", "STRING", "", "Take only ops of this name">;

def LinalgTile : FunctionPass<"linalg-tile"> {
  let summary = "Replaces structured ops and tensor.pad by loops over their tiles";
  let options = [TileSizes, LoopType,
                 Option<"distribution-types", "STRING", "", "For each loop of a tiled_loop, a word between commas">];
}

def LinalgPromoteSubviews : FunctionPass<"linalg-promote-subviews"> {
  let summary = "Copies the subviews that structured ops work on to buffers of their own";
  let options = [Option<"test-promote-dynamic", "BOOL", "false", "Buffers have the subviews' sizes, not their bounds">,
                 Option<"test-use-alloca", "BOOL", "false", "Buffers of static size are on the stack">];
}

class StrategyPass<string step, string summary_, list<Option> own = []> : FunctionPass<"linalg-strategy-" # step # "-pass"> {
  let summary = summary_;
  let options = !listconcat([AnchorFunc], own);
}
class StepPass<string step, string summary, list<Option> own = []> : StrategyPass<step, summary, !listconcat(
    [AnchorOp, Option<"marker", "STRING", "", "Take only ops with this marker; by default, those with none">,
     Option<"next-marker", "STRING", "", "The marker of the ops that the pass leaves">], own)>;

def StrategyTileAndFuse : StepPass<"tile-and-fuse", "Tiles ops, and computes in each tile the operands that it needs",
    [TileSizes, TileInterchange, LoopType, Peel]>;
def StrategyTile : StepPass<"tile", "Tiles ops", [TileSizes, TileInterchange, LoopType, Peel]>;
def StrategyPad : StepPass<"pad", "Pads tiles of tensors to static sizes, and packs them outside their loops",
    [PackPaddings, HoistPaddings, Option<"inputs-only", "BOOL", "false", "Pad only along reductions">,
     Option<"packs-only", "BOOL", "false", "Pad along no loop">, Arrange,
     Option<"panel-width", "INT", "0", "Arrange tiles of constants at compile time, if they are this wide along the last loop">]>;
def StrategyPromote : StepPass<"promote", "Copies tiles of buffers to buffers of their own",
    [Option<"operands", "INT_LIST", "", "Which operands; by default, all">,
     Option<"full-tiles", "BOOL", "false", "Pad the buffers with zeros, and work on all of them">,
     Option<"use-alloca", "BOOL", "false", "Buffers of static size are on the stack">, Arrange]>;
def StrategyGeneralize : StepPass<"generalize", "Turns named ops into linalg.generic">;
def StrategyDecompose : StepPass<"decompose", "Drops the windows of one position from convolutions and poolings">;
def StrategyInterchange : StepPass<"interchange", "Reorders the loops of linalg.generic", [IteratorInterchange]>;
def StrategyVectorize : StepPass<"vectorize", "Turns ops of bounded size into vector ops",
    [VectorizePadding, Option<"lanes", "INT", "0", "Round the last loop up to registers of this many elements">]>;
def StrategyEnable : StrategyPass<"enable", "Simplifies, and hoists invariant work, transfers and reductions from loops">;
def StrategyLowerVectors : StrategyPass<"lower-vectors", "Lowers vector ops to simple ones of one dimension",
    [Option<"contraction-to", "STRING", "outerproduct", "outerproduct, dot, or fma, which matrixintrinsics also means">,
     Option<"split-transfers", "BOOL", "false", "Give transfers that may be out of bounds a path without masks">,
     Option<"unroll-transfers", "BOOL", "true", "If false, transfers on buffers are loops over a copy on the stack">,
     Option<"to-rows", "BOOL", "true", "Split vectors of several dimensions into their rows">]>;
def StrategyRemoveMarkers : StrategyPass<"remove-markers", "Removes the markers of the strategy passes">;

def Schedule : FunctionPass<"linalg-schedule"> {
  let summary = "Fuses, tiles, packs and vectorizes every structured op, with sizes that suit a processor";
  let options = [Option<"vector-bytes", "INT", "32", "The size of a vector register">,
                 Option<"registers", "INT", "16", "How many vector registers there are">,
                 Option<"cache-bytes", "INT", "524288", "The size of the largest cache that a core has to itself">,
                 Option<"threads", "INT", "8", "How many threads to make work for; 1 makes no parallel loops">,
                 Option<"bf16-dots", "BOOL", "false", "Whether vector.word_dot may take bf16">,
                 Option<"byte-dots", "STRING", "", "The bytes that vector.word_dot may take: u8s8 or s8s8">];
}

def TestLinalgCodegenStrategy : FunctionPass<"test-linalg-codegen-strategy"> {
  let summary = "Runs a chain of the strategy passes, in the order of its options";
  let options = [
    AnchorFunc, AnchorOp, Option<"fuse", "BOOL", "false", "Fuse producers into the tiles">, TileSizes, TileInterchange,
    Option<"promote", "BOOL", "false", "Promote the tiles">,
    Option<"promote-full-tile-pad", "BOOL", "false", "Promote them to full tiles">,
    Option<"register-tile-sizes", "INT_LIST", "", "Tile a second time">,
    Option<"register-promote", "BOOL", "false", "Promote those tiles">,
    Option<"register-promote-full-tile-pad", "BOOL", "false", "Promote them to full tiles">,
    Option<"pad", "BOOL", "false", "Pad the tiles">,
    Option<"pad-inputs-only", "BOOL", "false", "Pad only along reductions">, PackPaddings, HoistPaddings,
    Option<"decompose", "BOOL", "false", "Decompose convolutions">,
    Option<"generalize", "BOOL", "false", "Generalize named ops">, IteratorInterchange,
    Option<"vectorize", "BOOL", "false", "Vectorize">, VectorizePadding,
    Option<"vectorize-contraction-to", "STRING", "outerproduct", "outerproduct, dot, fma or matrixintrinsics">,
    Option<"split-transfers", "STRING", "none", "Any word but none or false gives transfers a path without masks">,
    Option<"unroll-vector-transfers", "BOOL", "false", "If false, transfers on buffers are loops">,
    Option<"run-enable-pass", "BOOL", "true", "Run linalg-strategy-enable-pass after each step">];
}


// To Triton.

def LinalgToTriton : Pass<"linalg-to-triton"> {
  let summary = "Fuses structured ops and slices on tensors into kernels, and leaves launches in their place";
}

def MarkHostAccesses : FunctionPass<"mark-host-accesses"> {
  let summary = "Puts tt.host_access before the host reads or writes a buffer, and gives launches dense buffers";
}


// From Triton.

def TritonToLinalg : FunctionPass<"triton-to-linalg"> {
  let summary = "Turns the ops on a kernel's tiles into fused Linalg ops on buffers";
}
