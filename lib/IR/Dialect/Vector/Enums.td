// What vector's and gpu's reductions share.

class CombiningKind<string head_> : EnumAttr<"tt_combining_kind", "TT_COMBINE",
    ["add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf", "and", "or", "xor", "maximumf",
     "minimumf"]> { let head = head_; }
