#include "tt/Support/Binary.h"
#include "tt/Support/Random.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/// A kernel (pointer, n) whose first variant needs a positive n and takes a tensor map and min(grid, multiprocessors).
static void write_binary(tt_text *bytes, int version) {
  bool spares_shared = version >= 2;
  int most_packed = version >= 3 ? 2 : 0, edge = version >= 4;
  tt_parameter parameters[] = {{TT_PARAMETER_POINTER, {TT_F16, 16}, 0, 16},
                               {TT_PARAMETER_SCALAR, {TT_INTEGER, 32}, 0, 1}};
  tt_launch_step steps[] = {{TT_LAUNCH_ARGUMENT, 64, {0}, 0}, {TT_LAUNCH_ARGUMENT, 32, {0}, 1},
                            {TT_LAUNCH_CONSTANT, 32, {0}, 1}, {TT_LAUNCH_CMPI, 1, {1, 2}, TT_CMPI_SGE},
                            {TT_LAUNCH_GRID, 32, {0}, 0},     {TT_LAUNCH_MULTIPROCESSORS, 32, {0}, 0},
                            {TT_LAUNCH_MINSI, 32, {4, 5}, 0}};
  tt_kernel_argument arguments[] = {{.value = 0},
                                    {version >= 5 ? TT_ARGUMENT_WORKSPACE : TT_ARGUMENT_VALUE, .value = 1},
                                    {TT_ARGUMENT_TENSOR_MAP, .map = {1, 0, {1}, {0}, {TT_F16, 16}, {64}, 128, edge}}};
  tt_variant variants[] = {{"fast", 384, 65536, 2, 3, {6, 2, 2}, 3, arguments, spares_shared, 6, 0},
                           {"general", 128, 0, 1, 2, {4, 2, 2}, 2, arguments, false, 0, most_packed}};
  tt_kernel kernel = {"scale", false, true, 2, TT_COUNT(steps), 2, parameters, steps, variants};
  tt_binary_write(&(tt_binary){"sm_90a", 1, &kernel, "ptx", "\0\1\2", 3, .constants = NULL}, bytes);
}

static void write_example(tt_text *bytes) { write_binary(bytes, 1); }

static void each_binary_has_the_oldest_version_that_holds_it(void **state) {
  (void)state;
  for (int version = 1; version <= TT_BINARY_VERSION; version++) {
    tt_text bytes = {0};
    tt_arena arena = {0};
    tt_error error;
    bool spares = version >= 2;
    write_binary(&bytes, version);
    assert_int_equal(bytes.chars[strlen("TILETOOL")], version);
    const tt_variant *read = tt_binary_read(&arena, bytes.chars, tt_text_length(&bytes), &error)->kernels->variants;
    assert_int_equal(read[0].spares_shared, spares);
    assert_int_equal(read[0].spare_bytes, spares ? 6 : 0);
    assert_false(read[1].spares_shared);
    assert_int_equal(read[0].most_packed, 0);
    assert_int_equal(read[1].most_packed, version >= 3 ? 2 : 0);
    assert_int_equal(read[0].arguments[2].map.edge, version >= 4);
    assert_int_equal(read[0].arguments[1].kind == TT_ARGUMENT_WORKSPACE, version >= 5);
    tt_text_free(&bytes);
    tt_arena_free(&arena);
  }
}

static void packed_programs_divide_the_grid_and_leave_enough_blocks(void **state) {
  (void)state;
  static const struct {
    int64_t grid[3];
    int most, packed;
  } cases[] = {{{4096, 1, 1}, 4, 4}, {{4095, 1, 1}, 4, 3},
               {{4099, 1, 1}, 4, 1}, {{1052, 1, 1}, 4, 2},
               {{526, 1, 1}, 4, 1},  {{4, 32, 32}, 4, 4},
               {{1, 4096, 1}, 4, 1}, {{0, 1, 1}, 4, 1},
               {{4096, 1, 1}, 0, 1}, {{INT32_MAX - 1, INT32_MAX, INT32_MAX}, 2, 2}};
  for (int i = 0; i < TT_COUNT(cases); i++)
    assert_int_equal(tt_programs_to_pack(cases[i].grid, cases[i].most, 132), cases[i].packed);
}

static void reading_gives_what_was_written(void **state) {
  (void)state;
  tt_text bytes = {0}, again = {0};
  tt_arena arena = {0};
  tt_error error;
  write_example(&bytes);
  tt_binary *binary = tt_binary_read(&arena, bytes.chars, tt_text_length(&bytes), &error);
  assert_non_null(binary);
  assert_memory_equal(binary->object, "\0\1\2", 3);
  assert_true(binary->kernels[0].pdl);
  assert_int_equal(binary->kernels[0].variants[0].arguments[2].map.swizzle, 128);
  tt_binary_write(binary, &again);
  assert_int_equal(tt_text_length(&again), tt_text_length(&bytes));
  assert_memory_equal(again.chars, bytes.chars, tt_text_length(&bytes));
  // The layout is a stored format: a change to it needs a new version.
  assert_int_equal(XXH64(bytes.chars, tt_text_length(&bytes), 0), 0xe444ccf4f51d0d1);
  tt_text_free(&bytes);
  tt_text_free(&again);
  tt_arena_free(&arena);
}

static void the_program_chooses_a_variant(void **state) {
  (void)state;
  tt_text bytes = {0};
  tt_arena arena = {0};
  tt_error error;
  write_example(&bytes);
  const tt_kernel *kernel = tt_binary_read(&arena, bytes.chars, tt_text_length(&bytes), &error)->kernels;
  uint64_t values[7];
  const int64_t grid[] = {500, 1, 1};
  const tt_variant *variant = tt_kernel_choose_variant(kernel, (uint64_t[]){4096, 7}, grid, 132, values, &error);
  assert_string_equal(variant->symbol, "fast");
  assert_int_equal(values[variant->blocks[0]], 132);
  variant = tt_kernel_choose_variant(kernel, (uint64_t[]){4096, (uint32_t)-7}, grid, 132, values, &error);
  assert_string_equal(variant->symbol, "general");
  assert_int_equal(values[variant->blocks[0]], 500);
  assert_null(tt_kernel_choose_variant(kernel, (uint64_t[]){4098, 7}, grid, 132, values, &error));
  assert_non_null(strstr(error.message, "a multiple of 16"));
  tt_text_free(&bytes);
  tt_arena_free(&arena);
}

/// Random programs, and launches that each change at most one argument or size.
static void a_memo_changes_no_value(void **state) {
  (void)state;
  enum { STEPS = 40, PARAMETERS = 4 };
  tt_parameter parameters[PARAMETERS] = {{TT_PARAMETER_POINTER, {TT_F16, 16}, 0, 2},
                                         {TT_PARAMETER_SCALAR, {TT_INTEGER, 32}, 0, 1},
                                         {TT_PARAMETER_SCALAR, {TT_F32, 32}, 0, 1},
                                         {TT_PARAMETER_SCALAR, {TT_INTEGER, 64}, 0, 1}};
  uint64_t seed = 0;
  for (int program = 0; program < 200; program++) {
    tt_launch_step steps[STEPS] = {{TT_LAUNCH_CONSTANT, 1, {0}, 1}};
    for (int i = 1; i < STEPS; i++) {
      tt_launch_opcode opcode = tt_mix_bits(++seed) % (i < 8 ? TT_LAUNCH_EXTSI : TT_LAUNCH_OPCODE_COUNT);
      steps[i] = (tt_launch_step){opcode, 64, {0}, (int64_t)(tt_mix_bits(++seed) % (opcode == TT_LAUNCH_GRID ? 3 : 4))};
      for (int j = 0; j < tt_launch_opcode_operand_count(opcode); j++)
        steps[i].operands[j] = (int)(tt_mix_bits(++seed) % (uint64_t)i);
    }
    tt_kernel kernel = {"k", false, false, PARAMETERS, STEPS, 1, parameters, steps, &(tt_variant){.symbol = "k"}};
    tt_arena arena = {0};
    tt_launch_memo *memo = tt_launch_memo_create(&arena, &kernel, 132);
    uint64_t inputs[PARAMETERS + 4] = {0}, expected[STEPS], values[STEPS];
    for (int launch = 0; launch < 50; launch++, seed += 2) {
      tt_error error;
      inputs[tt_mix_bits(seed + 1) % TT_COUNT(inputs)] = tt_mix_bits(seed + 2) % 100;
      const int64_t *grid = (const int64_t *)inputs + PARAMETERS;
      const tt_variant *variant = tt_kernel_choose_variant(&kernel, inputs, grid, 132, expected, &error);
      assert_ptr_equal(tt_memo_choose_variant(memo, inputs, grid, values, &error), variant);
      if (variant)
        assert_memory_equal(values, expected, sizeof values);
    }
    tt_arena_free(&arena);
  }
}

static void damage_is_found(void **state) {
  (void)state;
  tt_text bytes = {0};
  tt_arena arena = {0};
  tt_error error;
  write_example(&bytes);
  size_t size = tt_text_length(&bytes);
  for (size_t i = 0; i < size; i++) {
    assert_null(tt_binary_read(&arena, bytes.chars, i, &error));
    bytes.chars[i] ^= 64;
    assert_null(tt_binary_read(&arena, bytes.chars, size, &error));
    if (i == 8)
      assert_non_null(strstr(error.message, "version 65"));
    bytes.chars[i] ^= 64;
  }
  tt_text_free(&bytes);
  tt_arena_free(&arena);
}

/// Another writer's mistakes come with a good checksum. Whatever is accepted must be safe to launch.
static void fields_are_checked(void **state) {
  (void)state;
  int refused = 0;
  tt_text bytes = {0};
  write_example(&bytes);
  size_t body = tt_text_length(&bytes) - 8;
  for (size_t i = 12; i < body; i++)
    for (int bit = 0; bit < 8; bit++) {
      tt_arena arena = {0};
      tt_error error;
      char *copy = tt_arena_copy(&arena, bytes.chars, body + 8);
      copy[i] ^= (char)(1 << bit);
      memcpy(copy + body, &(uint64_t){XXH64(copy, body, 0)}, 8);
      tt_binary *binary = tt_binary_read(&arena, copy, body + 8, &error);
      refused += !binary;
      uint64_t values[7];
      const tt_variant *variant = binary ? tt_kernel_choose_variant(binary->kernels, (uint64_t[]){0, 7},
                                                                    (int64_t[]){1, 1, 1}, 1, values, &error)
                                         : NULL;
      for (int d = 0; variant && d < 3; d++)
        assert_in_range(variant->blocks[d], 0, 6);
      tt_arena_free(&arena);
    }
  assert_true(refused > 1000);
  tt_text_free(&bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(reading_gives_what_was_written),
                                     cmocka_unit_test(each_binary_has_the_oldest_version_that_holds_it),
                                     cmocka_unit_test(packed_programs_divide_the_grid_and_leave_enough_blocks),
                                     cmocka_unit_test(the_program_chooses_a_variant),
                                     cmocka_unit_test(a_memo_changes_no_value),
                                     cmocka_unit_test(damage_is_found),
                                     cmocka_unit_test(fields_are_checked)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
