// NVIDIA's libdevice on the host, for tt.extern_elementwise and for calls at thread level.

#ifndef TT_INTERPRETER_LIBDEVICE_H
#define TT_INTERPRETER_LIBDEVICE_H

#include "tt/Support/Scalar.h"

enum { TT_LIBDEVICE_MAX_OPERANDS = 4 };

typedef struct tt_libdevice_fn {
  const struct tt_libdevice_row *row;
  tt_rounding rounding;
  int operand_count;
  tt_scalar_type operands[TT_LIBDEVICE_MAX_OPERANDS], result;
} tt_libdevice_fn;

/// False for a symbol that libdevice lacks, and for its few functions that take pointers.
bool tt_libdevice_find(const char *symbol, tt_libdevice_fn *fn);
void tt_libdevice_eval(const tt_libdevice_fn *fn, size_t count, uint64_t *result, const uint64_t *const *operands);
/// PTX's prmt in its generic mode.
uint32_t tt_permute_bytes(uint32_t low, uint32_t high, uint32_t selectors);
uint64_t tt_reverse_bits(uint64_t bits, int width);

#endif
