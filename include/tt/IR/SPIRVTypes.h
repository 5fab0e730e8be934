// SPIR-V's pointers and arrays. They are opaque types with one spelling, whose parts the context remembers.

#ifndef TT_IR_SPIRVTYPES_H
#define TT_IR_SPIRVTYPES_H

#include "tt/IR/Types.h"

typedef struct tt_spirv_type {
  tt_type *element;
  const char *storage_class; // of a pointer, else NULL
  int64_t length, stride;    // of an array; the stride is in bytes, or 0 if it is not given
} tt_spirv_type;

tt_type *tt_spirv_pointer_type(tt_type *pointee, const char *storage_class);
tt_type *tt_spirv_array_type(tt_type *element, int64_t length, int64_t stride);
/// NULL for any other type.
const tt_spirv_type *tt_as_spirv_type(tt_type *type);
/// NULL unless the type is a pointer.
tt_type *tt_spirv_pointee(tt_type *pointer);
static inline bool tt_is_spirv_pointer(tt_type *type) { return tt_spirv_pointee(type); }

/// SPIR-V has no arithmetic on i1.
static inline bool tt_is_wider_than_bool(tt_type *type) { return tt_is_integer_like(type) && !tt_is_bool_like(type); }

#endif
