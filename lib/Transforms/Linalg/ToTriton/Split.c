// Splits a long reduction with few results among programs. One op reduces each part into a tensor of partial totals,
// and another combines those, in a fixed order, and fuses with what follows.

#include "Kernel.h"

#include "tt/IR/Rewriter.h"

enum {
  MOST_DOT_PARTS = 16, // their sum is elementwise, so that it can join any kernel
  WANTED_PROGRAMS = 256,
  MOST_PARTS = 512,
  SHORTEST_PART = 8192, // of a reduction that is no dot
};

static int64_t static_size(const kernel *k, uint32_t loops) {
  int64_t size = 1;
  for (int loop = 0; loop < k->sizes.count; loop++)
    size = loops >> loop & 1 ? tt_size_product(size, k->sizes.at[loop].number) : size;
  return size;
}

/// A second kernel costs about as much as 16 steps of the first one's loop.
static int64_t wanted_dot_parts(kernel *k, const tt_structured *s, const uint32_t sides[2], int64_t *step) {
  bool is_f32 = tt_element_bits(s->body->args[0]->type) == 32;
  int64_t side = is_f32 ? 32 : 64, length = static_size(k, k->reductions);
  int64_t programs = static_size(k, k->parallel & ~sides[0] & ~sides[1]);
  for (int i = 0; i < 2; i++)
    programs *= (static_size(k, sides[i]) + side - 1) / side;
  *step = is_f32 ? 16 : 64;
  if (programs >= (is_f32 ? WANTED_PROGRAMS / 2 : ENOUGH_PROGRAMS / 2) || length < 24 * *step ||
      tt_match_attention(k, s, sides, &(attention){0}))
    return 1;
  return TT_MIN(TT_MIN(2 * WANTED_PROGRAMS / programs, length / (4 * *step)), MOST_DOT_PARTS);
}

static bool can_split(const tt_structured *s, int loop) {
  for (int i = 0; i < s->inputs.count; i++)
    for (int d = 0; d < s->maps[i]->count; d++)
      if (s->maps[i]->exprs[d]->dims >> loop & 1 &&
          (tt_map_dim(s->maps[i], d) != loop || tt_map_result_of(s->maps[i], loop) != d ||
           s->inputs.at[i]->type->shape[d] == TT_DYNAMIC || s->maps[i]->count == TT_MAX_DIMS))
        return false;
  return true;
}

/// The most parts up to `wanted` that divide one loop evenly, and leave whole steps.
static int64_t choose_parts(const tt_structured *s, int64_t wanted, int64_t length, int64_t step, int *chosen) {
  int64_t ranges[TT_MAX_DIMS], best = 1;
  tt_static_loop_ranges(s, ranges);
  for (int loop = 0; loop < s->num_loops; loop++)
    for (int64_t parts = wanted; tt_combined_loops(s) >> loop & 1 && can_split(s, loop) && parts > best; parts--)
      if (ranges[loop] % parts == 0 && (length % step || length / parts % step == 0)) {
        best = parts;
        *chosen = loop;
      }
  return best;
}

/// The loop over the parts is the last. It indexes a new dimension `at`, unless that is negative.
static tt_attr *with_part(tt_context *ctx, tt_attr *map, int at) {
  tt_expr *exprs[TT_MAX_DIMS + 1];
  int count = map->count + (at >= 0);
  for (int d = 0; d < count; d++)
    exprs[d] = d == at ? tt_expr_dim(ctx, map->num_dims) : map->exprs[d - (at >= 0 && d > at)];
  return tt_affine_map(ctx, map->num_dims + 1, 0, count, exprs);
}

static tt_value *in_parts(tt_builder *b, tt_value *tensor, int dim, int64_t parts) {
  tt_reassociation groups = {tensor->type->rank, {0}};
  tt_mixed_list sizes = {0};
  for (int d = 0; d < groups.count; d++) {
    groups.starts[d + 1] = d + 1 + (d >= dim);
    if (d == dim)
      tt_mixed_push(&sizes, tt_static(parts));
    tt_mixed_push(&sizes, d == dim ? tt_static(tensor->type->shape[d] / parts) : tt_dim(b, tensor, d));
  }
  return tt_expand_shape(b, tensor, &groups, sizes);
}

static tt_value *widened(tt_builder *b, tt_value *x, tt_type *type) {
  return x->type == type ? x : tt_is_float_like(type) ? tt_arith_extf(b, type, x) : tt_arith_extsi(b, type, x);
}

static tt_value *combine(tt_builder *b, const tt_op *combiner, tt_value *x, tt_value *y) {
  return tt_result(tt_build_like(b, combiner, TT_VALUES(x, y), TT_TYPES(x->type)));
}

static void build_partial_body(const tt_structured *s, tt_block *body, bool is_dot, tt_arena *arena) {
  tt_builder b = tt_builder_at_end(body);
  const tt_op *combiner = tt_combiner_of(s, 0);
  tt_value *total = body->args[s->inputs.count], *term;
  if (is_dot) {
    tt_value *x = widened(&b, body->args[0], total->type), *y = widened(&b, body->args[1], total->type);
    term = (tt_is_float_like(total->type) ? tt_arith_mulf : tt_arith_muli)(&b, x, y);
  } else {
    tt_map map = {.arena = arena};
    for (int i = 0; i < s->inputs.count; i++)
      tt_map_put(&map, s->body->args[i], body->args[i]);
    for (const tt_op *op = s->body->first; op != s->body->last; op = op->next)
      if (op != combiner)
        tt_clone(&b, op, &map);
    term = tt_mapped(&map, combiner->operands[combiner->operands[0] == s->body->args[s->inputs.count]]);
  }
  tt_linalg_yield(&b, TT_VALUES(combine(&b, combiner, total, widened(&b, term, total->type))));
}

static tt_value *reduce_parts(tt_builder *b, const tt_structured *s, int loop, int64_t parts, bool is_dot,
                              tt_arena *arena) {
  int count = s->inputs.count;
  tt_value **inputs = TT_NEW_ARRAY(arena, tt_value *, count);
  tt_attr **maps = TT_NEW_ARRAY(arena, tt_attr *, count + 1);
  for (int i = 0; i < count; i++) {
    int dim = tt_map_result_of(s->maps[i], loop);
    inputs[i] = dim < 0 ? s->inputs.at[i] : in_parts(b, s->inputs.at[i], dim, parts);
    maps[i] = with_part(b->ctx, s->maps[i], dim);
  }
  maps[count] = with_part(b->ctx, s->maps[count], 0);
  tt_mixed_list sizes = {1, {tt_static(parts)}};
  for (int d = 0; d < s->inits.at[0]->type->rank; d++)
    tt_mixed_push(&sizes, tt_dim(b, s->inits.at[0], d));
  const tt_op *combiner = tt_combiner_of(s, 0);
  tt_type *type = tt_is_float_like(tt_result(combiner)->type) ? tt_total_type(combiner) : tt_result(combiner)->type;
  tt_value *start = is_dot ? tt_constant_bits(b, type, 0) : tt_neutral_element(b, combiner, type);
  start = tt_result(tt_linalg_fill(b, start, tt_empty_tensor(b, sizes, type)));
  tt_op *partial = tt_linalg_generic(b, (tt_values){inputs, count}, TT_VALUES(start), maps, s->reductions);
  build_partial_body(s, partial->regions[0].first, is_dot, arena);
  return tt_result(partial);
}

static tt_attr *part_map(tt_context *ctx, int loops, tt_expr *part, int rank) {
  tt_expr *exprs[TT_MAX_DIMS] = {part};
  for (int d = 0; d < rank; d++)
    exprs[1 + d] = tt_expr_dim(ctx, d);
  return tt_affine_map(ctx, loops, 0, rank + (part != NULL), exprs + !part);
}

/// Reduces the parts to one.
static tt_value *merge_parts(tt_builder *b, const tt_op *combiner, tt_value *partial) {
  int rank = partial->type->rank - 1;
  tt_mixed_list sizes = tt_dims(b, partial);
  sizes.at[0] = tt_static(1);
  tt_value *start = tt_neutral_element(b, combiner, partial->type->element);
  start = tt_result(tt_linalg_fill(b, start, tt_empty_tensor(b, sizes, start->type)));
  tt_attr *maps[] = {part_map(b->ctx, rank + 1, tt_expr_dim(b->ctx, rank), rank),
                     part_map(b->ctx, rank + 1, tt_expr_constant(b->ctx, 0), rank)};
  tt_op *op = tt_linalg_generic(b, TT_VALUES(partial), TT_VALUES(start), maps, 1u << rank);
  tt_builder inside = tt_builder_at_end(op->regions[0].first);
  tt_linalg_yield(&inside, TT_VALUES(combine(&inside, combiner, inside.block->args[1], inside.block->args[0])));
  return tt_result(op);
}

/// An elementwise op that has each part as an input.
static tt_value *add_to_init(tt_builder *b, const tt_structured *s, tt_value *partial) {
  int rank = partial->type->rank - 1, count = (int)partial->type->shape[0];
  tt_value *inputs[MOST_DOT_PARTS];
  tt_attr *maps[MOST_DOT_PARTS + 1];
  for (int i = 0; i < count; i++) {
    inputs[i] = partial;
    maps[i] = part_map(b->ctx, rank, tt_expr_constant(b->ctx, i), rank);
  }
  maps[count] = part_map(b->ctx, rank, NULL, rank);
  tt_op *op = tt_linalg_generic(b, (tt_values){inputs, count}, s->inits, maps, 0);
  tt_builder inside = tt_builder_at_end(op->regions[0].first);
  tt_value *const *args = inside.block->args, *total = widened(&inside, args[count], args[0]->type);
  for (int i = 0; i < count; i++)
    total = combine(&inside, tt_combiner_of(s, 0), total, args[i]);
  tt_type *type = args[count]->type;
  tt_linalg_yield(&inside, TT_VALUES(total->type == type ? total : tt_arith_truncf(&inside, type, total)));
  return tt_result(op);
}

void tt_split_anchor(kernel *k) {
  tt_structured s;
  if (!tt_as_structured(k->anchor, &s) || s.inits.count != 1 || !tt_has_combiners(&s) || tt_body_uses_indices(&s) ||
      s.num_loops + s.inits.at[0]->type->rank + 2 > TT_MAX_DIMS || static_size(k, k->parallel) <= 0 ||
      static_size(k, k->reductions) <= 0)
    return;
  uint32_t sides[2];
  bool is_dot = tt_plan_dot(k, sides);
  int64_t length = static_size(k, k->reductions), results = static_size(k, k->parallel), step = 1;
  int64_t wanted = is_dot ? wanted_dot_parts(k, &s, sides, &step)
                   : results < ENOUGH_PROGRAMS && length >= 8 * SHORTEST_PART
                       ? TT_MIN(MOST_PARTS / results, length / SHORTEST_PART)
                       : 1;
  int loop = 0;
  int64_t parts = choose_parts(&s, wanted, length, step, &loop);
  if (parts < 2)
    return;

  tt_builder b = tt_builder_before(s.op);
  tt_value *partial = reduce_parts(&b, &s, loop, parts, is_dot, k->arena);
  tt_set_attr(partial->op, PART_OF_ATTR, tt_string_attr(b.ctx, s.op->info->name));
  tt_value *total = add_to_init(&b, &s, is_dot ? partial : merge_parts(&b, tt_combiner_of(&s, 0), partial));

  tt_replace_op(NULL, s.op, total);
}
