include "Base.td"

def Group : PassGroup<"triton">;

// Simplification.

def Combine : Pass<"triton-combine"> {
  let summary = "Merges sums into dots, offsets, counters and branches that differ in hints or masks into each other, and selects into masked loads; scales or selects after a reduction; and finds minima and maxima";
}

def ReorderBroadcast : Pass<"triton-reorder-broadcast"> {
  let summary = "Computes elementwise ops before splats and broadcasts, on fewer elements";
}

def SpecializeDivisors : FunctionPass<"triton-specialize-divisors"> {
  let summary = "Gives a kernel that divides tiles by its arguments a variant that computes its indices in 32 bits, and divides without signs";
}

def FoldRanges : FunctionPass<"triton-fold-ranges"> {
  let summary = "Removes the masks, remainders and minima that the ranges of integers decide";
}

def CountLoops : FunctionPass<"triton-count-loops"> {
  let summary = "Turns a while loop with dots into scf.for, if it counts up to a bound";
}

def PairAccesses : FunctionPass<"triton-pair-accesses"> {
  let summary = "Makes one wide access of two that take the even and the odd elements of rows";
}

def TestSigns : FunctionPass<"triton-test-signs"> {
  let summary = "Widens the loads of loops with dots whose indices wrap, behind a test that those are not negative";
}

def ShrinkLoads : FunctionPass<"triton-shrink-loads"> {
  let summary = "Loads each run of equal addresses once, and broadcasts it, in loops with dots";
}

def RewriteTensorPointer : FunctionPass<"triton-rewrite-tensor-pointer"> {
  let summary = "Turns block pointers and tensor descriptors into plain pointers and masks";
}

def ExpandDots : Pass<"triton-expand-dots"> {
  let summary = "Turns tt.dot_scaled, and dots of precision tf32x3, bf16x3 or bf16x6, into plain dots";
}

def ExpandMaps : Pass<"triton-expand-maps"> {
  let summary = "Turns tt.map_elementwise into elementwise ops on whole tensors";
}

def ExpandOps : Pass<"triton-expand-ops"> {
  let summary = "Spells extended arithmetic, scf.index_switch and scf.execute_region with simpler ops";
}


// Variants.

def SpecializeTiles : FunctionPass<"triton-specialize-tiles"> {
  let summary = "Adds a variant that loads and stores the tiles of dots through tensor descriptors, behind a guard";
}

def SpecializeDescriptors : FunctionPass<"triton-specialize-descriptors"> {
  let summary = "Rewrites a kernel's descriptors, and adds a variant that keeps those which it makes from loaded numbers";
}

def SpecializeAlignment : FunctionPass<"triton-specialize-alignment"> {
  let summary = "Adds a variant that assumes arguments to be multiples, where that widens accesses, behind a guard";
}

def SkipMasks : FunctionPass<"triton-skip-masks"> {
  let summary = "Branches around a mask on a loop's dot where it keeps the whole tile";
}
