"""Prints a module that applies every elementwise op to every type that it takes, on a pair and on one odd lane."""

import sys

FLOATS = {"f8E4M3FN": 8, "f8E5M2": 8, "f8E4M3FNUZ": 8, "bf16": 16, "f16": 16, "f32": 32, "f64": 64}
INTEGERS = {"i8": 8, "i16": 16, "i32": 32, "i64": 64}
UNARY = "absf floor ceil trunc round roundeven sqrt rsqrt exp exp2"
LIBRARY = "cbrt expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc"
BINARY = "addf subf mulf divf minimumf maximumf minnumf maxnumf"
INTEGER = """addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui andi ori xori shli shrsi shrui
    minsi minui maxsi maxui"""


def cases():
    """Yields an op's text, in which T and R stand for the vector types, and their element types."""
    for t, width in FLOATS.items():
        yield from ((f"math.{op} %a : T", t, t) for op in UNARY.split())
        yield from ((f"arith.{op} %a, %b : T", t, t) for op in BINARY.split())
        yield from ((f"math.{op} %a : T", t, "i1") for op in ("isnan", "isinf", "isfinite", "isnormal"))
        yield from [("arith.negf %a : T", t, t), ("math.copysign %a, %b : T", t, t), ("math.fma %a, %b, %a : T", t, t)]
        yield from [("arith.cmpf ult, %a, %b : T", t, "i1"), ("tt.clampf %a, %b, %a, propagateNan = all : T", t, t)]
        for r, other in FLOATS.items():
            if other < width:
                yield from ((f"arith.truncf %a {mode} : T to R", t, r) for mode in ("", "toward_zero", "upward"))
            elif other > width:
                yield "arith.extf %a : T to R", t, r
        for i in INTEGERS:
            yield from [("arith.fptosi %a : T to R", t, i), ("arith.fptoui %a : T to R", t, i)]
            yield from [("arith.sitofp %a : T to R", i, t), ("arith.uitofp %a : T to R", i, t)]
    for t in ("f32", "f64"):
        yield from ((f"math.{op} %a : T", t, t) for op in LIBRARY.split())
        yield from ((f"{op} %a, %b : T", t, t) for op in ("math.powf", "math.atan2", "arith.remf"))
    for t in INTEGERS:
        yield from ((f"arith.{op} %a, %b : T", t, t) for op in INTEGER.split())
        yield from ((f"math.{op} %a : T", t, t) for op in ("absi", "ctlz", "cttz", "ctpop"))
        yield from [("math.ipowi %a, %b : T", t, t), ("tt.mulhiui %a, %b : T", t, t)]


print(f'module attributes {{ttg.target = "{sys.argv[1]}"}} {{ gpu.module @kernels {{')
for number, (text, source, result) in enumerate(cases()):
    lanes = 1 if text.split()[0][5:] in LIBRARY.split() else 3
    addresses, stored = f"vector<{lanes}x!llvm.ptr<1>>", f"vector<{lanes}x{'i8' if result == 'i1' else result}>"
    operand, value = f"vector<{lanes}x{source}>", f"vector<{lanes}x{result}>"
    print(f"gpu.func @k{number}(%p: !llvm.ptr<1>) kernel {{")
    print(f"  %at = vector.broadcast %p : !llvm.ptr<1> to {addresses}")
    print(*(f"  %{name} = simt.load %at {{isVolatile = true}} : {addresses} -> {operand}\n" for name in "ab"))
    print("  %r =", text.replace(": T", f": {operand}").replace("to R", f"to {value}"))
    print(f"  %byte = arith.extui %r : {value} to {stored}" if result == "i1" else "")
    print(f"  simt.store %at, {'%byte' if result == 'i1' else '%r'} : {addresses}, {stored}\n  gpu.return\n}}")
print("}}")
