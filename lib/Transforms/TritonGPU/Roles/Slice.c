// Finds what a producer must compute to issue a kernel's loads ahead of the consumers, and copies it.

#include "Roles.h"
#include "tt/Analysis/Reductions.h"

typedef struct walk {
  tt_slice *slice;
  tt_op *variant;
  tt_value **pending;
  tt_op **loads;    // that vary
  tt_map seen;      // the varying values, since `found` was set
  tt_lengths found; // if a varying value decides control flow
} walk;

static bool is_control(const tt_op *op) {
  return op->kind == TT_SCF_FOR || op->kind == TT_SCF_IF || op->kind == TT_SCF_WHILE;
}

static tt_values control_operands(const tt_op *op) {
  if (op->kind == TT_SCF_WHILE)
    return (tt_values){tt_scf_while_before(op)->last->operands, 1};
  return (tt_values){op->operands, op->kind == TT_SCF_FOR ? TT_SCF_FOR_FIRST_INIT : 1};
}

static void mark(walk *w, tt_map *set, tt_value *value) {
  if (!tt_map_get(set, value)) {
    tt_map_put(set, value, value);
    arrput(w->pending, value);
  }
}

static void need_all(walk *w, tt_values values) {
  for (int i = 0; i < values.count; i++)
    mark(w, &w->slice->live, values.at[i]);
}

/// Marks an op, and the control flow around it.
static void need_op(walk *w, tt_op *op, tt_values operands) {
  tt_map_put(&w->slice->live, op, op);
  need_all(w, operands);
  tt_op *parent = tt_parent_op(op);
  if (is_control(parent))
    need_op(w, parent, control_operands(parent));
  else if (parent != w->variant)
    w->slice->obstacle = parent;
}

static bool fits_one_warp(tt_type *type) { return tt_vector_dim(type) >= 0 && type->num_elements <= TT_MAX_VECTOR; }

static bool stays_in_warps(tt_type *type) {
  return tt_layout_of(type) && !tt_linear_image_bits(&tt_layout_of(type)->warp);
}

/// A result must not depend on layouts, since the producer's differ from the consumers'. Grouped matmuls search their
/// tables with reductions and scans of integers, which one warp does without shared memory.
static bool can_repeat(const walk *w, const tt_op *op) {
  tt_combining_kind kind;
  if (op->kind == TT_TRITON_LOAD)
    return !tt_gathers(op);
  if (op->kind == TT_TRITON_REDUCE || op->kind == TT_TRITON_SCAN)
    return (!tt_gathers_tiles(w->variant) || stays_in_warps(op->operands[0]->type)) &&
           op->operands[0]->type->rank == 1 && tt_is_integer_like(tt_result(op)->type) &&
           tt_combines_by_kind(op, &kind);
  if (op->kind == TT_TRITON_GATHER || op->kind == TT_TRITON_HISTOGRAM || op->kind == TT_TRITON_JOIN ||
      op->kind == TT_TRITON_SPLIT)
    return tt_gathers_tiles(w->variant);
  return !op->num_regions && tt_is_pure(op) && op->kind != TT_TRITON_DOT && op->kind != TT_TRITON_CAT &&
         (op->kind != TT_TRITON_RESHAPE || !tt_triton_reshape_allow_reorder(op));
}

static void need_carried(walk *w, tt_op *loop, int index) {
  need_all(w, TT_VALUES(tt_scf_for_inits(loop).at[index], tt_scf_for_carried(loop).at[index],
                        tt_scf_for_yield(loop)->operands[index], loop->results[index]));
}

static void need_passed(walk *w, tt_op *loop, tt_value *value) {
  tt_block *before = tt_scf_while_before(loop), *after = tt_scf_while_after(loop);
  int i = value->index;
  if (!value->op && value->block == before)
    need_all(w, TT_VALUES(loop->operands[i], after->last->operands[i]));
  else
    need_all(w, TT_VALUES(tt_scf_condition_args(before->last).at[i], after->args[i], loop->results[i]));
}

static void need_sources(walk *w, tt_value *value) {
  tt_op *op = value->op ? value->op : value->block->region->op;
  if (op == w->variant)
    return;
  if (is_control(op))
    need_op(w, op, control_operands(op));
  w->slice->has_tensors |= tt_is_tensor(value->type);
  if (tt_is_tensor(value->type) && !tt_gathers_tiles(w->variant) && !fits_one_warp(value->type))
    w->slice->obstacle = op;
  else if (op->kind == TT_SCF_FOR && (value->op || value->index))
    need_carried(w, op, value->index - !value->op);
  else if (op->kind == TT_SCF_WHILE)
    need_passed(w, op, value);
  else if (op->kind == TT_SCF_IF)
    need_all(w, TT_VALUES(tt_scf_if_then(op)->last->operands[value->index],
                          tt_scf_if_else(op)->last->operands[value->index]));
  else if (can_repeat(w, op))
    need_op(w, op, tt_operands(op));
  else if (op->kind != TT_SCF_FOR)
    w->slice->obstacle = op;
}

/// The blocks of a cluster have ids that differ in the lowest bit of x.
static bool drops_block_rank(const walk *w, const tt_op *op) {
  return tt_cluster_size_of(w->variant) == 2 && op->kind == TT_ARITH_SHRUI &&
         tt_defined_by(op->operands[0], TT_TRITON_GET_PROGRAM_ID) && tt_is_int(op->operands[1], 1);
}

static void vary(walk *w, tt_value *value) {
  tt_map_put(&w->slice->varying, value, value);
  mark(w, &w->seen, value);
}

static void vary_result(walk *w, tt_op *op, int index) {
  vary(w, op->results[index]);
  if (op->kind == TT_SCF_FOR)
    vary(w, tt_scf_for_carried(op).at[index]);
}

/// Programs hardly ever differ in a test for a plain copy, but a pair could not keep in step if they did.
static bool is_unlikely_to_fail(const tt_op *op) {
  const tt_block *otherwise = op->kind == TT_SCF_IF ? tt_scf_if_else(op) : NULL;
  return otherwise && otherwise->last->prev && tt_op_attr(otherwise->last->prev, TT_UNLIKELY_ATTR);
}

/// Programs that fail such a test do not count.
static bool is_counted_exit(const walk *w, const tt_op *op) {
  for (int i = 0; w->slice->exits.is_counted && i < w->slice->exits.num_branches; i++)
    if (w->slice->exits.branches[i] == op)
      return true;
  return false;
}

static void vary_users(walk *w, tt_value *value) {
  TT_FOR_USES (use, value) {
    tt_op *user = use->op->kind == TT_SCF_YIELD ? tt_parent_op(use->op) : use->op;
    if (!tt_map_get(&w->slice->live, user) || drops_block_rank(w, user) || user->kind == TT_SCF_WHILE ||
        is_counted_exit(w, user))
      continue;
    if (user != use->op)
      vary_result(w, user, use->index);
    else if (is_control(user) && use->index < control_operands(user).count)
      w->slice->lengths = TT_MAX(w->slice->lengths, is_unlikely_to_fail(user) ? TT_COMPUTED_LENGTHS : w->found);
    else if (user->kind == TT_SCF_FOR)
      vary_result(w, user, use->index - TT_SCF_FOR_FIRST_INIT);
    else if (user->kind == TT_TRITON_LOAD && w->found == TT_COMPUTED_LENGTHS)
      arrput(w->loads, user);
    else
      for (int i = 0; i < user->num_results; i++)
        vary_result(w, user, i);
  }
}

tt_slice tt_slice_loads(tt_op *variant, tt_arena *arena) {
  tt_slice slice = {.live = {.arena = arena},
                    .varying = {.arena = arena},
                    .loads = tt_collect_ops(variant, arena),
                    .exits = tt_find_exits(variant)};
  walk w = {.slice = &slice, .variant = variant, .seen = {.arena = arena}, .found = TT_COMPUTED_LENGTHS};
  int count = 0;
  for (tt_op **op = slice.loads; *op; op++)
    if (tt_is_produced(*op)) {
      need_op(&w, *op, tt_operands(*op));
      slice.loads[count++] = *op;
    } else if (tt_grid_control_of(*op) == TT_GRID_WAIT) {
      need_op(&w, *op, TT_NO_VALUES);
    }
  slice.loads[count] = NULL;
  if (tt_entry_of(variant)->next)
    slice.obstacle = tt_entry_of(variant)->last;
  while (arrlen(w.pending) && !slice.obstacle)
    need_sources(&w, arrpop(w.pending));
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_TRITON_GET_PROGRAM_ID)
      vary(&w, tt_result(op));
  while (arrlen(w.pending) && !slice.obstacle)
    vary_users(&w, arrpop(w.pending));
  w.found = TT_LOADED_LENGTHS;
  w.seen = (tt_map){.arena = arena};
  for (int i = 0; i < arrlen(w.loads); i++)
    vary(&w, tt_result(w.loads[i]));
  while (arrlen(w.pending) && !slice.obstacle)
    vary_users(&w, arrpop(w.pending));
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_SCF_WHILE && tt_map_get(&slice.live, op))
      slice.lengths = TT_LOADED_LENGTHS;
  arrfree(w.loads);
  arrfree(w.pending);
  return slice;
}

typedef struct copier {
  const tt_slice *slice;
  tt_map *own, *peer;
} copier;

static bool has_peer_copy(const copier *c, const tt_value *value) {
  return c->peer && tt_map_get(&c->slice->varying, value);
}

/// The copies of those `values` whose place among `results` is live, each followed by the peer's if that differs.
static tt_value **pack(const copier *c, tt_values results, tt_values values) {
  tt_value **packed = NULL;
  for (int i = 0; i < results.count; i++) {
    if (!tt_map_get(&c->slice->live, results.at[i]))
      continue;
    arrput(packed, tt_mapped(c->own, values.at[i]));
    if (has_peer_copy(c, results.at[i]))
      arrput(packed, tt_mapped(c->peer, values.at[i]));
  }
  return packed;
}

static void bind(const copier *c, tt_value *value, tt_value *own, tt_value *peer) {
  tt_map_put(c->own, value, own);
  if (c->peer)
    tt_map_put(c->peer, value, peer);
}

static void unpack(const copier *c, tt_values results, tt_values values, tt_values packed) {
  for (int i = 0, next = 0; i < results.count; i++) {
    if (!tt_map_get(&c->slice->live, results.at[i]))
      continue;
    tt_value *own = packed.at[next++];
    bind(c, values.at[i], own, has_peer_copy(c, results.at[i]) ? packed.at[next++] : own);
  }
}

/// `targets` get what the block yields.
static void copy_body(const copier *c, tt_block *from, tt_block *to, tt_values targets) {
  tt_builder b = tt_builder_at_end(to);
  tt_clone_slice(&b, c->slice, from, c->own, c->peer);
  tt_value **yielded = pack(c, targets, tt_operands(from->last));
  tt_scf_yield(&b, tt_values_of(yielded));
  arrfree(yielded);
}

static tt_op *copy_loop(const copier *c, tt_builder *b, tt_op *loop) {
  tt_value **inits = pack(c, tt_results(loop), tt_scf_for_inits(loop));
  tt_op *copy = tt_scf_for(b, tt_mapped(c->own, tt_scf_for_lower(loop)), tt_mapped(c->own, tt_scf_for_upper(loop)),
                           tt_mapped(c->own, tt_scf_for_step(loop)), tt_values_of(inits));
  arrfree(inits);
  tt_scf_for_set_unsigned_cmp(copy, tt_scf_for_unsigned_cmp(loop));
  bind(c, tt_scf_for_counter(loop), tt_scf_for_counter(copy), tt_scf_for_counter(copy));
  unpack(c, tt_results(loop), tt_scf_for_carried(loop), tt_scf_for_carried(copy));
  copy_body(c, tt_scf_for_body(loop), tt_scf_for_body(copy), tt_results(loop));
  return copy;
}

static tt_op *copy_while(const copier *c, tt_builder *b, tt_op *loop) {
  tt_block *before = tt_scf_while_before(loop), *after = tt_scf_while_after(loop);
  tt_value **inits = pack(c, tt_block_args(before), tt_operands(loop));
  tt_op *copy = tt_scf_while(b, TT_NO_TYPES, tt_values_of(inits));
  tt_builder test = tt_builder_at_end(tt_add_block(&copy->regions[0], tt_value_types(b->module, tt_operands(copy))));
  unpack(c, tt_block_args(before), tt_block_args(before), tt_block_args(test.block));
  tt_clone_slice(&test, c->slice, before, c->own, c->peer);
  tt_value **passed = pack(c, tt_results(loop), tt_scf_condition_args(before->last));
  tt_scf_condition(&test, tt_mapped(c->own, tt_scf_condition_condition(before->last)), tt_values_of(passed));
  tt_block *body = tt_add_block(&copy->regions[1], tt_value_types(b->module, tt_values_of(passed)));
  for (int i = 0; i < body->num_args; i++)
    tt_add_result(copy, body->args[i]->type);
  unpack(c, tt_results(loop), tt_block_args(after), tt_block_args(body));
  copy_body(c, after, body, tt_block_args(before));
  arrfree(inits);
  arrfree(passed);
  return copy;
}

static tt_op *copy_if(const copier *c, tt_builder *b, tt_op *op) {
  tt_op *copy = tt_scf_if(b, TT_NO_TYPES, tt_mapped(c->own, tt_scf_if_condition(op)), tt_scf_if_else(op) != NULL);
  for (int r = 0; r < op->num_regions && op->regions[r].first; r++)
    copy_body(c, op->regions[r].first, copy->regions[r].first, tt_results(op));
  tt_op *yield = tt_scf_if_then(copy)->last;
  for (int i = 0; i < yield->num_operands; i++)
    tt_add_result(copy, yield->operands[i]->type);
  return copy;
}

static void copy_plain(const copier *c, tt_builder *b, tt_op *op) {
  tt_op *copy = tt_clone(b, op, c->own);
  tt_map_put(c->own, op, copy);
  if (tt_is_produced(op) || !c->peer)
    return;
  if (!has_peer_copy(c, tt_result(op)))
    for (int i = 0; i < op->num_results; i++)
      tt_map_put(c->peer, op->results[i], copy->results[i]);
  else if (op->kind == TT_TRITON_GET_PROGRAM_ID)
    tt_map_put(c->peer, tt_result(op), tt_arith_xori(b, tt_result(copy), tt_constant_i32(b, 1)));
  else
    tt_clone(b, op, c->peer);
}

void tt_clone_slice(tt_builder *b, const tt_slice *slice, tt_block *block, tt_map *own, tt_map *peer) {
  copier c = {slice, own, peer};
  TT_FOR_OPS (op, block) {
    if (!tt_map_get(&slice->live, op))
      continue;
    tt_builder_locate(b, op);
    if (is_control(op)) {
      tt_op *copy = (op->kind == TT_SCF_FOR ? copy_loop : op->kind == TT_SCF_IF ? copy_if : copy_while)(&c, b, op);
      unpack(&c, tt_results(op), tt_results(op), tt_results(copy));
    } else {
      copy_plain(&c, b, op);
    }
  }
}
