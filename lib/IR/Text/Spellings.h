// What the reader and the printer must spell alike.

#ifndef TT_IR_TEXT_SPELLINGS_H
#define TT_IR_TEXT_SPELLINGS_H

#include "tt/Support/Scalar.h"

#include <locale.h>

#define TT_SHARED_MEMORY "#ttg.shared_memory"
#define TT_UNKNOWN_LOCATION "loc(unknown)"
#define TT_SEGMENT_SIZES "operandSegmentSizes"
/// `overflow<nsw>` in an op's syntax is the attribute `#arith.overflow<nsw>`.
#define TT_FLAG_PREFIX "#arith."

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

// Between these, floats have a decimal point whatever locale the host program has set.
static inline locale_t tt_enter_c_locale(void) { return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0)); }
static inline void tt_leave_c_locale(locale_t previous) { freelocale(uselocale(previous)); }

#endif
