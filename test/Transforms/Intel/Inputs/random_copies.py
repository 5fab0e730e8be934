"""Prints functions that compute slices of one buffer from others, through temporaries."""

import random

SIZE, PART = 12, 4
DENSE, STRIDED = f"memref<{PART}xi32>", f"memref<{PART}xi32, strided<[?], offset: ?>>"
choose = random.Random(7)


def function(number):
    lines, names = [], (f"%v{i}" for i in range(1000))

    def view():
        base, step, part, name = choose.choice(["%a", "%a", "%b"]), choose.choice([1, 1, 2]), next(names), next(names)
        first = choose.choice([0, 0, 1, 4, 5] if step == 2 else [0, 0, 1, 4, 8])
        exact = f"memref<{PART}xi32, strided<[{step}], offset: {first}>>"
        lines.append(f"{part} = memref.subview {base}[{first}] [{PART}] [{step}] : memref<{SIZE}xi32> to {exact}")
        lines.append(f"{name} = memref.cast {part} : {exact} to {STRIDED}")
        return name, STRIDED

    def compute(x, y, out):
        op = choose.choice(["add", "sub", "max"])
        lines.append(f"linalg.{op} ins({x[0]}, {y[0]} : {x[1]}, {y[1]}) outs({out[0]} : {out[1]})")

    for _ in range(3):
        temporary = next(names), DENSE
        lines.append(f"{temporary[0]} = memref.alloc() : {DENSE}")
        compute(view(), view(), temporary)
        for _ in range(choose.choice([0, 0, 1, 2])):
            other = view()
            compute(*choose.choice([(temporary, other, temporary), (other, other, other), (other, temporary, other)]))
        lines.append(f"memref.copy {temporary[0]}, {view()[0]} : {DENSE} to {STRIDED}")
        lines.append(f"memref.dealloc {temporary[0]} : {DENSE}")
    body = "\n  ".join([*lines, "return"])
    return f"func.func @f{number}(%a: memref<{SIZE}xi32>, %b: memref<{SIZE}xi32>) {{\n  {body}\n}}"


print(*map(function, range(40)), sep="\n")
