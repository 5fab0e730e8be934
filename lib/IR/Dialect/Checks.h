// What the dialects' verifiers share. They run once every op is known to fit its declaration. A function that takes an
// op reports its fault there, and returns false.

#ifndef TT_IR_DIALECT_CHECKS_H
#define TT_IR_DIALECT_CHECKS_H

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Printer.h"

#include <inttypes.h>

static inline tt_types tt_types_in(const tt_op *op, tt_values values) { return tt_value_types(op->module, values); }
static inline bool tt_is_integer_of(tt_type *type, int width) {
  return tt_element_type(type)->kind == TT_TYPE_INTEGER && tt_element_bits(type) == width;
}
/// Such as "64x32".
const char *tt_shape_text(tt_type *type);

/// `what` names the values in a message, such as "the yielded values".
bool tt_check_types(const tt_op *op, const char *what, tt_values values, tt_types expected);
/// Says "OP cannot make RESULT of OPERAND: `rule`" unless `holds`.
bool tt_check_conversion(const tt_op *op, bool holds, const char *rule);
/// That the result holds the first operand's elements in `shape`, and has a layout just if that has.
bool tt_check_result_shape(const tt_op *op, tt_type *result, int rank, const int64_t *shape);
/// That a tensor and a memdesc, or two of either, agree in shape and element.
bool tt_check_same_tile(const tt_op *op, tt_type *a, tt_type *b);
bool tt_check_range(const tt_op *op, const char *name, int64_t value, int64_t least, int64_t most);
bool tt_check_permutation(const tt_op *op, tt_ints order, int rank);
/// That they are distinct. `mask` gets a bit for each.
bool tt_check_dimensions(const tt_op *op, tt_ints dimensions, int rank, uint32_t *mask);
bool tt_check_type(const tt_op *op, const char *what, tt_type *type, tt_type *expected);
bool tt_check_element(const tt_op *op, tt_type *a, tt_type *b);
/// That the elements agree, and all that both know of their shapes.
bool tt_check_compatible(const tt_op *op, tt_type *a, tt_type *b);
/// That there is a result for each tensor among `inits`, of its type.
bool tt_check_tied_results(const tt_op *op, tt_values inits);
/// That a list names the kind of each loop, and that `maps` has one from those loops for each of `operands`, whose
/// known sizes fit.
bool tt_check_iterators(const tt_op *op, tt_attr *iterator_types);
bool tt_check_indexing(const tt_op *op, tt_attr *maps, int num_loops, tt_values operands);
/// That a view has the `expected` type, which may be NULL if there is none, or else less exact strides.
bool tt_check_view_type(const tt_op *op, tt_type *type, tt_type *expected);
/// `count` indices, then the types of `more`.
tt_types tt_index_types(const tt_op *op, int count, tt_values more);
/// NULL after an error.
const tt_op *tt_check_symbol(const tt_op *op, const char *name, int kind);
bool tt_check_count(const tt_op *op, const char *name, int count, int expected);
/// That a times b fits c, in shapes and elements.
bool tt_check_product(const tt_op *op, tt_type *a, tt_type *b, tt_type *c);
/// That the op's result can be combined so.
bool tt_check_combining_kind(const tt_op *op, tt_combining_kind kind);
bool tt_check_rmw_kind(const tt_op *op, tt_rmw_kind kind);
bool tt_check_atomic_kind(const tt_op *op, tt_atomic_kind kind, tt_type *type);

typedef struct tt_region_rule {
  tt_types arguments;
  int terminator;  // the kind of op that leaves the region
  tt_types yields; // its last operands
  bool branches;   // whether it may have more than one block
} tt_region_rule;
bool tt_check_region(const tt_op *op, int region, tt_region_rule rule);

bool tt_check_tensor_map(const tt_op *op, tt_values shape, tt_values strides, tt_ints box, int64_t swizzle);

#endif
