// Tensors and the buffers that hold them agree.

#include "../Checks.h"

bool tt_bufferization_alloc_tensor_verify(tt_op *op) {
  const tt_value *copy = tt_bufferization_alloc_tensor_copy(op);
  if (!copy)
    return tt_dynamic_sizes_verify(op);
  return tt_check_count(op, "dynamic sizes", tt_bufferization_alloc_tensor_dynamic_sizes(op).count, 0) &&
         tt_check_type(op, "copied tensor", copy->type, tt_result(op)->type);
}

bool tt_bufferization_materialize_in_destination_verify(tt_op *op) {
  tt_type *dest = tt_bufferization_materialize_in_destination_dest(op)->type;
  if (!tt_is_any_tensor(dest) && !tt_is_any_memref(dest))
    return tt_op_error(op, "%s needs a tensor or memref as its dest, not %s", op->info->name, tt_type_text(dest));
  return tt_check_compatible(op, op->operands[0]->type, dest) && tt_check_tied_results(op, tt_operand_group(op, 1));
}
