include "Base.td"

def Group : PassGroup<"tritongpu">;

// Layouts.

def ChooseWarps : FunctionPass<"tritongpu-choose-warps"> {
  let summary = "Chooses a kernel's warps from its tiles, or raises a hint whose registers cannot hold them";
}

def ConvertTritonToTritonGPU : FunctionPass<"convert-triton-to-tritongpu"> {
  let summary = "Deals every tensor out to threads";
  let options = [Option<"num-warps", "INT", "4", "Warps of a kernel that has no ttg.num-warps">];
}

def Coalesce : FunctionPass<"tritongpu-coalesce"> {
  let summary = "Gives loads, stores and atomics the layouts with the widest, most contiguous accesses";
}

def RemoveLayoutConversions : FunctionPass<"tritongpu-remove-layout-conversions"> {
  let summary = "Chooses the layouts in which ops and conversions together cost least";
}


// Dots.

def AccelerateMatmul : FunctionPass<"tritongpu-accelerate-matmul"> {
  let summary = "Gives each dot a matrix instruction, or multiply-adds, and the layouts for it";
  let options = [Option<"compute-capability", "INT", "80", "The device's compute capability, such as 90; 910 for gfx90a, 942 for gfx942">];
}

def DeferReductions : FunctionPass<"tritongpu-defer-reductions"> {
  let summary = "Has each thread keep its own part of a total that a loop reduces into, until the loop ends";
}

def DealReductions : FunctionPass<"tritongpu-deal-reductions"> {
  let summary = "Leaves the rows of a reduction in the lanes that finish them, if they never return to the tile";
}

def DecomposeConversions : FunctionPass<"tritongpu-decompose-conversions"> {
  let summary = "Takes the operands of dots through buffers in shared memory";
}

def RefillBuffers : FunctionPass<"tritongpu-refill-buffers"> {
  let summary = "Where shared memory is too small to keep the operands of dots, writes them again where they are read";
}

def FuseTransposition : FunctionPass<"tritongpu-fuse-transposition"> {
  let summary = "Transposes views of shared memory in place of tiles in registers";
}

def SpecializeStreams : FunctionPass<"tritongpu-specialize-streams"> {
  let summary = "Gives a kernel without dots a variant for small grids, whose loops will load several trips ahead";
}

def SpecializeCrowds : FunctionPass<"tritongpu-specialize-crowds"> {
  let summary = "Keeps a kernel's rings to a variant for small grids, where they would crowd out blocks of a large one";
}

def Pipeline : FunctionPass<"tritongpu-pipeline"> {
  let summary = "Copies the tiles of a loop iterations ahead, and leaves wgmma in flight";
  let options = [
    Option<"num-stages", "INT", "2", "Stages of loops without tt.num_stages; 0 takes the kernel's hint or chooses">,
    Option<"lag", "BOOL", "true", "Spend a stage to save the second barrier of a loop whose dots stay in flight">
  ];
}

def RollDots : FunctionPass<"tritongpu-roll-dots"> {
  let summary = "Makes a loop along K of each large dot that becomes multiply-adds";
}

def Prefetch : FunctionPass<"tritongpu-prefetch"> {
  let summary = "Splits a loop's dots along K, and reads each part's operands while the part before it runs";
}

def UpdateMmaForVolta : FunctionPass<"tritongpu-update-mma-for-volta"> {
  let summary = "Gives Volta's dots the operand orders and the tiling that suit the way their operands were loaded";
}

def ReorderInstructions : FunctionPass<"tritongpu-reorder-instructions"> {
  let summary = "Moves ops so that tiles spend less time in registers";
}

def LimitRegisters : FunctionPass<"tritongpu-limit-registers"> {
  let summary = "Holds a kernel with dots to the registers with which another block shares a multiprocessor";
}

def PaceWarps : FunctionPass<"tritongpu-pace-warps"> {
  let summary = "Adds a barrier to loops whose warps share lines of the cache, so that they stay together";
}

def ShareLines : FunctionPass<"tritongpu-share-lines"> {
  let summary = "Where neighbouring programs continue a tile's short rows, has loads fetch whole lines, and unaligned stores run in fewer blocks";
}

def InsertFences : FunctionPass<"tritongpu-insert-fences"> {
  let summary = "Adds a proxy fence after the writes to shared memory that wgmma reads";
}


// Warp roles.

def MergeTrips : FunctionPass<"tritongpu-merge-trips"> {
  let summary = "Has a variant's loops that only multiply short tiles load several at once";
}

def PlanRoles : Pass<"tritongpu-plan-roles"> {
  let summary = "Chooses the loads for a producer, and the warps, occupancy and cluster of their variant";
  let options = [Option<"warps", "INT", "0", "Consumer warps, or 0 to choose">,
                 Option<"occupancy", "INT", "0", "Blocks on a multiprocessor, or 0 to choose">,
                 Option<"pairs", "BOOL", "true", "Let pairs of blocks share tiles by multicast">,
                 Option<"gather", "BOOL", "true", "Add variants that only gather, to kernels without descriptors">,
                 Option<"vectors", "BOOL", "true", "Have the producer also load the vectors of loops with dots">];
}

def TileStores : FunctionPass<"tritongpu-tile-stores"> {
  let summary = "Turns descriptor stores into TMA stores that each warp issues alone";
}

def RegroupPrograms : FunctionPass<"tritongpu-regroup-programs"> {
  let summary = "Deals a planned matmul's tiles to its programs in bands, so that they share more of what they load";
}

def MakePersistent : FunctionPass<"tritongpu-make-persistent"> {
  let summary = "Has each block of a planned variant run many programs";
}

def RelayPrograms : FunctionPass<"tritongpu-relay-programs"> {
  let summary = "Has the blocks of a persistent grid share the trips of its last programs evenly";
  let options = [Option<"always", "BOOL", "false", "Also where it does not pay">];
}

def WarpSpecialize : Pass<"tritongpu-warp-specialize"> {
  let summary = "Splits a planned variant into a producer and consumers";
  let options = [Option<"max-stages", "INT", "8", "The most stages of a ring">,
                 Option<"cache-bytes", "INT", "52428800", "The L2 cache; a somewhat larger tensor that memory bounds is evicted first">,
                 Option<"skip-boxes", "BOOL", "true", "Leave out the boxes of a ragged tile that hold only zeros">];
}

def OverlapDots : FunctionPass<"tritongpu-overlap-dots"> {
  let summary = "Leaves the consumers' dots in flight beside other work";
  let options = [Option<"rotate", "BOOL", "true", "Put off the second of two dots by an iteration">,
                 Option<"ahead", "BOOL", "true", "Put off the slow function before it too, where registers allow">,
                 Option<"turns", "BOOL", "true", "Have warp groups take turns to issue dots">,
                 Option<"early", "BOOL", "true", "Issue other dots as early as registers allow">,
                 Option<"carry", "BOOL", "true", "Let the last of those finish in the next iteration">];
}


// Lowering.

def ConvertToThreads : Pass<"convert-tritongpu-to-threads"> {
  let summary = "Places shared memory and barriers, and turns each kernel into the code of one thread";
}

def PackPrograms : FunctionPass<"tritongpu-pack-programs"> {
  let summary = "Lets a launch run several small programs in one block, since blocks start slowly";
}

def InvertDivisors : FunctionPass<"tritongpu-invert-divisors"> {
  let summary = "Has a variant multiply by reciprocals from its launch, where it divides by what the arguments decide";
}

def NarrowDivisions : FunctionPass<"tritongpu-narrow-divisions"> {
  let summary = "Has a thread divide in 32 bits whenever its 64-bit operands turn out to fit";
}
