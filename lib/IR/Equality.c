// Compares ops and blocks by their structure.

#include "tt/IR/Builder.h"
#include "tt/IR/Queries.h"

static bool equal_operands(const tt_op *a, const tt_op *b, int swap, const tt_map *same) {
  for (int i = 0; i < a->num_operands; i++)
    if (tt_mapped(same, a->operands[i]) != b->operands[i ^ swap])
      return false;
  return true;
}

static bool pair_values(tt_values a, tt_values b, tt_map *same) {
  for (int i = 0; i < a.count && a.count == b.count; i++) {
    if (a.at[i]->type != b.at[i]->type)
      return false;
    if (same)
      tt_map_put(same, a.at[i], b.at[i]);
  }
  return a.count == b.count;
}

bool tt_equal_blocks(const tt_block *a, const tt_block *b, bool with_attrs, tt_map *same) {
  if (!a || !b)
    return a == b;
  if (a->next || b->next || !pair_values(tt_block_args(a), tt_block_args(b), same))
    return false;
  const tt_op *x = a->first, *y = b->first;
  while (x && y && tt_equal_ops(x, y, with_attrs, same) && pair_values(tt_results(x), tt_results(y), same))
    x = x->next, y = y->next;
  return !x && !y;
}

bool tt_equal_ops(const tt_op *a, const tt_op *b, bool with_attrs, tt_map *same) {
  if (a->info != b->info || (with_attrs && a->attrs != b->attrs) || a->num_regions != b->num_regions ||
      !pair_values(tt_results(a), tt_results(b), NULL))
    return false;
  for (int g = 1; g <= a->info->num_operand_groups; g++)
    if (a->group_starts[g] != b->group_starts[g])
      return false;
  for (int i = 0; i < a->info->num_props; i++)
    if (a->props[i] != b->props[i])
      return false;
  if (!equal_operands(a, b, 0, same) && !(tt_has_trait(a, TT_TRAIT_COMMUTATIVE) && equal_operands(a, b, 1, same)))
    return false;
  for (int r = 0; r < a->num_regions; r++)
    if (!tt_equal_blocks(a->regions[r].first, b->regions[r].first, with_attrs, same))
      return false;
  return true;
}
