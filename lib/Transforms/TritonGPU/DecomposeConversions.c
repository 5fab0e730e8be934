// Splits a conversion that leads to a dot's operand into ttg.local_alloc and ttg.local_load. The buffer is then a
// value: it is filled once for all its readers and outside their loops, and the pipeline can fill it ahead of time.
// Afterwards every tt.dot has layouts that the lowering accepts.

#include "Dots.h"

#include "tt/Analysis/Scratch.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Rewriter.h"
#include "tt/Support/LayoutPlan.h"
#include "tt/Transforms/TritonGPU/Passes.h"

static int wavefronts(const tt_shared_layout *layout, tt_type *from, tt_type *to, const tt_chip *chip) {
  tt_access_mode mode = chip->matrix_loads ? TT_MATRIX_LOAD : TT_VECTORS_ONLY;
  tt_linear_map offsets = tt_shared_offsets(layout);
  return tt_plan_access(tt_layout_of(from), &offsets, tt_element_bytes(from), TT_VECTORS_ONLY).wavefronts +
         tt_plan_access(tt_layout_of(to), &offsets, tt_element_bytes(to), mode).wavefronts;
}

/// Keeps the runs of 16 bytes that were loaded together. Of the swizzles that do, TMA's wins unless another is better.
static tt_shared_layout choose_swizzle(tt_value *source, tt_type *to, const tt_chip *chip) {
  int rank = to->rank, bytes = tt_element_bytes(to);
  bool transposed = rank > 1 && tt_fastest_dim(source) == rank - 2;
  tt_shared_layout best = tt_widest_swizzle(to, transposed, INT32_MAX);
  tt_op *load = tt_source_load(source);
  if (rank < 2 || (load && load->kind == TT_TRITON_DESCRIPTOR_LOAD))
    return best;

  int order[TT_MAX_RANK] = {0};
  for (int i = 0; i < rank; i++)
    order[i] = rank - 1 - (i < 2 ? i ^ transposed : i);
  int row_bytes = (int)TT_MIN(to->shape[order[0]] * bytes, TT_BANK_ROW_BYTES);
  int least = wavefronts(&best, source->type, to, chip);
  for (int run = TT_ACCESS_BYTES; run < row_bytes; run *= 2)
    for (int rows = TT_BANK_ROW_BYTES / row_bytes; rows <= 4; rows *= 2) {
      tt_shared_layout layout = tt_shared_swizzled(&best.shape, run / bytes, rows, row_bytes / run, order);
      int turns = wavefronts(&layout, source->type, to, chip);
      if (turns < least) {
        best = layout;
        least = turns;
      }
    }
  return best;
}

/// A loaded tile goes through memory, where it can arrive early. A computed one does if it must change warps.
static bool goes_through_memory(tt_value *source, tt_type *to) {
  const tt_layout *from = tt_layout_of(source->type);
  if (!from || !tt_layout_of(to) || !tt_is_number_like(to) || tt_element_bits(to) % 8 ||
      tt_layout_is_local(from, tt_layout_of(to)))
    return false;
  return tt_source_load(source) || !tt_linear_equal(&from->warp, &tt_layout_of(to)->warp);
}

static void decompose(tt_op *convert, const tt_chip *chip) {
  tt_value *source = tt_skip_conversions(tt_result(convert));
  tt_type *to = tt_result(convert)->type;
  if (!goes_through_memory(source, to))
    return;
  tt_shared_layout layout = choose_swizzle(source, to, chip);
  tt_value *buffer = tt_share_tile(source, &layout);
  tt_builder b = tt_builder_before(convert);
  tt_replace_op(NULL, convert, tt_ttg_local_load(&b, to, buffer));
}

/// A transposition goes before the conversion, so that the dot reads a buffer, which can then be a transposed view.
static void decompose_transposed(tt_op *trans, const tt_chip *chip) {
  tt_value *source = tt_skip_conversions(tt_triton_trans_src(trans));
  tt_op *user = tt_only_user(tt_result(trans));
  if (!user || user->kind != TT_TRITON_DOT || !goes_through_memory(source, tt_triton_trans_src(trans)->type))
    return;
  int order[TT_MAX_RANK] = {0};
  for (int i = 0; i < source->type->rank; i++)
    order[i] = (int)tt_triton_trans_order(trans).at[i];
  tt_layout layout = tt_layout_transpose(tt_layout_of(source->type), order);
  tt_builder b = tt_builder_before(trans);
  tt_type *to = tt_result(trans)->type;
  tt_op *turned = tt_build_like(&b, trans, TT_VALUES(source), TT_TYPES(tt_with_layout(to, &layout)));
  tt_value *converted = tt_convert_layout(&b, tt_result(turned), to->encoding);
  tt_replace_op(NULL, trans, converted);
  decompose(converted->op, chip);
}

static void mark_operands(tt_map *feeds_dot, const tt_op *op, int count) {
  for (int i = 0; i < count; i++)
    if (op->operands[i]->op)
      tt_map_put(feeds_dot, op->operands[i]->op, op);
}

static bool has_fitting_layouts(const tt_op *dot, const tt_chip *chip) {
  tt_matrix_tiling tiling;
  return tt_find_tiling(dot, chip->capability, &tiling) ||
         tt_layouts_fit_multiply_adds(tt_layout_of(tt_triton_dot_a(dot)->type),
                                      tt_layout_of(tt_triton_dot_b(dot)->type), tt_layout_of(tt_result(dot)->type));
}

/// Multiply-adds need whole rows and columns in each thread. Those fit in its registers only if they are read from a
/// buffer as the dot goes along K, even if they were computed there or never change.
static void read_at_dot(tt_op *dot, tt_dot_operand operand, const tt_chip *chip) {
  enum { MOST_REGISTERS = 32 };
  tt_value *value = tt_dot_operand_of(dot, operand);
  const tt_op *op = value->op;
  if (tt_layout_registers(tt_layout_of(value->type)) <= MOST_REGISTERS || tt_element_bits(value->type) % 8 ||
      tt_constant_attr(value) || (op && op->block == dot->block && op->kind != TT_TTG_CONVERT_LAYOUT))
    return;
  bool is_buffered = op && op->kind == TT_TTG_LOCAL_LOAD && !tt_ttg_local_load_offsets(op).count &&
                     tt_defined_by(op->operands[0], TT_TTG_LOCAL_ALLOC) && tt_is_read_only(op->operands[0]);
  tt_value *buffer = is_buffered ? op->operands[0] : NULL;
  if (!buffer) {
    tt_shared_layout layout = choose_swizzle(tt_skip_conversions(value), value->type, chip);
    buffer = tt_share_tile(tt_skip_conversions(value), &layout);
  }
  tt_builder b = tt_builder_before(dot);
  tt_set_operand(dot, operand, tt_ttg_local_load(&b, value->type, buffer));
}

bool tt_tritongpu_decompose_conversions(tt_op *function, tt_arena *arena) {
  const tt_chip *chip = tt_chip_of(function);
  if (!chip)
    return false;
  bool has_dots = false;
  TT_FOR_NESTED_OPS (op, function) {
    has_dots |= tt_is_dot(op);
    if (op->kind == TT_TRITON_DOT && tt_dot_has_layouts(op) && !has_fitting_layouts(op, chip))
      tt_give_whole_operands(op);
  }
  if (!has_dots)
    return true;

  tt_op **ops = tt_collect_ops(function, arena), **end = ops;
  while (*end)
    end++;
  tt_map feeds_dot = {.arena = arena};
  while (end != ops) {
    tt_op *op = *--end;
    if (tt_is_dot(op))
      mark_operands(&feeds_dot, op, TT_OPERAND_B + 1);
    else if (!tt_map_get(&feeds_dot, op))
      continue;
    else if (op->kind == TT_TTG_CONVERT_LAYOUT)
      decompose(op, chip);
    else if (op->kind == TT_TRITON_TRANS)
      decompose_transposed(op, chip);
    else if (tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && op->num_operands == 1)
      mark_operands(&feeds_dot, op, 1);
  }
  tt_matrix_tiling tiling;
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_TRITON_DOT && tt_dot_has_layouts(op) && !tt_find_tiling(op, chip->capability, &tiling))
      for (tt_dot_operand operand = TT_OPERAND_A; operand <= TT_OPERAND_B; operand++)
        read_at_dot(op, operand, chip);
  tt_erase_dead_ops(function);
  return true;
}
