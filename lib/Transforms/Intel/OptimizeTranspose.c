// Fuses a transposition into the block load before it. The hardware transposes only units of 32 and 64 bits. A block of
// narrower elements, transposed in 32-bit units, is its transposition packed: so that is fused with its packing.

#include "Vectors.h"

#include "tt/Transforms/Intel/Passes.h"

#include <string.h>

enum { WORD_BITS = 32, MOST_ROWS = 32, MOST_ROW_BITS = 256, ROWS_OF_DOUBLE_WORDS = 8 };

/// Ponte Vecchio's limits on a transposing load.
static bool can_transpose(tt_type *desc) {
  int64_t bits = desc->element->scalar.width, row_bits = desc->shape[1] * bits, rows = desc->shape[0];
  tt_tensor_desc form = tt_tensor_desc_of(desc);
  if (form.count > 1 || form.in_slm || row_bits > MOST_ROW_BITS || row_bits % WORD_BITS || bits < 8 ||
      !tt_is_power_of_two(bits))
    return false;
  return bits > WORD_BITS ? rows == ROWS_OF_DOUBLE_WORDS && tt_is_power_of_two(row_bits) : rows <= MOST_ROWS;
}

/// The last op of the packing that starts with this use of a matrix, else NULL.
static tt_op *packing_at(const tt_use *use) {
  tt_value *matrix = use->op->operands[use->index];
  tt_use *shuffle = use->op->kind == TT_VECTOR_SHAPE_CAST ? tt_result(use->op)->uses : NULL;
  if (!shuffle || shuffle->op->kind != TT_VECTOR_SHUFFLE)
    return NULL;
  TT_FOR_USES (other, tt_result(use->op))
    if (other->op != shuffle->op)
      return NULL;
  tt_op *cast = tt_only_user(tt_result(shuffle->op));
  return cast && tt_packed_matrix(cast) == matrix ? cast : NULL;
}

/// Whether the op gives each lane a column, which it holds in the same order whether that is packed or not.
static bool takes_columns(const tt_op *op) {
  return op->kind == TT_XE_TO_LANES && tt_xe_to_lanes_unit(op) == 1 && op->operands[0]->type->shape[1] == TT_XE_LANES;
}

static bool takes_all_rows(const tt_op *op) {
  return op->kind == TT_VECTOR_EXTRACT_STRIDED_SLICE &&
         tt_result(op)->type->shape[0] == op->operands[0]->type->shape[0];
}

static bool is_only_used_packed(const tt_value *matrix) {
  TT_FOR_USES (use, matrix)
    if (!packing_at(use) && !takes_columns(use->op) &&
        !(takes_all_rows(use->op) && is_only_used_packed(tt_result(use->op))))
      return false;
  return true;
}

static tt_value *packed_slice(tt_op *slice, tt_value *packed) {
  tt_builder b = tt_builder_before(slice);
  tt_ints offsets = tt_vector_extract_strided_slice_offsets(slice);
  tt_type *type = tt_packed_type(tt_result(slice)->type, tt_packing_factor(packed->type));
  return tt_vector_extract_strided_slice(&b, type, packed, TT_INTS(0, offsets.count > 1 ? offsets.at[1] : 0, 0),
                                         (tt_ints){type->shape, type->rank}, TT_INTS(1, 1, 1));
}

static void use_packed(const tt_value *matrix, tt_value *packed) {
  TT_FOR_USES (use, matrix) {
    tt_op *op = use->op, *cast = packing_at(use);
    if (takes_columns(op)) {
      tt_xe_to_lanes_set_source(op, packed);
      tt_xe_to_lanes_set_unit(op, tt_packing_factor(packed->type));
      continue;
    }
    if (cast) {
      tt_op *shuffle = cast->operands[0]->op;
      tt_replace_op(NULL, cast, packed);
      tt_erase_op(shuffle);
    } else {
      use_packed(tt_result(op), packed_slice(op, packed));
    }
    tt_erase_op(op);
  }
}

static void fuse(tt_op *load) {
  tt_value *block = tt_result(load);
  tt_op *transpose = tt_only_user(block);
  tt_type *desc = tt_xegpu_load_nd_desc(load)->type;
  if (!transpose || !tt_transposes_matrix(transpose) || desc->rank != 2 || tt_block_load_transposes(load) ||
      tt_xegpu_load_nd_packed(load) || !can_transpose(desc))
    return;
  int factor = tt_packing_factor(desc);
  if (factor > 1 && !is_only_used_packed(tt_result(transpose)))
    return;
  tt_xegpu_load_nd_set_transpose(load, TT_INTS(1, 0));
  block->type = tt_block_load_type(desc, true, factor);
  if (factor > 1) {
    tt_xegpu_load_nd_set_transpose_bit_width(load, WORD_BITS);
    use_packed(tt_result(transpose), block);
  }
  tt_replace_op(NULL, transpose, block);
}

bool tt_imex_xegpu_optimize_transpose(tt_op *function, const tt_imex_xegpu_optimize_transpose_options *options,
                                      tt_arena *arena) {
  (void)arena;
  if (strcmp(options->device, "pvc") != 0)
    return tt_op_error(function, "the block loads of the device '%s' are not known; the only device is pvc",
                       options->device);
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_XEGPU_LOAD_ND)
      fuse(op);
  return true;
}
