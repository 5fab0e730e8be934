// Checks the algebra against brute force, and the named layouts against their definitions in plain arithmetic.

#include "RandomLayouts.h"

enum { TRIALS = 300 };

static void solve_and_rank_agree_with_enumeration(void **state) {
  (void)state;
  unsigned seed = 1;
  for (int trial = 0; trial < TRIALS; trial++) {
    tt_linear_map map = {0};
    for (uint32_t count = random_below(&seed, 8); count; count--)
      tt_linear_append(&map, random_below(&seed, 64));

    uint32_t least[64] = {0};
    int reached = 0;
    for (uint32_t input = 1u << map.count; input--;)
      least[tt_linear_apply(&map, input)] = input + 1;
    for (uint32_t output = 0, input; output < 64; output++) {
      assert_int_equal(tt_linear_solve(&map, output, &input), least[output] != 0);
      if (least[output])
        assert_int_equal(input, least[output] - 1);
      reached += least[output] != 0;
    }
    assert_int_equal(1 << tt_linear_rank(&map), reached);
  }
}

static void inverse_undoes_a_map(void **state) {
  (void)state;
  unsigned seed = 2;
  tt_linear_map identity = tt_linear_from_mask(255);
  for (int trial = 0; trial < TRIALS; trial++) {
    tt_linear_map map = {0};
    while (tt_linear_rank(&map) < 8)
      tt_linear_append(&map, random_below(&seed, 256));
    tt_linear_map inverse = tt_linear_invert(&map, 8), both = tt_linear_compose(&map, &inverse);
    assert_true(tt_linear_equal(&both, &identity));
  }
}

static void blocked_matches_its_definition(void **state) {
  (void)state;
  unsigned seed = 3;
  for (int trial = 0; trial < TRIALS; trial++) {
    tt_tile_shape shape = random_shape(&seed, 12);
    int order[3], sizes[] = {1, 1, 1}, lanes[] = {1, 1, 1}, warps[] = {1, 1, 1};
    random_order(&seed, shape.rank, order);
    for (int i = 0; i < 9; i++)
      (i < 2 ? sizes : i < 7 ? lanes : warps)[random_below(&seed, (uint32_t)shape.rank)] *= 2;
    tt_layout layout = tt_layout_blocked(&shape, sizes, lanes, warps, order);
    assert_true(tt_layout_is_valid(&layout));
    assert_true(tt_layout_run_length(&layout, order[0]) >= TT_MIN(sizes[order[0]], 1 << shape.bits[order[0]]));

    int thread = (int)random_below(&seed, 128), lane = thread % 32, warp = thread / 32;
    uint32_t index = element_at(&layout, (uint32_t)thread, 0);
    for (int i = 0; i < shape.rank; i++) {
      int dim = order[i], first = (warp % warps[dim] * lanes[dim] + lane % lanes[dim]) * sizes[dim];
      assert_int_equal(tt_tile_coordinate(&shape, index, dim), first % (1 << shape.bits[dim]));
      lane /= lanes[dim];
      warp /= warps[dim];
    }
  }
}

static void coalesced_threads_hold_neighbouring_runs(void **state) {
  (void)state;
  tt_tile_shape shape = tt_tile_shape_of(2, (int64_t[]){8, 64});
  tt_layout layout = tt_layout_coalesced(&shape, (int[]){1, 0}, 8, 32, 4);
  assert_true(tt_layout_is_valid(&layout));
  for (uint32_t thread = 0; thread < 128; thread++)
    assert_int_equal(element_at(&layout, thread, 3), (thread * 8 + 3) % 512);
}

static void shape_changes_keep_coordinates(void **state) {
  (void)state;
  unsigned seed = 4;
  for (int trial = 0; trial < TRIALS; trial++) {
    tt_tile_shape shape = random_shape(&seed, 12);
    tt_layout layout = random_layout(&seed, &shape, 2);
    int order[3], gone = (int)random_below(&seed, (uint32_t)shape.rank);
    random_order(&seed, shape.rank, order);
    tt_layout transposed = tt_layout_transpose(&layout, order), sliced = tt_layout_remove_dim(&layout, gone);
    assert_true(tt_layout_is_valid(&layout) && tt_layout_is_valid(&transposed) && tt_layout_is_valid(&sliced));

    uint32_t thread = random_below(&seed, 128), reg = random_below(&seed, 1u << layout.reg.count);
    for (int dim = 0; dim < shape.rank; dim++) {
      assert_int_equal(tt_tile_coordinate(&transposed.shape, element_at(&transposed, thread, reg), dim),
                       tt_tile_coordinate(&shape, element_at(&layout, thread, reg), order[dim]));
      if (dim != gone)
        assert_int_equal(tt_tile_coordinate(&sliced.shape, element_at(&sliced, thread, 0), dim - (dim > gone)),
                         tt_tile_coordinate(&shape, element_at(&layout, thread, 0), dim));
    }
  }
}

static void invalid_layouts_are_recognised(void **state) {
  (void)state;
  tt_tile_shape shape = {1, {2}};
  assert_true(tt_layout_is_valid(&(tt_layout){shape, {1, {2}}, {2, {1, 0}}, {0}}));
  assert_false(tt_layout_is_valid(&(tt_layout){shape, {1, {0}}, {2, {1, 2}}, {0}}));
  assert_false(tt_layout_is_valid(&(tt_layout){shape, {1, {2}}, {2, {1, 2}}, {0}}));
  assert_false(tt_layout_is_valid(&(tt_layout){shape, {1, {3}}, {2, {0, 0}}, {0}}));
  assert_false(tt_layout_is_valid(&(tt_layout){shape, {1, {2}}, {2, {0, 0}}, {0}}));
}

static void swizzled_matches_its_definition(void **state) {
  (void)state;
  unsigned seed = 5;
  tt_tile_shape shape = tt_tile_shape_of(2, (int64_t[]){16, 32});
  for (int trial = 0; trial < TRIALS; trial++) {
    int vec = 1 << random_below(&seed, 4), per_phase = 1 << random_below(&seed, 3);
    int max_phase = 1 << random_below(&seed, 4);
    tt_shared_layout layout = tt_shared_swizzled(&shape, vec, per_phase, max_phase, (int[]){1, 0});
    tt_linear_map offsets = tt_shared_offsets(&layout);
    int row = (int)random_below(&seed, 16), column = (int)random_below(&seed, 32);
    assert_int_equal(tt_linear_apply(&offsets, (uint32_t)(row * 32 + column)),
                     row * 32 + (column ^ (row / per_phase % max_phase * vec)) % 32);
  }
}

static void nvmma_matches_its_definition(void **state) {
  (void)state;
  unsigned seed = 6;
  tt_tile_shape shape = tt_tile_shape_of(2, (int64_t[]){32, 256}), turned = tt_tile_shape_of(2, (int64_t[]){256, 32});
  for (int trial = 0; trial < TRIALS; trial++) {
    int swizzle = 32 << random_below(&seed, 3), size = 1 << random_below(&seed, 3);
    tt_shared_layout layout = tt_shared_nvmma(&shape, swizzle, size * 8, false);
    int row = (int)random_below(&seed, 32), column = (int)random_below(&seed, 256);
    int byte = column * size / swizzle * 32 * swizzle + row * swizzle + column * size % swizzle;
    byte ^= byte / 128 % (swizzle / 16) * 16;
    assert_int_equal(tt_linear_apply(&layout.offset, (uint32_t)(byte / size)), row * 256 + column);

    tt_shared_layout transposed = tt_shared_transpose(&layout, (int[]){1, 0});
    tt_shared_layout direct = tt_shared_nvmma(&turned, swizzle, size * 8, true);
    assert_true(tt_linear_equal(&transposed.offset, &direct.offset));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(solve_and_rank_agree_with_enumeration),
      cmocka_unit_test(inverse_undoes_a_map),
      cmocka_unit_test(blocked_matches_its_definition),
      cmocka_unit_test(coalesced_threads_hold_neighbouring_runs),
      cmocka_unit_test(shape_changes_keep_coordinates),
      cmocka_unit_test(invalid_layouts_are_recognised),
      cmocka_unit_test(swizzled_matches_its_definition),
      cmocka_unit_test(nvmma_matches_its_definition),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
