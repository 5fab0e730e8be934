include "Base.td"

def Group : PassGroup<"intel_target">;

def ClientAPI : Option<"client-api", "STRING", "opencl", "opencl, which Level Zero follows, or vulkan">;

def SetCapabilities : Pass<"set-spirv-capabilities"> {
  let summary = "Gives each gpu.module the SPIR-V version, capabilities and extensions that its code may use";
  let options = [ClientAPI];
}

def SetAbiAttrs : Pass<"set-spirv-abi-attrs"> {
  let summary = "Marks each kernel as a SPIR-V entry point, with the sizes of its blocks and subgroups";
  let options = [ClientAPI];
}

def ConvertToSPIRV : Pass<"convert-gpu-to-spirv"> {
  let summary = "Puts a spirv.module before each gpu.module at thread level, with the same kernels";
}

def Serialize : Pass<"serialize-spirv"> {
  let summary = "Writes each spirv.module as words, in the attribute gpu.binary of its gpu.module";
}
