// Gives a kernel that loops over dots a variant whose tiles are loaded and stored through tensor descriptors, which
// its launch function makes. The variant applies only where it does exactly what the kernel does.
//
// Every load that a loop's dot multiplies as it is must have a descriptor, or there is no variant. Only a matmul may
// leave some for its producer to gather. Other loads that reach dots, and stores of what comes from dots, get one if
// they can. Where the rows of a result may well be ragged, a second variant only loads through descriptors.
//
// For Ponte Vecchio only loads get one, and the variant makes them itself from numbers that the launch passes.
//
// Needs calls inlined and block pointers rewritten. It finds more after canonicalize, cse and code motion.

#include "DotTiles.h"
#include "PlainLoops.h"
#include "Reductions.h"
#include "Residuals.h"
#include "Shapes.h"
#include "Signs.h"
#include "TileDescriptors.h"
#include "TileWindows.h"
#include "UnitStrides.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Dialect/TritonNvidiaGPU.h"
#include "tt/IR/Dialect/Xe.h"
#include "tt/IR/Rewriter.h"
#include "tt/Support/LayoutPlan.h"

#include "tt/Transforms/Triton/Passes.h"
#include "tt/Transforms/Triton/Reordering.h"

#include <string.h>

/// A tensor map takes 128 bytes of the 4096 that a kernel's parameters may have.
enum { MAX_DESCRIPTORS = 24 };
enum { MAX_TRIES = 64 }; // each walks the kernel

typedef struct candidate {
  tt_op *op;
  const tt_tile_access *access;
  tt_tile_descriptor descriptor;
  tt_value *parameter;
  const tt_assumption *tests; // that the kernel makes before the loop
  int64_t pieces;             // of a residual that passes through the operands' ring, else 0
  bool is_window;
  bool is_beside; // other stores of its block go to other tiles of the same tensor
} candidate;

typedef struct specializer {
  tt_op *kernel;
  tt_arena *arena;
  tt_dot_tiles tiles;
  candidate *chosen;
  int tries;
  tt_tile_engine engine;
  const tt_axis_info *axes; // made on demand, for windows, which assume that no dividend is negative
  bool with_stores;
  bool stores_may_fail; // hints were given, and a store needs more alignment than they or the loads promise
} specializer;

static bool is_required(const specializer *s, const tt_op *op) {
  return op->kind == TT_TRITON_LOAD && tt_map_get(&s->tiles.required, tt_result(op));
}

static bool is_candidate(const specializer *s, const tt_op *op) {
  if (op->kind == TT_TRITON_LOAD)
    return tt_loads_operand(&s->tiles, op) || (s->engine == TT_TMA && tt_loads_residual(&s->tiles, op));
  return op->kind == TT_TRITON_STORE && s->with_stores && tt_stores_product(&s->tiles, op);
}

/// Finds the stores that write other tiles of the same tensor, as an epilogue in parts does.
static bool find_neighbours(specializer *s, tt_intervals *all, const candidate *c, tt_map *neighbours) {
  bool any = false;
  TT_FOR_OPS (other, c->op->block)
    if (other != c->op && other->kind == TT_TRITON_STORE && is_candidate(s, other) &&
        tt_tiles_are_beside(c->access, tt_tile_access_of(all->analysis, other))) {
      tt_map_put(neighbours, other, other);
      any = true;
    }
  return any;
}

static bool is_on_device(const candidate *c) { return c->is_window && tt_is_device_window(c->access); }

/// The loop around a load, if it may get a plain copy. No later access may then depend on what it carries.
static tt_op *copyable_loop(const specializer *s, const tt_op *op) {
  if (!is_required(s, op))
    return NULL;
  tt_op *loop = tt_enclosing_op(op, TT_TRAIT_LOOP);
  for (int i = 0; i < loop->num_results; i++)
    if (loop->results[i]->uses && !tt_is_float_like(loop->results[i]->type) &&
        !tt_map_get(&s->tiles.products, tt_scf_for_yield(loop)->operands[i]))
      return NULL;
  return loop;
}

static bool can_build_map(const specializer *s, const candidate *c) {
  const tt_op *loop = copyable_loop(s, c->op);
  int built = 0;
  for (int i = 0; i < arrlen(s->chosen); i++)
    built += is_on_device(&s->chosen[i]);
  return loop && built < TT_MAX_BUILT_MAPS && tt_window_is_steady(c->access, loop);
}

/// Returns NULL, or why the access stays as it is.
static const char *try_form(specializer *s, tt_intervals *all, candidate c) {
  tt_op *op = c.op;
  if (c.access->failure)
    return c.access->failure;
  if (is_on_device(&c) && !can_build_map(s, &c))
    return "its base or a stride depends on memory";
  tt_map neighbours = {.arena = s->arena};
  c.is_beside = op->kind == TT_TRITON_STORE && !c.is_window && find_neighbours(s, all, &c, &neighbours);
  tt_op *partner = tt_other_half_of_update(op);
  if (partner)
    tt_map_put(&neighbours, partner, partner);
  const tt_op *obstacle = tt_find_ordering_obstacle(s->kernel, op, c.access->base, &neighbours, s->arena);
  if (obstacle)
    return tt_arena_printf(s->arena, "it must stay in order with a %s of this kernel", obstacle->info->name);
  int alignments = tt_guard_count_alignments(all->guard);
  tt_tile_options options = {.distinct = c.is_beside, .loop = copyable_loop(s, op)};
  const char *failure = tt_describe_tile(s->engine, all, op, c.access, &options, &c.descriptor);
  c.tests = options.tests;
  if (!failure && op->kind == TT_TRITON_LOAD && tt_needs_pieces(&s->tiles, op)) {
    c.descriptor.tile = tt_piece_of(c.descriptor.tile, s->tiles.largest_bytes);
    c.pieces = tt_result(op)->type->num_elements / c.descriptor.tile->num_elements;
  }
  if (!failure)
    arrput(s->chosen, c);
  s->stores_may_fail |= op->kind == TT_TRITON_STORE && tt_divisibility_hint(c.access->base) > 1 &&
                        tt_guard_count_alignments(all->guard) > alignments;
  return failure;
}

static const tt_axis_info *axes_of(specializer *s) {
  return s->axes = s->axes ? s->axes : tt_analyze_natural_axes(s->kernel, s->arena);
}

static const char *try_window(specializer *s, tt_intervals *all, tt_op *op, const tt_tile_access **window) {
  *window = tt_movable_window(op, *window, axes_of(s), s->arena);
  return try_form(s, all, (candidate){.op = op, .access = *window, .is_window = true});
}

/// A strip spares the producer its arithmetic in each trip, and lets trips merge.
static bool takes_strip(specializer *s, tt_intervals *all, tt_op *op, bool cuts_clamps) {
  if (!is_required(s, op) || s->tiles.chains)
    return false;
  const tt_tile_access *strip = tt_tile_strip_of(all->analysis, op, cuts_clamps);
  return !strip->failure && !tt_is_device_window(strip) && !try_window(s, all, op, &strip);
}

/// Short tiles gain from merged trips, which need a tensor that ends where the loop does. One whose rows hold several
/// matrices does not.
static bool walks_past_its_end(const tt_op *op, const tt_tile_access *tile) {
  const tt_op *loop = tt_parent_op(op);
  for (int i = 0; loop->kind == TT_SCF_FOR && i < tile->rank; i++) {
    const tt_tile_dim *dim = &tile->dims[i];
    tt_symbol counter = {TT_SYMBOL_VARYING, 0, tt_scf_for_counter(loop)};
    tt_poly *first = tt_poly_substitute(dim->start, counter, tt_poly_constant(dim->start->arena, 0));
    if (!tt_poly_equal(first, dim->start) && !tt_poly_is_uniform(first))
      return dim->extent * tt_element_bytes(tile->base->type->element) < TT_LONG_ROW_BYTES;
  }
  return false;
}

static const char *try_candidate(specializer *s, tt_intervals *all, tt_op *op) {
  if (arrlen(s->chosen) == MAX_DESCRIPTORS || ++s->tries > MAX_TRIES)
    return "the kernel has too many tiled accesses";
  const tt_tile_access *tile = tt_tile_access_of(all->analysis, op);
  if (s->engine == TT_TMA && walks_past_its_end(op, tile) && takes_strip(s, all, op, true))
    return NULL;
  const char *failure = try_form(s, all, (candidate){.op = op, .access = tile});
  // A cut rests on the stores' masks, of which the guard may know too little. The index must then not wrap.
  const char *reason = failure;
  for (int cuts_clamps = 1; failure && s->engine == TT_TMA && cuts_clamps >= 0; cuts_clamps--) {
    const tt_tile_access *window = tt_tile_window_of(all->analysis, op, cuts_clamps);
    if (window->failure)
      break;
    if (takes_strip(s, all, op, cuts_clamps))
      return NULL;
    failure = try_window(s, all, op, &window);
    reason = window->failure ? reason : failure;
    if (!window->is_clamped)
      break;
  }
  return reason;
}

/// A matmul's producer can gather an operand whose rows fill lines of the cache, in whole chunks. With shorter rows or
/// fewer bytes in a trip, the general kernel's many blocks are faster.
static bool may_gather(specializer *s, const tt_op *load) {
  if (s->engine != TT_TMA || s->tiles.chains || s->tiles.required_bytes < TT_MIN_GATHER_BYTES)
    return false;
  tt_type *tile = tt_result(load)->type;
  for (int dim = 0; dim < tile->rank; dim++) {
    int width = tt_access_width(axes_of(s), tt_triton_load_ptr(load), tt_triton_load_mask(load), dim);
    if (width * tt_element_bytes(tile) >= TT_ACCESS_BYTES)
      return tile->shape[dim] * tt_element_bytes(tile) >= TT_CACHE_LINE_BYTES;
  }
  return false;
}

/// Tries the required candidates or the others, and returns whether none rules the variant out.
static bool choose(specializer *s, tt_intervals *all, bool required) {
  bool complete = true;
  TT_FOR_NESTED_OPS (op, s->kernel) {
    if (is_required(s, op) != required || !(required || is_candidate(s, op)))
      continue;
    const char *failure = try_candidate(s, all, op);
    if (failure)
      tt_op_remark(op, "this %s cannot use %s: %s", op->kind == TT_TRITON_LOAD ? "load" : "store",
                   s->engine == TT_TMA ? "TMA" : "block loads", failure);
    complete &= !failure || (required && may_gather(s, op));
  }
  return complete;
}

/// The tile without its dimensions of size 1, as the descriptor orders it and as the op does.
typedef struct arrangement {
  int rank;
  int64_t stored[TT_MAX_TILE_RANK], used[TT_MAX_TILE_RANK];
  int64_t to_stored[TT_MAX_TILE_RANK], to_used[TT_MAX_TILE_RANK];
} arrangement;

static arrangement arrangement_of(const tt_tile_access *access) {
  const tt_tile_dim *dims = access->dims;
  while (dims->source < 0)
    dims++;
  arrangement a = {.rank = access->rank - (int)(dims - access->dims)};
  for (int i = 0; i < a.rank; i++) {
    int place = 0;
    for (int j = 0; j < a.rank; j++)
      place += dims[j].source < dims[i].source;
    a.stored[i] = a.used[place] = dims[i].extent;
    a.to_stored[i] = place;
    a.to_used[place] = i;
  }
  return a;
}

/// Reshapes to `from`, transposes that to `to`, and reshapes to `type`. The builders fold the steps that do nothing.
static tt_value *rearrange(tt_builder *b, tt_value *tile, const int64_t *from, tt_ints order, const int64_t *to,
                           tt_type *type) {
  tile = tt_triton_reshape(b, tt_tensor_type(order.count, from, type->element, NULL), tile);
  tile = tt_triton_trans(b, tt_tensor_type(order.count, to, type->element, NULL), tile, order);
  return tt_triton_reshape(b, type, tile);
}

static tt_attr *ragged_mark(const candidate *c, tt_value *const *starts) {
  int64_t bits = 0, size;
  for (int i = c->access->rank - 2; i < c->access->rank; i++) {
    const tt_tile_dim *dim = &c->access->dims[i];
    bool is_even = tt_match_int(c->descriptor.sizes[i], &size) && size % dim->extent == 0;
    bits = 2 * bits + (c->is_window && !tt_walks_along(dim) ? !tt_is_int(starts[i], 0) : dim->num_bounds && !is_even);
  }
  return bits ? tt_i32_attr(c->descriptor.tile->ctx, bits) : NULL;
}

static tt_value *load_whole(tt_builder *b, const candidate *c, const tt_op *old, tt_values indices) {
  tt_value *tile = tt_triton_descriptor_load(b, c->descriptor.tile, c->parameter, indices);
  tt_set_attr(tile->op, "cache", tt_op_attr(old, "cache"));
  tt_set_attr(tile->op, "evict", tt_op_attr(old, "evict"));
  tt_set_attr(tile->op, TT_RAGGED_ATTR, ragged_mark(c, indices.at));
  return tile;
}

static void use_descriptor(const candidate *c, const tt_map *copies, tt_map *firsts) {
  tt_op *op = tt_map_get(copies, c->op);
  tt_builder b = tt_builder_before(op);
  tt_value *starts[TT_MAX_DESCRIPTOR_RANK];
  if (c->is_window)
    tt_place_window(op, c->access, copies, firsts, starts);
  for (int i = 0; i < c->access->rank; i++) {
    const tt_tile_dim *dim = &c->access->dims[i];
    if (!c->is_window)
      starts[i] = tt_poly_build(&b, dim->start, tt_i32(b.ctx), copies);
    if (op->kind == TT_TRITON_LOAD && tt_may_be_empty(dim))
      starts[i] = tt_miss_if_empty(&b, dim, starts[i], copies);
  }
  tt_values indices = {starts, c->access->rank};
  arrangement a = arrangement_of(c->access);
  if (op->kind == TT_TRITON_STORE) {
    tt_value *tile = tt_triton_store_value(op);
    tile = rearrange(&b, tile, a.used, (tt_ints){a.to_stored, a.rank}, a.stored, c->descriptor.tile);
    tt_op *store = tt_triton_descriptor_store(&b, c->parameter, tile, indices);
    tt_set_attr(store, TT_BESIDE_ATTR, c->is_beside ? tt_unit_attr(b.ctx) : NULL);
    tt_erase_op(op);
    return;
  }
  tt_value *tile = c->pieces ? tt_load_pieces(&b, c->parameter, c->descriptor.tile, indices, c->pieces)
                             : load_whole(&b, c, op, indices);
  tt_replace_op(NULL, op, rearrange(&b, tile, a.stored, (tt_ints){a.to_used, a.rank}, a.used, tt_result(op)->type));
}

/// A number of the launch function, as the variant at `b` has it.
static tt_value *passed_number(tt_variant_builder *v, tt_builder *b, tt_value *number) {
  if (tt_constant_attr(number))
    return tt_arith_constant(b, tt_constant_attr(number));
  if (!tt_map_get(&v->copies, number))
    tt_map_put(&v->copies, number, tt_add_variant_argument(v, number));
  return tt_map_get(&v->copies, number);
}

static tt_value *make_in_variant(tt_variant_builder *v, tt_tile_descriptor descriptor) {
  tt_builder b = tt_builder_at_start(v->variant->regions[0].first);
  descriptor.base = b.block->args[descriptor.base->index];
  descriptor.offset = passed_number(v, &b, descriptor.offset);
  for (int i = 0; i < descriptor.tile->rank; i++) {
    descriptor.sizes[i] = passed_number(v, &b, descriptor.sizes[i]);
    descriptor.strides[i] = passed_number(v, &b, descriptor.strides[i]);
  }
  return tt_build_tile_descriptor(&b, &descriptor);
}

static tt_value *parameter_for(specializer *s, tt_variant_builder *v, const candidate *c) {
  for (const candidate *earlier = s->chosen; earlier < c; earlier++)
    if (!is_on_device(earlier) && !memcmp(&earlier->descriptor, &c->descriptor, sizeof(c->descriptor)))
      return earlier->parameter;
  if (s->engine == TT_BLOCK_LOADS)
    return make_in_variant(v, c->descriptor);
  return tt_add_variant_argument(v, tt_build_tile_descriptor(&v->b, &c->descriptor));
}

static void test_in_kernel(const candidate *c, const tt_map *copies, tt_map *choices) {
  tt_op *loop = tt_enclosing_op(tt_map_get(copies, c->op), TT_TRAIT_LOOP);
  for (const tt_assumption *test = c->tests; test; test = test->next) {
    tt_builder b = tt_before_tests(loop, choices);
    tt_test_before_loop(loop, tt_build_test(&b, test, c->access, copies), choices);
  }
}

static bool is_chosen(const specializer *s, const tt_op *op) {
  for (int i = 0; i < arrlen(s->chosen); i++)
    if (s->chosen[i].op == op)
      return true;
  return false;
}

static void build_variant(specializer *s, tt_variant_builder *v, tt_intervals *all) {
  tt_copy_kernel(v);
  tt_map firsts = {.arena = s->arena}, choices = {.arena = s->arena};
  candidate *end = s->chosen + arrlen(s->chosen);
  for (candidate *c = s->chosen; c < end; c++)
    c->parameter = is_on_device(c) ? tt_make_device_window(tt_map_get(&v->copies, c->op), c->access, c->descriptor.tile,
                                                           &v->copies, &choices)
                                   : parameter_for(s, v, c);
  for (candidate *c = s->chosen; c < end; c++)
    test_in_kernel(c, &v->copies, &choices);
  for (candidate *c = s->chosen; c < end; c++)
    use_descriptor(c, &v->copies, &firsts);
  TT_FOR_NESTED_OPS (op, s->kernel)
    if (is_required(s, op) && !is_chosen(s, op))
      tt_set_attr(tt_map_get(&v->copies, op), TT_OPERAND_ATTR, tt_unit_attr(v->b.ctx));
  tt_unsign_band_divisions(v, all);
  tt_finish_variant(v, tt_guard_build(all->guard));
  tt_patterns patterns = {.canonicalize = true, .data = s->arena};
  tt_patterns_add(&patterns, TT_TRITON_REDUCE, tt_scale_after_maximum);
  tt_apply_patterns(v->variant, &patterns);
}

static void specialize(tt_op *kernel, tt_tile_engine engine, bool with_stores, tt_arena *arena) {
  specializer s = {kernel, arena, tt_find_dot_tiles(kernel, arena), .engine = engine, .with_stores = with_stores};
  if (!s.tiles.required_bytes)
    return;
  tt_variant_builder v = tt_begin_variant(kernel, s.engine == TT_TMA ? "tma" : "blocks", arena);
  tt_guard guard = tt_guard_create(&v.b, arena);
  tt_unit_stride *strides = engine == TT_TMA ? tt_assume_unit_strides(&v, &guard) : NULL;
  tt_intervals all = tt_intervals_create(&guard, tt_analyze_tiles(kernel, arena), &v);
  if (choose(&s, &all, true) && arrlen(s.chosen)) {
    choose(&s, &all, false);
    tt_op **assumptions = tt_divides_tensors(kernel) ? tt_assume_signs(&v, &guard, arena) : NULL;
    build_variant(&s, &v, &all);
    tt_forget_unit_strides(strides);
    tt_forget_signs(kernel, assumptions);
  } else {
    tt_forget_unit_strides(strides);
    tt_discard_variant(&v);
  }
  tt_guard_destroy(&guard);
  arrfree(s.chosen);
  if (s.stores_may_fail)
    specialize(kernel, engine, false, arena);
}

bool tt_triton_specialize_tiles(tt_op *kernel, tt_arena *arena) {
  if (!tt_may_have_variants(kernel) || tt_first_variant(kernel))
    return true;
  tt_tile_engine engine = tt_has_block_loads(kernel) ? TT_BLOCK_LOADS : TT_TMA;
  specialize(kernel, engine, engine == TT_TMA, arena);
  return true;
}
