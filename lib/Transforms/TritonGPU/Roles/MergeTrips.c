// Where a loop only multiplies tiles that are short along K, has it load several at once, and multiply them in one dot.
// Rows of 32 or 64 bytes slow TMA down, and each trip has to meet the producer.
//
// The last trip may then reach beyond the loop's end. So the launch cuts each tensor off there, and the rest is zeros.
//
// Needs a variant whose descriptors are arguments, and code motion. It runs before layouts are given.

#include "../Dots.h"
#include "../Hints.h"
#include "Demand.h"

enum {
  MAX_STAGE_BYTES = 48 * 1024,
  MAX_ACROSS_WORDS = 2 * 1024, // of a tile that passes through registers, since wgmma cannot read it as it lies
  TINY_STAGE_BYTES = 8 * 1024, // with rows of a whole swizzle. Its dots take less time than meeting the producer
  MAX_TINY_BYTES = 32 * 1024,  // that such a stage grows to
};

/// A tile on its way from a load to dots, and the dimension that they sum over.
typedef struct operand {
  tt_value *tile;
  int dim;
} operand;

typedef struct merger {
  tt_op *variant, *loop;
  tt_arena *arena;
  tt_map operands; // by tile
  int64_t step;
  int64_t stage_bytes;        // of all loads
  int64_t across_words;       // of the largest that lies across K. Bytes count half, since ldmatrix reads them
  int64_t depth, depth_bytes; // of the longest K
} merger;

static bool keeps_zeros(const tt_op *op) {
  switch (op->kind) {
  case TT_ARITH_EXTF:
  case TT_ARITH_TRUNCF:
  case TT_ARITH_SITOFP:
  case TT_ARITH_UITOFP:
  case TT_TRITON_FP_TO_FP:
  case TT_TRITON_BITCAST: return true;
  default: return false;
  }
}

static int64_t elements_from(tt_type *type, int dim) {
  int64_t count = 1;
  while (dim < type->rank)
    count *= type->shape[dim++];
  return count;
}

/// The dimension of an op's operand that becomes `dim` of its result, or -1.
static int source_dim(const tt_op *op, int dim) {
  if (op->kind == TT_TRITON_TRANS)
    return (int)tt_triton_trans_order(op).at[dim];
  if (op->kind != TT_TRITON_RESHAPE)
    return keeps_zeros(op) ? dim : -1;
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  for (int d = 0; d < from->rank && !tt_triton_reshape_allow_reorder(op); d++)
    if (from->shape[d] == to->shape[dim] && elements_from(from, d) == elements_from(to, dim))
      return d;
  return -1;
}

/// Whether a scalar changes by the same known amount with each trip, modulo 2^32.
static bool find_advance(const merger *m, const tt_value *value, int depth, uint32_t *advance) {
  *advance = value == tt_scf_for_counter(m->loop) ? (uint32_t)m->step : 0;
  if (value == tt_scf_for_counter(m->loop) || !tt_is_defined_within(value, m->loop) || tt_constant_attr(value))
    return true;
  const tt_op *op = value->op;
  uint32_t other;
  int64_t factor;
  if (!op || !depth || !op->num_operands || tt_element_bits(value->type) < 32 ||
      !find_advance(m, op->operands[0], depth - 1, advance))
    return false;
  if (op->kind == TT_ARITH_MULI && tt_match_int(op->operands[1], &factor))
    *advance *= (uint32_t)factor;
  else if ((op->kind == TT_ARITH_ADDI || op->kind == TT_ARITH_SUBI) &&
           find_advance(m, op->operands[1], depth - 1, &other))
    *advance += op->kind == TT_ARITH_ADDI ? other : -other;
  else
    return op->kind == TT_ARITH_TRUNCI;
  return true;
}

/// Whether the tiles of all trips lie side by side along `dim`.
static bool walks_along(const merger *m, const tt_op *load, int dim) {
  enum { MAX_DEPTH = 8 };
  tt_values indices = tt_triton_descriptor_load_indices(load);
  tt_type *tile = tt_result(load)->type;
  const tt_op *maker = tt_descriptor_at_launch(m->variant, tt_triton_descriptor_load_desc(load));
  if (!maker || tt_triton_make_tensor_descriptor_padding(maker) != TT_PAD_ZERO || indices.count != tile->rank)
    return false;
  for (int d = 0; d < indices.count; d++) {
    uint32_t advance;
    if (!find_advance(m, indices.at[d], MAX_DEPTH, &advance) || advance != (d == dim ? tile->shape[d] : 0))
      return false;
  }
  return true;
}

static bool add_operand(merger *m, tt_value *tile, int dim) {
  for (; dim >= 0 && tile->op && tile->op->block == tt_scf_for_body(m->loop); tile = tile->op->operands[0]) {
    const operand *known = tt_map_get(&m->operands, tile);
    if (known)
      return known->dim == dim;
    tt_map_put(&m->operands, tile, tt_arena_copy(m->arena, &(operand){tile, dim}, sizeof(operand)));
    if (tile->op->kind == TT_TRITON_DESCRIPTOR_LOAD) {
      int bytes = tt_element_bytes(tile->type);
      if (dim != tile->type->rank - 1 && bytes != 2)
        m->across_words = TT_MAX(m->across_words, tt_tile_bytes(tile->type) / (bytes == 1 ? 8 : 4));
      m->stage_bytes += tt_tile_bytes(tile->type);
      return walks_along(m, tile->op, dim);
    }
    if ((dim = source_dim(tile->op, dim)) < 0)
      break;
  }
  return false;
}

/// Multiply-adds gain nothing, and a sum that the loop reads would miss trips.
static bool add_dot(merger *m, const tt_op *dot) {
  tt_value *sum = tt_result(dot);
  if (sum->type->encoding || !tt_wgmma_has_types(dot) || tt_carried_sum(dot) < 0)
    return false;
  m->depth = TT_MAX(m->depth, tt_dot_k(dot));
  m->depth_bytes = TT_MAX(m->depth_bytes, tt_dot_k(dot) * tt_element_bytes(tt_triton_dot_a(dot)->type));
  return add_operand(m, tt_triton_dot_a(dot), tt_inner_dim(sum->type->rank, TT_OPERAND_A)) &&
         add_operand(m, tt_triton_dot_b(dot), tt_inner_dim(sum->type->rank, TT_OPERAND_B));
}

static bool only_multiplies(merger *m) {
  int dots = 0;
  TT_FOR_OPS_REVERSE (op, tt_scf_for_body(m->loop)) {
    if (op->kind == TT_TRITON_DOT && !add_dot(m, op))
      return false;
    dots += op->kind == TT_TRITON_DOT;
    bool is_scalar =
        op->num_results == 1 && tt_is_scalar_integer(tt_result(op)->type) && tt_is_pure(op) && !op->num_regions;
    bool is_operand = op->num_results == 1 && tt_map_get(&m->operands, tt_result(op));
    if (op->kind != TT_TRITON_DOT && op->kind != TT_SCF_YIELD && !is_scalar && !is_operand)
      return false;
  }
  return dots && dots == m->loop->num_results;
}

static bool allows(const merger *m, int64_t factor, int64_t stage_bytes) {
  uint64_t trips;
  return factor * m->stage_bytes <= stage_bytes && factor * m->across_words <= MAX_ACROSS_WORDS &&
         factor * m->depth <= TT_MAX_BOX_SIZE &&
         (!tt_scf_for_trips(m->loop, &trips) || (trips > TT_MAX_SHORT_TRIPS && trips >= (uint64_t)(2 * factor)));
}

static int64_t choose_factor(const merger *m) {
  bool is_tiny = m->stage_bytes * TT_MAX_SWIZZLE_BYTES <= TINY_STAGE_BYTES * m->depth_bytes;
  int64_t factor = 1;
  while (allows(m, 2 * factor, is_tiny ? MAX_TINY_BYTES : MAX_STAGE_BYTES) &&
         (is_tiny || 2 * factor * m->depth_bytes <= TT_MAX_SWIZZLE_BYTES))
    factor *= 2;
  return factor;
}

static tt_type *lengthened(const operand *o, int64_t factor) {
  int64_t shape[TT_MAX_RANK];
  for (int d = 0; d < o->tile->type->rank; d++)
    shape[d] = o->tile->type->shape[d] * (d == o->dim ? factor : 1);
  return tt_with_shape(o->tile->type, o->tile->type->rank, shape);
}

/// What a launch function knows of the loop.
typedef struct launch_view {
  tt_builder b;
  tt_map first_trip;
  tt_value *upper;
  tt_value *trips; // NULL if they are known to merge evenly
} launch_view;

static tt_value *first_index(launch_view *v, const operand *o) {
  return tt_compute_at_launch(&v->b, tt_triton_descriptor_load_indices(o->tile->op).at[o->dim], &v->first_trip);
}

static bool view_from_launch(const merger *m, int64_t factor, launch_view *v) {
  tt_builder *b = &v->b;
  *b = tt_builder_before(tt_launch_return(m->variant));
  v->first_trip = tt_arguments_at_launch(b, m->variant, m->arena);
  tt_value *lower = tt_compute_at_launch(b, tt_scf_for_lower(m->loop), &v->first_trip);
  v->upper = tt_compute_at_launch(b, tt_scf_for_upper(m->loop), &v->first_trip);
  if (!lower || !v->upper || !tt_is_int(lower, 0))
    return false;
  uint64_t trips;
  if (tt_scf_for_trips(m->loop, &trips) && trips % (uint64_t)factor == 0)
    return true;
  tt_map_put(&v->first_trip, tt_scf_for_counter(m->loop), lower);
  TT_FOR_OPS (op, tt_scf_for_body(m->loop))
    if (op->kind == TT_TRITON_DESCRIPTOR_LOAD && !first_index(v, tt_map_get(&m->operands, tt_result(op))))
      return false;
  tt_value *length = tt_cast_int(b, tt_arith_maxsi(b, v->upper, lower), tt_i64(b->ctx));
  v->trips = tt_arith_ceildivui(b, length, tt_constant_i64(b, m->step));
  return true;
}

static void require_at_most(launch_view *v, tt_value *low, tt_value *high) {
  tt_require_at_launch(v->b.block->last, tt_arith_cmpi(&v->b, TT_CMPI_SLE, low, high));
}

/// A descriptor cannot be empty. If the loop makes no trip, its size does not matter.
static tt_value *cut_size(launch_view *v, const operand *o, tt_value *size) {
  tt_builder *b = &v->b;
  tt_value *first = tt_cast_int(b, first_index(v, o), v->trips->type);
  require_at_most(v, tt_constant_i64(b, 0), first);
  tt_value *length = tt_arith_muli(b, v->trips, tt_constant_i64(b, o->tile->type->shape[o->dim]));
  tt_value *end = tt_arith_addi(b, first, length);
  end = tt_arith_maxsi(b, end, tt_constant_i64(b, 1));
  return tt_cast_int(b, tt_arith_minsi(b, tt_cast_int(b, size, end->type), end), size->type);
}

static void lengthen_load(const merger *m, launch_view *v, const operand *o, int64_t factor) {
  tt_op *load = o->tile->op, *maker = tt_descriptor_at_launch(m->variant, tt_triton_descriptor_load_desc(load));
  tt_values shape = tt_triton_make_tensor_descriptor_shape(maker);
  tt_value **sizes = tt_arena_copy(m->arena, shape.at, sizeof *sizes * (size_t)shape.count);
  if (v->trips)
    sizes[o->dim] = cut_size(v, o, sizes[o->dim]);
  tt_value *descriptor = tt_triton_make_tensor_descriptor(
      &v->b, tt_descriptor_type(lengthened(o, factor)), tt_triton_make_tensor_descriptor_base(maker),
      (tt_values){sizes, shape.count}, tt_triton_make_tensor_descriptor_strides(maker));
  tt_triton_descriptor_load_set_desc(load, tt_pass_extra(m->variant, descriptor));
}

/// A large grid would spend most of its time on the zeros after a loop that is much shorter than one merged trip. Tiles
/// whose rows were long already gain so little that even a fifth is too much.
static void require_length(const merger *m, launch_view *v, int64_t factor) {
  tt_builder *b = &v->b;
  bool gains_little =
      m->depth_bytes >= TT_MAX_SWIZZLE_BYTES && tt_has_fair_hints(m->variant, tt_demand_of(m->variant).rows);
  tt_value *is_long =
      tt_arith_cmpi(b, TT_CMPI_UGT, v->trips, tt_constant_i64(b, gains_little ? 4 * factor : factor / 2));
  tt_value *rest = tt_arith_andi(b, v->trips, tt_constant_i64(b, factor - 1));
  is_long =
      gains_little ? tt_arith_ori(b, is_long, tt_arith_cmpi(b, TT_CMPI_EQ, rest, tt_constant_i64(b, 0))) : is_long;
  tt_value *is_small = tt_arith_cmpi(b, TT_CMPI_ULE, tt_count_sharers(b, b->block->last), tt_constant_i64(b, 1));
  tt_keep_to_gains(m->variant, tt_arith_ori(b, is_long, is_small));
}

static bool merge(tt_op *variant, tt_op *loop, tt_arena *arena) {
  enum { MAX_STEP = 1 << 20 };
  merger m = {variant, loop, arena, .operands = {.arena = arena}};
  if (tt_scf_for_unsigned_cmp(loop) || tt_element_bits(tt_scf_for_step(loop)->type) < 32 ||
      !tt_match_int(tt_scf_for_step(loop), &m.step) || m.step <= 0 || m.step > MAX_STEP || !only_multiplies(&m))
    return false;
  int64_t factor = choose_factor(&m);
  launch_view v = {0};
  if (factor == 1 || !view_from_launch(&m, factor, &v))
    return false;
  require_at_most(&v, v.upper, tt_constant_int(&v.b, v.upper->type, INT32_MAX - factor * m.step));
  if (v.trips)
    require_length(&m, &v, factor);
  TT_FOR_OPS (op, tt_scf_for_body(loop)) {
    const operand *o = op->num_results ? tt_map_get(&m.operands, tt_result(op)) : NULL;
    if (op->kind == TT_TRITON_DESCRIPTOR_LOAD)
      lengthen_load(&m, &v, o, factor);
    if (o)
      o->tile->type = lengthened(o, factor);
    if (op->kind == TT_TRITON_DOT)
      tt_op_remark(op, "with TMA, this dot does the work of %d trips at once", (int)factor);
  }
  tt_builder b = tt_builder_before(loop);
  tt_set_attr(loop, TT_MERGED_ATTR, tt_unit_attr(b.ctx));
  tt_scf_for_set_step(loop, tt_constant_int(&b, tt_scf_for_step(loop)->type, factor * m.step));
  return true;
}

bool tt_tritongpu_merge_trips(tt_op *variant, tt_arena *arena) {
  if (!tt_launch_function_of(variant) || tt_occupancy_of(variant))
    return true;
  bool merged = false;
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_SCF_FOR)
      merged |= merge(variant, op, arena);
  if (merged)
    tt_prune_extras(variant);
  return true;
}
