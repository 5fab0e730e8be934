// Builds and takes apart the short vectors that wide accesses and matrix instructions work on, and emits the latter.

#include "Emit.h"

#include <string.h>

tt_node *tt_amd_typed(tt_graph *g, tt_node_kind kind, const char *type, const char *text, int count,
                      tt_node *const *operands) {
  return tt_ll_add(g, &(tt_node){kind, TT_LL_STRUCT, .text = text, .members = type, .count = count,
                                 .operands = (tt_node **)operands});
}

const char *tt_amd_vector_type(tt_graph *g, tt_ll_type element, int count) {
  const char *name = tt_ll_result_type(g, 1, &element);
  return count > 1 ? tt_arena_printf(g->arena, "<%d x %s>", count, name) : name;
}

static bool is_element(const tt_node *node, int index) {
  return node->kind == TT_NODE_LIST && !strcmp(node->text, "extractelement") &&
         node->operands[1]->bits == (uint64_t)index;
}

tt_node *tt_amd_vector(tt_graph *g, tt_ll_type element, int count, tt_node *const *elements) {
  if (count == 1)
    return tt_ll_as(g, *elements, element);
  const char *type = tt_amd_vector_type(g, element, count);
  int same = 0;
  while (same < count && is_element(elements[same], same) && elements[same]->operands[0] == elements[0]->operands[0])
    same++;
  if (same == count && !strcmp(elements[0]->operands[0]->members, type))
    return elements[0]->operands[0];

  tt_node *vector = tt_amd_typed(g, TT_NODE_NAME, type, "poison", 0, NULL);
  for (int i = 0; i < count; i++)
    vector = tt_amd_typed(g, TT_NODE_LIST, type, "insertelement",
                          TT_NODES(vector, tt_ll_as(g, elements[i], element), tt_ll_constant(g, 32, (uint64_t)i)));
  return vector;
}

void tt_amd_elements(tt_graph *g, tt_node *vector, tt_ll_type element, int count, tt_node **elements) {
  for (int i = 0; i < count; i++)
    elements[i] = count == 1 ? vector
                             : tt_ll_instruction(g, element, TT_LL_PURE, "extractelement",
                                                 TT_NODES(vector, tt_ll_constant(g, 32, (uint64_t)i)), NULL);
}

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
    return tt_amd_vector(e->g, tt_lane_type(value), count, tt_lanes(e, value));
  tt_node *words = tt_amd_vector(e->g, 32, tt_word_count(value), tt_words(e, value));
  const char *type = tt_amd_vector_type(e->g, tt_lane_type(value) == TT_LL_HALF ? TT_LL_HALF : 16, count);
  return tt_amd_typed(e->g, TT_NODE_CAST, type, "bitcast", 1, &words);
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
  operands[2] = tt_amd_vector(g, tt_lane_type(c), tt_lane_count(c), tt_lanes(e, c));
  tt_node *sum = tt_ll_add(g, &(tt_node){TT_NODE_CALL, TT_LL_STRUCT, TT_LL_READS,
                                         .text = tt_arena_printf(e->arena, "@llvm.amdgcn.mfma.%s", found->name),
                                         .members = operands[2]->members, .bits = g->epoch, .count = TT_COUNT(operands),
                                         .operands = operands});
  tt_amd_elements(g, sum, tt_lane_type(c), tt_lane_count(c), tt_define_lanes(e, tt_result(op)));
  return true;
}
