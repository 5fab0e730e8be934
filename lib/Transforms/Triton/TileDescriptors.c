// The limits are those of cuTensorMapEncodeTiled in the CUDA driver's reference. Beyond them, a copy traps unless it
// starts on a 16-byte boundary, a store traps on a negative coordinate, and a store writes whole 16-byte chunks.
//
// Those of block loads are under "Restrictions" in SPV_INTEL_2d_block_io, but for a stricter pitch and width.

#include "TileDescriptors.h"
#include "PlainLoops.h"
#include "tt/IR/Dialect/Triton.h"

enum { ALIGNMENT = 16, MAX_BOX = 256, MIN_ROWS = 8, MIN_ROW_BYTES = 32, STRIDE_BITS = 40 };
enum { SURFACE_ALIGNMENT = 64, LEAST_SURFACE_BYTES = 64, MOST_SURFACE_SIZE = 1 << 24, WORD_BYTES = 4 };

typedef struct describer {
  tt_tile_engine engine;
  tt_intervals *all;
  tt_guard *g;
  const tt_tile_access *access;
  bool is_store;
  int element_bytes;
  tt_tile_descriptor *out;
  tt_tile_options *options;
} describer;

static int64_t aligned_elements(const describer *d) { return ALIGNMENT / d->element_bytes; }

const char *tt_tile_shape_failure(tt_tile_engine engine, tt_type *element, tt_ints shape) {
  if (!tt_is_number_like(element) || !tt_is_power_of_two(tt_element_bits(element)) || tt_element_bits(element) < 8)
    return "its elements are not numbers of 1, 2, 4 or 8 bytes";
  if (engine == TT_BLOCK_LOADS && tt_element_bytes(element) > 2)
    return "dpas multiplies only elements of 1 or 2 bytes";
  if (shape.count > TT_MAX_DESCRIPTOR_RANK)
    return "its tile and its scalar offsets need more than 5 dimensions";
  if (shape.count < 2 || shape.at[shape.count - 2] == 1)
    return "its tile is a single row";
  // A swizzle repeats after 8 rows, and each box must start where it does.
  if (shape.at[shape.count - 2] < MIN_ROWS)
    return "its tile has fewer than 8 rows";
  if (shape.at[shape.count - 1] * tt_element_bytes(element) < MIN_ROW_BYTES)
    return "the rows of its tile are shorter than 32 bytes; make the tile wider";
  for (int i = 0; engine == TT_TMA && i < shape.count - 1; i++)
    if (shape.at[i] > MAX_BOX)
      return "its tile has more than 256 rows";
  return NULL;
}

static const char *check_shape(describer *d) {
  tt_type *element = d->access->base->type->element;
  int64_t shape[TT_MAX_TILE_RANK];
  for (int i = 0; i < d->access->rank; i++)
    shape[i] = d->access->dims[i].extent;
  const char *failure = tt_tile_shape_failure(d->engine, element, (tt_ints){shape, d->access->rank});
  if (!failure)
    d->out->tile = tt_tensor_type(d->access->rank, shape, element, NULL);
  return failure;
}

static const char *require_base(describer *d) {
  if (d->access->base->op)
    return NULL;
  d->out->base = tt_map_get(&d->all->copies, d->access->base);
  d->out->offset = tt_uniform_number(d->all, d->access->offset);
  int bytes = d->engine == TT_TMA ? ALIGNMENT : SURFACE_ALIGNMENT;
  if (tt_divisibility_hint(d->access->base) < bytes)
    tt_require_low_zeros(d->g, d->out->base, bytes);
  tt_require_multiple(d->g, d->out->offset, bytes / d->element_bytes);
  return d->g->impossible ? tt_arena_printf(d->g->arena, "its first element is not at a multiple of %d bytes", bytes)
                          : NULL;
}

static const char *require_strides(describer *d) {
  int inner = d->access->rank - 1;
  if (!tt_poly_is_uniform(d->access->dims[inner].stride))
    return "no dimension has a stride of 1";
  tt_value *unit = tt_uniform_number(d->all, d->access->dims[inner].stride);
  tt_require_at_most(d->g, tt_require_at_least(d->g, unit, 1), 1);
  if (d->g->impossible || tt_guard_knows_multiple(d->g, unit, 2))
    return "no dimension has a stride of 1";
  d->out->strides[inner] = tt_guard_constant(d->g, 1);
  for (int i = 0; i < inner; i++) {
    if (!tt_poly_is_uniform(d->access->dims[i].stride))
      continue;
    tt_value *stride = d->out->strides[i] = tt_uniform_number(d->all, d->access->dims[i].stride);
    tt_require_multiple(d->g, stride, aligned_elements(d));
    tt_require_at_least(d->g, stride, d->is_store || d->engine != TT_TMA);
    tt_require_at_most(d->g, stride, (INT64_C(1) << STRIDE_BITS) / d->element_bytes - 1);
  }
  return d->g->impossible ? "a stride is not a positive multiple of 16 bytes; pad the rows" : NULL;
}

/// A surface is no wider than its pitch, so it pays to know that the last start is a multiple of the tile's extent.
static tt_value *last_start(describer *d, const tt_tile_dim *dim, tt_value *high) {
  if (d->engine == TT_TMA || d->g->impossible || dim != &d->access->dims[d->access->rank - 1])
    return high;
  int conditions = (int)arrlen(d->g->conditions);
  tt_require_poly_multiple(d->all, dim->start, dim->extent);
  if (d->g->impossible || arrlen(d->g->conditions) > conditions) {
    tt_guard_roll_back(d->g, conditions);
    return high;
  }
  tt_value *extent = tt_guard_constant(d->g, dim->extent);
  return tt_guard_mul(d->g, tt_guard_div(d->g, high, extent), extent);
}

/// Without a mask, the size is that which just holds every tile. TMA touches only what a tile covers.
static tt_value *size_of(describer *d, const tt_tile_dim *dim, tt_interval start) {
  if (!dim->num_bounds)
    return tt_guard_plus(d->g, last_start(d, dim, start.high), dim->extent);
  tt_value *size = tt_uniform_number(d->all, dim->bounds[0]);
  for (int i = 1; i < dim->num_bounds; i++)
    size = tt_guard_min(d->g, size, tt_uniform_number(d->all, dim->bounds[i]));
  return size;
}

bool tt_may_be_empty(const tt_tile_dim *dim) {
  for (int i = 0; i < dim->num_bounds; i++) {
    const tt_term *term = dim->bounds[i]->terms;
    const tt_op *op = dim->bounds[i]->count == 1 && term->degree == 1 ? term->factors[0].value->op : NULL;
    if (op && (tt_is_remainder(op) || tt_remainder_divisor(op)))
      return true;
  }
  return false;
}

tt_value *tt_miss_if_empty(tt_builder *b, const tt_tile_dim *dim, tt_value *start, const tt_map *copies) {
  tt_value *one = tt_constant_i64(b, 1), *beyond = tt_constant_i32(b, ALIGNMENT);
  for (int i = 0; i < dim->num_bounds; i++) {
    tt_value *is_empty = tt_arith_cmpi(b, TT_CMPI_SLT, tt_poly_build(b, dim->bounds[i], one->type, copies), one);
    start = tt_arith_select(b, is_empty, beyond, start);
  }
  return start;
}

static const char *require_coordinates(describer *d) {
  for (int i = 0; i < d->access->rank; i++) {
    const tt_tile_dim *dim = &d->access->dims[i];
    tt_interval start = tt_interval_of(d->all, dim->start, NULL);
    tt_require_at_least(d->g, start.low, dim->masks_negative && !d->is_store ? INT32_MIN : 0);
    tt_require_at_most(d->g, start.high, INT32_MAX);
    tt_value *size = size_of(d, dim, start);
    if (!d->is_store && tt_may_be_empty(dim))
      size = tt_guard_max(d->g, size, tt_guard_constant(d->g, 1));
    d->out->sizes[i] = size;
    tt_require_at_least(d->g, size, 1);
    tt_require_at_most(d->g, size, INT32_MAX);
  }
  return d->g->impossible
             ? "its tile may start at a negative index, and hints do not show that it is aligned; see tl.multiple_of"
             : NULL;
}

/// The last two dimensions are a surface, and the others move its base.
static const char *require_surface(describer *d) {
  int inner = d->access->rank - 1;
  for (int i = 0; i < inner - 1; i++)
    tt_require_multiple(d->g, d->out->strides[i], SURFACE_ALIGNMENT / d->element_bytes);
  if (d->g->impossible)
    return "its matrices are not a multiple of 64 bytes apart";
  tt_value *width = d->out->sizes[inner], *pitch = d->out->strides[inner - 1];
  tt_require_at_least(d->g, width, LEAST_SURFACE_BYTES / d->element_bytes);
  tt_require_at_least(d->g, tt_guard_sub(d->g, pitch, width), 0);
  tt_require_at_most(d->g, pitch, MOST_SURFACE_SIZE / d->element_bytes);
  tt_require_at_most(d->g, d->out->sizes[inner - 1], MOST_SURFACE_SIZE);
  if (d->g->impossible)
    return "its rows overlap, are shorter than 64 bytes, or are too long or too many";
  tt_require_multiple(d->g, width, WORD_BYTES / d->element_bytes);
  tt_require_poly_multiple(d->all, d->access->dims[inner].start, WORD_BYTES / d->element_bytes);
  return d->g->impossible ? "its rows may not start and end at multiples of 4 bytes" : NULL;
}

static const char *require_whole_chunks(describer *d) {
  int inner = d->access->rank - 1;
  tt_require_poly_multiple(d->all, d->access->dims[inner].start, aligned_elements(d));
  if (d->g->impossible)
    return "its tile's rows may not start at a multiple of 16 bytes; tl.multiple_of can promise that they do";
  if (!d->is_store)
    return NULL;
  if (d->access->dims[inner].num_bounds)
    tt_require_multiple(d->g, d->out->sizes[inner], aligned_elements(d));
  return d->g->impossible ? "its rows do not end at a multiple of 16 bytes" : NULL;
}

/// Where an element is not masked off, its coordinates are within the sizes. That is often much tighter than what is
/// known of the start, so an index is replaced by coordinate - start wherever that makes the start cancel.
static tt_interval assumption_interval(describer *d, const tt_assumption *assumption) {
  tt_poly *value = assumption->value;
  tt_interval indices[TT_MAX_TILE_RANK] = {0};
  for (int i = 0; i < d->access->rank; i++) {
    const tt_tile_dim *dim = &d->access->dims[i];
    if (dim->source < 0)
      continue;
    tt_symbol index = tt_index_symbol(dim->source);
    tt_poly *shifted = tt_poly_substitute(value, index, tt_poly_sub(tt_poly_symbol(value->arena, index), dim->start));
    bool by_coordinate = assumption->if_unmasked && shifted && shifted->count <= value->count && dim->num_bounds &&
                         !tt_poly_is_int(dim->start, 0);
    tt_value *zero = tt_guard_constant(d->g, 0);
    tt_value *count = by_coordinate ? d->out->sizes[i] : tt_guard_constant(d->g, dim->extent);
    indices[dim->source] = (tt_interval){zero, tt_guard_max(d->g, tt_guard_plus(d->g, count, -1), zero)};
    value = by_coordinate ? shifted : value;
  }
  return tt_interval_of(d->all, value, indices);
}

static const char *require_assumptions(describer *d) {
  for (const tt_assumption *assumption = d->access->assumptions; assumption; assumption = assumption->next) {
    int conditions = (int)arrlen(d->g->conditions);
    tt_interval range = assumption_interval(d, assumption);
    tt_require_at_least(d->g, range.low, assumption->min);
    tt_require_at_most(d->g, range.high, assumption->max);
    if (!d->g->impossible)
      continue;
    if (!assumption->is_usual || !d->options->loop || !tt_can_test(assumption, d->options->loop))
      return "its indices may wrap around or overflow; mask them, and compute offsets in 64 bits";
    tt_guard_roll_back(d->g, conditions);
    tt_intervals_move_to(d->all, d->all->place);
    tt_assumption *test = tt_arena_copy(d->g->arena, assumption, sizeof(*assumption));
    test->next = d->options->tests;
    d->options->tests = test;
  }
  return NULL;
}

static const char *require_distinct_rows(describer *d) {
  int inner = d->access->rank - 1;
  tt_require_at_least(d->g, tt_guard_sub(d->g, d->out->strides[inner - 1], d->out->sizes[inner]), 0);
  return d->g->impossible ? "its rows overlap those of another store" : NULL;
}

const char *tt_describe_tile(tt_tile_engine engine, tt_intervals *all, tt_op *op, const tt_tile_access *access,
                             tt_tile_options *options, tt_tile_descriptor *out) {
  const char *(*const steps[])(describer *) = {check_shape,
                                               require_base,
                                               require_strides,
                                               require_coordinates,
                                               engine == TT_TMA ? require_whole_chunks : require_surface,
                                               require_assumptions};
  describer d = {
      engine, all,    all->guard, access, op->kind == TT_TRITON_STORE, tt_element_bytes(access->base->type->element),
      out,    options};
  tt_intervals_move_to(all, op);
  int conditions = (int)arrlen(d.g->conditions);
  *out = (tt_tile_descriptor){0};
  const char *failure = NULL;
  for (int i = 0; !failure && i < TT_COUNT(steps); i++)
    failure = steps[i](&d);
  if (!failure && options->distinct)
    failure = require_distinct_rows(&d);
  if (failure)
    tt_guard_roll_back(d.g, conditions);
  return failure;
}

tt_value *tt_build_tile_descriptor(tt_builder *b, const tt_tile_descriptor *descriptor) {
  int rank = descriptor->tile->rank;
  tt_value *sizes[TT_MAX_DESCRIPTOR_RANK];
  for (int i = 0; i < rank; i++)
    sizes[i] = tt_cast_int(b, descriptor->sizes[i], tt_i32(b->ctx));
  tt_value *base = tt_triton_addptr(b, descriptor->base, descriptor->offset);
  return tt_triton_make_tensor_descriptor(b, tt_descriptor_type(descriptor->tile), base, (tt_values){sizes, rank},
                                          (tt_values){descriptor->strides, rank});
}
