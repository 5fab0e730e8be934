include "Base.td"

def AMDGCN : Dialect<"amdgcn", "amdgcn", 31>;
class AMDGCN_Op<string mnemonic, list<Trait> traits = []> : Op<AMDGCN, mnemonic, traits>;

def MfmaOp : AMDGCN_Op<"mfma", [Pure, Convergent, SameType<["c", "d"]>]> {
  let summary = "v_mfma of one 16x16 block, by the 64 lanes of a wave";
  let description = [{
    Lane l holds a run along K of row l % 16 of `a` and of column l % 16 of `b`, and 4 elements of column l % 16 of `c`.
    The run is one f32 or f64, two f32 that are read as xf32, four f16 or bf16, four or eight signed i8, or eight fp8
    of the FNUZ kinds.
  }];
  let arguments = (ins Vector:$a, Vector:$b, Vector:$c);
  let results = (outs Vector:$d);
  let hasVerifier = 1;
  let format = "$a `,` $b `,` $c attr-dict `:` type($a) `*` type($b) `->` type($d)";
}
