"""Prints a function that narrows vectors of each length and type, and stores one lane of each under a constant mask."""

CASTS = [("trunci", f"i{wide}", f"i{narrow}") for wide in (16, 32, 64) for narrow in (8, 16, 32) if narrow < wide]
CASTS += [("truncf", "f32", "bf16"), ("truncf", "f32", "f16"), ("truncf", "f32", "f8E5M2"), ("fptosi", "f32", "i8")]

parameters, lines = [], ["%c0 = arith.constant 0 : index"]
for i, (cast, wide, narrow) in enumerate(CASTS):
    source, target = f"memref<32x{wide}>", f"memref<128x{narrow}>"
    parameters += [f"%in{i}: {source}", f"%out{i}: {target}"]
    for n in (2, 4, 8, 16, 32):
        mask = ", ".join(str(lane == 1).lower() for lane in range(n))
        lines += [
            f"%at{i}_{n} = arith.constant {2 * n} : index",
            f"%mask{i}_{n} = arith.constant dense<[{mask}]> : vector<{n}xi1>",
            f"%x{i}_{n} = vector.load %in{i}[%c0] : {source}, vector<{n}x{wide}>",
            f"%y{i}_{n} = arith.{cast} %x{i}_{n} : vector<{n}x{wide}> to vector<{n}x{narrow}>",
            f"vector.maskedstore %out{i}[%at{i}_{n}], %mask{i}_{n}, %y{i}_{n}",
            f"  : {target}, vector<{n}xi1>, vector<{n}x{narrow}>",
        ]
print(f"func.func @main({', '.join(parameters)}) {{", *lines, "return", "}", sep="\n")
