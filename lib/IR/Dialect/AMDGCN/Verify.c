// The operands that AMD's matrix instructions take, as in the instruction set manuals of CDNA 2 and 3.

#include "../Checks.h"

enum { MFMA_ACCUMULATORS = 4 };

static bool is_run(tt_scalar_type element, int64_t length) {
  switch (element.format) {
  case TT_INTEGER: return element.width == 8 && (length == 4 || length == 8);
  case TT_F8E4M3FNUZ:
  case TT_F8E5M2FNUZ: return length == 8;
  case TT_F16:
  case TT_BF16: return length == 4;
  case TT_F32: return length <= 2;
  case TT_F64: return length == 1;
  default: return false;
  }
}

bool tt_amdgcn_mfma_verify(tt_op *op) {
  tt_type *a = tt_amdgcn_mfma_a(op)->type, *b = tt_amdgcn_mfma_b(op)->type, *c = tt_amdgcn_mfma_c(op)->type;
  tt_scalar_type element = a->element->scalar;
  tt_type *sum = element.format == TT_INTEGER ? tt_i32(a->ctx) : element.format == TT_F64 ? a->element : tt_f32(a->ctx);
  return (a == b && is_run(element, a->num_elements) && c == tt_vector_type(MFMA_ACCUMULATORS, sum)) ||
         tt_op_error(op, "no v_mfma multiplies %s by %s into %s", tt_type_text(a), tt_type_text(b), tt_type_text(c));
}
