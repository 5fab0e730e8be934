// Attention masks its scores in every iteration, although most tiles lie wholly before the diagonal or the end. This
// puts such a select under a branch, whose test compares the corners of the tile.

#include "FirstElements.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

enum { MAX_STEPS = 64, MAX_COMPARISONS = 6, MIN_ELEMENTS = 2048, MAX_SPAN = 1 << 24 };

/// How far the elements of a tensor lie below and above its first, unless they wrap.
typedef struct span {
  int64_t low, high;
} span;

typedef struct comparison {
  tt_value *sides[2]; // the smaller first
  span spans[2];
  bool strict;
} comparison;

typedef struct mask {
  comparison comparisons[MAX_COMPARISONS];
  int count, steps;
  const tt_op *loop;
  bool varies; // from one iteration to the next
} mask;

static bool only_repeats(const tt_op *op) {
  return op && (op->kind == TT_TRITON_BROADCAST || op->kind == TT_TRITON_EXPAND_DIMS || op->kind == TT_TRITON_TRANS);
}

static bool find_span(mask *m, tt_value *value, span *out);

static bool find_carried_span(mask *m, tt_value *value, span *out) {
  tt_op *loop = value->block->region->op;
  if (loop->kind != TT_SCF_FOR)
    return false;
  tt_op *sum = tt_defined_by(tt_scf_for_yield(loop)->operands[value->index - 1], TT_ARITH_ADDI);
  m->varies = true;
  return sum && sum->operands[0] == value && find_span(m, sum->operands[1], out) && out->low == out->high &&
         find_span(m, tt_scf_for_inits(loop).at[value->index - 1], out);
}

static bool find_span(mask *m, tt_value *value, span *out) {
  const tt_op *op = value->op;
  int64_t number;
  *out = (span){0, 0};
  if (++m->steps > MAX_STEPS)
    return false;
  if (!op)
    return find_carried_span(m, value, out);
  if (op->kind == TT_TRITON_SPLAT)
    m->varies |= tt_is_defined_within(op->operands[0], m->loop);
  if (op->kind == TT_TRITON_MAKE_RANGE)
    out->high = value->type->num_elements - 1;
  if (op->kind == TT_TRITON_SPLAT || op->kind == TT_TRITON_MAKE_RANGE || tt_match_int(value, &number))
    return true;
  if (only_repeats(op))
    return find_span(m, op->operands[0], out);
  span a, b;
  if ((op->kind != TT_ARITH_ADDI && op->kind != TT_ARITH_SUBI) || !find_span(m, op->operands[0], &a) ||
      !find_span(m, op->operands[1], &b))
    return false;
  *out = op->kind == TT_ARITH_ADDI ? (span){a.low + b.low, a.high + b.high} : (span){a.low - b.high, a.high - b.low};
  return out->high - out->low < MAX_SPAN;
}

static bool read_mask(mask *m, tt_value *value) {
  while (only_repeats(value->op))
    value = value->op->operands[0];
  const tt_op *op = value->op;
  if (tt_defined_by(value, TT_ARITH_ANDI))
    return ++m->steps < MAX_STEPS && read_mask(m, op->operands[0]) && read_mask(m, op->operands[1]);
  if (!tt_defined_by(value, TT_ARITH_CMPI) || m->count == MAX_COMPARISONS)
    return false;
  tt_int_predicate predicate = tt_arith_cmpi_predicate(op);
  bool swapped = predicate >= TT_CMPI_SGT;
  comparison *c = &m->comparisons[m->count++];
  *c = (comparison){.sides = {op->operands[swapped], op->operands[!swapped]},
                    .strict = predicate == TT_CMPI_SLT || predicate == TT_CMPI_SGT};
  return predicate >= TT_CMPI_SLT && predicate <= TT_CMPI_SGE && tt_element_bits(c->sides[0]->type) >= 32 &&
         find_span(m, c->sides[0], &c->spans[0]) && find_span(m, c->sides[1], &c->spans[1]);
}

/// A side whose ends are in order has not wrapped.
static tt_value *holds_throughout(tt_builder *b, const comparison *c, tt_value *so_far, tt_map *firsts) {
  tt_value *ends[2][2];
  for (int i = 0; i < 2; i++) {
    tt_value *first = tt_first_element(c->sides[i], firsts);
    ends[i][0] = tt_arith_addi(b, first, tt_constant_int(b, first->type, c->spans[i].low));
    ends[i][1] = tt_arith_addi(b, first, tt_constant_int(b, first->type, c->spans[i].high));
    so_far = tt_arith_andi(b, so_far, tt_arith_cmpi(b, TT_CMPI_SLE, ends[i][0], ends[i][1]));
  }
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
  tt_value *condition = copy_mask(&b, tt_arith_select_condition(select), m->loop, &(tt_map){.arena = firsts->arena});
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
    mask m = {.loop = tt_parent_op(*op)};
    if (last_dot && last_dot->block == (*op)->block && is_open_loop(m.loop) && is_large_select(*op) &&
        read_mask(&m, tt_arith_select_condition(*op)) && m.varies) {
      skip(*op, &m, &firsts);
      changed = true;
    }
  }
  if (changed)
    tt_erase_dead_ops(function);
  return true;
}
