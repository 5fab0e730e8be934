// The runs of an access, and the branches that stand for its mask.

#include "tt/Target/LLVM/Runs.h"

tt_runs tt_plan_runs(tt_emitter *e, tt_value *address, tt_value *mask, tt_value *data) {
  int runs = tt_lane_count(address), lanes = tt_lane_count(data) / runs, width = tt_lane_scalar(data->type).width;
  int bits = TT_MAX(width, TT_MIN(lanes * width, 32));
  return (tt_runs){e,
                   address,
                   mask,
                   runs,
                   lanes,
                   .bytes = lanes * width / 8,
                   .words = lanes * width / bits,
                   .word = bits == width ? tt_lane_type(data) : bits,
                   .space = tt_element_type(address->type)->address_space};
}

bool tt_check_space(const tt_runs *a, tt_op *op) {
  return !a->space || a->space == TT_GLOBAL_SPACE || a->space == TT_SHARED_SPACE ||
         tt_op_error(op, "address space %d cannot be accessed", a->space);
}

tt_node *tt_run_guard(const tt_runs *a, int run) {
  return a->mask ? tt_ll_as_integer(a->e->g, tt_lane(a->e, a->mask, run)) : tt_ll_constant(a->e->g, 1, 1);
}

tt_node *tt_run_address(const tt_runs *a, int run) { return tt_ll_as_integer(a->e->g, tt_lane(a->e, a->address, run)); }

tt_node *tt_run_word(const tt_runs *a, tt_value *value, int run, int word) {
  int per_word = a->lanes / a->words;
  if (!value)
    return tt_ll_constant(a->e->g, a->word, 0);
  tt_node **lanes = tt_lanes(a->e, value) + run * a->lanes + word * per_word;
  return tt_ll_as(a->e->g, per_word == 1 ? *lanes : tt_ll_pack(a->e->g, lanes, per_word), a->word);
}

tt_ll_block *tt_ll_begin_guard(tt_graph *g, tt_node *condition, tt_node **phi, tt_ll_type type) {
  if (tt_ll_always(condition))
    return NULL;
  tt_ll_block *then = tt_ll_new_block(g), *after = tt_ll_new_block(g);
  if (phi) {
    *phi = tt_ll_phi(g, after, type);
    tt_ll_add_incoming(g, *phi, tt_ll_constant(g, type, 0));
  }
  tt_ll_branch(g, condition, then, after);
  tt_ll_open_scope(g);
  tt_ll_enter(g, then);
  return after;
}

void tt_ll_end_guard(tt_graph *g, tt_ll_block *after) {
  if (!after)
    return;
  tt_ll_jump(g, after);
  tt_ll_close_scope(g);
  tt_ll_enter(g, after);
}
