// Runs every op's folder and canonicalizer, removes blocks that nothing reaches, and joins each block to the only one
// that jumps to it.

#include "tt/IR/Dialect/CF.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Common/Passes.h"

/// Maps each block that the entry reaches to the number of edges into it, counting one into the entry.
static tt_map count_edges(tt_region *region, tt_arena *arena) {
  tt_map edges = {.arena = arena};
  tt_block **pending = NULL;
  arrput(pending, region->first);
  while (arrlen(pending)) {
    tt_block *block = arrpop(pending);
    int *count = tt_map_get(&edges, block);
    if (!count) {
      tt_map_put(&edges, block, count = TT_NEW(arena, int));
      for (int i = 0; block->last && i < block->last->num_successors; i++)
        arrput(pending, block->last->successors[i]);
    }
    ++*count;
  }
  arrfree(pending);
  return edges;
}

static bool absorb_successor(tt_block *block, const tt_map *edges) {
  tt_op *jump = block->last;
  if (!jump || jump->kind != TT_CF_BR || *(int *)tt_map_get(edges, tt_cf_br_dest(jump)) != 1)
    return false;
  tt_block *next = tt_cf_br_dest(jump);
  for (int i = 0; i < next->num_args; i++)
    tt_replace_all_uses(next->args[i], tt_cf_br_args(jump).at[i]);
  tt_erase_op(jump);
  while (next->first)
    tt_insert_op(next->first, block, NULL);
  tt_erase_block(next);
  return true;
}

static bool simplify_blocks(tt_region *region, tt_arena *arena) {
  tt_map edges = count_edges(region, arena);
  bool changed = false;
  for (tt_block *block = region->last; block; block = block->prev)
    if (!tt_map_get(&edges, block)) {
      tt_erase_block(block);
      changed = true;
    }
  TT_FOR_BLOCKS (block, region)
    while (absorb_successor(block, &edges))
      changed = true;
  return changed;
}

static bool simplify_regions(tt_op *root, tt_arena *arena) {
  bool changed = false;
  for (tt_op *op = root; op; op = tt_next_nested_op(root, op))
    for (int r = 0; r < op->num_regions; r++)
      if (op->regions[r].first != op->regions[r].last)
        changed |= simplify_blocks(&op->regions[r], arena);
  return changed;
}

bool tt_canonicalize(tt_op *root, tt_arena *arena) {
  // An op in a block that nothing reaches may use its own result, which no folder expects.
  simplify_regions(root, arena);
  do
    tt_apply_patterns(root, &(tt_patterns){.canonicalize = true});
  while (simplify_regions(root, arena));
  return true;
}
