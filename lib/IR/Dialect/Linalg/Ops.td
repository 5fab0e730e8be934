include "Base.td"

def LinalgDialect : Dialect<"linalg", "linalg", 27>;
class Linalg_Op<string mnemonic, list<Trait> traits = []> : Op<LinalgDialect, mnemonic, traits>;

def Cast : EnumAttr<"tt_linalg_cast", "TT_LINALG", ["cast_signed", "cast_unsigned"]> { let head = "#linalg.type_fn<"; }
def ElementwiseKind : EnumAttr<"tt_elementwise_kind", "TT_ELEMENTWISE",
    ["exp", "log", "abs", "ceil", "floor", "negf", "reciprocal", "round", "sqrt", "rsqrt", "square", "tanh", "erf",
     "add", "sub", "mul", "div", "div_unsigned", "max_signed", "min_signed", "max_unsigned", "min_unsigned", "powf",
     "select"]> { let head = "#linalg.elementwise_kind<"; }

// Each tensor among the inits gives a result. The body takes an element of every operand, and yields one for each init.
class Structured_Op<string mnemonic, string summary_, dag attributes = (ins)>
    : Linalg_Op<mnemonic, [Structured, OnMemRefs, ReadsGlobal, WritesGlobal, RecursiveEffects]> {
  let summary = summary_;
  let canonicalizer = "tt_structured_canonicalize";
  let arguments = !con((ins Variadic<AnyType>:$inputs, Variadic<TensorOrMemRef>:$inits), attributes);
  let results = (outs Variadic<Tensor>:$results);
  let regions = ["body"];
  let hasBuilder = 1;
  let verifier = "tt_structured_verify";
  let syntax = "tt_structured";
}

def GenericOp : Structured_Op<"generic", "A nest of loops over the elements that affine maps pick",
    (ins ArrayAttr:$indexing_maps, ArrayAttr:$iterator_types, OptionalAttr<StrAttr>:$doc,
         OptionalAttr<StrAttr>:$library_call)>;
def MapOp : Structured_Op<"map", "Applies its body element by element"> {
  let arguments = (ins Variadic<AnyType>:$inputs, TensorOrMemRef:$init);
}
def ReduceOp : Structured_Op<"reduce", "Combines elements along some dimensions", (ins I64ArrayAttr:$dimensions)>;
def BroadcastOp : Structured_Op<"broadcast", "Repeats the input along new dimensions", (ins I64ArrayAttr:$dimensions)>;
def TransposeOp : Structured_Op<"transpose", "Dimension i of the result is dimension permutation[i] of the input",
    (ins I64ArrayAttr:$permutation)>;
def ElementwiseOp : Structured_Op<"elementwise", "Applies the function that `kind` names",
    (ins ElementwiseKind:$kind, OptionalAttr<ArrayAttr>:$indexing_maps)>;

def YieldOp : Linalg_Op<"yield", [Pure, Terminator]> {
  let summary = "Ends a region with its values";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def IndexOp : Linalg_Op<"index", [Pure]> {
  let summary = "The counter of a loop of the nearest structured op";
  let arguments = (ins I64Attr:$dim);
  let results = (outs Index:$result);
  let format = "$dim attr-dict `:` type($result)";
  let hasVerifier = 1;
}

def TiledLoopOp : Linalg_Op<"tiled_loop", [Loop, RecursiveEffects]> {
  let summary = "A nest of loops over tiles of its inputs and outputs";
  let hasCanonicalizer = 1;
  let description = [{
    The body's arguments are the counters, the inputs and the outputs. It yields a new value for each output that is a
    tensor, which the next iteration takes, and the last of which is a result.
  }];
  let arguments = (ins Variadic<Index>:$lower, Variadic<Index>:$upper, Variadic<Index>:$step,
                       Variadic<AnyType>:$inputs, Variadic<TensorOrMemRef>:$outputs, ArrayAttr:$iterator_types,
                       OptionalAttr<ArrayAttr>:$distribution_types);
  let results = (outs Variadic<Tensor>:$results);
  let regions = ["body"];
  let hasSyntax = 1;
  let hasVerifier = 1;
  let hasBuilder = 1;
}

def SoftmaxOp : Linalg_Op<"softmax", [OnMemRefs, ReadsGlobal, WritesGlobal]> {
  let summary = "Exponentials that sum to 1 along a dimension";
  let arguments = (ins TensorOrMemRef:$input, TensorOrMemRef:$output, I64Attr:$dimension);
  let results = (outs Variadic<Tensor>:$results);
  let format = "attr-dict `dimension(` $dimension `)` `ins(` $input `:` type($input) `)` `outs(` $output `:` "
               "type($output) `)` (`->` type($results)^)?";
  let hasVerifier = 1;
}

def PackOp : Linalg_Op<"pack", [Pure, SameType<["dest", "result"]>]> {
  let summary = "Cuts dimensions into tiles, which become the last dimensions";
  let arguments = (ins Tensor:$source, Tensor:$dest, Optional<AnyType>:$padding_value,
                       OptionalAttr<I64ArrayAttr>:$outer_dims_perm, I64ArrayAttr:$inner_dims_pos,
                       Mixed<"static_inner_tiles">:$inner_tiles);
  let results = (outs Tensor:$result);
  let format = "$source (`padding_value(` $padding_value^ `:` type($padding_value) `)`)? (`outer_dims_perm` `=` "
               "$outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos `inner_tiles` `=` $inner_tiles `into` $dest "
               "attr-dict `:` type($source) `->` type($dest)";
  let verifier = "tt_linalg_tiles_verify";
}

def UnpackOp : Linalg_Op<"unpack", [Pure, SameType<["dest", "result"]>]> {
  let summary = "Undoes linalg.pack, and drops the padding";
  let arguments = (ins Tensor:$source, Tensor:$dest, OptionalAttr<I64ArrayAttr>:$outer_dims_perm,
                       I64ArrayAttr:$inner_dims_pos, Mixed<"static_inner_tiles">:$inner_tiles);
  let results = (outs Tensor:$result);
  let format = "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos "
               "`inner_tiles` `=` $inner_tiles `into` $dest attr-dict `:` type($source) `->` type($dest)";
  let verifier = "tt_linalg_tiles_verify";
}

// Compound ops (tt/IR/Dialect/Compound.h).

def Fmr : EnumAttr<"tt_winograd_fmr", "TT_WINOGRAD", ["F_2_3", "F_4_3", "F_2_5"]>;
class Winograd<string what, string summary_>
    : Linalg_Op<"winograd_" # what # "_transform", [Pure, SameType<["output", "result"]>]> {
  let summary = summary_;
  let arguments = (ins Tensor:$input, Tensor:$output, Fmr:$fmr);
  let results = (outs Tensor:$result);
  let format = "attr-dict `fmr(` $fmr `)` `ins(` $input `:` type($input) `)` `outs(` $output `:` type($output) `)` "
               "`->` type($result)";
  let verifier = "tt_linalg_winograd_verify";
}
def : Winograd<"filter", "Transforms an FHWC filter for Winograd's convolution">;
def : Winograd<"input", "Transforms the overlapping tiles of an NHWC image for Winograd's convolution">;
def : Winograd<"output", "Transforms the products of Winograd's convolution back, and adds them to the output">;

// A named op is a row: "LOOPS: SUBSCRIPTS = BODY".
// - A loop is a letter. Those that the last operand lacks are reductions. Without letters, there is a loop for each
//   dimension of the init.
// - Each operand has its subscripts: letters, `(hy)` for h * stride + y * dilation, `.` for none, or `*` for all loops.
//   An `indexing_maps` attribute takes their place.
// - The body is in postfix. A digit is that operand's element, cast to the init's type; `u` before it casts it as
//   unsigned, and `r` not at all. Words are cases of ElementwiseKind, `one`, and `random`.
class Named<string mnemonic, string summary, string row, dag attributes = (ins)>
    : Structured_Op<mnemonic, summary, attributes> { let definition = row; }

class Unary<string name, string summary> : Named<name, summary, ": * * = r0 " # name>;
class Binary<string name, string summary, string fn = name> : Named<name, summary, ": * * * = r0 r1 " # fn>;
class Product<string name, string summary, string loops, dag attributes = (ins)>
    : Named<name, summary, loops # " = 2 0 1 mul add", attributes>;
class Matmul<string name, string summary, string loops>
    : Product<name, summary, loops, (ins OptionalAttr<ArrayAttr>:$indexing_maps, Default<Cast, 0>:$cast)>;
class Quantized<string name, string summary, string loops, dag attributes = (ins)>
    : Named<name, summary # ", less the zero points", loops # " = 4 0 2 sub 1 3 sub mul add", attributes>;

defvar Window = (ins OptionalAttr<AnyAttr>:$strides, OptionalAttr<AnyAttr>:$dilations);
class Conv<string name, string loops> : Product<name, "A convolution", loops, Window>;
class QuantizedConv<string name, string loops> : Quantized<name, "A convolution", loops, Window>;
class Pool<string name, string loops, string body>
    : Named<name, "Combines the elements of a window, whose size the second input has", loops # " = " # body, Window>;

def : Named<"fill", "Sets every element to a scalar", ": . * = 0">;
def : Named<"fill_rng_2d", "Sets each element to a number between two bounds, from its indices and a seed",
            "mn: . . . mn = random">;
def : Named<"soft_plus_2d", "log(1 + exp(x))", "mn: mn mn = one 0 exp add log">;
def : Named<"copy", "Copies and casts elements", ": * * = 0", (ins Default<Cast, 0>:$cast)>;
def : Named<"select", "Chooses element by element", ": * * * * = r0 r1 r2 select">;
def : Unary<"exp", "Exponential">;
def : Unary<"log", "Natural logarithm">;
def : Unary<"abs", "Absolute value">;
def : Unary<"ceil", "Rounds up">;
def : Unary<"floor", "Rounds down">;
def : Unary<"negf", "Flips the sign">;
def : Unary<"reciprocal", "1 over each element">;
def : Unary<"round", "Rounds to the nearest integer, away from 0 on a tie">;
def : Unary<"sqrt", "Square root">;
def : Unary<"rsqrt", "1 over the square root">;
def : Unary<"square", "Square">;
def : Unary<"tanh", "Hyperbolic tangent">;
def : Unary<"erf", "Error function">;
def : Binary<"add", "Sum">;
def : Binary<"sub", "Difference">;
def : Binary<"mul", "Product">;
def : Binary<"div", "Quotient">;
def : Binary<"div_unsigned", "Unsigned quotient">;
def : Binary<"powf", "Power">;
def : Binary<"max", "Maximum", "max_signed">;
def : Binary<"min", "Minimum", "min_signed">;

def : Matmul<"matmul", "A product of matrices", "mnk: mk kn mn">;
def : Matmul<"batch_matmul", "Products of matrices", "bmnk: bmk bkn bmn">;
def : Matmul<"batch_reduce_matmul", "A sum of products of matrices", "bmnk: bmk bkn mn">;
def : Matmul<"contract", "A sum of products over the loops that its maps name", ": . . .">;
def : Product<"dot", "A product of vectors", "k: k k .">;
def : Product<"matvec", "A matrix times a vector", "mk: mk k m">;
def : Product<"vecmat", "A vector times a matrix", "nk: k kn n">;
def : Product<"batch_matvec", "Matrices times vectors", "bmk: bmk bk bm">;
def : Product<"batch_vecmat", "Vectors times matrices", "bnk: bk bkn bn">;
def : Product<"mmt4d", "A product of tiled matrices, the second transposed", "MNKmnk: MKmk NKnk MNmn">;
def : Product<"batch_mmt4d", "Products of tiled matrices, the second transposed", "bMNKmnk: bMKmk bNKnk bMNmn">;
def : Quantized<"quantized_matmul", "A product of matrices", "mnk: mk kn . . mn">;
def : Quantized<"quantized_batch_matmul", "Products of matrices", "bmnk: bmk bkn . . bmn">;

def : Conv<"conv_1d", "wx: (wx) x w">;
def : Conv<"conv_2d", "hwyx: (hy)(wx) yx hw">;
def : Conv<"conv_3d", "dhwzyx: (dz)(hy)(wx) zyx dhw">;
def : Conv<"conv_1d_nwc_wcf", "nwfxc: n(wx)c xcf nwf">;
def : Conv<"conv_1d_ncw_fcw", "nfwcx: nc(wx) fcx nfw">;
def : Conv<"conv_2d_nhwc_hwcf", "nhwfyxc: n(hy)(wx)c yxcf nhwf">;
def : QuantizedConv<"conv_2d_nhwc_hwcf_q", "nhwfyxc: n(hy)(wx)c yxcf . . nhwf">;
def : Conv<"conv_2d_nhwc_fhwc", "nhwfyxc: n(hy)(wx)c fyxc nhwf">;
def : QuantizedConv<"conv_2d_nhwc_fhwc_q", "nhwfyxc: n(hy)(wx)c fyxc . . nhwf">;
def : Conv<"conv_2d_nchw_fchw", "nfhwcyx: nc(hy)(wx) fcyx nfhw">;
def : QuantizedConv<"conv_2d_nchw_fchw_q", "nfhwcyx: nc(hy)(wx) fcyx . . nfhw">;
def : Conv<"conv_2d_ngchw_fgchw", "ngfhwcyx: ngc(hy)(wx) fgcyx ngfhw">;
def : Conv<"conv_2d_ngchw_gfchw", "ngfhwcyx: ngc(hy)(wx) gfcyx ngfhw">;
def : QuantizedConv<"conv_2d_ngchw_gfchw_q", "ngfhwcyx: ngc(hy)(wx) gfcyx . . ngfhw">;
def : Conv<"conv_2d_nhwgc_gfhwc", "nhwgfyxc: n(hy)(wx)gc gfyxc nhwgf">;
def : QuantizedConv<"conv_2d_nhwgc_gfhwc_q", "nhwgfyxc: n(hy)(wx)gc gfyxc . . nhwgf">;
def : Conv<"conv_3d_ndhwc_dhwcf", "ndhwfzyxc: n(dz)(hy)(wx)c zyxcf ndhwf">;
def : QuantizedConv<"conv_3d_ndhwc_dhwcf_q", "ndhwfzyxc: n(dz)(hy)(wx)c zyxcf . . ndhwf">;
def : Conv<"conv_3d_ncdhw_fcdhw", "nfdhwczyx: nc(dz)(hy)(wx) fczyx nfdhw">;
def : Conv<"depthwise_conv_1d_nwc_wc", "nwcx: n(wx)c xc nwc">;
def : Conv<"depthwise_conv_1d_ncw_cw", "nwcx: nc(wx) cx ncw">;
def : Conv<"depthwise_conv_1d_nwc_wcm", "nwcmx: n(wx)c xcm nwcm">;
def : Conv<"depthwise_conv_2d_nhwc_hwc", "nhwcyx: n(hy)(wx)c yxc nhwc">;
def : QuantizedConv<"depthwise_conv_2d_nhwc_hwc_q", "nhwcyx: n(hy)(wx)c yxc . . nhwc">;
def : Conv<"depthwise_conv_2d_nchw_chw", "nhwcyx: nc(hy)(wx) cyx nchw">;
def : Conv<"depthwise_conv_2d_nhwc_hwcm", "nhwcmyx: n(hy)(wx)c yxcm nhwcm">;
def : QuantizedConv<"depthwise_conv_2d_nhwc_hwcm_q", "nhwcmyx: n(hy)(wx)c yxcm . . nhwcm">;
def : Conv<"depthwise_conv_3d_ndhwc_dhwc", "ndhwzyxc: n(dz)(hy)(wx)c zyxc ndhwc">;
def : Conv<"depthwise_conv_3d_ncdhw_cdhw", "ndhwzyxc: nc(dz)(hy)(wx) czyx ncdhw">;
def : Conv<"depthwise_conv_3d_ndhwc_dhwcm", "ndhwmzyxc: n(dz)(hy)(wx)c zyxcm ndhwcm">;

def : Pool<"pooling_nwc_sum", "nwcx: n(wx)c x nwc", "2 0 add">;
def : Pool<"pooling_nwc_max", "nwcx: n(wx)c x nwc", "2 0 max_signed">;
def : Pool<"pooling_nwc_min", "nwcx: n(wx)c x nwc", "2 0 min_signed">;
def : Pool<"pooling_nwc_max_unsigned", "nwcx: n(wx)c x nwc", "2 u0 max_unsigned">;
def : Pool<"pooling_nwc_min_unsigned", "nwcx: n(wx)c x nwc", "2 u0 min_unsigned">;
def : Pool<"pooling_ncw_sum", "ncwx: nc(wx) x ncw", "2 0 add">;
def : Pool<"pooling_ncw_max", "ncwx: nc(wx) x ncw", "2 0 max_signed">;
def : Pool<"pooling_nhwc_sum", "nhwcyx: n(hy)(wx)c yx nhwc", "2 0 add">;
def : Pool<"pooling_nhwc_max", "nhwcyx: n(hy)(wx)c yx nhwc", "2 0 max_signed">;
def : Pool<"pooling_nhwc_min", "nhwcyx: n(hy)(wx)c yx nhwc", "2 0 min_signed">;
def : Pool<"pooling_nhwc_max_unsigned", "nhwcyx: n(hy)(wx)c yx nhwc", "2 u0 max_unsigned">;
def : Pool<"pooling_nhwc_min_unsigned", "nhwcyx: n(hy)(wx)c yx nhwc", "2 u0 min_unsigned">;
def : Pool<"pooling_nchw_sum", "nchwyx: nc(hy)(wx) yx nchw", "2 0 add">;
def : Pool<"pooling_nchw_max", "nchwyx: nc(hy)(wx) yx nchw", "2 0 max_signed">;
def : Pool<"pooling_ndhwc_sum", "ndhwczyx: n(dz)(hy)(wx)c zyx ndhwc", "2 0 add">;
def : Pool<"pooling_ndhwc_max", "ndhwczyx: n(dz)(hy)(wx)c zyx ndhwc", "2 0 max_signed">;
def : Pool<"pooling_ndhwc_min", "ndhwczyx: n(dz)(hy)(wx)c zyx ndhwc", "2 0 min_signed">;
