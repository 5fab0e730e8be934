include "Base.td"

def Group : PassGroup<"intel">;

def ImexPropagatePackedLayout : FunctionPass<"imex-propagate-packed-layout"> {
  let summary = "Packs the B of each xegpu.dpas as early as it can, also before casts to other widths";
}

def ImexRemoveSingleElemVector : FunctionPass<"imex-remove-single-elem-vector"> {
  let summary = "Computes on scalars in place of vectors of one element";
}

def ImexVectorLinearize : FunctionPass<"imex-vector-linearize"> {
  let summary = "Computes on vectors of one dimension, and moves their elements by shuffles";
}

def ImexXegpuApplyVnniTransformation : FunctionPass<"imex-xegpu-apply-vnni-transformation"> {
  let summary = "Packs the B of each xegpu.dpas, in the load if only ops of one width lie between them";
}

def ImexXegpuHoistTranspose : FunctionPass<"imex-xegpu-hoist-transpose"> {
  let summary = "Transposes a loaded block once, in place of each of its slices";
}

def ImexXegpuOptimizeTranspose : FunctionPass<"imex-xegpu-optimize-transpose"> {
  let summary = "Has a block load do the transposition, and the packing, that follow it";
  let options = [Option<"device", "STRING", "pvc", "The chip whose block loads set the limits">];
}

def XeSinkBlockLoads : FunctionPass<"xe-sink-block-loads"> {
  let summary = "Moves each block load down to its first user, to save registers";
}

def XegpuDealToLanes : FunctionPass<"xegpu-deal-to-lanes"> {
  let summary = "Replaces the loads and products of whole subgroups by the instructions of each lane";
}

def XegpuExpandSubgroups : Pass<"xegpu-expand-subgroups"> {
  let summary = "Gives 16 lanes to each thread of a kernel that is written in XeGPU";
}

// The host and its memory.

def ImexRemoveTemporaries : FunctionPass<"imex-remove-temporaries"> {
  let summary = "Computes in the target of a copy what a temporary buffer held only to be copied there";
  let options = [Option<"distinct-arguments", "BOOL", "true", "Take a function's parameters not to overlap each other or a global">];
}

def ImexLowerMemrefCopy : FunctionPass<"imex-lower-memref-copy"> {
  let summary = "Turns memref.copy into linalg.generic, or into nothing if one allocation can serve for both sides";
  let options = [Option<"only-strided", "BOOL", "false", "Leave a copy between two row-major buffers">];
}

def ImexAddOuterParallelLoop : FunctionPass<"imex-add-outer-parallel-loop"> {
  let summary = "Puts the serial loops at the top of a function in an scf.parallel of one iteration";
  let options = [Option<"max-iterations", "INT", "0", "If not 0, only loops that are known to run at most so often">,
                 Option<"after-launches", "BOOL", "false", "Only loops that follow a launch, or a marked scf.parallel">,
                 Option<"mark", "STRING", "", "An attribute for the new loops">];
}

def InsertGpuAllocs : Pass<"insert-gpu-allocs"> {
  let summary = "Gives launches the device's memory, in place of allocations and as copies of other buffers";
  let options = [Option<"client-api", "STRING", "opencl", "opencl for gpu.alloc, or vulkan for memref.alloc">,
                 Option<"in-regions", "BOOL", "false", "Change just the allocations in regions of #region.gpu_env">,
                 Option<"is-usm-args", "BOOL", "false", "The device reaches a function's parameters as they are">,
                 Option<"only-allocations", "BOOL", "false", "Copy nothing, since the runtime mirrors the host's buffers">];
}

// Types.

def Bf16ToGpu : Pass<"bf16-to-gpu"> {
  let summary = "Has kernels hold bf16 as i16 and compute in f32, and has the host pass them views of i16";
  let options = [Option<"copy-buffers", "BOOL", "true", "Copy a buffer that is not from gpu.alloc; else its kernels keep bf16">];
}

def ImexEmulateNonNativeBf16 : FunctionPass<"imex-emulate-non-native-bf16"> {
  let summary = "Has kernels do the arithmetic of bf16 in f32, and round each result";
}

def CastIndex : FunctionPass<"cast-index"> {
  let summary = "Has kernels multiply and divide indices in 32 bits";
  let options = [Option<"only-provable", "BOOL", "false", "Only where the operands and the result are known to fit">];
}
