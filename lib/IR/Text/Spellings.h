// What the reader and the printer must spell alike.

#ifndef TT_IR_TEXT_SPELLINGS_H
#define TT_IR_TEXT_SPELLINGS_H

#include "tt/Support/Scalar.h"

#include "tt/Support/Spelling.h"

#include <locale.h>

#define TT_SHARED_MEMORY "#ttg.shared_memory"
#define TT_UNKNOWN_LOCATION "loc(unknown)"
#define TT_SEGMENT_SIZES "operandSegmentSizes"
/// `overflow<nsw>` in an op's syntax is the attribute `#arith.overflow<nsw>`.
#define TT_FLAG_PREFIX "#arith."

// Between these, floats have a decimal point whatever locale the host program has set.
static inline locale_t tt_enter_c_locale(void) { return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0)); }
static inline void tt_leave_c_locale(locale_t previous) { freelocale(uselocale(previous)); }

#endif
