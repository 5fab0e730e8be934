// The classes in which ops and passes are declared. utils/generate.py turns the records into C.

class Dialect<string name_, string prefix_, int id_> {
  string name = name_;     // in IR text
  string prefix = prefix_; // in C names
  int id = id_;            // unique, below TT_MAX_DIALECTS
}

def ins;
def outs;

// Operands and results.

class Type<string expected_, string accepts_ = "", string fixed_ = ""> {
  string expected = expected_;
  string accepts = accepts_; // a C predicate
  string fixed = fixed_;     // a C function that gives the only type allowed
  string arity = "SINGLE";
  string statics = "";
}
class Optional<Type t> : Type<t.expected, t.accepts, t.fixed> { let arity = "OPTIONAL"; }
class Variadic<Type t> : Type<t.expected, t.accepts, t.fixed> { let arity = "VARIADIC"; }

def AnyType : Type<"any type">;
def I1 : Type<"i1", "", "tt_i1">;
def I16 : Type<"i16", "", "tt_i16">;
def I32 : Type<"i32", "", "tt_i32">;
def I64 : Type<"i64", "", "tt_i64">;
def Index : Type<"index", "", "tt_index_type">;
def ScalarInteger : Type<"an integer", "tt_is_scalar_integer">;
def IntegerLike : Type<"integers", "tt_is_integer_like">;
def FloatLike : Type<"floats", "tt_is_float_like">;
def NumberLike : Type<"integers or floats", "tt_is_number_like">;
def BoolLike : Type<"i1 values", "tt_is_bool_like">;
def PointerLike : Type<"pointers", "tt_is_pointer_like">;
def BlockPointer : Type<"a block pointer", "tt_is_block_pointer">;
def Descriptor : Type<"a tensor descriptor", "tt_is_descriptor">;
def AddressLike : Type<"addresses", "tt_is_address_like">;
def SharedAddress : Type<"!llvm.ptr<3>", "", "tt_shared_address_type">;
def Tensor : Type<"a tensor", "tt_is_tensor">;
def Vector : Type<"a vector", "tt_is_vector">;
def MemDesc : Type<"a memdesc", "tt_is_memdesc">;
def TensorMap : Type<"!ttng.tensor_map", "", "tt_tensor_map_type">;
def AnyTensor : Type<"a tensor", "tt_is_any_tensor">;
def MemRef : Type<"a memref with a rank", "tt_is_memref">;
def AnyMemRef : Type<"a memref", "tt_is_any_memref">;
def TensorOrMemRef : Type<"a tensor or memref with a rank", "tt_is_tensor_or_memref">;
def ComplexNumber : Type<"a complex number", "tt_is_complex">;
// A list of indices, each a value or a number (tt/IR/Mixed.h). It also declares the attribute that holds the numbers.
class Mixed<string statics_> : Variadic<Index> { let statics = statics_; }

// Attributes. Builders take the required ones; every one has a getter and a setter.

class Attr<string storage_, int width_ = 0> {
  string storage = storage_;
  int width = width_;
  Attr base = ?;
  bit optional = 0;
  int defaultValue = ?;
}
class OptionalAttr<Attr a> : Attr<a.storage, a.width> { let base = a; let optional = 1; }
class Default<Attr a, int value> : OptionalAttr<a> { let defaultValue = value; }
// Stored as an integer. With a `prefix`, the C enumeration is generated too.
class EnumAttr<string type_, string prefix_, list<string> cases_, int first_ = 0, int width_ = 32> : Attr<"enum", width_> {
  string type = type_;
  string prefix = prefix_;
  list<string> cases = cases_;
  int first = first_;
  string head = ""; // such as "#vector.kind<", if a dictionary spells a case so
}

def AffineMapAttr : Attr<"map">;
def AffineSetAttr : Attr<"set">;
def AnyAttr : Attr<"any">;
def ArrayAttr : Attr<"array">;
def BoolAttr : Attr<"bool", 1>;
def I32Attr : Attr<"int", 32>;
def I64Attr : Attr<"int", 64>;
def I32ArrayAttr : Attr<"ints", 32>;
def I64ArrayAttr : Attr<"ints", 64>;
def StrAttr : Attr<"string">;
def SymbolAttr : Attr<"symbol">;
def TypeAttr : Attr<"type">;
def UnitAttr : Attr<"unit"> { let optional = 1; }

// Traits.

class Trait;
class Flag : Trait;
def Pure : Flag;             // no effects, and never traps
def Elementwise : Flag;      // element i of a result depends on element i of the operands; a scalar stands for all
def Commutative : Flag;
def Constant : Flag;         // gives its first attribute
def Terminator : Flag;
def Isolated : Flag;         // its regions use no value from outside
def Function : Flag;         // has sym_name, function_type, arg_attrs and one region
def SymbolTable : Flag;
def Loop : Flag;             // its regions may run many times
def View : Flag;             // the result aliases the first operand
def RecursiveEffects : Flag; // has the effects of the ops in its regions
def ReadsGlobal : Flag;
def WritesGlobal : Flag;
def ReadsShared : Flag;
def WritesShared : Flag;
def Allocates : Flag;
def Ordered : Flag;          // is never erased, and no access or other ordered op moves across it
def Convergent : Flag;       // the threads of a warp or block run it together, so it stays where it is
def OnMemRefs : Flag;        // its declared reads and writes happen only if an operand is a memref
def MayTrap : Flag;          // besides Pure: it may be merged or erased, but not run where it was not
def Kept : Flag;             // is part of a terminator, so it is neither erased nor moved
def NoTerminator : Flag;     // its blocks need none
def Structured : Flag;       // has the interface of tt/IR/Dialect/Linalg.h
def Slice : Flag;            // its last groups of operands are offsets, sizes and strides (tt/IR/Dialect/Shapes.h)

class SameType<list<string> names_> : Trait { list<string> names = names_; }
// `derive` is a C function from the source's type to the target's.
class TypeFrom<string target_, string source_, string derive_> : Trait {
  string target = target_;
  string source = source_;
  string derive = derive_;
}

class Op<Dialect dialect_, string mnemonic_, list<Trait> traits_> {
  Dialect dialect = dialect_;
  string mnemonic = mnemonic_;
  list<Trait> traits = traits_;
  string summary = "";
  string description = "";
  dag arguments = (ins);
  dag results = (outs);
  list<string> regions = [];
  bit variadicRegions = 0;
  list<string> successors = [];
  bit variadicSuccessors = 0;
  string eval = "NONE"; // a tt_scalar_op
  // Empty for the generic form. As in MLIR: `literal`, $name, type($name), functional-type(operands, results), attr-dict,
  // attr-dict-with-keyword, regions, (group^)? and oilist(a | b). `flags` is overflow<...>, fastmath<...> and exact.
  // A Mixed $name is its list in brackets, and a literal such as `ins(` is two tokens. `async` is that word if the op
  // has its optional last result, and the first group of operands in brackets.
  string format = "";
  string definition = ""; // see lib/IR/Dialect/Linalg/Ops.td

  // Each names a hand-written function, such as tt_triton_load_verify. A string names a shared one instead.
  bit hasBuilder = 0; // the dialect's header declares it
  bit hasSyntax = 0;  // _parse and _print
  bit hasVerifier = 0;
  bit hasFolder = 0;
  bit hasCanonicalizer = 0;
  string syntax = "";
  string verifier = "";
  string folder = !if(!eq(eval, "NONE"), "", "tt_elementwise_fold");
  string canonicalizer = !if(!eq(eval, "NONE"), "", "tt_elementwise_canonicalize");
}

// Passes.

class PassGroup<string name_> { string name = name_; } // the table is tt_NAME_passes

class Option<string name_, string kind_, string default_, string summary_> {
  string name = name_;
  string kind = kind_; // INT, BOOL, STRING or INT_LIST
  string defaultValue = default_;
  string summary = summary_;
}

class Pass<string name_> {
  string name = name_;
  string summary = "";
  list<Option> options = [];
  bit perFunction = 0;
}
class FunctionPass<string name_> : Pass<name_> { let perFunction = 1; }
