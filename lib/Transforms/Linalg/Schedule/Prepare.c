// Gives ops the forms that schedule best: long rows, no windows of one position, and products of words.

#include "Plan.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"

bool tt_is_plain_map(const tt_op *op) {
  tt_structured s;
  return tt_as_structured(op, &s) && s.inits.count == 1 && !tt_effects(op) &&
         tt_independent_loops(&s) + UINT64_C(1) == UINT64_C(1) << s.num_loops &&
         tt_is_permutation_map(s.maps[s.inputs.count]);
}

bool tt_is_cheap_map(const tt_op *op) {
  tt_structured s;
  tt_as_structured(op, &s);
  for (int i = 0; i < s.inputs.count; i++)
    if (s.maps[i]->count >= s.num_loops)
      return false;
  return !s.body->first->next;
}

tt_use *tt_only_element_use(const tt_value *tensor) {
  tt_use *only = NULL;
  TT_FOR_USES (use, tensor) {
    if (use->op->kind == TT_TENSOR_DIM)
      continue;
    if (only)
      return NULL;
    only = use;
  }
  return only;
}

/// Whether the rows of an op's result, such as those of a small image, are too short to fill the vectors.
static bool has_short_rows(const tt_op *op, const tt_processor *processor) {
  enum { LONG_ROW = 16 }; // vectors
  tt_structured s;
  if (!tt_as_structured(op, &s) || !op->num_results || !tt_can_merge_inner_loops(&s))
    return false;
  tt_type *type = tt_result(op)->type;
  int64_t bytes = type->shape[type->rank - 1] * tt_storage_bytes(type->element);
  return bytes % processor->vector_bytes && bytes < LONG_ROW * processor->vector_bytes;
}

/// An elementwise op keeps the shape of the op with reductions that it may be scheduled with.
static bool is_beside_reduction(const tt_op *op, const tt_processor *processor) {
  tt_structured s;
  for (int i = 0; i < op->num_operands; i++)
    if (tt_as_structured(op->operands[i]->op, &s) && s.reductions && tt_only_element_use(op->operands[i]))
      return true;
  const tt_use *use = tt_only_element_use(tt_result(op));
  return tt_is_cheap_map(op) ||
         (use && tt_as_structured(use->op, &s) && use->index >= s.inputs.count && !has_short_rows(use->op, processor));
}

/// A cheap init may have users of either shape, so this one gets a copy of it.
static void merge_with_init(tt_op *op) {
  int last = op->num_operands - 1;
  const tt_op *init = op->operands[last]->op;
  if (tt_is_plain_map(init) && tt_is_cheap_map(init)) {
    tt_builder b = tt_builder_before(op);
    tt_op *copy = tt_clone_structured(&b, init, tt_operands(init));
    tt_set_operand(op, last, tt_result(copy));
    tt_merge_inner_loops(copy);
  }
  tt_merge_inner_loops(op);
}

/// A convolution with windows of one position is a product, whose inputs can be packed.
static void drop_single_windows(tt_op *root, tt_arena *arena) {
  for (tt_op **at = tt_collect_ops(root, arena); *at; at++) {
    tt_structured s;
    if (!tt_as_structured(*at, &s) || !s.reductions)
      continue;
    for (tt_op *op = (*at)->kind == TT_LINALG_GENERIC ? *at : tt_interchange(*at, (tt_ints){NULL, 0}); op;)
      op = tt_decompose(op);
  }
}

static void merge_short_rows(tt_op *root, const tt_processor *processor, tt_arena *arena) {
  bool changed = false;
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if (has_short_rows(*op, processor) && !(tt_is_plain_map(*op) && is_beside_reduction(*op, processor))) {
      merge_with_init(*op);
      changed = true;
    }
  if (changed)
    tt_apply_patterns(root, &(tt_patterns){.canonicalize = true});
}

void tt_prepare_for_schedule(tt_op *root, const tt_processor *processor, tt_arena *arena) {
  merge_short_rows(root, processor, arena);
  drop_single_windows(root, arena);
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->block)
      tt_use_word_dots(*op, processor);
}
