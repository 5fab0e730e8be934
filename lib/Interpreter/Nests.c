// Decodes the loops of whole programs. Each is a nest of counted loops, whose iterations run in order even where they
// may run at once.

#include "Decoder.h"
#include "Heap.h"

enum { LOWER, UPPER, STEP, BOUNDS };

static int rank_of(const tt_op *op) {
  return op->kind == TT_AFFINE_FOR   ? 1
         : op->kind == TT_SCF_FORALL ? tt_scf_forall_lower(op).count
                                     : tt_operand_group(op, LOWER).count;
}

static int64_t bound_of(actor *a, tt_op *op, int lane, int which, int dim) {
  if (op->kind == TT_SCF_FORALL)
    return mixed_operand(a, lane, tt_mixed_operands(op, which).at[dim]);
  if (op->kind != TT_AFFINE_FOR)
    return index_operand(a, lane, tt_operand_group(op, which).at[dim]);
  if (which == STEP)
    return tt_affine_for_step(op);
  tt_attr *map = which == LOWER ? tt_affine_for_lower_bound_map(op) : tt_affine_for_upper_bound_map(op);
  return tt_extreme_of_map(a, lane, map, tt_operand_group(op, which), which == UPPER);
}

static bool find_bounds(actor *a, tt_op *op, int lane) {
  for (int dim = 0, rank = rank_of(op); dim < rank; dim++) {
    int64_t bounds[BOUNDS];
    for (int which = 0; which < BOUNDS; which++)
      result_at(a, 0)[(dim * BOUNDS + which) * a->lanes + lane] = bounds[which] = bound_of(a, op, lane, which, dim);
    if (bounds[STEP] < 1 && bounds[LOWER] < bounds[UPPER])
      return tt_fault(a, lane, "a loop cannot have the step %" PRId64, bounds[STEP]);
  }
  return true;
}
PER_LANE(run_bounds, find_bounds)

static bool test_condition(actor *a, tt_op *op, int lane) {
  result_at(a, 0)[lane] = tt_set_contains(tt_affine_if_condition(op), tt_map_operands(a, lane, tt_operands(op)));
  return true;
}
PER_LANE(run_condition, test_condition)

/// Computes `words` in each lane from the op's operands.
static slot emit_header(decoder *d, handler *run, tt_op *op, int words) {
  slot out = allocate(d, words * d->code->lanes), *in = slots_of(d, tt_operands(op));
  emit_on_slots(d, run, op, out, out, out, out)->in = in;
  return out;
}

static bool decode_loops(decoder *d, tt_op *op, int dim, slot bounds, const slot *carried) {
  if (dim == rank_of(op)) {
    int next = new_label(d);
    bool ok = tt_decode_blocks(d, op->regions, (region_exit){carried, next, NULL});
    place(d, next);
    return ok;
  }
  int lanes = d->code->lanes, head = new_label(d);
  tt_value *counter = op->regions->first->args[dim];
  slot at = slot_of(d, counter), of[BOUNDS];
  for (int which = 0; which < BOUNDS; which++)
    of[which] = (slot){bounds.start + (dim * BOUNDS + which) * lanes, lanes};
  emit_move(d, op, at, of[LOWER]);
  place(d, head);
  int done = emit_unless_compares(d, op, TT_CMPI_SLT, counter->type, at, of[UPPER]);
  if (!decode_loops(d, op, dim + 1, bounds, carried))
    return false;
  tt_scalar_type index = counter->type->scalar;
  emit_eval(d, op, (tt_scalar_fn){TT_EVAL_ADDI, index, index, 0}, at, at, of[STEP], of[STEP]);
  emit_jump(d, op, head);
  place(d, done);
  return true;
}

/// The body's arguments that become the results.
static tt_values carried_arguments(decoder *d, tt_op *op) {
  tt_block *body = op->regions->first;
  tt_value **carried = tt_decoder_alloc(d, sizeof(tt_value *) * (size_t)op->num_results);
  for (int i = body->num_args - 1, left = op->num_results; left; i--)
    if (op->kind != TT_LINALG_TILED_LOOP || tt_is_tensor(body->args[i]->type))
      carried[--left] = body->args[i];
  return (tt_values){carried, op->num_results};
}

bool tt_decode_nest(decoder *d, tt_op *op) {
  int rank = rank_of(op);
  bool reduces = op->kind == TT_SCF_PARALLEL;
  define_region(d, op->regions);
  slot bounds = emit_header(d, run_bounds, op, TT_MAX(rank, 1) * BOUNDS), *results = slots_of(d, tt_results(op));
  int passed = reduces ? op->num_results : op->regions->first->num_args - rank;
  emit_moves(d, op, reduces ? results : arguments_of(d, op->regions) + rank,
             (tt_values){op->operands + op->num_operands - passed, passed});
  tt_values carried = reduces ? tt_results(op) : carried_arguments(d, op);
  if (!decode_loops(d, op, 0, bounds, slots_of(d, carried)))
    return false;
  emit_moves(d, op, results, carried);
  release(d, bounds);
  release_region(d, op->regions);
  return true;
}

bool tt_decode_combining(decoder *d, tt_op *op, const region_exit *exit) {
  for (int i = 0; i < op->num_regions; i++) {
    region_exit done = {exit->slots + i, new_label(d), NULL};
    tt_value *pair[2] = {0};
    if (op->kind == TT_SCF_REDUCE)
      pair[0] = tt_parent_op(op)->results[i], pair[1] = op->operands[i];
    if (!tt_decode_region(d, op, &op->regions[i], (tt_values){pair, pair[0] ? 2 : 0}, done))
      return false;
    place(d, done.label);
  }
  emit_jump(d, op, exit->label);
  return true;
}

bool tt_decode_affine_if(decoder *d, tt_op *op) {
  region_exit exit = exit_of(d, op);
  slot condition = emit_header(d, run_condition, op, 1);
  int otherwise = emit_unless(d, op, condition);
  release(d, condition);
  if (!tt_decode_region(d, op, &op->regions[0], TT_NO_VALUES, exit))
    return false;
  place(d, otherwise);
  bool ok = tt_decode_region(d, op, &op->regions[1], TT_NO_VALUES, exit);
  place(d, exit.label);
  return ok;
}
