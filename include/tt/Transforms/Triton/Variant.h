// Makes a variant of a kernel and its launch function. docs/architecture.md says what they mean.

#ifndef TT_TRANSFORMS_TRITON_VARIANT_H
#define TT_TRANSFORMS_TRITON_VARIANT_H

#include "tt/IR/Builder.h"

/// The size of each of the two leading dimensions with which a window's descriptor reaches all of memory.
enum { TT_WINDOW_PLACES = 1 << 30 };

/// Marks a loop or a load that runs only where a test in the kernel fails. It has that side of the branch to itself.
#define TT_UNLIKELY_ATTR "ttg.unlikely"
/// The outermost op with that mark that is or holds `op`, or NULL.
tt_op *tt_unlikely_op_of(const tt_op *op);
bool tt_has_unlikely_ops(const tt_op *function, int kind);

/// On a descriptor load: a bit for each dimension, from the last, along which its tile may reach beyond the tensor.
#define TT_RAGGED_ATTR "ttg.ragged"
/// `back` is 1 for the last dimension.
static inline bool tt_may_end_early(const tt_op *load, int back) {
  return tt_attr_int_or(tt_op_attr(load, TT_RAGGED_ATTR), 0) >> (back - 1) & 1;
}

/// Marks a variant that leaves the launches on which it would lose to those after it.
#define TT_SELECTIVE_ATTR "ttg.selective"
/// Marks the descriptor load of a residual's piece, which should pass through a stage of a loop's ring.
#define TT_PIECE_ATTR "ttg.piece"
/// Marks the tt.load of a dot's operand in a variant with descriptors, which is of no use unless its producer gathers
/// it.
#define TT_OPERAND_ATTR "ttg.operand"
/// What a trip must load for that to pay.
enum { TT_MIN_GATHER_BYTES = 12 * 1024 };

typedef struct tt_variant_builder {
  tt_op *kernel, *variant, *launch;
  tt_builder b;  // at the end of the launch function
  tt_map copies; // from the kernel's values and ops to the variant's
  const char *name;
  tt_value **extras;
} tt_variant_builder;

/// Whether `op` is a kernel that has a body and no launch function.
bool tt_may_have_variants(const tt_op *op);

/// The variant that a launch tries next, or NULL.
tt_op *tt_next_variant(const tt_op *kernel, const tt_op *after);
static inline tt_op *tt_first_variant(const tt_op *kernel) { return tt_next_variant(kernel, NULL); }
/// Whether all usual launches pass the function itself by.
bool tt_is_left_to_rare_launches(const tt_op *function);

/// Adds an empty launch function, so that a guard can be tried before anything is copied. The variant will be named
/// after the kernel and `suffix`. End with tt_finish_variant or tt_discard_variant. `kernel` may be a variant without
/// extra arguments.
tt_variant_builder tt_begin_variant(tt_op *kernel, const char *suffix, tt_arena *arena);
/// The launch function's parameter for one of the kernel's.
tt_value *tt_launch_parameter(const tt_variant_builder *v, const tt_value *parameter);
/// Makes `v->variant`, a copy of the kernel that is tried after its earlier variants.
void tt_copy_kernel(tt_variant_builder *v);
/// Has the launch function pass `value` to the variant, and returns the variant's parameter for it.
tt_value *tt_add_variant_argument(tt_variant_builder *v, tt_value *value);
/// The variant runs on the caller's grid if the launch function's `applies` is true.
void tt_finish_variant(tt_variant_builder *v, tt_value *applies);
void tt_discard_variant(tt_variant_builder *v);

/// Has a variant apply only if `condition` holds too. `end` is its launch function's return.
void tt_require_at_launch(tt_op *end, tt_value *condition);

/// Copies a finished variant and its launch function. A launch tries the copy just before it. The copy of a kernel
/// itself always applies.
tt_op *tt_duplicate_variant(tt_op *variant, const char *suffix, tt_arena *arena);

#endif
