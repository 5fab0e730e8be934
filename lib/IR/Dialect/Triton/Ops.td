include "Base.td"

def Triton : Dialect<"tt", "triton", 9>;
class Triton_Op<string mnemonic, list<Trait> traits = []> : Op<Triton, mnemonic, traits>;

include "Dialect/Triton/Enums.td"
def ProgramAxis : EnumAttr<"tt_program_axis", "TT_AXIS", ["x", "y", "z"]>;
def Padding : EnumAttr<"tt_padding", "TT_PAD", ["zero", "nan"], 1>;
def TritonRounding : EnumAttr<"tt_triton_rounding", "TT_TRITON", ["rtz", "rtne"]>;
def PropagateNan : EnumAttr<"tt_propagate_nan", "TT_PROPAGATE", ["none", "all"]>;
def ScaledFormat : EnumAttr<"tt_scaled_format", "TT_SCALED", ["e4m3", "e5m2", "e2m3", "e3m2", "e2m1", "bf16", "fp16"]>;
def ReduceKind : EnumAttr<"tt_reduce_kind", "TT_REDUCE", ["add", "min", "max", "inc", "dec", "and", "or", "xor"], 1>;

def FuncOp : Triton_Op<"func", [Isolated, Function]> {
  let summary = "A function that each program runs; a public one is a kernel";
  let arguments = (ins StrAttr:$sym_name, TypeAttr:$function_type, OptionalAttr<ArrayAttr>:$arg_attrs,
                       OptionalAttr<ArrayAttr>:$res_attrs, OptionalAttr<StrAttr>:$sym_visibility);
  let regions = ["body"];
  let verifier = "tt_function_verify";
  let syntax = "tt_function";
}

def ReturnOp : Triton_Op<"return", [Pure, Terminator]> {
  let summary = "Leaves a function";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def CallOp : Triton_Op<"call"> {
  let summary = "Calls a function";
  let arguments = (ins SymbolAttr:$callee, Variadic<AnyType>:$args);
  let results = (outs Variadic<AnyType>:$results);
  let hasVerifier = 1;
  let format = "$callee `(` $args `)` attr-dict `:` functional-type(operands, results)";
}

def GetProgramIdOp : Triton_Op<"get_program_id", [Pure]> {
  let summary = "The program's place in the grid";
  let arguments = (ins ProgramAxis:$axis);
  let results = (outs I32:$result);
  let format = "$axis attr-dict `:` type($result)";
}

def GetNumProgramsOp : Triton_Op<"get_num_programs", [Pure]> {
  let summary = "The size of the grid";
  let arguments = (ins ProgramAxis:$axis);
  let results = (outs I32:$result);
  let format = "$axis attr-dict `:` type($result)";
}

def MakeRangeOp : Triton_Op<"make_range", [Pure]> {
  let summary = "The integers from start up to end";
  let arguments = (ins I32Attr:$start, I32Attr:$end);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "attr-dict `:` type($result)";
}

def IntToPtrOp : Triton_Op<"int_to_ptr", [Pure, Elementwise]> {
  let summary = "Reads integers as pointers";
  let arguments = (ins IntegerLike:$src);
  let results = (outs PointerLike:$result);
  let verifier = "tt_triton_cast_verify";
  let format = "$src attr-dict `:` type($src) `->` type($result)";
  let eval = "BITCAST";
}

def PtrToIntOp : Triton_Op<"ptr_to_int", [Pure, Elementwise]> {
  let summary = "Reads pointers as integers";
  let arguments = (ins PointerLike:$src);
  let results = (outs IntegerLike:$result);
  let verifier = "tt_triton_cast_verify";
  let format = "$src attr-dict `:` type($src) `->` type($result)";
  let eval = "BITCAST";
}

def BitcastOp : Triton_Op<"bitcast", [Pure, Elementwise]> {
  let summary = "Reads the same bits as another type";
  let arguments = (ins AnyType:$src);
  let results = (outs AnyType:$result);
  let verifier = "tt_triton_cast_verify";
  let format = "$src attr-dict `:` type($src) `->` type($result)";
  let eval = "BITCAST";
}

def SplatOp : Triton_Op<"splat", [Pure]> {
  let summary = "Fills a tensor with a scalar";
  let hasFolder = 1;
  let arguments = (ins AnyType:$src);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$src attr-dict `:` type($src) `->` type($result)";
}

def BroadcastOp : Triton_Op<"broadcast", [Pure]> {
  let summary = "Repeats the dimensions of size 1";
  let hasFolder = 1;
  let arguments = (ins Tensor:$src);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$src attr-dict `:` type($src) `->` type($result)";
}

def UnsplatOp : Triton_Op<"unsplat", [Pure, TypeFrom<"result", "src", "tt_element_type">]> {
  let summary = "The element of a tensor that has only one";
  let hasFolder = 1;
  let arguments = (ins Tensor:$src);
  let results = (outs AnyType:$result);
  let hasVerifier = 1;
  let format = "$src attr-dict `:` type($src)";
}

def FpToFpOp : Triton_Op<"fp_to_fp", [Pure, Elementwise]> {
  let summary = "Converts between float formats";
  let arguments = (ins FloatLike:$src, Default<TritonRounding, 1>:$rounding);
  let results = (outs FloatLike:$result);
  let verifier = "tt_same_shape_verify";
  let format = "$src attr-dict (`,` `rounding` `=` $rounding^)? `:` type($src) `->` type($result)";
  let eval = "CONVERTF";
}

def ClampfOp : Triton_Op<"clampf", [Pure, Elementwise, SameType<["x", "min", "max", "result"]>]> {
  let summary = "Limits floats to a range";
  let arguments = (ins FloatLike:$x, FloatLike:$min, FloatLike:$max, PropagateNan:$propagateNan);
  let results = (outs FloatLike:$result);
  let format = "$x `,` $min `,` $max `,` `propagateNan` `=` $propagateNan attr-dict `:` type($result)";
  let eval = "CLAMPF";
}

def PreciseSqrtOp : Triton_Op<"precise_sqrt", [Pure, Elementwise, SameType<["x", "result"]>]> {
  let summary = "A correctly rounded square root";
  let arguments = (ins FloatLike:$x);
  let results = (outs FloatLike:$result);
  let format = "$x attr-dict `:` type($x)";
  let eval = "SQRT";
}

def PreciseDivfOp : Triton_Op<"precise_divf", [Pure, Elementwise, SameType<["x", "y", "result"]>]> {
  let summary = "A correctly rounded quotient";
  let arguments = (ins FloatLike:$x, FloatLike:$y);
  let results = (outs FloatLike:$result);
  let format = "$x `,` $y attr-dict `:` type($x)";
  let eval = "DIVF";
}

def MulhiuiOp : Triton_Op<"mulhiui", [Pure, Elementwise, Commutative, SameType<["x", "y", "result"]>]> {
  let summary = "The high half of an unsigned product";
  let arguments = (ins IntegerLike:$x, IntegerLike:$y);
  let results = (outs IntegerLike:$result);
  let format = "$x `,` $y attr-dict `:` type($x)";
  let eval = "MULHIUI";
}

def AddptrOp : Triton_Op<"addptr", [Pure, Elementwise, SameType<["ptr", "result"]>]> {
  let summary = "Advances pointers by a number of elements";
  let hasFolder = 1;
  let arguments = (ins PointerLike:$ptr, IntegerLike:$offset);
  let results = (outs PointerLike:$result);
  let hasVerifier = 1;
  let format = "$ptr `,` $offset attr-dict `:` type($result) `,` type($offset)";
}

def LoadOp : Triton_Op<"load",
    [ReadsGlobal, TypeFrom<"result", "ptr", "tt_pointee_like">, TypeFrom<"mask", "ptr", "tt_pointee_mask_like">,
     TypeFrom<"other", "ptr", "tt_pointee_like">]> {
  let summary = "Reads memory; where the mask is false it gives `other`, or else zero";
  let hasCanonicalizer = 1;
  let arguments = (ins PointerLike:$ptr, Optional<BoolLike>:$mask, Optional<AnyType>:$other,
                       OptionalAttr<I32ArrayAttr>:$boundaryCheck, Default<Padding, 1>:$padding, Default<CacheModifier,
                       1>:$cache, Default<EvictionPolicy, 1>:$evict, Default<BoolAttr, 0>:$isVolatile);
  let results = (outs AnyType:$result);
  let hasVerifier = 1;
  let format = "$ptr (`,` $mask^)? (`,` $other^)? oilist(`cacheModifier` `=` $cache | `evictionPolicy` `=` $evict) "
               "attr-dict `:` type($ptr)";
}

def StoreOp : Triton_Op<"store",
    [WritesGlobal, TypeFrom<"value", "ptr", "tt_pointee_like">, TypeFrom<"mask", "ptr", "tt_pointee_mask_like">]> {
  let summary = "Writes memory where the mask is true";
  let hasCanonicalizer = 1;
  let arguments = (ins PointerLike:$ptr, AnyType:$value, Optional<BoolLike>:$mask,
                       OptionalAttr<I32ArrayAttr>:$boundaryCheck, Default<CacheModifier, 1>:$cache,
                       Default<EvictionPolicy, 1>:$evict);
  let hasVerifier = 1;
  let format = "$ptr `,` $value (`,` $mask^)? oilist(`cacheModifier` `=` $cache | `evictionPolicy` `=` $evict) "
               "attr-dict `:` type($ptr)";
}

def AtomicRmwOp : Triton_Op<"atomic_rmw",
    [ReadsGlobal, WritesGlobal, Ordered, SameType<["val", "result"]>, TypeFrom<"val", "ptr", "tt_pointee_like">,
     TypeFrom<"mask", "ptr", "tt_pointee_mask_like">]> {
  let summary = "Combines values into memory, and gives the old ones";
  let arguments = (ins AtomicKind:$atomic_rmw_op, PointerLike:$ptr, AnyType:$val, Optional<BoolLike>:$mask,
                       MemorySemantic:$sem, MemoryScope:$scope);
  let results = (outs AnyType:$result);
  let hasVerifier = 1;
  let format = "$atomic_rmw_op `,` $sem `,` $scope `,` $ptr `,` $val (`,` $mask^)? attr-dict `:` "
               "functional-type(operands, results)";
}

def AtomicCasOp : Triton_Op<"atomic_cas",
    [ReadsGlobal, WritesGlobal, Ordered, SameType<["cmp", "val", "result"]>, TypeFrom<"val", "ptr", "tt_pointee_like">]>
     {
  let summary = "Writes `val` where memory holds the bits of `cmp`, and gives the old values";
  let arguments = (ins PointerLike:$ptr, AnyType:$cmp, AnyType:$val, MemorySemantic:$sem, MemoryScope:$scope);
  let results = (outs AnyType:$result);
  let verifier = "tt_triton_elements_verify";
  let format = "$sem `,` $scope `,` $ptr `,` $cmp `,` $val attr-dict `:` functional-type(operands, results)";
}

def ExpandDimsOp : Triton_Op<"expand_dims", [Pure]> {
  let summary = "Adds a dimension of size 1";
  let hasCanonicalizer = 1;
  let hasFolder = 1;
  let arguments = (ins Tensor:$src, I32Attr:$axis);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$src attr-dict `:` type($src) `->` type($result)";
}

def ReshapeOp : Triton_Op<"reshape", [Pure]> {
  let summary = "The same elements in another shape, in row-major order unless reordering is allowed";
  let hasFolder = 1;
  let arguments = (ins Tensor:$src, UnitAttr:$allow_reorder, UnitAttr:$efficient_layout);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$src (`allow_reorder` $allow_reorder^)? (`efficient_layout` $efficient_layout^)? attr-dict `:` "
               "type($src) `->` type($result)";
}

def TransOp : Triton_Op<"trans", [Pure]> {
  let summary = "Dimension i of the result is dimension order[i] of the source";
  let hasFolder = 1;
  let arguments = (ins Tensor:$src, I32ArrayAttr:$order);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$src attr-dict `:` type($src) `->` type($result)";
}

def CatOp : Triton_Op<"cat", [Pure, SameType<["lhs", "rhs"]>]> {
  let summary = "The elements of two tensors, in any order";
  let arguments = (ins Tensor:$lhs, Tensor:$rhs);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)";
}

def JoinOp : Triton_Op<"join", [Pure, SameType<["lhs", "rhs"]>]> {
  let summary = "Pairs two tensors along a new last dimension";
  let hasFolder = 1;
  let arguments = (ins Tensor:$lhs, Tensor:$rhs);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)";
}

def SplitOp : Triton_Op<"split", [Pure, SameType<["lhs", "rhs"]>]> {
  let summary = "Takes apart a last dimension of size 2";
  let hasCanonicalizer = 1;
  let arguments = (ins Tensor:$src);
  let results = (outs AnyType:$lhs, AnyType:$rhs);
  let hasVerifier = 1;
  let format = "$src attr-dict `:` type($src) `->` type($lhs)";
}

def GatherOp : Triton_Op<"gather", [Pure]> {
  let summary = "Picks elements along an axis by index";
  let arguments = (ins Tensor:$src, Tensor:$indices, I32Attr:$axis, UnitAttr:$efficient_layout);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$src `[` $indices `]` attr-dict `:` functional-type(operands, results)";
}

def HistogramOp : Triton_Op<"histogram", [Pure, TypeFrom<"mask", "src", "tt_bool_like">]> {
  let summary = "Counts how often each integer from 0 occurs";
  let arguments = (ins Tensor:$src, Optional<BoolLike>:$mask);
  let results = (outs Tensor:$result);
  let hasVerifier = 1;
  let format = "$src (`,` $mask^)? attr-dict `:` type($src) `->` type($result)";
}

def DotOp : Triton_Op<"dot", [Pure, SameType<["c", "d"]>]> {
  let summary = "a times b plus c, for matrices or batches of them";
  let arguments = (ins Tensor:$a, Tensor:$b, Tensor:$c, Default<InputPrecision, 2>:$inputPrecision, Default<I32Attr,
                       0>:$maxNumImpreciseAcc);
  let results = (outs Tensor:$d);
  let hasVerifier = 1;
  let format = "$a `,` $b `,` $c (`,` `inputPrecision` `=` $inputPrecision^)? attr-dict `:` type($a) `*` type($b) "
               "`->` type($d)";
}

def DotScaledOp : Triton_Op<"dot_scaled", [Pure, SameType<["c", "d"]>]> {
  let summary = "A dot of microscaled operands, where runs of elements along K share a scale";
  let arguments = (ins Tensor:$a, Tensor:$b, Tensor:$c, Optional<Tensor>:$a_scale, Optional<Tensor>:$b_scale,
                       ScaledFormat:$a_elem_type, ScaledFormat:$b_elem_type, BoolAttr:$fastMath, Default<BoolAttr,
                       1>:$lhs_k_pack, Default<BoolAttr, 1>:$rhs_k_pack);
  let results = (outs Tensor:$d);
  let hasVerifier = 1;
  let format = "$a (`scale` $a_scale^)? `,` $b (`scale` $b_scale^)? `,` $c `lhs` `=` $a_elem_type `rhs` `=` "
               "$b_elem_type attr-dict `:` type($a) (`,` type($a_scale)^)? `*` type($b) (`,` type($b_scale)^)? "
               "`->` type($d)";
}

def ReduceOp : Triton_Op<"reduce", [RecursiveEffects]> {
  let summary = "Combines the elements along an axis";
  let hasCanonicalizer = 1;
  let description = [{
    The region takes one element of each tensor, then another of each.
  }];
  let arguments = (ins Variadic<Tensor>:$srcs, I32Attr:$axis);
  let results = (outs Variadic<AnyType>:$results);
  let regions = ["combine"];
  let hasVerifier = 1;
}

def ReduceReturnOp : Triton_Op<"reduce.return", [Pure, Terminator]> {
  let summary = "Ends a reduction's region";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "$values attr-dict `:` type($values)";
}

def ScanOp : Triton_Op<"scan", [RecursiveEffects]> {
  let summary = "Combines each element with all before it along an axis";
  let arguments = (ins Variadic<Tensor>:$srcs, I32Attr:$axis, BoolAttr:$reverse);
  let results = (outs Variadic<Tensor>:$results);
  let regions = ["combine"];
  let hasVerifier = 1;
}

def ScanReturnOp : Triton_Op<"scan.return", [Pure, Terminator]> {
  let summary = "Ends a scan's region";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "$values attr-dict `:` type($values)";
}

def MapElementwiseOp : Triton_Op<"map_elementwise", [RecursiveEffects]> {
  let summary = "Runs a region on each `pack` elements";
  let arguments = (ins Variadic<Tensor>:$srcs, I32Attr:$pack);
  let results = (outs Variadic<Tensor>:$results);
  let regions = ["body"];
  let hasVerifier = 1;
}

def MapElementwiseReturnOp : Triton_Op<"map_elementwise.return", [Pure, Terminator]> {
  let summary = "Ends a map's region";
  let arguments = (ins Variadic<AnyType>:$values);
  let format = "attr-dict ($values^ `:` type($values))?";
}

def ExternElementwiseOp : Triton_Op<"extern_elementwise", [Elementwise]> {
  let summary = "Calls a library function on each element";
  let arguments = (ins Variadic<AnyType>:$srcs, StrAttr:$libname, StrAttr:$libpath, StrAttr:$symbol, BoolAttr:$pure);
  let results = (outs AnyType:$result);
  let verifier = "tt_triton_elements_verify";
  let format = "$srcs attr-dict `:` functional-type(operands, results)";
}

def ElementwiseInlineAsmOp : Triton_Op<"elementwise_inline_asm", [Elementwise]> {
  let summary = "Runs assembly on each `packed_element` elements";
  let arguments = (ins StrAttr:$asm_string, StrAttr:$constraints, BoolAttr:$pure, I32Attr:$packed_element,
                       Variadic<AnyType>:$args);
  let results = (outs Variadic<AnyType>:$results);
  let hasVerifier = 1;
  let format = "$asm_string attr-dict ($args^ `:` type($args))? `->` type($results)";
}

def PrintOp : Triton_Op<"print", [Ordered]> {
  let summary = "Prints each element, with the program's id and the element's index";
  let arguments = (ins StrAttr:$prefix, BoolAttr:$hex, Variadic<AnyType>:$args, I32ArrayAttr:$isSigned);
  let hasVerifier = 1;
  let format = "$prefix attr-dict (`:` $args^ `:` type($args))?";
}

def AssertOp : Triton_Op<"assert", [Ordered]> {
  let summary = "Stops the launch with a message if any element is false";
  let hasCanonicalizer = 1;
  let arguments = (ins BoolLike:$condition, StrAttr:$message);
  let format = "$condition `,` $message attr-dict `:` type($condition)";
}

def MakeTensorPtrOp : Triton_Op<"make_tensor_ptr", [Pure]> {
  let summary = "A pointer to a tile of a strided tensor";
  let arguments = (ins PointerLike:$base, Variadic<I64>:$shape, Variadic<I64>:$strides, Variadic<I32>:$offsets,
                       I32ArrayAttr:$order);
  let results = (outs BlockPointer:$result);
  let hasVerifier = 1;
  let format = "$base `,` `[` $shape `]` `,` `[` $strides `]` `,` `[` $offsets `]` attr-dict `:` type($result)";
}

def AdvanceOp : Triton_Op<"advance", [Pure, SameType<["ptr", "result"]>]> {
  let summary = "Moves a block pointer's tile";
  let hasFolder = 1;
  let arguments = (ins BlockPointer:$ptr, Variadic<I32>:$offsets);
  let results = (outs BlockPointer:$result);
  let hasVerifier = 1;
  let format = "$ptr `,` `[` $offsets `]` attr-dict `:` type($result)";
}

def MakeTensorDescriptorOp : Triton_Op<"make_tensor_descriptor", [Pure]> {
  let summary = "Describes a strided tensor, to be read and written in tiles";
  let arguments = (ins PointerLike:$base, Variadic<I32>:$shape, Variadic<I64>:$strides, Default<Padding, 1>:$padding);
  let results = (outs Descriptor:$result);
  let hasVerifier = 1;
  let format = "$base `,` `[` $shape `]` `,` `[` $strides `]` attr-dict `:` type($base) `,` type($result)";
}

def DescriptorLoadOp : Triton_Op<"descriptor_load", [ReadsGlobal]> {
  let summary = "Reads the tile that starts at the indices, padded where it leaves the tensor";
  let arguments = (ins Descriptor:$desc, Variadic<I32>:$indices, Default<CacheModifier, 1>:$cache,
                       Default<EvictionPolicy, 1>:$evict);
  let results = (outs Tensor:$result);
  let verifier = "tt_triton_descriptor_verify";
  let format = "$desc `[` $indices `]` oilist(`cacheModifier` `=` $cache | `evictionPolicy` `=` $evict) attr-dict "
               "`:` type($desc) `->` type($result)";
}

def DescriptorStoreOp : Triton_Op<"descriptor_store", [WritesGlobal]> {
  let summary = "Writes the part of a tile that lies within the tensor";
  let arguments = (ins Descriptor:$desc, Tensor:$src, Variadic<I32>:$indices);
  let verifier = "tt_triton_descriptor_verify";
  let format = "$desc `[` $indices `]` `,` $src attr-dict `:` type($desc) `,` type($src)";
}

def DescriptorReduceOp : Triton_Op<"descriptor_reduce", [ReadsGlobal, WritesGlobal]> {
  let summary = "Combines a tile into the tensor, atomically for each element";
  let arguments = (ins ReduceKind:$kind, Descriptor:$desc, Tensor:$src, Variadic<I32>:$indices);
  let verifier = "tt_triton_descriptor_verify";
  let format = "$kind `,` $desc `[` $indices `]` `,` $src attr-dict `:` type($desc) `,` type($src)";
}

def DescriptorGatherOp : Triton_Op<"descriptor_gather", [ReadsGlobal]> {
  let summary = "Reads the rows that a tensor lists";
  let arguments = (ins Descriptor:$desc, Tensor:$x_offsets, I32:$y_offset);
  let results = (outs Tensor:$result);
  let verifier = "tt_triton_descriptor_rows_verify";
  let format = "$desc `[` $x_offsets `,` $y_offset `]` attr-dict `:` functional-type(operands, results)";
}

def DescriptorScatterOp : Triton_Op<"descriptor_scatter", [WritesGlobal]> {
  let summary = "Writes the rows that a tensor lists";
  let arguments = (ins Descriptor:$desc, Tensor:$x_offsets, I32:$y_offset, Tensor:$src);
  let verifier = "tt_triton_descriptor_rows_verify";
  let format = "$desc `[` $x_offsets `,` $y_offset `]` `,` $src attr-dict `:` type($desc) `,` type($x_offsets) `,` "
               "type($y_offset) `,` type($src)";
}

// In a kernel on buffers.

def PtrToMemrefOp : Triton_Op<"ptr_to_memref", [Pure]> {
  let summary = "The element that a pointer points at, as a memref of rank 0 from which views reach its neighbours";
  let arguments = (ins PointerLike:$ptr);
  let results = (outs MemRef:$result);
  let format = "$ptr attr-dict `:` type($ptr) `->` type($result)";
  let hasVerifier = 1;
}

def PrefetchOp : Triton_Op<"prefetch", [WritesGlobal]> {
  let summary = "A hint that an element will soon be accessed. Its address need not be valid";
  let arguments = (ins PointerLike:$ptr);
  let format = "$ptr attr-dict `:` type($ptr)";
}

// In a whole program.

def LaunchOp : Triton_Op<"launch", [OnMemRefs, ReadsGlobal, WritesGlobal]> {
  let summary = "Runs a kernel, or the first of its variants that applies, from the host";
  let description = [{
    The kernel takes the inputs and then the inits, each array as a pointer to its elements in row-major order. It only
    reads the inputs, and writes every element of the inits. Each tensor among the inits gives a result.
  }];
  let arguments = (ins Index:$programs, Variadic<AnyType>:$inputs, Variadic<TensorOrMemRef>:$inits, StrAttr:$kernel);
  let results = (outs Variadic<Tensor>:$results);
  let format = "$kernel `programs(` $programs `)` attr-dict (`ins(` $inputs^ `:` type($inputs) `)`)? `outs(` $inits "
               "`:` type($inits) `)` (`->` type($results)^)?";
  let hasVerifier = 1;
}

def HostAccessOp : Triton_Op<"host_access", [Ordered]> {
  let summary = "Brings a buffer that kernels wrote back to the host, which is about to read or write it";
  let arguments = (ins AnyMemRef:$buffer, UnitAttr:$writes);
  let format = "$buffer attr-dict `:` type($buffer)";
}
