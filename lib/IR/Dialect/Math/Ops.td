include "Base.td"

def Math : Dialect<"math", "math", 2>;

class Math_Op<string mnemonic, string eval_, string summary_, list<Trait> traits>
    : Op<Math, mnemonic, !listconcat([Pure, Elementwise], traits)> {
  let summary = summary_;
  let eval = eval_;
}

class Unary<string mnemonic, string eval, string summary, Type type = FloatLike>
    : Math_Op<mnemonic, eval, summary, [SameType<["operand", "result"]>]> {
  let arguments = (ins type:$operand, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs type:$result);
  let format = "$operand flags attr-dict `:` type($result)";
}
def AbsF : Unary<"absf", "ABSF", "Clears the sign">;
def Floor : Unary<"floor", "FLOOR", "Rounds down">;
def Ceil : Unary<"ceil", "CEIL", "Rounds up">;
def Trunc : Unary<"trunc", "TRUNC", "Rounds toward zero">;
def Round : Unary<"round", "ROUND", "Rounds to nearest, ties away from zero">;
def RoundEven : Unary<"roundeven", "ROUNDEVEN", "Rounds to nearest, ties to even">;
def Sqrt : Unary<"sqrt", "SQRT", "Square root">;
def Rsqrt : Unary<"rsqrt", "RSQRT", "Reciprocal of the square root">;
def Cbrt : Unary<"cbrt", "CBRT", "Cube root">;
def Exp : Unary<"exp", "EXP", "e to the power of x">;
def Exp2 : Unary<"exp2", "EXP2", "2 to the power of x">;
def ExpM1 : Unary<"expm1", "EXPM1", "exp(x) - 1">;
def Log : Unary<"log", "LOG", "Natural logarithm">;
def Log2 : Unary<"log2", "LOG2", "Logarithm to base 2">;
def Log10 : Unary<"log10", "LOG10", "Logarithm to base 10">;
def Log1p : Unary<"log1p", "LOG1P", "log(1 + x)">;
def Sin : Unary<"sin", "SIN", "Sine">;
def Cos : Unary<"cos", "COS", "Cosine">;
def Tan : Unary<"tan", "TAN", "Tangent">;
def Asin : Unary<"asin", "ASIN", "Inverse sine">;
def Acos : Unary<"acos", "ACOS", "Inverse cosine">;
def Atan : Unary<"atan", "ATAN", "Inverse tangent">;
def Sinh : Unary<"sinh", "SINH", "Hyperbolic sine">;
def Cosh : Unary<"cosh", "COSH", "Hyperbolic cosine">;
def Tanh : Unary<"tanh", "TANH", "Hyperbolic tangent">;
def Asinh : Unary<"asinh", "ASINH", "Inverse hyperbolic sine">;
def Acosh : Unary<"acosh", "ACOSH", "Inverse hyperbolic cosine">;
def Atanh : Unary<"atanh", "ATANH", "Inverse hyperbolic tangent">;
def Erf : Unary<"erf", "ERF", "Error function">;
def Erfc : Unary<"erfc", "ERFC", "1 - erf(x)">;
def AbsI : Unary<"absi", "ABSI", "Absolute value", IntegerLike>;
def Ctlz : Unary<"ctlz", "CTLZ", "Counts leading zero bits", IntegerLike>;
def Cttz : Unary<"cttz", "CTTZ", "Counts trailing zero bits", IntegerLike>;
def CtPop : Unary<"ctpop", "CTPOP", "Counts one bits", IntegerLike>;

class Binary<string mnemonic, string eval, string summary, Type type = FloatLike>
    : Math_Op<mnemonic, eval, summary, [SameType<["lhs", "rhs", "result"]>]> {
  let arguments = (ins type:$lhs, type:$rhs, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs type:$result);
  let format = "$lhs `,` $rhs flags attr-dict `:` type($result)";
}
def Atan2 : Binary<"atan2", "ATAN2", "The angle of the point (rhs, lhs)">;
def CopySign : Binary<"copysign", "COPYSIGN", "The size of lhs with the sign of rhs">;
def PowF : Binary<"powf", "POWF", "lhs to the power of rhs">;
def IPowI : Binary<"ipowi", "IPOWI", "An integer to the power of a signed integer", IntegerLike>;

class Classify<string mnemonic, string eval, string summary>
    : Math_Op<mnemonic, eval, summary, [TypeFrom<"result", "operand", "tt_bool_like">]> {
  let arguments = (ins FloatLike:$operand, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs BoolLike:$result);
  let format = "$operand flags attr-dict `:` type($operand)";
}
def IsNaN : Classify<"isnan", "ISNAN", "Whether a float is NaN">;
def IsInf : Classify<"isinf", "ISINF", "Whether a float is infinite">;
def IsFinite : Classify<"isfinite", "ISFINITE", "Whether a float is neither infinite nor NaN">;
def IsNormal : Classify<"isnormal", "ISNORMAL", "Whether a float is finite and neither zero nor subnormal">;

def FPowI : Math_Op<"fpowi", "FPOWI", "A float to the power of a signed integer", [SameType<["lhs", "result"]>]> {
  let arguments = (ins FloatLike:$lhs, IntegerLike:$rhs, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs FloatLike:$result);
  let verifier = "tt_same_shape_verify";
  let format = "$lhs `,` $rhs flags attr-dict `:` type($lhs) `,` type($rhs)";
}

def Fma : Math_Op<"fma", "FMA", "a * b + c, rounded once", [SameType<["a", "b", "c", "result"]>]> {
  let arguments = (ins FloatLike:$a, FloatLike:$b, FloatLike:$c, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs FloatLike:$result);
  let format = "$a `,` $b `,` $c flags attr-dict `:` type($result)";
}

def ClampF : Math_Op<"clampf", "CLAMPF", "Limits a float to a range", [SameType<["value", "min", "max", "result"]>]> {
  let arguments = (ins FloatLike:$value, FloatLike:$min, FloatLike:$max, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs FloatLike:$result);
  let format = "$value `to` `[` $min `,` $max `]` flags attr-dict `:` type($result)";
}

// Compound ops (tt/IR/Dialect/Compound.h).

def SinCos : Math_Op<"sincos", "NONE", "Sine and cosine", [SameType<["operand", "sine", "cosine"]>]> {
  let arguments = (ins FloatLike:$operand, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs FloatLike:$sine, FloatLike:$cosine);
  let format = "$operand flags attr-dict `:` type($operand)";
}
