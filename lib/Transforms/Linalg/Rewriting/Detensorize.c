// Turns tensors of rank 0 into scalars where control flow carries them or depends on them. Branches and the ops of scf
// come to carry scalars, and the structured ops connected with them are replaced by their bodies. Each change is local,
// with a tensor.extract before it and a tensor.from_elements after it; those that meet are folded at the end. A
// function keeps its signature.

#include "Draft.h"

static bool is_boxed(const tt_value *value) {
  return tt_is_tensor(value->type) && !value->type->rank && !value->type->encoding;
}

static bool is_convertible(const tt_op *op) {
  if (!tt_has_trait(op, TT_TRAIT_STRUCTURED))
    return false;
  for (int i = 0; i < op->num_operands; i++)
    if (!is_boxed(op->operands[i]) && tt_has_elements(op->operands[i]->type))
      return false;
  return true;
}

// Control flow

static bool is_scf(const tt_op *op) {
  return op->kind == TT_SCF_FOR || op->kind == TT_SCF_WHILE || op->kind == TT_SCF_IF;
}

/// Whether all jumps in a region pass their operands on as the arguments of blocks.
static bool has_known_jumps(const tt_region *region) {
  TT_FOR_BLOCKS (block, region) {
    const tt_op *jump = block->last;
    if (jump && jump->num_successors && jump->kind != TT_CF_BR && jump->kind != TT_CF_COND_BR &&
        jump->kind != TT_CF_SWITCH)
      return false;
  }
  return true;
}

/// The ops that hand values to control flow, and the values that it hands back. Both are stb_ds arrays.
typedef struct flow {
  tt_op **senders;
  tt_value **received;
} flow;

static void receive(flow *f, tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (is_boxed(values.at[i]))
      arrput(f->received, values.at[i]);
}

static void add_region(flow *f, const tt_region *region) {
  if (!has_known_jumps(region))
    return;
  TT_FOR_BLOCKS (block, region) {
    if (is_scf(region->op) || block != region->first)
      receive(f, tt_block_args(block));
    if (block->last && (is_scf(region->op) || block->last->num_successors))
      arrput(f->senders, block->last);
  }
}

static flow find_flow(tt_op *root) {
  flow f = {0};
  for (tt_op *op = root; op; op = tt_next_nested_op(root, op)) {
    if (is_scf(op)) {
      arrput(f.senders, op);
      receive(&f, tt_results(op));
    }
    for (int r = 0; r < op->num_regions; r++)
      add_region(&f, &op->regions[r]);
  }
  return f;
}

static tt_value *unboxed(tt_builder *b, tt_value *value) {
  return is_boxed(value) ? tt_tensor_extract(b, value, TT_NO_VALUES) : value;
}

static void receive_scalar(tt_value *value) {
  tt_type *boxed = value->type;
  value->type = boxed->element;
  tt_builder b = tt_builder_after_value(value);
  tt_value *box = tt_tensor_from_elements(&b, boxed, TT_VALUES(value));
  TT_FOR_USES (use, value)
    if (use->op != box->op)
      tt_set_operand(use->op, use->index, box);
}

static void carry_scalars(const flow *f) {
  for (int i = 0; i < arrlen(f->received); i++)
    receive_scalar(f->received[i]);
  for (int i = 0; i < arrlen(f->senders); i++) {
    tt_op *op = f->senders[i];
    tt_builder b = tt_builder_before(op);
    for (int j = 0; j < op->num_operands; j++)
      tt_set_operand(op, j, unboxed(&b, op->operands[j]));
  }
}

// The structured ops that are connected with control flow

typedef struct search {
  tt_map reached; // values and ops
  tt_value **pending;
} search;

/// An empty tensor connects nothing: any ops may share it.
static void reach(search *s, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    tt_value *value = values.at[i];
    if ((!is_boxed(value) && tt_has_elements(value->type)) || tt_defined_by(value, TT_TENSOR_EMPTY) ||
        tt_map_get(&s->reached, value))
      continue;
    tt_map_put(&s->reached, value, value);
    arrput(s->pending, value);
  }
}

static void reach_op(search *s, tt_op *op) {
  if (tt_map_get(&s->reached, op))
    return;
  tt_map_put(&s->reached, op, op);
  reach(s, tt_operands(op));
  reach(s, tt_results(op));
}

static tt_map find_connected(const flow *f, tt_arena *arena) {
  search s = {.reached = {.arena = arena}};
  reach(&s, tt_values_of(f->received));
  for (int i = 0; i < arrlen(f->senders); i++)
    reach(&s, tt_operands(f->senders[i]));
  while (arrlen(s.pending)) {
    tt_value *value = arrpop(s.pending);
    if (value->op && (!value->op->num_regions || is_convertible(value->op)))
      reach_op(&s, value->op);
    TT_FOR_USES (use, value)
      if (is_boxed(value) && is_convertible(use->op))
        reach_op(&s, use->op);
  }
  arrfree(s.pending);
  return s.reached;
}

static void inline_body(const tt_structured *s) {
  tt_op *op = s->op;
  tt_builder b = tt_builder_before(op);
  for (int i = 0; i < op->num_operands; i++)
    if (tt_body_reads(s, i))
      tt_replace_all_uses(s->body->args[i], unboxed(&b, op->operands[i]));
  while (s->body->first != s->body->last)
    tt_move_before(s->body->first, op);
  for (int i = 0; i < op->num_results; i++)
    tt_replace_all_uses(op->results[i],
                        tt_tensor_from_elements(&b, op->results[i]->type, TT_VALUES(s->body->last->operands[i])));
  tt_erase_op(op);
}

bool tt_linalg_detensorize(tt_op *root, const tt_linalg_detensorize_options *options, tt_arena *arena) {
  flow f = find_flow(root);
  tt_map connected = find_connected(&f, arena);
  carry_scalars(&f);
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++) {
    tt_structured s;
    if (is_convertible(*op) && (options->aggressive_mode || tt_map_get(&connected, *op)) && tt_as_structured(*op, &s))
      inline_body(&s);
  }
  tt_apply_patterns(root, &(tt_patterns){0});
  arrfree(f.senders);
  arrfree(f.received);
  return true;
}
