// Tiles that are dealt out to threads or kept in shared memory.

#ifndef TT_IR_DIALECT_TRITONGPU_H
#define TT_IR_DIALECT_TRITONGPU_H

#include "tt/IR/Dialect/TritonGPU/Ops.h"

// Attributes of a module or a kernel; the nearest counts. docs/architecture.md describes them.
#define TT_TARGET_ATTR "ttg.target"
#define TT_NUM_WARPS_ATTR "ttg.num-warps"
#define TT_NUM_STAGES_ATTR "ttg.num-stages"
#define TT_SHARED_ATTR "ttg.shared"
#define TT_LEAST_SHARED_ATTR "ttg.least_shared"
#define TT_WHOLE_LINES_ATTR "ttg.whole_lines"
#define TT_CLUSTER_ATTR "ttg.cluster"
#define TT_PACKS_ATTR "ttg.packs"
#define TT_VARIANT_OF_ATTR "ttg.variant_of"
#define TT_LAUNCH_ATTR "ttg.launch"
#define TT_LAUNCH_FUNCTION_ATTR "ttg.launch_function"
#define TT_SIGNATURE_ATTR "tt.signature"

/// A launch function's results: whether the variant applies, three block counts, then the extra arguments.
enum { TT_LAUNCH_APPLIES, TT_LAUNCH_BLOCKS, TT_LAUNCH_EXTRAS = TT_LAUNCH_BLOCKS + 3 };
static inline bool tt_is_launch_function(const tt_op *op) { return tt_op_attr(op, TT_LAUNCH_FUNCTION_ATTR) != NULL; }
/// The launch function of a kernel, or NULL.
tt_op *tt_launch_function_of(const tt_op *kernel);

/// The most programs that a block of the kernel may hold.
static inline int64_t tt_most_packed(const tt_op *kernel) {
  return tt_attr_int_or(tt_op_attr(kernel, TT_PACKS_ATTR), 1);
}

/// The warps that run an op: those of its role, else of its kernel.
typedef struct tt_warp_range {
  int first, count;
  int role; // -1 outside ttg.warp_roles
} tt_warp_range;
tt_warp_range tt_warps_of(const tt_op *op);
/// The lanes of a warp on the target that an op is compiled for; 32 if there is none.
int tt_warp_size(const tt_op *op);
static inline int tt_num_warps(const tt_op *op) { return tt_warps_of(op).count; }
static inline int64_t tt_num_threads(const tt_op *op) { return (int64_t)tt_num_warps(op) * tt_warp_size(op); }
static inline int tt_cluster_size_of(const tt_op *op) {
  return (int)tt_attr_int_or(tt_inherited_attr(op, TT_CLUSTER_ATTR), 1);
}

tt_value *tt_ttg_memdesc_index(tt_builder *b, tt_value *src, tt_value *index);
tt_value *tt_ttg_memdesc_trans(tt_builder *b, tt_value *src, tt_ints order);
/// The index in its buffer of the first element that a ttg.local_load reads. `places` takes an index of the result to
/// the distance from there.
uint32_t tt_local_load_origin(const tt_op *load, tt_linear_map *places);
/// The same for a ttg.local_load_part, as a map from the part's number.
tt_linear_map tt_local_load_origins(const tt_op *load, tt_linear_map *places);
/// `value` itself if it has that encoding already.
tt_value *tt_convert_layout(tt_builder *b, tt_value *value, tt_attr *encoding);
/// Shared memory for `tile`, in `stages` copies unless that is 0.
tt_type *tt_buffer_type(tt_type *tile, const tt_shared_layout *layout, int stages);

#endif
