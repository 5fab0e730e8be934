// Makes the host's gpu ops asynchronous. Within a block each depends on the token of the one before, and the host waits
// only before an op with effects of its own, or at the block's end. A wait at the end of an async.execute moves to
// those who wait for that, each of whom gets tokens of their own.

#include "Kernels.h"

static bool can_be_async(const tt_op *op) {
  switch (op->kind) {
  case TT_GPU_LAUNCH:
  case TT_GPU_LAUNCH_FUNC:
  case TT_GPU_ALLOC:
  case TT_GPU_DEALLOC:
  case TT_GPU_MEMCPY:
  case TT_GPU_MEMSET: return true;
  default: return false;
  }
}

static tt_value *token_of(const tt_op *op) {
  tt_value *last = op->num_results ? op->results[op->num_results - 1] : NULL;
  return last && last->type == tt_gpu_token_type(tt_op_context(op)) ? last : NULL;
}

static void depend_on(tt_op *op, tt_value *token) {
  tt_value **tokens = NULL;
  arrput(tokens, token);
  for (int i = 0; i < tt_operand_group(op, 0).count; i++)
    if (op->operands[i] != token)
      arrput(tokens, op->operands[i]);
  tt_set_operand_group(op, 0, tt_values_of(tokens));
  arrfree(tokens);
}

static tt_op *build_wait(tt_builder b, tt_values tokens) {
  return tt_build(&b, &(tt_op_state){.info = tt_op_info_of(b.ctx, TT_GPU_WAIT), .groups = {tokens}});
}

static tt_value *make_async(tt_op *op) {
  return token_of(op) ? token_of(op) : tt_add_result(op, tt_gpu_token_type(tt_op_context(op)));
}

static void chain_block(tt_block *block) {
  tt_value *token = NULL;
  TT_FOR_OPS (op, block) {
    if (can_be_async(op)) {
      depend_on(op, token ? token : make_async(build_wait(tt_builder_before(op), TT_NO_VALUES)));
      token = make_async(op);
    } else if (op->kind == TT_GPU_WAIT) {
      if (token)
        depend_on(op, token);
      token = token_of(op);
    } else if (token && (!op->next || tt_effects(op))) {
      build_wait(tt_builder_before(op), TT_VALUES(token));
      token = NULL;
    }
  }
}

static void chain_blocks(tt_op *op) {
  for (int r = 0; op->kind != TT_GPU_LAUNCH && r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r]) {
      TT_FOR_OPS (inner, block)
        chain_blocks(inner);
      chain_block(block);
    }
}

// async.execute

static tt_op *last_wait(const tt_op *execute) {
  tt_op *op = tt_async_execute_body(execute)->last->prev;
  while (op && !tt_effects(op))
    op = op->prev;
  return op && op->kind == TT_GPU_WAIT && !op->num_results && op->num_operands ? op : NULL;
}

static bool follows_wait(tt_op *op, const tt_value *token) {
  TT_FOR_USES (use, token)
    if (use->op == op || (use->op->kind == TT_ASYNC_AWAIT && use->op->block == op->block && tt_is_before(use->op, op)))
      return true;
  return false;
}

/// Whoever learns that the body has ended must have a place to wait instead.
static bool can_defer(const tt_op *execute) {
  const tt_value *token = tt_result(execute);
  for (int i = 0; i < execute->num_results; i++)
    TT_FOR_USES (use, execute->results[i])
      if (i ? !follows_wait(use->op, token) : use->op->kind != TT_ASYNC_AWAIT && use->op->kind != TT_ASYNC_EXECUTE)
        return false;
  return token->uses;
}

static void wait_in_user(tt_op *execute, tt_op *user, tt_values tokens) {
  tt_builder b =
      user->kind == TT_ASYNC_AWAIT ? tt_builder_after(user) : tt_builder_at_start(tt_async_execute_body(user));
  tt_value **received = NULL;
  for (int i = 0; i < tokens.count; i++) {
    tt_add_operand(tt_async_execute_body(execute)->last, tokens.at[i]);
    tt_value *sent = tt_add_result(execute, tt_async_value_type(tokens.at[i]->type));
    if (user->kind == TT_ASYNC_EXECUTE)
      tt_add_operand(user, sent);
    arrput(received, user->kind == TT_ASYNC_EXECUTE
                         ? tt_add_block_arg(b.block, tokens.at[i]->type)
                         : tt_result(tt_async_await(&b, TT_TYPES(tokens.at[i]->type), sent)));
  }
  build_wait(b, tt_values_of(received));
  arrfree(received);
}

static void defer_wait(tt_op *execute) {
  tt_op *wait = last_wait(execute), **users = NULL;
  if (!wait || !can_defer(execute))
    return;
  TT_FOR_USES (use, tt_result(execute))
    arrput(users, use->op);
  while (arrlen(users))
    wait_in_user(execute, arrpop(users), tt_operands(wait));
  arrfree(users);
  tt_erase_op(wait);
}

bool tt_gpu_async_region(tt_op *root, tt_arena *arena) {
  (void)arena;
  chain_blocks(root);
  TT_FOR_NESTED_OPS (op, root)
    if (op->kind == TT_ASYNC_EXECUTE)
      defer_wait(op);
  return true;
}
