// Chooses tile sizes. Costs are counted in vector instructions, and need only put the choices in the right order.

#include "Plan.h"

#include "tt/IR/Dialect/Bufferization.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Dialect/Tensor.h"

#include <math.h>

enum {
  UNKNOWN_RANGE = 768,  // stands for a dynamic size; every register tile divides it
  MAX_ROWS = 14,        // each needs an address
  CHAINS = 8,           // independent multiply-adds that hide their latency: 4 cycles on each of 2 units
  PARALLEL_WORK = 4096, // vector instructions that pay for waking a thread
  TASK_WORK = 2048,     // the least that a task should have
  TASKS_PER_THREAD = 8, // so that threads end at nearly the same time
  REUSE_OF_PACKED = 96, // uses that make the cost of packing an element negligible
  FAR_BYTES = 384,      // a stride at which a tile uses little of what the hardware prefetches
  STREAMED_REUSE = 20,  // uses up to which packing an input from memory costs more than it saves
  STREAMS = 16,         // rows that the hardware prefetches at once
};

typedef enum stride { ABSENT, CONTIGUOUS, STRIDED } stride;

typedef struct planner {
  const tt_structured *s;
  const tt_processor *processor;
  tt_plan plan;
  int64_t ranges[TT_MAX_DIMS];
  uint32_t dynamic, independent, long_loops; // the last may run more than once
  int element_bytes, body_size;
  bool is_contraction;
} planner;

static int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
static bool has(uint64_t set, int loop) { return set >> loop & 1; }
static uint32_t loops_of(const planner *p, int operand) { return (uint32_t)tt_map_used_dims(p->s->maps[operand]); }

static double iterations(const planner *p, uint32_t loops) {
  double count = 1;
  for (int loop = 0; loop < p->s->num_loops; loop++)
    count *= has(loops, loop) ? (double)p->ranges[loop] : 1;
  return count;
}

/// The dimension whose elements are neighbours in memory, or -1. A tensor will be stored in row-major order.
static int contiguous_dim(tt_value *shaped) {
  while (tt_defined_by(shaped, TT_BUFFERIZATION_TO_TENSOR) ||
         (tt_defined_by(shaped, TT_TENSOR_EXTRACT_SLICE) && shaped->op->operands[0]->type->rank == shaped->type->rank))
    shaped = shaped->op->operands[0];
  tt_type *type = shaped->type;
  tt_strides strides;
  bool has_strides = tt_is_memref(type) && tt_memref_strides(type, &strides);
  for (int d = type->rank - 1; d >= 0; d--)
    if (type->shape[d] != 1 && (!has_strides || strides.at[d] == 1))
      return d;
  return -1;
}

static stride stride_along(const planner *p, int operand, int loop) {
  if (!has(loops_of(p, operand), loop) || (operand < p->s->inputs.count && !tt_body_reads(p->s, operand)))
    return ABSENT;
  int dim = contiguous_dim(p->s->op->operands[operand]);
  int64_t factors[TT_MAX_DIMS], constant;
  bool is_linear = dim >= 0 && tt_expr_as_linear(p->s->maps[operand]->exprs[dim], p->s->num_loops, factors, &constant);
  return is_linear && factors[loop] == 1 ? CONTIGUOUS : STRIDED;
}

/// How often the op reads each element of an operand.
static double reuse_of(const planner *p, int operand) { return iterations(p, ~loops_of(p, operand)); }

static bool can_pack(const planner *p, int operand) {
  return p->is_contraction && operand < 2 && p->s->maps[operand]->count &&
         tt_is_projected_permutation(p->s->maps[operand], false);
}

/// Ops that take single elements, as for an embedding, can read the packed constant too.
static bool has_one_main_use(const tt_value *constant) {
  int count = 0;
  TT_FOR_USES (use, constant)
    count += use->op->kind != TT_TENSOR_EXTRACT;
  return count == 1;
}

/// A constant that has other users is not copied.
static bool is_own_constant(const planner *p, int operand) {
  tt_value *value = p->s->op->operands[operand];
  tt_attr *dense = tt_constant_attr(value);
  return can_pack(p, operand) && dense && has_one_main_use(value) && !tt_dense_is_splat(dense) &&
         dense->count < INT32_MAX / 4 && dense->type->rank < TT_MAX_DIMS;
}

/// The loop along which a tile can share the vectors of an input, or read another in whole vectors, else -1.
static int row_loop_for(const planner *p, int lane_loop) {
  int best = -1, best_score = 0;
  for (int loop = 0; loop < p->s->num_loops; loop++) {
    if (loop == lane_loop || !has(p->independent & p->long_loops, loop) ||
        !tt_can_vectorize(p->s, UINT32_C(1) << loop | UINT32_C(1) << lane_loop))
      continue;
    int score = 1;
    for (int i = 0; i < p->s->inputs.count; i++) {
      stride lanes = stride_along(p, i, lane_loop), rows = stride_along(p, i, loop);
      if (p->is_contraction ? lanes != ABSENT && rows == ABSENT : lanes == STRIDED && rows == CONTIGUOUS)
        score = 2 + (int)TT_MIN(p->ranges[loop], MAX_ROWS / 2);
    }
    if (score >= best_score)
      best = loop, best_score = score;
  }
  return best;
}

static bool transposes(const planner *p, int operand, int lane_loop, int row_loop) {
  return !p->is_contraction && row_loop >= 0 && stride_along(p, operand, lane_loop) == STRIDED &&
         stride_along(p, operand, row_loop) == CONTIGUOUS && operand < p->s->inputs.count;
}

/// With fewer panels than the threads want tasks, each panel is packed by several of those.
static double reuse_in_task(const planner *p, int operand, int lane_loop) {
  double reuse = reuse_of(p, operand), panels = (double)ceil_div(p->ranges[lane_loop], TT_MOST_VECTORS * p->plan.lanes);
  return TT_MIN(reuse, TT_MAX(reuse * panels / (double)(TASKS_PER_THREAD * p->processor->threads), REUSE_OF_PACKED));
}

/// Where the rows of a tile are neighbours, each step of its reduction would take a few elements of a distant cache
/// line.
static bool has_far_rows(const planner *p, int input, int row_loop) {
  return row_loop >= 0 && stride_along(p, input, row_loop) == CONTIGUOUS &&
         p->ranges[row_loop] * p->element_bytes >= FAR_BYTES && !tt_constant_attr(p->s->op->operands[input]);
}

/// For each useful lane. A strided access takes about an instruction for each lane, and a transposition a quarter.
static double cost_of_lanes(const planner *p, int loop) {
  int lanes = p->plan.lanes, row_loop = row_loop_for(p, loop);
  double cost = 1, depth = iterations(p, ~p->independent);
  for (int i = 0; i < p->s->op->num_operands; i++) {
    if (stride_along(p, i, loop) == ABSENT && can_pack(p, i) && has_far_rows(p, i, row_loop))
      cost += lanes / 2.0 / reuse_of(p, i);
    if (stride_along(p, i, loop) != STRIDED)
      continue;
    bool shared = row_loop >= 0 && stride_along(p, i, row_loop) == ABSENT;
    cost += i >= p->s->inputs.count            ? 5 * lanes / depth
            : is_own_constant(p, i)            ? 0
            : can_pack(p, i)                   ? lanes / 2.0 / reuse_in_task(p, i, loop)
            : transposes(p, i, loop, row_loop) ? lanes / 4.0
                                               : lanes / (shared ? 4.0 : 1.0);
  }
  if (!has(p->independent, loop))
    cost += (p->is_contraction ? 1 : 0.25) + 2.0 * tt_log2((uint64_t)lanes) * lanes / depth;
  return cost * (double)tt_align_up(p->ranges[loop], lanes) / (double)p->ranges[loop];
}

static void choose_loops(planner *p) {
  double best = INFINITY;
  bool can_cut = !(p->long_loops & ~tt_tileable_loops(p->s));
  for (int loop = 0; can_cut && loop < p->s->num_loops; loop++)
    if (has(p->long_loops, loop) && tt_can_vectorize(p->s, UINT32_C(1) << loop) && cost_of_lanes(p, loop) <= best) {
      best = cost_of_lanes(p, loop);
      p->plan.lane_loop = loop;
    }
  p->plan.row_loop = p->plan.lane_loop < 0 ? -1 : row_loop_for(p, p->plan.lane_loop);
}

// Register tiles

/// The input whose vectors all rows of a tile share, else -1.
static int shared_input(const planner *p) {
  for (int i = 0; p->is_contraction && p->plan.lane_loop >= 0 && i < 2; i++)
    if (stride_along(p, i, p->plan.lane_loop) != ABSENT &&
        (p->plan.row_loop < 0 ? is_own_constant(p, i) : stride_along(p, i, p->plan.row_loop) == ABSENT))
      return i;
  return -1;
}

/// Of one step of the reduction: the multiply-adds, and the loads and counting that do not quite hide behind them.
static double cost_of_step(int64_t rows, int64_t vectors) {
  return rows && vectors ? (double)TT_MAX(rows * vectors, CHAINS) + 0.3 * (double)(rows + vectors) + 1 : 0;
}

static double cost_of_panel(int64_t all_rows, int64_t rows, int64_t vectors) {
  int64_t full = all_rows / rows;
  return (double)full * cost_of_step(rows, vectors) + cost_of_step(all_rows % rows, vectors);
}

/// A partial panel needs code of its own, and runs outside the loop that the threads share.
static double cost_of_tiles(int64_t all_rows, int64_t all_vectors, int64_t rows, int64_t vectors) {
  int64_t full = all_vectors / vectors;
  double cost =
      (double)full * cost_of_panel(all_rows, rows, vectors) + cost_of_panel(all_rows, rows, all_vectors % vectors);
  return all_vectors % vectors ? 1.04 * cost : cost;
}

/// The sums of an outer product, its vectors and one broadcast element all stay in registers. With more sums than
/// three quarters of those, unrolled steps would spill.
static int64_t choose_rows(const planner *p, int64_t all_vectors, int64_t vectors) {
  int64_t all_rows = p->ranges[p->plan.row_loop], registers = p->processor->registers, best = 1;
  int64_t most = TT_MIN(MAX_ROWS, all_rows);
  for (int64_t r = 2; r <= most && (r + 1) * vectors < registers && 4 * r * vectors <= 3 * registers; r++)
    if (cost_of_tiles(all_rows, all_vectors, r, vectors) < cost_of_tiles(all_rows, all_vectors, best, vectors))
      best = r;
  return best;
}

static void choose_product_tile(planner *p, int64_t *rows, int64_t *vectors) {
  int64_t all_rows = p->ranges[p->plan.row_loop], all_vectors = ceil_div(p->ranges[p->plan.lane_loop], p->plan.lanes);
  double best = INFINITY;
  for (int64_t v = 1; v <= TT_MIN(TT_MOST_VECTORS, all_vectors) && 2 * v < p->processor->registers; v++) {
    int64_t r = choose_rows(p, all_vectors, v);
    if (cost_of_tiles(all_rows, all_vectors, r, v) < best) {
      best = cost_of_tiles(all_rows, all_vectors, r, v);
      *rows = r, *vectors = v;
    }
  }
}

static bool is_transposition(const planner *p) {
  for (int i = 0; i < p->s->inputs.count; i++)
    if (transposes(p, i, p->plan.lane_loop, p->plan.row_loop))
      return true;
  return false;
}

static void choose_tile(planner *p) {
  tt_plan *plan = &p->plan;
  bool reduces = p->long_loops & ~p->independent;
  // A long body has enough independent work, and its copies would only lengthen the compilation.
  int64_t wanted = reduces            ? (p->body_size > 8 ? TT_MOST_VECTORS / 2 : TT_MOST_VECTORS)
                   : p->body_size > 4 ? 1
                   : p->body_size > 1 ? 2
                                      : TT_MOST_VECTORS;
  int64_t vectors = TT_MIN(wanted, ceil_div(p->ranges[plan->lane_loop], plan->lanes));
  int64_t rows = reduces ? wanted / vectors : 1;
  if (is_transposition(p)) {
    vectors = 1;
    rows = TT_MIN(plan->lanes, p->processor->registers / 2);
  } else if (shared_input(p) >= 0 && plan->row_loop >= 0) {
    choose_product_tile(p, &rows, &vectors);
    plan->is_outer_product = true;
  }
  for (int loop = 0; loop < p->s->num_loops; loop++)
    plan->tile[loop] = loop == plan->lane_loop ? vectors * plan->lanes : loop == plan->row_loop ? rows : 1;
}

// Tasks

static double count_tasks(const planner *p) {
  double count = 1;
  for (int loop = 0; loop < p->s->num_loops; loop++)
    count *= p->plan.task[loop] ? (double)ceil_div(p->ranges[loop], p->plan.task[loop]) : 1;
  return count;
}

/// A partial task runs after the others, so among few tasks it must be small.
static int64_t even_part(const planner *p, int loop, int64_t parts) {
  int64_t unit = loop == p->plan.lane_loop ? p->plan.lanes : 1;
  return parts == 1 ? tt_align_up(p->ranges[loop], unit) : TT_MAX(p->ranges[loop] / parts / unit, 1) * unit;
}

/// Near `size`, in whole register tiles. A size that divides the range needs no code for a partial task.
static int64_t task_size(const planner *p, int loop, double size) {
  int64_t unit = TT_MAX(p->plan.tile[loop], 1), range = p->ranges[loop];
  int64_t least = tt_align_up((int64_t)TT_MAX(size, 1), unit);
  if (has(p->dynamic, loop))
    return unit == 1 ? 1 : least;
  if (least >= range)
    return 0;
  for (int64_t parts = range / least; parts > 1 && 2 * parts > range / least; parts--)
    if (range % parts == 0 && (range / parts % unit == 0 || (loop != p->plan.lane_loop && range / parts > 8 * unit)))
      return range / parts;
  int64_t parts = TT_MAX(range / least, 2);
  return parts < TASKS_PER_THREAD ? even_part(p, loop, parts) : tt_align_up(ceil_div(range, parts), unit);
}

/// Cuts the independent loops in `loops`, the outer ones first, so that `wanted` of their iterations stay together.
static void cut_loops(planner *p, uint32_t loops, double wanted) {
  for (int loop = p->s->num_loops - 1; loop >= 0; loop--) {
    if (!has(loops & p->independent & p->long_loops, loop))
      continue;
    bool is_outermost = !(loops & p->independent & p->long_loops & ((UINT32_C(1) << loop) - 1));
    bool stays_whole = wanted >= (double)p->ranges[loop] && !(is_outermost && has(p->dynamic, loop));
    p->plan.task[loop] = stays_whole ? 0 : task_size(p, loop, TT_MIN(wanted, 1e9));
    wanted /= (double)(p->plan.task[loop] ? p->plan.task[loop] : p->ranges[loop]);
  }
}

static int outermost_reduction(const planner *p) {
  uint32_t loops = p->long_loops & ~p->independent;
  return loops ? __builtin_ctz(loops) : -1;
}

/// Lets a task run at most `depth` steps of its reductions at a time.
static void block_reductions(planner *p, double depth) {
  int loop = outermost_reduction(p);
  double all = iterations(p, ~p->independent);
  if (loop < 0 || loop == p->plan.lane_loop || (all <= depth && !has(p->dynamic, loop)))
    return;
  int64_t most = TT_MAX((int64_t)(depth / all * (double)p->ranges[loop]), 1);
  p->plan.block[loop] = has(p->dynamic, loop) ? most : ceil_div(p->ranges[loop], ceil_div(p->ranges[loop], most));
  p->plan.is_deep = most > STREAMS && !p->plan.is_streamed;
}

static void share_at_run_time(planner *p, int loop, int64_t preferred, int64_t threads) {
  p->plan.share = (tt_share){loop, preferred, threads, TASKS_PER_THREAD * threads};
  p->plan.task[loop] = p->plan.tile[loop];
}

/// An input that few rows share is read once, in the order of memory: some of its rows at a time, for a wide task.
static void plan_stream(planner *p, int64_t threads) {
  int lane_loop = p->plan.lane_loop;
  double rows = p->plan.row_loop < 0 ? 1 : (double)p->ranges[p->plan.row_loop];
  double fitting = (double)p->processor->cache_bytes / 8 / p->element_bytes / rows;
  cut_loops(p, ~(UINT32_C(1) << lane_loop | (p->plan.row_loop < 0 ? 0 : UINT32_C(1) << p->plan.row_loop)), 1);
  int64_t parts = ceil_div(threads, (int64_t)TT_MIN(count_tasks(p), (double)threads));
  parts *= (int64_t)ceil((double)p->ranges[lane_loop] / (double)parts / fitting);
  p->plan.task[lane_loop] = even_part(p, lane_loop, parts);
  if (has(p->dynamic, lane_loop))
    share_at_run_time(p, lane_loop, TT_MAX((int64_t)fitting, 1), threads);
  p->plan.unpeeled = p->dynamic & ~p->independent;
  p->plan.is_streamed = true;
  block_reductions(p, p->plan.row_loop < 0 ? STREAMS : 2 * STREAMS); // more sums are loaded and stored less often
}

/// A short reduction with a result far larger than the cache, whose rows are better written in longer pieces.
static bool is_bound_by_stores(const planner *p) {
  enum { SHORT = 64, CACHES = 4, LEAST_PANELS = 24 };
  return !p->dynamic && iterations(p, ~p->independent) <= SHORT &&
         p->ranges[p->plan.lane_loop] >= LEAST_PANELS * p->plan.tile[p->plan.lane_loop] &&
         iterations(p, p->independent) * p->element_bytes > CACHES * (double)p->processor->cache_bytes;
}

/// A task packs a panel of the shared input, as wide as a register tile, which stays in the cache for all its rows.
static void plan_panels(planner *p, int shared, int64_t threads) {
  tt_plan *plan = &p->plan;
  uint32_t own = loops_of(p, shared);
  for (int loop = 0; loop < p->s->num_loops; loop++)
    plan->task[loop] = has(own & p->independent, loop) ? plan->tile[loop] : 0;
  if (is_bound_by_stores(p) && !is_own_constant(p, shared))
    plan->task[plan->lane_loop] *= TT_MOST_VECTORS;
  double reuse = iterations(p, ~own & p->independent), panels = count_tasks(p);
  double rows = reuse * panels / (double)(TASKS_PER_THREAD * threads);
  if (plan->is_parallel && (rows < reuse || ~own & p->dynamic))
    cut_loops(p, ~own, TT_MAX(rows, TT_MIN(REUSE_OF_PACKED, reuse * panels / (double)threads)));
  if (plan->is_parallel && plan->row_loop >= 0 && has(p->dynamic, plan->row_loop))
    share_at_run_time(p, plan->row_loop, REUSE_OF_PACKED, threads);
  if (plan->is_outer_product && has(p->dynamic, plan->lane_loop)) {
    plan->unpeeled = UINT32_C(1) << plan->lane_loop;
    for (int64_t v = 1; v * plan->lanes <= plan->tile[plan->lane_loop]; v++)
      plan->rows_by_width[v - 1] = choose_rows(p, v, v);
  }
  const tt_value *input = p->s->op->operands[shared];
  bool is_small = !input->type->encoding && reuse <= 2 * REUSE_OF_PACKED &&
                  16 * iterations(p, own) * p->element_bytes <= (double)p->processor->cache_bytes;
  bool is_dense =
      (p->ranges[plan->lane_loop] <= plan->tile[plan->lane_loop] || (is_small && !is_own_constant(p, shared))) &&
      !p->dynamic && !tt_defined_by(input, TT_TENSOR_EXTRACT_SLICE);
  bool is_strided = stride_along(p, shared, plan->lane_loop) == STRIDED;
  bool is_reused = plan->row_loop >= 0 && reuse > 2.0 * (double)plan->tile[plan->row_loop];
  plan->packs_constant = is_own_constant(p, shared) && (is_strided || !is_dense);
  plan->packs[shared] = plan->packs_constant ||
                        (can_pack(p, shared) && (is_strided || (is_reused && (!is_dense || plan->copies[shared]))));
  plan->copies[shared] = false;
  // A constant that few rows use is bound by memory, and leaves room for its next panel, which is prefetched.
  bool is_prefetched = plan->packs_constant && (reuse <= REUSE_OF_PACKED || p->dynamic);
  double bytes = (double)p->processor->cache_bytes / (is_prefetched ? 4 : 2);
  block_reductions(p, bytes / (double)(plan->tile[plan->lane_loop] * p->element_bytes));
}

static bool is_streamed(const planner *p, int input) {
  const tt_plan *plan = &p->plan;
  double bytes = iterations(p, loops_of(p, input)) * p->element_bytes;
  return stride_along(p, input, plan->lane_loop) == CONTIGUOUS && has(p->independent, plan->lane_loop) &&
         p->ranges[plan->lane_loop] > 4 * plan->tile[plan->lane_loop] && bytes > (double)p->processor->cache_bytes &&
         tt_is_projected_permutation(p->s->maps[input], false) && iterations(p, ~p->independent) > 2 * STREAMS &&
         reuse_of(p, input) <= (plan->row_loop < 0 ? 1 : STREAMED_REUSE);
}

static void choose_tasks(planner *p, int64_t threads) {
  tt_plan *plan = &p->plan;
  double per_iteration = (double)p->body_size / (plan->lane_loop < 0 ? 1 : plan->lanes);
  plan->is_parallel = threads > 1 && (p->dynamic || iterations(p, UINT32_MAX) * per_iteration >= PARALLEL_WORK);
  threads = plan->is_parallel ? threads : 1;
  int shared = shared_input(p);
  for (int i = 0; plan->lane_loop >= 0 && i < p->s->inputs.count; i++)
    if (is_streamed(p, i) && !(i == shared && is_own_constant(p, i))) {
      plan_stream(p, threads);
      return;
    }
  if (shared >= 0 && has(p->independent, plan->lane_loop))
    plan_panels(p, shared, threads);
  else if (plan->is_parallel)
    cut_loops(p, UINT32_MAX, TASK_WORK / per_iteration / iterations(p, ~p->independent));
  else if (plan->lane_loop >= 0 && is_transposition(p) && p->ranges[plan->lane_loop] <= TT_MOST_VECTORS * plan->lanes)
    plan->task[plan->lane_loop] = plan->lanes; // a panel's source is read in few enough streams
}

static bool is_widened(const planner *p, int input) {
  return (reuse_of(p, input) > 2 * p->plan.lanes || stride_along(p, input, p->plan.lane_loop) == ABSENT) &&
         tt_element_bits(p->s->body->args[input]->type) < tt_element_bits(p->s->body->args[2]->type);
}

static bool is_turned(const planner *p, int input) {
  return stride_along(p, input, p->plan.lane_loop) == ABSENT && has_far_rows(p, input, p->plan.row_loop) &&
         reuse_of(p, input) >= 2 * REUSE_OF_PACKED;
}

/// Where vectors run along a reduction there are no panels, and each tile would gather the same elements again.
static bool is_gathered(const planner *p, int input) {
  return !has(p->independent, p->plan.lane_loop) && reuse_of(p, input) > MAX_ROWS &&
         stride_along(p, input, p->plan.lane_loop) == STRIDED;
}

/// With few rows a large input should be streamed and not packed, and with few columns the lanes would stay empty.
static void note_skinny_sizes(planner *p) {
  enum { FEW_ROWS = 18, FEW_ROWS_TO_TRANSPOSE = 6, FEW_COLUMNS = 1 };
  tt_plan *plan = &p->plan;
  int shared = shared_input(p);
  if (shared < 0 || plan->row_loop < 0 || !plan->is_parallel || plan->packs_constant || !plan->packs[shared] ||
      p->s->num_loops > 4)
    return;
  double fitting = (double)p->processor->cache_bytes / p->element_bytes;
  if (has(p->dynamic, plan->row_loop) && iterations(p, loops_of(p, shared)) > fitting)
    plan->skinny[plan->row_loop] =
        stride_along(p, shared, plan->lane_loop) == STRIDED ? FEW_ROWS_TO_TRANSPOSE : FEW_ROWS;
  if (has(p->dynamic, plan->lane_loop) && iterations(p, loops_of(p, !shared)) > fitting)
    plan->skinny[plan->lane_loop] = FEW_COLUMNS;
}

static void survey(planner *p) {
  const tt_structured *s = p->s;
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  tt_loop_bounds(s, p->ranges);
  for (int loop = 0; loop < s->num_loops; loop++) {
    p->dynamic |= (uint32_t)(p->ranges[loop] == TT_DYNAMIC) << loop;
    p->long_loops |= (uint32_t)(ranges[loop] != 1) << loop;
    p->ranges[loop] = p->ranges[loop] == TT_DYNAMIC ? UNKNOWN_RANGE : TT_MAX(p->ranges[loop], 1);
  }
  p->element_bytes = 1;
  for (int i = 0; i < s->body->num_args; i++)
    if (tt_is_number_like(s->body->args[i]->type) && s->maps[i]->count)
      p->element_bytes = TT_MAX(p->element_bytes, tt_element_bytes(s->body->args[i]->type));
  TT_FOR_NESTED_OPS (op, s->op) {
    p->body_size += op->info->eval >= TT_EVAL_EXP && op->info->eval <= TT_EVAL_ERF ? 12 : 1;
    // Narrow floats are computed as f32.
    if (op->num_results && tt_is_float_like(tt_result(op)->type))
      p->element_bytes = TT_MAX(p->element_bytes, TT_MAX(tt_element_bytes(tt_result(op)->type), 4));
  }
  p->plan.lanes = 1 << tt_log2((uint64_t)TT_MAX(p->processor->vector_bytes / p->element_bytes, 1));
}

tt_plan tt_plan_for(const tt_structured *s, const tt_processor *processor, int64_t threads) {
  planner p = {s,
               processor,
               {.lane_loop = -1, .share.loop = -1},
               .independent = tt_independent_loops(s),
               .is_contraction = tt_is_contraction(s) || tt_is_word_product(s)};
  survey(&p);
  choose_loops(&p);
  if (p.plan.lane_loop >= 0) {
    choose_tile(&p);
    for (int i = 0; i < 2; i++)
      p.plan.copies[i] = can_pack(&p, i) && !tt_constant_attr(s->inputs.at[i]) &&
                         (is_widened(&p, i) || is_turned(&p, i) || is_gathered(&p, i));
  }
  choose_tasks(&p, threads);
  note_skinny_sizes(&p);
  return p.plan;
}
