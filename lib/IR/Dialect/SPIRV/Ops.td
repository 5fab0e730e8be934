include "Base.td"

// An op that is named as an instruction is written as it: after the result come the first operand, the scopes and
// semantics, and the other operands. An enumerant is a string, whose kind the attribute's name tells (Grammar.c).
def SPIRV : Dialect<"spirv", "spirv", 40> { list<string> includes = ["tt/IR/SPIRVTypes.h"]; }
class SPIRV_Op<string mnemonic, list<Trait> traits = []> : Op<SPIRV, mnemonic, traits> {
  let hasBuilder = 1; // they are built from a tt_op_state
}

def Pointer : Type<"a !spirv.ptr", "tt_is_spirv_pointer">;
def Addressing : EnumAttr<"int", "", ["Logical", "Physical32", "Physical64", "PhysicalStorageBuffer64"]>;
def MemoryModel : EnumAttr<"int", "", ["Simple", "GLSL450", "OpenCL", "Vulkan"]>;

// Structure

def ModuleOp : SPIRV_Op<"module", [Isolated, SymbolTable]> {
  let summary = "A SPIR-V module, with the version, capabilities and extensions that it requires";
  let arguments = (ins OptionalAttr<StrAttr>:$sym_name, Addressing:$addressing_model, MemoryModel:$memory_model,
                       OptionalAttr<AnyAttr>:$vce_triple);
  let regions = ["body"];
  let format = "($sym_name^)? $addressing_model $memory_model (`requires` $vce_triple^)? attr-dict-with-keyword regions";
  let hasVerifier = 1;
}

def FuncOp : SPIRV_Op<"func", [Isolated, Function]> {
  let summary = "A function; one without a body is imported from the driver";
  let arguments = (ins StrAttr:$sym_name, TypeAttr:$function_type, OptionalAttr<ArrayAttr>:$arg_attrs,
                       OptionalAttr<ArrayAttr>:$res_attrs, StrAttr:$function_control);
  let regions = ["body"];
  let syntax = "tt_function";
  let hasVerifier = 1;
}

def GlobalVariableOp : SPIRV_Op<"GlobalVariable"> {
  let summary = "A variable of the module; an array may start as the dense `value`, or as `text` and a zero";
  let arguments = (ins StrAttr:$sym_name, TypeAttr:$type, OptionalAttr<StrAttr>:$built_in,
                       OptionalAttr<I32Attr>:$alignment, OptionalAttr<StrAttr>:$text, OptionalAttr<AnyAttr>:$value);
  let format = "$sym_name (`built_in(` $built_in^ `)`)? attr-dict `:` $type";
  let hasVerifier = 1;
}

def EntryPointOp : SPIRV_Op<"EntryPoint"> {
  let summary = "Makes a function a kernel, and lists the built-in inputs that it reads";
  let arguments = (ins StrAttr:$execution_model, SymbolAttr:$fn, ArrayAttr:$interface);
  let syntax = "tt_spirv_mode";
  let hasVerifier = 1;
}

def ExecutionModeOp : SPIRV_Op<"ExecutionMode"> {
  let summary = "Says how a kernel runs, such as the size of its blocks";
  let arguments = (ins StrAttr:$execution_mode, SymbolAttr:$fn, ArrayAttr:$values);
  let syntax = "tt_spirv_mode";
  let hasVerifier = 1;
}

def AddressOfOp : SPIRV_Op<"mlir.addressof", [Pure]> {
  let summary = "The address of a global variable";
  let arguments = (ins SymbolAttr:$variable);
  let results = (outs Pointer:$pointer);
  let format = "$variable attr-dict `:` type($pointer)";
  let hasVerifier = 1;
}

def ConstantOp : SPIRV_Op<"Constant", [Pure]> {
  let summary = "A number, or a vector of numbers";
  let arguments = (ins AnyAttr:$value);
  let results = (outs AnyType:$result);
  let syntax = "tt_arith_constant";
  let hasVerifier = 1;
}

def UndefOp : SPIRV_Op<"Undef", [Pure]> {
  let summary = "Some value";
  let results = (outs AnyType:$result);
  let format = "attr-dict `:` type($result)";
}

// Control flow

def BranchOp : SPIRV_Op<"Branch", [Pure, Terminator]> {
  let summary = "Jumps to a block";
  let arguments = (ins Variadic<AnyType>:$args);
  let format = "$dest (`(` $args^ `:` type($args) `)`)? attr-dict";
  let successors = ["dest"];
  let verifier = "tt_cf_br_verify";
}

def BranchConditionalOp : SPIRV_Op<"BranchConditional", [Pure, Terminator]> {
  let summary = "Jumps to one of two blocks";
  let arguments = (ins I1:$condition, Variadic<AnyType>:$true_args, Variadic<AnyType>:$false_args);
  let format = "$condition `,` $true_dest (`(` $true_args^ `:` type($true_args) `)`)? `,` $false_dest (`(` "
               "$false_args^ `:` type($false_args) `)`)? attr-dict";
  let successors = ["true_dest", "false_dest"];
  let hasVerifier = 1;
}

def ReturnOp : SPIRV_Op<"Return", [Pure, Terminator]> {
  let summary = "Leaves a function without a result";
  let format = "attr-dict";
}

def ReturnValueOp : SPIRV_Op<"ReturnValue", [Pure, Terminator]> {
  let summary = "Leaves a function with a result";
  let arguments = (ins AnyType:$value);
  let format = "$value attr-dict `:` type($value)";
}

def UnreachableOp : SPIRV_Op<"Unreachable", [Pure, Terminator]> {
  let summary = "Ends a block that never runs";
  let format = "attr-dict";
}

def FunctionCallOp : SPIRV_Op<"FunctionCall"> {
  let summary = "Calls a function";
  let arguments = (ins SymbolAttr:$callee, Variadic<AnyType>:$args);
  let results = (outs Variadic<AnyType>:$results);
  let format = "$callee `(` $args `)` attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

// Memory

def VariableOp : SPIRV_Op<"Variable", [Allocates]> {
  let summary = "A thread's own variable, declared in the first block";
  let results = (outs Pointer:$pointer);
  let format = "attr-dict `:` type($pointer)";
  let hasVerifier = 1;
}

def LoadOp : SPIRV_Op<"Load", [Ordered, TypeFrom<"value", "ptr", "tt_spirv_pointee">]> {
  let summary = "Reads through a pointer";
  let arguments = (ins Pointer:$ptr, OptionalAttr<StrAttr>:$memory_access, OptionalAttr<I32Attr>:$alignment);
  let results = (outs AnyType:$value);
  let syntax = "tt_spirv_access";
  let verifier = "tt_spirv_access_verify";
}

def StoreOp : SPIRV_Op<"Store", [Ordered, TypeFrom<"value", "ptr", "tt_spirv_pointee">]> {
  let summary = "Writes through a pointer";
  let arguments = (ins Pointer:$ptr, AnyType:$value, OptionalAttr<StrAttr>:$memory_access,
                       OptionalAttr<I32Attr>:$alignment);
  let syntax = "tt_spirv_access";
  let verifier = "tt_spirv_access_verify";
}

class Chain<string mnemonic, string summary_> : SPIRV_Op<mnemonic, [Pure]> {
  let summary = summary_;
  let arguments = (ins Pointer:$base, Variadic<ScalarInteger>:$indices);
  let results = (outs Pointer:$result);
  let syntax = "tt_spirv_chain";
  let verifier = "tt_spirv_chain_verify";
}
def : Chain<"AccessChain", "The address of an element of an array or a vector">;
def : Chain<"PtrAccessChain", "The same, after a first index that counts whole pointees">;
def : Chain<"InBoundsPtrAccessChain", "The same, within one object">;

class Atomic<string mnemonic, Type number = ScalarInteger> : SPIRV_Op<mnemonic,
    [Ordered, TypeFrom<"value", "ptr", "tt_spirv_pointee">, SameType<["value", "result"]>]> {
  let summary = "Combines a value into memory, and gives the old one";
  let arguments = (ins Pointer:$ptr, StrAttr:$memory_scope, StrAttr:$semantics, number:$value);
  let results = (outs AnyType:$result);
  let syntax = "tt_spirv_scoped";
  let verifier = "tt_spirv_enumerants_verify";
}
foreach name = ["And", "Or", "Xor", "IAdd", "ISub", "SMax", "SMin", "UMax", "UMin", "Exchange"] in
  def : Atomic<"Atomic" # name>;
def : Atomic<"EXT.AtomicFAdd", FloatLike>;

def CompareExchangeOp : SPIRV_Op<"AtomicCompareExchange",
    [Ordered, TypeFrom<"value", "ptr", "tt_spirv_pointee">, SameType<["value", "comparator", "result"]>]> {
  let summary = "Writes `value` if memory holds `comparator`, and gives the old value";
  let arguments = (ins Pointer:$ptr, StrAttr:$memory_scope, StrAttr:$semantics, StrAttr:$unequal_semantics,
                       ScalarInteger:$value, ScalarInteger:$comparator);
  let results = (outs AnyType:$result);
  let syntax = "tt_spirv_scoped";
  let verifier = "tt_spirv_enumerants_verify";
}

def ControlBarrierOp : SPIRV_Op<"ControlBarrier", [Ordered, Convergent]> {
  let summary = "Waits for the threads of a scope, and orders their accesses";
  let arguments = (ins StrAttr:$execution_scope, StrAttr:$memory_scope, StrAttr:$semantics);
  let syntax = "tt_spirv_scoped";
  let verifier = "tt_spirv_enumerants_verify";
}

def MemoryBarrierOp : SPIRV_Op<"MemoryBarrier", [Ordered]> {
  let summary = "Orders a thread's accesses";
  let arguments = (ins StrAttr:$memory_scope, StrAttr:$semantics);
  let syntax = "tt_spirv_scoped";
  let verifier = "tt_spirv_enumerants_verify";
}

def ShuffleOp : SPIRV_Op<"INTEL.SubgroupShuffle", [Pure, Convergent, SameType<["data", "result"]>]> {
  let summary = "Reads a value from another lane of the subgroup";
  let arguments = (ins NumberLike:$data, I32:$lane);
  let results = (outs AnyType:$result);
  let format = "$data `,` $lane attr-dict `:` type($data)";
}

// Vectors

def ConstructOp : SPIRV_Op<"CompositeConstruct", [Pure]> {
  let summary = "A vector of scalars and vectors, or an array of its elements";
  let arguments = (ins Variadic<AnyType>:$parts);
  let results = (outs AnyType:$result);
  let format = "$parts attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def ExtractOp : SPIRV_Op<"CompositeExtract", [Pure]> {
  let summary = "An element of a vector or an array";
  let arguments = (ins AnyType:$composite, ArrayAttr:$indices);
  let results = (outs AnyType:$result);
  let syntax = "tt_spirv_composite";
  let verifier = "tt_spirv_composite_verify";
}

def InsertOp : SPIRV_Op<"CompositeInsert", [Pure, SameType<["composite", "result"]>]> {
  let summary = "A vector or an array with one element replaced";
  let arguments = (ins AnyType:$object, AnyType:$composite, ArrayAttr:$indices);
  let results = (outs AnyType:$result);
  let syntax = "tt_spirv_composite";
  let verifier = "tt_spirv_composite_verify";
}

// Arithmetic

def SelectOp : SPIRV_Op<"Select", [Pure, SameType<["true_value", "false_value", "result"]>]> {
  let summary = "One of two values";
  let arguments = (ins BoolLike:$condition, AnyType:$true_value, AnyType:$false_value);
  let results = (outs AnyType:$result);
  let format = "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($result)";
  let hasVerifier = 1;
}

def Integers : Type<"integers wider than i1", "tt_is_wider_than_bool">;

class Unary<string mnemonic, Type type> : SPIRV_Op<mnemonic, [Pure, SameType<["a", "result"]>]> {
  let summary = "The instruction of this name";
  let arguments = (ins type:$a);
  let results = (outs type:$result);
  let format = "$a attr-dict `:` type($a)";
}
class Binary<string mnemonic, Type type> : SPIRV_Op<mnemonic, [Pure, SameType<["a", "b", "result"]>]> {
  let summary = "The instruction of this name";
  let arguments = (ins type:$a, type:$b);
  let results = (outs type:$result);
  let format = "$a `,` $b attr-dict `:` type($a)";
}
class WithInteger<string mnemonic, Type type> : SPIRV_Op<mnemonic, [Pure, SameType<["a", "result"]>]> {
  let summary = "The instruction of this name";
  let arguments = (ins type:$a, Integers:$b);
  let results = (outs type:$result);
  let format = "$a `,` $b attr-dict `:` type($a) `,` type($b)";
}
class Compare<string mnemonic, Type type> : SPIRV_Op<mnemonic,
    [Pure, SameType<["a", "b"]>, TypeFrom<"result", "a", "tt_bool_like">]> {
  let summary = "The comparison of this name";
  let arguments = (ins type:$a, type:$b);
  let results = (outs BoolLike:$result);
  let format = "$a `,` $b attr-dict `:` type($a)";
}
class Convert<string mnemonic, Type from, Type to> : SPIRV_Op<mnemonic, [Pure]> {
  let summary = "The conversion of this name";
  let arguments = (ins from:$a);
  let results = (outs to:$result);
  let format = "$a attr-dict `:` type($a) `to` type($result)";
  let verifier = "tt_spirv_convert_verify";
}

foreach name = ["IAdd", "ISub", "IMul", "SDiv", "UDiv", "SRem", "SMod", "UMod", "BitwiseAnd", "BitwiseOr", "BitwiseXor",
                "CL.s_min", "CL.s_max", "CL.u_min", "CL.u_max", "CL.s_mul_hi", "CL.u_mul_hi"] in
  def : Binary<name, Integers>;
foreach name = ["SNegate", "Not", "BitCount", "CL.s_abs", "CL.clz", "CL.ctz"] in
  def : Unary<name, Integers>;
foreach name = ["ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"] in
  def : WithInteger<name, Integers>;
foreach name = ["IEqual", "INotEqual", "SLessThan", "SLessThanEqual", "SGreaterThan", "SGreaterThanEqual", "ULessThan",
                "ULessThanEqual", "UGreaterThan", "UGreaterThanEqual"] in
  def : Compare<name, Integers>;

foreach name = ["LogicalAnd", "LogicalOr", "LogicalEqual", "LogicalNotEqual"] in
  def : Binary<name, BoolLike>;
def : Unary<"LogicalNot", BoolLike>;

foreach name = ["FAdd", "FSub", "FMul", "FDiv", "FRem", "CL.atan2", "CL.copysign", "CL.fdim", "CL.fmax", "CL.fmin",
                "CL.fmod", "CL.hypot", "CL.nextafter", "CL.pow", "CL.remainder"] in
  def : Binary<name, FloatLike>;
foreach name = ["FNegate", "CL.acos", "CL.acosh", "CL.asin", "CL.asinh", "CL.atan", "CL.atanh", "CL.cbrt", "CL.ceil",
                "CL.cos", "CL.cosh", "CL.cospi", "CL.erf", "CL.erfc", "CL.exp", "CL.exp2", "CL.exp10", "CL.expm1",
                "CL.fabs", "CL.floor", "CL.lgamma", "CL.log", "CL.log2", "CL.log10", "CL.log1p", "CL.logb", "CL.rint",
                "CL.round", "CL.rsqrt", "CL.sin", "CL.sinh", "CL.sinpi", "CL.sqrt", "CL.tan", "CL.tanh", "CL.tgamma",
                "CL.trunc"] in
  def : Unary<name, FloatLike>;
foreach name = ["CL.ldexp", "CL.pown"] in
  def : WithInteger<name, FloatLike>;
foreach name = ["Ordered", "Unordered", "FOrdEqual", "FOrdNotEqual", "FOrdLessThan", "FOrdLessThanEqual",
                "FOrdGreaterThan", "FOrdGreaterThanEqual", "FUnordEqual", "FUnordNotEqual", "FUnordLessThan",
                "FUnordLessThanEqual", "FUnordGreaterThan", "FUnordGreaterThanEqual"] in
  def : Compare<name, FloatLike>;

def FmaOp : SPIRV_Op<"CL.fma", [Pure, SameType<["a", "b", "c", "result"]>]> {
  let summary = "a * b + c, rounded once";
  let arguments = (ins FloatLike:$a, FloatLike:$b, FloatLike:$c);
  let results = (outs FloatLike:$result);
  let format = "$a `,` $b `,` $c attr-dict `:` type($a)";
}

def : Convert<"UConvert", Integers, Integers>;
def : Convert<"SConvert", Integers, Integers>;
def : Convert<"FConvert", FloatLike, FloatLike>;
def : Convert<"ConvertFToS", FloatLike, Integers>;
def : Convert<"ConvertFToU", FloatLike, Integers>;
def : Convert<"ConvertSToF", Integers, FloatLike>;
def : Convert<"ConvertUToF", Integers, FloatLike>;
def : Convert<"ConvertPtrToU", Pointer, Integers>;
def : Convert<"ConvertUToPtr", Integers, Pointer>;
def : Convert<"PtrCastToGeneric", Pointer, Pointer>;
def : Convert<"Bitcast", AnyType, AnyType>;

def PrintfOp : SPIRV_Op<"CL.printf", [Ordered]> {
  let summary = "Prints with an OpenCL C format";
  let arguments = (ins Pointer:$format, Variadic<AnyType>:$args);
  let results = (outs I32:$result);
  let format = "$format ($args^)? attr-dict `:` type($format) (`,` type($args)^)? `->` type($result)";
}
