// The names of the float formats, as the IR writes them.

#ifndef TT_SUPPORT_SPELLING_H
#define TT_SUPPORT_SPELLING_H

#include "tt/Support/Scalar.h"

static inline const char *tt_float_spelling(tt_number_format format) {
  static const char *const spellings[] = {[TT_F4E2M1FN] = "f4E2M1FN",
                                          [TT_F8E4M3FN] = "f8E4M3FN",
                                          [TT_F8E4M3FNUZ] = "f8E4M3FNUZ",
                                          [TT_F8E5M2] = "f8E5M2",
                                          [TT_F8E5M2FNUZ] = "f8E5M2FNUZ",
                                          [TT_F8E8M0FNU] = "f8E8M0FNU",
                                          [TT_BF16] = "bf16",
                                          [TT_F16] = "f16",
                                          [TT_F32] = "f32",
                                          [TT_F64] = "f64"};
  return spellings[format];
}

#endif
