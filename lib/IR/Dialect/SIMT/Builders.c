#include "tt/IR/Dialect/SIMT.h"

tt_value *tt_simt_concat(tt_builder *b, tt_values parts) {
  int64_t length = 0;
  for (int i = 0; i < parts.count; i++)
    length += parts.at[i]->type->num_elements;
  tt_type *type = tt_vector_type(length, tt_element_type(parts.at[0]->type));
  return tt_build_value(
      b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_SIMT_CONCAT), .groups = {parts}, .results = TT_TYPES(type)});
}
