// What the passes that rewrite structured ops share. Each edits a draft of a generic op, checks it, and only then
// builds it around the old op's body.

#ifndef TT_TRANSFORMS_LINALG_REWRITING_DRAFT_H
#define TT_TRANSFORMS_LINALG_REWRITING_DRAFT_H

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Passes.h"

typedef struct tt_access {
  tt_value *value;
  tt_attr *map;
  tt_value *element; // the old body's argument that the new one replaces, or NULL
} tt_access;

typedef struct tt_draft {
  tt_op *op;           // whose body and attributes it takes
  tt_access *operands; // an stb_ds array, which ends with as many inits as `op` has
  uint32_t reductions;
} tt_draft;

static inline tt_access tt_access_of(const tt_structured *s, int operand) {
  return (tt_access){s->op->operands[operand], s->maps[operand], s->body->args[operand]};
}
tt_draft tt_draft_of(const tt_structured *s);
/// A bit for each loop whose range no operand gives.
uint32_t tt_loops_without_range(const tt_draft *draft);
/// Whether the static sizes along each loop agree, and the others hold every element that is picked.
bool tt_sizes_fit(const tt_draft *draft);
/// Frees the draft. The old op is left without a body, for the caller to replace.
tt_op *tt_build_draft(tt_builder *b, tt_draft *draft);
/// Builds the draft in the place of its op, whose result types it has.
void tt_replace_by_draft(tt_rewriter *rw, tt_draft *draft);

/// The linalg.index ops that count the loops of `op`, as an stb_ds array.
tt_op **tt_index_ops(tt_op *op);
/// `old_loops` maps the new loops to those that the body's linalg.index ops count now.
void tt_remap_indices(tt_op *op, tt_attr *old_loops);

/// The sizes of `shaped`, which are numbers exactly where its type has them.
tt_mixed_list tt_typed_dims(tt_builder *b, tt_value *shaped);
/// Whether no operand has an encoding, and none is a memref.
bool tt_is_on_plain_tensors(const tt_op *op);
/// Whether a collapse_shape or expand_shape only drops or adds sizes of 1.
bool tt_is_unit_reshape(const tt_op *reshape);
/// A pattern for any op, which canonicalizes what these passes leave behind: structured ops, reshapes, casts and sizes.
bool tt_tidy_shapes(tt_rewriter *rw, tt_op *op);

/// Replaces an elementwise op on tensors by a linalg.generic, and leaves any other op alone.
void tt_convert_elementwise_op(tt_op *op, tt_arena *arena);

#endif
