#include "Signs.h"
#include "tt/Analysis/AxisInfo.h"
#include "tt/IR/Dialect/LLVM.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Rewriter.h"

enum { MAX_SUM_DEPTH = 6 };

bool tt_divides_tensors(const tt_op *function) {
  TT_FOR_NESTED_OPS (op, function)
    if ((op->kind == TT_ARITH_DIVSI || op->kind == TT_ARITH_DIVUI || op->kind == TT_ARITH_FLOORDIVSI ||
         op->kind == TT_ARITH_SHRSI || op->kind == TT_ARITH_SHRUI) &&
        tt_is_tensor(tt_result(op)->type))
      return true;
  return false;
}

/// The scalars that a tile adds up, and that may be negative.
static void find_origins(const tt_axis_info *axes, tt_value *value, int depth, tt_value ***origins) {
  tt_op *op = value->op;
  if (tt_range_of(axes, value).least >= 0 || depth == MAX_SUM_DEPTH)
    return;
  if (!tt_is_tensor(value->type))
    arrput(*origins, value);
  else if (op && (op->kind == TT_ARITH_ADDI || op->kind == TT_TRITON_SPLAT || op->kind == TT_TRITON_EXPAND_DIMS ||
                  op->kind == TT_TRITON_BROADCAST))
    for (int i = 0; i < op->num_operands; i++)
      find_origins(axes, op->operands[i], depth + 1, origins);
}

tt_op **tt_assume_signs(const tt_variant_builder *v, tt_guard *guard, tt_arena *arena) {
  const tt_axis_info *axes = tt_analyze_axes(v->kernel, arena);
  tt_value **origins = NULL;
  TT_FOR_NESTED_OPS (op, v->kernel)
    if (op->kind == TT_ARITH_REMSI && tt_is_tensor(tt_result(op)->type))
      find_origins(axes, op->operands[0], 0, &origins);
  tt_intervals intervals = tt_intervals_create(guard, tt_analyze_tiles(v->kernel, arena), v);
  for (int i = 0; i < arrlen(origins); i++) {
    int conditions = (int)arrlen(guard->conditions);
    tt_intervals_move_to(&intervals, tt_builder_after_value(origins[i]).before);
    tt_poly *origin = tt_poly_symbol(arena, (tt_symbol){TT_SYMBOL_VARYING, 0, origins[i]});
    tt_require_at_least(guard, tt_interval_of(&intervals, origin, NULL).low, 0);
    if (guard->impossible) {
      tt_guard_roll_back(guard, conditions);
      origins[i] = NULL;
    }
  }
  tt_op **assumptions = NULL;
  for (int i = 0; i < arrlen(origins); i++) {
    if (!origins[i])
      continue;
    tt_builder b = tt_builder_after_value(origins[i]);
    tt_value *zero = tt_constant_int(&b, origins[i]->type, 0);
    arrput(assumptions, tt_llvm_intr_assume(&b, tt_arith_cmpi(&b, TT_CMPI_SGE, origins[i], zero)));
  }
  arrfree(origins);
  return assumptions;
}

static bool divides_scalar(const tt_op *op) {
  return (op->kind == TT_ARITH_DIVSI || op->kind == TT_ARITH_REMSI) && tt_result(op)->type == tt_i32(tt_op_context(op));
}

static bool is_known_natural(tt_intervals *all, tt_op *division) {
  tt_guard *g = all->guard;
  int conditions = (int)arrlen(g->conditions);
  tt_intervals_move_to(all, division);
  for (int i = 0; i < 2; i++)
    tt_require_at_least(g, tt_value_interval(all, division->operands[i]).low, i);
  bool is_known = !g->impossible && arrlen(g->conditions) == conditions;
  tt_guard_roll_back(g, conditions);
  return is_known;
}

static void drop_signs(tt_op *division) {
  tt_builder b = tt_builder_before(division);
  tt_value *n = division->operands[0], *d = division->operands[1];
  if (tt_defined_by(d, TT_ARITH_MINSI))
    d = tt_arith_minui(&b, d->op->operands[0], d->op->operands[1]);
  tt_replace_op(NULL, division, (division->kind == TT_ARITH_DIVSI ? tt_arith_divui : tt_arith_remui)(&b, n, d));
}

void tt_unsign_band_divisions(const tt_variant_builder *v, tt_intervals *all) {
  bool has_bands = false;
  TT_FOR_NESTED_OPS (op, v->kernel)
    has_bands |= divides_scalar(op) && tt_defined_by(op->operands[1], TT_ARITH_MINSI);
  if (!has_bands)
    return;
  TT_FOR_NESTED_OPS (op, v->kernel)
    if (divides_scalar(op) && !tt_is_uniform(all->analysis, op->operands[0]) && is_known_natural(all, op))
      drop_signs(tt_map_get(&v->copies, op));
}

void tt_forget_signs(tt_op *kernel, tt_op **assumptions) {
  for (int i = 0; i < arrlen(assumptions); i++)
    tt_erase_op(assumptions[i]);
  if (assumptions)
    tt_erase_dead_ops(kernel);
  arrfree(assumptions);
}
