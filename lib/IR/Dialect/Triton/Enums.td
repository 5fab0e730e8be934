// Shared by the dialects that access global memory. The numbers are Triton's.

def CacheModifier : EnumAttr<"tt_cache_modifier", "TT_CACHE", ["none", "ca", "cg", "wb", "cs", "wt", "cv"], 1>;
def EvictionPolicy : EnumAttr<"tt_eviction_policy", "TT", ["evict_normal", "evict_first", "evict_last"], 1>;
def AtomicKind : EnumAttr<"tt_atomic_kind", "TT_ATOMIC",
    ["and", "or", "xor", "add", "fadd", "max", "min", "umax", "umin", "exch"], 1>;
def MemorySemantic : EnumAttr<"tt_memory_semantic", "TT_SEMANTIC", ["relaxed", "acquire", "release", "acq_rel"], 1>;
def MemoryScope : EnumAttr<"tt_memory_scope", "TT_SCOPE", ["gpu", "cta", "sys"], 1>;
def InputPrecision : EnumAttr<"tt_input_precision", "TT_PRECISION", ["tf32", "tf32x3", "ieee", "bf16x3", "bf16x6"]>;
