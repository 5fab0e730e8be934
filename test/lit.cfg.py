"""lit's settings. The parameters come from build/bin/tt-lit."""

import os
import shutil
from pathlib import Path

import lit.formats

build = Path(lit_config.params["build"])
sanitized = "-fsanitize" in lit_config.params["cc"]

config.name = "Tiletools"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".ttir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join([str(build / "bin"), lit_config.params["path"], os.environ["PATH"]])
config.environment["TMPDIR"] = str(build / "test")  # for the reproducers of passes that fail
config.substitutions.append(("%python", lit_config.params["python"]))
same_results = Path(__file__).parent / "Transforms/Linalg/Inputs/same-results.py"
config.substitutions.append(("%same_results", f"{lit_config.params['python']} {same_results}"))
include = Path(__file__).parent.parent / "include"
config.substitutions.append(("%cc", f"{lit_config.params['cc']} -I{include}"))
config.substitutions.append(("%lib", str(build / "lib")))
config.substitutions.append(("%examples", str(Path(__file__).parent.parent / "examples")))

if Path("/dev/nvidiactl").exists():
    config.available_features.add("cuda")
if "avx2" in Path("/proc/cpuinfo").read_text():
    config.available_features.add("avx2")
for tool in ("ptxas", "cuobjdump", "aarch64-linux-gnu-gcc"):
    if shutil.which(tool):
        config.available_features.add(tool)
# Intel's compiler and the emulator are slow, and the sanitizers do not see into them.
if shutil.which("ocloc") and shutil.which("iga64") and not sanitized:
    config.available_features.add("ocloc")
if shutil.which("qemu-aarch64") and not sanitized:
    config.available_features.add("qemu-aarch64")
# Intel's driver for GPUs opens a library with RTLD_DEEPBIND, at which AddressSanitizer ends the process.
if sanitized:
    config.environment["ZE_ENABLE_ALT_DRIVERS"] = os.devnull
if (build / "lib/libdevice.10.bc").exists():
    config.available_features.add("libdevice")
if (build / "mock-cuda/libcuda.so.1").exists():
    config.available_features.add("mock-cuda")
    config.substitutions.append(("%cuda_flags", f"-isystem {lit_config.params['cuda']}"))
    config.substitutions.append(("%mock_cuda", f"LD_LIBRARY_PATH={build / 'mock-cuda'}"))
    config.substitutions.append(("%simulate", f"env MOCK_CUDA_RUN=1 LD_LIBRARY_PATH={build / 'mock-cuda'}"))
if (build / "lib/ocml.bc").exists():
    config.available_features.add("device-libs")
if Path(lit_config.params["comgr"]).is_file():
    config.available_features.add("comgr")
    config.substitutions.append(("%comgr", lit_config.params["comgr"]))
if (build / "mock-hip/libamdhip64.so").exists():
    mock_hip = f"LD_LIBRARY_PATH={build / 'mock-hip'}"
    config.available_features.add("mock-hip")
    config.substitutions.append(("%mock_hip", mock_hip))
    # AddressSanitizer cannot follow the coroutines.
    if not sanitized:
        config.available_features.add("host-waves")
        script = Path(__file__).parent / "Runtime/Inputs/run-on-host.sh"
        config.substitutions.append(("%run_on_host", f"env {mock_hip} sh {script}"))
if (build / "lib/libOpenCL-cpu.so").exists():
    intel = (build / "lib/libOpenCL-cpu.so").readlink().parent.parent
    config.available_features.add("spirv-tools")
    config.substitutions += [(f"%{tool}", str(intel / "bin" / tool)) for tool in ("spirv-val", "spirv-as", "spirv-dis")]
    # Intel's runtime does not free all that it allocates. Only its own device is listed, and no GPU.
    opencl = f"ASAN_OPTIONS=detect_leaks=0 OCL_ICD_VENDORS={intel / 'etc/OpenCL/vendors'}"
    if sanitized:  # the sanitizers load the C++ library first, and the system's may be too old for that runtime
        opencl += f" LD_LIBRARY_PATH={intel / 'lib'}"
    config.substitutions.append(("%opencl", opencl))
    if (driver := build / "test-level-zero/libTestLevelZero.so").exists():
        checks = " ".join(
            f"ZE_ENABLE_{name}=1" for name in ("VALIDATION_LAYER", "PARAMETER_VALIDATION", "HANDLE_LIFETIME")
        )
        level_zero = (
            f"ASAN_OPTIONS=detect_leaks=0 LD_LIBRARY_PATH={intel / 'lib'} ZE_ENABLE_ALT_DRIVERS={driver} {checks}"
        )
        config.available_features |= {"opencl", "level-zero"}
        config.substitutions.append(("%level_zero", level_zero))
