// A launch's workspace, which is one more buffer, and the tiles that blocks hand over through it.

#include "Engine.h"
#include "tt/Support/Binary.h"

enum { FLAG_BYTES = 4, UNWRITTEN = 0xfe };

static bool run_workspace(actor *a, tt_op *op) {
  machine *m = a->machine;
  uint64_t bytes = operand(a, tt_ttng_workspace_bytes(op))[0];
  if (!bytes || bytes > TT_WORKSPACE_BYTES || !m->launch->buffer_count || m->options.variation % 2)
    return result_at(a, 0)[0] = 0, true;
  tt_interpreter_launch *launch = tt_arena_copy(&m->arena, m->launch, sizeof *launch);
  int index = m->workspace ? launch->buffer_count - 1 : launch->buffer_count++;
  tt_interpreter_buffer *buffers = TT_NEW_ARRAY(&m->arena, tt_interpreter_buffer, launch->buffer_count);
  for (int i = 0; i < index; i++)
    buffers[i] = launch->buffers[i];
  m->workspace = memset(tt_arena_alloc(&m->arena, TT_MAX(bytes, TT_WORKSPACE_ZEROS)), UNWRITTEN, bytes);
  buffers[index] = (tt_interpreter_buffer){memset(m->workspace, 0, TT_WORKSPACE_ZEROS), bytes, "the workspace", false};
  launch->buffers = buffers;
  m->launch = launch;
  return result_at(a, 0)[0] = tt_interpreter_address(index), true;
}

bool tt_check_workspace(const machine *m, tt_op *kernel) {
  for (int i = 0; m->workspace && i < TT_WORKSPACE_ZEROS; i++)
    if (m->workspace[i])
      return tt_op_error(kernel, "@%s leaves byte %d of its workspace other than zero", tt_symbol_name(kernel), i);
  return true;
}

static bool move_tiles(actor *a, const tt_value *data, tt_values tiles, bool stores) {
  uint64_t address = operand(a, data)[0];
  for (int i = 0; i < tiles.count; i++) {
    uint64_t *elements = stores ? operand(a, tiles.at[i]) : result_at(a, i);
    int size = tt_element_bytes(tiles.at[i]->type);
    address = (uint64_t)tt_align_up((int64_t)address, size);
    for (int64_t at = 0; at < tiles.at[i]->type->num_elements; at++, address += (uint64_t)size) {
      uint8_t *bytes = tt_global_bytes(a, address, size, ALL_LANES);
      if (!bytes)
        return false;
      if (stores)
        store_element(bytes, size, elements[at]);
      else
        elements[at] = load_element(bytes, size);
    }
  }
  return true;
}

static bool run_hand_over(actor *a, tt_op *op) {
  uint8_t *flag = tt_global_bytes(a, operand(a, tt_ttng_hand_over_flags(op))[0], FLAG_BYTES, ALL_LANES);
  if (!flag)
    return false;
  if (*flag)
    return tt_fault(a, ALL_LANES, "race: ttng.hand_over overwrites tiles that no block has taken over");
  *flag = 1;
  a->machine->idle_polls = 0;
  return move_tiles(a, tt_ttng_hand_over_data(op), tt_ttng_hand_over_tiles(op), true);
}

/// Only an earlier block is sure to run, and the earlier ones have all ended unless they too wait.
static bool run_take_over(actor *a, tt_op *op) {
  uint8_t *flag = tt_global_bytes(a, operand(a, tt_ttng_take_over_flags(op))[0], FLAG_BYTES, ALL_LANES);
  if (!flag)
    return false;
  if (!*flag)
    return tt_fault(a, ALL_LANES, "deadlock: no earlier block has handed over what this ttng.take_over waits for");
  *flag = 0;
  return move_tiles(a, tt_ttng_take_over_data(op), tt_results(op), false);
}

const meaning tt_workspace_meanings[] = {
    {TT_TTNG_WORKSPACE, run_workspace, ANY_LEVEL, NULL},
    {TT_TTNG_HAND_OVER, run_hand_over, TILE_LEVEL, NULL},
    {TT_TTNG_TAKE_OVER, run_take_over, TILE_LEVEL, NULL},
    {0},
};
