"""Prints a kernel that loads and stores with every pair of a cache operator and an eviction policy."""

import itertools

OPERATORS = zip(("none", "ca", "cg", "cs", "cv"), ("none", "wb", "cg", "cs", "wt"), strict=True)

print("tt.func public @hints(%p: !tt.ptr<f32>) {")
for i, ((load, store), policy) in enumerate(itertools.product(OPERATORS, ("normal", "first", "last"))):
    print(f"%x{i} = tt.load %p cacheModifier = {load} evictionPolicy = evict_{policy} : !tt.ptr<f32>")
    print(f"tt.store %p, %x{i} cacheModifier = {store} evictionPolicy = evict_{policy} : !tt.ptr<f32>")
print("tt.return\n}")
