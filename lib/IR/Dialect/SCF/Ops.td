include "Base.td"

def SCF : Dialect<"scf", "scf", 3>;
class SCF_Op<string mnemonic, list<Trait> traits = []> : Op<SCF, mnemonic, traits>;

def ForOp : SCF_Op<"for", [Loop, RecursiveEffects, SameType<["lower", "upper", "step"]>]> {
  let summary = "Counts from lower up to upper, carrying values";
  let hasCanonicalizer = 1;
  let description = [{
    The body's arguments are the counter and the carried values.
  }];
  let arguments = (ins ScalarInteger:$lower, ScalarInteger:$upper, ScalarInteger:$step, Variadic<AnyType>:$inits,
                       UnitAttr:$unsignedCmp);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["body"];
  let hasVerifier = 1;
  let hasSyntax = 1;
  let hasBuilder = 1;
}

def IfOp : SCF_Op<"if", [RecursiveEffects]> {
  let summary = "Runs one of two regions";
  let hasCanonicalizer = 1;
  let description = [{
    Without results, the second region may have no block.
  }];
  let arguments = (ins I1:$condition);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["then", "else"];
  let hasVerifier = 1;
  let hasSyntax = 1;
  let hasBuilder = 1;
}

def WhileOp : SCF_Op<"while", [Loop, RecursiveEffects]> {
  let summary = "Runs `before`, and `after` for as long as its condition holds";
  let hasCanonicalizer = 1;
  let arguments = (ins Variadic<AnyType>:$inits);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["before", "after"];
  let hasVerifier = 1;
  let hasSyntax = 1;
}

def ExecuteRegionOp : SCF_Op<"execute_region", [RecursiveEffects]> {
  let summary = "Runs a region of any number of blocks once";
  let hasCanonicalizer = 1;
  let arguments = (ins UnitAttr:$no_inline);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["body"];
  let hasVerifier = 1;
  let hasSyntax = 1;
}

def IndexSwitchOp : SCF_Op<"index_switch", [RecursiveEffects]> {
  let summary = "Runs the region of the matching case; the first region is the default";
  let hasCanonicalizer = 1;
  let arguments = (ins Index:$index, I64ArrayAttr:$cases);
  let results = (outs Variadic<AnyType>:$results);
  let hasVerifier = 1;
  let hasSyntax = 1;
  let variadicRegions = 1;
}

def ConditionOp : SCF_Op<"condition", [Pure, Terminator]> {
  let summary = "Ends a while loop's first region, and passes values to the second or out of the loop";
  let arguments = (ins I1:$condition, Variadic<AnyType>:$args);
  let format = "`(` $condition `)` attr-dict ($args^ `:` type($args))?";
}

def YieldOp : SCF_Op<"yield", [Pure, Terminator]> {
  let summary = "Ends a region with its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def ParallelOp : SCF_Op<"parallel", [Loop, RecursiveEffects]> {
  let summary = "A nest of loops whose iterations may run at once";
  let hasCanonicalizer = 1;
  let description = [{
    The body's arguments are the counters. It ends with scf.reduce, which has a value for each init.
  }];
  let arguments = (ins Variadic<Index>:$lower, Variadic<Index>:$upper, Variadic<Index>:$step, Variadic<AnyType>:$inits);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
  let hasBuilder = 1;
}

def ReduceOp : SCF_Op<"reduce", [Terminator, RecursiveEffects]> {
  let summary = "Ends the body of scf.parallel; region i combines two values for result i";
  let arguments = (ins Variadic<AnyType>:$values);
  let hasSyntax = 1;
  let hasVerifier = 1;
  let variadicRegions = 1;
}

def ReduceReturnOp : SCF_Op<"reduce.return", [Pure, Terminator]> {
  let summary = "Ends a region of scf.reduce";
  let arguments = (ins AnyType:$value);
  let format = "$value attr-dict `:` type($value)";
}

def ForallOp : SCF_Op<"forall", [Loop, RecursiveEffects]> {
  let summary = "A nest of loops whose iterations may run at once, and each make part of the results";
  let hasCanonicalizer = 1;
  let description = [{
    The body's arguments are the counters and the outputs.
  }];
  let arguments = (ins Mixed<"staticLowerBound">:$lower, Mixed<"staticUpperBound">:$upper, Mixed<"staticStep">:$step,
                       Variadic<Tensor>:$outputs, OptionalAttr<ArrayAttr>:$mapping);
  let results = (outs Variadic<Tensor>:$results);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
  let hasBuilder = 1;
}

def ForallInParallelOp : SCF_Op<"forall.in_parallel", [Terminator, RecursiveEffects, NoTerminator]> {
  let summary = "Ends the body of scf.forall, with a block of tensor.parallel_insert_slice";
  let regions = ["body"];
  let format = "regions attr-dict";
  let hasVerifier = 1;
}
