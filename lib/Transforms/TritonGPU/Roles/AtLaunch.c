// Repeats a variant's integer arithmetic in its launch function, so that a launch can decide by the bounds of loops.

#include "../Dots.h"
#include "Roles.h"

tt_map tt_arguments_at_launch(const tt_builder *b, const tt_op *kernel, tt_arena *arena) {
  tt_map map = {.arena = arena};
  for (int i = 0; i < b->block->num_args; i++)
    tt_map_put(&map, tt_entry_of(kernel)->args[i], b->block->args[i]);
  return map;
}

void tt_map_extras_at_launch(const tt_op *variant, tt_map *map) {
  const tt_op *end = tt_launch_return(variant);
  for (int i = TT_LAUNCH_EXTRAS; i < end->num_operands; i++)
    tt_map_put(map, tt_entry_of(variant)->args[end->block->num_args + i - TT_LAUNCH_EXTRAS], end->operands[i]);
}

void tt_map_grid_at_launch(tt_builder *b, const tt_op *variant, tt_map *map) {
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_TRITON_GET_NUM_PROGRAMS)
      tt_clone(b, op, map);
}

void tt_map_ids_at_launch(const tt_op *variant, tt_value *const ids[3], tt_map *map) {
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_TRITON_GET_PROGRAM_ID)
      tt_map_put(map, tt_result(op), ids[tt_triton_get_program_id_axis(op)]);
}

static bool is_launch_arithmetic(const tt_op *op) {
  switch (op->kind) {
  case TT_ARITH_CONSTANT:
  case TT_ARITH_ADDI:
  case TT_ARITH_SUBI:
  case TT_ARITH_MULI:
  case TT_ARITH_DIVSI:
  case TT_ARITH_DIVUI:
  case TT_ARITH_SHLI:
  case TT_ARITH_SHRUI:
  case TT_ARITH_EXTSI:
  case TT_ARITH_TRUNCI:
  case TT_ARITH_MINSI:
  case TT_ARITH_MAXSI: return tt_is_scalar_integer(tt_result(op)->type);
  default: return false;
  }
}

static tt_value *compute_at_launch(tt_builder *b, tt_value *value, int depth, tt_map *map) {
  tt_op *op = value->op;
  if (!op || tt_map_get(map, value))
    return tt_map_get(map, value);
  if (op->kind == TT_ARITH_SELECT && tt_op_attr(op, TT_LEG_ATTR))
    return compute_at_launch(b, tt_arith_select_false_value(op), depth, map);
  if (!depth || !is_launch_arithmetic(op))
    return NULL;
  for (int i = 0; i < op->num_operands; i++)
    if (!compute_at_launch(b, op->operands[i], depth - 1, map))
      return NULL;
  return tt_result(tt_clone(b, op, map));
}

tt_value *tt_compute_at_launch(tt_builder *b, tt_value *value, tt_map *map) {
  enum { MAX_DEPTH = 8 };
  return compute_at_launch(b, value, MAX_DEPTH, map);
}

tt_value *tt_has_trips(tt_builder *b, const tt_op *loop, int64_t trips, bool otherwise, tt_map *at_launch) {
  tt_value *lower = tt_compute_at_launch(b, tt_scf_for_lower(loop), at_launch);
  tt_value *upper = tt_compute_at_launch(b, tt_scf_for_upper(loop), at_launch);
  tt_value *step = tt_compute_at_launch(b, tt_scf_for_step(loop), at_launch);
  if (!lower || !upper || !step)
    return tt_constant_bool(b, otherwise);
  tt_value *span = tt_arith_subi(b, upper, lower);
  return tt_arith_cmpi(b, TT_CMPI_SGT, span, tt_arith_muli(b, step, tt_constant_int(b, step->type, trips - 1)));
}

tt_value *tt_has_long_loop(tt_op *variant, int64_t trips, bool otherwise, tt_arena *arena) {
  tt_builder b = tt_builder_before(tt_launch_return(variant));
  tt_map at_launch = tt_arguments_at_launch(&b, variant, arena);
  tt_value *any = tt_constant_bool(&b, false);
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_SCF_FOR && !tt_op_attr(op, TT_UNLIKELY_ATTR) && tt_count_products(tt_block_of_dots(op)))
      any = tt_arith_ori(&b, any, tt_has_trips(&b, op, trips, otherwise, &at_launch));
  return any;
}

/// The upper bound of a loop from 0, in the launch function, or NULL.
static tt_value *bound_at_launch(tt_builder *b, tt_op *variant, tt_op *loop, tt_arena *arena) {
  tt_map map = tt_arguments_at_launch(b, variant, arena);
  tt_value *lower = loop->kind == TT_SCF_FOR ? tt_compute_at_launch(b, tt_scf_for_lower(loop), &map) : NULL;
  return lower && tt_is_int(lower, 0) ? tt_compute_at_launch(b, tt_scf_for_upper(loop), &map) : NULL;
}

bool tt_require_iteration(tt_op *variant, tt_op *loop, tt_arena *arena) {
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *upper = bound_at_launch(&b, variant, loop, arena);
  if (!upper)
    return false;
  tt_require_at_launch(end, tt_arith_cmpi(&b, tt_scf_for_below(loop), tt_constant_int(&b, upper->type, 0), upper));
  return true;
}
