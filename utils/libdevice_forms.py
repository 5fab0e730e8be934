#!/usr/bin/env python3
"""Compiles libdevice's functions while Tiletools is built, to rows for lib/Target/NVIDIA/LibdeviceForms.c.

A kernel that calls only these needs no LLVM. Functions that take pointers or call others cannot be forms.
"""

import argparse
import re
import subprocess
from pathlib import Path

TARGET = ["-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_70", "--nvptx-short-ptr"]
TYPES = {"float": "TT_LL_FLOAT", "double": "TT_LL_DOUBLE", "i32": "32", "i64": "64"}
LOCAL_BYTES = 32  # TT_FORM_LOCAL_BYTES
WRAPPER = """declare {result} @__nv_{name}({operands})
define {result} @form_{name}({operands}) {{
  %y = call {result} @__nv_{name}({operands})
  ret {result} %y
}}
"""


def signatures(tools: Path, libdevice: Path) -> dict[str, list[str]]:
    """The result's type, and then those of the operands."""
    text = subprocess.check_output([tools / "llvm-dis", libdevice, "-o", "-"], text=True)
    found = re.findall(r"^define .*?(\S+) @__nv_(\w+)\((.+?)\)", text, re.MULTILINE)
    types = {
        name: [result, *(operand.split()[0] for operand in operands.split(","))] for result, name, operands in found
    }
    return {name: types[name] for name in sorted(types) if set(types[name]) <= set(TYPES)}


def compile_wrappers(tools: Path, libdevice: Path, functions: dict[str, list[str]]) -> str:
    code = "".join(
        WRAPPER.format(name=name, result=result, operands=", ".join(f"{t} %x{i}" for i, t in enumerate(operands)))
        for name, (result, *operands) in functions.items()
    ).encode()
    steps: list[list[str | Path]] = [
        [tools / "llvm-link", "--suppress-warnings", "--only-needed", "--internalize", "-", libdevice],
        [tools / "opt", *TARGET, "-passes=nvvm-reflect,function(sroa,simplifycfg),always-inline,globaldce"],
        [tools / "llc", *TARGET, "-O1", "--asm-verbose=false"],
    ]
    for step in steps:
        code = subprocess.check_output(step, input=code)
    return code.decode()


def row_of(name: str, types: list[str], body: str, tables: dict[str, str]) -> str:
    """The body gets a scope of its own. A form keeps $, so labels lose theirs."""
    body = " ".join(re.sub(r"//.*|\$", "", body).split()).removesuffix("ret;").replace("ret;", "bra.uni done;")
    body = re.sub(rf"ld\.param\.(b32 %r\d+|b64 %rd\d+), \[form_{name}_param_(\d)\]", r"mov.\1, $\2", body)
    body = re.sub(r"st\.param\.(b32|b64) \[func_retval0\],", r"mov.\1 $r,", body)
    if (local := re.match(r"\.local \.align [48] \.b8 (\w+)\[(\d+)\]; ", body)) and int(local[2]) <= LOCAL_BYTES:
        body = body[local.end() :].replace(local[1], "%_local")
    needs = [line for table, line in tables.items() if re.search(rf"\b{table}\b", body)]
    if re.search(r"\bcall\b|\.param\b|_depot|[#^]", body) or len(needs) > 1:
        return ""
    form = "{ " + body.replace('"', '\\"') + ("done: }" if "done;" in body else "}")
    operands = ", ".join(TYPES[t] for t in types[1:])
    return f'{{"@__nv_{name}", {TYPES[types[0]]}, {{{operands}}}, "{form}", "{"".join(needs)}"}},\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", type=Path, required=True, help="LLVM's folder of programs")
    parser.add_argument("--libdevice", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    options = parser.parse_args()
    functions = signatures(options.tools, options.libdevice)
    ptx = compile_wrappers(options.tools, options.libdevice, functions)
    tables = {found[1]: found[0] for found in re.finditer(r"^\.global .*? (\w+)\[.*;", ptx, re.MULTILINE)}
    bodies = dict(re.findall(r"^\.visible \.func .*? form_(\w+)\(.*?^{(.*?)^}", ptx, re.DOTALL | re.MULTILINE))
    options.output.write_text("".join(row_of(name, types, bodies[name], tables) for name, types in functions.items()))


if __name__ == "__main__":
    main()
