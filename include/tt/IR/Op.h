// Operations, values, blocks and regions, as in MLIR. Read the fields freely, and change them only through these
// functions. All of it lives in the module's arenas, so an erased op stays readable until the module is destroyed.

#ifndef TT_IR_OP_H
#define TT_IR_OP_H

#include "tt/IR/OpInfo.h"

typedef struct tt_values {
  tt_value *const *at;
  int count;
} tt_values;

#define TT_VALUES(...)                                                                                                 \
  ((tt_values){(tt_value *[]){__VA_ARGS__}, sizeof((tt_value *[]){__VA_ARGS__}) / sizeof(tt_value *)})
#define TT_NO_VALUES ((tt_values){NULL, 0})
/// Views of stb_ds arrays.
static inline tt_values tt_values_of(tt_value **array) { return (tt_values){array, (int)arrlen(array)}; }
static inline tt_types tt_types_of(tt_type **array) { return (tt_types){array, (int)arrlen(array)}; }

typedef struct tt_use {
  tt_op *op;
  int index; // of the operand
  struct tt_use *next, **link;
} tt_use;

/// An op's result or a block's argument. Its type may be assigned.
struct tt_value {
  tt_type *type;
  tt_op *op;       // NULL for an argument
  tt_block *block; // NULL for a result
  int index;
  int id; // unique in the module and below its num_values, to index side tables
  tt_use *uses;
  tt_attr *loc; // of an argument
};

struct tt_region {
  tt_op *op;
  tt_block *first, *last;
};

struct tt_block {
  tt_region *region;
  tt_block *prev, *next;
  tt_op *first, *last;
  int num_args;
  tt_value **args;
  bool ordered; // whether the ops' `order` is up to date
};

struct tt_op {
  tt_op_info *info;
  int kind;
  int id; // unique in the module and below its num_ops
  tt_module *module;
  tt_block *block; // NULL once erased
  tt_op *prev, *next;
  int num_operands, num_results, num_regions, num_successors;
  tt_value **operands, **results;
  tt_region *regions;
  tt_block **successors;
  tt_attr **props; // the declared attributes, NULL where absent
  tt_attr *attrs;  // a dictionary of the others, or NULL
  tt_attr *loc;
  int line, column; // in the module's text
  int order;
  bool queued;        // in the rewriter's worklist
  tt_use *uses;       // one for each operand
  int group_starts[]; // one for each group of operands, and the end
};

struct tt_module {
  tt_context *ctx;
  tt_arena arena;
  tt_arena ops; // holds nothing but tt_ops, so that a walk over a large module reads memory densely and in order
  tt_op *op;    // builtin.module
  int num_ops, num_values;
  const char *file_name, *text; // what it was read from, or NULL
  size_t text_length;
  tt_map symbols;               // hints for tt_lookup_symbol
  struct tt_rewriter *rewriter; // hears of every change while patterns run
};

/// An empty builtin.module.
tt_module *tt_module_create(tt_context *ctx);
void tt_module_destroy(tt_module *module);

/// All that makes an op. Zero what is not needed.
typedef struct tt_op_state {
  tt_op_info *info;
  tt_values groups[TT_MAX_GROUPS]; // an unknown op has one
  tt_types results;
  tt_attr *props[TT_MAX_PROPS];
  tt_attr *attrs;
  int num_regions;          // made empty
  tt_region *const *bodies; // if not NULL, regions whose blocks move into those
  int num_successors;
  tt_block *const *successors;
} tt_op_state;

/// Describes an op that no dialect declares.
tt_op_info *tt_unknown_op_info(tt_context *ctx, const char *name, size_t length);
/// The op is in no block yet. Passes use a builder.
tt_op *tt_create_op(tt_module *module, const tt_op_state *state);
/// The state that makes an op like `op`, with empty regions. The list of result types is put in the module's arena.
tt_op_state tt_state_of(const tt_op *op);
/// A value that nothing defines: the reader's stand-in for a name used before its definition.
tt_value *tt_create_value(tt_module *module, tt_type *type);

static inline tt_context *tt_op_context(const tt_op *op) { return op->module->ctx; }
static inline bool tt_has_trait(const tt_op *op, unsigned traits) { return op->info->traits & traits; }
static inline tt_value *tt_result(const tt_op *op) { return op->results[0]; }
static inline tt_values tt_operands(const tt_op *op) { return (tt_values){op->operands, op->num_operands}; }
static inline tt_values tt_results(const tt_op *op) { return (tt_values){op->results, op->num_results}; }
static inline tt_values tt_block_args(const tt_block *block) { return (tt_values){block->args, block->num_args}; }
static inline tt_values tt_operand_group(const tt_op *op, int group) {
  return (tt_values){op->operands + op->group_starts[group], op->group_starts[group + 1] - op->group_starts[group]};
}
static inline tt_value *tt_optional_operand(const tt_op *op, int group) {
  return op->group_starts[group + 1] > op->group_starts[group] ? op->operands[op->group_starts[group]] : NULL;
}
/// The types of `values`, in the module's arena.
tt_types tt_value_types(tt_module *module, tt_values values);

/// The op that defines `value` if it is of `kind`, else NULL. `value` may be NULL.
static inline tt_op *tt_defined_by(const tt_value *value, int kind) {
  return value && value->op && value->op->kind == kind ? value->op : NULL;
}
static inline tt_block *tt_value_block(const tt_value *value) { return value->op ? value->op->block : value->block; }
static inline tt_op *tt_parent_op(const tt_op *op) { return op->block ? op->block->region->op : NULL; }
static inline bool tt_has_one_use(const tt_value *value) { return value->uses && !value->uses->next; }
/// The op that makes the only use of `value`, else NULL.
static inline tt_op *tt_only_user(const tt_value *value) { return tt_has_one_use(value) ? value->uses->op : NULL; }
bool tt_results_are_unused(const tt_op *op);

/// Any attribute by name, declared or not. Setting NULL removes it.
tt_attr *tt_op_attr(const tt_op *op, const char *name);
void tt_set_attr(tt_op *op, const char *name, tt_attr *value);
/// The attribute of the nearest op that has it, from `op` outward.
tt_attr *tt_inherited_attr(const tt_op *op, const char *name);

#define TT_FP_FUSION_ATTR "ttg.fp-fusion"
/// Whether multiplies and adds of floats may be fused or regrouped at `op`.
static inline bool tt_may_fuse_floats(const tt_op *op) {
  return tt_attr_int_or(tt_inherited_attr(op, TT_FP_FUSION_ATTR), 1);
}

void tt_set_operand(tt_op *op, int index, tt_value *value);
void tt_set_operand_group(tt_op *op, int group, tt_values values);
void tt_replace_all_uses(tt_value *old, tt_value *replacement);
/// Ops keep their identity when they gain or lose a result, so loops change in place. An erased result is unused.
tt_value *tt_add_result(tt_op *op, tt_type *type);
void tt_erase_result(tt_op *op, int index);
/// Appends to the last group, which is variadic.
void tt_add_operand(tt_op *op, tt_value *value);
void tt_erase_operand(tt_op *op, int index);

/// Moves or inserts `op` into `block`, before `before` or else at the end.
void tt_insert_op(tt_op *op, tt_block *block, tt_op *before);
static inline void tt_move_before(tt_op *op, tt_op *other) { tt_insert_op(op, other->block, other); }
static inline void tt_move_after(tt_op *op, tt_op *other) { tt_insert_op(op, other->block, other->next); }
/// Erases an op and all in it. Whatever still uses its results must be erased too.
void tt_erase_op(tt_op *op);

/// `region->op` must be set, for the module.
tt_block *tt_add_block(tt_region *region, tt_types arguments);
tt_value *tt_add_block_arg(tt_block *block, tt_type *type);
void tt_erase_block_arg(tt_block *block, int index);
/// Moves `block` into `region`, before `before` or else at the end.
void tt_insert_block(tt_block *block, tt_region *region, tt_block *before);
void tt_erase_block(tt_block *block);
/// Moves all blocks to the end of `to`.
void tt_move_blocks(tt_region *from, tt_region *to);

/// The next op within `root` in textual order, which visits an op before those in its regions. `root` is not visited.
tt_op *tt_next_nested_op(const tt_op *root, const tt_op *op);
/// The same ops as a list in `arena` that ends with NULL. Use it to walk while erasing, and skip ops without a block.
tt_op **tt_collect_ops(tt_op *root, tt_arena *arena);

#define TT_FOR_OPS(op, block) for (tt_op *op = (block)->first; op; op = op->next)
#define TT_FOR_OPS_REVERSE(op, block) for (tt_op *op = (block)->last; op; op = op->prev)
/// The body may erase or move `op`.
#define TT_FOR_OPS_SAFE(op, block)                                                                                     \
  for (tt_op *op = (block)->first, *op##_next; op && (op##_next = op->next, true); op = op##_next)
#define TT_FOR_BLOCKS(block, region) for (tt_block *block = (region)->first; block; block = block->next)
/// The body may change the operand that `use` stands for.
#define TT_FOR_USES(use, value)                                                                                        \
  for (tt_use *use = (value)->uses, *use##_next; use && (use##_next = use->next, true); use = use##_next)
#define TT_FOR_NESTED_OPS(op, root)                                                                                    \
  for (tt_op *op = tt_next_nested_op(root, root); op; op = tt_next_nested_op(root, op))

#endif
