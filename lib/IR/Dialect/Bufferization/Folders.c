// Removes round trips between tensors and buffers.

#include "../Folding.h"

tt_value *tt_bufferization_to_tensor_fold(tt_builder *b, tt_op *op) {
  (void)b;
  tt_op *to_buffer = tt_defined_by(tt_bufferization_to_tensor_buffer(op), TT_BUFFERIZATION_TO_BUFFER);
  bool is_unwritten = to_buffer && (to_buffer->next == op || tt_bufferization_to_buffer_read_only(to_buffer));
  return is_unwritten && to_buffer->operands[0]->type == tt_result(op)->type ? to_buffer->operands[0] : NULL;
}

/// A cast that claims more than the buffer's type promises could fail, so such a pair stays.
bool tt_bufferization_to_buffer_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_op *to_tensor = tt_defined_by(tt_before_cast(tt_bufferization_to_buffer_tensor(op)), TT_BUFFERIZATION_TO_TENSOR);
  tt_type *type = tt_result(op)->type;
  if (!to_tensor || !tt_cast_forgets(to_tensor->operands[0]->type, type))
    return false;
  tt_replace_op(rw, op, tt_cast_shaped(tt_rewriter_before(rw, op), to_tensor->operands[0], type));
  return true;
}
