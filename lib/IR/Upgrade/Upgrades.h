// The upgrades of single ops, and what they are written with.

#ifndef TT_IR_UPGRADE_UPGRADES_H
#define TT_IR_UPGRADE_UPGRADES_H

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Upgrade.h"

/// Builds an op of one result on up to three operands, unfolded. `prop` is its first attribute, or NULL.
tt_value *tt_emit(tt_builder *b, int kind, tt_type *type, tt_values operands, tt_attr *prop);
/// Makes `state` another op on one operand.
void tt_become(tt_parser *p, tt_op_state *state, int kind, tt_value *operand);

typedef tt_type *tt_type_change(tt_type *type);
/// Changes the types of an op's results, of its blocks' arguments, and of a function's signature.
void tt_retype(tt_op *op, tt_type_change *change, tt_arena *arena);

#define TT_INSERT_SLICE_ASYNC "triton_gpu.insert_slice_async"

extern const tt_old_op tt_old_structured_ops[], tt_other_triton_ops[];

void tt_upgrade_functions(tt_module *module);
void tt_upgrade_loose_types(tt_module *module);
bool tt_upgrade_shared_tensors(tt_module *module);
void tt_upgrade_cache_policy(tt_parser *p, tt_op_state *state, tt_builder *b);
void tt_upgrade_reduce(tt_parser *p, tt_op_state *state, tt_builder *b);
void tt_upgrade_fp_to_fp(tt_parser *p, tt_op_state *state, tt_builder *b);

#endif
