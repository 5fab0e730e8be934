// What SPIR-V asks of an instruction beyond the types that its declaration gives.

#include "../Checks.h"

#include <string.h>

tt_type *tt_spirv_member_type(tt_type *type) {
  const tt_spirv_type *parts = tt_as_spirv_type(type);
  return tt_is_vector(type) ? type->element : parts && parts->length ? parts->element : NULL;
}

static int64_t length_of(tt_type *type) {
  return tt_is_vector(type) ? type->num_elements : tt_as_spirv_type(type)->length;
}

bool tt_spirv_enumerants_verify(tt_op *op) {
  uint32_t value;
  for (int i = 0; i < op->info->num_props; i++) {
    const char *kind = op->props[i] ? tt_spirv_kind_of(&op->info->props[i]) : NULL;
    if (kind && !tt_spirv_value(kind, op->props[i]->text, &value))
      return tt_op_error(op, "SPIR-V has no %s '%s'", kind, op->props[i]->text);
  }
  return true;
}

static bool check_in_module(const tt_op *op) {
  return (op->block && tt_parent_op(op)->kind == TT_SPIRV_MODULE) ||
         tt_op_error(op, "%s must stand directly in a spirv.module", op->info->name);
}

bool tt_spirv_module_verify(tt_op *op) {
  tt_spirv_vce vce = {0};
  if (tt_spirv_module_vce_triple(op) && !tt_read_spirv_vce(tt_op_context(op), tt_spirv_module_vce_triple(op), &vce))
    return tt_op_error(op, "what a module requires is written as #spirv.vce<v1.0, [capabilities], [extensions]>");
  tt_free_spirv_vce(&vce);
  TT_FOR_OPS (inner, tt_spirv_module_body(op))
    if (inner->kind < TT_SPIRV_FUNC || inner->kind > TT_SPIRV_EXECUTION_MODE)
      return tt_op_error(inner, "a spirv.module holds functions, global variables, entry points and execution modes");
  return true;
}

bool tt_spirv_func_verify(tt_op *op) {
  tt_type *signature = tt_function_signature(op);
  if (!check_in_module(op) || !tt_spirv_enumerants_verify(op) ||
      !tt_check_range(op, "number of results", signature->results.count, 0, 1))
    return false;
  TT_FOR_BLOCKS (block, op->regions) {
    tt_op *end = block->last;
    if (!block->prev && !tt_check_types(op, "arguments", tt_block_args(block), signature->inputs))
      return false;
    if ((end->kind == TT_SPIRV_RETURN || end->kind == TT_SPIRV_RETURN_VALUE) &&
        !tt_check_types(end, "returned values", tt_operands(end), signature->results))
      return false;
  }
  return true;
}

static bool check_alignment(const tt_op *op, tt_attr *alignment) {
  return !alignment || tt_is_power_of_two(tt_attr_int(alignment)) || tt_op_error(op, "an alignment is a power of two");
}

bool tt_spirv_global_variable_verify(tt_op *op) {
  tt_type *pointee = tt_spirv_pointee(tt_spirv_global_variable_type(op));
  if (!pointee || !strcmp(tt_as_spirv_type(tt_spirv_global_variable_type(op))->storage_class, "Function"))
    return tt_op_error(op, "the type of a global variable is a !spirv.ptr, and not into Function");
  tt_attr *text = tt_op_attr(op, "text"), *value = tt_op_attr(op, "value");
  if (value && (text || value->kind != TT_ATTR_DENSE ||
                pointee != tt_spirv_array_type(value->type->element, value->type->num_elements, 0)))
    return tt_op_error(op,
                       "a variable's value is dense, with the elements of the array that it is, and goes without text");
  return check_in_module(op) && tt_spirv_enumerants_verify(op) && check_alignment(op, tt_op_attr(op, "alignment")) &&
         (!text || tt_check_type(op, "pointee", pointee,
                                 tt_spirv_array_type(tt_i8(pointee->ctx), (int64_t)text->length + 1, 0)));
}

static bool check_kernel(tt_op *op, const char *name) {
  const tt_op *function = check_in_module(op) ? tt_check_symbol(op, name, TT_SPIRV_FUNC) : NULL;
  return function && tt_spirv_enumerants_verify(op) &&
         ((function->block == op->block && function->regions->first &&
           !tt_function_signature(function)->results.count) ||
          tt_op_error(op, "a kernel lies in the same module, and has a body and no result"));
}

bool tt_spirv_entry_point_verify(tt_op *op) {
  tt_attr *interface = tt_spirv_entry_point_interface(op);
  for (int i = 0; i < interface->count; i++) {
    if (interface->items[i]->kind != TT_ATTR_SYMBOL)
      return tt_op_error(op, "an entry point's interface lists global variables");
    if (!tt_check_symbol(op, interface->items[i]->text, TT_SPIRV_GLOBAL_VARIABLE))
      return false;
  }
  return check_kernel(op, tt_spirv_entry_point_fn(op));
}

bool tt_spirv_execution_mode_verify(tt_op *op) {
  if (!check_kernel(op, tt_spirv_execution_mode_fn(op)))
    return false;
  tt_attr *values = tt_spirv_execution_mode_values(op);
  for (int i = 0; i < values->count; i++)
    if (tt_attr_int_or(values->items[i], -1) < 0)
      return tt_op_error(op, "the values of an execution mode are integers from 0");
  const char *operands = tt_spirv_named("ExecutionMode", tt_spirv_execution_mode_execution_mode(op)).operands;
  int count = *operands != 0;
  for (; *operands; operands++)
    count += *operands == ' ';
  return tt_check_count(op, "values", values->count, count);
}

bool tt_spirv_mlir_addressof_verify(tt_op *op) {
  const tt_op *variable = tt_check_symbol(op, tt_spirv_mlir_addressof_variable(op), TT_SPIRV_GLOBAL_VARIABLE);
  return variable && tt_check_type(op, "result", tt_result(op)->type, tt_spirv_global_variable_type(variable));
}

bool tt_spirv_constant_verify(tt_op *op) {
  tt_attr *value = tt_spirv_constant_value(op);
  if (value->kind != TT_ATTR_NUMBER && (value->kind != TT_ATTR_DENSE || !tt_is_vector(value->type)))
    return tt_op_error(op, "a constant is a number, or a dense vector");
  return tt_check_type(op, "result", tt_result(op)->type, value->type);
}

bool tt_spirv_branch_conditional_verify(tt_op *op) {
  return tt_cf_cond_br_verify(op) && (op->successors[0] != op->successors[1] || op->num_operands == 1 ||
                                      tt_op_error(op, "two branches to one block cannot pass values"));
}

bool tt_spirv_function_call_verify(tt_op *op) {
  const tt_op *callee = tt_check_symbol(op, tt_spirv_function_call_callee(op), TT_SPIRV_FUNC);
  return callee && tt_check_types(op, "arguments", tt_operands(op), tt_function_signature(callee)->inputs) &&
         tt_check_types(op, "results", tt_results(op), tt_function_signature(callee)->results);
}

bool tt_spirv_variable_verify(tt_op *op) {
  return (!op->block->prev && !strcmp(tt_as_spirv_type(tt_result(op)->type)->storage_class, "Function")) ||
         tt_op_error(op, "a variable stands in its function's first block, and points into Function");
}

bool tt_spirv_access_verify(tt_op *op) {
  const char *access = op->props[0] ? op->props[0]->text : "";
  if (!tt_spirv_enumerants_verify(op) || !check_alignment(op, op->props[1]))
    return false;
  if (strstr(access, "Make") || strstr(access, "INTEL"))
    return tt_op_error(op, "of the memory operands that take a parameter, only Aligned is supported");
  return !strstr(access, "Aligned") == !op->props[1] || tt_op_error(op, "\"Aligned\" and an alignment go together");
}

bool tt_spirv_chain_verify(tt_op *op) {
  const tt_spirv_type *base = tt_as_spirv_type(op->operands[0]->type);
  tt_type *reached = base->element;
  for (int i = 1 + (op->kind != TT_SPIRV_ACCESS_CHAIN); reached && i < op->num_operands; i++)
    reached = tt_spirv_member_type(reached);
  if (!reached || op->num_operands < 2)
    return tt_op_error(op, "%s takes one index or more, but no more than its pointee has levels", op->info->name);
  return tt_check_type(op, "result", tt_result(op)->type, tt_spirv_pointer_type(reached, base->storage_class));
}

bool tt_spirv_composite_construct_verify(tt_op *op) {
  tt_type *type = tt_result(op)->type, *member = tt_spirv_member_type(type);
  int64_t count = 0;
  for (int i = 0; member && i < op->num_operands; i++) {
    tt_type *part = op->operands[i]->type;
    bool is_run = tt_is_vector(type) && tt_is_vector(part);
    count += is_run ? part->num_elements : 1;
    member = (is_run ? part->element : part) == member ? member : NULL;
  }
  return (member && count == length_of(type)) || tt_op_error(op, "these parts do not make %s", tt_type_text(type));
}

bool tt_spirv_composite_verify(tt_op *op) {
  tt_attr *indices = op->props[0];
  tt_type *type = op->operands[op->num_operands - 1]->type;
  for (int i = 0; i < indices->count; i++, type = tt_spirv_member_type(type)) {
    if (!tt_spirv_member_type(type))
      return tt_op_error(op, "there are too many indices: %s has no elements", tt_type_text(type));
    if (!tt_check_range(op, "index", tt_attr_int_or(indices->items[i], -1), 0, length_of(type) - 1))
      return false;
  }
  return tt_check_range(op, "number of indices", indices->count, 1, INT32_MAX) &&
         tt_check_type(op, "element", (op->num_operands > 1 ? op->operands[0] : tt_result(op))->type, type);
}

bool tt_spirv_select_verify(tt_op *op) {
  tt_type *condition = op->operands[0]->type;
  return !tt_is_shaped(condition) || tt_check_type(op, "condition", condition, tt_bool_like(tt_result(op)->type));
}

bool tt_spirv_convert_verify(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  if (op->kind == TT_SPIRV_PTR_CAST_TO_GENERIC)
    return tt_check_type(op, "result", to, tt_spirv_pointer_type(tt_spirv_pointee(from), "Generic"));
  if (op->kind != TT_SPIRV_BITCAST)
    return tt_check_conversion(op, from != to && from->num_elements == to->num_elements,
                               "it changes the elements' type, and keeps their number");
  bool are_numbers = tt_is_number_like(from) && tt_is_number_like(to) && !tt_is_bool_like(from) && !tt_is_bool_like(to);
  return tt_check_conversion(op,
                             are_numbers
                                 ? tt_storage_bytes(from) == tt_storage_bytes(to)
                                 : tt_is_spirv_pointer(from) && tt_is_spirv_pointer(to) &&
                                       tt_as_spirv_type(from)->storage_class == tt_as_spirv_type(to)->storage_class,
                             "it takes numbers of one size in all, or pointers of one storage class");
}
