include "Base.td"

def LLVM : Dialect<"llvm", "llvm", 6>;
class LLVM_Op<string mnemonic, list<Trait> traits = []> : Op<LLVM, mnemonic, traits>;

def IntrAssumeOp : LLVM_Op<"intr.assume", [Ordered]> {
  let summary = "Promises that a condition holds";
  let hasCanonicalizer = 1;
  let arguments = (ins I1:$condition);
  let format = "$condition attr-dict `:` type($condition)";
}

def Linkage : EnumAttr<"tt_linkage", "TT_LINKAGE",
    ["private", "internal", "available_externally", "linkonce", "weak", "common", "appending", "extern_weak",
     "linkonce_odr", "weak_odr", "external"]> { let head = "#llvm.linkage<"; }

def FuncOp : LLVM_Op<"func", [Isolated, Function]> {
  let summary = "A function of a kernel module";
  let arguments = (ins StrAttr:$sym_name, TypeAttr:$function_type, OptionalAttr<ArrayAttr>:$arg_attrs,
                       OptionalAttr<ArrayAttr>:$res_attrs, Default<Linkage, 10>:$linkage);
  let regions = ["body"];
  let verifier = "tt_function_verify";
  let syntax = "tt_function";
}

def ReturnOp : LLVM_Op<"return", [Pure, Terminator]> {
  let summary = "Leaves a function";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def MlirGlobalOp : LLVM_Op<"mlir.global"> {
  let summary = "A variable that lasts as long as the program";
  let arguments = (ins StrAttr:$sym_name, TypeAttr:$global_type, Default<Linkage, 10>:$linkage, UnitAttr:$constant,
                       OptionalAttr<AnyAttr>:$value, Default<I32Attr, 0>:$addr_space);
  let format = "($linkage^)? (`constant` $constant^)? $sym_name `` `(` ($value^)? `)` attr-dict `:` $global_type";
}

def MlirAddressofOp : LLVM_Op<"mlir.addressof", [Pure]> {
  let summary = "The address of a global or a function";
  let arguments = (ins SymbolAttr:$global_name);
  let results = (outs AddressLike:$result);
  let format = "$global_name attr-dict `:` type($result)";
  let hasVerifier = 1;
}
