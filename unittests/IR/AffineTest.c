// Random affine expressions keep their values through simplification, composition, printing and reading.

#include "Fixture.h"

enum { DIMS = 3, SYMBOLS = 2, ROUNDS = 2000 };

typedef struct sample {
  tt_context *ctx;
  uint64_t seed;
  int64_t point[DIMS + SYMBOLS];
} sample;

static int pick(sample *s, int least, int most) {
  s->seed = s->seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return least + (int)((s->seed >> 33) % (uint64_t)(most - least + 1));
}

static int64_t floor_of(int64_t a, int64_t b) {
  int64_t q = a / b;
  return q * b > a ? q - 1 : q;
}

/// `value` is worked out on the side, from the tree as it was before simplification.
static tt_expr *random_expr(sample *s, int depth, int64_t *value) {
  int choice = pick(s, 0, depth ? 8 : 1), n = pick(s, 0, DIMS + SYMBOLS - 1);
  if (choice == 0)
    return tt_expr_constant(s->ctx, *value = pick(s, -8, 8));
  if (choice == 1) {
    *value = s->point[n];
    return n < DIMS ? tt_expr_dim(s->ctx, n) : tt_expr_symbol(s->ctx, n - DIMS);
  }
  int64_t a, b, divisor = pick(s, 1, 6);
  tt_expr *x = random_expr(s, depth - 1, &a), *y = random_expr(s, depth - 1, &b);
  switch (choice) {
  case 2: *value = a * b; return tt_expr_mul(x, y);
  case 3: *value = floor_of(a, divisor); return tt_expr_floordiv(x, divisor);
  case 4: *value = -floor_of(-a, divisor); return tt_expr_ceildiv(x, divisor);
  case 5: *value = a - divisor * floor_of(a, divisor); return tt_expr_mod(x, divisor);
  case 6: *value = a - b; return tt_expr_sub(x, y);
  default: *value = a * divisor + b; return tt_expr_add(tt_expr_scale(x, divisor), y);
  }
}

static tt_attr *reread(fixture *f, tt_attr *map) {
  tt_text text = {0};
  tt_text_puts(&text, "module attributes {a.map = ");
  tt_print_attr(map, &text);
  tt_text_puts(&text, "} {}");
  assert_non_null(read_text(f, text.chars));
  tt_text_free(&text);
  return tt_op_attr(f->module->op, "a.map");
}

static void keeps_values(void **state) {
  fixture *f = *state;
  sample s = {.ctx = f->ctx, .seed = 1};
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < DIMS + SYMBOLS; i++)
      s.point[i] = pick(&s, -9, 9);
    tt_expr *results[DIMS];
    int64_t expected[DIMS], actual[DIMS];
    for (int i = 0; i < DIMS; i++)
      results[i] = random_expr(&s, 3, &expected[i]);
    tt_attr *map = tt_affine_map(s.ctx, DIMS, SYMBOLS, DIMS, results);
    tt_eval_map(map, s.point, actual);
    assert_memory_equal(actual, expected, sizeof actual);
    assert_ptr_equal(reread(f, map), map);
    assert_ptr_equal(tt_expr_add(results[0], results[1]), tt_expr_add(results[1], results[0]));

    // The outer map's symbols come first, and have the same values here.
    const int64_t *p = s.point, inner[] = {actual[0], actual[1], actual[2], p[3], p[4]};
    tt_eval_map(map, inner, expected);
    tt_eval_map(tt_compose_maps(s.ctx, map, map), (int64_t[]){p[0], p[1], p[2], p[3], p[4], p[3], p[4]}, actual);
    assert_memory_equal(actual, expected, sizeof actual);
  }
}

static void inverts_permutations(void **state) {
  tt_context *ctx = ((fixture *)*state)->ctx;
  tt_attr *rotation = tt_projection_map(ctx, 3, TT_INTS(1, 2, 0));
  assert_true(tt_is_permutation_map(rotation));
  assert_ptr_equal(tt_invert_map(ctx, rotation), tt_projection_map(ctx, 3, TT_INTS(2, 0, 1)));
  assert_true(tt_is_identity_map(tt_compose_maps(ctx, tt_invert_map(ctx, rotation), rotation)));
  assert_null(tt_invert_map(ctx, tt_projection_map(ctx, 3, TT_INTS(0, 2))));
  assert_false(tt_is_projected_permutation(tt_projection_map(ctx, 3, TT_INTS(1, 1)), true));
}

int main(void) {
  const struct CMUnitTest tests[] = {FIXTURE_TEST(keeps_values), FIXTURE_TEST(inverts_permutations)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
