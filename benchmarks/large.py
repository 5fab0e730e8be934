#!/usr/bin/env python3
"""Measures the tools' CPU time and memory on long kernels and on a heavy model, each at two sizes ten times apart."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from long_kernels import FORMS

TILE, POINTERS = "tensor<256xf32>", "tensor<256x!tt.ptr<f32>>"
SIDE = 1024  # a matrix of weights has 4 MiB


def write_kernel(path: Path, ops: int) -> None:
    """Each round loads, computes, sums a row and stores."""
    with path.open("w") as file:
        file.write(f"""tt.func public @long(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>) {{
  %i = tt.make_range {{start = 0 : i32, end = 256 : i32}} : tensor<256xi32>
  %xs = tt.splat %x : !tt.ptr<f32> -> {POINTERS}
  %ys = tt.splat %y : !tt.ptr<f32> -> {POINTERS}
  %v0 = arith.constant dense<1.0> : {TILE}
""")
        for n in range(ops // 14):
            file.write(f"""  %c{n} = arith.constant dense<{256 * n}> : tensor<256xi32>
  %o{n} = arith.addi %i, %c{n} : tensor<256xi32>
  %p{n} = tt.addptr %xs, %o{n} : {POINTERS}, tensor<256xi32>
  %l{n} = tt.load %p{n} : {POINTERS}
  %m{n} = arith.mulf %l{n}, %v{n} : {TILE}
  %e{n} = math.absf %m{n} : {TILE}
  %r{n} = "tt.reduce"(%e{n}) <{{axis = 0 : i32}}> ({{
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }}) : ({TILE}) -> f32
  %s{n} = tt.splat %r{n} : f32 -> {TILE}
  %v{n + 1} = arith.divf %e{n}, %s{n} : {TILE}
  %q{n} = tt.addptr %ys, %o{n} : {POINTERS}, tensor<256xi32>
  tt.store %q{n}, %v{n + 1} : {POINTERS}
""")
        file.write("  tt.return\n}\n")


def write_form(form: str, path: Path, ops: int) -> None:
    ops_of_round = FORMS[form](2).count("\n") - FORMS[form](1).count("\n")
    path.write_text(FORMS[form](ops // ops_of_round))


def write_model(path: Path, megabytes: int) -> None:
    row, matrix, layers = f"tensor<1x{SIDE}xf32>", f"tensor<{SIDE}x{SIDE}xf32>", megabytes // 4
    with path.open("w") as file:
        file.write(f"func.func @main(%x0: {row}) -> {row} {{\n  %zeros = arith.constant dense<0.0> : {row}\n")
        for n in range(layers):
            file.write(f"  %w{n} = arith.constant dense_resource<w{n}> : {matrix}\n")
            file.write(
                f"  %x{n + 1} = linalg.matmul ins(%x{n}, %w{n} : {row}, {matrix}) outs(%zeros : {row}) -> {row}\n"
            )
        file.write(f"  return %x{layers} : {row}\n}}\n{{-# dialect_resources: {{builtin: {{\n")
        for n in range(layers):
            file.write(
                f'{"," if n else ""}w{n}: "0x04000000{n % 256:02X}{n // 256:02X}003A{"0000803A" * (SIDE**2 - 1)}"\n'
            )
        file.write("}} #-}\n")


ARRAYS = "--arg=random:2097152 --arg=empty:2097152"
CASES = {
    "kernel-read": "tt-opt {}",
    "kernel-check": f"tt-run {{}} --device=interp --check {ARRAYS}",
    "kernel-sm_90a": "tt-opt {} --target=sm_90a",
    "kernel-ptx": "tt-opt {} --target=sm_90a | tt-translate --emit=asm",
    "kernel-cpu": "tt-opt {} --target=cpu",
    "kernel-cpu-run": f"tt-run {{}} --device=cpu {ARRAYS}",
    "model-sm_90a": "tt-opt {} --target=sm_90a",
    "model-cpu-run": f"tt-run {{}} --device=cpu --arg=random:1x{SIDE}",
    "model-cpu-pipe": f"tt-opt {{}} --target=cpu | tt-translate | tt-run --arg=random:1x{SIDE}",
    **{f"{form}-{target}": f"tt-opt {{}} --target={target}" for form in FORMS for target in ("sm_90a", "cpu")},
}


def measure(command: str, tools: Path) -> tuple[float, float]:
    """Seconds, and the most megabytes of any one process."""
    environment = {**os.environ, "PATH": f"{tools}:{os.environ['PATH']}"}
    with subprocess.Popen(command, shell=True, env=environment, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--ops", type=int, default=100_000, help="of the larger kernel")
    parser.add_argument("--megabytes", type=int, default=1040, help="of the larger model's weights")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder:
        for case in options.cases:
            kind = case.split("-")[0]
            write = {"kernel": write_kernel, "model": write_model}.get(kind, partial(write_form, kind))
            size = options.megabytes if kind == "model" else options.ops
            costs = []
            for part in size // 10, size:
                file = Path(folder, f"{kind}-{part}.mlir")
                if not file.exists():
                    write(file, part)
                costs.append(measure(CASES[case].format(shlex.quote(str(file))), options.bin))
            (few_seconds, few_megabytes), (seconds, megabytes) = costs
            time = f"{seconds:7.2f} s {seconds / few_seconds:5.1f}x"
            print(f"{case:20}{time}{megabytes:8.0f} MB {megabytes / few_megabytes:5.1f}x", flush=True)


if __name__ == "__main__":
    main()
