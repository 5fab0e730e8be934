// Issues a producer's TMA copies. Most copy whole boxes in the plainest way. A pair may multicast them, a tensor that
// only passes through the L2 cache is evicted first, and a ragged tile leaves out the boxes beyond its tensor's end.
//
// TMA takes up to twice as long for a box that reaches beyond its tensor. If a loop's tiles all end early at the same
// place, its first lap round the ring leaves zeros beyond that place in every stage. Later trips need not write those
// again, and take boxes that end there, or soon after.
//
// Small tiles leave a producer no time for branches, so its loop has copies without those that a launch does not need.

#include "Copies.h"
#include "../Dots.h"

enum { FEWEST_PARTS = 4, FEWEST_PART_ROWS = 16, MOST_PART_ROWS = 32 };

typedef enum rarity { RAGGED, STREAMED, RARITIES } rarity;

struct tt_rare_case {
  tt_op *loop;
  rarity rarity;
  tt_value *condition; // which is known before it
};

/// The largest box that fills a run of the buffer. A tile that a pair may share has at least two.
static bool choose_box(const tt_staged_load *l, bool shared, int64_t *box) {
  tt_type *tile = tt_stage_type(l);
  int last = tile->rank - 1;
  box[last] = l->swizzle_bytes / tt_element_bytes(tile);
  for (int dim = 0; dim < last; dim++)
    box[dim] = dim == last - 1 ? TT_MIN(tile->shape[dim], TT_MAX_BOX_SIZE) : 1;
  int64_t elements = box[last] * box[last - 1];
  if (shared && elements == tile->num_elements && elements * tt_element_bytes(tile) >= INT64_C(2) * TT_TILE_ALIGNMENT)
    box[last - 1] /= 2;
  return shared && box[last] * box[last - 1] < tile->num_elements;
}

/// Whether the other block of the pair asks for the same tile.
static tt_value *peer_agrees(const tt_copier *c, tt_builder *b, const tt_op *load) {
  tt_values indices = tt_triton_descriptor_load_indices(load);
  tt_value *all = tt_constant_bool(b, true);
  for (int i = 0; i < indices.count; i++) {
    tt_value *own = tt_mapped(c->own, indices.at[i]), *peer = tt_mapped(c->peer, indices.at[i]);
    if (own != peer)
      all = tt_arith_andi(b, all, tt_arith_cmpi(b, TT_CMPI_EQ, own, peer));
  }
  return all;
}

static tt_value *note_rare(tt_copier *c, tt_op *loop, tt_value *condition, rarity rarity) {
  arrput(c->rare, ((struct tt_rare_case){loop, rarity, condition}));
  return condition;
}

static tt_value *streams(tt_copier *c, tt_op *load, tt_op *own) {
  bool may = tt_repeats_in_program(load) && !tt_is_piece(load) && c->cache_bytes > 0;
  tt_value *flag = may ? tt_pass_streams(c->variant, load, c->cache_bytes, c->arena) : NULL;
  if (!flag)
    return NULL;
  tt_op *loop = tt_enclosing_op(own, TT_TRAIT_LOOP);
  tt_builder b = tt_builder_before(loop);
  return note_rare(c, loop, tt_arith_cmpi(&b, TT_CMPI_NE, flag, tt_constant_i32(&b, 0)), STREAMED);
}

/// Puts a branch in the place of `op`, which runs where the condition fails. Returns a builder for the other side.
static tt_builder branch_around(tt_op *op, tt_value *condition) {
  tt_builder b = tt_builder_before(op);
  tt_op *choice = tt_scf_if(&b, TT_NO_TYPES, condition, true);
  b = tt_builder_at_end(tt_scf_if_else(choice));
  tt_move_before(op, tt_scf_yield(&b, TT_NO_VALUES));
  b = tt_builder_at_end(tt_scf_if_then(choice));
  return tt_builder_before(tt_scf_yield(&b, TT_NO_VALUES));
}

/// Where the condition holds, if there is one, the copy has the mark. Returns what then stands in its place.
static tt_op *mark_if(const tt_copier *c, tt_op *copy, const char *mark, tt_value *condition) {
  if (!condition)
    return copy;
  tt_builder b = branch_around(copy, condition);
  tt_set_attr(tt_clone(&b, copy, &(tt_map){.arena = c->arena}), mark, tt_unit_attr(b.ctx));
  return tt_parent_op(copy);
}

/// One of the last two dimensions, counted from the end, along which all of a loop's tiles may end early. Or 0.
static int ragged_dimension(const tt_copier *c, const tt_op *own) {
  const tt_op *loop = tt_parent_op(own);
  tt_values indices = tt_triton_descriptor_load_indices(own);
  if (!c->skips_boxes || loop->kind != TT_SCF_FOR || tt_triton_descriptor_load_desc(own)->op)
    return 0;
  for (int back = 2; back >= 1; back--)
    if (tt_may_end_early(own, back) && !tt_is_defined_within(indices.at[indices.count - back], loop))
      return back;
  return 0;
}

/// What a ragged tile copies: `count` boxes of one map, and then perhaps one of another.
typedef struct ragged_copy {
  const tt_staged_load *load;
  tt_value *descriptor, *start;
  tt_ints box;
  int axis, back;
  int64_t extent, side; // of the tile and of a box, along the axis
  tt_value *is_ragged, *count, *skipped_bytes, *edge_map;
} ragged_copy;

static int64_t line_bytes(const ragged_copy *r) { return tt_tile_bytes(tt_stage_type(r->load)) / r->extent; }

/// The launch knows where a tensor ends, and cuts a box to fit.
static void plan_edge(const tt_copier *c, tt_builder *b, ragged_copy *r, tt_value *size) {
  tt_builder before = tt_builder_before(tt_launch_return(c->variant)), *l = &before;
  tt_value *last = tt_arith_subi(l, size, tt_constant_i32(l, 1));
  tt_value *place = tt_arith_remui(l, last, tt_constant_i32(l, r->extent)), *start = tt_arith_subi(l, last, place);
  int64_t run = r->back == 1 ? TT_MAP_CHUNK_BYTES / tt_element_bytes(tt_stage_type(r->load)) : 1;
  place = tt_arith_ori(l, place, tt_constant_i32(l, run - 1));
  tt_value *beyond = tt_arith_subi(l, tt_constant_i32(l, r->extent - 1), place);
  tt_value *is_even = tt_arith_cmpi(l, TT_CMPI_EQ, beyond, tt_constant_i32(l, 0));
  start = tt_arith_select(l, is_even, tt_constant_i32(l, INT32_MIN), start);
  r->is_ragged = tt_arith_cmpi(b, TT_CMPI_EQ, r->start, tt_pass_number(b, c->variant, start));
  tt_value *count = r->side < r->extent ? tt_arith_divui(l, place, tt_constant_i32(l, r->side)) : tt_constant_i32(l, 0);
  r->count = tt_pass_number(b, c->variant, count);
  r->skipped_bytes = tt_pass_number(b, c->variant, tt_arith_muli(l, beyond, tt_constant_i32(l, line_bytes(r))));
  r->edge_map = tt_edge_map_for(c->variant, r->descriptor, r->box, r->load->swizzle_bytes, r->back);
}

/// A window ends wherever its start says, so it takes as many boxes as reach that place. Starting one takes about as
/// long as 32 rows do, and smaller ones pay only for half a tile.
static void plan_window(tt_builder *b, ragged_copy *r) {
  int64_t most = r->back == 1 ? r->extent - r->side : r->side < MOST_PART_ROWS ? r->extent / 2 : r->extent / 4 * 3;
  r->is_ragged = tt_arith_cmpi(b, TT_CMPI_SGE, r->start, tt_constant_i32(b, r->extent - most));
  tt_value *side = tt_constant_i32(b, r->side);
  tt_value *skipped = tt_arith_divui(b, tt_arith_minui(b, r->start, tt_constant_i32(b, r->extent)), side);
  r->count = tt_arith_subi(b, tt_constant_i32(b, r->extent / r->side), skipped);
  r->skipped_bytes = tt_arith_muli(b, skipped, tt_constant_i32(b, r->side * line_bytes(r)));
}

/// How many trips in a row have had the same ragged tile. A loop that has its ring to itself counts on from where it
/// stopped, if the loop around it comes to such a tile again.
static tt_value *count_like_trips(tt_op *loop, const ragged_copy *r, bool owns_ring) {
  tt_builder b = tt_builder_before(loop);
  tt_op *outer = owns_ring && tt_parent_op(loop)->kind == TT_SCF_FOR ? tt_parent_op(loop) : NULL;
  tt_value *first = tt_constant_i32(&b, 0);
  if (outer) {
    tt_builder start = tt_builder_before(outer);
    tt_value *none = tt_constant_i32(&start, -1), *shape = tt_arith_select(&b, r->is_ragged, r->count, none);
    tt_value *is_same = tt_arith_cmpi(&b, TT_CMPI_EQ, shape, tt_scf_for_add_carried(outer, none));
    tt_set_operand(tt_scf_for_yield(outer), outer->num_results - 1, shape);
    first = tt_arith_select(&b, is_same, tt_scf_for_add_carried(outer, tt_constant_i32(&start, 0)), first);
  }
  tt_value *trips = tt_scf_for_add_carried(loop, first);
  b = tt_builder_before(tt_scf_for_yield(loop));
  tt_set_operand(tt_scf_for_yield(loop), loop->num_results - 1, tt_arith_addi(&b, trips, tt_constant_i32(&b, 1)));
  if (outer)
    tt_set_operand(tt_scf_for_yield(outer), outer->num_results - 1, loop->results[loop->num_results - 1]);
  return trips;
}

/// Has the copies that `whole` is or holds take `map` where the condition holds.
static void choose_map(tt_builder *b, tt_op *whole, tt_value *condition, tt_value *map) {
  tt_value *chosen = NULL;
  for (tt_op *op = whole; op; op = tt_next_nested_op(whole, op))
    if (op->kind == TT_TTNG_ASYNC_TMA_COPY_GLOBAL_TO_LOCAL) {
      chosen = chosen ? chosen : tt_arith_select(b, condition, map, tt_ttng_async_tma_copy_global_to_local_map(op));
      tt_ttng_async_tma_copy_global_to_local_set_map(op, chosen);
    }
}

/// Has a ragged tile take other copies in the place of `whole`.
static void skip_boxes(tt_copier *c, const tt_staged_load *l, const tt_destination *to, tt_op *whole) {
  tt_op *own = tt_map_get(c->own, l->op), *loop = tt_parent_op(own);
  int back = tt_repeats_in_program(l->op) ? ragged_dimension(c, own) : 0, rank = tt_stage_type(l)->rank;
  if (!back)
    return;
  int64_t sizes[TT_MAX_RANK];
  choose_box(l, false, sizes);
  tt_values indices = tt_triton_descriptor_load_indices(own);
  ragged_copy r = {
      l,    tt_triton_descriptor_load_desc(own),           indices.at[indices.count - back], {sizes, rank}, rank - back,
      back, .extent = tt_stage_type(l)->shape[rank - back]};
  tt_values shape = tt_triton_make_tensor_descriptor_shape(tt_descriptor_at_launch(c->variant, r.descriptor));
  bool is_window = tt_is_int(shape.at[0], TT_WINDOW_PLACES) && tt_is_int(shape.at[shape.count - back], r.extent);
  if (is_window && back == 2 && r.extent >= FEWEST_PARTS * FEWEST_PART_ROWS)
    sizes[r.axis] = TT_MIN(r.extent / FEWEST_PARTS, MOST_PART_ROWS);
  r.side = sizes[r.axis];
  if (is_window && r.side == r.extent)
    return;
  tt_builder b = tt_builder_before(loop);
  if (is_window)
    plan_window(&b, &r);
  else
    plan_edge(c, &b, &r, shape.at[shape.count - back]);
  tt_value *trips = count_like_trips(loop, &r, to->owns_ring);
  b = tt_builder_before(whole);
  tt_value *has_zeros = tt_arith_cmpi(&b, TT_CMPI_UGE, trips, to->depth);
  tt_value *skips = tt_arith_andi(&b, note_rare(c, loop, r.is_ragged, RAGGED), has_zeros);
  if (r.side == r.extent && !to->is_shared_by_pair) { // which is quicker without a branch
    tt_ttng_barrier_complete(&b, to->full, tt_arith_select(&b, skips, r.skipped_bytes, tt_constant_i32(&b, 0)));
    choose_map(&b, whole, skips, r.edge_map);
    return;
  }
  b = branch_around(whole, skips);
  tt_ttng_barrier_complete(&b, to->full, r.skipped_bytes);
  if (r.side < r.extent)
    tt_ttng_async_tma_copy_boxes(&b, tt_tensor_map_for(c->variant, r.descriptor, r.box, l->swizzle_bytes), indices,
                                 to->buffer, to->full, tt_constant_i32(&b, 0), r.count, r.axis, r.box);
  if (r.edge_map)
    tt_ttng_async_tma_copy_boxes(&b, r.edge_map, indices, to->buffer, to->full, r.count, tt_constant_i32(&b, 1), r.axis,
                                 r.box);
}

void tt_copy_tile(tt_copier *c, const tt_staged_load *l, const tt_destination *to) {
  tt_op *own = tt_map_get(c->own, l->op);
  tt_builder b = tt_builder_before(own);
  int64_t sizes[TT_MAX_RANK];
  bool shared = choose_box(l, to->is_shared_by_pair, sizes);
  tt_ints box = {sizes, tt_stage_type(l)->rank};
  tt_value *descriptor = tt_triton_descriptor_load_desc(own);
  tt_value *map = descriptor->op ? tt_build_map_for(descriptor, box, l->swizzle_bytes, c->roles)
                                 : tt_tensor_map_for(c->variant, descriptor, box, l->swizzle_bytes);
  tt_value *agrees = shared ? peer_agrees(c, &b, l->op) : NULL, *evicts = streams(c, l->op, own);
  tt_op *copy = tt_ttng_async_tma_copy_global_to_local(&b, map, tt_triton_descriptor_load_indices(own), to->buffer,
                                                       to->full, box);
  if (agrees) {
    mark_if(c, copy, "multicast", agrees);
    mark_if(c, tt_scf_if_then(tt_parent_op(copy))->first, "streams", evicts);
  }
  skip_boxes(c, l, to, mark_if(c, copy, "streams", evicts));
}

/// Gives a loop a copy without its cases from `first` on, if it has any of that kind.
static void copy_without(const tt_copier *c, tt_op *loop, rarity first) {
  tt_builder b = tt_builder_before(loop);
  tt_value *never = tt_constant_bool(&b, false), *any = never;
  tt_map usual = {.arena = c->arena};
  bool has_first = false;
  for (struct tt_rare_case *rare = c->rare; rare < c->rare + arrlen(c->rare); rare++)
    if (rare->loop == loop && rare->rarity >= first) {
      any = tt_arith_ori(&b, any, rare->condition);
      tt_map_put(&usual, rare->condition, never);
      has_first |= rare->rarity == first;
    }
  if (!has_first)
    return;
  tt_value *none = tt_arith_xori(&b, any, tt_constant_bool(&b, true));
  tt_op *choice = tt_scf_if(&b, tt_value_types(b.module, tt_results(loop)), none, true);
  for (int i = 0; i < loop->num_results; i++)
    tt_replace_all_uses(loop->results[i], choice->results[i]);
  b = tt_builder_at_end(tt_scf_if_then(choice));
  tt_scf_yield(&b, tt_results(tt_clone(&b, loop, &usual)));
  b = tt_builder_at_end(tt_scf_if_else(choice));
  tt_move_before(loop, tt_scf_yield(&b, tt_results(loop)));
}

void tt_finish_copies(tt_copier *c) {
  tt_map done = {.arena = c->arena};
  for (int i = 0; i < arrlen(c->rare) && !tt_gathers_tiles(c->variant); i++) {
    for (rarity first = RAGGED; first < RARITIES && !tt_map_get(&done, c->rare[i].loop); first++)
      copy_without(c, c->rare[i].loop, first);
    tt_map_put(&done, c->rare[i].loop, c->rare[i].loop);
  }
  arrfree(c->rare);
}
