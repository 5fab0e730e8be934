// ttng.warp_group_dot, as wgmma. The accumulator's layout gives the tiling, and the shared layouts give the matrix
// descriptors (PTX ISA, "Matrix Descriptor Format" and "Strides").

#include "../Dots.h"
#include "Lowering.h"

enum { ADDRESS_SHIFT = 4, ADDRESS_BITS = 14, LEADING_SHIFT = 16, STRIDE_SHIFT = 32, MODE_SHIFT = 62, CORE_ROWS = 8 };
enum { BLOCK_REGISTERS = 64 * 1024 };

typedef struct operand {
  tt_type *element;
  tt_linear_map from_result; // to the element at K = 0
  uint32_t k_step;           // the index of K = 1
  // In registers:
  tt_value *vector;
  tt_layout layout;
  tt_linear_map fragment;
  // In shared memory:
  tt_value *low; // the low half of the descriptor of this warp group's first instruction
  uint64_t high;
  tt_linear_map offsets;
  bool transposed;
} operand;

typedef struct wgmma_tiling {
  operand a, b;
  tt_layout layout;
  tt_linear_map fragment, origins;
  uint32_t k, instruction_k;
} wgmma_tiling;

/// Read from one lane, so that ptxas keeps the descriptors in uniform registers. It is made outside all loops.
static tt_value *emit_warp_group(tt_lowering *l) {
  tt_builder b = tt_builder_after_value(l->thread);
  tt_value *shift = tt_constant_i32(&b, tt_log2(TT_WARP_GROUP * (uint64_t)l->chip->warp_size));
  tt_value *group = tt_arith_shrui(&b, l->thread, shift);
  return tt_simt_shuffle(&b, TT_SHUFFLE_IDX, group, tt_constant_i32(&b, 0));
}

/// Instructions start at multiples of 8 rows, which the swizzle leaves in place.
static uint32_t descriptor_offset(const operand *x, uint32_t index) {
  return tt_linear_apply(&x->offsets, index) * (uint32_t)tt_element_bytes(x->element) >> ADDRESS_SHIFT;
}

static tt_value *emit_start(tt_lowering *l, const operand *x, tt_value *address, const tt_layout *result) {
  tt_builder *b = l->b;
  tt_value *start = tt_simt_ptr_to_int(b, tt_i32(b->ctx), address);
  start = tt_arith_shrui(b, start, tt_constant_i32(b, ADDRESS_SHIFT));
  start = tt_arith_andi(b, start, tt_constant_i32(b, tt_low_bits(ADDRESS_BITS)));
  tt_linear_map groups = {0};
  for (int i = tt_log2(TT_WARP_GROUP); i < result->warp.count; i++)
    tt_linear_append(&groups, descriptor_offset(x, tt_linear_apply(&x->from_result, result->warp.bases[i])));
  return tt_linear_image_bits(&groups) ? tt_arith_addi(b, start, tt_emit_linear(b, &groups, emit_warp_group(l)))
                                       : start;
}

static bool describe_shared(tt_lowering *l, const tt_op *dot, tt_dot_operand which, operand *x) {
  const tt_value *value = tt_dot_operand_of(dot, which);
  const tt_shared_layout *layout = tt_shared_layout_of(value->type);
  tt_nvmma_form form;
  if (!tt_match_nvmma(layout, tt_element_bits(x->element), &form))
    return tt_op_error(dot, "wgmma needs its operands in panels with a swizzle of 32, 64 or 128 bytes");
  int contiguous = form.transposed ? 0 : 1;
  x->transposed = contiguous != tt_inner_dim(2, which);
  if (x->transposed && tt_element_bits(x->element) != 16)
    return tt_op_error(dot, "wgmma needs operands that are contiguous along K, unless their elements have 16 bits");

  x->offsets = tt_shared_offsets(layout);
  uint32_t panel = (uint32_t)(form.swizzle_bytes / tt_element_bytes(x->element));
  uint32_t leading = x->transposed ? descriptor_offset(x, tt_tile_step(&layout->shape, contiguous, panel)) : 1;
  uint64_t stride = (uint64_t)(CORE_ROWS * form.swizzle_bytes) >> ADDRESS_SHIFT;
  uint64_t mode = 1 + (uint64_t)tt_log2(128 / (uint64_t)form.swizzle_bytes);
  x->high = stride << STRIDE_SHIFT | mode << MODE_SHIFT;
  tt_value *start = emit_start(l, x, tt_lowered(l, value), tt_layout_of(tt_result(dot)->type));
  x->low = tt_arith_addi(l->b, start, tt_constant_i32(l->b, leading << LEADING_SHIFT));
  return true;
}

/// The instruction gives a thread rows that are 8 apart. An A in registers may have neighbouring rows in their places,
/// if the sums do too. This is the layout of either as the instruction sees it.
static tt_layout seen_layout(const tt_op *dot, const tt_value *value) {
  enum { ROW_BITS = 4 };
  const tt_layout *sums = tt_layout_of(tt_result(dot)->type), *layout = tt_layout_of(value->type);
  bool is_paired = tt_is_tensor(tt_dot_operand_of(dot, TT_OPERAND_A)->type) && sums->shape.bits[0] >= ROW_BITS &&
                   !tt_wgmma_width(sums);
  return tt_layout_rotate(layout, 0, is_paired ? ROW_BITS : 0, ROW_BITS - 1);
}

static bool describe_registers(tt_lowering *l, const tt_op *dot, operand *a) {
  const tt_value *value = tt_dot_operand_of(dot, TT_OPERAND_A);
  int word = 32 / tt_element_bits(a->element);
  tt_layout sums = seen_layout(dot, tt_result(dot));
  tt_layout wanted = tt_layout_mma_operand(&sums, TT_OPERAND_A, tt_dot_k(dot), word);
  a->vector = tt_lowered(l, value);
  a->layout = seen_layout(dot, value);
  a->fragment = wanted.reg;
  a->fragment.count = tt_log2((uint64_t)word) + 2;
  return tt_layout_is_local(&a->layout, &wanted) || tt_op_error(dot, "the first operand is not in wgmma's fragments");
}

static bool describe(tt_lowering *l, const tt_op *dot, tt_dot_operand which, operand *x) {
  tt_type *type = tt_dot_operand_of(dot, which)->type;
  tt_tile_shape shape = tt_tile_shape_of_type(type);
  x->element = type->element;
  x->from_result = tt_operand_index_map(&tt_layout_of(tt_result(dot)->type)->shape, &shape, which);
  x->k_step = tt_tile_step(&shape, tt_inner_dim(2, which), 1);
  return tt_is_memdesc(type) ? describe_shared(l, dot, which, x) : describe_registers(l, dot, x);
}

static bool is_one_matrix(tt_type *type) {
  return type->rank == 2 && (tt_is_memdesc(type) ? tt_shared_layout_of(type)->shape.rank == 2 : tt_is_tensor(type));
}

/// An instruction's accumulator cannot spill, so it takes at most half of a thread's registers. ptxas also holds it
/// against the registers of the launch, whatever setmaxnreg gives a role.
static int widest_instruction(const tt_lowering *l, const tt_op *dot) {
  enum { OTHER_REGISTERS = 32 };
  int64_t registers = BLOCK_REGISTERS / (l->warps.count * l->chip->warp_size);
  int64_t limit = tt_attr_int_or(tt_inherited_attr(dot, "ttg.maxnreg"), 0);
  if (limit > 0)
    registers = TT_MIN(registers, 2 * (limit - OTHER_REGISTERS));
  return 1 << tt_log2((uint64_t)TT_MAX(registers, TT_MMA_N));
}

static bool tile_wgmma(tt_lowering *l, const tt_op *dot, wgmma_tiling *tiling) {
  tt_type *a = tt_dot_operand_of(dot, TT_OPERAND_A)->type, *b = tt_dot_operand_of(dot, TT_OPERAND_B)->type;
  tiling->layout = seen_layout(dot, tt_result(dot));
  const tt_layout *layout = &tiling->layout;
  int width = TT_MIN(tt_wgmma_width(layout), widest_instruction(l, dot));
  if (!width || l->warps.first % TT_WARP_GROUP)
    return tt_op_error(dot, "the accumulator is not in wgmma's fragments");
  if (!is_one_matrix(a) || !is_one_matrix(b) || !tt_wgmma_has_types(dot) ||
      tt_dot_k(dot) * tt_element_bytes(a) < TT_MMA_K_BYTES)
    return tt_op_error(dot, "wgmma has no instruction for these operands");

  tiling->k = (uint32_t)tt_dot_k(dot);
  tiling->instruction_k = (uint32_t)(TT_MMA_K_BYTES / tt_element_bytes(a));
  tiling->fragment = (tt_linear_map){2, {1, tt_tile_step(&layout->shape, 0, TT_MMA_M / 2)}};
  for (int column = TT_MMA_N; column < width; column *= 2)
    tt_linear_append(&tiling->fragment, (uint32_t)column);
  tiling->origins = tt_fragment_origins(layout, &tiling->fragment);
  return describe(l, dot, TT_OPERAND_A, &tiling->a) && describe(l, dot, TT_OPERAND_B, &tiling->b);
}

static tt_value *emit_operand(tt_builder *b, const operand *x, uint32_t origin, uint32_t k) {
  uint32_t index = tt_linear_apply(&x->from_result, origin) | k * x->k_step;
  if (x->vector)
    return tt_emit_fragment(b, x->vector, &x->layout, &x->fragment, index);
  // ptxas 12.8 miscompiles two sums of one address whose constants differ in sign. Opaque descriptors take more uniform
  // registers, so only the negative ones, of narrow swizzles, are made so.
  if ((int64_t)x->high < 0) {
    tt_value *first = tt_ptx_matrix_descriptor(b, x->low, tt_constant_bits(b, x->low->type, x->high >> 32));
    return tt_arith_addi(b, first, tt_constant_i64(b, descriptor_offset(x, index)));
  }
  tt_value *low = tt_arith_addi(b, x->low, tt_constant_i32(b, descriptor_offset(x, index)));
  low = tt_arith_extui(b, tt_i64(b->ctx), low);
  return tt_arith_ori(b, low, tt_constant_bits(b, tt_i64(b->ctx), x->high));
}

/// One commit group, which adds K from `first` up to `end` to the fragments `sums` at `origins`.
typedef struct batch {
  int count;
  const uint32_t *origins;
  tt_value **sums; // NULL ones start from zero
  tt_value *use_c;
  uint32_t first, end;
} batch;

/// Every register that the wgmmas read is written before the fence. Returns A's fragments in the order of their use.
static tt_value **emit_fence(tt_lowering *l, const wgmma_tiling *tiling, const batch *work) {
  tt_value **inputs = NULL;
  for (int i = 0; i < work->count; i++)
    if (work->sums[i])
      arrput(inputs, work->sums[i]);
  for (int i = 0; i < work->count && tiling->a.vector; i++)
    for (uint32_t k = work->first; k < work->end; k += tiling->instruction_k)
      arrput(inputs, emit_operand(l->b, &tiling->a, work->origins[i], k));
  tt_value **outputs = tt_ptx_wgmma_fence(l->b, tt_values_of(inputs))->results;
  arrfree(inputs);
  for (int i = 0; i < work->count; i++)
    if (work->sums[i])
      work->sums[i] = *outputs++;
  return outputs;
}

static void emit_batch(tt_lowering *l, const wgmma_tiling *tiling, const batch *work, tt_type *sum_type) {
  tt_builder *b = l->b;
  tt_value **fragments = emit_fence(l, tiling, work);
  for (int i = 0; i < work->count; i++)
    for (uint32_t k = work->first; k < work->end; k += tiling->instruction_k) {
      tt_value *sum = work->sums[i] ? work->sums[i] : tt_ub_poison(b, sum_type);
      tt_value *use_c = k == work->first && work->use_c ? work->use_c : tt_constant_bool(b, work->sums[i] != NULL);
      tt_value *rows = tiling->a.vector ? *fragments++ : emit_operand(b, &tiling->a, work->origins[i], k);
      tt_value *columns = emit_operand(b, &tiling->b, work->origins[i], k);
      work->sums[i] = tt_ptx_wgmma(b, rows, columns, sum, use_c, tiling->a.element, tiling->b.element,
                                   tiling->a.transposed, tiling->b.transposed);
    }
  tt_ptx_wgmma_commit(b);
}

/// Sums of fp8 products lose bits in the matrix engine, so each `span` of K is summed apart and then added in f32.
static void emit_in_spans(tt_lowering *l, const wgmma_tiling *tiling, const batch *work, tt_type *sum_type,
                          uint32_t span) {
  for (int i = 0; i < work->count; i++) {
    tt_value **sum = &work->sums[i];
    if (*sum && work->use_c)
      *sum = tt_arith_select(l->b, work->use_c, *sum, tt_constant_bits(l->b, sum_type, 0));
    for (uint32_t k = 0; k < tiling->k; k += span) {
      tt_value *part = NULL;
      emit_batch(l, tiling, &(batch){1, &work->origins[i], &part, NULL, k, k + span}, sum_type);
      part = tt_result(tt_ptx_wgmma_wait(l->b, TT_VALUES(part), 0));
      *sum = *sum ? tt_arith_addf(l->b, *sum, part) : part;
    }
  }
}

static bool lower_warp_group_dot(tt_lowering *l, tt_op *op) {
  wgmma_tiling tiling = {0};
  if (!tile_wgmma(l, op, &tiling))
    return false;
  tt_value *c = tt_ttng_warp_group_dot_c(op);
  uint64_t bits;
  bool from_zero = tt_match_bits(c, &bits) && !bits;
  int count = 1 << tiling.origins.count;
  uint32_t *origins = TT_NEW_ARRAY(l->arena, uint32_t, count);
  batch work = {count, origins, TT_NEW_ARRAY(l->arena, tt_value *, count), .end = tiling.k};
  work.use_c = from_zero ? NULL : tt_lowered(l, tt_ttng_warp_group_dot_use_c(op));
  for (int i = 0; i < count; i++) {
    origins[i] = tt_linear_apply(&tiling.origins, (uint32_t)i);
    if (!from_zero)
      work.sums[i] = tt_emit_fragment(l->b, tt_lowered(l, c), &tiling.layout, &tiling.fragment, origins[i]);
  }

  tt_type *sum_type = tt_vector_type(1 << tiling.fragment.count, c->type->element);
  tt_values sums = {work.sums, count};
  if (tt_imprecise_span(op)) {
    emit_in_spans(l, &tiling, &work, sum_type, (uint32_t)tt_imprecise_span(op));
  } else {
    emit_batch(l, &tiling, &work, sum_type);
    if (!tt_ttng_warp_group_dot_is_async(op))
      sums = tt_results(tt_ptx_wgmma_wait(l->b, sums, 0));
  }
  return tt_set_lowered(l, tt_result(op), tt_emit_from_fragments(l->b, sums, &tiling.layout, &tiling.fragment));
}

/// Buffers are listed only to keep them reserved.
static bool lower_wait(tt_lowering *l, tt_op *op) {
  tt_value **sums = NULL;
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_tensor(op->operands[i]->type))
      arrput(sums, tt_lowered(l, op->operands[i]));
  tt_value **ready = tt_ptx_wgmma_wait(l->b, tt_values_of(sums), tt_ttng_warp_group_dot_wait_pendings(op))->results;
  arrfree(sums);
  for (int i = 0; i < op->num_operands; i++)
    tt_set_lowered(l, op->results[i], tt_is_tensor(op->operands[i]->type) ? *ready++ : tt_lowered(l, op->operands[i]));
  return true;
}

static bool lower_fence(tt_lowering *l, tt_op *op) {
  (void)op;
  tt_ptx_fence_proxy_async(l->b);
  return true;
}

const tt_lowering_rule tt_warp_group_dot_rules[] = {
    {TT_TTNG_WARP_GROUP_DOT, lower_warp_group_dot},
    {TT_TTNG_WARP_GROUP_DOT_WAIT, lower_wait},
    {TT_TTNG_FENCE_ASYNC_SHARED, lower_fence},
    {0},
};
