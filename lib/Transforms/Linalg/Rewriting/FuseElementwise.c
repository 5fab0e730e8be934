// Fuses a structured op without reductions into the only op that reads it, which then computes each element where it
// would have loaded it. Constants and reshapes between such ops are fused too, by the files beside this one.

#include "Fusion.h"

// A longer chain is cut into several ops. This bounds the cost of a step, so the pass takes linear time.
enum { MAX_BODY_OPS = 256, MAX_OPERANDS = 64 };

bool tt_as_fusable(const tt_op *op, tt_structured *s) {
  if (!op || !op->num_results || op->kind == TT_LINALG_FILL || op->kind == TT_LINALG_COPY || !tt_as_structured(op, s) ||
      !tt_is_on_plain_tensors(op))
    return false;
  return !s->reductions || op->kind == TT_LINALG_GENERIC || op->kind == TT_LINALG_REDUCE;
}

tt_use *tt_only_use_of_results(const tt_op *op) {
  tt_use *only = NULL;
  for (int i = 0; i < op->num_results; i++) {
    tt_use *use = op->results[i]->uses;
    if (use && (only || use->next))
      return NULL;
    only = use ? use : only;
  }
  return only;
}

// Which ops fuse

static int count_body_ops(const tt_op *op) {
  int count = 0;
  TT_FOR_NESTED_OPS (inner, op)
    if (++count > MAX_BODY_OPS)
      break;
  return count;
}

static bool calls_function_of_values(const tt_fusion *fusion, const tt_op *op) {
  return op->kind == TT_FUNC_CALL && op->num_results && tt_is_on_tensors(op) &&
         tt_enclosing_op(op, TT_TRAIT_SYMBOL_TABLE) == fusion->root &&
         tt_map_get(&fusion->functions, tt_symbol_attr(tt_op_context(op), tt_func_call_callee(op)));
}

/// Whether the body may run later than it does. Its calls may if they are still made once for each element.
static bool may_be_delayed(const tt_fusion *fusion, const tt_structured *producer, bool runs_once) {
  TT_FOR_OPS (inner, producer->body)
    if (tt_effects(inner) && !(runs_once && calls_function_of_values(fusion, inner)))
      return false;
  return true;
}

/// Whether an element of an input may be read in more than one iteration.
static bool rereads(const tt_structured *s, int input) {
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  for (int loop = 0; loop < s->num_loops; loop++)
    if (ranges[loop] != 1 && tt_map_result_of(s->maps[input], loop) < 0)
      return true;
  return false;
}

static bool may_fuse(const tt_fusion *fusion, const tt_structured *producer, const tt_structured *consumer, int input) {
  tt_op *op = producer->op;
  if (op == consumer->op || op->block != consumer->op->block || producer->reductions || !tt_only_use_of_results(op) ||
      !tt_is_permutation_map(producer->maps[producer->inputs.count + consumer->inputs.at[input]->index]))
    return false;
  if (op->num_operands + consumer->op->num_operands > MAX_OPERANDS ||
      count_body_ops(op) + count_body_ops(consumer->op) > MAX_BODY_OPS)
    return false;
  bool computes = producer->body->first != producer->body->last;
  if (fusion->options->only_profitable && computes && rereads(consumer, input))
    return false;
  return may_be_delayed(fusion, producer, tt_is_permutation_map(consumer->maps[input]));
}

/// An init that the body reads becomes an input. That is wrong for one that several iterations update, and a dimension
/// that a sum of loops picks from may be longer than the one loop that is left of it.
static bool add_producer_operands(tt_draft *draft, int at, const tt_structured *producer, tt_attr *producer_loops) {
  for (int i = producer->op->num_operands - 1; i >= 0; i--) {
    bool is_init = i >= producer->inputs.count;
    if (is_init && !tt_body_reads(producer, i))
      continue;
    if (is_init && !tt_is_permutation_map(producer->maps[i]))
      return false;
    tt_access access = tt_access_of(producer, i);
    access.map = tt_compose_maps(tt_op_context(draft->op), access.map, producer_loops);
    for (int dim = 0; dim < access.map->count; dim++)
      if (tt_map_dim(access.map, dim) >= 0 && tt_map_dim(producer->maps[i], dim) < 0)
        return false;
    arrins(draft->operands, at, access);
  }
  return true;
}

/// Drafts the fused op. If only the producer's result gave the range of a loop, the producer's init, which has the same
/// shape, stays as an input that is not read. A reduction is not worth that.
static bool draft_fusion(tt_draft *draft, int input, const tt_structured *producer, tt_attr *producer_loops) {
  tt_access fused = draft->operands[input];
  arrdel(draft->operands, input);
  if (!add_producer_operands(draft, input, producer, producer_loops))
    return false;
  uint32_t lost = tt_loops_without_range(draft);
  tt_access shape = {producer->inits.at[fused.value->index], fused.map, NULL};
  if (lost)
    arrins(draft->operands, input, shape);
  return !(lost & draft->reductions) && tt_sizes_fit(draft);
}

static bool fuse_input(tt_rewriter *rw, const tt_structured *consumer, int input) {
  tt_value *value = consumer->inputs.at[input];
  tt_structured producer;
  if (!tt_as_fusable(value->op, &producer) || !may_fuse(tt_rewriter_data(rw), &producer, consumer, input))
    return false;
  tt_context *ctx = tt_op_context(consumer->op);
  tt_attr *result_loops = tt_invert_map(ctx, producer.maps[producer.inputs.count + value->index]);
  tt_attr *producer_loops = tt_compose_maps(ctx, result_loops, consumer->maps[input]);
  tt_draft draft = tt_draft_of(consumer);
  if (!draft_fusion(&draft, input, &producer, producer_loops)) {
    arrfree(draft.operands);
    return false;
  }
  tt_remap_indices(producer.op, producer_loops);
  tt_replace_all_uses(consumer->body->args[input], producer.body->last->operands[value->index]);
  for (tt_op *first = consumer->body->first; producer.body->first != producer.body->last;)
    tt_move_before(producer.body->first, first);
  tt_replace_by_draft(rw, &draft);
  tt_erase_op(producer.op);
  return true;
}

/// A producer may lose its other users after its consumer was visited.
static bool fuse_into_visited(tt_rewriter *rw, const tt_op *producer) {
  tt_use *use = tt_only_use_of_results(producer);
  tt_structured consumer;
  return use && !use->op->queued && tt_as_fusable(use->op, &consumer) && use->index < consumer.inputs.count &&
         fuse_input(rw, &consumer, use->index);
}

// Inits

/// A slice or a loop's argument stays, since it tells where the result can lie without a copy.
static bool is_destination(const tt_value *init) {
  if (!init->op)
    return !tt_has_trait(init->block->region->op, TT_TRAIT_FUNCTION);
  return init->op->kind == TT_TENSOR_EMPTY || init->op->kind == TT_TENSOR_EXTRACT_SLICE ||
         init->op->kind == TT_BUFFERIZATION_ALLOC_TENSOR;
}

/// An init that is overwritten unread gives only a shape, and would keep its producer from being fused.
static bool empty_unread_inits(tt_rewriter *rw, const tt_structured *s) {
  bool changed = false;
  for (int i = s->inputs.count; i < s->op->num_operands; i++) {
    tt_value *init = s->op->operands[i];
    if (tt_body_reads(s, i) || !tt_is_permutation_map(s->maps[i]) || is_destination(init) ||
        (tt_defined_by(init, TT_TENSOR_CAST) && is_destination(init->op->operands[0])))
      continue;
    tt_builder *b = tt_rewriter_before(rw, s->op);
    tt_set_operand(s->op, i, tt_empty_tensor(b, tt_typed_dims(b, init), init->type->element));
    changed = true;
  }
  return changed;
}

static bool fuse(tt_rewriter *rw, tt_op *op) {
  tt_structured s;
  if (!tt_as_fusable(op, &s))
    return false;
  if (tt_fold_transposed_constant(rw, &s) || empty_unread_inits(rw, &s) || tt_inline_uniform_inputs(&s))
    return true;
  for (int i = 0; i < s.inputs.count; i++)
    if (fuse_input(rw, &s, i))
      return true;
  return tt_fuse_collapsed_input(rw, &s) || tt_fuse_expanded_result(rw, &s) || fuse_into_visited(rw, op);
}

/// An expansion may appear after its source was visited.
static bool fuse_expansion(tt_rewriter *rw, tt_op *op) {
  tt_structured s;
  return tt_as_fusable(tt_tensor_expand_shape_source(op)->op, &s) && tt_fuse_expanded_result(rw, &s);
}

/// An external function that takes and returns values is taken to be one of mathematics.
static void find_functions(tt_fusion *fusion) {
  tt_op *root = fusion->root;
  if (!tt_has_trait(root, TT_TRAIT_SYMBOL_TABLE))
    return;
  TT_FOR_OPS (function, root->regions[0].first) {
    bool is_pure = function->kind == TT_FUNC_FUNC;
    for (tt_op *op = function; is_pure && (op = tt_next_nested_op(function, op));)
      is_pure = tt_has_trait(op, TT_TRAIT_TERMINATOR) || !tt_effects(op);
    if (is_pure)
      tt_map_put(&fusion->functions, tt_symbol_attr(tt_op_context(root), tt_symbol_name(function)), function);
  }
}

bool tt_linalg_fuse_elementwise_ops(tt_op *root, const tt_linalg_fuse_elementwise_ops_options *options,
                                    tt_arena *arena) {
  tt_fusion fusion = {options, root, {.arena = arena}};
  find_functions(&fusion);
  tt_patterns patterns = {.data = &fusion};
  tt_patterns_add(&patterns, TT_ANY_OP, tt_tidy_shapes);
  tt_patterns_add(&patterns, TT_ANY_OP, fuse);
  tt_patterns_add(&patterns, TT_TENSOR_EXPAND_SHAPE, fuse_expansion);
  tt_apply_patterns(root, &patterns);
  return true;
}
