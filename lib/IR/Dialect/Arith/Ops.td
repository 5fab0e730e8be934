include "Base.td"

def Arith : Dialect<"arith", "arith", 1>;
class Arith_Op<string mnemonic, list<Trait> traits> : Op<Arith, mnemonic, !listconcat([Pure], traits)>;

def IntPredicate : EnumAttr<"tt_int_predicate", "",
    ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"], 0, 64>;
def FloatPredicate : EnumAttr<"tt_float_predicate", "",
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"],
    0, 64>;
def Rounding : EnumAttr<"tt_rounding", "", ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"]>;

def ConstantOp : Arith_Op<"constant", [Constant]> {
  let summary = "A number, or a tensor or vector of numbers";
  let arguments = (ins AnyAttr:$value);
  let results = (outs AnyType:$result);
  let hasVerifier = 1;
  let hasSyntax = 1;
  let hasBuilder = 1;
}

class Arith_Binary<string mnemonic, string eval_, string summary_, list<Trait> traits>
    : Arith_Op<mnemonic, !listconcat([Elementwise, SameType<["lhs", "rhs", "result"]>], traits)> {
  let summary = summary_;
  let eval = eval_;
}

class IntBinary<string mnemonic, string eval, string summary, list<Trait> traits = []>
    : Arith_Binary<mnemonic, eval, summary, traits> {
  let arguments = (ins IntegerLike:$lhs, IntegerLike:$rhs, OptionalAttr<AnyAttr>:$overflowFlags, UnitAttr:$isExact);
  let results = (outs IntegerLike:$result);
  let format = "$lhs `,` $rhs flags attr-dict `:` type($result)";
}
def AddI : IntBinary<"addi", "ADDI", "Wrapping sum", [Commutative]>;
def SubI : IntBinary<"subi", "SUBI", "Wrapping difference">;
def MulI : IntBinary<"muli", "MULI", "Wrapping product", [Commutative]>;
def DivSI : IntBinary<"divsi", "DIVSI", "Signed quotient, rounded toward zero">;
def DivUI : IntBinary<"divui", "DIVUI", "Unsigned quotient">;
def CeilDivSI : IntBinary<"ceildivsi", "CEILDIVSI", "Signed quotient, rounded up">;
def CeilDivUI : IntBinary<"ceildivui", "CEILDIVUI", "Unsigned quotient, rounded up">;
def FloorDivSI : IntBinary<"floordivsi", "FLOORDIVSI", "Signed quotient, rounded down">;
def RemSI : IntBinary<"remsi", "REMSI", "Remainder with the sign of the dividend">;
def RemUI : IntBinary<"remui", "REMUI", "Unsigned remainder">;
def AndI : IntBinary<"andi", "ANDI", "Bitwise and", [Commutative]>;
def OrI : IntBinary<"ori", "ORI", "Bitwise or", [Commutative]>;
def XOrI : IntBinary<"xori", "XORI", "Bitwise exclusive or", [Commutative]>;
def ShLI : IntBinary<"shli", "SHLI", "Left shift">;
def ShRSI : IntBinary<"shrsi", "SHRSI", "Right shift that copies the sign">;
def ShRUI : IntBinary<"shrui", "SHRUI", "Right shift that brings in zeros">;
def MinSI : IntBinary<"minsi", "MINSI", "Signed minimum", [Commutative]>;
def MinUI : IntBinary<"minui", "MINUI", "Unsigned minimum", [Commutative]>;
def MaxSI : IntBinary<"maxsi", "MAXSI", "Signed maximum", [Commutative]>;
def MaxUI : IntBinary<"maxui", "MAXUI", "Unsigned maximum", [Commutative]>;

class MulExtended<string mnemonic, string summary_>
    : Arith_Op<mnemonic, [Elementwise, Commutative, SameType<["lhs", "rhs", "low", "high"]>]> {
  let summary = summary_;
  let arguments = (ins IntegerLike:$lhs, IntegerLike:$rhs);
  let results = (outs IntegerLike:$low, IntegerLike:$high);
  let format = "$lhs `,` $rhs attr-dict `:` type($lhs)";
}
def MulSIExtended : MulExtended<"mulsi_extended", "Both halves of a signed product">;
def MulUIExtended : MulExtended<"mului_extended", "Both halves of an unsigned product">;

def AddUIExtended : Arith_Op<"addui_extended",
    [Elementwise, Commutative, SameType<["lhs", "rhs", "sum"]>, TypeFrom<"overflow", "lhs", "tt_bool_like">]> {
  let summary = "A sum and its carry";
  let arguments = (ins IntegerLike:$lhs, IntegerLike:$rhs);
  let results = (outs IntegerLike:$sum, BoolLike:$overflow);
  let format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)";
}

class FloatBinary<string mnemonic, string eval, string summary, list<Trait> traits = []>
    : Arith_Binary<mnemonic, eval, summary, traits> {
  let arguments = (ins FloatLike:$lhs, FloatLike:$rhs, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs FloatLike:$result);
  let format = "$lhs `,` $rhs flags attr-dict `:` type($result)";
}
def AddF : FloatBinary<"addf", "ADDF", "Sum", [Commutative]>;
def SubF : FloatBinary<"subf", "SUBF", "Difference">;
def MulF : FloatBinary<"mulf", "MULF", "Product", [Commutative]>;
def DivF : FloatBinary<"divf", "DIVF", "Quotient">;
def RemF : FloatBinary<"remf", "REMF", "Remainder with the sign of the dividend">;
def MinimumF : FloatBinary<"minimumf", "MINIMUMF", "Minimum, or NaN if either is NaN", [Commutative]>;
def MaximumF : FloatBinary<"maximumf", "MAXIMUMF", "Maximum, or NaN if either is NaN", [Commutative]>;
def MinNumF : FloatBinary<"minnumf", "MINNUMF", "Minimum that passes over a NaN", [Commutative]>;
def MaxNumF : FloatBinary<"maxnumf", "MAXNUMF", "Maximum that passes over a NaN", [Commutative]>;

def NegF : Arith_Op<"negf", [Elementwise, SameType<["operand", "result"]>]> {
  let summary = "Flips the sign";
  let arguments = (ins FloatLike:$operand, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs FloatLike:$result);
  let eval = "NEGF";
  let format = "$operand flags attr-dict `:` type($result)";
}

class Compare<string mnemonic>
    : Arith_Op<mnemonic, [Elementwise, SameType<["lhs", "rhs"]>, TypeFrom<"result", "lhs", "tt_bool_like">]> {
  let results = (outs BoolLike:$result);
  let format = "$predicate `,` $lhs `,` $rhs flags attr-dict `:` type($lhs)";
}

def CmpI : Compare<"cmpi"> {
  let summary = "Compares integers";
  let arguments = (ins IntPredicate:$predicate, IntegerLike:$lhs, IntegerLike:$rhs);
  let eval = "CMPI";
}

def CmpF : Compare<"cmpf"> {
  let summary = "Compares floats";
  let arguments = (ins FloatPredicate:$predicate, FloatLike:$lhs, FloatLike:$rhs, OptionalAttr<AnyAttr>:$fastmath);
  let eval = "CMPF";
}

def Select : Arith_Op<"select", [Elementwise, SameType<["true_value", "false_value", "result"]>]> {
  let summary = "Chooses between two values, element by element or as a whole";
  let arguments = (ins BoolLike:$condition, AnyType:$true_value, AnyType:$false_value);
  let results = (outs AnyType:$result);
  let hasSyntax = 1;
  let eval = "SELECT";
}

class Cast<string mnemonic, string eval_, string summary_, Type from, Type to, dag attributes = (ins)>
    : Arith_Op<mnemonic, [Elementwise]> {
  let summary = summary_;
  let arguments = !con((ins from:$in), attributes);
  let results = (outs to:$out);
  let verifier = "tt_arith_cast_verify";
  let eval = eval_;
  let format = "$in flags attr-dict `:` type($in) `to` type($out)";
}
def ExtSI : Cast<"extsi", "EXTSI", "Widens by copying the sign", IntegerLike, IntegerLike>;
def ExtUI : Cast<"extui", "EXTUI", "Widens with zeros", IntegerLike, IntegerLike>;
def TruncI : Cast<"trunci", "TRUNCI", "Keeps the low bits", IntegerLike, IntegerLike, (ins OptionalAttr<AnyAttr>:$overflowFlags)>;
def IndexCast : Cast<"index_cast", "EXTSI", "Converts a signed integer to or from an index", IntegerLike, IntegerLike>;
def IndexCastUI : Cast<"index_castui", "EXTUI", "Converts an unsigned integer to or from an index", IntegerLike, IntegerLike>;
def ExtF : Cast<"extf", "CONVERTF", "Widens a float", FloatLike, FloatLike, (ins OptionalAttr<AnyAttr>:$fastmath)>;
def SIToFP : Cast<"sitofp", "SITOFP", "Rounds a signed integer to a float", IntegerLike, FloatLike>;
def UIToFP : Cast<"uitofp", "UITOFP", "Rounds an unsigned integer to a float", IntegerLike, FloatLike>;
def FPToSI : Cast<"fptosi", "FPTOSI", "Truncates a float to a signed integer", FloatLike, IntegerLike>;
def FPToUI : Cast<"fptoui", "FPTOUI", "Truncates a float to an unsigned integer", FloatLike, IntegerLike>;
def Bitcast : Cast<"bitcast", "BITCAST", "Reads the same bits as another type", NumberLike, NumberLike>;
def TruncF : Cast<"truncf", "CONVERTF", "Rounds to a narrower float", FloatLike, FloatLike,
                  (ins Default<Rounding, 0>:$roundingmode, OptionalAttr<AnyAttr>:$fastmath)> {
  let format = "$in ($roundingmode^)? flags attr-dict `:` type($in) `to` type($out)";
}

// Compound ops (tt/IR/Dialect/Compound.h).

class Scaling<string mnemonic, string summary_, dag attributes, string rounding> : Arith_Op<mnemonic, [Elementwise]> {
  let summary = summary_;
  let arguments = !con((ins FloatLike:$in, FloatLike:$scale), attributes, (ins OptionalAttr<AnyAttr>:$fastmath));
  let results = (outs FloatLike:$out);
  let format = "$in `,` $scale " # rounding # " flags attr-dict `:` type($in) `,` type($scale) `to` type($out)";
  let verifier = "tt_arith_scaling_verify";
}
def ScalingExtF : Scaling<"scaling_extf", "Widens a float, and multiplies by 2 to the exponent of the scale", (ins), "">;
def ScalingTruncF : Scaling<"scaling_truncf", "Divides by 2 to the exponent of the scale, and narrows",
                            (ins Default<Rounding, 0>:$roundingmode), "($roundingmode^)?">;
