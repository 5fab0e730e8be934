include "Base.td"

def Group : PassGroup<"linalg">;

// Rewriting.


// Lowering to loops.


// Bufferization.


// Tiling and strategies.


// From Triton.
