// Has the kernels of a gpu.module hold bf16 as i16, for devices that lack the type. They compute in f32, and bf16 is
// left only between a bitcast and a conversion. On the host, each buffer that they take becomes bytes with two views. A
// module stays as it is if an op in it computes on bf16 in memory, as an atomic sum does.

#include "Buffers.h"

static bool has_bf16(tt_type *type) {
  type = tt_element_type(type);
  return type->kind == TT_TYPE_FLOAT && type->scalar.format == TT_BF16;
}

static bool is_bf16_buffer(tt_type *type) { return tt_is_any_memref(type) && has_bf16(type); }

static tt_type *as_bits(tt_type *type) {
  if (!has_bf16(type))
    return type;
  tt_type *i16 = tt_i16(type->ctx);
  if (tt_is_memref(type))
    return tt_memref_type(type->rank, type->shape, i16, type->encoding, type->memory_space);
  return tt_is_any_memref(type) ? tt_unranked_memref_type(i16, type->memory_space) : tt_with_element(type, i16);
}

// Kernels

static bool only_moves(const tt_op *op) {
  switch (op->kind) {
  case TT_MEMREF_LOAD:
  case TT_MEMREF_STORE:
  case TT_MEMREF_COPY:
  case TT_MEMREF_DEALLOC:
  case TT_AFFINE_LOAD:
  case TT_AFFINE_STORE:
  case TT_AFFINE_FOR:
  case TT_AFFINE_IF:
  case TT_SCF_FOR:
  case TT_SCF_IF:
  case TT_SCF_WHILE:
  case TT_SCF_EXECUTE_REGION:
  case TT_SCF_INDEX_SWITCH:
  case TT_ARITH_SELECT:
  case TT_UB_POISON:
  case TT_GPU_SHUFFLE:
  case TT_VECTOR_LOAD:
  case TT_VECTOR_STORE:
  case TT_VECTOR_MASKEDLOAD:
  case TT_VECTOR_MASKEDSTORE:
  case TT_VECTOR_GATHER:
  case TT_VECTOR_SCATTER:
  case TT_VECTOR_TRANSFER_READ:
  case TT_VECTOR_TRANSFER_WRITE:
  case TT_VECTOR_BROADCAST:
  case TT_VECTOR_EXTRACT:
  case TT_VECTOR_INSERT:
  case TT_VECTOR_SHUFFLE:
  case TT_VECTOR_INTERLEAVE:
  case TT_VECTOR_BITCAST:
  case TT_VECTOR_FROM_ELEMENTS:
  case TT_VECTOR_EXTRACT_STRIDED_SLICE:
  case TT_VECTOR_INSERT_STRIDED_SLICE:
  case TT_VECTOR_SHAPE_CAST:
  case TT_VECTOR_TRANSPOSE: return true;
  case TT_FUNC_CALL: return tt_lookup_symbol(op, tt_func_call_callee(op))->regions[0].first != NULL;
  default: break;
  }
  if (tt_has_trait(op, TT_TRAIT_TERMINATOR))
    return only_moves(tt_parent_op(op));
  return tt_reads_shape(op) || tt_makes_view(op) || tt_has_trait(op, TT_TRAIT_ALLOCATES | TT_TRAIT_FUNCTION);
}

static bool any_is(tt_values values, bool (*test)(tt_type *)) {
  for (int i = 0; i < values.count; i++)
    if (test(values.at[i]->type))
      return true;
  return false;
}

static bool is_unsupported(tt_type *type) {
  return (tt_is_any_tensor(type) && has_bf16(type)) ||
         (tt_is_any_memref(type) && tt_is_vector(type->element) && has_bf16(type->element));
}

static bool can_convert(const tt_op *module) {
  bool has_any = false;
  TT_FOR_NESTED_OPS (op, module) {
    tt_values all[] = {tt_operands(op), tt_results(op),
                       tt_has_trait(op, TT_TRAIT_FUNCTION) && op->regions[0].first ? tt_block_args(op->regions[0].first)
                                                                                   : TT_NO_VALUES};
    for (int i = 0; i < TT_COUNT(all); i++) {
      if (any_is(all[i], is_unsupported) || (any_is(all[i], is_bf16_buffer) && !only_moves(op))) {
        tt_op_remark(op, "the kernels of @%s keep bf16, which %s needs", tt_symbol_name(module), op->info->name);
        return false;
      }
      has_any |= any_is(all[i], has_bf16);
    }
  }
  return has_any;
}

/// Builds a conversion that nothing folds, since its operand may be about to change its type.
static tt_value *convert(tt_builder *b, int kind, tt_type *type, tt_value *x) {
  return tt_result(
      tt_build(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, kind), .groups = {{&x, 1}}, .results = {&type, 1}}));
}

/// Gives `value` another type. Its users get it back in the old one.
static void retype(tt_value *value, tt_type *type, int conversion) {
  tt_builder b = tt_builder_after_value(value);
  tt_value *old = convert(&b, conversion, value->type, value);
  tt_replace_all_uses(value, old);
  tt_set_operand(old->op, 0, value);
  value->type = type;
}

static void convert_operand(tt_op *op, int index, int conversion, tt_type *type) {
  tt_builder b = tt_builder_before(op);
  tt_set_operand(op, index, convert(&b, conversion, type, op->operands[index]));
}

/// What a loop carries is most often a running total, which needs no bits between two additions.
static void carry_f32(tt_op *loop) {
  for (int i = 0; i < loop->num_results; i++) {
    tt_type *type = loop->results[i]->type;
    if (!has_bf16(type) || tt_is_any_memref(type))
      continue;
    type = tt_with_element(type, tt_f32(type->ctx));
    convert_operand(loop, TT_SCF_FOR_FIRST_INIT + i, TT_ARITH_EXTF, type);
    convert_operand(tt_scf_for_yield(loop), i, TT_ARITH_EXTF, type);
    retype(tt_scf_for_carried(loop).at[i], type, TT_ARITH_TRUNCF);
    retype(loop->results[i], type, TT_ARITH_TRUNCF);
  }
}

static void hold_bits(tt_value *value) {
  if (is_bf16_buffer(value->type))
    value->type = as_bits(value->type);
  else if (has_bf16(value->type))
    retype(value, as_bits(value->type), TT_ARITH_BITCAST);
}

/// A value that was bits a moment ago is taken as it was.
static void pass_bits(tt_op *op, int index) {
  tt_value *x = op->operands[index];
  if (!has_bf16(x->type) || tt_is_any_memref(x->type))
    return;
  if (tt_defined_by(x, TT_ARITH_BITCAST) && x->op->operands[0]->type == as_bits(x->type))
    tt_set_operand(op, index, x->op->operands[0]);
  else
    convert_operand(op, index, TT_ARITH_BITCAST, as_bits(x->type));
}

static void convert_op(tt_op *op) {
  if (op->kind == TT_ARITH_CONSTANT && has_bf16(tt_result(op)->type)) {
    tt_attr *value = op->props[0];
    op->props[0] = value->kind == TT_ATTR_NUMBER
                       ? tt_number_attr(as_bits(value->type), value->bits)
                       : tt_dense_attr_of_bytes(as_bits(value->type), value->count, value->bytes, NULL);
  } else if (!only_moves(op)) {
    return;
  }
  for (int i = 0; i < op->num_operands; i++)
    pass_bits(op, i);
  for (int i = 0; i < op->num_results; i++)
    hold_bits(op->results[i]);
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      for (int i = 0; i < block->num_args; i++)
        hold_bits(block->args[i]);
}

static tt_types all_as_bits(tt_types types, tt_arena *arena) {
  tt_type **changed = TT_NEW_ARRAY(arena, tt_type *, types.count);
  for (int i = 0; i < types.count; i++)
    changed[i] = as_bits(types.at[i]);
  return (tt_types){changed, types.count};
}

static void convert_function(tt_op *function, tt_arena *arena) {
  tt_imex_emulate_non_native_bf16(function, arena);
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if ((*op)->kind == TT_SCF_FOR)
      carry_f32(*op);
  tt_op **ops = tt_collect_ops(function, arena);
  convert_op(function);
  for (; *ops; ops++)
    convert_op(*ops);
  tt_erase_dead_ops(function);
  tt_type *old = tt_function_signature(function);
  tt_type *type = tt_function_type(old->ctx, all_as_bits(old->inputs, arena), all_as_bits(old->results, arena));
  tt_set_attr(function, "function_type", tt_type_attr(type));
}

// The host

typedef struct host {
  tt_map bits; // the view of bf16 that stands for an allocation, to its view of i16
  tt_map kept; // modules
  tt_arena *arena;
} host;

static bool can_split(const tt_value *buffer) {
  return tt_defined_by(buffer, TT_GPU_ALLOC) && !buffer->type->encoding && has_bf16(buffer->type);
}

static tt_value *split(host *h, tt_op *alloc) {
  tt_builder b = tt_builder_before(alloc);
  tt_value *old = tt_result(alloc);
  tt_type *type = old->type;
  tt_values sizes = tt_gpu_alloc_dynamic_sizes(alloc);
  tt_mixed_list shape = tt_mixed_list_of((tt_ints){type->shape, type->rank}, sizes);
  tt_mixed count = tt_static(tt_element_bytes(type));
  for (int d = 0; d < shape.count; d++)
    count = tt_mixed_mul(&b, count, shape.at[d]);
  tt_type **types = tt_arena_copy(h->arena, tt_value_types(b.module, tt_results(alloc)).at,
                                  sizeof(tt_type *) * (size_t)alloc->num_results);
  types[0] = tt_memref_type(1, &count.number, tt_i8(b.ctx), NULL, type->memory_space);
  tt_op *bytes = tt_gpu_alloc(&b, (tt_types){types, alloc->num_results}, tt_operand_group(alloc, 0),
                              (tt_values){&count.value, count.value != NULL}, TT_NO_VALUES);
  tt_gpu_alloc_set_host_shared(bytes, tt_gpu_alloc_host_shared(alloc));
  tt_value *zero = tt_constant_index(&b, 0), *floats = tt_memref_view(&b, type, tt_result(bytes), zero, sizes);
  tt_map_put(&h->bits, floats, tt_memref_view(&b, as_bits(type), tt_result(bytes), zero, sizes));
  TT_FOR_USES (use, old)
    if (use->op->kind == TT_GPU_DEALLOC)
      tt_set_operand(use->op, use->index, tt_result(bytes));
  tt_replace_results(NULL, alloc,
                     (tt_values){(tt_value *[]){floats, bytes->results[bytes->num_results - 1]}, alloc->num_results});
  return floats;
}

/// The allocation that `view` is of, split or not. NULL if the host has no such view of i16 to give.
static tt_value *allocation_of(const host *h, tt_value *view) {
  while (!tt_map_get(&h->bits, view) && tt_makes_view(view->op) && view->op->num_results == 1 &&
         has_bf16(view->op->operands[0]->type))
    view = view->op->operands[0];
  return tt_map_get(&h->bits, view) || can_split(view) ? view : NULL;
}

static bool can_copy(tt_op *launch, tt_value *view) {
  tt_type *type = tt_staged_buffer(view)->type;
  return !launch->num_results && tt_is_memref(type) && has_bf16(type) && !type->memory_space &&
         tt_is_staged_densely(type);
}

static bool can_pass_bits(const host *h, tt_op *launch, bool may_copy) {
  for (int i = 0; i < launch->num_operands; i++) {
    tt_value *x = launch->operands[i];
    if (is_bf16_buffer(x->type) && !allocation_of(h, x) && !(may_copy && can_copy(launch, x)))
      return false;
  }
  return true;
}

static void convert_launch(host *h, tt_op *launch) {
  for (int i = 0; i < launch->num_operands; i++)
    if (is_bf16_buffer(launch->operands[i]->type) && !allocation_of(h, launch->operands[i]))
      tt_stage_buffer(tt_staged_buffer(launch->operands[i]), launch, launch, true, h->arena);
  for (int i = 0; i < launch->num_operands; i++) {
    pass_bits(launch, i);
    if (!is_bf16_buffer(launch->operands[i]->type))
      continue;
    tt_value *floats = allocation_of(h, launch->operands[i]);
    floats = can_split(floats) ? split(h, floats->op) : floats;
    tt_builder b = tt_builder_before(launch);
    tt_set_operand(launch, i, tt_same_view_of(&b, launch->operands[i], floats, tt_map_get(&h->bits, floats)));
  }
}

bool tt_bf16_to_gpu(tt_op *root, const tt_bf16_to_gpu_options *options, tt_arena *arena) {
  host h = {{.arena = arena}, {.arena = arena}, arena};
  tt_op **ops = tt_collect_ops(root, arena);
  for (tt_op **op = ops; *op; op++) {
    if ((*op)->kind == TT_GPU_MODULE && !can_convert(*op))
      tt_map_put(&h.kept, *op, *op);
    if ((*op)->kind == TT_GPU_LAUNCH_FUNC &&
        (!tt_gpu_launched_kernel(*op) || tt_parent_op(tt_enclosing_op(*op, TT_TRAIT_FUNCTION))->kind == TT_GPU_MODULE ||
         !can_pass_bits(&h, *op, options->copy_buffers)))
      tt_map_put(&h.kept, tt_gpu_launched_module(*op), *op);
  }
  for (tt_op **op = ops; *op; op++)
    if ((*op)->kind == TT_GPU_LAUNCH_FUNC && !tt_map_get(&h.kept, tt_gpu_launched_module(*op)))
      convert_launch(&h, *op);
  for (tt_op **op = ops; *op; op++)
    if (tt_has_trait(*op, TT_TRAIT_FUNCTION) && (*op)->regions[0].first && tt_parent_op(*op)->kind == TT_GPU_MODULE &&
        !tt_map_get(&h.kept, tt_parent_op(*op)))
      convert_function(*op, arena);
  return true;
}
