include "Base.td"

def UB : Dialect<"ub", "ub", 5>;
class UB_Op<string mnemonic, list<Trait> traits = []> : Op<UB, mnemonic, traits>;

def PoisonOp : UB_Op<"poison", [Pure]> {
  let summary = "Some value of a type";
  let arguments = (ins OptionalAttr<AnyAttr>:$value);
  let results = (outs AnyType:$result);
  let format = "attr-dict `:` type($result)";
}
