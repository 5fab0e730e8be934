"""random-ops.py SEED COUNT prints functions of random structured ops: any loops, subscripts, windows and bodies."""

import random
import sys

SIZES = [1, 2, 3, 5, 7, 8, 16, 19, 33, 48, 70]
DYNAMIC_SIZE = 11  # as in same-results.py
MOST_ITERATIONS = 20000


def choose_ranges(rng):
    while True:
        ranges = [rng.choice([*SIZES, DYNAMIC_SIZE, DYNAMIC_SIZE]) for _ in range(rng.randint(1, 4))]
        count = 1
        for size in ranges:
            count *= size
        if count <= MOST_ITERATIONS:
            return ranges


class Operand:
    def __init__(self, rng, loops, ranges, kind, element, windows):
        self.subscripts, sizes = [], []
        for loop in rng.sample(loops, len(loops)) if rng.random() < 0.4 else sorted(loops):
            other, stride = rng.randrange(len(ranges)), rng.randint(1, 2)
            if windows and other not in loops and rng.random() < 0.3:
                self.subscripts.append(f"d{loop} * {stride} + d{other}")
                sizes.append((ranges[loop] - 1) * stride + ranges[other] + rng.randint(0, 1))
            else:
                self.subscripts.append(f"d{loop}")
                sizes.append("?" if ranges[loop] == DYNAMIC_SIZE else ranges[loop])
        self.type = f"{kind}<{''.join(f'{size}x' for size in sizes)}{element}>"
        self.map = f"affine_map<({', '.join(f'd{i}' for i in range(len(ranges)))}) -> ({', '.join(self.subscripts)})>"


def generic(result, operands, names, iterators, element, body):
    *inputs, init = operands
    on_tensors = init.type.startswith("tensor")
    return f"""  {f"{result} = " * on_tensors}linalg.generic {{indexing_maps = [{", ".join(o.map for o in operands)}],
      iterator_types = [{", ".join(f'"{word}"' for word in iterators)}]}}
      ins({", ".join(names[:-1])} : {", ".join(o.type for o in inputs)}) outs({names[-1]} : {init.type}) {{
  ^bb0(%x: {element}, %y: {element}, %old: {element}):
    {body}
    linalg.yield %new : {element}
  }}{f" -> {init.type}" * on_tensors}
"""


def function(rng, name):
    ranges = choose_ranges(rng)
    loops = list(range(len(ranges)))
    kind, element = rng.choice(["tensor", "tensor", "memref"]), rng.choice(["f32", "f32", "f64", "i32", "i8"])
    kept = [loop for loop in loops if rng.random() < 0.65]
    first = [loop for loop in loops if rng.random() < 0.6]
    second = [loop for loop in loops if loop not in kept or loop not in first or rng.random() < 0.2]
    operands = [Operand(rng, own, ranges, kind, element, own is first) for own in (first, second, kept)]
    f, largest = ("f", "maximumf") if element[0] == "f" else ("i", "maxsi")
    inner, outer = rng.choice([(f"mul{f}", f"add{f}")] * 3 + [(f"sub{f}", largest), (f"add{f}", f"sub{f}")])
    body = f"%t = arith.{inner} %x, %y : {element}\n    %new = arith.{outer} %old, %t : {element}"
    iterators = ["parallel" if loop in kept else "reduction" for loop in loops]
    result = operands[2].type
    text = f"func.func @{name}(%a: {operands[0].type}, %b: {operands[1].type}, %c: {result}, %d: {result})"
    if kind == "memref":
        return f"{text} {{\n{generic('', operands, ['%a', '%b', '%c'], iterators, element, body)}  return\n}}\n"
    rank = len(kept)
    plain = Operand(random.Random(0), [], [1] * rank, kind, element, False)
    plain.type, dims = result, ", ".join(f"d{i}" for i in range(rank))
    plain.map = f"affine_map<({dims}) -> ({dims})>"
    around = ["parallel"] * rank, element, f"%new = arith.sub{f} %x, %y : {element}"
    text += f" -> {result} {{\n"
    init, last = rng.choice(["%c", "%before"]), rng.choice(["%r", "%after"])
    text += generic("%before", [plain] * 3, ["%c", "%d", "%c"], *around) * (init != "%c")
    text += generic("%r", operands, ["%a", "%b", init], iterators, element, body)
    text += generic("%after", [plain] * 3, ["%r", "%d", "%d"], *around) * (last != "%r")
    return f"{text}  return {last} : {result}\n}}\n"


for number in range(int(sys.argv[2])):
    print(function(random.Random(f"{sys.argv[1]}.{number}"), f"f{number}"))
