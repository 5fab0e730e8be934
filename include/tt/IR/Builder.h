// A builder is a place to add ops, and the location that they get. Each dialect's header has a function for each op.

#ifndef TT_IR_BUILDER_H
#define TT_IR_BUILDER_H

#include "tt/IR/AffineMap.h"
#include "tt/IR/Mixed.h"
#include "tt/IR/Queries.h"

struct tt_builder {
  tt_context *ctx;
  tt_module *module;
  tt_block *block;
  tt_op *before; // NULL at the block's end
  tt_attr *loc;
  int line, column;
};

// These take the location from `op`, or from the op that holds `block`.
tt_builder tt_builder_before(tt_op *op);
tt_builder tt_builder_after(tt_op *op);
tt_builder tt_builder_at_start(tt_block *block);
tt_builder tt_builder_at_end(tt_block *block);
/// Just after a value's definition.
tt_builder tt_builder_after_value(tt_value *value);
void tt_builder_locate(tt_builder *b, const tt_op *op);

tt_op *tt_build(tt_builder *b, const tt_op_state *state);
/// Builds an op of one result and folds it, so the value may be an older one.
tt_value *tt_build_value(tt_builder *b, const tt_op_state *state);

/// Copies `op` and its regions. Operands and successors found in `map` are replaced, and the new values are added.
tt_op *tt_clone(tt_builder *b, const tt_op *op, tt_map *map);
/// Appends copies of the blocks of `from`. An argument already in `map` is replaced and not copied.
void tt_clone_region(const tt_region *from, tt_region *to, tt_map *map);
static inline tt_value *tt_mapped(const tt_map *map, tt_value *value) {
  tt_value *mapped = tt_map_get(map, value);
  return mapped ? mapped : value;
}
/// An op like `op`, without its regions' contents, on as many other operands and with other result types.
tt_op *tt_build_like(tt_builder *b, const tt_op *op, tt_values operands, tt_types results);

#endif
