// Carries out the plans of tt/Support/LayoutPlan.h: accesses to shared memory, shuffles, and exchanges in rounds.

#include "Lowering.h"

tt_value *tt_emit_buffer(tt_lowering *l, const tt_op *op) {
  tt_value *base = tt_simt_shared_memory(l->b);
  return tt_simt_ptradd(l->b, base, tt_constant_i32(l->b, tt_buffer_of(l->allocation, op)->offset), 1);
}

static tt_linear_map masked_bytes(tt_linear_map map, uint32_t mask, int element_bytes) {
  for (int i = 0; i < map.count; i++)
    map.bases[i] = (map.bases[i] & mask) * (uint32_t)element_bytes;
  return map;
}

/// In the bits that no thread flips, XOR is the same as adding.
tt_value *tt_emit_shared_addresses(tt_lowering *l, tt_value *base, const tt_linear_map *thread_offset,
                                   const tt_linear_map *access_offset, uint32_t origin, int element_bytes) {
  tt_builder *b = l->b;
  int count = 1 << access_offset->count;
  uint32_t varying = tt_linear_image_bits(thread_offset);
  tt_linear_map threads = masked_bytes(*thread_offset, varying, element_bytes);
  tt_linear_map flipped = masked_bytes(*access_offset, varying, element_bytes);
  tt_linear_map added = masked_bytes(*access_offset, ~varying, element_bytes);

  tt_value *offset = tt_emit_linear(b, &threads, l->thread);
  offset = tt_arith_xori(b, offset, tt_constant_i32(b, (origin & varying) * (uint32_t)element_bytes));
  if (tt_linear_image_bits(&flipped)) {
    offset = tt_emit_splat(b, offset, count);
    offset = tt_arith_xori(b, offset, tt_emit_table(b, &flipped));
    base = tt_emit_splat(b, base, count);
  }
  tt_value *addresses = tt_emit_splat(b, tt_simt_ptradd(b, base, offset, 1), count), *table = tt_emit_table(b, &added);
  table = tt_arith_xori(b, table, tt_constant_int(b, table->type, (origin & ~varying) * (uint32_t)element_bytes));
  return tt_simt_ptradd(b, addresses, table, 1);
}

static tt_value *plan_addresses(tt_lowering *l, tt_value *base, const tt_access_plan *plan, uint32_t origin,
                                tt_type *type) {
  return tt_emit_shared_addresses(l, base, &plan->thread_offset, &plan->access_offset, origin, tt_element_bytes(type));
}

/// The elements come in the plan's order.
static tt_value *load_planned(tt_lowering *l, tt_value *base, const tt_access_plan *plan, uint32_t origin,
                              tt_type *element) {
  tt_type *stored = tt_stored_type(element);
  tt_value *addresses = plan_addresses(l, base, plan, origin, stored), *loaded;
  if (plan->kind == TT_ACCESS_VECTOR) {
    loaded = tt_simt_load(l->b, tt_vector_type(1 << plan->registers.count, stored), addresses, NULL, NULL);
  } else {
    tt_value **parts = TT_NEW_ARRAY(l->arena, tt_value *, tt_access_count(plan));
    for (int n = 0; n < tt_access_count(plan); n++)
      parts[n] = tt_ptx_ldmatrix(l->b, tt_vector_type(1 << plan->width_bits, stored),
                                 tt_emit_element(l->b, addresses, n), plan->kind == TT_ACCESS_MATRIX_TRANSPOSED);
    loaded = tt_simt_concat(l->b, (tt_values){parts, tt_access_count(plan)});
  }
  return tt_emit_from_stored(l->b, loaded, element);
}

/// Stores the plan's registers, flipped by `flip`, if `condition` holds. For matrices, it is the same across a warp.
static void store_planned(tt_lowering *l, tt_value *base, const tt_access_plan *plan, tt_value *vector, uint32_t flip,
                          tt_value *condition) {
  tt_value *stored = tt_emit_to_stored(l->b, tt_emit_pick(l->b, vector, &plan->registers, flip));
  tt_value *addresses = plan_addresses(l, base, plan, 0, stored->type);
  if (plan->kind == TT_ACCESS_VECTOR) {
    tt_simt_store(l->b, addresses, stored, tt_emit_splat(l->b, condition, tt_access_count(plan)));
    return;
  }
  tt_builder b = tt_emit_if(l->b, condition);
  for (int n = 0; n < tt_access_count(plan); n++) {
    tt_value *address = tt_emit_element(&b, addresses, n);
    tt_value *part = tt_emit_slice(&b, stored, n << plan->width_bits, 1 << plan->width_bits, 1);
    tt_ptx_stmatrix(&b, address, part, plan->kind == TT_ACCESS_MATRIX_TRANSPOSED);
  }
}

tt_value *tt_emit_load_tile(tt_lowering *l, tt_value *base, const tt_linear_map *offsets, uint32_t origin,
                            const tt_layout *layout, tt_type *element) {
  tt_access_mode mode = l->chip->matrix_loads ? TT_MATRIX_LOAD : TT_VECTORS_ONLY;
  // The origin must keep runs aligned, as a warp's must. So the plan is made for twice the warps.
  tt_layout doubled = *layout;
  tt_linear_map places = *offsets;
  tt_linear_append(&doubled.warp, 1u << places.count);
  tt_linear_append(&places, origin);
  tt_access_plan plan = tt_plan_access(&doubled, &places, tt_element_bytes(element), mode);
  plan.thread_offset.count--;
  return tt_emit_unpick(l->b, load_planned(l, base, &plan, origin, element), &plan.registers);
}

void tt_emit_store_tile(tt_lowering *l, tt_value *base, const tt_linear_map *offsets, const tt_layout *layout,
                        tt_value *vector) {
  tt_access_mode mode = l->chip->matrix_stores ? TT_MATRIX_STORE : TT_VECTORS_ONLY;
  tt_access_plan plan = tt_plan_access(layout, offsets, tt_element_bytes(vector->type), mode);
  store_planned(l, base, &plan, vector, 0, tt_emit_is_owner(l, layout));
}

/// Element i of the result is element `i ^ map(thread)`: one select for each bit of the thread's number.
static tt_value *flip_by_thread(tt_lowering *l, tt_value *vector, const tt_linear_map *map) {
  tt_linear_map same = tt_linear_from_mask((uint32_t)tt_register_count(vector) - 1);
  for (int i = 0; i < map->count; i++) {
    if (!map->bases[i])
      continue;
    tt_value *flipped = tt_emit_pick(l->b, vector, &same, map->bases[i]);
    vector = tt_arith_select(l->b, tt_emit_thread_is(l, 1u << i, 0), vector, flipped);
  }
  return vector;
}

/// For a map to registers, the map to the words that hold them once they are put in `order` and packed.
static tt_linear_map to_words(const tt_linear_map *map, int first_basis, const tt_linear_map *order, int word_bits) {
  tt_linear_map inverse = tt_linear_invert(order, order->count), words = {0};
  for (int i = first_basis; i < map->count; i++)
    tt_linear_append(&words, tt_linear_apply(&inverse, map->bases[i]) >> word_bits);
  return words;
}

/// All `count` bits of a register number, the first `word_bits` of them as in `steps`.
static tt_linear_map word_order(const tt_linear_map *steps, int word_bits, int count) {
  tt_linear_map word = *steps;
  word.count = word_bits;
  tt_linear_map rest = tt_linear_from_mask(tt_low_bits(count) & ~tt_linear_image_bits(&word));
  return tt_linear_concat(&word, &rest);
}

static tt_value *pack_words(tt_builder *b, tt_value *vector, int word_bits) {
  tt_type *word = tt_int_type(b->ctx, tt_element_bits(vector->type) << word_bits);
  return word_bits ? tt_vector_bitcast(b, tt_vector_type(tt_register_count(vector) >> word_bits, word), vector)
                   : vector;
}

/// The highest bits of a step choose the lane, so neighbouring steps share one op.
static tt_value *shuffle_words(tt_lowering *l, const tt_shuffle_plan *plan, tt_value *words) {
  tt_linear_map lanes = {0};
  for (int i = plan->word_bits; i < plan->lane.step.count; i++)
    if (plan->lane.step.bases[i])
      tt_linear_append(&lanes, plan->lane.step.bases[i]);
  int groups = 1 << lanes.count, size = tt_register_count(words) / groups;
  tt_value *first = tt_emit_linear(l->b, &plan->lane.thread, l->thread);
  tt_value **parts = TT_NEW_ARRAY(l->arena, tt_value *, groups);
  for (int i = 0; i < groups; i++) {
    tt_value *lane = tt_arith_xori(l->b, first, tt_constant_i32(l->b, tt_linear_apply(&lanes, (uint32_t)i)));
    parts[i] = tt_simt_shuffle(l->b, TT_SHUFFLE_IDX, tt_emit_slice(l->b, words, i * size, size, 1), lane);
  }
  return tt_simt_concat(l->b, (tt_values){parts, groups});
}

tt_value *tt_emit_shuffles(tt_lowering *l, const tt_shuffle_plan *plan, tt_value *vector) {
  tt_builder *b = l->b;
  tt_type *element = vector->type->element;
  int word_bits = plan->word_bits;
  tt_linear_map order = word_order(&plan->sent.step, word_bits, tt_log2((uint64_t)tt_register_count(vector)));
  tt_value *words = pack_words(b, tt_emit_to_stored(b, tt_emit_pick(b, vector, &order, 0)), word_bits);
  tt_linear_map flips = to_words(&plan->sent.thread, 0, &order, word_bits);
  words = flip_by_thread(l, words, &flips);

  tt_linear_map sent = to_words(&plan->sent.step, word_bits, &order, word_bits);
  words = tt_emit_pick(b, words, &sent, 0);
  if (!plan->own_lane)
    words = shuffle_words(l, plan, words);

  flips = to_words(&plan->received.thread, 0, &plan->received.step, word_bits);
  words = flip_by_thread(l, words, &flips);
  if (word_bits)
    words = tt_vector_bitcast(b, tt_vector_type(1 << plan->received.step.count, tt_stored_type(element)), words);
  return tt_emit_unpick(b, tt_emit_from_stored(b, words, element), &plan->received.step);
}

static tt_value *operand_buffer(tt_lowering *l, const tt_op *op, const tt_exchange_plan *plan, int operand) {
  tt_value *base = tt_emit_buffer(l, op);
  return tt_simt_ptradd(l->b, base, tt_constant_i32(l->b, operand * plan->bytes), 1);
}

static void store_round(tt_lowering *l, const tt_op *op, tt_value *const *values, uint32_t sender, uint32_t round) {
  const tt_transfer *transfer = tt_transfer_of(l->allocation, op);
  const tt_exchange_plan *plan = &transfer->plan.exchange;
  tt_linear_map threads = tt_layout_threads(&transfer->from);
  uint32_t bits = tt_linear_apply(&plan->rounds, round), copies = tt_linear_unused_inputs(&threads);
  uint32_t choosing = tt_linear_inputs_touching(&threads, tt_linear_image_bits(&plan->rounds));
  tt_value *sends =
      tt_emit_thread_is(l, copies | choosing, (sender & copies) | tt_linear_inputs_touching(&threads, bits));
  for (int i = 0; i < op->num_results; i++)
    store_planned(l, operand_buffer(l, op, plan, i), &plan->store, values[i],
                  tt_linear_inputs_touching(&transfer->from.reg, bits), sends);
}

static void exchange(tt_lowering *l, const tt_op *op, tt_value **values, uint32_t sender) {
  const tt_transfer *transfer = tt_transfer_of(l->allocation, op);
  const tt_exchange_plan *plan = &transfer->plan.exchange;
  int rounds = 1 << plan->rounds.count;
  tt_value **parts = TT_NEW_ARRAY(l->arena, tt_value *, rounds * op->num_results);
  for (int round = 0; round < rounds; round++) {
    if (round)
      tt_emit_barrier(l);
    store_round(l, op, values, sender, (uint32_t)round);
    tt_emit_barrier(l);
    for (int i = 0; i < op->num_results; i++)
      parts[i * rounds + round] =
          load_planned(l, operand_buffer(l, op, plan, i), &plan->load, 0, values[i]->type->element);
  }

  tt_linear_map order = plan->load.registers;
  for (int i = 0; i < plan->rounds.count; i++)
    tt_linear_append(&order, tt_linear_inputs_touching(&transfer->to.reg, plan->rounds.bases[i]));
  for (int i = 0; i < op->num_results; i++)
    values[i] = tt_emit_unpick(l->b, tt_simt_concat(l->b, (tt_values){parts + i * rounds, rounds}), &order);
}

void tt_emit_transfer(tt_lowering *l, const tt_op *op, tt_value **values, uint32_t sender) {
  const tt_conversion_plan *plan = &tt_transfer_of(l->allocation, op)->plan;
  switch (plan->kind) {
  case TT_CONVERT_REGISTERS: values[0] = tt_emit_pick(l->b, values[0], &plan->registers, 0); break;
  case TT_CONVERT_SHUFFLES: values[0] = tt_emit_shuffles(l, &plan->shuffle, values[0]); break;
  case TT_CONVERT_SHARED: exchange(l, op, values, sender); break;
  }
}
