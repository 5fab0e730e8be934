// The functions that a program may declare and call without a body: those of MLIR's runner (printMemrefF32 and its
// siblings) and of IMEX's. The interpreter and the CPU runtime both call these, so they print the same text.

#ifndef TT_SUPPORT_RUNNER_H
#define TT_SUPPORT_RUNNER_H

#include "tt/Support/Error.h"
#include "tt/Support/Scalar.h"

#include <stdio.h>

/// A value as it passes between a program and its host: a number, or a strided array of numbers in host memory.
typedef struct tt_host_value {
  tt_scalar_type type; // of a number, or of each part of a complex one
  bool is_complex;
  uint64_t bits; // of a number that is no array
  void *data;    // of an array. Offset and strides count elements from here
  int rank;
  int64_t offset;
  const int64_t *sizes, *strides;
} tt_host_value;

/// A number in an array takes 1, 2, 4 or 8 bytes.
static inline int tt_stored_bytes(tt_scalar_type type) {
  return type.width <= 8 ? 1 : type.width <= 16 ? 2 : type.width <= 32 ? 4 : 8;
}
int64_t tt_host_count(const tt_host_value *array);
/// The element that is number `index` in row-major order.
void *tt_host_element(const tt_host_value *array, int64_t index);

/// The state of one run. Zero all but `output`.
typedef struct tt_runner {
  FILE *output;
  uint64_t random;
} tt_runner;

enum { TT_RUNNER_MAX_PARAMETERS = 4 };

typedef struct tt_runner_function {
  const char *stem; // the name without its element types, which are taken from the arguments
  /// A letter for each parameter: `a` an array that is read, `w` one that is written, `n` a number.
  const char *parameters;
  bool has_result;
  /// Returns the bits of the result. The arguments have passed tt_check_runner_call.
  uint64_t (*call)(tt_runner *runner, const tt_host_value *arguments);
} tt_runner_function;

/// NULL for any other name.
const tt_runner_function *tt_find_runner_function(const char *name);
/// Whether the arrays' shapes fit each other.
bool tt_check_runner_call(const tt_runner_function *function, const tt_host_value *arguments, tt_error *error);

/// Prints a number as the runner does: a float by %g, an i1 as 0 or 1.
void tt_print_number(FILE *output, tt_scalar_type type, bool is_unsigned, uint64_t bits);
/// Prints in one piece, with a C format. False if the format does not fit the numbers.
bool tt_print_formatted(FILE *output, const char *format, int count, const tt_host_value *numbers);

#endif
