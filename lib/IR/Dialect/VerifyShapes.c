// The rules that tensors and memrefs share: sizes, indices, casts, slices and reshapes. A stride or offset in a type
// may be less exact than what the op makes.

#include "Checks.h"

#include <string.h>

static tt_values group_named(const tt_op *op, const char *name) {
  int group = 0;
  while (strcmp(op->info->groups[group].name, name) != 0)
    group++;
  return tt_operand_group(op, group);
}

bool tt_dynamic_sizes_verify(tt_op *op) {
  return tt_check_count(op, "dynamic sizes", group_named(op, "dynamicSizes").count,
                        tt_num_dynamic_sizes(tt_result(op)->type));
}

/// The indices follow what they index.
bool tt_indices_verify(tt_op *op) {
  tt_values indices = group_named(op, "indices");
  return tt_check_count(op, "indices", indices.count, indices.at[-1]->type->rank);
}

bool tt_from_elements_verify(tt_op *op) {
  tt_type *type = tt_result(op)->type;
  if (type->num_elements != op->num_operands)
    return tt_op_error(op, "%s cannot make %s of %d elements", op->info->name, tt_type_text(type), op->num_operands);
  for (int i = 0; i < op->num_operands; i++)
    if (!tt_check_type(op, "element", op->operands[i]->type, type->element))
      return false;
  return true;
}

static bool may_equal(int64_t a, int64_t b) { return a == b || a == TT_DYNAMIC || b == TT_DYNAMIC; }

/// For types of compatible shapes. The stride of a dimension of size 1 means nothing.
static bool compatible_layouts(tt_type *a, tt_type *b) {
  tt_strides x, y;
  if (!tt_is_memref(a) || !tt_is_memref(b) || a->encoding == b->encoding)
    return true;
  bool ok = tt_memref_strides(a, &x) && tt_memref_strides(b, &y) && may_equal(x.offset, y.offset);
  for (int i = 0; ok && i < a->rank; i++)
    ok = may_equal(x.at[i], y.at[i]) || a->shape[i] == 1 || b->shape[i] == 1;
  return ok;
}

bool tt_check_view_type(const tt_op *op, tt_type *type, tt_type *expected) {
  if (!expected)
    return tt_op_error(op, "%s needs strides that allow it, which %s lacks", op->info->name,
                       tt_type_text(op->operands[0]->type));
  bool fits = tt_same_shape(type, expected) && type->element == expected->element &&
              type->memory_space == expected->memory_space && compatible_layouts(type, expected);
  return fits ||
         tt_op_error(op, "%s calls for %s, but has %s", op->info->name, tt_type_text(expected), tt_type_text(type));
}

bool tt_shape_cast_verify(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  return tt_check_compatible(op, from, to) &&
         tt_check_conversion(op, op->kind == TT_BUFFERIZATION_CLONE || compatible_layouts(from, to),
                             "the strides or offsets differ") &&
         tt_check_conversion(op, op->kind == TT_MEMREF_MEMORY_SPACE_CAST || from->memory_space == to->memory_space,
                             "the memory spaces differ");
}

bool tt_slice_verify(tt_op *op) {
  tt_type *whole = tt_sliced_value(op)->type;
  int first = op->info->num_operand_groups - 3;
  for (int g = first; g < first + 3; g++)
    if (!tt_check_count(op, op->info->groups[g].name, op->props[g - first]->count, whole->rank))
      return false;
  if (op->kind == TT_TENSOR_PARALLEL_INSERT_SLICE && tt_parent_op(op)->kind != TT_SCF_FORALL_IN_PARALLEL)
    return tt_op_error(op, "%s must stand in scf.forall.in_parallel", op->info->name);
  tt_slice slice = tt_slice_of(op);
  for (int i = 0; i < whole->rank; i++)
    if ((!slice.sizes.at[i].value && slice.sizes.at[i].number < 0) ||
        (!slice.offsets.at[i].value && slice.offsets.at[i].number < 0))
      return tt_op_error(op, "the offsets and sizes of %s cannot be negative", op->info->name);
  return tt_check_view_type(op, (first == 1 ? tt_result(op) : op->operands[0])->type, tt_slice_type(whole, &slice));
}

static bool check_groups(const tt_op *op, tt_type *expanded, tt_type *collapsed) {
  tt_attr *groups = op->props[0];
  int next = 0;
  bool ok = groups->count == collapsed->rank;
  for (int i = 0; ok && i < groups->count; i++) {
    tt_attr *group = groups->items[i];
    ok = group->kind == TT_ATTR_ARRAY && group->count;
    for (int k = 0; ok && k < group->count; k++)
      ok = tt_attr_int_or(group->items[k], -1) == next++;
  }
  for (; !collapsed->rank && next < expanded->rank && may_equal(expanded->shape[next], 1);)
    next++;
  return (ok && next == expanded->rank) ||
         tt_op_error(op, "%s must list the dimensions of %s in order, in one group for each of %s", op->info->name,
                     tt_type_text(expanded), tt_type_text(collapsed));
}

bool tt_reassociation_verify(tt_op *op) {
  bool expands = op->info->num_operand_groups > 1;
  tt_type *source = op->operands[0]->type, *result = tt_result(op)->type;
  if (!check_groups(op, expands ? result : source, expands ? source : result))
    return false;
  tt_reassociation groups = tt_reassociation_of(op);
  if (!expands)
    return tt_check_view_type(op, result, tt_collapsed_type(source, &groups));
  tt_ints sizes = tt_attr_ints(op->props[1]);
  bool ok = sizes.count == result->rank;
  for (int i = 0; ok && i < sizes.count; i++)
    ok = may_equal(sizes.at[i], result->shape[i]);
  tt_type *plain = tt_with_encoding(result, NULL);
  return tt_check_conversion(op, ok, "the output_shape must be the result's") &&
         tt_check_conversion(op, tt_same_shape(tt_collapsed_type(plain, &groups), source),
                             "each size must be the product of its group") &&
         tt_check_view_type(op, result, tt_expanded_type(source, &groups, (tt_ints){result->shape, result->rank}));
}

bool tt_reshape_verify(tt_op *op) {
  tt_type *source = op->operands[0]->type, *shape = op->operands[1]->type, *result = tt_result(op)->type;
  if (shape->rank != 1 || !tt_is_scalar_integer(shape->element))
    return tt_op_error(op, "the shape of %s must have one dimension of integers", op->info->name);
  return tt_check_element(op, source, result) &&
         tt_check_conversion(op, !tt_is_tensor_or_memref(result) || shape->shape[0] == result->rank,
                             "the shape needs a size for each dimension") &&
         tt_check_conversion(op, may_equal(source->num_elements, result->num_elements),
                             "the numbers of elements differ") &&
         tt_check_conversion(op, tt_is_any_tensor(source) || (!source->encoding && !result->encoding),
                             "both must be row-major");
}
