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
