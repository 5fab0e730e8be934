// Where each memdesc and pointer may come from. A root is a value that derives from no other: a ttg.local_alloc, a
// parameter, or a pointer that was loaded or made from an integer.

#ifndef TT_ANALYSIS_ALIAS_H
#define TT_ANALYSIS_ALIAS_H

#include "tt/IR/Op.h"

typedef struct tt_alias_info tt_alias_info;

tt_alias_info *tt_analyze_aliases(tt_op *function, tt_arena *arena);
/// In textual order. Values of other types have none.
tt_values tt_roots_of(const tt_alias_info *info, const tt_value *value);

#endif
