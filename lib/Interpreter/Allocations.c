// Where arrays come from and where they end: allocations, constants, globals, copies and atomic updates.

#include "Heap.h"

#include "tt/IR/Printer.h"

/// The dynamic offset and strides of a layout are `symbols`, or else those of row-major order.
array *tt_allocate(actor *a, int lane, uint64_t *place, storage_kind kind, tt_type *type, tt_values dynamic,
                   tt_values symbols) {
  view v;
  tt_strides layout;
  tt_sizes_of(a, lane, type, dynamic, v.sizes);
  if (!tt_is_memref(type) || !type->encoding)
    return tt_poison_array(a, tt_new_array(a, lane, place, kind, type->element, type->rank, v.sizes));
  if (!tt_memref_strides(type, &layout))
    return tt_fault(a, lane, "the interpreter needs a layout with strides, not %s", tt_type_text(type)), NULL;
  int next = 0;
  int64_t offset = layout.offset != TT_DYNAMIC ? layout.offset
                   : symbols.count             ? index_operand(a, lane, symbols.at[next++])
                                               : 0;
  int64_t length = add_product(offset, 1, 1);
  tt_dense_strides(type->rank, v.sizes, v.strides);
  for (int d = 0; d < type->rank; d++) {
    if (v.sizes[d] < 0)
      return tt_fault(a, lane, "dimension %d cannot have the size %" PRId64, d, v.sizes[d]), NULL;
    if (layout.at[d] != TT_DYNAMIC || next < symbols.count)
      v.strides[d] = layout.at[d] != TT_DYNAMIC ? layout.at[d] : index_operand(a, lane, symbols.at[next++]);
    length = add_product(length, TT_MAX(v.sizes[d] - 1, 0), TT_MAX(v.strides[d], 0));
  }
  const array *flat = tt_poison_array(a, tt_new_array(a, lane, place, kind, type->element, 1, &length));
  return flat ? tt_new_view(a, place,
                            &(array){flat->storage, flat->element, 0, offset, type->rank, false, v.sizes, v.strides})
              : NULL;
}

static bool copy_to_new(actor *a, tt_op *op, int lane) {
  tt_type *type = tt_result(op)->type;
  tt_value *source =
      op->kind == TT_BUFFERIZATION_ALLOC_TENSOR ? tt_bufferization_alloc_tensor_copy(op) : op->operands[0];
  storage_kind kind = tt_is_any_tensor(type)               ? TENSOR_STORAGE
                      : op->kind == TT_BUFFERIZATION_CLONE ? ALLOCATED_STORAGE
                                                           : LASTING_STORAGE;
  const array *x = array_operand(a, lane, source);
  if (x && tt_is_memref(type) && type->encoding && tt_has_static_shape(type)) {
    const array *copy = tt_allocate(a, lane, result_place(a, lane), kind, type, TT_NO_VALUES, TT_NO_VALUES);
    return copy && tt_copy_elements(a, lane, copy, x);
  }
  return x && (x = tt_copy_array(a, lane, result_place(a, lane), kind, x)) && tt_check_array_type(a, lane, x, type);
}
PER_LANE(run_copy_to_new, copy_to_new)

static bool allocate(actor *a, tt_op *op, int lane) {
  tt_type *type = tt_result(op)->type;
  if (op->kind == TT_BUFFERIZATION_ALLOC_TENSOR && tt_bufferization_alloc_tensor_copy(op))
    return copy_to_new(a, op, lane);
  if (a->warp >= 0 && tt_is_memref(type) && tt_is_in_workgroup_space(type) && tt_has_static_shape(type))
    return tt_block_array(a, lane, op, type, NULL, result_place(a, lane));
  storage_kind kind = tt_is_tensor(type)            ? TENSOR_STORAGE
                      : op->kind == TT_MEMREF_ALLOC ? ALLOCATED_STORAGE
                                                    : STACK_STORAGE;
  return tt_allocate(a, lane, result_place(a, lane), kind, type, tt_operand_group(op, 0),
                     tt_is_tensor(type) ? TT_NO_VALUES : tt_operand_group(op, 1));
}
PER_LANE(run_allocate, allocate)

static bool deallocate(actor *a, tt_op *op, int lane) {
  return (a->warp >= 0 && tt_is_in_workgroup_space(op->operands[0]->type)) ||
         tt_free_array(a, lane, operand_at(a, 0)[lane], ALLOCATED_STORAGE);
}
PER_LANE(run_deallocate, deallocate)

static bool copy(actor *a, tt_op *op, int lane) {
  const array *source = array_operand(a, lane, op->operands[0]);
  const array *target = source ? array_operand(a, lane, op->operands[1]) : NULL;
  if (!target || !op->num_results)
    return target && tt_copy_elements(a, lane, target, source);
  *result_place(a, lane) = operand_at(a, 0)[lane];
  return tt_check_sizes(a, lane, source, target->rank, target->sizes);
}
PER_LANE(run_copy, copy)

// Constants and globals

static array *make_constant(actor *a, int lane, tt_attr *dense, bool is_constant) {
  tt_type *type = dense->type;
  uint64_t *place = result_place(a, lane);
  if (is_constant && !tt_dense_is_splat(dense)) {
    tt_host_value value = {.data = (void *)dense->bytes, .rank = type->rank, .sizes = type->shape};
    return tt_borrow_array(a, place, CONSTANT_STORAGE, type->element, &value);
  }
  array *x = tt_new_array(a, lane, place, is_constant ? CONSTANT_STORAGE : LASTING_STORAGE, type->element, type->rank,
                          type->shape);
  if (x)
    tt_dense_copy(dense, x->storage->bytes);
  return x;
}

static bool is_pinned(actor *a, int lane, const void *key) {
  return tt_find_pinned(a->machine->heap, key, result_place(a, lane));
}

static bool constant(actor *a, tt_op *op, int lane) {
  tt_attr *dense = tt_arith_constant_value(op);
  if (is_pinned(a, lane, dense))
    return true;
  if (!make_constant(a, lane, dense, true))
    return false;
  tt_pin_array(a, dense, *result_place(a, lane));
  return true;
}
PER_LANE(run_constant, constant)

bool tt_run_array_constant(actor *a, tt_op *op) { return run_constant(a, op); }

static bool get_global(actor *a, tt_op *op, int lane) {
  const tt_op *global = a->ins->data;
  if (a->warp >= 0 && tt_is_memref(tt_result(op)->type) && tt_is_in_workgroup_space(tt_result(op)->type))
    return tt_block_array(a, lane, global, tt_result(op)->type, NULL, result_place(a, lane));
  if (is_pinned(a, lane, global))
    return true;
  bool is_buffer = global->kind == TT_MEMREF_GLOBAL;
  tt_attr *value = is_buffer ? tt_memref_global_initial_value(global) : tt_ml_program_global_value(global);
  tt_type *type = tt_result(op)->type;
  uint64_t *place = result_place(a, lane);
  if (value && value->kind == TT_ATTR_NUMBER)
    *place = value->bits;
  else if (!value || (value->kind != TT_ATTR_DENSE && (!is_buffer || value->kind != TT_ATTR_UNIT)))
    return tt_fault(a, lane, "uninitialised: the value of @%s is not in this module", tt_symbol_name(global));
  else if (value->kind == TT_ATTR_DENSE
               ? !make_constant(a, lane, value, !is_buffer || tt_memref_global_constant(global))
               : !tt_allocate(a, lane, place, LASTING_STORAGE, type, TT_NO_VALUES, TT_NO_VALUES))
    return false;
  tt_pin_array(a, global, *place);
  return true;
}
PER_LANE(run_get_global, get_global)

static bool run_set_global(actor *a, tt_op *op) {
  (void)op;
  tt_pin_array(a, a->ins->data, operand_at(a, 0)[first_lane(a)]);
  return true;
}

static bool prepare_global(decoder *d, instruction *ins) {
  (void)d;
  tt_op *op = ins->op, *global = tt_lookup_symbol(op, op->props[0]->text);
  tt_type *type = (op->num_results ? tt_result(op) : op->operands[0])->type;
  ins->data = global;
  return (global && (global->kind == TT_MEMREF_GLOBAL || global->kind == TT_ML_PROGRAM_GLOBAL) &&
          (is_array(type) || is_number(type))) ||
         tt_op_error(op, "@%s is no global tensor, buffer or number", op->props[0]->text);
}

// Atomics

uint64_t tt_combine_rmw(tt_rmw_kind kind, tt_scalar_type type, uint64_t value, uint64_t old) {
  static const tt_scalar_op evals[] = {
      [TT_RMW_ADDF] = TT_EVAL_ADDF,       [TT_RMW_ADDI] = TT_EVAL_ADDI,         [TT_RMW_ANDI] = TT_EVAL_ANDI,
      [TT_RMW_ASSIGN] = TT_EVAL_BITCAST,  [TT_RMW_MAXIMUMF] = TT_EVAL_MAXIMUMF, [TT_RMW_MAXNUMF] = TT_EVAL_MAXNUMF,
      [TT_RMW_MAXS] = TT_EVAL_MAXSI,      [TT_RMW_MAXU] = TT_EVAL_MAXUI,        [TT_RMW_MINIMUMF] = TT_EVAL_MINIMUMF,
      [TT_RMW_MINNUMF] = TT_EVAL_MINNUMF, [TT_RMW_MINS] = TT_EVAL_MINSI,        [TT_RMW_MINU] = TT_EVAL_MINUI,
      [TT_RMW_MULF] = TT_EVAL_MULF,       [TT_RMW_MULI] = TT_EVAL_MULI,         [TT_RMW_ORI] = TT_EVAL_ORI,
      [TT_RMW_XORI] = TT_EVAL_XORI};
  return tt_scalar_eval(&(tt_scalar_fn){evals[kind], type, type, 0}, value, old, 0);
}

static bool combine_atomically(actor *a, tt_op *op, int lane, uint64_t *word) {
  if (op->kind == TT_MEMREF_ATOMIC_RMW) {
    *word = tt_combine_rmw(tt_memref_atomic_rmw_kind(op), tt_result(op)->type->scalar, operand_at(a, 0)[lane], *word);
    return true;
  }
  actor body = tt_start_combiner(a, a->ins->data, lane);
  *argument(&body, 0) = *word;
  if (tt_run_combiner(&body, 1))
    *word = *returned(&body, 0);
  return tt_finish_combiner(a, &body);
}

static bool update_atomically(actor *a, tt_op *op, int lane) {
  int64_t offset;
  const array *x = tt_find_element(a, lane, &offset);
  uint8_t *bytes = x ? access_element(a, lane, x, offset, ATOMIC, NULL, 0) : NULL;
  if (!bytes)
    return false;
  uint64_t word = *result_place(a, lane) =
      tt_truncate_bits(load_element(bytes, x->element.bytes), x->element.type.width);
  if (!combine_atomically(a, op, lane, &word) || !(bytes = access_element(a, lane, x, offset, ATOMIC, NULL, 0)))
    return false;
  store_element(bytes, x->element.bytes, word);
  a->machine->idle_polls = word == *result_place(a, lane) ? a->machine->idle_polls + 1 : 0;
  return true;
}
PER_LANE(run_updates, update_atomically)

/// A thread whose update changes nothing may be waiting for another, so it lets the others run.
static bool run_atomic(actor *a, tt_op *op) {
  return run_updates(a, op) && (a->warp < 0 || !a->machine->idle_polls || stop(a, POLLING));
}

static bool prepare_atomic(decoder *d, instruction *ins) {
  if (!is_number(tt_result(ins->op)->type))
    return tt_op_error(ins->op, "the interpreter updates only numbers atomically");
  return !ins->op->num_regions || tt_prepare_combiner(d, ins);
}

static bool prepare_conversion(decoder *d, instruction *ins) {
  (void)d;
  tt_op *op = ins->op;
  bool fits = op->num_operands == op->num_results;
  for (int i = 0; fits && i < op->num_results; i++) {
    tt_type *from = op->operands[i]->type, *to = op->results[i]->type;
    fits = from == to || (is_number(from) && is_number(to) && from->scalar.width == to->scalar.width);
  }
  return fits || tt_op_error(op, "the interpreter cannot run a cast that stands for a missing conversion");
}

const meaning tt_allocation_meanings[] = {
    {TT_TENSOR_EMPTY, run_allocate, ARRAY_LEVEL, NULL},
    {TT_BUFFERIZATION_ALLOC_TENSOR, run_allocate, ARRAY_LEVEL, NULL},
    {TT_MEMREF_ALLOC, run_allocate, ARRAY_LEVEL, NULL},
    {TT_MEMREF_ALLOCA, run_allocate, ARRAY_LEVEL, NULL},
    {TT_MEMREF_DEALLOC, run_deallocate, ARRAY_LEVEL, NULL},
    {TT_BUFFERIZATION_DEALLOC_TENSOR, NULL, ARRAY_LEVEL, NULL},
    {TT_BUFFERIZATION_TO_TENSOR, run_copy_to_new, ARRAY_LEVEL, NULL},
    {TT_BUFFERIZATION_TO_BUFFER, run_copy_to_new, ARRAY_LEVEL, NULL},
    {TT_BUFFERIZATION_CLONE, run_copy_to_new, ARRAY_LEVEL, NULL},
    {TT_BUFFERIZATION_MATERIALIZE_IN_DESTINATION, run_copy, ARRAY_LEVEL, NULL},
    {TT_MEMREF_COPY, run_copy, ARRAY_LEVEL, NULL},
    {TT_MEMREF_GET_GLOBAL, run_get_global, ARRAY_LEVEL, prepare_global},
    {TT_ML_PROGRAM_GLOBAL_LOAD, run_get_global, ARRAY_LEVEL, prepare_global},
    {TT_ML_PROGRAM_GLOBAL_LOAD_CONST, run_get_global, ARRAY_LEVEL, prepare_global},
    {TT_ML_PROGRAM_GLOBAL_STORE, run_set_global, ARRAY_LEVEL, prepare_global},
    {TT_MEMREF_ATOMIC_RMW, run_atomic, ARRAY_LEVEL, prepare_atomic},
    {TT_MEMREF_GENERIC_ATOMIC_RMW, run_atomic, ARRAY_LEVEL, prepare_atomic},
    {TT_BUILTIN_UNREALIZED_CONVERSION_CAST, tt_run_move, ANY_LEVEL, prepare_conversion},
    {0},
};
