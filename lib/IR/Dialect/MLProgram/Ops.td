include "Base.td"

def MLProgramDialect : Dialect<"ml_program", "ml_program", 29>;
class MLProgram_Op<string mnemonic, list<Trait> traits = []> : Op<MLProgramDialect, mnemonic, traits>;

def GlobalOp : MLProgram_Op<"global"> {
  let summary = "A tensor that lasts as long as the program";
  let arguments = (ins StrAttr:$sym_name, TypeAttr:$type, OptionalAttr<AnyAttr>:$value, UnitAttr:$is_mutable,
                       OptionalAttr<StrAttr>:$sym_visibility);
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def GlobalLoadOp : MLProgram_Op<"global_load", [ReadsGlobal]> {
  let summary = "A global's present value";
  let arguments = (ins SymbolAttr:$global);
  let results = (outs AnyType:$result);
  let format = "$global `:` type($result) attr-dict";
  let verifier = "tt_ml_program_access_verify";
}

def GlobalLoadConstOp : MLProgram_Op<"global_load_const", [Pure]> {
  let summary = "The value of a global that never changes";
  let arguments = (ins SymbolAttr:$global);
  let results = (outs AnyType:$result);
  let format = "$global `:` type($result) attr-dict";
  let verifier = "tt_ml_program_access_verify";
}

def GlobalStoreOp : MLProgram_Op<"global_store", [WritesGlobal]> {
  let summary = "Sets a mutable global";
  let arguments = (ins SymbolAttr:$global, AnyType:$value);
  let format = "$global `=` $value `:` type($value) attr-dict";
  let verifier = "tt_ml_program_access_verify";
}
