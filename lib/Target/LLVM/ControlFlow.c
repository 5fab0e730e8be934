// Emits regions and branches. Wherever control flows together there is a join: a block with a phi for each word of the
// values that arrive. Phis that nothing needs are dropped with the other dead nodes.

#include "Emit.h"

typedef struct join {
  tt_ll_block *block;
  tt_values values; // that the phis define
  tt_node **phis;
} join;

static void emit_region(tt_emitter *e, tt_region *region, const join *exit, const join *again);

static int words_per_phi(tt_emitter *e, const tt_value *value) {
  return e->target->words_per_phi ? e->target->words_per_phi(e, value) : 1;
}

static join make_join(tt_emitter *e, tt_values values) {
  int count = 0;
  for (int i = 0; i < values.count; i++)
    count += tt_word_count(values.at[i]);
  join j = {tt_ll_new_block(e->g), values, TT_NEW_ARRAY(e->arena, tt_node *, count)};
  tt_node **next = j.phis;
  for (int i = 0; i < values.count; i++) {
    tt_ll_type type = tt_word_type(values.at[i]);
    for (int word = 0, run = words_per_phi(e, values.at[i]); word < tt_word_count(values.at[i]); word += run, next++) {
      *next = tt_ll_phi(e->g, j.block, run > 1 ? TT_LL_STRUCT : type);
      (*next)->members = run > 1 ? tt_ll_vector_type(e->g, type, run) : NULL;
    }
  }
  return j;
}

static void enter(tt_emitter *e, const join *j) {
  tt_ll_enter(e->g, j->block);
  tt_node **next = j->phis;
  for (int i = 0; i < j->values.count; i++) {
    const tt_value *value = j->values.at[i];
    tt_node **words = TT_NEW_ARRAY(e->arena, tt_node *, tt_word_count(value));
    for (int word = 0, run = words_per_phi(e, value); word < tt_word_count(value); word += run)
      tt_ll_elements(e->g, *next++, tt_word_type(value), run, words + word);
    tt_define_words(e, value, words);
  }
}

/// Passes values from the current block, to the join's phis from `first` on.
static void pass(tt_emitter *e, const join *to, int first, tt_values values) {
  tt_node **next = to->phis + first;
  for (int i = 0; i < values.count; i++) {
    const tt_value *value = values.at[i];
    tt_node **words = tt_words(e, value);
    for (int word = 0, run = words_per_phi(e, value); word < tt_word_count(value); word += run)
      tt_ll_add_incoming(e->g, *next++, tt_ll_vector(e->g, tt_word_type(value), run, words + word));
  }
}

static void jump(tt_emitter *e, const join *to, tt_values values) {
  pass(e, to, 0, values);
  tt_ll_jump(e->g, to->block);
}

/// Jumps if `condition` holds, and else goes on in a new block.
static void jump_if(tt_emitter *e, tt_node *condition, const join *to, tt_values values) {
  tt_ll_block *next = tt_ll_new_block(e->g);
  pass(e, to, 0, values);
  tt_ll_branch(e->g, condition, to->block, next);
  tt_ll_enter(e->g, next);
}

static void emit_scoped(tt_emitter *e, const join *start, tt_region *region, const join *exit, const join *again) {
  tt_ll_open_scope(e->g);
  enter(e, start);
  emit_region(e, region, exit, again);
  tt_ll_close_scope(e->g);
}

static void emit_if(tt_emitter *e, tt_op *op) {
  join then = make_join(e, TT_NO_VALUES), exit = make_join(e, tt_results(op));
  join otherwise = tt_scf_if_else(op) ? make_join(e, TT_NO_VALUES) : exit;
  tt_ll_branch(e->g, tt_lane(e, tt_scf_if_condition(op), 0), then.block, otherwise.block);
  emit_scoped(e, &then, &op->regions[0], &exit, NULL);
  if (tt_scf_if_else(op))
    emit_scoped(e, &otherwise, &op->regions[1], &exit, NULL);
  enter(e, &exit);
}

static void emit_index_switch(tt_emitter *e, tt_op *op) {
  tt_ints cases = tt_scf_index_switch_cases(op);
  join exit = make_join(e, tt_results(op)), *starts = TT_NEW_ARRAY(e->arena, join, op->num_regions);
  for (int i = 0; i < op->num_regions; i++)
    starts[i] = make_join(e, TT_NO_VALUES);
  tt_ll_open_scope(e->g);
  for (int i = 0; i < cases.count; i++)
    jump_if(e, tt_ll_compare_with(e->g, TT_CMPI_EQ, tt_lane(e, op->operands[0], 0), cases.at[i]), &starts[i + 1],
            TT_NO_VALUES);
  jump(e, &starts[0], TT_NO_VALUES);
  tt_ll_close_scope(e->g);
  for (int i = 0; i < op->num_regions; i++)
    emit_scoped(e, &starts[i], &op->regions[i], &exit, NULL);
  enter(e, &exit);
}

static void emit_while(tt_emitter *e, tt_op *op) {
  join before = make_join(e, tt_block_args(tt_scf_while_before(op)));
  join after = make_join(e, tt_block_args(tt_scf_while_after(op))), exit = make_join(e, tt_results(op));
  jump(e, &before, tt_scf_while_inits(op));
  emit_scoped(e, &before, &op->regions[0], &exit, &after);
  emit_scoped(e, &after, &op->regions[1], &before, NULL);
  enter(e, &exit);
}

/// In the body, the counter is a multiple of whatever divides the start and the step, and lies between the bounds.
static uint64_t counter_ones(const tt_node *lower, const tt_node *upper, const tt_node *step) {
  uint64_t either = lower->ones | step->ones, ones = -(either & -either), sign = UINT64_C(1) << (lower->type - 1);
  if (!(lower->ones & sign) && !(upper->ones & sign) && upper->ones > 1)
    ones &= ~UINT64_C(0) >> __builtin_clzll(upper->ones - 1);
  return ones ? ones : 1;
}

static tt_op *emit_ops(tt_emitter *e, tt_block *block);

/// The test is made before the loop and at the end of the body, so that a trip takes one branch.
static void emit_for(tt_emitter *e, tt_op *op) {
  tt_graph *g = e->g;
  tt_node *bounds[3];
  for (int i = 0; i < 3; i++)
    bounds[i] = tt_ll_as_integer(g, tt_lane(e, op->operands[i], 0));
  tt_node *lower = bounds[0], *upper = bounds[1], *step = bounds[2];
  tt_int_predicate less = tt_scf_for_below(op);
  join body = make_join(e, tt_block_args(tt_scf_for_body(op))), exit = make_join(e, tt_results(op));
  tt_node *counter = body.phis[0], *runs = tt_ll_compare(g, less, lower, upper);
  counter->ones &= counter_ones(lower, upper, step);
  tt_ll_add_incoming(g, counter, lower);
  pass(e, &body, 1, tt_scf_for_inits(op));
  if (tt_ll_is_constant(runs) && runs->bits) {
    tt_ll_jump(g, body.block);
  } else {
    // This edge gets no block of its own: ptxas takes copies there as writes to accumulators in flight.
    pass(e, &exit, 0, tt_scf_for_inits(op));
    tt_ll_branch(g, runs, body.block, exit.block);
  }

  tt_ll_open_scope(g);
  enter(e, &body);
  tt_op *yield = emit_ops(e, tt_scf_for_body(op));
  if (yield) {
    tt_node *next = tt_ll_int(g, TT_EVAL_ADDI, counter, step);
    tt_ll_add_incoming(g, counter, next);
    pass(e, &body, 1, tt_operands(yield));
    pass(e, &exit, 0, tt_operands(yield));
    tt_ll_branch(g, tt_ll_compare(g, less, next, upper), body.block, exit.block);
  }
  tt_ll_close_scope(g);
  enter(e, &exit);
}

static void emit_execute_region(tt_emitter *e, tt_op *op) {
  join exit = make_join(e, tt_results(op));
  emit_region(e, &op->regions[0], &exit, NULL);
  enter(e, &exit);
}

/// Emits all but the terminator, and returns that, or NULL after an error.
static tt_op *emit_ops(tt_emitter *e, tt_block *block) {
  for (tt_op *op = block->first; op && !e->failed; op = op->next) {
    if (tt_has_trait(op, TT_TRAIT_TERMINATOR))
      return op;
    switch (op->kind) {
    case TT_SCF_IF: emit_if(e, op); break;
    case TT_SCF_FOR: emit_for(e, op); break;
    case TT_SCF_WHILE: emit_while(e, op); break;
    case TT_SCF_INDEX_SWITCH: emit_index_switch(e, op); break;
    case TT_SCF_EXECUTE_REGION: emit_execute_region(e, op); break;
    default: tt_emit_simple_op(e, op);
    }
  }
  if (!e->failed)
    e->failed = !tt_op_error(block->region->op, "a block ends without a terminator that can be compiled");
  return NULL;
}

static void emit_switch(tt_emitter *e, tt_op *op, const tt_map *joins) {
  tt_attr *cases = tt_cf_switch_case_values(op);
  tt_value *const *arguments = tt_cf_switch_case_args(op).at;
  tt_node *flag = tt_lane(e, tt_cf_switch_flag(op), 0);
  for (int i = 0; i + 1 < op->num_successors; i++) {
    tt_block *to = op->successors[i + 1];
    tt_node *matches = tt_ll_compare_with(e->g, TT_CMPI_EQ, flag, (int64_t)tt_dense_at(cases, i));
    jump_if(e, matches, tt_map_get(joins, to), (tt_values){arguments, to->num_args});
    arguments += to->num_args;
  }
  jump(e, tt_map_get(joins, op->successors[0]), tt_cf_switch_default_args(op));
}

static void emit_terminator(tt_emitter *e, tt_op *op, const tt_map *joins, const join *exit, const join *again) {
  if (op->kind == TT_CF_BR) {
    jump(e, tt_map_get(joins, tt_cf_br_dest(op)), tt_operands(op));
  } else if (op->num_successors) {
    tt_ll_open_scope(e->g); // what is computed after the first branch does not dominate its destination
    if (op->kind == TT_CF_SWITCH) {
      emit_switch(e, op, joins);
    } else {
      jump_if(e, tt_lane(e, tt_cf_cond_br_condition(op), 0), tt_map_get(joins, tt_cf_cond_br_true_dest(op)),
              tt_cf_cond_br_true_args(op));
      jump(e, tt_map_get(joins, tt_cf_cond_br_false_dest(op)), tt_cf_cond_br_false_args(op));
    }
    tt_ll_close_scope(e->g);
  } else if (op->kind == TT_SCF_CONDITION && again) {
    pass(e, again, 0, tt_scf_condition_args(op));
    pass(e, exit, 0, tt_scf_condition_args(op));
    tt_ll_branch(e->g, tt_lane(e, tt_scf_condition_condition(op), 0), again->block, exit->block);
  } else if (op->kind == TT_SCF_YIELD && exit) {
    jump(e, exit, tt_operands(op));
  } else if (op->kind == TT_GPU_RETURN || op->kind == TT_FUNC_RETURN || op->kind == TT_TRITON_RETURN) {
    tt_node **words = tt_all_words(e, tt_operands(op));
    tt_ll_return(e->g, (int)arrlen(words), words);
    arrfree(words);
  } else {
    e->failed = !tt_op_error(op, "%s cannot be compiled here", op->info->name);
  }
}

/// Makes a join for each block that can be reached, and lists them in post-order. Reversed, that puts every definition
/// before its uses.
static tt_block **find_blocks(tt_emitter *e, tt_block *entry, tt_map *joins) {
  struct visit {
    tt_block *block;
    int next;
  } *stack = NULL;
  tt_block **order = NULL;
  arrput(stack, ((struct visit){entry, 0}));
  while (arrlen(stack)) {
    struct visit *top = &arrlast(stack);
    tt_op *last = top->block->last;
    if (!last || top->next == last->num_successors) {
      arrput(order, arrpop(stack).block);
      continue;
    }
    tt_block *successor = last->successors[last->num_successors - ++top->next];
    if (!tt_map_get(joins, successor)) {
      join j = make_join(e, tt_block_args(successor));
      tt_map_put(joins, successor, tt_arena_copy(e->arena, &j, sizeof j));
      arrput(stack, ((struct visit){successor, 0}));
    }
  }
  arrfree(stack);
  return order;
}

/// The entry block goes on in the current one. scf.yield leads to `exit`; scf.condition to `again` or `exit`.
static void emit_region(tt_emitter *e, tt_region *region, const join *exit, const join *again) {
  tt_map joins = {.arena = e->arena};
  tt_block **order = find_blocks(e, region->first, &joins);
  while (arrlen(order) && !e->failed) {
    tt_block *block = arrpop(order);
    if (block != region->first) {
      tt_ll_open_scope(e->g);
      enter(e, tt_map_get(&joins, block));
    }
    tt_op *terminator = emit_ops(e, block);
    if (terminator)
      emit_terminator(e, terminator, &joins, exit, again);
    if (block != region->first)
      tt_ll_close_scope(e->g);
  }
  arrfree(order);
}

void tt_emit_function_body(tt_emitter *e) { emit_region(e, &e->function->regions[0], NULL, NULL); }
