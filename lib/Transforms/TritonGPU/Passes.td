include "Base.td"

def Group : PassGroup<"tritongpu">;

// Layouts.


// Dots.


// Warp roles.


// Lowering.
