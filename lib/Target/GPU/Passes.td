include "Base.td"

def Group : PassGroup<"gpu_target">;

def SetTarget : Pass<"gpu-set-target"> {
  let summary = "Records the target, the hints and the launch options in the module";
  let options = [
    Option<"target", "STRING", "sm_90a", "The chip">,
    Option<"num-warps", "INT", "0", "The hint for the warps of a block, or 0 for none">,
    Option<"num-stages", "INT", "0", "The hint for the stages of pipelined loops, or 0 for none">,
    Option<"maxnreg", "INT", "0", "The most registers of a thread, or 0 for no limit">,
    Option<"num-ctas", "INT", "0", "Triton's blocks for each program, or 0 if not given">,
    Option<"fp-fusion", "BOOL", "true", "Whether a multiply and an add may be fused">,
    Option<"cooperative", "BOOL", "false", "Whether all programs must run at once">,
    Option<"pdl", "BOOL", "false", "Whether the launch may overlap the end of the one before">,
  ];
}

def ModuleToBinary : Pass<"gpu-module-to-binary"> {
  let summary = "Replaces each gpu.module by a gpu.binary with its machine code";
  let options = [
    Option<"handler", "STRING", "", "The offloading handler to record, as an attribute">,
    Option<"format", "STRING", "fatbin", "llvm, isa (assembly), bin (an object), or fatbin, which tt-run launches">,
    Option<"opts", "STRING", "", "Options for ptxas or ld.lld">,
    Option<"l", "STRING", "", "Bitcode files to link, separated by commas">,
    Option<"toolkit", "STRING", "", "The CUDA Toolkit or ROCm whose programs and libraries to use">,
    Option<"section", "STRING", "", "The ELF section to record for the code">,
  ];
}
