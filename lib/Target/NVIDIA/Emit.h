// The parts of NVIDIA's emitter. Those that return a bool have reported an error if it is false.

#ifndef TT_TARGET_NVIDIA_EMIT_H
#define TT_TARGET_NVIDIA_EMIT_H

#include "Assembly.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Target/LLVM/Emitter.h"

/// `chip` is 90 for sm_90a.
tt_llvm_target tt_nvidia_llvm_target(int chip);

tt_node *tt_nvidia_evaluate(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *operands);
tt_node *tt_nvidia_compare_halves(tt_graph *g, const tt_scalar_fn *fn, tt_node *a, tt_node *b);
bool tt_nvidia_convert_pair(tt_graph *g, const tt_scalar_fn *fn, tt_node *const in[2], tt_node *out[2]);
tt_node *tt_nvidia_pick_bytes(tt_graph *g, tt_node *a, tt_node *b, unsigned selector);
/// Computes isnan and its like in the graph, where their results stay predicates, and leaves the rest to libdevice.
bool tt_nvidia_emit_library_call(tt_emitter *e, tt_op *op, tt_node *const *arguments, tt_node **result);
tt_node *tt_nvidia_multiply_wide(tt_graph *g, tt_node *a, tt_node *b);

/// The operand of an access's `.L2::cache_hint`, or NULL if it takes none.
tt_node *tt_nvidia_cache_policy(tt_graph *g, tt_eviction_policy evict);
bool tt_nvidia_emit_load(tt_emitter *e, tt_op *op);
bool tt_nvidia_emit_store(tt_emitter *e, tt_op *op);
bool tt_nvidia_emit_atomic_rmw(tt_emitter *e, tt_op *op);
bool tt_nvidia_emit_atomic_cas(tt_emitter *e, tt_op *op);
bool tt_nvidia_emit_inline_asm(tt_emitter *e, tt_op *op);
bool tt_nvidia_emit_printf(tt_emitter *e, tt_op *op);
void tt_nvidia_emit_assert(tt_emitter *e, tt_op *op);
/// Any op of the ptx dialect, and an error for any other.
bool tt_nvidia_emit_ptx(tt_emitter *e, tt_op *op);
void tt_nvidia_emit_tensor_map_op(tt_emitter *e, tt_op *op);
bool tt_nvidia_emit_matrix_op(tt_emitter *e, tt_op *op);

/// The live nodes of a block, ending with NULL. `waiting` has a zero for each id, and is left so.
const tt_node **tt_nvidia_order_block(const tt_ll_block *block, uint8_t *waiting, tt_arena *arena);
bool tt_nvidia_write_ptx(tt_emitter *e, tt_text *out);

/// Reports an error unless the chip is `oldest` or newer.
bool tt_nvidia_require(tt_emitter *e, tt_op *op, int oldest);

typedef struct tt_thread_bound {
  const char *directive;
  int threads;
} tt_thread_bound;
/// How a kernel's header states the size of its blocks.
tt_thread_bound tt_nvidia_thread_bound(tt_op *kernel);

#endif
