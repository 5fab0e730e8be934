// Ops that stay within a thread: elementwise ops, constants and ranges, and changes of shape, which only rename
// registers.

#include "Lowering.h"

/// The registers of an elementwise op, or 0 if it works on scalars. Within the region of a reduction, a scalar of the
/// old op may have become a vector.
static int elementwise_count(const tt_lowering *l, const tt_op *op) {
  if (op->num_results && tt_is_tensor(tt_result(op)->type))
    return tt_layout_registers(tt_layout_of(tt_result(op)->type));
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_vector(tt_lowered(l, op->operands[i])->type))
      return tt_register_count(tt_lowered(l, op->operands[i]));
  return 0;
}

static tt_type *elementwise_type(const tt_value *old, int count) {
  return count ? tt_vector_type(count, tt_lower_type(tt_element_type(old->type))) : tt_lower_type(old->type);
}

static tt_value *elementwise_operand(tt_lowering *l, const tt_op *op, int index, int count) {
  tt_value *value = tt_lowered(l, op->operands[index]);
  return count && !(op->kind == TT_ARITH_SELECT && index == 0) ? tt_emit_splat(l->b, value, count) : value;
}

/// Assembly takes whole packs, so a thread with fewer registers repeats them.
static int padded_count(const tt_op *op, int count) {
  if (op->kind != TT_TRITON_ELEMENTWISE_INLINE_ASM || !count)
    return count;
  return (int)tt_align_up(count, TT_MAX(tt_triton_elementwise_inline_asm_packed_element(op), 1));
}

static tt_value *resize(tt_lowering *l, tt_value *value, int count) {
  if (!tt_is_vector(value->type) || tt_register_count(value) == count)
    return value;
  int64_t *mask = TT_NEW_ARRAY(l->arena, int64_t, count);
  for (int i = 0; i < count; i++)
    mask[i] = i % tt_register_count(value);
  return tt_vector_shuffle(l->b, value, value, (tt_ints){mask, count});
}

static tt_op *build_elementwise(tt_lowering *l, const tt_op *op, tt_value **operands, int count) {
  tt_type **types = TT_NEW_ARRAY(l->arena, tt_type *, op->num_results);
  for (int i = 0; i < op->num_results; i++)
    types[i] = elementwise_type(op->results[i], count);
  tt_op *built = tt_build_like(l->b, op, (tt_values){operands, op->num_operands}, (tt_types){types, op->num_results});
  built->attrs = NULL; // hints about tensors
  return built;
}

/// Computes only the first of each run of equal results, such as those of `i < n` or `i / 64`. Where the results count
/// up instead, each then gains what its first operand has over the run's first.
static bool lower_runs(tt_lowering *l, tt_op *op, tt_value **operands, uint32_t bits, bool counts_up) {
  tt_value *counter = counts_up ? operands[0] : NULL;
  const tt_layout *layout = tt_layout_of(tt_result(op)->type);
  tt_layout distinct = tt_layout_without(layout, bits);
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_vector(operands[i]->type))
      operands[i] = tt_emit_relayout(l->b, operands[i], layout, &distinct);
  tt_op *built = build_elementwise(l, op, operands, tt_layout_registers(&distinct));
  tt_value *result = tt_emit_relayout(l->b, tt_result(built), &distinct, layout);
  if (counter) {
    tt_value *firsts = tt_emit_relayout(l->b, operands[0], &distinct, layout);
    result = tt_arith_addi(l->b, result, tt_arith_subi(l->b, counter, firsts));
  }
  return tt_set_lowered(l, tt_result(op), result);
}

bool tt_lower_elementwise(tt_lowering *l, tt_op *op) {
  int count = elementwise_count(l, op), padded = padded_count(op, count);
  tt_value **operands = TT_NEW_ARRAY(l->arena, tt_value *, op->num_operands);
  for (int i = 0; i < op->num_operands; i++)
    operands[i] = resize(l, elementwise_operand(l, op, i, count), padded);
  if (op->num_results == 1 && tt_is_tensor(tt_result(op)->type) && tt_has_trait(op, TT_TRAIT_PURE)) {
    uint32_t held = tt_linear_image_bits(&tt_layout_of(tt_result(op)->type)->reg);
    uint32_t repeating = tt_repeating_bits(l->axes, tt_result(op)) & held,
             counting = tt_counting_bits(l->axes, op) & held;
    if (repeating || counting)
      return lower_runs(l, op, operands, repeating ? repeating : counting, !repeating);
  }

  tt_op *built = build_elementwise(l, op, operands, padded);
  for (int i = 0; i < op->num_results; i++)
    tt_set_lowered(l, op->results[i], resize(l, built->results[i], count));
  return true;
}

static bool lower_addptr(tt_lowering *l, tt_op *op) {
  int count = elementwise_count(l, op);
  tt_value *address = elementwise_operand(l, op, 0, count), *offset = elementwise_operand(l, op, 1, count);
  int scale = tt_element_bytes(tt_element_type(tt_result(op)->type)->element);
  return tt_set_lowered(l, tt_result(op), tt_simt_ptradd(l->b, address, offset, scale));
}

static bool lower_cast(tt_lowering *l, tt_op *op) {
  tt_value *value = tt_lowered(l, op->operands[0]);
  tt_type *type = elementwise_type(tt_result(op), elementwise_count(l, op));
  if (type == value->type)
    return tt_set_lowered(l, tt_result(op), value);
  if (tt_is_address_like(value->type))
    value = tt_simt_ptr_to_int(l->b, tt_is_integer_like(type) ? type : tt_with_element(type, tt_i64(l->b->ctx)), value);
  if (tt_is_address_like(type) && tt_is_float_like(value->type))
    value = tt_arith_bitcast(l->b, tt_with_element(type, tt_i64(l->b->ctx)), value);
  if (type != value->type)
    value = (tt_is_address_like(type) ? tt_simt_int_to_ptr : tt_arith_bitcast)(l->b, type, value);
  return tt_set_lowered(l, tt_result(op), value);
}

/// Chooses among the tables of all threads whose numbers agree with `thread` outside the bits `open`.
static tt_value *select_table(tt_lowering *l, tt_attr *dense, uint32_t open, uint32_t thread) {
  if (open) {
    uint32_t bit = open & -open;
    tt_value *clear = select_table(l, dense, open ^ bit, thread),
             *set = select_table(l, dense, open ^ bit, thread | bit);
    return tt_arith_select(l->b, tt_emit_thread_is(l, bit, 0), clear, set);
  }
  const tt_layout *layout = tt_layout_of(dense->type);
  tt_linear_map threads = tt_layout_threads(layout);
  int count = tt_layout_registers(layout);
  uint64_t *elements = TT_NEW_ARRAY(l->arena, uint64_t, count);
  for (int i = 0; i < count; i++)
    elements[i] = tt_dense_at(dense, tt_linear_apply(&threads, thread) ^ tt_linear_apply(&layout->reg, (uint32_t)i));
  return tt_arith_constant(l->b, tt_dense_attr(tt_lower_type(dense->type), count, elements));
}

static bool lower_constant(tt_lowering *l, tt_op *op) {
  tt_attr *value = tt_arith_constant_value(op);
  tt_type *type = tt_result(op)->type;
  if (!tt_is_tensor(type))
    return tt_set_lowered(l, tt_result(op), tt_arith_constant(l->b, value));
  if (value->count == 1)
    return tt_set_lowered(l, tt_result(op), tt_constant_bits(l->b, tt_lower_type(type), tt_dense_at(value, 0)));
  tt_linear_map threads = tt_layout_threads(tt_layout_of(type));
  return tt_set_lowered(l, tt_result(op), select_table(l, value, tt_linear_inputs_touching(&threads, ~0u), 0));
}

static bool lower_make_range(tt_lowering *l, tt_op *op) {
  tt_value *indices = tt_emit_indices(l, tt_layout_of(tt_result(op)->type), NULL);
  if (tt_triton_make_range_start(op))
    indices = tt_arith_addi(l->b, indices, tt_constant_int(l->b, indices->type, tt_triton_make_range_start(op)));
  return tt_set_lowered(l, tt_result(op), indices);
}

static bool lower_splat(tt_lowering *l, tt_op *op) {
  tt_value *value = tt_lowered(l, tt_triton_splat_src(op));
  return tt_set_lowered(l, tt_result(op), tt_emit_splat(l->b, value, elementwise_count(l, op)));
}

static bool lower_unsplat(tt_lowering *l, tt_op *op) {
  return tt_set_lowered(l, tt_result(op), tt_emit_element(l->b, tt_lowered(l, tt_triton_unsplat_src(op)), 0));
}

static const tt_layout *source_layout(const tt_op *op) { return tt_layout_of(op->operands[0]->type); }
static const tt_layout *result_layout(const tt_op *op) { return tt_layout_of(tt_result(op)->type); }

/// `vector` is laid out as `from`. Each bit of the result's index stands for the source's bits `index_map`, and the
/// bits `fixed` are set in all.
static bool set_renamed(tt_lowering *l, tt_value *result, tt_value *vector, const tt_layout *from,
                        const tt_linear_map *index_map, uint32_t fixed) {
  const tt_layout *layout = tt_layout_of(result->type);
  tt_layout wanted = {.reg = tt_linear_compose(index_map, &layout->reg),
                      .lane = tt_linear_compose(index_map, &layout->lane),
                      .warp = tt_linear_compose(index_map, &layout->warp)};
  if (!tt_layout_is_local(from, &wanted))
    return tt_op_error(result->op, "with these layouts %s would move data between threads; use ttg.convert_layout",
                       result->op->info->name);
  tt_linear_map map = tt_layout_register_map(from, &wanted);
  return tt_set_lowered(l, result, tt_emit_pick(l->b, vector, &map, tt_linear_inputs_touching(&from->reg, fixed)));
}

static bool rename_source(tt_lowering *l, tt_op *op, const tt_linear_map *index_map) {
  return set_renamed(l, tt_result(op), tt_lowered(l, op->operands[0]), source_layout(op), index_map, 0);
}

static tt_linear_map shifted_index(const tt_layout *layout, int shift) {
  return tt_linear_from_mask(tt_low_bits(tt_tile_bits(&layout->shape)) << shift);
}

/// Whether the two layouts differ only in which elements the same registers and threads hold.
static bool same_holders(const tt_layout *a, const tt_layout *b) {
  tt_linear_map a_threads = tt_layout_threads(a), b_threads = tt_layout_threads(b);
  return tt_linear_unused_inputs(&a_threads) == tt_linear_unused_inputs(&b_threads);
}

static bool lower_reshape(tt_lowering *l, tt_op *op) {
  const tt_layout *from = source_layout(op), *to = result_layout(op);
  if (op->kind == TT_TRITON_RESHAPE && tt_triton_reshape_allow_reorder(op) && !tt_layout_is_local(from, to) &&
      same_holders(from, to))
    return tt_set_lowered(l, tt_result(op), tt_lowered(l, op->operands[0]));
  tt_linear_map same = shifted_index(to, 0);
  return rename_source(l, op, &same);
}

static bool lower_broadcast(tt_lowering *l, tt_op *op) {
  tt_linear_map map = tt_tile_resize(&result_layout(op)->shape, &source_layout(op)->shape);
  return rename_source(l, op, &map);
}

static bool lower_trans(tt_lowering *l, tt_op *op) {
  tt_ints order = tt_triton_trans_order(op);
  int inverse[TT_MAX_RANK];
  for (int i = 0; i < order.count; i++)
    inverse[order.at[i]] = i;
  tt_tile_shape shape;
  tt_linear_map map = tt_tile_transpose(&result_layout(op)->shape, inverse, &shape);
  return rename_source(l, op, &map);
}

static tt_value *concat_operands(tt_lowering *l, tt_op *op) {
  return tt_simt_concat(l->b, tt_lowered_values(l, tt_operands(op)));
}

static bool lower_cat(tt_lowering *l, tt_op *op) {
  if (!same_holders(source_layout(op), result_layout(op)))
    return tt_op_error(op, "the result of tt.cat must have twice the registers of its operands, in the same threads");
  return tt_set_lowered(l, tt_result(op), concat_operands(l, op));
}

static bool lower_join(tt_lowering *l, tt_op *op) {
  if (!tt_is_tensor(op->operands[0]->type))
    return tt_op_error(op, "tt.join of scalars cannot be lowered; splat them first");
  tt_linear_map up = shifted_index(source_layout(op), 1), same = shifted_index(result_layout(op), 0);
  tt_layout joined = tt_layout_map(source_layout(op), &up, &result_layout(op)->shape);
  tt_linear_append(&joined.reg, 1);
  return set_renamed(l, tt_result(op), concat_operands(l, op), &joined, &same, 0);
}

static bool lower_split(tt_lowering *l, tt_op *op) {
  tt_value *source = tt_lowered(l, tt_triton_split_src(op));
  if (!tt_is_tensor(tt_result(op)->type)) {
    if (tt_register_count(source) != 2)
      return tt_op_error(op, "with this layout tt.split would move data between threads; use ttg.convert_layout");
    for (int i = 0; i < 2; i++)
      tt_set_lowered(l, op->results[i], tt_emit_element(l->b, source, i));
    return true;
  }
  tt_linear_map up = shifted_index(result_layout(op), 1);
  return set_renamed(l, op->results[0], source, source_layout(op), &up, 0) &&
         set_renamed(l, op->results[1], source, source_layout(op), &up, 1);
}

const tt_lowering_rule tt_register_rules[] = {
    {TT_ARITH_CONSTANT, lower_constant},
    {TT_UB_POISON, tt_lower_unchanged},
    {TT_TRITON_ADDPTR, lower_addptr},
    {TT_TRITON_BITCAST, lower_cast},
    {TT_TRITON_INT_TO_PTR, lower_cast},
    {TT_TRITON_PTR_TO_INT, lower_cast},
    {TT_TRITON_MAKE_RANGE, lower_make_range},
    {TT_TRITON_SPLAT, lower_splat},
    {TT_TRITON_UNSPLAT, lower_unsplat},
    {TT_TRITON_EXPAND_DIMS, lower_reshape},
    {TT_TRITON_RESHAPE, lower_reshape},
    {TT_TRITON_BROADCAST, lower_broadcast},
    {TT_TRITON_TRANS, lower_trans},
    {TT_TRITON_CAT, lower_cat},
    {TT_TRITON_JOIN, lower_join},
    {TT_TRITON_SPLIT, lower_split},
    {0},
};
