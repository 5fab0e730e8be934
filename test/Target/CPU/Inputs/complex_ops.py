"""Checks each op of the complex dialect, as machine code, against NumPy."""

import subprocess
import sys
from pathlib import Path

import numpy as np

UNARY = {
    "neg": np.negative,
    "conj": np.conj,
    "sign": lambda z: z / np.where(z == 0, 1, abs(z)),
    "rsqrt": lambda z: 1 / np.sqrt(z),
    **{f.__name__: f for f in (np.angle, np.exp, np.expm1, np.log, np.log1p, np.sqrt, np.sin, np.cos, np.tan, np.tanh)},
    "abs": np.abs,
}
BINARY = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "pow": np.power, "eq": np.equal}
BINARY["neq"] = np.not_equal
RESULTS = {"abs": "f32", "angle": "f32", "eq": "i1", "neq": "i1"}
C = "complex<f32>"

scratch = Path(sys.argv[1])
scratch.mkdir(exist_ok=True)
x = np.array([1 + 2j, -3 + 0.5j, -4, -0.25 - 7j, 1e-4 - 2e-4j, 30j, 2, 0.3 - 0.1j], "c8")
y = np.array([1 + 2j, 2, 0.5, -1j, 1 + 1e-3j, -0.5 + 0.1j, 3, 0.3], "c8")
np.save(scratch / "x.npy", x)
np.save(scratch / "y.npy", y)
names = [*UNARY, *BINARY]
types = [f"tensor<8x{RESULTS.get(name, C)}>" for name in names]
text = f"func.func @main(%x: tensor<8x{C}>, %y: tensor<8x{C}>) -> ({', '.join(types)}) {{\n"
for name, tensor in zip(names, types, strict=True):
    text += f"""%{name} = tensor.generate {{
    ^bb0(%i: index):
      %a = tensor.extract %x[%i] : tensor<8x{C}>
      %b = tensor.extract %y[%i] : tensor<8x{C}>
      %c = complex.{name} %a{", %b" * (name in BINARY)} : {C}
      tensor.yield %c : {RESULTS.get(name, C)}
    }} : {tensor}\n"""
text += f"return {', '.join('%' + name for name in names)} : {', '.join(types)}\n}}"
results = [f"--result={number}={name}.npy" for number, name in enumerate(names)]
command = ["tt-run", "--device=cpu", "--arg=@x.npy", "--arg=@y.npy", *results]
subprocess.run(command, input=text, text=True, cwd=scratch, check=True)
for name in names:
    wanted = UNARY[name](x.astype("c16")) if name in UNARY else BINARY[name](x.astype("c16"), y.astype("c16"))
    np.testing.assert_allclose(np.load(scratch / f"{name}.npy"), wanted, rtol=3e-7, err_msg=name)
