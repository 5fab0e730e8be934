// Parameters, results and calls. A result is either the buffer of a parameter, which a private function then does not
// return, or a new row-major buffer that the caller frees.

#include "Bufferize.h"

static const char *const writable_names[] = {"linalg.inplaceable", "bufferization.writable"};
static const char *const layout_names[] = {"linalg.buffer_layout", "bufferization.buffer_layout"};

static tt_attr *either_attr(const tt_op *function, int index, const char *const names[2]) {
  tt_attr *attr = tt_function_arg_attr(function, index, names[0]);
  return attr ? attr : tt_function_arg_attr(function, index, names[1]);
}

static tt_type *parameter_type(const bufferizer *z, const tt_op *function, int index) {
  tt_type *type = tt_function_signature(function)->inputs.at[index];
  tt_attr *layout = either_attr(function, index, layout_names);
  if (!tt_is_any_tensor(type))
    return type;
  if (layout && layout->kind == TT_ATTR_AFFINE_MAP && layout->num_dims == type->rank && tt_is_tensor(type))
    layout = tt_layout_of_map(type->ctx, layout);
  else if (!layout || layout->kind != TT_ATTR_STRIDED || layout->count != type->rank || !tt_is_tensor(type))
    return tt_memref_for(type, z->options->fully_dynamic_layout_maps);
  return tt_memref_type(type->rank, type->shape, type->element, layout, NULL);
}

function_summary *tt_declare_function(bufferizer *z, tt_op *function) {
  tt_type *type = tt_function_signature(function);
  function_summary *f = TT_NEW(z->arena, function_summary);
  *f = (function_summary){.op = function,
                          .signature = type,
                          .parameters = TT_NEW_ARRAY(z->arena, tt_type *, type->inputs.count),
                          .reads = TT_NEW_ARRAY(z->arena, bool, type->inputs.count),
                          .writes = TT_NEW_ARRAY(z->arena, bool, type->inputs.count),
                          .same_as = TT_NEW_ARRAY(z->arena, int, type->results.count)};
  for (int i = 0; i < type->inputs.count; i++) {
    f->parameters[i] = parameter_type(z, function, i);
    f->reads[i] = true;
    f->writes[i] = !function->regions[0].first && tt_attr_int_or(either_attr(function, i, writable_names), 0);
  }
  for (int i = 0; i < type->results.count; i++)
    f->same_as[i] = -1;
  return f;
}

static bool returns(const function_summary *f, int result) {
  return f->same_as[result] < 0 || tt_function_is_public(f->op);
}

static tt_type *result_type(const function_summary *f, int result) {
  tt_type *type = f->signature->results.at[result];
  if (f->same_as[result] >= 0)
    return f->parameters[f->same_as[result]];
  return tt_is_any_tensor(type) ? tt_memref_for(type, false) : type;
}

// Calls

static storage argument_storage(bufferizer *z, tt_builder *b, tt_op *call, int i) {
  const function_summary *callee = tt_callee_of(z, call);
  storage s = tt_storage_of(z, call->operands[i]);
  if (tt_always_fits(s.buffer->type, callee->parameters[i]))
    return callee->writes[i] ? tt_destination(z, b, call, i) : s;
  tt_facts_of(z, call)->copied[i] = true;
  return tt_new_storage(z, b, call->operands[i], callee->reads[i]);
}

bool tt_bufferize_call(bufferizer *z, tt_builder *b, tt_op *call) {
  const function_summary *callee = tt_callee_of(z, call);
  storage *storages = TT_NEW_ARRAY(z->arena, storage, call->num_operands);
  tt_value **args = TT_NEW_ARRAY(z->arena, tt_value *, call->num_operands);
  for (int i = 0; i < call->num_operands; i++) {
    args[i] = call->operands[i];
    if (!tt_holds_tensor(args[i]))
      continue;
    storages[i] = argument_storage(z, b, call, i);
    if (!tt_always_fits(storages[i].buffer->type, callee->parameters[i]))
      return tt_op_error(call, "cannot make a buffer with the layout that parameter %d asks for", i);
    args[i] = tt_cast_shaped(b, storages[i].buffer, callee->parameters[i]);
  }
  tt_op *new_call = tt_build_like(b, call, (tt_values){args, call->num_operands}, TT_NO_TYPES);
  tt_set_attr(new_call, "res_attrs", NULL);
  for (int i = 0; i < call->num_results; i++) {
    tt_value *old = call->results[i],
             *result = returns(callee, i) ? tt_add_result(new_call, result_type(callee, i)) : NULL;
    if (callee->same_as[i] >= 0) {
      storage s = storages[callee->same_as[i]];
      s.buffer = tt_cast_like(b, s.buffer, old->type);
      tt_bind_tensor(z, old, s);
    } else if (tt_holds_tensor(old)) {
      tt_bind_tensor(z, old, tt_owned_storage(z, result));
    } else {
      tt_replace_all_uses(old, result);
    }
  }
  return true;
}

// Definitions

static bool is_sealed(const bufferizer *z, const function_summary *f) {
  return f->recursive || (z->options->preserve_arguments && tt_function_is_public(f->op));
}

/// Makes the parameters buffers. Returns the tensor that stands for each, or NULL.
static tt_value **convert_parameters(bufferizer *z, const function_summary *f) {
  tt_builder b = tt_builder_at_start(f->op->regions[0].first);
  tt_value **tensors = TT_NEW_ARRAY(z->arena, tt_value *, b.block->num_args);
  for (int i = 0; i < b.block->num_args; i++) {
    tt_value *arg = b.block->args[i];
    if (!tt_holds_tensor(arg))
      continue;
    tt_op *read = tt_build(&b, &(tt_op_state){.info = tt_op_info_of(b.ctx, TT_BUFFERIZATION_TO_TENSOR),
                                              .groups = {{&arg, 1}},
                                              .results = TT_TYPES(arg->type)});
    tensors[i] = tt_result(read);
    tt_replace_all_uses(arg, tensors[i]);
    tt_set_operand(read, 0, arg);
    arg->type = f->parameters[i];
  }
  return tensors;
}

static void bind_parameters(bufferizer *z, const function_summary *f, tt_value **tensors) {
  for (int i = 0; i < f->signature->inputs.count; i++) {
    bool writable = !f->recursive && tt_attr_int_or(either_attr(f->op, i, writable_names), !is_sealed(z, f));
    if (tensors[i])
      tt_bind_tensor(z, tensors[i], tt_borrowed_storage(z, f->op->regions[0].first->args[i], NULL, writable));
  }
}

static int parameter_at(const function_summary *f, const place *p) {
  return !p->depth && p->buffer->block == f->op->regions[0].first ? p->buffer->index : -1;
}

static bool convert_return(bufferizer *z, function_summary *f, tt_op *op) {
  tt_builder b = tt_builder_before(op);
  tt_value **values = TT_NEW_ARRAY(z->arena, tt_value *, op->num_operands);
  int count = 0;
  for (int i = 0; i < op->num_operands; i++) {
    tt_value *value = op->operands[i];
    if (tt_holds_tensor(value)) {
      storage s = tt_storage_of(z, value);
      bool outlives = !s.place->root->block && !is_sealed(z, f);
      f->same_as[i] = outlives ? parameter_at(f, s.place) : -1;
      if (f->same_as[i] < 0 && !z->options->allow_return_memref && !z->options->test_analysis_only)
        return tt_op_error(op, "result %d is not in the buffer of a parameter, so it needs allow-return-memref", i);
      if (f->same_as[i] >= 0)
        value = s.place->buffer;
      else
        value = outlives && !f->called ? s.buffer : tt_hand_over(z, &b, value, true);
    }
    if (returns(f, i))
      values[count++] = value;
  }
  tt_set_operand_group(op, 0, (tt_values){values, count});
  return true;
}

static void set_signature(const function_summary *f, tt_types results) {
  tt_context *ctx = tt_op_context(f->op);
  tt_types inputs = {f->parameters, f->signature->inputs.count};
  tt_set_attr(f->op, "function_type", tt_type_attr(tt_function_type(ctx, inputs, results)));
  if (results.count != f->signature->results.count)
    tt_set_attr(f->op, "res_attrs", NULL);
  for (int i = 0; i < inputs.count; i++)
    for (int n = 0; n < 4; n++) {
      const char *name = (n < 2 ? writable_names : layout_names)[n % 2];
      if (tt_function_arg_attr(f->op, i, name))
        tt_set_function_arg_attr(f->op, i, name, NULL);
    }
}

static bool convert_declaration(const bufferizer *z, const function_summary *f) {
  for (int i = 0; i < f->signature->results.count; i++)
    if (tt_is_any_tensor(f->signature->results.at[i]) && !z->options->test_analysis_only)
      return tt_op_error(f->op, "cannot bufferize a function that returns a tensor and has no body");
  set_signature(f, f->signature->results);
  return true;
}

static bool convert_definition(bufferizer *z, function_summary *f) {
  tt_value **tensors = convert_parameters(z, f);
  tt_prepare_tensors(z);
  tt_block *body = f->op->regions[0].first;
  bind_parameters(z, f, tensors);
  if (body->next || body->last->kind != TT_FUNC_RETURN)
    return tt_op_error(f->op, "cannot bufferize a function that does not end in a return");
  if (!tt_bufferize_block(z, body) || !convert_return(z, f, body->last))
    return false;
  for (int i = 0; i < body->num_args; i++)
    if (tensors[i] && !f->recursive) {
      const tensor *t = tt_tensor_of(z, tensors[i]);
      f->reads[i] = t->reads != NULL;
      f->writes[i] = tt_group_of(t->storage.place)->written;
    }
  set_signature(f, tt_value_types(f->op->module, tt_operands(body->last)));
  return true;
}

static bool convert_body(bufferizer *z) {
  tt_prepare_tensors(z);
  return tt_bufferize_regions(z, z->function);
}

static bool has_tensors(const tt_op *function) {
  tt_types inputs = tt_function_signature(function)->inputs;
  for (int i = 0; i < inputs.count; i++)
    if (tt_is_any_tensor(inputs.at[i]))
      return true;
  TT_FOR_NESTED_OPS (op, function)
    if (tt_touches_tensors(op))
      return true;
  return false;
}

bool tt_bufferize_function(bufferizer *z, tt_op *function, function_summary *summary) {
  if (!function->regions[0].first)
    return !summary || convert_declaration(z, summary);
  if (!has_tensors(function))
    return true;
  z->scope = z->function = function;
  bool ok = tt_remove_branches(z) && (summary ? convert_definition(z, summary) : convert_body(z));
  if (ok && z->unranked_copy)
    ok = tt_op_error(z->unranked_copy, "cannot copy a tensor of unknown rank, as this op would need");
  if (ok)
    tt_finish_function(z);
  arrfree(z->claimed);
  arrfree(z->replaced);
  arrfree(z->stripped);
  arrfree(z->owned);
  return ok;
}
