// Attention masks its scores in every iteration, although most tiles lie wholly before the diagonal or the end. This
// puts such a select under a branch, whose test compares the corners of the tile.

#include "Spans.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

enum { MAX_COMPARISONS = 6, MIN_ELEMENTS = 2048 };

typedef struct comparison {
  tt_value *sides[2]; // the smaller first
  tt_span spans[2];
  bool strict;
} comparison;

typedef struct mask {
  comparison comparisons[MAX_COMPARISONS];
  int count;
  tt_span_search search;
} mask;

static bool read_mask(mask *m, tt_value *value) {
  while (tt_only_repeats(value->op))
    value = value->op->operands[0];
  const tt_op *op = value->op;
  if (tt_defined_by(value, TT_ARITH_ANDI))
    return ++m->search.steps < TT_MAX_SPAN_STEPS && read_mask(m, op->operands[0]) && read_mask(m, op->operands[1]);
  if (!tt_defined_by(value, TT_ARITH_CMPI) || m->count == MAX_COMPARISONS)
    return false;
  tt_int_predicate predicate = tt_arith_cmpi_predicate(op);
  bool swapped = predicate >= TT_CMPI_SGT;
  comparison *c = &m->comparisons[m->count++];
  *c = (comparison){.sides = {op->operands[swapped], op->operands[!swapped]},
                    .strict = predicate == TT_CMPI_SLT || predicate == TT_CMPI_SGT};
  return predicate >= TT_CMPI_SLT && predicate <= TT_CMPI_SGE && tt_element_bits(c->sides[0]->type) >= 32 &&
         tt_find_span(&m->search, c->sides[0], &c->spans[0]) && tt_find_span(&m->search, c->sides[1], &c->spans[1]);
}

static tt_value *holds_throughout(tt_builder *b, const comparison *c, tt_value *so_far, tt_map *firsts) {
  tt_value *ends[2][2];
  for (int i = 0; i < 2; i++)
    so_far = tt_arith_andi(b, so_far, tt_build_ends(b, c->sides[i], c->spans[i], firsts, ends[i]));
  return tt_arith_andi(b, so_far, tt_arith_cmpi(b, c->strict ? TT_CMPI_SLT : TT_CMPI_SLE, ends[0][1], ends[1][0]));
}

/// Copies the part of a mask's arithmetic on tensors that the loop does.
static tt_value *copy_mask(tt_builder *b, tt_value *value, const tt_op *loop, tt_map *copies) {
  if (!value->op || !tt_is_tensor(value->type) || !tt_is_within(value->op, loop) || tt_map_get(copies, value))
    return tt_mapped(copies, value);
  for (int i = 0; i < value->op->num_operands; i++)
    copy_mask(b, value->op->operands[i], loop, copies);
  return tt_result(tt_clone(b, value->op, copies));
}

static void skip(tt_op *select, const mask *m, tt_map *firsts) {
  tt_builder b = tt_builder_before(select);
  tt_value *all = tt_constant_bool(&b, true), *kept = tt_arith_select_true_value(select);
  for (int i = 0; i < m->count; i++)
    all = holds_throughout(&b, &m->comparisons[i], all, firsts);
  tt_op *branch = tt_scf_if(&b, TT_TYPES(kept->type), all, true);
  b = tt_builder_at_end(tt_scf_if_then(branch));
  tt_scf_yield(&b, TT_VALUES(kept));
  b = tt_builder_at_end(tt_scf_if_else(branch));
  tt_value *condition =
      copy_mask(&b, tt_arith_select_condition(select), m->search.loop, &(tt_map){.arena = firsts->arena});
  tt_scf_yield(&b, TT_VALUES(tt_arith_select(&b, condition, kept, tt_arith_select_false_value(select))));
  tt_op_remark(select, "this mask is skipped where it keeps the whole tile");
  tt_replace_op(NULL, select, tt_result(branch));
}

static bool is_large_select(const tt_op *op) {
  if (op->kind != TT_ARITH_SELECT)
    return false;
  tt_type *type = tt_result(op)->type;
  return tt_is_tensor(tt_arith_select_condition(op)->type) && tt_is_float_like(type) && !type->encoding &&
         type->num_elements >= MIN_ELEMENTS && !tt_constant_attr(tt_arith_select_true_value(op));
}

/// A loop over a fixed stretch from some start is the one that was written for the diagonal.
static bool is_open_loop(const tt_op *op) {
  const tt_op *sum = op->kind == TT_SCF_FOR ? tt_defined_by(tt_scf_for_upper(op), TT_ARITH_ADDI) : NULL;
  return op->kind == TT_SCF_FOR &&
         !(sum && sum->operands[0] == tt_scf_for_lower(op) && tt_constant_attr(sum->operands[1]));
}

bool tt_triton_skip_masks(tt_op *function, tt_arena *arena) {
  tt_map firsts = {.arena = arena};
  const tt_op *last_dot = NULL;
  bool changed = false;
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    last_dot = (*op)->kind == TT_TRITON_DOT ? *op : last_dot;
    mask m = {.search = {.loop = tt_parent_op(*op)}};
    if (last_dot && last_dot->block == (*op)->block && is_open_loop(m.search.loop) && is_large_select(*op) &&
        read_mask(&m, tt_arith_select_condition(*op)) && m.search.varies) {
      skip(*op, &m, &firsts);
      changed = true;
    }
  }
  if (changed)
    tt_erase_dead_ops(function);
  return true;
}
