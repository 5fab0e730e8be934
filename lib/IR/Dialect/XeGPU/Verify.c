// The rules of XeGPU's ops. Which blocks one instruction can move is a matter of the chip, and is not checked here.

#include "../Checks.h"

enum { FIRST_WRITE_HINT = TT_XEGPU_CACHE_WRITE_BACK };

bool tt_xegpu_hints_verify(tt_op *op) {
  static const char *const names[] = {"l1_hint", "l2_hint", "l3_hint"};
  bool writes = tt_has_trait(op, TT_TRAIT_WRITES_GLOBAL);
  for (int i = 0; i < TT_COUNT(names); i++) {
    int64_t hint = tt_attr_int_or(tt_op_attr(op, names[i]), TT_XEGPU_CACHE_CACHED);
    if (writes ? hint == TT_XEGPU_CACHE_READ_INVALIDATE : hint >= FIRST_WRITE_HINT)
      return tt_op_error(op, "the %s of %s is one for %s", names[i], op->info->name, writes ? "reads" : "writes");
  }
  return true;
}

static bool check_source(const tt_op *op) {
  tt_type *source = op->operands[0]->type;
  if (tt_is_memref(source))
    return tt_check_conversion(op, source->element == tt_result(op)->type->element, "the elements differ");
  bool is_address = source->kind == TT_TYPE_ADDRESS ||
                    (source->kind == TT_TYPE_INTEGER && (source->scalar.width == 32 || source->scalar.width == 64));
  return tt_check_conversion(op, is_address, "the source is a memref or an address");
}

// Blocks

bool tt_xegpu_create_nd_tdesc_verify(tt_op *op) {
  tt_type *source = op->operands[0]->type;
  int offsets = tt_xegpu_create_nd_tdesc_offsets(op).count, sizes = tt_xegpu_create_nd_tdesc_shape(op).count;
  int rank = tt_is_memref(source) ? source->rank : offsets;
  tt_strides strides;
  return check_source(op) && tt_check_count(op, "offsets", offsets, rank) &&
         tt_check_count(op, "sizes", sizes, sizes || !tt_is_memref(source) ? rank : 0) &&
         tt_check_count(op, "strides", tt_xegpu_create_nd_tdesc_strides(op).count, sizes) &&
         tt_check_conversion(op, sizes || !tt_is_memref(source) || tt_memref_strides(source, &strides),
                             "the memref has no strides") &&
         tt_check_conversion(op, tt_result(op)->type->rank <= rank, "the block has more dimensions than the tensor");
}

bool tt_xegpu_update_nd_offset_verify(tt_op *op) {
  return tt_check_count(op, "offsets", tt_xegpu_update_nd_offset_offsets(op).count, tt_result(op)->type->rank);
}

bool tt_xegpu_load_nd_verify(tt_op *op) {
  tt_type *desc = op->operands[0]->type;
  tt_attr *width = tt_op_attr(op, "transpose_bit_width");
  if (!tt_xegpu_hints_verify(op) ||
      !tt_check_conversion(op, desc->element == tt_result(op)->type->element, "the elements differ") ||
      (tt_op_attr(op, "transpose") && !tt_check_permutation(op, tt_xegpu_load_nd_transpose(op), desc->rank)))
    return false;
  bool transposes = tt_block_load_transposes(op);
  if (width && (!transposes || tt_xegpu_load_nd_packed(op) || (tt_attr_int(width) != 32 && tt_attr_int(width) != 64)))
    return tt_op_error(op,
                       "the transpose_bit_width of xegpu.load_nd is 32 or 64, with `transpose` and without `packed`");
  tt_type *expected = tt_block_load_type(desc, transposes, tt_block_load_factor(op));
  return tt_check_conversion(op, expected, "the rows cannot be packed") &&
         tt_check_type(op, "result", tt_result(op)->type, expected);
}

bool tt_xegpu_store_nd_verify(tt_op *op) {
  tt_type *desc = tt_xegpu_store_nd_desc(op)->type;
  return tt_xegpu_hints_verify(op) && tt_check_range(op, "array_length", tt_tensor_desc_of(desc).count, 1, 1) &&
         tt_check_type(op, "value", op->operands[0]->type, tt_block_load_type(desc, false, 1));
}

// Chunks

static bool check_offsets(const tt_op *op) {
  tt_type *expected = tt_vector_type(tt_result(op)->type->shape[0], tt_index_type(tt_op_context(op)));
  return tt_check_type(op, "offsets", op->operands[1]->type, expected);
}

bool tt_xegpu_create_tdesc_verify(tt_op *op) {
  return check_source(op) && check_offsets(op) &&
         tt_check_conversion(op, op->operands[0]->type->rank <= 1, "the memref has more than one dimension");
}

bool tt_xegpu_update_offset_verify(tt_op *op) { return check_offsets(op); }

bool tt_xegpu_chunks_verify(tt_op *op) {
  bool stores = !op->num_results;
  tt_type *desc = op->operands[stores]->type, *mask = op->operands[stores + 1]->type;
  int64_t turned[] = {tt_tensor_desc_of(desc).count, desc->shape[0]};
  const int64_t *shape = desc->rank == 2 && tt_op_attr(op, "transpose") ? turned : desc->shape;
  return tt_xegpu_hints_verify(op) &&
         tt_check_type(op, "mask", mask, tt_vector_type(desc->shape[0], tt_i1(desc->ctx))) &&
         tt_check_type(op, "value", (stores ? op->operands[0] : tt_result(op))->type,
                       tt_shaped_vector_type(desc->rank, shape, desc->element));
}

bool tt_xegpu_atomic_rmw_verify(tt_op *op) {
  return tt_xegpu_chunks_verify(op) && tt_check_rmw_kind(op, tt_xegpu_atomic_rmw_kind(op));
}

// Products and barriers

bool tt_xegpu_dpas_verify(tt_op *op) {
  tt_type *a = tt_xegpu_dpas_lhs(op)->type, *b = tt_xegpu_dpas_rhs(op)->type, *c = tt_result(op)->type;
  tt_value *acc = tt_xegpu_dpas_acc(op);
  bool has_ranks = a->rank >= 2 && a->rank <= 3 && b->rank >= 2 && b->rank <= 3 && c->rank == 2;
  bool fits = has_ranks && a->shape[0] == c->shape[0] && b->shape[1] == c->shape[1] &&
              a->num_elements / a->shape[0] == b->num_elements / b->shape[1];
  bool is_float = tt_is_float_like(c);
  if (!fits || !tt_is_number_like(a) || !tt_is_number_like(b) || !tt_is_number_like(c) ||
      tt_is_float_like(a) != is_float || tt_is_float_like(b) != is_float)
    return tt_op_error(op, "xegpu.dpas cannot multiply %s by %s into %s", tt_type_text(a), tt_type_text(b),
                       tt_type_text(c));
  return !acc || tt_check_type(op, "accumulator", acc->type, c);
}

bool tt_xegpu_alloc_nbarrier_verify(tt_op *op) {
  return tt_check_range(op, "number of barriers", tt_xegpu_alloc_nbarrier_nbarrier_num(op), 0, TT_XEGPU_BARRIERS);
}
