"""products.py FOLDER compiles products for the CPU, and compares them with NumPy's on small integers."""

import os
import subprocess
import sys

import numpy as np

DYNAMIC = [(0, 5, 3), (5, 0, 3), (13, 70, 0), (1, 1, 1), (18, 430, 67), (19, 2, 67), (601, 65, 2), (23, 67, 20011)]
# Each number of rows that may be left, with few rows and with many, and each width of a last panel.
DYNAMIC += [(m, 150, 70) for m in range(2, 13)] + [(40, 1, 100), (0, 1, 5), (0, 0, 0), (7, 5000, 33), (1000, 40, 9)]
DYNAMIC += [(19 + i, 64 + n, 21) for i, n in enumerate((0, 1, 16, 17, 32, 33, 48, 49, 63, 64, 7, 20))]
STATIC = [(1, 4097, 129), (19, 1030, 700), (67, 61, 9001), (259, 195, 35), (2051, 1543, 2)]


def compile_product(sizes, flip, of_bytes=False):
    """`flip` names the inputs that lie transposed in memory."""
    size = dict(zip("ijk", sizes, strict=True))
    loops = ["ki" if "a" in flip else "ik", "jk" if "b" in flip else "kj", "ij"]
    elements, one, absolute = (("i8", "i8", "i32"), "1", "absi") if of_bytes else (("f32",) * 3, "1.0", "absf")
    a, b, c = (f"tensor<{size[x]}x{size[y]}x{element}>" for (x, y), element in zip(loops, elements, strict=True))
    maps = ", ".join(f"affine_map<(i, j, k) -> ({x}, {y})>" for x, y in loops)
    source = f"""func.func @main(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
  %one = arith.constant {one} : {elements[2]}
  %ones = linalg.fill ins(%one : {elements[2]}) outs(%c : {c}) -> {c}
  %p = linalg.matmul indexing_maps = [{maps}] ins(%a, %b : {a}, {b}) outs(%ones : {c}) -> {c}
  %r = math.{absolute} %p : {c}
  return %r : {c}
}}"""
    subprocess.run("tt-opt --target=cpu | tt-translate -o product.mlir", shell=True, input=source.encode(), check=True)


def check(sizes, flip, of_bytes=False):
    m, n, k = sizes
    most, factors, sums = (128, "i1", "i4") if of_bytes else (4, "f4", "f4")
    a, b = (random.integers(-most, most, shape).astype(factors) for shape in ((m, k), (k, n)))
    np.save("a.npy", a.T.copy() if "a" in flip else a)
    np.save("b.npy", b.T.copy() if "b" in flip else b)
    np.save("c.npy", np.zeros((m, n), sums))
    subprocess.run(["tt-run", "product.mlir", *(f"--arg=@{x}.npy" for x in "abc"), "--result=0=r.npy"], check=True)
    np.testing.assert_array_equal(np.load("r.npy"), abs(a.astype(sums) @ b + 1), err_msg=f"{sizes} {flip}")


os.makedirs(sys.argv[1], exist_ok=True)
os.chdir(sys.argv[1])
random = np.random.default_rng(1)
for flip in "", "a", "b", "ab":
    compile_product("???", flip)
    for sizes in DYNAMIC:
        check(sizes, flip)
for flip in "", "ab":
    for sizes in STATIC:
        compile_product(sizes, flip)
        check(sizes, flip)
compile_product("???", "", of_bytes=True)
for sizes in (19, 70, 64), (19, 70, 67), (3, 70, 2), (40, 1, 130), (0, 3, 5):
    check(sizes, "", of_bytes=True)
for sizes, flip in ((17, 90, 130), "b"), ((90, 17, 128), "a"):
    compile_product(sizes, flip, of_bytes=True)
    check(sizes, flip, of_bytes=True)
