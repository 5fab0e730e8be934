// The rules of Triton's ops on values: casts, shapes, dots, regions and calls.

#include "../Checks.h"

#include <string.h>

typedef struct shape {
  int rank;
  int64_t sizes[TT_MAX_RANK + 1];
} shape;

static tt_type *source_type(const tt_op *op) { return op->operands[0]->type; }
static tt_type *result_type(const tt_op *op) { return tt_result(op)->type; }

static shape shape_of(tt_type *type) {
  shape s = {type->rank, {0}};
  memcpy(s.sizes, type->shape, sizeof(int64_t) * (size_t)type->rank);
  return s;
}

static bool gives(const tt_op *op, const shape *s) {
  return tt_check_result_shape(op, result_type(op), s->rank, s->sizes);
}

static bool is_element(tt_type *type) {
  return (tt_is_number_like(type) || tt_is_pointer_like(type) || tt_is_address_like(type)) && !tt_is_memdesc(type) &&
         !tt_is_block_pointer(type);
}

static bool check_elements(const tt_op *op, tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (!is_element(values.at[i]->type))
      return tt_op_error(op, "%s works on numbers and pointers, not on %s", op->info->name,
                         tt_type_text(values.at[i]->type));
  return true;
}

bool tt_triton_elements_verify(tt_op *op) {
  return check_elements(op, tt_operands(op)) && check_elements(op, tt_results(op));
}
bool tt_triton_addptr_verify(tt_op *op) { return tt_triton_elements_verify(op) && tt_same_shape_verify(op); }

bool tt_triton_cast_verify(tt_op *op) {
  tt_type *from = source_type(op), *to = result_type(op);
  return tt_triton_elements_verify(op) && tt_same_shape_verify(op) &&
         tt_check_conversion(op, tt_element_bits(from) == tt_element_bits(to), "the widths must be equal") &&
         tt_check_conversion(op, op->kind != TT_TRITON_BITCAST || tt_is_number_like(from) == tt_is_number_like(to),
                             "use tt.int_to_ptr or tt.ptr_to_int");
}

bool tt_triton_make_range_verify(tt_op *op) {
  tt_type *type = result_type(op);
  int64_t start = tt_triton_make_range_start(op), end = tt_triton_make_range_end(op);
  return (type->rank == 1 && tt_is_integer_of(type, 32) && type->num_elements == end - start) ||
         tt_op_error(op,
                     "tt.make_range from %" PRId64 " to %" PRId64 " gives %" PRId64 " i32s in one dimension, not %s",
                     start, end, end - start, tt_type_text(type));
}

bool tt_triton_splat_verify(tt_op *op) {
  return tt_check_conversion(op, source_type(op) == result_type(op)->element, "the operand must be one element");
}

bool tt_triton_unsplat_verify(tt_op *op) {
  return tt_check_conversion(op, source_type(op)->num_elements == 1, "the tensor must have one element");
}

bool tt_triton_broadcast_verify(tt_op *op) {
  tt_type *from = source_type(op), *to = result_type(op);
  bool ok = from->rank == to->rank;
  for (int i = 0; ok && i < from->rank; i++)
    ok = from->shape[i] == 1 || from->shape[i] == to->shape[i];
  return tt_check_conversion(op, ok, "it keeps the rank, and only sizes of 1 grow") &&
         tt_check_result_shape(op, to, to->rank, to->shape);
}

bool tt_triton_expand_dims_verify(tt_op *op) {
  shape s = shape_of(source_type(op));
  int64_t axis = tt_triton_expand_dims_axis(op);
  if (!tt_check_range(op, "axis", axis, 0, s.rank))
    return false;
  memmove(s.sizes + axis + 1, s.sizes + axis, sizeof(int64_t) * (size_t)(s.rank++ - axis));
  s.sizes[axis] = 1;
  return gives(op, &s);
}

bool tt_triton_reshape_verify(tt_op *op) {
  tt_type *to = result_type(op);
  return tt_check_conversion(op, source_type(op)->num_elements == to->num_elements, "the numbers of elements differ") &&
         tt_check_result_shape(op, to, to->rank, to->shape);
}

bool tt_triton_trans_verify(tt_op *op) {
  shape s = shape_of(source_type(op));
  tt_ints order = tt_triton_trans_order(op);
  if (!tt_check_permutation(op, order, s.rank))
    return false;
  for (int i = 0; i < s.rank; i++)
    s.sizes[i] = source_type(op)->shape[order.at[i]];
  return gives(op, &s);
}

bool tt_triton_cat_verify(tt_op *op) {
  tt_type *to = result_type(op);
  return tt_check_conversion(op, 2 * source_type(op)->num_elements == to->num_elements, "it has twice the elements") &&
         tt_check_result_shape(op, to, to->rank, to->shape);
}

bool tt_triton_join_verify(tt_op *op) {
  shape s = shape_of(source_type(op));
  s.sizes[s.rank++] = 2;
  return gives(op, &s);
}

bool tt_triton_split_verify(tt_op *op) {
  shape s = shape_of(source_type(op));
  return tt_check_conversion(op, s.sizes[--s.rank] == 2, "the last size must be 2") && gives(op, &s);
}

bool tt_triton_gather_verify(tt_op *op) {
  tt_type *source = source_type(op), *indices = tt_triton_gather_indices(op)->type;
  int64_t axis = tt_triton_gather_axis(op);
  if (!tt_check_range(op, "axis", axis, 0, source->rank - 1))
    return false;
  bool fits = tt_is_integer_like(indices) && indices->rank == source->rank;
  for (int i = 0; fits && i < source->rank; i++)
    fits = i == axis || indices->shape[i] == source->shape[i];
  if (!fits)
    return tt_op_error(op,
                       "the indices of tt.gather must be integers, in a shape that differs from %s only along the axis",
                       tt_shape_text(source));
  return tt_check_result_shape(op, result_type(op), indices->rank, indices->shape) &&
         tt_check_conversion(op, result_type(op)->encoding == indices->encoding, "it has the layout of the indices");
}

bool tt_triton_histogram_verify(tt_op *op) {
  tt_type *from = source_type(op), *to = result_type(op);
  return tt_check_conversion(op, tt_is_integer_like(from) && tt_is_integer_like(to) && from->rank == 1 && to->rank == 1,
                             "both are integers in one dimension") &&
         tt_check_conversion(op, !from->encoding == !to->encoding, "both need a layout, or neither");
}

static bool check_one_level(const tt_op *op) {
  for (int i = 0; i < op->num_operands; i++)
    if (!op->operands[i]->type->encoding != !result_type(op)->encoding)
      return tt_op_error(op, "all tensors of %s need a layout, or none", op->info->name);
  return true;
}

bool tt_triton_dot_verify(tt_op *op) {
  return tt_check_product(op, tt_triton_dot_a(op)->type, tt_triton_dot_b(op)->type, result_type(op)) &&
         tt_check_range(op, "maxNumImpreciseAcc", tt_triton_dot_max_num_imprecise_acc(op), 0, INT32_MAX) &&
         check_one_level(op);
}

/// The operand as the matrix of f32s that it stands for, or NULL after an error. `side` is 0 for a and 1 for b.
static tt_type *unpacked(const tt_op *op, int side, tt_scaled_format format, bool packed_along_k) {
  tt_type *type = op->operands[side]->type;
  int bits = format == TT_SCALED_BF16 || format == TT_SCALED_FP16 ? 16 : 8;
  if (type->rank < 2 || !tt_is_number_like(type) || tt_element_bits(type) != bits ||
      (format == TT_SCALED_E2M1 && !tt_is_integer_like(type))) {
    tt_op_error(op, "this format of tt.dot_scaled takes a matrix of i%d, not %s", bits, tt_type_text(type));
    return NULL;
  }
  shape s = shape_of(type);
  s.sizes[packed_along_k ? s.rank - 1 - side : s.rank - 2 + side] *= format == TT_SCALED_E2M1 ? 2 : 1;
  return tt_tensor_type(s.rank, s.sizes, tt_f32(type->ctx), NULL);
}

/// Scales have K last for both operands.
static bool check_scales(const tt_op *op, int side, tt_type *matrix, const tt_value *scales) {
  if (!scales)
    return true;
  tt_type *type = scales->type;
  int rank = matrix->rank;
  bool fits = type->rank == rank && (tt_is_integer_of(type, 8) || tt_is_float_like(type)) &&
              !memcmp(type->shape, matrix->shape, sizeof(int64_t) * (size_t)(rank - 2)) &&
              type->shape[rank - 2] == matrix->shape[rank - 2 + side] &&
              type->shape[rank - 1] <= matrix->shape[rank - 1 - side];
  return fits ||
         tt_op_error(op, "%s cannot scale a matrix of %s: it needs an i8 or a float for each %s and run along K",
                     tt_type_text(type), tt_shape_text(matrix), side ? "column" : "row");
}

bool tt_triton_dot_scaled_verify(tt_op *op) {
  tt_type *a = unpacked(op, 0, tt_triton_dot_scaled_a_elem_type(op), tt_triton_dot_scaled_lhs_k_pack(op));
  tt_type *b = a ? unpacked(op, 1, tt_triton_dot_scaled_b_elem_type(op), tt_triton_dot_scaled_rhs_k_pack(op)) : NULL;
  return b && tt_check_product(op, a, b, result_type(op)) && check_scales(op, 0, a, tt_triton_dot_scaled_a_scale(op)) &&
         check_scales(op, 1, b, tt_triton_dot_scaled_b_scale(op)) && check_one_level(op);
}

static bool check_alike(const tt_op *op, tt_values tensors) {
  if (!op->num_operands)
    return tt_op_error(op, "%s needs an operand", op->info->name);
  for (int i = 0; i < tensors.count; i++)
    if (tt_bool_like(tensors.at[i]->type) != tt_bool_like(source_type(op)))
      return tt_op_error(op, "the tensors of %s must agree in shape and layout, but %s and %s do not", op->info->name,
                         tt_type_text(source_type(op)), tt_type_text(tensors.at[i]->type));
  return true;
}

/// The elements of `tensors`, each `each` times in a row, and all that `rounds` times.
static tt_types elements_of(const tt_op *op, tt_values tensors, int each, int rounds) {
  int count = tensors.count * each * rounds;
  tt_type **types = TT_NEW_ARRAY(&op->module->arena, tt_type *, count);
  for (int i = 0; i < count; i++)
    types[i] = tensors.at[i / each % tensors.count]->type->element;
  return (tt_types){types, count};
}

static bool check_combiner(const tt_op *op, int64_t axis, int terminator) {
  tt_values tensors = tt_operands(op);
  return check_alike(op, tensors) && tt_check_range(op, "axis", axis, 0, source_type(op)->rank - 1) &&
         tt_check_region(
             op, 0, (tt_region_rule){elements_of(op, tensors, 1, 2), terminator, elements_of(op, tensors, 1, 1), true});
}

bool tt_triton_reduce_verify(tt_op *op) {
  int64_t axis = tt_triton_reduce_axis(op);
  if (!check_combiner(op, axis, TT_TRITON_REDUCE_RETURN) ||
      !tt_check_count(op, "results", op->num_results, op->num_operands))
    return false;
  shape s = shape_of(source_type(op));
  memmove(s.sizes + axis, s.sizes + axis + 1, sizeof(int64_t) * (size_t)(--s.rank - axis));
  tt_type *first = result_type(op);
  tt_type **types = TT_NEW_ARRAY(&op->module->arena, tt_type *, op->num_results);
  for (int i = 0; i < op->num_results; i++)
    types[i] = tt_with_element(first, op->operands[i]->type->element);
  return gives(op, &s) && tt_check_types(op, "results", tt_results(op), (tt_types){types, op->num_results});
}

bool tt_triton_scan_verify(tt_op *op) {
  return check_combiner(op, tt_triton_scan_axis(op), TT_TRITON_SCAN_RETURN) &&
         tt_check_types(op, "results", tt_results(op), tt_types_in(op, tt_operands(op)));
}

enum { MAX_PACK = 256 };

static bool check_pack(const tt_op *op, const char *name, int64_t pack, tt_type *type) {
  return tt_check_range(op, name, pack, 1, MAX_PACK) &&
         (!tt_is_tensor(type) || type->num_elements % pack == 0 ||
          tt_op_error(op, "the %s of %s must divide the %" PRId64 " elements", name, op->info->name,
                      type->num_elements));
}

bool tt_triton_map_elementwise_verify(tt_op *op) {
  int pack = (int)tt_triton_map_elementwise_pack(op);
  return check_alike(op, tt_operands(op)) && check_alike(op, tt_results(op)) &&
         check_pack(op, "pack", pack, source_type(op)) &&
         tt_check_region(op, 0,
                         (tt_region_rule){elements_of(op, tt_operands(op), pack, 1), TT_TRITON_MAP_ELEMENTWISE_RETURN,
                                          elements_of(op, tt_results(op), pack, 1), true});
}

bool tt_triton_elementwise_inline_asm_verify(tt_op *op) {
  if (!op->num_results)
    return tt_op_error(op, "tt.elementwise_inline_asm needs a result, even if nothing uses it");
  return tt_triton_elements_verify(op) &&
         check_pack(op, "packed_element", tt_triton_elementwise_inline_asm_packed_element(op), result_type(op));
}

bool tt_triton_print_verify(tt_op *op) {
  return tt_triton_elements_verify(op) &&
         tt_check_count(op, "entries in isSigned", tt_triton_print_is_signed(op).count, op->num_operands);
}

bool tt_triton_call_verify(tt_op *op) {
  const tt_op *callee = tt_lookup_symbol(op, tt_triton_call_callee(op));
  if (!callee || !tt_has_trait(callee, TT_TRAIT_FUNCTION))
    return tt_op_error(op, "the module has no function @%s", tt_triton_call_callee(op));
  tt_type *signature = tt_function_signature(callee);
  return tt_check_types(op, "arguments", tt_operands(op), signature->inputs) &&
         tt_check_types(op, "results", tt_results(op), signature->results);
}
