// Runs the straight-line integer program that turns a caller's arguments and grid into the facts of one launch.

#include "tt/Support/Binary.h"

#include <inttypes.h>

tt_scalar_op tt_launch_opcode_meaning(tt_launch_opcode opcode) {
#define SAME(name) [TT_LAUNCH_##name] = TT_EVAL_##name
  static const tt_scalar_op meanings[TT_LAUNCH_OPCODE_COUNT] = {
      SAME(EXTSI), SAME(EXTUI), SAME(CMPI),      SAME(SELECT),    SAME(ADDI),       SAME(SUBI),  SAME(MULI),
      SAME(DIVSI), SAME(DIVUI), SAME(CEILDIVSI), SAME(CEILDIVUI), SAME(FLOORDIVSI), SAME(REMSI), SAME(REMUI),
      SAME(ANDI),  SAME(ORI),   SAME(XORI),      SAME(SHLI),      SAME(SHRSI),      SAME(SHRUI), SAME(MINSI),
      SAME(MINUI), SAME(MAXSI), SAME(MAXUI),     SAME(ABSI)};
#undef SAME
  return meanings[opcode];
}

int tt_launch_opcode_operand_count(tt_launch_opcode opcode) {
  switch (tt_launch_opcode_meaning(opcode)) {
  case TT_EVAL_NONE: return 0;
  case TT_EVAL_EXTSI:
  case TT_EVAL_EXTUI:
  case TT_EVAL_ABSI: return 1;
  case TT_EVAL_SELECT: return 3;
  default: return 2;
  }
}

/// A step's unused operands are 0.
static uint64_t compute(const tt_kernel *kernel, const tt_launch_step *step, const uint64_t *values) {
  tt_scalar_fn fn = {.op = tt_launch_opcode_meaning(step->opcode),
                     .operand = {TT_INTEGER, kernel->steps[step->operands[0]].width},
                     .result = {TT_INTEGER, step->width},
                     .mode = (int)step->immediate};
  return tt_scalar_eval(&fn, values[step->operands[0]], values[step->operands[1]], 0);
}

static int64_t signed_value(const tt_kernel *kernel, const uint64_t *values, int step) {
  return tt_sign_extend(values[step], kernel->steps[step].width);
}

static bool is_at_most(const tt_kernel *kernel, const uint64_t *values, const int *operands) {
  return signed_value(kernel, values, operands[0]) <= signed_value(kernel, values, operands[1]);
}

bool tt_check_launch(const tt_kernel *kernel, const uint64_t *arguments, const int64_t grid[3], tt_error *error) {
  for (int d = 0; d < 3; d++)
    if (grid[d] < 0 || grid[d] > INT32_MAX)
      return tt_fail(error, "a grid's size must be from 0 to %d, not %" PRId64, INT32_MAX, grid[d]);
  for (int i = 0; i < kernel->parameter_count; i++) {
    const tt_parameter *parameter = &kernel->parameters[i];
    bool is_scalar = parameter->kind == TT_PARAMETER_SCALAR;
    int64_t value = tt_sign_extend(arguments[i], is_scalar ? parameter->type.width : 64);
    int divisor = parameter->divisibility;
    if (tt_is_power_of_two(divisor) ? value & (divisor - 1) : value % divisor)
      return tt_fail(error, "argument %d of '%s' is %" PRId64 ", but its tt.divisibility promises a multiple of %d", i,
                     kernel->name, value, parameter->divisibility);
  }
  return true;
}

const tt_variant *tt_kernel_choose_variant(const tt_kernel *kernel, const uint64_t *arguments, const int64_t grid[3],
                                           int multiprocessors, uint64_t *values, tt_error *error) {
  if (!tt_check_launch(kernel, arguments, grid, error))
    return NULL;
  for (int i = 0; i < kernel->step_count; i++) {
    const tt_launch_step *step = &kernel->steps[i];
    const int *at = step->operands;
    uint64_t value;
    switch (step->opcode) {
    case TT_LAUNCH_CONSTANT: value = (uint64_t)step->immediate; break;
    case TT_LAUNCH_ARGUMENT: value = arguments[step->immediate]; break;
    case TT_LAUNCH_GRID: value = (uint64_t)grid[step->immediate]; break;
    case TT_LAUNCH_MULTIPROCESSORS: value = (uint64_t)multiprocessors; break;
    // Most steps are of these kinds, and a call of the evaluator for each would double the cost of a launch.
    case TT_LAUNCH_EXTUI: value = values[at[0]]; break;
    case TT_LAUNCH_EXTSI: value = (uint64_t)signed_value(kernel, values, at[0]); break;
    case TT_LAUNCH_MAXSI: value = values[at[is_at_most(kernel, values, at)]]; break;
    case TT_LAUNCH_MINSI: value = values[at[!is_at_most(kernel, values, at)]]; break;
    case TT_LAUNCH_CMPI:
      value = tt_compare_integers((int)step->immediate, kernel->steps[at[0]].width, values[at[0]], values[at[1]]);
      break;
    case TT_LAUNCH_ADDI: value = values[at[0]] + values[at[1]]; break;
    case TT_LAUNCH_SUBI: value = values[at[0]] - values[at[1]]; break;
    case TT_LAUNCH_MULI: value = values[at[0]] * values[at[1]]; break;
    case TT_LAUNCH_ANDI: value = values[at[0]] & values[at[1]]; break;
    case TT_LAUNCH_ORI: value = values[at[0]] | values[at[1]]; break;
    case TT_LAUNCH_SELECT: value = values[at[values[at[0]] ? 1 : 2]]; break;
    default: value = compute(kernel, step, values);
    }
    values[i] = tt_truncate_bits(value, step->width);
  }
  for (int i = 0; i < kernel->variant_count; i++)
    if (values[kernel->variants[i].applies])
      return &kernel->variants[i];
  tt_fail(error, "no variant of '%s' applies to these arguments", kernel->name);
  return NULL;
}
