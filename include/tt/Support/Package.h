// The saved form of a tt_program: for each target, its binaries, and the functions in the host's code.
// docs/binary-format.md describes the bytes.

#ifndef TT_SUPPORT_PACKAGE_H
#define TT_SUPPORT_PACKAGE_H

#include "tt/Support/Binary.h"

enum { TT_PACKAGE_VERSION = 1, TT_PACKAGE_MAX_RANK = 32 };
#define TT_ANY INT64_MIN // a size, stride or offset that is not fixed

/// The values are stored: add to the end only.
typedef enum tt_value_form {
  TT_FORM_NUMBER,
  TT_FORM_MEMREF,
  TT_FORM_UNRANKED_MEMREF,
  TT_FORM_PACKED, // a vector or a complex number, which passes by value
} tt_value_form;

/// The type of a function's parameter or result.
typedef struct tt_value_type {
  tt_value_form form;
  tt_scalar_type type; // of a number, or of each part of a complex one
  bool is_complex, is_unsigned;
  bool is_strided; // else it is in row-major order, and `strides` and `offset` mean nothing
  int rank;
  int64_t *shape, *strides, offset;
} tt_value_type;

typedef struct tt_host_function {
  const char *name, *symbol;
  bool is_kernel; // then the host's binary has its parameters
  int parameter_count, result_count;
  tt_value_type *parameters, *results;
} tt_host_function;

typedef struct tt_target_code {
  int binary_count; // of the device's
  tt_binary *binaries;
  tt_binary *host; // or NULL
} tt_target_code;

/// Every target has the same kernels and functions.
typedef struct tt_package {
  int code_count, function_count;
  tt_target_code *codes;
  tt_host_function *functions;
} tt_package;

void tt_package_write(const tt_package *package, tt_text *bytes);
/// Also takes the bytes of one GPU's binary. The result lives in `arena`.
tt_package *tt_package_read(tt_arena *arena, const void *bytes, size_t size, tt_error *error);

#endif
