// Questions about a dot and the origin of its operands.

#include "Dots.h"

#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/Support/LayoutPlan.h"

enum { WIDEST_SWIZZLE = 128, NARROWEST_SWIZZLE = 32 };

bool tt_instruction_has_types(const tt_matrix_instruction *instruction, const tt_op *dot) {
  tt_type *element = tt_dot_operand_of(dot, TT_OPERAND_A)->type->element;
  tt_scalar_type sum = tt_result(dot)->type->element->scalar;
  bool is_mfma = instruction->family == TT_FAMILY_MFMA;
  if (instruction->family != TT_FAMILY_MMA && sum.format != TT_INTEGER &&
      sum.width == 16) // the lowering sums these in f32
    sum.format = TT_F32;
  if (element != tt_dot_operand_of(dot, TT_OPERAND_B)->type->element ||
      element->scalar.format != instruction->operand || sum.format != instruction->sum)
    return false;
  if (instruction->operand == TT_INTEGER)
    return element->scalar.width == 8 && sum.width == 32;
  return instruction->operand != TT_F32 || (is_mfma && !*instruction->a.registers) || dot->kind != TT_TRITON_DOT ||
         tt_triton_dot_input_precision(dot) == TT_PRECISION_TF32;
}

static bool is_hopper_fp8(const tt_value *operand) {
  tt_number_format format = operand->type->element->scalar.format;
  return format == TT_F8E4M3FN || format == TT_F8E5M2;
}

bool tt_wgmma_has_types(const tt_op *dot) {
  tt_number_format sum = tt_result(dot)->type->element->scalar.format;
  if (is_hopper_fp8(tt_dot_operand_of(dot, TT_OPERAND_A)) && is_hopper_fp8(tt_dot_operand_of(dot, TT_OPERAND_B)))
    return sum == TT_F16 || sum == TT_F32;
  for (const tt_matrix_instruction *instruction = tt_matrix_instructions; instruction->oldest; instruction++)
    if (instruction->family == TT_FAMILY_MMA && instruction->operand != TT_F64 &&
        tt_instruction_has_types(instruction, dot))
      return true;
  return false;
}

bool tt_find_tiling(const tt_op *dot, int capability, tt_matrix_tiling *tiling) {
  const tt_layout *a = tt_layout_of(tt_triton_dot_a(dot)->type), *b = tt_layout_of(tt_triton_dot_b(dot)->type);
  for (const tt_matrix_instruction *instruction = tt_matrix_instructions; instruction->oldest; instruction++)
    if (tt_has_instruction(instruction, capability) && tt_instruction_has_types(instruction, dot) &&
        tt_tile_dot(instruction, a, b, tt_layout_of(tt_result(dot)->type), tiling))
      return true;
  return false;
}

static tt_value *convert(tt_builder *b, tt_value *value, const tt_layout *layout) {
  return tt_convert_layout(b, tt_skip_conversions(value), tt_layout_attr(b->ctx, layout));
}

void tt_accumulate_in(tt_op *dot, const tt_layout *layout) {
  tt_builder before = tt_builder_before(dot), after = tt_builder_after(dot);
  tt_value *result = tt_result(dot), *c = convert(&before, tt_triton_dot_c(dot), layout);
  tt_type *old = result->type;
  if (c->type == old)
    return;
  tt_triton_dot_set_c(dot, c);
  result->type = c->type;
  tt_value *back = tt_ttg_convert_layout(&after, old, result);
  TT_FOR_USES (use, result)
    if (use->op != back->op)
      tt_set_operand(use->op, use->index, back);
}

void tt_set_dot_layouts(tt_op *dot, const tt_dot_layouts *layouts) {
  tt_accumulate_in(dot, &layouts->c);
  tt_builder b = tt_builder_before(dot);
  tt_triton_dot_set_a(dot, convert(&b, tt_triton_dot_a(dot), &layouts->a));
  tt_triton_dot_set_b(dot, convert(&b, tt_triton_dot_b(dot), &layouts->b));
}

void tt_give_whole_operands(tt_op *dot) {
  tt_builder b = tt_builder_before(dot);
  for (tt_dot_operand operand = TT_OPERAND_A; operand <= TT_OPERAND_B; operand++) {
    tt_layout layout = tt_layout_whole_operand(tt_layout_of(tt_result(dot)->type), operand, tt_dot_k(dot));
    tt_value *source = tt_skip_conversions(tt_dot_operand_of(dot, operand));
    tt_set_operand(dot, operand, tt_convert_layout(&b, source, tt_layout_attr(b.ctx, &layout)));
  }
}

int64_t tt_imprecise_span(const tt_op *dot) {
  int64_t limit = tt_ttng_warp_group_dot_max_num_imprecise_acc(dot);
  if (!tt_is_fp8(tt_ttng_warp_group_dot_a(dot)->type) || tt_element_bits(tt_result(dot)->type) != 32 ||
      limit > tt_dot_k(dot))
    return 0;
  return (int64_t)1 << tt_log2((uint64_t)TT_MAX(limit, TT_MMA_K_BYTES));
}

int tt_carried_sum(const tt_op *dot) {
  tt_op *loop = tt_parent_op(dot);
  tt_value *c = tt_triton_dot_c(dot);
  if (loop->kind != TT_SCF_FOR || c->block != dot->block || !tt_has_one_use(c) || !tt_has_one_use(tt_result(dot)))
    return -1;
  return tt_scf_for_yield(loop)->operands[c->index - 1] == tt_result(dot) ? c->index - 1 : -1;
}

int64_t tt_count_products(const tt_block *block) {
  int64_t products = 0;
  TT_FOR_OPS (op, block)
    if (tt_is_dot(op))
      products += tt_result(op)->type->num_elements * tt_dot_k(op);
  return products;
}

tt_block *tt_block_of_dots(const tt_op *loop) {
  tt_block *body = tt_scf_for_body(loop);
  if (tt_count_products(body))
    return body;
  TT_FOR_OPS (op, body)
    if (op->kind == TT_SCF_IF && tt_count_products(tt_scf_if_then(op)))
      return tt_scf_if_then(op);
  return body;
}

tt_value *tt_skip_conversions(tt_value *value) {
  while (tt_defined_by(value, TT_TTG_CONVERT_LAYOUT))
    value = tt_ttg_convert_layout_src(value->op);
  return value;
}

static bool rearranges(const tt_op *op) {
  return op && (op->kind == TT_TTG_CONVERT_LAYOUT || op->kind == TT_TRITON_TRANS || op->kind == TT_TRITON_RESHAPE);
}

tt_op *tt_source_load(tt_value *value) {
  while (rearranges(value->op))
    value = value->op->operands[0];
  return tt_is_load(value->op) ? value->op : NULL;
}

/// The operand of an elementwise op that is likeliest to have come from memory as a whole tile.
static tt_value *main_operand(const tt_op *op) {
  for (int i = 0; op && tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && i < op->num_operands; i++) {
    tt_value *operand = op->operands[i];
    tt_op *source = tt_skip_conversions(operand)->op;
    if (tt_is_tensor(operand->type) && !tt_is_bool_like(operand->type) && source && source->num_operands &&
        source->kind != TT_TRITON_SPLAT && source->kind != TT_TRITON_BROADCAST)
      return operand;
  }
  return NULL;
}

static tt_value *main_source(const tt_op *op) { return rearranges(op) ? op->operands[0] : main_operand(op); }

tt_op *tt_main_load(tt_value *value) {
  for (tt_value *source; (source = main_source(value->op));)
    value = source;
  return tt_is_load(value->op) ? value->op : NULL;
}

static uint32_t transposed_index(const tt_op *trans, uint32_t index) {
  int order[TT_MAX_RANK] = {0};
  tt_ints dims = tt_triton_trans_order(trans);
  for (int i = 0; i < dims.count; i++)
    order[i] = (int)dims.at[i];
  tt_tile_shape shape = tt_tile_shape_of_type(tt_triton_trans_src(trans)->type), result;
  tt_linear_map map = tt_tile_transpose(&shape, order, &result);
  return tt_linear_apply(&map, index);
}

/// Whether a thread's first registers are a whole row, of one wide access. Its neighbour then has the next row.
static bool has_rows_of_one_access(tt_type *tile) {
  const tt_layout *layout = tt_layout_of(tile);
  for (int dim = 0; dim < tile->rank; dim++)
    if (tile->shape[dim] * tt_element_bytes(tile) == TT_ACCESS_BYTES &&
        tt_layout_run_length(layout, dim) == tile->shape[dim])
      return true;
  return false;
}

/// The index of the element that comes after the first.
static uint32_t second_element(tt_value *value) {
  for (tt_value *source; !tt_defined_by(value, TT_TRITON_TRANS); value = source) {
    source = main_source(value->op);
    if (source)
      continue;
    const tt_layout *layout = tt_layout_of(value->type);
    if (!layout || tt_defined_by(value, TT_TRITON_DESCRIPTOR_LOAD))
      return 1;
    // A layout that starts with its lanes has registers only for repeating them.
    uint32_t lane = layout->lane.bases[0], reg = layout->reg.bases[0];
    bool lane_is_first = !layout->reg.count;
    for (int dim = 0; dim < layout->shape.rank; dim++)
      lane_is_first |= lane && lane == tt_tile_step(&layout->shape, dim, 1);
    return lane_is_first && !has_rows_of_one_access(value->type) ? lane : reg;
  }
  return transposed_index(value->op, second_element(tt_triton_trans_src(value->op)));
}

int tt_fastest_dim(tt_value *value) {
  uint32_t index = second_element(value);
  tt_tile_shape shape = tt_tile_shape_of_type(value->type);
  int dim = shape.rank - 1;
  while (dim >= 0 && !(index & tt_tile_mask(&shape, dim)))
    dim--;
  return dim;
}

tt_shared_layout tt_widest_swizzle(tt_type *tile, bool transposed, int64_t panel) {
  int64_t bytes = TT_MIN(tile->shape[tile->rank - 1 - transposed], panel) * tt_element_bytes(tile);
  tt_tile_shape shape = tt_tile_shape_of_type(tile);
  return tt_shared_nvmma(&shape, (int)TT_MIN(TT_MAX(bytes, NARROWEST_SWIZZLE), WIDEST_SWIZZLE),
                         8 * tt_element_bytes(tile), transposed);
}

bool tt_is_read_only(const tt_value *buffer) {
  TT_FOR_USES (use, buffer)
    if (tt_has_trait(use->op, TT_TRAIT_VIEW)
            ? !tt_is_read_only(tt_result(use->op))
            : !tt_is_dot(use->op) && use->op->kind != TT_TTG_LOCAL_LOAD && use->op->kind != TT_TTG_LOCAL_LOAD_PART)
      return false;
  return true;
}

/// Shared memory takes a tile in any layout, so a conversion before a reshape is wasted too.
static tt_value *without_conversions(tt_value *value) {
  value = tt_skip_conversions(value);
  tt_op *reshape = tt_defined_by(value, TT_TRITON_RESHAPE);
  if (!reshape || tt_triton_reshape_allow_reorder(reshape))
    return value;
  tt_value *source = without_conversions(tt_triton_reshape_src(reshape));
  if (source == tt_triton_reshape_src(reshape))
    return value;
  tt_layout layout = *tt_layout_of(source->type);
  layout.shape = tt_tile_shape_of_type(value->type);
  tt_builder b = tt_builder_after_value(source);
  return tt_result(tt_build_like(&b, reshape, TT_VALUES(source), TT_TYPES(tt_with_layout(value->type, &layout))));
}

tt_value *tt_share_tile(tt_value *value, const tt_shared_layout *layout) {
  value = without_conversions(value);
  tt_type *type = tt_buffer_type(value->type, layout, 0);
  tt_builder b = tt_builder_after_value(value);
  for (tt_op *op = b.before; op && op->kind == TT_TTG_LOCAL_ALLOC; op = op->next)
    if (tt_ttg_local_alloc_src(op) == value && tt_result(op)->type == type && tt_is_read_only(tt_result(op)))
      return tt_result(op);
  return tt_ttg_local_alloc(&b, type, value);
}

bool tt_can_delay_read(const tt_op *load, const tt_op *dot) {
  for (tt_op *op = load->next; op != dot; op = op->next)
    for (tt_op *inner = op; inner; inner = tt_next_nested_op(op, inner))
      if (!inner->num_regions && tt_effects(inner) & (TT_TRAIT_WRITES_SHARED | TT_TRAIT_ORDERED))
        return false;
  return true;
}

tt_type *tt_part_type(tt_type *type, tt_dot_operand operand, int64_t length) {
  const tt_layout *whole = tt_layout_of(type);
  int64_t sizes[TT_MAX_RANK] = {0};
  for (int dim = 0; dim < type->rank; dim++)
    sizes[dim] = dim == tt_inner_dim(type->rank, operand) ? length : type->shape[dim];
  tt_tile_shape shape = tt_tile_shape_of(type->rank, sizes);
  tt_linear_map map = tt_tile_resize(&whole->shape, &shape);
  tt_layout layout = tt_layout_map(whole, &map, &shape);
  return tt_tensor_type(type->rank, sizes, type->element, tt_layout_attr(type->ctx, &layout));
}

int tt_copy_width(const tt_layout *layout, tt_type *buffer) {
  tt_linear_map offsets = tt_shared_offsets(tt_shared_layout_of(buffer)), threads = tt_layout_threads(layout);
  tt_linear_map all = tt_linear_concat(&layout->reg, &threads);
  all = tt_linear_compose(&offsets, &all);
  int bits = 0;
  while (bits < layout->reg.count && tt_element_bytes(buffer) << bits < TT_ACCESS_BYTES &&
         all.bases[bits] == 1u << bits && tt_linear_inputs_touching(&all, 1u << bits) == 1u << bits)
    bits++;
  return 1 << bits;
}

bool tt_can_copy_by_elements(const tt_layout *layout, tt_type *buffer, int width) {
  tt_linear_map offsets = tt_shared_offsets(tt_shared_layout_of(buffer)), threads = tt_layout_threads(layout);
  tt_linear_map all = tt_linear_concat(&layout->reg, &threads);
  uint32_t run = (uint32_t)width - 1;
  bool can = tt_linear_inputs_touching(&offsets, run) == run;
  for (int bit = 0; 1 << bit < width; bit++)
    can &= offsets.bases[bit] == 1u << bit;
  for (int bit = 0; bit < all.count; bit++)
    can &= !(all.bases[bit] & run) || all.bases[bit] <= run;
  return can;
}
