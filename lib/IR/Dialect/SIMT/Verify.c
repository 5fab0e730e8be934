// The rules of a thread's accesses, shuffles and barriers.

#include "../Checks.h"

enum { MAX_RUN_BYTES = 16, WARP_SIZE = 32, MAX_THREADS = 1024 };

static bool check_registers(const tt_op *op, tt_values values) {
  for (int i = 0; i < values.count; i++) {
    tt_type *type = values.at[i]->type;
    if (tt_is_tensor(type) || !(tt_is_number_like(type) || tt_is_address_like(type)))
      return tt_op_error(op, "%s works on scalars and vectors of numbers or addresses, not on %s", op->info->name,
                         tt_type_text(type));
  }
  return true;
}

bool tt_simt_registers_verify(tt_op *op) {
  return check_registers(op, tt_operands(op)) && check_registers(op, tt_results(op));
}
bool tt_simt_cast_verify(tt_op *op) { return tt_simt_registers_verify(op) && tt_same_shape_verify(op); }

bool tt_simt_concat_verify(tt_op *op) {
  tt_type *type = tt_result(op)->type;
  int64_t length = 0;
  for (int i = 0; i < op->num_operands; i++) {
    if (tt_element_type(op->operands[i]->type) != type->element)
      return tt_op_error(op, "the parts of simt.concat must all hold %s", tt_type_text(type->element));
    length += op->operands[i]->type->num_elements;
  }
  return tt_simt_registers_verify(op) &&
         (length == type->num_elements ||
          tt_op_error(op, "the parts of simt.concat have %" PRId64 " elements, not %" PRId64, length,
                      type->num_elements));
}

static tt_type *accessed_type(const tt_op *op) { return (op->num_results ? tt_result(op) : op->operands[1])->type; }

bool tt_simt_access_verify(tt_op *op) {
  if (!tt_simt_registers_verify(op))
    return false;
  tt_type *values = accessed_type(op);
  int64_t count = op->operands[0]->type->num_elements, bits = values->num_elements / count * tt_element_bits(values);
  if (op->kind == TT_SIMT_LOAD && tt_simt_load_other(op) && !tt_simt_load_mask(op))
    return tt_op_error(op, "simt.load takes `other` only with a mask");
  return (values->num_elements % count == 0 && tt_element_bits(values) >= 8 && tt_is_power_of_two(bits) &&
          bits / 8 <= MAX_RUN_BYTES) ||
         tt_op_error(op, "%s must access 1, 2, 4, 8 or 16 bytes at each address, in elements of whole bytes",
                     op->info->name);
}

bool tt_simt_atomic_verify(tt_op *op) {
  bool is_rmw = op->kind == TT_SIMT_ATOMIC_RMW, adds_floats = is_rmw && tt_simt_atomic_rmw_kind(op) == TT_ATOMIC_FADD;
  if (!tt_simt_access_verify(op) ||
      (is_rmw && !tt_check_atomic_kind(op, tt_simt_atomic_rmw_kind(op), accessed_type(op))))
    return false;
  return adds_floats || accessed_type(op)->num_elements == op->operands[0]->type->num_elements ||
         tt_op_error(op, "only an atomic fadd takes more than one element at an address");
}

bool tt_simt_named_barrier_verify(tt_op *op) {
  int64_t threads = tt_simt_named_barrier_threads(op);
  return (threads > 0 && threads <= MAX_THREADS && threads % WARP_SIZE == 0) ||
         tt_op_error(op, "a barrier counts whole warps, of up to %d threads in all", MAX_THREADS);
}

bool tt_simt_printf_verify(tt_op *op) {
  for (int i = 0; i < op->num_operands; i++) {
    tt_type *type = op->operands[i]->type;
    if (type->kind != TT_TYPE_ADDRESS && type != tt_i32(type->ctx) && type != tt_i64(type->ctx) &&
        type != tt_float_type(type->ctx, TT_F64))
      return tt_op_error(op, "simt.printf takes i32, i64, f64 and addresses, not %s", tt_type_text(type));
  }
  return true;
}
