// Finds the branches that enclose all of a program's work, and reads their conditions as bounds on its place in a
// group.

#include "Exits.h"

#include "../Dots.h"
#include "Roles.h"

enum { MAX_STEPS = 256 };

int tt_count_axes(const tt_op *variant) {
  int axes = 1;
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_TRITON_GET_PROGRAM_ID)
      axes = TT_MAX(axes, (int)tt_triton_get_program_id_axis(op) + 1);
  return axes;
}

/// A load under a branch might fault in a group that skips it.
static bool may_run_for_any_group(const tt_op *op) {
  if (op->num_results != 1 || tt_is_tensor(tt_result(op)->type))
    return false;
  if (op->kind == TT_TRITON_LOAD)
    return tt_has_trait(tt_parent_op(op), TT_TRAIT_FUNCTION);
  return tt_is_pure(op) && (!op->num_operands || tt_has_trait(op, TT_TRAIT_ELEMENTWISE));
}

static bool ignores_axes(const tt_value *value, int axes, bool hoists, int *steps) {
  const tt_op *op = value->op;
  if (!op)
    return tt_has_trait(value->block->region->op, TT_TRAIT_FUNCTION);
  if (op->kind == TT_TRITON_GET_PROGRAM_ID)
    return (int)tt_triton_get_program_id_axis(op) >= axes;
  bool ignores = !op->num_regions && ++*steps < MAX_STEPS && (!hoists || may_run_for_any_group(op));
  for (int i = 0; ignores && i < op->num_operands; i++)
    ignores = ignores_axes(op->operands[i], axes, hoists, steps);
  return ignores;
}

bool tt_ignores_axes(const tt_value *value, int axes) { return ignores_axes(value, axes, false, &(int){0}); }

static bool is_of_group(const tt_exits *e, const tt_value *value) {
  return ignores_axes(value, e->inner_axes, true, &(int){0});
}

/// The axis of an id, else -1.
static int axis_of(const tt_value *value) {
  const tt_op *id = tt_defined_by(value, TT_TRITON_GET_PROGRAM_ID);
  return id ? (int)tt_triton_get_program_id_axis(id) : -1;
}

static bool splits_x(const tt_exits *e, const tt_op *op) {
  return op && (op->kind == TT_ARITH_REMSI || op->kind == TT_ARITH_DIVSI) && e->inner_axes == 1 &&
         axis_of(op->operands[0]) == TT_AXIS_X && is_of_group(e, op->operands[1]);
}

static tt_value *unwidened(tt_value *value) {
  return tt_defined_by(value, TT_ARITH_EXTSI) ? value->op->operands[0] : value;
}

static bool read_digit(tt_exits *e, tt_value *value, tt_exit_test *test) {
  const tt_op *sum = tt_defined_by(value = unwidened(value), TT_ARITH_ADDI);
  if (sum) {
    int own = is_of_group(e, sum->operands[0]);
    test->offset = sum->operands[!own];
    value = unwidened(sum->operands[own]);
  }
  const tt_op *product = tt_defined_by(value, TT_ARITH_MULI);
  if (product && tt_match_int(product->operands[1], &test->scale))
    value = unwidened(product->operands[0]);
  if (test->scale < 1 || test->scale > TT_MAX_EXIT_SCALE || (sum && !is_of_group(e, test->offset)))
    return false;
  if (!splits_x(e, value->op)) {
    test->digit = axis_of(value);
    return test->digit >= 0 && test->digit < e->inner_axes && !e->tests_digits;
  }
  for (int i = 0; i < e->num_tests; i++)
    if (e->tests[i].digit >= 0 && e->period != value->op->operands[1])
      return false;
  e->tests_digits = true;
  e->period = value->op->operands[1];
  test->digit = value->op->kind == TT_ARITH_DIVSI;
  return true;
}

static bool read_test(tt_exits *e, tt_value *condition, int depth) {
  const tt_op *op = condition->op;
  tt_exit_test test = {.digit = -1, .scale = 1, .limit = condition};
  if (!is_of_group(e, condition)) {
    if (op->kind == TT_ARITH_ANDI)
      return depth < TT_MAX_EXIT_TESTS && read_test(e, op->operands[0], depth + 1) &&
             read_test(e, op->operands[1], depth + 1);
    tt_int_predicate order = op->kind == TT_ARITH_CMPI ? tt_arith_cmpi_predicate(op) : TT_CMPI_EQ;
    bool is_turned = order == TT_CMPI_SGT || order == TT_CMPI_SGE;
    if (!is_turned && order != TT_CMPI_SLT && order != TT_CMPI_SLE)
      return false;
    test.limit = op->operands[!is_turned];
    test.is_inclusive = order == TT_CMPI_SLE || order == TT_CMPI_SGE;
    if (!is_of_group(e, test.limit) || !read_digit(e, op->operands[is_turned], &test))
      return false;
  }
  if (e->num_tests == TT_MAX_EXIT_TESTS)
    return false;
  e->tests[e->num_tests++] = test;
  return true;
}

/// A branch with one side, beside which the block only reads and computes.
static tt_op *only_branch(const tt_block *block) {
  tt_op *branch = NULL;
  TT_FOR_OPS (op, block) {
    if (op->kind == TT_SCF_IF && !op->num_results && !branch)
      branch = op;
    else if (op != block->last && tt_effects(op) & (TT_TRAIT_WRITES_GLOBAL | TT_TRAIT_ORDERED))
      return NULL;
  }
  const tt_block *otherwise = branch ? tt_scf_if_else(branch) : NULL;
  return otherwise && otherwise->first != otherwise->last ? NULL : branch;
}

int64_t tt_sums_of_lone_dots(const tt_op *variant) {
  int64_t sums = 0;
  const tt_block *last = NULL;
  TT_FOR_NESTED_OPS (op, variant) {
    if (!tt_is_dot(op))
      continue;
    if (op->block == last)
      return 0;
    last = op->block;
    sums = tt_result(op)->type->num_elements;
  }
  return sums;
}

static bool tests_second(const tt_exits *e) {
  for (int i = 0; i < e->num_tests; i++)
    if (e->tests[i].digit == 1)
      return true;
  return false;
}

/// The constant that turns the first digit into a tile's start shows how long that side of the tile is. Of equal tiles,
/// neighbours should share that of the group's own matrix.
static void choose_order(tt_exits *e, int64_t sums) {
  TT_FOR_NESTED_OPS (op, tt_parent_op(e->branch)) {
    int64_t side;
    if (op->kind != TT_ARITH_MULI || !tt_match_int(op->operands[1], &side) || side < TT_MMA_M ||
        side > TT_MAX_EXIT_SCALE)
      continue;
    const tt_value *digit = unwidened(op->operands[0]);
    const tt_op *rest = tt_defined_by(digit, TT_ARITH_REMSI);
    if (e->inner_axes == 2 ? axis_of(digit) != TT_AXIS_X
                           : !splits_x(e, rest) || (e->period && e->period != rest->operands[1]))
      continue;
    e->period = rest ? rest->operands[1] : NULL;
    e->fast_digit = side * side == sums ? tests_second(e) : side * side > sums;
    return;
  }
}

/// Only then is it known that the kernel does not write what the tests load, on which all blocks must agree.
static bool holds_produced_load(const tt_op *branch) {
  TT_FOR_NESTED_OPS (op, branch)
    if (tt_is_produced(op))
      return true;
  return false;
}

tt_exits tt_find_exits(const tt_op *variant) {
  tt_exits found = {.fast_digit = -1};
  const tt_block *block = tt_entry_of(variant);
  for (tt_op *branch; found.num_branches < TT_MAX_EXIT_TESTS && (branch = only_branch(block));) {
    found.branches[found.num_branches++] = branch;
    block = tt_scf_if_then(branch);
  }
  int64_t sums = found.num_branches && !tt_entry_of(variant)->next ? tt_sums_of_lone_dots(variant) : 0;
  if (!sums || !holds_produced_load(found.branches[found.num_branches - 1]))
    return (tt_exits){0};
  found.branch = found.branches[0];
  for (int axes = tt_count_axes(variant) == 3 ? 2 : 1; axes; axes--) {
    tt_exits e = found;
    e.inner_axes = axes;
    e.is_counted = true;
    for (int i = 0; e.is_counted && i < e.num_branches; i++)
      e.is_counted = read_test(&e, e.branches[i]->operands[0], 0);
    if (e.is_counted) {
      choose_order(&e, sums);
      return e;
    }
  }
  return found;
}

bool tt_has_exact_count(const tt_exits *exits) {
  for (int i = 0; i < exits->num_tests; i++)
    if (exits->tests[i].offset)
      return false;
  return exits->is_counted;
}
