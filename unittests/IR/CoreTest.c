// Interning, use lists, cloning, the rewriter, and what the verifier catches of a pass's mistakes.

#include "Fixture.h"

static const char loop[] = "tt.func @f(%x: i32, %y: i32) -> i32 {\n"
                           "  %r = scf.for %i = %x to %y step %x iter_args(%a = %y) -> i32 : i32 {\n"
                           "    %s = arith.muli %a, %x : i32\n"
                           "    scf.yield %s : i32\n"
                           "  }\n"
                           "  tt.return %r : i32\n"
                           "}";

static tt_op *find(tt_module *module, int kind) {
  TT_FOR_NESTED_OPS (op, module->op)
    if (op->kind == kind)
      return op;
  return NULL;
}

/// Also checks that each use names its operand.
static int count_uses(const tt_value *value) {
  int count = 0;
  TT_FOR_USES (use, value) {
    assert_ptr_equal(use->op->operands[use->index], value);
    count++;
  }
  return count;
}

static void equal_things_are_one_object(void **state) {
  tt_context *ctx = ((fixture *)*state)->ctx;
  tt_type *tile = tt_tensor_type(2, (int64_t[]){4, 8}, tt_f32(ctx), NULL);
  assert_ptr_equal(tile, tt_with_element(tt_bool_like(tile), tt_f32(ctx)));
  assert_ptr_not_equal(tile, tt_tensor_type(2, (int64_t[]){8, 4}, tt_f32(ctx), NULL));
  assert_ptr_not_equal(tt_function_type(ctx, TT_TYPES(tile), TT_NO_TYPES),
                       tt_function_type(ctx, TT_NO_TYPES, TT_TYPES(tile)));
  assert_ptr_not_equal(tt_string_attr(ctx, "a"), tt_symbol_attr(ctx, "a"));
  assert_ptr_not_equal(tt_string_attr(ctx, "a"), tt_text_attr(ctx, TT_ATTR_STRING, "a", 2));
  tt_attr *unit = tt_unit_attr(ctx);
  assert_ptr_equal(tt_dict_with(ctx, tt_dict_with(ctx, NULL, "a", unit), "b", unit),
                   tt_dict_with(ctx, tt_dict_with(ctx, NULL, "b", unit), "a", unit));
}

static void use_lists_follow_changes(void **state) {
  tt_module *module = read_text(*state, loop);
  tt_op *op = find(module, TT_SCF_FOR);
  tt_value *x = tt_scf_for_lower(op), *y = tt_scf_for_upper(op);
  assert_int_equal(count_uses(x), 3);
  tt_scf_for_add_carried(op, x);
  assert_int_equal(count_uses(x), 4);
  assert_true(tt_verify(module->op));
  tt_scf_for_erase_carried(op, 1);
  tt_replace_all_uses(x, y);
  assert_int_equal(count_uses(x), 0);
  assert_int_equal(count_uses(y), 5);
  tt_replace_op(NULL, op, x);
  assert_int_equal(count_uses(y), 0);
  assert_true(tt_verify(module->op));
}

static void a_clone_uses_its_own_values(void **state) {
  tt_module *module = read_text(*state, loop);
  tt_op *op = find(module, TT_SCF_FOR);
  tt_value *y = tt_scf_for_upper(op);
  tt_map map = {.arena = &module->arena};
  tt_map_put(&map, tt_scf_for_lower(op), y);
  tt_builder b = tt_builder_after(op);
  tt_op *copy = tt_clone(&b, op, &map), *product = tt_scf_for_body(copy)->first;
  assert_ptr_equal(tt_arith_muli_lhs(product), tt_scf_for_carried(copy).at[0]);
  assert_ptr_equal(tt_arith_muli_rhs(product), y);
  assert_ptr_equal(tt_mapped(&map, tt_result(op)), tt_result(copy));
  assert_int_equal(product->line, 3);
  assert_true(tt_verify(module->op));
}

static void a_clone_keeps_uses_before_definitions(void **state) {
  tt_module *module = read_text(*state, "tt.func @f() -> i32 { cf.br ^b\n"
                                        "^a: tt.return %late : i32\n"
                                        "^b: %late = arith.constant 1 : i32 cf.br ^a }");
  tt_op *function = find(module, TT_TRITON_FUNC);
  tt_builder b = tt_builder_after(function);
  tt_clone(&b, function, &(tt_map){.arena = &module->arena});
  tt_erase_op(function);
  assert_true(tt_verify(module->op));
}

static bool multiply_to_subtract(tt_rewriter *rw, tt_op *op) {
  tt_value *rhs = tt_arith_muli_rhs(op);
  tt_replace_op(rw, op, tt_arith_subi(tt_rewriter_before(rw, op), rhs, tt_arith_muli_lhs(op)));
  return true;
}

static bool subtract_to_operand(tt_rewriter *rw, tt_op *op) {
  tt_replace_op(rw, op, tt_arith_subi_lhs(op));
  return true;
}

static void the_rewriter_visits_new_ops(void **state) {
  tt_module *module = read_text(*state, loop);
  tt_patterns patterns = {0};
  tt_patterns_add(&patterns, TT_ARITH_SUBI, subtract_to_operand);
  assert_false(tt_apply_patterns(module->op, &patterns));
  tt_patterns_add(&patterns, TT_ARITH_MULI, multiply_to_subtract);
  assert_true(tt_apply_patterns(module->op, &patterns));
  tt_op *op = find(module, TT_SCF_FOR);
  assert_ptr_equal(tt_scf_for_body(op)->first, tt_scf_for_yield(op));
  assert_ptr_equal(tt_scf_for_yield(op)->operands[0], tt_scf_for_lower(op));
}

static void a_use_of_an_erased_op_is_caught(void **state) {
  fixture *f = *state;
  tt_module *module = read_text(f, loop);
  tt_erase_op(find(module, TT_ARITH_MULI));
  assert_false(tt_verify(module->op));
  assert_string_equal(f->message.chars, "operand 0 of scf.yield has been erased");
}

enum { BLOCKS = 7, TRIALS = 400 };

static bool reaches(int targets[][2], int from, int to, int avoided, bool *seen) {
  if (from == avoided || seen[from])
    return false;
  seen[from] = true;
  return from == to || reaches(targets, targets[from][0], to, avoided, seen) ||
         reaches(targets, targets[from][1], to, avoided, seen);
}

static void dominance_agrees_with_a_search_for_paths(void **state) {
  unsigned seed = 1;
  for (int trial = 0; trial < TRIALS; trial++) {
    int targets[BLOCKS][2], definer = rand_r(&seed) % BLOCKS, user = rand_r(&seed) % BLOCKS;
    tt_text text = {0};
    tt_text_puts(&text, "tt.func @f(%c: i1) {\n");
    for (int b = 0; b < BLOCKS; b++) {
      for (int i = 0; i < 2; i++)
        targets[b][i] = 1 + rand_r(&seed) % (BLOCKS - 1);
      tt_text_printf(&text, "^b%d: %s cf.cond_br %s, ^b%d, ^b%d\n", b, b == definer ? "%x = ub.poison : i1" : "",
                     b == user ? "%x" : "%c", targets[b][0], targets[b][1]);
    }
    tt_text_puts(&text, "}");
    if (reaches(targets, 0, user, -1, (bool[BLOCKS]){0}))
      assert_int_equal(read_text(*state, text.chars) == NULL, reaches(targets, 0, user, definer, (bool[BLOCKS]){0}));
    tt_text_free(&text);
  }
}

/// Ops are inserted into the gaps of a block's numbering, until it has to be made anew.
static void keeps_order_while_inserting(void **state) {
  tt_module *module = read_text(*state, "");
  tt_builder b = tt_builder_at_end(module->op->regions[0].first);
  tt_op *op = tt_constant_index(&b, 0)->op;
  for (int round = 0; round < 2000; round++) {
    b = round % 7 < 4 ? tt_builder_before(op) : tt_builder_after(op);
    tt_op *added = tt_constant_index(&b, round)->op;
    assert_true(!added->prev || tt_is_before(added->prev, added));
    assert_true(!added->next || tt_is_before(added, added->next));
    op = round % 3 ? added : op;
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIXTURE_TEST(keeps_order_while_inserting),
      FIXTURE_TEST(equal_things_are_one_object),
      FIXTURE_TEST(use_lists_follow_changes),
      FIXTURE_TEST(a_clone_uses_its_own_values),
      FIXTURE_TEST(a_clone_keeps_uses_before_definitions),
      FIXTURE_TEST(the_rewriter_visits_new_ops),
      FIXTURE_TEST(a_use_of_an_erased_op_is_caught),
      FIXTURE_TEST(dominance_agrees_with_a_search_for_paths),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
