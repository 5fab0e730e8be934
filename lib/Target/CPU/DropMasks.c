// Gives a kernel's linalg.generic a copy without its comparisons of offsets with a bound, for the tiles that lie wholly
// below the bound. Most do, and a mask costs a vector loop about three instructions.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Target/CPU/Passes.h"

enum { LEAST_ELEMENTS = 1024, MOST_OPS = 200, MOST_DEPTH = 8 };

/// How far an i32 can rise above its value in the first iteration, or TT_DYNAMIC if that is unknown or it may fall.
static int64_t rise_of(const tt_value *value, const tt_structured *s, const int64_t *ranges, int depth) {
  const tt_op *op = value->op;
  if (tt_value_block(value) != s->body || tt_constant_attr(value))
    return 0;
  if (!op || depth > MOST_DEPTH)
    return TT_DYNAMIC;
  int64_t factor;
  if (op->kind == TT_ARITH_INDEX_CAST && tt_defined_by(op->operands[0], TT_LINALG_INDEX))
    return ranges[tt_linalg_index_dim(op->operands[0]->op)] - 1;
  if (op->kind == TT_ARITH_ADDI)
    return tt_size_sum(rise_of(op->operands[0], s, ranges, depth + 1), rise_of(op->operands[1], s, ranges, depth + 1));
  if (op->kind == TT_ARITH_MULI && tt_match_int(op->operands[1], &factor) && factor >= 0)
    return tt_size_product(rise_of(op->operands[0], s, ranges, depth + 1), factor);
  return TT_DYNAMIC;
}

/// For a value whose rise is known.
static tt_value *at_start(tt_builder *b, tt_value *value, const tt_block *body) {
  const tt_op *op = value->op;
  if (tt_value_block(value) != body)
    return value;
  if (op->kind != TT_ARITH_ADDI && op->kind != TT_ARITH_MULI)
    return tt_constant_attr(value) ? tt_arith_constant(b, tt_constant_attr(value)) : tt_constant_i32(b, 0);
  tt_value *lhs = at_start(b, op->operands[0], body), *rhs = at_start(b, op->operands[1], body);
  return (op->kind == TT_ARITH_ADDI ? tt_arith_addi : tt_arith_muli)(b, lhs, rhs);
}

/// Whether `op` holds in all iterations, or NULL if it is no such comparison. In 64 bits the sum cannot wrap.
static tt_value *always_holds(tt_builder *b, const tt_op *op, const tt_structured *s, const int64_t *ranges) {
  if (op->kind != TT_ARITH_CMPI || tt_arith_cmpi_predicate(op) != TT_CMPI_SLT ||
      op->operands[0]->type != tt_i32(b->ctx))
    return NULL;
  int64_t rise = rise_of(op->operands[0], s, ranges, 0);
  if (rise <= 0 || rise > INT32_MAX || rise_of(op->operands[1], s, ranges, 0))
    return NULL;
  tt_type *wide = tt_i64(b->ctx);
  tt_value *first = tt_arith_extsi(b, wide, at_start(b, op->operands[0], s->body));
  tt_value *last = tt_arith_addi(b, first, tt_constant_int(b, wide, rise));
  return tt_arith_cmpi(b, TT_CMPI_SLT, last, tt_arith_extsi(b, wide, at_start(b, op->operands[1], s->body)));
}

static bool is_worth_a_copy(const tt_structured *s, const int64_t *ranges) {
  int64_t elements = 1, ops = 0;
  for (int loop = 0; loop < s->num_loops; loop++)
    elements = tt_size_product(elements, ranges[loop]);
  TT_FOR_OPS (op, s->body)
    ops++;
  return elements >= LEAST_ELEMENTS && ops <= MOST_OPS;
}

static void drop_masks(const tt_structured *s, tt_arena *arena) {
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  if (!is_worth_a_copy(s, ranges))
    return;
  tt_builder b = tt_builder_before(s->op);
  tt_value **masks = NULL, *all = NULL;
  TT_FOR_OPS (op, s->body) {
    tt_value *holds = always_holds(&b, op, s, ranges);
    if (!holds)
      continue;
    all = all ? tt_arith_andi(&b, all, holds) : holds;
    arrput(masks, tt_result(op));
  }
  if (!all)
    return;
  tt_value *yes = tt_constant_bool(&b, true);
  tt_op *choice = tt_scf_if(&b, TT_NO_TYPES, all, true);
  tt_map copies = {.arena = arena};
  b = tt_builder_at_end(tt_scf_if_then(choice));
  tt_clone(&b, s->op, &copies);
  tt_scf_yield(&b, TT_NO_VALUES);
  for (ptrdiff_t i = 0; i < arrlen(masks); i++)
    tt_replace_op(NULL, tt_mapped(&copies, masks[i])->op, yes);
  b = tt_builder_at_end(tt_scf_if_else(choice));
  tt_move_before(s->op, tt_scf_yield(&b, TT_NO_VALUES));
  arrfree(masks);
}

bool tt_cpu_drop_masks(tt_op *function, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(function, arena); function->kind == TT_TRITON_FUNC && *op; op++) {
    tt_structured s;
    if ((*op)->kind == TT_LINALG_GENERIC && !(*op)->num_results && tt_as_structured(*op, &s))
      drop_masks(&s, arena);
  }
  return true;
}
