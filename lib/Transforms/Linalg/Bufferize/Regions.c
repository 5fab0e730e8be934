// Rewrites loops and conditions. A tensor that stays in one buffer is no longer passed at all. Any other passes as a
// memref, which is added beside it.

#include "Bufferize.h"

bool tt_bufferize_regions(bufferizer *z, tt_op *op) {
  const tt_op *outer = z->scope;
  z->scope = op;
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      if (block->last && (!tt_bufferize_block(z, block) || !tt_bufferize_op(z, block->last)))
        return false;
  z->scope = outer;
  return true;
}

static void strip_later(bufferizer *z, tt_op *op) {
  arrput(z->stripped, op);
  for (int r = 0; r < op->num_regions; r++)
    if (op->regions[r].first)
      arrput(z->stripped, op->regions[r].first->last);
}

/// Has a terminator pass the buffer of a tensor, and the duty to free it.
static void yield_owned(bufferizer *z, tt_op *terminator, tt_value *value) {
  tt_builder b = tt_builder_before(terminator);
  tt_add_operand(terminator, tt_hand_over(z, &b, value, true));
}

static void add_owned_result(bufferizer *z, tt_op *op, tt_value *result) {
  tt_bind_tensor(z, result, tt_owned_storage(z, tt_add_result(op, tt_memref_for(result->type, false))));
}

static void add_owned_arg(bufferizer *z, tt_value *arg) {
  tt_bind_tensor(z, arg, tt_owned_storage(z, tt_add_block_arg(arg->block, tt_memref_for(arg->type, false))));
}

// Conditions

static tt_op *yield_of(const tt_op *op, int region) { return op->regions[region].first->last; }

static void yield_borrowed(bufferizer *z, tt_op *op, tt_value *result, const storage *sides) {
  bool same_type = true;
  for (int r = 0; r < op->num_regions; r++)
    same_type &= sides[r].buffer->type == sides[0].buffer->type;
  tt_type *type = same_type ? sides[0].buffer->type : tt_memref_for(result->type, true);
  for (int r = 0; r < op->num_regions; r++) {
    tt_builder b = tt_builder_before(yield_of(op, r));
    tt_add_operand(yield_of(op, r), tt_cast_shaped(&b, sides[r].buffer, type));
  }
  tt_bind_tensor(z, result, tt_choice_storage(z, tt_add_result(op, type), op->num_regions, sides));
}

/// A region that yields poison, as lifted branches do, may as well yield another region's outer buffer.
static storage *yielded_storage(bufferizer *z, const tt_op *op, int index) {
  storage *sides = TT_NEW_ARRAY(z->arena, storage, op->num_regions);
  const storage *outer = NULL;
  for (int r = 0; r < op->num_regions; r++) {
    tt_value *value = yield_of(op, r)->operands[index];
    sides[r] = tt_storage_of(z, value);
    if (!tt_defined_by(value, TT_UB_POISON) && !tt_is_defined_within(sides[r].buffer, op))
      outer = &sides[r];
  }
  for (int r = 0; outer && r < op->num_regions; r++)
    if (tt_defined_by(yield_of(op, r)->operands[index], TT_UB_POISON))
      sides[r] = *outer;
  return sides;
}

static void bufferize_chosen(bufferizer *z, tt_op *op, tt_value *result) {
  storage *sides = yielded_storage(z, op, result->index);
  bool same = true, borrowed = true;
  for (int r = 0; r < op->num_regions; r++) {
    same &= tt_same_place(sides[r].place, sides[0].place) && sides[r].writer == sides[0].writer;
    borrowed &= sides[r].place->root->block != op->regions[r].first &&
                tt_always_fits(sides[r].buffer->type, tt_memref_for(result->type, true));
  }
  if (same && !tt_is_defined_within(sides[0].place->buffer, op)) {
    tt_builder b = tt_builder_before(op);
    sides[0].buffer = tt_cast_like(&b, sides[0].place->buffer, result->type);
    tt_bind_tensor(z, result, sides[0]);
  } else if (borrowed) {
    yield_borrowed(z, op, result, sides);
  } else {
    for (int r = 0; r < op->num_regions; r++)
      yield_owned(z, yield_of(op, r), yield_of(op, r)->operands[result->index]);
    add_owned_result(z, op, result);
  }
}

bool tt_bufferize_choice(bufferizer *z, tt_op *op) {
  for (int r = 0; r < op->num_regions; r++)
    if (op->regions[r].first && !tt_bufferize_block(z, op->regions[r].first))
      return false;
  for (int i = 0, count = op->num_results; i < count; i++)
    if (tt_holds_tensor(op->results[i]))
      bufferize_chosen(z, op, op->results[i]);
  strip_later(z, op);
  return true;
}

// Loops

/// A tensor that has to be in a certain place when a block ends.
typedef struct delivery {
  tt_value *value;
  storage target;
} delivery;

/// Copies as if all at once, so a source that another copy would change goes by way of a new buffer. Frees the list,
/// and returns whether anything had to be copied.
static bool deliver(bufferizer *z, tt_op *terminator, delivery *list) {
  tt_builder b = tt_builder_before(terminator);
  int count = 0;
  for (int i = 0; i < arrlen(list); i++)
    if (!tt_same_place(tt_storage_of(z, list[i].value).place, list[i].target.place) &&
        !tt_tensor_of(z, list[i].value)->undefined)
      list[count++] = list[i];
  storage *sources = TT_NEW_ARRAY(z->arena, storage, count);
  for (int i = 0; i < count; i++) {
    sources[i] = tt_storage_of(z, list[i].value);
    for (int earlier = 0; earlier <= i; earlier++)
      if (tt_places_overlap(sources[i].place, list[earlier].target.place))
        sources[i] = tt_new_storage(z, &b, list[i].value, true);
  }
  for (int i = 0; i < count; i++)
    tt_memref_copy(&b, sources[i].buffer, list[i].target.buffer);
  arrfree(list);
  return count > 0;
}

/// Finds the buffers of the slots, and passes those of the other carried tensors from `first` on.
static storage *enter_loop(bufferizer *z, tt_op *loop, int first) {
  tt_builder b = tt_builder_before(loop);
  tt_value **slots = tt_facts_of(z, loop)->slots;
  int count = loop->num_operands;
  storage *storages = TT_NEW_ARRAY(z->arena, storage, count);
  bool backwards = tt_fuzzer_says(z);
  for (int n = first; n < count; n++) {
    int i = backwards ? first + count - 1 - n : n;
    if (slots[i])
      storages[i] = tt_destination(z, &b, loop, i);
  }
  for (int i = first; i < count; i++) {
    tt_value *init = loop->operands[i];
    if (slots[i] || !tt_holds_tensor(init))
      continue;
    tt_value *arg = tt_carried_arg(loop, i);
    tt_add_operand(loop, tt_hand_over(z, &b, init, tt_group_of(tt_storage_of(z, init).place)->last_use <= z->now));
    add_owned_arg(z, arg);
  }
  return storages;
}

static bool is_inserted_into(const tt_value *output) {
  TT_FOR_USES (use, output)
    if (use->op->kind == TT_TENSOR_PARALLEL_INSERT_SLICE && use->index == 1)
      return true;
  return false;
}

static void end_forall(bufferizer *z, tt_op *terminator) {
  tt_builder b = tt_builder_before(terminator);
  delivery *list = NULL;
  TT_FOR_OPS (insert, tt_scf_forall_in_parallel_body(terminator)) {
    storage target = tt_storage_of(z, tt_sliced_value(insert));
    tt_slice slice = tt_slice_of(insert);
    target.buffer = tt_extract_slice(&b, target.buffer, &slice);
    target.place = tt_sliced_place(z, target.place, insert, target.buffer);
    arrput(list, ((delivery){insert->operands[0], target}));
    arrput(z->replaced, insert);
  }
  deliver(z, terminator, list);
}

static void end_iteration(bufferizer *z, tt_op *loop, int count, const storage *storages) {
  tt_op *yield = yield_of(loop, 0);
  tt_value **slots = tt_facts_of(z, loop)->slots;
  delivery *list = NULL;
  for (int i = tt_last_group_start(loop); i < count; i++) {
    const tt_value *result = tt_result_in(loop, i);
    if (slots[i])
      arrput(list, ((delivery){yield->operands[result->index], storages[i]}));
    else if (result)
      yield_owned(z, yield, yield->operands[result->index]);
  }
  // Iterations that each write the whole output have to run one by one.
  if (deliver(z, yield, list) && loop->kind == TT_LINALG_TILED_LOOP) {
    tt_attr *serial = tt_iterator_types(tt_op_context(loop), tt_linalg_tiled_loop_lower(loop).count, UINT32_MAX);
    tt_linalg_tiled_loop_set_iterator_types(loop, serial);
  }
}

bool tt_bufferize_loop(bufferizer *z, tt_op *loop) {
  int first = tt_last_group_start(loop), count = loop->num_operands;
  bool forall = loop->kind == TT_SCF_FORALL, parallel = forall || loop->kind == TT_LINALG_TILED_LOOP;
  tt_value **slots = tt_facts_of(z, loop)->slots;
  const storage *storages = enter_loop(z, loop, first);
  const tt_op *outer = z->scope;
  z->scope = parallel ? loop : outer;
  for (int i = 0; i < count; i++) {
    if (i < first && tt_holds_tensor(loop->operands[i]))
      tt_bind_tensor(z, tt_carried_arg(loop, i), tt_storage_of(z, loop->operands[i]));
    if (!slots[i])
      continue;
    tt_value *arg = tt_carried_arg(loop, i);
    const tt_op *writer = forall && !is_inserted_into(arg) ? NULL : z->scope;
    tt_bind_tensor(z, arg, (storage){storages[i].buffer, storages[i].place, writer});
  }
  if (!tt_bufferize_block(z, loop->regions[0].first))
    return false;
  if (forall)
    end_forall(z, yield_of(loop, 0));
  else
    end_iteration(z, loop, count, storages);

  z->scope = outer;
  for (int i = first; i < count; i++)
    if (slots[i])
      tt_bind_tensor(z, slots[i], storages[i]);
    else if (tt_result_in(loop, i))
      add_owned_result(z, loop, tt_result_in(loop, i));
  strip_later(z, loop);
  return true;
}

/// Rewrites one region of an scf.while. Its `count` values, from operand `first` of the terminator, have `targets`.
static bool run_while_region(bufferizer *z, tt_block *block, int first, int count, const storage *targets) {
  if (!tt_bufferize_block(z, block))
    return false;
  delivery *list = NULL;
  for (int i = 0; i < count; i++) {
    tt_value *value = block->last->operands[first + i];
    if (targets[i].buffer)
      arrput(list, ((delivery){value, targets[i]}));
    else if (tt_holds_tensor(value))
      yield_owned(z, block->last, value);
  }
  deliver(z, block->last, list);
  return true;
}

bool tt_bufferize_while(bufferizer *z, tt_op *loop) {
  int num_inits = loop->num_operands, num_results = loop->num_results;
  tt_block *before = loop->regions[0].first, *after = loop->regions[1].first;
  tt_value **slots = tt_facts_of(z, loop)->slots;
  const storage *inits = enter_loop(z, loop, 0);
  storage *results = TT_NEW_ARRAY(z->arena, storage, num_results);
  tt_builder b = tt_builder_before(loop);
  for (int i = 0; i < num_inits; i++) {
    if (!slots[i])
      continue;
    tt_bind_tensor(z, before->args[i], inits[i]);
    results[slots[i]->index] = inits[i];
    results[slots[i]->index].buffer = tt_cast_like(&b, inits[i].buffer, slots[i]->type);
  }
  if (!run_while_region(z, before, 1, num_results, results))
    return false;
  for (int i = 0; i < num_results; i++)
    if (results[i].buffer)
      tt_bind_tensor(z, after->args[i], results[i]);
    else if (tt_holds_tensor(after->args[i]))
      add_owned_arg(z, after->args[i]);
  if (!run_while_region(z, after, 0, num_inits, inits))
    return false;
  for (int i = 0; i < num_results; i++)
    if (results[i].buffer)
      tt_bind_tensor(z, loop->results[i], results[i]);
    else if (tt_holds_tensor(loop->results[i]))
      add_owned_result(z, loop, loop->results[i]);
  strip_later(z, loop);
  return true;
}
