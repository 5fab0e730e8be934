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

def DecomposeOps : Pass<"linalg-decompose-ops"> {
  let summary = "Rewrites pad, concat, pack, softmax, attention and their like as structured ops, slices and reshapes";
}


// Tiling and strategies.


// From Triton.
