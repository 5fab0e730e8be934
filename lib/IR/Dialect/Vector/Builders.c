#include "tt/IR/Dialect/Vector.h"

tt_value *tt_vector_shuffle(tt_builder *b, tt_value *v1, tt_value *v2, tt_ints mask) {
  return tt_build_value(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_VECTOR_SHUFFLE),
                                          .groups = {{&v1, 1}, {&v2, 1}},
                                          .results = TT_TYPES(tt_vector_type(mask.count, v1->type->element)),
                                          .props = {tt_int_array_attr(tt_i64(b->ctx), mask)}});
}
