// One function as a graph of scalar LLVM instructions, which is printed as LLVM IR.
//
// A tile gives each thread many lanes that are equal, constant or unused. The graph deals with them as it is built:
// equal pure nodes are one node, constants fold, and only what an effect needs is printed. So LLVM gets small, clean
// input and needs no optimization passes.
//
// A lane is only its bits: it may be held in any type of the right width, and a user asks for the type that it needs
// with tt_ll_as. Pointers are integers.

#ifndef TT_TARGET_LLVM_GRAPH_H
#define TT_TARGET_LLVM_GRAPH_H

#include "tt/Support/Containers.h"
#include "tt/Support/Scalar.h"

/// A positive type is the integer of that width.
typedef int tt_ll_type;
// clang-format off
enum {
  TT_LL_VOID = 0, TT_LL_HALF = -1, TT_LL_BFLOAT = -2, TT_LL_FLOAT = -3, TT_LL_DOUBLE = -4, TT_LL_HALF2 = -5,
  TT_LL_BFLOAT2 = -6, TT_LL_SHORT2 = -7, TT_LL_POINTER = -8, TT_LL_LABEL = -9, TT_LL_STRUCT = -10,
};
// clang-format on

typedef enum tt_node_kind {
  TT_NODE_CONSTANT,
  TT_NODE_NAME,   // an argument, a global or a label: `text`
  TT_NODE_BINARY, // `text` T a, b
  TT_NODE_CAST,   // `text` T a to R
  TT_NODE_LIST,   // `text` T a, T b `suffix`
  TT_NODE_CALL,   // call R `text`(T a, T b)
  TT_NODE_FIELD,  // member `bits` of a struct
  TT_NODE_HALF,   // the low (`bits` is 0) or high half of an integer
  TT_NODE_JOIN,   // the integer made of a low and a high half
  TT_NODE_PHI,
} tt_node_kind;

typedef enum tt_ll_effect {
  TT_LL_PURE,
  TT_LL_READS,  // dropped if unused, and shared only between calls of tt_ll_forget_reads
  TT_LL_WRITES, // always kept
} tt_ll_effect;

typedef struct tt_node tt_node;
struct tt_node {
  tt_node_kind kind;
  tt_ll_type type;
  tt_ll_effect effect;
  tt_scalar_op op; // what it computes, where a rule asks
  const char *text, *suffix;
  const char *members; // the type of a TT_LL_STRUCT, which stands for any that has no number of its own
  uint64_t bits;
  int count;
  tt_node **operands;
  void *importer; // of a call to a library: the graph's `origin` when it was made
  uint64_t ones;  // of an integer: the bits that may be 1
  struct tt_ll_scope *scope;
  tt_node *next;
  int id;
  int lanes; // if not 0, it is printed as a vector
  bool late; // of a read: it is put off until a call needs it, or until the next write
  bool live;
};

typedef struct tt_ll_block {
  tt_node *label, *first, *last;
  struct tt_ll_block *next;
} tt_ll_block;

typedef struct tt_graph tt_graph;

/// What a target computes in its own way.
typedef struct tt_ll_arithmetic {
  /// Division of 32- and 64-bit integers (DIVSI, DIVUI), and f32 and f64 ops for which LLVM has no exact instruction.
  /// For DIVF and SQRT, a `mode` of 1 asks for the correctly rounded result.
  tt_node *(*evaluate)(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *operands);
  /// Converts two numbers to floats at once, or returns false.
  bool (*convert_pair)(tt_graph *g, const tt_scalar_fn *fn, tt_node *const in[2], tt_node *out[2]);
  /// For a target without LLVM: stands in for tt_ll_intrinsic, and for llvm.fptosi.sat and llvm.fptoui.sat.
  tt_node *(*intrinsic)(tt_graph *g, const char *name, int count, tt_node *const *operands);
  tt_node *(*saturate)(tt_graph *g, tt_node *whole, int width, bool is_signed);
  /// All 64 bits of an unsigned product of two words, if the target has one instruction for that.
  tt_node *(*multiply_wide)(tt_graph *g, tt_node *a, tt_node *b);
  bool lacks_16_bit_floats; // has no instruction for them but the conversions between f16 and f32
  bool mixes_up_zeros;      // its instruction for llvm.minnum does not put -0 below +0
  /// Compares 16-bit floats as they are, or returns NULL. May itself be NULL.
  tt_node *(*compare_halves)(tt_graph *g, const tt_scalar_fn *fn, tt_node *a, tt_node *b);
  /// A word whose bytes the four hexadecimal digits of `selector` choose: 0 to 3 of `a`, 4 to 7 of `b`. May be NULL.
  tt_node *(*pick_bytes)(tt_graph *g, tt_node *a, tt_node *b, unsigned selector);
} tt_ll_arithmetic;

struct tt_graph {
  tt_arena *arena;
  const tt_ll_arithmetic *arithmetic;
  int chip;     // the target's own number for it
  bool fuse;    // may a multiply and an add become one fma?
  void *origin; // the op being emitted
  tt_ll_block *entry, *block;
  struct tt_ll_scope *scope;
  struct tt_ll_entry *table;
  uint64_t epoch;
  int next_id; // unique in the module
  bool has_late_reads;
};

// Control flow

/// Starts the entry block, once `arena` is set.
void tt_ll_begin(tt_graph *g);
tt_ll_block *tt_ll_new_block(tt_graph *g);
/// Makes `block` the next in the function, and the one that new nodes go to.
void tt_ll_enter(tt_graph *g, tt_ll_block *block);
/// Nodes made in a scope are not reused after it closes, as they do not dominate what follows.
void tt_ll_open_scope(tt_graph *g);
void tt_ll_close_scope(tt_graph *g);
/// For a block that is still empty but for phis.
tt_node *tt_ll_phi(tt_graph *g, tt_ll_block *block, tt_ll_type type);
/// Sets what `phi` is when control comes from the current block.
void tt_ll_add_incoming(tt_graph *g, tt_node *phi, tt_node *value);
void tt_ll_jump(tt_graph *g, tt_ll_block *to);
void tt_ll_branch(tt_graph *g, tt_node *condition, tt_ll_block *if_true, tt_ll_block *if_false);
/// Returns nothing, one value, or a struct of several.
void tt_ll_return(tt_graph *g, int count, tt_node *const *values);

// Nodes. Texts must live as long as the graph.

/// Adds a node like `pattern`, or finds one.
tt_node *tt_ll_add(tt_graph *g, const tt_node *pattern);
tt_node *tt_ll_constant(tt_graph *g, tt_ll_type type, uint64_t bits);
/// An f32 or an f64.
tt_node *tt_ll_float(tt_graph *g, tt_ll_type type, double value);
tt_node *tt_ll_name(tt_graph *g, tt_ll_type type, const char *name);
tt_node *tt_ll_binary(tt_graph *g, tt_ll_type type, tt_scalar_op op, const char *opcode, tt_node *a, tt_node *b);
tt_node *tt_ll_cast(tt_graph *g, tt_ll_type type, tt_scalar_op op, const char *opcode, tt_node *a);
tt_node *tt_ll_instruction(tt_graph *g, tt_ll_type type, tt_ll_effect effect, const char *opcode, int count,
                           tt_node *const *operands, const char *suffix);
/// `callee` is a name with its @, or inline assembly.
tt_node *tt_ll_call(tt_graph *g, tt_ll_type type, tt_ll_effect effect, const char *callee, int count,
                    tt_node *const *operands);
/// Calls a function of a linked library, such as libdevice.
tt_node *tt_ll_call_library(tt_graph *g, tt_ll_type type, tt_ll_effect effect, const char *name, int count,
                            tt_node *const *operands);
/// A call with any number of results, which come back in a struct if there are several.
void tt_ll_call_many(tt_graph *g, int result_count, const tt_ll_type *types, tt_node **results, tt_ll_effect effect,
                     const char *callee, int count, tt_node *const *operands);
static inline void tt_ll_forget_reads(tt_graph *g) { g->epoch++; }
static inline bool tt_ll_is_constant(const tt_node *node) { return node->kind == TT_NODE_CONSTANT; }

/// Expands to a count and an array.
#define TT_NODES(...) TT_COUNT(((tt_node *[]){__VA_ARGS__})), ((tt_node *[]){__VA_ARGS__})

// Types and bits

int tt_ll_width(tt_ll_type type);
void tt_ll_print_type(tt_text *out, tt_ll_type type);
/// What a function with these results returns: void, one type, or a struct.
const char *tt_ll_result_type(tt_graph *g, int count, const tt_ll_type *types);
/// Floats that LLVM lacks are integers.
tt_ll_type tt_ll_type_of(tt_scalar_type type);
static inline tt_node *tt_ll_without_bitcast(const tt_node *node) {
  return node->op == TT_EVAL_BITCAST ? node->operands[0] : (tt_node *)node;
}
tt_node *tt_ll_as(tt_graph *g, tt_node *node, tt_ll_type type);
static inline tt_node *tt_ll_as_integer(tt_graph *g, tt_node *node) {
  return tt_ll_as(g, node, tt_ll_width(node->type));
}
/// Packs a power of two of equally wide lanes into one integer, the first lowest. Packing what was unpacked is free.
tt_node *tt_ll_pack(tt_graph *g, tt_node *const *lanes, int count);
void tt_ll_unpack(tt_graph *g, tt_node *word, tt_node **lanes, int count);
/// Equals `packed`, and is cheaper if its bytes come singly from other words. Unpacking it is no longer free.
tt_node *tt_ll_gather_bytes(tt_graph *g, tt_node *packed);
/// A word whose two halves are these bytes, without their signs.
tt_node *tt_ll_spread_bytes(tt_graph *g, tt_node *low, tt_node *high);
/// The half of a wider integer that a lane is, if it is one.
const tt_node *tt_ll_half_of(const tt_node *lane);

// LLVM's vectors and pointers, which the graph knows only by the text of their types.

const char *tt_ll_vector_type(tt_graph *g, tt_ll_type element, int count);
/// A single element stands for itself.
tt_node *tt_ll_vector(tt_graph *g, tt_ll_type element, int count, tt_node *const *elements);
void tt_ll_elements(tt_graph *g, tt_node *vector, tt_ll_type element, int count, tt_node **elements);
tt_node *tt_ll_typed(tt_graph *g, tt_node_kind kind, const char *type, const char *text, int count,
                     tt_node *const *operands);

// Arithmetic

/// Any integer op of two operands but a comparison.
tt_node *tt_ll_int(tt_graph *g, tt_scalar_op op, tt_node *a, tt_node *b);
tt_node *tt_ll_int_with(tt_graph *g, tt_scalar_op op, tt_node *a, int64_t constant);
tt_node *tt_ll_compare(tt_graph *g, tt_int_predicate predicate, tt_node *a, tt_node *b);
tt_node *tt_ll_compare_with(tt_graph *g, tt_int_predicate predicate, tt_node *a, int64_t constant);
tt_node *tt_ll_select(tt_graph *g, tt_node *condition, tt_node *a, tt_node *b);
tt_node *tt_ll_resize(tt_graph *g, tt_node *a, int width, bool is_signed);
/// Splits an integer into the result and a constant, whose sum it is.
tt_node *tt_ll_split_offset(tt_node *node, int64_t *offset);
/// Computes `count` lanes. `operands` holds an array of lanes for each operand, and then NULLs.
void tt_ll_evaluate(tt_graph *g, const tt_scalar_fn *fn, int count, tt_node **results,
                    tt_node *const *const operands[3]);
/// Makes a pair of f16 from two f8E4M3FN or f8E5M2 that lie in the high bytes of a word's halves, above zeros.
tt_node *tt_ll_widen_fp8_pair(tt_graph *g, tt_number_format from, tt_node *high);
/// Calls the op's function in a math library, which `symbol` names, given C's name for it on double ("powi" for FPOWI).
tt_node *tt_ll_call_math(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *x,
                         const char *(*symbol)(tt_arena *arena, const char *name, bool is_f32));
/// Calls @llvm.NAME, overloaded on the first operand's type, which is also the result's.
tt_node *tt_ll_intrinsic(tt_graph *g, const char *name, int count, tt_node *const *operands);
tt_node *tt_ll_convert(tt_graph *g, tt_node *a, tt_scalar_type from, tt_scalar_type to, tt_rounding rounding);

// Printing

/// Sets `live` on the nodes with effects, and on those that they need.
void tt_ll_mark_live(tt_graph *g);
/// Prints the blocks, and definitions for `types`, which must come before them. `on_call` hears of every live call.
void tt_ll_print(tt_graph *g, tt_text *out, tt_text *types, void (*on_call)(void *context, const tt_node *call),
                 void *context);
/// Prints what `result` needs of a graph of one block, with each value as a vector of `lanes` equal computations, or as
/// it is if `lanes` is 0. Names that do not start with % stand for all lanes. Returns the result as an operand.
const char *tt_ll_print_lanes(tt_graph *g, tt_node *result, int lanes, tt_text *out);
/// Appends a constant as an operand.
void tt_ll_print_constant(tt_text *out, tt_ll_type type, uint64_t bits);
/// Appends text for use between LLVM's double quotes.
void tt_ll_escape(tt_text *out, const char *text, size_t length);

#endif
