// The parts of AMD's emitter. Those that return a bool have reported an error if it is false.

#ifndef TT_TARGET_AMD_EMIT_H
#define TT_TARGET_AMD_EMIT_H

#include "tt/IR/Dialect/All.h"
#include "tt/Target/LLVM/Emitter.h"

/// A graph's `chip` is the number that ROCm's device libraries know it by.
enum { TT_GFX90A = 9010, TT_GFX942 = 9402 };
/// The bytes of the global @$zeros: as many as an instruction's offset reaches.
enum { TT_ZERO_BYTES = 4096 };

tt_llvm_target tt_amd_llvm_target(int chip, tt_arena *arena);

tt_node *tt_amd_evaluate(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *operands);
bool tt_amd_convert_pair(tt_graph *g, const tt_scalar_fn *fn, tt_node *const in[2], tt_node *out[2]);
bool tt_amd_emit_library_call(tt_emitter *e, tt_op *op, tt_node *const *arguments, tt_node **result);

bool tt_amd_emit_load(tt_emitter *e, tt_op *op);
bool tt_amd_emit_store(tt_emitter *e, tt_op *op);
bool tt_amd_emit_atomic(tt_emitter *e, tt_op *op);
bool tt_amd_emit_mfma(tt_emitter *e, tt_op *op);
void tt_amd_emit_printf(tt_emitter *e, tt_op *op);
void tt_amd_emit_assert(tt_emitter *e, tt_op *op);

/// One of "workitem" and "workgroup".
tt_node *tt_amd_id(tt_graph *g, const char *level, int dim);

#endif
