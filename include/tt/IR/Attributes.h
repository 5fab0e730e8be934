// Attributes are interned in their context, and compared by pointer. Source locations are attributes too.

#ifndef TT_IR_ATTRIBUTES_H
#define TT_IR_ATTRIBUTES_H

#include "tt/IR/Types.h"

typedef enum tt_attr_kind {
  TT_ATTR_UNIT,
  TT_ATTR_NUMBER,        // type, bits; a bool is an i1, and an enumeration an integer
  TT_ATTR_STRING,        // text, length
  TT_ATTR_SYMBOL,        // text, length
  TT_ATTR_TYPE,          // type
  TT_ATTR_ARRAY,         // items
  TT_ATTR_DICT,          // names, items, sorted by name
  TT_ATTR_DENSE,         // type (a tensor or vector), bytes of `count` numbers; text names a dense_resource
  TT_ATTR_INT_ARRAY,     // array<type: ...>: ints
  TT_ATTR_LAYOUT,        // #ttg.linear: layout
  TT_ATTR_SHARED_LAYOUT, // #ttg.shared_linear: shared_layout
  TT_ATTR_STRIDED,       // a memref's layout: ints are the strides, and bits the offset
  TT_ATTR_AFFINE_MAP,    // num_dims, num_symbols, exprs
  TT_ATTR_AFFINE_SET,    // the same; each expression is at least 0, or equal to 0 if its place in `bits` is set
  TT_ATTR_OPAQUE,        // any other, kept as its text
  TT_LOC_FILE,           // text, line, column
  TT_LOC_NAME,           // text, and an optional item
  TT_LOC_CALLSITE,       // items: callee, caller
  TT_LOC_FUSED,          // items
} tt_attr_kind;

typedef struct tt_ints {
  const int64_t *at;
  int count;
} tt_ints;

#define TT_INTS(...) ((tt_ints){(int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})

struct tt_attr {
  tt_attr_kind kind;
  int count; // of items, numbers, ints or exprs
  tt_type *type;
  uint64_t bits; // zero-extended
  union {
    struct {
      int line, column;
    };
    struct {
      int num_dims, num_symbols;
    };
    int number_bytes; // of a dense attribute: 1, 2, 4 or 8
  };
  size_t length;
  const char *text; // terminated
  tt_attr *const *names;
  union {
    const void *data;
    tt_attr *const *items;
    const uint8_t *bytes;
    tt_expr *const *exprs;
    const int64_t *ints;
    const tt_layout *layout;
    const tt_shared_layout *shared_layout;
  };
};

tt_attr *tt_unit_attr(tt_context *ctx);
/// Truncates `bits` to the type's width.
tt_attr *tt_number_attr(tt_type *type, uint64_t bits);
tt_attr *tt_bool_attr(tt_context *ctx, bool value);
tt_attr *tt_i32_attr(tt_context *ctx, int64_t value);
tt_attr *tt_i64_attr(tt_context *ctx, int64_t value);
/// `kind` is STRING, SYMBOL or OPAQUE.
tt_attr *tt_text_attr(tt_context *ctx, tt_attr_kind kind, const char *text, size_t length);
tt_attr *tt_string_attr(tt_context *ctx, const char *text);
tt_attr *tt_symbol_attr(tt_context *ctx, const char *name);
tt_attr *tt_type_attr(tt_type *type);
/// `kind` is ARRAY, TT_LOC_CALLSITE or TT_LOC_FUSED.
tt_attr *tt_list_attr(tt_context *ctx, tt_attr_kind kind, int count, tt_attr *const *items);
/// `names` are distinct string attributes, in any order.
tt_attr *tt_dict_attr(tt_context *ctx, int count, tt_attr *const *names, tt_attr *const *items);
tt_attr *tt_int_array_attr(tt_type *element, tt_ints ints);
tt_attr *tt_layout_attr(tt_context *ctx, const tt_layout *layout);
tt_attr *tt_shared_layout_attr(tt_context *ctx, const tt_shared_layout *layout);
tt_attr *tt_file_loc(tt_context *ctx, const char *file, size_t length, int line, int column);
tt_attr *tt_name_loc(tt_context *ctx, const char *name, size_t length, tt_attr *child);

// A dense attribute holds its numbers packed as in memory (see tt_storage_bytes), two for a complex element. If all
// elements are the same, it holds just one.

/// `count` numbers make one element, or all.
tt_attr *tt_dense_attr(tt_type *type, int count, const uint64_t *numbers);
/// Takes `bytes` without a copy, so they must lie in the context's arena. `name` makes it a dense_resource, or is NULL.
tt_attr *tt_dense_attr_of_bytes(tt_type *type, int count, const void *bytes, const char *name);
/// The same elements in another shape, which shares the bytes.
tt_attr *tt_dense_reshaped(tt_attr *dense, tt_type *type);
static inline bool tt_dense_is_splat(tt_attr *dense) { return dense->count == 1 + tt_is_complex(dense->type->element); }
static inline size_t tt_dense_size(tt_attr *dense) { return (size_t)dense->count * (size_t)dense->number_bytes; }
/// The bits of number `index` in row-major order, whether the attribute is a splat or not.
static inline uint64_t tt_dense_at(tt_attr *dense, int64_t index) {
  index = index < dense->count ? index : index % dense->count;
  switch (dense->number_bytes) {
  case 1: return dense->bytes[index];
  case 2: return ((const uint16_t *)dense->data)[index];
  case 4: return ((const uint32_t *)dense->data)[index];
  default: return ((const uint64_t *)dense->data)[index];
  }
}
/// Writes all elements as they lie in memory.
void tt_dense_copy(tt_attr *dense, void *to);

/// Sign-extends, except that true is 1.
static inline int64_t tt_attr_int(tt_attr *number) {
  int width = number->type->scalar.width;
  return width == 1 ? (int64_t)number->bits : tt_sign_extend(number->bits, width);
}
/// `otherwise` if `attr` is NULL or no integer.
static inline int64_t tt_attr_int_or(tt_attr *attr, int64_t otherwise) {
  return attr && attr->kind == TT_ATTR_NUMBER && tt_is_integer_like(attr->type) ? tt_attr_int(attr) : otherwise;
}
static inline tt_ints tt_attr_ints(tt_attr *array) {
  return array ? (tt_ints){array->ints, array->count} : (tt_ints){NULL, 0};
}

/// A NULL dictionary is empty.
tt_attr *tt_dict_get(tt_attr *dict, const char *name);
/// A NULL value removes the entry.
tt_attr *tt_dict_with(tt_context *ctx, tt_attr *dict, const char *name, tt_attr *value);
/// The innermost TT_LOC_FILE of a location. An unknown location is NULL.
tt_attr *tt_source_position(tt_attr *loc);

#endif
