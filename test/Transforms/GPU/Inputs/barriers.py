"""Prints a program of seeded random kernels in which a barrier follows every access, so that none has a race."""

import itertools
import random
import sys
from collections.abc import Iterator

THREADS = 40
TYPE = f"memref<{THREADS}xindex>"
BUFFERS = ["%a", "%b", "%view", "%chosen", "%first", "%second"]


def access(rng: random.Random, n: int) -> Iterator[str]:
    """Reads a neighbour's element into the thread's own state, or writes that state to it."""
    place = f"{rng.choice(BUFFERS)}[%i{n}] : {TYPE}"
    yield f"%i{n} = affine.apply affine_map<(t) -> ((t + {rng.randrange(THREADS)}) mod {THREADS})>(%tx)"
    if rng.random() < 0.3:
        yield f"memref.store %state{n}, {place}"
        yield f"%state{n + 1} = arith.addi %state{n}, %tx : index"
    else:
        yield f"%x{n} = memref.load {place}"
        yield f"%state{n + 1} = affine.apply affine_map<(s, x) -> (s * 3 + x)>(%state{n}, %x{n})"
    yield "gpu.barrier"


def statements(rng: random.Random, numbers: Iterator[int], state: str, depth: int, lines: list[str]) -> str:
    for _ in range(rng.randint(1, 4)):
        n = next(numbers)
        kind = rng.choice(["for", "if", "while"]) if depth < 2 and rng.random() < 0.3 else "access"
        trips, old, new = f"%c{rng.randrange(3)}", f"%state{n}", f"%state{n + 1}"
        if kind == "access":
            lines += [f"{old} = arith.addi {state}, %c1 : index", *access(rng, n)]
        elif kind == "for":
            lines.append(f"{new} = scf.for %k{n} = %c0 to {trips} step %c1 iter_args({old} = {state}) -> index {{")
            inner = statements(rng, numbers, old, depth + 1, lines)
            lines.append(f"scf.yield {inner} : index }}")
        elif kind == "if":
            lines.append(f"%p{n} = arith.cmpi ne, {trips}, %c0 : index\n{new} = scf.if %p{n} -> index {{")
            inner = statements(rng, numbers, state, depth + 1, lines)
            lines.append(f"scf.yield {inner} : index }} else {{ scf.yield {state} : index }}")
        else:
            pair = "(index, index)"
            lines.append(f"{new}, %end{n} = scf.while ({old} = {state}, %k{n} = %c0) : {pair} -> {pair} {{")
            inner = statements(rng, numbers, old, depth + 1, lines)
            lines.append(f"%p{n} = arith.cmpi ult, %k{n}, {trips} : index")
            lines.append(f"scf.condition(%p{n}) {inner}, %k{n} : index, index }} do {{ ^bb0(%s: index, %k: index):")
            lines.append("%next = arith.addi %k, %c1 : index\nscf.yield %s, %next : index, index }")
        state = new
    return state


def kernel(seed: int) -> str:
    rng = random.Random(seed)
    lines: list[str] = []
    state = statements(rng, itertools.count(0, 2), "%tx", 0, lines)
    body = "\n".join(lines)
    return f"""func.func private @kernel{seed}(%first: {TYPE}, %second: {TYPE}) {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c2 = arith.constant 2 : index
%threads = arith.constant {THREADS} : index
%which = arith.constant {rng.choice(["true", "false"])}
%a = memref.alloca() : {TYPE}
%b = memref.alloca() : {TYPE}
%out = memref.alloca() : {TYPE}
%view = memref.reinterpret_cast %a to offset: [0], sizes: [{THREADS}], strides: [1] : {TYPE} to {TYPE}
%chosen = arith.select %which, %b, %first : {TYPE}
gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
           threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {{
{body}
memref.store {state}, %out[%tx] : {TYPE}
gpu.terminator
}}
%all = vector.load %out[%c0] : {TYPE}, vector<{THREADS}xindex>
vector.print %all : vector<{THREADS}xindex>
return
}}"""


def main() -> None:
    seeds = range(int(sys.argv[1]))
    print("\n".join(kernel(seed) for seed in seeds))
    print(f"func.func @main() {{\n%m = memref.alloca() : {TYPE}")
    print("\n".join(f"call @kernel{seed}(%m, %m) : ({TYPE}, {TYPE}) -> ()" for seed in seeds))
    print("return\n}")


if __name__ == "__main__":
    main()
