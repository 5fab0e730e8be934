include "Base.td"

def FuncDialect : Dialect<"func", "func", 20>;
class Func_Op<string mnemonic, list<Trait> traits = []> : Op<FuncDialect, mnemonic, traits>;

def FuncOp : Func_Op<"func", [Isolated, Function]> {
  let summary = "A function; one without a body is defined elsewhere";
  let arguments = (ins StrAttr:$sym_name, TypeAttr:$function_type, OptionalAttr<ArrayAttr>:$arg_attrs,
                       OptionalAttr<ArrayAttr>:$res_attrs, OptionalAttr<StrAttr>:$sym_visibility);
  let regions = ["body"];
  let verifier = "tt_function_verify";
  let syntax = "tt_function";
}

def ReturnOp : Func_Op<"return", [Pure, Terminator]> {
  let summary = "Leaves a function";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def CallOp : Func_Op<"call"> {
  let summary = "Calls a function";
  let arguments = (ins SymbolAttr:$callee, Variadic<AnyType>:$args);
  let results = (outs Variadic<AnyType>:$results);
  let format = "$callee `(` $args `)` attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
}

def ConstantOp : Func_Op<"constant", [Pure]> {
  let summary = "A function as a value";
  let arguments = (ins SymbolAttr:$value);
  let results = (outs AnyType:$result);
  let format = "attr-dict $value `:` type($result)";
  let hasVerifier = 1;
}

def CallIndirectOp : Func_Op<"call_indirect"> {
  let summary = "Calls a function that is a value";
  let arguments = (ins AnyType:$callee, Variadic<AnyType>:$args);
  let results = (outs Variadic<AnyType>:$results);
  let hasSyntax = 1;
  let hasVerifier = 1;
}
