// The functions of NVIDIA's libdevice and of AMD's OCML: their names and types, and their values on the host.

#ifndef TT_SUPPORT_LIBDEVICE_H
#define TT_SUPPORT_LIBDEVICE_H

#include "tt/Support/Scalar.h"

enum { TT_LIBDEVICE_MAX_OPERANDS = 4 };

typedef struct tt_libdevice_fn {
  const struct tt_libdevice_row *row;
  const char *name;      // libdevice's, without prefix and rounding; for a pair of f32 and f64 functions, the latter's
  const char *signature; // as Libdevice.c spells it
  tt_scalar_op op;       // if the scalar evaluator computes it
  bool converts;
  tt_rounding rounding;
  int operand_count;
  tt_scalar_type operands[TT_LIBDEVICE_MAX_OPERANDS], result;
} tt_libdevice_fn;

/// False for a symbol that libdevice lacks, and for its few functions that take pointers. A symbol of OCML is found if
/// libdevice has its like.
bool tt_libdevice_find(const char *symbol, tt_libdevice_fn *fn);
/// OCML's name for a function of libdevice, which has no prefix, such as "len3" for "norm3d".
const char *tt_ocml_name(const char *name);
void tt_libdevice_eval(const tt_libdevice_fn *fn, size_t count, uint64_t *result, const uint64_t *const *operands);
/// PTX's prmt in its generic mode.
uint32_t tt_permute_bytes(uint32_t low, uint32_t high, uint32_t selectors);
uint64_t tt_reverse_bits(uint64_t bits, int width);

#endif
