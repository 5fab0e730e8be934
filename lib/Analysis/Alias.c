// Follows each root forward along its uses: through views, pointer arithmetic, selects, branches and loops.

#include "tt/Analysis/Alias.h"

#include "tt/Analysis/ControlFlow.h"
#include "tt/IR/Dialect/TritonNvidiaGPU.h"

#include <string.h>

typedef struct root_list {
  tt_value **at;
  int count;
} root_list;

struct tt_alias_info {
  tt_arena *arena;
  tt_map lists;
  tt_value *root;      // the one being followed
  tt_value **worklist; // values that it has reached
};

static bool is_reference(const tt_value *value) {
  return tt_is_memdesc(value->type) || tt_is_pointer_like(value->type);
}

static void reach(tt_alias_info *info, tt_value *value) {
  if (!is_reference(value))
    return;
  root_list *list = tt_map_get(&info->lists, value);
  if (!list)
    tt_map_put(&info->lists, value, list = TT_NEW(info->arena, root_list));
  if (list->count && list->at[list->count - 1] == info->root)
    return;
  if (!list->count || tt_is_power_of_two(list->count)) {
    tt_value **grown = TT_NEW_ARRAY(info->arena, tt_value *, TT_MAX(2 * list->count, 1));
    list->at = list->count ? memcpy(grown, list->at, sizeof(*grown) * (size_t)list->count) : grown;
  }
  list->at[list->count++] = info->root;
  arrput(info->worklist, value);
}

static void follow_use(tt_alias_info *info, tt_op *op, int operand) {
  tt_flow flow = tt_flow_of(op, operand);
  if (op->kind == TT_TTNG_WARP_GROUP_DOT_WAIT)
    flow = (tt_flow){1, {op->results[operand]}};
  for (int i = 0; i < flow.count; i++)
    reach(info, flow.targets[i]);
  for (int i = 0; i < op->num_results && tt_has_trait(op, TT_TRAIT_PURE); i++)
    reach(info, op->results[i]);
}

static void follow_roots(tt_alias_info *info, tt_values roots) {
  for (int i = 0; i < roots.count; i++) {
    reach(info, info->root = roots.at[i]);
    while (arrlen(info->worklist)) {
      tt_value *value = arrpop(info->worklist);
      TT_FOR_USES (use, value)
        follow_use(info, use->op, use->index);
    }
  }
}

static bool makes_roots(const tt_op *op) {
  if (op->num_regions || op->kind == TT_TTNG_WARP_GROUP_DOT_WAIT)
    return false;
  for (int i = 0; i < op->num_operands && tt_has_trait(op, TT_TRAIT_PURE); i++)
    if (is_reference(op->operands[i]))
      return false;
  return true;
}

tt_alias_info *tt_analyze_aliases(tt_op *function, tt_arena *arena) {
  tt_alias_info *info = TT_NEW(arena, tt_alias_info);
  *info = (tt_alias_info){.arena = arena, .lists = {.arena = arena}};
  follow_roots(info, tt_block_args(function->regions[0].first));
  TT_FOR_NESTED_OPS (op, function)
    if (makes_roots(op))
      follow_roots(info, tt_results(op));
  arrfree(info->worklist);
  return info;
}

tt_values tt_roots_of(const tt_alias_info *info, const tt_value *value) {
  root_list *list = is_reference(value) ? tt_map_get(&info->lists, value) : NULL;
  return list ? (tt_values){list->at, list->count} : TT_NO_VALUES;
}
