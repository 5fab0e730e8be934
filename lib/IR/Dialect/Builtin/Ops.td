include "Base.td"

def Builtin : Dialect<"builtin", "builtin", 0>;

def Module : Op<Builtin, "module", [Isolated, SymbolTable]> {
  let summary = "Holds functions and other modules, in one block without a terminator";
  let arguments = (ins OptionalAttr<StrAttr>:$sym_name);
  let regions = ["body"];
  let verifier = "tt_module_verify";
  let format = "($sym_name^)? attr-dict-with-keyword regions";
}

def UnrealizedConversionCast : Op<Builtin, "unrealized_conversion_cast", [Pure]> {
  let summary = "Stands for values of other types, in IR that is partly lowered";
  let arguments = (ins Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let format = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict";
}
