"""Writes seeded random kernels that move integers every way, and runs each before and after it gets layouts."""

import argparse
import itertools
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

MOST_ELEMENTS = 1024
MOST_STORES = 64
Shape = tuple[int, ...]


def tensor(shape: Shape, element: str = "i32") -> str:
    return f"tensor<{'x'.join(map(str, shape))}x{element}>"


@dataclass
class Value:
    name: str
    shape: Shape

    @property
    def type(self) -> str:
        return tensor(self.shape)


class Kernel:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.names = self.stores = self.depth = 0
        self.values = [self.load(self.shape_of(2 ** self.random.randint(3, 10)))]

    def name(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def emit(self, text: str, shape: Shape = ()) -> Value:
        value = Value(self.name(), shape)
        self.lines.append(f"{value.name} = {text}")
        return value

    def shape_of(self, elements: int) -> Shape:
        bits = elements.bit_length() - 1
        cuts = [
            0,
            *sorted(self.random.randint(0, bits) for _ in range(self.random.randint(0, 2))),
            bits,
        ]
        return tuple(2 ** (b - a) for a, b in itertools.pairwise(cuts))

    def view(self, op: str, x: Value, shape: Shape, attributes: str = "") -> Value:
        return self.emit(f"tt.{op} {x.name} {attributes} : {x.type} -> {tensor(shape)}", shape)

    def constant(self, number: int, shape: Shape) -> Value:
        return self.emit(f"arith.constant dense<{number}> : {tensor(shape)}", shape)

    def binary(self, op: str, x: Value, y: Value) -> Value:
        return self.emit(f"arith.{op} {x.name}, {y.name} : {x.type}", x.shape)

    def offsets(self, shape: Shape, start: int) -> Value:
        """Dense offsets, with the dimensions in a random order."""
        total, stride = self.constant(start, shape), 1
        for dim in self.random.sample(range(len(shape)), len(shape)):
            size = shape[dim]
            line = self.emit(
                f"tt.make_range {{start = 0 : i32, end = {size} : i32}} : {tensor((size,))}",
                (size,),
            )
            line = self.binary("muli", line, self.constant(stride, (size,)))
            line = self.view(
                "reshape",
                line,
                tuple(size if d == dim else 1 for d in range(len(shape))),
            )
            total = self.binary("addi", total, self.view("broadcast", line, shape))
            stride *= size
        return total

    def pointers(self, base: str, offsets: Value) -> tuple[str, str]:
        kind = tensor(offsets.shape, "!tt.ptr<i32>")
        start = self.emit(f"tt.splat {base} : !tt.ptr<i32> -> {kind}")
        return self.emit(f"tt.addptr {start.name}, {offsets.name} : {kind}, {offsets.type}").name, kind

    def load(self, shape: Shape) -> Value:
        pointers, kind = self.pointers("%in", self.offsets(shape, self.random.choice([0, 1, 2, 64])))
        return self.emit(f"tt.load {pointers} : {kind}", shape)

    def store(self, x: Value) -> Value:
        if self.stores < MOST_STORES:
            pointers, kind = self.pointers("%out", self.offsets(x.shape, self.stores * MOST_ELEMENTS))
            self.lines.append(f"tt.store {pointers}, {x.name} : {kind}")
            self.stores += 1
        return x

    def like(self, x: Value) -> Value:
        fitting = [v for v in self.values if math.prod(v.shape) == math.prod(x.shape)]
        choice = self.random.random()
        if choice < 0.4 or not fitting:
            return self.load(x.shape) if choice < 0.25 else self.offsets(x.shape, 0)
        return self.view("reshape", self.random.choice(fitting), x.shape)

    def mix(self, x: Value) -> Value:
        return self.binary(self.random.choice(["addi", "xori", "subi"]), x, self.like(x))

    def reshape(self, x: Value) -> Value:
        return self.view("reshape", x, self.shape_of(math.prod(x.shape)))

    def transpose(self, x: Value) -> Value:
        order = self.random.sample(range(len(x.shape)), len(x.shape))
        return self.view(
            "trans",
            x,
            tuple(x.shape[d] for d in order),
            f"{{order = array<i32: {str(order)[1:-1]}>}}",
        )

    def combine(self, op: str, x: Value, attributes: str, shape: Shape) -> Value:
        a, b, c = self.name(), self.name(), self.name()
        region = f"^bb0({a}: i32, {b}: i32): {c} = arith.addi {a}, {b} : i32 tt.{op}.return {c} : i32"
        return self.emit(
            f'"tt.{op}"({x.name}) <{{{attributes}}}> ({{{region}}}) : ({x.type}) -> {tensor(shape)}',
            shape,
        )

    def reduce(self, x: Value) -> Value:
        if len(x.shape) < 2:
            return self.reshape(x)
        axis = self.random.randrange(len(x.shape))
        rest = self.combine("reduce", x, f"axis = {axis} : i32", x.shape[:axis] + x.shape[axis + 1 :])
        self.values.append(rest)
        rest = self.mix(rest) if self.random.random() < 0.5 else rest
        column = self.view(
            "expand_dims",
            rest,
            (*x.shape[:axis], 1, *x.shape[axis + 1 :]),
            f"{{axis = {axis} : i32}}",
        )
        return self.binary("addi", self.view("broadcast", column, x.shape), self.like(x))

    def scan(self, x: Value) -> Value:
        reverse = self.random.choice(["true", "false"])
        return self.combine(
            "scan",
            x,
            f"axis = {self.random.randrange(len(x.shape))} : i32, reverse = {reverse}",
            x.shape,
        )

    def join(self, x: Value) -> Value:
        if math.prod(x.shape) == MOST_ELEMENTS:
            return self.split(x)
        shape = (*x.shape, 2)
        return self.emit(
            f"tt.join {x.name}, {self.like(x).name} : {x.type} -> {tensor(shape)}",
            shape,
        )

    def split(self, x: Value) -> Value:
        if math.prod(x.shape) < 2:
            return x
        half = self.shape_of(math.prod(x.shape) // 2)
        pairs, first, second = (
            self.view("reshape", x, (*half, 2)),
            self.name(),
            self.name(),
        )
        self.lines.append(f"{first}, {second} = tt.split {pairs.name} : {pairs.type} -> {tensor(half)}")
        self.values.append(Value(first, half))
        return Value(second, half)

    def gather(self, x: Value) -> Value:
        axis = self.random.randrange(len(x.shape))
        at = self.binary("andi", self.like(x), self.constant(x.shape[axis] - 1, x.shape))
        return self.emit(
            f"tt.gather {x.name}[{at.name}] {{axis = {axis} : i32}} : ({x.type}, {x.type}) -> {x.type}",
            x.shape,
        )

    def body(self, x: Value) -> Value:
        """A few steps from x to a value of its shape. Nothing else outlives them."""
        outside = self.values
        self.values, self.depth = [*outside, x], self.depth + 1
        for _ in range(self.random.randint(0, 3)):
            self.step()
        result = self.mix(x)
        self.values, self.depth = outside, self.depth - 1
        return result

    def loop(self, x: Value) -> Value:
        start, results = self.offsets(x.shape, 0), self.name()
        carried, index = Value(self.name(), x.shape), Value(self.name(), x.shape)
        self.lines.append(
            f"{results}:2 = scf.for {self.name()} = %zero to %n step %one iter_args({carried.name} = {x.name}, "
            f"{index.name} = {start.name}) -> ({x.type}, {x.type}) : i32 {{"
        )
        pointers, kind = self.pointers("%in", index)
        self.store(self.transpose(index))
        total = self.binary(
            "addi",
            self.body(carried),
            self.emit(f"tt.load {pointers} : {kind}", x.shape),
        )
        index = self.binary("addi", index, self.constant(16, x.shape))
        self.lines.append(f"scf.yield {total.name}, {index.name} : {x.type}, {x.type} }}")
        self.values.append(Value(f"{results}#1", x.shape))
        return Value(f"{results}#0", x.shape)

    def condition(self, x: Value) -> Value:
        test = self.emit(f"arith.cmpi {self.random.choice(['slt', 'sgt'])}, %n, %one : i32")
        result = self.emit(f"scf.if {test.name} -> {x.type} {{", x.shape)
        for end in ("} else {", "}"):
            self.lines.append(f"scf.yield {self.body(x).name} : {x.type} {end}")
        return result

    def while_loop(self, x: Value) -> Value:
        results, i, j, before, after = (self.name() for _ in range(5))
        kinds = f"{x.type}, i32"
        self.lines.append(f"{results}:2 = scf.while ({before} = {x.name}, {i} = %zero) : ({kinds}) -> ({kinds}) {{")
        test = self.emit(f"arith.cmpi slt, {i}, %n : i32")
        self.lines.append(f"scf.condition({test.name}) {self.mix(Value(before, x.shape)).name}, {i} : {kinds} }} do {{")
        self.lines.append(f"^bb0({after}: {x.type}, {j}: i32):")
        count = self.emit(f"arith.addi {j}, %one : i32")
        self.lines.append(f"scf.yield {self.body(Value(after, x.shape)).name}, {count.name} : {kinds} }}")
        return Value(f"{results}#0", x.shape)

    def step(self) -> None:
        steps: list[Callable[[Value], Value]] = [
            self.mix,
            self.mix,
            self.reshape,
            self.transpose,
            self.reduce,
        ]
        steps += [
            self.reduce,
            self.scan,
            self.join,
            self.split,
            self.gather,
            self.store,
        ]
        steps += [self.loop, self.condition, self.while_loop] if self.depth < 2 else []
        self.values.append(self.random.choice(steps)(self.random.choice(self.values[-3:])))

    def text(self) -> str:
        for _ in range(self.random.randint(2, 10)):
            self.step()
        for value in self.values[-3:]:
            self.store(value)
        pointer = "!tt.ptr<i32> {tt.divisibility = 16 : i32}"
        head = [f"tt.func public @f(%in: {pointer}, %out: {pointer}, %n: i32) {{"]
        head += ["%zero = arith.constant 0 : i32", "%one = arith.constant 1 : i32"]
        return "\n".join([*head, *self.lines, "tt.return }"])


def run(command: list[str], text: str) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def output(text: str, folder: Path) -> bytes:
    arguments = [
        f"--arg=@{folder}/in.npy",
        f"--arg=@{folder}/out.npy",
        "--arg=2",
        f"--save=1={folder}/saved.npy",
    ]
    run(["tt-run", "--device=interp", "--grid=1", *arguments], text)
    return (folder / "saved.npy").read_bytes()


def check(seed: int, folder: Path) -> None:
    text, warps = Kernel(seed).text(), 2 ** (seed % 4)
    expected = output(text, folder)
    passes = [
        f"--convert-triton-to-tritongpu=num-warps={warps}",
        "--tritongpu-coalesce",
    ]
    passes += [
        "--tritongpu-remove-layout-conversions",
        "--convert-tritongpu-to-threads",
    ]
    if output(run(["tt-opt", *passes], text), folder) != expected:
        sys.exit(f"seed {seed} gives other results with {warps} warps:\n{text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(
            folder / "in.npy",
            np.random.default_rng(0).integers(0, 2**20, 2 * MOST_ELEMENTS, dtype=np.int32),
        )
        np.save(folder / "out.npy", np.zeros(MOST_STORES * MOST_ELEMENTS, dtype=np.int32))
        for seed in range(options.first, options.first + options.count):
            print("seed", seed, flush=True)
            check(seed, folder)


if __name__ == "__main__":
    main()
