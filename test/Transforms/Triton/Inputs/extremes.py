"""Usage: extremes.py FORM. Prints a kernel that stores every spelling of a FORM, for all pairs of some edge values."""

import sys
from itertools import count, product

ORDERS = ["slt", "sle", "sgt", "sge", "ult", "eq"]
EDGES = [-(2**31), -(2**31) + 1, -1, 0, 1, 34, 2**31 - 2, 2**31 - 1]
lines, names = [], count()


def tile(element):
    return f"tensor<64x{element}>"


def emit(text):
    name = f"%v{next(names)}"
    lines.append(f"  {name} = {text}")
    return name


def constant(value, element="i32"):
    return emit(f"arith.constant dense<{value}> : {tile(element)}")


def widened(x):
    return emit(f"arith.extsi {x} : {tile('i32')} to {tile('i64')}")


def term(factor, order, x, y):
    holds = emit(f"arith.cmpi {order}, {x}, {y} : {tile('i32')}")
    flag = emit(f"arith.extui {holds} : {tile('i1')} to {tile('i32')}")
    return emit(f"arith.muli {factor}, {flag} : {tile('i32')}")


def sums(a, b):
    for first, second, swaps in product(ORDERS, ORDERS, (False, True)):
        terms = term(a, first, a, b), term(b, second, *((a, b) if swaps else (b, a)))
        yield widened(emit(f"arith.addi {terms[0]}, {terms[1]} : {tile('i32')}"))


def bounded_sums(a, _):
    for bound in (0, 1, 34):
        yield from sums(a, constant(bound))


def clamps(a, _):
    for order, step, bound in product(ORDERS, (0, 1, -1, 2**32), (34, 2**31, -(2**31) - 1)):
        x = emit(f"arith.addi {widened(a)}, {constant(step, 'i64')} : {tile('i64')}")
        limit = constant(bound, "i64")
        holds = emit(f"arith.cmpi {order}, {x}, {limit} : {tile('i64')}")
        yield emit(f"arith.select {holds}, {x}, {limit} : {tile('i1')}, {tile('i64')}")


pointers = tile("!tt.ptr<i64>")
places = emit(f"tt.make_range {{start = 0 : i32, end = 64 : i32}} : {tile('i32')}")
at = emit(f"tt.addptr {emit(f'tt.splat %out : !tt.ptr<i64> -> {pointers}')}, {places} : {pointers}, {tile('i32')}")
operands = [constant(list(values)) for values in zip(*product(EDGES, EDGES), strict=True)]
for result in {"sums": sums, "bounded_sums": bounded_sums, "clamps": clamps}[sys.argv[1]](
    *(emit(f"arith.addi {x}, {emit('tt.splat %zero : i32 -> ' + tile('i32'))} : {tile('i32')}") for x in operands)
):
    lines.append(f"  tt.store {at}, {result} : {pointers}")
    at = emit(f"tt.addptr {at}, {constant(64)} : {pointers}, {tile('i32')}")
print("tt.func public @extremes(%out: !tt.ptr<i64>, %zero: i32) {", *lines, "  tt.return\n}", sep="\n")
