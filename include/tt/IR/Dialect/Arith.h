// Integer and float arithmetic.

#ifndef TT_IR_DIALECT_ARITH_H
#define TT_IR_DIALECT_ARITH_H

#include "tt/IR/Dialect/Arith/Ops.h"

/// `value` is a number or a dense attribute.
tt_value *tt_arith_constant(tt_builder *b, tt_attr *value);
// Constants of a scalar, tensor or vector type whose elements are all the same.
tt_value *tt_constant_bits(tt_builder *b, tt_type *type, uint64_t bits);
tt_value *tt_constant_float(tt_builder *b, tt_type *type, double value);
static inline tt_value *tt_constant_int(tt_builder *b, tt_type *type, int64_t value) {
  return tt_constant_bits(b, type, (uint64_t)value);
}
static inline tt_value *tt_constant_i32(tt_builder *b, int64_t value) {
  return tt_constant_int(b, tt_i32(b->ctx), value);
}
static inline tt_value *tt_constant_i64(tt_builder *b, int64_t value) {
  return tt_constant_int(b, tt_i64(b->ctx), value);
}
static inline tt_value *tt_constant_index(tt_builder *b, int64_t value) {
  return tt_constant_int(b, tt_index_type(b->ctx), value);
}
static inline tt_value *tt_constant_bool(tt_builder *b, bool value) { return tt_constant_int(b, tt_i1(b->ctx), value); }

/// Of integers, with or without signs. `op` may be NULL.
static inline bool tt_is_remainder(const tt_op *op) {
  return op && (op->kind == TT_ARITH_REMSI || op->kind == TT_ARITH_REMUI);
}
/// Such a remainder, or a quotient that is rounded towards zero.
static inline bool tt_is_division(const tt_op *op) {
  return op && (tt_is_remainder(op) || op->kind == TT_ARITH_DIVSI || op->kind == TT_ARITH_DIVUI);
}

/// Sign-extends or truncates integers or indices to the element type `element`.
tt_value *tt_cast_int(tt_builder *b, tt_value *value, tt_type *element);

#endif
