// What the parts of tt_lower_kernels share. A memref becomes a vector of indices: the address of its data, its offset,
// its sizes and its strides. A complex number becomes a vector of two. Until the end, casts stand between the old types
// and the new, so control flow needs no rules.

#ifndef TT_TRANSFORMS_GPU_LOWERING_LOWERING_H
#define TT_TRANSFORMS_GPU_LOWERING_LOWERING_H

#include "../Kernels.h"

#include "tt/Support/Chip.h"
#include "tt/Transforms/GPU/Lowering.h"

typedef struct lowering {
  tt_arena *arena;
  const tt_chip *chip;
  tt_op *function;
  tt_builder b;     // before the op that is lowered
  tt_map spaces;    // from a memref to the type of its addresses, if its own type does not tell
  tt_map globals;   // from one in workgroup memory to its address
  bool has_private; // anywhere in the module
  int64_t shared_bytes;
  bool failed;
} lowering;

tt_type *tt_lowered_kernel_type(tt_type *type);
/// Casts a value to its lowered type, and back.
tt_value *tt_unwrap(tt_builder *b, tt_value *value);
tt_value *tt_wrap(tt_builder *b, tt_value *value, tt_type *type);
/// One element of a vector in row-major order, or a scalar itself.
tt_value *tt_element_at(tt_builder *b, tt_value *value, int64_t index);
/// The scalar or vector of `type` with those elements.
tt_value *tt_from_lanes(tt_builder *b, tt_type *type, tt_value *const *elements);
/// A number of another type with the same low bits, and zeros above them.
tt_value *tt_with_bits(tt_builder *b, tt_value *x, tt_type *type);
/// Moves the builder into a loop over indices.
tt_value *tt_enter_counted_loop(tt_builder *b, tt_value *lower, tt_value *upper, tt_value *step);

// Each of these returns false for an op that is not its own, and else replaces it or sets `failed`.

bool tt_lower_view(lowering *l, tt_op *op);
bool tt_lower_access(lowering *l, tt_op *op);
bool tt_lower_loop(lowering *l, tt_op *op);
bool tt_lower_vector_op(lowering *l, tt_op *op);
bool tt_lower_thread_op(lowering *l, tt_op *op);

/// Puts a gpu.subgroup_reduce under a branch, whose other side has a uniform one for when all lanes are here.
void tt_add_uniform_reduction(const tt_chip *chip, tt_op *op);

typedef struct view {
  tt_value *address, *offset, *sizes[TT_MAX_DIMS], *strides[TT_MAX_DIMS];
  int rank;
  tt_type *pointer;
} view;

view tt_view_of(lowering *l, tt_value *memref);
tt_value *tt_memref_from(lowering *l, const view *v, tt_type *type);
/// New memory of a block or a thread, as the type's space says. NULL after an error at `op`.
tt_value *tt_kernel_memory(lowering *l, const tt_op *op, tt_type *type);
tt_value *tt_offset_in(tt_builder *b, const view *v, tt_values indices);
/// The results of an affine map, in the arena.
tt_values tt_expand_map(lowering *l, tt_attr *map, tt_values operands);

#endif
