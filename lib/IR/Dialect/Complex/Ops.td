include "Base.td"

def ComplexDialect : Dialect<"complex", "complex", 26>;
class Complex_Op<string mnemonic, list<Trait> traits = []> : Op<ComplexDialect, mnemonic, traits>;

class Unary<string mnemonic, string summary_> : Complex_Op<mnemonic, [Pure, SameType<["complex", "result"]>]> {
  let summary = summary_;
  let arguments = (ins ComplexNumber:$complex, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs ComplexNumber:$result);
  let format = "$complex flags attr-dict `:` type($complex)";
}

class Measure<string mnemonic, string summary_>
    : Complex_Op<mnemonic, [Pure, TypeFrom<"result", "complex", "tt_complex_part">]> {
  let summary = summary_;
  let arguments = (ins ComplexNumber:$complex, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs FloatLike:$result);
  let format = "$complex flags attr-dict `:` type($complex)";
}

class Binary<string mnemonic, string summary_> : Complex_Op<mnemonic, [Pure, SameType<["lhs", "rhs", "result"]>]> {
  let summary = summary_;
  let arguments = (ins ComplexNumber:$lhs, ComplexNumber:$rhs, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs ComplexNumber:$result);
  let format = "$lhs `,` $rhs flags attr-dict `:` type($result)";
}

class Compare<string mnemonic, string summary_> : Complex_Op<mnemonic, [Pure, SameType<["lhs", "rhs"]>]> {
  let summary = summary_;
  let arguments = (ins ComplexNumber:$lhs, ComplexNumber:$rhs);
  let results = (outs I1:$result);
  let format = "$lhs `,` $rhs attr-dict `:` type($lhs)";
}

def ReOp : Measure<"re", "The real part"> { let folder = "tt_complex_part_fold"; }
def ImOp : Measure<"im", "The imaginary part"> { let folder = "tt_complex_part_fold"; }
def AbsOp : Measure<"abs", "The distance from 0">;
def AngleOp : Measure<"angle", "The angle to the real axis">;
def AddOp : Binary<"add", "Sum">;
def SubOp : Binary<"sub", "Difference">;
def MulOp : Binary<"mul", "Product">;
def DivOp : Binary<"div", "Quotient">;
def PowOp : Binary<"pow", "Power">;
def EqOp : Compare<"eq", "Whether both parts are equal">;
def NeqOp : Compare<"neq", "Whether a part differs">;
def NegOp : Unary<"neg", "Negation">;
def ConjOp : Unary<"conj", "Conjugate">;
def SignOp : Unary<"sign", "The number over its absolute value, or 0">;
def ExpOp : Unary<"exp", "Exponential">;
def Expm1Op : Unary<"expm1", "Exponential, less 1">;
def LogOp : Unary<"log", "Natural logarithm">;
def Log1pOp : Unary<"log1p", "Natural logarithm of 1 more">;
def SqrtOp : Unary<"sqrt", "Square root">;
def RsqrtOp : Unary<"rsqrt", "1 over the square root">;
def SinOp : Unary<"sin", "Sine">;
def CosOp : Unary<"cos", "Cosine">;
def TanOp : Unary<"tan", "Tangent">;
def TanhOp : Unary<"tanh", "Hyperbolic tangent">;

def CreateOp : Complex_Op<"create", [Pure, TypeFrom<"real", "result", "tt_complex_part">, SameType<["real", "imaginary"]>]> {
  let summary = "A complex number from its parts";
  let hasFolder = 1;
  let arguments = (ins FloatLike:$real, FloatLike:$imaginary);
  let results = (outs ComplexNumber:$result);
  let format = "$real `,` $imaginary attr-dict `:` type($result)";
}

def ConstantOp : Complex_Op<"constant", [Pure]> {
  let summary = "A complex number from a list of two floats";
  let arguments = (ins ArrayAttr:$value);
  let results = (outs ComplexNumber:$result);
  let format = "$value attr-dict `:` type($result)";
  let hasVerifier = 1;
}

// Compound ops (tt/IR/Dialect/Compound.h).

def Atan2Op : Binary<"atan2", "The inverse tangent of lhs over rhs">;

def PowiOp : Complex_Op<"powi", [Pure, SameType<["lhs", "result"]>]> {
  let summary = "Power, of a signed integer";
  let arguments = (ins ComplexNumber:$lhs, ScalarInteger:$rhs, OptionalAttr<AnyAttr>:$fastmath);
  let results = (outs ComplexNumber:$result);
  let format = "$lhs `,` $rhs flags attr-dict `:` type($result) `,` type($rhs)";
}

def BitcastOp : Complex_Op<"bitcast", [Pure]> {
  let summary = "Reads the bits of a complex number as one number, or back";
  let arguments = (ins AnyType:$operand);
  let results = (outs AnyType:$result);
  let format = "$operand attr-dict `:` type($operand) `to` type($result)";
  let hasVerifier = 1;
}
