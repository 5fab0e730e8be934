// Builds and takes apart the short vectors that wide accesses and matrix instructions work on.

#include "tt/Target/LLVM/Graph.h"

#include <string.h>

tt_node *tt_ll_typed(tt_graph *g, tt_node_kind kind, const char *type, const char *text, int count,
                     tt_node *const *operands) {
  return tt_ll_add(g, &(tt_node){kind, TT_LL_STRUCT, .text = text, .members = type, .count = count,
                                 .operands = (tt_node **)operands});
}

const char *tt_ll_vector_type(tt_graph *g, tt_ll_type element, int count) {
  const char *name = tt_ll_result_type(g, 1, &element);
  return count > 1 ? tt_arena_printf(g->arena, "<%d x %s>", count, name) : name;
}

static bool is_element(const tt_node *node, int index) {
  return node->kind == TT_NODE_LIST && !strcmp(node->text, "extractelement") &&
         node->operands[1]->bits == (uint64_t)index;
}

tt_node *tt_ll_vector(tt_graph *g, tt_ll_type element, int count, tt_node *const *elements) {
  if (count == 1)
    return tt_ll_as(g, *elements, element);
  const char *type = tt_ll_vector_type(g, element, count);
  int same = 0;
  while (same < count && is_element(elements[same], same) && elements[same]->operands[0] == elements[0]->operands[0])
    same++;
  if (same == count && !strcmp(elements[0]->operands[0]->members, type))
    return elements[0]->operands[0];

  tt_node *vector = tt_ll_typed(g, TT_NODE_NAME, type, "poison", 0, NULL);
  for (int i = 0; i < count; i++)
    vector = tt_ll_typed(g, TT_NODE_LIST, type, "insertelement",
                         TT_NODES(vector, tt_ll_as(g, elements[i], element), tt_ll_constant(g, 32, (uint64_t)i)));
  return vector;
}

void tt_ll_elements(tt_graph *g, tt_node *vector, tt_ll_type element, int count, tt_node **elements) {
  for (int i = 0; i < count; i++)
    elements[i] = count == 1 ? vector
                             : tt_ll_instruction(g, element, TT_LL_PURE, "extractelement",
                                                 TT_NODES(vector, tt_ll_constant(g, 32, (uint64_t)i)), NULL);
}
