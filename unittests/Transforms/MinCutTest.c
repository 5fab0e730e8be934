// Compares the minimum cut with trying every choice, on seeded random costs.

#include "../../lib/Transforms/TritonGPU/Layouts/MinCut.h"

#include <setjmp.h>

#include <cmocka.h>

enum { PROBLEMS = 300, VARIABLES = 8 };

typedef struct problem {
  int64_t alone[VARIABLES], pair[VARIABLES][VARIABLES];
} problem;

static int pick(uint64_t *seed, int count) {
  *seed = *seed * 6364136223846793005u + 1442695040888963407u;
  return (int)((*seed >> 33) % (uint64_t)count);
}

static int64_t cost_of(const problem *p, unsigned ones) {
  int64_t cost = 0;
  for (int i = 0; i < VARIABLES; i++) {
    cost += ones >> i & 1 ? p->alone[i] : 0;
    for (int j = 0; j < VARIABLES; j++)
      cost += ones >> i & ~ones >> j & 1 ? p->pair[i][j] : 0;
  }
  return cost;
}

static unsigned solve(const problem *p, tt_cut *cut) {
  tt_cut_clear(cut);
  for (int i = 0; i < VARIABLES; i++)
    tt_cut_add_cost(cut, tt_cut_add_variable(cut), true, p->alone[i]);
  for (int i = 0; i < VARIABLES; i++)
    for (int j = 0; j < VARIABLES; j++)
      if (p->pair[i][j])
        tt_cut_add_pair(cut, i, j, p->pair[i][j]);
  tt_cut_solve(cut);
  unsigned ones = 0;
  for (int i = 0; i < VARIABLES; i++)
    ones |= (unsigned)tt_cut_value(cut, i) << i;
  return ones;
}

static void finds_the_cheapest_choice_with_the_fewest_ones(void **state) {
  (void)state;
  tt_cut cut = {0};
  uint64_t seed = 1;
  for (int n = 0; n < PROBLEMS; n++) {
    problem p;
    for (int i = 0; i < VARIABLES; i++) {
      p.alone[i] = pick(&seed, 21) - 10;
      for (int j = 0; j < VARIABLES; j++)
        p.pair[i][j] = pick(&seed, 4) ? 0 : pick(&seed, 8);
    }
    unsigned found = solve(&p, &cut);
    int64_t least = cost_of(&p, found);
    for (unsigned ones = 0; ones < 1u << VARIABLES; ones++)
      assert_true(cost_of(&p, ones) > least || (cost_of(&p, ones) == least && !(found & ~ones)));
  }
  tt_cut_free(&cut);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(finds_the_cheapest_choice_with_the_fewest_ones)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
