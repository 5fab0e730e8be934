// Builds kernels that move data between threads under random layouts, and runs each before and after the lowering.
// The interpreter also finds races, so a missing barrier fails here too.

#include "../Support/RandomLayouts.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Verifier.h"
#include "tt/Interpreter/Interpreter.h"
#include "tt/Transforms/TritonGPU/Passes.h"

#include <string.h>

enum { TRIALS = 150, MOST_BITS = 10, LARGE_BITS = 14, BYTES = 8 << LARGE_BITS };

typedef struct kernel {
  unsigned seed;
  int warp_bits, most_bits;
  tt_builder b;
  tt_value *input, *output;
} kernel;

static uint32_t choose(kernel *k, int count) { return random_below(&k->seed, (uint32_t)count); }

static tt_type *random_element(kernel *k) { return tt_int_type(k->b.ctx, (int[]){1, 8, 16, 16, 32, 64}[choose(k, 6)]); }

static tt_type *tensor_of(const tt_layout *layout, tt_type *element) {
  int64_t sizes[TT_MAX_RANK];
  for (int dim = 0; dim < layout->shape.rank; dim++)
    sizes[dim] = INT64_C(1) << layout->shape.bits[dim];
  return layout->shape.rank ? tt_tensor_type(layout->shape.rank, sizes, element, tt_layout_attr(element->ctx, layout))
                            : element;
}

/// Any layout, or a coalesced one, between which vector and matrix accesses are likely.
static tt_type *random_tensor(kernel *k, const tt_tile_shape *shape, tt_type *element) {
  int order[TT_MAX_RANK];
  random_order(&k->seed, shape->rank, order);
  tt_layout layout = choose(k, 2) ? random_layout(&k->seed, shape, k->warp_bits)
                                  : tt_layout_coalesced(shape, order, 1 << choose(k, 4), 32, 1 << k->warp_bits);
  return tensor_of(&layout, element);
}

static tt_type *any_tensor(kernel *k) {
  tt_tile_shape shape = random_shape(&k->seed, k->most_bits);
  while (k->most_bits == LARGE_BITS && tt_tile_bits(&shape) < LARGE_BITS)
    shape.bits[choose(k, shape.rank)]++;
  return random_tensor(k, &shape, random_element(k));
}

/// Pointers to consecutive i64s, laid out as `type`.
static tt_value *pointers(kernel *k, tt_value *base, tt_type *type) {
  if (!tt_is_tensor(type))
    return base;
  tt_layout flat = *tt_layout_of(type);
  flat.shape = (tt_tile_shape){1, {(uint8_t)tt_tile_bits(&flat.shape)}};
  tt_value *range = tt_triton_make_range(&k->b, tensor_of(&flat, tt_i32(k->b.ctx)), 0, type->num_elements);
  range = tt_triton_reshape(&k->b, tt_i32_like(type), range);
  return tt_triton_addptr(&k->b, tt_triton_splat(&k->b, tt_with_element(type, base->type), base), range);
}

static tt_value *load(kernel *k, tt_type *type) {
  return tt_cast_int(&k->b, tt_triton_load(&k->b, pointers(k, k->input, type), NULL, NULL), type->element);
}

static void store(kernel *k, tt_value *value) {
  value = tt_cast_int(&k->b, value, tt_i64(k->b.ctx));
  tt_triton_store(&k->b, pointers(k, k->output, value->type), value, NULL);
}

static tt_value *convert(kernel *k, tt_value *value) {
  return tt_ttg_convert_layout(&k->b, random_tensor(k, &tt_layout_of(value->type)->shape, value->type->element), value);
}

static void build_conversions(kernel *k) {
  tt_value *value = convert(k, load(k, any_tensor(k)));
  store(k, convert(k, tt_arith_muli(&k->b, value, value)));
}

static void build_buffer(kernel *k) {
  tt_value *value = load(k, any_tensor(k));
  const tt_tile_shape *shape = &tt_layout_of(value->type)->shape;
  int order[TT_MAX_RANK], vec = 1 << choose(k, 4), per_phase = 1 << choose(k, 3);
  random_order(&k->seed, shape->rank, order);
  tt_shared_layout layout = tt_shared_swizzled(shape, vec, per_phase, 1 << choose(k, 4), order);
  tt_value *buffer = tt_ttg_local_alloc(&k->b, tt_buffer_type(value->type, &layout, 0), value);
  store(k, tt_ttg_local_load(&k->b, random_tensor(k, shape, value->type->element), buffer));
}

/// Composes the functions x -> a * x + b, whose order matters; or for a reduction, multiplies a and adds b.
static tt_values combine_pairs(tt_builder *b, tt_value **args, bool ordered, tt_value **results) {
  results[0] = tt_arith_muli(b, args[0], args[2]);
  results[1] = ordered ? tt_arith_muli(b, args[1], tt_cast_int(b, args[2], args[1]->type)) : args[1];
  results[1] = tt_arith_addi(b, results[1], args[3]);
  return (tt_values){results, 2};
}

static void fill_region(kernel *k, tt_op *op) {
  tt_block *body = tt_add_block(&op->regions[0], TT_NO_TYPES);
  for (int i = 0; i < 2 * op->num_operands; i++)
    tt_add_block_arg(body, op->operands[i % op->num_operands]->type->element);
  tt_builder b = tt_builder_at_end(body);
  bool is_scan = op->kind == TT_TRITON_SCAN;
  tt_value *results[2];
  tt_values values = {results, 1};
  if (op->num_operands == 1) {
    static const tt_combining_kind kinds[] = {TT_COMBINE_ADD,   TT_COMBINE_ADD,   TT_COMBINE_XOR, TT_COMBINE_MUL,
                                              TT_COMBINE_MINSI, TT_COMBINE_MAXUI, TT_COMBINE_OR};
    results[0] = tt_combine_values(&b, kinds[choose(k, TT_COUNT(kinds))], body->args[0], body->args[1]);
  } else if (choose(k, 4)) {
    values = combine_pairs(&b, body->args, is_scan, results);
  } else {
    tt_op *nested = tt_scf_execute_region(&b, TT_TYPES(body->args[0]->type, body->args[1]->type));
    tt_builder inner = tt_builder_at_end(tt_add_block(&nested->regions[0], TT_NO_TYPES));
    tt_scf_yield(&inner, combine_pairs(&inner, body->args, is_scan, results));
    values = tt_results(nested);
  }
  (is_scan ? tt_triton_scan_return : tt_triton_reduce_return)(&b, values);
}

/// One tensor, or odd i64s and a second tensor.
static tt_values combined_operands(kernel *k, tt_value **operands) {
  tt_type *type = any_tensor(k);
  operands[0] = operands[1] = load(k, type);
  if (choose(k, 2))
    return (tt_values){operands, 1};
  tt_value *wide = load(k, tt_with_element(type, tt_i64(k->b.ctx)));
  operands[0] = tt_arith_ori(&k->b, wide, tt_constant_int(&k->b, wide->type, 1));
  return (tt_values){operands, 2};
}

static void finish_combined(kernel *k, tt_op *op) {
  fill_region(k, op);
  tt_value *last = tt_cast_int(&k->b, op->results[op->num_results - 1], tt_element_type(tt_result(op)->type));
  store(k, tt_arith_addi(&k->b, tt_arith_addi(&k->b, last, last), tt_result(op)));
}

static void build_reduction(kernel *k) {
  tt_value *storage[2];
  tt_values operands = combined_operands(k, storage);
  int axis = (int)choose(k, storage[0]->type->rank);
  tt_layout layout = tt_layout_remove_dim(tt_layout_of(storage[0]->type), axis);
  tt_type *types[] = {tensor_of(&layout, storage[0]->type->element), tensor_of(&layout, storage[1]->type->element)};
  finish_combined(k, tt_triton_reduce(&k->b, (tt_types){types, operands.count}, operands, axis));
}

static void build_scan(kernel *k) {
  tt_value *storage[2];
  tt_values operands = combined_operands(k, storage);
  int axis = (int)choose(k, storage[0]->type->rank);
  finish_combined(k, tt_triton_scan(&k->b, tt_value_types(k->b.module, operands), operands, axis, choose(k, 2)));
}

static tt_value *load_below(kernel *k, const tt_tile_shape *shape, int bits) {
  tt_value *value = load(k, random_tensor(k, shape, tt_i32(k->b.ctx)));
  return tt_arith_andi(&k->b, value, tt_constant_int(&k->b, value->type, tt_low_bits(bits)));
}

static void build_gather(kernel *k) {
  tt_value *source = load(k, any_tensor(k));
  tt_tile_shape shape = tt_layout_of(source->type)->shape;
  int axis = (int)choose(k, shape.rank), bits = shape.bits[axis];
  shape.bits[axis] = (uint8_t)choose(k, bits + 2);
  tt_value *indices = load_below(k, &shape, bits);
  store(k, tt_triton_gather(&k->b, tt_with_element(indices->type, source->type->element), source, indices, axis));
}

static void build_histogram(kernel *k) {
  tt_tile_shape bins = {1, {(uint8_t)choose(k, 8)}}, shape = {1, {(uint8_t)choose(k, MOST_BITS)}};
  tt_value *values = load_below(k, &shape, bins.bits[0] + 1);
  store(k, tt_triton_histogram(&k->b, random_tensor(k, &bins, tt_i32(k->b.ctx)), values, NULL));
}

/// The conversion and the store after it may each take the old values from a thread that holds copies.
static void build_atomic(kernel *k) {
  tt_value *value = load(k, tt_with_element(any_tensor(k), tt_i64(k->b.ctx)));
  tt_value *addresses = pointers(k, k->output, value->type);
  tt_triton_store(&k->b, addresses, value, NULL);
  store(k, convert(k, tt_triton_atomic_rmw(&k->b, TT_ATOMIC_ADD, addresses, value, NULL, TT_SEMANTIC_RELAXED,
                                           TT_SCOPE_GPU)));
}

static void run(tt_module *module, uint8_t *input, uint8_t *output) {
  assert_true(tt_verify(module->op));
  tt_op *entry = module->op->regions[0].first->first;
  if (entry->kind == TT_GPU_MODULE)
    entry = tt_gpu_module_body(entry)->first;
  memset(output, 0, BYTES);
  tt_interpreter_launch launch = {
      .grid = {1, 1, 1},
      .arguments = (uint64_t[]){tt_interpreter_address(0), tt_interpreter_address(1)},
      .argument_count = 2,
      .buffers = (tt_interpreter_buffer[]){{input, BYTES, "input", false}, {output, BYTES, "output", false}},
      .buffer_count = 2};
  assert_true(tt_interpret(entry, &launch));
}

static tt_module *build_module(tt_context *ctx, kernel *k, void (*build)(kernel *)) {
  tt_module *module = tt_module_create(ctx);
  tt_set_attr(module->op, TT_NUM_WARPS_ATTR, tt_i32_attr(ctx, 1 << k->warp_bits));
  tt_type *pointer = tt_pointer_type(tt_i64(ctx), TT_GLOBAL_SPACE);
  tt_builder top = tt_builder_at_end(module->op->regions[0].first);
  tt_op *function = tt_triton_func(&top, "kernel", tt_function_type(ctx, TT_TYPES(pointer, pointer), TT_NO_TYPES));
  k->b = tt_builder_at_end(tt_add_block(&function->regions[0], TT_TYPES(pointer, pointer)));
  k->input = k->b.block->args[0];
  k->output = k->b.block->args[1];
  build(k);
  tt_triton_return(&k->b, TT_NO_VALUES);
  return module;
}

static void check(void (*build)(kernel *), int most_bits, int trials) {
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_arena arena = {0};
  uint8_t *input = tt_arena_alloc(&arena, 3 * BYTES), *expected = input + BYTES, *actual = expected + BYTES;
  kernel k = {.seed = 1, .most_bits = most_bits};
  for (int i = 0; i < BYTES; i++)
    input[i] = (uint8_t)choose(&k, 256);
  for (int trial = 0; trial < trials; trial++) {
    k.warp_bits = (int)choose(&k, 4);
    tt_module *module = build_module(ctx, &k, build);
    run(module, input, expected);
    assert_true(tt_convert_tritongpu_to_threads(module->op, &arena));
    run(module, input, actual);
    if (memcmp(expected, actual, BYTES))
      fail_msg("trial %d gives other results at thread level", trial);
    tt_module_destroy(module);
  }
  tt_arena_free(&arena);
  tt_context_destroy(ctx);
}

#define PROPERTY(name, build, most_bits, trials)                                                                       \
  static void name(void **state) {                                                                                     \
    (void)state;                                                                                                       \
    check(build, most_bits, trials);                                                                                   \
  }

PROPERTY(conversions, build_conversions, MOST_BITS, 2 * TRIALS)
PROPERTY(conversions_in_rounds, build_conversions, LARGE_BITS, TRIALS / 3)
PROPERTY(buffers, build_buffer, MOST_BITS, 2 * TRIALS)
PROPERTY(reductions, build_reduction, MOST_BITS, 2 * TRIALS)
PROPERTY(scans, build_scan, MOST_BITS, 2 * TRIALS)
PROPERTY(large_reductions, build_reduction, LARGE_BITS, TRIALS / 3)
PROPERTY(large_scans, build_scan, LARGE_BITS, TRIALS / 3)
PROPERTY(gathers, build_gather, MOST_BITS, TRIALS)
PROPERTY(histograms, build_histogram, MOST_BITS, TRIALS)
PROPERTY(atomics, build_atomic, MOST_BITS, TRIALS)

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(conversions), cmocka_unit_test(conversions_in_rounds),
      cmocka_unit_test(buffers),     cmocka_unit_test(reductions),
      cmocka_unit_test(scans),       cmocka_unit_test(large_reductions),
      cmocka_unit_test(large_scans), cmocka_unit_test(gathers),
      cmocka_unit_test(histograms),  cmocka_unit_test(atomics),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
