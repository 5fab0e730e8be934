// What the parts of xegpu-expand-subgroups share. A descriptor becomes a vector of indices, and a named barrier an i32.
// Until the end, casts stand between the old types and the new.

#ifndef TT_LIB_TRANSFORMS_INTEL_SUBGROUPS_H
#define TT_LIB_TRANSFORMS_INTEL_SUBGROUPS_H

#include "Vectors.h"

typedef struct tt_expander {
  tt_op *kernel;
  tt_arena *arena;
  tt_value *lane;     // an i32
  tt_value *barriers; // their workgroup memory, made on first use
  tt_map irregular;   // the types of block descriptors of which some are known to break a block load's rules
} tt_expander;

extern const tt_vector_form tt_plain_form;
/// Replaces an op by its result in that form.
void tt_replace_by_plain(tt_builder *b, tt_op *op, tt_value *value);

/// Fills `irregular`.
void tt_find_irregular_blocks(tt_expander *x);
tt_type *tt_plain_desc_type(tt_type *desc);
/// For an op that makes, moves or accesses a descriptor. False after an error.
bool tt_expand_access(tt_expander *x, tt_op *op);

// SplitProducts.c

/// Whether an xegpu.dpas has the sizes and types of one instruction.
bool tt_is_one_dpas(const tt_op *op);
/// Replaces one that has not. False after an error.
bool tt_split_product(tt_op *op, tt_arena *arena);

// DealToLanes.c

/// Whether the hardware's block loads can make up a load of this kind, from a tensor that keeps their rules.
bool tt_divides_into_block_loads(const tt_op *load);

#endif
