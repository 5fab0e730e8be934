include "Base.td"

def LLVM : Dialect<"llvm", "llvm", 6>;
class LLVM_Op<string mnemonic, list<Trait> traits = []> : Op<LLVM, mnemonic, traits>;

def IntrAssumeOp : LLVM_Op<"intr.assume", [Ordered]> {
  let summary = "Promises that a condition holds";
  let hasCanonicalizer = 1;
  let arguments = (ins I1:$condition);
  let format = "$condition attr-dict `:` type($condition)";
}
