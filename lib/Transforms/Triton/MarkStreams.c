// Marks the loads through which each program reads memory of its own, once. When a launch streams more such data than
// the L2 cache holds, none of it could be found there again, so it is loaded to be evicted first. The cache then keeps
// what is shared or was written. The mark is the number of programs above which that holds; results do not depend on
// it.

#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/Triton/Passes.h"

// What a value is computed from: a bit for each axis of the grid, and this one.
enum { MAY_REPEAT = 8 };

typedef struct origin {
  unsigned from;
  tt_value *base; // of a pointer: the parameter, or NULL
} origin;

static bool may_repeat(const tt_op *op) {
  switch (op->kind) {
  case TT_ARITH_ADDI:
  case TT_ARITH_SUBI:
  case TT_ARITH_MULI:
  case TT_ARITH_EXTSI:
  case TT_ARITH_EXTUI:
  case TT_TRITON_ADDPTR:
  case TT_TRITON_BITCAST:
  case TT_TRITON_SPLAT:
  case TT_TRITON_BROADCAST:
  case TT_TRITON_EXPAND_DIMS: return false;
  default: return true;
  }
}

static void trace(origin *origins, tt_op *op) {
  origin result = {0};
  for (int i = 0; i < op->num_operands; i++)
    result.from |= origins[op->operands[i]->id].from;
  if (op->kind == TT_TRITON_GET_PROGRAM_ID)
    result.from = 1u << tt_triton_get_program_id_axis(op);
  else if (!may_repeat(op))
    result.base = origins[op->operands[0]->id].base;
  else if (result.from || tt_effects(op))
    result.from |= MAY_REPEAT;
  for (int i = 0; i < op->num_results; i++)
    origins[op->results[i]->id] = result;
  for (int i = 0; op->kind == TT_SCF_FOR && i <= op->num_results; i++)
    origins[tt_scf_for_body(op)->args[i]->id] = origins[(i ? tt_scf_for_inits(op).at[i - 1] : op->operands[0])->id];
}

bool tt_triton_mark_streams(tt_op *function, const tt_triton_mark_streams_options *options, tt_arena *arena) {
  tt_block *entry = function->regions[0].first;
  origin *origins = TT_NEW_ARRAY(arena, origin, function->module->num_values);
  int *readers = TT_NEW_ARRAY(arena, int, entry->num_args);
  for (int i = 0; i < entry->num_args; i++)
    origins[entry->args[i]->id].base = entry->args[i];
  unsigned axes = 0;
  TT_FOR_NESTED_OPS (op, function) {
    if (op->kind == TT_TRITON_DOT || options->cache_bytes <= 0)
      return true;
    trace(origins, op);
    if (op->kind == TT_TRITON_GET_PROGRAM_ID)
      axes |= origins[tt_result(op)->id].from;
    if (op->kind == TT_TRITON_LOAD && origins[op->operands[0]->id].base)
      readers[origins[op->operands[0]->id].base->index]++;
  }
  TT_FOR_NESTED_OPS (op, function) {
    if (op->kind != TT_TRITON_LOAD || !tt_is_tensor(tt_result(op)->type) || tt_triton_load_is_volatile(op) ||
        tt_triton_load_cache(op) != TT_CACHE_NONE || tt_triton_load_evict(op) == TT_EVICT_LAST)
      continue;
    origin pointers = origins[tt_triton_load_ptr(op)->id];
    if (!axes || pointers.from != axes || !pointers.base || readers[pointers.base->index] != 1)
      continue;
    int64_t bytes = tt_result(op)->type->num_elements * tt_element_bytes(tt_result(op)->type);
    tt_set_attr(op, TT_STREAMS_ABOVE_ATTR, tt_i64_attr(tt_op_context(op), options->cache_bytes / bytes));
  }
  return true;
}
