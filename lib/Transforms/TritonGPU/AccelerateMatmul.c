// Gives each tt.dot its instruction and the layouts that go with it: wgmma if the tile fills a warp group, else
// one of a warp's matrix instructions, else multiply-adds. It leaves conversions around the dot, for
// remove-layout-conversions to push outward.

#include "Dots.h"
#include "Roles/Roles.h"

#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Rewriter.h"
#include "tt/Support/LayoutPlan.h"
#include "tt/Transforms/TritonGPU/Passes.h"

enum { TURING = 75, HOPPER = 90, BLACKWELL = 100 };
enum { MOST_OPERAND_BYTES = 256 }; // of an A operand that a thread keeps in registers

enum { FROM_DOT = 1, FROM_LOAD = 2 };

typedef struct accelerator {
  int capability;
  TT_TABLE(uint8_t) sources; // of the values older than the pass
  int num_values;
  bool chained; // some dot's A operand comes from another dot
} accelerator;

static int sources_of(const accelerator *acc, const tt_value *value) {
  while (value->id >= acc->num_values && !tt_is_dot(value->op) && value->op->num_operands)
    value = value->op->operands[0];
  return value->id < acc->num_values ? TT_AT(acc->sources, value->id) : tt_is_dot(value->op) ? FROM_DOT | FROM_LOAD : 0;
}

static bool follows_dot(const accelerator *acc, const tt_value *value) { return sources_of(acc, value) & FROM_DOT; }

static void find_sources(accelerator *acc, tt_op *function) {
  TT_FOR_NESTED_OPS (op, function) {
    int sources = tt_is_dot(op) ? FROM_DOT : tt_is_load(op) ? FROM_LOAD : 0;
    for (int i = 0; i < op->num_operands && !tt_is_load(op); i++)
      sources |= sources_of(acc, op->operands[i]);
    for (int i = 0; i < op->num_results; i++)
      TT_AT(acc->sources, op->results[i]->id) = (uint8_t)sources;
    acc->chained |= tt_is_dot(op) && follows_dot(acc, tt_dot_operand_of(op, TT_OPERAND_A));
    // What leaves a loop or a branch has the sources of what is yielded.
    for (int i = 0; tt_has_trait(op, TT_TRAIT_TERMINATOR) && i < tt_parent_op(op)->num_results; i++)
      TT_AT(acc->sources, tt_parent_op(op)->results[i]->id) |= (uint8_t)sources;
  }
}

static bool fills_instruction(const tt_op *dot) {
  return tt_dot_k(dot) * tt_element_bits(tt_triton_dot_a(dot)->type) >= 8 * TT_MMA_K_BYTES;
}

/// `m` is the dimension of the result that the instruction's rows are to lie along.
static bool fits_wgmma(const accelerator *acc, const tt_op *dot, int m) {
  tt_type *type = tt_result(dot)->type;
  return acc->capability >= HOPPER && acc->capability < BLACKWELL && type->rank == 2 && type->shape[m] >= TT_WGMMA_M &&
         type->shape[!m] >= TT_MMA_N && tt_num_warps(dot) >= TT_WARP_GROUP && fills_instruction(dot) &&
         tt_wgmma_has_types(dot);
}

/// Widens fp8 operands to a 16-bit format that holds all their values, if that makes the two agree.
static void widen_fp8(tt_op *dot) {
  tt_type *wide = tt_float_type(tt_op_context(dot), TT_F16);
  for (tt_dot_operand operand = TT_OPERAND_A; operand <= TT_OPERAND_B; operand++) {
    tt_type *element = tt_dot_operand_of(dot, operand)->type->element;
    if (element->scalar.format == TT_BF16)
      wide = element;
    else if (element->scalar.format != TT_F16 && (!tt_is_fp8(element) || element->scalar.format == TT_F8E8M0FNU))
      return;
  }
  tt_builder b = tt_builder_before(dot);
  for (tt_dot_operand operand = TT_OPERAND_A; operand <= TT_OPERAND_B; operand++) {
    tt_value *source = tt_skip_conversions(tt_dot_operand_of(dot, operand));
    if (tt_is_fp8(source->type))
      tt_set_operand(dot, operand, tt_triton_fp_to_fp(&b, tt_with_element(source->type, wide), source));
  }
}

/// Warp groups lie along M, where they share B and a row stays within a warp. Those left over divide N.
static tt_layout wgmma_layout(const tt_op *dot) {
  tt_type *type = tt_result(dot)->type;
  int num_warps = tt_num_warps(dot), along_m = (int)TT_MIN(num_warps, type->shape[0] / TT_MMA_M);
  int warps[] = {along_m, num_warps / along_m};
  tt_tile_shape shape = tt_tile_shape_of_type(type);
  return tt_layout_wgmma(&shape, warps, (int)TT_MIN(TT_MAX(type->shape[1] / warps[1], TT_MMA_N), TT_WGMMA_MAX_N));
}

/// Whether an operand was loaded in an orientation that wgmma cannot read, since it transposes only 16-bit elements.
static bool lies_across(const tt_op *dot, tt_dot_operand operand) {
  tt_value *value = tt_dot_operand_of(dot, operand);
  return tt_element_bits(value->type) != 16 && tt_source_load(value) &&
         tt_fastest_dim(value) == tt_outer_dim(2, operand);
}

/// ldmatrix transposes only pairs of bytes. So an operand that was loaded as bytes across K is read with it only if a
/// thread has two neighbouring rows or columns, and the sums must then have those too.
static bool needs_pairs(const accelerator *acc, const tt_op *dot, tt_dot_operand operand) {
  tt_value *value = tt_dot_operand_of(dot, operand);
  const tt_op *load = tt_main_load(value);
  return !acc->chained && load && tt_element_bits(tt_result(load)->type) == 8 &&
         tt_fastest_dim(value) == tt_outer_dim(value->type->rank, operand);
}

/// Makes the nearest two lines that a thread has of the operand neighbours, in its layout and in that of the sums.
static void pair_lines(tt_layout *sums, tt_layout *layout, tt_dot_operand operand) {
  int dim = tt_outer_dim(layout->shape.rank, operand);
  uint32_t own = tt_linear_image_bits(&layout->reg) & tt_tile_mask(&layout->shape, dim);
  int bits = own ? __builtin_ctz(own) - tt_tile_shift(&layout->shape, dim) + 1 : 0;
  *layout = tt_layout_rotate(layout, dim, bits, 1);
  *sums = tt_layout_rotate(sums, dim, bits, 1);
}

/// A transposed operand comes in whole swizzled panels.
static tt_value *wgmma_operand(const tt_op *dot, tt_dot_operand operand, int outer_size) {
  tt_value *value = tt_dot_operand_of(dot, operand);
  int dim = tt_inner_dim(2, operand);
  int64_t panel = tt_dot_k(dot);
  if (tt_element_bits(value->type) == 16 && outer_size > TT_MMA_N &&
      tt_fastest_dim(value) == tt_outer_dim(2, operand)) {
    dim = tt_outer_dim(2, operand);
    panel = outer_size;
  }
  tt_shared_layout layout = tt_widest_swizzle(value->type, dim == 0, panel);
  return tt_share_tile(value, &layout);
}

/// Whether a loop computes an operand from what it loads, as it does quantized weights.
static bool is_decoded(const accelerator *acc, const tt_op *dot, tt_value *value) {
  value = tt_skip_conversions(value);
  while (tt_defined_by(value, TT_TRITON_TRANS))
    value = tt_skip_conversions(tt_triton_trans_src(value->op));
  tt_op *loop = tt_enclosing_op(dot, TT_TRAIT_LOOP);
  return loop && value->op && tt_is_within(value->op, loop) && !tt_source_load(value) && !follows_dot(acc, value);
}

/// A computed A stays in registers, unless it must pass between warps anyway. One that lies across is turned on its way
/// there.
///
/// An A that every trip of a loop shares never does: ptxas 12.8 to 13.5 may give its registers to the A of a later
/// wgmma, and the next trip then reads that. One that no load feeds could be shared in a persistent grid's loop.
static bool stays_in_registers(const accelerator *acc, const tt_op *dot, const tt_layout *layout) {
  tt_value *a = tt_skip_conversions(tt_triton_dot_a(dot));
  tt_op *loop = tt_enclosing_op(dot, TT_TRAIT_LOOP);
  bool may_persist = tt_occupancy_of(tt_enclosing_op(dot, TT_TRAIT_FUNCTION));
  if (loop ? !tt_is_defined_within(a, loop) : may_persist && !(sources_of(acc, a) & FROM_LOAD))
    return false;
  int64_t bytes = (int64_t)tt_layout_registers(layout) * tt_element_bytes(a->type);
  if (bytes > MOST_OPERAND_BYTES)
    return false;
  if (tt_source_load(a))
    return lies_across(dot, TT_OPERAND_A);
  return !tt_linear_unused_inputs(&layout->warp) &&
         (is_decoded(acc, dot, a) ||
          (!tt_defined_by(a, TT_TRITON_TRANS) && (follows_dot(acc, a) || tt_fastest_dim(a) == 1)));
}

static tt_value *transpose(tt_builder *b, tt_value *value) {
  value = tt_skip_conversions(value);
  tt_type *type = value->type;
  tt_layout layout = tt_layout_transpose(tt_layout_of(type), (int[]){1, 0});
  type = tt_tensor_type(2, (int64_t[]){type->shape[1], type->shape[0]}, type->element, tt_layout_attr(b->ctx, &layout));
  return tt_triton_trans(b, type, value, TT_INTS(1, 0));
}

static bool can_swap(const accelerator *acc, const tt_op *dot) {
  return fits_wgmma(acc, dot, 1) && !acc->chained && tt_enclosing_op(dot, TT_TRAIT_LOOP) &&
         tt_source_load(tt_triton_dot_a(dot)) && !lies_across(dot, TT_OPERAND_A);
}

/// Only A can come from registers. So a B that lies across or is decoded takes A's place, and the dot gives the
/// transposed product. So does a loaded B if A has too few rows for wgmma, since mma.sync would wait for its reads in
/// each trip. Skinny dots of fp8 stay, as wgmma sums those less precisely.
static bool gains_by_swapping(const accelerator *acc, const tt_op *dot) {
  if (!can_swap(acc, dot))
    return false;
  if (!fits_wgmma(acc, dot, 0))
    return tt_source_load(tt_triton_dot_b(dot)) && !lies_across(dot, TT_OPERAND_B) &&
           !tt_is_fp8(tt_triton_dot_a(dot)->type);
  return lies_across(dot, TT_OPERAND_B) || is_decoded(acc, dot, tt_triton_dot_b(dot));
}

/// Has the loop carry the transposed sum, so that a dot whose operands are in shared memory can stay in flight.
static void carry_transposed(tt_op *swapped, int index) {
  tt_op *loop = tt_parent_op(swapped), *yield = tt_scf_for_yield(loop);
  tt_builder b = tt_builder_before(loop);
  tt_triton_dot_set_c(swapped, tt_scf_for_add_carried(loop, transpose(&b, tt_scf_for_inits(loop).at[index])));
  tt_set_operand(yield, loop->num_results - 1, tt_result(swapped));
  tt_set_operand(yield, index, tt_scf_for_carried(loop).at[index]);
  b = tt_builder_after(loop);
  tt_value *sum = transpose(&b, loop->results[loop->num_results - 1]);
  tt_replace_all_uses(loop->results[index], tt_convert_layout(&b, sum, loop->results[index]->type->encoding));
}

static tt_op *swap_operands(tt_op *dot) {
  int index = tt_result(dot)->type->shape[0] < TT_WGMMA_M ? tt_carried_sum(dot) : -1;
  tt_builder b = tt_builder_before(dot);
  tt_value *rows = transpose(&b, tt_triton_dot_b(dot)), *columns = transpose(&b, tt_triton_dot_a(dot));
  tt_value *c = transpose(&b, tt_triton_dot_c(dot));
  tt_op *swapped = tt_build_like(&b, dot, TT_VALUES(rows, columns, c), TT_TYPES(c->type));
  tt_value *product = transpose(&b, tt_result(swapped));
  tt_replace_op(NULL, dot, tt_convert_layout(&b, product, tt_result(dot)->type->encoding));
  if (index >= 0)
    carry_transposed(swapped, index);
  return swapped;
}

static void use_wgmma(const accelerator *acc, tt_op *dot) {
  tt_layout layout = wgmma_layout(dot);
  int width = tt_wgmma_width(&layout);
  tt_value *a = tt_triton_dot_a(dot);
  tt_layout fragment = tt_layout_mma_operand(&layout, TT_OPERAND_A, tt_dot_k(dot), 32 / tt_element_bits(a->type));
  bool in_registers = stays_in_registers(acc, dot, &fragment);
  if (in_registers && needs_pairs(acc, dot, TT_OPERAND_A))
    pair_lines(&layout, &fragment, TT_OPERAND_A);
  tt_accumulate_in(dot, &layout);
  tt_builder b = tt_builder_before(dot);
  a = in_registers ? tt_convert_layout(&b, tt_skip_conversions(a), tt_layout_attr(b.ctx, &fragment))
                   : wgmma_operand(dot, TT_OPERAND_A, TT_WGMMA_M);
  tt_value *shared_b = wgmma_operand(dot, TT_OPERAND_B, width);

  tt_value *result = tt_ttng_warp_group_dot(&b, a, shared_b, tt_triton_dot_c(dot), NULL);
  tt_ttng_warp_group_dot_set_input_precision(result->op, tt_triton_dot_input_precision(dot));
  if (tt_is_fp8(a->type))
    tt_ttng_warp_group_dot_set_max_num_imprecise_acc(result->op, tt_triton_dot_max_num_imprecise_acc(dot));
  tt_replace_op(NULL, dot, result);
}

/// Warps go to batches first. Chained dots then fill M; others keep a warp's share square, which loads the least.
static void deal_warps(const accelerator *acc, const tt_op *dot, int least_rows, int *warps) {
  tt_type *type = tt_result(dot)->type;
  int m = type->rank - 2, n = type->rank - 1, left = tt_num_warps(dot);
  for (int dim = 0; dim < type->rank; dim++) {
    warps[dim] = dim < m ? (int)TT_MIN(left, type->shape[dim]) : 1;
    left /= warps[dim];
  }
  for (; left > 1; left /= 2) {
    int64_t rows = type->shape[m] / warps[m], columns = type->shape[n] / warps[n];
    warps[rows > least_rows && (acc->chained || rows >= columns) ? m : n] *= 2;
  }
}

/// A thread holds a word along K. With two f32 it holds what an accumulator does, so a chain moves nothing. Runs of
/// f64 are as long as keeps the reads of a swizzled B in different banks.
static int mma_k_width(const accelerator *acc, const tt_op *dot) {
  tt_value *a = tt_triton_dot_a(dot), *b = tt_triton_dot_b(dot);
  int bits = tt_element_bits(a->type);
  if (bits == 64)
    return !follows_dot(acc, a) && tt_fastest_dim(b) == tt_inner_dim(b->type->rank, TT_OPERAND_B) ? 4 : 2;
  return bits == 32 && follows_dot(acc, a) ? 2 : 32 / bits;
}

static const tt_matrix_instruction *choose_instruction(const accelerator *acc, const tt_op *dot) {
  for (const tt_matrix_instruction *instruction = tt_matrix_instructions; instruction->oldest; instruction++)
    if (tt_is_native(instruction, acc->capability) && tt_instruction_has_types(instruction, dot) &&
        tt_dot_k(dot) >= tt_instruction_size(instruction, 'k'))
      return instruction;
  return NULL;
}

static void use_instruction(const accelerator *acc, tt_op *dot, const tt_matrix_instruction *instruction, int k_width) {
  int warps[TT_MAX_RANK];
  int rows = tt_instruction_size(instruction, 'm');
  deal_warps(acc, dot, instruction->family == TT_FAMILY_DPAS && acc->chained ? rows : TT_MAX(rows, TT_MMA_M), warps);
  tt_tile_shape shape = tt_tile_shape_of_type(tt_result(dot)->type);
  tt_dot_layouts layouts = tt_layouts_for(instruction, &shape, tt_dot_k(dot), warps, k_width);
  for (tt_dot_operand operand = TT_OPERAND_A; operand <= TT_OPERAND_B; operand++)
    if (instruction->family == TT_FAMILY_MMA && acc->capability >= TURING && needs_pairs(acc, dot, operand))
      pair_lines(&layouts.c, operand == TT_OPERAND_A ? &layouts.a : &layouts.b, operand);
  tt_set_dot_layouts(dot, &layouts);
}

/// LDS has no transposing read, so a thread reads each operand in runs along the dimension that it was loaded along.
/// Chained dots keep the instruction's own order, in which one's result is the next one's A.
static void use_mfma(const accelerator *acc, tt_op *dot, tt_matrix_instruction instruction) {
  enum { ACCUMULATOR_RUN = 4 };
  tt_value *a = tt_triton_dot_a(dot);
  bool follows = follows_dot(acc, a);
  instruction.along_m = !acc->chained && tt_fastest_dim(a) == tt_outer_dim(a->type->rank, TT_OPERAND_A);
  instruction.along_n =
      (!acc->chained || follows) && tt_fastest_dim(tt_triton_dot_b(dot)) == tt_outer_dim(a->type->rank, TT_OPERAND_B);
  use_instruction(acc, dot, &instruction, follows ? ACCUMULATOR_RUN : TT_ACCESS_BYTES / tt_element_bytes(a->type));
}

/// Rotates the bits of the row, so that a thread has runs of up to four rows in place of rows that lie far apart.
static tt_layout with_runs_of_rows(const tt_layout *layout) {
  int m = layout->shape.rank - 2, bits = layout->shape.bits[m];
  int run = TT_MIN(__builtin_popcount(tt_linear_image_bits(&layout->reg) & tt_tile_mask(&layout->shape, m)), 2);
  return tt_layout_rotate(layout, m, bits, run);
}

static void use_multiply_adds(tt_op *dot) {
  tt_tile_shape shape = tt_tile_shape_of_type(tt_result(dot)->type);
  bool along_k = tt_fastest_dim(tt_triton_dot_b(dot)) == tt_inner_dim(shape.rank, TT_OPERAND_B);
  tt_layout layout = tt_layout_register_tiled(&shape, tt_warp_size(dot), tt_num_warps(dot), along_k);
  tt_value *a = tt_triton_dot_a(dot);
  if (tt_source_load(a) && tt_fastest_dim(a) == tt_outer_dim(shape.rank, TT_OPERAND_A))
    layout = with_runs_of_rows(&layout);
  tt_accumulate_in(dot, &layout);
  tt_give_whole_operands(dot);
}

static void accelerate(const accelerator *acc, tt_op *dot) {
  int k_width = TT_MAX(mma_k_width(acc, dot), 1);
  if (!fits_wgmma(acc, dot, 0) && !choose_instruction(acc, dot))
    widen_fp8(dot);
  const tt_matrix_instruction *instruction = choose_instruction(acc, dot);
  if (gains_by_swapping(acc, dot))
    use_wgmma(acc, swap_operands(dot));
  else if (fits_wgmma(acc, dot, 0))
    use_wgmma(acc, dot);
  else if (instruction && instruction->family == TT_FAMILY_MFMA)
    use_mfma(acc, dot, *instruction);
  else if (instruction)
    use_instruction(acc, dot, instruction, instruction->family == TT_FAMILY_DPAS ? 1 : k_width);
  else
    use_multiply_adds(dot);
}

bool tt_tritongpu_accelerate_matmul(tt_op *function, const tt_tritongpu_accelerate_matmul_options *options,
                                    tt_arena *arena) {
  int capability = (int)TT_MIN(TT_MAX(options->compute_capability, 0), INT16_MAX);
  tt_matrix_tiling tiling;
  tt_op **dots = NULL;
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_TRITON_DOT && tt_dot_has_layouts(op) && !tt_find_tiling(op, capability, &tiling))
      arrput(dots, op);
  if (!dots)
    return true;

  accelerator acc = {.capability = capability, .num_values = function->module->num_values};
  acc.sources = tt_new_table(arena, acc.num_values);
  find_sources(&acc, function);
  for (int i = 0; i < arrlen(dots); i++)
    accelerate(&acc, dots[i]);
  arrfree(dots);
  tt_erase_dead_ops(function);
  return true;
}
