// What the passes on dots share: which instruction a dot can use, and how its operands get to shared memory.

#ifndef TT_TRANSFORMS_TRITONGPU_DOTS_H
#define TT_TRANSFORMS_TRITONGPU_DOTS_H

#include "tt/IR/Builder.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Dialect/TritonNvidiaGPU.h"
#include "tt/Support/MatrixInstruction.h"

static inline bool tt_is_dot(const tt_op *op) {
  return op->kind == TT_TRITON_DOT || op->kind == TT_TTNG_WARP_GROUP_DOT;
}
/// Whether the op is a dot, or has one inside.
static inline bool tt_holds_dot(const tt_op *op) {
  TT_FOR_NESTED_OPS (inner, op)
    if (tt_is_dot(inner))
      return true;
  return tt_is_dot(op);
}
static inline bool tt_is_load(const tt_op *op) {
  return op && (op->kind == TT_TRITON_LOAD || op->kind == TT_TRITON_DESCRIPTOR_LOAD);
}
static inline tt_value *tt_dot_operand_of(const tt_op *dot, tt_dot_operand operand) { return dot->operands[operand]; }
static inline int64_t tt_dot_k(const tt_op *dot) {
  tt_type *a = tt_dot_operand_of(dot, TT_OPERAND_A)->type;
  return a->shape[a->rank - 1];
}
static inline bool tt_is_fp8(tt_type *type) {
  tt_scalar_type scalar = tt_element_type(type)->scalar;
  return scalar.format != TT_INTEGER && scalar.width == 8;
}

/// The 32-bit registers that a thread needs for a tile of numbers; 0 for any other type.
static inline int64_t tt_registers_of(tt_type *type) {
  const tt_layout *layout = tt_is_number_like(type) ? tt_layout_of(type) : NULL;
  return layout ? tt_layout_registers(layout) * tt_element_bytes(type) / 4 : 0;
}

/// The most bytes of tiles that a kernel without layouts has in registers at once.
int64_t tt_most_live_bytes(tt_op *kernel, tt_arena *arena);

static inline bool tt_dot_has_layouts(const tt_op *dot) {
  return tt_layout_of(tt_triton_dot_a(dot)->type) && tt_layout_of(tt_triton_dot_b(dot)->type) &&
         tt_layout_of(tt_result(dot)->type);
}

/// Whether the instruction has the element types and the precision of a dot.
bool tt_instruction_has_types(const tt_matrix_instruction *instruction, const tt_op *dot);
bool tt_wgmma_has_types(const tt_op *dot);
/// Finds the fastest instruction of that compute capability which the types and the layouts of a tt.dot fit.
bool tt_find_tiling(const tt_op *dot, int capability, tt_matrix_tiling *tiling);
/// Has a tt.dot work in these layouts, with conversions around it.
void tt_accumulate_in(tt_op *dot, const tt_layout *layout);
void tt_set_dot_layouts(tt_op *dot, const tt_dot_layouts *layouts);
/// Converts the operands of a tt.dot to the layouts in which each thread can compute its results alone.
void tt_give_whole_operands(tt_op *dot);
/// For an fp8 wgmma, the length along K after which its partial sum must be added in full precision, or 0 if never.
int64_t tt_imprecise_span(const tt_op *dot);
/// The place among a loop's carried values of a sum that only this dot adds to, or -1.
int tt_carried_sum(const tt_op *dot);
/// The multiply-adds of a block's own dots.
int64_t tt_count_products(const tt_block *block);
/// The body of an scf.for, or the branch in it under which its trips multiply.
tt_block *tt_block_of_dots(const tt_op *loop);

tt_value *tt_skip_conversions(tt_value *value);
/// The load that `value` only rearranges, else NULL.
tt_op *tt_source_load(tt_value *value);
/// The load from which `value` is computed element by element, apart from scales and masks, else NULL.
tt_op *tt_main_load(tt_value *value);
/// The dimension along which the elements of `value` were loaded or computed side by side, or -1.
int tt_fastest_dim(tt_value *value);
/// The layout of tt_shared_nvmma with the widest swizzle for panels of at most `panel` elements.
tt_shared_layout tt_widest_swizzle(tt_type *tile, bool transposed, int64_t panel);
/// A copy of `value` in shared memory. It is made once, as early as can be, and so outside the loops that reuse it.
tt_value *tt_share_tile(tt_value *value, const tt_shared_layout *layout);
/// Whether a buffer and its views are only ever read, by dots and ttg.local_load.
bool tt_is_read_only(const tt_value *buffer);
/// Whether a read of shared memory may wait until a dot later in its block.
bool tt_can_delay_read(const tt_op *load, const tt_op *dot);
/// An operand's type for `length` along K.
tt_type *tt_part_type(tt_type *type, tt_dot_operand operand, int64_t length);

/// Marks a ttg.local_alloc that must stay next to its reader, to save shared memory.
#define TT_REFILL_ATTR "ttg.refill"

enum { TT_SMALLEST_COPY_BYTES = 4 }; // of cp.async
/// How many consecutive registers, of at most 16 bytes, lie side by side and aligned in `buffer`.
int tt_copy_width(const tt_layout *layout, tt_type *buffer);
/// Whether runs of `width` elements lie whole in `buffer`, and a register or a thread holds only the first elements of
/// runs, or none of those.
bool tt_can_copy_by_elements(const tt_layout *layout, tt_type *buffer, int width);

#endif
