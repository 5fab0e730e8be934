"""random_products.py [FIRST COUNT] prints seeded random kernels in XeGPU. Each stores products whose operands come
through loads, transpositions, slices, arithmetic, casts and control flow. All values are small whole numbers."""

import random
import sys

BYTES = {"i8": 1, "f16": 2, "f32": 4}
SOURCES = {"i8": "%bytes", "f16": "%halves", "f32": "%floats"}
ROWS, COLUMNS = 48, 128


def vector(shape, element):
    return f"vector<{'x'.join(map(str, shape))}x{element}>"


class Kernel:
    def __init__(self, seed):
        self.random, self.lines, self.count, self.made = random.Random(seed), [], 0, {}

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def op(self, text):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def load(self, shape, element):
        count = self.random.choice([1, 1, 2])
        length = f", #xegpu.block_tdesc_attr<array_length = {count}>" * (count > 1)
        desc = f"!xegpu.tensor_desc<{shape[0]}x{shape[1]}x{element}{length}>"
        at = f"{self.random.randrange(-2, ROWS - 8)}, {self.random.randrange(0, COLUMNS - 8, 4)}"
        source = f"{SOURCES[element]}[{at}] : memref<{ROWS}x{COLUMNS}x{element}>"
        place = self.op(f"xegpu.create_nd_tdesc {source} -> {desc}")
        whole = vector((count,) * (count > 1) + shape, element)
        loaded = self.op(f"xegpu.load_nd {place} : {desc} -> {whole}")
        return self.op(f"vector.extract {loaded}[1] : {vector(shape, element)} from {whole}") if length else loaded

    def transpose(self, shape, element, depth):
        x = self.matrix(shape[::-1], element, depth)
        return self.op(f"vector.transpose {x}, [1, 0] : {vector(shape[::-1], element)} to {vector(shape, element)}")

    def slice(self, shape, element, depth):
        whole = tuple(size * self.random.choice([1, 2]) if size < 32 else size for size in shape)
        first = [self.random.choice([0, a - b, a - b, (a - b) // 3]) for a, b in zip(whole, shape, strict=True)]
        x = self.matrix(whole, element, depth)
        where = f"{{offsets = {first}, sizes = {list(shape)}, strides = [1, 1]}}"
        return self.op(
            f"vector.extract_strided_slice {x} {where} : {vector(whole, element)} to {vector(shape, element)}"
        )

    def broadcast(self, shape, element, depth):
        thin = self.random.choice([(1, shape[1]), (shape[0], 1), (1, 1)])
        x = self.matrix(thin, element, depth)
        return self.op(f"vector.broadcast {x} : {vector(thin, element)} to {vector(shape, element)}")

    def difference(self, x, y, shape, element):
        return self.op(f"arith.sub{element[0]} {x}, {y} : {vector(shape, element)}")

    def arithmetic(self, shape, element, depth):
        return self.difference(self.matrix(shape, element, depth), self.matrix(shape, element, 0), shape, element)

    def cast(self, shape, element, depth):
        name, other = {"i8": ("fptosi", "f16"), "f16": ("sitofp", "i8"), "f32": ("extf", "f16")}[element]
        if element == "f16" and self.random.random() < 0.5:
            name, other = "truncf", "f32"
        x = self.matrix(shape, other, depth)
        return self.op(f"arith.{name} {x} : {vector(shape, other)} to {vector(shape, element)}")

    def region(self, shape, element, body):
        outside = {key: list(values) for key, values in self.made.items()}
        self.lines.append(f"scf.yield {body()} : {vector(shape, element)}")
        self.made = outside

    def loop(self, shape, element, depth):
        first, carried, kind = self.matrix(shape, element, depth), self.name(), vector(shape, element)
        result = self.op(f"scf.for {self.name()} = %c0 to %c2 step %c1 iter_args({carried} = {first}) -> {kind} {{")
        self.region(shape, element, lambda: self.difference(carried, self.matrix(shape, element, 0), shape, element))
        self.lines.append("}")
        return result

    def choice(self, shape, element, depth):
        result = self.op(f"scf.if %is_first -> {vector(shape, element)} {{")
        for end in ("} else {", "}"):
            self.region(shape, element, lambda: self.matrix(shape, element, depth))
            self.lines.append(end)
        return result

    def matrix(self, shape, element, depth):
        earlier = self.made.get((shape, element))
        if earlier and self.random.random() < 0.2:
            return self.random.choice(earlier)
        ways = [self.transpose, self.slice] * 3 + [self.broadcast, self.arithmetic, self.cast, self.loop, self.choice]
        x = self.random.choice(ways)(shape, element, depth - 1) if depth else self.load(shape, element)
        self.made.setdefault((shape, element), []).append(x)
        return x

    def product(self, element, total, row):
        m, n, k = 8, 16, 32 // BYTES[element]
        if self.random.random() < 0.3:
            m, n, k = (self.random.choice(sizes) for sizes in ([1, 4, 11, 16], [8, 16, 20, 32], [k // 2, k, k + 4]))
        shapes = [((m, k), element), ((k, n), element)] + [((m, n), total)] * (total in BYTES)
        operands = [self.matrix(*each, self.random.randrange(4 if i < 2 else 1)) for i, each in enumerate(shapes)]
        types = ", ".join(vector(*each) for each in shapes)
        x = self.op(f"xegpu.dpas {', '.join(operands)} : {types} -> {vector((m, n), total)}")
        desc = f"!xegpu.tensor_desc<{m}x{n}x{total}>"
        place = self.op(f"xegpu.create_nd_tdesc %out[%half, {row}, 0] : memref<2x32x32x{total}> -> {desc}")
        self.lines.append(f"xegpu.store_nd {x}, {place} : {vector((m, n), total)}, {desc}")


def function(seed):
    kernel = Kernel(seed)
    element, total = kernel.random.choice([("f16", "f32")] * 4 + [("f16", "f16"), ("i8", "i32"), ("f32", "f32")])
    for row in (0, 16):
        kernel.product(element, total, row)
    sources = ", ".join(f"{name}: memref<{ROWS}x{COLUMNS}x{kind}>" for kind, name in SOURCES.items())
    body = "\n    ".join(kernel.lines)
    return f"""func.func @seed{seed}({sources}, %out: memref<2x32x32x{total}>) {{
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  gpu.launch blocks(%half, %by, %bz) in (%gx = %two, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {{
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %is_first = arith.cmpi eq, %half, %c0 : index
    {body}
    gpu.terminator
  }}
  return
}}"""


first, count = map(int, sys.argv[1:] or (0, 12))
print("\n".join(function(seed) for seed in range(first, first + count)))
