// Canonicalizers of structured ops and tiled loops: casts, copies that change nothing, and operands and results that
// are not needed.

#include "../Folding.h"

/// Whether the sizes that the operands had before their casts give each loop one range.
static bool sizes_agree(const tt_structured *s) {
  int64_t ranges[TT_MAX_DIMS];
  for (int loop = 0; loop < s->num_loops; loop++)
    ranges[loop] = TT_DYNAMIC;
  for (int i = 0; i < s->op->num_operands; i++) {
    tt_type *type = tt_before_cast(s->op->operands[i])->type;
    for (int dim = 0; dim < s->maps[i]->count; dim++) {
      int loop = tt_map_dim(s->maps[i], dim);
      if (loop < 0 || type->shape[dim] == TT_DYNAMIC)
        continue;
      if (ranges[loop] != TT_DYNAMIC && ranges[loop] != type->shape[dim])
        return false;
      ranges[loop] = type->shape[dim];
    }
  }
  return true;
}

static bool absorb_casts(const tt_structured *s) {
  tt_op *op = s->op;
  bool has_cast = false;
  for (int i = 0; i < op->num_operands; i++)
    has_cast |= tt_before_cast(op->operands[i]) != op->operands[i];
  if (!has_cast || !sizes_agree(s))
    return false;
  for (int i = 0, result = 0; i < op->num_operands; i++) {
    tt_set_operand(op, i, tt_before_cast(op->operands[i]));
    if (i >= s->inputs.count && tt_is_tensor(op->operands[i]->type))
      tt_retype_result(op->results[result++], op->operands[i]->type);
  }
  return true;
}

/// The input that init `index` becomes a copy of, or NULL.
static tt_value *copied_input(const tt_structured *s, int index) {
  tt_value *yielded = s->body->last->operands[index];
  tt_attr *map = s->maps[s->inputs.count + index];
  if (yielded->block != s->body || s->maps[yielded->index] != map || !tt_is_permutation_map(map))
    return NULL;
  return s->op->operands[yielded->index];
}

/// A linalg.copy of a tensor stays, since it chooses where the result lies.
static bool remove_identity(tt_rewriter *rw, const tt_structured *s) {
  tt_op *op = s->op;
  if (s->body->first != s->body->last || (op->kind == TT_LINALG_COPY && op->num_results))
    return false;
  for (int i = 0; i < s->inits.count; i++) {
    tt_value *input = copied_input(s, i), *init = s->inits.at[i];
    if (!input ||
        (op->num_results == s->inits.count ? !tt_is_tensor(input->type) || !tt_can_cast(input->type, init->type)
                                           : op->num_results || input != init))
      return false;
  }
  for (int i = 0; i < op->num_results; i++)
    tt_replace_all_uses(op->results[i],
                        tt_cast_shaped(tt_rewriter_before(rw, op), copied_input(s, i), op->results[i]->type));
  tt_erase_op(op);
  return true;
}

/// Whether the other operands give the range of every loop.
static bool has_ranges_without(const tt_structured *s, int operand) {
  uint64_t loops = 0;
  for (int i = 0; i < s->op->num_operands; i++)
    for (int dim = 0; i != operand && dim < s->maps[i]->count; dim++)
      loops |= tt_map_dim(s->maps[i], dim) < 0 ? 0 : s->maps[i]->exprs[dim]->dims;
  return __builtin_popcountll(loops) == s->num_loops;
}

static void erase_generic_operand(const tt_structured *s, int operand) {
  tt_attr **maps = NULL;
  for (int i = 0; i < s->op->num_operands; i++)
    if (i != operand)
      arrput(maps, s->maps[i]);
  tt_linalg_generic_set_indexing_maps(s->op,
                                      tt_list_attr(tt_op_context(s->op), TT_ATTR_ARRAY, (int)arrlen(maps), maps));
  arrfree(maps);
  tt_erase_operand(s->op, operand);
  tt_erase_block_arg(s->body, operand);
}

static bool drop_input(const tt_structured *s) {
  for (int i = 0; i < s->inputs.count; i++) {
    for (int earlier = 0; earlier < i; earlier++)
      if (s->inputs.at[earlier] == s->inputs.at[i] && s->maps[earlier] == s->maps[i])
        tt_replace_all_uses(s->body->args[i], s->body->args[earlier]);
    if (!tt_body_reads(s, i) && has_ranges_without(s, i)) {
      erase_generic_operand(s, i);
      return true;
    }
  }
  return false;
}

/// Whether the old element of an init leads only to its new one.
static bool feeds_only_itself(const tt_structured *s, int index) {
  const tt_value *value = s->body->args[s->inputs.count + index];
  while (tt_has_one_use(value) && value->uses->op->num_results == 1 && tt_is_pure(value->uses->op))
    value = tt_result(value->uses->op);
  return !value->uses || (tt_has_one_use(value) && value->uses->op == s->body->last && value->uses->index == index);
}

static bool drop_result(const tt_structured *s) {
  tt_op *op = s->op;
  for (int i = 0; op->num_results > 1 && op->num_results == s->inits.count && i < op->num_results; i++) {
    int operand = s->inputs.count + i;
    if (op->results[i]->uses || !feeds_only_itself(s, i) || !has_ranges_without(s, operand))
      continue;
    tt_erase_operand(s->body->last, i);
    tt_erase_dead_ops(op);
    tt_erase_result(op, i);
    erase_generic_operand(s, operand);
    return true;
  }
  return false;
}

bool tt_structured_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_structured s;
  if (!tt_as_structured(op, &s) || !s.body->last)
    return false;
  return absorb_casts(&s) || remove_identity(rw, &s) ||
         (op->kind == TT_LINALG_GENERIC && (drop_input(&s) || drop_result(&s)));
}

// linalg.tiled_loop

bool tt_linalg_tiled_loop_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  tt_block *body = tt_linalg_tiled_loop_body(op);
  int rank = tt_linalg_tiled_loop_lower(op).count, first_output = rank + tt_linalg_tiled_loop_inputs(op).count;
  int count = op->num_operands, result = op->num_results;
  for (int i = body->num_args - 1; i >= rank; i--) {
    tt_value *argument = body->args[i];
    bool is_carried = i >= first_output && tt_is_tensor(argument->type);
    result -= is_carried;
    if (is_carried && tt_has_one_use(argument) && body->last->operands[result] == argument) {
      tt_replace_all_uses(op->results[result], op->operands[i + 2 * rank]);
      tt_erase_operand(body->last, result);
      tt_erase_result(op, result);
    } else if (i >= first_output || argument->uses) {
      continue;
    }
    tt_erase_operand(op, i + 2 * rank);
    tt_erase_block_arg(body, i);
  }
  return op->num_operands < count;
}
