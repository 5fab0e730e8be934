include "Base.td"

def AsyncDialect : Dialect<"async", "async", 30>;
class Async_Op<string mnemonic, list<Trait> traits = []> : Op<AsyncDialect, mnemonic, traits>;

def Token : Type<"!async.token", "", "tt_async_token_type">;

def ExecuteOp : Async_Op<"execute", [Ordered, RecursiveEffects]> {
  let summary = "Runs its body at some time after its dependencies and operands are ready";
  let description = [{
    The operands and the other results are async values of what the body takes and yields.
  }];
  let arguments = (ins Variadic<Token>:$dependencies, Variadic<AnyType>:$bodyOperands);
  let results = (outs Token:$token, Variadic<AnyType>:$bodyResults);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def YieldOp : Async_Op<"yield", [Pure, Terminator]> {
  let summary = "Ends a region with its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def AwaitOp : Async_Op<"await", [Ordered]> {
  let summary = "Waits for a token, or for an async value and gives it";
  let arguments = (ins AnyType:$operand);
  let results = (outs Variadic<AnyType>:$results);
  let hasSyntax = 1;
  let hasVerifier = 1;
}
