// What each op does with its tensors, and from that: where a tensor's chain of destinations starts, which tensors a
// loop can keep in one buffer, and until when each tensor is read.

#include "Bufferize.h"

static bool any_tensor(tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (tt_holds_tensor(values.at[i]))
      return true;
  return false;
}

bool tt_touches_tensors(const tt_op *op) { return any_tensor(tt_operands(op)) || any_tensor(tt_results(op)); }

void *tt_record_of(id_table *table, tt_arena *arena, int id, size_t size) {
  enum { PAGE = 256 };
  if (id / PAGE >= table->num_pages) {
    char **pages = TT_NEW_ARRAY(arena, char *, 2 * (id / PAGE + 1));
    for (int i = 0; i < table->num_pages; i++)
      pages[i] = table->pages[i];
    *table = (id_table){2 * (id / PAGE + 1), pages};
  }
  if (!table->pages[id / PAGE])
    table->pages[id / PAGE] = tt_arena_alloc(arena, PAGE * size);
  return table->pages[id / PAGE] + (size_t)(id % PAGE) * size;
}

op_facts *tt_facts_of(bufferizer *z, const tt_op *op) {
  return tt_record_of(&z->ops, z->arena, op->id, sizeof(op_facts));
}

tensor *tt_tensor_of(bufferizer *z, tt_value *value) {
  tensor *t = tt_record_of(&z->tensors, z->arena, value->id, sizeof(tensor));
  if (!t->value)
    t->value = t->origin.value = value;
  return t;
}

function_summary *tt_callee_of(const bufferizer *z, const tt_op *op) {
  return z->module && op->kind == TT_FUNC_CALL ? tt_map_get(&z->module->functions, tt_op_attr(op, "callee")) : NULL;
}

static bool carries_all_types(const tt_op *op) { return op->kind == TT_SCF_FOR || op->kind == TT_AFFINE_FOR; }

bool tt_is_counted_loop(const tt_op *op) {
  return carries_all_types(op) || op->kind == TT_SCF_FORALL || op->kind == TT_LINALG_TILED_LOOP;
}

bool tt_is_choice_op(const tt_op *op) {
  return op->kind == TT_SCF_IF || op->kind == TT_AFFINE_IF || op->kind == TT_SCF_INDEX_SWITCH ||
         (op->kind == TT_SCF_EXECUTE_REGION && op->regions[0].first == op->regions[0].last);
}

tt_value *tt_carried_arg(const tt_op *loop, int operand) {
  const tt_block *body = loop->regions[0].first;
  return body->args[body->num_args - (loop->num_operands - operand)];
}

static bool has_inits(const tt_op *op) {
  return tt_has_trait(op, TT_TRAIT_STRUCTURED) || op->kind == TT_TM_TENSOR_SCAN || op->kind == TT_TM_TENSOR_SCATTER ||
         op->kind == TT_TM_TENSOR_SORT || op->kind == TT_TRITON_LAUNCH || tt_is_counted_loop(op);
}

tt_value *tt_result_in(const tt_op *op, int operand) {
  if (!op->num_results || !tt_holds_tensor(op->operands[operand]))
    return NULL;
  switch (op->kind) {
  case TT_TENSOR_INSERT:
  case TT_TENSOR_INSERT_SLICE:
  case TT_VECTOR_TRANSFER_WRITE:
  case TT_BUFFERIZATION_MATERIALIZE_IN_DESTINATION: return operand == 1 ? tt_result(op) : NULL;
  default: break;
  }
  if (!has_inits(op) || operand < tt_last_group_start(op))
    return NULL;
  int index = 0;
  for (int i = tt_last_group_start(op); i < operand; i++)
    index += carries_all_types(op) || tt_holds_tensor(op->operands[i]);
  return op->results[index];
}

// Origins and slots

static tt_value *origin_of(bufferizer *z, tt_value *value) { return tt_tensor_of(z, value)->origin.value; }

static void pass_origin(bufferizer *z, tt_op *op, int operand, tt_value *result) {
  origin from = tt_tensor_of(z, op->operands[operand])->origin;
  tt_tensor_of(z, result)->origin = from.user ? from : (origin){from.value, op, operand};
}

/// A tensor stays in one buffer if its shape cannot change.
static void find_counted_slots(bufferizer *z, tt_op *loop, tt_value **slots) {
  const tt_op *yield = loop->regions[0].first->last;
  for (int i = tt_last_group_start(loop); i < loop->num_operands; i++) {
    tt_value *result = tt_result_in(loop, i);
    if (result && (!carries_all_types(loop) || (tt_is_tensor(result->type) && tt_has_static_shape(result->type)) ||
                   origin_of(z, yield->operands[result->index]) == tt_carried_arg(loop, i)))
      slots[i] = result;
  }
}

static void find_while_slots(bufferizer *z, tt_op *loop, tt_value **slots) {
  const tt_block *before = loop->regions[0].first, *after = loop->regions[1].first;
  tt_values passed = tt_scf_condition_args(before->last);
  bool *taken = TT_NEW_ARRAY(z->arena, bool, loop->num_results);
  for (int i = 0; i < loop->num_operands; i++) {
    if (!tt_holds_tensor(loop->operands[i]))
      continue;
    const tt_value *from = origin_of(z, after->last->operands[i]);
    if (from->block == after && origin_of(z, passed.at[from->index]) == before->args[i])
      slots[i] = loop->results[from->index], taken[from->index] = true;
  }
  for (int i = 0; i < TT_MIN(loop->num_operands, loop->num_results); i++) {
    tt_type *type = loop->operands[i]->type;
    if (!slots[i] && !taken[i] && type == loop->results[i]->type && tt_is_tensor(type) && tt_has_static_shape(type))
      slots[i] = loop->results[i];
  }
}

static void find_choice_origin(bufferizer *z, const tt_op *op, tt_value *result) {
  origin common = tt_tensor_of(z, op->regions[0].first->last->operands[result->index])->origin;
  for (int r = 1; r < op->num_regions; r++)
    if (origin_of(z, op->regions[r].first->last->operands[result->index]) != common.value)
      return;
  if (!tt_is_defined_within(common.value, op))
    tt_tensor_of(z, result)->origin = common;
}

static void find_result_origins(bufferizer *z, tt_op *op) {
  const function_summary *callee = tt_callee_of(z, op);
  for (int r = 0; r < op->num_results; r++) {
    if (!tt_holds_tensor(op->results[r]))
      continue;
    tt_tensor_of(z, op->results[r])->origin = (origin){.value = op->results[r]};
    if (tt_is_choice_op(op))
      find_choice_origin(z, op, op->results[r]);
    else if (callee && callee->same_as[r] >= 0)
      pass_origin(z, op, callee->same_as[r], op->results[r]);
    else if (op->kind == TT_TENSOR_CAST)
      pass_origin(z, op, 0, op->results[r]);
  }
  tt_value **slots = NULL;
  if (tt_is_counted_loop(op) || op->kind == TT_SCF_WHILE) {
    slots = tt_facts_of(z, op)->slots = TT_NEW_ARRAY(z->arena, tt_value *, op->num_operands);
    (op->kind == TT_SCF_WHILE ? find_while_slots : find_counted_slots)(z, op, slots);
  }
  for (int i = 0; i < op->num_operands; i++) {
    tt_value *result = slots ? slots[i] : tt_result_in(op, i);
    if (result)
      pass_origin(z, op, i, result);
  }
}

static void number_ops(bufferizer *z, tt_op *op, int *position) {
  op_facts *facts = tt_facts_of(z, op);
  facts->begin = ++*position;
  if (!facts->copied && tt_touches_tensors(op)) {
    facts->num_operands = op->num_operands;
    facts->copied = TT_NEW_ARRAY(z->arena, bool, op->num_operands);
  }
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      TT_FOR_OPS (inner, block)
        number_ops(z, inner, position);
  facts->end = *position;
  find_result_origins(z, op);
}

void tt_find_origins(bufferizer *z) { number_ops(z, z->function, &(int){0}); }

// Reads

static bool is_read(bufferizer *z, tt_value *value) { return tt_tensor_of(z, value)->reads != NULL; }

static bool writes_all(const tt_op *write) {
  tt_vector_transfer transfer = tt_vector_transfer_of(write);
  bool all = !transfer.mask && tt_is_identity_map(transfer.map) &&
             tt_same_shape(transfer.base->type, tt_vector_transfer_write_value(write)->type);
  for (int d = 0; all && d < transfer.indices.count; d++)
    all = tt_is_int(transfer.indices.at[d], 0);
  return all;
}

bool tt_reads_operand(bufferizer *z, const tt_op *op, int operand) {
  switch (op->kind) {
  case TT_TENSOR_DIM:
  case TT_TENSOR_RANK:
  case TT_BUFFERIZATION_DEALLOC_TENSOR: return false;
  case TT_BUFFERIZATION_MATERIALIZE_IN_DESTINATION: return operand == 0;
  case TT_TENSOR_CAST:
  case TT_TENSOR_EXTRACT_SLICE:
  case TT_TENSOR_COLLAPSE_SHAPE:
  case TT_TENSOR_EXPAND_SHAPE:
  case TT_TENSOR_INSERT:
  case TT_ARITH_SELECT: return is_read(z, tt_result(op));
  case TT_TENSOR_INSERT_SLICE: return operand == 0 || is_read(z, tt_result(op));
  case TT_VECTOR_TRANSFER_WRITE: return !writes_all(op) && is_read(z, tt_result(op));
  case TT_TRITON_LAUNCH: return operand < tt_last_group_start(op);
  case TT_SCF_WHILE: return is_read(z, tt_carried_arg(op, operand));
  default: break;
  }
  tt_structured s;
  if (tt_as_structured(op, &s))
    return operand < s.inputs.count || tt_body_reads(&s, operand) || !tt_is_permutation_map(s.maps[operand]);
  if (tt_is_counted_loop(op) && tt_result_in(op, operand))
    return is_read(z, tt_carried_arg(op, operand)) || is_read(z, tt_result_in(op, operand));
  if (tt_has_trait(op, TT_TRAIT_TERMINATOR) && tt_is_choice_op(tt_parent_op(op)))
    return is_read(z, tt_parent_op(op)->results[operand]);
  const function_summary *callee = tt_callee_of(z, op);
  return !callee || callee->reads[operand];
}

static const tt_op *repeating_op(const tt_op *user, const tt_value *value) {
  const tt_op *loop = NULL;
  for (const tt_region *home = tt_value_block(value)->region; user->block->region != home;) {
    user = tt_parent_op(user);
    if (!tt_is_choice_op(user) && user->kind != TT_SCF_FORALL_IN_PARALLEL)
      loop = user;
  }
  return loop;
}

static void note_use(bufferizer *z, const tt_op *op, int operand) {
  tensor *t = tt_tensor_of(z, op->operands[operand]);
  const tt_op *loop = repeating_op(op, t->value);
  if (!loop && op->kind == TT_LINALG_TILED_LOOP && !tt_result_in(op, operand))
    loop = op;
  int until = loop ? tt_facts_of(z, loop)->end : tt_facts_of(z, op)->begin;
  t->last_use = TT_MAX(t->last_use, until);
  if (!tt_reads_operand(z, op, operand))
    return;
  tensor_read *read = TT_NEW(z->arena, tensor_read);
  *read = (tensor_read){.op = op, .operand = operand, .until = until, .loop = loop};
  // The latest read stays in front, where a search for conflicts ends at once.
  tensor_read **link = until < t->last_read ? &t->reads->next : &t->reads;
  read->next = *link;
  *link = read;
  t->last_read = TT_MAX(t->last_read, until);
}

/// Goes backwards, as a view needs its source only if the view is read.
static void find_reads_in(bufferizer *z, const tt_op *op) {
  for (int r = op->num_regions - 1; r >= 0; r--)
    for (const tt_block *block = op->regions[r].last; block; block = block->prev)
      TT_FOR_OPS_REVERSE (inner, block)
        find_reads_in(z, inner);
  for (int i = 0; i < op->num_operands; i++)
    if (tt_holds_tensor(op->operands[i]))
      note_use(z, op, i);
}

void tt_find_reads(bufferizer *z) { find_reads_in(z, z->function); }
