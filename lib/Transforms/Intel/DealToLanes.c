// Replaces XeGPU's ops on whole subgroups by the instructions that each lane runs. For each element of a whole value it
// notes which lane holds it, and in which register. So slices, packings and reshapes cost nothing, and elements pass
// between lanes only if a user needs them elsewhere, as after a transposition that no load took over.
//
// A whole value that comes from no load, product or xe.from_lanes stays as it is, and every lane has all of it. So does
// the operand of an op that cannot work on shares.
//
// Needs descriptors that are made of addresses, and passed through no control flow.

#include "Subgroups.h"

#include "tt/IR/Printer.h"
#include "tt/Transforms/Intel/Passes.h"

enum { LANES = TT_XE_LANES, LANE_BITS = 4, WORD_BYTES = 4, EVERY_LANE = -1 };

typedef struct holder {
  tt_value *registers;
  int index, lane;
} holder;

typedef struct dealer {
  tt_arena *arena;
  tt_map holders; // from a whole value to a holder for each element
} dealer;

static holder *new_holders(dealer *d, const tt_value *whole) {
  holder *holders = TT_NEW_ARRAY(d->arena, holder, whole->type->num_elements);
  tt_map_put(&d->holders, whole, holders);
  return holders;
}

/// The element of a whole value that a lane has in a register, when lanes take `unit` elements at a time.
static int64_t element_of(int lane, int64_t index, int64_t unit) {
  return (index / unit * LANES + lane) * unit + index % unit;
}

static void set_share(dealer *d, const tt_value *whole, tt_value *share, int64_t unit) {
  holder *holders = new_holders(d, whole);
  for (int index = 0; index < share->type->num_elements; index++)
    for (int lane = 0; lane < LANES; lane++)
      holders[element_of(lane, index, unit)] = (holder){share, index, lane};
}

/// `value` may be a scalar.
static const holder *holders_of(dealer *d, tt_builder *b, tt_value *value) {
  const holder *known = tt_map_get(&d->holders, value);
  if (known)
    return known;
  uint64_t bits;
  tt_op *broadcast = tt_defined_by(value, TT_VECTOR_BROADCAST);
  bool is_splat = tt_match_bits(value, &bits) || (broadcast && broadcast->operands[0]->type->num_elements == 1);
  tt_value *all = tt_is_vector(value->type) ? tt_flatten_vector(b, value)
                                            : tt_vector_broadcast(b, tt_vector_type(1, value->type), value);
  holder *holders = TT_NEW_ARRAY(d->arena, holder, value->type->num_elements);
  for (int i = 0; i < value->type->num_elements; i++)
    holders[i] = (holder){all, is_splat ? 0 : i, EVERY_LANE};
  return holders;
}

// Shares

static bool is_in_lane(holder h, int lane) { return h.lane == lane || h.lane == EVERY_LANE; }

static bool is_same_register(holder a, holder b) { return a.registers == b.registers && a.index == b.index; }

/// Entry `lane` of a table that has `bits` for each.
static tt_value *look_up(tt_builder *b, uint64_t table, int bits, tt_type *type) {
  tt_value *thread = tt_cast_int(b, tt_gpu_thread_id(b, TT_GPU_X), tt_i64(b->ctx));
  tt_value *lane = tt_arith_andi(b, thread, tt_constant_i64(b, LANES - 1));
  tt_value *shift = tt_arith_muli(b, lane, tt_constant_i64(b, bits));
  tt_value *entry = tt_arith_shrui(b, tt_constant_bits(b, lane->type, table), shift);
  return tt_cast_int(b, tt_arith_andi(b, entry, tt_constant_i64(b, tt_low_bits(bits))), type);
}

/// Gives each lane the element that `wanted` names for it, with a shuffle for each register among them.
static tt_value *fetch(tt_builder *b, const holder *wanted) {
  tt_value *result = NULL;
  for (uint32_t left = tt_low_bits(LANES), takers; left; left &= ~takers) {
    holder first = wanted[__builtin_ctz(left)];
    uint64_t sources = 0;
    bool crosses = false;
    takers = 0;
    for (int lane = 0; lane < LANES; lane++) {
      bool takes = is_same_register(wanted[lane], first);
      takers |= (uint32_t)takes << lane;
      sources |= (uint64_t)(wanted[lane].lane & (LANES - 1)) << LANE_BITS * lane;
      crosses |= takes && !is_in_lane(wanted[lane], lane);
    }
    tt_value *element = tt_vector_extract(b, first.registers, TT_INTS(first.index));
    if (crosses)
      element = tt_simt_shuffle(b, TT_SHUFFLE_IDX, element, look_up(b, sources, LANE_BITS, tt_i32(b->ctx)));
    result = result ? tt_arith_select(b, look_up(b, takers, 1, tt_i1(b->ctx)), element, result) : element;
  }
  return result;
}

static tt_value *share_of(dealer *d, tt_builder *b, tt_value *whole, int64_t unit) {
  const holder *holders = holders_of(d, b, whole);
  int count = (int)(whole->type->num_elements / LANES);
  holder *wanted = TT_NEW_ARRAY(d->arena, holder, count * LANES);
  int64_t *mask = TT_NEW_ARRAY(d->arena, int64_t, count);
  bool is_shuffle = true;
  for (int i = 0; i < count * LANES; i++) {
    wanted[i] = holders[element_of(i % LANES, i / LANES, unit)];
    mask[i / LANES] = wanted[i - i % LANES].index;
    is_shuffle &= wanted[i].registers == wanted->registers && is_in_lane(wanted[i], i % LANES) &&
                  wanted[i].index == mask[i / LANES];
  }
  if (is_shuffle)
    return tt_vector_shuffle(b, wanted->registers, wanted->registers, (tt_ints){mask, count});
  tt_value **elements = TT_NEW_ARRAY(d->arena, tt_value *, count);
  for (int i = 0; i < count; i++)
    elements[i] = fetch(b, wanted + i * LANES);
  return tt_simt_concat(b, (tt_values){elements, count});
}

static void move_elements(dealer *d, tt_builder *b, const tt_op *op) {
  const int64_t *picks = tt_vector_picks(op, d->arena), count = op->operands[0]->type->num_elements;
  const holder *first = holders_of(d, b, op->operands[0]);
  const holder *last = holders_of(d, b, op->operands[op->num_operands - 1]);
  holder *holders = new_holders(d, tt_result(op));
  for (int64_t i = 0; i < tt_result(op)->type->num_elements; i++)
    holders[i] = picks[i] < count ? first[picks[i]] : last[picks[i] - count];
}

// Products

static bool multiply(dealer *d, tt_builder *b, const tt_op *op) {
  tt_value *lhs = tt_xegpu_dpas_lhs(op), *rhs = tt_xegpu_dpas_rhs(op), *acc = tt_xegpu_dpas_acc(op);
  tt_type *type = tt_result(op)->type;
  int64_t depth = lhs->type->num_elements / TT_DPAS_ROWS;
  if (!tt_is_one_dpas(op))
    return tt_op_error(op, "no dpas instruction multiplies %s by %s", tt_type_text(lhs->type), tt_type_text(rhs->type));
  tt_value *rows = share_of(d, b, lhs, depth / LANES);
  tt_value *columns = share_of(d, b, rhs, rhs->type->rank == 3 ? rhs->type->shape[2] : 1);
  tt_value *sum = acc ? share_of(d, b, acc, 1) : tt_constant_int(b, tt_vector_type(TT_DPAS_ROWS, type->element), 0);
  set_share(d, tt_result(op), tt_xe_dpas(b, rows, columns, sum), 1);
  return true;
}

// Loads

/// The operands of xe.block_load for the first element of a descriptor's block; `x` counts elements.
typedef struct surface {
  tt_value *base, *width, *height, *pitch, *x, *y;
} surface;

static tt_value *as_i32(tt_builder *b, tt_mixed index) {
  tt_op *cast = tt_defined_by(index.value, TT_ARITH_INDEX_CAST);
  return index.value ? tt_cast_int(b, cast ? cast->operands[0] : index.value, tt_i32(b->ctx))
                     : tt_constant_i32(b, index.number);
}

static tt_value *plus(tt_builder *b, tt_value *value, int64_t number) {
  return tt_arith_addi(b, value, tt_constant_i32(b, number));
}

static bool find_surface(tt_builder *b, const tt_value *desc, surface *s) {
  const tt_op *op = desc->op;
  if (tt_defined_by(desc, TT_XEGPU_UPDATE_ND_OFFSET) && find_surface(b, op->operands[0], s)) {
    tt_mixed_list offsets = tt_xegpu_update_nd_offset_offsets(op);
    s->y = tt_arith_addi(b, s->y, as_i32(b, offsets.at[0]));
    s->x = tt_arith_addi(b, s->x, as_i32(b, offsets.at[1]));
    return true;
  }
  if (!tt_defined_by(desc, TT_XEGPU_CREATE_ND_TDESC) ||
      op->operands[0]->type != tt_address_type(b->ctx, TT_GLOBAL_SPACE))
    return false;
  tt_mixed_list offsets = tt_xegpu_create_nd_tdesc_offsets(op), shape = tt_xegpu_create_nd_tdesc_shape(op);
  tt_mixed_list strides = tt_xegpu_create_nd_tdesc_strides(op);
  if (offsets.count != 2 || desc->type->rank != 2 || !tt_mixed_is(strides.at[1], 1))
    return false;
  tt_value *bytes = tt_constant_i32(b, tt_element_bytes(desc->type->element));
  s->base = op->operands[0];
  s->width = tt_arith_muli(b, as_i32(b, shape.at[1]), bytes);
  s->height = as_i32(b, shape.at[0]);
  s->pitch = tt_arith_muli(b, as_i32(b, strides.at[0]), bytes);
  s->y = as_i32(b, offsets.at[0]);
  s->x = as_i32(b, offsets.at[1]);
  return true;
}

/// What one instruction reads.
typedef struct piece {
  tt_xe_block_form form;
  int64_t rows, columns;
} piece;

/// The form that the load names, if it divides the blocks. A load that is not transposed may also take the other,
/// since both give a lane whole columns of 16-bit elements. False if none does.
static bool choose_piece(const tt_op *load, piece *p) {
  tt_type *desc = load->operands[0]->type;
  int bits = desc->element->scalar.width;
  int64_t depth = 8 * TT_XE_BLOCK_BYTES / bits, columns = desc->shape[desc->rank - 1] * tt_tensor_desc_of(desc).count;
  piece plain = {TT_XE_PLAIN, TT_DPAS_ROWS, 2 * depth}, packed = {TT_XE_PACKED, depth, LANES};
  bool transposes = tt_block_load_transposes(load), packs = tt_xegpu_load_nd_packed(load);
  piece pieces[] = {packs ? packed : plain, packs ? plain : packed, {TT_XE_TRANSPOSED, LANES, depth}};
  if (desc->rank != 2 || (bits != 8 && bits != 16 && (bits != 32 || !transposes)))
    return false;
  for (int i = transposes ? 2 : 0; i < (transposes ? TT_COUNT(pieces) : 2); i++)
    if (desc->shape[0] % pieces[i].rows == 0 && columns % pieces[i].columns == 0)
      return *p = pieces[i], true;
  *p = plain; // whose second block then goes unused
  return !transposes && desc->shape[0] % plain.rows == 0 && columns % depth == 0;
}

bool tt_divides_into_block_loads(const tt_op *load) { return choose_piece(load, &(piece){0}); }

/// The place in a load's result of the element at a row and a column of its blocks.
static int64_t place_in_result(const tt_op *load, int64_t row, int64_t column, bool transposes, int factor) {
  tt_type *desc = load->operands[0]->type;
  int64_t block = column / desc->shape[1], length = desc->shape[!transposes];
  column %= desc->shape[1];
  int64_t outer = transposes ? column : row, inner = transposes ? row : column;
  return block * desc->num_elements + (outer / factor * length + inner) * factor + outer % factor;
}

static void note_piece(const tt_op *load, piece p, int64_t top, int64_t left, tt_value *registers, holder *holders) {
  bool transposes = tt_block_load_transposes(load);
  tt_type *desc = load->operands[0]->type;
  int factor = tt_block_load_factor(load), unit = (int)(p.columns / 2 / LANES);
  for (int lane = 0; lane < LANES; lane++)
    for (int i = 0; i < registers->type->num_elements; i++) {
      int64_t row = p.form == TT_XE_TRANSPOSED ? lane : i, column = p.form == TT_XE_TRANSPOSED ? i : lane;
      if (p.form == TT_XE_PLAIN) {
        row = i / unit % p.rows;
        column = element_of(lane, i / unit / p.rows * unit + i % unit, unit);
      }
      if (left + column < desc->shape[1] * tt_tensor_desc_of(desc).count)
        holders[place_in_result(load, top + row, left + column, transposes, factor)] = (holder){registers, i, lane};
    }
}

static bool load(dealer *d, tt_builder *b, const tt_op *op) {
  tt_type *desc = op->operands[0]->type;
  surface s;
  piece p;
  if (!find_surface(b, op->operands[0], &s))
    return tt_op_error(op, "cannot follow this load's descriptor to an address of rows with a stride of 1");
  if (!choose_piece(op, &p))
    return tt_op_error(op, "no block load of the hardware divides %s", tt_type_text(desc));
  int bytes = tt_element_bytes(desc->element), step = p.form == TT_XE_TRANSPOSED ? WORD_BYTES / bytes : 1;
  tt_type *type = tt_vector_type(TT_XE_BLOCK_BYTES / bytes, desc->element);
  tt_value *x = tt_arith_shrsi(b, s.x, tt_constant_i32(b, tt_log2((uint64_t)step)));
  holder *holders = new_holders(d, tt_result(op));
  for (int64_t top = 0; top < desc->shape[0]; top += p.rows)
    for (int64_t left = 0; left < desc->shape[1] * tt_tensor_desc_of(desc).count; left += p.columns) {
      tt_value *y = plus(b, s.y, top);
      tt_value *registers =
          tt_xe_block_load(b, type, p.form, s.base, s.width, s.height, s.pitch, plus(b, x, left / step), y);
      note_piece(op, p, top, left, registers, holders);
    }
  return true;
}

// The pass

static bool has_dealt_operand(const dealer *d, const tt_op *op) {
  for (int i = 0; i < op->num_operands; i++)
    if (tt_map_get(&d->holders, op->operands[i]))
      return true;
  return false;
}

/// The unit in which the first operand that is dealt has been, so that this one need not move.
static int64_t unit_of_operands(const dealer *d, const tt_op *op) {
  const holder *holders = NULL;
  for (int i = 0; !holders; i++)
    holders = tt_map_get(&d->holders, op->operands[i]);
  int64_t count = tt_result(op)->type->num_elements / LANES, unit = 1;
  while (unit < WORD_BYTES && count % (2 * unit) == 0 && holders[unit].lane == holders->lane)
    unit *= 2;
  return holders[unit].lane == holders->lane ? 1 : unit;
}

static void compute_on_shares(dealer *d, tt_builder *b, const tt_op *op) {
  int64_t unit = unit_of_operands(d, op);
  tt_value **shares = TT_NEW_ARRAY(d->arena, tt_value *, op->num_operands);
  for (int i = 0; i < op->num_operands; i++)
    shares[i] = tt_is_vector(op->operands[i]->type) ? share_of(d, b, op->operands[i], unit) : op->operands[i];
  tt_type *whole = tt_result(op)->type, *type = tt_vector_type(whole->num_elements / LANES, whole->element);
  set_share(d, tt_result(op), tt_result(tt_build_like(b, op, (tt_values){shares, op->num_operands}, TT_TYPES(type))),
            unit);
}

static tt_value *in_every_lane(dealer *d, tt_builder *b, const tt_value *whole, const holder *holders) {
  tt_value **elements = TT_NEW_ARRAY(d->arena, tt_value *, whole->type->num_elements);
  for (int64_t i = 0; i < whole->type->num_elements; i++) {
    elements[i] = tt_vector_extract(b, holders[i].registers, TT_INTS(holders[i].index));
    if (holders[i].lane != EVERY_LANE)
      elements[i] = tt_simt_shuffle(b, TT_SHUFFLE_IDX, elements[i], tt_constant_i32(b, holders[i].lane));
  }
  return tt_vector_shape_cast(b, whole->type, tt_simt_concat(b, (tt_values){elements, (int)whole->type->num_elements}));
}

static void deal_plain_op(dealer *d, tt_builder *b, tt_op *op) {
  tt_type *type = op->num_results == 1 && tt_is_vector(tt_result(op)->type) ? tt_result(op)->type : NULL;
  if (type && tt_only_moves_elements(op)) {
    move_elements(d, b, op);
  } else if (type && tt_is_plain_elementwise(op) && tt_is_pure(op) && type->num_elements % LANES == 0) {
    compute_on_shares(d, b, op);
  } else {
    for (int i = 0; i < op->num_operands; i++)
      if (tt_map_get(&d->holders, op->operands[i]))
        tt_set_operand(op, i, in_every_lane(d, b, op->operands[i], tt_map_get(&d->holders, op->operands[i])));
  }
}

static bool deal(dealer *d, tt_op *op) {
  tt_builder b = tt_builder_before(op);
  if (op->kind / 256 == TT_XEGPU_DPAS / 256 && tt_enclosing_op(op, TT_TRAIT_FUNCTION)->kind != TT_GPU_FUNC)
    return tt_op_error(op, "only a kernel can hold %s", op->info->name);
  if (op->kind == TT_XEGPU_LOAD_ND)
    return load(d, &b, op);
  if (op->kind == TT_XEGPU_DPAS)
    return multiply(d, &b, op);
  if (op->kind / 256 == TT_XEGPU_DPAS / 256 && !tt_has_trait(op, TT_TRAIT_VIEW))
    return tt_op_error(op, "%s cannot be dealt out to lanes; run --xegpu-expand-subgroups first", op->info->name);
  if (op->kind == TT_XE_TO_LANES) {
    tt_replace_op(NULL, op, share_of(d, &b, op->operands[0], tt_xe_to_lanes_unit(op)));
    return true;
  }
  if (has_dealt_operand(d, op))
    deal_plain_op(d, &b, op);
  if (op->kind == TT_XE_FROM_LANES)
    set_share(d, tt_result(op), op->operands[0], tt_xe_from_lanes_unit(op));
  return true;
}

bool tt_xegpu_deal_to_lanes(tt_op *function, tt_arena *arena) {
  dealer d = {arena, {.arena = arena}};
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if (!deal(&d, *op))
      return false;
  if (d.holders.entries)
    tt_erase_dead_ops(function);
  return true;
}
