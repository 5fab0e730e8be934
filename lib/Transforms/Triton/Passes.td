include "Base.td"

def Group : PassGroup<"triton">;

// Simplification.


// Variants.
