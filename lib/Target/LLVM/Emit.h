// The parts of the shared emitter.

#ifndef TT_TARGET_LLVM_EMIT_H
#define TT_TARGET_LLVM_EMIT_H

#include "tt/IR/Dialect/All.h"
#include "tt/Target/LLVM/Emitter.h"

/// Emits the body of `e->function`, whose arguments are defined.
void tt_emit_function_body(tt_emitter *e);
/// Emits an op that has no regions and no successors. Sets `e->failed` after an error.
void tt_emit_simple_op(tt_emitter *e, tt_op *op);
/// The words of several values, one after another, in their word types, as an stb_ds array.
tt_node **tt_all_words(tt_emitter *e, tt_values values);
tt_ll_type *tt_all_word_types(tt_types types);
void tt_define_all_words(tt_emitter *e, tt_values values, tt_node *const *words);

#endif
