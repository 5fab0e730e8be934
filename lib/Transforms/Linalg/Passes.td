include "Base.td"

def Group : PassGroup<"linalg">;

// Rewriting.


// Lowering to loops.

def ConvertToLoops : FunctionPass<"convert-linalg-to-loops"> {
  let summary = "Turns structured ops on buffers into nests of scf.for";
}

def ConvertToParallelLoops : FunctionPass<"convert-linalg-to-parallel-loops"> {
  let summary = "Turns structured ops on buffers into scf.parallel, with scf.for for their reductions";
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

def DecomposeOps : Pass<"linalg-decompose-ops"> {
  let summary = "Rewrites pad, concat, pack, softmax, attention and their like as structured ops, slices and reshapes";
}


// Tiling and strategies.


// From Triton.
