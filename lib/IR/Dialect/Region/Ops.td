include "Base.td"

def RegionDialect : Dialect<"region", "region", 41>;
class Region_Op<string mnemonic, list<Trait> traits = []> : Op<RegionDialect, mnemonic, traits>;

def EnvRegionOp : Region_Op<"env_region", [RecursiveEffects]> {
  let summary = "Runs its body once, and names the environment that it is meant for, such as #region.gpu_env<device = ...>";
  let arguments = (ins AnyAttr:$environment, Variadic<AnyType>:$args);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
}

def EnvRegionYieldOp : Region_Op<"env_region_yield", [Pure, Terminator]> {
  let summary = "Ends a region with its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}
