// Structured ops: nests of loops over the elements that affine maps pick. One view serves the generic op and every
// named one, all of which hold their body as a region.

#ifndef TT_IR_DIALECT_LINALG_H
#define TT_IR_DIALECT_LINALG_H

#include "tt/IR/Dialect/Linalg/Ops.h"

typedef struct tt_structured {
  tt_op *op;
  tt_values inputs, inits; // together, the op's operands
  tt_attr *const *maps;    // for each operand, from the loops to its dimensions
  int num_loops;
  uint32_t reductions; // a bit for each loop that is not parallel
  tt_block *body;      // takes an element of each operand, and ends with linalg.yield
} tt_structured;

/// False unless `op` has the Structured trait. `op` may be NULL. The view holds until the op changes.
bool tt_as_structured(const tt_op *op, tt_structured *s);
static inline bool tt_is_reduction_loop(const tt_structured *s, int loop) { return s->reductions >> loop & 1; }
/// Whether no operand is a memref, and whether none is a tensor.
bool tt_is_on_tensors(const tt_op *op);
bool tt_is_on_buffers(const tt_op *op);
/// Whether the body uses the element of an operand.
static inline bool tt_body_reads(const tt_structured *s, int operand) { return s->body->args[operand]->uses != NULL; }
/// Whether the body holds a linalg.index of this op.
bool tt_body_uses_indices(const tt_structured *s);
/// An operand and its dimension that `loop` runs along, of static size if there is one.
void tt_loop_source(const tt_structured *s, int loop, int *operand, int *dim);
/// How often each loop runs: TT_DYNAMIC where no type tells, or else with dim ops built at `b`.
void tt_static_loop_ranges(const tt_structured *s, int64_t *ranges);
tt_mixed_list tt_loop_ranges(tt_builder *b, const tt_structured *s);

/// The `iterator_types` of linalg.generic, linalg.tiled_loop and vector.contract, and back.
tt_attr *tt_iterator_types(tt_context *ctx, int num_loops, uint32_t reductions);
uint32_t tt_reduction_loops(tt_attr *iterator_types);

/// `maps` has one for each operand. The body has its arguments and no ops; the caller ends it with linalg.yield.
tt_op *tt_linalg_generic(tt_builder *b, tt_values inputs, tt_values inits, tt_attr *const *maps, uint32_t reductions);
/// Any other structured op, with a dictionary of attributes or NULL. Only linalg.map and linalg.reduce leave their body
/// to the caller.
tt_op *tt_linalg_named(tt_builder *b, int kind, tt_values inputs, tt_values inits, tt_attr *attrs);
tt_op *tt_linalg_fill(tt_builder *b, tt_value *scalar, tt_value *init);
tt_op *tt_linalg_copy(tt_builder *b, tt_value *source, tt_value *init);
tt_op *tt_linalg_transpose(tt_builder *b, tt_value *source, tt_value *init, tt_ints permutation);
/// A copy of a structured op, body and all, on other operands, such as tiles or buffers. Its results follow the inits.
tt_op *tt_clone_structured(tt_builder *b, const tt_op *op, tt_values operands);
/// The body has its arguments and no ops; the caller ends it with linalg.yield.
tt_op *tt_linalg_tiled_loop(tt_builder *b, tt_values lower, tt_values upper, tt_values step, tt_values inputs,
                            tt_values outputs, uint32_t reductions);

#endif
