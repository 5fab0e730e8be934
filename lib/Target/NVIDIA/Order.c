// The order in which a block's instructions are written as PTX. ptxas takes it as its start. If too much is live in
// it, ptxas reorders the whole block to save registers, and then each load waits for the one before.
//
// The graph has all lanes of one op before any of the next, so a tile's comparisons alone exceed a thread's 7
// predicates. They are therefore put off until they are needed. So is all arithmetic, if the loads fill the registers.

#include "Emit.h"

#include <string.h>

enum { LONGEST_CHAIN = 200, MOST_LOADED_REGISTERS = 160 };

typedef struct order {
  uint8_t *waiting; // by id: for a node that is put off, the length of the longest chain of such nodes that ends in it
  const tt_node **next;
} order;

static int loaded_registers(const tt_node *node) {
  const tt_node *call = node->kind == TT_NODE_FIELD ? node->operands[0] : node;
  if (call->effect != TT_LL_READS || node->type == TT_LL_STRUCT || !strstr(call->text, "ld.global"))
    return 0;
  return (tt_ll_width(node->type) + 31) / 32;
}

static void place(order *o, const tt_node *node) {
  o->waiting[node->id] = 0;
  for (int i = 0; i < node->count && node->kind != TT_NODE_PHI; i++)
    if (o->waiting[node->operands[i]->id])
      place(o, node->operands[i]);
  *o->next++ = node;
}

static bool put_off(order *o, const tt_node *node) {
  if (node->effect != TT_LL_PURE || node->kind == TT_NODE_PHI)
    return false;
  int chain = 0;
  for (int i = 0; i < node->count; i++)
    chain = TT_MAX(chain, o->waiting[node->operands[i]->id]);
  o->waiting[node->id] = (uint8_t)(chain + 1);
  return chain < LONGEST_CHAIN;
}

const tt_node **tt_nvidia_order_block(const tt_ll_block *block, uint8_t *waiting, tt_arena *arena) {
  int count = 0, loaded = 0;
  for (const tt_node *node = block->first; node; node = node->next) {
    count += node->live;
    loaded += node->live ? loaded_registers(node) : 0;
  }
  const tt_node **nodes = TT_NEW_ARRAY(arena, const tt_node *, count + 1);
  order o = {waiting, nodes};
  for (const tt_node *node = block->first; node != block->last; node = node->next)
    if (node->live && !((node->type == 1 || loaded > MOST_LOADED_REGISTERS) && put_off(&o, node)))
      place(&o, node);
  for (const tt_node *node = block->first; node; node = node->next)
    if (waiting[node->id] || node == block->last)
      place(&o, node);
  return nodes;
}
