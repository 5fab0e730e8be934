// The lowering from TritonGPU to thread level builds each kernel anew, op by op, and leaves the old one whole until
// the end. So a rule reads layouts and analyses from the old op, and gets its operands' new values from tt_lowered.

#ifndef TT_TRANSFORMS_TRITONGPU_LOWERING_H
#define TT_TRANSFORMS_TRITONGPU_LOWERING_H

#include "tt/Analysis/AxisInfo.h"
#include "tt/Analysis/Barriers.h"
#include "tt/IR/Dialect/All.h"

/// Where a warp role builds its tensor maps.
typedef struct tt_map_room {
  tt_value *address;
  int used;
} tt_map_room;

typedef struct tt_lowering {
  tt_builder *b; // at the end of the new block, with the old op's location
  tt_arena *arena;
  const tt_chip *chip;
  const tt_axis_info *axes;
  const tt_allocation *allocation;
  const tt_barrier_info *barriers;
  tt_warp_range warps;
  tt_value *thread; // i32, counted from the first thread of `warps`
  tt_value *leads;  // in a producer of several warps: whether this is the first, which ptxas knows to be uniform
  TT_TABLE(tt_value *) values; // by the old value's id
  tt_map *blocks;
  tt_map_room *map_room;
} tt_lowering;

/// Builds what an op becomes, and sets its results. False means an error was reported. A barrier that the op needs
/// has been built already.
typedef bool tt_lowering_function(tt_lowering *l, tt_op *op);

typedef struct tt_lowering_rule {
  int kind;
  tt_lowering_function *lower; // a table ends with NULL
} tt_lowering_rule;

// Each file has a table, which ConvertToThreads.c lists.
extern const tt_lowering_rule tt_control_flow_rules[], tt_register_rules[], tt_global_memory_rules[],
    tt_shared_memory_rules[], tt_reduce_rules[], tt_scan_rules[], tt_debug_rules[], tt_dot_rules[],
    tt_warp_group_dot_rules[], tt_async_copy_rules[], tt_warp_role_rules[], tt_mbarrier_rules[], tt_tma_rules[],
    tt_tensor_map_rules[], tt_block_load_rules[], tt_handover_rules[];

// Values and blocks.

tt_type *tt_lower_type(tt_type *type);
tt_types tt_lowered_types(tt_lowering *l, tt_values old);
/// NULL for NULL, so that optional operands pass through.
static inline tt_value *tt_lowered(const tt_lowering *l, const tt_value *old) {
  return old ? TT_AT(l->values, old->id) : NULL;
}
tt_values tt_lowered_values(tt_lowering *l, tt_values old);
/// Both return true, so that a rule can end with them.
bool tt_set_lowered(tt_lowering *l, const tt_value *old, tt_value *value);
bool tt_set_lowered_values(tt_lowering *l, tt_values old, tt_values values);
/// Lowers the ops of a block at the builder, all but the terminator.
bool tt_lower_body(tt_lowering *l, const tt_block *block);
bool tt_lower_region(tt_lowering *l, const tt_region *old, tt_region *region);
/// Builds the same op on the lowered operands, types, regions and successors.
tt_lowering_function tt_lower_unchanged;
tt_lowering_function tt_lower_elementwise;
/// A copy of the state for the code that `warps` run at `b`.
tt_lowering tt_lowering_for(const tt_lowering *l, tt_builder *b, tt_warp_range warps);

// Threads. A condition that is NULL always holds.

/// Applies a map to an i32.
tt_value *tt_emit_linear(tt_builder *b, const tt_linear_map *map, tt_value *input);
/// The index of the element in each of the thread's registers, sent through `map` unless that is NULL.
tt_value *tt_emit_indices(tt_lowering *l, const tt_layout *layout, const tt_linear_map *map);
/// Whether the bits `mask` of the thread's number equal `bits`.
tt_value *tt_emit_thread_is(tt_lowering *l, uint32_t mask, uint32_t bits);
/// Whether any of the bits `mask` of the thread's number differs from `bits`.
tt_value *tt_emit_thread_differs(tt_lowering *l, uint32_t mask, uint32_t bits);
/// Whether the thread is the first of those that hold copies of its elements.
tt_value *tt_emit_is_owner(tt_lowering *l, const tt_layout *layout);
/// The number of the lane that has `bits` in place of the bits `mask` of this one's.
tt_value *tt_emit_lane_with(tt_lowering *l, uint32_t mask, uint32_t bits);
/// Either may be NULL, and one may be a scalar.
tt_value *tt_emit_and(tt_builder *b, tt_value *x, tt_value *y);
/// A builder for ops that run only if `condition` holds.
tt_builder tt_emit_if(tt_builder *b, tt_value *condition);
/// The warp's number among the current warps, in a form that the assembler knows to be the same in all lanes.
tt_value *tt_emit_warp(tt_lowering *l);
/// True in one thread of the current warps, always the same.
tt_value *tt_emit_leader(tt_lowering *l);
/// Lowers a warp role, with room for the tensor maps that it builds.
bool tt_lower_with_maps(tt_lowering *l, const tt_block *role);
/// A barrier of the current warps.
void tt_emit_barrier(tt_lowering *l);

// Registers.

static inline int tt_register_count(const tt_value *value) { return (int)value->type->num_elements; }
/// Repeats a scalar; a vector and NULL stay as they are.
tt_value *tt_emit_splat(tt_builder *b, tt_value *value, int count);
/// Element i is element `map(i) ^ flip` of `vector`.
tt_value *tt_emit_pick(tt_builder *b, tt_value *vector, const tt_linear_map *map, uint32_t flip);
/// `count` elements from `first`, `stride` apart. A scalar and NULL stay as they are.
tt_value *tt_emit_slice(tt_builder *b, tt_value *vector, int first, int count, int stride);
tt_value *tt_emit_element(tt_builder *b, tt_value *vector, int index);
/// The vector whose element i is `map(i)`.
tt_value *tt_emit_table(tt_builder *b, const tt_linear_map *map);
/// Undoes tt_emit_pick for an invertible map.
tt_value *tt_emit_unpick(tt_builder *b, tt_value *vector, const tt_linear_map *map);
/// Rearranges or repeats registers, for layouts in which each thread holds the same elements or copies of them.
tt_value *tt_emit_relayout(tt_builder *b, tt_value *vector, const tt_layout *from, const tt_layout *to);
/// Memory holds an i1 as an i8. These convert a lowered type, a value, and back to `element`.
tt_type *tt_stored_type(tt_type *type);
tt_value *tt_emit_to_stored(tt_builder *b, tt_value *value);
tt_value *tt_emit_from_stored(tt_builder *b, tt_value *value, tt_type *element);

// A fragment is the part of a thread's registers whose indices differ from its origin only in `bits`.

tt_value *tt_emit_fragment(tt_builder *b, tt_value *vector, const tt_layout *layout, const tt_linear_map *bits,
                           uint32_t origin);
/// From a fragment's number to its origin.
tt_linear_map tt_fragment_origins(const tt_layout *layout, const tt_linear_map *bits);
tt_value *tt_emit_from_fragments(tt_builder *b, tt_values fragments, const tt_layout *layout,
                                 const tt_linear_map *bits);

/// Address i is that in register `registers(i)`. One that is known to lie at a fixed distance from another is that one
/// plus a constant, which the instruction can hold.
tt_value *tt_emit_addresses(tt_lowering *l, const tt_value *pointers, const tt_linear_map *registers);
/// The same for the first of each run of `run` registers.
tt_value *tt_emit_run_addresses(tt_lowering *l, const tt_value *pointers, int run);

// Shared memory.

/// The address of an op's buffer or scratch memory.
tt_value *tt_emit_buffer(tt_lowering *l, const tt_op *op);
/// A vector of addresses: element n is `thread_offset(thread) ^ access_offset(n) ^ origin` elements from `base`. As
/// much as possible of each is a constant, which the instruction can hold.
tt_value *tt_emit_shared_addresses(tt_lowering *l, tt_value *base, const tt_linear_map *thread_offset,
                                   const tt_linear_map *access_offset, uint32_t origin, int element_bytes);
/// Move a tile whose elements lie `offsets(index)` elements from `base`, in the widest accesses. A load flips
/// the offsets by `origin`.
tt_value *tt_emit_load_tile(tt_lowering *l, tt_value *base, const tt_linear_map *offsets, uint32_t origin,
                            const tt_layout *layout, tt_type *element);
void tt_emit_store_tile(tt_lowering *l, tt_value *base, const tt_linear_map *offsets, const tt_layout *layout,
                        tt_value *vector);
/// Moves the vectors `values` in place, as the op's tt_transfer says. Of the threads that hold copies, the one whose
/// number has the bits `sender` there sends.
void tt_emit_transfer(tt_lowering *l, const tt_op *op, tt_value **values, uint32_t sender);
tt_value *tt_emit_shuffles(tt_lowering *l, const tt_shuffle_plan *plan, tt_value *vector);

// Reductions and scans work on one vector for each operand.

/// Sets `result` to the op's region applied to `left` and `right`, element by element, and to `right` where `condition`
/// is false. `result` may be either of them.
bool tt_emit_combine(tt_lowering *l, const tt_op *op, tt_value **result, tt_value *const *left, tt_value *const *right,
                     tt_value *condition);

#endif
