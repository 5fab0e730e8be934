// Rewrites each named op as the linalg.generic with its maps and its body.

#include "Draft.h"

bool tt_linalg_generalize_named_ops(tt_op *root, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++) {
    tt_structured s;
    if ((*op)->kind == TT_LINALG_GENERIC || !tt_as_structured(*op, &s))
      continue;
    tt_draft draft = tt_draft_of(&s);
    tt_replace_by_draft(NULL, &draft);
  }
  return true;
}
