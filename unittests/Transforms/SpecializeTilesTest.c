// Builds matmuls that address their tiles in random ways, and runs each with and without its variant on random sizes,
// strides, offsets and grids. Many of those break one of the guard's conditions. Memory must end up the same.

#include "../Support/RandomLayouts.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Verifier.h"
#include "tt/Interpreter/Interpreter.h"
#include "tt/Transforms/Common/Passes.h"
#include "tt/Transforms/Triton/Passes.h"

#include <stdlib.h>
#include <string.h>

enum { KERNELS = 150, LAUNCHES = 12, FLOATS = 1 << 16, BM = 16, BN = 8, BK = 8, GROUP = 2 };

enum { A, B, C, MATRICES };
/// Each matrix has a pointer, two strides and a batch stride. The first row, step along K and batch are offsets.
enum { POINTER = 0, MAJOR = 3, MINOR = 6, BATCH = 9, M = 12, N, K, FIRST_ROW, FIRST_K, FIRST_BATCH, PARAMETERS };

typedef enum bounding { BELOW, AT_MOST, BETWEEN, UNSIGNED, UNMASKED, REMAINDER, MINIMUM, WHERE, BOUNDINGS } bounding;
typedef enum stepping { POINTERS, OFFSETS, AFRESH, BACKWARD, STEPPINGS } stepping;
typedef enum ordering { PLAIN, GROUPED, REVERSED, PERSISTENT, ORDERINGS } ordering;

typedef struct style {
  bool column_major[MATRICES], unit_parameter, wide, batched, counts_trips, mixes_rows, skips_programs;
  bool has_one_row; // M is the constant 1, and `rows % M` is folded
  bounding rows, columns, depth, stored;
  stepping stepping;
  ordering ordering;
} style;

typedef struct kernel {
  style style;
  tt_builder b;
  tt_value **args;
} kernel;

static int choose(unsigned *seed, int count) { return (int)random_below(seed, (uint32_t)count); }

static style random_style(unsigned *seed) {
  style s = {0};
  bool *flags[] = {&s.column_major[A], &s.column_major[B], &s.column_major[C], &s.unit_parameter, &s.wide,
                   &s.batched,         &s.counts_trips};
  for (int i = 0; i < TT_COUNT(flags); i++)
    *flags[i] = choose(seed, 2);
  s.mixes_rows = !choose(seed, 4);
  s.skips_programs = !choose(seed, 4);
  s.rows = choose(seed, BOUNDINGS);
  s.columns = choose(seed, BOUNDINGS);
  s.depth = choose(seed, REMAINDER + 1);
  s.stored = choose(seed, UNMASKED + 1);
  s.stepping = choose(seed, STEPPINGS);
  s.ordering = choose(seed, ORDERINGS);
  s.has_one_row =
      s.rows >= REMAINDER && !s.mixes_rows && s.stored != UNMASKED && !s.column_major[A] && !choose(seed, 2);
  return s;
}

static tt_type *tile(int64_t rows, int64_t columns, tt_type *element) {
  return tt_tensor_type(2, (int64_t[]){rows, columns}, element, NULL);
}

/// `value` in the shape of `like`.
static tt_value *spread(kernel *k, tt_value *value, tt_type *like) {
  tt_type *type = tt_with_element(like, tt_element_type(value->type));
  return tt_is_tensor(value->type) ? tt_triton_broadcast(&k->b, type, value) : tt_triton_splat(&k->b, type, value);
}

static tt_value *times(kernel *k, tt_value *value, int64_t factor) {
  return tt_arith_muli(&k->b, value, tt_constant_int(&k->b, value->type, factor));
}

static tt_value *plus(kernel *k, tt_value *value, int64_t number) {
  return tt_arith_addi(&k->b, value, tt_constant_int(&k->b, value->type, number));
}

static tt_value *tiles_in(kernel *k, tt_value *size, int64_t extent) {
  tt_value *padded = plus(k, size, extent - 1);
  return tt_arith_divsi(&k->b, padded, tt_constant_i32(&k->b, extent));
}

/// start, start + 1 and so on, along one of two dimensions.
static tt_value *indices(kernel *k, tt_value *start, int64_t count, int dim) {
  tt_type *i32 = tt_i32(k->b.ctx);
  tt_value *range = tt_triton_make_range(&k->b, tt_tensor_type(1, &count, i32, NULL), 0, count);
  range = tt_arith_addi(&k->b, spread(k, start, range->type), range);
  return tt_triton_expand_dims(&k->b, dim ? tile(1, count, i32) : tile(count, 1, i32), range, !dim);
}

static tt_value *both(kernel *k, tt_value *a, tt_value *b, tt_type *like) {
  a = a ? spread(k, a, like) : NULL;
  b = b ? spread(k, b, like) : NULL;
  return a && b ? tt_arith_andi(&k->b, a, b) : a ? a : b;
}

static tt_value *mask_of(kernel *k, tt_value *index, tt_value *size, bounding how) {
  size = spread(k, size, index->type);
  if (how == AT_MOST)
    return tt_arith_cmpi(&k->b, TT_CMPI_SGE, plus(k, size, -1), index);
  if (how >= UNMASKED)
    return NULL;
  tt_value *below = tt_arith_cmpi(&k->b, how == UNSIGNED ? TT_CMPI_ULT : TT_CMPI_SLT, index, size);
  if (how != BETWEEN)
    return below;
  return both(k, below, tt_arith_cmpi(&k->b, TT_CMPI_SGE, index, tt_constant_int(&k->b, index->type, 0)), index->type);
}

static tt_value *wrapped(kernel *k, tt_value *index, tt_value *size, bounding how) {
  tt_value *limit = spread(k, size, index->type), *zero = tt_constant_int(&k->b, index->type, 0);
  switch (how) {
  case REMAINDER: return tt_arith_remsi(&k->b, index, limit);
  case MINIMUM: return tt_arith_minsi(&k->b, index, plus(k, limit, -1));
  case WHERE: return tt_arith_select(&k->b, mask_of(k, index, size, BELOW), index, zero);
  default: return index;
  }
}

static tt_value *scaled(kernel *k, tt_value *index, tt_value *stride) {
  tt_type *type = k->style.wide ? tt_i64(k->b.ctx) : tt_i32(k->b.ctx);
  index = tt_cast_int(&k->b, index, type);
  stride = tt_cast_int(&k->b, stride, type);
  return tt_arith_muli(&k->b, index, tt_is_tensor(index->type) ? spread(k, stride, index->type) : stride);
}

static tt_value *stride_of(kernel *k, int matrix, int dim) {
  if (dim == k->style.column_major[matrix])
    return k->args[MAJOR + matrix];
  return k->style.unit_parameter ? k->args[MINOR + matrix] : tt_constant_i32(&k->b, 1);
}

static tt_value *pointers(kernel *k, int matrix, tt_value *rows, tt_value *columns) {
  tt_value *base = k->args[POINTER + matrix];
  if (k->style.batched) {
    tt_value *batch = tt_arith_addi(&k->b, tt_triton_get_program_id(&k->b, TT_AXIS_Z), k->args[FIRST_BATCH]);
    base = tt_triton_addptr(&k->b, base, scaled(k, batch, k->args[BATCH + matrix]));
  }
  tt_type *type = tile(rows->type->shape[0], columns->type->shape[1], base->type);
  tt_value *down = spread(k, scaled(k, rows, stride_of(k, matrix, 0)), type);
  tt_value *offsets = tt_arith_addi(&k->b, down, spread(k, scaled(k, columns, stride_of(k, matrix, 1)), type));
  return tt_triton_addptr(&k->b, spread(k, base, type), offsets);
}

/// An operand of the dot: `outer` holds its rows or columns, and K is its other dimension.
typedef struct operand {
  int matrix;
  tt_value *outer, *mask;
} operand;

static tt_value *operand_pointers(kernel *k, const operand *o, tt_value *depth) {
  return o->matrix == A ? pointers(k, A, o->outer, depth) : pointers(k, B, depth, o->outer);
}

static tt_value *first_carried(kernel *k, const operand *o) {
  tt_value *depth = indices(k, k->args[FIRST_K], BK, o->matrix == A);
  return k->style.stepping == POINTERS ? operand_pointers(k, o, depth) : depth;
}

/// Loads the tile that starts at `k0`, and advances `carried`.
static tt_value *load_operand(kernel *k, const operand *o, tt_value *k0, tt_value **carried) {
  int dim = o->matrix == A;
  bool by_pointers = k->style.stepping == POINTERS;
  tt_value *depth = k->style.stepping == OFFSETS ? *carried : indices(k, k0, BK, dim), *at = *carried, *mask;
  if (by_pointers && k->style.depth == BELOW) {
    tt_value *local = indices(k, tt_constant_i32(&k->b, 0), BK, dim);
    mask = mask_of(k, local, tt_arith_subi(&k->b, k->args[K], k0), BELOW);
  } else {
    mask = mask_of(k, depth, k->args[K], k->style.depth);
  }
  if (by_pointers) {
    tt_value *count = tt_constant_i32(&k->b, BK);
    *carried = tt_triton_addptr(&k->b, at, spread(k, scaled(k, count, stride_of(k, o->matrix, dim)), at->type));
  } else {
    at = operand_pointers(k, o, wrapped(k, depth, k->args[K], k->style.depth));
    *carried = plus(k, *carried, BK);
  }
  return tt_triton_load(&k->b, at, both(k, mask, o->mask, at->type), NULL);
}

static tt_value *multiply(kernel *k, const operand operands[2]) {
  tt_value *carried[3] = {first_carried(k, &operands[0])}, *first = k->args[FIRST_K], *end = k->args[K];
  carried[1] = first_carried(k, &operands[1]);
  carried[2] = tt_constant_float(&k->b, tile(BM, BN, tt_f32(k->b.ctx)), 0);
  bool by_trips = k->style.counts_trips;
  tt_value *lower = by_trips ? tt_constant_i32(&k->b, 0) : first, *upper = by_trips ? tiles_in(k, end, BK) : end;
  tt_op *loop = tt_scf_for(&k->b, lower, upper, tt_constant_i32(&k->b, by_trips ? 1 : BK), (tt_values){carried, 3});
  k->b = tt_builder_at_end(tt_scf_for_body(loop));
  memcpy(carried, tt_scf_for_carried(loop).at, sizeof(carried));
  tt_value *k0 = tt_scf_for_counter(loop);
  k0 = by_trips ? tt_arith_addi(&k->b, times(k, k0, BK), first) : k0;
  if (k->style.stepping == BACKWARD)
    k0 = tt_arith_subi(&k->b, plus(k, times(k, tiles_in(k, end, BK), BK), -BK), k0);
  tt_value *a = load_operand(k, &operands[0], k0, &carried[0]), *b = load_operand(k, &operands[1], k0, &carried[1]);
  carried[2] = tt_triton_dot(&k->b, a, b, carried[2]);
  tt_scf_yield(&k->b, (tt_values){carried, 3});
  k->b = tt_builder_after(loop);
  return loop->results[2];
}

static void compute_tile(kernel *k, tt_value *i, tt_value *j) {
  tt_value *rows = indices(k, tt_arith_addi(&k->b, times(k, i, BM), k->args[FIRST_ROW]), BM, 0);
  tt_value *columns = indices(k, times(k, j, BN), BN, 1);
  operand operands[2] = {{A, wrapped(k, rows, k->args[M], k->style.rows), NULL}};
  if (k->style.has_one_row)
    operands[0].outer = tt_constant_int(&k->b, rows->type, 0);
  operands[0].mask = mask_of(k, rows, k->args[M], k->style.rows);
  operands[1] = (operand){B, wrapped(k, columns, k->args[N], k->style.columns), NULL};
  operands[1].mask = mask_of(k, columns, k->args[N], k->style.columns);
  tt_value *product = multiply(k, operands);
  if (k->style.mixes_rows) { // then rows and columns beyond the matrix reach those within it
    tt_value *ones = tt_constant_float(&k->b, tile(BM, BM, tt_f32(k->b.ctx)), 1);
    product = tt_triton_dot(&k->b, ones, product, product);
  }
  tt_value *row_mask = mask_of(k, rows, k->args[M], k->style.stored);
  tt_value *mask = both(k, row_mask, mask_of(k, columns, k->args[N], k->style.stored), product->type);
  tt_triton_store(&k->b, pointers(k, C, rows, columns), product, mask);
}

static void compute_grouped_tile(kernel *k, tt_value *id) {
  tt_value *width = times(k, tiles_in(k, k->args[N], BN), GROUP);
  tt_value *band = tt_arith_divsi(&k->b, id, width), *first = times(k, band, GROUP);
  tt_value *within = k->style.counts_trips ? tt_arith_subi(&k->b, id, tt_arith_muli(&k->b, band, width))
                                           : tt_arith_remsi(&k->b, id, width);
  tt_value *left = tt_arith_subi(&k->b, tiles_in(k, k->args[M], BM), first);
  tt_value *height = tt_arith_minsi(&k->b, left, tt_constant_i32(&k->b, GROUP));
  tt_value *i = tt_arith_addi(&k->b, first, tt_arith_remsi(&k->b, within, height));
  compute_tile(k, i, tt_arith_divsi(&k->b, within, height));
}

static void build_program(kernel *k, tt_value *x, tt_value *count) {
  if (k->style.ordering == GROUPED) {
    compute_grouped_tile(k, x);
  } else if (k->style.ordering == PERSISTENT) {
    tt_value *rows = tiles_in(k, k->args[M], BM), *tiles = tt_arith_muli(&k->b, rows, tiles_in(k, k->args[N], BN));
    tt_op *loop = tt_scf_for(&k->b, x, tiles, count, TT_VALUES(x));
    k->b = tt_builder_at_end(tt_scf_for_body(loop));
    tt_value *own_count = tt_scf_for_carried(loop).at[0];
    compute_grouped_tile(k, k->style.wide ? own_count : tt_scf_for_counter(loop));
    tt_scf_yield(&k->b, TT_VALUES(tt_arith_addi(&k->b, own_count, count)));
    k->b = tt_builder_after(loop);
  } else {
    x = k->style.ordering == REVERSED ? tt_arith_subi(&k->b, plus(k, count, -1), x) : x;
    compute_tile(k, x, tt_triton_get_program_id(&k->b, TT_AXIS_Y));
  }
}

static tt_op *build_kernel(tt_module *module, style s) {
  kernel k = {s, tt_builder_at_end(module->op->regions[0].first), NULL};
  tt_type *types[PARAMETERS];
  for (int i = 0; i < PARAMETERS; i++)
    types[i] = i < MATRICES ? tt_pointer_type(tt_f32(module->ctx), TT_GLOBAL_SPACE) : tt_i32(module->ctx);
  tt_types inputs = {types, PARAMETERS};
  tt_op *function = tt_triton_func(&k.b, "matmul", tt_function_type(module->ctx, inputs, TT_NO_TYPES));
  tt_block *body = tt_add_block(&function->regions[0], inputs);
  k.b = tt_builder_at_end(body);
  tt_value *args[PARAMETERS];
  k.args = memcpy(args, body->args, sizeof(args));
  args[M] = s.has_one_row ? tt_constant_i32(&k.b, 1) : args[M];
  for (int i = 0; s.unit_parameter && i < MATRICES; i++) // which tells that the other stride is the one to be 1
    tt_set_function_arg_attr(function, MAJOR + i, "tt.divisibility", tt_i32_attr(module->ctx, 2));
  tt_value *x = tt_triton_get_program_id(&k.b, TT_AXIS_X), *count = tt_triton_get_num_programs(&k.b, TT_AXIS_X);
  if (s.skips_programs) {
    tt_op *branch = tt_scf_if(&k.b, TT_NO_TYPES, tt_arith_cmpi(&k.b, TT_CMPI_SGE, x, tt_constant_i32(&k.b, 1)), false);
    k.b = tt_builder_at_end(tt_scf_if_then(branch));
    x = plus(&k, x, -1);
    build_program(&k, x, plus(&k, count, -1));
    tt_scf_yield(&k.b, TT_NO_VALUES);
    k.b = tt_builder_after(branch);
  } else {
    build_program(&k, x, count);
  }
  tt_triton_return(&k.b, TT_NO_VALUES);
  return function;
}

typedef struct launch {
  int64_t grid[3], arguments[PARAMETERS];
} launch;

/// Sizes that fit the tiles if `whole`, and strides that TMA takes.
static launch plain_launch(unsigned *seed, const style *s, bool whole) {
  launch l = {0};
  int64_t *args = l.arguments;
  const int extents[] = {BM, BN, BK};
  for (int i = 0; i < 3; i++)
    args[M + i] = whole ? extents[i] * GROUP * (1 + choose(seed, 2)) : 1 + choose(seed, 3 * extents[i]);
  if (choose(seed, 3)) // the rows of C then end at 16 bytes
    args[s->column_major[C] ? M : N] = tt_align_up(args[s->column_major[C] ? M : N], 4);
  args[M] = s->has_one_row ? 1 : args[M];
  for (int i = 0; i < MATRICES; i++) {
    args[POINTER + i] = (int64_t)tt_interpreter_address(i) + FLOATS / 2 * sizeof(float);
    args[MAJOR + i] = 80 + 4 * choose(seed, 4);
    args[MINOR + i] = 1;
    args[BATCH + i] = 8000 + 4 * choose(seed, 4);
  }
  int64_t rows = tt_align_up(args[M], BM) / BM, columns = tt_align_up(args[N], BN) / BN;
  bool flat = s->ordering == GROUPED || s->ordering == PERSISTENT;
  l.grid[0] = (s->ordering == PERSISTENT ? 1 + choose(seed, 3) : flat ? rows * columns : rows) + s->skips_programs;
  l.grid[1] = flat ? 1 : columns;
  l.grid[2] = s->batched ? 1 + choose(seed, 2) : 1;
  return l;
}

static void disturb(unsigned *seed, const style *s, launch *l) {
  int64_t *args = l->arguments;
  int matrix = choose(seed, MATRICES), input = choose(seed, C);
  switch (choose(seed, 11)) {
  case 0: args[POINTER + matrix] += 4 << choose(seed, 3); break;
  case 1: args[MAJOR + matrix] += (1 + s->unit_parameter) << choose(seed, 2); break;
  case 2: args[MAJOR + input] *= -choose(seed, 2); break;
  case 3: args[MINOR + input] = 2 * choose(seed, 2); break;
  case 4: args[BATCH + input] = choose(seed, 17) - 8; break;
  case 5: args[FIRST_ROW] = choose(seed, 17) - 8; break;
  case 6: args[FIRST_K] = choose(seed, 17) - 8; break;
  case 7: args[M + choose(seed, 3)] = -choose(seed, 2); break;
  case 8: l->grid[0] += choose(seed, 3) - 1; break;
  case 9: args[FIRST_BATCH] = choose(seed, 3) - 1; break;
  default: // in 32 bits, 4 * 2^30 wraps to the start of the buffer
    args[FIRST_BATCH] = s->wide ? 0 : 4;
    args[BATCH + A] = args[BATCH + B] = args[BATCH + C] = 1 << 30;
    l->grid[2] = 1;
  }
}

typedef struct outcome {
  bool ok, used_variant;
  float stored[FLOATS];
} outcome;

static void run(tt_op *function, const launch *l, float *inputs, outcome *out) {
  memset(out, 0, sizeof(*out));
  uint64_t arguments[PARAMETERS];
  for (int i = 0; i < PARAMETERS; i++)
    arguments[i] = i < MATRICES ? (uint64_t)l->arguments[i] : (uint32_t)l->arguments[i];
  size_t bytes = sizeof(out->stored);
  tt_interpreter_buffer buffers[] = {
      {inputs, bytes, "a", false}, {inputs + FLOATS, bytes, "b", false}, {out->stored, bytes, "c", false}};
  FILE *printed = tmpfile();
  assert_non_null(printed);
  tt_interpreter_launch options = {
      {l->grid[0], l->grid[1], l->grid[2]}, arguments, PARAMETERS, buffers, MATRICES, .output = printed};
  out->ok = tt_interpret(function, &options);
  out->used_variant = ftell(printed) > 0;
  fclose(printed);
}

/// Has the variant print, which tells that it ran.
static void specialize(tt_op *function) {
  tt_arena arena = {0};
  tt_op *root = function->module->op;
  assert_true(tt_canonicalize(root, &arena) && tt_loop_invariant_code_motion(root, &arena) && tt_cse(root, &arena));
  assert_true(tt_triton_specialize_tiles(function, &arena));
  assert_true(tt_verify(root));
  tt_arena_free(&arena);
  assert_non_null(function->next);
  tt_builder b = tt_builder_at_start(function->next->regions[0].first);
  tt_triton_print(&b, "variant", false, TT_NO_VALUES, (tt_ints){0});
}

static void keep_message(const tt_diagnostic *diagnostic, void *message) {
  snprintf(message, 256, "%s", diagnostic->message);
}

static void variants_do_what_their_kernels_do(void **state) {
  (void)state;
  unsigned seed = 1;
  float *inputs = malloc(2 * FLOATS * sizeof(float));
  for (int i = 0; i < 2 * FLOATS; i++)
    inputs[i] = (float)(1 + choose(&seed, 15));
  outcome *expected = malloc(sizeof(outcome)), *actual = malloc(sizeof(outcome));
  char message[256] = "";
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_set_diagnostic_handler(ctx, keep_message, message);
  int compared = 0, taken = 0;
  for (int number = 0; number < KERNELS; number++) {
    style s = random_style(&seed);
    tt_op *original = build_kernel(tt_module_create(ctx), s), *specialized = build_kernel(tt_module_create(ctx), s);
    specialize(specialized);
    // Wrapped indices whose elements are used leave the launch to prove that they do not wrap.
    bool needs_whole_tiles = s.depth == REMAINDER || ((s.rows >= REMAINDER || s.columns >= REMAINDER) &&
                                                      (s.mixes_rows || s.stored == UNMASKED));
    for (int i = 0; i < LAUNCHES; i++) {
      launch l = plain_launch(&seed, &s, i % 3 == 0);
      if (i >= 3)
        disturb(&seed, &s, &l);
      run(original, &l, inputs, expected);
      if (!expected->ok)
        continue;
      run(specialized, &l, inputs, actual);
      if (!actual->ok || memcmp((const char *)expected->stored, (const char *)actual->stored, sizeof(actual->stored)))
        fail_msg("kernel %d, launch %d: %s", number, i, actual->ok ? "the results differ" : message);
      bool is_usual = i == 0 || (i < 3 && !needs_whole_tiles && l.arguments[s.column_major[C] ? M : N] % 4 == 0);
      if (is_usual && !actual->used_variant)
        fail_msg("kernel %d, launch %d: the guard refuses a usual launch", number, i);
      compared++;
      taken += actual->used_variant;
    }
    tt_module_destroy(original->module);
    tt_module_destroy(specialized->module);
  }
  assert_in_range(compared, KERNELS * LAUNCHES * 9 / 10, KERNELS * LAUNCHES);
  assert_in_range(taken, compared / 4, compared * 3 / 4);
  tt_context_destroy(ctx);
  free(inputs);
  free(expected);
  free(actual);
}

/// Changes to up to two arguments of a launch that the variant takes.
typedef struct change {
  const char *what;
  bool applies;
  struct {
    int parameter;
    int64_t added;
  } edits[2];
} change;

static void each_condition_is_checked(void **state) {
  (void)state;
  static const change changes[] = {
      {"nothing", true, {{0}}},
      {"a base at 8 bytes", false, {{POINTER + B, 8}}},
      {"a base at 16 bytes", true, {{POINTER + B, 16}}},
      {"a stride of 8 bytes more", false, {{MAJOR + A, 2}}},
      {"a stride of 16 bytes more", true, {{MAJOR + A, 4}}},
      {"a loaded stride of zero", true, {{MAJOR + A, -64}}},
      {"a batch stride of zero", true, {{BATCH + B, -4096}}},
      {"a stored stride of zero", false, {{MAJOR + C, -64}}},
      {"a negative stride", false, {{MAJOR + B, -128}}},
      {"a batch stride of 4 bytes more", false, {{BATCH + A, 1}}},
      {"an inner stride of 2", false, {{MINOR + B, 1}}},
      {"a size of zero", false, {{K, -16}}},
      {"a loaded row that ends anywhere", true, {{K, -1}}},
      {"a stored row that ends at 12 bytes", false, {{N, -1}}},
      {"a stored row that ends at 16 bytes", true, {{N, -4}}},
      {"a negative first row", false, {{FIRST_ROW, -1}}},
      {"an odd first row", true, {{FIRST_ROW, 1}}},
      {"an inner start at 8 bytes", false, {{FIRST_K, 2}}},
      {"an inner start at 16 bytes", true, {{FIRST_K, 4}}},
      {"rows up to just below 2^31 elements", true, {{M, (1 << 25) - 16}}},
      {"rows beyond 2^31 elements", false, {{M, (1 << 25) - 15}}},
      {"a batch offset that wraps", false, {{FIRST_BATCH, 4}, {BATCH + A, (1 << 30) - 4096}}},
      {"a row index that wraps", false, {{FIRST_ROW, INT32_MAX - 8}}},
  };
  float *inputs = calloc(2 * FLOATS, sizeof(float));
  outcome *actual = malloc(sizeof(outcome));
  char message[256];
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_set_diagnostic_handler(ctx, keep_message, message);
  style s = {.unit_parameter = true, .batched = true, .stepping = AFRESH};
  tt_op *function = build_kernel(tt_module_create(ctx), s);
  specialize(function);
  for (const change *c = changes; c < changes + TT_COUNT(changes); c++) {
    launch l = {{1, 1, 1}, {[M] = 16, [N] = 8, [K] = 16}};
    for (int i = 0; i < MATRICES; i++) {
      l.arguments[POINTER + i] = (int64_t)tt_interpreter_address(i) + FLOATS / 2 * sizeof(float);
      l.arguments[MAJOR + i] = 64;
      l.arguments[MINOR + i] = 1;
      l.arguments[BATCH + i] = 4096;
    }
    for (int i = 0; i < TT_COUNT(c->edits); i++)
      l.arguments[c->edits[i].parameter] += c->edits[i].added;
    run(function, &l, inputs, actual);
    if (actual->used_variant != c->applies)
      fail_msg("the guard is wrong about %s", c->what);
  }
  tt_module_destroy(function->module);
  tt_context_destroy(ctx);
  free(inputs);
  free(actual);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(variants_do_what_their_kernels_do),
                                     cmocka_unit_test(each_condition_is_checked)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
