// Ponte Vecchio's products and block loads, as calls of the functions that Intel's compiler builds in. Its releases up
// to 2024 refuse SPIR-V's own instructions for them. The oldest know only the three loads below, and read two blocks
// even where a name says v1.

#include "Emit.h"

enum { WORDS = 8 };

static bool multiplies(tt_emitter *e) {
  tt_conversion *c = tt_conversion_of(e);
  if (c->searched != e->function) {
    c->searched = e->function;
    c->multiplies = false;
    TT_FOR_NESTED_OPS (op, e->function)
      c->multiplies |= op->kind == TT_XE_DPAS;
  }
  return c->multiplies;
}

/// An accumulator that crossed a branch as scalars would be copied together before each dpas, and apart after it.
int tt_intel_words_per_phi(tt_emitter *e, const tt_value *value) {
  bool may_accumulate = tt_lane_count(value) % TT_DPAS_ROWS == 0 && tt_element_bits(value->type) == 32;
  return may_accumulate && multiplies(e) ? TT_DPAS_ROWS : 1;
}

/// The lanes of a value as a vector of `length` integers.
static tt_node *as_integers(tt_emitter *e, const tt_value *value, int length) {
  int run = tt_lane_count(value) / length;
  tt_node *integers[WORDS];
  for (int i = 0; i < length; i++)
    integers[i] = tt_ll_pack(e->g, tt_lanes(e, value) + i * run, run);
  return tt_ll_vector(e->g, run * tt_element_bits(value->type), length, integers);
}

/// From cl_intel_subgroup_matrix_multiply_accumulate: A is a short8, and B an int8.
void tt_intel_emit_dpas(tt_emitter *e, tt_op *op) {
  tt_number_format format = tt_xe_dpas_a(op)->type->element->scalar.format;
  const char *name = format == TT_F16    ? "_Z38intel_sub_group_f16_f16_matrix_mad_k16Dv8_sDv8_iDv8_f"
                     : format == TT_BF16 ? "_Z40intel_sub_group_bf16_bf16_matrix_mad_k16Dv8_sDv8_iDv8_f"
                                         : "_Z36intel_sub_group_i8_i8_matrix_mad_k32Dv8_sDv8_iS0_";
  tt_node *a = as_integers(e, tt_xe_dpas_a(op), TT_DPAS_ROWS), *b = as_integers(e, tt_xe_dpas_b(op), WORDS);
  tt_ll_type sum = tt_lane_type(tt_result(op));
  tt_node *c = tt_ll_vector(e->g, sum, TT_DPAS_ROWS, tt_lanes(e, tt_xe_dpas_c(op)));
  tt_node *d = tt_intel_call(e->g, sum, TT_DPAS_ROWS, TT_LL_READS, name, TT_NODES(a, b, c));
  tt_ll_elements(e->g, d, sum, TT_DPAS_ROWS, tt_define_lanes(e, tt_result(op)));
}

static const char *load_name(tt_xe_block_form form, int bits) {
  if (form == TT_XE_TRANSPOSED)
    return "__builtin_IB_subgroup_block_read_flat_transpose_u32_k8";
  if (form == TT_XE_PACKED)
    return bits == 8 ? "__builtin_IB_subgroup_block_read_flat_transform_u8_k32"
                     : "__builtin_IB_subgroup_block_read_flat_transform_u16_k16";
  return bits == 8 ? "__builtin_IB_subgroup_block_read_flat_u8_m8k32v2"
                   : "__builtin_IB_subgroup_block_read_flat_u16_m8k16v2";
}

/// The functions take each size less one. A plain load gives shorts, and the others give words.
void tt_intel_emit_block_load(tt_emitter *e, tt_op *op) {
  tt_graph *g = e->g;
  tt_value *result = tt_result(op),
           *sizes[] = {tt_xe_block_load_width(op), tt_xe_block_load_height(op), tt_xe_block_load_pitch(op)};
  tt_node *operands[5] = {tt_lane(e, tt_xe_block_load_base(op), 0)};
  for (int i = 0; i < TT_COUNT(sizes); i++)
    operands[1 + i] = tt_ll_int_with(g, TT_EVAL_SUBI, tt_lane(e, sizes[i], 0), 1);
  operands[4] = tt_ll_vector(
      g, 32, 2, (tt_node *[]){tt_lane(e, tt_xe_block_load_x(op), 0), tt_lane(e, tt_xe_block_load_y(op), 0)});
  tt_xe_block_form form = tt_xe_block_load_form(op);
  int bits = tt_element_bits(result->type), unit = form == TT_XE_PLAIN ? 16 : 32;
  int length = 8 * TT_XE_BLOCK_BYTES / unit, run = unit / bits;
  tt_node *units[2 * WORDS], **lanes = tt_define_lanes(e, result);
  tt_ll_elements(g, tt_intel_call(g, unit, length, TT_LL_READS, load_name(form, bits), TT_COUNT(operands), operands),
                 unit, length, units);
  for (int i = 0; i < length; i++)
    tt_ll_unpack(g, units[i], lanes + i * run, run);
  for (int i = 0; i < length * run; i++)
    lanes[i] = tt_ll_as(g, lanes[i], tt_lane_type(result));
}
