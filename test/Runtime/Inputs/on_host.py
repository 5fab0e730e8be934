"""Compiles the LLVM IR of tt-translate for an AMD target, from standard input, into a library for the host.

The chip's intrinsics become calls of HostWaves.c, and OCML's functions those of the C library. A kernel takes HIP's
array of pointers to its arguments. Usage: on_host.py OUTPUT.so
"""

import re
import subprocess
import sys

LDS_START = 1 << 20
CALL = re.compile(r"call (<[^>]*>|ptr addrspace\(4\)|\w+) @(host_\w+|libm\.\w+)\((.*)\)")
# For each v_mfma: the type of an operand, and the same bits as elements.
FACTORS = {
    "f32_16x16x16f16": ("<4 x half>", 4, "half"),
    "f32_16x16x16bf16_1k": ("<4 x i16>", 4, "bfloat"),
    "f32_16x16x4f32": ("float", 1, "float"),
    "f32_16x16x8_xf32": ("<2 x float>", 2, "float"),
    "f64_16x16x4f64": ("double", 1, "double"),
    "i32_16x16x16i8": ("i32", 4, "i8"),
    "i32_16x16x32_i8": ("i64", 8, "i8"),
}
# The C library of GCC 12 lacks this.
TO_BFLOAT = """
define hidden bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %bias = add i32 %odd, 32767
  %sum = add i32 %bits, %bias
  %rounded = lshr i32 %sum, 16
  %nan = fcmp uno float %x, %x
  %wide = select i1 %nan, i32 32704, i32 %rounded
  %narrow = trunc i32 %wide to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
}"""


def types_of(arguments):
    return [item.split()[0] for item in re.sub(r"\([^()]*(\([^()]*\)[^()]*)*\)", "", arguments).split(", ") if item]


def mfma(name):
    operand, run, element = FACTORS[name]
    elements, wide = f"<{run} x {element}>", f"<{run} x double>"
    sums = "<4 x " + {"f32": "float>", "f64": "double>", "i32": "i32>"}[name[:3]]
    widen = {"i8": "sitofp", "double": "bitcast"}.get(element, "fpext")
    narrow, add = {"f32": ("fptrunc", "fadd"), "f64": ("bitcast", "fadd"), "i32": ("fptosi", "add")}[name[:3]]
    return f"""
define internal {sums} @host_mfma_{name}({operand} %a, {operand} %b, {sums} %c, i32, i32, i32) noinline {{
  %a.at = alloca [16 x double], align 64
  %b.at = getelementptr double, ptr %a.at, i32 {run}
  %a.1 = bitcast {operand} %a to {elements}
  %b.1 = bitcast {operand} %b to {elements}
  %a.2 = {widen} {elements} %a.1 to {wide}
  %b.2 = {widen} {elements} %b.1 to {wide}
  store {wide} %a.2, ptr %a.at
  store {wide} %b.2, ptr %b.at
  call void @host_mfma(ptr %a.at, i32 {run}, i32 {int(element == "double")}, ptr %a.at)
  %wide = load <4 x double>, ptr %a.at
  %products = {narrow} <4 x double> %wide to {sums}
  %d = {add} {sums} %c, %products
  ret {sums} %d
}}"""


def rsqrt(name, kind):
    return f"""
define internal {kind} @{name}({kind} %x) {{
  %root = call {kind} @llvm.sqrt({kind} %x)
  %result = fdiv {kind} 1.0, %root
  ret {kind} %result
}}"""


def kernel_header(match):
    lines = [f"define void @{match[1]}(ptr %arguments) {{"]
    for i, parameter in enumerate(filter(None, match[2].split(", "))):
        kind, name = parameter.rsplit(" ", 1)
        lines.append(f"  {name}.slot = getelementptr ptr, ptr %arguments, i32 {i}")
        lines += [f"  {name}.at = load ptr, ptr {name}.slot", f"  {name} = load {kind}, ptr {name}.at"]
    return "\n".join([*lines, f"  br label %{match[3]}", f"{match[3]}:"])


def retarget(text):
    text = text.replace(", addrspace(5)", "")
    text = re.sub(r"addrspacecast ptr addrspace\(5\)", "bitcast ptr", text)
    text = re.sub(r"(?m)^(target |declare .*@(__oc|llvm\.amdgcn)|@\$shared).*", "", text)
    text = re.sub(r"ptrtoint \(ptr addrspace\(3\) @\$shared\d+ to i32\)", str(LDS_START), text)
    text = re.sub(r"define amdgpu_kernel void @(\S+?)\((.*)\) convergent.*\n(\w+):", kernel_header, text)
    text = text.replace("@llvm.amdgcn.exp2.", "@llvm.exp2.").replace("@llvm.trap", "@host_trap")
    text = re.sub(r"@(?:llvm\.amdgcn\.|__ockl_)([\w.]+)", lambda m: "@host_" + m[1].replace(".", "_"), text)
    text = re.sub(r"@__ocml_(\w+)_f(32|64)", lambda m: f"@libm.{m[1]}{'f' * (m[2] == '32')}", text)
    called = {name: (result, arguments) for result, name, arguments in CALL.findall(text)}
    for name, (result, arguments) in called.items():
        if name.startswith("host_mfma_"):
            text += mfma(name.removeprefix("host_mfma_"))
        elif name.startswith("libm.rsqrt"):
            text += rsqrt(name, result)
        else:
            text += f"\ndeclare {result} @{name}({', '.join(types_of(arguments))})"
    return text.replace("@libm.", "@") + TO_BFLOAT + "\ndeclare void @host_mfma(ptr, i32, i32, ptr)\n"


output = sys.argv[1]
compile_ir = ["llc", "-O1", "-mcpu=native", "-relocation-model=pic", "-filetype=obj", "-o", f"{output}.o"]
subprocess.run(compile_ir, input=retarget(sys.stdin.read()), text=True, check=True)
subprocess.run(["cc", "-shared", f"{output}.o", "-o", output, "-lm"], check=True)
