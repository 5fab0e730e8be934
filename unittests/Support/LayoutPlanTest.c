// Carries out plans on a model of registers, lanes and banks, where each element's value is its index.

#include "tt/Support/LayoutPlan.h"

#include "RandomLayouts.h"

#include <string.h>

enum { TRIALS = 1500, MOST_BITS = 12 };

static uint32_t thread_count(const tt_layout *layout) { return 32u << layout->warp.count; }

static uint32_t address_of(const tt_access_plan *plan, uint32_t thread, uint32_t access) {
  return tt_linear_apply(&plan->thread_offset, thread) ^ tt_linear_apply(&plan->access_offset, access);
}

/// Where element `i` of a thread's access lies, by the instruction's definition.
static uint32_t offset_of(const tt_access_plan *plan, uint32_t bytes, uint32_t thread, uint32_t access, uint32_t i) {
  uint32_t lane = thread % 32, first = thread - lane, per_word = TT_MAX(4 / bytes, 1), matrix = i / per_word;
  switch (plan->kind) {
  case TT_ACCESS_MATRIX:
    return address_of(plan, first + matrix * 8 + lane / 4, access) + lane % 4 * per_word + i % per_word;
  case TT_ACCESS_MATRIX_TRANSPOSED: {
    uint32_t per_half = per_word / 2, row = lane % 4 * 2 + i / per_half % 2;
    return address_of(plan, first + matrix * 8 + row, access) + lane / 4 * per_half + i % per_half;
  }
  default: return address_of(plan, thread, access) + i;
  }
}

static void check_banks(const tt_access_plan *plan, uint32_t bytes) {
  uint32_t run = plan->kind == TT_ACCESS_VECTOR ? bytes << plan->width_bits : 16;
  bool touched[(8 << MOST_BITS) / 4] = {0};
  int turns[32] = {0}, most = 0;
  for (uint32_t lane = 0; lane < 128 / TT_MAX(run, 4); lane++) {
    uint32_t start = address_of(plan, lane, 0) * bytes;
    assert_int_equal(start % run, 0);
    for (uint32_t word = start / 4; word * 4 < start + run; word++) {
      turns[word % 32] += !touched[word];
      touched[word] = true;
      most = TT_MAX(most, turns[word % 32]);
    }
  }
  assert_int_equal(plan->conflicts, most);
}

static void check_exchange(const tt_exchange_plan *plan, const tt_layout *from, const tt_layout *to, uint32_t bytes) {
  tt_linear_map threads = tt_layout_threads(from);
  uint32_t round_bits = tt_linear_image_bits(&plan->rounds), memory[1 << MOST_BITS];
  uint32_t choosing = tt_linear_inputs_touching(&threads, round_bits) | tt_linear_unused_inputs(&threads);
  assert_int_equal(plan->load.registers.count + plan->rounds.count, to->reg.count);
  for (uint32_t round = 0; round < 1u << plan->rounds.count; round++) {
    uint32_t bits = tt_linear_apply(&plan->rounds, round);
    memset(memory, 0xff, sizeof(memory));
    for (int loading = 0; loading < 2; loading++) {
      const tt_access_plan *side = loading ? &plan->load : &plan->store;
      const tt_layout *layout = loading ? to : from;
      for (uint32_t thread = 0; thread < thread_count(from); thread++) {
        if (!loading && (thread & choosing) != tt_linear_inputs_touching(&threads, bits))
          continue;
        for (uint32_t n = 0; n < 1u << side->registers.count; n++) {
          uint32_t reg = tt_linear_apply(&side->registers, n) ^ tt_linear_inputs_touching(&layout->reg, bits);
          uint32_t offset = offset_of(side, bytes, thread, n >> side->width_bits, n & tt_low_bits(side->width_bits));
          assert_true(offset * bytes < (uint32_t)plan->bytes);
          assert_int_equal(memory[offset], loading ? element_at(layout, thread, reg) : ~0u);
          memory[offset] = element_at(layout, thread, reg);
        }
      }
    }
  }
  check_banks(&plan->store, bytes);
  check_banks(&plan->load, bytes);
}

static uint32_t at(const tt_step_map *map, uint32_t step, uint32_t thread) {
  return tt_linear_apply(&map->step, step) ^ tt_linear_apply(&map->thread, thread);
}

static void check_shuffles(const tt_shuffle_plan *plan, const tt_layout *from, const tt_layout *to) {
  assert_int_equal(plan->received.step.count, to->reg.count);
  assert_int_equal(tt_linear_rank(&plan->received.step), to->reg.count);
  for (uint32_t thread = 0; thread < thread_count(from); thread++)
    for (uint32_t step = 0; step < 1u << to->reg.count; step++) {
      uint32_t word = step & ~tt_low_bits(plan->word_bits);
      uint32_t sender = plan->own_lane ? thread : thread / 32 * 32 + at(&plan->lane, word, thread);
      assert_int_equal(element_at(from, sender, at(&plan->sent, step, sender)),
                       element_at(to, thread, at(&plan->received, step, thread)));
    }
}

static tt_conversion_plan checked_plan(const tt_layout *from, const tt_layout *to, int bytes, int scratch) {
  tt_conversion_plan plan =
      tt_plan_conversion(from, to, bytes, &(tt_conversion_options){scratch, true, true, TT_CHEAPEST_ROUTE});
  if (plan.kind == TT_CONVERT_SHARED)
    check_exchange(&plan.exchange, from, to, (uint32_t)bytes);
  else if (plan.kind == TT_CONVERT_SHUFFLES)
    check_shuffles(&plan.shuffle, from, to);
  else
    for (uint32_t reg = 0; reg < 1u << to->reg.count; reg++)
      assert_int_equal(element_at(from, 37, tt_linear_apply(&plan.registers, reg)), element_at(to, 37, reg));
  return plan;
}

static void random_conversions_deliver_every_element(void **state) {
  (void)state;
  unsigned seed = 1;
  int kinds[3] = {0}, matrices = 0, in_rounds = 0, conflicting = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    tt_tile_shape shape = random_shape(&seed, MOST_BITS);
    int warp_bits = (int)random_below(&seed, 3), bytes = 1 << random_below(&seed, 4);
    tt_layout from = random_layout(&seed, &shape, warp_bits), to = random_layout(&seed, &shape, warp_bits);
    tt_conversion_plan plan = checked_plan(&from, &to, bytes, 2048);
    kinds[plan.kind]++;
    if (plan.kind != TT_CONVERT_SHARED)
      continue;
    assert_true(plan.exchange.bytes <= 2048);
    matrices += plan.exchange.store.kind != TT_ACCESS_VECTOR || plan.exchange.load.kind != TT_ACCESS_VECTOR;
    in_rounds += plan.exchange.rounds.count > 0;
    conflicting += plan.exchange.store.conflicts > 1 || plan.exchange.load.conflicts > 1;
  }
  assert_true(kinds[TT_CONVERT_REGISTERS] && kinds[TT_CONVERT_SHUFFLES] && matrices && in_rounds);
  // Once in a while, wider accesses with a conflict take fewer turns than narrow ones without.
  assert_true(conflicting * 40 < kinds[TT_CONVERT_SHARED]);
}

static void a_transposition_moves_16_bytes_at_a_time(void **state) {
  (void)state;
  tt_tile_shape shape = tt_tile_shape_of(2, (int64_t[]){64, 64});
  tt_layout from = tt_layout_coalesced(&shape, (int[]){1, 0}, 8, 32, 4);
  tt_layout to = tt_layout_coalesced(&shape, (int[]){0, 1}, 8, 32, 4);
  tt_exchange_plan plan = checked_plan(&from, &to, 2, 32768).exchange;
  assert_int_equal(plan.store.width_bits, 3);
  assert_int_equal(plan.load.width_bits, 3);
  assert_int_equal(plan.store.conflicts * plan.load.conflicts, 1);
}

static void matrix_operands_load_with_ldmatrix(void **state) {
  (void)state;
  tt_tile_shape shape = tt_tile_shape_of(2, (int64_t[]){16, 64});
  tt_layout operand = {shape, {5, {1, 512, 8, 16, 32}}, {5, {2, 4, 64, 128, 256}}, {0}};
  tt_shared_layout swizzled = tt_shared_nvmma(&shape, 128, 16, false), plain = tt_shared_nvmma(&shape, 0, 16, false);
  tt_shared_layout turned = tt_shared_nvmma(&shape, 32, 16, true);

  tt_linear_map offsets = tt_shared_offsets(&swizzled);
  tt_access_plan plan = tt_plan_access(&operand, &offsets, 2, TT_MATRIX_LOAD);
  assert_true(plan.kind == TT_ACCESS_MATRIX && plan.width_bits == 3 && plan.conflicts == 1);
  assert_int_equal(tt_plan_access(&operand, &offsets, 2, TT_VECTORS_ONLY).width_bits, 1);
  offsets = tt_shared_offsets(&plain);
  assert_int_equal(tt_plan_access(&operand, &offsets, 2, TT_MATRIX_LOAD).conflicts, 8);
  offsets = tt_shared_offsets(&turned);
  plan = tt_plan_access(&operand, &offsets, 2, TT_MATRIX_LOAD);
  assert_true(plan.kind == TT_ACCESS_MATRIX_TRANSPOSED && plan.width_bits == 3 && plan.conflicts == 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_conversions_deliver_every_element),
      cmocka_unit_test(a_transposition_moves_16_bytes_at_a_time),
      cmocka_unit_test(matrix_operands_load_with_ldmatrix),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
