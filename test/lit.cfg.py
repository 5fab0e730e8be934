"""lit's settings. The parameters come from build/bin/tt-lit."""

import os
import shutil
from pathlib import Path

import lit.formats

build = Path(lit_config.params["build"])

config.name = "Tiletools"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".ttir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join([str(build / "bin"), lit_config.params["path"], os.environ["PATH"]])
config.substitutions.append(("%python", lit_config.params["python"]))
config.substitutions.append(("%examples", str(Path(__file__).parent.parent / "examples")))

if Path("/dev/nvidiactl").exists():
    config.available_features.add("cuda")
for tool in ("ptxas", "cuobjdump"):
    if shutil.which(tool):
        config.available_features.add(tool)
if (build / "lib/libdevice.10.bc").exists():
    config.available_features.add("libdevice")
if (build / "mock-cuda/libcuda.so.1").exists():
    config.available_features.add("mock-cuda")
    config.substitutions.append(("%mock_cuda", f"LD_LIBRARY_PATH={build / 'mock-cuda'}"))
