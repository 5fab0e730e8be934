// NumPy's .npy files, versions 1 to 3, of booleans, integers, floats and complex numbers.

#ifndef TT_SUPPORT_NPY_H
#define TT_SUPPORT_NPY_H

#include "tt/Support/Containers.h"
#include "tt/Support/Error.h"

enum { TT_NPY_MAX_RANK = 64 };

typedef struct tt_npy {
  char kind;          // NumPy's letter: b, i, u, f, c, or V for raw bytes
  int element_size;   // in bytes
  bool big_endian;    // in the file; `data` is always in the host's order
  bool fortran_order; // the first dimension is the contiguous one
  int rank;
  int64_t shape[TT_NPY_MAX_RANK];
  void *data;
  size_t size; // in bytes
} tt_npy;

/// The data lives in `arena`.
bool tt_npy_read(tt_arena *arena, const char *path, tt_npy *array, tt_error *error);
/// The same for a file's bytes. `path` is for messages.
bool tt_npy_parse(tt_arena *arena, const char *path, const uint8_t *bytes, size_t size, tt_npy *array, tt_error *error);
bool tt_npy_write(const char *path, const tt_npy *array, tt_error *error);

#endif
