// Has kernels multiply and divide indices in 32 bits, which GPUs do several times as fast as in 64. A forward walk
// finds a bound for each index that is never negative. It tells which ops provably fit, and how to widen a result
// again.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Intel/Passes.h"

// A bound is the greatest value. No device has more threads in a block, or more blocks along an axis.
enum { UNKNOWN = -1, MAX_THREADS = 1024, MAX_BLOCKS = INT32_MAX };

typedef struct bounds {
  const tt_op *kernel;
  tt_map known; // a value to its int64_t
} bounds;

static int64_t bound_of(const bounds *all, const tt_value *value) {
  int64_t number;
  if (tt_match_int(value, &number))
    return TT_MAX(number, UNKNOWN);
  const int64_t *known = tt_map_get(&all->known, value);
  return known ? *known : UNKNOWN;
}

static void set_bound(bounds *all, const tt_value *value, int64_t bound) {
  if (bound >= 0)
    tt_map_put(&all->known, value, tt_arena_copy(all->known.arena, &bound, sizeof bound));
}

static int64_t launch_size(const bounds *all, const tt_op *op, bool of_grid) {
  static const char *const names[2][2] = {{"known_block_size", "gpu.known_block_size"},
                                          {"known_grid_size", "gpu.known_grid_size"}};
  for (int i = 0; i < 2; i++) {
    tt_attr *sizes = tt_op_attr(all->kernel, names[of_grid][i]);
    if (sizes && sizes->kind == TT_ATTR_INT_ARRAY && sizes->count == 3)
      return sizes->ints[op->props[0]->bits];
  }
  return tt_attr_int_or(tt_op_attr(op, "upper_bound"), of_grid ? MAX_BLOCKS : MAX_THREADS);
}

static int64_t sum(int64_t x, int64_t y) { return x < 0 || y < 0 || __builtin_add_overflow(x, y, &x) ? UNKNOWN : x; }
static int64_t product(int64_t x, int64_t y) {
  return x < 0 || y < 0 || __builtin_mul_overflow(x, y, &x) ? UNKNOWN : x;
}

static int64_t bound_of_expr(const bounds *all, const tt_op *apply, tt_expr *e) {
  if (e->kind == TT_EXPR_CONSTANT)
    return TT_MAX(e->value, UNKNOWN);
  if (e->kind == TT_EXPR_DIM || e->kind == TT_EXPR_SYMBOL)
    return bound_of(all, apply->operands[e->value + (e->kind == TT_EXPR_SYMBOL ? apply->props[0]->num_dims : 0)]);
  int64_t x = bound_of_expr(all, apply, e->lhs), y = bound_of_expr(all, apply, e->rhs);
  if (e->kind == TT_EXPR_ADD || e->kind == TT_EXPR_MUL)
    return (e->kind == TT_EXPR_ADD ? sum : product)(x, y);
  if (y < 1 || e->rhs->kind != TT_EXPR_CONSTANT)
    return UNKNOWN;
  return e->kind == TT_EXPR_MOD ? y - 1 : x < 0 ? UNKNOWN : x / y + (e->kind == TT_EXPR_CEILDIV && x % y);
}

/// A division by zero gives any value, so only a constant divisor tells a bound.
static int64_t bound_of_arithmetic(const bounds *all, const tt_op *op) {
  int64_t x = bound_of(all, op->operands[op->num_operands - 2]), y = bound_of(all, op->operands[op->num_operands - 1]);
  bool both = x >= 0 && y >= 0, divides = y > 0 && tt_constant_attr(op->operands[1]);
  switch (op->info->eval) {
  case TT_EVAL_ADDI: return sum(x, y);
  case TT_EVAL_MULI: return product(x, y);
  case TT_EVAL_DIVSI:
  case TT_EVAL_DIVUI:
  case TT_EVAL_FLOORDIVSI: return both && divides ? x / y : UNKNOWN;
  case TT_EVAL_CEILDIVSI:
  case TT_EVAL_CEILDIVUI: return both && divides ? x / y + 1 : UNKNOWN;
  case TT_EVAL_REMSI: return both && divides ? y - 1 : UNKNOWN;
  case TT_EVAL_REMUI: return divides ? y - 1 : UNKNOWN;
  case TT_EVAL_SHRUI:
  case TT_EVAL_SHRSI: return both && y < 64 ? x : UNKNOWN;
  case TT_EVAL_ANDI:
  case TT_EVAL_MINUI: return both ? TT_MIN(x, y) : TT_MAX(x, y);
  case TT_EVAL_MINSI: return TT_MIN(x, y);
  case TT_EVAL_SELECT:
  case TT_EVAL_MAXSI:
  case TT_EVAL_MAXUI: return both ? TT_MAX(x, y) : UNKNOWN;
  default: return UNKNOWN;
  }
}

static int64_t bound_of_result(const bounds *all, const tt_op *op) {
  switch (op->kind) {
  case TT_GPU_THREAD_ID: return launch_size(all, op, false) - 1;
  case TT_GPU_BLOCK_ID: return launch_size(all, op, true) - 1;
  case TT_GPU_BLOCK_DIM: return launch_size(all, op, false);
  case TT_GPU_GRID_DIM: return launch_size(all, op, true);
  case TT_GPU_GLOBAL_ID: return product(launch_size(all, op, true), launch_size(all, op, false)) - 1;
  case TT_GPU_LANE_ID:
  case TT_GPU_SUBGROUP_ID: return MAX_THREADS - 1;
  case TT_AFFINE_APPLY: return bound_of_expr(all, op, op->props[0]->exprs[0]);
  default: return op->info->eval != TT_EVAL_NONE && op->num_operands >= 2 ? bound_of_arithmetic(all, op) : UNKNOWN;
  }
}

static bool is_index(const tt_value *value) { return value->type->kind == TT_TYPE_INDEX; }

static void note_bounds(bounds *all, const tt_op *op) {
  if (op->kind == TT_SCF_FOR && is_index(tt_scf_for_counter(op)) && bound_of(all, tt_scf_for_lower(op)) >= 0)
    set_bound(all, tt_scf_for_counter(op), bound_of(all, tt_scf_for_upper(op)) - 1);
  else if (op->num_results == 1 && is_index(tt_result(op)))
    set_bound(all, tt_result(op), bound_of_result(all, op));
}

/// The op of arith that does the same on i32, or 0 for one that is cheap as it is.
static int narrow_kind(const tt_op *op) {
  if (op->kind == TT_ARITH_MULSI_EXTENDED || op->kind == TT_ARITH_MULUI_EXTENDED)
    return op->kind;
  switch (op->info->eval) {
  case TT_EVAL_MULI: return TT_ARITH_MULI;
  case TT_EVAL_DIVSI: return TT_ARITH_DIVSI;
  case TT_EVAL_DIVUI: return TT_ARITH_DIVUI;
  case TT_EVAL_REMSI: return TT_ARITH_REMSI;
  case TT_EVAL_REMUI: return TT_ARITH_REMUI;
  case TT_EVAL_CEILDIVSI: return TT_ARITH_CEILDIVSI;
  case TT_EVAL_CEILDIVUI: return TT_ARITH_CEILDIVUI;
  case TT_EVAL_FLOORDIVSI: return TT_ARITH_FLOORDIVSI;
  default: return 0;
  }
}

static bool fits(int64_t bound) { return bound >= 0 && bound <= INT32_MAX; }

static void narrow(bounds *all, tt_op *op, int kind, bool only_provable) {
  int64_t x = bound_of(all, op->operands[0]), y = bound_of(all, op->operands[1]);
  bool multiplies = kind == TT_ARITH_MULI || op->num_results == 2;
  if (only_provable && (!fits(x) || !fits(y) || (multiplies && !fits(product(x, y)))))
    return;
  bool is_unsigned = (x >= 0 && y >= 0) || kind == TT_ARITH_DIVUI || kind == TT_ARITH_REMUI ||
                     kind == TT_ARITH_CEILDIVUI || kind == TT_ARITH_MULUI_EXTENDED;
  tt_value *(*cast)(tt_builder *, tt_type *, tt_value *) = is_unsigned ? tt_index_castu : tt_index_casts;
  tt_builder b = tt_builder_before(op);
  tt_type *i32 = tt_i32(b.ctx);
  tt_value *lhs = cast(&b, i32, op->operands[0]), *rhs = cast(&b, i32, op->operands[1]), *results[2];
  tt_op *made = tt_build(&b, &(tt_op_state){.info = tt_op_info_of(b.ctx, kind),
                                            .groups = {{&lhs, 1}, {&rhs, 1}},
                                            .results = {(tt_type *[]){i32, i32}, op->num_results}});
  for (int i = 0; i < op->num_results; i++) {
    results[i] = cast(&b, op->results[i]->type, made->results[i]);
    set_bound(all, results[i], bound_of(all, op->results[i]));
  }
  tt_replace_results(NULL, op, (tt_values){results, op->num_results});
}

bool tt_cast_index(tt_op *function, const tt_cast_index_options *options, tt_arena *arena) {
  if (function->kind != TT_GPU_FUNC)
    return true;
  bounds all = {function, {.arena = arena}};
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    note_bounds(&all, *op);
    if (narrow_kind(*op) && is_index(tt_result(*op)))
      narrow(&all, *op, narrow_kind(*op), options->only_provable);
  }
  return true;
}
