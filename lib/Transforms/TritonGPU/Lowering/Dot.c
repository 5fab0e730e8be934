// tt.dot, as a warp's matrix instructions or as multiply-adds. A fragment is named by the index bits that vary within
// it, so the order of the registers in a layout never matters.

#include "../Dots.h"
#include "Lowering.h"

tt_value *tt_emit_fragment(tt_builder *b, tt_value *vector, const tt_layout *layout, const tt_linear_map *bits,
                           uint32_t origin) {
  tt_linear_map registers = {0};
  for (int i = 0; i < bits->count; i++)
    tt_linear_append(&registers, tt_linear_inputs_touching(&layout->reg, bits->bases[i]));
  return tt_emit_pick(b, vector, &registers, tt_linear_inputs_touching(&layout->reg, origin));
}

tt_linear_map tt_fragment_origins(const tt_layout *layout, const tt_linear_map *bits) {
  tt_linear_map origins = {0};
  uint32_t within = tt_linear_image_bits(bits);
  for (int i = 0; i < layout->reg.count; i++)
    if (!(layout->reg.bases[i] & within))
      tt_linear_append(&origins, layout->reg.bases[i]);
  return origins;
}

tt_value *tt_emit_from_fragments(tt_builder *b, tt_values fragments, const tt_layout *layout,
                                 const tt_linear_map *bits) {
  tt_linear_map origins = tt_fragment_origins(layout, bits);
  tt_layout whole = {.reg = tt_linear_concat(bits, &origins)};
  return tt_emit_relayout(b, fragments.count == 1 ? fragments.at[0] : tt_simt_concat(b, fragments), &whole, layout);
}

typedef struct operand {
  tt_value *vector;
  const tt_layout *layout;
  tt_linear_map from_result; // to the element at K = 0
  int inner;                 // the dimension K
} operand;

static operand operand_of(const tt_lowering *l, const tt_op *dot, tt_dot_operand which) {
  const tt_value *value = tt_dot_operand_of(dot, which);
  const tt_layout *layout = tt_layout_of(value->type);
  return (operand){.vector = tt_lowered(l, value),
                   .layout = layout,
                   .from_result =
                       tt_operand_index_map(&tt_layout_of(tt_result(dot)->type)->shape, &layout->shape, which),
                   .inner = tt_inner_dim(layout->shape.rank, which)};
}

static uint32_t along_k(const operand *x, uint32_t k) { return tt_tile_step(&x->layout->shape, x->inner, k); }

static tt_value *emit_operand(tt_builder *b, const operand *x, const tt_linear_map *bits, uint32_t origin, uint32_t k) {
  return tt_emit_fragment(b, x->vector, x->layout, bits, tt_linear_apply(&x->from_result, origin) | along_k(x, k));
}

static tt_value *emit_cast(tt_builder *b, tt_value *vector, tt_type *element) {
  tt_type *type = tt_with_element(vector->type, element);
  if (type == vector->type)
    return vector;
  if (tt_is_integer_like(type))
    return tt_cast_int(b, vector, element);
  return tt_triton_fp_to_fp(b, type, vector);
}

static tt_value *whole_matrix(tt_builder *b, tt_value *share, int64_t rows, int unit) {
  int64_t shape[] = {rows, share->type->num_elements * TT_XE_LANES / rows};
  return tt_xe_from_lanes(b, tt_with_shape(share->type, 2, shape), share, unit);
}

/// XeGPU's product of whole matrices, with B not yet packed.
static tt_value *emit_dpas(tt_builder *b, tt_value *rows, tt_value *columns, tt_value *sum) {
  rows = whole_matrix(b, rows, TT_DPAS_ROWS, tt_register_count(rows) / TT_DPAS_ROWS);
  columns = whole_matrix(b, columns, tt_register_count(columns), 1);
  tt_value *acc = whole_matrix(b, sum, TT_DPAS_ROWS, 1);
  return tt_xe_to_lanes(b, sum->type, tt_xegpu_dpas(b, acc->type, rows, columns, acc), 1);
}

static tt_value *emit_instruction(tt_builder *b, const tt_matrix_instruction *instruction, tt_value *rows,
                                  tt_value *columns, tt_value *sum) {
  if (instruction->family == TT_FAMILY_MFMA)
    return tt_amdgcn_mfma(b, columns, rows, sum);
  if (instruction->family == TT_FAMILY_DPAS)
    return emit_dpas(b, rows, columns, sum);
  sum = tt_ptx_mma(b, rows, columns, sum);
  if (instruction->along_m)
    tt_ptx_mma_set_a_by_columns(sum->op, true);
  if (instruction->along_n)
    tt_ptx_mma_set_b_by_rows(sum->op, true);
  return sum;
}

static tt_value *emit_matrix_dot(tt_lowering *l, const tt_op *dot, const operand *a, const operand *b,
                                 tt_matrix_tiling tiling) {
  const tt_layout *layout = tt_layout_of(tt_result(dot)->type);
  tt_linear_map origins = tt_fragment_origins(layout, &tiling.c);
  int count = 1 << origins.count;
  tt_value *c = tt_lowered(l, tt_triton_dot_c(dot));
  if (tiling.instruction->sum == TT_F32)
    c = emit_cast(l->b, c, tt_f32(l->b->ctx));
  tt_value **sums = TT_NEW_ARRAY(l->arena, tt_value *, count);
  for (int i = 0; i < count; i++)
    sums[i] = tt_emit_fragment(l->b, c, layout, &tiling.c, tt_linear_apply(&origins, (uint32_t)i));

  for (uint32_t step = 0; step < 1u << tiling.steps.count; step++)
    for (int i = 0; i < count; i++) {
      uint32_t origin = tt_linear_apply(&origins, (uint32_t)i), k = tt_linear_apply(&tiling.steps, step);
      tt_value *rows = emit_operand(l->b, a, &tiling.a, origin, k);
      sums[i] = emit_instruction(l->b, tiling.instruction, rows, emit_operand(l->b, b, &tiling.b, origin, k), sums[i]);
    }
  c = tt_emit_from_fragments(l->b, (tt_values){sums, count}, layout, &tiling.c);
  return emit_cast(l->b, c, tt_result(dot)->type->element);
}

/// Narrow floats are summed in f32, and rounded once.
static tt_type *sum_type(const tt_op *dot) {
  tt_type *type = tt_result(dot)->type->element;
  if (tt_is_integer_like(type))
    return type;
  if (tt_element_bits(type) < 32)
    type = tt_f32(type->ctx);
  for (int i = 0; i < dot->num_operands; i++)
    if (tt_element_bits(dot->operands[i]->type) > tt_element_bits(type))
      type = dot->operands[i]->type->element;
  return type;
}

static tt_value *emit_multiply_adds(tt_lowering *l, const tt_op *dot, operand *a, operand *b) {
  const tt_layout *layout = tt_layout_of(tt_result(dot)->type);
  tt_type *wide = sum_type(dot);
  a->vector = emit_cast(l->b, a->vector, wide);
  b->vector = emit_cast(l->b, b->vector, wide);
  tt_value *sum = emit_cast(l->b, tt_lowered(l, tt_triton_dot_c(dot)), wide);
  tt_linear_map rows = tt_linear_compose(&a->from_result, &layout->reg);
  tt_linear_map columns = tt_linear_compose(&b->from_result, &layout->reg);
  for (uint32_t k = 0; k < tt_dot_k(dot); k++) {
    tt_value *x = emit_operand(l->b, a, &rows, 0, k), *y = emit_operand(l->b, b, &columns, 0, k);
    sum = tt_is_float_like(wide) ? tt_math_fma(l->b, x, y, sum) : tt_arith_addi(l->b, sum, tt_arith_muli(l->b, x, y));
  }
  return emit_cast(l->b, sum, tt_result(dot)->type->element);
}

static bool lower_dot(tt_lowering *l, tt_op *op) {
  operand a = operand_of(l, op, TT_OPERAND_A), b = operand_of(l, op, TT_OPERAND_B);
  tt_type *type = tt_result(op)->type;
  if (tt_is_float_like(type) != tt_is_float_like(a.vector->type) ||
      tt_is_float_like(type) != tt_is_float_like(b.vector->type))
    return tt_op_error(op, "tt.dot mixes integers and floats");
  tt_matrix_tiling tiling;
  if (tt_find_tiling(op, l->chip->capability, &tiling))
    return tt_set_lowered(l, tt_result(op), emit_matrix_dot(l, op, &a, &b, tiling));
  if (!tt_layouts_fit_multiply_adds(a.layout, b.layout, tt_layout_of(type)))
    return tt_op_error(op, "the layouts of tt.dot fit no instruction; run --tritongpu-accelerate-matmul first");
  return tt_set_lowered(l, tt_result(op), emit_multiply_adds(l, op, &a, &b));
}

const tt_lowering_rule tt_dot_rules[] = {{TT_TRITON_DOT, lower_dot}, {0}};
