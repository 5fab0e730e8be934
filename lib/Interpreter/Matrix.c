// Dots of tiles, and the vendors' matrix instructions. Floats are summed in double and rounded once for each op. The
// fragments and descriptors follow the tables of the PTX ISA and of AMD's and Intel's manuals, and share no code with
// the layouts that passes use.

#include "Engine.h"

#include <math.h>

/// Row-major matrices of elements' bits. `c` is also the result.
typedef struct product {
  int m, n, k;
  uint64_t *a, *b, *c;
} product;

static const tt_scalar_type f64 = {TT_F64, 64}, i64 = {TT_INTEGER, 64};

static product make_product(actor *a, int64_t batch, int64_t m, int64_t n, int64_t k) {
  product p = {(int)m, (int)n, (int)k, tt_scratch(a, (size_t)(batch * (m * k + k * n + m * n))), NULL, NULL};
  p.b = p.a + batch * m * k;
  p.c = p.b + batch * k * n;
  return p;
}

static void convert(uint64_t *elements, int64_t count, tt_scalar_type from, tt_scalar_type to) {
  tt_scalar_fn fn = {from.format == TT_INTEGER ? TT_EVAL_EXTSI : TT_EVAL_CONVERTF, from, to, 0};
  tt_scalar_eval_array(&fn, (size_t)count, elements, elements, NULL, NULL);
}

TT_VECTORIZED static void accumulate(uint64_t *restrict c, const uint64_t *restrict a, const uint64_t *restrict b,
                                     int rows, int columns, int depth, bool is_float) {
  for (int row = 0; row < rows; row++, c += columns) {
    for (int k = 0; k < depth; k++) {
      uint64_t factor = a[row * depth + k];
      const uint64_t *factors = b + k * columns;
      if (is_float)
        for (int i = 0; i < columns; i++)
          c[i] = tt_f64_bits(tt_f64_of(c[i]) + tt_f64_of(factor) * tt_f64_of(factors[i]));
      else
        for (int i = 0; i < columns; i++)
          c[i] += factor * factors[i];
    }
  }
}

static bool multiply(actor *a, product p, int64_t batch, tt_scalar_type a_type, tt_scalar_type b_type,
                     tt_scalar_type c_type) {
  bool is_float = c_type.format != TT_INTEGER;
  if (is_float != (a_type.format != TT_INTEGER) || is_float != (b_type.format != TT_INTEGER))
    return tt_fault(a, ALL_LANES, "a dot cannot mix integers and floats");
  tt_scalar_type wide = is_float ? f64 : i64;
  convert(p.a, batch * p.m * p.k, a_type, wide);
  convert(p.b, batch * p.k * p.n, b_type, wide);
  for (int64_t i = 0; i < batch * p.m * p.n; i++) // c may be marked as in flight
    p.c[i] = tt_truncate_bits(p.c[i], c_type.width);
  convert(p.c, batch * p.m * p.n, c_type, wide);
  for (int64_t i = 0; i < batch; i++) {
    uint64_t *x = p.a + i * p.m * p.k, *y = p.b + i * p.k * p.n, *sums = p.c + i * p.m * p.n;
    bool varies = is_float && a->machine->options.variation;
    double *errors = varies ? tt_dot_errors(a, p.m, p.n, p.k, x, y, sums, a_type, c_type.format) : NULL;
    accumulate(sums, x, y, p.m, p.n, p.k, is_float);
    tt_vary_sums(a->machine, sums, errors);
    arrfree(errors);
  }
  convert(p.c, batch * p.m * p.n, wide, c_type);
  return true;
}

static tt_scalar_type scalar_of(const tt_value *value) { return tt_element_type(value->type)->scalar; }

// Tiles

static int64_t last_size(const tt_type *type, int from_end) { return type->shape[type->rank - 1 - from_end]; }

/// Operands 0 to 2 of every dot are a, b and c.
static bool fetch_tile(actor *a, int index, uint64_t *elements, bool stays_in_flight) {
  tt_type *type = a->ins->op->operands[index]->type;
  if (!tt_is_memdesc(type))
    return memcpy(elements, operand_at(a, index), sizeof(uint64_t) * (size_t)type->num_elements);
  if (!tt_read_buffer(a, type, *operand_at(a, index), elements))
    return false;
  if (stays_in_flight)
    tt_enqueue(a, DOT_QUEUE, *operand_at(a, index), buffer_bytes(type));
  return true;
}

static bool give_tile(actor *a, product p) {
  return memcpy(result_at(a, 0), p.c, sizeof(uint64_t) * (size_t)a->ins->out->size);
}

static bool run_dot(actor *a, tt_op *op) {
  tt_value *const *x = op->operands;
  int64_t m = last_size(x[2]->type, 1), n = last_size(x[2]->type, 0), batch = x[2]->type->num_elements / (m * n);
  product p = make_product(a, batch, m, n, last_size(x[0]->type, 0));
  if (!fetch_tile(a, 0, p.a, true) || !fetch_tile(a, 1, p.b, true) || !fetch_tile(a, 2, p.c, false))
    return false;
  const uint64_t *use_c = op->kind == TT_TRITON_DOT ? NULL : operand(a, tt_ttng_warp_group_dot_use_c(op));
  if (use_c && !*use_c)
    memset(p.c, 0, sizeof(uint64_t) * (size_t)a->ins->out->size);
  return multiply(a, p, batch, scalar_of(x[0]), scalar_of(x[1]), scalar_of(x[2])) && give_tile(a, p);
}

static bool run_warp_group_dot(actor *a, tt_op *op) {
  if (!run_dot(a, op))
    return false;
  bool is_async = tt_ttng_warp_group_dot_is_async(op);
  if (is_async)
    tt_mark_in_flight(a);
  tt_commit_group(a, DOT_QUEUE);
  return is_async || tt_wait_for_groups(a, DOT_QUEUE, 0);
}

/// The 6-bit formats of the microscaling specification, which have neither infinities nor NaN.
static double decode_six_bits(uint64_t bits, int mantissa, int bias) {
  int exponent = (int)(bits & 31) >> mantissa, fraction = (int)bits & ((1 << mantissa) - 1);
  return ldexp(fraction | !!exponent << mantissa, exponent + !exponent - bias - mantissa) * (bits & 32 ? -1 : 1);
}

static double decode_scaled(tt_scaled_format format, uint64_t bits) {
  switch (format) {
  case TT_SCALED_E4M3: return tt_float_to_double(TT_F8E4M3FN, bits & 0xff);
  case TT_SCALED_E5M2: return tt_float_to_double(TT_F8E5M2, bits & 0xff);
  case TT_SCALED_E2M3: return decode_six_bits(bits, 3, 1);
  case TT_SCALED_E3M2: return decode_six_bits(bits, 2, 3);
  case TT_SCALED_E2M1: return tt_float_to_double(TT_F4E2M1FN, bits & 15);
  default: return tt_float_to_double(format == TT_SCALED_BF16 ? TT_BF16 : TT_F16, bits & 0xffff);
  }
}

/// Unpacks operand `index` to batch x rows x columns. Two e2m1 values share a byte, the first in the low half, and the
/// scales of either operand have K last.
static void unpack_scaled(actor *a, int index, tt_scaled_format format, tt_value *scale, int64_t batch, int64_t rows,
                          int64_t columns, uint64_t *out) {
  tt_type *type = a->ins->op->operands[index]->type;
  int64_t down = rows / last_size(type, 1), across = columns / last_size(type, 0);
  int64_t depth = index ? rows : columns;
  int64_t groups = scale ? last_size(scale->type, 0) : 1;
  tt_number_format scale_format = scale && tt_is_float_like(scale->type) ? scalar_of(scale).format : TT_F8E8M0FNU;
  for (int64_t i = 0; i < batch * rows * columns; i++) {
    int64_t row = i / columns, column = i % columns;
    uint64_t bits = operand_at(a, index)[row / down * (columns / across) + column / across];
    double value = decode_scaled(format, bits >> 4 * (row % down + column % across));
    int64_t line = index ? row / rows * columns + column : row, k = index ? row % rows : column;
    if (scale)
      value *= tt_float_to_double(scale_format, operand(a, scale)[line * groups + k / (depth / groups)]);
    out[i] = tt_f64_bits(value);
  }
}

static bool run_dot_scaled(actor *a, tt_op *op) {
  tt_value *c = tt_triton_dot_scaled_c(op);
  tt_scaled_format a_format = tt_triton_dot_scaled_a_elem_type(op), b_format = tt_triton_dot_scaled_b_elem_type(op);
  int64_t m = last_size(c->type, 1), n = last_size(c->type, 0), batch = c->type->num_elements / (m * n);
  int64_t k = last_size(op->operands[0]->type, 0)
              << (a_format == TT_SCALED_E2M1 && tt_triton_dot_scaled_lhs_k_pack(op));
  product p = make_product(a, batch, m, n, k);
  unpack_scaled(a, 0, a_format, tt_triton_dot_scaled_a_scale(op), batch, m, k, p.a);
  unpack_scaled(a, 1, b_format, tt_triton_dot_scaled_b_scale(op), batch, k, n, p.b);
  return fetch_tile(a, 2, p.c, false) && multiply(a, p, batch, f64, f64, scalar_of(c)) && give_tile(a, p);
}

// Fragments. The ISA calls lane / 4 the group, and lane % 4 the thread in the group.

enum { WARP_ROWS = 16, MMA_COLUMNS = 8, ROW_BYTES = 16, WGMMA_DEPTH_BYTES = 32 };

/// The engine ignores the low 13 bits of a tf32 operand.
static uint64_t operand_mask(tt_scalar_type type) { return type.format == TT_F32 ? ~UINT64_C(0x1fff) : ~UINT64_C(0); }
static int per_register(tt_scalar_type type) { return TT_MAX(32 / type.width, 1); }

/// Registers alternate between rows `group` and `group + 8`, and each pair moves on along K.
static void gather_a(product p, const uint64_t *fragment, tt_scalar_type type) {
  int run = per_register(type);
  for (int i = 0; i < p.m * p.k / WARP; i++, fragment += WARP) {
    uint64_t *first = p.a + (i / run % 2 * 8) * p.k + i / run / 2 * 4 * run + i % run;
    for (int lane = 0; lane < WARP; lane++)
      first[lane / 4 * p.k + lane % 4 * run] = fragment[lane] & operand_mask(type);
  }
}

/// A thread holds part of column `group`, and each register moves on along K.
static void gather_b(product p, const uint64_t *fragment, tt_scalar_type type) {
  int run = per_register(type);
  for (int i = 0; i < p.k * MMA_COLUMNS / WARP; i++, fragment += WARP) {
    uint64_t *first = p.b + (i / run * 4 * run + i % run) * p.n;
    for (int lane = 0; lane < WARP; lane++)
      first[lane % 4 * run * p.n + lane / 4] = fragment[lane] & operand_mask(type);
  }
}

/// Of each 8 columns, a thread holds two neighbours in row `group`, then in row `group + 8`.
static uint64_t *accumulator_at(product p, int i, int lane) {
  return p.c + (lane / 4 + i / 2 % 2 * 8) * p.n + i / 4 * 8 + lane % 4 * 2 + i % 2;
}

static bool accumulate_fragment(actor *a, product p, tt_scalar_type a_type, tt_scalar_type b_type,
                                const uint64_t *use_c) {
  const uint64_t *c = operand_at(a, 2);
  uint64_t *d = result_at(a, 0);
  for (int i = 0; i < p.m * p.n / WARP; i++)
    for (int lane = 0; lane < WARP; lane++)
      *accumulator_at(p, i, lane) = !use_c || use_c[lane] ? c[i * WARP + lane] : 0;
  if (!tt_require_convergence(a) || !multiply(a, p, 1, a_type, b_type, scalar_of(tt_result(a->ins->op))))
    return false;
  for (int i = 0; i < p.m * p.n / WARP; i++)
    for (int lane = 0; lane < WARP; lane++)
      d[i * WARP + lane] = *accumulator_at(p, i, lane);
  return true;
}

/// Element i of a thread's fragment in m8n8k4 of f16, as an index of 8 x 4. Lanes 4 q to 4 q + 3 and the four that are
/// 16 further on compute product q, and the upper ones have rows or columns 4 to 7.
static int volta_operand(int lane, int i, bool across) {
  return (lane / 16 * 4 + (across ? i : lane % 4)) * 4 + (across ? lane % 4 : i);
}

static int volta_accumulator(int lane, int i, bool is_f32) {
  int row = is_f32 ? (lane & 1) + (i & 2) : lane % 4, column = is_f32 ? (i & 4) + (lane & 2) + (i & 1) : i;
  return (lane / 16 * 4 + row) * 8 + column;
}

static bool run_volta_mma(actor *a, tt_op *op) {
  tt_scalar_type factor = scalar_of(tt_ptx_mma_a(op)), sum = scalar_of(tt_result(op));
  product p = make_product(a, 4, 8, 8, 4);
  for (int lane = 0; lane < WARP; lane++) {
    int q = lane / 4 % 4;
    for (int i = 0; i < 4; i++) {
      int at = volta_operand(lane, i, tt_ptx_mma_b_by_rows(op));
      p.a[q * 32 + volta_operand(lane, i, tt_ptx_mma_a_by_columns(op))] = operand_at(a, 0)[i * WARP + lane];
      p.b[q * 32 + at % 4 * 8 + at / 4] = operand_at(a, 1)[i * WARP + lane];
    }
    for (int i = 0; i < 8; i++)
      p.c[q * 64 + volta_accumulator(lane, i, sum.format == TT_F32)] = operand_at(a, 2)[i * WARP + lane];
  }
  if (!tt_require_convergence(a) || !multiply(a, p, 4, factor, factor, sum))
    return false;
  for (int i = 0; i < 8; i++)
    for (int lane = 0; lane < WARP; lane++)
      result_at(a, 0)[i * WARP + lane] = p.c[lane / 4 % 4 * 64 + volta_accumulator(lane, i, sum.format == TT_F32)];
  return true;
}

/// The fragments of m8n8 are the first halves of those of m16n8.
static bool run_mma(actor *a, tt_op *op) {
  int rows = (int)tt_result(op)->type->num_elements * WARP / MMA_COLUMNS;
  if (rows > WARP_ROWS)
    return run_volta_mma(a, op);
  tt_scalar_type a_type = scalar_of(tt_ptx_mma_a(op)), b_type = scalar_of(tt_ptx_mma_b(op));
  product p = make_product(a, 1, rows, MMA_COLUMNS, a->ins->in->size / rows);
  gather_a(p, operand_at(a, 0), a_type);
  gather_b(p, operand_at(a, 1), b_type);
  return accumulate_fragment(a, p, a_type, b_type, NULL);
}

/// The address of the 16 bytes at `piece` along the contiguous dimension and `line` along the other, by the ISA's
/// canonical layouts. Without swizzling, both are made of 8 x 16-byte core matrices.
static uint64_t piece_address(uint64_t descriptor, bool k_major, int line, int piece) {
  uint64_t start = (descriptor & 0x3fff) << 4, leading = (descriptor >> 16 & 0x3fff) << 4;
  uint64_t stride = (descriptor >> 32 & 0x3fff) << 4, base_offset = (descriptor >> 49 & 7) << 7;
  int swizzle = descriptor >> 62 ? 256 >> (descriptor >> 62) : 0, byte = piece * ROW_BYTES;
  if (!swizzle)
    return start + line % 8 * ROW_BYTES + line / 8 * (k_major ? stride : leading) +
           piece * (k_major ? leading : stride);
  start += line % 8 * swizzle + line / 8 * stride;
  start += k_major ? (uint64_t)byte : byte % swizzle + byte / swizzle * leading;
  return swizzled(start - base_offset, swizzle) + base_offset;
}

/// A matrix in shared memory: `count` rows of A or columns of B from `first`, which go to `out` with these steps.
typedef struct shared_matrix {
  const uint64_t *descriptors;
  tt_scalar_type type;
  bool k_major;
  int first, count;
  uint64_t *out;
  int mn_step, k_step;
} shared_matrix;

static bool read_matrix(actor *a, shared_matrix x) {
  for (int lane = 1; lane < WARP; lane++)
    if (x.descriptors[lane] != x.descriptors[0])
      return tt_fault(a, lane, "the threads of a warp give different matrix descriptors");
  int size = x.type.width / 8, run = ROW_BYTES / size, depth = WGMMA_DEPTH_BYTES / size;
  int along = x.k_major ? x.k_step : x.mn_step, across = x.k_major ? x.mn_step : x.k_step;
  int first_line = x.k_major ? x.first : 0, first_piece = x.k_major ? 0 : x.first / run;
  uint64_t mask = operand_mask(x.type);
  for (int line = 0; line < (x.k_major ? x.count : depth); line++) {
    for (int piece = 0; piece < (x.k_major ? depth : x.count) / run; piece++) {
      uint64_t address = piece_address(*x.descriptors, x.k_major, first_line + line, first_piece + piece);
      const uint8_t *bytes =
          tt_read_shared(a, (shared_access){NULL, address, ROW_BYTES, ALL_LANES, ACCESS_PROXY, NULL});
      if (!bytes)
        return false;
      tt_enqueue(a, DOT_QUEUE, address, ROW_BYTES);
      for (int i = 0; i < run; i++)
        x.out[line * across + (piece * run + i) * along] = load_element(bytes + i * size, size) & mask;
    }
  }
  return true;
}

/// Each warp of a group computes 16 of the 64 rows.
static bool run_wgmma(actor *a, tt_op *op) {
  tt_scalar_type a_type = tt_ptx_wgmma_a_type(op)->scalar, b_type = tt_ptx_wgmma_b_type(op)->scalar;
  product p = make_product(a, 1, WARP_ROWS, a->ins->out->size / WARP_ROWS, WGMMA_DEPTH_BYTES * 8 / a_type.width);
  shared_matrix rows = {operand_at(a, 0), a_type, !tt_ptx_wgmma_trans_a(op), a->warp % 4 * p.m, p.m, p.a, p.k, 1};
  shared_matrix columns = {operand_at(a, 1), b_type, !tt_ptx_wgmma_trans_b(op), 0, p.n, p.b, 1, p.n};
  if ((a->warp | 3) >= a->machine->warps)
    return tt_fault(a, ALL_LANES, "ptx.wgmma needs a whole group of four warps");
  if (tt_is_vector(tt_ptx_wgmma_a(op)->type))
    gather_a(p, operand_at(a, 0), a_type);
  else if (!read_matrix(a, rows))
    return false;
  if (!read_matrix(a, columns) || !accumulate_fragment(a, p, a_type, b_type, operand(a, tt_ptx_wgmma_use_c(op))))
    return false;
  tt_mark_in_flight(a);
  return true;
}

// ldmatrix and stmatrix. Lane 8 * i + r gives the address of row r of matrix i. A thread's register i holds elements
// 2 * (lane % 4) and the next of that matrix's row `group`, or with `trans`, of its column `group`.

typedef uint8_t matrices[WARP][ROW_BYTES];

/// Byte `at` of a thread's registers.
static uint8_t *register_byte(matrices rows, int lane, int at, bool trans) {
  int group = lane / 4, element = lane % 4 * 2 + at / 2 % 2;
  return &rows[at / 4 * 8 + (trans ? element : group)][(trans ? group : element) * 2 + at % 2];
}

static bool run_ldmatrix(actor *a, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  int size = tt_element_bytes(type), total = (int)type->num_elements * size, part = TT_MIN(size, 2);
  bool trans = tt_ptx_ldmatrix_trans(op);
  matrices rows;
  for (int row = 0; row < 2 * total; row++) {
    const uint8_t *bytes =
        tt_read_shared(a, (shared_access){NULL, operand_at(a, 0)[row], ROW_BYTES, ALL_LANES, 0, NULL});
    if (!bytes)
      return false;
    memcpy(rows[row], bytes, ROW_BYTES);
  }
  memset(result_at(a, 0), 0, sizeof(uint64_t) * (size_t)a->ins->out->size);
  for (int at = 0; at < total; at += part) {
    uint64_t *words = result_at(a, 0) + at / size * WARP;
    for (int lane = 0, shift = at % size * 8; lane < WARP; lane++)
      words[lane] |= load_element(register_byte(rows, lane, at, trans), part) << shift;
  }
  return tt_require_convergence(a);
}

static bool run_stmatrix(actor *a, tt_op *op) {
  tt_type *type = tt_ptx_stmatrix_value(op)->type;
  int size = tt_element_bytes(type), total = (int)type->num_elements * size;
  bool trans = tt_ptx_stmatrix_trans(op);
  matrices rows;
  for (int at = 0; at < total; at++) {
    const uint64_t *words = operand_at(a, 1) + at / size * WARP;
    for (int lane = 0, shift = at % size * 8; lane < WARP; lane++)
      *register_byte(rows, lane, at, trans) = (uint8_t)(words[lane] >> shift);
  }
  for (int row = 0; row < 2 * total; row++)
    if (!tt_write_shared(a, (shared_access){NULL, operand_at(a, 0)[row], ROW_BYTES, ALL_LANES, 0, NULL}, rows[row]))
      return false;
  return tt_require_convergence(a);
}

static bool prepare_matrices(decoder *d, instruction *ins) {
  (void)d;
  tt_op *op = ins->op;
  tt_type *type = (op->num_results ? tt_result(op) : tt_ptx_stmatrix_value(op))->type;
  return tt_element_bits(type) >= 8 || tt_op_error(op, "%s moves elements of whole bytes", op->info->name);
}

// v_mfma, by the general layouts in "Matrix Arithmetic Instructions" of AMD's manuals of CDNA 2 and 3.

enum { MFMA_SIZE = 16 };

/// The word that holds element (i, j) of C or D. A lane holds groups of four rows, or of one for f64.
static int mfma_output(int i, int j, tt_scalar_type type) {
  int height = type.width == 64 ? 1 : 4, groups = WAVE / MFMA_SIZE;
  int item = i % height + height * (i / (height * groups)), lane = j + MFMA_SIZE * (i / height % groups);
  return item * WAVE + lane;
}

/// xf32 is cut to the bits of tf32. gfx90a reads a denormal f16 or bf16 as zero.
static uint64_t mfma_input(uint64_t bits, tt_scalar_type type, int run, bool flushes) {
  if (flushes && type.width == 16 && !(bits & (type.format == TT_F16 ? 0x7c00 : 0x7f80)))
    return bits & 0x8000;
  return run > 1 ? bits & operand_mask(type) : bits;
}

static bool run_mfma(actor *a, tt_op *op) {
  tt_scalar_type factor = scalar_of(tt_amdgcn_mfma_a(op)), sum = scalar_of(tt_result(op));
  int run = a->ins->in->size / WAVE;
  bool flushes = *(const bool *)a->ins->data;
  product p = make_product(a, 1, MFMA_SIZE, MFMA_SIZE, run * WAVE / MFMA_SIZE);
  for (int i = 0; i < MFMA_SIZE; i++) {
    for (int k = 0; k < p.k; k++) {
      int word = k % run * WAVE + i + MFMA_SIZE * (k / run);
      p.a[i * p.k + k] = mfma_input(operand_at(a, 0)[word], factor, run, flushes);
      p.b[k * p.n + i] = mfma_input(operand_at(a, 1)[word], factor, run, flushes);
    }
    for (int j = 0; j < MFMA_SIZE; j++)
      p.c[i * p.n + j] = operand_at(a, 2)[mfma_output(i, j, sum)];
  }
  if (!tt_require_convergence(a) || !multiply(a, p, 1, factor, factor, sum))
    return false;
  for (int i = 0; i < MFMA_SIZE * MFMA_SIZE; i++)
    result_at(a, 0)[mfma_output(i / MFMA_SIZE, i % MFMA_SIZE, sum)] = p.c[i];
  return true;
}

static bool prepare_mfma(decoder *d, instruction *ins) {
  if (tt_warp_size(ins->op) != WAVE)
    return tt_op_error(ins->op, "amdgcn.mfma needs AMD's waves of %d lanes", WAVE);
  bool *flushes = tt_decoder_alloc(d, sizeof *flushes);
  *flushes = !strcmp(tt_inherited_attr(ins->op, TT_TARGET_ATTR)->text, "gfx90a");
  ins->data = flushes;
  return true;
}

// Intel's dpas, by "Mapping Matrix Data to Invocations" of SPV_INTEL_subgroup_matrix_multiply_accumulate.

static tt_scalar_type dpas_factor_type(const tt_value *factor) {
  tt_scalar_type type = scalar_of(factor);
  return factor->type->element->signedness == TT_UNSIGNED ? i64 : type;
}

/// On whole matrices, which every lane has.
static bool run_subgroup_dpas(actor *a, tt_op *op) {
  tt_value *lhs = tt_xegpu_dpas_lhs(op), *rhs = tt_xegpu_dpas_rhs(op);
  const uint64_t *acc = operand(a, tt_xegpu_dpas_acc(op));
  int64_t m = lhs->type->shape[0], n = rhs->type->shape[1], factor = rhs->type->rank == 3 ? rhs->type->shape[2] : 1;
  product p = make_product(a, 1, m, n, lhs->type->num_elements / m);
  FOR_ACTIVE_LANES (lane, a) {
    for (int64_t i = 0; i < m * p.k; i++)
      p.a[i] = operand_at(a, 0)[i * a->lanes + lane] & operand_mask(scalar_of(lhs));
    for (int64_t i = 0; i < p.k * n; i++)
      p.b[(i / (n * factor) * factor + i % factor) * n + i / factor % n] =
          operand_at(a, 1)[i * a->lanes + lane] & operand_mask(scalar_of(rhs));
    for (int64_t i = 0; i < m * n; i++)
      p.c[i] = acc ? acc[i * a->lanes + lane] : 0;
    if (!multiply(a, p, 1, dpas_factor_type(lhs), dpas_factor_type(rhs), scalar_of(tt_result(op))))
      return false;
    for (int64_t i = 0; i < m * n; i++)
      result_at(a, 0)[i * a->lanes + lane] = p.c[i];
  }
  return true;
}

/// A lane gives a column of B and of C. Of A it gives one column, or two neighbours if K is twice the lanes.
static bool run_dpas(actor *a, tt_op *op) {
  int lanes = a->lanes;
  product p = make_product(a, 1, a->ins->out->size / lanes, lanes, a->ins->in[1].size / lanes);
  for (int row = 0, run = p.k / lanes; row < p.m; row++)
    for (int k = 0; k < p.k; k++)
      p.a[row * p.k + k] = operand_at(a, 0)[(row * run + k % run) * lanes + k / run];
  memcpy(p.b, operand_at(a, 1), sizeof(uint64_t) * (size_t)a->ins->in[1].size);
  memcpy(p.c, operand_at(a, 2), sizeof(uint64_t) * (size_t)a->ins->in[2].size);
  tt_scalar_type factor = scalar_of(tt_xe_dpas_a(op));
  return tt_require_convergence(a) && multiply(a, p, 1, factor, factor, scalar_of(tt_result(op))) && give_tile(a, p);
}

static bool run_matrix_descriptor(actor *a, tt_op *op) {
  const uint64_t *low = operand(a, tt_ptx_matrix_descriptor_low(op)),
                 *high = operand(a, tt_ptx_matrix_descriptor_high(op));
  FOR_ACTIVE_LANES (lane, a)
    result_at(a, 0)[lane] = high[lane] << 32 | low[lane];
  return true;
}

const meaning tt_matrix_meanings[] = {
    {TT_XE_DPAS, run_dpas, THREAD_LEVEL, tt_prepare_subgroup},
    {TT_XEGPU_DPAS, run_subgroup_dpas, ANY_LEVEL, NULL},
    {TT_AMDGCN_MFMA, run_mfma, THREAD_LEVEL, prepare_mfma},
    {TT_TRITON_DOT, run_dot, TILE_LEVEL, NULL},
    {TT_TRITON_DOT_SCALED, run_dot_scaled, TILE_LEVEL, NULL},
    {TT_TTNG_WARP_GROUP_DOT, run_warp_group_dot, TILE_LEVEL, NULL},
    {TT_PTX_MMA, run_mma, THREAD_LEVEL, NULL},
    {TT_PTX_MATRIX_DESCRIPTOR, run_matrix_descriptor, THREAD_LEVEL, NULL},
    {TT_PTX_WGMMA, run_wgmma, THREAD_LEVEL, NULL},
    {TT_PTX_LDMATRIX, run_ldmatrix, THREAD_LEVEL, prepare_matrices},
    {TT_PTX_STMATRIX, run_stmatrix, THREAD_LEVEL, prepare_matrices},
    {0},
};
