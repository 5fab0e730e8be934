#!/usr/bin/env python3
"""Compiles libdevice's common functions while Tiletools is built, to rows for lib/Target/NVIDIA/PtxForms.c.

A kernel that calls only these needs no LLVM. Functions with tables or local memory, as sinf has, cannot be forms.
"""

import argparse
import re
import subprocess
from pathlib import Path

NAMES = ["erff", "expf", "expm1f", "log1pf", "log2f", "logf", "tanhf"]
CHIP = 70
TARGET = ["-mtriple=nvptx64-nvidia-cuda", f"-mcpu=sm_{CHIP}"]
WRAPPER = """declare float @__nv_{0}(float)
define float @{0}(float %x) {{
  %y = call float @__nv_{0}(float %x)
  ret float %y
}}
"""


def compile_wrappers(tools: Path, libdevice: Path) -> str:
    code = "".join(WRAPPER.format(name) for name in NAMES).encode()
    steps: list[list[str | Path]] = [
        [tools / "llvm-link", "--suppress-warnings", "--only-needed", "--internalize", "-", libdevice],
        [tools / "opt", *TARGET, "-passes=nvvm-reflect,function(sroa,simplifycfg),always-inline,globaldce"],
        [tools / "llc", *TARGET, "-O1", "--asm-verbose=false"],
    ]
    for step in steps:
        code = subprocess.check_output(step, input=code)
    return code.decode()


def row_of(ptx: str, name: str) -> str:
    """The function's body in a scope of its own, if it is only arithmetic. A form keeps $, so labels lose theirs."""
    [body] = re.findall(rf"\b{name}\(.*?^{{(.*?)^}}", ptx, re.DOTALL | re.MULTILINE)
    body = " ".join(re.sub(r"//.*|\$", "", body).split()).removesuffix("ret;")
    body = re.sub(rf"ld\.param\.b32 (%\w+), \[{name}_param_0\]", r"mov.b32 \1, $0", body)
    body = re.sub(r"st\.param\.b32 \[func_retval0\],", "mov.b32 $r,", body)
    if re.search(r"\b(ret|call|ld|st)\b|[#^]", body):
        return ""
    return f'{{"@__nv_{name}", F32, F32, "{{ {body}}}", {CHIP}}},\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", type=Path, required=True, help="LLVM's folder of programs")
    parser.add_argument("--libdevice", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    options = parser.parse_args()
    ptx = compile_wrappers(options.tools, options.libdevice)
    options.output.write_text("".join(row_of(ptx, name) for name in NAMES))


if __name__ == "__main__":
    main()
