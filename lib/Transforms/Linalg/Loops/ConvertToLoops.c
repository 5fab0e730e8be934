// Turns each structured op on buffers into a nest of loops that loads its elements, runs its body and stores what that
// yields. Ops on tensors stay.

#include "Loops.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Passes.h"

static void enter(tt_loop_nest *nest, tt_op *terminator) {
  nest->inside.block = terminator->block;
  nest->inside.before = terminator;
  for (int i = 0; i < terminator->block->num_args; i++)
    nest->counters[nest->depth++] = terminator->block->args[i];
}

void tt_nest_add_loops(tt_loop_nest *nest, bool parallel, int count, tt_value *const *lower, tt_value *const *upper,
                       tt_value *const *step) {
  if (parallel && count) {
    tt_op *loop = tt_scf_parallel(&nest->inside, (tt_values){lower, count}, (tt_values){upper, count},
                                  (tt_values){step, count}, TT_NO_VALUES);
    tt_builder end = tt_builder_at_end(tt_scf_parallel_body(loop));
    enter(nest, tt_scf_reduce(&end, TT_NO_VALUES, 0));
  }
  for (int i = 0; !parallel && i < count; i++) {
    tt_op *loop = tt_scf_for(&nest->inside, lower[i], upper[i], step[i], TT_NO_VALUES);
    tt_builder end = tt_builder_at_end(tt_scf_for_body(loop));
    enter(nest, tt_scf_yield(&end, TT_NO_VALUES));
  }
}

static void add_affine_loop(tt_loop_nest *nest, tt_mixed range) {
  tt_context *ctx = nest->inside.ctx;
  tt_expr *zero = tt_expr_constant(ctx, 0);
  tt_expr *bound = range.value ? tt_expr_symbol(ctx, 0) : tt_expr_constant(ctx, range.number);
  tt_values symbols = {&range.value, range.value != NULL};
  tt_op *loop = tt_affine_for(&nest->inside, tt_affine_map(ctx, 0, 0, 1, &zero), TT_NO_VALUES,
                              tt_affine_map(ctx, 0, symbols.count, 1, &bound), symbols, 1, TT_NO_VALUES);
  tt_builder end = tt_builder_at_end(tt_affine_for_body(loop));
  enter(nest, tt_affine_yield(&end, TT_NO_VALUES));
}

tt_loop_nest tt_build_loop_nest(tt_builder *b, tt_loop_form form, tt_mixed_list ranges, uint32_t serial) {
  if (form == TT_GRID_LOOPS)
    return tt_build_grid_nest(b, ranges, serial);
  tt_loop_nest nest = {.inside = *b};
  for (int i = 0; form == TT_AFFINE_LOOPS && i < ranges.count; i++)
    add_affine_loop(&nest, ranges.at[i]);
  if (nest.depth == ranges.count)
    return nest;

  tt_value *zero = tt_constant_index(b, 0), *one = tt_constant_index(b, 1), *lower[TT_MAX_DIMS], *step[TT_MAX_DIMS];
  tt_values upper = tt_mixed_to_values(b, ranges);
  for (int i = 0; i < ranges.count; i++)
    lower[i] = zero, step[i] = one;
  serial = form == TT_PARALLEL_LOOPS ? serial : UINT32_MAX;
  for (int first = 0, end = 0; first < ranges.count; first = end) {
    while (end < ranges.count && (serial >> end & 1) == (serial >> first & 1))
      end++;
    tt_nest_add_loops(&nest, !(serial >> first & 1), end - first, lower, upper.at + first, step);
  }
  return nest;
}

/// Besides the reductions, a loop is serial if two of its iterations may store to one element.
static uint32_t serial_loops(const tt_structured *s) {
  uint32_t serial = s->reductions;
  for (int i = s->inputs.count; i < s->op->num_operands; i++)
    for (int loop = 0; loop < s->num_loops; loop++)
      serial |= (uint32_t)(tt_map_result_of(s->maps[i], loop) < 0) << loop;
  return serial;
}

static tt_values subscripts(tt_loop_nest *nest, tt_attr *map) {
  tt_mixed_list counters = tt_mixed_values(tt_nest_counters(nest)), list = {0};
  for (int i = 0; i < map->count; i++)
    tt_mixed_push(&list, tt_affine_compute(&nest->inside, map->exprs[i], counters));
  return tt_mixed_to_values(&nest->inside, list);
}

static tt_value *load(tt_loop_nest *nest, tt_loop_form form, tt_value *operand, tt_attr *map) {
  if (!tt_is_memref(operand->type))
    return operand;
  if (form != TT_AFFINE_LOOPS)
    return tt_memref_load(&nest->inside, operand, subscripts(nest, map));
  tt_applied_map at = tt_affine_simplify(nest->inside.module, map, tt_nest_counters(nest));
  return tt_affine_load(&nest->inside, operand, at.map, at.operands);
}

static void store(tt_loop_nest *nest, tt_loop_form form, tt_value *value, tt_value *buffer, tt_attr *map) {
  if (form != TT_AFFINE_LOOPS) {
    tt_memref_store(&nest->inside, value, buffer, subscripts(nest, map));
    return;
  }
  tt_applied_map at = tt_affine_simplify(nest->inside.module, map, tt_nest_counters(nest));
  tt_affine_store(&nest->inside, value, buffer, at.map, at.operands);
}

static void lower_structured(const tt_structured *s, tt_loop_form form, tt_arena *arena) {
  tt_builder b = tt_builder_before(s->op);
  tt_mixed_list ranges = tt_loop_ranges(&b, s);
  tt_loop_nest nest = tt_build_loop_nest(&b, form, ranges, serial_loops(s));
  for (int i = 0; i < s->op->num_operands; i++)
    if (tt_body_reads(s, i))
      tt_replace_all_uses(s->body->args[i], load(&nest, form, s->op->operands[i], s->maps[i]));
  for (tt_op **op = tt_collect_ops(s->op, arena); *op; op++)
    if ((*op)->kind == TT_LINALG_INDEX && tt_enclosing_op(*op, TT_TRAIT_STRUCTURED) == s->op)
      tt_replace_op(NULL, *op, nest.counters[tt_linalg_index_dim(*op)]);
  tt_scf_move_ops(&nest.inside, s->body, TT_NO_VALUES);
  for (int i = 0; i < s->inits.count; i++)
    store(&nest, form, s->body->last->operands[i], s->inits.at[i], s->maps[s->inputs.count + i]);
  tt_erase_op(s->op);
}

void tt_lower_to_loops(tt_op *op, tt_loop_form form, tt_arena *arena) {
  tt_structured s;
  if (tt_as_structured(op, &s))
    lower_structured(&s, form, arena);
  else
    tt_lower_tm_tensor_op(op, form == TT_AFFINE_LOOPS ? TT_SERIAL_LOOPS : form, arena);
}

static bool convert(tt_op *root, tt_loop_form form, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->block && tt_has_trait(*op, TT_TRAIT_ON_MEM_REFS) && tt_is_on_buffers(*op))
      tt_lower_to_loops(*op, form, arena);
  return true;
}

bool tt_convert_linalg_to_loops(tt_op *root, tt_arena *arena) { return convert(root, TT_SERIAL_LOOPS, arena); }
bool tt_convert_linalg_to_affine_loops(tt_op *root, tt_arena *arena) { return convert(root, TT_AFFINE_LOOPS, arena); }
bool tt_convert_linalg_to_parallel_loops(tt_op *root, tt_arena *arena) {
  return convert(root, TT_PARALLEL_LOOPS, arena);
}
