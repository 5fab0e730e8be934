include "Base.td"

def Group : PassGroup<"common">;

def Canonicalize : Pass<"canonicalize"> {
  let summary = "Folds and simplifies ops, and removes dead ops and blocks";
}

def CSE : Pass<"cse"> {
  let summary = "Merges equal ops, and equal reads with no write between them";
}

def Inline : Pass<"inline"> {
  let summary = "Replaces calls by the bodies of their callees, and removes unused private functions";
  let options = [Option<"require-all", "BOOL", "false", "A call that cannot be inlined is an error">];
}

def LiftCFToSCF : Pass<"lift-cf-to-scf"> {
  let summary = "Turns branches between blocks into scf.if and scf.while";
}

def LoopInvariantCodeMotion : Pass<"loop-invariant-code-motion"> {
  let summary = "Moves work that is the same in every iteration out of loops";
}
