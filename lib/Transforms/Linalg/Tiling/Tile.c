// Tiling and fusion. Each tiled loop is cut into segments: one, or with peeling its full tiles and the rest. Every
// choice of segments gets a nest of loops, whose body runs the op, and the producers fused with it, on slices.

#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Linalg/Tiling.h"

enum { MAX_FUSED_INPUTS = 64 }; // in one tile, since producers that share their own are copied for each use

/// A part of an op's iterations, or of an operand.
typedef struct box {
  tt_mixed_list offsets, sizes;
  uint32_t cut; // a bit for each dimension that is not whole; the others have no size yet
} box;

typedef struct segment {
  int loop;
  tt_mixed lower, upper;
  int64_t step; // TT_DYNAMIC if the loop stays whole
  bool is_loop, is_full;
  tt_value *given_step; // counts instead of `step`
} segment;

typedef struct tiler {
  const tt_tiling *options;
  tt_structured s;
  tt_mixed_list ranges;
  uint32_t independent;
  int count, order[TT_MAX_DIMS]; // the tiled loops
  bool fuses_inits;
  int fused_inputs;
  segment segments[TT_MAX_DIMS];
  tt_value **dests; // for each init, what the tiles so far have made of it
  tt_arena arena;
} tiler;

static box whole_box(int rank) { return (box){tt_mixed_repeat(rank, 0), tt_mixed_repeat(rank, 1), 0}; }

/// The elements that the iterations of `tile` touch. The tile keeps `map`, and so the constant in each subscript.
static box image_of(tt_builder *b, const tt_structured *s, tt_attr *map, box *tile) {
  box image = whole_box(map->count);
  tt_expr *last[TT_MAX_DIMS];
  for (int loop = 0; loop < s->num_loops; loop++)
    last[loop] = tt_expr_plus(tt_expr_dim(b->ctx, loop), -1);
  for (int d = 0; d < map->count; d++) {
    tt_expr *e = map->exprs[d];
    if (!(e->dims & tile->cut))
      continue;
    for (int loop = 0, operand, dim; loop < s->num_loops; loop++)
      if ((e->dims & ~tile->cut) >> loop & 1) {
        tt_loop_source(s, loop, &operand, &dim);
        tile->sizes.at[loop] = tt_dim(b, s->op->operands[operand], dim);
      }
    int64_t start = tt_expr_eval(e, (int64_t[TT_MAX_DIMS]){0}, NULL);
    image.offsets.at[d] = tt_affine_compute(b, tt_expr_plus(e, -start), tile->offsets);
    image.sizes.at[d] = tt_affine_compute(b, tt_expr_plus(tt_expr_replace(e, last, NULL), 1), tile->sizes);
    image.cut |= UINT32_C(1) << d;
  }
  return image;
}

static tt_slice slice_in(tt_builder *b, tt_value *shaped, box part) {
  for (int d = 0; d < part.sizes.count; d++)
    if (!(part.cut >> d & 1))
      part.sizes.at[d] = tt_dim(b, shaped, d);
  return tt_box(part.offsets, part.sizes);
}

static tt_value *extract_part(tt_builder *b, tt_value *shaped, const box *part) {
  if (!part->cut)
    return shaped;
  tt_slice slice = slice_in(b, shaped, *part);
  return tt_extract_slice(b, shaped, &slice);
}

/// The op that makes an operand, if the tiles are to compute it. `cut` has the operand's dimensions that are cut.
static tt_op *fused_producer(const tiler *t, const tt_op *consumer, int operand, uint32_t cut) {
  tt_structured producer;
  if (!t->options->fuses || !tt_as_structured(consumer->operands[operand]->op, &producer) ||
      producer.inits.count != 1 || tt_effects(producer.op))
    return NULL;
  tt_attr *map = producer.maps[producer.inputs.count];
  if (!tt_is_projected_permutation(map, false))
    return NULL;
  uint32_t independent = tt_independent_loops(&producer);
  for (int d = 0; d < map->count; d++)
    if (cut >> d & 1 && !(independent >> tt_map_dim(map, d) & 1))
      return NULL;
  return t->options->fuses(consumer, operand, t->options->data) ? producer.op : NULL;
}

/// The tiles compute an init only if they cover each of its elements once.
static tt_op *fused_init(const tiler *t, const tt_op *consumer, int operand) {
  tt_structured s;
  tt_as_structured(consumer, &s);
  bool covered = t->fuses_inits && tt_is_projected_permutation(s.maps[operand], false);
  return covered ? fused_producer(t, consumer, operand, UINT32_MAX) : NULL;
}

static void shift_indices(tt_op *op, const box *tile, tt_arena *arena) {
  for (tt_op **inner = tt_collect_ops(op, arena); *inner; inner++) {
    if ((*inner)->kind != TT_LINALG_INDEX || tt_enclosing_op(*inner, TT_TRAIT_STRUCTURED) != op)
      continue;
    int64_t loop = tt_linalg_index_dim(*inner);
    if (tt_mixed_is(tile->offsets.at[loop], 0))
      continue;
    tt_builder b = tt_builder_before(*inner);
    tt_value *index = tt_linalg_index(&b, loop);
    tt_replace_op(NULL, *inner, tt_arith_addi(&b, index, tt_mixed_value(&b, tile->offsets.at[loop])));
  }
}

static tt_op *build_tile(tiler *t, tt_builder *b, const tt_op *op, box tile, tt_value *const *dests);

static tt_value *produce_part(tiler *t, tt_builder *b, const tt_op *producer, const box *part, tt_value *const *dest) {
  tt_structured s;
  tt_as_structured(producer, &s);
  box tile = whole_box(s.num_loops);
  for (int d = 0; d < part->sizes.count; d++) {
    int loop = tt_map_dim(s.maps[s.inputs.count], d);
    tile.offsets.at[loop] = part->offsets.at[d];
    tile.sizes.at[loop] = part->sizes.at[d];
    tile.cut |= (part->cut >> d & 1) << loop;
  }
  return tt_result(build_tile(t, b, producer, tile, dest));
}

/// The part of an input, or of an init of a fused input. The latter is scratch space if its elements do not matter.
static tt_value *read_part(tiler *t, tt_builder *b, const tt_structured *s, int operand, const box *part) {
  tt_value *value = s->op->operands[operand];
  bool overwritten = operand >= s->inputs.count && !tt_body_reads(s, operand) && !s->reductions;
  if (overwritten || tt_defined_by(value, TT_TENSOR_EMPTY))
    return tt_empty_tensor(b, slice_in(b, value, *part).sizes, value->type->element);
  const tt_op *producer = t->fused_inputs < MAX_FUSED_INPUTS ? fused_producer(t, s->op, operand, part->cut) : NULL;
  if (!producer)
    return extract_part(b, value, part);
  t->fused_inputs++;
  return produce_part(t, b, producer, part, NULL);
}

/// `dests` has the whole value that each init's part is to be written in, or is NULL for an op that makes an input.
static tt_op *build_tile(tiler *t, tt_builder *b, const tt_op *op, box tile, tt_value *const *dests) {
  tt_structured s;
  tt_as_structured(op, &s);
  tt_value **operands = TT_NEW_ARRAY(&t->arena, tt_value *, op->num_operands);
  for (int i = 0; i < op->num_operands; i++) {
    box part = image_of(b, &s, s.maps[i], &tile);
    tt_value *const *dest = dests && i >= s.inputs.count ? &dests[i - s.inputs.count] : NULL;
    const tt_op *producer = dest ? fused_init(t, op, i) : NULL;
    operands[i] = producer ? produce_part(t, b, producer, &part, dest)
                  : dest   ? extract_part(b, *dest, &part)
                           : read_part(t, b, &s, i, &part);
  }
  tt_builder here = *b;
  tt_builder_locate(&here, op);
  tt_op *copy = tt_clone_structured(&here, op, (tt_values){operands, op->num_operands});
  shift_indices(copy, &tile, &t->arena);
  if (t->options->made)
    t->options->made(copy, op, t->options->data);
  return copy;
}

static tt_mixed step_of(const segment *g) { return g->given_step ? tt_mixed_of(g->given_step) : tt_static(g->step); }

static void build_body(tiler *t, tt_builder *b, box tile) {
  for (int i = 0; i < t->count; i++) {
    const segment *g = &t->segments[i];
    if (g->step == TT_DYNAMIC)
      continue;
    tile.sizes.at[g->loop] = g->is_full
                                 ? tt_static(g->step)
                                 : tt_mixed_min(b, step_of(g), tt_mixed_sub(b, g->upper, tile.offsets.at[g->loop]));
    tile.cut |= UINT32_C(1) << g->loop;
  }
  t->fused_inputs = 0;
  tt_op *copy = build_tile(t, b, t->s.op, tile, t->dests);
  for (int i = 0, result = 0; i < t->s.inits.count; i++) {
    if (!tt_is_tensor(t->dests[i]->type))
      continue;
    box part = image_of(b, &t->s, t->s.maps[t->s.inputs.count + i], &tile);
    tt_value *value = copy->results[result++];
    if (part.cut) {
      tt_slice slice = slice_in(b, t->dests[i], part);
      value = tt_insert_slice(b, value, t->dests[i], &slice);
    }
    t->dests[i] = tt_cast_shaped(b, value, t->dests[i]->type);
  }
}

static tt_values tensor_dests(tiler *t) {
  tt_value **tensors = TT_NEW_ARRAY(&t->arena, tt_value *, t->s.inits.count);
  int count = 0;
  for (int i = 0; i < t->s.inits.count; i++)
    if (tt_is_tensor(t->dests[i]->type))
      tensors[count++] = t->dests[i];
  return (tt_values){tensors, count};
}

static void set_tensor_dests(tiler *t, tt_value *const *tensors) {
  for (int i = 0; i < t->s.inits.count; i++)
    if (tt_is_tensor(t->dests[i]->type))
      t->dests[i] = *tensors++;
}

/// The loops that one op stands for, from segment `first` to before `end`.
typedef struct loop_group {
  int count, end, loops[TT_MAX_DIMS];
  tt_value *lower[TT_MAX_DIMS], *upper[TT_MAX_DIMS], *step[TT_MAX_DIMS];
  uint32_t reductions;
  tt_loop_type type;
} loop_group;

static loop_group group_from(const tiler *t, tt_builder *b, int first) {
  loop_group group = {.end = first, .type = t->options->loop_type};
  for (; group.end < t->count; group.end++) {
    const segment *g = &t->segments[group.end];
    bool independent = t->independent >> g->loop & 1;
    if (!g->is_loop)
      continue;
    if (group.type == TT_PARALLEL_LOOPS && !group.count && (!independent || t->s.op->num_results))
      group.type = TT_FOR_LOOPS;
    if (group.count && (group.type == TT_FOR_LOOPS || (group.type == TT_PARALLEL_LOOPS && !independent)))
      break;
    group.lower[group.count] = tt_mixed_value(b, g->lower);
    group.upper[group.count] = tt_mixed_value(b, g->upper);
    group.step[group.count] = tt_mixed_value(b, step_of(g));
    group.reductions |= (uint32_t)!independent << group.count;
    group.loops[group.count++] = g->loop;
  }
  return group;
}

static void distribute(tt_op *loop, const loop_group *group, tt_attr *types) {
  tt_context *ctx = tt_op_context(loop);
  tt_attr *items[TT_MAX_DIMS];
  for (int i = 0; i < group->count; i++)
    items[i] = group->loops[i] < types->count ? types->items[group->loops[i]] : tt_string_attr(ctx, "none");
  tt_linalg_tiled_loop_set_distribution_types(loop, tt_list_attr(ctx, TT_ATTR_ARRAY, group->count, items));
}

static void build_nest(tiler *t, tt_builder *b, int first, box tile) {
  loop_group group = group_from(t, b, first);
  if (!group.count) {
    build_body(t, b, tile);
    return;
  }
  tt_values lower = {group.lower, group.count}, upper = {group.upper, group.count}, step = {group.step, group.count};
  tt_op *loop = group.type == TT_FOR_LOOPS ? tt_scf_for(b, *lower.at, *upper.at, *step.at, tensor_dests(t))
                : group.type == TT_PARALLEL_LOOPS
                    ? tt_scf_parallel(b, lower, upper, step, TT_NO_VALUES)
                    : tt_linalg_tiled_loop(b, lower, upper, step, TT_NO_VALUES, tensor_dests(t), group.reductions);
  if (group.type == TT_TILED_LOOP && t->options->distribution_types)
    distribute(loop, &group, t->options->distribution_types);
  tt_block *body = loop->regions[0].first;
  for (int i = 0; i < group.count; i++)
    tile.offsets.at[group.loops[i]] = tt_dynamic(body->args[i]);
  set_tensor_dests(t, body->args + group.count);
  tt_builder inside = tt_builder_at_end(body);
  build_nest(t, &inside, group.end, tile);
  if (group.type == TT_PARALLEL_LOOPS)
    tt_scf_reduce(&inside, TT_NO_VALUES, 0);
  else
    (group.type == TT_FOR_LOOPS ? tt_scf_yield : tt_linalg_yield)(&inside, tensor_dests(t));
  set_tensor_dests(t, loop->results);
}

static void build_segments(tiler *t, tt_builder *b, int level, box tile);

static void take_segment(tiler *t, tt_builder *b, int level, box tile, segment g) {
  if (tt_mixed_equal(g.lower, g.upper) && t->options->peel)
    return;
  if (!g.upper.value && !g.lower.value) {
    int64_t length = g.upper.number - g.lower.number;
    g.step = TT_MAX(TT_MIN(g.step, length), 1);
    g.is_full = length % g.step == 0;
    g.is_loop = length != g.step || !(t->options->peel || t->options->unroll);
  }
  tile.offsets.at[g.loop] = g.lower;
  t->segments[level] = g;
  build_segments(t, b, level + 1, tile);
}

/// A chain of conditions, for the cases from `first` on.
static void take_cases(tiler *t, tt_builder *b, int level, box tile, int first) {
  int loop = t->order[level];
  tt_ints cases = t->options->cases;
  int64_t bound = cases.at[first];
  bool is_last = first == cases.count - 1, is_exact = bound == cases.at[first - 1] + 1;
  segment g = t->segments[level] = (segment){loop, tt_static(0), t->ranges.at[loop], bound, false, is_exact, NULL};
  if (is_last && !is_exact) {
    build_segments(t, b, level + 1, tile);
    return;
  }
  tt_values before = tensor_dests(t);
  tt_value *range = tt_mixed_value(b, g.upper);
  tt_value *fits = tt_arith_cmpi(b, is_exact ? TT_CMPI_EQ : TT_CMPI_SLE, range, tt_constant_index(b, bound));
  tt_op *choice = tt_scf_if(b, tt_value_types(b->module, before), fits, true);
  tt_builder then = tt_builder_at_end(tt_scf_if_then(choice)), otherwise = tt_builder_at_end(tt_scf_if_else(choice));
  build_segments(t, &then, level + 1, tile);
  tt_scf_yield(&then, tensor_dests(t));
  set_tensor_dests(t, before.at);
  if (!is_last)
    take_cases(t, &otherwise, level, tile, first + 1);
  tt_scf_yield(&otherwise, tensor_dests(t));
  set_tensor_dests(t, choice->results);
}

static void build_segments(tiler *t, tt_builder *b, int level, box tile) {
  if (level == t->count) {
    build_nest(t, b, 0, tile);
    return;
  }
  int loop = t->order[level];
  int64_t step = t->options->sizes.at[loop];
  tt_mixed range = t->ranges.at[loop], zero = tt_static(0);
  if (t->options->unroll) {
    for (int64_t at = 0; at < range.number; at += step)
      take_segment(t, b, level, tile,
                   (segment){loop, tt_static(at), tt_static(TT_MIN(at + step, range.number)), step, false, true, NULL});
  } else if (t->options->cases.count) {
    take_cases(t, b, level, tile, 1);
  } else if (t->options->steps && t->options->steps[loop] && range.value) {
    take_segment(t, b, level, tile, (segment){loop, zero, range, step, true, false, t->options->steps[loop]});
  } else if (t->options->peel_first && range.value) {
    take_segment(t, b, level, tile, (segment){loop, zero, range, step, false, false, NULL});
    take_segment(t, b, level, tile, (segment){loop, tt_static(step), range, step, true, false, NULL});
  } else if (t->options->peel && step > 1) {
    tt_expr *rounded = tt_expr_scale(tt_expr_floordiv(tt_expr_dim(b->ctx, 0), step), step);
    tt_mixed middle = tt_affine_compute(b, rounded, TT_MIXED(range));
    take_segment(t, b, level, tile, (segment){loop, zero, middle, step, true, true, NULL});
    take_segment(t, b, level, tile, (segment){loop, middle, range, step, true, false, NULL});
  } else {
    take_segment(t, b, level, tile, (segment){loop, zero, range, step, true, step == 1, NULL});
  }
}

static void choose_loops(tiler *t) {
  const tt_tiling *options = t->options;
  uint32_t left = tt_tileable_loops(&t->s);
  int64_t bounds[TT_MAX_DIMS];
  tt_loop_bounds(&t->s, bounds);
  t->fuses_inits = true;
  for (int i = -options->interchange.count; i < t->s.num_loops; i++) {
    int64_t loop = i < 0 ? options->interchange.at[i + options->interchange.count] : i;
    if (loop < 0 || loop >= TT_MIN(t->s.num_loops, options->sizes.count) || !(left >> loop & 1) ||
        options->sizes.at[loop] <= 0 ||
        (options->peel && !options->cases.count && bounds[loop] != TT_DYNAMIC &&
         bounds[loop] <= options->sizes.at[loop]))
      continue;
    left &= ~(UINT32_C(1) << loop);
    t->order[t->count++] = (int)loop;
    t->fuses_inits &= t->independent >> loop & 1;
  }
}

/// Erases an op, and the structured ops that only it used.
static void erase_with_producers(tt_op *op) {
  tt_op **dead = NULL;
  arrput(dead, op);
  for (ptrdiff_t i = 0; i < arrlen(dead); i++) {
    if (!dead[i]->block || (i && !tt_is_dead(dead[i])))
      continue;
    for (int k = 0; k < dead[i]->num_operands; k++) {
      tt_op *producer = dead[i]->operands[k]->op;
      if (producer && tt_has_trait(producer, TT_TRAIT_STRUCTURED))
        arrput(dead, producer);
    }
    tt_erase_op(dead[i]);
  }
  arrfree(dead);
}

bool tt_tile(tt_op *op, const tt_tiling *tiling) {
  tiler t = {.options = tiling};
  if (!tt_as_structured(op, &t.s))
    return false;
  t.independent = tt_independent_loops(&t.s);
  choose_loops(&t);
  if (!t.count)
    return false;
  tt_builder b = tt_builder_before(op);
  t.ranges = tt_loop_ranges(&b, &t.s);
  t.dests = TT_NEW_ARRAY(&t.arena, tt_value *, t.s.inits.count);
  for (int i = 0; i < t.s.inits.count; i++) {
    const tt_op *owner = op, *producer;
    int operand = t.s.inputs.count + i;
    for (; (producer = fused_init(&t, owner, operand)); owner = producer)
      operand = producer->num_operands - 1;
    t.dests[i] = owner->operands[operand];
  }
  build_segments(&t, &b, 0, whole_box(t.s.num_loops));
  tt_values results = tensor_dests(&t);
  for (int i = 0; i < results.count; i++)
    tt_replace_all_uses(op->results[i], results.at[i]);
  erase_with_producers(op);
  tt_arena_free(&t.arena);
  return true;
}
