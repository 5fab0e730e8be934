// Matmuls often wrap the rows of an operand with `% M` rather than mask them. Those rows may hold anything if they
// reach only rows of the result that stores or selects mask off. This follows them from the load to every effect.

#include "IndexForms.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"

#include <string.h>

/// The suspect elements of a tensor are those whose index along `dim` breaks the condition.
typedef struct suspect {
  tt_value *value;
  int dim;
} suspect;

typedef struct tracer {
  tt_form_reader *reader;
  const tt_inequality *condition;
  int condition_dim;
  tt_map seen[TT_MAX_TILE_RANK];
  suspect *pending;
} tracer;

static tt_form_reader *reader_like(const tt_form_reader *reader) {
  tt_form_reader *fresh = tt_form_reader_create(reader->analysis);
  fresh->keeps_starts = reader->keeps_starts;
  fresh->is_window = reader->is_window;
  return fresh;
}

static bool reach(tracer *t, tt_value *value, int dim) {
  if (value->type->rank > TT_MAX_TILE_RANK)
    return false;
  if (!tt_map_get(&t->seen[dim], value)) {
    tt_map_put(&t->seen[dim], value, value);
    arrput(t->pending, ((suspect){value, dim}));
  }
  return true;
}

static bool reach_results(tracer *t, const tt_op *op, int dim) {
  for (int i = 0; i < op->num_results; i++)
    if (!reach(t, op->results[i], dim))
      return false;
  return true;
}

/// The condition must name the same elements on every trip.
static bool reach_carried(tracer *t, tt_op *loop, int index, int dim) {
  return tt_poly_is_invariant(tt_poly_sub(t->condition->large, t->condition->small), loop) &&
         reach(t, tt_scf_for_carried(loop).at[index], dim) && reach(t, loop->results[index], dim);
}

/// `i < n` follows from `start + i < n` if the start is not negative. Only a condition without a start of its own is
/// worth that assumption.
static bool follows_from_later_start(tracer *t, const tt_mask_form *mask) {
  tt_poly *index = tt_poly_symbol(t->reader->analysis->arena, tt_index_symbol(t->condition_dim));
  if (mask->clamped || !tt_poly_equal(t->condition->small, index))
    return false;
  for (const tt_inequality *own = mask->conditions; own; own = own->next) {
    tt_poly *start = tt_poly_sub(own->small, index);
    if (start && !tt_poly_has_kind(start, TT_SYMBOL_INDEX) && tt_poly_equal(own->large, t->condition->large)) {
      tt_assume(t->reader, start, 0, INT64_MAX, false);
      return true;
    }
  }
  return false;
}

static bool is_masked_off(tracer *t, tt_value *mask, int dim) {
  tt_element_view view = {0};
  memset(view.dims, TT_INDEX_ANY, sizeof(view.dims));
  view.dims[dim] = (int8_t)t->condition_dim;
  tt_mask_form form = tt_read_mask(t->reader, mask, view);
  return tt_mask_implies(&form, t->condition) || follows_from_later_start(t, &form);
}

/// A reader keeps what each form that it has read rests on, so a condition that may not do the job is tried apart.
static bool is_selected_away(tracer *t, const tt_use *use, int dim) {
  tt_value *condition = tt_arith_select_condition(use->op);
  tracer trial = *t;
  trial.reader = reader_like(t->reader);
  return use->index == 1 && tt_is_tensor(condition->type) && is_masked_off(&trial, condition, dim) &&
         is_masked_off(t, condition, dim);
}

static bool follow_trans(tracer *t, const tt_op *op, int dim) {
  int to = 0;
  while (tt_triton_trans_order(op).at[to] != dim)
    to++;
  return reach_results(t, op, to);
}

static bool follow(tracer *t, const tt_use *use, int dim) {
  tt_op *op = use->op, *parent = tt_parent_op(op);
  int rank = op->operands[use->index]->type->rank;
  switch (op->kind) {
  case TT_TRITON_DOT: return (use->index == 2 || dim != rank - 1 - use->index) && reach_results(t, op, dim);
  case TT_TRITON_TRANS: return follow_trans(t, op, dim);
  case TT_TRITON_BROADCAST: return reach_results(t, op, dim);
  case TT_TRITON_EXPAND_DIMS: return reach_results(t, op, dim + (dim >= tt_triton_expand_dims_axis(op)));
  case TT_TRITON_REDUCE:
    return tt_is_pure(op) && dim != tt_triton_reduce_axis(op) &&
           reach_results(t, op, dim - (dim > tt_triton_reduce_axis(op)));
  case TT_SCF_FOR: return reach_carried(t, op, use->index - TT_SCF_FOR_FIRST_INIT, dim);
  case TT_SCF_YIELD:
    if (parent->kind == TT_SCF_FOR)
      return reach_carried(t, parent, use->index, dim);
    return parent->kind == TT_SCF_IF && reach(t, parent->results[use->index], dim);
  case TT_TRITON_STORE: return use->index == 1 && is_masked_off(t, tt_triton_store_mask(op), dim);
  case TT_TRITON_ATOMIC_RMW: return use->index == 1 && is_masked_off(t, tt_triton_atomic_rmw_mask(op), dim);
  case TT_ARITH_SELECT: return is_selected_away(t, use, dim) || reach_results(t, op, dim);
  case TT_TRITON_ELEMENTWISE_INLINE_ASM: return false; // it may mix neighbours
  default: return tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && tt_is_pure(op) && reach_results(t, op, dim);
  }
}

bool tt_elements_are_unused(tt_form_reader *reader, tt_value *loaded, int dim, const tt_inequality *condition) {
  // What the stores' masks rest on counts only if they do the job.
  tt_form_reader *own = reader_like(reader);
  tracer t = {.reader = own, .condition = condition, .condition_dim = dim};
  for (int d = 0; d < TT_MAX_TILE_RANK; d++)
    t.seen[d].arena = reader->analysis->arena;
  bool unused = reach(&t, loaded, dim);
  while (unused && arrlen(t.pending)) {
    suspect next = arrpop(t.pending);
    TT_FOR_USES (use, next.value)
      unused = unused && follow(&t, use, next.dim);
  }
  arrfree(t.pending);
  for (const tt_assumption *a = own->assumptions; a && unused; a = a->next)
    tt_assume(reader, a->value, a->min, a->max, a->if_unmasked);
  return unused;
}
