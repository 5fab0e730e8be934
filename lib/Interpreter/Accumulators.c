// Finds reads of an accumulator whose asynchronous dot may be unfinished. Its elements have at most 32 bits, so the
// upper half of each word holds the number of the dot's group, from 1. The mark travels with the element through loops
// and shuffles, until a wait that finishes the group passes it on.

#include "Engine.h"

enum { MARK_SHIFT = 32 };

static bool can_be_marked(const tt_value *value) {
  return tt_is_number_like(value->type) && tt_element_bits(value->type) <= MARK_SHIFT;
}

void tt_mark_in_flight(actor *a) {
  uint64_t *words = result_at(a, 0), mark = (uint64_t)(a->queues[DOT_QUEUE].committed + 1) << MARK_SHIFT;
  for (int i = 0, size = can_be_marked(tt_result(a->ins->op)) ? a->ins->out->size : 0; i < size; i++)
    words[i] |= mark;
  a->started_dots = true;
}

void tt_land_accumulators(actor *a, int64_t pending) {
  int64_t finished = a->queues[DOT_QUEUE].committed - pending;
  for (int result = 0; result < a->ins->num_out; result++) {
    uint64_t *words = result_at(a, result);
    for (int i = 0, size = can_be_marked(a->ins->op->results[result]) ? a->ins->out[result].size : 0; i < size; i++)
      words[i] = (int64_t)(words[i] >> MARK_SHIFT) <= finished ? (uint32_t)words[i] : words[i];
  }
}

static bool only_passes_on(const tt_op *op, int operand) {
  switch (op->kind) {
  case TT_PTX_WGMMA:
  case TT_TTNG_WARP_GROUP_DOT: return operand == 2;
  case TT_PTX_WGMMA_FENCE:
  case TT_PTX_WGMMA_WAIT:
  case TT_TTNG_WARP_GROUP_DOT_WAIT:
  case TT_ARITH_SELECT:
  case TT_SIMT_CONCAT:
  case TT_VECTOR_EXTRACT:
  case TT_VECTOR_SHUFFLE: return true;
  default: return false;
  }
}

bool tt_check_accumulators(actor *a) {
  const tt_op *op = a->ins->op;
  for (int i = 0; a->ins->is_whole_op && i < op->num_operands; i++) {
    if (!can_be_marked(op->operands[i]) || only_passes_on(op, i))
      continue;
    // A tile is marked as a whole, but a thread's vector may be put together from several.
    int size = a->lanes == 1 ? TT_MIN(a->ins->in[i].size, 1) : a->ins->in[i].size;
    for (int word = first_lane(a); word < size; word += a->lanes)
      if (operand_at(a, i)[word] >> MARK_SHIFT)
        return tt_fault(a, ALL_LANES, "in flight: %s reads an accumulator that no wait has finished and passed on",
                        op->info->name);
  }
  return true;
}
