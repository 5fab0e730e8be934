// Ops that touch no memory: constants, ids, elementwise functions, and those that only move elements.

#include "Engine.h"
#include "tt/Support/Libdevice.h"

static size_t result_size(const actor *a) { return (size_t)a->ins->out->size; }

TT_VECTORIZED static void fill_words(uint64_t *words, size_t count, uint64_t bits) {
  for (size_t i = 0; i < count; i++)
    words[i] = bits;
}

static bool fill(actor *a, uint64_t bits) {
  fill_words(result_at(a, 0), result_size(a), bits);
  return true;
}

// Sources

bool tt_run_constant(actor *a, tt_op *op) {
  (void)op;
  tt_attr *value = a->ins->data;
  if (value->kind == TT_ATTR_NUMBER || value->count == 1)
    return fill(a, value->kind == TT_ATTR_NUMBER ? value->bits : tt_dense_at(value, 0));
  for (int i = 0; i < value->count; i++)
    fill_words(result_at(a, 0) + i * a->lanes, (size_t)a->lanes, tt_dense_at(value, i));
  return true;
}

static bool prepare_constant(decoder *d, instruction *ins) {
  if (tt_decoder_has_arrays(d) && tt_is_tensor(tt_result(ins->op)->type))
    ins->run = tt_run_array_constant;
  ins->data = tt_arith_constant_value(ins->op);
  return true;
}

static bool run_make_range(actor *a, tt_op *op) {
  uint64_t start = (uint64_t)tt_triton_make_range_start(op);
  for (size_t i = 0; i < result_size(a); i++)
    result_at(a, 0)[i] = (uint32_t)(start + i);
  return true;
}

static bool run_elect(actor *a, tt_op *op) {
  (void)op;
  fill(a, 0);
  result_at(a, 0)[first_lane(a)] = 1;
  return true;
}

static bool run_trap(actor *a, tt_op *op) { return tt_fault(a, first_lane(a), "%s stops the launch", op->info->name); }

static bool run_query(actor *a, tt_op *op) {
  const machine *m = a->machine;
  switch (op->kind) {
  case TT_TRITON_GET_PROGRAM_ID: return fill(a, a->block->id[tt_triton_get_program_id_axis(op)]);
  case TT_TRITON_GET_NUM_PROGRAMS: {
    const int64_t *grid = tt_is_launch_function(tt_enclosing_op(op, TT_TRAIT_FUNCTION)) ? m->launch->grid : m->grid;
    return fill(a, grid[tt_triton_get_num_programs_axis(op)]);
  }
  case TT_TTG_NUM_MULTIPROCESSORS: return fill(a, m->multiprocessors);
  case TT_SIMT_SHARED_MEMORY: return fill(a, SHARED_BASE);
  default: return fill(a, m->options.variation % 2); // ub.poison
  }
}

// Elementwise ops

bool tt_run_eval(actor *a, tt_op *op) {
  (void)op;
  tt_scalar_eval_array(a->ins->data, result_size(a), result_at(a, 0), operand_at(a, 0), operand_at(a, 1),
                       operand_at(a, 2));
  for (size_t i = 0; a->machine->options.variation && i < result_size(a); i++)
    result_at(a, 0)[i] = tt_vary(a, a->ins->data, operand_at(a, 0)[i], operand_at(a, 1)[i], result_at(a, 0)[i]);
  return true;
}

static bool run_extended(actor *a, tt_op *op) {
  tt_scalar_type type = tt_element_type(tt_result(op)->type)->scalar;
  const uint64_t *x = operand_at(a, 0), *y = operand_at(a, 1);
  bool adds = op->kind == TT_ARITH_ADDUI_EXTENDED;
  tt_scalar_fn low = {adds ? TT_EVAL_ADDI : TT_EVAL_MULI, type, type, 0};
  tt_scalar_fn high = {op->kind == TT_ARITH_MULSI_EXTENDED ? TT_EVAL_MULHISI : TT_EVAL_MULHIUI, type, type, 0};
  tt_scalar_fn carry = {TT_EVAL_CMPI, type, {TT_INTEGER, 1}, TT_CMPI_ULT};
  tt_scalar_eval_array(&low, result_size(a), result_at(a, 0), x, y, NULL);
  tt_scalar_eval_array(adds ? &carry : &high, result_size(a), result_at(a, 1), adds ? result_at(a, 0) : x, y, NULL);
  return true;
}

TT_VECTORIZED static void add_scaled(uint64_t *restrict result, size_t count, int width, const uint64_t *base,
                                     const uint64_t *offsets, int offset_width, uint64_t scale) {
  for (size_t i = 0; i < count; i++)
    result[i] = tt_truncate_bits(base[i] + (uint64_t)tt_sign_extend(offsets[i], offset_width) * scale, width);
}

static bool run_add_pointer(actor *a, tt_op *op) {
  tt_type *pointer = tt_element_type(tt_result(op)->type);
  int64_t scale = op->kind == TT_SIMT_PTRADD ? tt_simt_ptradd_scale(op) : tt_element_bytes(pointer->element);
  add_scaled(result_at(a, 0), result_size(a), pointer->scalar.width, operand_at(a, 0), operand_at(a, 1),
             tt_element_bits(op->operands[1]->type), (uint64_t)scale);
  return true;
}

static bool run_extern(actor *a, tt_op *op) {
  const uint64_t *operands[TT_LIBDEVICE_MAX_OPERANDS] = {0};
  for (int i = 0; i < op->num_operands; i++)
    operands[i] = operand_at(a, i);
  tt_libdevice_eval(a->ins->data, result_size(a), result_at(a, 0), operands);
  if (a->machine->options.variation)
    tt_vary_library_call(a);
  return true;
}

static bool has_elements(tt_value *value, tt_scalar_type type) {
  tt_scalar_type own = tt_element_type(value->type)->scalar;
  return own.width == type.width && (own.format == type.format || type.format == TT_F16);
}

static bool prepare_extern(decoder *d, instruction *ins) {
  tt_op *op = ins->op;
  const char *symbol = tt_triton_extern_elementwise_symbol(op);
  tt_libdevice_fn *fn = tt_decoder_alloc(d, sizeof(tt_libdevice_fn));
  if (!tt_libdevice_find(symbol, fn))
    return tt_op_error(
        op, "the interpreter cannot run \"%s\": it has the functions on numbers of libdevice, and their like in OCML",
        symbol);
  bool fits = op->num_operands == fn->operand_count && has_elements(tt_result(op), fn->result);
  for (int i = 0; fits && i < op->num_operands; i++)
    fits = has_elements(op->operands[i], fn->operands[i]);
  ins->data = fn;
  return fits || tt_op_error(op, "these types are not those of libdevice's \"%s\"", symbol);
}

// Moving elements

/// Also passes on several values.
bool tt_run_move(actor *a, tt_op *op) {
  (void)op;
  for (int i = 0; i < a->ins->num_out; i++)
    memcpy(result_at(a, i), operand_at(a, i), sizeof(uint64_t) * (size_t)a->ins->out[i].size);
  return true;
}

bool tt_run_repeat(actor *a, tt_op *op) {
  (void)op;
  if (a->lanes == 1)
    return fill(a, *operand_at(a, 0));
  for (size_t i = 0; i < result_size(a); i += a->lanes)
    copy_row(a, result_at(a, 0) + i, operand_at(a, 0));
  return true;
}

bool tt_run_concat(actor *a, tt_op *op) {
  uint64_t *next = result_at(a, 0);
  for (int i = 0; i < op->num_operands; next += a->ins->in[i++].size)
    memcpy(next, operand_at(a, i), sizeof(uint64_t) * (size_t)a->ins->in[i].size);
  return true;
}

/// tt.cat and tt.reshape, whose one operand is a list of one.
static bool run_regroup(actor *a, tt_op *op) {
  tt_run_concat(a, op);
  if (a->machine->options.variation && (op->kind == TT_TRITON_CAT || tt_triton_reshape_allow_reorder(op)))
    tt_vary_order(a);
  return true;
}

static bool run_vector_bitcast(actor *a, tt_op *op) {
  int from = tt_element_bits(op->operands[0]->type), to = tt_element_bits(tt_result(op)->type);
  int64_t bits = tt_result(op)->type->num_elements * to;
  fill(a, 0);
  for (int64_t bit = 0, run; bit < bits; bit += run) {
    int source_shift = (int)(bit % from), shift = (int)(bit % to);
    run = TT_MIN(from - source_shift, to - shift);
    const uint64_t *source = operand_at(a, 0) + bit / from * a->lanes;
    uint64_t *result = result_at(a, 0) + bit / to * a->lanes;
    for (int lane = 0, lanes = a->lanes; lane < lanes; lane++)
      result[lane] |= tt_truncate_bits(source[lane] >> source_shift, (int)run) << shift;
  }
  return true;
}

static uint64_t *copy_strided(uint64_t *to, const uint64_t *from, int rank, const int64_t *shape,
                              const int64_t *strides) {
  int64_t count = rank ? *shape : 1, stride = rank ? *strides : 0;
  if (rank > 1) {
    for (int64_t i = 0; i < count; i++)
      to = copy_strided(to, from + i * stride, rank - 1, shape + 1, strides + 1);
    return to;
  }
  for (int64_t i = 0; i < count; i++)
    to[i] = from[i * stride];
  return to + count;
}

/// tt.broadcast and tt.trans walk the source with strides of their own.
static bool run_restride(actor *a, tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  int64_t strides[TT_MAX_RANK], steps[TT_MAX_RANK] = {0}, stride = 1;
  for (int dim = from->rank - 1; dim >= 0; stride *= from->shape[dim--])
    strides[dim] = from->shape[dim] == 1 ? 0 : stride;
  for (int dim = 0; dim < to->rank; dim++)
    steps[dim] = strides[op->kind == TT_TRITON_TRANS ? tt_triton_trans_order(op).at[dim] : dim];
  copy_strided(result_at(a, 0), operand_at(a, 0), to->rank, to->shape, steps);
  return true;
}

static bool run_join(actor *a, tt_op *op) {
  (void)op;
  for (size_t i = 0; i < result_size(a); i++)
    result_at(a, 0)[i] = operand_at(a, i % 2)[i / 2];
  return true;
}

static bool run_split(actor *a, tt_op *op) {
  (void)op;
  for (size_t i = 0; i < 2 * result_size(a); i++)
    result_at(a, i % 2)[i / 2] = operand_at(a, 0)[i];
  return true;
}

static bool run_gather(actor *a, tt_op *op) {
  tt_type *source = tt_triton_gather_src(op)->type, *indices = tt_triton_gather_indices(op)->type;
  int64_t axis = tt_triton_gather_axis(op), inner = 1, length = source->shape[axis];
  for (int64_t dim = axis + 1; dim < source->rank; dim++)
    inner *= source->shape[dim];
  for (int64_t i = 0; i < indices->num_elements; i++) {
    uint64_t index = operand_at(a, 1)[i];
    if (index >= (uint64_t)length)
      return tt_fault(a, 0, "index %lld is outside the %lld elements that tt.gather picks from",
                      (long long)tt_sign_extend(index, tt_element_bits(indices)), (long long)length);
    result_at(a, 0)[i] = operand_at(a, 0)[(i / inner / indices->shape[axis] * length + index) * inner + i % inner];
  }
  return true;
}

static bool run_histogram(actor *a, tt_op *op) {
  const uint64_t *values = operand_at(a, 0), *mask = operand(a, tt_triton_histogram_mask(op));
  fill(a, 0);
  for (int i = 0; i < a->ins->in->size; i++)
    if ((!mask || mask[i]) && values[i] < result_size(a))
      result_at(a, 0)[values[i]]++;
  return true;
}

static bool run_shuffle(actor *a, tt_op *op) {
  int sources[WAVE];
  tt_shuffle_mode mode = tt_simt_shuffle_mode(op);
  for (int lane = 0; lane < a->lanes; lane++) {
    int n = (int)(operand_at(a, 1)[lane] & (uint64_t)(a->lanes - 1));
    int source = mode == TT_SHUFFLE_XOR ? lane ^ n : mode == TT_SHUFFLE_UP ? lane - n : lane + n;
    sources[lane] = mode == TT_SHUFFLE_IDX ? n : source < 0 || source >= a->lanes ? lane : source;
  }
  for (size_t row = 0; row < result_size(a); row += a->lanes)
    for (int lane = 0; lane < a->lanes; lane++)
      result_at(a, 0)[row + lane] = operand_at(a, 0)[row + sources[lane]];
  return tt_require_convergence(a);
}

const meaning tt_value_meanings[] = {
    {TT_ARITH_CONSTANT, tt_run_constant, ANY_LEVEL, prepare_constant},
    {TT_ARITH_ADDUI_EXTENDED, run_extended, ANY_LEVEL, NULL},
    {TT_ARITH_MULSI_EXTENDED, run_extended, ANY_LEVEL, NULL},
    {TT_ARITH_MULUI_EXTENDED, run_extended, ANY_LEVEL, NULL},
    {TT_UB_POISON, run_query, ANY_LEVEL, NULL},
    {TT_TRITON_GET_PROGRAM_ID, run_query, ANY_LEVEL, NULL},
    {TT_TRITON_GET_NUM_PROGRAMS, run_query, ANY_LEVEL, NULL},
    {TT_TRITON_MAKE_RANGE, run_make_range, TILE_LEVEL, NULL},
    {TT_TRITON_ADDPTR, run_add_pointer, ANY_LEVEL, NULL},
    {TT_TRITON_EXTERN_ELEMENTWISE, run_extern, ANY_LEVEL, prepare_extern},
    {TT_TRITON_SPLAT, tt_run_repeat, ANY_LEVEL, NULL},
    {TT_TRITON_UNSPLAT, tt_run_move, ANY_LEVEL, NULL},
    {TT_TRITON_EXPAND_DIMS, tt_run_move, ANY_LEVEL, NULL},
    {TT_TRITON_RESHAPE, run_regroup, ANY_LEVEL, NULL},
    {TT_TRITON_BROADCAST, run_restride, TILE_LEVEL, NULL},
    {TT_TRITON_TRANS, run_restride, TILE_LEVEL, NULL},
    {TT_TRITON_CAT, run_regroup, TILE_LEVEL, NULL},
    {TT_TRITON_JOIN, run_join, TILE_LEVEL, NULL},
    {TT_TRITON_SPLIT, run_split, TILE_LEVEL, NULL},
    {TT_TRITON_GATHER, run_gather, TILE_LEVEL, NULL},
    {TT_TRITON_HISTOGRAM, run_histogram, TILE_LEVEL, NULL},
    {TT_TTG_CONVERT_LAYOUT, tt_run_move, TILE_LEVEL, NULL},
    {TT_TTG_NUM_MULTIPROCESSORS, run_query, ANY_LEVEL, NULL},
    {TT_VECTOR_BITCAST, run_vector_bitcast, ANY_LEVEL, NULL},
    {TT_SIMT_SHARED_MEMORY, run_query, ANY_LEVEL, NULL},
    {TT_SIMT_PTRADD, run_add_pointer, ANY_LEVEL, NULL},
    {TT_SIMT_CONCAT, tt_run_concat, ANY_LEVEL, NULL},
    {TT_SIMT_SHUFFLE, run_shuffle, THREAD_LEVEL, NULL},
    {TT_PTX_TRAP, run_trap, THREAD_LEVEL, NULL},
    {TT_PTX_ELECT, run_elect, THREAD_LEVEL, NULL},
    {0},
};
