// Rewrites the ops on tensors that have no control flow.

#include "Bufferize.h"

static tt_value *buffer_of(bufferizer *z, tt_value *value) { return tt_storage_of(z, value).buffer; }

static tt_values after(const tt_op *op, int count) {
  return (tt_values){op->operands + count, op->num_operands - count};
}

static void bind_view(bufferizer *z, tt_builder *b, tt_op *op, storage s) {
  tt_tensor_of(z, tt_result(op))->undefined = tt_tensor_of(z, op->operands[0])->undefined;
  s.buffer = tt_cast_like(b, s.buffer, tt_result(op)->type);
  tt_bind_tensor(z, tt_result(op), s);
}

static void bufferize_empty(bufferizer *z, tt_builder *b, tt_value *result, tt_values sizes) {
  tt_tensor_of(z, result)->undefined = true;
  tt_value *buffer = tt_memref_alloc(b, tt_memref_for(result->type, false), sizes, TT_NO_VALUES);
  tt_bind_tensor(z, result, tt_owned_storage(z, buffer));
}

static void bufferize_poison(bufferizer *z, tt_builder *b, tt_value *result) {
  bufferize_empty(z, b, result, tt_mixed_to_values(b, tt_mixed_repeat(tt_num_dynamic_sizes(result->type), 0)));
}

static void bufferize_cast(bufferizer *z, tt_builder *b, tt_op *op) {
  storage s = tt_storage_of(z, op->operands[0]);
  const tt_op *insert = tt_facts_of(z, op)->round_trip;
  if (insert && !tt_may_write(z, insert, 1, s)) {
    tt_facts_of(z, insert)->copied[1] = true;
    s = tt_new_storage(z, b, op->operands[0], tt_reads_operand(z, op, 0));
  }
  bind_view(z, b, op, s);
}

/// Views need strides, which a layout may lack.
static storage strided_storage(bufferizer *z, tt_builder *b, tt_value *value) {
  storage s = tt_storage_of(z, value);
  return tt_memref_strides(s.buffer->type, &(tt_strides){0}) ? s : tt_new_storage(z, b, value, true);
}

static void bufferize_extract_slice(bufferizer *z, tt_builder *b, tt_op *op) {
  storage s = strided_storage(z, b, op->operands[0]);
  tt_slice slice = tt_slice_of(op);
  s.buffer = tt_extract_slice(b, s.buffer, &slice);
  s.place = tt_sliced_place(z, s.place, op, s.buffer);
  bind_view(z, b, op, s);
}

/// Whether the type proves that each group of dimensions can be walked with one stride.
static bool can_collapse(tt_type *type, const tt_reassociation *groups) {
  tt_strides strides;
  if (!type->encoding || !tt_memref_strides(type, &strides))
    return !type->encoding;
  for (int i = 0; i < groups->count; i++)
    for (int d = groups->starts[i], outer = -1; d < groups->starts[i + 1]; d++) {
      if (type->shape[d] == 1)
        continue;
      if (outer >= 0 &&
          (strides.at[outer] == TT_DYNAMIC || strides.at[outer] != tt_size_product(strides.at[d], type->shape[d])))
        return false;
      outer = d;
    }
  return true;
}

static void bufferize_reshape(bufferizer *z, tt_builder *b, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  tt_reassociation groups = tt_reassociation_of(op);
  storage s = strided_storage(z, b, op->operands[0]);
  if (op->kind == TT_TENSOR_EXPAND_SHAPE) {
    tt_type *expanded = tt_expanded_type(s.buffer->type, &groups, (tt_ints){type->shape, type->rank});
    s.buffer = tt_memref_expand_shape(b, expanded, s.buffer, tt_tensor_expand_shape_reassociation(op),
                                      tt_tensor_expand_shape_output_shape(op));
  } else {
    if (!can_collapse(s.buffer->type, &groups)) {
      tt_facts_of(z, op)->copied[0] = true;
      s = tt_new_storage(z, b, op->operands[0], tt_reads_operand(z, op, 0));
    }
    s.buffer = tt_collapse_shape(b, s.buffer, &groups);
  }
  s.place = tt_reshaped_place(z, s.place, type, s.buffer);
  bind_view(z, b, op, s);
}

static void bufferize_insert_slice(bufferizer *z, tt_builder *b, tt_op *op) {
  storage source = tt_storage_of(z, op->operands[0]), whole = tt_storage_of(z, op->operands[1]);
  if (!tt_same_place(source.place, tt_sliced_place(z, whole.place, op, NULL))) {
    whole = tt_destination(z, b, op, 1);
    tt_slice slice = tt_slice_of(op);
    if (!tt_tensor_of(z, op->operands[0])->undefined)
      tt_memref_copy(b, source.buffer, tt_extract_slice(b, whole.buffer, &slice));
  }
  tt_bind_tensor(z, tt_result(op), whole);
}

static void bufferize_insert(bufferizer *z, tt_builder *b, tt_op *op) {
  storage s = tt_destination(z, b, op, 1);
  tt_memref_store(b, op->operands[0], s.buffer, after(op, 2));
  tt_bind_tensor(z, tt_result(op), s);
}

static void bufferize_select(bufferizer *z, tt_builder *b, tt_op *op) {
  storage sides[] = {tt_storage_of(z, op->operands[1]), tt_storage_of(z, op->operands[2])};
  tt_type *common = tt_memref_for(tt_result(op)->type, true);
  for (int i = 0, differ = sides[0].buffer->type != sides[1].buffer->type; differ && i < 2; i++) {
    if (!tt_always_fits(sides[i].buffer->type, common))
      sides[i] = tt_new_storage(z, b, op->operands[1 + i], true);
    sides[i].buffer = tt_cast_shaped(b, sides[i].buffer, common);
  }
  tt_value *buffer = tt_arith_select(b, op->operands[0], sides[0].buffer, sides[1].buffer);
  tt_bind_tensor(z, tt_result(op), tt_choice_storage(z, buffer, 2, sides));
}

// The border to buffers

/// Without `restrict`, a later store may change the buffer but not the tensor.
static void bufferize_to_tensor(bufferizer *z, tt_builder *b, tt_op *op) {
  tensor *t = tt_tensor_of(z, tt_result(op));
  if (t->storage.buffer)
    return;
  tt_value *buffer = op->operands[0];
  bool restricted = tt_bufferization_to_tensor_restrict(op);
  t->storage = tt_borrowed_storage(z, buffer, b->block, restricted && tt_bufferization_to_tensor_writable(op));
  bool may_change = !restricted && z->writes_memrefs && tt_is_memref(buffer->type);
  tt_bind_tensor(z, t->value, may_change ? tt_new_storage(z, b, t->value, true) : t->storage);
}

static bool bufferize_to_buffer(bufferizer *z, tt_builder *b, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  storage s =
      tt_bufferization_to_buffer_read_only(op) ? tt_storage_of(z, op->operands[0]) : tt_destination(z, b, op, 0);
  if (!tt_always_fits(s.buffer->type, type))
    s = tt_new_storage(z, b, op->operands[0], true);
  if (!tt_always_fits(s.buffer->type, type))
    return tt_op_error(op, "cannot make a buffer of this layout or memory space");
  tt_group_of(s.place)->frozen = true;
  tt_replace_all_uses(tt_result(op), tt_cast_shaped(b, s.buffer, type));
  return true;
}

static void bufferize_materialize(bufferizer *z, tt_builder *b, tt_op *op) {
  storage source = tt_storage_of(z, op->operands[0]);
  if (!op->num_results) {
    if (source.buffer != op->operands[1])
      tt_memref_copy(b, source.buffer, op->operands[1]);
    return;
  }
  storage dest = tt_storage_of(z, op->operands[1]);
  if (!tt_same_place(source.place, dest.place)) {
    dest = tt_destination(z, b, op, 1);
    tt_memref_copy(b, source.buffer, dest.buffer);
  }
  tt_bind_tensor(z, tt_result(op), dest);
}

// Ops that take buffers as they take tensors

static bool is_loop_state(bufferizer *z, tt_value *value) {
  const tensor *from = tt_tensor_of(z, tt_tensor_of(z, value)->origin.value);
  return !from->value->op && from->storage.place && tt_same_place(from->storage.place, tt_storage_of(z, value).place);
}

/// An elementwise op that ignores its init may write over an input. That is worth it if the init would cost a buffer:
/// always if the init is taken, and else only in what this block owns or a loop carries.
static int reusable_input(bufferizer *z, const tt_structured *s, int init, bool taken) {
  const tt_op *op = s->op;
  int found = -1;
  for (int i = 0; i < s->inputs.count; i++) {
    if (op->operands[i]->type != op->operands[init]->type || s->maps[i] != s->maps[init])
      continue;
    storage input = tt_storage_of(z, op->operands[i]);
    bool is_own = input.place->root->owned && input.place->root->block == op->block && tt_is_whole_place(input.place);
    bool is_state = is_loop_state(z, op->operands[i]);
    if ((is_state || (found < 0 && (taken || is_own))) && tt_may_write(z, op, init, input))
      found = i;
  }
  return found;
}

static storage init_storage(bufferizer *z, tt_builder *b, tt_op *op, int init) {
  tt_structured s;
  if (!tt_as_structured(op, &s) || tt_reads_operand(z, op, init))
    return tt_destination(z, b, op, init);
  bool taken = !tt_may_write(z, op, init, tt_storage_of(z, op->operands[init]));
  bool is_spare = tt_defined_by(op->operands[init], TT_TENSOR_EMPTY) && !tt_fuzzer_says(z);
  int input = taken || is_spare ? reusable_input(z, &s, init, taken) : -1;
  return input < 0 ? tt_destination(z, b, op, init) : tt_claim(z, tt_storage_of(z, op->operands[input]));
}

static bool bufferize_operands(bufferizer *z, tt_builder *b, tt_op *op) {
  storage *storages = TT_NEW_ARRAY(z->arena, storage, op->num_operands);
  bool backwards = tt_fuzzer_says(z);
  for (int n = 0; n < op->num_operands; n++) {
    int i = backwards ? op->num_operands - 1 - n : n;
    if (tt_holds_tensor(op->operands[i]))
      storages[i] = tt_result_in(op, i) ? init_storage(z, b, op, i) : tt_storage_of(z, op->operands[i]);
  }
  for (int i = op->num_operands - 1; i >= 0; i--) {
    if (tt_result_in(op, i))
      tt_bind_tensor(z, tt_result_in(op, i), storages[i]);
    if (storages[i].buffer)
      tt_set_operand(op, i, storages[i].buffer);
  }
  arrput(z->stripped, op);
  return tt_bufferize_regions(z, op);
}

/// The op keeps its tensors. Its results may be views of its operands, whose buffers are therefore never changed again.
static bool keep_op(bufferizer *z, tt_builder *b, tt_op *op) {
  if (!z->options->allow_unknown_ops && !z->options->test_analysis_only)
    return tt_op_error(op, "cannot bufferize %s; with allow-unknown-ops it keeps its tensors", op->info->name);
  for (int i = 0; i < op->num_operands; i++) {
    const tensor *t = tt_holds_tensor(op->operands[i]) ? tt_tensor_of(z, op->operands[i]) : NULL;
    if (!t || !t->storage.buffer || t->foreign)
      continue;
    tt_group_of(t->storage.place)->frozen = true;
    tt_op *read = tt_build(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_BUFFERIZATION_TO_TENSOR),
                                             .groups = {{&t->storage.buffer, 1}},
                                             .results = TT_TYPES(t->value->type)});
    tt_bufferization_to_tensor_set_restrict(read, true);
    tt_set_operand(op, i, tt_result(read));
  }
  return tt_bufferize_regions(z, op);
}

/// Builds what takes the place of an op, if it is of a kind that is replaced.
static bool replace_op(bufferizer *z, tt_builder *b, tt_op *op) {
  tt_value *result = op->num_results ? tt_result(op) : NULL, *first = op->num_operands ? op->operands[0] : NULL;
  switch (op->kind) {
  case TT_TENSOR_EMPTY: bufferize_empty(z, b, result, tt_operands(op)); break;
  case TT_TENSOR_CAST: bufferize_cast(z, b, op); break;
  case TT_TENSOR_EXTRACT_SLICE: bufferize_extract_slice(z, b, op); break;
  case TT_TENSOR_COLLAPSE_SHAPE:
  case TT_TENSOR_EXPAND_SHAPE: bufferize_reshape(z, b, op); break;
  case TT_TENSOR_INSERT_SLICE: bufferize_insert_slice(z, b, op); break;
  case TT_TENSOR_INSERT: bufferize_insert(z, b, op); break;
  case TT_TENSOR_EXTRACT: tt_replace_all_uses(result, tt_memref_load(b, buffer_of(z, first), after(op, 1))); break;
  case TT_TENSOR_DIM: tt_replace_all_uses(result, tt_memref_dim(b, buffer_of(z, first), op->operands[1])); break;
  case TT_TENSOR_RANK: tt_replace_all_uses(result, tt_memref_rank(b, buffer_of(z, first))); break;
  case TT_BUFFERIZATION_TO_TENSOR: bufferize_to_tensor(z, b, op); break;
  case TT_BUFFERIZATION_MATERIALIZE_IN_DESTINATION: bufferize_materialize(z, b, op); break;
  case TT_BUFFERIZATION_DEALLOC_TENSOR: break;
  case TT_BUFFERIZATION_ALLOC_TENSOR:
    if (tt_bufferization_alloc_tensor_copy(op))
      tt_bind_tensor(z, result, tt_new_storage(z, b, tt_bufferization_alloc_tensor_copy(op), true));
    else
      bufferize_empty(z, b, result, tt_bufferization_alloc_tensor_dynamic_sizes(op));
    break;
  case TT_UB_POISON:
    if (!tt_is_tensor(result->type))
      return false;
    bufferize_poison(z, b, result);
    break;
  case TT_ARITH_SELECT:
    if (tt_holds_tensor(first))
      return false;
    bufferize_select(z, b, op);
    break;
  case TT_ARITH_CONSTANT:
    if (!z->module)
      return false;
    tt_bind_tensor(z, result, tt_borrowed_storage(z, tt_constant_buffer(z, b, tt_constant_attr(result)), NULL, false));
    break;
  default: return false;
  }
  return true;
}

static bool takes_buffers_too(const tt_op *op) {
  return tt_has_trait(op, TT_TRAIT_ON_MEM_REFS) && op->kind != TT_LINALG_SOFTMAX && op->kind != TT_TM_TENSOR_ATTENTION;
}

bool tt_bufferize_op(bufferizer *z, tt_op *op) {
  z->now = tt_facts_of(z, op)->begin;
  tt_clear_claims(z);
  if (tt_is_choice_op(op))
    return tt_bufferize_choice(z, op);
  if (tt_is_counted_loop(op))
    return tt_bufferize_loop(z, op);
  if (op->kind == TT_SCF_WHILE)
    return tt_bufferize_while(z, op);
  if (!tt_touches_tensors(op))
    return tt_bufferize_regions(z, op);

  tt_builder b = tt_builder_before(op);
  if (op->kind == TT_BUFFERIZATION_TO_BUFFER || tt_callee_of(z, op)) {
    arrput(z->replaced, op);
    return (op->kind == TT_FUNC_CALL ? tt_bufferize_call : bufferize_to_buffer)(z, &b, op);
  }
  if (replace_op(z, &b, op)) {
    arrput(z->replaced, op);
    return true;
  }
  return (takes_buffers_too(op) ? bufferize_operands : keep_op)(z, &b, op);
}

bool tt_bufferize_block(bufferizer *z, tt_block *block) {
  // The ops that are added on the way have no position.
  for (tt_op *op = block->first; op != block->last; op = op->next)
    if (tt_facts_of(z, op)->begin && !tt_bufferize_op(z, op))
      return false;
  tt_clear_claims(z);
  return true;
}
