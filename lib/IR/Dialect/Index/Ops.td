include "Base.td"

def IndexDialect : Dialect<"index", "index", 25>;
class Index_Op<string mnemonic, list<Trait> traits = []> : Op<IndexDialect, mnemonic, traits>;

def Predicate : EnumAttr<"tt_int_predicate", "",
    ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]> { let head = "#index<cmp_predicate "; }

class Binary<string mnemonic, string eval_, string summary_, list<Trait> traits = []>
    : Index_Op<mnemonic, !listconcat([Pure, Elementwise], traits)> {
  let summary = summary_;
  let arguments = (ins Index:$lhs, Index:$rhs);
  let results = (outs Index:$result);
  let eval = eval_;
  let format = "$lhs `,` $rhs attr-dict";
}
def AddOp : Binary<"add", "ADDI", "Sum", [Commutative]>;
def SubOp : Binary<"sub", "SUBI", "Difference">;
def MulOp : Binary<"mul", "MULI", "Product", [Commutative]>;
def DivsOp : Binary<"divs", "DIVSI", "Signed quotient, rounded toward zero">;
def DivuOp : Binary<"divu", "DIVUI", "Unsigned quotient">;
def CeildivsOp : Binary<"ceildivs", "CEILDIVSI", "Signed quotient, rounded up">;
def CeildivuOp : Binary<"ceildivu", "CEILDIVUI", "Unsigned quotient, rounded up">;
def FloordivsOp : Binary<"floordivs", "FLOORDIVSI", "Signed quotient, rounded down">;
def RemsOp : Binary<"rems", "REMSI", "Remainder with the sign of the dividend">;
def RemuOp : Binary<"remu", "REMUI", "Unsigned remainder">;
def MaxsOp : Binary<"maxs", "MAXSI", "Signed maximum", [Commutative]>;
def MaxuOp : Binary<"maxu", "MAXUI", "Unsigned maximum", [Commutative]>;
def MinsOp : Binary<"mins", "MINSI", "Signed minimum", [Commutative]>;
def MinuOp : Binary<"minu", "MINUI", "Unsigned minimum", [Commutative]>;
def ShlOp : Binary<"shl", "SHLI", "Left shift">;
def ShrsOp : Binary<"shrs", "SHRSI", "Right shift that copies the sign">;
def ShruOp : Binary<"shru", "SHRUI", "Right shift that brings in zeros">;
def AndOp : Binary<"and", "ANDI", "Bitwise and", [Commutative]>;
def OrOp : Binary<"or", "ORI", "Bitwise or", [Commutative]>;
def XorOp : Binary<"xor", "XORI", "Bitwise exclusive or", [Commutative]>;

def CmpOp : Index_Op<"cmp", [Pure, Elementwise]> {
  let summary = "Compares indices";
  let arguments = (ins Predicate:$pred, Index:$lhs, Index:$rhs);
  let results = (outs I1:$result);
  let format = "$pred `` `(` $lhs `,` $rhs `)` attr-dict";
  let eval = "CMPI";
}

def CastsOp : Index_Op<"casts", [Pure, Elementwise]> {
  let summary = "Converts a signed integer to or from an index";
  let arguments = (ins IntegerLike:$source);
  let results = (outs IntegerLike:$result);
  let format = "$source attr-dict `:` type($source) `to` type($result)";
  let eval = "EXTSI";
  let verifier = "tt_index_cast_verify";
}

def CastuOp : Index_Op<"castu", [Pure, Elementwise]> {
  let summary = "Converts an unsigned integer to or from an index";
  let arguments = (ins IntegerLike:$source);
  let results = (outs IntegerLike:$result);
  let format = "$source attr-dict `:` type($source) `to` type($result)";
  let eval = "EXTUI";
  let verifier = "tt_index_cast_verify";
}

// Compound ops (tt/IR/Dialect/Compound.h).

def SizeofOp : Index_Op<"sizeof", [Pure]> {
  let summary = "The bits of an index: 64";
  let results = (outs Index:$result);
  let format = "attr-dict";
}
