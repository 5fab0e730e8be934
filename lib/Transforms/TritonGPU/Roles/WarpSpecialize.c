// Splits a planned variant into a producer, which issues its loads through TMA or cp.async, and the consumer warps,
// which run everything else. Tiles pass between them through rings of stages in shared memory. Each stage has a "full"
// mbarrier, which counts bytes or threads, and an "empty" one, which counts the consumer warps.
//
// Both roles count their way round each ring twice, through loops and branches: the count gives the stage and the
// parity of the phase.
//
// Needs layouts and shared operands. A variant that does not fit in shared memory is erased.

#include "../Dots.h"
#include "Copies.h"
#include "Gathers.h"
#include "Rings.h"
#include "tt/Analysis/Allocation.h"

enum { BARRIER_BYTES = 8 };

typedef struct splitter {
  tt_op *variant;
  tt_arena *arena;
  tt_slice slice;
  group *groups;
  ring *rings;
  tt_map own, peer; // from the consumers' ops and values to the producer's
  tt_register_plan plan;
  tt_ring_depths depths;
  bool paired;
  tt_op *roles;
  tt_copier copier;
} splitter;

static bool choose_stages(splitter *s, tt_ring_demand demand) {
  int64_t barrier_bytes = 0;
  for (const ring *r = s->rings; r; r = r->next) {
    *(r->in_loop ? &demand.loop_bytes : &demand.once_bytes) += tt_align_up(bytes_of(r->model), TT_TILE_ALIGNMENT);
    barrier_bytes += INT64_C(2) * TT_MAX_STAGES * BARRIER_BYTES;
  }
  demand.other_bytes = tt_align_up(demand.other_bytes + barrier_bytes, TT_TILE_ALIGNMENT);
  if (!tt_choose_depths(&demand, tt_occupancy_of(s->variant), &s->depths))
    return false;
  for (ring *r = s->rings; r; r = r->next)
    r->stages = r->in_loop ? s->depths.loop[1] : s->depths.once;
  return true;
}

/// Leaves the depth of the loops' rings to the launch.
static void make_elastic(splitter *s, tt_builder *b) {
  tt_value **buffers = NULL;
  int64_t bytes = 0;
  for (const ring *r = s->rings; r; r = r->next)
    for (int i = 0; r->in_loop && i < r->model->count; i++) {
      int at = 0;
      while (at < arrlen(buffers) && tt_stage_bytes(buffers[at]->type) >= tt_stage_bytes(r->buffers[i]->type))
        at++;
      arrins(buffers, at, r->buffers[i]);
      bytes += tt_stage_bytes(r->buffers[i]->type);
    }
  tt_value *depth = tt_pass_depth(s->variant, &s->depths, bytes);
  tt_ttg_use_stages(b, depth, tt_values_of(buffers));
  arrfree(buffers);
  for (ring *r = s->rings; r; r = r->next)
    r->depth = r->in_loop ? depth : NULL;
}

static tt_value *make_barriers(tt_builder *b, int stages, int arrivals) {
  tt_type *word = tt_tensor_type(1, (int64_t[]){1}, tt_i64(b->ctx), NULL);
  tt_shared_layout layout = {.shape = tt_tile_shape_of_type(word)};
  tt_value *barriers = tt_ttg_local_alloc(b, tt_buffer_type(word, &layout, stages), NULL);
  for (int i = 0; i < stages; i++)
    tt_ttng_init_barrier(b, tt_ttg_memdesc_index(b, barriers, tt_constant_i32(b, i)), arrivals);
  return barriers;
}

static bool is_shared_by_pair(const splitter *s, const ring *r) {
  return s->paired && r->in_loop && !gathers(r->model);
}

static void make_ring(const splitter *s, tt_builder *b, ring *r) {
  for (int i = 0; i < r->model->count; i++) {
    tt_type *stage = tt_stage_type(&r->model->loads[i]);
    r->buffers[i] = tt_ttg_local_alloc(b, tt_buffer_type(stage, tt_shared_layout_of(stage), r->stages), NULL);
  }
  r->full = make_barriers(b, r->stages, gathers(r->model) ? 32 * s->plan.producer_warps : 1);
  r->empty = make_barriers(b, r->stages,
                           tt_num_warps(s->variant) * (is_shared_by_pair(s, r) ? 2
                                                       : r->by_threads         ? 32
                                                                               : 1));
}

typedef struct position {
  tt_value *stage, *parity;
} position;

static tt_value *depth_of(tt_builder *b, const ring *r) { return r->depth ? r->depth : tt_constant_i32(b, r->stages); }

/// Reads a count, and steps it on.
static position advance(tt_builder *b, const ring *r, tt_value **count) {
  tt_value *stages = depth_of(b, r), *one = tt_constant_i32(b, 1), *now = *count;
  tt_value *next = tt_arith_addi(b, now, one);
  if (!r->depth && tt_is_power_of_two(r->stages)) {
    *count = next;
    tt_value *lap = tt_arith_shrui(b, now, tt_constant_i32(b, tt_log2((uint64_t)r->stages)));
    tt_value *stage = tt_arith_andi(b, now, tt_constant_i32(b, r->stages - 1));
    return (position){stage, tt_arith_andi(b, lap, one)};
  }
  tt_value *wraps = tt_arith_cmpi(b, TT_CMPI_EQ, next, tt_arith_addi(b, stages, stages));
  *count = tt_arith_select(b, wraps, tt_constant_i32(b, 0), next);
  tt_value *second_lap = tt_arith_cmpi(b, TT_CMPI_UGE, now, stages);
  tt_value *stage = tt_arith_select(b, second_lap, tt_arith_subi(b, now, stages), now);
  return (position){stage, tt_arith_extui(b, now->type, second_lap)};
}

static tt_value *stage_for(tt_builder *b, const group *g, int i, position at) {
  tt_value *stage = tt_ttg_memdesc_index(b, g->ring->buffers[g->buffer + i], at.stage);
  tt_type *wanted = tt_stage_type(&g->loads[i]);
  return stage->type == wanted ? stage : tt_ttg_memdesc_reinterpret(b, wanted, stage);
}

static void consume(const splitter *s, tt_builder *b, const group *g, position at) {
  const ring *r = g->ring;
  bool feeds_wgmma = false;
  for (int i = 0; gathers(g) && i < g->count; i++)
    TT_FOR_USES (use, tt_result(g->loads[i].placeholder))
      feeds_wgmma |= use->op->kind != TT_TTG_LOCAL_LOAD;
  for (int i = 0; i < g->count; i++)
    tt_replace_all_uses(tt_result(g->loads[i].placeholder), stage_for(b, g, i, at));
  tt_value *full = tt_ttg_memdesc_index(b, r->full, at.stage), *empty = tt_ttg_memdesc_index(b, r->empty, at.stage);
  tt_op *first = g->first_user;
  for (tt_op *op = first->prev; op && tt_last_step(op) == g->first_user; op = op->prev)
    first = op->kind == TT_TTG_LOCAL_LOAD ? op : first;
  *b = tt_builder_before(first);
  tt_ttng_wait_barrier(b, full, at.parity);
  if (feeds_wgmma)
    tt_ttng_fence_async_shared(b);
  *b = tt_builder_after(g->last_user);
  tt_op *release = tt_ttng_arrive_barrier(b, empty, NULL);
  tt_ttng_arrive_barrier_set_cluster(release, is_shared_by_pair(s, r));
  tt_ttng_arrive_barrier_set_fence(release, g->is_loaded && !gathers(g));
  tt_ttng_arrive_barrier_set_threads(release, r->by_threads);
}

static void gather_tile(splitter *s, const load *l, tt_value *buffer, tt_value *full) {
  tt_op *op = tt_map_get(&s->own, l->op);
  tt_builder b = tt_builder_before(op);
  tt_op *copy =
      tt_ttg_async_copy_global_to_local(&b, tt_triton_load_ptr(op), buffer, tt_triton_load_mask(op), l->contiguity);
  tt_set_attr(copy, "cache", tt_op_attr(op, "cache"));
  if (full)
    tt_ttng_arrive_after_copies(&b, full);
}

static void produce(splitter *s, tt_builder *b, const group *g, position at) {
  const ring *r = g->ring;
  tt_value *full = tt_ttg_memdesc_index(b, r->full, at.stage), *empty = tt_ttg_memdesc_index(b, r->empty, at.stage);
  // A new barrier counts as having finished an odd phase, so the first lap does not wait.
  tt_op *wait = tt_ttng_wait_barrier(b, empty, tt_arith_xori(b, at.parity, tt_constant_i32(b, 1)));
  // Nothing waits for a warp that adds nothing to the stage, so it could fall a lap behind and miss its phase.
  tt_ttng_wait_barrier_set_leader(wait, !gathers(g) && s->plan.producer_warps > 1);
  if (!gathers(g))
    tt_ttng_barrier_expect(b, full, bytes_of(g));
  for (int i = 0; i < g->count; i++) {
    tt_value *buffer = stage_for(b, g, i, at);
    if (gathers(g))
      gather_tile(s, &g->loads[i], buffer, i == g->count - 1 ? full : NULL);
    else
      tt_copy_tile(&s->copier, &g->loads[i],
                   &(tt_destination){buffer, full, depth_of(b, r), is_shared_by_pair(s, r), r->groups == 1});
    const char *how = gathers(g) ? "gathered by producer warps" : "loaded by TMA";
    if (r->depth && s->depths.occupancy > 1)
      tt_op_remark(g->loads[i].op, "%s, through %d stages, or up to %d in a small grid", how,
                   s->depths.loop[s->depths.occupancy], r->stages);
    else
      tt_op_remark(g->loads[i].op, "%s, through %d stage%s", how, r->stages, r->stages == 1 ? "" : "s");
  }
}

static tt_op *leader_of(const splitter *s, const group *g, bool producer) {
  return producer ? tt_map_get(&s->own, g->loads[0].op) : g->loads[0].op;
}

static tt_value *count_through(splitter *s, const ring *r, bool producer, tt_block *block, tt_value *count);

static tt_value *count_through_control(splitter *s, const ring *r, bool producer, tt_op *op, tt_value *count) {
  if (op->kind == TT_SCF_FOR) {
    int place = op->num_results;
    tt_value *next = count_through(s, r, producer, tt_scf_for_body(op), tt_scf_for_add_carried(op, count));
    tt_set_operand(tt_scf_for_yield(op), place, next);
    return op->results[place];
  }
  if (op->kind == TT_SCF_WHILE) {
    tt_add_operand(op, count);
    for (int i = 0; i < op->num_regions; i++) {
      tt_block *block = op->regions[i].first;
      tt_add_operand(block->last, count_through(s, r, producer, block, tt_add_block_arg(block, count->type)));
    }
    return tt_add_result(op, count->type);
  }
  if (!tt_scf_if_else(op)) {
    tt_builder b = tt_builder_at_end(tt_add_block(&op->regions[1], TT_NO_TYPES));
    tt_scf_yield(&b, TT_NO_VALUES);
  }
  for (int i = 0; i < op->num_regions; i++)
    tt_add_operand(op->regions[i].first->last, count_through(s, r, producer, op->regions[i].first, count));
  return tt_add_result(op, count->type);
}

/// Gives each group of a ring in `block` its stage, and returns the count at the block's end.
static tt_value *count_through(splitter *s, const ring *r, bool producer, tt_block *block, tt_value *count) {
  tt_op *done = NULL;
  for (const group *g = s->groups; g; g = g->next) {
    tt_op *leader = leader_of(s, g, producer), *op = g->ring == r ? tt_ancestor_in_block(leader, block) : NULL;
    if (op == leader) {
      tt_builder b = tt_builder_before(op);
      position at = advance(&b, r, &count);
      if (producer)
        produce(s, &b, g, at);
      else
        consume(s, &b, g, at);
    } else if (op && op != done) {
      count = count_through_control(s, r, producer, done = op, count);
    }
  }
  return count;
}

/// Moves the kernel's ops into the first role, and copies the slice into the second.
static tt_op *make_roles(splitter *s) {
  const tt_register_plan *plan = &s->plan;
  tt_block *entry = tt_entry_of(s->variant);
  tt_builder b = tt_builder_before(entry->last);
  tt_op *roles = tt_ttg_warp_roles(&b, TT_INTS(tt_num_warps(s->variant), plan->producer_warps), 2);
  if (plan->consumer != plan->launch)
    tt_ttg_warp_roles_set_registers(roles, TT_INTS(plan->consumer, plan->producer));
  tt_block *consumer = tt_add_block(&roles->regions[0], TT_NO_TYPES);
  while (entry->first != roles)
    tt_insert_op(entry->first, consumer, NULL);
  b = tt_builder_at_end(consumer);
  tt_ttg_warp_return(&b);
  b = tt_builder_at_end(tt_add_block(&roles->regions[1], TT_NO_TYPES));
  tt_clone_slice(&b, &s->slice, consumer, &s->own, s->paired ? &s->peer : NULL);
  tt_fit_layouts(b.block, plan->producer_warps);
  if (tt_gathers(s->variant)) {
    tt_ttg_async_commit_group(&b);
    tt_ttg_async_wait(&b, 0);
  }
  tt_ttg_warp_return(&b);
  return roles;
}

static void split(splitter *s) {
  s->plan = tt_variant_registers(s->variant, tt_num_warps(s->variant));
  tt_plan_streaming(s->variant, &s->depths, s->arena);
  s->roles = s->copier.roles = make_roles(s);
  tt_builder b = tt_builder_before(s->roles);
  for (ring *r = s->rings; r; r = r->next)
    make_ring(s, &b, r);
  if (s->depths.loop[1] > s->depths.loop[s->depths.occupancy] || s->depths.streams)
    make_elastic(s, &b);
  for (ring *r = s->rings; r; r = r->next)
    for (int role = 0; role < 2; role++)
      count_through(s, r, role == 1, s->roles->regions[role].first, tt_constant_i32(&b, 0));
  tt_finish_copies(&s->copier);
  tt_erase_dead_ops(s->variant);
  tt_prune_extras(s->variant);
  tt_set_attr(s->variant, TT_NUM_WARPS_ATTR, tt_i32_attr(b.ctx, s->plan.warps));
  tt_set_attr(s->variant, "ttg.maxnreg", tt_i32_attr(b.ctx, s->plan.launch));
}

/// Leaves to the consumers the loads that are too narrow for cp.async. Returns one if there is no TMA to make up for
/// it.
static tt_op *give_back_narrow_loads(tt_op *variant, const tt_axis_info *axes) {
  tt_op *narrow = NULL;
  bool uses_tma = false;
  TT_FOR_NESTED_OPS (op, variant) {
    uses_tma |= op->kind == TT_TRITON_DESCRIPTOR_LOAD;
    if (tt_gathers(op) && !tt_gather_width(op, axes))
      tt_set_attr(narrow = op, TT_GATHER_ATTR, NULL);
  }
  return uses_tma ? NULL : narrow;
}

/// Whether all dots have few rows, as attention's do while a model decodes, or few columns.
static bool is_skinny(const tt_op *variant, bool in_rows) {
  TT_FOR_NESTED_OPS (op, variant)
    if (tt_is_dot(op) && tt_result(op)->type->shape[tt_result(op)->type->rank - 1 - in_rows] > TT_MMA_M)
      return false;
  return true;
}

static bool specialize(tt_op *variant, const tt_tritongpu_warp_specialize_options *options, tt_arena *arena) {
  const tt_axis_info *axes = tt_gathers(variant) ? tt_analyze_axes(variant, arena) : NULL;
  tt_op *narrow = give_back_narrow_loads(variant, axes);
  if (narrow) {
    tt_drop_variant(variant, narrow, "this load has no aligned runs of 4 bytes; hint at its strides and starts");
    return true;
  }
  splitter s = {variant,
                arena,
                tt_slice_loads(variant, arena),
                .own = {.arena = arena},
                .peer = {.arena = arena},
                .copier = {variant, .arena = arena, &s.own, &s.peer, options->cache_bytes, options->skip_boxes}};
  if (s.slice.obstacle || !s.slice.loads[0]) {
    tt_drop_variant(variant, s.slice.obstacle ? s.slice.obstacle : variant, "its loads cannot run ahead of the rest");
    return true;
  }
  s.paired = tt_cluster_size_of(variant) == 2 && s.slice.lengths == TT_EQUAL_LENGTHS;
  int count = 0;
  while (s.slice.loads[count])
    count++;
  load *loads = TT_NEW_ARRAY(arena, load, count);
  for (int i = 0; i < count; i++)
    loads[i] = tt_stage_load(s.slice.loads[i], axes);
  s.groups = tt_group_loads(loads, count, arena);
  s.rings = tt_assign_rings(s.groups, arena);
  tt_allocation *others = tt_allocate_shared(variant, arena);
  if (!others)
    return false;
  int64_t other_bytes = others->bytes;
  for (int i = 0; i < count; i++)
    other_bytes +=
        !tt_gathers(loads[i].op) && tt_triton_descriptor_load_desc(loads[i].op)->op ? TT_MAP_STAGING_BYTES : 0;
  // What cp.async has in flight needs room in the L1 cache, which gets what shared memory leaves.
  bool gathers_most =
      tt_variant_registers(variant, tt_num_warps(variant)).producer_warps > 1 && !tt_gathers_operand(variant);
  int most = gathers_most ? TT_MAX_STAGES / 2 : TT_MAX_STAGES;
  if (!choose_stages(&s, (tt_ring_demand){.other_bytes = other_bytes,
                                          .needs_cache = tt_stores_tiles(variant),
                                          .is_matmul = tt_sums_of_lone_dots(variant),
                                          .is_skinny = is_skinny(variant, true),
                                          .is_narrow = is_skinny(variant, false),
                                          .most_stages = (int)TT_MIN(options->max_stages, most)}))
    tt_drop_variant(variant, s.slice.loads[0], "two stages of its tiles exceed shared memory; use smaller tiles");
  else if (s.depths.loop[1] < TT_FLYING_STAGES && tt_has_unlikely_ops(variant, TT_SCF_FOR))
    tt_drop_variant(variant, s.slice.loads[0], "the plain copy of its loop leaves room for only two stages");
  else
    split(&s);
  return true;
}

bool tt_tritongpu_warp_specialize(tt_op *root, const tt_tritongpu_warp_specialize_options *options, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->block && tt_has_trait(*op, TT_TRAIT_FUNCTION) && tt_occupancy_of(*op) &&
        !specialize(*op, options, arena))
      return false;
  return true;
}
