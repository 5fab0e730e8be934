include "Base.td"

def Group : PassGroup<"cpu_target">;

def SetTarget : Pass<"cpu-set-target"> {
  let summary = "Records the CPU as the module's target, and the launch options";
  let options = [
    Option<"cpu", "STRING", "native", "The processor, if not the one that translates the module">,
    Option<"fp-fusion", "BOOL", "true", "Whether a multiply and an add may be fused">,
    Option<"cooperative", "BOOL", "false", "Whether all programs must run at once">,
  ];
}

def ExpandComplex : Pass<"cpu-expand-complex"> {
  let summary = "Spells complex arithmetic with ops on the real and imaginary parts";
}

def StreamKernels : FunctionPass<"cpu-stream-kernels"> {
  let summary = "Has one pass of a kernel prefetch the tiles of another, and marks stores that may bypass the caches";
}

def DropMasks : FunctionPass<"cpu-drop-masks"> {
  let summary = "Gives the linalg.generic ops of Triton kernels copies without masks, for tiles within their bounds";
}

def VectorizeKernels : FunctionPass<"cpu-vectorize-kernels"> {
  let summary = "Turns the linalg.generic ops of Triton kernels, with their pointer accesses, into loops over vectors";
  let options = [Option<"lanes", "INT", "16", "The elements of a vector">];
}

def PrefetchPanels : Pass<"cpu-prefetch-panels"> {
  let summary = "Has the register tiles that read one panel of a packed constant prefetch the next";
  let options = [Option<"cache-bytes", "INT", "524288", "The second-level cache. Panels of over a quarter of it are left alone">];
}

def SinkBroadcasts : Pass<"cpu-sink-broadcasts"> {
  let summary = "Moves the load of an element that a loop only broadcasts to the first use of the vector";
}

def RemoveLayouts : FunctionPass<"cpu-remove-layouts"> {
  let summary = "Takes TritonGPU IR back to plain tiles, with stack memory for shared memory";
}
