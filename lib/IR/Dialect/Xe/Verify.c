// The operands that Ponte Vecchio's instructions take.

#include "../Checks.h"

bool tt_xe_share_verify(tt_op *op) {
  bool deals = op->kind == TT_XE_TO_LANES;
  tt_type *whole = (deals ? op->operands[0] : tt_result(op))->type;
  tt_type *share = (deals ? tt_result(op) : op->operands[0])->type;
  int64_t unit = tt_attr_int(op->props[0]);
  return tt_check_conversion(op,
                             share->rank == 1 && whole->element == share->element && unit > 0 &&
                                 share->num_elements % unit == 0 &&
                                 whole->num_elements == share->num_elements * TT_XE_LANES,
                             "a lane's share is a sixteenth, in whole units");
}

bool tt_xe_dpas_verify(tt_op *op) {
  tt_type *a = tt_xe_dpas_a(op)->type, *b = tt_xe_dpas_b(op)->type, *c = tt_xe_dpas_c(op)->type;
  tt_type *factor = a->element;
  bool is_float = factor->scalar.format == TT_F16 || factor->scalar.format == TT_BF16;
  int depth = TT_XE_BLOCK_BYTES / TT_MAX(tt_element_bytes(a), 1);
  return ((is_float || factor == tt_i8(a->ctx)) && a == tt_vector_type(TT_DPAS_ROWS * depth / TT_XE_LANES, factor) &&
          b == tt_vector_type(depth, factor) &&
          c == tt_vector_type(TT_DPAS_ROWS, is_float ? tt_f32(a->ctx) : tt_i32(a->ctx))) ||
         tt_op_error(op, "no dpas multiplies %s by %s into %s", tt_type_text(a), tt_type_text(b), tt_type_text(c));
}

bool tt_xe_block_load_verify(tt_op *op) {
  tt_type *type = tt_result(op)->type;
  int bits = tt_element_bits(type), widest = tt_xe_block_load_form(op) == TT_XE_TRANSPOSED ? 32 : 16;
  return tt_check_type(op, "base", tt_xe_block_load_base(op)->type, tt_address_type(type->ctx, TT_GLOBAL_SPACE)) &&
         ((type->rank == 1 && bits >= 8 && bits <= widest && type->num_elements * bits == 8 * TT_XE_BLOCK_BYTES) ||
          tt_op_error(op, "this xe.block_load gives 32 bytes of elements of 8 to %d bits, not %s", widest,
                      tt_type_text(type)));
}
