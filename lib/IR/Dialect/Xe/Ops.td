include "Base.td"

def Xe : Dialect<"xe", "xe", 39>;
class Xe_Op<string mnemonic, list<Trait> traits = []> : Op<Xe, mnemonic, traits>;

def BlockForm : EnumAttr<"tt_xe_block_form", "TT_XE", ["plain", "packed", "transposed"]>;

def ToLanesOp : Xe_Op<"to_lanes", [Pure, Convergent]> {
  let summary = "A lane's share of a subgroup's vector, whose elements go to the 16 lanes in turn, `unit` at a time";
  let arguments = (ins Vector:$source, I32Attr:$unit);
  let results = (outs Vector:$result);
  let format = "$source `by` $unit attr-dict `:` type($source) `to` type($result)";
  let verifier = "tt_xe_share_verify";
  let hasFolder = 1;
}

def FromLanesOp : Xe_Op<"from_lanes", [Pure, Convergent]> {
  let summary = "The subgroup's vector of which each lane gives its share, as xe.to_lanes deals them";
  let arguments = (ins Vector:$source, I32Attr:$unit);
  let results = (outs Vector:$result);
  let format = "$source `by` $unit attr-dict `:` type($source) `to` type($result)";
  let verifier = "tt_xe_share_verify";
  let hasFolder = 1;
}

def DpasOp : Xe_Op<"dpas", [Pure, Convergent, SameType<["c", "d"]>]> {
  let summary = "8 rows times 16 columns over 32 bytes of K, by the 16 lanes of a subgroup";
  let description = [{
    Lane l holds column l of `b` and of `c`, and bytes 2 l and 2 l + 1 of each row of `a`. The factors are f16, bf16 or
    signed i8.
  }];
  let arguments = (ins Vector:$a, Vector:$b, Vector:$c);
  let results = (outs Vector:$d);
  let hasVerifier = 1;
  let format = "$a `,` $b `,` $c attr-dict `:` type($a) `*` type($b) `->` type($d)";
}

def BlockLoadOp : Xe_Op<"block_load", [ReadsGlobal, Convergent]> {
  let summary = "A 2D block load that gives each of 16 lanes 32 bytes; what lies outside the surface is zero";
  let description = [{
    All lanes give the same operands. `width` and `pitch` count bytes. `plain` reads two blocks of 8 rows of 32 bytes,
    side by side, and a lane gets two bytes of each row. `packed` reads 16 columns, and a lane gets one. `transposed`
    reads 16 rows, a lane gets one, and `x` counts 32-bit words in place of elements.
  }];
  let arguments = (ins BlockForm:$form, AddressLike:$base, I32:$width, I32:$height, I32:$pitch, I32:$x, I32:$y);
  let results = (outs Vector:$result);
  let hasVerifier = 1;
  let format = "$form $base `[` $y `,` $x `]` `,` $width `,` $height `,` $pitch attr-dict `:` type($base) `->` "
               "type($result)";
}
