#include "tt/IR/Dialect/SIMT.h"

tt_value *tt_simt_concat(tt_builder *b, tt_values parts) {
  int64_t length = 0;
  for (int i = 0; i < parts.count; i++)
    length += parts.at[i]->type->num_elements;
  tt_type *type = tt_vector_type(length, tt_element_type(parts.at[0]->type));
  return tt_build_value(
      b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_SIMT_CONCAT), .groups = {parts}, .results = TT_TYPES(type)});
}

bool tt_instruction_for_rmw(tt_rmw_kind kind, tt_atomic_kind *instruction) {
  static const struct {
    tt_rmw_kind kind;
    tt_atomic_kind instruction;
  } direct[] = {{TT_RMW_ADDF, TT_ATOMIC_FADD}, {TT_RMW_ADDI, TT_ATOMIC_ADD},  {TT_RMW_ANDI, TT_ATOMIC_AND},
                {TT_RMW_ORI, TT_ATOMIC_OR},    {TT_RMW_XORI, TT_ATOMIC_XOR},  {TT_RMW_MAXS, TT_ATOMIC_MAX},
                {TT_RMW_MINS, TT_ATOMIC_MIN},  {TT_RMW_MAXU, TT_ATOMIC_UMAX}, {TT_RMW_MINU, TT_ATOMIC_UMIN}};
  for (int i = 0; i < TT_COUNT(direct); i++)
    if (direct[i].kind == kind)
      return *instruction = direct[i].instruction, true;
  return false;
}
