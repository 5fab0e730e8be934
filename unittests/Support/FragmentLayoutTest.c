// Checks the fragments against the PTX ISA's formulas, and that every constructed layout is recognised.

#include "tt/Support/MatrixInstruction.h"

#include "RandomLayouts.h"

enum { TRIALS = 2000 };

static tt_tile_shape matrix(int64_t rows, int64_t columns) { return tt_tile_shape_of(2, (int64_t[]){rows, columns}); }

static void fragments_of_m16n8k16_follow_the_isa(void **state) {
  (void)state;
  tt_tile_shape shape = matrix(16, 8);
  tt_layout c = tt_layout_mma(&shape, (int[]){1, 1});
  tt_layout a = tt_layout_mma_operand(&c, TT_OPERAND_A, 16, 2), b = tt_layout_mma_operand(&c, TT_OPERAND_B, 16, 2);
  for (uint32_t lane = 0; lane < 32; lane++) {
    uint32_t group = lane / 4, pair = lane % 4 * 2;
    for (uint32_t i = 0; i < 4; i++) {
      assert_int_equal(element_at(&c, lane, i), (group + i / 2 * 8) * 8 + pair + i % 2);
      assert_int_equal(element_at(&b, lane, i), (pair + i % 2 + i / 2 * 8) * 8 + group);
    }
    for (uint32_t i = 0; i < 8; i++)
      assert_int_equal(element_at(&a, lane, i), (group + i / 2 % 2 * 8) * 16 + pair + i % 2 + i / 4 * 8);
  }
}

static void the_accumulator_of_wgmma_follows_the_isa(void **state) {
  (void)state;
  tt_tile_shape shape = matrix(128, 64);
  tt_layout c = tt_layout_wgmma(&shape, (int[]){8, 1}, 64);
  assert_int_equal(tt_wgmma_width(&c), 64);
  for (uint32_t thread = 0; thread < 256; thread++)
    for (uint32_t i = 0; i < 32; i++) {
      uint32_t row = thread / 32 * 16 + thread % 32 / 4 + i / 2 % 2 * 8;
      assert_int_equal(element_at(&c, thread, i), row * 64 + i / 4 * 8 + thread % 4 * 2 + i % 2);
    }
  c = tt_layout_mma(&shape, (int[]){2, 2});
  assert_int_equal(tt_wgmma_width(&c), 0);
}

static tt_tile_shape random_result(unsigned *seed) {
  tt_tile_shape shape = {.rank = 2 + (int)random_below(seed, 2)};
  for (int dim = 0; dim < shape.rank; dim++)
    shape.bits[dim] = (uint8_t)random_below(seed, dim < shape.rank - 2 ? 4 : 9);
  return shape;
}

static bool fits_mma(const tt_layout *a, const tt_layout *b, const tt_layout *c, int bits) {
  const tt_matrix_instruction *instruction = tt_matrix_instructions;
  while (instruction->operand != (bits == 8 ? TT_INTEGER : bits == 16 ? TT_F16 : TT_F32))
    instruction++;
  return tt_tile_dot(instruction, a, b, c, &(tt_matrix_tiling){0});
}

static void every_instruction_fits_its_own_layouts(void **state) {
  (void)state;
  for (const tt_matrix_instruction *instruction = tt_matrix_instructions; instruction->oldest; instruction++)
    for (unsigned trial = 0, seed = 3; trial < TRIALS; trial++) {
      tt_tile_shape shape = random_result(&seed);
      int warps[3], k = tt_instruction_size(instruction, 'k') << random_below(&seed, 3);
      for (int dim = 0; dim < 3; dim++)
        warps[dim] = 1 << random_below(&seed, 2);
      tt_dot_layouts l = tt_layouts_for(instruction, &shape, k, warps, 1 << random_below(&seed, 4));
      tt_matrix_tiling tiling;
      assert_true(tt_layout_is_valid(&l.a) && tt_layout_is_valid(&l.b) && tt_layout_is_valid(&l.c));
      assert_true(tt_tile_dot(instruction, &l.a, &l.b, &l.c, &tiling));
      assert_int_equal(tt_instruction_size(instruction, 'k') << tiling.steps.count, k);
    }
}

static void operands_of_any_size_fit_mma(void **state) {
  (void)state;
  for (unsigned trial = 0, seed = 1; trial < TRIALS; trial++) {
    tt_tile_shape shape = random_result(&seed);
    int warps[3], bits = 8 << random_below(&seed, 3), k = 256 / bits << random_below(&seed, 3);
    for (int dim = 0; dim < 3; dim++)
      warps[dim] = 1 << random_below(&seed, 3);
    int width = 32 / bits << random_below(&seed, 2);
    tt_layout c = tt_layout_mma(&shape, warps);
    tt_layout a = tt_layout_mma_operand(&c, TT_OPERAND_A, k, width),
              b = tt_layout_mma_operand(&c, TT_OPERAND_B, k, width);
    assert_true(tt_layout_is_valid(&a) && tt_layout_is_valid(&b) && tt_layout_is_valid(&c));
    assert_true(fits_mma(&a, &b, &c, bits));
    assert_false(tt_layouts_fit_multiply_adds(&a, &b, &c));
    b = tt_layout_mma_operand(&c, TT_OPERAND_B, k, width == 32 / bits ? width * 2 : width / 2);
    assert_false(fits_mma(&a, &b, &c, bits));
  }
}

static void register_tiles_use_every_thread(void **state) {
  (void)state;
  for (unsigned trial = 0, seed = 2; trial < TRIALS; trial++) {
    tt_tile_shape shape = random_result(&seed);
    int warp_bits = (int)random_below(&seed, 6), k = 1 << random_below(&seed, 6);
    tt_layout c = tt_layout_register_tiled(&shape, 32, 1 << warp_bits, warp_bits % 2);
    tt_layout a = tt_layout_whole_operand(&c, TT_OPERAND_A, k), b = tt_layout_whole_operand(&c, TT_OPERAND_B, k);
    assert_true(tt_layout_is_valid(&a) && tt_layout_is_valid(&b) && tt_layout_is_valid(&c));
    assert_int_equal(c.reg.count, TT_MAX(tt_tile_bits(&shape) - 5 - warp_bits, 0));
    assert_true(tt_layouts_fit_multiply_adds(&a, &b, &c));
  }
}

static void neighbouring_lanes_share_an_operand(void **state) {
  (void)state;
  tt_tile_shape shape = matrix(64, 64);
  for (int along_k = 0; along_k < 2; along_k++) {
    tt_layout c = tt_layout_register_tiled(&shape, 32, 4, along_k);
    assert_int_equal(tt_layout_whole_operand(&c, TT_OPERAND_B, 8).lane.bases[1], 0);
    assert_int_equal(tt_layout_whole_operand(&c, TT_OPERAND_A, 8).lane.bases[0], 0);
  }
}

static void swizzles_are_recognised(void **state) {
  (void)state;
  tt_tile_shape shape = matrix(64, 128);
  tt_nvmma_form form;
  for (int bytes = 32; bytes <= 128; bytes *= 2)
    for (int transposed = 0; transposed < 2; transposed++) {
      tt_shared_layout layout = tt_shared_nvmma(&shape, bytes, 16, transposed);
      assert_true(tt_match_nvmma(&layout, 16, &form) && form.swizzle_bytes == bytes && form.transposed == transposed);
      layout = tt_shared_transpose(&layout, (int[]){1, 0});
      assert_true(tt_match_nvmma(&layout, 16, &form) && form.swizzle_bytes == bytes && form.transposed != transposed);
    }
  tt_shared_layout plain = tt_shared_nvmma(&shape, 0, 16, false);
  assert_false(tt_match_nvmma(&plain, 16, &form));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fragments_of_m16n8k16_follow_the_isa),
      cmocka_unit_test(the_accumulator_of_wgmma_follows_the_isa),
      cmocka_unit_test(every_instruction_fits_its_own_layouts),
      cmocka_unit_test(operands_of_any_size_fit_mma),
      cmocka_unit_test(register_tiles_use_every_thread),
      cmocka_unit_test(neighbouring_lanes_share_an_operand),
      cmocka_unit_test(swizzles_are_recognised),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
