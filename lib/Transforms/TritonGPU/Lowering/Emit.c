// Small pieces of thread-level code that many rules share: functions of the thread's number, and moves between its
// registers.

#include "Lowering.h"

tt_lowering tt_lowering_for(const tt_lowering *l, tt_builder *b, tt_warp_range warps) {
  tt_lowering inner = *l;
  inner.b = b;
  inner.warps = warps;
  inner.thread = tt_cast_int(b, tt_gpu_thread_id(b, TT_GPU_X), tt_i32(b->ctx));
  if (warps.first)
    inner.thread = tt_arith_subi(b, inner.thread, tt_constant_i32(b, warps.first * l->chip->warp_size));
  return inner;
}

/// The bits that move by the same distance are masked and shifted together.
tt_value *tt_emit_linear(tt_builder *b, const tt_linear_map *map, tt_value *input) {
  tt_value *sum = NULL;
  uint32_t written = 0;
  for (int distance = 1 - map->count; distance < 32; distance++) {
    uint32_t outputs = 0;
    for (int i = TT_MAX(-distance, 0); i < map->count && i + distance < 32; i++)
      outputs |= map->bases[i] & 1u << (i + distance);
    if (!outputs)
      continue;
    tt_value *term = input;
    if (distance)
      term = (distance > 0 ? tt_arith_shli : tt_arith_shrui)(b, term, tt_constant_i32(b, abs(distance)));
    term = tt_arith_andi(b, term, tt_constant_i32(b, outputs));
    sum = sum ? (written & outputs ? tt_arith_xori : tt_arith_ori)(b, sum, term) : term;
    written |= outputs;
  }
  return sum ? sum : tt_constant_i32(b, 0);
}

tt_value *tt_emit_table(tt_builder *b, const tt_linear_map *map) {
  uint64_t *elements = NULL;
  for (uint32_t i = 0; i < 1u << map->count; i++)
    arrput(elements, tt_linear_apply(map, i));
  tt_attr *table = tt_dense_attr(tt_vector_type(arrlen(elements), tt_i32(b->ctx)), (int)arrlen(elements), elements);
  arrfree(elements);
  return tt_arith_constant(b, table);
}

tt_value *tt_emit_indices(tt_lowering *l, const tt_layout *layout, const tt_linear_map *map) {
  tt_linear_map threads = tt_layout_threads(layout), registers = layout->reg;
  if (map) {
    threads = tt_linear_compose(map, &threads);
    registers = tt_linear_compose(map, &registers);
  }
  bool disjoint = !(tt_linear_image_bits(&threads) & tt_linear_image_bits(&registers));
  tt_value *first = tt_emit_splat(l->b, tt_emit_linear(l->b, &threads, l->thread), tt_layout_registers(layout));
  return (disjoint ? tt_arith_ori : tt_arith_xori)(l->b, first, tt_emit_table(l->b, &registers));
}

static tt_value *compare_thread(tt_lowering *l, tt_int_predicate predicate, uint32_t mask, uint32_t bits) {
  tt_value *masked = tt_arith_andi(l->b, l->thread, tt_constant_i32(l->b, mask));
  return tt_arith_cmpi(l->b, predicate, masked, tt_constant_i32(l->b, bits & mask));
}

tt_value *tt_emit_thread_is(tt_lowering *l, uint32_t mask, uint32_t bits) {
  return mask ? compare_thread(l, TT_CMPI_EQ, mask, bits) : NULL;
}

tt_value *tt_emit_thread_differs(tt_lowering *l, uint32_t mask, uint32_t bits) {
  return mask ? compare_thread(l, TT_CMPI_NE, mask, bits) : tt_constant_bool(l->b, false);
}

tt_value *tt_emit_is_owner(tt_lowering *l, const tt_layout *layout) {
  tt_linear_map threads = tt_layout_threads(layout);
  return tt_emit_thread_is(l, tt_linear_unused_inputs(&threads), 0);
}

tt_value *tt_emit_lane_with(tt_lowering *l, uint32_t mask, uint32_t bits) {
  tt_value *kept = tt_arith_andi(l->b, l->thread, tt_constant_i32(l->b, (uint32_t)(l->chip->warp_size - 1) & ~mask));
  return tt_arith_ori(l->b, kept, tt_constant_i32(l->b, bits & mask));
}

tt_value *tt_emit_and(tt_builder *b, tt_value *x, tt_value *y) {
  if (!x || !y)
    return x ? x : y;
  if (tt_is_vector(x->type))
    y = tt_emit_splat(b, y, tt_register_count(x));
  else if (tt_is_vector(y->type))
    x = tt_emit_splat(b, x, tt_register_count(y));
  return tt_arith_andi(b, x, y);
}

tt_builder tt_emit_if(tt_builder *b, tt_value *condition) {
  if (!condition)
    return *b;
  tt_builder then = tt_builder_at_end(tt_scf_if_then(tt_scf_if(b, TT_NO_TYPES, condition, false)));
  return tt_builder_before(tt_scf_yield(&then, TT_NO_VALUES));
}

void tt_emit_barrier(tt_lowering *l) {
  if (l->warps.count == 1)
    tt_simt_warp_barrier(l->b);
  else if (l->warps.role < 0)
    tt_gpu_barrier(l->b);
  else
    tt_simt_named_barrier(l->b, tt_constant_i32(l->b, l->warps.role + 1), l->warps.count * l->chip->warp_size);
}

tt_value *tt_emit_splat(tt_builder *b, tt_value *value, int count) {
  return !value || tt_is_vector(value->type) ? value
                                             : tt_vector_broadcast(b, tt_vector_type(count, value->type), value);
}

/// Frees `mask`.
static tt_value *shuffle(tt_builder *b, tt_value *vector, int64_t *mask) {
  int count = (int)arrlen(mask), same = 0;
  while (same < count && mask[same] == same)
    same++;
  if (same < count || count != tt_register_count(vector))
    vector = tt_vector_shuffle(b, vector, vector, (tt_ints){mask, count});
  arrfree(mask);
  return vector;
}

tt_value *tt_emit_pick(tt_builder *b, tt_value *vector, const tt_linear_map *map, uint32_t flip) {
  int64_t *mask = NULL;
  for (uint32_t i = 0; i < 1u << map->count; i++)
    arrput(mask, tt_linear_apply(map, i) ^ flip);
  return shuffle(b, vector, mask);
}

tt_value *tt_emit_unpick(tt_builder *b, tt_value *vector, const tt_linear_map *map) {
  tt_linear_map inverse = tt_linear_invert(map, map->count);
  return tt_emit_pick(b, vector, &inverse, 0);
}

tt_value *tt_emit_slice(tt_builder *b, tt_value *vector, int first, int count, int stride) {
  if (!vector || !tt_is_vector(vector->type))
    return vector;
  int64_t *mask = NULL;
  for (int i = 0; i < count; i++)
    arrput(mask, first + i * stride);
  return shuffle(b, vector, mask);
}

tt_value *tt_emit_element(tt_builder *b, tt_value *vector, int index) {
  return vector && tt_is_vector(vector->type) ? tt_vector_extract(b, vector, TT_INTS(index)) : vector;
}

tt_value *tt_emit_relayout(tt_builder *b, tt_value *vector, const tt_layout *from, const tt_layout *to) {
  tt_linear_map map = tt_layout_register_map(from, to);
  return tt_emit_pick(b, vector, &map, 0);
}

tt_type *tt_stored_type(tt_type *type) {
  return tt_is_bool_like(type) ? tt_with_element(type, tt_i8(type->ctx)) : type;
}

tt_value *tt_emit_to_stored(tt_builder *b, tt_value *value) {
  return value && tt_is_bool_like(value->type) ? tt_arith_extui(b, tt_stored_type(value->type), value) : value;
}

tt_value *tt_emit_from_stored(tt_builder *b, tt_value *value, tt_type *element) {
  return tt_is_bool_like(element) ? tt_arith_cmpi(b, TT_CMPI_NE, value, tt_constant_int(b, value->type, 0)) : value;
}
