include "Base.td"

def Group : PassGroup<"tritongpu">;

// Layouts.


// Dots.

def AccelerateMatmul : FunctionPass<"tritongpu-accelerate-matmul"> {
  let summary = "Gives each dot a matrix instruction, or multiply-adds, and the layouts for it";
  let options = [Option<"compute-capability", "INT", "80", "The device's compute capability, such as 90">];
}

def DecomposeConversions : FunctionPass<"tritongpu-decompose-conversions"> {
  let summary = "Takes the operands of dots through buffers in shared memory";
}

def FuseTransposition : FunctionPass<"tritongpu-fuse-transposition"> {
  let summary = "Transposes views of shared memory in place of tiles in registers";
}

def InsertFences : FunctionPass<"tritongpu-insert-fences"> {
  let summary = "Adds a proxy fence after the writes to shared memory that wgmma reads";
}


// Warp roles.


// Lowering.

def ConvertToThreads : Pass<"convert-tritongpu-to-threads"> {
  let summary = "Places shared memory and barriers, and turns each kernel into the code of one thread";
}
