#include "tt/IR/Dialect/SIMT.h"

tt_value *tt_simt_concat(tt_builder *b, tt_values parts) {
  int64_t length = 0;
  for (int i = 0; i < parts.count; i++)
    length += parts.at[i]->type->num_elements;
  tt_type *type = tt_vector_type(length, tt_element_type(parts.at[0]->type));
  return tt_build_value(
      b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_SIMT_CONCAT), .groups = {parts}, .results = TT_TYPES(type)});
}

tt_value *tt_simt_load(tt_builder *b, tt_type *type, tt_value *address, tt_value *mask, tt_value *other) {
  return tt_build_value(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_SIMT_LOAD),
                                          .groups = {{&address, 1}, {&mask, !!mask}, {&other, !!other}},
                                          .results = TT_TYPES(type)});
}
