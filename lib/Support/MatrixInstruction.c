// The table of matrix instructions, and the ways between its rows and layouts.

#include "tt/Support/MatrixInstruction.h"

#include "tt/Support/Containers.h"

#include <string.h>

// From the PTX ISA's sections "Matrix Fragments for mma.m8n8k4" and the like.
// clang-format off
#define QUADS(k, a, b, c) {k " m0 m1 m2", a}, {k " n0 n1 n2", b}, {"n1 n2 m0 m1 m2", c}
#define M16N8K32 QUADS("k2 k3", "k0 k1 m3 k4", "k0 k1 k4", "n0 m3"), false, false
#define M16N8K16 QUADS("k1 k2", "k0 m3 k3", "k0 k3", "n0 m3"), false, false
#define M16N8K8 QUADS("k1 k2", "k0 m3", "k0", "n0 m3"), false, false

#define VOLTA_K(x) {x "0 " x "1 p0 p1 " x "2", "k0 k1"}
#define VOLTA_OUTER(x) {"k0 k1 p0 p1 " x "2", x "0 " x "1"}
#define VOLTA(sum, ...)                                                                           \
  {TT_FAMILY_MMA, 70, 75, 0, TT_F16, sum, VOLTA_K("m"), VOLTA_K("n"), __VA_ARGS__, false, false},    \
  {TT_FAMILY_MMA, 70, 75, 0, TT_F16, sum, VOLTA_K("m"), VOLTA_OUTER("n"), __VA_ARGS__, false, true}, \
  {TT_FAMILY_MMA, 70, 75, 0, TT_F16, sum, VOLTA_OUTER("m"), VOLTA_K("n"), __VA_ARGS__, true, false}, \
  {TT_FAMILY_MMA, 70, 75, 0, TT_F16, sum, VOLTA_OUTER("m"), VOLTA_OUTER("n"), __VA_ARGS__, true, true}

// From "Matrix Arithmetic Instructions" in AMD's manuals of CDNA 2 and 3. The lowering gives v_mfma our B as its A and
// our A as its B. A lane of the result then holds part of a row, which suits stores and the A of a next dot.
#define MFMA(oldest, dropped, operand, sum, k, run, ...) \
  {TT_FAMILY_MFMA, oldest, dropped, 0, operand, sum, {"m0 m1 m2 m3 " k, run}, {"n0 n1 n2 n3 " k, run}, __VA_ARGS__, false, false}
#define RUN_OF_COLUMNS {"m0 m1 m2 m3 n2 n3", "n0 n1"}

// From Intel's cl_intel_subgroup_matrix_multiply_accumulate, for 8 rows and subgroups of 16.
#define DPAS(operand, sum, k, run, depth) \
  {TT_FAMILY_DPAS, TT_XE_HPC, 0, 0, operand, sum, {k, run "m0 m1 m2"}, {"n0 n1 n2 n3", depth}, {"n0 n1 n2 n3", "m0 m1 m2"}, false, false}

const tt_matrix_instruction tt_matrix_instructions[] = {
    {TT_FAMILY_MMA, 89, 90, 120, TT_F8E4M3FN, TT_F32, M16N8K32},
    {TT_FAMILY_MMA, 89, 90, 120, TT_F8E5M2, TT_F32, M16N8K32},
    {TT_FAMILY_MMA, 80, 0, 0, TT_INTEGER, TT_INTEGER, M16N8K32},
    {TT_FAMILY_MMA, 80, 0, 0, TT_F16, TT_F32, M16N8K16},
    {TT_FAMILY_MMA, 80, 0, 0, TT_F16, TT_F16, M16N8K16},
    {TT_FAMILY_MMA, 80, 0, 0, TT_BF16, TT_F32, M16N8K16},
    {TT_FAMILY_MMA, 80, 0, 0, TT_F32, TT_F32, QUADS("k0 k1", "m3 k2", "k2", "n0 m3"), false, false},
    {TT_FAMILY_MMA, 90, 100, 0, TT_F64, TT_F64, QUADS("k0 k1", "m3 k2", "k2", "n0 m3"), false, false},
    {TT_FAMILY_MMA, 80, 86, 0, TT_F64, TT_F64, QUADS("k0 k1", "", "", "n0"), false, false},
    {TT_FAMILY_MMA, 75, 80, 0, TT_INTEGER, TT_INTEGER, QUADS("k2 k3", "k0 k1", "k0 k1", "n0"), false, false},
    {TT_FAMILY_MMA, 75, 80, 0, TT_F16, TT_F32, M16N8K8},
    {TT_FAMILY_MMA, 75, 80, 0, TT_F16, TT_F16, M16N8K8},
    VOLTA(TT_F32, {"m0 n1 p0 p1 m2", "n0 m1 n2"}),
    VOLTA(TT_F16, {"m0 m1 p0 p1 m2", "n0 n1 n2"}),
    MFMA(TT_CDNA3, 0, TT_F8E4M3FNUZ, TT_F32, "k3 k4", "k0 k1 k2", RUN_OF_COLUMNS),
    MFMA(TT_CDNA3, 0, TT_F8E5M2FNUZ, TT_F32, "k3 k4", "k0 k1 k2", RUN_OF_COLUMNS),
    MFMA(TT_CDNA3, 0, TT_INTEGER, TT_INTEGER, "k3 k4", "k0 k1 k2", RUN_OF_COLUMNS),
    MFMA(TT_CDNA2, TT_CDNA3, TT_INTEGER, TT_INTEGER, "k2 k3", "k0 k1", RUN_OF_COLUMNS),
    MFMA(TT_CDNA2, 0, TT_F16, TT_F32, "k2 k3", "k0 k1", RUN_OF_COLUMNS),
    MFMA(TT_CDNA2, 0, TT_BF16, TT_F32, "k2 k3", "k0 k1", RUN_OF_COLUMNS),
    MFMA(TT_CDNA3, 0, TT_F32, TT_F32, "k1 k2", "k0", RUN_OF_COLUMNS),
    MFMA(TT_CDNA2, 0, TT_F32, TT_F32, "k0 k1", "", RUN_OF_COLUMNS),
    MFMA(TT_CDNA2, 0, TT_F64, TT_F64, "k0 k1", "", {"m0 m1 m2 m3 n0 n1", "n2 n3"}),
    DPAS(TT_F16, TT_F32, "k0 k1 k2 k3", "", "k0 k1 k2 k3"),
    DPAS(TT_BF16, TT_F32, "k0 k1 k2 k3", "", "k0 k1 k2 k3"),
    DPAS(TT_INTEGER, TT_INTEGER, "k1 k2 k3 k4", "k0 ", "k0 k1 k2 k3 k4"),
    {0},
};
// clang-format on

enum { BIT_CHARS = 3, MOST_BITS = 8 };

#define FOR_BITS(bit, text) for (const char *bit = (text); *bit; bit += bit[2] ? BIT_CHARS : BIT_CHARS - 1)

static int count_bits(const char *text, char letter) {
  int count = 0;
  FOR_BITS (bit, text)
    count += !letter || *bit == letter;
  return count;
}

int tt_instruction_size(const tt_matrix_instruction *instruction, char letter) {
  const tt_fragment_form *form = letter == 'k' ? &instruction->a : &instruction->c;
  return 1 << (count_bits(form->lanes, letter) + count_bits(form->registers, letter));
}

/// What each of an instruction's bits stands for: a step along K, or an index of the result.
typedef struct naming {
  const tt_tile_shape *result;
  uint32_t of[4][MOST_BITS];
  bool named[4][MOST_BITS];
} naming;

static int row_of(const char *bit) { return (int)(strchr("mnkp", *bit) - "mnkp"); }
static bool is_named(const naming *n, const char *bit) { return n->named[row_of(bit)][bit[1] - '0']; }
static void name(naming *n, const char *bit, uint32_t value) {
  n->of[row_of(bit)][bit[1] - '0'] = value;
  n->named[row_of(bit)][bit[1] - '0'] = true;
}

/// One of the three matrices.
typedef struct matrix {
  const tt_fragment_form *form;
  const tt_tile_shape *shape;
  tt_linear_map from_result;
  int inner; // the dimension K, or -1
} matrix;

static matrix operand_matrix(const tt_fragment_form *form, const tt_tile_shape *result, const tt_tile_shape *shape,
                             tt_dot_operand operand) {
  return (matrix){form, shape, tt_operand_index_map(result, shape, operand), tt_inner_dim(shape->rank, operand)};
}

static matrix result_matrix(const tt_fragment_form *form, const tt_tile_shape *shape) {
  return (matrix){form, shape, tt_linear_from_mask(tt_low_bits(tt_tile_bits(shape))), -1};
}

static tt_linear_map indices(const naming *n, const matrix *x, const char *text) {
  tt_linear_map map = {0};
  FOR_BITS (bit, text) {
    uint32_t value = n->of[row_of(bit)][bit[1] - '0'];
    tt_linear_append(&map,
                     *bit == 'k' ? tt_tile_step(x->shape, x->inner, value) : tt_linear_apply(&x->from_result, value));
  }
  return map;
}

static int dim_of(const tt_tile_shape *result, const char *bit) { return result->rank - 1 - (*bit == 'm'); }

// From layouts to a tiling.

/// Takes only the part of a basis that lies along the bit's dimension, so that a stray one fails the comparison later.
static void name_lanes(naming *n, const matrix *x, const tt_layout *layout) {
  const uint32_t *basis = layout->lane.bases;
  FOR_BITS (bit, x->form->lanes) {
    int dim = *bit == 'k' ? x->inner : dim_of(n->result, bit);
    uint32_t coordinate = tt_tile_coordinate(x->shape, *basis, dim);
    if (!is_named(n, bit))
      name(n, bit, *bit == 'p' ? *basis : *bit == 'k' ? coordinate : tt_tile_step(n->result, dim, coordinate));
    basis++;
  }
}

static uint32_t named_bits(const naming *n, char letter) {
  uint32_t bits = 0;
  for (int i = 0; i < MOST_BITS; i++)
    bits |= n->of[row_of(&letter)][i];
  return bits;
}

/// The first register along K that the instruction does not use yet, or 0.
static uint32_t free_k(const tt_layout *a, uint32_t taken) {
  for (int i = 0; i < a->reg.count; i++) {
    uint32_t k = tt_tile_coordinate(&a->shape, a->reg.bases[i], a->shape.rank - 1);
    if (k & ~taken)
      return k;
  }
  return 0;
}

static void name_registers(naming *n, const char *text, const tt_layout *a, const tt_layout *c) {
  FOR_BITS (bit, text) {
    if (is_named(n, bit))
      continue;
    uint32_t taken = named_bits(n, *bit);
    uint32_t left = tt_linear_image_bits(&c->reg) & tt_tile_mask(&c->shape, dim_of(&c->shape, bit)) & ~taken;
    name(n, bit, *bit == 'k' ? free_k(a, taken) : left & -left);
  }
}

static bool fits(const naming *n, const matrix *x, const tt_layout *layout, const tt_layout *c,
                 tt_linear_map *registers) {
  tt_linear_map lanes = indices(n, x, x->form->lanes), warps = tt_linear_compose(&x->from_result, &c->warp);
  *registers = indices(n, x, x->form->registers);
  return tt_linear_equal(&lanes, &layout->lane) && tt_linear_equal(&warps, &layout->warp) &&
         !(tt_linear_image_bits(registers) & ~tt_linear_image_bits(&layout->reg));
}

bool tt_tile_dot(const tt_matrix_instruction *instruction, const tt_layout *a, const tt_layout *b, const tt_layout *c,
                 tt_matrix_tiling *tiling) {
  naming n = {.result = &c->shape};
  matrix rows = operand_matrix(&instruction->a, &c->shape, &a->shape, TT_OPERAND_A);
  matrix columns = operand_matrix(&instruction->b, &c->shape, &b->shape, TT_OPERAND_B);
  matrix sums = result_matrix(&instruction->c, &c->shape);
  name_lanes(&n, &sums, c);
  name_lanes(&n, &rows, a);
  name_lanes(&n, &columns, b);
  name_registers(&n, instruction->b.registers, a, c);
  name_registers(&n, instruction->c.registers, a, c);

  *tiling = (tt_matrix_tiling){.instruction = instruction};
  uint32_t taken = named_bits(&n, 'k');
  if (1 << __builtin_popcount(taken) != tt_instruction_size(instruction, 'k'))
    return false;
  for (uint32_t k; (k = free_k(a, taken)); taken |= k)
    tt_linear_append(&tiling->steps, k);
  return fits(&n, &rows, a, c, &tiling->a) && fits(&n, &columns, b, c, &tiling->b) && fits(&n, &sums, c, c, &tiling->c);
}

// From an instruction to layouts.

/// Gives the bits of one letter to the coordinate's in order, but leaves room behind the run that `form` starts with,
/// to make it `run` long. Returns the number of the first coordinate bit that is left.
static int name_in_order(naming *n, const tt_matrix_instruction *instruction, char letter, const tt_fragment_form *form,
                         int run, int spare_bits) {
  int own = 0, bits = tt_log2((uint64_t)tt_instruction_size(instruction, letter));
  FOR_BITS (bit, form->registers) {
    if (bit[0] != letter || bit[1] - '0' != own)
      break;
    own++;
  }
  bool has_run = own || letter == 'k' || (letter == 'm' ? instruction->along_m : instruction->along_n);
  int room = has_run ? TT_MAX(TT_MIN(tt_log2((uint64_t)run) - own, spare_bits - bits), 0) : 0;
  for (int i = 0; i < bits; i++) {
    char bit[] = {letter, (char)('0' + i)};
    uint32_t coordinate = 1u << (i + (i >= own ? room : 0));
    name(n, bit, letter == 'k' ? coordinate : tt_tile_step(n->result, dim_of(n->result, bit), coordinate));
  }
  return bits + room;
}

static uint32_t take_step(const tt_tile_shape *shape, int dim, int *next) {
  return next[dim] < shape->bits[dim] ? tt_tile_step(shape, dim, 1u << next[dim]++) : 0;
}

/// Registers count through a run along `fastest`, then through a fragment. So one load fills whole fragments.
static tt_layout lay_out(const naming *n, const matrix *x, const tt_linear_map *warps, int fastest) {
  tt_layout layout = {*x->shape, .lane = indices(n, x, x->form->lanes),
                      .warp = tt_linear_compose(&x->from_result, warps)};
  uint32_t along = tt_tile_mask(x->shape, fastest);
  uint32_t held = tt_linear_image_bits(&layout.lane) | tt_linear_image_bits(&layout.warp), stops = held & along;
  tt_linear_map order = tt_linear_from_mask(along & ((stops & -stops) - 1)), own = indices(n, x, x->form->registers);
  order = tt_linear_concat(&order, &own);
  for (int i = 0; i < order.count + 2; i++) {
    uint32_t bits = i < order.count ? order.bases[i] : i == order.count ? along : tt_low_bits(tt_tile_bits(x->shape));
    tt_linear_map more = tt_linear_from_mask(bits & ~held);
    layout.reg = tt_linear_concat(&layout.reg, &more);
    held |= bits;
  }
  return layout;
}

tt_dot_layouts tt_layouts_for(const tt_matrix_instruction *instruction, const tt_tile_shape *shape, int64_t k,
                              const int *warps, int run) {
  int m = shape->rank - 2, n = shape->rank - 1, next[TT_MAX_RANK] = {0}, k_bits = tt_log2((uint64_t)k);
  int products = tt_log2((uint64_t)tt_instruction_size(instruction, 'p'));
  int rows = shape->bits[m] - tt_log2((uint64_t)warps[m]), columns = shape->bits[n] - tt_log2((uint64_t)warps[n]);
  naming names = {.result = shape};
  next[m] = name_in_order(&names, instruction, 'm', &instruction->a, run, rows - products / 2);
  next[n] = name_in_order(&names, instruction, 'n', &instruction->b, run, columns - products / 2);
  name_in_order(&names, instruction, 'k', &instruction->a, instruction->along_m || products ? 1 : run, k_bits);
  for (int i = 0; i < products; i++) {
    int dim = next[m] < rows && (i % 2 == 0 || next[n] >= columns) ? m : n;
    name(&names, (char[]){'p', (char)('0' + i)}, take_step(shape, dim, next));
  }
  if (instruction->family == TT_FAMILY_DPAS) { // block loads need a subgroup's rows and columns to be neighbours
    next[m] = TT_MAX(next[m], rows);
    next[n] = TT_MAX(next[n], columns);
  }
  tt_linear_map warp = {0};
  for (int dim = n; dim >= 0; dim--)
    for (int i = 0; i < tt_log2((uint64_t)warps[dim]); i++)
      tt_linear_append(&warp, take_step(shape, dim, next));

  tt_tile_shape a_shape = *shape, b_shape = *shape;
  a_shape.bits[n] = b_shape.bits[m] = (uint8_t)k_bits;
  matrix a = operand_matrix(&instruction->a, shape, &a_shape, TT_OPERAND_A);
  matrix b = operand_matrix(&instruction->b, shape, &b_shape, TT_OPERAND_B), c = result_matrix(&instruction->c, shape);
  return (tt_dot_layouts){lay_out(&names, &a, &warp, instruction->along_m ? m : n),
                          lay_out(&names, &b, &warp, instruction->along_n ? n : m), lay_out(&names, &c, &warp, n)};
}
