// Runs the straight-line integer program that turns a caller's arguments and grid into the facts of one launch.

#include "tt/Support/Binary.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

typedef struct stretch {
  int first, end; // of steps
} stretch;

struct tt_launch_memo {
  const tt_kernel *kernel;
  int multiprocessors;
  atomic_bool is_taken;
  int stretch_count;
  stretch *stretches; // all steps that depend on pointers
  int64_t grid[3];    // negative before the first launch
  uint64_t *arguments, *values;
};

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

/// A jump for each step would cost more than the steps do, so the compiler puts those of one opcode together.
static void run_steps(const tt_kernel *kernel, stretch range, const uint64_t *arguments, const int64_t grid[3],
                      int multiprocessors, uint64_t *restrict values) {
  const tt_launch_step *steps = kernel->steps, *step = steps + range.first, *end = steps + range.end;
#define AT(operand) values[step->operands[operand]]
#define SIGNED(operand) tt_sign_extend(AT(operand), steps[step->operands[operand]].width)
#define RUN(value)                                                                                                     \
  do                                                                                                                   \
    *next++ = tt_truncate_bits((uint64_t)(value), step->width);                                                        \
  while (++step < end && step->opcode == opcode);                                                                      \
  break
  for (uint64_t *next = values + range.first; step < end;) {
    tt_launch_opcode opcode = step->opcode;
    switch (opcode) {
    case TT_LAUNCH_CONSTANT: RUN(step->immediate);
    case TT_LAUNCH_ARGUMENT: RUN(arguments[step->immediate]);
    case TT_LAUNCH_GRID: RUN(grid[step->immediate]);
    case TT_LAUNCH_MULTIPROCESSORS: RUN(multiprocessors);
    // Most steps are of these kinds, and a call of the evaluator for each would double the cost of a launch.
    case TT_LAUNCH_EXTUI: RUN(AT(0));
    case TT_LAUNCH_EXTSI: RUN(SIGNED(0));
    case TT_LAUNCH_MAXSI: RUN(TT_MAX(SIGNED(0), SIGNED(1)));
    case TT_LAUNCH_MINSI: RUN(TT_MIN(SIGNED(0), SIGNED(1)));
    case TT_LAUNCH_CMPI: RUN(tt_compare_integers((int)step->immediate, steps[step->operands[0]].width, AT(0), AT(1)));
    case TT_LAUNCH_ADDI: RUN(AT(0) + AT(1));
    case TT_LAUNCH_SUBI: RUN(AT(0) - AT(1));
    case TT_LAUNCH_MULI: RUN(AT(0) * AT(1));
    case TT_LAUNCH_ANDI: RUN(AT(0) & AT(1));
    case TT_LAUNCH_ORI: RUN(AT(0) | AT(1));
    case TT_LAUNCH_SELECT: RUN(AT(AT(0) ? 1 : 2));
    default: RUN(compute(kernel, step, values));
    }
  }
#undef AT
#undef SIGNED
#undef RUN
}

static const tt_variant *first_that_applies(const tt_kernel *kernel, const uint64_t *values, tt_error *error) {
  for (int i = 0; i < kernel->variant_count; i++)
    if (values[kernel->variants[i].applies])
      return &kernel->variants[i];
  tt_fail(error, "no variant of '%s' applies to these arguments", kernel->name);
  return NULL;
}

const tt_variant *tt_kernel_choose_variant(const tt_kernel *kernel, const uint64_t *arguments, const int64_t grid[3],
                                           int multiprocessors, uint64_t *values, tt_error *error) {
  if (!tt_check_launch(kernel, arguments, grid, error))
    return NULL;
  run_steps(kernel, (stretch){0, kernel->step_count}, arguments, grid, multiprocessors, values);
  return first_that_applies(kernel, values, error);
}

/// The number divides the grid, so that the kernel needs neither its size nor a test for a last, partial block.
int tt_programs_to_pack(const int64_t programs[3], int most, int multiprocessors) {
  enum { FEWEST_BLOCKS = 2 }; // of a multiprocessor
  double total = (double)programs[0] * (double)programs[1] * (double)programs[2];
  while (most > 1 && (total < (double)most * FEWEST_BLOCKS * multiprocessors || programs[0] % most))
    most--;
  return TT_MAX(most, 1);
}

/// These may change without making a memo stale.
static bool is_free(const tt_parameter *parameter) {
  return parameter->kind != TT_PARAMETER_SCALAR || parameter->type.format != TT_INTEGER;
}

tt_launch_memo *tt_launch_memo_create(tt_arena *arena, const tt_kernel *kernel, int multiprocessors) {
  tt_launch_memo *memo = TT_NEW(arena, tt_launch_memo);
  *memo = (tt_launch_memo){kernel,
                           multiprocessors,
                           .stretches = TT_NEW_ARRAY(arena, stretch, (kernel->step_count + 1) / 2),
                           .grid = {-1},
                           .arguments = TT_NEW_ARRAY(arena, uint64_t, kernel->parameter_count),
                           .values = TT_NEW_ARRAY(arena, uint64_t, kernel->step_count)};
  bool *depends = TT_NEW_ARRAY(arena, bool, kernel->step_count);
  for (int i = 0; i < kernel->step_count; i++) {
    const tt_launch_step *step = &kernel->steps[i];
    depends[i] = step->opcode == TT_LAUNCH_ARGUMENT && is_free(&kernel->parameters[step->immediate]);
    for (int j = 0; j < tt_launch_opcode_operand_count(step->opcode); j++)
      depends[i] |= depends[step->operands[j]];
    if (depends[i] && !(i && depends[i - 1]))
      memo->stretches[memo->stretch_count++].first = i;
    if (depends[i])
      memo->stretches[memo->stretch_count - 1].end = i + 1;
  }
  return memo;
}

/// Records a launch, and returns whether its grid and integers are those of the last.
static bool repeats(tt_launch_memo *memo, const uint64_t *arguments, const int64_t grid[3]) {
  bool same = !memcmp(memo->grid, grid, sizeof memo->grid);
  memcpy(memo->grid, grid, sizeof memo->grid);
  for (int i = 0; i < memo->kernel->parameter_count; i++) {
    same &= memo->arguments[i] == arguments[i] || is_free(&memo->kernel->parameters[i]);
    memo->arguments[i] = arguments[i];
  }
  return same;
}

const tt_variant *tt_memo_choose_variant(tt_launch_memo *memo, const uint64_t *arguments, const int64_t grid[3],
                                         uint64_t *values, tt_error *error) {
  const tt_kernel *kernel = memo->kernel;
  if (atomic_exchange_explicit(&memo->is_taken, true, memory_order_acquire))
    return tt_kernel_choose_variant(kernel, arguments, grid, memo->multiprocessors, values, error);
  bool is_valid = tt_check_launch(kernel, arguments, grid, error);
  if (is_valid && repeats(memo, arguments, grid))
    for (int i = 0; i < memo->stretch_count; i++)
      run_steps(kernel, memo->stretches[i], arguments, grid, memo->multiprocessors, memo->values);
  else if (is_valid)
    run_steps(kernel, (stretch){0, kernel->step_count}, arguments, grid, memo->multiprocessors, memo->values);
  memcpy(values, memo->values, sizeof *values * (size_t)kernel->step_count);
  atomic_store_explicit(&memo->is_taken, false, memory_order_release);
  return is_valid ? first_that_applies(kernel, values, error) : NULL;
}
