// The rules of Triton's accesses to memory, through pointers, block pointers and descriptors.

#include "../Checks.h"

static bool check_access(const tt_op *op, const tt_value *mask, tt_ints checked) {
  tt_type *pointers = op->operands[0]->type;
  if (tt_is_memdesc(pointers))
    return tt_op_error(op, "%s cannot take its pointers from a memdesc; load them first", op->info->name);
  if (!tt_is_block_pointer(pointers))
    return !checked.count || tt_op_error(op, "only a block pointer takes a boundaryCheck; use a mask");
  if (mask)
    return tt_op_error(op, "a block pointer takes no mask; use boundaryCheck");
  for (int i = 0; i < checked.count; i++)
    if (!tt_check_range(op, "boundaryCheck", checked.at[i], 0, pointers->element->rank - 1))
      return false;
  return true;
}

static bool check_padding(const tt_op *op, tt_padding padding, tt_type *tile) {
  return padding != TT_PAD_NAN || tt_is_float_like(tile) || tt_op_error(op, "only floats can be padded with NaN");
}

bool tt_triton_load_verify(tt_op *op) {
  if (tt_triton_load_other(op) && !tt_triton_load_mask(op))
    return tt_op_error(op, "tt.load takes `other` only with a mask");
  return check_access(op, tt_triton_load_mask(op), tt_triton_load_boundary_check(op)) &&
         check_padding(op, tt_triton_load_padding(op), tt_result(op)->type);
}

bool tt_triton_store_verify(tt_op *op) {
  return check_access(op, tt_triton_store_mask(op), tt_triton_store_boundary_check(op));
}

bool tt_triton_atomic_rmw_verify(tt_op *op) {
  return tt_triton_elements_verify(op) &&
         tt_check_atomic_kind(op, tt_triton_atomic_rmw_atomic_rmw_op(op), tt_result(op)->type);
}

/// Signed and unsigned integers count as one, since a descriptor keeps the sign that tensors lose.
static bool same_element(tt_type *a, tt_type *b) {
  return a->element->kind == b->element->kind && a->element->scalar.format == b->element->scalar.format &&
         a->element->scalar.width == b->element->scalar.width;
}

/// The first operands are a base pointer, sizes and strides.
static bool check_view(const tt_op *op) {
  tt_type *base = op->operands[0]->type, *tile = tt_result(op)->type->element;
  if (base->kind != TT_TYPE_POINTER || !same_element(base, tile))
    return tt_op_error(op, "the base of %s must be one pointer to %s, not %s", op->info->name,
                       tt_type_text(tile->element), tt_type_text(base));
  for (int g = 1; g < op->info->num_operand_groups; g++)
    if (tt_operand_group(op, g).count != tile->rank)
      return tt_op_error(op, "the %s of %s must have an entry for each of the tile's %d dimensions",
                         op->info->groups[g].name, op->info->name, tile->rank);
  return true;
}

bool tt_triton_make_tensor_ptr_verify(tt_op *op) {
  return check_view(op) &&
         tt_check_permutation(op, tt_triton_make_tensor_ptr_order(op), tt_result(op)->type->element->rank);
}

bool tt_triton_advance_verify(tt_op *op) {
  return tt_check_count(op, "offsets", tt_triton_advance_offsets(op).count, tt_result(op)->type->element->rank);
}

bool tt_triton_make_tensor_descriptor_verify(tt_op *op) {
  return check_view(op) &&
         check_padding(op, tt_triton_make_tensor_descriptor_padding(op), tt_result(op)->type->element);
}

/// The tensor may have another shape than the tile, such as one without its sizes of 1.
bool tt_triton_descriptor_verify(tt_op *op) {
  tt_type *tile = op->operands[0]->type->element, *tensor = (op->num_results ? tt_result(op) : op->operands[1])->type;
  if (tile->num_elements != tensor->num_elements || !same_element(tile, tensor))
    return tt_op_error(op, "%s moves %s, but the descriptor's tile is %s", op->info->name, tt_type_text(tensor),
                       tt_type_text(tile));
  return tt_check_count(op, "indices", tt_operand_group(op, op->info->num_operand_groups - 1).count, tile->rank);
}

bool tt_triton_descriptor_rows_verify(tt_op *op) {
  tt_type *tile = op->operands[0]->type->element, *rows = op->operands[1]->type;
  tt_type *tensor = (op->num_results ? tt_result(op) : tt_triton_descriptor_scatter_src(op))->type;
  if (tile->rank != 2 || tile->shape[0] != 1)
    return tt_op_error(op, "%s needs a descriptor whose tile is one row, not %s", op->info->name, tt_shape_text(tile));
  if (rows->rank != 1 || !tt_is_integer_of(rows, 32))
    return tt_op_error(op, "%s lists its rows as i32s in one dimension, not as %s", op->info->name, tt_type_text(rows));
  return (tensor->rank == 2 && tensor->shape[0] == rows->shape[0] && tensor->shape[1] == tile->shape[1] &&
          same_element(tile, tensor)) ||
         tt_op_error(op, "%s moves %" PRId64 " rows of %s, not %s", op->info->name, rows->shape[0], tt_type_text(tile),
                     tt_type_text(tensor));
}

bool tt_triton_ptr_to_memref_verify(tt_op *op) {
  tt_type *pointer = op->operands[0]->type;
  return (pointer->kind == TT_TYPE_POINTER && !tt_is_shaped(pointer->element) && tt_is_number_like(pointer->element) &&
          tt_result(op)->type == tt_memref_type(0, NULL, pointer->element, NULL, NULL)) ||
         tt_op_error(op, "it takes one pointer to a number, and gives a plain memref of that number, of rank 0");
}

bool tt_triton_launch_verify(tt_op *op) {
  for (int i = 1; i < op->num_operands; i++) {
    tt_type *element = tt_element_type(op->operands[i]->type);
    if (tt_is_shaped(element) || !tt_is_number_like(element) ||
        (element != op->operands[i]->type && !tt_is_tensor_or_memref(op->operands[i]->type)))
      return tt_op_error(op, "operand %d is neither a number nor a ranked array of numbers", i);
  }
  int results = 0;
  tt_values inits = tt_triton_launch_inits(op);
  for (int i = 0; i < inits.count; i++)
    if (tt_is_tensor(inits.at[i]->type) &&
        (results >= op->num_results || op->results[results++]->type != inits.at[i]->type))
      return tt_op_error(op, "init %d is a tensor, so it needs a result of its type", i);
  return results == op->num_results || tt_op_error(op, "only the tensors among the inits give results");
}
