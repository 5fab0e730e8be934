// Types are interned in their context, and compared by pointer.

#ifndef TT_IR_TYPES_H
#define TT_IR_TYPES_H

#include "tt/IR/Context.h"
#include "tt/Support/LinearLayout.h"
#include "tt/Support/Scalar.h"

typedef enum tt_type_kind {
  TT_TYPE_INTEGER,
  TT_TYPE_INDEX,
  TT_TYPE_FLOAT,
  TT_TYPE_TENSOR,          // shape, element, optional encoding
  TT_TYPE_VECTOR,          // shape, element
  TT_TYPE_FUNCTION,        // inputs, results
  TT_TYPE_POINTER,         // !tt.ptr<element, address_space>; a block pointer's element is a tensor
  TT_TYPE_ADDRESS,         // !llvm.ptr<address_space>
  TT_TYPE_DESCRIPTOR,      // !tt.tensordesc<element>, where element is the tile's tensor type
  TT_TYPE_MEMDESC,         // !ttg.memdesc<shape x element, encoding, #ttg.shared_memory, mutable>
  TT_TYPE_TENSOR_MAP,      // !ttng.tensor_map
  TT_TYPE_MEMREF,          // shape, element, optional encoding (its layout), optional memory_space
  TT_TYPE_UNRANKED_TENSOR, // element
  TT_TYPE_UNRANKED_MEMREF, // element, optional memory_space
  TT_TYPE_COMPLEX,         // element
  TT_TYPE_TENSOR_DESC,     // !xegpu.tensor_desc: shape, element, and what tt_tensor_desc_of reads from encoding
  TT_TYPE_NONE,
  TT_TYPE_OPAQUE, // any other, kept as its text; an !async.value has its element too
} tt_type_kind;

typedef enum tt_signedness { TT_SIGNLESS, TT_SIGNED, TT_UNSIGNED } tt_signedness;
enum { TT_GENERIC_SPACE = 0, TT_GLOBAL_SPACE = 1, TT_SHARED_SPACE = 3 };
enum { TT_MAX_TENSOR_ELEMENTS = 1 << 20 }; // in Triton kernels
enum { TT_MAX_DIMS = 32 };                 // of a shape, and of a nest of loops that one op stands for
#define TT_DYNAMIC INT64_MIN

typedef struct tt_types {
  tt_type *const *at;
  int count;
} tt_types;

#define TT_TYPES(...) ((tt_types){(tt_type *[]){__VA_ARGS__}, sizeof((tt_type *[]){__VA_ARGS__}) / sizeof(tt_type *)})
#define TT_NO_TYPES ((tt_types){NULL, 0})

struct tt_type {
  tt_context *ctx;
  tt_type_kind kind;
  tt_scalar_type scalar; // of numbers; an index or a pointer counts as an integer
  tt_signedness signedness;
  int address_space;
  int rank;
  const int64_t *shape;
  int64_t num_elements; // 1 without a shape; TT_DYNAMIC if unknown or beyond 64 bits
  tt_type *element;
  tt_attr *encoding, *memory_space;
  tt_types inputs, results;
  const char *text;
};

tt_type *tt_int_type(tt_context *ctx, int width);
tt_type *tt_signed_int_type(tt_context *ctx, int width, tt_signedness signedness);
tt_type *tt_index_type(tt_context *ctx);
tt_type *tt_float_type(tt_context *ctx, tt_number_format format);
tt_type *tt_tensor_type(int rank, const int64_t *shape, tt_type *element, tt_attr *encoding);
tt_type *tt_vector_type(int64_t length, tt_type *element);
tt_type *tt_shaped_vector_type(int rank, const int64_t *shape, tt_type *element);
tt_type *tt_function_type(tt_context *ctx, tt_types inputs, tt_types results);
tt_type *tt_pointer_type(tt_type *pointee, int address_space);
tt_type *tt_address_type(tt_context *ctx, int address_space);
tt_type *tt_descriptor_type(tt_type *tile);
/// The encoding covers the last dimensions. One more dimension in front counts stages, and may be of any size.
tt_type *tt_memdesc_type(int rank, const int64_t *shape, tt_type *element, tt_attr *encoding);
tt_type *tt_tensor_map_type(tt_context *ctx);
/// `layout` is NULL for row-major order, a strided attribute, or an affine map that has no strides.
tt_type *tt_memref_type(int rank, const int64_t *shape, tt_type *element, tt_attr *layout, tt_attr *memory_space);
tt_type *tt_unranked_tensor_type(tt_type *element);
tt_type *tt_unranked_memref_type(tt_type *element, tt_attr *memory_space);
tt_type *tt_complex_type(tt_type *part);
tt_type *tt_none_type(tt_context *ctx);
tt_type *tt_gpu_token_type(tt_context *ctx);
tt_type *tt_async_token_type(tt_context *ctx);
tt_type *tt_async_value_type(tt_type *element);
tt_type *tt_opaque_type(tt_context *ctx, const char *text, size_t length);

static inline tt_type *tt_i1(tt_context *ctx) { return tt_int_type(ctx, 1); }
static inline tt_type *tt_i8(tt_context *ctx) { return tt_int_type(ctx, 8); }
static inline tt_type *tt_i16(tt_context *ctx) { return tt_int_type(ctx, 16); }
static inline tt_type *tt_i32(tt_context *ctx) { return tt_int_type(ctx, 32); }
static inline tt_type *tt_i64(tt_context *ctx) { return tt_int_type(ctx, 64); }
static inline tt_type *tt_f32(tt_context *ctx) { return tt_float_type(ctx, TT_F32); }
static inline tt_type *tt_shared_address_type(tt_context *ctx) { return tt_address_type(ctx, TT_SHARED_SPACE); }

static inline bool tt_is_tensor(tt_type *type) { return type->kind == TT_TYPE_TENSOR; }
static inline bool tt_is_vector(tt_type *type) { return type->kind == TT_TYPE_VECTOR; }
static inline bool tt_is_memdesc(tt_type *type) { return type->kind == TT_TYPE_MEMDESC; }
static inline bool tt_is_shaped(tt_type *type) { return tt_is_tensor(type) || tt_is_vector(type); }
static inline bool tt_is_memref(tt_type *type) { return type->kind == TT_TYPE_MEMREF; }
static inline bool tt_is_complex(tt_type *type) { return type->kind == TT_TYPE_COMPLEX; }
static inline bool tt_is_tensor_or_memref(tt_type *type) { return tt_is_tensor(type) || tt_is_memref(type); }
// "Any" includes the unranked ones.
static inline bool tt_is_any_tensor(tt_type *type) {
  return tt_is_tensor(type) || type->kind == TT_TYPE_UNRANKED_TENSOR;
}
static inline bool tt_is_any_memref(tt_type *type) {
  return tt_is_memref(type) || type->kind == TT_TYPE_UNRANKED_MEMREF;
}
static inline bool tt_has_elements(tt_type *type) {
  return tt_is_any_tensor(type) || tt_is_vector(type) || tt_is_memdesc(type) || tt_is_any_memref(type);
}
/// The element of a tensor, vector, memref or memdesc; any other type itself.
static inline tt_type *tt_element_type(tt_type *type) { return tt_has_elements(type) ? type->element : type; }
static inline int tt_element_bits(tt_type *type) { return tt_element_type(type)->scalar.width; }
/// The size of an element in memory, where an i1 takes a byte.
static inline int tt_element_bytes(tt_type *type) { return (tt_element_bits(type) + 7) / 8; }
/// The size in memory of a tile, or of a buffer of tiles.
static inline int64_t tt_tile_bytes(tt_type *type) { return type->num_elements * tt_element_bytes(type); }

// A type is "like" another if it is that type, or a tensor or vector of it.
static inline bool tt_is_integer_like(tt_type *type) {
  tt_type_kind kind = (tt_is_shaped(type) ? type->element : type)->kind;
  return kind == TT_TYPE_INTEGER || kind == TT_TYPE_INDEX;
}
static inline bool tt_is_float_like(tt_type *type) {
  return (tt_is_shaped(type) ? type->element : type)->kind == TT_TYPE_FLOAT;
}
static inline bool tt_is_number_like(tt_type *type) { return tt_is_integer_like(type) || tt_is_float_like(type); }
static inline bool tt_is_bool_like(tt_type *type) { return tt_is_integer_like(type) && tt_element_bits(type) == 1; }
static inline bool tt_is_pointer_like(tt_type *type) { return tt_element_type(type)->kind == TT_TYPE_POINTER; }
static inline bool tt_is_address_like(tt_type *type) { return tt_element_type(type)->kind == TT_TYPE_ADDRESS; }
static inline bool tt_is_block_pointer(tt_type *type) {
  return type->kind == TT_TYPE_POINTER && tt_is_tensor(type->element);
}
static inline bool tt_is_descriptor(tt_type *type) { return type->kind == TT_TYPE_DESCRIPTOR; }
static inline bool tt_is_scalar_integer(tt_type *type) { return !tt_is_shaped(type) && tt_is_integer_like(type); }
static inline bool tt_is_async_value(tt_type *type) { return type->kind == TT_TYPE_OPAQUE && type->element; }
bool tt_same_shape(tt_type *a, tt_type *b);
/// Whether the ranks agree, and the sizes that both know.
bool tt_compatible_shapes(tt_type *a, tt_type *b);
static inline bool tt_has_static_shape(tt_type *type) { return type->num_elements != TT_DYNAMIC; }
int tt_num_dynamic_sizes(tt_type *type);
/// The size in memory of a number, a complex number or a vector, which has no padding. 0 for any other type.
int64_t tt_storage_bytes(tt_type *type);
/// Arithmetic on sizes and strides, which may be TT_DYNAMIC.
int64_t tt_size_product(int64_t a, int64_t b);
int64_t tt_size_sum(int64_t a, int64_t b);

/// Element `i` of a memref lies `offset + sum(i[d] * at[d])` elements from its base. Each may be TT_DYNAMIC.
typedef struct tt_strides {
  int64_t offset, at[TT_MAX_DIMS];
} tt_strides;
/// False for a layout that has none.
bool tt_memref_strides(tt_type *memref, tt_strides *strides);
tt_attr *tt_strided_attr(tt_context *ctx, int rank, const tt_strides *strides);
/// The layout in which every stride and the offset are dynamic.
tt_attr *tt_dynamic_strided_attr(tt_context *ctx, int rank);
/// A tensor, vector or memref of another shape, without encoding or layout.
tt_type *tt_with_shape(tt_type *type, int rank, const int64_t *shape);
/// The tensor with the shape and element of a memref, ranked or not. NULL for any other type.
tt_type *tt_tensor_like(tt_type *memref);
/// The part of a complex number. NULL for any other type.
tt_type *tt_complex_part(tt_type *type);

/// The shape and encoding of `type`, if it has them, around `element`.
tt_type *tt_with_element(tt_type *type, tt_type *element);
tt_type *tt_with_encoding(tt_type *tensor, tt_attr *encoding);
tt_type *tt_with_layout(tt_type *tensor, const tt_layout *layout);
tt_type *tt_bool_like(tt_type *type);
tt_type *tt_i32_like(tt_type *type);
/// What a load through `pointers` gives, and the type of its mask. NULL if `pointers` is not like a pointer.
tt_type *tt_pointee_like(tt_type *pointers);
tt_type *tt_pointee_mask_like(tt_type *pointers);

/// What an !xegpu.tensor_desc, a window that one subgroup moves at once, says besides its shape and element.
typedef struct tt_tensor_desc {
  bool is_scattered; // a chunk at each of some offsets, and not a block
  bool in_slm;       // in the workgroup's memory
  bool unchecked;    // a block that is promised to lie within its tensor
  int64_t count;     // of blocks side by side, or of the elements of a chunk
} tt_tensor_desc;

tt_type *tt_tensor_desc_type(int rank, const int64_t *shape, tt_type *element, tt_tensor_desc desc);
tt_tensor_desc tt_tensor_desc_of(tt_type *type);
tt_type *tt_nbarrier_type(tt_context *ctx);
static inline bool tt_is_block_desc(tt_type *type) {
  return type->kind == TT_TYPE_TENSOR_DESC && !tt_tensor_desc_of(type).is_scattered;
}
static inline bool tt_is_scattered_desc(tt_type *type) {
  return type->kind == TT_TYPE_TENSOR_DESC && tt_tensor_desc_of(type).is_scattered;
}

/// NULL unless the type has such an encoding.
const tt_layout *tt_layout_of(tt_type *tensor);
const tt_shared_layout *tt_shared_layout_of(tt_type *memdesc);
static inline tt_tile_shape tt_tile_shape_of_type(tt_type *tensor) {
  return tt_tile_shape_of(tensor->rank, tensor->shape);
}

#endif
