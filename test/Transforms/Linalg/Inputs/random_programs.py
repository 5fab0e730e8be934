"""random_programs.py FIRST COUNT: seeded programs of structured ops, slices and reshapes, for same_results.py."""

import random
import sys

SIZES = [1, 2, 3, 8, 9, 18, 33, "?"]


def kind(shape):
    return f"tensor<{''.join(f'{size}x' for size in shape)}f32>"


def affine_map(rank, dims):
    return f"affine_map<({', '.join(f'd{d}' for d in range(rank))}) -> ({', '.join(f'd{d}' for d in dims)})>"


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.parameters, self.lines, self.values = ["%some: tensor<?xf32>"], [], []

    def define(self, shape, text):
        self.values.append((f"%v{len(self.lines)}", shape))
        self.lines.append(f"{self.values[-1][0]} = {text}")
        return self.values[-1]

    def tensor(self, shape):
        """An earlier value, a constant or a new parameter."""
        earlier = [name for name, other in self.values if other == shape]
        if earlier and self.random.random() < 0.7:
            return self.random.choice(earlier)
        if self.random.random() < 0.25:
            empty = f"%e{len(self.lines)}"
            self.lines.append(f"{empty} = tensor.empty({', '.join(['%size'] * shape.count('?'))}) : {kind(shape)}")
            return self.define(shape, f"linalg.fill ins(%one : f32) outs({empty} : {kind(shape)}) -> {kind(shape)}")[0]
        self.parameters.append(f"%p{len(self.parameters)}: {kind(shape)}")
        return self.parameters[-1].split(":")[0]

    def generic(self, name, shape):
        r = self.random
        loops = shape + [r.choice(SIZES) for _ in range(r.randrange(2) * (len(shape) < 3))]
        every = list(range(len(loops)))
        out = r.choice([every, every, every[:-1], r.sample(every, r.randint(0, len(every)))])
        second = r.choice([out, every[:-1], r.sample(every, r.randint(0, len(every)))])
        if len(loops) > len(shape) >= 2 and r.random() < 0.7:
            out, second = every[:-2] + every[-1:], r.sample(every[-2:], 2)
        if every and every[-1] not in out + second:
            second = [*second, every[-1]]
        shapes = [[loops[d] for d in dims] for dims in (second, out)]
        other, init = self.tensor(shapes[0]), self.tensor(shapes[1])
        maps = ", ".join(affine_map(len(loops), dims) for dims in (every[: len(shape)], second, out))
        iterators = ", ".join('"parallel"' if d in out else '"reduction"' for d in every)
        term, total = r.choice(["mulf", "mulf", "subf", "minimumf"]), r.choice(["addf", "addf", "maximumf", "subf"])
        return self.define(
            shapes[1],
            f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}
    ins({name}, {other} : {kind(shape)}, {kind(shapes[0])}) outs({init} : {kind(shapes[1])}) {{
  ^bb0(%x: f32, %y: f32, %o: f32):
    %t = arith.{term} %x, %y : f32
    %c = arith.minimumf %t, %one : f32
    %b = arith.maximumf %c, %minus : f32
    %s = arith.{total} %o, {"%t" if len(self.lines) < 4 else "%b"} : f32
    linalg.yield %s : f32
  }} -> {kind(shapes[1])}""",
        )

    def slice(self, name, shape):
        r = self.random
        bounds = [37 if size == "?" else size for size in shape]
        strides = [r.randint(1, 2) for _ in shape]
        sizes = [r.randint(1, (bound + stride - 1) // stride) for bound, stride in zip(bounds, strides, strict=True)]
        offsets = [r.randint(0, b - 1 - (n - 1) * s) for b, n, s in zip(bounds, sizes, strides, strict=True)]
        place = f"{offsets} {sizes} {strides}"
        if r.random() < 0.5:
            return self.define(sizes, f"tensor.extract_slice {name}{place} : {kind(shape)} to {kind(sizes)}")
        part = self.tensor(sizes)
        return self.define(shape, f"tensor.insert_slice {part} into {name}{place} : {kind(sizes)} into {kind(shape)}")

    def reshape(self, name, shape):
        if not shape or "?" in shape:
            return name, shape
        if len(shape) > 1 and self.random.random() < 0.5:
            flat = [shape[0] * shape[1], *shape[2:]]
            groups = [[0, 1]] + [[d] for d in range(2, len(shape))]
            return self.define(flat, f"tensor.collapse_shape {name} {groups} : {kind(shape)} into {kind(flat)}")
        factor = self.random.choice([n for n in (1, 2, 3) if shape[0] % n == 0])
        split = [factor, shape[0] // factor, *shape[1:]]
        groups = [[0, 1]] + [[d] for d in range(2, len(split))]
        return self.define(
            split, f"tensor.expand_shape {name} {groups} output_shape {split} : {kind(shape)} into {kind(split)}"
        )

    def text(self):
        shape = [self.random.choice(SIZES) for _ in range(self.random.randint(1, 3))]
        value = self.tensor(shape), shape
        for _ in range(self.random.randint(2, 7)):
            step = self.random.choice([self.generic] * 4 + [self.slice] * bool(value[1]) + [self.reshape])
            value = step(*(self.random.choice(self.values) if self.values and self.random.random() < 0.25 else value))
        names = ", ".join(name for name, _ in [value, *self.values[1:2]])
        types = ", ".join(kind(shape) for _, shape in [value, *self.values[1:2]])
        body = "\n  ".join(self.lines)
        return f"""func.func @main({", ".join(self.parameters)}) -> ({types}) {{
  %c0 = arith.constant 0 : index
  %size = tensor.dim %some, %c0 : tensor<?xf32>
  %one = arith.constant 1.0 : f32
  %minus = arith.constant -2.0 : f32
  {body}
  return {names} : {types}
}}"""


for seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
    print(f"// -----\n// seed {seed}\n{Program(seed).text()}")
