#!/usr/bin/env python3
"""Prints a kernel that repeats one construct, to show how the compiler scales with it.

Each takes two arrays of halves, and the loops' length n. The first holds n elements, and a 64x64 tile for each round.
"""

import argparse
from collections.abc import Callable

TILE, SUMS = "tensor<64x64xf16>", "tensor<64x64xf32>"
OFFSETS, POINTERS = "tensor<64x64xi32>", "tensor<64x64x!tt.ptr<f16>>"
HINT = "{tt.divisibility = 16 : i32}"


def kernel(name: str, body: str, result: str) -> str:
    """The body starts from the sums %s0, and may use the tile %first."""
    return f"""tt.func public @{name}(%x: !tt.ptr<f16> {HINT}, %y: !tt.ptr<f16> {HINT}, %n: i32 {HINT}) {{
  %zero = arith.constant 0 : i32
  %step = arith.constant 4096 : i32
  %s0 = arith.constant dense<0.0> : {SUMS}
  %range = tt.make_range {{start = 0 : i32, end = 64 : i32}} : tensor<64xi32>
  %width = arith.constant dense<64> : tensor<64xi32>
  %starts = arith.muli %range, %width : tensor<64xi32>
  %column = tt.expand_dims %starts {{axis = 1 : i32}} : tensor<64xi32> -> tensor<64x1xi32>
  %row = tt.expand_dims %range {{axis = 0 : i32}} : tensor<64xi32> -> tensor<1x64xi32>
  %down = tt.broadcast %column : tensor<64x1xi32> -> {OFFSETS}
  %across = tt.broadcast %row : tensor<1x64xi32> -> {OFFSETS}
  %offsets = arith.addi %down, %across : {OFFSETS}
  %xs = tt.splat %x : !tt.ptr<f16> -> {POINTERS}
  %ys = tt.splat %y : !tt.ptr<f16> -> {POINTERS}
  %x_tile = tt.addptr %xs, %offsets : {POINTERS}, {OFFSETS}
  %y_tile = tt.addptr %ys, %offsets : {POINTERS}, {OFFSETS}
  %first = tt.load %y_tile : {POINTERS}
{body}  %result = arith.truncf {result} : {SUMS} to {TILE}
  tt.store %y_tile, %result : {POINTERS}
  tt.return
}}
"""


def load(k: int, start: str) -> str:
    """Defines %t{k} as the tile that lies k tiles behind the offset `start`."""
    return f"""  %c{k} = arith.constant {4096 * k} : i32
  %o{k} = arith.addi {start}, %c{k} : i32
  %os{k} = tt.splat %o{k} : i32 -> {OFFSETS}
  %p{k} = tt.addptr %x_tile, %os{k} : {POINTERS}, {OFFSETS}
  %t{k} = tt.load %p{k} : {POINTERS}
"""


def add(k: int, sums: str, result: str) -> str:
    return f"  %w{k} = arith.extf %t{k} : {TILE} to {SUMS}\n  {result} = arith.addf {sums}, %w{k} : {SUMS}\n"


def dot(k: int, sums: str, result: str) -> str:
    return f"  {result} = tt.dot %first, %t{k}, {sums} : {TILE} * {TILE} -> {SUMS}\n"


def loop(results: str, carried: dict[str, str], body: str, yielded: list[str]) -> str:
    inits, types = ", ".join(f"{name} = {init}" for name, init in carried.items()), ", ".join([SUMS] * len(carried))
    return f"""  {results} = scf.for %i = %zero to %n step %step iter_args({inits}) -> ({types}) : i32 {{
{body}  scf.yield {", ".join(yielded)} : {types}
  }}
"""


def row_of_loops(rounds: int, use: Callable[[int, str, str], str]) -> str:
    parts = (loop(f"%s{k + 1}", {"%a": f"%s{k}"}, load(k, "%i") + use(k, "%a", "%b"), ["%b"]) for k in range(rounds))
    return kernel("main", "".join(parts), f"%s{rounds}")


def dots_in_loop(rounds: int) -> str:
    body = "".join(load(k, "%i") + dot(k, f"%a{k}", f"%a{k + 1}") for k in range(rounds))
    return kernel("main", loop("%s1", {"%a0": "%s0"}, body, [f"%a{rounds}"]), "%s1")


def carried_tiles(rounds: int) -> str:
    """Each trip hands every tile on to the next."""
    body = "".join(load(k, "%i") + add(k, f"%a{k - 1 if k else rounds - 1}", f"%b{k}") for k in range(rounds))
    carried = {f"%a{k}": "%s0" for k in range(rounds)}
    return kernel("main", loop(f"%all:{rounds}", carried, body, [f"%b{k}" for k in range(rounds)]), "%all#0")


def many_kernels(rounds: int) -> str:
    return "".join(kernel(f"k{k}" if k else "main", load(k, "%n") + add(k, "%s0", "%s1"), "%s1") for k in range(rounds))


FORMS: dict[str, Callable[[int], str]] = {
    "loops": lambda rounds: row_of_loops(rounds, add),
    "dot_loops": lambda rounds: row_of_loops(rounds, dot),
    "dots_in_loop": dots_in_loop,
    "carried": carried_tiles,
    "kernels": many_kernels,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("form", choices=FORMS)
    parser.add_argument("rounds", type=int)
    options = parser.parse_args()
    print(FORMS[options.form](options.rounds), end="")
