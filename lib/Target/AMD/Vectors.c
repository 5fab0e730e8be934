// Emits the matrix instructions.

#include "Emit.h"

typedef struct mfma {
  tt_number_format format;
  int run, chip; // the only chip that has it, or 0
  const char *name;
} mfma;

static const mfma instructions[] = {
    {TT_F16, 4, 0, "f32.16x16x16f16"},
    {TT_BF16, 4, 0, "f32.16x16x16bf16.1k"},
    {TT_F32, 1, 0, "f32.16x16x4f32"},
    {TT_F64, 1, 0, "f64.16x16x4f64"},
    {TT_INTEGER, 4, TT_GFX90A, "i32.16x16x16i8"},
    {TT_INTEGER, 8, TT_GFX942, "i32.16x16x32.i8"},
    {TT_F32, 2, TT_GFX942, "f32.16x16x8.xf32"},
    {TT_F8E4M3FNUZ, 8, TT_GFX942, "f32.16x16x32.fp8.fp8"},
    {TT_F8E5M2FNUZ, 8, TT_GFX942, "f32.16x16x32.bf8.bf8"},
};

/// The intrinsics take bytes as one integer, and bf16 as i16.
static tt_node *factor(tt_emitter *e, tt_value *value) {
  int count = tt_lane_count(value), width = tt_element_bits(value->type);
  if (width == 8)
    return tt_ll_pack(e->g, tt_lanes(e, value), count);
  if (width > 16)
    return tt_ll_vector(e->g, tt_lane_type(value), count, tt_lanes(e, value));
  tt_node *words = tt_ll_vector(e->g, 32, tt_word_count(value), tt_words(e, value));
  const char *type = tt_ll_vector_type(e->g, tt_lane_type(value) == TT_LL_HALF ? TT_LL_HALF : 16, count);
  return tt_ll_typed(e->g, TT_NODE_CAST, type, "bitcast", 1, &words);
}

bool tt_amd_emit_mfma(tt_emitter *e, tt_op *op) {
  tt_graph *g = e->g;
  tt_value *a = tt_amdgcn_mfma_a(op), *c = tt_amdgcn_mfma_c(op);
  const mfma *found = NULL;
  for (const mfma *m = instructions; m < instructions + TT_COUNT(instructions); m++)
    if (m->format == tt_lane_scalar(a->type).format && m->run == tt_lane_count(a) && (!m->chip || m->chip == g->chip))
      found = m;
  if (!found)
    return tt_op_error(op, "this target has no v_mfma for such operands");

  tt_node *no_broadcast = tt_ll_constant(g, 32, 0);
  tt_node *operands[] = {factor(e, a), NULL, NULL, no_broadcast, no_broadcast, no_broadcast};
  operands[1] = factor(e, tt_amdgcn_mfma_b(op));
  operands[2] = tt_ll_vector(g, tt_lane_type(c), tt_lane_count(c), tt_lanes(e, c));
  tt_node *sum = tt_ll_add(g, &(tt_node){TT_NODE_CALL, TT_LL_STRUCT, TT_LL_READS,
                                         .text = tt_arena_printf(e->arena, "@llvm.amdgcn.mfma.%s", found->name),
                                         .members = operands[2]->members, .bits = g->epoch, .count = TT_COUNT(operands),
                                         .operands = operands});
  tt_ll_elements(g, sum, tt_lane_type(c), tt_lane_count(c), tt_define_lanes(e, tt_result(op)));
  return true;
}
