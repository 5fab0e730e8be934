include "Base.td"

def CF : Dialect<"cf", "cf", 4>;
class CF_Op<string mnemonic, list<Trait> traits = []> : Op<CF, mnemonic, traits>;

def BrOp : CF_Op<"br", [Pure, Terminator]> {
  let summary = "Jumps to a block";
  let arguments = (ins Variadic<AnyType>:$args);
  let hasVerifier = 1;
  let format = "$dest (`(` $args^ `:` type($args) `)`)? attr-dict";
  let successors = ["dest"];
}

def CondBrOp : CF_Op<"cond_br", [Pure, Terminator]> {
  let summary = "Jumps to one of two blocks";
  let hasCanonicalizer = 1;
  let arguments = (ins I1:$condition, Variadic<AnyType>:$true_args, Variadic<AnyType>:$false_args);
  let hasVerifier = 1;
  let format = "$condition `,` $true_dest (`(` $true_args^ `:` type($true_args) `)`)? `,` $false_dest (`(` "
               "$false_args^ `:` type($false_args) `)`)? attr-dict";
  let successors = ["true_dest", "false_dest"];
}

def SwitchOp : CF_Op<"switch", [Pure, Terminator]> {
  let summary = "Jumps to the block of the matching case; the first successor is the default";
  let hasCanonicalizer = 1;
  let arguments = (ins ScalarInteger:$flag, Variadic<AnyType>:$default_args, Variadic<AnyType>:$case_args,
                       OptionalAttr<AnyAttr>:$case_values, I32ArrayAttr:$case_operand_segments);
  let hasVerifier = 1;
  let hasSyntax = 1;
  let variadicSuccessors = 1;
}

def AssertOp : CF_Op<"assert", [Ordered]> {
  let summary = "Stops with a message if the condition is false";
  let hasCanonicalizer = 1;
  let arguments = (ins I1:$condition, StrAttr:$msg);
  let format = "$condition `,` $msg attr-dict";
}
