// Keeps memory busy while a kernel computes. A kernel such as a softmax passes over its row several times: one pass
// waits for the loads, one for the lines that it stores to, and the others leave memory idle. So another pass than its
// own prefetches each such tile, for this program if it comes earlier, and else for the next.
//
// A tile that no pass prefetches is stored past the caches if all programs together store more than those hold.

#include "tt/IR/Dialect/All.h"
#include "tt/Target/CPU/Passes.h"
#include "tt/Target/CPU/Target.h"

enum {
  LEAST_RUN_BYTES = 256,
  LEAST_TILE_BYTES = 2 << 10,  // the processor looks this far ahead by itself
  MOST_TILE_BYTES = 128 << 10, // so that several stay in the second-level cache
  BYPASS_BYTES = 32 << 20,
  MOST_OPS = 64, // in the computation of an address
  MOST_PASSES = 16,
  SLOW_OP = 12,
};

/// A linalg.generic of the kernel's own block.
typedef struct pass {
  tt_structured s;
  int64_t ranges[TT_MAX_DIMS], elements, cost; // the last is 0 if it cannot run on vectors
} pass;

static bool describe(tt_op *op, pass *p) {
  *p = (pass){.elements = 1};
  if (op->kind != TT_LINALG_GENERIC || !tt_as_structured(op, &p->s))
    return false;
  tt_static_loop_ranges(&p->s, p->ranges);
  for (int loop = 0; loop < p->s.num_loops; loop++)
    p->elements = tt_size_product(p->elements, p->ranges[loop]);
  for (const tt_op *inner = p->s.body->first; inner->next; inner = inner->next) {
    if (!tt_is_pure(inner) && inner->kind != TT_TRITON_LOAD && inner->kind != TT_TRITON_STORE) {
      p->cost = 0;
      break;
    }
    if (inner->num_results && tt_is_float_like(tt_result(inner)->type))
      p->cost += inner->info->eval >= TT_EVAL_EXP && inner->info->eval <= TT_EVAL_ERF ? SLOW_OP : 1;
  }
  return p->elements >= LEAST_RUN_BYTES;
}

static int64_t element_bytes(const tt_op *access) { return tt_storage_bytes(access->operands[0]->type->element); }

static bool has_long_runs(const tt_op *op) {
  return (op->kind == TT_TRITON_LOAD || op->kind == TT_TRITON_STORE) &&
         tt_attr_int_or(tt_op_attr(op, "tt.contiguity"), 1) * element_bytes(op) >= LEAST_RUN_BYTES;
}

static bool is_program_number(const tt_op *op) {
  return op->kind == TT_TRITON_GET_PROGRAM_ID && tt_triton_get_program_id_axis(op) == TT_AXIS_X;
}

/// The kernel's parameter that an address counts from, else NULL.
static const tt_value *parameter_of(const tt_value *address) {
  while (tt_defined_by(address, TT_TRITON_ADDPTR))
    address = address->op->operands[0];
  return !address->op && address->block->region->op->kind == TT_TRITON_FUNC ? address : NULL;
}

/// Whether a value follows from parameters, ids and indices alone. Sets `moves` if it differs in the next program.
static bool is_foreseeable(const tt_value *value, int *budget, bool *moves) {
  const tt_op *op = value->op;
  if (!op)
    return value->block->region->op->kind == TT_TRITON_FUNC;
  *moves |= is_program_number(op);
  bool ok = --*budget > 0 && tt_is_pure(op) && !op->num_regions && !tt_has_trait(op, TT_TRAIT_MAY_TRAP);
  for (int i = 0; ok && i < op->num_operands; i++)
    ok = is_foreseeable(op->operands[i], budget, moves);
  return ok;
}

typedef struct forecast {
  tt_builder b;
  const pass *from;
  tt_value *position; // among the elements, in row-major order
  bool is_for_next;
  tt_map copies;
} forecast;

static tt_value *foresee(forecast *f, tt_value *value) {
  const tt_op *op = value->op;
  if (!op || tt_map_get(&f->copies, value))
    return tt_mapped(&f->copies, value);
  if (op->kind == TT_LINALG_INDEX) {
    int64_t loop = tt_linalg_index_dim(op), inner = 1;
    for (int64_t later = loop + 1; later < f->from->s.num_loops; later++)
      inner *= f->from->ranges[later];
    tt_value *outer = tt_arith_divui(&f->b, f->position, tt_constant_index(&f->b, inner));
    tt_map_put(&f->copies, value, tt_arith_remui(&f->b, outer, tt_constant_index(&f->b, f->from->ranges[loop])));
    return tt_map_get(&f->copies, value);
  }
  for (int i = 0; i < op->num_operands; i++)
    foresee(f, op->operands[i]);
  tt_op *copy = tt_clone(&f->b, op, &f->copies);
  if (f->is_for_next && is_program_number(op))
    tt_map_put(&f->copies, value, tt_arith_addi(&f->b, tt_result(copy), tt_constant_i32(&f->b, 1)));
  return tt_map_get(&f->copies, value);
}

static void prefetch(const pass *host, const pass *from, const tt_op *access, tt_arena *arena) {
  forecast f = {tt_builder_at_start(host->s.body), from, .is_for_next = host > from, .copies = {.arena = arena}};
  f.position = tt_constant_index(&f.b, 0);
  for (int loop = 0; loop < host->s.num_loops; loop++) {
    f.position = tt_arith_muli(&f.b, f.position, tt_constant_index(&f.b, host->ranges[loop]));
    f.position = tt_arith_addi(&f.b, f.position, tt_linalg_index(&f.b, loop));
  }
  tt_triton_prefetch(&f.b, foresee(&f, access->operands[0]));
}

/// The other pass over as many elements that computes most, else NULL.
static const pass *host_for(const pass *passes, int count, const pass *own, const tt_op *access) {
  int64_t bytes = own->elements * element_bytes(access);
  bool moves = false;
  if (bytes < LEAST_TILE_BYTES || bytes > MOST_TILE_BYTES ||
      !is_foreseeable(access->operands[0], &(int){MOST_OPS}, &moves) || !moves)
    return NULL;
  const pass *best = NULL;
  for (const pass *p = passes; p < passes + count; p++)
    if (p != own && p->elements == own->elements && p->cost > (best ? best->cost : 0))
      best = p;
  return best;
}

static bool has_ordered_op(const tt_op *function) {
  TT_FOR_NESTED_OPS (op, function)
    if (!op->num_regions && tt_effects(op) & TT_TRAIT_ORDERED)
      return true;
  return false;
}

bool tt_cpu_stream_kernels(tt_op *function, tt_arena *arena) {
  if (function->kind != TT_TRITON_FUNC || !function->regions[0].first)
    return true;
  pass *passes = TT_NEW_ARRAY(arena, pass, MOST_PASSES);
  int count = 0;
  TT_FOR_OPS (op, function->regions[0].first)
    count += count < MOST_PASSES && describe(op, &passes[count]);
  bool may_bypass = !has_ordered_op(function); // such stores are not ordered with atomics
  tt_map seen = {.arena = arena};
  for (const pass *p = passes; p < passes + count; p++)
    TT_FOR_OPS (op, p->s.body) {
      const tt_value *parameter = has_long_runs(op) ? parameter_of(op->operands[0]) : NULL;
      if (!parameter || tt_map_get(&seen, parameter))
        continue;
      tt_map_put(&seen, parameter, op);
      const pass *host = host_for(passes, count, p, op);
      if (host)
        prefetch(host, p, op, arena);
      else if (may_bypass && op->kind == TT_TRITON_STORE)
        tt_set_attr(op, TT_BYPASS_ATTR,
                    tt_i32_attr(tt_op_context(op), 1 + (BYPASS_BYTES - 1) / (p->elements * element_bytes(op))));
    }
  return true;
}
