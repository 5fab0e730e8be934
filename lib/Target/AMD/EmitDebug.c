// Printing and assertions, through the host calls of ROCm's OCKL, which HIP's own printf uses. A message is opened, and
// then takes its format and its arguments, of 64 bits each, in packets.

#include "Emit.h"

#include <string.h>

enum { PACKET_ARGUMENTS = 7 };

static tt_node *call(tt_graph *g, const char *name, int count, tt_node *const *operands) {
  return tt_ll_call_library(g, 64, TT_LL_WRITES, name, count, operands);
}

static tt_node *append_string(tt_emitter *e, tt_node *message, const char *text, bool is_last) {
  tt_node *string = tt_ll_name(e->g, TT_LL_POINTER, tt_define_string(e, text) + strlen("ptr "));
  return call(e->g, "__ockl_fprintf_append_string_n",
              TT_NODES(message, string, tt_ll_constant(e->g, 64, strlen(text) + 1), tt_ll_constant(e->g, 32, is_last)));
}

static tt_node *append_arguments(tt_graph *g, tt_node *message, int count, tt_node *const *arguments, bool are_last) {
  for (int first = 0; first < count; first += PACKET_ARGUMENTS) {
    int taken = TT_MIN(count - first, PACKET_ARGUMENTS);
    tt_node *operands[PACKET_ARGUMENTS + 3] = {message, tt_ll_constant(g, 32, (uint64_t)taken)};
    for (int i = 0; i < PACKET_ARGUMENTS; i++)
      operands[2 + i] = i < taken ? tt_ll_resize(g, arguments[first + i], 64, false) : tt_ll_constant(g, 64, 0);
    operands[PACKET_ARGUMENTS + 2] = tt_ll_constant(g, 32, are_last && first + taken == count);
    message = call(g, "__ockl_fprintf_append_args", TT_COUNT(operands), operands);
  }
  return message;
}

void tt_amd_emit_printf(tt_emitter *e, tt_op *op) {
  tt_node **arguments = TT_NEW_ARRAY(e->arena, tt_node *, op->num_operands);
  for (int i = 0; i < op->num_operands; i++)
    arguments[i] = tt_lane(e, op->operands[i], 0);
  tt_node *message = call(e->g, "__ockl_fprintf_stdout_begin", 0, NULL);
  message = append_string(e, message, tt_simt_printf_format(op), !op->num_operands);
  append_arguments(e->g, message, op->num_operands, arguments, true);
}

void tt_amd_emit_assert(tt_emitter *e, tt_op *op) {
  tt_graph *g = e->g;
  const char *text = tt_assertion_text(e, op);

  tt_ll_block *fails = tt_ll_new_block(g), *holds = tt_ll_new_block(g);
  tt_ll_branch(g, tt_lane(e, tt_cf_assert_condition(op), 0), holds, fails);
  tt_ll_open_scope(g);
  tt_ll_enter(g, fails);
  tt_node *message = call(g, "__ockl_fprintf_stderr_begin", 0, NULL), *ids[3];
  message = append_string(e, message, "%s, in program (%u, %u, %u)\n", false);
  message = append_string(e, message, text, false);
  for (int dim = 0; dim < 3; dim++)
    ids[dim] = tt_amd_id(g, "workgroup", dim);
  append_arguments(g, message, 3, ids, true);
  tt_ll_call(g, TT_LL_VOID, TT_LL_WRITES, "@llvm.trap", 0, NULL);
  tt_ll_jump(g, holds);
  tt_ll_close_scope(g);
  tt_ll_enter(g, holds);
}
