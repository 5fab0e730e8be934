// Makes a loop along K of each large dot that becomes multiply-adds. A trip reads its part of the operands from shared
// memory. Unrolled, such a dot has thousands of instructions for each thread, which a driver takes seconds to compile.

#include "Dots.h"

#include "tt/Analysis/Scratch.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/TritonGPU/Passes.h"

enum { TRIP_PRODUCTS = 64, LEAST_PART = 2 }; // of a thread

static bool is_step(const tt_op *op) {
  return op && tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && tt_is_pure(op) && op->num_operands == 1 &&
         op->num_results == 1 && tt_layout_of(op->operands[0]->type) && tt_element_bits(op->operands[0]->type) % 8 == 0;
}

static bool never_changes(const tt_value *buffer) {
  while (tt_defined_by(buffer, TT_TTG_MEMDESC_TRANS))
    buffer = buffer->op->operands[0];
  return tt_defined_by(buffer, TT_TTG_LOCAL_ALLOC) && tt_is_read_only(buffer);
}

/// A buffer that holds `value` when the dot runs.
static tt_value *buffer_of(tt_value *value, const tt_op *dot) {
  tt_op *load = tt_defined_by(value, TT_TTG_LOCAL_LOAD);
  if (load && !tt_ttg_local_load_offsets(load).count &&
      (never_changes(load->operands[0]) || (load->block == dot->block && tt_can_delay_read(load, dot))))
    return load->operands[0];
  tt_tile_shape shape = tt_tile_shape_of_type(value->type);
  int order[TT_MAX_RANK];
  for (int i = 0; i < shape.rank; i++)
    order[i] = shape.rank - 1 - i;
  tt_shared_layout rows = tt_shared_swizzled(&shape, 1, 1, 1, order);
  return tt_share_tile(value, &rows);
}

/// The steps between the buffer and the dot, such as a widening, are repeated on the part.
static tt_value *read_part(tt_builder *b, tt_value *value, tt_value *buffer, tt_type *type, tt_value *part) {
  type = tt_with_element(type, value->type->element);
  if (!is_step(value->op))
    return tt_ttg_local_load_part(b, type, buffer, part);
  tt_value *source = read_part(b, value->op->operands[0], buffer, type, part);
  return tt_result(tt_build_like(b, value->op, TT_VALUES(source), TT_TYPES(type)));
}

static void roll(tt_op *dot, int64_t length) {
  tt_value *buffers[2], *parts[2], *sum = tt_triton_dot_c(dot);
  for (tt_dot_operand i = TT_OPERAND_A; i <= TT_OPERAND_B; i++) {
    tt_value *source = tt_dot_operand_of(dot, i);
    while (is_step(source->op))
      source = source->op->operands[0];
    buffers[i] = buffer_of(source, dot);
  }
  tt_builder b = tt_builder_before(dot);
  tt_type *type = sum->type;
  bool is_narrow = tt_is_float_like(type) && tt_element_bits(type) < 32; // and so rounded once, at the end
  sum = is_narrow ? tt_arith_extf(&b, tt_with_element(type, tt_f32(b.ctx)), sum) : sum;
  tt_gpu_barrier(&b); // or the reads would get theirs within the loop
  tt_value *zero = tt_constant_i32(&b, 0), *one = tt_constant_i32(&b, 1);
  tt_op *loop = tt_scf_for(&b, zero, tt_constant_i32(&b, tt_dot_k(dot) / length), one, TT_VALUES(sum));
  tt_builder body = tt_builder_at_end(tt_scf_for_body(loop));
  for (tt_dot_operand i = TT_OPERAND_A; i <= TT_OPERAND_B; i++) {
    tt_value *whole = tt_dot_operand_of(dot, i);
    parts[i] = read_part(&body, whole, buffers[i], tt_part_type(whole->type, i, length), tt_scf_for_counter(loop));
  }
  tt_op *product =
      tt_build_like(&body, dot, TT_VALUES(parts[0], parts[1], tt_scf_for_carried(loop).at[0]), TT_TYPES(sum->type));
  tt_scf_yield(&body, tt_results(product));
  tt_replace_op(NULL, dot, is_narrow ? tt_arith_truncf(&b, type, tt_result(loop)) : tt_result(loop));
}

/// The length of a part along K, or 0 to leave the dot.
static int64_t plan(const tt_op *dot, const tt_chip *chip) {
  tt_matrix_tiling tiling;
  if (dot->kind != TT_TRITON_DOT || !tt_dot_has_layouts(dot) || tt_find_tiling(dot, chip->capability, &tiling))
    return 0;
  for (tt_dot_operand i = TT_OPERAND_A; i <= TT_OPERAND_B; i++) {
    int bits = tt_element_bits(tt_dot_operand_of(dot, i)->type);
    if (bits % 8 || (bits > 32 && tt_element_bits(tt_result(dot)->type) < 64))
      return 0;
  }
  int64_t length = TT_MAX(TRIP_PRODUCTS / tt_layout_registers(tt_layout_of(tt_result(dot)->type)), LEAST_PART);
  return 2 * length < tt_dot_k(dot) ? length : 0;
}

bool tt_tritongpu_roll_dots(tt_op *function, tt_arena *arena) {
  const tt_chip *chip = tt_chip_of(function);
  bool changed = false;
  for (tt_op **op = tt_collect_ops(function, arena); chip && *op; op++) {
    int64_t length = plan(*op, chip);
    if (length)
      roll(*op, length);
    changed |= length != 0;
  }
  if (changed)
    tt_erase_dead_ops(function);
  return chip != NULL;
}
